//! Parses and edits the memory file. Unknown keys and unmodified entries keep their exact text.

use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::raw_object::{RawObject, format_array};
use super::{Pending, PendingProp};

const VERSION: u64 = 1;
const EMPTY_DOCUMENT: &str = r#"{"version": 1, "components": []}"#;

/// The nesting levels of `components[i]` and of `components[i].props[j]`.
const ENTRY_DEPTH: usize = 2;
const PROP_DEPTH: usize = 4;

struct StoredEntry {
    text: String,
    value: Pending,
}

pub struct Document {
    root: RawObject,
    entries: Vec<StoredEntry>,
}

impl Document {
    /// The error completes the sentence "the memory file PATH …".
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        // JSON strings cannot contain a literal line break, so this changes only whitespace.
        let text = if text.trim().is_empty() { EMPTY_DOCUMENT.to_owned() } else { text.replace("\r\n", "\n") };
        let root: RawObject = serde_json::from_str(&text).map_err(|error| describe_syntax_error(&text, &error))?;
        let entries = match (root.get_value::<u64>("version"), root.get_value::<Vec<&RawValue>>("components")) {
            (Some(version), _) if version > VERSION => {
                return Err(format!("has version {version}, but this server supports {VERSION}. Upgrade the server"));
            }
            (Some(VERSION), Some(entries)) => entries,
            _ => return Err(r#"is not {"version": 1, "components": […]}. Fix it or delete it"#.into()),
        };
        let entries = entries.into_iter().enumerate().map(|(index, entry)| {
            parse_entry(entry.get())
                .map_err(|error| format!("has an invalid entry at components[{index}]: {error}. Fix the entry"))
        });
        Ok(Self { entries: entries.collect::<Result<_, _>>()?, root })
    }

    pub(super) fn into_entries(self) -> Vec<Pending> {
        self.entries.into_iter().map(|entry| entry.value).collect()
    }

    /// Returns true if any entry was removed.
    pub fn remove_entries(&mut self, should_remove: impl Fn(&Pending) -> bool) -> bool {
        let original_count = self.entries.len();
        self.entries.retain(|entry| !should_remove(&entry.value));
        self.entries.len() < original_count
    }

    /// Updates the entry that has the name of `pending`, or appends one. Returns the stored entry.
    pub fn upsert_entry(&mut self, pending: &Pending) -> Pending {
        let Some(entry) = self.entries.iter_mut().find(|entry| entry.value.name == pending.name) else {
            let text = format_entry(pending, RawObject::default());
            self.entries.push(StoredEntry { text, value: pending.clone() });
            return pending.clone();
        };
        entry.value = merge_entries(&entry.value, pending);
        entry.text = format_entry(&entry.value, serde_json::from_str(&entry.text).unwrap_or_default());
        entry.value.clone()
    }

    /// Formats the document with LF line endings.
    pub(super) fn format_json(&mut self) -> String {
        let entries = self.entries.iter().map(|entry| entry.text.clone());
        self.root.set_text("components", format_array(entries, ENTRY_DEPTH - 1));
        format!("{}\n", self.root.format_json(0))
    }
}

fn describe_syntax_error(text: &str, error: &serde_json::Error) -> String {
    if text.lines().any(|line| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>")) {
        "contains merge markers. Resolve the conflict".into()
    } else {
        format!("is not valid: {error}. Fix it or delete it")
    }
}

fn parse_entry(text: &str) -> serde_json::Result<StoredEntry> {
    // Direct parsing accepts any number in an unknown key, and parsing through `Json` accepts duplicate keys.
    let value = serde_json::from_str(text).or_else(|_| serde_json::from_value(serde_json::from_str(text)?))?;
    Ok(StoredEntry { text: text.to_owned(), value })
}

/// A scaffold infers the import, so it updates only the props and description of an entry from another tool.
fn merge_entries(stored: &Pending, update: &Pending) -> Pending {
    if !update.is_from_scaffold() || stored.is_from_scaffold() || stored.origin.is_empty() {
        return update.clone();
    }
    let description = if update.description.is_empty() { &stored.description } else { &update.description };
    Pending { props: update.props.clone(), description: description.clone(), ..stored.clone() }
}

/// Writes the fields of `value` into `object`. `optional_key` is removed if `value` does not have it.
fn assign_fields(object: &mut RawObject, value: impl serde::Serialize, optional_key: &str, depth: usize) {
    let Ok(Json::Object(fields)) = serde_json::to_value(value) else { return };
    if !fields.contains_key(optional_key) {
        object.remove_key(optional_key);
    }
    for (key, field) in &fields {
        object.set_value(key, field, depth);
    }
}

/// `object` is the entry's previous JSON, whose unknown keys are preserved.
fn format_entry(entry: &Pending, mut object: RawObject) -> String {
    let mut stored_props: Vec<RawObject> = object.get_value("props").unwrap_or_default();
    assign_fields(&mut object, entry, "sourcePath", ENTRY_DEPTH);
    let props = entry.props.iter().map(|prop| format_prop(prop, &mut stored_props));
    object.set_text("props", format_array(props, PROP_DEPTH - 1));
    object.format_json(ENTRY_DEPTH)
}

/// Preserves the unknown keys of the stored prop that has the same name.
fn format_prop(prop: &PendingProp, stored_props: &mut Vec<RawObject>) -> String {
    let index = stored_props.iter().position(|stored| stored.get_value::<String>("name").as_ref() == Some(&prop.name));
    let mut object = index.map(|index| stored_props.remove(index)).unwrap_or_default();
    assign_fields(&mut object, prop, "options", PROP_DEPTH);
    object.format_json(PROP_DEPTH)
}
