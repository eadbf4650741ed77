//! vanilla-extract's theme contracts, and the themes that assign values to them.
//!
//! A contract is a tree of references. A global variable is `var(--name)`, and a generated one is `var(|path|to|leaf)`.

use std::collections::HashMap;

use serde_json::Value as Json;
use storybook_model::{LoadError, LoadErrorKind, TokenFormat, TokenNotes, format_unquoted};

use super::conditions::{CascadePosition, parse_positions};
use super::source::{Definition, TokenSource};
use super::split_name;

const GENERATED_PREFIX: &str = "var(|";
const LAYER_KEY: &str = "@layer";

/// The elements on which a theme sets its variables.
pub enum ThemeTarget {
    Default,
    Selector(String),
    /// A generated class, by the name of the constant that holds it.
    Class(String),
    Unknown,
}

pub struct ThemeAssignment {
    pub target: ThemeTarget,
    /// The name of the constant that holds the contract.
    pub contract_name: String,
    /// `None` if the theme also creates the contract.
    pub contract: Option<Json>,
    pub values: Json,
}

/// The value of one variable.
struct Assignment {
    reference: String,
    contract_name: String,
    value: Json,
    positions: Vec<CascadePosition>,
}

#[derive(Default)]
pub struct ThemeContracts {
    /// The name of each contract that has a reference, and the expression that reads it.
    expressions_by_reference: HashMap<String, Vec<(String, String)>>,
    assignments: Vec<Assignment>,
    load_errors: Vec<LoadError>,
}

/// Lists the path and value of each leaf. An object that marks an unknown value is a leaf.
fn list_leaves(tree: &Json) -> Vec<(Vec<&str>, &Json)> {
    match tree.as_object().filter(|fields| !fields.contains_key("$")) {
        Some(fields) => {
            let children = fields.iter().filter(|(key, _)| *key != LAYER_KEY);
            let leaves =
                children.flat_map(|(key, child)| list_leaves(child).into_iter().map(move |leaf| (key.as_str(), leaf)));
            leaves.map(|(key, (path, value))| ([&[key], &path[..]].concat(), value)).collect()
        }
        None => vec![(Vec::new(), tree)],
    }
}

fn format_member_expression(root: &str, path: &[&str]) -> String {
    path.iter().fold(root.to_owned(), |expression, key| {
        if key.parse::<u32>().is_ok_and(|index| index.to_string() == *key) {
            format!("{expression}[{key}]")
        } else if !key.starts_with(char::is_numeric) && key.chars().all(|c| c.is_alphanumeric() || c == '_') {
            format!("{expression}.{key}")
        } else {
            format!("{expression}[{}]", Json::from(*key))
        }
    })
}

/// `darkThemeClass` is the theme `dark`. `None` for the default theme.
fn format_theme_name(constant_name: &str) -> Option<String> {
    let mut words = split_name(constant_name);
    words.retain(|word| !matches!(word.as_str(), "theme" | "class" | "name" | "default" | "base"));
    (!words.is_empty()).then(|| words.join("-"))
}

impl ThemeContracts {
    fn add_reference(&mut self, reference: String, contract_name: &str, path: &[&str]) {
        let entry = (contract_name.to_owned(), format_member_expression(contract_name, path));
        self.expressions_by_reference.entry(reference).or_default().push(entry);
    }

    pub fn add_contract(&mut self, name: &str, contract: &Json) {
        for (path, reference) in list_leaves(contract) {
            self.add_reference(format_unquoted(reference), name, &path);
        }
    }

    fn report_unknown_theme(&mut self, contract_name: &str) {
        let error =
            LoadError::new(format!("some tokens of the contract {contract_name}"), "a theme is computed at run time");
        self.load_errors.push(error.with_kind(LoadErrorKind::Uncomputed));
    }

    pub fn add_theme(&mut self, ThemeAssignment { target, contract_name, contract, values }: ThemeAssignment) {
        let build_position = |theme| vec![CascadePosition { theme, ..CascadePosition::default() }];
        let mut positions = match target {
            ThemeTarget::Class(name) => build_position(format_theme_name(&name)),
            ThemeTarget::Selector(selector) => match parse_positions(std::slice::from_ref(&selector)) {
                positions if positions.is_empty() => build_position(contract.is_some().then_some(selector)),
                positions => positions,
            },
            ThemeTarget::Unknown if contract.is_some() => return self.report_unknown_theme(&contract_name),
            ThemeTarget::Default | ThemeTarget::Unknown => build_position(None),
        };
        positions.iter_mut().for_each(|position| position.is_tentative = false);
        for (path, leaf) in list_leaves(contract.as_ref().unwrap_or(&values)) {
            let reference = match (&contract, leaf.as_str()) {
                (Some(_), Some(reference)) => reference.to_owned(),
                (None, _) if !path.is_empty() && !contract_name.is_empty() => {
                    let reference = format!("{GENERATED_PREFIX}{})", path.join("|"));
                    self.add_reference(reference.clone(), &contract_name, &path);
                    reference
                }
                _ => return self.report_unknown_theme(&contract_name),
            };
            let value = path.iter().fold(&values, |json, key| &json[key]).clone();
            self.assignments.push(Assignment {
                reference,
                contract_name: contract_name.clone(),
                value,
                positions: positions.clone(),
            });
        }
    }

    /// Adds the `vars` of `globalStyle(selector, style)`, including those in its at-rules.
    pub fn add_style(&mut self, selector: &str, style: &Json) {
        let mut stack = vec![(vec![selector.to_owned()], style)];
        while let Some((rules, style)) = stack.pop() {
            let positions = parse_positions(&rules);
            for (key, value) in style["vars"].as_object().into_iter().flatten().filter(|_| !positions.is_empty()) {
                let reference = if key.starts_with("--") { format!("var({key})") } else { key.clone() };
                self.assignments.push(Assignment {
                    reference,
                    contract_name: String::new(),
                    value: value.clone(),
                    positions: positions.clone(),
                });
            }
            for at_rule in ["@supports", "@media"] {
                let blocks = style[at_rule].as_object().into_iter().flatten().rev();
                stack.extend(
                    blocks.map(|(query, inner)| ([&rules[..], &[format!("{at_rule} {query}")]].concat(), inner)),
                );
            }
        }
    }

    /// The expression that reads `reference`. If several contracts have it, `contract_name` selects one.
    fn find_expression(&self, reference: &str, contract_name: &str) -> Option<&str> {
        match self.expressions_by_reference.get(reference)?.as_slice() {
            [(_, expression)] => Some(expression),
            entries => {
                entries.iter().find(|(name, _)| name == contract_name).map(|(_, expression)| expression.as_str())
            }
        }
    }

    /// Replaces each generated reference in `value` with an alias of its token.
    fn convert_aliases(&self, mut value: &str) -> Option<String> {
        let mut converted = String::new();
        while let Some(start) = value.find(GENERATED_PREFIX) {
            let end = start + value[start..].find(')')? + 1;
            converted.extend([&value[..start], "var(", self.find_expression(&value[start..end], "")?, ")"]);
            value = &value[end..];
        }
        Some(converted + value)
    }

    pub fn to_token_source(&self) -> TokenSource {
        let mut source = TokenSource { load_errors: self.load_errors.clone(), ..TokenSource::default() };
        for Assignment { reference, contract_name, value, positions } in &self.assignments {
            let expression = self.find_expression(reference, contract_name).map(str::to_owned);
            let (name, notes) =
                match (reference.strip_prefix("var(--").and_then(|rest| rest.strip_suffix(')')), expression) {
                    (Some(name), expression) => {
                        (format!("--{name}"), TokenNotes { expression, ..TokenNotes::default() })
                    }
                    (None, Some(expression)) => {
                        (expression, TokenNotes { format: TokenFormat::Javascript, ..TokenNotes::default() })
                    }
                    (None, None) => {
                        let error = LoadError::new(
                            "some tokens of a vanilla-extract theme",
                            "their contract is not among the files that were read",
                        );
                        source.load_errors.push(error.with_kind(LoadErrorKind::Uncomputed));
                        continue;
                    }
                };
            let text = (value.is_string() || value.is_number()).then(|| format_unquoted(value));
            let Some(value) = text.and_then(|text| self.convert_aliases(&text)) else {
                source.load_errors.push(LoadError::from_token(&name, "its value cannot be computed"));
                continue;
            };
            let definition = Definition { name, value, notes, is_authored: true, ..Definition::default() };
            source.definitions.extend(
                positions.iter().map(|position| Definition { position: position.clone(), ..definition.clone() }),
            );
        }
        source.load_errors.dedup();
        source
    }
}
