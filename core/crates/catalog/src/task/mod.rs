//! Selects the components for a task, which is a description of a screen, by their names alone.

mod concepts;
mod inference;
mod names;
mod similar_names;

use std::collections::HashSet;

use futures::future::join_all;
use storybook_io::boxed;
use storybook_model::{SortExt, normalize_name};

use self::concepts::{CONCEPTS, Concept, NameSet, find_concept};
use self::inference::infer_concepts;
pub use self::inference::{Evidence, count_mentioned_concepts};
pub use self::names::{NameIndex, NamedComponent};
use super::Catalog;
use crate::search::split_into_stems;

const MAX_ALTERNATIVES: usize = 2;
/// The number of a concept's names whose specializations can substitute for it.
const MAX_SPECIALIZED_NAMES: usize = 3;
/// Concepts with `Evidence::Possible` are added until there are this many concepts, and at least `MIN_POSSIBLE_CONCEPTS`
/// such concepts.
const TARGET_CONCEPT_COUNT: usize = 20;
const MIN_POSSIBLE_CONCEPTS: usize = 7;
const MAX_RELATED_COMPONENTS: usize = 6;
const MIN_RELATED_SCORE: f64 = 0.3;
/// Words of ordinary prose that are also the names of utility components.
const PROSE_WORDS: &str = "app box center code command content copy focus for group header highlight icon item label layout \
    mark menu message option overlay page panel presence range reset result row column section show space status tab \
    theme title token value";

/// The components for one concept of a task.
pub struct ConceptMatch<'a> {
    /// The concept's label, or the words of the task that name a component.
    pub label: String,
    pub evidence: Evidence,
    /// Empty if the catalog has no component for the concept.
    pub components: Vec<&'a NamedComponent>,
    /// The index in `components` of the concept's usual component, which the application's own choice precedes.
    pub usual_index: usize,
    /// Components that are composed with the usual component, such as the rows of a table.
    pub companions: Vec<&'a NamedComponent>,
    pub alternatives: Vec<&'a NamedComponent>,
    /// No component has one of the concept's names, and `components` are the closest.
    pub is_substitute: bool,
}

pub struct TaskMatch<'a> {
    /// In descending order of certainty.
    pub concepts: Vec<ConceptMatch<'a>>,
    /// Other components whose names or stories have words of the task.
    pub related: Vec<&'a NamedComponent>,
}

impl<'a> ConceptMatch<'a> {
    fn new(label: &str, evidence: Evidence, components: Vec<&'a NamedComponent>) -> Self {
        let (companions, alternatives) = Default::default();
        Self {
            label: label.to_owned(),
            evidence,
            components,
            usual_index: 0,
            companions,
            alternatives,
            is_substitute: false,
        }
    }

    fn has_component(&self, component: &NamedComponent) -> bool {
        self.components.iter().chain(&self.companions).any(|other| other.name == component.name)
    }
}

impl<'a> TaskMatch<'a> {
    /// The selected components, each followed by its companions unless it is only possibly needed. A part is omitted if
    /// its parent is selected.
    pub fn list_components(&self) -> Vec<&'a NamedComponent> {
        let mut selected = Vec::new();
        for ConceptMatch { evidence, components, companions, .. } in &self.concepts {
            selected
                .extend(components.iter().chain(companions.iter().filter(|_| *evidence < Evidence::Hinted)).copied());
        }
        let main_keys: HashSet<_> =
            selected.iter().filter(|other| !other.is_part).map(|other| other.key.clone()).collect();
        let mut seen = HashSet::new();
        selected.retain(|component| {
            !(component.is_part && main_keys.contains(&component.key))
                && seen.insert((component.key.clone(), component.is_part.then(|| component.name.clone())))
        });
        selected
    }
}

impl NameIndex {
    fn resolve_name_set(&self, name_set: &NameSet) -> Option<Vec<&NamedComponent>> {
        name_set.conditions.iter().all(|name| self.find_component(name).is_some()).then_some(())?;
        name_set.names.iter().map(|name| self.find_component(name)).collect()
    }

    /// Returns `None` if the catalog has none of the names of `concept`, and no synonym.
    fn match_names(&self, concept: &Concept, evidence: Evidence) -> Option<ConceptMatch<'_>> {
        let mut options: Vec<_> =
            concept.name_sets.iter().filter_map(|name_set| self.resolve_name_set(name_set)).collect();
        options.extend(self.list_synonyms(concept).into_iter().map(|component| vec![component]));
        options.retain(|option| evidence == Evidence::Phrase || !option[0].is_peripheral);
        options.stable_sort_by_key(|option| (option[0].is_legacy, option[0].is_variant_name, option[0].is_peripheral));
        let mut concept_match = ConceptMatch::new(concept.label, evidence, options.first()?.clone());
        // What the application wraps or renders most precedes the usual name, which remains selected.
        let get_usage = |component: &&NamedComponent| (component.is_application_code, component.element_count);
        let most_used = options.iter().map(|option| option[0]).rev().max_by_key(get_usage);
        let most_used = most_used.filter(|component| !concept_match.has_component(component));
        concept_match.usual_index = usize::from(most_used.is_some());
        concept_match.components.splice(..0, most_used);
        let companions = concept.companions.iter().filter_map(|name_set| self.resolve_name_set(name_set));
        concept_match.companions = companions.flatten().collect();
        concept_match.companions.extend(self.list_separate_parts(options[0][0]));
        let wrappers = self.list_specializations(concept, 1).into_iter().filter(|wrapper| wrapper.is_application_code);
        for component in wrappers.chain(options.into_iter().map(|option| option[0])) {
            let is_listed = concept_match.alternatives.iter().any(|other| other.name == component.name);
            if !is_listed
                && !concept_match.has_component(component)
                && !component.is_legacy
                && !component.is_variant_name
            {
                concept_match.alternatives.push(component);
            }
        }
        concept_match.alternatives.truncate(MAX_ALTERNATIVES);
        Some(concept_match)
    }

    fn match_concept(&self, concept: &Concept, evidence: Evidence) -> ConceptMatch<'_> {
        if let Some(concept_match) = self.match_names(concept, evidence) {
            return concept_match;
        }
        let mut specializations = self.list_specializations(concept, MAX_SPECIALIZED_NAMES);
        // `CardText` is a part of `Card`, and no substitute for `Text`.
        specializations.retain(|NamedComponent { words, .. }| {
            (1..words.len()).all(|end| self.find_component(&words[..end].concat()).is_none())
        });
        specializations.truncate(if concept.is_optional || evidence == Evidence::Baseline {
            0
        } else {
            MAX_ALTERNATIVES
        });
        let substitute = match concept.fallback.and_then(find_concept) {
            Some(fallback) => self.match_concept(fallback, evidence),
            None => ConceptMatch::new("", evidence, specializations.drain(..specializations.len().min(1)).collect()),
        };
        ConceptMatch { label: concept.label.into(), alternatives: specializations, is_substitute: true, ..substitute }
    }

    /// A concept that the task does not name is omitted unless it adds a component.
    fn match_concepts(&self, stems: &[String]) -> Vec<ConceptMatch<'_>> {
        let (mut matches, mut possible_count) = (Vec::<ConceptMatch<'_>>::new(), 0);
        for (concept, evidence) in infer_concepts(stems) {
            let concept_match = self.match_concept(concept, evidence);
            let is_new = |component: &&NamedComponent| {
                !matches.iter().any(|other| other.components.iter().any(|other| other.name == component.name))
            };
            let is_included = match evidence {
                Evidence::Phrase => !concept.is_optional || !concept_match.components.is_empty(),
                _ => concept_match.components.iter().any(is_new),
            };
            possible_count += usize::from(is_included && evidence == Evidence::Possible);
            if possible_count > MIN_POSSIBLE_CONCEPTS && matches.len() >= TARGET_CONCEPT_COUNT {
                break;
            }
            matches.extend(is_included.then_some(concept_match));
        }
        matches
    }

    /// The components whose whole name is a phrase of the task, such as `KanbanBoard`. A single word that names a
    /// concept is left to that concept.
    fn match_mentioned_names(&self, stems: &[String]) -> Vec<ConceptMatch<'_>> {
        let prose_stems = split_into_stems(PROSE_WORDS);
        let is_distinctive = |name_stems: &[String]| match name_stems {
            [] => false,
            [stem] => !prose_stems.contains(stem) && !CONCEPTS.iter().any(|concept| concept.has_word(stem)),
            _ => true,
        };
        let is_mentioned = |component: &&NamedComponent| {
            !component.is_legacy
                && is_distinctive(&component.stems)
                && stems.windows(component.stems.len()).any(|window| window == component.stems)
        };
        let mentioned = self.list_main_components().filter(is_mentioned);
        let preferred = mentioned.filter_map(|component| self.find_component(&component.words.concat()));
        preferred
            .map(|component| ConceptMatch::new(&component.words.join(" "), Evidence::Phrase, vec![component]))
            .collect()
    }
}

impl Catalog {
    pub fn get_name_index(&self) -> &NameIndex {
        self.name_index.get_or_init(|| NameIndex::new(self))
    }

    /// Corrects `concept` with what is known after its first component has loaded.
    async fn verify_selection<'a>(&'a self, concept: &mut ConceptMatch<'a>) {
        let Some(&first) = concept.components.first().filter(|first| !first.is_part) else { return };
        let group = self.load_story_group(&first.key).await;
        // The substitute can have the concept as a part: `Input.TextArea`.
        let part_tags = group.component.parts.iter().filter_map(|part| part.export_name.as_deref());
        let mut part_names = part_tags.filter_map(|tag| Some(normalize_name(tag.rsplit_once('.')?.1)));
        concept.is_substitute &= !part_names.any(|name| name == normalize_name(&concept.label));
        if group.component.deprecated.is_some()
            && let Some(alternative) = concept.alternatives.first()
            && self.load_story_group(&alternative.key).await.component.deprecated.is_none()
        {
            concept.components[0] = concept.alternatives.remove(0);
        } else if !group.stories.is_empty() && !group.has_main_tag(&first.name) {
            // The stories titled `Dialog` may be about `DialogContent`.
            concept.components.extend(self.get_name_index().find_storyless_namesake(first));
        }
    }

    /// Loads only the selected components, and the alternative to one that is deprecated.
    #[boxed]
    pub async fn select_task_components<'a>(&'a self, task: &str) -> TaskMatch<'a> {
        let mut task_match = self.match_task(task);
        join_all(task_match.concepts.iter_mut().map(|concept| self.verify_selection(concept))).await;
        task_match
    }

    /// Loads no component.
    fn match_task(&self, task: &str) -> TaskMatch<'_> {
        let (names, stems) = (self.get_name_index(), split_into_stems(task));
        let mut concepts = names.match_concepts(&stems);
        for name_match in names.match_mentioned_names(&stems) {
            let is_named = |other: &ConceptMatch<'_>| other.evidence == Evidence::Phrase;
            if !concepts.iter().any(|other| is_named(other) && other.has_component(name_match.components[0])) {
                concepts.insert(concepts.partition_point(is_named), name_match);
            }
        }
        let hits = names.search_index.search(task, 4 * MAX_RELATED_COMPONENTS, |_| true);
        let hits = hits.iter().filter(|hit| hit.score >= MIN_RELATED_SCORE);
        let mut related: Vec<_> = hits.filter_map(|hit| names.find_by_title(self, &hit.title)).collect();
        related.retain(|component| {
            !component.is_auxiliary() && !concepts.iter().any(|other| other.has_component(component))
        });
        related.stable_sort_by_key(|component| !component.is_application_code);
        related.truncate(MAX_RELATED_COMPONENTS);
        TaskMatch { concepts, related }
    }
}
