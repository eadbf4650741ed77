//! Finds the components of a concept whose names are not in the concept table.

use std::cmp::Reverse;

use storybook_model::SortExt;
use storybook_model::normalize_name;

use super::concepts::{CONCEPTS, Concept};
use super::{NameIndex, NamedComponent};

/// Stems that mark a form control, and are interchangeable: `DateField` is a `DatePicker`.
const CONTROL_STEMS: [&str; 6] = ["input", "field", "picker", "selector", "chooser", "entri"];
/// Stems that do not change what a component is.
const NEUTRAL_STEMS: [&str; 12] =
    ["bar", "basic", "box", "control", "display", "form", "group", "indic", "inlin", "nativ", "simpl", "view"];
/// The words that follow the name of a component in the names of its parts.
const PART_WORDS: &str = "item option trigger head header title body content row cell panel footer actions";
const MAX_PART_COUNT: usize = 6;

/// The stems of a name that say what it is, and whether it is the name of a form control.
fn extract_subject(stems: &[String]) -> (Vec<&str>, bool) {
    let mut subject: Vec<&str> = stems.iter().map(String::as_str).collect();
    let is_control = subject.iter().any(|stem| CONTROL_STEMS.contains(stem));
    subject.retain(|stem| !CONTROL_STEMS.contains(stem) && !NEUTRAL_STEMS.contains(stem));
    (subject, is_control)
}

/// Whether a component called `name_stems` is what `phrase` names.
fn is_synonym(name_stems: &[String], phrase: &[String]) -> bool {
    let ((subject, is_control), (phrase_subject, needs_control)) =
        (extract_subject(name_stems), extract_subject(phrase));
    let has_same_subject = !subject.is_empty() && subject == phrase_subject && is_control == needs_control;
    // Without its neutral stems, a phrase such as "top bar" is too general.
    name_stems == phrase || (has_same_subject && (needs_control || phrase_subject.len() == phrase.len()))
}

fn is_listed_name(name: &str) -> bool {
    CONCEPTS.iter().flat_map(Concept::list_names).any(|listed| listed.eq_ignore_ascii_case(name))
}

impl NameIndex {
    /// The main components that match `predicate` and whose names no concept lists, the most used and shortest first.
    fn list_unlisted_components(&self, predicate: &dyn Fn(&NamedComponent) -> bool) -> Vec<&NamedComponent> {
        let mut components: Vec<_> = self.list_main_components().collect();
        components
            .retain(|component| predicate(component) && !component.is_auxiliary() && !is_listed_name(&component.name));
        components.stable_sort_by_key(|component| (Reverse(component.element_count), component.words.len()));
        components
    }

    /// The components that are named after a phrase of `concept`, as `NoticeBox` is for an alert.
    pub(super) fn list_synonyms(&self, concept: &Concept) -> Vec<&NamedComponent> {
        self.list_unlisted_components(&|component| {
            concept.phrases.iter().any(|phrase| is_synonym(&component.stems, phrase))
        })
    }

    /// The components whose names end with one of the first `name_count` names of `concept`, as `StarRating` does.
    pub(super) fn list_specializations(&self, concept: &Concept, name_count: usize) -> Vec<&NamedComponent> {
        let unconditional = concept.name_sets.iter().filter(|set| set.conditions.is_empty() && set.names.len() == 1);
        let names: Vec<String> = unconditional.take(name_count).map(|set| normalize_name(set.names[0])).collect();
        self.list_unlisted_components(&|NamedComponent { words, .. }| {
            (1..words.len()).any(|start| names.contains(&words[start..].concat()))
        })
    }

    /// The parts of `component` that the catalog has as components of their own, such as `ModalFooter` of `Modal`.
    pub(super) fn list_separate_parts(&self, component: &NamedComponent) -> Vec<&NamedComponent> {
        let parts = PART_WORDS.split(' ').filter_map(|word| self.find_component(&(component.words.concat() + word)));
        let is_separate = |part: &&NamedComponent| {
            !part.is_part && !part.is_auxiliary() && part.is_application_code == component.is_application_code
        };
        parts.filter(is_separate).take(MAX_PART_COUNT).collect()
    }
}
