//! Infers a token's category from its value and name: `--text-sm` is a size, and `--text-muted` is a color.

use heck::ToKebabCase;
use storybook_model::{Category, is_listed};
use storybook_syntax::css::{self, Term, TermKind};

use super::Color;

pub fn split_name(name: &str) -> Vec<String> {
    // Converting the case is slow, and most names are in lower case.
    let is_lowercase = name.is_ascii() && !name.bytes().any(|byte| byte.is_ascii_uppercase());
    if is_lowercase && name.bytes().any(|byte| byte.is_ascii_alphanumeric()) {
        let words = name.split(|character: char| !character.is_ascii_alphanumeric());
        return words.filter(|word| !word.is_empty()).map(str::to_owned).collect();
    }
    name.to_kebab_case().split('-').map(str::to_owned).collect()
}

/// Whether `words` contains one of the space-separated `candidates`.
pub fn has_any_word(words: &[String], candidates: &str) -> bool {
    words.iter().any(|word| is_listed(candidates, word))
}

/// Parses a DTCG type, a Panda group name or a user's query as a category.
pub fn parse_category(word: &str) -> Option<Category> {
    Some(match storybook_model::normalize_name(word).trim_end_matches('s') {
        "color" | "colour" | "gradient" => Category::Colors,
        "spacing" | "space" | "size" | "sizing" => Category::Spacing,
        "radiu" | "radii" | "borderradiu" => Category::Radius,
        "shadow" | "boxshadow" | "elevation" => Category::Shadows,
        "breakpoint" => Category::Breakpoints,
        "motion" | "duration" | "easing" | "cubicbezier" | "transition" | "animation" => Category::Motion,
        "zindex" => Category::ZIndex,
        "typography" | "type" | "typeset" | "lineheight" | "letterspacing" => Category::Typography,
        font if font.starts_with("font") => Category::Typography,
        _ => return None,
    })
}

pub fn is_hue(word: &str) -> bool {
    const HUES: &str = "white black gray grey slate zinc neutral stone red orange amber yellow lime green emerald teal cyan sky blue \
        indigo violet purple fuchsia magenta pink rose brown";
    is_listed(HUES, word)
}

/// Whether `name` describes a color's appearance (`blue-500`) and not its purpose (`text-muted`).
pub fn is_palette_name(name: &str) -> bool {
    let words = split_name(name);
    let Some((last, earlier)) = words.split_last().filter(|_| super::infer_color_role(name).is_none()) else {
        return false;
    };
    let last = if last == "a" { earlier.last().unwrap_or(last) } else { last };
    let digit_count = last.chars().filter(char::is_ascii_digit).count();
    digit_count > 1
        || (digit_count == 1 && earlier.iter().any(|word| is_hue(word)))
        || (is_hue(last) && last != "neutral" && earlier.len() < 3)
}

fn is_color(term: &Term<'_>) -> bool {
    match &term.kind {
        TermKind::Function { name, .. } => {
            matches!(name.as_str(), "color-mix" | "light-dark" | "color" | "lab" | "lch" | "oklab" | "oklch" | "hwb")
                || name.starts_with("rgb")
                || name.starts_with("hsl")
                || name.ends_with("gradient")
        }
        _ => Color::parse(term.text).is_some() || term.text.eq_ignore_ascii_case("currentcolor"),
    }
}

fn is_length(term: &Term<'_>) -> bool {
    match &term.kind {
        TermKind::Dimension(_, unit) => !matches!(unit.as_str(), "s" | "ms" | "deg" | "turn"),
        TermKind::Function { name, .. } => matches!(name.as_str(), "calc" | "clamp" | "min" | "max"),
        kind => *kind == TermKind::Number(0.0),
    }
}

fn is_timing(term: &Term<'_>) -> bool {
    match &term.kind {
        TermKind::Dimension(_, unit) => matches!(unit.as_str(), "s" | "ms"),
        TermKind::Function { name, .. } => matches!(name.as_str(), "cubic-bezier" | "steps" | "linear"),
        _ => term.text.starts_with("ease"),
    }
}

pub fn infer_category(name: &str, value: &str) -> Category {
    let (words, terms) = (split_name(name), css::parse_significant_terms(value));
    let name_has_word = |candidates| has_any_word(&words, candidates);
    let length_count = terms.iter().filter(|term| is_length(term)).count();
    let is_lengths = length_count > 0 && length_count == terms.len();
    let is_unresolved = value.contains("var(");
    let is_number = matches!(terms.as_slice(), [Term { kind: TermKind::Number(_), .. }]);
    let is_channels = Color::infer_color_function(value)
        .is_some_and(|wrapper| wrapper == "hsl" || !name_has_word("shadow margin padding offset"));
    if matches!(terms.as_slice(), [only] if is_color(only))
        || is_channels
        || (is_unresolved && name_has_word("color colors"))
    {
        Category::Colors
    } else if (name_has_word("shadow shadows elevation") && (length_count > 1 || is_unresolved || value == "none"))
        || (length_count > 1 && terms.iter().any(is_color) && !name_has_word("border outline"))
    {
        Category::Shadows
    } else if terms.iter().any(is_timing) || name_has_word("duration easing ease animate animation transition motion") {
        Category::Motion
    } else if (is_number || is_unresolved) && name_has_word("z zindex layer layers") {
        Category::ZIndex
    } else if name_has_word("radius radii rounded corner") {
        Category::Radius
    } else if is_lengths && name_has_word("breakpoint breakpoints bp screen") {
        Category::Breakpoints
    } else if name_has_word("font fonts leading tracking typography typeface letter fs fw lh")
        || (name_has_word("line") && name_has_word("height heights"))
    {
        Category::Typography
    } else if (is_lengths || is_unresolved)
        && name_has_word("space spaces spacing spacer gap padding margin inset gutter")
    {
        Category::Spacing
    } else if name_has_word("text type heading weight") && !name_has_word("shadow decoration border stroke width") {
        Category::Typography
    } else if is_lengths && name_has_word("size sizes dimension") && !name_has_word("border stroke outline icon blur") {
        Category::Spacing
    } else {
        Category::Other
    }
}

#[cfg(test)]
mod tests {
    use super::Category::*;
    use super::infer_category;

    #[test]
    fn infers_category_from_value_and_name() {
        for (name, value, category) in [
            ("--text-sm", ".875rem", Typography),
            ("--text-muted", "oklch(0.5 0 0)", Colors),
            ("--background", "0 0% 100%", Colors),
            ("--shadow-color", "#0003", Colors),
            ("--card", "0 1px 2px #0003", Shadows),
            ("--borderRadiusSm", "4px", Radius),
            ("--gap", ".5rem", Spacing),
            ("--letter-spacing", ".01em", Typography),
            ("--fast", "120ms", Motion),
            ("--z-modal", "40", ZIndex),
            ("--breakpoint-md", "48rem", Breakpoints),
            ("--border-width", "1px", Other),
        ] {
            assert_eq!(infer_category(name, value), category, "{name}");
        }
    }
}
