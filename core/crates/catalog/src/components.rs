//! Assigns each component a key and a unique title, without loading any component.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use storybook_model::get_last_segment;

use crate::installed_types::InstalledTypes;
use crate::read::{Reader, StorylessComponent, parse_import_specifier};

/// Identifies a component within one catalog. Keys of different catalogs are not comparable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ComponentKey {
    /// An export whose declaration is known without loading it. A declaration has one key for each export name.
    Declaration { identity: Arc<str>, name: Arc<str> },
    /// A title of the story index or of a component list. For a build, the declaration is known after loading.
    Title(Arc<str>),
}

impl ComponentKey {
    /// Returns `None` if the reader does not know the declaration of `component`.
    pub(super) fn from_declaration(component: &StorylessComponent<'_>) -> Option<Self> {
        Some(Self::Declaration { identity: component.identity?.into(), name: get_last_segment(component.title).into() })
    }
}

/// The reader of a component that has no story, and the title under which that reader lists it.
pub struct StorylessSource {
    pub reader_index: usize,
    pub title: String,
}

struct ComponentRecord {
    title: Arc<str>,
    storyless_source: Option<StorylessSource>,
}

/// A one-to-one mapping between keys and titles. It includes titles that have only docs pages.
#[derive(Default)]
pub struct ComponentTable {
    records: IndexMap<ComponentKey, ComponentRecord>,
    indices_by_title: HashMap<Arc<str>, usize>,
}

/// A storyless component and the index of its reader.
type Candidate<'a> = (usize, StorylessComponent<'a>);

impl ComponentTable {
    /// `index_titles` has each title of the story index, and whether that title has a story.
    pub fn new(
        index_titles: &IndexMap<&str, bool>,
        readers: &[Arc<dyn Reader>],
        installed_types: &InstalledTypes,
    ) -> Self {
        let mut table = Self::default();
        for &title in index_titles.keys() {
            table.insert(ComponentKey::Title(title.into()), title.into(), None);
        }
        for (reader_title, candidates) in group_storyless_by_title(readers) {
            let has_stories = index_titles.get(reader_title) == Some(&true);
            let has_collision = candidates.len() > 1;
            for (reader_index, component) in candidates {
                if installed_types.has_stories(reader_index, reader_title) {
                    continue;
                }
                let needs_qualifier = has_collision || (has_stories && component.identity.is_some());
                let title: Arc<str> = match needs_qualifier.then(|| get_specifier(&component)).flatten() {
                    Some(specifier) => qualify_title(reader_title, &specifier).into(),
                    None => reader_title.into(),
                };
                let key =
                    ComponentKey::from_declaration(&component).unwrap_or_else(|| ComponentKey::Title(title.clone()));
                table.insert(key, title, Some(StorylessSource { reader_index, title: reader_title.to_owned() }));
            }
        }
        table
    }

    /// If `title` is already present, its record takes `storyless_source`. If only `key` is, nothing changes, so a
    /// library's component keeps the title and the import of the application's module that re-exports it.
    fn insert(&mut self, key: ComponentKey, title: Arc<str>, storyless_source: Option<StorylessSource>) {
        match self.indices_by_title.get(&title).copied() {
            Some(index) => self.records[index].storyless_source = storyless_source,
            None if self.records.contains_key(&key) => {}
            None => {
                self.indices_by_title.insert(title.clone(), self.records.len());
                self.records.insert(key, ComponentRecord { title, storyless_source });
            }
        }
    }

    /// Every key with its title: index titles first, then storyless components in reader order.
    pub fn iter(&self) -> impl Iterator<Item = (&ComponentKey, &str)> {
        self.records.iter().map(|(key, record)| (key, &*record.title))
    }

    pub fn get_key(&self, title: &str) -> Option<&ComponentKey> {
        self.records.get_index(*self.indices_by_title.get(title)?).map(|(key, _)| key)
    }

    pub fn find_title(&self, key: &ComponentKey) -> Option<&str> {
        self.records.get(key).map(|record| &*record.title)
    }

    /// Falls back to the export name if `key` belongs to another catalog.
    pub fn get_title<'a>(&'a self, key: &'a ComponentKey) -> &'a str {
        match key {
            ComponentKey::Title(title) => title,
            ComponentKey::Declaration { name, .. } => self.find_title(key).unwrap_or(name),
        }
    }

    pub fn get_storyless_source(&self, key: &ComponentKey) -> Option<&StorylessSource> {
        self.records.get(key)?.storyless_source.as_ref()
    }
}

/// The distinct components under each title. If several readers list one component, the last reader provides it.
fn group_storyless_by_title(readers: &[Arc<dyn Reader>]) -> IndexMap<&str, Vec<Candidate<'_>>> {
    let mut candidates_by_title = IndexMap::<&str, Vec<Candidate<'_>>>::new();
    for (reader_index, reader) in readers.iter().enumerate() {
        for component in reader.list_storyless_components() {
            let candidates = candidates_by_title.entry(component.title).or_default();
            candidates.retain(|(_, earlier)| are_distinct(earlier, &component));
            candidates.push((reader_index, component));
        }
    }
    candidates_by_title
}

/// Two components with one title are distinct if their import specifiers differ and they do not share a declaration.
fn are_distinct(left: &StorylessComponent<'_>, right: &StorylessComponent<'_>) -> bool {
    let share_declaration = left.identity.is_some() && left.identity == right.identity;
    !share_declaration && get_specifier(left).zip(get_specifier(right)).is_some_and(|(left, right)| left != right)
}

fn get_specifier(component: &StorylessComponent<'_>) -> Option<String> {
    parse_import_specifier(component.import.as_deref()?)
}

/// `Exports/Chip` with the specifier `@acme/kit` becomes `Exports/@acme/kit/Chip`.
fn qualify_title(title: &str, specifier: &str) -> String {
    match title.rsplit_once('/') {
        Some((prefix, name)) => format!("{prefix}/{specifier}/{name}"),
        None => format!("{specifier}/{title}"),
    }
}
