//! Design tokens.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::LoadError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    Colors,
    Spacing,
    Typography,
    Breakpoints,
    Shadows,
    Radius,
    Motion,
    ZIndex,
    Other,
}

impl Category {
    /// The kebab-case name that tool arguments use.
    pub fn to_kebab_case(self) -> String {
        heck::AsKebabCase(format!("{self:?}")).to_string()
    }
}

/// The format of a token's definition, which determines how code references the token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TokenFormat {
    #[default]
    CssVariables,
    Sass,
    Less,
    TailwindConfig,
    Panda,
    Javascript,
    Json,
}

/// A token's metadata.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TokenNotes {
    #[serde(serialize_with = "serialize_stored_format")]
    pub format: TokenFormat,
    /// The custom property that Panda generates for the token.
    pub variable: Option<String>,
    pub description: Option<String>,
    pub deprecated: Option<String>,
    /// The key in a Tailwind class: `primary` in `bg-primary`.
    pub utility: Option<String>,
    pub tailwind: Option<TailwindNotes>,
    /// The code that reads the token, if its name does not determine that: `map.get($colors, "link")`.
    pub expression: Option<String>,
}

/// How Tailwind compiles a token of its theme.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TailwindNotes {
    /// `tw:` in version 4, and `tw-` in version 3.
    pub class_prefix: String,
    /// The utilities that read the token's scale, and resolve its key to another value or to none.
    pub shadowed_utilities: Vec<String>,
    /// The token is in `@theme reference`, which emits no custom property.
    pub is_reference: bool,
    /// The token is from Tailwind's default theme, and the project does not declare it.
    pub is_default: bool,
}

/// Version 1 of the snapshot format has no value for Less. [`Token::restore_format`] reverses this.
fn serialize_stored_format<S: serde::Serializer>(format: &TokenFormat, serializer: S) -> Result<S::Ok, S::Error> {
    if *format == TokenFormat::Less { TokenFormat::Sass } else { *format }.serialize(serializer)
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub name: String,
    /// The source text of the value in the default theme.
    pub value: String,
    /// `value` with all aliases resolved.
    pub resolved: String,
    pub category: Category,
    /// The resolved value in each theme where it differs.
    pub themes: IndexMap<String, String>,
    /// The token has no default definition, and `value` is from the first theme that defines it.
    pub only_in_themes: bool,
    /// The token is a palette color such as `blue-500`, not a semantic color.
    pub is_palette: bool,
    pub notes: TokenNotes,
}

impl Token {
    /// Corrects the format of a Less variable that was read from a snapshot.
    pub fn restore_format(&mut self) {
        if self.notes.format == TokenFormat::Sass && self.name.starts_with('@') {
            self.notes.format = TokenFormat::Less;
        }
    }
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TokenSet {
    pub tokens: Vec<Token>,
    /// Every custom property that the design system's CSS sets, token or not.
    #[serde(serialize_with = "serialize_sorted")]
    pub properties: HashSet<String>,
    /// By custom property. Empty for a snapshot, which does not store stylesheets.
    #[serde(skip)]
    pub declarations: HashMap<String, PropertyDeclarations>,
    #[serde(rename = "problems")]
    pub load_errors: Vec<LoadError>,
}

/// When a custom property on the root element is in the CSS that a browser receives. Later variants take priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Emission {
    /// Tailwind's `@theme reference`: classes have the value, and no variable is emitted.
    UtilityOnly,
    /// Tailwind's `@theme`: the variable is emitted if Tailwind finds a use of it.
    WhenUsed,
    Always,
}

/// A summary of all declarations of one custom property.
#[derive(Clone, Copy, Debug, Default)]
pub struct PropertyDeclarations {
    /// `None` if no declaration applies to the root element under every condition.
    pub emission: Option<Emission>,
    /// A theme, a class, a media query or another stylesheet declares a different value.
    pub has_several_values: bool,
}

fn serialize_sorted<S: serde::Serializer>(names: &HashSet<String>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(names.iter().collect::<std::collections::BTreeSet<_>>())
}
