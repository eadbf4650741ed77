//! Builds and queries the search index over components, stories and docs pages.

use std::sync::Arc;

use storybook_io::boxed;
use storybook_model::error::Result;
use storybook_model::{Entry, Page, SearchHit, StoryGroup, format_unquoted, get_component_segment, normalize_name};

use super::Catalog;
use crate::read::Capability;
use crate::search::{Document, Index};

const MIN_TITLE_SCORE: f64 = 0.1;
const MAX_INDEXED_VALUES: usize = 12;

fn build_hit(entry: &Entry, text: String) -> SearchHit {
    SearchHit {
        title: entry.title.clone(),
        story_id: entry.id.clone(),
        story_title: if entry.name.is_empty() { entry.title.clone() } else { entry.format_full_title() },
        text,
        ..SearchHit::default()
    }
}

fn join_with_spaces<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(" ")
}

impl Catalog {
    /// Returns hits by descending score. `scope` restricts them to an authored page, or else to that entry's title.
    #[boxed]
    pub async fn search(&self, query: &str, limit: usize, scope: Option<&Entry>) -> Result<Vec<SearchHit>> {
        if let ([reader], None) = (self.readers.as_slice(), scope)
            && let Some(hits) = reader.search_entries(query, limit).await?
        {
            return Ok(hits);
        }
        let Some(entry) = scope.filter(|entry| entry.is_authored_page()) else {
            let index = self
                .require_capability(Capability::Listing)?
                .search_index
                .get_or_init(|| self.build_search_index())
                .await
                .clone()?;
            let mut hits =
                index.search(query, limit, |document| scope.is_none_or(|entry| entry.title == document.title));
            self.promote_application_components(&mut hits);
            return Ok(hits);
        };
        Ok(Index::new(build_page_documents(entry, &*self.load_authored_page(entry).await?)).search(
            query,
            limit,
            |_| true,
        ))
    }

    /// Returns the titles of matching components, by descending score.
    #[boxed]
    pub async fn search_titles(&self, query: &str) -> Result<Vec<String>> {
        let index = self.search_index.get_or_init(|| self.build_search_index()).await.clone()?;
        let hits = index.search(query, usize::MAX, |document| document.is_component);
        let mut hits: Vec<_> = hits.into_iter().filter(|hit| hit.score > MIN_TITLE_SCORE).collect();
        self.promote_application_components(&mut hits);
        Ok(hits.into_iter().map(|hit| hit.title).collect())
    }

    async fn build_search_index(&self) -> Result<Arc<Index>> {
        let (groups, pages) = futures::join!(self.load_all_story_groups(), self.load_authored_pages());
        let mut documents: Vec<Document> = groups.iter().flat_map(|group| self.build_group_documents(group)).collect();
        for (entry, page) in pages.into_iter().filter(|(entry, _)| !entry.is_excluded_from_manifest) {
            documents.extend(build_page_documents(entry, &page.unwrap_or_default()));
        }
        self.io.run_job(move || Arc::new(Index::new(documents))).await
    }

    /// One document for the component, and one for each of its other stories.
    fn build_group_documents(&self, group: &StoryGroup) -> Vec<Document> {
        // A component without stories has its title in place of a story id.
        let placeholder_entry = Entry { id: group.title.clone(), title: group.title.clone(), ..Entry::default() };
        let entry = self
            .find_overview_entry(&group.title)
            .or_else(|| self.list_stories_for(&group.title).next())
            .unwrap_or(&placeholder_entry);
        let component = &group.component;
        let props = || component.visible_props().chain(component.parts.iter().flat_map(|part| part.visible_props()));
        let values: Vec<String> = props()
            .flat_map(|prop| prop.get_suggested_values().into_iter().take(MAX_INDEXED_VALUES))
            .map(format_unquoted)
            .collect();
        let part_names = component.parts.iter().filter_map(|part| part.export_name.as_deref());
        let story_names = group.stories.iter().map(|story| story.name.as_str());
        let prop_descriptions =
            props().map(|prop| format!("{}: {}", prop.name, prop.description.as_deref().unwrap_or_default()));
        let text = component.description.clone().into_iter().chain(prop_descriptions).collect::<Vec<_>>().join("\n");
        let base_name = get_component_segment(&group.title);
        let distinct_export_name =
            component.export_name.as_deref().filter(|name| normalize_name(name) != normalize_name(group.name()));
        let prop_keywords = props().map(|prop| prop.name.as_str()).chain(values.iter().map(String::as_str));
        let main_document = Document {
            title: group.title.clone(),
            name: join_with_spaces([base_name].into_iter().chain(distinct_export_name)),
            summary: join_with_spaces(component.description.as_deref().into_iter().chain([group.title.as_str()])),
            keywords: join_with_spaces(prop_keywords.chain(part_names).chain(story_names)),
            label: base_name.to_owned(),
            is_component: true,
            hit: build_hit(entry, text),
        };
        let stories = self.list_stories_for(&group.title).filter(|story_entry| story_entry.id != entry.id).filter_map(
            |story_entry| {
                let story = group.list_example_stories().find(|story| story.id == story_entry.id)?;
                let (title, summary) = (group.title.clone(), join_with_spaces([group.name(), &story.name]));
                Some(Document {
                    title,
                    label: summary.clone(),
                    summary,
                    hit: build_hit(story_entry, story.description.clone().unwrap_or_default()),
                    ..Document::default()
                })
            },
        );
        std::iter::once(main_document).chain(stories).collect()
    }
}

/// One document for the page, and one for each section.
fn build_page_documents(entry: &Entry, page: &Page) -> Vec<Document> {
    let name = get_component_segment(&entry.title);
    let first_section = page
        .sections
        .iter()
        .find(|section| section.id != "content")
        .and_then(|section| page.content.find(&format!("## {}", section.title)));
    let description = entry.article.as_ref().and_then(|article| article.description.as_deref());
    let introduction = page.content[..first_section.unwrap_or(page.content.len())].trim();
    let main_document = Document {
        title: entry.title.clone(),
        name: name.to_owned(),
        summary: join_with_spaces([entry.title.as_str(), &entry.name].into_iter().chain(description)),
        keywords: join_with_spaces(
            page.sections
                .iter()
                .map(|section| section.title.as_str())
                .chain(entry.article.iter().flat_map(|_| entry.tags.iter().map(String::as_str))),
        ),
        label: name.to_owned(),
        is_component: false,
        hit: build_hit(
            entry,
            if introduction.is_empty() { description.unwrap_or_default() } else { introduction }.to_owned(),
        ),
    };
    let sections = page.sections.iter().filter(|section| section.content != page.content).map(|section| Document {
        title: entry.title.clone(),
        summary: join_with_spaces([name, &section.title]),
        hit: SearchHit {
            section_id: Some(section.id.clone()),
            section_title: Some(section.title.clone()),
            ..build_hit(entry, section.content.clone())
        },
        ..Document::default()
    });
    std::iter::once(main_document).chain(sections).collect()
}
