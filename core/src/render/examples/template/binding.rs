//! Classifies an attribute of a template by what it binds.

use storybook_frameworks::to_camel_case;
use storybook_syntax::{TemplateAttribute, TemplateDialect};

#[derive(Clone, Copy, PartialEq)]
pub enum BindingKind {
    Text,
    Prop,
    TwoWay,
    Event,
    Spread,
    Directive,
}

pub struct Binding<'a> {
    pub kind: BindingKind,
    /// The name without its prefix and modifiers.
    pub name: &'a str,
    /// The value, if it is one expression.
    pub code: &'a str,
}

impl<'a> Binding<'a> {
    pub fn from_attribute(attribute: &TemplateAttribute<'a>, dialect: TemplateDialect) -> Self {
        use BindingKind::{Directive, Event, Prop, Spread, Text, TwoWay};
        use TemplateDialect::{Angular, Lit, Svelte, Vue};
        let (written, value) = (attribute.name, attribute.value.map_or("", |(value, _)| value));
        let unwrap_braces = |text: &'a str| text.trim_start_matches('$').strip_prefix('{')?.strip_suffix('}');
        let strip_any = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| written.strip_prefix(prefix));
        let code = if matches!(dialect, Svelte | Lit) { unwrap_braces(value).unwrap_or_default() } else { value };
        let (kind, name, code) = match dialect {
            Vue if written == "v-bind" => (Spread, "", code),
            Vue if written == "v-on" => (Event, "", code),
            Vue if let Some(name) = strip_any(&["v-model:"]) => (TwoWay, name, code),
            Vue if written.starts_with("v-model") => (TwoWay, "modelValue", code),
            Vue if let Some(name) = strip_any(&[":", "v-bind:"]) => (Prop, name, code),
            Vue | Lit if let Some(name) = strip_any(&["@", "v-on:"]) => (Event, name, code),
            Vue if strip_any(&["v-", "#"]).is_some() => (Directive, written, code),
            Angular if let Some(name) = strip_any(&["[("]) => (TwoWay, name.trim_end_matches(")]"), code),
            Angular if let Some(name) = strip_any(&["["]) => (Prop, name.trim_end_matches(']'), code),
            Angular if let Some(name) = strip_any(&["("]) => (Event, name.trim_end_matches(')'), code),
            Angular if written.starts_with('*') => (Directive, written, code),
            Svelte if let Some(code) = unwrap_braces(written) => match code.trim().strip_prefix("...") {
                Some(code) => (Spread, "", code),
                None => (Prop, code, code),
            },
            Svelte if let Some(name) = strip_any(&["bind:"]) => (TwoWay, name, code),
            Svelte if let Some(name) = strip_any(&["on:"]) => (Event, name, code),
            Svelte if written.contains(':') => (Directive, written, code),
            Svelte | Lit if !code.is_empty() => (Prop, written.trim_start_matches(['.', '?']), code),
            _ => (Text, written, ""),
        };
        Self { kind, name, code: code.trim() }
    }

    /// The name of the arg that sets the same prop.
    pub fn get_prop_name(&self) -> String {
        to_camel_case(self.name.split('.').next().unwrap_or_default())
    }
}
