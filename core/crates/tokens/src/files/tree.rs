//! Merges token trees, expands `$extends`, and flattens the result to tokens by name.

use indexmap::IndexMap;
use serde_json::Value as Json;
use storybook_model::{LoadError, LoadErrorKind};

use super::layers::{Layer, Theme, extends_context};

pub const MAX_DEPTH: usize = 32;
const MAX_NODES: usize = 200_000;
/// The properties of a Style Dictionary or Tokens Studio token.
const LEGACY_PROPERTIES: [&str; 16] = [
    "value",
    "type",
    "description",
    "comment",
    "deprecated",
    "deprecated_comment",
    "name",
    "attributes",
    "original",
    "darkValue",
    "themeable",
    "alpha",
    "path",
    "filePath",
    "isSource",
    "key",
];

fn is_legacy_property(key: &str) -> bool {
    key.starts_with('$') || LEGACY_PROPERTIES.contains(&key)
}

/// Returns `None` if `json` is not a token.
pub fn get_token_value(json: &Json) -> Option<&Json> {
    let is_typed = json["type"].is_string();
    json.get("$value").or_else(|| json.get("value").filter(|value| is_typed || !is_token_or_group(value)))
}

/// Distinguishes a child named `value` from a composite value such as `{ "value": 4, "unit": "px" }`.
fn is_token_or_group(json: &Json) -> bool {
    json.as_object().is_some_and(|fields| {
        fields.contains_key("$value")
            || (fields.contains_key("value") && fields.keys().all(|key| is_legacy_property(key)))
            || fields.values().any(is_token_or_group)
    })
}

/// Whether any node of `json` has a `value`, `$value` or `$ref` key. If so, plain leaves are not tokens.
pub fn has_marked_tokens(json: &Json) -> bool {
    json.as_object().is_some_and(|fields| {
        ["$value", "value", "$ref"].iter().any(|key| fields.contains_key(*key))
            || fields.values().any(has_marked_tokens)
    })
}

/// Splits the alias `{a.b}` or the pointer `#/a/b`.
pub fn split_reference(reference: &str) -> Vec<String> {
    match reference.strip_prefix('#') {
        Some(pointer) => super::bundle::split_pointer(pointer),
        None => reference.trim_matches(['{', '}']).trim().split('.').map(str::to_owned).collect(),
    }
}

/// Whether a child called `key` has the name of its group.
pub fn is_root_key(key: &str) -> bool {
    matches!(key, "$root" | "DEFAULT")
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub json: &'a Json,
    pub layer: &'a Layer,
    pub group: GroupProperties<'a>,
}

impl<'a> Entry<'a> {
    /// Returns `$key`, or the `key` of the formats that preceded DTCG.
    pub fn get_property(&self, key: &str) -> Option<&'a Json> {
        self.json.get(format!("${key}")).or(self.json.get(key))
    }

    /// A token that consists of a `$ref` is its own value.
    pub fn get_value(&self) -> &'a Json {
        get_token_value(self.json).unwrap_or(self.json)
    }

    /// Lists the values that the token itself gives for named themes.
    pub fn list_modes(&self) -> impl Iterator<Item = Mode<'a>> + use<'a> {
        let extensions = self.json["$extensions"].as_object().into_iter().flatten();
        let modes = extensions.filter_map(|(key, modes)| {
            let key = key.rsplit('.').next().filter(|key| matches!(*key, "mode" | "modes" | "overrides"))?;
            Some(modes.as_object()?.iter().map(move |(name, value)| Mode {
                name,
                value,
                is_inherited: key == "overrides",
            }))
        });
        modes.flatten().chain(self.json.get("darkValue").map(|value| Mode { name: "dark", value, is_inherited: true }))
    }

    /// Returns the value of the most specific mode that `theme` selects.
    pub fn find_mode(&self, theme: &Theme<'_>) -> Option<&'a Json> {
        let is_selected = |mode: &Mode<'_>| {
            theme.iter().any(|context| {
                context.eq_ignore_ascii_case(mode.name) || (mode.is_inherited && extends_context(context, mode.name))
            })
        };
        self.list_modes().filter(is_selected).max_by_key(|mode| mode.name.len()).map(|mode| mode.value)
    }
}

pub struct Mode<'a> {
    pub name: &'a str,
    value: &'a Json,
    /// The value for `dark` also applies in `dark-dimmed`.
    is_inherited: bool,
}

/// The properties that a group passes to its descendants.
#[derive(Clone, Copy, Default)]
pub struct GroupProperties<'a> {
    pub type_name: Option<&'a str>,
    pub deprecated: Option<&'a Json>,
}

impl GroupProperties<'_> {
    fn or(self, fallback: Self) -> Self {
        Self { type_name: self.type_name.or(fallback.type_name), deprecated: self.deprecated.or(fallback.deprecated) }
    }
}

pub type Dictionary<'a> = IndexMap<String, Entry<'a>>;

#[derive(Default)]
struct Node<'a> {
    token: Option<Entry<'a>>,
    /// The target of `$extends` or `$ref`, and the object that has that key.
    base: Option<(&'a str, Entry<'a>)>,
    properties: GroupProperties<'a>,
    children: IndexMap<&'a str, Node<'a>>,
}

impl<'a> Node<'a> {
    fn parse(json: &'a Json, layer: &'a Layer) -> Self {
        let entry = Entry { json, layer, group: GroupProperties::default() };
        let reference = json["$ref"].as_str();
        let is_token = get_token_value(json).is_some() || reference.is_some_and(|pointer| pointer.contains("/$value"));
        let is_child =
            |key: &str| if is_token { !is_legacy_property(key) } else { key == "$root" || !key.starts_with('$') };
        let children = json.as_object().into_iter().flatten().filter(|(key, child)| is_child(key) && child.is_object());
        let children = children.map(|(key, child)| (key.as_str(), Self::parse(child, layer))).collect();
        if is_token {
            return Self { token: Some(entry), children, ..Self::default() };
        }
        let base = json["$extends"].as_str().or(json["$extends"]["$ref"].as_str()).or(reference);
        let properties = GroupProperties { type_name: json["$type"].as_str(), deprecated: json.get("$deprecated") };
        Self { token: None, base: base.map(|base| (base, entry)), properties, children }
    }

    /// Groups are merged, and a token of `other` replaces the whole token at its path.
    fn merge(
        &mut self,
        other: Self,
        path: &mut Vec<&'a str>,
        on_override: &mut dyn FnMut(&[&str], Entry<'a>, Entry<'a>),
    ) {
        if let (Some(earlier), Some(later)) = (self.token, other.token) {
            on_override(path, earlier, later);
        }
        if other.token.is_some() || other.base.is_some() {
            (self.token, self.base) = (other.token, other.base);
        }
        self.properties = other.properties.or(self.properties);
        for (key, child) in other.children {
            path.push(key);
            self.children.entry(key).or_default().merge(child, path, on_override);
            path.pop();
        }
    }

    fn collect_tokens(&self, name: &str, outer: GroupProperties<'a>, dictionary: &mut Dictionary<'a>) {
        let group = self.properties.or(outer);
        if let Some(entry) = self.token.filter(|_| !name.is_empty()) {
            dictionary.insert(name.to_owned(), Entry { group, ..entry });
        }
        for (key, child) in &self.children {
            child.collect_tokens(&join_name(name, key), group, dictionary);
        }
    }
}

pub fn join_name(group: &str, key: &str) -> String {
    match group {
        _ if is_root_key(key) => group.to_owned(),
        "" => key.to_owned(),
        _ => format!("{group}.{key}"),
    }
}

struct Expansion<'r, 'a> {
    root: &'r Node<'a>,
    /// The groups whose base is being expanded.
    stack: Vec<&'r Node<'a>>,
    node_count: usize,
    load_errors: &'r mut Vec<LoadError>,
}

impl<'r, 'a> Expansion<'r, 'a> {
    /// Copies `node` with the content that it and its descendants inherit.
    fn expand_node(&mut self, node: &'r Node<'a>, name: &str, depth: usize) -> Node<'a> {
        self.node_count += if depth > 4 * MAX_DEPTH { MAX_NODES } else { 1 };
        if self.node_count > MAX_NODES {
            return Node::default();
        }
        let mut expanded = Node::default();
        if let Some((reference, entry)) = node.base {
            match self.expand_base(node, reference, depth) {
                Ok(base) if base.token.is_none() => expanded = base,
                Ok(_) if entry.json.get("$ref").is_some() => expanded.token = Some(entry),
                result => {
                    let problem = result.err().unwrap_or("is a token, not a group");
                    let cause = format!("in {}, it refers to {reference}, which {problem}", entry.layer.label);
                    self.load_errors.push(LoadError::from_token(name, cause));
                }
            }
        }
        let children =
            node.children.iter().map(|(key, child)| (*key, self.expand_node(child, &join_name(name, key), depth + 1)));
        let own = Node { token: node.token, base: None, properties: node.properties, children: children.collect() };
        expanded.merge(own, &mut Vec::new(), &mut |_, _, _| {});
        expanded
    }

    fn expand_base(&mut self, node: &'r Node<'a>, reference: &str, depth: usize) -> Result<Node<'a>, &'static str> {
        if self.stack.iter().any(|other| std::ptr::eq(*other, node)) {
            return Err("is circular");
        }
        if reference.contains("://") {
            return Err("is a URL, and is not fetched");
        }
        let keys = split_reference(reference);
        let (mut target, mut properties, mut index) = (self.root, self.root.properties, 0);
        while let Some(child) = keys.get(index).and_then(|key| target.children.get(key.as_str())) {
            (target, properties, index) = (child, child.properties.or(properties), index + 1);
        }
        if index < keys.len() && target.base.is_none() && target.token.is_none() {
            return Err("is not defined");
        }
        self.stack.push(node);
        let mut base = self.expand_node(target, &keys[..index].join("."), depth + 1);
        self.stack.pop();
        // The remaining keys name an inherited child, or a part of a token.
        for key in &keys[index..] {
            if base.token.is_none() {
                properties = base.properties.or(properties);
                base = base.children.swap_remove(key.as_str()).ok_or("is not defined")?;
            }
        }
        Ok(Node { properties: base.properties.or(properties), ..base })
    }
}

/// Merges `layers` in order. Reports the tokens to which two files give different values with no defined order. Also
/// returns the number of tokens and groups.
pub fn build_dictionary<'a>(
    layers: impl Iterator<Item = &'a Layer>,
    load_errors: &mut Vec<LoadError>,
) -> (Dictionary<'a>, usize) {
    let (mut root, mut conflicts) = (Node::default(), IndexMap::<(&str, &str), Vec<String>>::new());
    for layer in layers {
        root.merge(Node::parse(&layer.tree, layer), &mut Vec::new(), &mut |path, earlier, later| {
            let is_ordered = earlier.layer.label == layer.label || layer.is_variant_of(earlier.layer);
            if !is_ordered && earlier.get_value() != later.get_value() {
                conflicts.entry((&earlier.layer.label, &layer.label)).or_default().push(path.join("."));
            }
        });
    }
    for ((earlier, later), names) in conflicts {
        let names = storybook_model::format_truncated_list(names.iter().map(String::as_str), 3);
        let cause = format!("{later} defines {names} with other values, which are the ones listed");
        load_errors
            .push(LoadError::new(format!("some tokens of {earlier}"), cause).with_kind(LoadErrorKind::Uncomputed));
    }
    let mut expansion = Expansion { root: &root, stack: Vec::new(), node_count: 0, load_errors };
    let mut dictionary = Dictionary::new();
    expansion.expand_node(&root, "", 0).collect_tokens("", GroupProperties::default(), &mut dictionary);
    let node_count = expansion.node_count;
    if node_count > MAX_NODES {
        let cause = format!("token files may have {MAX_NODES} tokens and groups, in {} levels", 4 * MAX_DEPTH);
        load_errors.push(LoadError::new("some tokens", cause));
    }
    (dictionary, node_count)
}

/// Calls `visit` with the name and the object of each token that `json` itself declares.
pub fn visit_tokens<'a>(json: &'a Json, name: &str, visit: &mut dyn FnMut(&str, &'a Json)) {
    if get_token_value(json).is_some() {
        return visit(name, json);
    }
    let children = json.as_object().into_iter().flatten().filter(|(key, _)| *key == "$root" || !key.starts_with('$'));
    children.for_each(|(key, child)| visit_tokens(child, &join_name(name, key), visit));
}
