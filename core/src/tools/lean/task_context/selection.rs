//! Decides how much the response says about each component of a task, and loads it.

use futures::future::join_all;
use storybook_catalog::task::{ConceptMatch, Evidence, NamedComponent, TaskMatch};
use storybook_model::{Component, LoadError};

use crate::render::reference::{Form, Reference};
use crate::tools::Context;

const MAX_COMPONENTS: usize = 40;
/// The number of alternatives that have a line, for each concept that the task names or likely needs.
const MAX_DESCRIBED_ALTERNATIVES: usize = 1;

pub struct Selection<'a> {
    component: &'a NamedComponent,
    form: Form,
    companions: &'a [&'a NamedComponent],
}

/// The tag of each loaded component, which can differ from its name in the index.
pub type LoadedTags<'a> = Vec<(&'a NamedComponent, String)>;

#[derive(Default)]
pub struct LoadedComponents<'a> {
    pub references: Vec<Reference>,
    pub tags: LoadedTags<'a>,
    pub load_errors: Vec<LoadError>,
}

/// The form of the first component of `concept`.
fn select_form(concept: &ConceptMatch<'_>) -> Form {
    match concept.evidence {
        Evidence::Phrase if !concept.is_substitute => Form::Compact,
        Evidence::Phrase | Evidence::Likely => Form::Short,
        Evidence::Baseline | Evidence::Hinted => Form::Basic,
        Evidence::Possible => Form::Line,
    }
}

/// The components of each concept, then `provider`, then the alternatives. A component has its most detailed form.
pub fn select_forms<'a>(task_match: &'a TaskMatch<'a>, provider: Option<&'a NamedComponent>) -> Vec<Selection<'a>> {
    let mut candidates = Vec::new();
    for concept in &task_match.concepts {
        for (index, &component) in concept.components.iter().enumerate() {
            let form = select_form(concept);
            let form = if index == 0 { form } else { form.max(Form::Short) };
            let has_companions = index == concept.usual_index && form != Form::Line;
            let companions = if has_companions { &concept.companions[..] } else { &[] };
            candidates.push(Selection { component, form, companions });
        }
    }
    let certain_concepts = task_match.concepts.iter().filter(|concept| concept.evidence <= Evidence::Likely);
    let alternatives =
        certain_concepts.flat_map(|concept| concept.alternatives.iter().take(MAX_DESCRIBED_ALTERNATIVES));
    let select_line = |component| Selection { component, form: Form::Line, companions: &[] };
    candidates.extend(provider.into_iter().chain(alternatives.copied()).map(select_line));
    let mut selections = Vec::<Selection<'a>>::new();
    for candidate in candidates {
        let is_same = |other: &NamedComponent| std::ptr::eq(other, candidate.component);
        let is_companion = selections.iter().flat_map(|other| other.companions).any(|other| is_same(other));
        match selections.iter_mut().find(|other| is_same(other.component)) {
            Some(other) if candidate.form < other.form => *other = candidate,
            None if !is_companion || candidate.form < Form::Line => selections.push(candidate),
            _ => {}
        }
    }
    selections.truncate(MAX_COMPONENTS);
    selections
}

/// A companion that cannot be loaded is omitted.
async fn load_companions(context: &Context, companions: &[&NamedComponent]) -> Vec<Component> {
    let loads = companions.iter().map(|companion| context.load_reference(&companion.key, &companion.name, Form::Line));
    let references = join_all(loads).await.into_iter().flatten().filter(|reference| !reference.is_demo);
    references
        .map(|reference| Component { import: reference.import.clone(), ..reference.get_component().clone() })
        .collect()
}

/// A component that would only have a line is omitted if it is deprecated or a demo.
pub async fn load_selections<'a>(context: &Context, selections: &[Selection<'a>]) -> LoadedComponents<'a> {
    let mut loads = Vec::new();
    for Selection { component, form, companions } in selections {
        let reference = context.load_reference(&component.key, &component.name, *form);
        loads.push(futures::future::join(reference, load_companions(context, companions)));
    }
    let mut loaded = LoadedComponents::default();
    for (selection, (result, companions)) in selections.iter().zip(join_all(loads).await) {
        let reference = match result {
            Ok(reference) => Reference { companions, ..reference },
            Err(error) => {
                loaded.load_errors.push(LoadError::new(&selection.component.name, error.message));
                continue;
            }
        };
        loaded.load_errors.extend(reference.group.load_errors.iter().cloned());
        loaded.tags.push((selection.component, reference.get_name().to_owned()));
        loaded.tags.extend(selection.companions.iter().map(|companion| (*companion, companion.name.clone())));
        let is_discouraged = reference.is_demo || reference.get_component().deprecated.is_some();
        // Several titles can have one component.
        let is_repeated = loaded.references.iter().any(|other| other.is_same_component(&reference));
        let is_omitted = is_repeated || (is_discouraged && reference.form == Form::Line);
        if !is_omitted {
            loaded.references.push(reference);
        }
    }
    loaded
}
