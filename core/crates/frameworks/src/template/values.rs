//! Evaluates the value of a template's attribute, as far as it consists of literals.

use serde_json::Value as Json;
use storybook_syntax::{TemplateDialect, parse_expression, span_to_range};
use swc_common::Spanned;

use crate::StaticValues;
use crate::react::evaluate_values;

const MAX_EXPRESSION_BYTES: usize = 2000;

pub fn build_dynamic_values() -> StaticValues {
    StaticValues { is_dynamic: true, ..StaticValues::default() }
}

pub fn build_literal_values(value: impl Into<Json>) -> StaticValues {
    StaticValues { literals: vec![value.into()], ..StaticValues::default() }
}

/// A variable is dynamic, since a template can shadow it. So is an Angular expression that is not JavaScript.
pub fn evaluate_expression(code: &str) -> StaticValues {
    let may_have_literal = code.contains(|c: char| c.is_ascii_digit() || "'\"`".contains(c))
        || code.contains("true")
        || code.contains("false");
    if !may_have_literal || code.len() > MAX_EXPRESSION_BYTES || has_entity(code) {
        return build_dynamic_values();
    }
    match parse_expression(code) {
        Ok(expr) if span_to_range(expr.span()).end == code.trim_end().len() => {
            StaticValues { members: Vec::new(), ..evaluate_values(&expr, &Default::default()) }
        }
        _ => build_dynamic_values(),
    }
}

fn has_entity(text: &str) -> bool {
    text.contains(';') && text.contains('&')
}

/// The code of a `value` that is exactly one expression in the braces of `dialect`.
pub fn find_expression(value: &str, dialect: TemplateDialect) -> Option<&str> {
    let opening = match dialect {
        TemplateDialect::Svelte | TemplateDialect::Astro => "{",
        TemplateDialect::Lit => "${",
        _ => return None,
    };
    value.strip_prefix(opening)?.strip_suffix('}')
}

/// Evaluates a quoted value, which is dynamic if `dialect` or a server-side template interpolates into it.
pub fn evaluate_text(text: &str, dialect: TemplateDialect) -> StaticValues {
    let markers: &[&str] = match dialect {
        TemplateDialect::Svelte => &["{"],
        TemplateDialect::Astro => &["`"],
        _ => &["{{", "${", "{%", "<%", "<?", "\\"],
    };
    let is_dynamic = has_entity(text) || markers.iter().any(|marker| text.contains(marker));
    if is_dynamic { build_dynamic_values() } else { build_literal_values(text) }
}
