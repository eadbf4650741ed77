//! Finds tokens by the names that code uses for them, and by their position on a scale.

use std::collections::HashMap;

use storybook_model::{Category, FuzzyNameIndex, SortExt, Token, TokenFormat};
use storybook_tokens::{Color, ColorRole, find_class_key, parse_category, parse_pixels};

use super::{TokenFilter, TokenMatcher};
use crate::analysis::StyleValue;

/// What follows a background token's name in the name of the text color for it.
const FOREGROUND_SUFFIXES: [&str; 6] = ["-foreground", "-fg", "-text", "-content", "-contrast", ".contrastText"];

/// The string by which a theme-aware prop names the color `token`: `primary.main` in MUI, and `blue.6` in Mantine.
pub fn get_theme_key(token: &Token) -> Option<String> {
    if token.category != Category::Colors {
        return None;
    }
    let Some(key) = token.name.strip_prefix("--mantine-color-") else {
        let prefix = if token.notes.format == TokenFormat::Panda { "colors." } else { "theme.palette." };
        return token.name.strip_prefix(prefix).map(str::to_owned);
    };
    key.rsplit_once('-').filter(|(_, shade)| shade.parse::<u8>().is_ok()).map(|(hue, shade)| format!("{hue}.{shade}"))
}

/// The first word of more than 60% of the tokens, unless it is a category name that any project may use.
fn find_system_prefix(tokens: &[Token]) -> Option<&str> {
    let mut counts = HashMap::<&str, usize>::new();
    for (word, _) in tokens.iter().filter_map(|token| token.name.strip_prefix("--")?.split_once('-')) {
        *counts.entry(word).or_default() += 1;
    }
    let is_prefix = |(word, count): &(&str, usize)| count * 5 > tokens.len() * 3 && parse_category(word).is_none();
    counts.into_iter().find(is_prefix).map(|(word, _)| word)
}

impl TokenMatcher {
    /// The `prefix` of Tailwind 3, such as `tw-`.
    pub fn get_class_prefix(&self) -> &str {
        &self.class_prefix
    }

    pub fn get_system_prefix(&self) -> Option<&str> {
        self.system_prefix.get_or_init(|| find_system_prefix(&self.set.tokens).map(str::to_owned)).as_deref()
    }

    pub fn list_tokens_with_class_key(&self, key: &str) -> impl Iterator<Item = &Token> {
        self.by_class_key.get(key).into_iter().flatten().map(|index| &self.set.tokens[*index])
    }

    /// The token that the class `utility-key` reads.
    pub fn find_class_token(&self, utility: &str, key: &str) -> Option<&Token> {
        self.list_tokens_with_class_key(key).find(|token| find_class_key(token, utility).is_some())
    }

    pub fn find_theme_color(&self, key: &str) -> Option<&Token> {
        self.by_theme_key.get(key).map(|index| &self.set.tokens[*index])
    }

    pub fn find_nearest_theme_key(&self, key: &str) -> Option<&str> {
        let index = self.theme_keys.get_or_init(|| FuzzyNameIndex::new(self.by_theme_key.keys().cloned()));
        index.find_nearest_name(key).map(String::as_str)
    }

    pub fn find_nearest_variable(&self, name: &str) -> Option<&str> {
        let list_names =
            || self.set.tokens.iter().map(|token| &token.name).filter(|name| name.starts_with("--")).cloned();
        self.variable_names
            .get_or_init(|| FuzzyNameIndex::new(list_names()))
            .find_nearest_name(name)
            .map(String::as_str)
    }

    /// The size of a length, or of the token in `var(--name)`.
    pub fn resolve_pixels(&self, value: &str) -> Option<f32> {
        match value.strip_prefix("var(").and_then(|rest| rest.strip_suffix(')')) {
            Some(name) => self.candidates[*self.by_name.get(name)?].value.pixels,
            None => parse_pixels(value, self.rem_pixels),
        }
    }

    pub fn has_scale(&self, category: Category) -> bool {
        self.by_category.get(&category).is_some_and(super::SortedTokens::has_several_coordinates)
    }

    /// The largest token up to `pixels` and the smallest above it, with their sizes, among those for which `is_allowed`.
    pub fn list_scale_neighbors(
        &self,
        category: Category,
        value: &StyleValue,
        pixels: f32,
        is_allowed: &dyn Fn(&Token) -> bool,
    ) -> Vec<(f32, &Token)> {
        let Some((lower, upper)) = self.by_category.get(&category).map(|tokens| tokens.split_at(pixels)) else {
            return Vec::new();
        };
        let is_step = |(size, index): &&(f32, usize)| {
            *size > 0.0
                && self.passes_filter(*index, value, TokenFilter::SamePurpose)
                && self.is_compatible_with_property(*index, &value.property)
                && is_allowed(&self.set.tokens[*index])
        };
        let find_step = |mut entries: &mut dyn Iterator<Item = &(f32, usize)>| {
            let first = Iterator::find(&mut entries, is_step)?;
            let equal = entries.take_while(|(size, _)| *size == first.0).filter(is_step);
            let (size, index) =
                equal.chain([first]).min_by_key(|(_, index)| (self.rank_token(*index, value), *index))?;
            Some((*size, &self.set.tokens[*index]))
        };
        [find_step(&mut lower.iter().rev()), find_step(&mut upper.iter())].into_iter().flatten().collect()
    }

    /// Whether `token` is the text color of one background, as `--card-foreground` is.
    fn is_paired_foreground(&self, token: &Token) -> bool {
        let mut backgrounds = FOREGROUND_SUFFIXES.iter().filter_map(|suffix| token.name.strip_suffix(suffix));
        backgrounds.any(|name| self.by_name.contains_key(name) && !name.ends_with("muted"))
    }

    /// The text colors that are named after `background`, and then up to `count` others whose lightness is near to `color`.
    pub fn list_text_colors(&self, background: Option<&Token>, color: Color, count: usize) -> Vec<&Token> {
        let stem = background.map(|token| token.name.trim_end_matches(".main"));
        let paired = stem
            .into_iter()
            .flat_map(|stem| FOREGROUND_SUFFIXES.map(|suffix| self.get_token(&format!("{stem}{suffix}"))));
        let (value, color) = (StyleValue::for_property("color"), color.to_lab());
        let nearby = self
            .get_sorted_tokens(Category::Colors, TokenFilter::SamePurpose)
            .into_iter()
            .flat_map(|tokens| tokens.list_outward(color.get_lightness()));
        let mut indices: Vec<usize> = nearby
            .map(|(_, index)| index)
            .filter(|index| self.passes_filter(*index, &value, TokenFilter::SamePurpose))
            .take(count)
            .collect();
        indices.stable_sort_by_cached_key(|index| {
            let candidate = &self.candidates[*index];
            let distance = candidate.value.color.and_then(|other| other.measure_distance(&color)).unwrap_or(f32::MAX);
            (
                self.is_paired_foreground(&self.set.tokens[*index]),
                candidate.role != Some(ColorRole::Text),
                distance.to_bits(),
            )
        });
        paired.flatten().chain(indices.into_iter().map(|index| &self.set.tokens[index])).collect()
    }
}
