//! Finds the tokens that match a literal, and formats references to them.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use storybook_model::{Category, FuzzyNameIndex, SortExt, Token, TokenFormat, TokenSet};
use storybook_tokens::{
    Color, ColorRole, LabColor, format_css_reference, format_reference, get_class_prefix, has_any_word,
    infer_color_role, normalize_value, parse_pixels, split_name,
};

use super::analysis::{StyleContext, StyleValue};
use super::css_properties::get_color_role;
use super::token_purpose::Purposes;

mod lookups;
mod sorted_tokens;

pub use self::lookups::get_theme_key;
use self::sorted_tokens::SortedTokens;

pub const DEFAULT_REM_PIXELS: f32 = 16.0;
/// The largest CIE76 ΔE at which a token is suggested for another color. Beyond it, the hue or the meaning differs.
pub const MAX_COLOR_DISTANCE: f32 = 25.0;

/// A value in the form in which it is compared.
struct NormalizedValue {
    text: String,
    color: Option<LabColor>,
    pixels: Option<f32>,
}

impl NormalizedValue {
    fn new(value: &str, color: Option<Color>, rem_pixels: f32) -> Self {
        let text = color.map_or_else(|| normalize_value(value, rem_pixels), |color| color.to_key());
        Self { text, color: color.map(|color| color.to_lab()), pixels: parse_pixels(value, rem_pixels) }
    }

    /// The coordinate by which tokens are sorted. Its difference is a lower bound on the distance.
    fn get_coordinate(&self) -> Option<f32> {
        self.color.map(|color| color.get_lightness()).or(self.pixels)
    }

    /// Zero only for equal values. `None` if the values are not comparable.
    fn measure_distance(&self, other: &Self) -> Option<f32> {
        if self.text == other.text && self.pixels.is_some() == other.pixels.is_some() {
            return Some(0.0);
        }
        let distance = match (self.color, other.color) {
            (Some(color), Some(other_color)) => color.measure_distance(&other_color)?,
            _ => (self.pixels? - other.pixels?).abs(),
        };
        Some(distance.max(f32::MIN_POSITIVE))
    }
}

struct Candidate {
    value: NormalizedValue,
    name_words: Vec<String>,
    role: Option<ColorRole>,
    purposes: Purposes,
    /// Tailwind's `--text-sm--line-height` and Chakra's `yellow.contrast` are only used together with another token.
    is_companion: bool,
}

/// Which tokens a search may return.
#[derive(Clone, Copy, PartialEq)]
pub enum TokenFilter {
    Any,
    /// Not deprecated, not of another role, and not a palette color if there are semantic ones.
    Recommended,
    /// Also not reserved for a state or a part, such as `disabled`, that the value is not known to be for.
    SamePurpose,
}

pub struct TokenMatch<'a> {
    pub distance: f32,
    pub token: &'a Token,
    /// Other compatible tokens with the same value.
    pub alternatives: Vec<&'a Token>,
}

pub struct TokenMatcher {
    pub set: Arc<TokenSet>,
    /// Parallel to `set.tokens`.
    candidates: Vec<Candidate>,
    by_name: FxHashMap<String, usize>,
    by_value: FxHashMap<String, Vec<usize>>,
    rem_pixels: f32,
    /// The `prefix` of Tailwind 3, such as `tw-`.
    class_prefix: String,
    pub has_tailwind_tokens: bool,
    pub has_panda_tokens: bool,
    pub has_categorized_tokens: bool,
    pub has_semantic_colors: bool,
    pub has_color_classes: bool,
    by_category: BTreeMap<Category, SortedTokens>,
    /// The colors of `by_category` for which `is_recommendable`. Most colors of a large set are palette colors.
    recommendable_colors: OnceLock<SortedTokens>,
    by_class_key: FxHashMap<String, Vec<usize>>,
    by_theme_key: FxHashMap<String, usize>,
    variable_names: OnceLock<FuzzyNameIndex<String>>,
    theme_keys: OnceLock<FuzzyNameIndex<String>>,
    system_prefix: OnceLock<Option<String>>,
    dark_matcher: OnceLock<Box<Self>>,
}

/// The text that refers to `token` in place of all of `value`. `None` if that context cannot refer to it.
pub fn format_replacement(token: &Token, value: &StyleValue) -> Option<String> {
    match (&value.context, token.notes.format) {
        (StyleContext::Class(class), _) => match storybook_tokens::find_class_key(token, &class.utility) {
            Some(key) => Some(key.to_owned()),
            None => {
                // Tailwind cannot infer the type of a variable, and `text-` takes both colors and lengths.
                let is_length = class.utility == "text" && token.category != Category::Colors;
                Some(format!("[{}{}]", if is_length { "length:" } else { "" }, format_css_reference(token)?))
            }
        },
        (StyleContext::Sass, TokenFormat::Sass) | (StyleContext::Panda, TokenFormat::Panda) => format_reference(token),
        (StyleContext::Panda, TokenFormat::Javascript)
            if value.block.is_theme_aware && value.property.ends_with("color") =>
        {
            get_theme_key(token)
        }
        (StyleContext::ObjectNumber, _) => Some(format!("\"{}\"", format_css_reference(token)?)),
        _ => format_css_reference(token),
    }
}

impl TokenMatcher {
    pub fn new(set: Arc<TokenSet>, rem_pixels: f32) -> Self {
        let (mut candidates, mut by_name, mut by_value) =
            (Vec::new(), FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for (index, token) in set.tokens.iter().enumerate() {
            let light_value = token.themes.get("light").filter(|_| token.resolved.starts_with("light-dark"));
            let value = light_value.unwrap_or(&token.resolved);
            let color = (token.category == Category::Colors).then(|| Color::from_token_value(value)).flatten();
            let value = NormalizedValue::new(value, color, rem_pixels);
            by_name.insert(token.name.clone(), index);
            by_value.entry(value.text.clone()).or_default().push(index);
            let name_words = split_name(&token.name);
            candidates.push(Candidate {
                value,
                role: infer_color_role(&token.name),
                purposes: Purposes::from_words(&name_words),
                is_companion: token.name.trim_start_matches('-').contains("--") || token.name.ends_with(".contrast"),
                name_words,
            });
        }
        let (mut coordinates, mut by_class_key) = (BTreeMap::<_, Vec<_>>::new(), FxHashMap::<_, Vec<_>>::default());
        for (index, (token, candidate)) in set.tokens.iter().zip(&candidates).enumerate() {
            coordinates
                .entry(token.category)
                .or_default()
                .extend(candidate.value.get_coordinate().map(|key| (key, index)));
            if let Some(key) = &token.notes.utility {
                by_class_key.entry(key.clone()).or_default().push(index);
            }
        }
        let tokens = || set.tokens.iter();
        let semantic_colors = || tokens().filter(|token| token.category == Category::Colors && !token.is_palette);
        Self {
            class_prefix: tokens()
                .map(get_class_prefix)
                .find(|prefix| prefix.ends_with('-'))
                .unwrap_or_default()
                .to_owned(),
            has_tailwind_tokens: tokens().any(|token| token.notes.tailwind.is_some()),
            has_panda_tokens: tokens().any(|token| token.notes.format == TokenFormat::Panda),
            has_categorized_tokens: tokens().any(|token| token.category != Category::Other),
            has_semantic_colors: semantic_colors().next().is_some(),
            has_color_classes: semantic_colors().any(|token| token.notes.utility.is_some()),
            by_category: coordinates
                .into_iter()
                .map(|(category, entries)| (category, SortedTokens::new(entries)))
                .collect(),
            by_theme_key: tokens()
                .enumerate()
                .filter_map(|(index, token)| Some((get_theme_key(token)?, index)))
                .collect(),
            recommendable_colors: OnceLock::new(),
            variable_names: OnceLock::new(),
            theme_keys: OnceLock::new(),
            system_prefix: OnceLock::new(),
            dark_matcher: OnceLock::new(),
            set,
            candidates,
            by_name,
            by_value,
            by_class_key,
            rem_pixels,
        }
    }

    /// The matcher whose tokens have their values in the theme in which `value` applies.
    pub fn select_theme(&self, value: &StyleValue) -> &Self {
        let to_dark_token = |token: &Token| {
            let mut token = token.clone();
            if let Some(value) = token.themes.get("dark") {
                token.resolved = value.clone();
            }
            token
        };
        let build_dark_matcher = || {
            let set = TokenSet { tokens: self.set.tokens.iter().map(to_dark_token).collect(), ..TokenSet::default() };
            Box::new(Self::new(Arc::new(set), self.rem_pixels))
        };
        if value.block.selects_dark_theme { self.dark_matcher.get_or_init(build_dark_matcher) } else { self }
    }

    /// Whether the token at `index` is reserved for nothing other than what `value` is for.
    fn has_same_purpose(&self, index: usize, value: &StyleValue) -> bool {
        self.candidates[index].purposes.is_subset(value.block.purposes)
    }

    pub fn is_for_other_purpose(&self, token: &Token, value: &StyleValue) -> bool {
        self.by_name.get(&token.name).is_some_and(|index| !self.has_same_purpose(*index, value))
    }

    /// Whether the token at `index` can be recommended for some value.
    fn is_recommendable(&self, index: usize) -> bool {
        let token = &self.set.tokens[index];
        token.notes.deprecated.is_none()
            && !self.candidates[index].is_companion
            && !(self.has_semantic_colors && token.is_palette)
    }

    /// The tokens of `category`, without some that cannot pass `filter`.
    fn get_sorted_tokens(&self, category: Category, filter: TokenFilter) -> Option<&SortedTokens> {
        let tokens = self.by_category.get(&category)?;
        if category != Category::Colors || filter == TokenFilter::Any {
            return Some(tokens);
        }
        Some(self.recommendable_colors.get_or_init(|| tokens.filter_indices(|index| self.is_recommendable(index))))
    }

    fn passes_filter(&self, index: usize, value: &StyleValue, filter: TokenFilter) -> bool {
        let (token, candidate) = (&self.set.tokens[index], &self.candidates[index]);
        let is_recommended = || {
            let roles =
                get_color_role(&value.property).filter(|_| token.category == Category::Colors).zip(candidate.role);
            self.is_recommendable(index) && roles.is_none_or(|(expected, actual)| expected == actual)
        };
        let has_role_in_shadow =
            || value.property.ends_with("shadow") && token.category == Category::Colors && candidate.role.is_some();
        match filter {
            TokenFilter::Any => true,
            TokenFilter::Recommended => is_recommended(),
            TokenFilter::SamePurpose => {
                self.has_same_purpose(index, value) && is_recommended() && !has_role_in_shadow()
            }
        }
    }

    /// False for a class that does not have the configured prefix, which Tailwind does not compile.
    pub fn is_compiled(&self, value: &StyleValue) -> bool {
        value.as_class().is_none_or(|class| class.prefix == self.class_prefix)
    }

    pub fn get_token(&self, name: &str) -> Option<&Token> {
        self.by_name.get(name).map(|&index| &self.set.tokens[index])
    }

    /// A category mixes scales, such as font sizes and line heights, that cannot replace each other.
    fn is_compatible_with_property(&self, index: usize, property: &str) -> bool {
        let name_has = |words| has_any_word(&self.candidates[index].name_words, words);
        let (is_line_height, is_letter_spacing) = (name_has("leading lh line"), name_has("tracking letter"));
        match (self.set.tokens[index].category, property) {
            (Category::Spacing, _) => {
                !name_has("sizes size width height container") || name_has("space spacing gap padding")
            }
            (Category::Typography, "line-height") => is_line_height,
            (Category::Typography, "letter-spacing") => is_letter_spacing,
            (Category::Typography, _) => !is_line_height && !is_letter_spacing,
            _ => true,
        }
    }

    /// Lower is better: a token for this property's role, then a semantic token, then a general one.
    fn rank_token(&self, index: usize, value: &StyleValue) -> impl Ord {
        let (token, candidate, property) = (&self.set.tokens[index], &self.candidates[index], value.property.as_str());
        let role = get_color_role(property);
        let has_other_role = role.is_some() && candidate.role.is_some() && role != candidate.role;
        let is_scale_alias = token.category != Category::Colors && token.value != token.resolved;
        let lacks_native_syntax = format_replacement(token, value).is_none_or(|code| code.starts_with('['));
        (
            token.notes.deprecated.is_some(),
            !self.has_same_purpose(index, value),
            lacks_native_syntax,
            token.only_in_themes,
            has_other_role,
            token.is_palette,
            role != candidate.role,
            property == "color" && candidate.name_words.iter().any(|word| word == "icon"),
            is_scale_alias,
            candidate.name_words.len(),
        )
    }

    /// The nearest token within `tolerance` among those that pass `filter`.
    pub fn find_nearest_token(
        &self,
        literal: &str,
        category: Category,
        value: &StyleValue,
        tolerance: f32,
        filter: TokenFilter,
    ) -> Option<TokenMatch<'_>> {
        let is_color = category == Category::Colors;
        let color = if is_color { Color::from_token_value(literal) } else { Color::parse(literal) };
        if is_color && color.is_none_or(|color| color.is_transparent()) {
            return None;
        }
        let target = NormalizedValue::new(literal, color, self.rem_pixels);
        let is_allowed = |index: &usize| {
            self.set.tokens[*index].category == category
                && self.passes_filter(*index, value, filter)
                && self.is_compatible_with_property(*index, &value.property)
        };
        let measure_distance = |index: usize| target.measure_distance(&self.candidates[index].value);
        let equal_indices = self.by_value.get(&target.text).into_iter().flatten().copied();
        let mut nearest: Vec<usize> =
            equal_indices.filter(|index| measure_distance(*index) == Some(0.0)).filter(is_allowed).collect();
        let mut min_distance = 0.0;
        if nearest.is_empty() && tolerance > 0.0 {
            min_distance = tolerance;
            for (lower_bound, index) in self.get_sorted_tokens(category, filter)?.list_outward(target.get_coordinate()?)
            {
                if lower_bound > min_distance {
                    break;
                }
                // The distance is cheaper to compute than the compatibility.
                if let Some(distance) =
                    measure_distance(index).filter(|distance| *distance <= min_distance && is_allowed(&index))
                {
                    nearest.retain(|_| distance == min_distance);
                    nearest.push(index);
                    min_distance = distance;
                }
            }
            nearest.sort_unstable();
        }
        nearest.stable_sort_by_cached_key(|index| self.rank_token(*index, value));
        let (&best, others) = nearest.split_first()?;
        let equal =
            others.iter().filter(|other| self.candidates[**other].value.text == self.candidates[best].value.text);
        Some(TokenMatch {
            distance: min_distance,
            token: &self.set.tokens[best],
            alternatives: equal.map(|other| &self.set.tokens[*other]).collect(),
        })
    }
}
