//! Estimates which UI concepts a task needs. Independent pieces of evidence are combined by a noisy OR.

use super::concepts::{CONCEPTS, Concept};
use crate::search::split_into_stems;

/// The concepts that almost every screen has.
const BASELINE_LABELS: [&str; 5] = ["button", "heading", "text", "stack", "page"];
const HINT_WEIGHT: f32 = 0.55;
const WEAK_HINT_WEIGHT: f32 = 0.2;
/// These two are multiplied by the probability of the concept that implies or suggests.
const IMPLICATION_WEIGHT: f32 = 0.7;
const SUGGESTION_WEIGHT: f32 = 0.25;
/// A longer task needs more components than its known words indicate, so priors grow in proportion to its length from
/// this number of words, by at most `MAX_PRIOR_FACTOR`.
const SHORT_TASK_WORD_COUNT: f32 = 9.0;
const MAX_PRIOR_FACTOR: f32 = 2.0;
const MIN_LIKELY_PROBABILITY: f32 = 0.69;
const MIN_POSSIBLE_PROBABILITY: f32 = 0.24;

/// Why a concept is part of a task. Earlier variants are more certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// The task names the concept.
    Phrase,
    Likely,
    Baseline,
    /// The task has a hint of the concept.
    Hinted,
    Possible,
}

struct Estimate {
    concept: &'static Concept,
    prior: f32,
    probability: f32,
    /// The index of the first word of the first phrase that names the concept.
    phrase_index: Option<usize>,
    has_hint: bool,
    is_negated: bool,
}

impl Estimate {
    fn add_evidence(&mut self, weight: f32) {
        self.probability += (1.0 - self.probability) * weight;
    }

    fn get_evidence(&self) -> Option<Evidence> {
        match self.probability {
            _ if self.concept.name_sets.is_empty() => None,
            _ if self.phrase_index.is_some() => Some(Evidence::Phrase),
            _ if self.is_negated => None,
            _ if BASELINE_LABELS.contains(&self.concept.label) => Some(Evidence::Baseline),
            // The prior does not count towards this threshold.
            probability if probability - self.prior * (1.0 - MIN_LIKELY_PROBABILITY) >= MIN_LIKELY_PROBABILITY => {
                Some(Evidence::Likely)
            }
            _ if self.has_hint => Some(Evidence::Hinted),
            MIN_POSSIBLE_PROBABILITY.. => Some(Evidence::Possible),
            _ => None,
        }
    }

    /// Named concepts precede the others, in order of mention.
    fn precedes(&self, other: &Self) -> bool {
        match (self.phrase_index, other.phrase_index) {
            (None, None) => self.probability > other.probability,
            (index, other_index) => index.unwrap_or(usize::MAX) < other_index.unwrap_or(usize::MAX),
        }
    }
}

fn find_longest_prefix(phrases: &[Vec<String>], stems: &[String]) -> usize {
    phrases.iter().filter(|phrase| stems.starts_with(phrase)).map(Vec::len).max().unwrap_or(0)
}

/// Whether `preceding_stems` end in "without", and an optional article.
fn ends_with_negation(preceding_stems: &[String]) -> bool {
    let mut stems = preceding_stems.iter().rev().skip_while(|stem| ["a", "an", "ani", "the"].contains(&stem.as_str()));
    stems.next().is_some_and(|stem| stem == "without")
}

/// One estimate for each concept, from the words `stems` alone. A phrase inside a longer one does not count, so "radio
/// button" is not a button.
fn estimate_from_words(stems: &[String]) -> Vec<Estimate> {
    let prior_factor = (stems.len() as f32 / SHORT_TASK_WORD_COUNT).clamp(1.0, MAX_PRIOR_FACTOR);
    let create_estimate = |concept: &'static Concept| Estimate {
        concept,
        prior: concept.prior * prior_factor,
        probability: concept.prior * prior_factor,
        phrase_index: None,
        has_hint: false,
        is_negated: false,
    };
    let (mut estimates, mut covered_end) = (Vec::from_iter(CONCEPTS.iter().map(create_estimate)), 0);
    for start in 0..stems.len() {
        let find_length = |phrases: &[Vec<String>]| find_longest_prefix(phrases, &stems[start..]);
        let longest_phrase = CONCEPTS.iter().map(|concept| find_length(&concept.phrases)).max().unwrap_or(0);
        let is_matched = |phrases: &[Vec<String>]| {
            let length = find_length(phrases);
            length > 0 && length >= longest_phrase && start + length > covered_end
        };
        let is_negated = longest_phrase > 0 && ends_with_negation(&stems[..start]);
        for estimate in &mut estimates {
            if is_negated {
                estimate.is_negated |= is_matched(&estimate.concept.phrases);
            } else if is_matched(&estimate.concept.phrases) {
                estimate.phrase_index.get_or_insert(start);
                estimate.probability = 1.0;
            } else if is_matched(&estimate.concept.hints) {
                estimate.has_hint = true;
                estimate.add_evidence(HINT_WEIGHT);
            } else if is_matched(&estimate.concept.weak_hints) {
                estimate.add_evidence(WEAK_HINT_WEIGHT);
            }
        }
        covered_end = covered_end.max(start + longest_phrase);
    }
    estimates
}

/// Removes the most certain of `pending`, and adds its evidence to the concepts that accompany it.
fn extract_most_certain(pending: &mut Vec<Estimate>) -> Option<Estimate> {
    let select_index = |best: usize, index: usize| if pending[index].precedes(&pending[best]) { index } else { best };
    let best_index = (0..pending.len()).reduce(select_index)?;
    let estimate = pending.remove(best_index);
    for other in pending {
        if estimate.concept.implied_labels.contains(&other.concept.label) {
            other.add_evidence(IMPLICATION_WEIGHT * estimate.probability);
        } else if estimate.concept.suggested_labels.contains(&other.concept.label) {
            other.add_evidence(SUGGESTION_WEIGHT * estimate.probability);
        }
    }
    Some(estimate)
}

/// Returns the concepts of a task with the words `stems`, the most certain first.
pub fn infer_concepts(stems: &[String]) -> Vec<(&'static Concept, Evidence)> {
    let (mut pending, mut concepts) = (estimate_from_words(stems), Vec::<(&Concept, Evidence)>::new());
    while let Some(estimate) = extract_most_certain(&mut pending) {
        if let Some(evidence) = estimate.get_evidence() {
            concepts.insert(concepts.partition_point(|(_, other)| *other <= evidence), (estimate.concept, evidence));
        }
    }
    concepts
}

/// The number of concepts for which `text` has a phrase or a hint.
pub fn count_mentioned_concepts(text: &str) -> usize {
    let is_mentioned = |estimate: &&Estimate| {
        !estimate.concept.name_sets.is_empty() && (estimate.phrase_index.is_some() || estimate.has_hint)
    };
    estimate_from_words(&split_into_stems(text)).iter().filter(is_mentioned).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_labels(task: &str, expected_evidence: Evidence) -> Vec<&'static str> {
        let concepts = infer_concepts(&split_into_stems(task)).into_iter();
        concepts.filter(|(_, evidence)| *evidence == expected_evidence).map(|(concept, _)| concept.label).collect()
    }

    fn find_evidence(task: &str, label: &str) -> Option<Evidence> {
        let concepts = infer_concepts(&split_into_stems(task));
        concepts.into_iter().find(|(concept, _)| concept.label == label).map(|(_, evidence)| evidence)
    }

    #[test]
    fn prefers_the_longest_phrase() {
        assert_eq!(
            list_labels("Radio buttons, and a date range", Evidence::Phrase),
            ["radio group", "date range picker"]
        );
        assert_eq!(find_evidence("a date range", "slider"), None);
    }

    #[test]
    fn does_not_match_a_phrase_across_punctuation() {
        assert_eq!(list_labels("a radio, button", Evidence::Phrase), ["radio group", "button"]);
    }

    #[test]
    fn combines_hints() {
        assert_eq!(find_evidence("the volume", "slider"), Some(Evidence::Hinted));
        assert_eq!(find_evidence("the volume and the brightness", "slider"), Some(Evidence::Likely));
        assert_eq!(find_evidence("a list of invoices with a status", "table"), Some(Evidence::Likely));
        assert_eq!(find_evidence("the conversion rate", "rating"), None);
    }

    #[test]
    fn infers_the_controls_of_a_kind_of_screen() {
        assert_eq!(find_evidence("a form", "text input"), Some(Evidence::Likely));
        assert_eq!(find_evidence("a form", "checkbox"), Some(Evidence::Possible));
        assert_eq!(find_evidence("a form", "carousel"), None);
    }

    #[test]
    fn adds_common_concepts_to_a_long_task() {
        assert_eq!(find_evidence("lorem ipsum", "select"), None);
        assert_eq!(find_evidence(&"lorem ipsum ".repeat(9), "select"), Some(Evidence::Possible));
    }

    #[test]
    fn does_not_confuse_a_page_with_pagination() {
        assert_eq!(find_evidence("a page", "pagination"), None);
    }

    #[test]
    fn omits_a_negated_concept() {
        assert_eq!(find_evidence("a table", "pagination"), Some(Evidence::Possible));
        assert_eq!(find_evidence("a table without any pagination", "pagination"), None);
    }
}
