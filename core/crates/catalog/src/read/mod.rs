//! Readers load the model from each kind of source. They do not depend on tools.

mod arg_types;
mod built;
mod composed;
mod csf;
pub(crate) mod declared;
mod declared_template;
mod docgen;
mod imports;
mod index;

mod component_list;
mod lenient;
mod manifest;
mod mdx;
mod module_loader;
mod open;
mod panda_config;
mod prop_type;
mod rest;
mod shim_linker;
mod snapshot;
mod source;
mod stylesheet_files;
mod tailwind_classes;
mod tailwind_config;
mod tailwind_plugins;
mod theme;
mod token_data;
mod token_files;
mod token_scripts;
mod used_scope;
mod vanilla_extract;

use std::collections::{BTreeMap, HashSet};
use std::future::ready;
use std::sync::Arc;

use built::FileCache;
pub use built::{Outage, get_base_url};
pub use csf::UNKNOWN_PLACEHOLDER;
pub use declared::{FileComponent, read_file_component};
use futures::future::BoxFuture;
pub use imports::{extract_package_imports, find_import_statement, parse_import_specifier};
pub use open::{has_storybook_config, open_readers, open_static_source, read_entry_ids};
pub use snapshot::{RecordedGroup, Recording, Snapshot};
pub use source::SETUP_PAGE_ID;
pub(crate) use source::promote_part;
pub(crate) use source::{
    ICON_TITLE_PREFIX, IconModule, ListedExport, MIN_ICON_COUNT, SourceReader, has_theme_augmentation,
};
use storybook_model::error::{Error, Result};
use storybook_model::{
    CodeConnectLink, DependencyKind, Entry, Exports, LoadError, Page, SearchHit, SourceInfo, StoryGroup, TokenSet,
};
use storybook_tokens::Styles;
pub use tailwind_classes::{ClassStylesheets, is_font_stylesheet, load_version_3_compiler};
pub use token_files::TokenLoader;
pub use used_scope::{collect_free_names, extract_used_scope};

/// A capability that a tool requires from a source.
#[derive(Clone, Copy, PartialEq)]
pub enum Capability {
    Listing,
    Components,
}

/// A component's dependencies, keyed by component identity.
pub type Dependencies = BTreeMap<String, DependencyKind>;

/// The metadata of a component without stories that is available without loading the component.
pub struct StorylessComponent<'a> {
    /// Unique within the reader.
    pub title: &'a str,
    /// The identity of the declaration, if known.
    pub identity: Option<&'a str>,
    /// The import statement, if known.
    pub import: Option<String>,
}

/// One generation of one source. Data is loaded lazily, and repeated calls return the same result.
pub trait Reader: Send + Sync {
    fn entries(&self) -> &[Entry];
    fn load_page<'a>(&'a self, entry: &'a Entry) -> BoxFuture<'a, Result<Page>>;
    fn load_source_info(&self) -> BoxFuture<'_, SourceInfo>;
    /// Revalidates everything that has been read against the source.
    fn is_unchanged(&self) -> BoxFuture<'_, Result<bool>>;

    /// Returns the non-fatal errors that occurred while listing the entries.
    fn get_load_errors(&self) -> Vec<LoadError> {
        Vec::new()
    }

    /// Returns the exported components that have no story.
    fn list_storyless_components(&self) -> Vec<StorylessComponent<'_>> {
        Vec::new()
    }

    fn load_storyless_group<'a>(&'a self, _title: &'a str) -> BoxFuture<'a, StoryGroup> {
        Box::pin(ready(StoryGroup::default()))
    }

    /// Returns the exports of each import specifier, if known.
    fn get_module_exports(&self) -> Option<&indexmap::IndexMap<String, Exports>> {
        None
    }

    fn load_code_connect_links(&self) -> BoxFuture<'_, Vec<CodeConnectLink>> {
        Box::pin(ready(Vec::new()))
    }

    /// Returns the reader that can evaluate single exports on demand, if this is one.
    fn as_source(&self) -> Option<&SourceReader> {
        None
    }

    fn project(&self) -> Option<&Arc<storybook_project::Project>> {
        None
    }

    /// Replaces the defaults of `component` with those of the theme of its library.
    fn apply_theme_defaults<'a>(&'a self, _component: &'a mut storybook_model::Component) -> BoxFuture<'a, ()> {
        Box::pin(std::future::ready(()))
    }

    /// Returns the application that the source was discovered from. Its files are in `project`.
    fn get_application(&self) -> Option<&Arc<storybook_discovery::DiscoveredApplication>> {
        None
    }

    /// The revalidation interval in milliseconds, for sources that are cheap to revalidate.
    fn recheck_ms(&self) -> Option<u64> {
        None
    }

    /// Returns an error if the source does not support the capability.
    fn check_capability(&self, _: Capability) -> Option<Error> {
        None
    }

    /// Loads the group for the given story entries, which all have the same title.
    fn load_story_group<'a>(&'a self, _entries: &'a [&'a Entry]) -> BoxFuture<'a, StoryGroup> {
        Box::pin(ready(StoryGroup::default()))
    }

    /// Loads the dependencies of the component in the entry's story file, limited to the given component identities.
    fn load_dependencies<'a>(
        &'a self,
        _: &'a Entry,
        _known_identities: Arc<HashSet<String>>,
    ) -> BoxFuture<'a, Result<Dependencies>> {
        Box::pin(ready(Ok(Dependencies::new())))
    }

    fn load_styles(&self) -> BoxFuture<'_, Styles> {
        Box::pin(ready(Styles::default()))
    }

    /// Returns the tokens resolved from the source's styles, if they were precomputed.
    fn get_resolved_tokens(&self) -> Option<&TokenSet> {
        None
    }

    /// Returns the fallback import specifier for components that declare none.
    fn get_package_name(&self) -> Option<&str> {
        None
    }

    /// Loads the scripts and stylesheets to scan for the component's token references.
    fn load_component_style_sources<'a>(&'a self, _: &'a StoryGroup) -> BoxFuture<'a, Vec<Arc<String>>> {
        Box::pin(ready(Vec::new()))
    }

    /// Loads the names of the declared Storybook globals, or `None` if they cannot be determined.
    fn load_global_names(&self) -> BoxFuture<'_, Option<Vec<String>>> {
        Box::pin(ready(None))
    }

    /// Fetches one entry by id, for sources whose listing may be incomplete.
    fn find_entry<'a>(&'a self, _id: &'a str) -> BoxFuture<'a, Result<Option<Entry>>> {
        Box::pin(ready(Ok(None)))
    }

    /// Runs the source's own search. Returns `None` if the source has no search endpoint.
    fn search_entries<'a>(&'a self, _query: &'a str, _limit: usize) -> BoxFuture<'a, Result<Option<Vec<SearchHit>>>> {
        Box::pin(ready(Ok(None)))
    }

    /// Whether a read failed with an error that a retry may resolve.
    fn has_transient_error(&self) -> bool {
        false
    }

    /// Returns why the source could not be reached, if its data is from the disk cache.
    fn get_outage(&self) -> Option<&Outage> {
        None
    }

    /// Whether any file that was read may belong to a different deployment than the index.
    fn was_redeployed(&self) -> BoxFuture<'_, bool> {
        Box::pin(ready(false))
    }

    /// Returns the fetched files, for reuse by the next generation.
    fn get_file_cache(&self) -> FileCache {
        FileCache::new()
    }
}
