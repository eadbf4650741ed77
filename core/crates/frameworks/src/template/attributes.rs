//! Interprets an attribute in the syntax of each template dialect.

use storybook_syntax::{TemplateAttribute, TemplateDialect};

use super::values::{build_dynamic_values, build_literal_values, evaluate_expression, evaluate_text, find_expression};
use crate::{Attribute, AttributeForm, AttributeKind, AttributeSyntax, StaticValues, ValueTree};

/// The argument of a `v-model` that has none.
pub const DEFAULT_MODEL_NAME: &str = "modelValue";

pub enum Interpretation {
    Attribute(Box<Attribute>),
    /// Sets attributes whose names are not known statically.
    Spread,
    /// Sets the element's content, like `v-html`.
    Content,
    /// An instruction to the framework that passes nothing to the component.
    Directive,
}

struct Interpreter<'a> {
    source: &'a TemplateAttribute<'a>,
    dialect: TemplateDialect,
}

pub fn interpret_attribute(source: &TemplateAttribute<'_>, dialect: TemplateDialect) -> Interpretation {
    let interpreter = Interpreter { source, dialect };
    match dialect {
        TemplateDialect::Vue => interpreter.interpret_vue(),
        TemplateDialect::Svelte | TemplateDialect::Astro => interpreter.interpret_braced(),
        // An `.html` file may be an Angular template.
        TemplateDialect::Angular | TemplateDialect::Html => interpreter.interpret_angular(),
        TemplateDialect::Lit => interpreter.interpret_lit(),
    }
}

fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with(':') && name.chars().all(|c| c.is_alphanumeric() || "-_:$".contains(c))
}

impl Interpreter<'_> {
    /// `name` is a part of the written name.
    fn build(&self, name: &str, kind: AttributeKind, form: AttributeForm, values: StaticValues) -> Interpretation {
        if !is_plain_name(name) {
            return if kind == AttributeKind::Event { Interpretation::Directive } else { Interpretation::Spread };
        }
        let range = self.source.range.clone();
        let value_tree = match &values.literals[..] {
            [value] if !values.is_dynamic => Some(ValueTree::Literal { value: value.clone(), range: range.clone() }),
            _ => None,
        };
        // Renaming a shorthand would also change its value.
        let is_shorthand = self.source.value.is_none() && form != AttributeForm::Flag && kind != AttributeKind::Slot;
        let name_offset = self.source.name.rfind(name).filter(|_| !is_shorthand).map(|index| range.start + index);
        let code = self.source.value.map(|(value, _)| find_expression(value, self.dialect).unwrap_or(value).trim());
        let has_nested_values =
            form != AttributeForm::Text && code.is_some_and(|code| code.starts_with(['{', '[']) && code.len() > 2);
        let syntax = Some(AttributeSyntax { form, name: name.to_owned(), name_offset, has_nested_values });
        Interpretation::Attribute(Box::new(Attribute {
            name: name.to_owned(),
            kind,
            range,
            values,
            value_tree,
            syntax,
        }))
    }

    fn build_dynamic(&self, name: &str, kind: AttributeKind) -> Interpretation {
        self.build(name, kind, AttributeForm::Expression, build_dynamic_values())
    }

    /// For a value that is code as a whole, as in Vue and Angular.
    fn build_bound(&self, name: &str, form: AttributeForm) -> Interpretation {
        let values = self.source.value.map_or_else(build_dynamic_values, |(code, _)| evaluate_expression(code));
        self.build(name, AttributeKind::Prop, form, values)
    }

    /// For a value that is text, or an expression in braces. `form` overrides the form that the value implies.
    fn build_plain(&self, name: &str, form: Option<AttributeForm>) -> Interpretation {
        let (value_form, values) = match self.source.value {
            None => (AttributeForm::Flag, build_literal_values(true)),
            Some((value, _)) => match find_expression(value, self.dialect) {
                Some(code) => (AttributeForm::Expression, evaluate_expression(code)),
                None => (AttributeForm::Text, evaluate_text(value, self.dialect)),
            },
        };
        self.build(name, AttributeKind::Prop, form.unwrap_or(value_form), values)
    }

    fn interpret_vue(&self) -> Interpretation {
        let name = self.source.name;
        let (directive, rest) = match name.split_at_checked(1) {
            Some((":" | ".", rest)) => ("v-bind", rest),
            Some(("@", rest)) => ("v-on", rest),
            Some(("#", rest)) => ("v-slot", rest),
            _ if name.starts_with("v-") => name.split_once(':').unwrap_or((name, "")),
            _ => return self.build_plain(name, None),
        };
        let (argument, modifiers) = rest.split_once('.').unwrap_or((rest, ""));
        match directive.split('.').next().unwrap_or_default() {
            "v-bind" if name.starts_with('.') || modifiers == "prop" => {
                self.build_bound(argument, AttributeForm::Property)
            }
            "v-bind" if modifiers == "attr" => self.build_bound(argument, AttributeForm::DomAttribute),
            "v-bind" => self.build_bound(argument, AttributeForm::Expression),
            "v-on" if argument.is_empty() => Interpretation::Spread,
            "v-on" => self.build_dynamic(argument, AttributeKind::Event),
            "v-model" if argument.is_empty() => self.build_dynamic(DEFAULT_MODEL_NAME, AttributeKind::Binding),
            "v-model" => self.build_dynamic(argument, AttributeKind::Binding),
            "v-slot" if is_plain_name(rest) => self.build_dynamic(rest, AttributeKind::Slot),
            "v-html" | "v-text" | "v-t" => Interpretation::Content,
            _ => Interpretation::Directive,
        }
    }

    /// Svelte and Astro.
    fn interpret_braced(&self) -> Interpretation {
        let name = self.source.name;
        if let Some(code) = find_expression(name, self.dialect).map(str::trim) {
            let is_directive = code.starts_with(['@', '/']);
            return if is_directive {
                Interpretation::Directive
            } else {
                self.build_dynamic(code, AttributeKind::Prop)
            };
        }
        match name.split_once(':') {
            Some(("bind", "this")) => Interpretation::Directive,
            Some(("bind", argument)) => self.build_dynamic(argument, AttributeKind::Binding),
            Some(("on", event)) => self.build_dynamic(event.split('|').next().unwrap_or(event), AttributeKind::Event),
            Some(("set", _)) => Interpretation::Content,
            Some(_) => Interpretation::Directive,
            None if name.starts_with("--") => Interpretation::Directive,
            None => self.build_plain(name, None),
        }
    }

    fn interpret_angular(&self) -> Interpretation {
        let name = self.source.name;
        let unwrap = |opening: &str, closing: &str, prefix: &str| {
            name.strip_prefix(opening).and_then(|rest| rest.strip_suffix(closing)).or_else(|| name.strip_prefix(prefix))
        };
        if let Some(target) = unwrap("[(", ")]", "bindon-") {
            return self.build_dynamic(target, AttributeKind::Binding);
        }
        if let Some(event) = name.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            return self.build_dynamic(event, AttributeKind::Event);
        }
        match unwrap("[", "]", "bind-") {
            Some("innerHTML" | "innerHtml" | "innerText" | "textContent") => Interpretation::Content,
            Some(target) if let Some(name) = target.strip_prefix("attr.") => {
                self.build_bound(name, AttributeForm::DomAttribute)
            }
            Some(target) if target.contains(['.', '@']) => Interpretation::Directive,
            Some(target) => self.build_bound(target, AttributeForm::Expression),
            None if name.starts_with(['*', '#', '@']) || name.contains('.') => Interpretation::Directive,
            None if ["i18n", "let-", "ref-"].iter().any(|prefix| name.starts_with(prefix)) => Interpretation::Directive,
            None if name.starts_with("${") => Interpretation::Spread,
            None => self.build_plain(name, None),
        }
    }

    fn interpret_lit(&self) -> Interpretation {
        match self.source.name.split_at_checked(1) {
            Some(("@", event)) => self.build_dynamic(event, AttributeKind::Event),
            Some((".", "innerHTML" | "innerText" | "textContent")) => Interpretation::Content,
            Some((".", name)) => self.build_plain(name, Some(AttributeForm::Property)),
            Some(("?", name)) => self.build_dynamic(name, AttributeKind::Prop),
            _ => self.build_plain(self.source.name, None),
        }
    }
}
