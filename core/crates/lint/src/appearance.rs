//! Sorts CSS properties into the categories of a component's appearance. Any other property is layout.

use storybook_model::is_listed;

use super::css_properties::get_first_word;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Appearance {
    Color,
    Typography,
    Spacing,
    Shape,
    Effects,
    Motion,
}

impl Appearance {
    /// `property` is in kebab case. `None` for layout.
    pub fn from_property(property: &str) -> Option<Self> {
        let first_word = get_first_word(property);
        Some(match property {
            "" | "border-collapse" | "border-spacing" => return None,
            _ if property.ends_with("color") || is_listed("background background-image fill stroke", property) => {
                Self::Color
            }
            _ if first_word == "font" || property.starts_with("text-decoration") => Self::Typography,
            "letter-spacing" | "line-height" | "text-transform" | "text-underline-offset" | "typography" => {
                Self::Typography
            }
            _ if first_word == "padding" || property.ends_with("gap") => Self::Spacing,
            _ if is_listed("border outline", first_word) => Self::Shape,
            _ if is_listed("backdrop-filter box-shadow filter mix-blend-mode opacity text-shadow", property) => {
                Self::Effects
            }
            _ if is_listed("animation transition", first_word) => Self::Motion,
            _ => return None,
        })
    }

    /// The name in the config and in messages.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Color => "color",
            Self::Typography => "typography",
            Self::Spacing => "spacing",
            Self::Shape => "shape",
            Self::Effects => "effects",
            Self::Motion => "motion",
        }
    }

    /// The usual names of the props that select this category, in order of preference.
    pub fn get_prop_names(self) -> &'static str {
        match self {
            Self::Color => "color tone intent colorPalette variant appearance",
            Self::Typography => "size weight",
            Self::Spacing => "size",
            Self::Shape => "radius shape",
            Self::Effects | Self::Motion => "",
        }
    }
}
