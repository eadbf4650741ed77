//! The design system's components, indexed by tag.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use storybook_frameworks::{Element, Selector};
use storybook_model::{Component, Exports, get_root_identifier};
use storybook_syntax::paths;

pub struct IndexedComponent {
    pub component: Component,
    /// The module specifier of `component.import`.
    pub specifier: Option<String>,
}

#[derive(Default)]
pub struct ComponentIndex {
    /// A tag has several components if story groups share it, such as an old and a new `Button`.
    pub components: HashMap<String, Vec<IndexedComponent>>,
    /// Components of a composed Storybook whose tag is also in `components`. Only their import selects them.
    pub shadowed: HashMap<String, Vec<IndexedComponent>>,
    /// The exported components whose contracts are evaluated on demand. `components` need not have them.
    pub exported_roots: HashSet<String>,
    /// The exports of each module specifier, where source was read. `package/*` stands for any other subpath.
    pub modules: IndexMap<String, Exports>,
    /// The keys of `modules` that several sources have, such as one path alias in two applications.
    pub shared_specifiers: HashSet<String>,
    /// The keys of `modules` that are aliases of an application's files. A longer specifier is an unrelated file.
    pub file_specifiers: HashSet<String>,
    pub tags_by_identity: HashMap<String, String>,
    /// The directories of the components that were read from source.
    pub source_directories: HashSet<String>,
    /// By tag, the props that stories pass. They exist even where docgen omits them.
    pub story_props: HashMap<String, HashSet<String>>,
    /// Tags that stories use. They exist even without a story of their own.
    pub story_tags: HashSet<String>,
    /// The selector list of each Angular component or directive, with its key in `components`.
    pub selectors: Vec<(Vec<Selector>, String)>,
    /// The names of the application's `.vue` files in Pascal case. A tag without an import may be any of them.
    /// Omits the declared auto-imports, whose components are known.
    pub application_tags: HashSet<String>,
    /// The packages that the application imports, and that are not installed.
    pub missing_packages: Vec<String>,
    /// Some story files could not be read, so any tag may exist.
    pub is_partial: bool,
}

impl ComponentIndex {
    /// The components with the tag `name` that are imported from `specifier`, or else all with that tag.
    pub fn find_components(&self, name: &str, specifier: Option<&str>) -> Vec<&Component> {
        let unshadowed = self.components.get(name).into_iter().flatten();
        let all = unshadowed.clone().chain(self.shadowed.get(name).into_iter().flatten());
        let imported = all.filter(|indexed| specifier.is_some() && indexed.specifier.as_deref() == specifier);
        let imported: Vec<_> = imported.map(|indexed| &indexed.component).collect();
        if imported.is_empty() { unshadowed.map(|indexed| &indexed.component).collect() } else { imported }
    }

    /// The Angular components and directives whose selector matches `element`, each with the selector.
    pub fn match_directives<'a>(&'a self, element: &'a Element) -> impl Iterator<Item = (&'a Selector, &'a Component)> {
        self.selectors.iter().flat_map(|(selectors, key)| {
            let selector = selectors.iter().find(|selector| selector.matches(element));
            let directives = selector.and_then(|_| self.components.get(key)).into_iter().flatten();
            directives.filter_map(move |indexed| Some((selector?, &indexed.component)))
        })
    }

    /// Whether `specifier` is in a package that is not installed, and `name` is a component of another source.
    pub fn is_namesake_of_missing(&self, name: &str, specifier: &str) -> bool {
        let package = self.missing_packages.iter().find(|package| paths::is_within(specifier, package));
        package.is_some_and(|package| {
            self.exported_roots.contains(name)
                && !self.find_exporters(name).any(|other| paths::is_within(other, package))
        })
    }

    pub fn is_empty(&self) -> bool {
        self.components.is_empty() && self.exported_roots.is_empty()
    }

    /// Iterates over the known tags, without the parts of `exported_roots`.
    pub fn list_tags(&self) -> impl Iterator<Item = &str> {
        self.components.keys().chain(&self.exported_roots).map(String::as_str)
    }

    /// Whether `name` is in `components`, or starts with one of `exported_roots`.
    pub fn has_tag(&self, name: &str) -> bool {
        self.components.contains_key(name) || self.exported_roots.contains(get_root_identifier(name))
    }

    pub fn may_have_tag(&self, name: &str) -> bool {
        let root = get_root_identifier(name);
        self.is_partial || self.components.contains_key(root) || self.story_tags.contains(root) || self.has_tag(name)
    }

    /// Whether `name` is a component, or a namespace of components.
    pub fn has_root(&self, name: &str) -> bool {
        self.has_tag(name) || self.modules.values().any(|module| module.members.contains_key(name))
    }

    /// The module specifiers that export `name`.
    pub fn find_exporters<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let exporters = self.modules.iter().filter(move |(_, module)| module.names.contains(name));
        exporters.map(|(specifier, _)| specifier.as_str())
    }
}
