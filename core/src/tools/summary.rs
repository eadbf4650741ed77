//! The `get_catalog_summary` tool: one compact entry for each component.

use std::sync::Arc;

use futures::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_catalog::Catalog;
use storybook_catalog::task::TaskMatch;
use storybook_model::error::Result;
use storybook_model::{Component, Prop, SortExt, StoryGroup, format_unquoted, is_global_attribute};

use super::response::{ENTRY_BUDGET, ResponseFooter, SizeBudget, get_json_length, truncate_text};
use super::stories::is_in_category;
use super::task_summary::{TaskSummary, summarize_task};
use super::{Context, Tool};
use crate::render::text::describe_component;

pub const DEFAULT_DESCRIPTION_CHARS: usize = 120;
const MAX_KEY_PROPS: usize = 6;
const MAX_VALUES: usize = 8;
const MAX_PROP_CHARS: usize = 160;
const MAX_TYPE_CHARS: usize = 40;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetCatalogSummary {
    /// A title prefix.
    category: Option<String>,
    /// Default 120 characters.
    #[schemars(range(max = 10_000))]
    max_description_length: Option<usize>,
    offset: Option<usize>,
    /// A description of a screen. Returns only its components, with icons and set-up.
    #[schemars(length(min = 1, max = 2000))]
    task: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ComponentSummary {
    name: String,
    /// The title. Present only if `name` is ambiguous.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    import: String,
    description: String,
    key_props: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct CatalogSummary {
    components: Vec<ComponentSummary>,
    #[serde(flatten)]
    task: TaskSummary,
    #[serde(flatten)]
    footer: ResponseFooter,
}

fn format_key_prop(prop: &Prop) -> String {
    let values = prop.get_suggested_values();
    let mut value_texts: Vec<String> = values.iter().take(MAX_VALUES).map(|value| format_unquoted(value)).collect();
    value_texts.extend((values.len() > MAX_VALUES).then(|| "…".to_owned()));
    let r#type = prop.r#type.as_ref().map_or("unknown", |prop_type| prop_type.text.trim_end_matches(" | undefined"));
    let type_text = if value_texts.is_empty() {
        truncate_text(r#type, MAX_TYPE_CHARS)
    } else {
        truncate_text(&value_texts.join("|"), MAX_PROP_CHARS)
    };
    format!("{}: {type_text}{}", prop.name, if prop.is_required() { " (required)" } else { "" })
}

/// Formats the most relevant props: required props first, then props with enumerated values.
fn format_key_props(component: &Component) -> Vec<String> {
    let mut props: Vec<&Prop> =
        component.visible_props().filter(|prop| prop.kind.is_none() && prop.deprecated.is_none()).collect();
    props.retain(|prop| {
        prop.origin.is_from_code()
            || prop.is_required()
            || !prop.get_suggested_values().is_empty()
            || !is_global_attribute(&prop.name)
    });
    props.stable_sort_by_key(|prop| {
        (!prop.is_required(), prop.get_suggested_values().is_empty(), is_global_attribute(&prop.name))
    });
    let required_count = props.iter().filter(|prop| prop.is_required()).count();
    props.into_iter().take(required_count.clamp(MAX_KEY_PROPS, 4 * MAX_KEY_PROPS)).map(format_key_prop).collect()
}

fn build_summary(name: &str, component: &Component, import: Option<String>, max_chars: usize) -> ComponentSummary {
    let text = crate::render::markdown::format_notes(&component.deprecated, &describe_component(component));
    let text = storybook_syntax::collapse_whitespace(&text.collect::<Vec<_>>().join(" "));
    ComponentSummary {
        name: name.to_owned(),
        path: None,
        import: import.unwrap_or_else(|| "unknown".into()),
        description: truncate_text(&text, max_chars),
        key_props: format_key_props(component),
        source: None,
    }
}

/// `max_chars` limits each description.
pub async fn summarize_groups(
    catalog: &Catalog,
    groups: &[Arc<StoryGroup>],
    max_chars: usize,
) -> Vec<ComponentSummary> {
    let (mut summaries, ambiguous_names) = (Vec::new(), StoryGroup::find_duplicate_names(groups));
    for group in groups {
        let import = catalog.resolve_import_statement(group, &group.component).await;
        summaries.push(ComponentSummary {
            path: ambiguous_names.contains(group.display_name()).then(|| group.title.clone()),
            ..build_summary(group.display_name(), &group.component, import, max_chars)
        });
    }
    summaries
}

/// One group for each component that `task_match` selects.
pub async fn load_task_groups(catalog: &Catalog, task_match: &TaskMatch<'_>) -> Vec<Arc<StoryGroup>> {
    let loads = task_match.list_components().into_iter().map(async |component| {
        let requested = catalog.load_component_of(&component.key, &component.name).await;
        if let Ok(requested) = requested {
            requested.to_group()
        } else {
            catalog.load_story_group(&component.key).await
        }
    });
    join_all(loads.collect::<Vec<_>>()).await
}

impl Tool for GetCatalogSummary {
    const NAME: &str = "get_catalog_summary";
    const DESCRIPTION: &str =
        "Every component in one line each: import, purpose and key props. Call this before you build any UI.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let catalog = context.require_components()?;
        let (mut groups, task) = match &self.task {
            Some(task) => {
                let task_match = catalog.select_task_components(task).await;
                futures::join!(
                    load_task_groups(catalog, &task_match),
                    summarize_task(context, catalog, task, &task_match)
                )
            }
            None => {
                let mut keys = catalog.list_keys();
                keys.retain(|key| is_in_category(catalog.get_title(key), self.category.as_deref()));
                (catalog.load_story_groups(&keys).await, TaskSummary::default())
            }
        };
        groups.retain(|group| is_in_category(&group.title, self.category.as_deref()));
        let (pending, memory_error) = context.read_pending_or_error().await;
        let max_chars = self.max_description_length.unwrap_or(DEFAULT_DESCRIPTION_CHARS);
        let mut summaries = summarize_groups(catalog, &groups, max_chars).await;
        // A pending component has no title, so it is in no category.
        let pending = pending.iter().filter(|_| self.category.is_none());
        summaries.extend(pending.map(|entry| ComponentSummary {
            source: Some("pending"),
            ..build_summary(&entry.name, &entry.to_component(), Some(entry.import.clone()), max_chars)
        }));
        let (offset, total) = (self.offset.unwrap_or(0), summaries.len());
        let components = SizeBudget::new(ENTRY_BUDGET.saturating_sub(get_json_length(&task)))
            .take_entries(summaries.into_iter().skip(offset));
        let footer = ResponseFooter::for_page(offset.saturating_add(components.len()), total);
        Ok(CatalogSummary {
            components,
            task,
            footer: footer.with_load_errors(
                memory_error
                    .iter()
                    .chain(&catalog.get_load_errors())
                    .chain(groups.iter().flat_map(|group| &group.load_errors)),
            ),
        })
    }
}
