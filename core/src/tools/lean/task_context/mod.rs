//! The lean `get_task_context` tool: everything that one screen needs, in one response.

mod guidelines;
mod selection;
mod tokens;

use std::cmp::Reverse;
use std::collections::HashSet;

use futures::future::OptionFuture;
use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_catalog::Catalog;
use storybook_catalog::task::{ConceptMatch, Evidence, NamedComponent, TaskMatch};
use storybook_model::error::Result;
use storybook_model::{SortExt, format_truncated_list};

use self::guidelines::render_task_guidelines;
use self::selection::{LoadedComponents, LoadedTags, load_selections, select_forms};
use self::tokens::render_task_tokens;
use super::build_response;
use super::icons::describe_missing_icons;
use crate::render::icons::render_icon_usage;
use crate::render::reference::render_references;
use crate::render::setup::render_setup;
use crate::tools::{Context, Tool, truncate_text};

/// The limit is 24,000. The remainder is for the load errors and for a staleness notice.
const MAX_RESPONSE_CHARS: usize = 22_700;
/// The limit of each section other than the components, which thus have at least a third of the response.
const MAX_SECTION_CHARS: usize = 2500;
const MAX_OTHER_NAMES_CHARS: usize = 400;
/// Beyond this length, the components that the task does not name lose detail.
const TARGET_SECTIONS_CHARS: usize = 8500;
const MAX_ICONS: usize = 10;

#[derive(Deserialize, JsonSchema)]
pub struct GetTaskContext {
    #[schemars(length(min = 1, max = 2000))]
    task: String,
}

/// The tag of each component that is loaded, and otherwise its name in the index.
fn join_tags(components: &[&NamedComponent], tags: &LoadedTags<'_>) -> String {
    let get_tag = |component: &&NamedComponent| {
        let loaded = tags.iter().find(|(other, _)| std::ptr::eq(*other, *component));
        loaded.map_or(&component.name, |(_, tag)| tag).clone()
    };
    components.iter().map(get_tag).collect::<IndexSet<_>>().into_iter().collect::<Vec<_>>().join(", ")
}

fn format_concept_line(concept: &ConceptMatch<'_>, tags: &LoadedTags<'_>) -> String {
    let names = join_tags(&concept.components, tags);
    let selection = match (names.is_empty(), concept.is_substitute) {
        (true, _) => "no component".to_owned(),
        (false, true) => format!("no component of its own; closest is {names}"),
        (false, false) => names,
    };
    match join_tags(&concept.alternatives, tags) {
        alternatives if alternatives.is_empty() => format!("- {}: {selection}", concept.label),
        alternatives => format!("- {}: {selection} (or {alternatives})", concept.label),
    }
}

/// One line for each concept that the task names or likely needs.
fn render_concepts(task_match: &TaskMatch<'_>, tags: &LoadedTags<'_>) -> String {
    let concepts = task_match.concepts.iter().filter(|concept| concept.evidence <= Evidence::Likely);
    concepts.map(|concept| format_concept_line(concept, tags)).collect::<Vec<_>>().join("\n")
}

/// The names of the components that the response does not describe. If they are many, only those that are related to
/// the task, or that the application declares or renders.
fn render_other_names(catalog: &Catalog, task_match: &TaskMatch<'_>, tags: &LoadedTags<'_>) -> String {
    let mut components: Vec<_> = catalog.get_name_index().list_main_components().collect();
    components.retain(|component| !component.is_auxiliary());
    components.stable_sort_by_key(|component| (!component.is_application_code, Reverse(component.element_count)));
    components.splice(..0, task_match.related.iter().copied());
    let mut seen_names: HashSet<&str> = tags.iter().map(|(component, _)| component.name.as_str()).collect();
    components.retain(|component| seen_names.insert(&component.name));
    let is_short = components.iter().map(|component| component.name.len() + 2).sum::<usize>() <= MAX_OTHER_NAMES_CHARS;
    let mut length = 0;
    let is_listed = |component: &&&NamedComponent| {
        length += component.name.len() + 2;
        let is_related = task_match.related.iter().any(|other| other.name == component.name);
        let is_relevant = is_related || component.is_application_code || component.element_count > 0;
        is_short || (is_relevant && length <= MAX_OTHER_NAMES_CHARS)
    };
    match components.iter().take_while(is_listed).count() {
        0 => String::new(),
        count => format_truncated_list(components.iter().map(|component| component.name.as_str()), count),
    }
}

async fn render_task_icons(catalog: &Catalog, task: &str) -> String {
    let index = catalog.load_icons().await;
    let mut matches = index.match_task(task);
    matches.truncate(MAX_ICONS);
    match &matches[..] {
        _ if index.sets.is_empty() => describe_missing_icons(catalog),
        [] => String::new(),
        _ => {
            let entries: Vec<String> =
                matches.iter().map(|(word, found)| format!("{word}: {}", found.icon.name)).collect();
            let icons: Vec<_> = matches.iter().map(|(_, found)| (found.set, found.icon)).collect();
            format!("{}. search_icons finds others.\n{}", entries.join("; "), render_icon_usage(&icons))
        }
    }
}

/// Returns an empty string if `content` is empty.
fn format_section(heading: &str, content: &str) -> String {
    let content = storybook_syntax::close_open_code_block(&truncate_text(content, MAX_SECTION_CHARS));
    if content.trim().is_empty() { String::new() } else { format!("**{heading}**\n{content}") }
}

impl Tool for GetTaskContext {
    const NAME: &str = "get_task_context";
    const DESCRIPTION: &str =
        "Call first. Describe the screen and its controls; get its components, props, tokens, icons and set-up.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        Box::pin(render_task_context(context, &self.task)).await
    }
}

async fn render_task_context(context: &Context, task: &str) -> Result<String> {
    let catalog = context.require_components()?;
    let task_match = catalog.select_task_components(task).await;
    let render_tokens = async { render_task_tokens(&catalog.load_tokens().await.tokens, task) };
    let (setup, tokens, icons, guidelines) = futures::join!(
        context.load_setup(catalog),
        OptionFuture::from((context.has_tool("list_tokens") && context.has_tool("get_token")).then_some(render_tokens)),
        OptionFuture::from(context.has_tool("search_icons").then(|| render_task_icons(catalog, task))),
        OptionFuture::from(context.has_tool("get_guidelines").then(|| render_task_guidelines(
            catalog,
            task,
            &task_match
        ))),
    );
    let mut selections = select_forms(&task_match, setup.required_provider.or(setup.optional_provider));
    selections.retain(|_| context.has_tool("get_component"));
    let LoadedComponents { references, tags, mut load_errors } = load_selections(context, &selections).await;
    let other_names = context.has_tool("list_components").then(|| render_other_names(catalog, &task_match, &tags));
    load_errors.extend(catalog.get_load_errors());
    let mut blocks = vec![
        format_section("Components for the task", &render_concepts(&task_match, &tags)),
        format_section("Set-up", &render_setup(&setup)),
        format_section("Icons", &icons.unwrap_or_default()),
        format_section("Tokens (list_tokens has all)", &tokens.unwrap_or_default()),
        format_section("Guidelines", &guidelines.unwrap_or_default()),
        format_section("Other components, for get_component", &other_names.unwrap_or_default()),
    ];
    let remaining_chars = MAX_RESPONSE_CHARS.saturating_sub(blocks.iter().map(|block| block.len() + 2).sum());
    blocks.push(render_references(&references, task, TARGET_SECTIONS_CHARS, remaining_chars));
    Ok(build_response(blocks, &load_errors, ""))
}
