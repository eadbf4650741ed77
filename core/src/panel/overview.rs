//! The gaps and the response size of every component that has a story.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_model::error::Result;
use storybook_settings::ToolSet;

use super::gaps::collect_gaps;
use super::load_tool_response;
use crate::tools::Context;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OverviewRow {
    title: String,
    story_id: String,
    /// The title of each gap.
    gaps: Vec<String>,
    /// The length of the lean response. `None` if the tool fails.
    characters: Option<usize>,
}

pub async fn list_overview_rows(context: &Context) -> Result<Vec<OverviewRow>> {
    let (catalog, mut rows) = (context.require_components()?, Vec::new());
    let mut keys = catalog.list_keys();
    keys.retain(|key| !catalog.is_composed(catalog.get_title(key)));
    for group in catalog.load_story_groups(&keys).await {
        let Some(story) = catalog.list_stories_for(&group.title).next() else { continue };
        let has_import = catalog.resolve_import_statement(&group, &group.component).await.is_some();
        rows.push(OverviewRow {
            title: group.title.clone(),
            story_id: story.id.clone(),
            gaps: collect_gaps(&group, has_import).into_iter().map(|gap| gap.title).collect(),
            characters: load_tool_response(context, ToolSet::Lean, &group.title)
                .await
                .ok()
                .map(|response| response.characters),
        });
    }
    Ok(rows)
}
