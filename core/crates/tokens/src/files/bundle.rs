//! Inlines the `$ref`s that point to other files or to `$defs`. A `$ref` to a token stays, because themes may override it.

use indexmap::IndexMap;
use serde_json::{Map, Value as Json};
use storybook_syntax::paths;

use super::tree::MAX_DEPTH;

/// Limits exponential growth when each `$ref` target references the previous one twice.
const MAX_INLINED_NODES: usize = 2_000_000;

/// Parsed files by absolute path.
pub type Documents = IndexMap<String, Json>;

fn decode_percent(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Splits a JSON Pointer (RFC 6901) in its URI fragment form.
pub fn split_pointer(pointer: &str) -> Vec<String> {
    let decoded = decode_percent(pointer);
    decoded.split('/').filter(|key| !key.is_empty()).map(|key| key.replace("~1", "/").replace("~0", "~")).collect()
}

pub fn get_at_path<'a>(json: &'a Json, keys: &[String]) -> Option<&'a Json> {
    keys.iter().try_fold(json, |json, key| json.get(key).or_else(|| json.get(key.parse::<usize>().ok()?)))
}

/// Returns the file and the pointer of `reference` in the file `path`, or `None` for a URL, which is never fetched.
fn locate_reference<'r>(path: &str, reference: &'r str) -> Option<(String, &'r str)> {
    let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
    match file {
        "" => Some((path.to_owned(), pointer)),
        _ if file.contains(':') || file.starts_with("//") => None,
        _ => Some((paths::join(paths::parent(path), &decode_percent(file)), pointer)),
    }
}

/// Appends the files that the `$ref`s of `json`, which is part of the file `path`, point to.
pub fn collect_referenced_files(path: &str, json: &Json, files: &mut Vec<String>) {
    let target = json["$ref"].as_str().and_then(|reference| locate_reference(path, reference));
    files.extend(target.map(|(file, _)| file).filter(|file| file != path));
    let children = json.as_object().into_iter().flat_map(Map::values).chain(json.as_array().into_iter().flatten());
    children.for_each(|child| collect_referenced_files(path, child, files));
}

/// A node of the file `path`.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub path: &'a str,
    pub json: &'a Json,
}

pub struct Bundler<'a> {
    documents: &'a Documents,
    /// The targets that are being inlined.
    stack: Vec<&'a Json>,
    inlined_node_count: usize,
}

impl<'a> Bundler<'a> {
    pub fn new(documents: &'a Documents) -> Self {
        Self { documents, stack: Vec::new(), inlined_node_count: 0 }
    }

    /// Returns the target of the `$ref` of `node`.
    pub fn find_target(&self, node: Located<'a>) -> Option<Located<'a>> {
        let (file, pointer) = locate_reference(node.path, node.json["$ref"].as_str()?)?;
        let (path, document) = self.documents.get_key_value(&file)?;
        Some(Located { path, json: get_at_path(document, &split_pointer(pointer))? })
    }

    /// Copies the token tree `node`. A `$ref` that is circular or has no target stays, and is reported with its token.
    pub fn bundle_tree(&mut self, node: Located<'a>) -> Json {
        self.copy_node(node, true, false, 0)
    }

    /// `is_rooted` means that the file's own pointers are valid in the merged tree.
    fn copy_node(&mut self, node: Located<'a>, is_rooted: bool, is_value: bool, depth: usize) -> Json {
        self.inlined_node_count += usize::from(!self.stack.is_empty());
        let fields = match node.json {
            Json::Object(fields) => fields,
            Json::Array(items) => {
                let copy_item = |json| self.copy_node(Located { json, ..node }, is_rooted, is_value, depth + 1);
                return items.iter().map(copy_item).collect();
            }
            scalar => return scalar.clone(),
        };
        let reference = node.json["$ref"].as_str().unwrap_or_default();
        let is_alias = is_rooted && reference.starts_with('#') && !reference.starts_with("#/$defs");
        let is_within_limits = depth.max(self.stack.len()) < MAX_DEPTH && self.inlined_node_count < MAX_INLINED_NODES;
        let target = self.find_target(node).filter(|target| {
            !is_alias && is_within_limits && !self.stack.iter().any(|other| std::ptr::eq(*other, target.json))
        });
        let mut copy = Map::new();
        if let Some(target) = target {
            let is_target_rooted = is_rooted && (target.path == node.path || (depth == 0 && !reference.contains('#')));
            self.stack.push(target.json);
            let mut inlined = self.copy_node(target, is_target_rooted, is_value, depth);
            self.stack.pop();
            match inlined {
                _ if is_value && inlined.get("$value").is_some() => return inlined["$value"].take(),
                _ if !is_value && reference.contains("/$value") => _ = copy.insert("$value".into(), inlined),
                Json::Object(fields) => copy = fields,
                other => return other,
            }
        }
        for (key, json) in fields.iter().filter(|(key, _)| target.is_none() || *key != "$ref") {
            let is_value = is_value || key == "$value" || key == "$extensions";
            copy.insert(key.clone(), self.copy_node(Located { json, ..node }, is_rooted, is_value, depth + 1));
        }
        copy.into()
    }
}
