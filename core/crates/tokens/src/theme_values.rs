//! The tokens of a theme that a component library computes in JavaScript.

use std::collections::HashSet;

use storybook_model::TokenNotes;

use super::cascade::{LoadScope, Styles};
use super::category::infer_category;
use super::conditions::CascadePosition;
use super::source::{Definition, TokenSource};

/// The value of a token that exists, and is computed at run time.
const UNKNOWN_VALUE: &str = "unknown";

pub struct ThemeValue {
    pub name: String,
    /// `None` for the default theme.
    pub theme: Option<String>,
    /// `None` if the value is computed at run time.
    pub value: Option<String>,
    /// The value in the library's own theme, which determines the category of an unknown value.
    pub library_value: Option<String>,
    pub notes: TokenNotes,
}

impl ThemeValue {
    fn to_definition(&self) -> Definition {
        let sample_value = self.library_value.as_deref().filter(|_| self.value.is_none());
        Definition {
            name: self.name.clone(),
            value: self.value.as_deref().unwrap_or(UNKNOWN_VALUE).to_owned(),
            position: CascadePosition { theme: self.theme.clone(), ..CascadePosition::default() },
            category: sample_value.map(|value| infer_category(&self.name, value)),
            notes: self.notes.clone(),
            ..Definition::default()
        }
    }
}

impl Styles {
    /// Replaces the definitions so far of each token in `values`. Global stylesheets still override them.
    pub fn replace_with_theme(&mut self, values: &[ThemeValue]) {
        let names: HashSet<&str> = values.iter().map(|value| value.name.as_str()).collect();
        self.definitions.retain(|(definition, _)| !names.contains(definition.name.as_str()));
        self.properties.extend(names.into_iter().filter(|name| name.starts_with("--")).map(str::to_owned));
        let definitions = values.iter().map(ThemeValue::to_definition).collect();
        self.add(TokenSource { definitions, ..TokenSource::default() }, LoadScope::Story);
    }
}
