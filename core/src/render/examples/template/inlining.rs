//! Replaces a template's references to the story's args with their values.

use storybook_frameworks::format_template_attribute;
use storybook_syntax::{
    Edit, Template, TemplateAttribute, TemplateDialect, TemplateNode, apply_unsorted_edits, is_identifier_char,
};

use super::binding::{Binding, BindingKind};
use super::identifiers::{collect_identifiers, collect_references, is_keyword};
use crate::render::examples::attributes::{Attributes, quote_expression};

const ARGS_SPREADS: [&str; 4] = ["args", "{...args}", "$props", "{...$props}"];

struct Inliner<'a> {
    text: &'a str,
    dialect: TemplateDialect,
    attributes: &'a Attributes,
    /// The offsets of the identifiers that the template does not declare.
    reference_offsets: Vec<usize>,
    edits: Vec<Edit>,
}

impl Inliner<'_> {
    /// The arg that `code` at `range` is a reference to. Angular names an arg alone, and the others through `args`.
    fn find_arg_name<'c>(&self, code: &'c str, range: &std::ops::Range<usize>) -> Option<&'c str> {
        let name = if self.dialect == TemplateDialect::Angular { code } else { code.strip_prefix("args.")? };
        let is_reference = self.reference_offsets.iter().any(|offset| range.contains(offset));
        (is_reference && name.chars().all(is_identifier_char)).then_some(name)
    }

    fn expand_spread(&mut self, node: &TemplateNode<'_>, spread: &TemplateAttribute<'_>) {
        let bindings = node.attributes.iter().map(|attribute| Binding::from_attribute(attribute, self.dialect));
        let props = bindings.filter(|binding| binding.kind != BindingKind::Event);
        let mut excluded: Vec<String> =
            props.flat_map(|binding| [binding.get_prop_name(), binding.name.into()]).collect();
        excluded
            .extend(["default", "children"].map(String::from).into_iter().filter(|_| !node.content_range.is_empty()));
        match self.attributes.format_attributes(&excluded).join(" ") {
            expanded if expanded.is_empty() => self.edits.push(Edit::remove_range(self.text, spread.range.clone())),
            expanded => self.edits.push(Edit::replace_range(spread.range.clone(), expanded)),
        }
    }

    fn inline_prop(&mut self, attribute: &TemplateAttribute<'_>, binding: &Binding<'_>) -> Option<()> {
        let (range, name) = (attribute.range.clone(), self.find_arg_name(binding.code, &attribute.range)?);
        let Some(expression) = self.attributes.get_expression(name) else {
            // In Angular, another name can be a field of the story's component.
            let is_arg =
                self.dialect != TemplateDialect::Angular || (name == binding.name && !name.starts_with("form"));
            return (is_arg && !self.attributes.may_need_value(name))
                .then(|| self.edits.push(Edit::remove_range(self.text, range)));
        };
        let is_plain_name = !attribute.name.contains(['.', '?']);
        let replacement = match self.dialect {
            _ if is_plain_name
                && self.attributes.get_text(name).is_some()
                && self.dialect != TemplateDialect::Angular =>
            {
                format_template_attribute(self.dialect, binding.name, &expression, false)
            }
            TemplateDialect::Svelte => format!("{}={{{expression}}}", attribute.name),
            TemplateDialect::Lit => format!("{}=${{{expression}}}", attribute.name),
            _ => format!("{}=\"{}\"", attribute.name, quote_expression(&expression)),
        };
        self.edits.push(Edit::replace_range(range, replacement));
        Some(())
    }

    fn inline_interpolation(&mut self, range: std::ops::Range<usize>) -> Option<()> {
        let code = self.text.get(range.clone())?.trim_start_matches(['$', '{']).trim_end_matches('}').trim();
        let text = self.attributes.get_text(self.find_arg_name(code, &range)?)?;
        self.edits.push(Edit::replace_range(range, text));
        Some(())
    }
}

/// Replaces each remaining `args.name` with the variable `name`, unless the template declares that name.
fn unqualify_args(markup: &str, dialect: TemplateDialect) -> String {
    let mut edits = Vec::new();
    let (references, declared_names) = collect_identifiers(&Template::parse(markup, dialect), dialect);
    for reference in references {
        let member = markup[reference.range.end..].trim_start_matches(['?', '!']).strip_prefix('.');
        let Some(member) = member.filter(|_| reference.name == "args") else { continue };
        let name = member.split(|next| !is_identifier_char(next)).next().unwrap_or_default();
        if !is_keyword(name) && !declared_names.contains(name) {
            edits.push(Edit::replace_range(reference.range.start..markup.len() - member.len(), ""));
        }
    }
    apply_unsorted_edits(markup, edits)
}

pub fn inline_args(text: &str, dialect: TemplateDialect, attributes: &Attributes) -> String {
    let template = Template::parse(text, dialect);
    let reference_offsets = collect_references(&template, dialect).iter().map(|name| name.range.start).collect();
    let mut inliner = Inliner { text, dialect, attributes, reference_offsets, edits: Vec::new() };
    for node in &template.nodes {
        for attribute in &node.attributes {
            let binding = Binding::from_attribute(attribute, dialect);
            match binding.kind {
                BindingKind::Spread if ARGS_SPREADS.contains(&binding.code.replace(' ', "").as_str()) => {
                    inliner.expand_spread(node, attribute);
                }
                BindingKind::Prop => _ = inliner.inline_prop(attribute, &binding),
                _ => {}
            }
        }
    }
    for range in &template.expression_ranges {
        inliner.inline_interpolation(range.clone());
    }
    unqualify_args(&apply_unsorted_edits(text, inliner.edits), dialect)
}

/// Evaluates the substitutions of the template literal `source`. `None` if one is not a reference to the args.
pub fn substitute_args(source: &str, attributes: &Attributes) -> Option<String> {
    let mut parts = source.split("${");
    let mut markup = parts.next()?.to_owned();
    for part in parts {
        let (code, rest) = part.split_once('}')?;
        markup += &match code.trim() {
            "argsToTemplate(args)" => attributes.format_attributes(&[]).join(" "),
            code => attributes
                .get_text(code.strip_prefix("args.")?)
                .filter(|text| !(markup.ends_with('\'') && text.contains('\'')))?,
        };
        markup += rest;
    }
    (!markup.contains('\\')).then_some(markup)
}
