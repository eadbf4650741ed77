//! Loads a build's story index, and explains why it is missing.

use std::sync::Arc;

use storybook_io::boxed;
use storybook_model::Entry;
use storybook_model::error::{Error, ErrorCode, ErrorKind, Result};

use super::files::{BuildFiles, File};
use crate::read::index;
use crate::read::lenient::describe_json_error;

/// Parses `index`, the result of fetching `index.json`, falling back to `stories.json`.
#[boxed]
pub async fn load_entries(files: &BuildFiles, index: Result<Arc<File>>, has_preview: bool) -> Result<Vec<Entry>> {
    let parse_index = |name: &str, text: &str| {
        index::parse_index(text, files.get_deployed_url()).map_err(|error| {
            let location = files.format_location(&files.base_url);
            ErrorCode::InvalidResponse
                .error(format!("{location}{name} is not a Storybook index: {}", describe_json_error(&error)))
        })
    };
    match index.and_then(|file| parse_index("index.json", &file.text)) {
        Err(error) if matches!(error.code, ErrorCode::NotFound | ErrorCode::InvalidResponse | ErrorCode::Forbidden) => {
            let legacy_entries =
                files.load_path("stories.json").await.and_then(|file| parse_index("stories.json", &file.text));
            legacy_entries.map_err(|_| build_missing_index_error(files, error, has_preview))
        }
        result => result,
    }
}

fn build_missing_index_error(files: &BuildFiles, error: Error, has_preview: bool) -> Error {
    let location = files.format_location(&files.base_url);
    let hint = match error.code {
        ErrorCode::Forbidden => return error,
        _ if has_preview => {
            "This looks like a Storybook without an index: enable features.buildStoriesJson in Storybook 6, or upgrade to 7 or later"
        }
        _ if error.kind == Some(ErrorKind::UnexpectedHtml) => {
            "The host may serve the same HTML page for every path. Check the URL"
        }
        _ if files.get_deployed_url().is_some() => "Use the URL at which the Storybook opens in a browser",
        _ => "Use the output directory of `storybook build`",
    };
    error.code.error(format!("no Storybook index at {location}: {}. {hint}", error.message))
}
