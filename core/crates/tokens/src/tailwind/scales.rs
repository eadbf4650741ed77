//! The theme scales that Tailwind's utilities read.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use storybook_model::Category::{self, *};

/// A namespace of version 4's theme, and the equivalent key of version 3's.
pub struct Scale {
    /// Empty if only version 3 has the scale.
    pub namespace: &'static str,
    /// Empty if only version 4 has the scale.
    pub config_key: &'static str,
    pub category: Category,
}

const fn define_scale(namespace: &'static str, config_key: &'static str, category: Category) -> Scale {
    Scale { namespace, config_key, category }
}

pub static SCALES: &[Scale] = &[
    define_scale("color", "colors", Colors),
    define_scale("spacing", "spacing", Spacing),
    define_scale("radius", "borderRadius", Radius),
    define_scale("shadow", "boxShadow", Shadows),
    define_scale("text-shadow", "", Shadows),
    define_scale("inset-shadow", "", Shadows),
    define_scale("drop-shadow", "dropShadow", Shadows),
    define_scale("text", "fontSize", Typography),
    define_scale("font-weight", "fontWeight", Typography),
    define_scale("font", "fontFamily", Typography),
    define_scale("leading", "lineHeight", Typography),
    define_scale("tracking", "letterSpacing", Typography),
    define_scale("breakpoint", "screens", Breakpoints),
    define_scale("ease", "transitionTimingFunction", Motion),
    define_scale("transition-duration", "transitionDuration", Motion),
    define_scale("transition-delay", "transitionDelay", Motion),
    define_scale("animate", "animation", Motion),
    define_scale("z-index", "zIndex", ZIndex),
    define_scale("background-color", "backgroundColor", Colors),
    define_scale("text-color", "textColor", Colors),
    define_scale("border-color", "borderColor", Colors),
    define_scale("divide-color", "divideColor", Colors),
    define_scale("outline-color", "outlineColor", Colors),
    define_scale("ring-color", "ringColor", Colors),
    define_scale("ring-offset-color", "ringOffsetColor", Colors),
    define_scale("box-shadow-color", "boxShadowColor", Colors),
    define_scale("accent-color", "accentColor", Colors),
    define_scale("caret-color", "caretColor", Colors),
    define_scale("placeholder-color", "placeholderColor", Colors),
    define_scale("text-decoration-color", "textDecorationColor", Colors),
    define_scale("fill", "fill", Colors),
    define_scale("stroke", "stroke", Colors),
    define_scale("", "gradientColorStops", Colors),
    define_scale("padding", "padding", Spacing),
    define_scale("margin", "margin", Spacing),
    define_scale("gap", "gap", Spacing),
    define_scale("space", "space", Spacing),
    define_scale("inset", "inset", Spacing),
    define_scale("size", "size", Spacing),
    define_scale("width", "width", Spacing),
    define_scale("min-width", "minWidth", Spacing),
    define_scale("max-width", "maxWidth", Spacing),
    define_scale("container", "", Spacing),
    define_scale("height", "height", Spacing),
    define_scale("min-height", "minHeight", Spacing),
    define_scale("max-height", "maxHeight", Spacing),
    define_scale("border-width", "borderWidth", Other),
    define_scale("outline-width", "outlineWidth", Other),
    define_scale("ring-width", "ringWidth", Other),
    define_scale("stroke-width", "strokeWidth", Other),
    define_scale("background-image", "backgroundImage", Other),
    define_scale("opacity", "opacity", Other),
    define_scale("blur", "blur", Other),
    define_scale("aspect", "aspectRatio", Other),
    define_scale("perspective", "", Other),
];

/// Utilities that read the same scales. Each list is separated by spaces.
pub struct UtilityGroup {
    /// The CSS property as which the checker treats a value. Empty if it does not check the utilities.
    pub property: &'static str,
    names: &'static str,
    /// The namespaces that version 4 searches for a key, in order.
    pub namespaces: &'static str,
    /// The same for version 3, where a scale inherits from the following one of its category.
    pub config_keys: &'static str,
}

const fn define_group(
    property: &'static str,
    names: &'static str,
    namespaces: &'static str,
    config_keys: &'static str,
) -> UtilityGroup {
    UtilityGroup { property, names, namespaces, config_keys }
}

/// An example class uses the first group that reads its token.
pub static UTILITY_GROUPS: &[UtilityGroup] = &[
    define_group(
        "background",
        "bg",
        "background-color color background-image",
        "backgroundColor colors backgroundImage",
    ),
    define_group("font-size", "text", "text-color color text", "fontSize textColor colors"),
    define_group(
        "border",
        "border border-t border-r border-b border-l border-x border-y",
        "border-color color border-width",
        "borderWidth borderColor colors",
    ),
    define_group("border", "divide", "divide-color border-color color", "divideColor borderColor colors"),
    define_group("border", "outline", "outline-color color outline-width", "outlineWidth outlineColor colors"),
    define_group("border", "ring", "ring-color color ring-width", "ringWidth ringColor colors"),
    define_group("border", "ring-offset", "ring-offset-color color", "ringOffsetColor colors"),
    define_group("background", "from via to", "background-color color", "gradientColorStops colors"),
    define_group("color", "fill", "fill color", "fill colors"),
    define_group("color", "stroke", "stroke color stroke-width", "strokeWidth stroke colors"),
    define_group("color", "caret", "caret-color color", "caretColor colors"),
    define_group("color", "accent", "accent-color color", "accentColor colors"),
    define_group("color", "decoration", "text-decoration-color color", "textDecorationColor colors"),
    define_group("color", "placeholder", "placeholder-color color", "placeholderColor colors"),
    define_group("padding", "p px py pt pr pb pl ps pe", "padding spacing", "padding spacing"),
    define_group("margin", "m mx my mt mr mb ml ms me", "margin spacing", "margin spacing"),
    define_group("gap", "gap gap-x gap-y", "gap spacing", "gap spacing"),
    define_group("gap", "space-x space-y", "space spacing", "space spacing"),
    define_group("gap", "inset inset-x inset-y top right bottom left", "inset spacing", "inset spacing"),
    define_group(
        "border-radius",
        "rounded rounded-t rounded-r rounded-b rounded-l rounded-tl rounded-tr rounded-bl rounded-br",
        "radius",
        "borderRadius",
    ),
    define_group("box-shadow", "shadow", "shadow box-shadow-color color", "boxShadow boxShadowColor colors"),
    define_group("line-height", "leading", "leading spacing", "lineHeight"),
    define_group("letter-spacing", "tracking", "tracking", "letterSpacing"),
    define_group("", "max-w", "max-width spacing container", "maxWidth spacing"),
    define_group("", "w", "width spacing container", "width spacing"),
    define_group("", "min-w", "min-width spacing container", "minWidth spacing"),
    define_group("", "h", "height spacing", "height spacing"),
    define_group("", "min-h", "min-height height spacing", "minHeight spacing"),
    define_group("", "max-h", "max-height height spacing", "maxHeight spacing"),
    define_group("", "size", "size spacing", "size spacing"),
    define_group("", "font", "font font-weight", "fontFamily fontWeight"),
    define_group("", "text-shadow", "text-shadow", ""),
    define_group("", "inset-shadow", "inset-shadow", ""),
    define_group("", "drop-shadow", "drop-shadow", "dropShadow"),
    define_group("", "ease", "ease", "transitionTimingFunction"),
    define_group("", "duration", "transition-duration", "transitionDuration"),
    define_group("", "delay", "transition-delay", "transitionDelay"),
    define_group("", "animate", "animate", "animation"),
    define_group("", "z", "z-index", "zIndex"),
    define_group("", "opacity", "opacity", "opacity"),
    define_group("", "blur", "blur", "blur"),
    define_group("", "aspect", "aspect", "aspectRatio"),
    define_group("", "perspective", "perspective", ""),
];

pub fn find_utility_group(utility: &str) -> Option<&'static UtilityGroup> {
    static BY_NAME: LazyLock<FxHashMap<&str, &UtilityGroup>> = LazyLock::new(|| {
        UTILITY_GROUPS.iter().flat_map(|group| group.list_names().map(move |name| (name, group))).collect()
    });
    BY_NAME.get(utility).copied()
}

impl UtilityGroup {
    pub fn list_names(&self) -> impl Iterator<Item = &'static str> {
        self.names.split(' ')
    }

    /// The first utility's name, which identifies the group.
    pub fn get_name(&self) -> &'static str {
        self.list_names().next().unwrap_or_default()
    }
}

/// The entries of the space-separated `scales` before `scale`. `None` if `scales` does not contain it.
pub fn list_preceding_scales(scales: &'static str, scale: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
    Some(scales.split(' ').take(scales.split(' ').position(|other| other == scale)?))
}

/// The namespaces whose names extend `namespace` and that are not part of it.
pub fn list_nested_namespaces(namespace: &str) -> &'static [&'static str] {
    match namespace {
        "font" => &["font-weight", "font-size"],
        "inset" => &["inset-shadow", "inset-ring"],
        "text" => &[
            "text-color",
            "text-decoration-color",
            "text-decoration-thickness",
            "text-indent",
            "text-shadow",
            "text-underline-offset",
        ],
        "grid-column" => &["grid-column-start", "grid-column-end"],
        "grid-row" => &["grid-row-start", "grid-row-end"],
        _ => &[],
    }
}

/// Splits the name of a theme variable, without its hyphens and prefix, into its scale and its class key.
pub fn split_variable_name(name: &str) -> Option<(&'static Scale, &str)> {
    let strip_namespace = |namespace: &str| name.strip_prefix(namespace)?.strip_prefix('-');
    let matches = SCALES.iter().filter_map(|scale| Some((scale, strip_namespace(scale.namespace)?)));
    let (scale, key) = matches.min_by_key(|(_, key)| key.len())?;
    let mut nested_namespaces = list_nested_namespaces(scale.namespace).iter();
    let is_nested = nested_namespaces.any(|nested| name == *nested || strip_namespace(nested).is_some());
    (!is_nested && !scale.namespace.is_empty() && !name.contains("--")).then_some((scale, key))
}
