//! The `compare_versions` tool.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_catalog::Catalog;
use storybook_model::error::{ErrorCode, Result};
use storybook_settings::{Location, parse_http_url};

use super::response::{ENTRY_BUDGET, ResponseFooter, SizeBudget, truncate_text};
use super::{Context, Tool};
use crate::features::diff::{Change, ChangeKind, TokenChange, compare_catalogs};

const MAX_TYPE_CHARS: usize = 4000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompareVersions {
    /// The URL of the earlier Storybook.
    #[schemars(length(min = 1, max = 2000))]
    base_url: String,
    /// Default: the configured Storybook.
    #[schemars(length(max = 2000))]
    target_url: Option<String>,
    /// Compare only these, and no tokens.
    components: Option<Vec<String>>,
    /// Index into the component changes, followed by the token changes.
    offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct ChangeCounts {
    added: usize,
    removed: usize,
    modified: usize,
    tokens: usize,
    breaking: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Comparison {
    base: String,
    target: String,
    summary: ChangeCounts,
    changes: Vec<Change>,
    token_changes: Vec<TokenChange>,
    #[serde(flatten)]
    footer: ResponseFooter,
}

/// Accepts only an HTTP URL, so that a tool argument cannot name a local file.
async fn open_catalog(context: &Context, name: &str, url: &str) -> Result<Catalog> {
    let url = parse_http_url(name, url).map_err(|message| ErrorCode::InvalidArguments.error(message))?;
    Catalog::from_build(&context.http, &context.settings, &Location::Url(url)).await
}

async fn get_location(catalog: &Catalog) -> String {
    catalog.get_source_infos().await.into_iter().next().unwrap_or_default().location
}

impl Tool for CompareVersions {
    const NAME: &str = "compare_versions";
    const DESCRIPTION: &str = "What changed between two deployed Storybooks: components, stories, props and tokens, each marked breaking or not.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let base = open_catalog(context, "baseUrl", &self.base_url).await?;
        let explicit_target = match self.target_url.as_deref().filter(|url| !url.is_empty()) {
            Some(url) => Some(open_catalog(context, "targetUrl", url).await?),
            None => None,
        };
        let target = explicit_target.as_ref().map_or_else(|| context.require_components(), Ok)?;
        let mut titles = BTreeSet::new();
        for name in self.components.iter().flatten() {
            match (base.resolve_component(name).await, target.resolve_component(name).await) {
                (Err(error), Err(_)) => return Err(error),
                (old, new) => {
                    titles.extend(old.map(|key| base.get_title(key).to_owned()));
                    titles.extend(new.map(|key| target.get_title(key).to_owned()));
                }
            }
        }
        let mut diff = compare_catalogs(&base, target, Some(&titles).filter(|titles| !titles.is_empty())).await;
        let count_changes = |kind| diff.changes.iter().filter(|change| change.r#type == kind).count();
        let (added, removed, modified) =
            (count_changes(ChangeKind::Added), count_changes(ChangeKind::Removed), count_changes(ChangeKind::Modified));
        let summary = ChangeCounts {
            added,
            removed,
            modified,
            tokens: diff.tokens.len(),
            breaking: diff.count_breaking_changes(),
        };
        for details in diff.changes.iter_mut().filter_map(|change| change.details.as_mut()) {
            details.breaks = SizeBudget::new(MAX_TYPE_CHARS)
                .take_entries(details.breaks.iter().map(|message| truncate_text(message, 500)));
            // Replace oversized types, such as a union of a thousand icon names, with a marker.
            let types = details.props_changed.iter_mut().flat_map(|prop| [&mut prop.before, &mut prop.after]);
            types
                .filter(|type_text| type_text.len() > MAX_TYPE_CHARS)
                .for_each(|type_text| *type_text = storybook_interpreter::create_marker("large").to_string());
        }
        let (offset, component_change_count, mut budget) =
            (self.offset.unwrap_or(0), diff.changes.len(), SizeBudget::new(ENTRY_BUDGET));
        let changes = budget.take_entries(diff.changes.into_iter().skip(offset));
        let token_changes =
            budget.take_entries(diff.tokens.into_iter().skip(offset.saturating_sub(component_change_count)));
        let footer = ResponseFooter::for_page(
            offset.saturating_add(changes.len() + token_changes.len()),
            component_change_count + summary.tokens,
        )
        .with_load_errors(&diff.load_errors);
        Ok(Comparison {
            base: get_location(&base).await,
            target: get_location(target).await,
            summary,
            changes,
            token_changes,
            footer,
        })
    }
}
