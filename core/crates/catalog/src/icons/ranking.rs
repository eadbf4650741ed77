//! Ranks icons for a query by their names, and by the meanings in `meanings.txt`.

use std::sync::LazyLock;

use heck::ToKebabCase;

use crate::search::split_into_stems;

/// Words that give an icon's style, in ascending order of preference for the style.
const STYLE_WORDS: [&str; 18] = [
    "color", "tone", "two", "duotone", "sharp", "rounded", "thin", "light", "bold", "solid", "fill", "filled",
    "lucide", "line", "outline", "outlined", "regular", "icon",
];
/// The weight of each name of a meaning, relative to the name before it.
const NAME_DECAY: f32 = 0.97;
/// The weight of the query's own words. It is below that of a meaning's first name, since `Delete` can be the key.
const LITERAL_WEIGHT: f32 = 0.99;
/// The weight of an icon that has a term's words and others, before it is divided among the other words.
const PARTIAL_MATCH_WEIGHT: f32 = 0.6;
/// The weight of one word of a query that has several.
const SINGLE_WORD_WEIGHT: f32 = 0.55;
/// The minimum score of an icon whose whole name matches the query or its meaning.
pub const EXACT_SCORE: f32 = 0.7;

struct Meaning {
    /// The stems of a phrase are concatenated.
    query_stems: Vec<String>,
    names: Vec<Vec<String>>,
}

static MEANINGS: LazyLock<Vec<Meaning>> = LazyLock::new(|| {
    let lines = include_str!("meanings.txt").lines().filter_map(|line| line.split_once(": "));
    let parse_meaning = |(words, names): (&str, &str)| Meaning {
        query_stems: words.split(' ').map(|phrase| split_into_stems(phrase).concat()).collect(),
        names: names.split(", ").map(split_into_stems).collect(),
    };
    lines.map(parse_meaning).collect()
});

/// An icon's name without its style and size: `arrow left` for `ArrowLeft24Filled`.
pub struct IconName {
    pub stems: Vec<String>,
    /// Of the icons with equal `stems`, the one with the lowest cost is listed.
    pub style_cost: usize,
}

impl IconName {
    pub fn parse(name: &str) -> Self {
        let kebab = name.rsplit(':').next().unwrap_or(name).to_kebab_case();
        let mut words: Vec<&str> = kebab.split('-').collect();
        // A class name such as `acme-icon__trash` starts with a namespace.
        if let Some(index) = words.iter().position(|word| ["icon", "lucide"].contains(word))
            && index + 1 < words.len()
        {
            words.drain(..=index);
        }
        let mut style_cost = usize::from(name.starts_with("Lucide"));
        while words.len() > 1
            && let Some(rank) = STYLE_WORDS.iter().rev().position(|style| words.last() == Some(style))
        {
            style_cost += rank + 1;
            words.pop();
        }
        if let Some(word) = words.last_mut()
            && let Some(unsized_word) = word.get(..word.len().saturating_sub(2)).filter(|rest| !rest.is_empty())
            && word[unsized_word.len()..].parse::<u8>().is_ok_and(|size| size >= 10)
        {
            (*word, style_cost) = (unsized_word, style_cost + STYLE_WORDS.len());
        }
        Self { stems: split_into_stems(&words.join(" ")), style_cost }
    }
}

pub fn has_meaning(stem: &str) -> bool {
    MEANINGS.iter().any(|meaning| meaning.query_stems.iter().any(|other| other == stem))
}

/// A query's stems, and the names of its meanings, each with a weight.
pub struct IconQuery {
    terms: Vec<(Vec<String>, f32)>,
}

impl IconQuery {
    pub fn new(query: &str) -> Self {
        let mut stems = split_into_stems(query);
        stems.retain(|stem| !["", "a", "an", "the", "for", "of", "icon"].contains(&stem.as_str()));
        let mut icon_query = Self { terms: Vec::new() };
        icon_query.add_meanings(&stems.concat(), 1.0);
        for stem in stems.iter().filter(|_| stems.len() > 1) {
            icon_query.add_meanings(stem, SINGLE_WORD_WEIGHT);
            icon_query.terms.push((vec![stem.clone()], SINGLE_WORD_WEIGHT));
        }
        icon_query.terms.extend((!stems.is_empty()).then_some((stems, LITERAL_WEIGHT)));
        icon_query
    }

    fn add_meanings(&mut self, stem: &str, weight: f32) {
        for meaning in MEANINGS.iter().filter(|meaning| meaning.query_stems.iter().any(|other| other == stem)) {
            let weights = std::iter::successors(Some(weight), |weight| Some(weight * NAME_DECAY));
            self.terms.extend(meaning.names.iter().cloned().zip(weights));
        }
    }

    /// Returns a score from 0 to 1.
    pub fn score_name(&self, name_stems: &[String]) -> f32 {
        let score_term = |(stems, weight): &(Vec<String>, f32)| {
            let has_equal_letters =
                stems.iter().flat_map(|stem| stem.bytes()).eq(name_stems.iter().flat_map(|stem| stem.bytes()));
            match name_stems.iter().filter(|stem| !stems.contains(stem)).count() {
                _ if has_equal_letters => *weight,
                _ if !stems.iter().all(|stem| name_stems.contains(stem)) => 0.0,
                0 => weight * NAME_DECAY * NAME_DECAY,
                extra_word_count => weight * PARTIAL_MATCH_WEIGHT / extra_word_count as f32,
            }
        };
        self.terms.iter().map(score_term).fold(0.0, f32::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removes_style_size_and_namespace_from_names() {
        for name in ["ArrowLeft24Filled", "IconArrowLeft", "ArrowLeftIcon", "acme-icon__arrow-left", "ArrowLeftTwoTone"]
        {
            assert_eq!(IconName::parse(name).stems, ["arrow", "left"], "{name}");
        }
        assert_eq!(IconName::parse("LightIcon").stems, ["light"]);
        assert_eq!(IconName::parse("é1").stems, ["é1"]);
    }

    #[test]
    fn ranks_a_synonym_above_a_partial_match() {
        let query = IconQuery::new("delete");
        let [exact, synonym, partial, unrelated] = ["DeleteIcon", "TrashIcon", "DeleteRowIcon", "HomeIcon"]
            .map(|name| query.score_name(&IconName::parse(name).stems));
        assert!(exact.min(synonym) >= EXACT_SCORE && EXACT_SCORE > partial && partial > unrelated);
    }
}
