//! The `list_components` and `get_component` tools.

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use storybook_catalog::Catalog;
use storybook_model::error::Result;
use storybook_model::{Entry, EntryKind, get_last_segment};

use super::response::{ENTRY_BUDGET, ResponseFooter, SizeBudget, truncate_encoded, truncate_text};
use super::stories::{get_category, is_in_category, matches_query, render_entry_page};
use super::{Context, Tool};

const DEFAULT_LIMIT: usize = 100;
const DEFAULT_OVERVIEW_CHARS: usize = 12_000;
const MAX_LIST_CHARS: usize = 7000;

#[derive(Serialize, JsonSchema)]
struct ComponentHeader<'a> {
    path: &'a str,
    name: &'a str,
    category: &'a str,
    tags: Vec<&'a str>,
}

fn build_header<'a>(catalog: &'a Catalog, title: &'a str) -> ComponentHeader<'a> {
    let tags: IndexSet<&str> =
        catalog.list_entries_for(title).flat_map(|entry| &entry.tags).map(String::as_str).collect();
    ComponentHeader {
        path: title,
        name: get_last_segment(title),
        category: get_category(title),
        tags: tags.into_iter().collect(),
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListComponents {
    /// Search terms. Each must occur in the title, a story name or a tag.
    query: Option<String>,
    /// A title prefix.
    category: Option<String>,
    /// Default 100.
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    offset: Option<usize>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ComponentListItem<'a> {
    #[serde(flatten)]
    header: ComponentHeader<'a>,
    variant_count: usize,
    variant_names: Vec<&'a str>,
    overview_story_id: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct ComponentList<'a> {
    components: Vec<ComponentListItem<'a>>,
    #[serde(flatten)]
    footer: ResponseFooter,
}

impl Tool for ListComponents {
    const NAME: &str = "list_components";
    const DESCRIPTION: &str = "List the components by title, with the names of their stories.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let catalog = context.require_components()?;
        let mut titles = catalog.list_titles();
        titles.retain(|title| {
            let texts = catalog
                .list_entries_for(title)
                .flat_map(|entry| entry.tags.iter().chain([&entry.name]))
                .map(String::as_str);
            is_in_category(title, self.category.as_deref())
                && matches_query(texts.chain([*title]), self.query.as_deref())
        });
        let offset = self.offset.unwrap_or(0);
        let items =
            titles.iter().skip(offset).take(self.limit.unwrap_or(DEFAULT_LIMIT)).map(|title| ComponentListItem {
                header: build_header(catalog, title),
                variant_count: catalog.list_stories_for(title).count(),
                variant_names: SizeBudget::new(MAX_LIST_CHARS)
                    .take_entries(catalog.list_stories_for(title).map(|story| story.name.as_str())),
                overview_story_id: catalog.find_overview_entry(title).map(|entry| entry.id.as_str()),
            });
        let components = SizeBudget::new(ENTRY_BUDGET).take_entries(items);
        Ok(ComponentList {
            footer: ResponseFooter::for_page(offset.saturating_add(components.len()), titles.len())
                .with_load_errors(&catalog.get_load_errors()),
            components,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetComponent {
    /// A title, its last segment, a tag or an id.
    #[schemars(length(min = 1))]
    component: String,
    /// Default true.
    include_overview_content: Option<bool>,
    /// Default 12,000 characters.
    #[schemars(range(min = 100, max = 100_000))]
    max_content_length: Option<usize>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct ComponentDetails<'a> {
    #[serde(flatten)]
    header: ComponentHeader<'a>,
    overview: Option<Overview<'a>>,
    variants: Vec<Variant<'a>>,
    #[serde(flatten)]
    footer: ResponseFooter,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Overview<'a> {
    story_id: &'a str,
    content: Option<String>,
    sections: Vec<SectionHeading>,
}

#[derive(Serialize, JsonSchema)]
struct SectionHeading {
    id: String,
    title: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Variant<'a> {
    story_id: &'a str,
    name: &'a str,
    r#type: EntryKind,
}

impl Tool for GetComponent {
    const NAME: &str = "get_component";
    const DESCRIPTION: &str = "A component's docs page and its stories. For its props, use get_component_config.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let catalog = context.require_components()?;
        let title = catalog.get_title(catalog.resolve_component(&self.component).await?);
        let (page_entry, mut overview) = (catalog.find_overview_entry(title), None);
        if let Some(entry) = page_entry {
            let page = render_entry_page(catalog, entry).await?;
            let truncate_content = || {
                self.max_content_length.map_or_else(
                    || truncate_encoded(&page.content, DEFAULT_OVERVIEW_CHARS),
                    |limit| truncate_text(&page.content, limit),
                )
            };
            let sections = page
                .sections
                .iter()
                .map(|section| SectionHeading { id: section.id.clone(), title: section.title.clone() });
            let content = self.include_overview_content.unwrap_or(true).then(truncate_content);
            overview = Some(Overview {
                story_id: &entry.id,
                content,
                sections: SizeBudget::new(MAX_LIST_CHARS).take_entries(sections),
            });
        }
        let variant_entries: Vec<&Entry> =
            catalog.list_entries_for(title).filter(|entry| page_entry.is_none_or(|page| page.id != entry.id)).collect();
        let variants =
            variant_entries.iter().map(|entry| Variant { story_id: &entry.id, name: &entry.name, r#type: entry.kind });
        let variants = SizeBudget::new(2 * MAX_LIST_CHARS).take_entries(variants);
        let note = (variants.len() < variant_entries.len())
            .then_some("The variants are truncated. Call list_stories with the component's title as category.");
        Ok(ComponentDetails {
            header: build_header(catalog, title),
            overview,
            variants,
            footer: ResponseFooter::default().with_note(note),
        })
    }
}
