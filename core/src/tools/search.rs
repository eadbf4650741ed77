//! The `search_stories` and `get_story_context` tools.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use storybook_catalog::search::extract_excerpt;
use storybook_catalog::task::count_mentioned_concepts;
use storybook_model::SearchHit;
use storybook_model::error::Result;

use super::response::{ENTRY_BUDGET, ResponseFooter, SizeBudget, get_json_length, truncate_text};
use super::stories::render_entry_page;
use super::summary::{ComponentSummary, DEFAULT_DESCRIPTION_CHARS, load_task_groups, summarize_groups};
use super::task_summary::{TaskSummary, summarize_task};
use super::{Context, Tool};

const MAX_SNIPPET_CHARS: usize = 200;
const MAX_TITLE_CHARS: usize = 500;
const MAX_CONTENT_CHARS: usize = 4000;
const MAX_COMPONENTS_CHARS: usize = 8000;
const MIN_SCREEN_CONCEPTS: usize = 2;

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SearchResult {
    story_id: String,
    story_title: String,
    section_id: Option<String>,
    section_title: Option<String>,
    snippet: Option<String>,
    content: Option<String>,
    score: f64,
}

impl From<SearchHit> for SearchResult {
    fn from(SearchHit { story_id, story_title, section_id, section_title, score, .. }: SearchHit) -> Self {
        let section_title = section_title.map(|title| truncate_text(&title, MAX_TITLE_CHARS));
        Self { story_id, story_title, section_id, section_title, snippet: None, content: None, score }
    }
}

/// Present if the query describes a screen.
#[derive(Serialize, JsonSchema)]
struct ScreenContext {
    components: Vec<ComponentSummary>,
    #[serde(flatten)]
    task: TaskSummary,
}

/// Returns `None` unless `query` mentions at least `MIN_SCREEN_CONCEPTS` UI concepts.
async fn load_screen_context(context: &Context, query: &str) -> Option<ScreenContext> {
    let catalog = context.require_components().ok().filter(|_| context.has_tool("get_catalog_summary"))?;
    (count_mentioned_concepts(query) >= MIN_SCREEN_CONCEPTS).then_some(())?;
    let task_match = catalog.select_task_components(query).await;
    let (groups, task) =
        futures::join!(load_task_groups(catalog, &task_match), summarize_task(context, catalog, query, &task_match));
    let summaries = summarize_groups(catalog, &groups, DEFAULT_DESCRIPTION_CHARS).await;
    Some(ScreenContext { components: SizeBudget::new(MAX_COMPONENTS_CHARS).take_entries(summaries), task })
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct SearchResponse {
    query: Option<String>,
    results: Vec<SearchResult>,
    #[serde(flatten)]
    screen: Option<ScreenContext>,
    #[serde(flatten)]
    footer: ResponseFooter,
}

impl SearchResponse {
    fn from_results(query: Option<String>, all_results: Vec<SearchResult>, screen: Option<ScreenContext>) -> Self {
        let max_chars = ENTRY_BUDGET.saturating_sub(get_json_length(&screen));
        let (total, results) = (all_results.len(), SizeBudget::new(max_chars).take_entries(all_results));
        let note = (results.len() < total).then(|| {
            format!("{} lower-ranked results exceed the size limit. Narrow the query.", total - results.len())
        });
        Self { query, results, screen, footer: ResponseFooter::default().with_note(note) }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SearchStories {
    /// A component name or a natural-language description of the task.
    #[schemars(length(min = 1, max = 2000))]
    query: String,
    /// Default 20.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
}

impl Tool for SearchStories {
    const NAME: &str = "search_stories";
    const DESCRIPTION: &str =
        "Find components, stories and docs sections by relevance. Matches common synonyms and tolerates typos.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let hits = context.get_catalog()?.search(&self.query, self.limit.unwrap_or(20), None).await?;
        let build_result = |hit: SearchHit| {
            let snippet = if hit.text.trim().is_empty() {
                hit.story_title.clone()
            } else {
                extract_excerpt(&storybook_syntax::collapse_whitespace(&hit.text), &self.query, MAX_SNIPPET_CHARS)
            };
            SearchResult { snippet: Some(truncate_text(&snippet, MAX_SNIPPET_CHARS)), ..hit.into() }
        };
        Ok(SearchResponse::from_results(None, hits.into_iter().map(build_result).collect(), None))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetStoryContext {
    #[schemars(length(min = 1, max = 2000))]
    query: String,
    /// Restricts the search to this docs page, or to this story's component.
    story_id: Option<String>,
    /// Default 5.
    #[schemars(range(min = 1, max = 20))]
    max_results: Option<usize>,
}

impl Tool for GetStoryContext {
    const NAME: &str = "get_story_context";
    const DESCRIPTION: &str = "The docs passages most relevant to a query, with their text. For a screen, also its components, icons and set-up.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let catalog = context.get_catalog()?;
        let scope = match &self.story_id {
            Some(id) => Some(catalog.resolve_entry(id).await?),
            None => None,
        };
        let mut results = Vec::new();
        for hit in catalog.search(&self.query, self.max_results.unwrap_or(5), scope.as_ref()).await? {
            let page = async { render_entry_page(catalog, &catalog.resolve_entry(&hit.story_id).await?).await }
                .await
                .unwrap_or_default();
            let section = page.sections.iter().find(|section| hit.section_id.as_ref() == Some(&section.id));
            let content = section.map_or(&page.content, |section| &section.content);
            let text = if content.is_empty() { &hit.text } else { content };
            let passage = truncate_text(&extract_excerpt(text, &self.query, MAX_CONTENT_CHARS), MAX_CONTENT_CHARS);
            results.push(SearchResult { content: Some(passage), ..hit.into() });
        }
        let screen = if scope.is_none() { Box::pin(load_screen_context(context, &self.query)).await } else { None };
        Ok(SearchResponse::from_results(Some(self.query), results, screen))
    }
}
