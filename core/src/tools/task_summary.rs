//! What `get_story_context` and `get_catalog_summary` say about a task, as JSON.

use schemars::JsonSchema;
use serde::Serialize;
use storybook_catalog::Catalog;
use storybook_catalog::setup::Setup;
use storybook_catalog::task::{ConceptMatch, Evidence, TaskMatch};

use super::Context;
use super::response::truncate_encoded;
use crate::render::icons::format_icon_element;
use crate::render::setup::render_setup;

const MAX_SETUP_CHARS: usize = 2000;
const MAX_ICONS: usize = 8;

#[derive(Serialize, JsonSchema)]
struct IconSummary {
    /// The words of the task.
    meaning: String,
    imports: Vec<String>,
    code: String,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskSummary {
    /// The parts of the task that have no component of their own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    without_component: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    icons: Vec<IconSummary>,
    /// Markdown.
    #[serde(skip_serializing_if = "String::is_empty")]
    setup: String,
}

async fn summarize_icons(catalog: &Catalog, task: &str) -> Vec<IconSummary> {
    let matches = catalog.load_icons().await.match_task(task).into_iter().take(MAX_ICONS);
    let summaries = matches.map(|(phrase, found)| IconSummary {
        meaning: phrase,
        imports: found.set.format_imports(&[found.icon]),
        code: format_icon_element(found.set, found.icon),
    });
    summaries.collect()
}

impl Context {
    /// Whether `--without` leaves the tool `name`, so that another tool's response may include its data.
    pub(super) fn has_tool(&self, name: &str) -> bool {
        !self.settings.without.iter().any(|removed_name| removed_name == name)
    }

    /// The set-up, without its quotations from the docs if `--without` removes the tool that returns pages.
    pub(super) async fn load_setup<'a>(&self, catalog: &'a Catalog) -> Setup<'a> {
        let mut setup = catalog.load_setup().await;
        setup.snippets.retain(|_| self.has_tool("get_guidelines") && self.has_tool("get_story"));
        setup
    }
}

pub async fn summarize_task(
    context: &Context,
    catalog: &Catalog,
    task: &str,
    task_match: &TaskMatch<'_>,
) -> TaskSummary {
    let (setup, icons) = futures::join!(context.load_setup(catalog), summarize_icons(catalog, task));
    let lacks_component = |concept: &&ConceptMatch<'_>| concept.is_substitute && concept.evidence == Evidence::Phrase;
    let without_component = task_match.concepts.iter().filter(lacks_component).map(|concept| concept.label.clone());
    TaskSummary {
        without_component: without_component.collect(),
        icons,
        setup: truncate_encoded(&render_setup(&setup), MAX_SETUP_CHARS),
    }
}
