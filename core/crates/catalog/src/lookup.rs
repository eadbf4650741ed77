//! Resolves a story id to an entry, and a component name to a key.

use std::collections::HashMap;
use std::sync::Arc;

use storybook_io::boxed;
use storybook_model::error::{Error, ErrorCode, Result};
use storybook_model::{
    Component, Entry, SortExt, StoryGroup, find_nearest_name, get_component_segment, get_last_segment,
    get_root_identifier, is_component_name, normalize_name,
};

use super::{Catalog, ComponentKey};
use crate::read::{ListedExport, SourceReader};

const MAX_CANDIDATES: usize = 20;

/// The component that a name refers to, under the tag that the name requests.
pub struct RequestedComponent {
    /// For a part of a group without stories, only the title and the load errors are set.
    pub group: Arc<StoryGroup>,
    /// `None` if the name refers to the main component of `group`.
    pub part: Option<Component>,
}

impl RequestedComponent {
    pub fn get_component(&self) -> &Component {
        self.part.as_ref().unwrap_or(&self.group.component)
    }

    /// Returns `group`, or a group without stories whose main component is `part`.
    pub fn to_group(&self) -> Arc<StoryGroup> {
        let Some(component) = self.part.clone() else { return self.group.clone() };
        let StoryGroup { title, framework, load_errors, .. } = &*self.group;
        let (title, load_errors) = (title.clone(), load_errors.clone());
        Arc::new(StoryGroup { title, framework: *framework, component, load_errors, ..StoryGroup::default() })
    }
}

impl Catalog {
    /// The last segment of each title, or the full title if that segment is not unique.
    pub fn list_short_names(&self) -> Vec<String> {
        let titles = self.list_titles();
        let mut counts = HashMap::<String, usize>::new();
        for title in &titles {
            *counts.entry(normalize_name(get_last_segment(title))).or_default() += 1;
        }
        let shorten =
            |title| Some(get_last_segment(title)).filter(|name| counts[&normalize_name(name)] == 1).unwrap_or(title);
        titles.iter().map(|&title| shorten(title).to_owned()).collect()
    }

    /// Looks `id` up verbatim, then lowercased and with `/` replaced by `-`.
    #[boxed]
    pub async fn resolve_entry(&self, id: &str) -> Result<Entry> {
        for reader in &self.readers {
            if let Some(entry) = reader.find_entry(id).await? {
                return Ok(entry);
            }
        }
        let position = self.by_id.get(id).or_else(|| self.by_id.get(&id.trim().replace('/', "-").to_lowercase()));
        let entry = position.map(|&position| self.get_entry_at(position).clone());
        entry.or_else(|| self.build_storyless_entry(id)).ok_or_else(|| {
            let hint = match find_nearest_name(id, self.by_id.keys().map(String::as_str)) {
                Some(suggestion) => format!("Did you mean {suggestion}?"),
                None => "list_stories gives the ids".into(),
            };
            ErrorCode::NotFound.error(format!("no story has the id \"{id}\". {hint}"))
        })
    }

    /// Resolves a title, a story id, the last segment of a title or a tag, ignoring case. For the tag of a part, the
    /// result is the group that lists the part.
    #[boxed]
    pub async fn resolve_component<'a>(&'a self, name: &str) -> Result<&'a ComponentKey> {
        let mut exporting_keys = self.find_exporting_keys(name).await;
        let title_matches = match self.find_by_exact_title(name) {
            Some(key) if !is_component_name(name) => return Ok(key),
            Some(key) => {
                exporting_keys.retain(|other| self.is_storyless(other));
                vec![key]
            }
            None => self.find_by_title(&self.list_keys(), name, &normalize_name(name)),
        };
        let candidates = if exporting_keys.is_empty() {
            self.find_by_title_or_tag(name, title_matches).await
        } else {
            // The stories titled `Menu` may render `MenuButton`, while the export `Menu` has no story.
            let is_main = |group: &StoryGroup| group.has_main_tag(name) || group.display_name() == name;
            let title_matches = self.filter_story_groups(&title_matches, is_main).await;
            let main_matches = self.filter_story_groups(&exporting_keys, is_main).await;
            [title_matches, main_matches, exporting_keys].into_iter().find(|keys| !keys.is_empty()).unwrap_or_default()
        };
        self.select_candidate(name, candidates).await
    }

    /// Loads the component or part that `resolve_component` finds for `name`.
    #[boxed]
    pub async fn load_component(&self, name: &str) -> Result<RequestedComponent> {
        self.load_component_of(self.resolve_component(name).await?, name).await
    }

    /// Like `load_component`, where `key` is the result of `resolve_component`.
    #[boxed]
    pub async fn load_component_of(&self, key: &ComponentKey, name: &str) -> Result<RequestedComponent> {
        let title = self.get_title(key);
        let load_export = async || {
            let (source, listed, _) = self.list_exports_of_root(name).find(|(.., other)| *other == key)?;
            source.load_export(&listed.export, name).await
        };
        let may_be_main = get_last_segment(title) == name.strip_suffix(".Root").unwrap_or(name);
        if self.is_storyless(key)
            && !may_be_main
            && let Some((part, load_errors)) = load_export().await
        {
            let (title, framework) = (title.to_owned(), part.framework.unwrap_or_default());
            let group = Arc::new(StoryGroup { title, framework, load_errors, ..StoryGroup::default() });
            return Ok(RequestedComponent { group, part: Some(part) });
        }
        let group = self.try_load_story_group(key).await?;
        let alias = group
            .find_tag(name)
            .and_then(|component| Some(component.to_alias(component.aliases.iter().find(|alias| alias.tag == name)?)));
        // A group omits the members whose names do not look like those of components.
        let is_omitted = name.contains('.') && group.find_tag(name).is_none();
        let omitted_part = if is_omitted { load_export().await.map(|(part, _)| part) } else { None };
        let part = alias.or(omitted_part).or_else(|| group.find_part(name).cloned());
        Ok(RequestedComponent { group, part })
    }

    /// The exports of source readers that have the name of the root of `tag`, each with the group that lists it.
    fn list_exports_of_root(&self, tag: &str) -> impl Iterator<Item = (&SourceReader, &ListedExport, &ComponentKey)> {
        let mut exports = Vec::new();
        for (reader_index, reader) in self.readers.iter().enumerate() {
            let Some(source) = reader.as_source() else { continue };
            for listed in source.find_listed_exports(tag) {
                let is_listing_group =
                    |&(key, title): &(&ComponentKey, &str)| match self.components.get_storyless_source(key) {
                        Some(storyless) => storyless.reader_index == reader_index && storyless.title == listed.title,
                        None => title == listed.title,
                    };
                exports.extend(self.components.iter().find(is_listing_group).map(|(key, _)| (source, listed, key)));
            }
        }
        exports.into_iter()
    }

    /// The groups that list the export whose tag is exactly `name`, or which has the member `name`. Loads no group.
    async fn find_exporting_keys(&self, name: &str) -> Vec<&ComponentKey> {
        let mut keys = indexmap::IndexSet::new();
        for (source, listed, key) in self.list_exports_of_root(name) {
            if !name.contains('.') || source.load_export(&listed.export, name).await.is_some() {
                keys.insert(key);
            }
        }
        keys.into_iter().collect()
    }

    /// The `keys` that have local stories and whose group satisfies `predicate`.
    async fn filter_story_groups<'a>(
        &self,
        keys: &[&'a ComponentKey],
        predicate: impl Fn(&StoryGroup) -> bool,
    ) -> Vec<&'a ComponentKey> {
        let is_local_story_group =
            |key: &&ComponentKey| !self.is_storyless(key) && !self.is_composed(self.get_title(key));
        let keys: Vec<_> = keys.iter().copied().filter(is_local_story_group).collect();
        let groups = self.load_story_groups(&keys).await;
        keys.into_iter().zip(groups).filter(|(_, group)| predicate(group)).map(|(key, _)| key).collect()
    }

    fn find_by_exact_title(&self, name: &str) -> Option<&ComponentKey> {
        let is_exact_match = |key: &&ComponentKey| {
            matches!(key, ComponentKey::Declaration { .. }) || self.list_stories_for(name).next().is_some()
        };
        let key_of_story = || self.components.get_key(&self.get_entry_at(*self.by_id.get(name)?).title);
        self.components.get_key(name).filter(is_exact_match).or_else(key_of_story)
    }

    /// For a `name` that no source reader exports. An exact tag takes precedence over a title that only resembles it.
    async fn find_by_title_or_tag<'a>(
        &'a self,
        name: &str,
        title_matches: Vec<&'a ComponentKey>,
    ) -> Vec<&'a ComponentKey> {
        let keys = self.list_keys();
        let is_export = |key: &&ComponentKey| self.is_storyless(key) && get_last_segment(self.get_title(key)) == name;
        let mut tag_matches: Vec<_> = keys.iter().copied().filter(is_export).collect();
        if !tag_matches.is_empty() {
            let story_matches = self.filter_story_groups(&title_matches, |group| group.display_name() == name).await;
            return if story_matches.is_empty() { tag_matches } else { story_matches };
        }
        let is_member_tag = name.contains('.') && is_component_name(name) && self.find_by_exact_title(name).is_none();
        if is_member_tag {
            tag_matches = self.find_by_tag(&title_matches, |tag| tag == name).await;
        }
        if tag_matches.is_empty() && (is_member_tag || title_matches.is_empty()) {
            tag_matches = self.find_by_tag(&keys, |tag| tag == name).await;
        }
        let mut candidates = if tag_matches.is_empty() { title_matches } else { tag_matches };
        let normalized_name = normalize_name(name);
        if candidates.is_empty() {
            candidates = self.find_by_tag(&keys, |tag| normalize_name(tag) == normalized_name).await;
        }
        if candidates.is_empty() { self.find_docs_pages(&normalized_name) } else { candidates }
    }

    /// Tries the full title or id prefix, then the last segment, then the last segment that is not generic.
    fn find_by_title<'a>(&self, keys: &[&'a ComponentKey], name: &str, normalized_name: &str) -> Vec<&'a ComponentKey> {
        let has_id_prefix =
            |title: &str| self.list_stories_for(title).any(|story| story.id.split("--").next() == Some(name));
        let predicates: [&dyn Fn(&str) -> bool; 3] = [
            &|title| normalize_name(title) == normalized_name || has_id_prefix(title),
            &|title| normalize_name(get_last_segment(title)) == normalized_name,
            &|title| normalize_name(get_component_segment(title)) == normalized_name,
        ];
        for predicate in predicates {
            let matches: Vec<_> = keys.iter().copied().filter(|key| predicate(self.get_title(key))).collect();
            if !matches.is_empty() {
                return matches;
            }
        }
        Vec::new()
    }

    /// Loads every group in `keys`. Parts are searched only if no main component matches.
    async fn find_by_tag<'a>(
        &self,
        keys: &[&'a ComponentKey],
        is_match: impl Fn(&str) -> bool,
    ) -> Vec<&'a ComponentKey> {
        let groups = self.load_story_groups(keys).await;
        let has_name = |component: &Component| {
            let alias_tags = component.aliases.iter().map(|alias| &alias.tag);
            component.export_name.iter().chain(&component.class_name).chain(alias_tags).any(|tag| is_match(tag))
                || component.list_selector_names().any(&is_match)
        };
        let filter_keys = |predicate: &dyn Fn(&StoryGroup) -> bool| -> Vec<_> {
            keys.iter().zip(&groups).filter(|(_, group)| predicate(group)).map(|(&key, _)| key).collect()
        };
        let matches = filter_keys(&|group| has_name(&group.component));
        if matches.is_empty() { filter_keys(&|group| group.component.parts.iter().any(has_name)) } else { matches }
    }

    fn find_docs_pages(&self, normalized_name: &str) -> Vec<&ComponentKey> {
        let is_match = |title: &str| {
            normalize_name(title) == normalized_name || normalize_name(get_last_segment(title)) == normalized_name
        };
        self.components.iter().filter(|(_, title)| is_match(title)).map(|(key, _)| key).collect()
    }

    /// Prefers local components to composed ones, then components with stories to storyless ones.
    async fn select_candidate<'a>(
        &self,
        name: &str,
        mut candidates: Vec<&'a ComponentKey>,
    ) -> Result<&'a ComponentKey> {
        retain_if_any(&mut candidates, |key| !self.is_composed(self.get_title(key)));
        self.retain_preferred(&mut candidates).await;
        retain_if_any(&mut candidates, |key| !self.is_storyless(key));
        // Titles such as `Alert/Light` and `Alert/Dark` resolve to one declaration.
        if candidates.len() > 1 {
            let groups = self.load_story_groups(&candidates).await;
            let first_identity = &groups[0].component.identity;
            let is_one_declaration =
                first_identity.is_some() && groups.iter().all(|group| group.component.identity == *first_identity);
            // Several groups can list one part.
            let imports: Vec<_> = groups.iter().map(|group| group.find_tag(name)?.import.as_ref()).collect();
            let is_one_part = imports.iter().all(|import| import.is_some() && *import == imports[0])
                && groups.iter().filter(|group| group.has_main_tag(name)).count() < 2;
            if is_one_declaration || is_one_part {
                candidates.truncate(1);
            }
        }
        match candidates.as_slice() {
            [key] if !normalize_name(name).is_empty() => Ok(key),
            [] | [_] => Err(self.build_not_found_error(name)),
            keys => {
                let mut titles: Vec<&str> = keys.iter().map(|key| self.get_title(key)).collect();
                titles.stable_sort_by_cached_key(|title| title.to_lowercase());
                titles.truncate(MAX_CANDIDATES);
                let message = format!("\"{name}\" is ambiguous. Use one of these titles: {}", titles.join(", "));
                Err(ErrorCode::InvalidArguments.error(message))
            }
        }
    }

    fn build_not_found_error(&self, name: &str) -> Error {
        let hint =
            match find_nearest_name(get_root_identifier(name), self.list_titles().into_iter().map(get_last_segment)) {
                Some(suggestion) => format!("Did you mean {suggestion}?"),
                None => "list_components gives the names".into(),
            };
        let load_error =
            self.get_load_errors().first().map(|error| format!("\nCould not read {error}")).unwrap_or_default();
        ErrorCode::NotFound.error(format!("no component is called \"{name}\". {hint}{load_error}"))
    }
}

/// Like `Vec::retain`, but leaves `keys` unchanged if no key satisfies `predicate`.
fn retain_if_any(keys: &mut Vec<&ComponentKey>, predicate: impl Fn(&ComponentKey) -> bool) {
    if keys.iter().any(|key| predicate(key)) {
        keys.retain(|key| predicate(key));
    }
}
