//! Builds the story index of a source directory, as Storybook's `StoryIndexGenerator` does.

mod csf_file;
mod page_entries;
mod stories_mdx;
mod story_entries;
mod svelte_csf;

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::join_all;
use indexmap::{IndexMap, IndexSet};
use storybook_io::boxed;
use storybook_model::error::Error;
use storybook_model::{Entry, EntryKind, LoadError};
use storybook_project::{Project, paths};

use self::page_entries::PageMeta;
use self::story_entries::IndexedStories;
use super::config::{DocsOptions, MatchedFile};
use super::mdx::MdxDocument;

const DEFAULT_TAGS: [&str; 3] = ["dev", "test", Entry::MANIFEST_TAG];
const PLAY_TAG: &str = "play-fn";

pub struct IndexOptions {
    pub project_tags: Vec<String>,
    pub docs: DocsOptions,
}

impl IndexOptions {
    /// Applies the project's tags and then `layers`. A tag with the prefix `!` removes that tag.
    fn combine_tags(&self, layers: &[&[String]]) -> Vec<String> {
        let mut tags: IndexSet<&str> = DEFAULT_TAGS.into();
        for tag in self.project_tags.iter().chain(layers.iter().copied().flatten()) {
            match tag.strip_prefix('!') {
                Some(removed) => tags.shift_remove(removed),
                None => !tag.trim().is_empty() && tags.insert(tag),
            };
        }
        tags.into_iter().map(str::to_owned).collect()
    }
}

#[derive(Default)]
pub struct StoryIndex {
    /// By id: the path of the entry's file, and the entry.
    pub entries: IndexMap<String, (String, Entry)>,
    pub load_errors: Vec<LoadError>,
}

impl StoryIndex {
    /// Of two entries with one id the first is kept, except that an MDX page replaces an autodocs entry.
    fn add_entry(&mut self, path: &str, entry: Entry) {
        let is_replaced = |(existing_path, existing): &(String, Entry)| {
            existing.kind == EntryKind::Docs && paths::is_script(existing_path) && !paths::is_script(path)
        };
        if self.entries.get(&entry.id).is_none_or(is_replaced) {
            let is_excluded_from_manifest = !entry.has_manifest_tag();
            self.entries.insert(entry.id.clone(), (path.to_owned(), Entry { is_excluded_from_manifest, ..entry }));
        }
    }
}

fn is_svelte_file(path: &str) -> bool {
    paths::extension(path) == "svelte"
}

struct Indexer<'a> {
    project: &'a Arc<Project>,
    options: Arc<IndexOptions>,
}

impl Indexer<'_> {
    fn to_load_error(&self, matched: &MatchedFile, error: Error) -> LoadError {
        LoadError::new(self.project.display_path(&matched.path), error.message)
    }

    async fn index_story_file(&self, matched: &Arc<MatchedFile>) -> Result<IndexedStories, LoadError> {
        let mut file = self.project.parse_source(&matched.path).await?;
        if is_svelte_file(&matched.path)
            && let Some(code) = svelte_csf::convert_to_csf(&file)
        {
            self.project.set_compiled_source(&matched.path, code);
            file = self.project.parse_source(&matched.path).await?;
        }
        let (owned_match, options) = (matched.clone(), self.options.clone());
        let evaluation =
            self.project.evaluate(move |linker| story_entries::index_stories(linker, &file, &owned_match, &options));
        let (stories, _) = evaluation.await.map_err(|error| self.to_load_error(matched, error))?;
        stories.map_err(|cause| LoadError::new(self.project.display_path(&matched.path), cause))
    }

    /// Returns the page's entry, followed by the stories that a `.stories.mdx` file defines.
    async fn index_page(
        &self,
        matched: &Arc<MatchedFile>,
        story_files: &HashMap<&str, &IndexedStories>,
    ) -> Result<Vec<Entry>, LoadError> {
        let (project, path) = (self.project, matched.path.clone());
        let to_load_error = |error| self.to_load_error(matched, error);
        let text = project.read_text(&path).await.map_err(to_load_error)?;
        let page = project.http.io.run_job(move || MdxDocument::parse(&path, &text)).await.map_err(to_load_error)?;
        let attached_path = match page.get_attached_specifier() {
            Some(specifier) => project.resolve_import(paths::parent(&matched.path), &specifier).await,
            None => None,
        };
        let attached = attached_path.and_then(|path| story_files.get_key_value(path.as_str()));
        let can_define_stories = [".stories.mdx", ".story.mdx"].iter().any(|suffix| matched.path.ends_with(suffix));
        let mut stories = Vec::new();
        if can_define_stories && let Some(code) = stories_mdx::convert_to_csf(&page) {
            project.set_compiled_source(&matched.path, code);
            stories = self.index_story_file(matched).await?.entries;
            stories.retain(|entry| entry.kind == EntryKind::Story);
        }
        let (meta, _) =
            project.evaluate(move |linker| PageMeta::evaluate(linker, &page)).await.map_err(to_load_error)?;
        let page_entry = meta.into_entry(matched, attached.map(|(path, stories)| (*path, *stories)), &self.options);
        Ok(page_entry.into_iter().chain(stories).collect())
    }
}

#[boxed]
pub async fn build_story_index(project: &Arc<Project>, files: Vec<MatchedFile>, options: IndexOptions) -> StoryIndex {
    let (indexer, mut index) = (Indexer { project, options: Arc::new(options) }, StoryIndex::default());
    let (scripts, mut pages): (Vec<_>, Vec<_>) =
        files.into_iter().map(Arc::new).partition(|file| paths::is_script(&file.path) || is_svelte_file(&file.path));
    pages.retain(|file| matches!(paths::extension(&file.path), "mdx" | "md"));

    let script_results = join_all(scripts.iter().map(|file| indexer.index_story_file(file))).await;
    let mut story_files = HashMap::new();
    for (file, result) in scripts.iter().zip(&script_results) {
        match result {
            Ok(stories) if stories.entries.is_empty() => {}
            Ok(stories) => {
                stories.entries.iter().for_each(|entry| index.add_entry(&file.path, entry.clone()));
                story_files.insert(file.path.as_str(), stories);
            }
            Err(error) => index.load_errors.push(error.clone()),
        }
    }
    for (file, result) in
        pages.iter().zip(join_all(pages.iter().map(|file| indexer.index_page(file, &story_files))).await)
    {
        match result {
            Ok(entries) => entries.into_iter().for_each(|entry| index.add_entry(&file.path, entry)),
            Err(error) => index.load_errors.push(error),
        }
    }
    index
}
