//! Removes the unused bindings of a destructuring declaration, and their values if the initializer is a literal.

use std::collections::HashSet;

use storybook_model::HelperDeclaration;
use storybook_syntax::{span_to_range, strip_parens_and_assertions};
use swc_common::Spanned;
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

/// The source text of a pattern and of its initializer after pruning.
struct Pruned {
    pattern: String,
    /// `None` if the initializer is unchanged.
    initializer: Option<String>,
}

struct Pruner<'a> {
    code: &'a str,
    used_names: &'a HashSet<String>,
}

#[derive(Default)]
struct BindingCollector(Vec<String>);

impl Visit for BindingCollector {
    fn visit_binding_ident(&mut self, binding: &ast::BindingIdent) {
        self.0.push(binding.sym.to_string());
    }

    /// Default values and computed keys bind nothing in the declaration's scope.
    fn visit_expr(&mut self, _: &ast::Expr) {}
}

fn collect_bindings(pattern: &impl VisitWith<BindingCollector>) -> Vec<String> {
    let mut collector = BindingCollector::default();
    pattern.visit_with(&mut collector);
    collector.0
}

/// `None` for a computed key.
fn get_static_key(key: &ast::PropName) -> Option<String> {
    match key {
        ast::PropName::Ident(name) => Some(name.sym.to_string()),
        ast::PropName::Str(text) => Some(text.value.to_string_lossy().into_owned()),
        ast::PropName::Num(number) => Some(number.value.to_string()),
        ast::PropName::Computed(_) | ast::PropName::BigInt(_) => None,
    }
}

fn get_pattern_key(property: &ast::ObjectPatProp) -> Option<String> {
    match property {
        ast::ObjectPatProp::KeyValue(pair) => get_static_key(&pair.key),
        ast::ObjectPatProp::Assign(shorthand) => Some(shorthand.key.sym.to_string()),
        ast::ObjectPatProp::Rest(_) => None,
    }
}

/// `None` for a spread or a computed key.
fn get_literal_key(property: &ast::PropOrSpread) -> Option<String> {
    match &**property.as_prop()? {
        ast::Prop::Shorthand(name) => Some(name.sym.to_string()),
        ast::Prop::KeyValue(pair) => get_static_key(&pair.key),
        ast::Prop::Method(method) => get_static_key(&method.key),
        _ => None,
    }
}

/// The object literal of `initializer`, unless a getter or a computed key in `pattern` could read any of its properties.
fn get_prunable_object<'a>(pattern: &ast::ObjectPat, initializer: &'a ast::Expr) -> Option<&'a ast::ObjectLit> {
    let literal = strip_parens_and_assertions(initializer).as_object()?;
    let has_getter = literal.props.iter().filter_map(|property| property.as_prop()).any(|prop| prop.is_getter());
    let has_computed_key = pattern.props.iter().any(|prop| !prop.is_rest() && get_pattern_key(prop).is_none());
    (!has_getter && !has_computed_key).then_some(literal)
}

impl Pruner<'_> {
    fn get_text(&self, node: &impl Spanned) -> String {
        self.code.get(span_to_range(node.span())).unwrap_or_default().to_owned()
    }

    fn is_used(&self, pattern: &impl VisitWith<BindingCollector>) -> bool {
        collect_bindings(pattern).iter().any(|name| self.used_names.contains(name))
    }

    /// The returned pattern has no type annotation.
    fn prune_pattern(&self, pattern: &ast::Pat, initializer: Option<&ast::Expr>) -> Pruned {
        match pattern {
            ast::Pat::Object(object) => self.prune_object(object, initializer),
            ast::Pat::Array(array) => self.prune_array(array, initializer),
            ast::Pat::Assign(with_default) => {
                let target = self.prune_pattern(&with_default.left, initializer);
                Pruned { pattern: format!("{} = {}", target.pattern, self.get_text(&with_default.right)), ..target }
            }
            _ => Pruned { pattern: self.get_text(pattern), initializer: None },
        }
    }

    fn prune_object(&self, pattern: &ast::ObjectPat, initializer: Option<&ast::Expr>) -> Pruned {
        let literal = initializer.and_then(|initializer| get_prunable_object(pattern, initializer));
        let values = literal.map_or(&[][..], |literal| &literal.props);
        let value_keys: Vec<Option<String>> = values.iter().map(get_literal_key).collect();
        let has_only_static_keys = literal.is_some() && value_keys.iter().all(Option::is_some);
        let has_used_rest = pattern.props.iter().any(|property| property.is_rest() && self.is_used(property));
        let keys: Vec<Option<String>> = pattern.props.iter().map(get_pattern_key).collect();

        let mut pattern_texts = Vec::new();
        let mut used_keys = HashSet::new();
        let mut value_texts: Vec<String> = values.iter().map(|value| self.get_text(value)).collect();
        for (property, key) in pattern.props.iter().zip(&keys) {
            if !self.is_used(property) {
                // The key must stay out of the rest element, unless its value is removed from the literal.
                if has_used_rest && !has_only_static_keys {
                    pattern_texts.push(self.format_without_default(property));
                }
                continue;
            }
            used_keys.insert(key);
            let ast::ObjectPatProp::KeyValue(pair) = property else {
                pattern_texts.push(self.get_text(property));
                continue;
            };
            let is_only_reader = keys.iter().filter(|other| *other == key).count() == 1;
            let index = value_keys.iter().rposition(|other| other == key).filter(|_| is_only_reader);
            let value = index.and_then(|index| values[index].as_prop()?.as_key_value());
            let nested = self.prune_pattern(&pair.value, value.map(|value| &*value.value));
            pattern_texts.push(format!("{}: {}", self.get_text(&pair.key), nested.pattern));
            if let (Some(index), Some(value), Some(text)) = (index, value, nested.initializer) {
                value_texts[index] = format!("{}: {text}", self.get_text(&value.key));
            }
        }

        let is_read =
            |key: &Option<String>| key.is_none() || used_keys.contains(key) || (has_used_rest && !keys.contains(key));
        let read_values: Vec<String> =
            value_texts.into_iter().zip(&value_keys).filter(|(_, key)| is_read(key)).map(|(text, _)| text).collect();
        Pruned {
            pattern: format!("{{ {} }}", pattern_texts.join(", ")),
            initializer: literal.map(|_| format!("{{ {} }}", read_values.join(", "))),
        }
    }

    /// The property with one binding and no default value.
    fn format_without_default(&self, property: &ast::ObjectPatProp) -> String {
        match (property, collect_bindings(property).first()) {
            (ast::ObjectPatProp::KeyValue(pair), Some(name)) => format!("{}: {name}", self.get_text(&pair.key)),
            (_, Some(name)) => name.clone(),
            (_, None) => self.get_text(property),
        }
    }

    fn prune_array(&self, pattern: &ast::ArrayPat, initializer: Option<&ast::Expr>) -> Pruned {
        // A spread or a hole in the literal keeps every position in place.
        let values: Option<Vec<&ast::Expr>> = initializer.and_then(|initializer| {
            let elements = strip_parens_and_assertions(initializer).as_array()?.elems.iter();
            elements
                .map(|element| element.as_ref().filter(|value| value.spread.is_none()).map(|value| &*value.expr))
                .collect()
        });
        let (mut pattern_texts, mut value_texts) = (Vec::new(), Vec::new());
        for (index, element) in pattern.elems.iter().enumerate() {
            let Some(element) = element.as_ref().filter(|element| self.is_used(*element)) else {
                pattern_texts.extend(values.is_none().then(String::new));
                continue;
            };
            let remaining = values.as_deref().and_then(|values| values.get(index..)).unwrap_or_default();
            let nested = self.prune_pattern(element, remaining.first().copied());
            pattern_texts.push(nested.pattern);
            if element.is_rest() {
                value_texts.extend(remaining.iter().map(|value| self.get_text(*value)));
            } else {
                value_texts.extend(nested.initializer.or_else(|| Some(self.get_text(*remaining.first()?))));
            }
        }
        while pattern_texts.pop_if(|text| text.is_empty()).is_some() {}
        Pruned {
            pattern: format!("[{}]", pattern_texts.join(", ")),
            initializer: values.map(|_| format!("[{}]", value_texts.join(", "))),
        }
    }

    /// `None` if the code is not one destructuring declaration, or has nothing to remove.
    fn prune_declaration(&self) -> Option<String> {
        let module = super::parse_code(self.code)?;
        let declaration = module.body.first()?.as_stmt()?.as_decl()?.as_var()?;
        let [ast::VarDeclarator { name: pattern, init: Some(initializer), .. }] = declaration.decls.as_slice() else {
            return None;
        };
        let annotation = match pattern {
            ast::Pat::Object(object) => &object.type_ann,
            ast::Pat::Array(array) => &array.type_ann,
            _ => return None,
        };
        let pruned = self.prune_pattern(pattern, Some(initializer));
        let (annotation, value) = match pruned.initializer {
            // A declared type could require the properties that were removed.
            Some(literal) if initializer.is_ts_const_assertion() => (String::new(), format!("{literal} as const")),
            Some(literal) => (String::new(), literal),
            None if collect_bindings(pattern).iter().all(|name| self.used_names.contains(name)) => return None,
            None => {
                (annotation.iter().map(|annotation| self.get_text(annotation)).collect(), self.get_text(initializer))
            }
        };
        Some(format!("{} {}{annotation} = {value};", declaration.kind, pruned.pattern))
    }
}

pub fn remove_unused_bindings(helper: &HelperDeclaration, used_names: &HashSet<String>) -> HelperDeclaration {
    match (Pruner { code: &helper.code, used_names }).prune_declaration() {
        Some(code) => HelperDeclaration {
            names: helper.names.iter().filter(|name| used_names.contains(*name)).cloned().collect(),
            code,
        },
        None => helper.clone(),
    }
}
