//! An index of the catalog's component names, which is built without loading any component.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use heck::ToKebabCase;
use storybook_model::{SortExt, get_component_segment, get_last_segment, normalize_name};

use crate::read::ICON_TITLE_PREFIX;
use crate::search::{Document, Index, split_into_stems};
use crate::{Catalog, ComponentKey};

/// First words of a wrapper's name that do not change what the component is.
const WRAPPER_PREFIXES: [&str; 8] = ["app", "base", "common", "custom", "my", "shared", "styled", "ui"];
/// Last segments of a title that name a variant of the segment before them. All but the first are defaults.
const VARIANT_SEGMENTS: [&str; 5] = ["Dark", "Basic", "Default", "Light", "Primary"];
/// A first word is a vendor prefix, such as `Ds` or `sl-`, if at least this many names have it, and half of all names.
const MIN_PREFIXED_NAME_COUNT: usize = 3;

/// A component, or a part that is exported under its own name.
pub struct NamedComponent {
    pub key: ComponentKey,
    /// The export name, or the title's segment.
    pub name: String,
    /// The lowercase words of `name`, without a vendor prefix, a version or a remark in parentheses.
    pub(super) words: Vec<String>,
    pub(super) stems: Vec<String>,
    pub is_part: bool,
    pub is_application_code: bool,
    /// The number of the application's elements that have this name.
    pub element_count: usize,
    /// The title or the name marks the component as deprecated.
    pub(super) is_legacy: bool,
    /// `name` is the last segment of a title such as `Table/Filters`, whose stories are about `Table`.
    pub(super) is_variant_name: bool,
    /// 0 for the title `Button`, 1 for `Button/Default` and 2 for `Button/Large`.
    variant_rank: u8,
    /// The application does not render it, and its library has no button, so it is for one purpose, such as charts.
    pub(super) is_peripheral: bool,
    has_stories: bool,
    version: u32,
}

impl NamedComponent {
    fn new(catalog: &Catalog, key: &ComponentKey, name: &str) -> Self {
        let title = catalog.get_title(key);
        let name = name.split(['(', '[', ':']).next().unwrap_or(name).trim();
        let mut words: Vec<String> = name.to_kebab_case().split('-').map(str::to_owned).collect();
        let version = words.last().filter(|_| words.len() > 1).and_then(|word| word.strip_prefix('v')?.parse().ok());
        words.truncate(words.len() - usize::from(version.is_some()));
        let label = format!("{title} {name}").to_lowercase();
        Self {
            key: key.clone(),
            name: name.to_owned(),
            words,
            stems: Vec::new(),
            is_part: false,
            is_application_code: matches!(key, ComponentKey::Declaration { identity, .. } if catalog.is_application_code(identity)),
            element_count: 0,
            is_legacy: ["deprecated", "legacy", "unstable"].iter().any(|word| label.contains(word)),
            is_variant_name: false,
            variant_rank: 0,
            is_peripheral: false,
            has_stories: !catalog.is_storyless(key),
            version: version.unwrap_or(0),
        }
    }

    /// Whether the name is that of a provider, a demo, a hook, an icon or a deprecated component.
    pub fn is_auxiliary(&self) -> bool {
        let has_suffix = ["Provider", "Context", "Example", "Demo"].iter().any(|suffix| self.name.ends_with(suffix));
        let is_function = self.words.len() > 1 && ["use", "with"].contains(&self.words[0].as_str());
        self.is_legacy || has_suffix || is_function || crate::icons::has_icon_affix(&self.name)
    }

    fn is_main(&self) -> bool {
        !self.is_part && !self.is_variant_name
    }

    /// Of two components with the same words, the greater is preferred.
    fn get_preference(&self) -> impl Ord + use<> {
        let is_current = !self.is_legacy && !self.is_variant_name;
        (
            is_current,
            self.is_application_code,
            self.element_count,
            self.has_stories,
            !self.is_part,
            self.version,
            Reverse(self.variant_rank),
        )
    }
}

pub struct NameIndex {
    pub components: Vec<NamedComponent>,
    /// By the concatenated words: indices into `components`, in descending order of preference.
    by_words: HashMap<String, Vec<usize>>,
    /// One document for each main component, with its title and the names of its stories.
    pub(super) search_index: Index,
}

fn remove_prefixes(components: &mut [NamedComponent]) {
    let mut counts = HashMap::<String, usize>::new();
    let is_counted = |component: &&NamedComponent| !component.is_variant_name && !component.has_stories;
    let has_exports = components.iter().any(|component| is_counted(&component));
    let counted: Vec<_> = components.iter().filter(|component| !has_exports || is_counted(component)).collect();
    for component in counted.iter().filter(|component| component.words.len() > 1) {
        *counts.entry(component.words[0].clone()).or_default() += 1;
    }
    let min_count = MIN_PREFIXED_NAME_COUNT.max(counted.len().div_ceil(2));
    counts.retain(|word, count| *count >= min_count && super::concepts::find_concept(word).is_none());
    let library_components = components.iter().filter(|component| !component.is_application_code);
    let library_names: HashSet<String> = library_components.map(|component| component.words.concat()).collect();
    for component in components.iter_mut().filter(|component| component.words.len() > 1) {
        let first_word = component.words[0].as_str();
        let is_wrapper = component.is_application_code
            && WRAPPER_PREFIXES.contains(&first_word)
            && library_names.contains(&component.words[1..].concat());
        if is_wrapper || counts.contains_key(first_word) {
            component.words.remove(0);
        }
    }
}

fn count_application_elements(catalog: &Catalog) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    let files = catalog.get_application().into_iter().flat_map(|application| &application.source_files);
    for binding in files.flat_map(|file| &file.imports).flat_map(|import| &import.bindings) {
        let name = if binding.name == "default" { &binding.local_name } else { &binding.name };
        *counts.entry(name.as_str()).or_default() += binding.element_count;
    }
    counts
}

/// The segment of `title` that names its component, if that is not the last: `Button` for `Button/Light/Primary`, and
/// `None` for `Form/Checkbox`.
fn find_subject_segment<'a>(catalog: &Catalog, title: &'a str) -> Option<&'a str> {
    let path = catalog.list_stories_for(title).next()?.component_path.as_deref().unwrap_or_default();
    let mut file_stems = path.rsplit('/').filter_map(|name| name.split('.').next());
    let file_stem = normalize_name(file_stems.find(|stem| *stem != "index").unwrap_or_default());
    let names_file = |segment: &&str| file_stem.ends_with(&normalize_name(segment)) && !file_stem.is_empty();
    let mut segments = title.rsplit('/').map(str::trim);
    let subject = segments.clone().find(names_file).or_else(|| segments.find(|name| !VARIANT_SEGMENTS.contains(name)));
    subject.filter(|subject| *subject != get_last_segment(title) && *subject != get_component_segment(title))
}

fn list_named_components(catalog: &Catalog) -> Vec<NamedComponent> {
    let mut components = Vec::new();
    let is_icon = |key: &ComponentKey| catalog.get_title(key).split('/').next() == Some(ICON_TITLE_PREFIX);
    for key in catalog.list_keys().into_iter().filter(|key| !is_icon(key)) {
        let title = catalog.get_title(key);
        let component = NamedComponent::new(catalog, key, get_component_segment(title));
        let Some(subject) = find_subject_segment(catalog, title) else {
            components.push(component);
            continue;
        };
        let is_default_variant = VARIANT_SEGMENTS[1..].contains(&component.name.as_str());
        let variant_rank = if is_default_variant { 1 } else { 2 };
        components.push(NamedComponent { variant_rank, ..NamedComponent::new(catalog, key, subject) });
        components.push(NamedComponent { is_variant_name: true, ..component });
    }
    for (key, name, is_main) in catalog.list_export_names() {
        if !is_icon(key) && name != get_component_segment(catalog.get_title(key)) {
            components.push(NamedComponent { is_part: !is_main, ..NamedComponent::new(catalog, key, name) });
        }
    }
    components
}

fn build_document(catalog: &Catalog, component: &NamedComponent) -> Document {
    let title = catalog.get_title(&component.key);
    let story_names: Vec<&str> = catalog.list_stories_for(title).map(|entry| entry.name.as_str()).collect();
    Document {
        title: title.to_owned(),
        name: component.words.join(" "),
        keywords: story_names.join(" "),
        is_component: true,
        hit: storybook_model::SearchHit { title: title.to_owned(), ..Default::default() },
        ..Document::default()
    }
}

impl NameIndex {
    pub(super) fn new(catalog: &Catalog) -> Self {
        let (mut components, element_counts) = (list_named_components(catalog), count_application_elements(catalog));
        remove_prefixes(&mut components);
        let get_reader_index = |key: &ComponentKey| Some(catalog.components.get_storyless_source(key)?.reader_index);
        let buttons = components.iter().filter(|component| component.words == ["button"]);
        let general_readers: Vec<_> = buttons.map(|button| get_reader_index(&button.key)).collect();
        let mut by_words = HashMap::<String, Vec<usize>>::new();
        for (index, component) in components.iter_mut().enumerate() {
            component.element_count = element_counts.get(component.name.as_str()).copied().unwrap_or(0);
            component.is_peripheral = catalog.get_application().is_some()
                && !(component.is_application_code || component.has_stories || component.element_count > 0)
                && !general_readers.contains(&get_reader_index(&component.key));
            component.stems = split_into_stems(&component.words.join(" "));
            by_words.entry(component.words.concat()).or_default().push(index);
        }
        for indices in by_words.values_mut() {
            indices.stable_sort_by_key(|&index| Reverse(components[index].get_preference()));
        }
        let main_components = components.iter().filter(|component| component.is_main());
        let search_index = Index::new(main_components.map(|component| build_document(catalog, component)).collect());
        Self { components, by_words, search_index }
    }

    /// The preferred component called `name`. A story title may be in the plural, unless it is only a category.
    pub fn find_component(&self, name: &str) -> Option<&NamedComponent> {
        let find_first = |words: &str| Some(&self.components[*self.by_words.get(words)?.first()?]);
        let words = normalize_name(name);
        let find_plural = || find_first(&format!("{words}s")).filter(|plural| plural.has_stories && plural.is_main());
        find_first(&words).or_else(find_plural)
    }

    /// The export without stories that has exactly the name of `component`.
    pub(super) fn find_storyless_namesake(&self, component: &NamedComponent) -> Option<&NamedComponent> {
        let mut namesakes = self.by_words.get(&component.words.concat())?.iter().map(|&index| &self.components[index]);
        namesakes.find(|other| other.name == component.name && other.key != component.key && !other.has_stories)
    }

    pub(super) fn find_by_title(&self, catalog: &Catalog, title: &str) -> Option<&NamedComponent> {
        self.list_main_components().find(|component| catalog.get_title(&component.key) == title)
    }

    pub fn list_main_components(&self) -> impl Iterator<Item = &NamedComponent> {
        self.components.iter().filter(|component| component.is_main())
    }
}
