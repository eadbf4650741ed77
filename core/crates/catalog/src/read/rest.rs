//! Reader for a REST API that serves articles instead of a Storybook build.

use std::future::ready;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::future::BoxFuture;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value as Json;
use storybook_io::{Http, Memo, boxed, decode_text, redact_url};
use storybook_model::error::{Error, ErrorCode, Result};
use storybook_model::{Article, Entry, EntryKind, Page, SearchHit, Section, SortExt, SourceInfo};
use storybook_settings::Endpoints;
use url::Url;

use super::built::get_base_url;
use super::{Capability, Reader};

const PATH_SEGMENT_ENCODE_SET: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub struct RestReader {
    http: Arc<Http>,
    base: Url,
    endpoints: Endpoints,
    entries: Vec<Entry>,
    raw_articles: Vec<Json>,
    article_cache: Memo<String, Result<Option<Arc<Json>>>>,
    has_failed_request: AtomicBool,
    /// Set if the list request failed. Individual stories can still be fetched.
    list_error: Option<Error>,
}

/// Returns the first non-null value among the `|`-separated `keys`, since field names vary between APIs.
fn find_field<'a>(json: &'a Json, keys: &str) -> Option<&'a Json> {
    keys.split('|').map(|key| &json[key]).find(|value| !value.is_null())
}

/// Returns the first string or number among the `|`-separated `keys`, as a string.
fn find_text_field(json: &Json, keys: &str) -> Option<String> {
    let values = keys.split('|').map(|key| &json[key]);
    values
        .into_iter()
        .find_map(|value| value.as_str().map(str::to_owned).or_else(|| value.as_number().map(ToString::to_string)))
}

fn find_items(json: &Json) -> Option<&Vec<Json>> {
    let envelope_fields = ["stories", "items", "data", "results"].map(|key| &json[key]);
    json.as_array().or_else(|| envelope_fields.into_iter().find_map(Json::as_array))
}

fn parse_entry(json: &Json) -> Option<Entry> {
    let id = find_text_field(json, "id|storyId|slug")?;
    let title = find_text_field(json, "title|name").unwrap_or_else(|| id.clone());
    let tags = find_field(json, "tags|labels").and_then(Json::as_array).into_iter().flatten();
    let article = Article {
        slug: find_text_field(json, "slug"),
        description: find_text_field(json, "description|summary"),
        category: find_text_field(json, "category|type"),
        created_at: find_text_field(json, "createdAt|created_at"),
        updated_at: find_text_field(json, "updatedAt|updated_at"),
        metadata: json["metadata"].as_object().cloned().unwrap_or_default(),
    };
    Some(Entry {
        id,
        name: title.clone(),
        title,
        kind: EntryKind::Docs,
        tags: tags.filter_map(|tag| tag.as_str().map(str::to_owned).or_else(|| find_text_field(tag, "name"))).collect(),
        url: find_text_field(json, "url|href"),
        article: Some(Box::new(article)),
        ..Entry::default()
    })
}

fn parse_page(title: &str, json: &Json) -> Page {
    let content = find_text_field(json, "content|body|markdown");
    let Some(raw_sections) = find_field(json, "sections|chapters|parts")
        .and_then(Json::as_array)
        .filter(|raw_sections| !raw_sections.is_empty())
    else {
        return Page::from_markdown(title, content.unwrap_or_default());
    };
    let parse_section = |(index, json): (usize, &Json)| Section {
        id: find_text_field(json, "id|sectionId|slug").unwrap_or_else(|| format!("section-{index}")),
        title: find_text_field(json, "title|name").unwrap_or_default(),
        content: find_text_field(json, "content|body|markdown|text|description").unwrap_or_default(),
        order: find_field(json, "order|index").and_then(Json::as_u64).map_or(index, |order| order as usize),
    };
    let mut sections: Vec<Section> = raw_sections.iter().enumerate().map(parse_section).collect();
    sections.stable_sort_by_key(|section| section.order);
    let join_sections = || {
        sections
            .iter()
            .map(|section| format!("## {}\n\n{}", section.title, section.content))
            .collect::<Vec<_>>()
            .join("\n\n")
    };
    Page { content: content.unwrap_or_else(join_sections), sections }
}

fn parse_hit(json: &Json) -> Option<SearchHit> {
    Some(SearchHit {
        title: String::new(),
        story_title: find_text_field(json, "storyTitle|title|name")
            .or_else(|| find_text_field(json, "storyId|id|slug"))?,
        story_id: find_text_field(json, "storyId|id|slug")?,
        section_id: find_text_field(json, "sectionId"),
        section_title: find_text_field(json, "sectionTitle"),
        text: find_text_field(json, "snippet|description|summary|content|body|markdown").unwrap_or_default(),
        score: json["score"].as_f64().unwrap_or(1.0),
    })
}

/// Removes a `story` or `data` envelope from `response`, and sets `id` on an article that has none.
fn unwrap_article(response: &Json, id: &str) -> Json {
    let payload = find_field(response, "story|data").filter(|_| parse_entry(response).is_none());
    let mut article = payload.unwrap_or(response).clone();
    if parse_entry(&article).is_none()
        && let Some(fields) = article.as_object_mut()
        && !fields.contains_key("error")
    {
        fields.insert("id".into(), id.into());
    }
    article
}

fn build_missing_endpoint_error(operation: &str, variable_name: &str) -> Error {
    ErrorCode::ConfigurationError
        .error(format!("REST mode has no endpoint to {operation}. Set {variable_name} or STORYBOOK_DISCOVERY_PATH"))
}

impl RestReader {
    #[boxed]
    pub async fn open(http: Arc<Http>, url: &Url, endpoints: Endpoints, is_refresh: bool) -> Result<Self> {
        let (entries, raw_articles, article_cache, has_failed_request) = Default::default();
        let mut reader = Self {
            http,
            base: get_base_url(url),
            endpoints,
            entries,
            raw_articles,
            article_cache,
            has_failed_request,
            list_error: None,
        };
        if let Some(path) = &reader.endpoints.list_stories {
            let list = match reader.fetch_list(&reader.resolve_url(path)?).await {
                // During a refresh, return the error instead, so that the cached list stays in use.
                Err(error) if error.code.is_outage() && reader.endpoints.get_story.is_some() && !is_refresh => {
                    return Ok(Self { list_error: Some(error), ..reader });
                }
                list => list?,
            };
            (reader.entries, reader.raw_articles) =
                list.into_iter().filter_map(|json| Some((parse_entry(&json)?, json))).unzip();
        }
        Ok(reader)
    }

    fn resolve_url(&self, path: &str) -> Result<Url> {
        self.base.join(path).map_err(|error| {
            ErrorCode::ConfigurationError.error(format!("REST endpoint is not a valid URL path: {error}"))
        })
    }

    async fn fetch_json(&self, url: &Url) -> Result<Json> {
        let body = self.http.get(url, None).await?.body;
        serde_json::from_str(&decode_text(&body))
            .map_err(|error| ErrorCode::InvalidResponse.error(format!("{} is not JSON: {error}", redact_url(url))))
    }

    async fn fetch_list(&self, url: &Url) -> Result<Vec<Json>> {
        let description = "is not an array and has no array under stories, items, data or results";
        find_items(&self.fetch_json(url).await?)
            .cloned()
            .ok_or_else(|| ErrorCode::InvalidResponse.error(format!("{} {description}", redact_url(url))))
    }

    /// Loads the article `id` from the `get_story` endpoint, falling back to the list. Results are memoized.
    async fn load_article(&self, id: &str) -> Result<Option<Arc<Json>>> {
        let load = async {
            if let Some(article) = self.fetch_article(id).await? {
                return Ok(Some(Arc::new(article)));
            }
            if let Some(error) = &self.list_error {
                return Err(error.clone());
            }
            let has_id = |json: &&Json| {
                ["id|storyId", "slug"].iter().any(|keys| find_text_field(json, keys).as_deref() == Some(id))
            };
            Ok(self.raw_articles.iter().find(has_id).cloned().map(Arc::new))
        };
        self.article_cache.get_or_compute(id.to_owned(), load).await
    }

    /// Returns `None` if the `get_story` endpoint is not configured or responds with 404.
    async fn fetch_article(&self, id: &str) -> Result<Option<Json>> {
        // An `id` such as `..` would traverse out of the endpoint's path.
        let is_only_dots = id.trim_matches('.').is_empty();
        let Some(template) = self.endpoints.get_story.as_ref().filter(|_| !is_only_dots) else { return Ok(None) };
        let encoded_id = utf8_percent_encode(id, PATH_SEGMENT_ENCODE_SET).to_string();
        let url = self.resolve_url(&template.replace("{storyId}", &encoded_id))?;
        match self.fetch_json(&url).await {
            Ok(json) => Ok(Some(unwrap_article(&json, id))),
            Err(error) if error.code == ErrorCode::NotFound => Ok(None),
            Err(error) => {
                self.has_failed_request.store(true, Ordering::Relaxed);
                Err(error)
            }
        }
    }
}

impl Reader for RestReader {
    fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn check_capability(&self, capability: Capability) -> Option<Error> {
        match capability {
            Capability::Listing => self
                .endpoints
                .list_stories
                .is_none()
                .then(|| build_missing_endpoint_error("list stories", "STORYBOOK_API_LIST_STORIES"))
                .or(self.list_error.clone()),
            Capability::Components => Some(
                ErrorCode::ConfigurationError
                    .error("this tool requires a built Storybook, but the source is a REST API"),
            ),
        }
    }

    fn find_entry<'a>(&'a self, id: &'a str) -> BoxFuture<'a, Result<Option<Entry>>> {
        Box::pin(async move {
            if self.endpoints.get_story.is_none() && self.endpoints.list_stories.is_none() {
                return Err(build_missing_endpoint_error("get a story", "STORYBOOK_API_GET_STORY"));
            }
            let Some(json) = self.load_article(id).await? else { return Ok(None) };
            let entry = parse_entry(&json).ok_or_else(|| {
                ErrorCode::InvalidResponse
                    .error(format!("the response for story {id} has no id, storyId or slug field"))
            })?;
            // `id` may be a slug, so also cache the article under its real id, which `load_page` uses.
            self.article_cache.get_or_compute(entry.id.clone(), ready(Ok(Some(json)))).await?;
            Ok(Some(entry))
        })
    }

    fn load_page<'a>(&'a self, entry: &'a Entry) -> BoxFuture<'a, Result<Page>> {
        Box::pin(async move {
            Ok(self.load_article(&entry.id).await?.map(|json| parse_page(&entry.title, &json)).unwrap_or_default())
        })
    }

    fn search_entries<'a>(&'a self, query: &'a str, limit: usize) -> BoxFuture<'a, Result<Option<Vec<SearchHit>>>> {
        Box::pin(async move {
            let Some(path) = &self.endpoints.search else { return Ok(None) };
            let mut url = self.resolve_url(path)?;
            url.query_pairs_mut().append_pair("q", query).append_pair("limit", &limit.to_string());
            let mut hits: Vec<SearchHit> =
                self.fetch_list(&url).await?.iter().filter_map(parse_hit).take(limit).collect();
            let max_score = hits.iter().map(|hit| hit.score).fold(1.0, f64::max);
            hits.iter_mut().for_each(|hit| hit.score /= max_score);
            Ok(Some(hits))
        })
    }

    fn load_source_info(&self) -> BoxFuture<'_, SourceInfo> {
        Box::pin(ready(SourceInfo {
            location: redact_url(&self.base),
            builder: Some("a REST API".into()),
            ..SourceInfo::default()
        }))
    }

    fn is_unchanged(&self) -> BoxFuture<'_, Result<bool>> {
        Box::pin(ready(Ok(false)))
    }

    fn has_transient_error(&self) -> bool {
        self.list_error.is_some() || self.has_failed_request.load(Ordering::Relaxed)
    }
}
