//! Redacts local paths from a snapshot. They occur in component identities, locations and error messages.

use std::collections::HashMap;

use storybook_model::{Component, LoadError, Page, SortExt, StoryGroup};
use storybook_syntax::paths;

use crate::read::Snapshot;

const LOCAL_LOCATION: &str = "local files";

struct PathRedactor {
    /// Sorted by descending length.
    roots: Vec<String>,
    identities: HashMap<String, String>,
}

fn is_absolute(word: &str) -> bool {
    word.starts_with(['/', '\\']) || matches!(word.get(1..3), Some(":/" | ":\\"))
}

fn is_external_path(path: &str) -> bool {
    is_absolute(path) || path.starts_with("../") || path.starts_with("..\\")
}

/// The number of leading `words` that form one path, which is more than 1 if a directory name contains spaces.
fn count_path_words(words: &[&str]) -> usize {
    let is_complete = |word: &&str| word.ends_with([':', ',']) || !paths::extension(word).is_empty();
    let candidate_count = words.iter().position(is_complete).map_or(words.len(), |index| index + 1);
    words[..candidate_count].iter().rposition(|word| word.contains(['/', '\\'])).map_or(1, |index| index + 1)
}

/// Replaces each absolute or parent-relative path in `text` with its file name.
fn redact_external_paths(text: &str) -> String {
    let words: Vec<&str> = text.split(' ').collect();
    let (mut redacted, mut index) = (Vec::new(), 0);
    while let Some(word) = words.get(index) {
        let path = word.trim_start_matches(['"', '\'', '`', '(']);
        if is_external_path(path) {
            index += count_path_words(&words[index..]);
            let file_name = words[index - 1].rsplit(['/', '\\']).next().unwrap_or_default();
            redacted.push(format!("{}{file_name}", &word[..word.len() - path.len()]));
        } else {
            index += 1;
            redacted.push((*word).to_owned());
        }
    }
    redacted.join(" ")
}

impl PathRedactor {
    /// Makes each path under one of `roots` relative to it, and reduces any other path to its file name.
    fn redact_message(&self, text: &mut String) {
        for root in &self.roots {
            *text = text.replace(&format!("{root}/"), "");
            if root.contains(['/', '\\']) {
                *text = text.replace(root, paths::file_name(root));
            }
        }
        *text = redact_external_paths(text);
    }

    fn redact_load_errors(&self, load_errors: &mut [LoadError]) {
        for LoadError { subject, cause, .. } in load_errors {
            if subject.starts_with("../") {
                *subject = paths::file_name(subject).to_owned();
            }
            [subject, cause].into_iter().for_each(|text| self.redact_message(text));
        }
    }

    fn redact_page(&self, page: &mut Page) {
        for text in page.sections.iter_mut().map(|section| &mut section.content).chain([&mut page.content]) {
            if let Some(offset) = text.find(Page::INCOMPLETE_NOTICE) {
                let mut error_section = text.split_off(offset);
                self.redact_message(&mut error_section);
                text.push_str(&error_section);
            }
        }
    }

    fn redact_component(&mut self, title: &str, component: &mut Component) {
        let public_identity = format!("{title}#{}", component.export_name.as_deref().unwrap_or_default());
        if let Some(identity) = &mut component.identity {
            *identity = self.identities.entry(identity.clone()).or_insert(public_identity).clone();
        }
        component.parts.iter_mut().for_each(|part| self.redact_component(title, part));
    }

    fn redact_group(&mut self, group: &mut StoryGroup) {
        self.redact_component(&group.title, &mut group.component);
        self.redact_load_errors(&mut group.load_errors);
        group.fatal_error.iter_mut().for_each(|error| self.redact_message(&mut error.message));
    }
}

pub fn redact_paths(snapshot: &mut Snapshot, mut roots: Vec<String>) {
    for source_info in snapshot.sources.iter_mut().map(|source| &mut source.source_info) {
        if !source_info.location.contains("://") {
            roots.push(
                std::mem::replace(&mut source_info.location, LOCAL_LOCATION.into())
                    .trim_end_matches(['/', '\\'])
                    .to_owned(),
            );
        }
    }
    roots.retain(|root| !root.trim_matches('.').is_empty());
    roots.stable_sort_by_key(|root| std::cmp::Reverse(root.len()));
    let mut redactor = PathRedactor { roots, identities: HashMap::new() };
    redactor.redact_load_errors(&mut snapshot.tokens.load_errors);
    for source in &mut snapshot.sources {
        let groups = source.groups.values_mut().map(|recorded| &mut recorded.group);
        groups.chain(source.storyless.values_mut()).for_each(|group| redactor.redact_group(group));
        for recorded in source.groups.values_mut() {
            let redact_use = |(key, kind)| (redactor.identities.get(&key).cloned().unwrap_or(key), kind);
            recorded.uses = recorded.uses.take().map(|uses| uses.into_iter().map(redact_use).collect());
            recorded.untraced.iter_mut().for_each(|error| redactor.redact_message(&mut error.message));
        }
        source.pages.values_mut().for_each(|page| redactor.redact_page(page));
        source.unread_pages.values_mut().for_each(|error| redactor.redact_message(&mut error.message));
        let files =
            source.entries.iter_mut().flat_map(|entry| entry.import_path.iter_mut().chain(&mut entry.component_path));
        files.filter(|path| is_absolute(path)).for_each(|path| redactor.redact_message(path));
        redactor.redact_load_errors(&mut source.load_errors);
        redactor.redact_load_errors(&mut source.source_info.load_errors);
        source.lacks_components.iter_mut().for_each(|error| redactor.redact_message(&mut error.message));
        source.source_info.stylesheets.retain(|path| !is_external_path(path));
    }
}
