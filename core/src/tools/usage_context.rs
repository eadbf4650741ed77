//! What the application and a package's own docs add to a component: an example, and related components.

use std::sync::Arc;

use futures::future::BoxFuture;
use storybook_catalog::Catalog;
use storybook_model::{Component, Framework, SortExt, StoryGroup, get_last_segment};
use storybook_syntax::{format_code_block, format_code_span};

use super::Context;
use crate::check::{Pipeline, Scope, SourceCode};
use crate::features::call_sites::{
    CodeSource, UsageExample, build_first_examples, build_typical_examples, extract_call_sites,
};
use crate::features::example_sources::{extract_documented_sources, is_page_of, load_application_sources};

/// The number of examples of each kind of source that are checked before the next kind is tried.
const MAX_CHECKED_EXAMPLES: usize = 8;
const MAX_RELATED_COMPONENTS: usize = 3;

#[derive(Default)]
pub struct UsageContext {
    /// Set only for a component without stories. It has passed the check.
    pub example: Option<UsageExample>,
    pub notes: Vec<String>,
    /// A sample of the application's files that render the component.
    pub files: Vec<Arc<String>>,
}

impl UsageContext {
    /// Markdown blocks, the example first.
    pub fn render_blocks(self) -> impl Iterator<Item = String> {
        let example = self.example.map(|UsageExample { source_label, typed_file, .. }| {
            format!("## Example, from {source_label}\n{}", format_code_block(&typed_file, "tsx"))
        });
        example.into_iter().chain(self.notes)
    }
}

/// One sentence for each other export with the name of the group's component.
pub async fn describe_namesakes(catalog: &Catalog, group: &StoryGroup) -> Vec<String> {
    let mut keys = catalog.list_namesakes(&catalog.get_key(&group.title));
    keys.truncate(MAX_RELATED_COMPONENTS);
    let mut notes = Vec::new();
    for other in catalog.load_story_groups(&keys).await {
        let is_distinct = other.component.identity.is_none() || other.component.identity != group.component.identity;
        if let Some(import) = catalog.resolve_import_statement(&other, &other.component).await.filter(|_| is_distinct) {
            notes.push(format!("Another {} is \"{}\": {}", other.name(), other.title, format_code_span(&import)));
        }
    }
    notes
}

/// A wrapper forwards its props to `component`, and has the name of `component` in its own.
fn describe_wrappers(catalog: &Catalog, component: &Component, forwarding_paths: &[&str]) -> Option<String> {
    let name = component.export_name.as_deref()?;
    let is_own = component.identity.as_deref().is_some_and(|identity| catalog.is_application_code(identity));
    let titles = forwarding_paths.iter().filter(|_| !is_own).flat_map(|path| catalog.list_titles_declared_in(path));
    let titles: indexmap::IndexSet<&str> = titles.filter(|title| get_last_segment(title).contains(name)).collect();
    let list = storybook_model::format_truncated_list(titles, MAX_RELATED_COMPONENTS);
    (!list.is_empty()).then(|| format!("The application wraps {name} in {list}. Prefer the wrapper where it fits."))
}

fn build_documented_examples(sources: &[CodeSource], component: &Component) -> Vec<UsageExample> {
    let call_sites: Vec<_> = sources.iter().flat_map(|source| extract_call_sites(source, component)).collect();
    build_first_examples(&call_sites, MAX_CHECKED_EXAMPLES)
}

/// The examples in the pages that are named after `component`, or else in all other pages.
async fn load_page_examples(catalog: &Catalog, component: &Component, is_own_page: bool) -> Vec<UsageExample> {
    let name = component.export_name.as_deref().unwrap_or_default();
    let mut sources = Vec::new();
    let entries = catalog.entries().filter(|entry| entry.is_authored_page() && is_page_of(entry, name) == is_own_page);
    let mut entries: Vec<_> = entries.collect();
    entries.stable_sort_by_key(|entry| !["default", "basic"].iter().any(|word| entry.title.ends_with(word)));
    for entry in entries {
        if sources.len() < MAX_CHECKED_EXAMPLES
            && let Ok(page) = catalog.load_authored_page(entry).await
        {
            sources.extend(extract_documented_sources(catalog, component, &entry.title, &page.content));
        }
    }
    if is_own_page && let Some(description) = &component.description {
        sources.extend(extract_documented_sources(catalog, component, "its doc comment", description));
    }
    build_documented_examples(&sources, component)
}

/// Creates its pipeline when the first example needs it.
struct ExampleChecker<'a> {
    context: &'a Context,
    pipeline: Option<Pipeline>,
}

impl ExampleChecker<'_> {
    async fn find_valid_example(&mut self, examples: Vec<UsageExample>, directory: &str) -> Option<UsageExample> {
        if self.pipeline.is_none() && !examples.is_empty() {
            let application = self.context.load_application().await.unwrap_or_default();
            self.pipeline = self.context.create_default_pipeline(application, Scope::AllRules).await.ok();
        }
        for example in examples {
            let pipeline = self.pipeline.as_ref()?;
            let source = SourceCode::new(&format!("{directory}example.tsx"), Arc::new(example.typed_file.clone()));
            let analysis = pipeline.parser.analyze(&source.text, source.language).await.ok()?;
            if pipeline.check_analysis(&source, analysis).await.is_ok_and(|report| report.diagnostics.is_empty()) {
                return Some(example);
            }
        }
        None
    }
}

impl Context {
    /// `component` is the main component of `group`, or one of its parts. An example is taken from the component's own
    /// page, else from the application, else from any other page.
    pub fn load_usage_context<'a>(
        &'a self,
        group: &'a StoryGroup,
        component: &'a Component,
    ) -> BoxFuture<'a, UsageContext> {
        // Boxed, because the future contains those of the check pipeline.
        Box::pin(self.build_usage_context(group, component))
    }

    async fn build_usage_context(&self, group: &StoryGroup, component: &Component) -> UsageContext {
        let Ok(catalog) = self.get_catalog() else { return UsageContext::default() };
        let sources = load_application_sources(catalog, component).await;
        let call_sites: Vec<_> = sources.iter().flat_map(|source| extract_call_sites(source, component)).collect();
        let forwarding_paths: Vec<&str> = call_sites
            .iter()
            .filter(|call_site| call_site.has_spread)
            .map(|call_site| &*call_site.source.label)
            .collect();
        let mut notes = Vec::from_iter(describe_wrappers(catalog, component, &forwarding_paths));
        if component.export_name == group.component.export_name {
            notes.extend(describe_namesakes(catalog, group).await);
        }
        let files = sources.iter().map(|source| source.text.clone()).collect();
        if !group.stories.is_empty() || group.framework != Framework::React {
            return UsageContext { example: None, notes, files };
        }
        // Path aliases resolve only in the application's own directory.
        let directory =
            catalog.find_application_directory(component).map(|path| format!("{path}/")).unwrap_or_default();
        let mut checker = ExampleChecker { context: self, pipeline: None };
        let mut example =
            checker.find_valid_example(load_page_examples(catalog, component, true).await, &directory).await;
        if example.is_none() {
            example =
                checker.find_valid_example(build_typical_examples(&call_sites, MAX_CHECKED_EXAMPLES), &directory).await;
        }
        if example.is_none() {
            example = checker.find_valid_example(load_page_examples(catalog, component, false).await, &directory).await;
        }
        let name = component.export_name.as_deref().unwrap_or_default();
        let page = catalog
            .entries()
            .filter(|entry| entry.title != group.title && is_page_of(entry, name))
            .min_by_key(|entry| entry.title.len());
        notes.extend(page.map(|entry| format!("Its guidelines are in the page \"{}\".", entry.title)));
        UsageContext { example, notes, files }
    }
}
