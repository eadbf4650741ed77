//! Infers story file conventions from a reference component, or else from the majority of components.

use std::hash::Hash;

use indexmap::IndexMap;
use storybook_catalog::Catalog;
use storybook_model::error::Result;
use storybook_model::{Entry, Framework, SourceInfo, StoryFileConventions};

/// Tags that Storybook adds automatically.
const SYSTEM_TAGS: [&str; 9] =
    ["dev", "test", "manifest", "story", "play-fn", "test-fn", "svelte-csf", "svelte-csf-v5", "stories-mdx"];

const DEPRECATION_TAGS: [&str; 3] = ["deprecated", "legacy", "obsolete"];

pub struct Conventions {
    pub framework: Framework,
    pub version: (u32, u32),
    /// The package that exports `Meta` and `StoryObj`.
    pub types_package: String,
    pub preview_path: String,
    pub title_prefix: String,
    pub tags: Vec<String>,
    pub style: StoryFileConventions,
    pub reference: Option<Entry>,
}

/// Returns the most frequent of `values`. On a tie, returns the one that occurs first.
fn find_most_frequent<T: Hash + Eq>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut counts = IndexMap::<T, usize>::new();
    values.into_iter().for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}

fn get_title_prefix(title: &str) -> &str {
    title.rsplit_once('/').map_or("", |(prefix, _)| prefix)
}

/// The most frequent prefix of `titles`. If no two have the same, as with `Components/Button/Examples`, its last segment
/// is a component's name and is removed.
fn find_title_prefix<'a>(titles: &[&'a str]) -> &'a str {
    let list_prefixes = || titles.iter().map(|title| get_title_prefix(title));
    let prefix = find_most_frequent(list_prefixes()).unwrap_or_default();
    let is_unique = titles.len() > 1 && list_prefixes().filter(|other| *other == prefix).count() == 1;
    if is_unique && prefix.contains('/') { get_title_prefix(prefix) } else { prefix }
}

/// Up to version 8 the types are in the renderer's package, and from 9 in the framework's.
fn get_types_package(source_info: &SourceInfo) -> String {
    let renderer = match source_info.framework {
        Framework::React => "react",
        Framework::Vue => "vue3",
        Framework::Svelte => "svelte",
        Framework::Angular => "angular",
        Framework::WebComponents => "web-components",
        Framework::Html => "html",
    };
    let is_package = |name: &&String| {
        name.chars().all(|c| c.is_ascii_alphanumeric() || "@/-._".contains(c)) && !name.starts_with(['/', '.'])
    };
    source_info
        .framework_package
        .as_ref()
        .filter(is_package)
        .filter(|_| source_info.parse_version().0 >= 9)
        .cloned()
        .unwrap_or_else(|| format!("@storybook/{renderer}"))
}

impl Conventions {
    pub async fn from_catalog(catalog: &Catalog, reference: Option<&str>) -> Result<Self> {
        let keys = match reference {
            Some(name) => vec![catalog.resolve_component(name).await?],
            None => {
                catalog.list_keys().into_iter().filter(|key| !catalog.is_composed(catalog.get_title(key))).collect()
            }
        };
        let mut groups = catalog.load_story_groups(&keys).await;
        if groups.iter().any(|group| group.component.export_name.is_some()) {
            groups.retain(|group| group.component.export_name.is_some());
        }
        if groups.iter().any(|group| !group.stories.is_empty()) {
            groups.retain(|group| !group.stories.is_empty());
        }
        // The tags of a meta are inferred as the tags common to all of its stories.
        let infer_meta_tags = |title: &str| {
            let tags = catalog.list_stories_for(title).next().into_iter().flat_map(|first| &first.tags);
            let common_tags = tags.filter(|tag| {
                !SYSTEM_TAGS.contains(&tag.as_str())
                    && !DEPRECATION_TAGS.contains(&tag.as_str())
                    && catalog.list_stories_for(title).all(|story| story.tags.contains(tag))
            });
            let has_autodocs = catalog.find_overview_entry(title).is_some_and(|page| !page.is_authored_page());
            common_tags
                .cloned()
                .chain(has_autodocs.then(|| "autodocs".to_owned()))
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .collect::<Vec<_>>()
        };
        let title_prefix = find_title_prefix(&Vec::from_iter(groups.iter().map(|group| group.title.as_str())));
        let style =
            find_most_frequent(groups.iter().filter_map(|group| group.style.as_ref())).cloned().unwrap_or_default();
        let reference_group = groups.iter().max_by_key(|group| {
            (group.style.as_ref() == Some(&style), get_title_prefix(&group.title) == title_prefix, group.stories.len())
        });
        let reference = reference_group.and_then(|group| catalog.list_stories_for(&group.title).next()).cloned();
        let depth = reference
            .as_ref()
            .and_then(|entry| entry.import_path.as_ref())
            .map_or(1, |path| path.trim_start_matches("./").matches('/').count());
        let source_info = catalog.get_source_infos().await.into_iter().next().unwrap_or_default();
        Ok(Self {
            framework: source_info.framework,
            version: source_info.parse_version(),
            types_package: get_types_package(&source_info),
            preview_path: format!("{}.storybook/preview", if depth == 0 { "./".into() } else { "../".repeat(depth) }),
            title_prefix: title_prefix.to_owned(),
            tags: find_most_frequent(groups.iter().map(|group| infer_meta_tags(&group.title))).unwrap_or_default(),
            style,
            reference,
        })
    }

    /// The conventions to use if the Storybook failed to load.
    pub fn build_fallback() -> Self {
        let source_info = SourceInfo::default();
        let (preview_path, tags, style, reference) = Default::default();
        Self {
            framework: source_info.framework,
            version: (8, 0),
            types_package: get_types_package(&source_info),
            preview_path,
            title_prefix: "Components".into(),
            tags,
            style,
            reference,
        }
    }

    pub fn format_title(&self, name: &str) -> String {
        if self.title_prefix.is_empty() { name.to_owned() } else { format!("{}/{name}", self.title_prefix) }
    }

    /// The import specifier of the component `name` from a story file in the same directory.
    pub fn get_component_specifier(&self, name: &str) -> String {
        match self.framework {
            Framework::Vue => format!("./{name}.vue"),
            Framework::Svelte => format!("./{name}.svelte"),
            framework => format!("./{}", super::template_stories::get_file_stem(framework, name)),
        }
    }

    /// Whether the reference story is written in Svelte CSF.
    pub fn uses_svelte_csf(&self) -> bool {
        self.reference
            .as_ref()
            .and_then(|entry| entry.import_path.as_ref())
            .is_some_and(|path| path.ends_with(".svelte"))
    }

    /// From version 11, the framework's package exports `defineMeta`.
    pub fn get_svelte_csf_package(&self) -> &str {
        if self.version.0 >= 11 { &self.types_package } else { "@storybook/addon-svelte-csf" }
    }

    pub fn get_decorators(&self) -> impl Iterator<Item = &str> {
        self.style.decorators.iter().flatten().map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::find_title_prefix;

    #[test]
    fn title_prefix_is_not_the_name_of_a_component() {
        assert_eq!(find_title_prefix(&["Kit/Banner/Examples", "Kit/Button/Examples"]), "Kit");
        assert_eq!(find_title_prefix(&["Kit/Forms/Input", "Kit/Forms/Select", "Kit/Button"]), "Kit/Forms");
        assert_eq!(find_title_prefix(&["Kit/Forms/Input"]), "Kit/Forms");
    }
}
