//! Tailwind's theme, as version 4's variables and version 3's configuration, and its class names.

mod classes;
mod config;
mod default_theme;
mod scales;
mod theme;

use storybook_model::{Category, Token, TokenFormat, is_listed};

pub use self::classes::{
    ClassCompiler, ClassParts, ClassVerdict, Directive, PluginDefinition, StylesheetDirectives, find_class_selectors,
    find_utility_property,
};
pub use self::config::{ConfigLayer, TailwindConfig};
use self::scales::{SCALES, Scale, UTILITY_GROUPS, UtilityGroup, find_utility_group, split_variable_name};
pub use self::theme::{Theme, ThemeOptions, ThemeStep, has_theme_function};
use super::references::{ColorRole, infer_color_role};

/// The first words of keys for which a color utility sets something other than a color, as in `bg-cover`.
const COLOR_UTILITY_KEYWORDS: &str = "auto b balance base be blend bottom bs center clip clone collapse conic contain cover \
    current dashed dotted double e ellipsis end fixed from gradient hidden inherit inset justify l left lg linear local no none \
    nowrap offset opacity origin position pretty r radial repeat right s scroll separate shadow size slice sm solid spacing \
    start t top transparent wavy wrap x xl xs y";
/// Scales that one group of utilities reads before `color` or `spacing`, in lower case and without punctuation.
const UTILITY_SCALES: &str = "accentcolor backgroundcolor backgroundimage bordercolor borderwidth caretcolor dividecolor \
    dividewidth fill gap gradientcolorstops inset margin outlinecolor outlinewidth padding placeholdercolor ringcolor \
    ringoffset ringwidth space stroke text fontsize";

/// The text before the utility in each class of `token`: `tw:` in version 4, and `tw-` in version 3.
pub fn get_class_prefix(token: &Token) -> &str {
    token.notes.tailwind.as_ref().map_or("", |notes| &notes.class_prefix)
}

fn find_scale(token: &Token) -> Option<&'static Scale> {
    let Some(name) = token.name.strip_prefix("--") else {
        return SCALES.iter().find(|scale| token.name.split('.').next() == Some(scale.config_key));
    };
    // `--tw-` is as long as `--tw:`.
    Some(split_variable_name(name.get(get_class_prefix(token).len()..)?)?.0)
}

/// Whether the utilities of `group` resolve the key of `token` to that token.
fn reads_token(group: &UtilityGroup, token: &Token, scale: &Scale) -> bool {
    let (scales, name) = match token.notes.format {
        TokenFormat::TailwindConfig => (group.config_keys, scale.config_key),
        _ => (group.namespaces, scale.namespace),
    };
    let mut shadowed_utilities = token.notes.tailwind.iter().flat_map(|notes| &notes.shadowed_utilities);
    is_listed(scales, name) && !shadowed_utilities.any(|utility| utility == group.get_name())
}

/// The key under which `utility` reads `token`: `primary` for `bg` and `--color-primary`. `None` if `utility` reads
/// another namespace, or has a built-in meaning for that key.
pub fn find_class_key<'a>(token: &'a Token, utility: &str) -> Option<&'a str> {
    let key = token.notes.utility.as_deref().filter(|key| !key.is_empty())?;
    let group = find_utility_group(utility)?;
    let scale = find_scale(token).filter(|scale| reads_token(group, token, scale))?;
    let first_word = key.split('-').next().unwrap_or(key);
    let starts_with_any = |words: &str| is_listed(words, first_word);
    let is_built_in = match (scale.category, group.property) {
        (Category::Colors, "background" | "border" | "font-size" | "color") => {
            starts_with_any(COLOR_UTILITY_KEYWORDS) || first_word.starts_with(char::is_numeric)
        }
        (Category::Spacing, "padding" | "margin" | "gap") => starts_with_any("auto px full x y s e reverse"),
        (Category::Radius, _) => starts_with_any("none full t r b l s e tl tr bl br ss se es ee"),
        (Category::Shadows | Category::Typography, "box-shadow" | "font-size" | "line-height") => {
            starts_with_any("none")
        }
        (Category::Typography, "letter-spacing") => false,
        _ => return None,
    };
    (!is_built_in).then_some(key)
}

/// Whether the theme variable or configuration key `name` takes precedence over a shared scale for some utility.
pub fn may_conflict_with_utility(name: &str) -> bool {
    let name = storybook_model::normalize_name(name);
    UTILITY_SCALES.split(' ').any(|scale| name.starts_with(scale))
}

/// Returns an example of a class that uses `token`.
pub fn format_example_class(token: &Token) -> Option<String> {
    let (key, scale, prefix) = (token.notes.utility.as_ref()?, find_scale(token)?, get_class_prefix(token));
    if scale.category == Category::Breakpoints {
        // Version 4's prefix precedes the variants, and version 3's follows them.
        return Some(format!("{}{key}:", if prefix.ends_with(':') { prefix } else { "" }));
    }
    let preferred_utility = match infer_color_role(key).filter(|_| scale.namespace == "color") {
        Some(ColorRole::Text) => "text",
        Some(ColorRole::Border) => "border",
        Some(ColorRole::Background) | None => "",
    };
    let utilities = UTILITY_GROUPS.iter().filter(|group| reads_token(group, token, scale)).map(UtilityGroup::get_name);
    let utility = utilities.min_by_key(|utility| *utility != preferred_utility)?;
    Some(if key.is_empty() { format!("{prefix}{utility}") } else { format!("{prefix}{utility}-{key}") })
}

/// Returns the CSS property that `class` sets, and the length of its utility prefix.
pub fn find_class_property(class: &str) -> Option<(&'static str, usize)> {
    // A utility's name has one or two words.
    let lengths = class.match_indices('-').take(2).map(|(length, _)| length);
    let groups = lengths.filter_map(|length| Some((find_utility_group(&class[..length])?.property, length)));
    groups.filter(|(property, _)| !property.is_empty()).last()
}

/// Whether `key` is in Tailwind's default palette, such as `red-500`.
pub fn is_default_shade(key: &str) -> bool {
    key.split_once('-')
        .is_some_and(|(hue, step)| super::category::is_hue(hue) && step.parse::<u32>().is_ok_and(|step| step % 50 == 0))
}
