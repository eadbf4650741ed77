//! Converts a catalog into the indexes that the linter reads.

use std::sync::{Arc, Mutex};

use async_lock::OnceCell;
use storybook_catalog::read::parse_import_specifier;
use storybook_catalog::{Catalog, ComponentKey};
use storybook_frameworks::Selector;
use storybook_io::{Memo, boxed, lock_ignoring_poison};
use storybook_lint::{ComponentIndex, DEFAULT_REM_PIXELS, IndexedComponent, TokenMatcher};
use storybook_model::error::Result;
use storybook_model::{
    Component, Exports, Framework, LoadError, PropCompleteness, Story, StoryGroup, get_root_identifier,
};
use storybook_syntax::paths;

use crate::render::examples::{ObservedUsage, build_example};

pub struct Components {
    pub index: Arc<ComponentIndex>,
    pub load_errors: Vec<LoadError>,
}

/// One catalog, and the indexes that are derived from it on first use.
pub struct DesignSystem {
    pub catalog: Arc<Catalog>,
    components: OnceCell<Components>,
    components_with_stories: OnceCell<Components>,
    matcher: OnceCell<Arc<TokenMatcher>>,
    /// By directory, for the applications of a monorepo that have other library versions.
    pub(super) members: Memo<String, Result<Arc<DesignSystem>>>,
}

/// Holds the indexes of the most recent catalog.
#[derive(Default)]
pub struct DesignSystemCache(Mutex<Option<Arc<DesignSystem>>>);

impl DesignSystemCache {
    pub fn get(&self, catalog: &Arc<Catalog>) -> Arc<DesignSystem> {
        let mut cached = lock_ignoring_poison(&self.0);
        cached.take_if(|design_system| !Arc::ptr_eq(&design_system.catalog, catalog));
        cached.get_or_insert_with(|| Arc::new(DesignSystem::new(catalog.clone()))).clone()
    }
}

impl DesignSystem {
    pub(super) fn new(catalog: Arc<Catalog>) -> Self {
        let (components, components_with_stories, matcher, members) = Default::default();
        Self { catalog, components, components_with_stories, matcher, members }
    }

    #[boxed]
    pub async fn load_matcher(&self) -> Arc<TokenMatcher> {
        let build = async || Arc::new(TokenMatcher::new(self.catalog.load_tokens().await, DEFAULT_REM_PIXELS));
        self.matcher.get_or_init(build).await.clone()
    }

    /// Omits the contracts that are evaluated on demand.
    #[boxed]
    pub async fn load_components<'a>(&'a self) -> &'a Components {
        self.components.get_or_init(|| self.index_groups(false)).await
    }

    /// Like `load_components`, and also loads every other group that has stories. The index has each prop that the
    /// code of a story passes to a component.
    #[boxed]
    pub async fn load_components_with_stories<'a>(&'a self) -> &'a Components {
        self.components_with_stories.get_or_init(|| self.index_groups(true)).await
    }

    /// A group that is checked on demand is loaded only if it has stories and `includes_stories` is set.
    async fn load_groups(&self, includes_stories: bool) -> Vec<Arc<StoryGroup>> {
        let (catalog, mut keys) = (&self.catalog, self.catalog.list_keys());
        let has_stories = |key: &ComponentKey| catalog.list_stories_for(catalog.get_title(key)).next().is_some();
        keys.retain(|key| !catalog.is_checked_on_demand(key) || (includes_stories && has_stories(key)));
        catalog.load_story_groups(&keys).await
    }

    async fn index_groups(&self, includes_stories: bool) -> Components {
        let groups = self.load_groups(includes_stories).await;
        let group_errors = groups.iter().flat_map(|group| &group.load_errors).cloned();
        let load_errors: indexmap::IndexSet<_> =
            self.catalog.get_load_errors().into_iter().chain(group_errors).collect();
        let mut index = build_index(&self.catalog, &groups);
        if includes_stories {
            add_example_props(&mut index, &groups);
        }
        Components { index: Arc::new(index), load_errors: load_errors.into_iter().collect() }
    }
}

fn add_example_props(index: &mut ComponentIndex, groups: &[Arc<StoryGroup>]) {
    let mut usage = ObservedUsage::default();
    for group in groups {
        for story in group.list_example_stories() {
            usage.add_code(&build_example(group, story, true).code, &storybook_model::is_component_name);
        }
    }
    for (tag, props) in usage.props_by_tag {
        index.story_props.entry(tag).or_default().extend(props);
    }
}

fn build_index(catalog: &Catalog, groups: &[Arc<StoryGroup>]) -> ComponentIndex {
    let mut index = ComponentIndex { is_partial: !catalog.get_load_errors().is_empty(), ..ComponentIndex::default() };
    for (specifier, module) in catalog.readers().iter().filter_map(|reader| reader.get_module_exports()).flatten() {
        add_module(&mut index, specifier, module);
    }
    let applications = catalog.readers().iter().filter_map(|reader| reader.get_application());
    let shared_modules =
        applications.flat_map(|application| &application.packages).flat_map(|package| &package.shared_modules);
    index.file_specifiers = shared_modules.map(|module| module.specifier.clone()).collect();
    let applications = catalog.readers().iter().filter_map(|reader| reader.get_application());
    let files = applications.flat_map(|application| &application.source_files);
    let stems = files.filter_map(|file| {
        paths::file_name(file.path.trim_end_matches("/index.vue"))
            .split('.')
            .next()
            .filter(|_| file.path.ends_with(".vue"))
    });
    index.application_tags = stems.map(storybook_frameworks::to_pascal_case).collect();
    let packages = catalog.get_application().into_iter().flat_map(|application| &application.packages);
    for import in packages.flat_map(|package| &package.auto_imports) {
        index.application_tags.remove(&import.tag);
    }
    let skipped_packages = catalog.get_application().into_iter().flat_map(|application| &application.skipped_packages);
    index.missing_packages =
        skipped_packages.filter(|skipped| skipped.package.is_none()).map(|skipped| skipped.name.clone()).collect();
    let (composed, local): (Vec<_>, Vec<_>) = groups.iter().partition(|group| catalog.is_composed(&group.title));
    for (name, identity) in catalog.list_exported_components() {
        index.exported_roots.insert(name.to_owned());
        add_identity(&mut index, identity, name);
    }
    for group in local {
        add_group(&mut index, group);
    }
    let has_new_tag =
        |group: &&Arc<StoryGroup>| group.component.export_name.as_ref().is_none_or(|tag| !index.has_tag(tag));
    let (unshadowed, shadowed): (Vec<_>, Vec<_>) = composed.into_iter().partition(has_new_tag);
    for group in unshadowed {
        add_group(&mut index, group);
    }
    for group in shadowed {
        index.shadowed.entry(group.display_name().to_owned()).or_default().push(to_indexed(&group.component));
    }
    for candidates in index.components.values_mut() {
        // A story group that only uses a component has no docgen, and must not weaken the component's own group.
        if candidates.iter().any(|indexed| indexed.component.has_typed_props()) {
            candidates.retain(|indexed| indexed.component.has_typed_props());
        }
    }
    index.selectors = list_selectors(&index);
    index
}

fn list_selectors(index: &ComponentIndex) -> Vec<(Vec<Selector>, String)> {
    let is_selector = |key: &String, component: &Component| {
        component.framework == Some(Framework::Angular)
            && component.selector.as_ref().is_none_or(|selector| selector == key)
    };
    let entries = index
        .components
        .iter()
        .filter(|(key, all)| all.first().is_some_and(|first| is_selector(key, &first.component)));
    let keys: std::collections::BTreeSet<&String> = entries.map(|(key, _)| key).collect();
    keys.into_iter().map(|key| (Selector::parse_list(key), key.clone())).collect()
}

fn to_indexed(component: &Component) -> IndexedComponent {
    let specifier = component.import.as_deref().and_then(parse_import_specifier);
    IndexedComponent { component: Component { parts: Vec::new(), ..component.clone() }, specifier }
}

/// If several sources have `specifier`, a file may import any of their modules, so the result has the names of all.
fn add_module(index: &mut ComponentIndex, specifier: &str, module: &Exports) {
    let Some(existing) = index.modules.get_mut(specifier) else {
        index.modules.insert(specifier.to_owned(), module.clone());
        return;
    };
    let (names, is_open) = (&existing.names | &module.names, existing.is_open || module.is_open);
    *existing = Exports { names, is_open, ..Exports::default() };
    index.shared_specifiers.insert(specifier.to_owned());
}

fn add_identity(index: &mut ComponentIndex, identity: &str, tag: &str) {
    index.tags_by_identity.entry(identity.to_owned()).or_insert_with(|| get_root_identifier(tag).to_owned());
    index.source_directories.insert(paths::parent(identity).to_owned());
}

pub(super) fn add_group(index: &mut ComponentIndex, group: &StoryGroup) {
    index.is_partial |= group.fatal_error.is_some();
    for component in group.list_components() {
        let Some(tag) = component.export_name.as_ref().filter(|_| !component.is_namespace) else { continue };
        if let Some(identity) = &component.identity {
            add_identity(index, identity, tag);
        }
        // A component list names no framework, and has neither identities nor story ids.
        let has_framework = component.identity.is_some() || group.stories.iter().any(|story| !story.id.is_empty());
        let framework = component.framework.or(has_framework.then_some(group.framework));
        let aliases = component.aliases.iter().map(|alias| (&alias.tag, to_indexed(&component.to_alias(alias))));
        for (tag, mut indexed) in std::iter::once((tag, to_indexed(component))).chain(aliases) {
            if !group.load_errors.is_empty() {
                indexed.component.prop_completeness = PropCompleteness::Open;
            }
            indexed.component.framework = framework;
            index.components.entry(tag.clone()).or_default().push(indexed);
        }
        if let Some(selector) = &component.selector {
            index.components.entry(selector.clone()).or_default().push(to_indexed(component));
        }
    }
    if let Some(tag) = &group.component.export_name {
        let props = group.stories.iter().flat_map(|story| story.explicit_props.iter().cloned());
        index.story_props.entry(tag.clone()).or_default().extend(props);
    }
    let tags = group.stories.iter().flat_map(Story::list_tag_names).map(get_root_identifier);
    index.story_tags.extend(tags.filter(|tag| tag.starts_with(char::is_uppercase)).map(str::to_owned));
}
