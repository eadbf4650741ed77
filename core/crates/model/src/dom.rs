//! DOM attributes that a React component may forward to its element.

use std::sync::LazyLock;

use crate::is_listed;
use rustc_hash::FxHashMap;

const GLOBAL_ATTRIBUTES: &str = "about accessKey autoCapitalize autoCorrect autoFocus autoSave children className color content \
    contentEditable contextMenu dangerouslySetInnerHTML datatype defaultChecked defaultValue dir draggable enterKeyHint \
    exportparts hidden id inert inlist inputMode is itemID itemProp itemRef itemScope itemType key lang nonce part popover \
    popoverTarget popoverTargetAction prefix property radioGroup ref rel resource results rev role security slot \
    spellCheck style suppressContentEditableWarning suppressHydrationWarning tabIndex title translate typeof unselectable \
    vocab";

const ELEMENT_SPECIFIC_ATTRIBUTES: &str = "accept acceptCharset action align allow allowFullScreen alt autoComplete autoPlay capture \
    cellPadding cellSpacing checked cite cols colSpan controls crossOrigin dateTime decoding dirName disabled download \
    encType fetchPriority fill focusable form formAction formEncType formMethod formNoValidate formTarget headers height \
    href hrefLang htmlFor label list loading loop max maxLength media method min minLength multiple muted name \
    noValidate open pattern ping placeholder playsInline poster preload preserveAspectRatio readOnly referrerPolicy \
    required reversed rows rowSpan sandbox scope selected size sizes span src srcDoc srcSet start step stroke \
    strokeLinecap strokeLinejoin strokeWidth target type useMap value viewBox width wrap xmlns";

/// Maps each listed attribute name to whether it is global.
static IS_GLOBAL_BY_NAME: LazyLock<FxHashMap<&str, bool>> = LazyLock::new(|| {
    GLOBAL_ATTRIBUTES
        .split(' ')
        .map(|name| (name, true))
        .chain(ELEMENT_SPECIFIC_ATTRIBUTES.split(' ').map(|name| (name, false)))
        .collect()
});

/// Whether `name` is valid on every element.
pub fn is_global_attribute(name: &str) -> bool {
    name.starts_with("aria-")
        || name.starts_with("data-")
        || name.strip_prefix("on").is_some_and(|event| event.starts_with(char::is_uppercase))
        || IS_GLOBAL_BY_NAME.get(name) == Some(&true)
}

/// Iterates over the explicitly listed attribute names. Excludes the `aria-`, `data-` and `on` prefix families.
pub fn list_attribute_names<'a>() -> impl Iterator<Item = &'a str> {
    static NAMES: LazyLock<Vec<&str>> =
        LazyLock::new(|| GLOBAL_ATTRIBUTES.split(' ').chain(ELEMENT_SPECIFIC_ATTRIBUTES.split(' ')).collect());
    NAMES.iter().copied()
}

/// Whether `list_attribute_names` has `name`.
pub fn is_listed_attribute(name: &str) -> bool {
    IS_GLOBAL_BY_NAME.contains_key(name)
}

pub fn is_dom_attribute(name: &str) -> bool {
    is_global_attribute(name) || is_listed_attribute(name)
}

/// Returns the type of attribute `name` on `tag`: a primitive type name, or space-separated string literals.
pub fn get_attribute_type(tag: &str, name: &str) -> Option<&'static str> {
    const BOOLEAN_ATTRIBUTES: &str = "autoFocus checked defaultChecked disabled hidden multiple open readOnly required";
    const STRING_ATTRIBUTES: &str =
        "alt aria-describedby aria-label aria-labelledby className form href htmlFor id name placeholder rel src title";
    let is_listed_in = |names: &str| is_listed(names, name);
    match name {
        "type" if tag == "button" => Some("submit reset button"),
        "tabIndex" | "maxLength" | "minLength" | "rows" | "cols" | "colSpan" | "rowSpan" => Some("number"),
        _ => is_listed_in(BOOLEAN_ATTRIBUTES)
            .then_some("boolean")
            .or(is_listed_in(STRING_ATTRIBUTES).then_some("string")),
    }
}
