//! Converts the global variables of Sass and Less to token definitions.

use std::ops::Range;

use storybook_model::{Category, TokenFormat, TokenNotes};

use super::value::{ListKind, Value};
use super::{Compilation, Dialect};
use crate::category::infer_category;
use crate::source::Definition;
use crate::stylesheet::SourceSpan;

pub struct Variable {
    /// With its sigil, as it is written.
    pub name: String,
    pub value: Value,
    /// The variable that the declaration's whole expression refers to, if both have the same final value.
    pub alias: Option<String>,
    pub file_index: usize,
    pub range: Range<usize>,
}

/// The code that reads the entry at `keys` of the map `name`.
fn format_lookup(name: &str, keys: &[Value], dialect: Dialect) -> Option<String> {
    let keys: Vec<String> = keys.iter().map(|key| key.to_css(true)).collect::<Option<_>>()?;
    Some(match dialect {
        Dialect::Sass => format!("map.get({name}, {})", keys.join(", ")),
        Dialect::Less => format!("{name}[{}]", keys.join("][")),
    })
}

fn is_design_value(name: &str, text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit() || c == '(')
        || matches!(infer_category(name, text), Category::Colors | Category::Typography | Category::Motion)
}

impl Compilation<'_, '_, '_> {
    /// Adds `variable` as a token, or each entry if it is a map.
    pub(super) fn export_variable(&mut self, variable: &Variable, dialect: Dialect) {
        let span = SourceSpan { text: &self.get_file(variable.file_index).text, range: variable.range.clone() };
        let format = if dialect == Dialect::Sass { TokenFormat::Sass } else { TokenFormat::Less };
        let notes = TokenNotes { format, ..span.read_notes() };
        let mut stack = vec![(variable.name.clone(), Vec::new(), variable.value.clone())];
        while let Some((name, keys, value)) = stack.pop() {
            if !self.export_budget.consume_fuel(name.len()) {
                return;
            }
            if value.get_list_kind() == Some(ListKind::Map) {
                for (key, entry) in value.get_entries().into_iter().flatten().rev() {
                    let entry_name = format!("{name}.{}", key.to_css(false).unwrap_or_default());
                    stack.push((entry_name, [&keys[..], &[key]].concat(), entry));
                }
                continue;
            }
            self.export_budget.consume_fuel(value.get_weight());
            let text = match (value.to_css(true), &variable.alias) {
                (Some(text), _) if text.is_empty() || matches!(value, Value::Bool(_)) => continue,
                // A map also holds settings, such as the names of classes and properties.
                (Some(text), _) if !keys.is_empty() && !is_design_value(&name, &text) => continue,
                (Some(_), Some(alias)) if keys.is_empty() => format!("var({alias})"),
                (Some(text), _) => text,
                (None, _) => {
                    self.report_omission(variable.file_index, &name);
                    continue;
                }
            };
            let notes = match keys.is_empty() {
                true => notes.clone(),
                false => TokenNotes {
                    description: None,
                    expression: format_lookup(&variable.name, &keys, dialect),
                    ..notes.clone()
                },
            };
            self.builder.source.definitions.push(Definition {
                name,
                value: text,
                notes,
                is_authored: true,
                ..Definition::default()
            });
        }
    }
}
