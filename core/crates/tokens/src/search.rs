//! Finds tokens by the words of their name, or by a color.

use storybook_model::{SortExt, Token};

use super::{Color, split_name};

const MAX_NEAREST_COLORS: usize = 5;

/// Has a `ColorMatch` if the query is a color.
pub type TokenMatch<'a> = (&'a Token, Option<ColorMatch<'a>>);

pub struct ColorMatch<'a> {
    pub token: &'a Token,
    /// `None` for the default theme.
    pub theme: Option<&'a str>,
    /// ΔE, without regard to opacity.
    pub distance: f32,
    pub has_same_opacity: bool,
}

impl ColorMatch<'_> {
    pub fn format_note(&self) -> String {
        let Self { theme, distance, has_same_opacity, .. } = self;
        let difference = if *distance < 0.05 { "The same color".into() } else { format!("Off by ΔE {distance:.1}") };
        let theme = theme.map(|theme| format!(" in {theme}")).unwrap_or_default();
        format!("{difference}{theme}{}", if *has_same_opacity { "" } else { ", with another opacity" })
    }
}

/// Removes what surrounds a value that was copied from a stylesheet, as in `color: #fff;`.
fn trim_query(query: &str) -> &str {
    let value = query.split_once(':').map_or(query, |(_, value)| value);
    value.trim_matches(|character: char| character.is_whitespace() || ";,'\"".contains(character))
}

/// The lowercase words of a name in any spelling: `text.muted`, `textMuted` or `var(--text-muted)`.
fn split_query(query: &str) -> Vec<String> {
    let words = split_name(query.trim_start_matches("var(")).into_iter();
    words.map(|word| word.replace("colour", "color")).collect()
}

/// Also accepts hexadecimal digits without `#`.
fn parse_color_query(query: &str) -> Option<Color> {
    Color::parse(query).or_else(|| Color::parse(&format!("#{query}")))
}

/// Each token once, with its nearest theme. Of equally near tokens, a semantic one precedes a palette token.
fn find_nearest_colors<'a>(tokens: &'a [Token], color: Color) -> Vec<ColorMatch<'a>> {
    let (target, target_opacity) = (color.to_lab(), color.to_srgb()[3]);
    let compare = |left: &ColorMatch<'_>, right: &ColorMatch<'_>| {
        let by_distance = left.distance.total_cmp(&right.distance);
        let get_rank =
            |found: &ColorMatch<'_>| (!found.has_same_opacity, found.token.is_palette, found.theme.is_some());
        by_distance.then(get_rank(left).cmp(&get_rank(right)))
    };
    let find_nearest_theme = |token: &'a Token| {
        let default = (!token.only_in_themes).then_some((None, &token.resolved));
        let values = default.into_iter().chain(token.themes.iter().map(|(theme, value)| (Some(theme.as_str()), value)));
        let matches = values.filter_map(|(theme, value)| {
            let color = Color::from_token_value(value).filter(|color| !color.is_transparent())?;
            let has_same_opacity = (color.to_srgb()[3] - target_opacity).abs() < 0.01;
            Some(ColorMatch {
                token,
                theme,
                distance: target.measure_opaque_distance(&color.to_lab()),
                has_same_opacity,
            })
        });
        matches.min_by(compare)
    };
    let mut nearest: Vec<_> = tokens.iter().filter_map(find_nearest_theme).collect();
    nearest.stable_sort_by(compare);
    nearest.truncate(MAX_NEAREST_COLORS);
    nearest
}

pub fn format_group_label(token: &Token) -> String {
    if token.is_palette { "Palette".into() } else { heck::AsTitleCase(token.category.to_kebab_case()).to_string() }
}

/// The tokens nearest to the color in `query`, or else those whose name, value, category or description has its words.
pub fn find_tokens<'a>(tokens: &'a [Token], query: &str) -> Vec<TokenMatch<'a>> {
    let query = trim_query(query);
    let (terms, name_words) = (query.to_lowercase(), split_query(query));
    let is_match = |token: &&Token| {
        let (label, description) = (format_group_label(token), token.notes.description.as_deref().unwrap_or_default());
        let text = format!("{} {} {label} {description}", token.name, token.resolved).to_lowercase();
        let token_words = split_name(&format!("{} {label}", token.name));
        let has_word = |word: &String| !word.is_empty() && token_words.iter().any(|other| other.starts_with(word));
        terms.split_whitespace().all(|term| text.contains(term)) || name_words.iter().all(has_word)
    };
    let mut matches: Vec<&Token> = tokens.iter().filter(is_match).collect();
    matches.stable_sort_by_key(|token| (token.is_palette, token.category));
    // A query such as `red` or `100` is a color only if no token matches it as text.
    let is_hex = query.len() >= 6 && query.chars().all(|character| character.is_ascii_hexdigit());
    match parse_color_query(query).filter(|_| is_hex || query.contains(['#', '(']) || matches.is_empty()) {
        Some(color) => {
            let nearest = find_nearest_colors(tokens, color).into_iter();
            nearest.map(|color_match| (color_match.token, Some(color_match))).collect()
        }
        None => matches.into_iter().map(|token| (token, None)).collect(),
    }
}
