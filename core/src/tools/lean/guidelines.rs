//! The lean `get_guidelines` tool: authored docs pages and required stylesheets.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_catalog::read::SETUP_PAGE_ID;
use storybook_catalog::search::extract_excerpt;
use storybook_model::error::Result;
use storybook_model::{get_last_segment, normalize_name};

use super::build_response;
use crate::tools::{Context, Tool, truncate_text};

/// Without a topic, pages are returned in full if their total length is at most this.
const MAX_FULL_CONTENT_CHARS: usize = 6000;
const MAX_PASSAGE_CHARS: usize = 4000;
const MAX_PASSAGES: usize = 3;
const MAX_LISTED_SECTIONS: usize = 8;

#[derive(Deserialize, JsonSchema)]
pub struct GetGuidelines {
    #[schemars(length(max = 2000))]
    topic: Option<String>,
}

impl Tool for GetGuidelines {
    const NAME: &str = "get_guidelines";
    const DESCRIPTION: &str = "Design guidelines, by topic or question.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let catalog = context.get_catalog()?;
        let pages: Vec<_> = catalog
            .load_authored_pages()
            .await
            .into_iter()
            .filter_map(|(entry, page)| Some((entry, page.ok()?)))
            .filter(|(entry, page)| !page.content.is_empty() && !entry.is_excluded_from_manifest)
            .collect();
        let table_of_contents = pages.iter().map(|(entry, page)| {
            let sections = page.sections.iter().filter(|section| section.id != "content").take(MAX_LISTED_SECTIONS);
            let titles: Vec<&str> = sections.map(|section| section.title.as_str()).collect();
            format!("- {}{}{}", entry.title, if titles.is_empty() { "" } else { ": " }, titles.join(", "))
        });
        let table_of_contents = table_of_contents.collect::<Vec<_>>().join("\n");
        let topic = self.topic.as_deref().map(normalize_name).filter(|topic| !topic.is_empty());
        let matches_topic = |title: &str| {
            topic
                .as_ref()
                .is_none_or(|topic| [normalize_name(title), normalize_name(get_last_segment(title))].contains(topic))
        };
        let mut blocks: Vec<String> = pages
            .iter()
            .filter(|(entry, _)| matches_topic(&entry.title))
            .map(|(_, page)| page.content.clone())
            .collect();
        match self.topic.as_deref().filter(|_| topic.is_some()) {
            _ if pages.is_empty() => blocks.push("This design system has no written guidelines.".into()),
            None if blocks.iter().map(String::len).sum::<usize>() > MAX_FULL_CONTENT_CHARS => {
                blocks = vec!["Pass one of these as topic, or ask a question.".into(), table_of_contents]
            }
            Some(query) if blocks.is_empty() => {
                let hits = catalog.search(query, 100, None).await?;
                let passages = hits.iter().filter_map(|hit| {
                    let (entry, page) = pages.iter().find(|(entry, _)| entry.id == hit.story_id)?;
                    let section = page.sections.iter().find(|section| hit.section_id.as_ref() == Some(&section.id));
                    let (heading, text) = section.map_or((String::new(), &page.content), |section| {
                        (format!(": {}", section.title), &section.content)
                    });
                    Some(format!(
                        "## {}{heading}\n\n{}",
                        entry.title,
                        truncate_text(&extract_excerpt(text, query, MAX_PASSAGE_CHARS), MAX_PASSAGE_CHARS)
                    ))
                });
                blocks = passages.take(MAX_PASSAGES).collect();
                blocks.extend(
                    blocks
                        .is_empty()
                        .then(|| format!("No guidelines match the topic. Available pages:\n{table_of_contents}")),
                );
            }
            _ => {}
        }
        let is_setup_topic = |topic: &String| {
            ["stylesheet", "css", "setup", "install", "provider"].iter().any(|word| topic.contains(word))
        };
        let setup_page = pages.iter().find(|(entry, _)| entry.id == SETUP_PAGE_ID).map(|(_, page)| &page.content);
        if let Some(content) = setup_page {
            if topic.as_ref().is_none_or(is_setup_topic) {
                blocks.retain(|block| block != content);
                blocks.insert(0, content.clone());
            }
        } else if topic.as_ref().is_none_or(is_setup_topic) || pages.is_empty() {
            let stylesheets: Vec<String> =
                catalog.get_source_infos().await.into_iter().flat_map(|source_info| source_info.stylesheets).collect();
            let instruction = "The components require these stylesheets. Import them once in the app";
            blocks
                .splice(..0, (!stylesheets.is_empty()).then(|| format!("{instruction}: {}.", stylesheets.join(", "))));
        }
        Ok(build_response(blocks, &[], "Pass a section's title as topic."))
    }
}
