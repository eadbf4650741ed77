//! The lean `list_components` tool.

use std::collections::HashSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_catalog::Catalog;
use storybook_model::error::Result;
use storybook_model::{Component, StoryGroup, normalize_name};

use super::build_response;
use crate::features::demos::is_demo;
use crate::render::markdown;
use crate::render::parts::{get_tag, list_parts};
use crate::render::text::{MAX_NAMES, describe_component, format_name_list, summarize_sentence, summarize_text};
use crate::tools::{Context, Tool};

const MAX_SUMMARY_CHARS: usize = 100;
const MAX_MATCHES: usize = 10;

fn list_part_names(component: &Component) -> impl Iterator<Item = &str> {
    list_parts(component).into_iter().map(get_tag)
}

#[derive(Deserialize, JsonSchema)]
pub struct ListComponents {
    #[schemars(length(max = 2000))]
    query: Option<String>,
}

impl Tool for ListComponents {
    const NAME: &str = "list_components";
    const DESCRIPTION: &str = "The components that exist. Use these, do not rebuild them.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let catalog = context.require_components()?;
        let (mut groups, mut overflow_line) = (catalog.load_all_story_groups().await, None);
        if let Some(query) = self.query.as_deref().filter(|query| !query.trim().is_empty()) {
            (groups, overflow_line) = filter_by_query(catalog, &groups, query).await?;
        }
        // Titles that resolve to one declaration share a line.
        let mut seen_identities = HashSet::new();
        groups.retain(|group| group.component.identity.clone().is_none_or(|identity| seen_identities.insert(identity)));
        let icons_line = extract_icon_set(&mut groups);
        let demos: Vec<_> = groups.extract_if(.., |group| is_demo(group)).collect();
        let demos_line = format_name_list("Demos, which are not components", demos.iter().map(|group| group.name()));
        let undocumented_line = extract_undocumented(&mut groups);
        let ambiguous_names = StoryGroup::find_duplicate_names(&groups);
        let mut lines: Vec<String> =
            groups.iter().map(|group| format_component_line(group, &ambiguous_names)).collect();
        lines.extend([icons_line, demos_line, undocumented_line, overflow_line].into_iter().flatten());
        let text = if lines.is_empty() { "No component matches.".into() } else { lines.join("\n") };
        Ok(build_response([text], &catalog.get_load_errors(), "Pass a query."))
    }
}

/// Returns up to `MAX_MATCHES` groups by relevance, and a line that lists the other groups whose name contains `query`.
async fn filter_by_query(
    catalog: &Catalog,
    groups: &[Arc<StoryGroup>],
    query: &str,
) -> Result<(Vec<Arc<StoryGroup>>, Option<String>)> {
    let (titles, normalized_query) = (catalog.search_titles(query).await?, normalize_name(query));
    let search_matches = titles.iter().filter_map(|title| groups.iter().find(|group| group.title == *title));
    let name_matches = groups
        .iter()
        .filter(|group| normalized_query.len() > 2 && normalize_name(group.display_name()).contains(&normalized_query));
    let mut seen_titles = HashSet::new();
    let mut matches =
        search_matches.take(MAX_MATCHES).chain(name_matches).filter(|group| seen_titles.insert(&group.title));
    let top_matches = matches.by_ref().take(MAX_MATCHES).cloned().collect();
    Ok((top_matches, format_name_list("More name matches", matches.map(|group| group.display_name()))))
}

/// If `groups` has more than `MAX_NAMES` storyless icons, removes them and returns one line that lists them.
fn extract_icon_set(groups: &mut Vec<Arc<StoryGroup>>) -> Option<String> {
    let is_icon = |group: &StoryGroup| {
        let name = group.display_name();
        group.stories.is_empty() && (name.starts_with("Icon") || name.ends_with("Icon")) && !name.contains("Button")
    };
    let is_icon_set = groups.iter().filter(|group| is_icon(group)).count() > MAX_NAMES;
    let icons: Vec<_> = groups.extract_if(.., |group| is_icon_set && is_icon(group)).collect();
    format_name_list("Icons (search with query)", icons.iter().map(|group| group.display_name()))
}

/// If any group has an import, removes the groups with neither an import nor types and returns one line that lists
/// them. These are typically application components or sample pages.
fn extract_undocumented(groups: &mut Vec<Arc<StoryGroup>>) -> Option<String> {
    let has_imports = groups.iter().any(|group| group.component.import.is_some());
    let is_undocumented = |component: &Component| component.import.is_none() && !component.has_typed_props();
    let removed: Vec<_> = groups.extract_if(.., |group| has_imports && is_undocumented(&group.component)).collect();
    format_name_list(
        "These have stories, but no known import or types",
        removed.iter().map(|group| group.display_name()),
    )
}

fn format_component_line(group: &StoryGroup, ambiguous_names: &HashSet<&str>) -> String {
    let (component, name) = (&group.component, group.display_name());
    let title = ambiguous_names.contains(name).then(|| format!("({})", group.title));
    let deprecation = component
        .deprecated
        .as_deref()
        .map(|note| summarize_text(&markdown::format_deprecation(note), MAX_SUMMARY_CHARS));
    let description = describe_component(component).map(|text| summarize_sentence(&text, MAX_SUMMARY_CHARS));
    let short_part_names = list_part_names(component)
        .map(|part| part.strip_prefix(name).filter(|suffix| suffix.starts_with('.')).unwrap_or(part));
    let details: Vec<String> =
        [title, deprecation, description, format_name_list("Parts", short_part_names)].into_iter().flatten().collect();
    if details.is_empty() { format!("- {name}") } else { format!("- {name}: {}", details.join(" ")) }
}
