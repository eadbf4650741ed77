//! Ranks the props and the parts of a component by how likely a page is to need them.

use std::collections::{HashMap, HashSet};

use heck::ToSnakeCase;
use storybook_catalog::search::split_into_stems;
use storybook_model::{
    Component, Prop, PropGroupKind, SortExt, count_name_words, get_root_identifier, is_customization_prop_name,
    is_listed, is_style_prop_name,
};

use crate::render::examples::ObservedUsage;
use crate::render::parts::{get_tag, is_context_part, is_structural_part, list_parts};
use crate::render::prop_layout::{PropLayout, get_variant_rank};
use crate::render::reference::model::Reference;
use crate::render::type_declarations::compact_type;

/// Props with the content or the state of a component.
const CONTENT_NAMES: &str = "label labelText value checked isChecked isSelected selected open opened isOpen show data \
    items options columns rows dataSource src title gap onChange onValueChange onCheckedChange onOpenChange onClose";
/// The words in the names of the props that most pages need.
const USUAL_WORDS: &str = "children content label title header heading text description value checked selected \
    selection select open expanded active current key name icon error invalid validated validation message helper \
    required disabled loading placeholder href alt min max page per total count limit item items option options data \
    column columns cols span sort change click press submit dismiss close cancel ok confirm toggle remove action \
    trigger footer menu multiple level order state type percent gutter left right start end section";
/// Style props that a layout component is used for.
const LAYOUT_NAMES: &str = "gap spacing direction align justify columns wrap padding";
const COMMON_STYLE_NAMES: &str = "m mt mb mx my p px py w h bg c color width height maw maxW maxWidth flex gap";
/// A first word that does not change what a prop is about.
const PREFIX_WORDS: &str = "is has on default with render";
/// Props for tests, refs and polymorphism.
const MINOR_NAMES: &str = "as asChild component id innerRef key ref role tabIndex testId";
/// The number of the first variant names of `get_variant_rank` that have `Importance::Variant`.
const MAIN_VARIANT_COUNT: usize = 11;
/// The minimum number of components among which a prop can be ubiquitous.
const MIN_UBIQUITY_SAMPLE: usize = 6;
/// A component with more props has specialized ones.
const MAX_BASIC_PROPS: usize = 14;
const MIN_STEM_CHARS: usize = 4;

/// Earlier variants are more important.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Importance {
    Required,
    Content,
    /// The task has a word of its name, or an example passes it.
    Requested,
    Variant,
    /// Its name is one of `USUAL_WORDS` or `LAYOUT_NAMES`.
    Usual,
    /// Its name consists of several of `USUAL_WORDS`, or its type is a union of strings.
    Compound,
    Secondary,
    /// One of many props, with an unconventional name and a type that is not primitive.
    Specialized,
    /// It customizes the component, or nearly every component has it.
    Minor,
}

pub struct RankedProp<'a> {
    pub prop: &'a Prop,
    pub importance: Importance,
    /// The position in `PropLayout`, which is the order of printing.
    pub index: usize,
}

pub struct Outline<'a> {
    pub component: &'a Component,
    /// In descending order of importance.
    pub props: Vec<RankedProp<'a>>,
    /// Events, slots, CSS parts and CSS properties.
    pub members: Vec<&'a Prop>,
    pub layout: PropLayout<'a>,
    /// In descending order of importance.
    pub parts: Vec<Outline<'a>>,
}

/// What the ranking knows about the whole response.
pub struct Ranker<'a> {
    task_stems: Vec<String>,
    /// The props that most components of the response have, such as `hiddenFrom`.
    ubiquitous_names: HashSet<&'a str>,
    /// The components that have their own entry, and so are not repeated as parts.
    described_names: HashSet<&'a str>,
}

/// Whether the name of `prop` is one that component libraries have in common.
pub fn has_conventional_name(prop: &Prop) -> bool {
    list_subject_words(&prop.name).iter().all(|word| is_listed(USUAL_WORDS, word) || is_listed(LAYOUT_NAMES, word))
}

/// The lowercase words of `name`, without one of `PREFIX_WORDS`.
fn list_subject_words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = name.to_snake_case().split('_').map(str::to_owned).collect();
    words.drain(..usize::from(words.len() > 1 && is_listed(PREFIX_WORDS, &words[0])));
    words
}

impl<'a> Ranker<'a> {
    pub fn new(references: &'a [Reference], task: &str) -> Self {
        let mut counts = HashMap::<&str, usize>::new();
        let components = references.iter().map(Reference::get_component);
        components.flat_map(|component| &component.props).for_each(|prop| *counts.entry(&prop.name).or_default() += 1);
        let is_ubiquitous = |count: usize| references.len() >= MIN_UBIQUITY_SAMPLE && 2 * count > references.len();
        Self {
            task_stems: split_into_stems(task),
            ubiquitous_names: counts.into_iter().filter(|entry| is_ubiquitous(entry.1)).map(|entry| entry.0).collect(),
            described_names: references.iter().map(Reference::get_name).collect(),
        }
    }

    /// Whether the task has `word`, or a longer form of it: "sortable" has "sort".
    fn is_in_task(&self, word: &str) -> bool {
        let stem = split_into_stems(word).concat();
        stem.len() >= MIN_STEM_CHARS && self.task_stems.iter().any(|task_stem| task_stem.starts_with(&stem))
    }

    fn rate_prop(&self, prop: &Prop, tag: &str, usage: &ObservedUsage) -> Importance {
        let (name, words) = (prop.name.as_str(), list_subject_words(&prop.name));
        let variant_rank = get_variant_rank(prop).filter(|_| !prop.get_suggested_values().is_empty());
        let is_minor = is_listed(MINOR_NAMES, name)
            || is_customization_prop_name(name)
            || name.ends_with("Props")
            || ["data-", "className"].iter().any(|prefix| name.starts_with(prefix));
        let is_requested = || {
            let is_task_word = |word: &String| !tag.to_lowercase().contains(word) && self.is_in_task(word);
            words.len() <= 2
                && words.iter().any(is_task_word)
                && words.iter().all(|word| is_listed(USUAL_WORDS, word) || is_task_word(word))
        };
        match variant_rank {
            _ if prop.is_required() => Importance::Required,
            _ if is_minor => Importance::Minor,
            _ if is_listed(CONTENT_NAMES, name) => Importance::Content,
            _ if usage.has_prop(tag, name) => Importance::Requested,
            Some(..MAIN_VARIANT_COUNT) => Importance::Variant,
            _ if words.len() == 1 && has_conventional_name(prop) && !is_requested() => Importance::Usual,
            _ if self.ubiquitous_names.contains(name) && !has_conventional_name(prop) => Importance::Minor,
            _ if is_requested() => Importance::Requested,
            Some(_) => Importance::Compound,
            None if has_conventional_name(prop) => Importance::Compound,
            None => Importance::Secondary,
        }
    }

    fn outline_props(&self, component: &'a Component, usage: &ObservedUsage) -> Outline<'a> {
        let mut layout = PropLayout::new(component).without_story_args(component);
        let members = layout.listed.extract_if(.., |prop| prop.kind.is_some()).collect();
        let tag = get_tag(component);
        let is_layout_prop = |prop: &Prop| {
            is_listed(LAYOUT_NAMES, &prop.name) && (!self.ubiquitous_names.contains(&*prop.name) || is_layout_tag(tag))
        };
        layout.listed.extend(layout.style.extract_if(.., |prop| is_layout_prop(prop)));
        let candidates = layout.listed.iter().chain(&layout.customization).copied();
        let current = candidates.filter(|prop| prop.is_required() || prop.deprecated.is_none());
        let rank_prop = |(index, prop)| RankedProp { prop, importance: self.rate_prop(prop, tag, usage), index };
        let mut props: Vec<_> = current.enumerate().map(rank_prop).collect();
        let has_many_props = props.len() > MAX_BASIC_PROPS;
        for ranked in props.iter_mut().filter(|ranked| has_many_props && ranked.importance == Importance::Secondary) {
            if !has_primitive_type(ranked.prop) {
                ranked.importance = Importance::Specialized;
            }
        }
        props.stable_sort_by_key(|ranked| {
            (
                ranked.importance,
                (ranked.importance >= Importance::Secondary).then(|| count_name_words(&ranked.prop.name)),
            )
        });
        Outline { component, props, members, layout, parts: Vec::new() }
    }

    /// The parts include the companions of `reference`.
    pub fn build_outline(&self, reference: &'a Reference) -> Outline<'a> {
        let (component, usage) = (reference.get_component(), &reference.usage);
        let mut seen_tags = HashSet::from([String::new(), normalize_tag(component)]);
        let mut parts = list_parts(component);
        parts.extend(&reference.companions);
        parts.retain(|part| {
            let is_listed = part.deprecated.is_none() && (!is_context_part(part) || usage.has_tag(get_tag(part)));
            is_listed && !self.described_names.contains(get_tag(part)) && seen_tags.insert(normalize_tag(part))
        });
        parts.stable_sort_by_cached_key(|part| {
            let tag = get_tag(part);
            let name = tag.strip_prefix(get_root_identifier(get_tag(component))).unwrap_or(tag).trim_start_matches('.');
            let is_expected = usage.has_tag(tag)
                || reference.companions.iter().any(|companion| normalize_tag(companion) == normalize_tag(part))
                || is_structural_part(component, part);
            let is_requested = list_subject_words(name).iter().any(|word| self.is_in_task(word));
            (!is_expected, !is_requested, !part.props.iter().any(Prop::is_required))
        });
        let parts = parts.into_iter().map(|part| self.outline_props(part, usage)).collect();
        Outline { parts, ..self.outline_props(component, usage) }
    }
}

fn has_primitive_type(prop: &Prop) -> bool {
    let is_primitive = |member: &str| is_listed("boolean string number ReactNode null undefined", member);
    prop.r#type.as_ref().is_none_or(|r#type| compact_type(&r#type.text).split('|').all(is_primitive))
}

/// `List.Item` and `ListItem` are two names of one part.
fn normalize_tag(part: &Component) -> String {
    get_tag(part).replace('.', "")
}

fn is_layout_tag(tag: &str) -> bool {
    ["Stack", "Flex", "Grid"].iter().any(|suffix| tag.ends_with(suffix))
}

impl<'a> Outline<'a> {
    /// The names of the style props, the most common first.
    pub fn list_style_names(&self) -> Vec<&'a str> {
        let groups = self.component.prop_groups.iter().filter(|group| group.kind == PropGroupKind::Style);
        let mut grouped_names: Vec<&str> = groups.flat_map(|group| &group.prop_names).map(String::as_str).collect();
        grouped_names.retain(|name| is_style_prop_name(name));
        let mut names: Vec<&str> = self.layout.style.iter().map(|prop| &*prop.name).chain(grouped_names).collect();
        names.stable_sort_by_key(|name| (!is_listed(COMMON_STYLE_NAMES, name), count_name_words(name)));
        names
    }
}
