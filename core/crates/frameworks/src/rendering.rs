//! What a component's source shows about its output. The default stands for a component without readable source.

use serde::{Deserialize, Serialize};

/// The attributes through which a caller styles a component.
pub const STYLE_ATTRIBUTES: [&str; 5] = ["className", "class", "style", "sx", "css"];
/// The usual names of the props that select a component's appearance.
pub const VARIANT_PROPS: [&str; 10] =
    ["variant", "appearance", "intent", "tone", "color", "colorPalette", "size", "weight", "radius", "shape"];

/// Where the accessible name of a component comes from, in ascending order of precedence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum NameSource {
    #[default]
    Unknown,
    /// The implementation has no text and no labelling attribute.
    Caller,
    /// The implementation sets a labelling attribute to a variable, which is usually a prop.
    Variable,
    /// The implementation has text, or computes a label.
    Own,
}

/// The classes of one option of a recipe, such as `variant="ghost"`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VariantClasses {
    pub prop_name: String,
    pub option: String,
    pub classes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rendering {
    pub name_source: NameSource,
    /// The implementation passes `asChild` or `render`, so the element that its type names may not be rendered.
    pub has_custom_element: bool,
    /// The component is a primitive of a headless library, or forwards to one without adding classes.
    pub is_unstyled: bool,
    pub base_classes: Vec<String>,
    /// The other classes of the HTML element that receives the caller's `className`, if all of them are literals.
    pub host_classes: Option<Vec<String>>,
    pub variants: Vec<VariantClasses>,
}
