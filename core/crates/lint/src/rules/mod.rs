//! One module for each rule, with its definition, its logic and its test cases.

pub mod arbitrary_value;
pub mod deprecated_component;
pub mod deprecated_prop;
pub mod deprecated_token;
mod deprecation;
pub mod external_tool;
pub mod hardcoded_value;
pub mod invalid_composition;
pub mod invalid_suppression;
pub mod invalid_value;
pub mod low_contrast;
pub mod missing_accessible_name;
pub mod missing_required_prop;
pub mod palette_token;
pub mod parse_error;
pub mod raw_element;
pub mod restyled_component;
pub mod unknown_attribute;
pub mod unknown_class;
pub mod unknown_component;
pub mod unknown_prop;
pub mod unknown_token;
pub mod wrong_import;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Preset, Severity};

/// A rule's metadata and user documentation, from which docs/rules.md is generated.
pub struct RuleDefinition {
    /// The first preset that enables the rule.
    pub preset: Preset,
    pub severity: Severity,
    /// One sentence that states what the rule reports.
    pub summary: &'static str,
    /// Markdown: details, an example, and the conditions of a fix.
    pub documentation: &'static str,
}

macro_rules! declare_rules {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum Rule {
            $($variant,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name in configs, comments and reports.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($module),)*
                }
            }

            pub fn definition(self) -> &'static RuleDefinition {
                match self {
                    $(Self::$variant => &$module::DEFINITION,)*
                }
            }
        }
    };
}

declare_rules! {
    UnknownComponent => unknown_component,
    UnknownProp => unknown_prop,
    InvalidValue => invalid_value,
    MissingRequiredProp => missing_required_prop,
    WrongImport => wrong_import,
    DeprecatedComponent => deprecated_component,
    DeprecatedProp => deprecated_prop,
    DeprecatedToken => deprecated_token,
    RawElement => raw_element,
    MissingAccessibleName => missing_accessible_name,
    InvalidComposition => invalid_composition,
    RestyledComponent => restyled_component,
    HardcodedValue => hardcoded_value,
    UnknownToken => unknown_token,
    UnknownClass => unknown_class,
    PaletteToken => palette_token,
    LowContrast => low_contrast,
    ArbitraryValue => arbitrary_value,
    ParseError => parse_error,
    ExternalTool => external_tool,
    InvalidSuppression => invalid_suppression,
}

impl Rule {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }
}

/// Whether `name` is a custom property that needs no escape in CSS or in a string.
fn is_plain_variable_name(name: &str) -> bool {
    name.starts_with("--") && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
}

#[cfg(test)]
mod tests {
    use super::Rule;

    fn render_reference() -> String {
        let mut page = String::from(
            "# Rules\n\n<!-- Generated from the rule files. See CONTRIBUTING.md. -->\n\n\
             [Checking code](check.md) explains how to change a rule's severity and how to suppress a finding.\n\n\
             | Rule | Preset | Default | Reports |\n| --- | --- | --- | --- |\n",
        );
        for rule in Rule::ALL {
            let (name, definition) = (rule.name(), rule.definition());
            let (preset, severity) = (definition.preset.as_str(), definition.severity.as_str());
            page += &format!("| [`{name}`](#{name}) | {preset} | {severity} | {} |\n", definition.summary);
        }
        for rule in Rule::ALL {
            page += &format!("\n## {}\n\n{}\n", rule.name(), rule.definition().documentation);
        }
        page
    }

    #[test]
    fn the_rule_reference_is_current() {
        expect_test::expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/rules.md")]
            .assert_eq(&render_reference());
    }
}
