//! The `preview_story` tool: builds the preview and manager URLs of a story.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use storybook_model::error::{ErrorCode, Result};
use storybook_model::{Args, EntryKind};

use super::response::{ENTRY_BUDGET, ResponseFooter, get_json_length, truncate_text};
use super::{Context, Tool};
use crate::features::preview_url::{encode_pairs, get_rejection_reason};

/// The first Storybook version whose viewport global accepts an arbitrary size, such as `320-480`.
const CUSTOM_VIEWPORT_VERSION: (u32, u32) = (10, 6);
/// Globals built into Storybook 9 and later. A build declares them in runtime code that no reader parses.
const CORE_GLOBALS: [&str; 4] = ["viewport", "backgrounds", "measureEnabled", "outline"];

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
struct Viewport {
    #[schemars(range(min = 1, max = 100_000))]
    width: u32,
    #[schemars(range(min = 1, max = 100_000))]
    height: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PreviewStory {
    #[schemars(length(min = 1))]
    story_id: String,
    args: Option<Args>,
    /// Such as {"theme": "dark"}.
    globals: Option<Args>,
    viewport: Option<Viewport>,
}

#[derive(Serialize, JsonSchema)]
struct DroppedValue {
    name: String,
    reason: String,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Preview {
    story_id: String,
    story_title: String,
    preview_url: String,
    manager_url: String,
    viewport: Option<Viewport>,
    /// The args that are encoded in the URLs.
    args: Option<Args>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dropped_args: Vec<DroppedValue>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dropped_globals: Vec<DroppedValue>,
    #[serde(flatten)]
    footer: ResponseFooter,
}

/// Returns the encoded `path:value` pairs and the rejected entries. Removes the rejected entries from `values`.
fn encode_url_values(
    values: &mut Option<Args>,
    get_rejection_reason: impl Fn(&str, &serde_json::Value) -> Option<String>,
) -> (Vec<String>, Vec<DroppedValue>) {
    let (mut encoded_pairs, mut dropped) = (Vec::new(), Vec::new());
    if let Some(values) = values {
        values.retain(|name, value| {
            let encoding_result =
                get_rejection_reason(name, value).map_or_else(|| encode_pairs(name, value).map_err(str::to_owned), Err);
            let is_accepted = encoding_result.is_ok();
            match encoding_result {
                Ok(pairs) => encoded_pairs.extend(pairs),
                Err(reason) => dropped.push(DroppedValue { name: name.clone(), reason: truncate_text(&reason, 300) }),
            }
            is_accepted
        });
    }
    (encoded_pairs, dropped)
}

fn format_query_parameter(name: &str, pairs: &[String]) -> String {
    if pairs.is_empty() { String::new() } else { format!("&{name}={}", pairs.join(";")) }
}

impl Tool for PreviewStory {
    const NAME: &str = "preview_story";
    const DESCRIPTION: &str = "URLs that open a story with the given args and globals, standalone or in the Storybook UI. Values that Storybook would ignore are omitted and reported.";

    async fn run(mut self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        if get_json_length(&(&self.args, &self.globals)) > ENTRY_BUDGET / 8 {
            return Err(ErrorCode::InvalidArguments.error("args and globals are too large for a URL"));
        }
        let catalog = context.require_components()?;
        let entry = catalog.resolve_entry(&self.story_id).await?;
        let Some((manager_base_url, (base, id))) = entry
            .url
            .as_ref()
            .and_then(|url| Some((url, url.split_once(&format!("?path=/{}/", entry.kind.as_str()))?)))
        else {
            return Err(ErrorCode::ConfigurationError
                .error("a local directory has no URL. Set STORYBOOK_BASE_URL to the URL that serves this Storybook"));
        };
        let group = if self.args.is_some() && entry.kind == EntryKind::Story {
            catalog.try_load_story_group(&catalog.get_key(&entry.title)).await?
        } else {
            Default::default()
        };
        let version = catalog.get_source_info_for(&entry).await.parse_version();
        let story = group.stories.iter().find(|story| story.id == entry.id);
        let (args, dropped_args) = encode_url_values(&mut self.args, |name, value| match story {
            Some(story) => {
                get_rejection_reason(group.component.find_prop(name), story.args.get(name), value, version.0)
            }
            None => Some("a docs page accepts no args".into()),
        });
        let declared_globals = if self.globals.is_some() { catalog.get_globals_for(&entry).await } else { None };
        let (mut globals, dropped_globals) = encode_url_values(&mut self.globals, |name, _| {
            let is_declared =
                declared_globals.as_ref().is_none_or(|names| names.iter().any(|declared_name| declared_name == name))
                    || (version.0 >= 9 && CORE_GLOBALS.contains(&name));
            (!is_declared).then(|| "the Storybook declares no such global".into())
        });
        let preview_url = format!(
            "{base}iframe.html?id={id}&viewMode={}{}{}",
            entry.kind.as_str(),
            format_query_parameter("args", &args),
            format_query_parameter("globals", &globals)
        );
        let mut note = None;
        if let Some(Viewport { width, height }) = self.viewport {
            let supports_custom_viewport = version >= CUSTOM_VIEWPORT_VERSION;
            globals.extend(supports_custom_viewport.then(|| format!("viewport.value:{width}-{height}")));
            let urls = if supports_custom_viewport { "previewUrl" } else { "either URL" };
            note = Some(format!("The viewport is not part of {urls}: size the browser window to {width}×{height}."));
        }
        Ok(Preview {
            story_title: entry.format_full_title(),
            manager_url: format!(
                "{manager_base_url}{}{}",
                format_query_parameter("args", &args),
                format_query_parameter("globals", &globals)
            ),
            preview_url,
            story_id: entry.id.clone(),
            viewport: self.viewport,
            args: self.args,
            dropped_args,
            dropped_globals,
            footer: ResponseFooter::default().with_note(note),
        })
    }
}
