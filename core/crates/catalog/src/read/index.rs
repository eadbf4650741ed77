//! Parses `index.json`, and the `stories.json` of older Storybook versions.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Deserialize;
use storybook_model::{Entry, EntryKind};
use url::Url;

#[derive(Deserialize)]
struct RawIndex {
    #[serde(alias = "stories")]
    entries: IndexMap<String, RawEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawEntry {
    title: Option<String>,
    kind: Option<String>,
    name: String,
    r#type: Option<String>,
    subtype: Option<String>,
    tags: Vec<String>,
    import_path: Option<String>,
    component_path: Option<String>,
    export_name: Option<String>,
    parameters: Parameters,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Parameters {
    docs_only: bool,
}

impl RawEntry {
    fn get_title(&self) -> String {
        self.title.clone().or_else(|| self.kind.clone()).unwrap_or_default()
    }
}

/// Parses the index in `text`. `manager_url` is the base URL of the Storybook, if it is deployed.
pub fn parse_index(text: &str, manager_url: Option<&Url>) -> serde_json::Result<Vec<Entry>> {
    let RawIndex { mut entries } = serde_json::from_str(text)?;
    entries.retain(|_, raw_entry| raw_entry.subtype.as_deref() != Some("test"));
    let mut untyped_counts = HashMap::<String, usize>::new();
    for raw_entry in entries.values().filter(|raw_entry| raw_entry.r#type.is_none()) {
        *untyped_counts.entry(raw_entry.get_title()).or_default() += 1;
    }
    let build_entry = |(id, raw_entry): (String, RawEntry)| {
        let title = raw_entry.get_title();
        let is_legacy_docs_page = raw_entry.name == "Page" && untyped_counts.get(&title) == Some(&1);
        let is_docs =
            raw_entry.r#type.as_deref() == Some("docs") || raw_entry.parameters.docs_only || is_legacy_docs_page;
        let kind = if is_docs { EntryKind::Docs } else { EntryKind::Story };
        let build_url = |base: &Url| {
            let id: String = url::form_urlencoded::byte_serialize(id.as_bytes()).collect();
            format!("{base}?path=/{}/{id}", kind.as_str())
        };
        let RawEntry { name, tags, import_path, component_path, export_name, .. } = raw_entry;
        Entry {
            url: manager_url.map(build_url),
            id,
            title,
            name,
            kind,
            tags,
            import_path,
            component_path,
            export_name,
            ..Entry::default()
        }
    };
    let mut entries: Vec<Entry> = entries.into_iter().map(build_entry).collect();
    // `!manifest` removes the tag, and an older Storybook gives it to no entry.
    if entries.iter().any(Entry::has_manifest_tag) {
        entries.iter_mut().for_each(|entry| entry.is_excluded_from_manifest = !entry.has_manifest_tag());
    }
    Ok(entries)
}
