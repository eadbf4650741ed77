//! What the name of a prop says about it, by the conventions of component libraries.

use crate::is_listed;

/// CSS properties, and their usual abbreviations.
const STYLE_NAMES: &str = "m mt mr mb ml mx my ms me mis mie p pt pr pb pl px py ps pe pis pie w h miw maw mih mah \
    minW maxW minH maxH c bd bdrs bg bgsz bgp bgr bga ff fz fw fs lts lh ta tt td pos top right bottom left width \
    height display position opacity order cursor zIndex boxShadow boxSizing lineHeight letterSpacing whiteSpace \
    visibility pointerEvents userSelect alignSelf justifySelf minWidth maxWidth minHeight maxHeight textAlign \
    textDecoration textTransform textOverflow verticalAlign";
const STYLE_PREFIXES: &str = "background border flex font grid inset margin outline overflow padding";
const CUSTOMIZATION_NAMES: &str = "attributes class className classNames classes css mod prefixCls recipe renderRoot slots style styles sx unstyled vars";
const CUSTOMIZATION_SUFFIXES: [&str; 4] = ["ClassName", "ClassNames", "PrefixCls", "Ref"];

/// Whether a prop called `name` usually sets one CSS property.
pub fn is_style_prop_name(name: &str) -> bool {
    let has_prefix = |prefix: &str| {
        name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with(char::is_uppercase))
    };
    is_listed(STYLE_NAMES, name) || STYLE_PREFIXES.split(' ').any(has_prefix)
}

/// Whether a prop called `name` usually overrides the classes, the styles or the elements of a component.
pub fn is_customization_prop_name(name: &str) -> bool {
    is_listed(CUSTOMIZATION_NAMES, name)
        || CUSTOMIZATION_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
        || name.starts_with("UNSAFE_")
}

/// The number of words in the camelCase `name`. Basic props have shorter names than specialized ones.
pub fn count_name_words(name: &str) -> usize {
    name.matches(char::is_uppercase).count() + 1
}
