//! The `list_stories`, `get_story`, `get_story_section` and `get_story_metadata` tools.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use storybook_catalog::Catalog;
use storybook_catalog::read::Capability;
use storybook_model::error::{ErrorCode, Result};
use storybook_model::{Args, Article, Entry, EntryKind, Page, Section};

use super::config::truncate_args;
use super::response::{ENTRY_BUDGET, ResponseFooter, SizeBudget, get_json_length, truncate_encoded, truncate_text};
use super::{Context, Tool};
use crate::render::markdown;

const DEFAULT_LIMIT: usize = 50;
/// Half of the budget, because a response contains the page twice: in `content` and in `sections`.
const DEFAULT_CONTENT_CHARS: usize = ENTRY_BUDGET / 2;
const MAX_DESCRIPTION_CHARS: usize = 1000;

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    storybook_type: Option<EntryKind>,
    import_path: Option<String>,
    component_path: Option<String>,
    #[serde(flatten)]
    article_metadata: Args,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct StoryHeader {
    id: String,
    title: String,
    slug: Option<String>,
    description: Option<String>,
    category: Option<String>,
    tags: Vec<String>,
    url: Option<String>,
    created_at: Option<String>,
    updated_at: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct StoryResponse {
    #[serde(flatten)]
    header: StoryHeader,
    sections: Vec<SectionResponse>,
    metadata: Metadata,
    content: Option<String>,
    #[serde(flatten)]
    footer: ResponseFooter,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SectionResponse {
    id: String,
    story_id: String,
    title: String,
    content: String,
    order: usize,
}

pub fn get_category(title: &str) -> &str {
    title.split('/').next().unwrap_or(title).trim()
}

/// Whether `category` is a prefix of `title`, ignoring case and whitespace around segments. `None` matches all titles.
pub fn is_in_category(title: &str, category: Option<&str>) -> bool {
    let normalize_segments = |path: &str| {
        path.split('/').map(|part| part.trim().to_lowercase()).filter(|part| !part.is_empty()).collect::<Vec<_>>()
    };
    category.is_none_or(|category| {
        let (title, category) = (normalize_segments(title).join("/"), normalize_segments(category).join("/"));
        title.starts_with(&category)
    })
}

/// Whether every word of `query` occurs in `texts`, ignoring case. `None` always matches.
pub fn matches_query<'a>(texts: impl IntoIterator<Item = &'a str>, query: Option<&str>) -> bool {
    query.is_none_or(|query| {
        let text = texts.into_iter().collect::<Vec<_>>().join(" ").to_lowercase();
        query.to_lowercase().split_whitespace().all(|word| text.contains(word))
    })
}

fn build_story_summary(entry: &Entry) -> StoryResponse {
    let article = entry
        .article
        .as_deref()
        .cloned()
        .unwrap_or_else(|| Article { slug: Some(entry.id.clone()), ..Article::default() });
    StoryResponse {
        header: StoryHeader {
            id: entry.id.clone(),
            title: entry.format_full_title(),
            slug: article.slug,
            description: article.description.map(|text| truncate_text(&text, MAX_DESCRIPTION_CHARS)),
            category: entry.category().map(str::to_owned),
            tags: entry.tags.clone(),
            url: entry.url.clone(),
            created_at: article.created_at,
            updated_at: article.updated_at,
        },
        sections: Vec::new(),
        metadata: Metadata {
            storybook_type: entry.article.is_none().then_some(entry.kind),
            import_path: entry.import_path.clone(),
            component_path: entry.component_path.clone(),
            article_metadata: truncate_args(&article.metadata, MAX_DESCRIPTION_CHARS),
        },
        content: None,
        footer: ResponseFooter::default(),
    }
}

fn build_section_response(entry: &Entry, section: &Section, content: String) -> SectionResponse {
    SectionResponse {
        id: section.id.clone(),
        story_id: entry.id.clone(),
        title: section.title.clone(),
        content,
        order: section.order,
    }
}

/// Renders `entry` as Markdown: an authored page, an autodocs page or a single story.
pub async fn render_entry_page(catalog: &Catalog, entry: &Entry) -> Result<Arc<Page>> {
    if entry.is_authored_page() {
        return catalog.load_authored_page(entry).await;
    }
    let group = catalog.try_load_story_group(&catalog.get_key(&entry.title)).await?;
    let content = match group.stories.iter().find(|story| story.id == entry.id) {
        Some(story) => markdown::render_story(&group, story),
        None => markdown::render_component(
            &group,
            catalog.resolve_import_statement(&group, &group.component).await.as_deref(),
            usize::MAX,
        ),
    };
    Ok(Arc::new(Page::from_markdown(&entry.name, content)))
}

async fn load_story_details(catalog: &Catalog, entry: &Entry) -> StoryResponse {
    let mut response = build_story_summary(entry);
    if !entry.is_authored_page() {
        let group = catalog.load_story_group(&catalog.get_key(&entry.title)).await;
        let story_description =
            group.stories.iter().find(|story| story.id == entry.id).and_then(|story| story.description.as_ref());
        let component_description = group.component.description.as_ref().filter(|_| entry.kind == EntryKind::Docs);
        response.header.description =
            story_description.or(component_description).map(|text| truncate_text(text, MAX_DESCRIPTION_CHARS));
        response.footer = ResponseFooter::default().with_load_errors(&group.load_errors);
    }
    response
}

#[derive(Deserialize, JsonSchema)]
pub struct ListStories {
    /// Search terms. Each must occur in the title, name, id or a tag.
    query: Option<String>,
    /// A title prefix, such as "Components" or "Components/Forms".
    category: Option<String>,
    /// Tags that must all be present.
    tags: Option<Vec<String>>,
    /// Default 50.
    #[schemars(range(min = 1, max = 200))]
    limit: Option<usize>,
    offset: Option<usize>,
}

impl Tool for ListStories {
    const NAME: &str = "list_stories";
    const DESCRIPTION: &str = "List stories and docs pages, without their content. If the result has `limit` entries, increase offset for the next page.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let matches_filters = |entry: &&Entry| {
            let texts = [&entry.title, &entry.name, &entry.id]
                .into_iter()
                .chain(&entry.tags)
                .chain(entry.article.iter().flat_map(|article| &article.description))
                .map(String::as_str);
            let category_path =
                if entry.article.is_some() { entry.category().unwrap_or_default() } else { &entry.title };
            let has_tag = |tag: &String| entry.tags.iter().any(|entry_tag| entry_tag.eq_ignore_ascii_case(tag));
            is_in_category(category_path, self.category.as_deref())
                && matches_query(texts, self.query.as_deref())
                && self.tags.iter().flatten().all(has_tag)
        };
        let page = context
            .get_catalog()?
            .require_capability(Capability::Listing)?
            .entries()
            .filter(matches_filters)
            .skip(self.offset.unwrap_or(0))
            .take(self.limit.unwrap_or(DEFAULT_LIMIT));
        Ok(page.map(build_story_summary).collect::<Vec<_>>())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetStory {
    #[schemars(length(min = 1))]
    story_id: String,
    /// Maximum content length in characters.
    #[schemars(range(min = 100, max = 100_000))]
    max_content_length: Option<usize>,
}

impl Tool for GetStory {
    const NAME: &str = "get_story";
    const DESCRIPTION: &str = "Read one story or docs page as Markdown, with its sections.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let catalog = context.get_catalog()?;
        let entry = &catalog.resolve_entry(&self.story_id).await?;
        let page = render_entry_page(catalog, entry).await?;
        let limit = self.max_content_length.unwrap_or(DEFAULT_CONTENT_CHARS);
        let truncate_content = |text: &str| {
            if limit > DEFAULT_CONTENT_CHARS {
                truncate_text(text, limit)
            } else {
                truncate_encoded(&truncate_text(text, limit), DEFAULT_CONTENT_CHARS)
            }
        };
        let content = truncate_content(&page.content);
        // A section that exceeds the budget keeps its id and title, so that the caller can pass them to get_story_section.
        let mut remaining_chars = 2 * limit.max(DEFAULT_CONTENT_CHARS);
        let mut sections = SizeBudget::new(remaining_chars * 7 / 8).take_entries(
            page.sections.iter().map(|page_section| build_section_response(entry, page_section, "…".into())),
        );
        remaining_chars = remaining_chars.saturating_sub(get_json_length(&sections));
        let content = if limit > DEFAULT_CONTENT_CHARS { content } else { truncate_encoded(&content, remaining_chars) };
        remaining_chars = remaining_chars.saturating_sub(get_json_length(&content));
        for (response, page_section) in sections.iter_mut().zip(&page.sections) {
            let text = truncate_content(&page_section.content);
            if let Some(remainder) = remaining_chars.checked_sub(get_json_length(&text)) {
                (response.content, remaining_chars) = (text, remainder);
            }
        }
        let is_truncated = content != page.content
            || sections.len() < page.sections.len()
            || sections.iter().any(|page_section| page_section.content == "…");
        let mut response = load_story_details(catalog, entry).await;
        response.footer = response.footer.with_note(
            is_truncated.then_some("The content is truncated. Increase maxContentLength, or use get_story_section."),
        );
        Ok(StoryResponse { content: Some(content), sections, ..response })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetStorySection {
    #[schemars(length(min = 1))]
    story_id: String,
    /// A section id from the response of get_story.
    #[schemars(length(min = 1))]
    section_id: String,
}

impl Tool for GetStorySection {
    const NAME: &str = "get_story_section";
    const DESCRIPTION: &str = "Read one section of a docs page.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let catalog = context.get_catalog()?;
        let entry = &catalog.resolve_entry(&self.story_id).await?;
        let page = render_entry_page(catalog, entry).await?;
        let find_section_index = |predicate: &dyn Fn(&Section) -> bool| page.sections.iter().position(predicate);
        let section_index = find_section_index(&|page_section| page_section.id == self.section_id)
            .or_else(|| find_section_index(&|page_section| page_section.title.eq_ignore_ascii_case(&self.section_id)));
        let Some(order) = section_index else {
            let ids = page.sections.iter().map(|page_section| page_section.id.as_str()).collect::<Vec<_>>().join(", ");
            return Err(ErrorCode::NotFound
                .error(format!("{} has no section \"{}\". Available sections: {ids}", entry.id, self.section_id)));
        };
        Ok(build_section_response(
            entry,
            &page.sections[order],
            truncate_encoded(&page.sections[order].content, ENTRY_BUDGET),
        ))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetStoryMetadata {
    #[schemars(length(min = 1))]
    story_id: String,
}

#[derive(Serialize, JsonSchema)]
struct MetadataResponse {
    #[serde(flatten)]
    header: StoryHeader,
    extra: Metadata,
}

impl Tool for GetStoryMetadata {
    const NAME: &str = "get_story_metadata";
    const DESCRIPTION: &str = "A story's title, tags, URL and source files, without its content.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let catalog = context.get_catalog()?;
        let story = load_story_details(catalog, &catalog.resolve_entry(&self.story_id).await?).await;
        Ok(MetadataResponse { header: story.header, extra: story.metadata })
    }
}
