//! Parses `concepts.txt`.
//!
//! A concept is an unindented label, followed by indented fields with comma-separated values. A repeated field
//! continues its list. A concept without names is a kind of screen, which only implies and suggests other concepts.

use std::sync::LazyLock;

use crate::search::split_into_stems;

/// `A+B[C]` selects `A` and `B`, if the catalog has them and also has `C`. The condition distinguishes between
/// libraries that use one name for different concepts.
pub struct NameSet {
    pub names: Vec<&'static str>,
    pub conditions: Vec<&'static str>,
}

#[derive(Default)]
pub struct Concept {
    pub label: &'static str,
    /// `prior`: the probability that a short task needs the concept, without evidence. The table has it in percent.
    pub prior: f32,
    /// `phrases`: the stems of each phrase that names the concept.
    pub phrases: Vec<Vec<String>>,
    /// `hints`: the stems of each phrase with which a screen usually needs the concept.
    pub hints: Vec<Vec<String>>,
    /// `weak hints`: the stems of each phrase with which a screen sometimes needs the concept.
    pub weak_hints: Vec<Vec<String>>,
    /// `names`, in descending order of preference.
    pub name_sets: Vec<NameSet>,
    /// `with`: components that are composed with the selected ones.
    pub companions: Vec<NameSet>,
    /// `else`: the label of the concept that substitutes for this one.
    pub fallback: Option<&'static str>,
    /// `implies`: the labels of the concepts that usually accompany this one.
    pub implied_labels: Vec<&'static str>,
    /// `suggests`: the labels of the concepts that sometimes accompany this one.
    pub suggested_labels: Vec<&'static str>,
    /// `optional`: plain HTML suffices, so a missing component is not reported.
    pub is_optional: bool,
}

fn parse_name_set(text: &'static str) -> NameSet {
    let mut name_set = NameSet { names: Vec::new(), conditions: Vec::new() };
    for term in text.split('+') {
        let mut names = term.split(['[', ']']).filter(|name| !name.is_empty());
        name_set.names.extend(names.next());
        name_set.conditions.extend(names);
    }
    name_set
}

fn parse_concepts(text: &'static str) -> Vec<Concept> {
    let mut concepts = Vec::<Concept>::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let Some(concept) = concepts.last_mut().filter(|_| line.starts_with(' ')) else {
            concepts.push(Concept { label: line, ..Concept::default() });
            continue;
        };
        let (field, values) = line.trim().split_once(": ").unwrap_or((line.trim(), ""));
        let mut values = values.split(", ");
        match field {
            "prior" => concept.prior = f32::from(values.find_map(|text| text.parse::<u8>().ok()).unwrap_or(0)) / 100.0,
            "phrases" => concept.phrases.extend(values.map(split_into_stems)),
            "hints" => concept.hints.extend(values.map(split_into_stems)),
            "weak hints" => concept.weak_hints.extend(values.map(split_into_stems)),
            "names" => concept.name_sets.extend(values.map(parse_name_set)),
            "with" => concept.companions.extend(values.map(parse_name_set)),
            "else" => concept.fallback = values.next(),
            "implies" => concept.implied_labels.extend(values),
            "suggests" => concept.suggested_labels.extend(values),
            "optional" => concept.is_optional = true,
            _ => debug_assert!(false, "concepts.txt has the unknown field {field}"),
        }
    }
    concepts
}

pub static CONCEPTS: LazyLock<Vec<Concept>> = LazyLock::new(|| parse_concepts(include_str!("concepts.txt")));

pub fn find_concept(label: &str) -> Option<&'static Concept> {
    CONCEPTS.iter().find(|concept| concept.label == label)
}

impl Concept {
    pub fn list_names(&self) -> impl Iterator<Item = &'static str> {
        self.name_sets.iter().flat_map(|name_set| name_set.names.iter().copied())
    }

    /// Whether `stem` alone is one of the concept's phrases.
    pub fn has_word(&self, stem: &str) -> bool {
        self.phrases.iter().any(|phrase| *phrase == [stem])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refers_only_to_defined_concepts_and_has_no_fallback_cycle() {
        for concept in CONCEPTS.iter() {
            assert!(!concept.name_sets.is_empty() || !concept.suggested_labels.is_empty(), "{}", concept.label);
            for label in concept.implied_labels.iter().chain(&concept.suggested_labels).chain(&concept.fallback) {
                assert!(find_concept(label).is_some(), "{label}");
            }
            let fallbacks = std::iter::successors(Some(concept), |concept| find_concept(concept.fallback?));
            assert!(fallbacks.take(10).count() < 10, "{}", concept.label);
        }
    }
}
