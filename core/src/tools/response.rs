//! Serializes, truncates and paginates tool responses so that they stay within clients' size limits.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;
use storybook_model::LoadError;
use storybook_model::error::{ErrorCode, Result};

pub use crate::render::text::truncate_text;

/// Characters available to a response's entries. The remainder of the 40,000 limit is reserved for the envelope.
pub const ENTRY_BUDGET: usize = 33_000;
const MAX_LOAD_ERRORS: usize = 8;
const MAX_LOAD_ERROR_CHARS: usize = 300;

pub fn to_json(response: &impl Serialize) -> Result<Json> {
    serde_json::to_value(response).map_err(|error| ErrorCode::InvalidResponse.error(error.to_string()))
}

/// Serializes `response`. A staleness `notice` is prepended to Markdown, or added to JSON as the `stale` field.
pub fn serialize_response(mut response: Json, notice: Option<&str>) -> String {
    let notice_target = match &mut response {
        Json::String(markdown) => {
            return notice.into_iter().chain([markdown.as_str()]).collect::<Vec<_>>().join("\n\n");
        }
        Json::Array(entries) => entries.first_mut(),
        object => Some(object),
    };
    if let (Some(Json::Object(fields)), Some(notice)) = (notice_target, notice) {
        fields.insert("stale".into(), notice.into());
    }
    response.to_string()
}

/// The length of `value` as JSON, in bytes.
pub fn get_json_length(value: &impl Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |text| text.len())
}

/// Like `truncate_text`, but `max_chars` limits the JSON-encoded length, in which a quote or newline counts twice.
pub fn truncate_encoded(text: &str, max_chars: usize) -> String {
    let mut encoded_length = 0;
    let prefix_chars = text.chars().take_while(|c| {
        encoded_length +=
            if c.is_control() && *c != '\n' { 6 } else { c.len_utf16() + usize::from(matches!(c, '"' | '\\' | '\n')) };
        encoded_length <= max_chars
    });
    truncate_text(text, prefix_chars.count())
}

/// The number of serialized characters that remain for a list of entries.
pub struct SizeBudget {
    remaining: usize,
    is_first: bool,
}

impl SizeBudget {
    pub fn new(chars: usize) -> Self {
        Self { remaining: chars, is_first: true }
    }

    /// Deducts the size of `entry`. The first entry always succeeds, so that pagination advances. After one failure,
    /// all later calls fail.
    pub fn try_consume(&mut self, entry: &impl Serialize) -> bool {
        let remaining = self.remaining.checked_sub(get_json_length(entry) + 1);
        self.remaining = remaining.unwrap_or_default();
        std::mem::take(&mut self.is_first) || remaining.is_some()
    }

    /// Collects the longest prefix of `entries` that is within the budget.
    pub fn take_entries<T: Serialize>(&mut self, entries: impl IntoIterator<Item = T>) -> Vec<T> {
        entries.into_iter().take_while(|entry| self.try_consume(entry)).collect()
    }
}

/// The pagination offset, notes and load errors of a response.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResponseFooter {
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<String>,
}

impl ResponseFooter {
    /// For a page that ends at the exclusive index `end` of `total_count` entries.
    pub fn for_page(end: usize, total_count: usize) -> Self {
        let next_offset = (end < total_count).then_some(end);
        let note = next_offset.map(|offset| format!("{} more. Call again with offset {offset}.", total_count - offset));
        Self { next_offset, note, problems: Vec::new() }
    }

    pub fn with_note(self, note: Option<impl Into<String>>) -> Self {
        let notes: Vec<String> = self.note.into_iter().chain(note.map(Into::into)).collect();
        Self { note: (!notes.is_empty()).then(|| notes.join(" ")), ..self }
    }

    pub fn with_load_errors<'a>(mut self, load_errors: impl IntoIterator<Item = &'a LoadError>) -> Self {
        let mut load_errors = load_errors.into_iter();
        let reported = load_errors.by_ref().take(MAX_LOAD_ERRORS);
        self.problems = reported
            .map(|load_error| truncate_text(&format!("Could not read {load_error}"), MAX_LOAD_ERROR_CHARS))
            .collect();
        let omitted_count = load_errors.count();
        if omitted_count > 0 {
            self.problems.push(format!("{omitted_count} more: run `mcp-storybook doctor`"));
        }
        self
    }
}
