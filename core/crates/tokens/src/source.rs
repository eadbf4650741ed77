//! The token definitions that every format is converted to.

use storybook_model::{Category, Emission, LoadError, TokenNotes};

use super::conditions::CascadePosition;
use super::stylesheet::StylesheetImport;
use super::tailwind::ThemeStep;

/// Replaces a part of embedded CSS that is computed at run time.
pub const DYNAMIC_PLACEHOLDER: &str = "__gap__";

/// One value of a token in any format. An alias in it is written `var(name)`.
#[derive(Clone, Default)]
pub struct Definition {
    pub name: String,
    pub value: String,
    pub important: bool,
    pub position: CascadePosition,
    pub category: Option<Category>,
    pub notes: TokenNotes,
    /// The definition is from source code, where an undefined alias is an error. In a build, it may be set at run time.
    pub is_authored: bool,
}

pub(super) struct Declaration {
    pub name: String,
    /// `None` for a default of Tailwind's theme, which any other declaration overrides.
    pub value: Option<String>,
    /// `None` unless the declaration applies to the root element under every condition.
    pub emission: Option<Emission>,
    /// The declaration is in Tailwind's `@theme`.
    pub is_theme_variable: bool,
}

/// The token definitions of one stylesheet, JSON file, script export or Tailwind configuration.
#[derive(Default)]
pub struct TokenSource {
    pub(super) definitions: Vec<Definition>,
    /// By class name, the custom properties of rules that may be themes.
    pub(super) class_definitions: indexmap::IndexMap<String, Vec<Definition>>,
    /// Every declaration of a custom property, in any rule.
    pub(super) declarations: Vec<Declaration>,
    /// The custom properties that `var()` references.
    pub(super) referenced_properties: Vec<String>,
    pub(super) load_errors: Vec<LoadError>,
    /// The dotted paths of the cascade layers, in the order of declaration.
    pub(super) layers: Vec<String>,
    pub(super) theme_steps: Vec<ThemeStep>,
    /// The imports that were not followed.
    pub imports: Vec<StylesheetImport>,
    /// The stylesheet has `@tailwind` or `@config`.
    pub loads_tailwind_config: bool,
    /// The files that `@config` names.
    pub tailwind_config_paths: Vec<String>,
}

impl TokenSource {
    /// Removes the tokens of `@theme` and `@variant`, for a stylesheet that Tailwind does not compile.
    pub fn remove_tailwind_theme(&mut self) {
        self.theme_steps.clear();
        self.definitions.retain(|definition| definition.position.unexpanded_rules.is_empty());
        self.declarations.retain(|declaration| !declaration.is_theme_variable || declaration.emission.is_none());
    }

    /// The last prefix that the stylesheet sets for Tailwind 4.
    pub fn get_tailwind_prefix(&self) -> Option<&str> {
        self.theme_steps.iter().rev().find_map(|step| match step {
            ThemeStep::SetPrefix(prefix) => Some(prefix.as_str()),
            _ => None,
        })
    }
}

/// `--space-1\.5` is the property `--space-1.5`.
pub fn unescape_name(name: &str) -> String {
    name.replace('\\', "")
}
