//! The data model that readers produce and tools consume. `Origin` is its only record of provenance.
//!
//! Snapshots serialize these types. Adding a field with a default is compatible. Any other change to the stored format,
//! including a new variant, requires a new snapshot version and a migration.

mod component;
mod dom;
pub mod error;
mod formatting;
mod load_error;
mod merge;
mod names;
mod page;
mod prop_names;
mod sorting;
mod story;
mod token;
mod word_list;

pub use component::{
    Component, ComponentAlias, Exports, Hook, Literal, MergeConflict, Origin, Primitive, Prop, PropCompleteness,
    PropGroup, PropGroupKind, PropKind, PropType, UnionBranch, is_component_name,
};
pub use dom::{get_attribute_type, is_dom_attribute, is_global_attribute, is_listed_attribute, list_attribute_names};
pub use formatting::{format_count, format_import_statement, format_truncated_list, format_unquoted};
pub use load_error::{LoadError, LoadErrorKind};
pub use names::{
    FuzzyNameIndex, find_nearest_name, get_component_segment, get_last_segment, get_root_identifier, matches_topic,
    normalize_name,
};
pub use page::{Page, SearchHit, Section};
pub use prop_names::{count_name_words, is_customization_prop_name, is_style_prop_name};
use serde::{Deserialize, Serialize};
pub use sorting::SortExt;
pub use story::{
    Args, Article, CodeConnectLink, DependencyKind, Entry, EntryKind, FileScope, Framework, HelperDeclaration,
    ImportBinding, PropMapping, Story, StoryFileConventions, StoryGroup,
};
pub use token::{Category, Emission, PropertyDeclarations, TailwindNotes, Token, TokenFormat, TokenNotes, TokenSet};
pub use word_list::is_listed;

/// Metadata about one configured source.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SourceInfo {
    /// The URL or path as configured by the user.
    pub location: String,
    pub version: Option<String>,
    pub builder: Option<String>,
    /// Such as `@storybook/react-vite`.
    pub framework_package: Option<String>,
    pub framework: Framework,
    pub has_manifest: bool,
    /// Stylesheets that a consuming app must load, each as an import specifier or else a project-relative path.
    pub stylesheets: Vec<String>,
    /// The ids of the `refs` in a source directory's configuration, which are not read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread_refs: Vec<String>,
    /// The location of the snapshot that this source was loaded from, if any.
    #[serde(skip)]
    pub snapshot: Option<String>,

    #[serde(rename = "problems")]
    pub load_errors: Vec<LoadError>,
}

impl SourceInfo {
    /// Returns the major and minor Storybook version, or `(10, 0)` if `version` is unknown.
    pub fn parse_version(&self) -> (u32, u32) {
        let mut numbers = self.version.iter().flat_map(|version| version.split('.')).map(|part| part.parse().ok());
        (numbers.next().flatten().unwrap_or(10), numbers.next().flatten().unwrap_or(0))
    }
}
