//! Converts a DTCG resolver document to layers.

use std::collections::{HashMap, HashSet};

use serde_json::Value as Json;
use storybook_model::{LoadError, LoadErrorKind};

use super::TokenFiles;
use super::bundle::{Bundler, Located};
use super::layers::{Axis, Condition, Layer, sort_default_first};
use super::tree::{MAX_DEPTH, visit_tokens};

const MAX_SOURCES: usize = 10_000;

pub fn is_resolver(json: &Json) -> bool {
    json["resolutionOrder"].is_array()
}

struct ResolverReader<'r, 'a> {
    bundler: &'r mut Bundler<'a>,
    files: &'r mut TokenFiles,
    label: &'r str,
    /// The layer of each source, by its address, since several contexts may use one source.
    layer_cache: HashMap<*const Json, Layer>,
    context_names: HashSet<String>,
    source_count: usize,
}

pub fn add_resolver<'a>(files: &mut TokenFiles, bundler: &mut Bundler<'a>, resolver: Located<'a>, label: &str) {
    let (layer_cache, context_names) = Default::default();
    let mut reader = ResolverReader { bundler, files, label, layer_cache, context_names, source_count: 0 };
    for json in resolver.json["resolutionOrder"].as_array().into_iter().flatten() {
        let step = Located { json, ..resolver };
        match reader.get_property(step, "contexts") {
            Some(contexts) if contexts.json.is_object() => reader.add_modifier(step, contexts),
            _ => reader.add_source(step, None, 0),
        }
    }
    if reader.source_count > MAX_SOURCES {
        reader.add_load_error(format!("a resolver may have {MAX_SOURCES} sources"));
    }
    if reader.layer_cache.values().any(has_vendor_values) {
        let cause = "their `alpha` or `overrides` is applied, which DTCG does not define and its tools ignore";
        let notice = LoadError::new(format!("some tokens in {label}"), cause).with_kind(LoadErrorKind::Uncomputed);
        files.load_errors.push(notice);
    }
}

/// Whether a token of `layer` has a property of Primer's format that changes its value.
fn has_vendor_values(layer: &Layer) -> bool {
    let mut is_found = false;
    visit_tokens(&layer.tree, "", &mut |_, token| {
        let mut extensions = token["$extensions"].as_object().into_iter().flatten();
        is_found |= token["alpha"].is_number() || extensions.any(|(key, _)| key.ends_with("overrides"));
    });
    is_found
}

impl<'a> ResolverReader<'_, 'a> {
    fn add_load_error(&mut self, cause: String) {
        self.files.load_errors.push(LoadError::new(format!("some tokens in {}", self.label), cause));
    }

    /// A key beside a `$ref` overrides the same key of its target.
    fn get_property(&self, node: Located<'a>, key: &str) -> Option<Located<'a>> {
        let chain = std::iter::successors(Some(node), |node| self.bundler.find_target(*node));
        chain.take(MAX_DEPTH).find_map(|node| Some(Located { json: node.json.get(key)?, ..node }))
    }

    fn add_modifier(&mut self, modifier: Located<'a>, contexts: Located<'a>) {
        let get_text = |key| self.get_property(modifier, key).and_then(|property| property.json.as_str());
        let reference_name = modifier.json["$ref"].as_str().and_then(|reference| reference.rsplit('/').next());
        let modifier_name = reference_name.or(get_text("name")).unwrap_or("modifier");
        let mut keys =
            sort_default_first(contexts.json.as_object().into_iter().flat_map(|map| map.keys().cloned()).collect());
        if let Some(default) = get_text("default") {
            match keys.iter().position(|key| key == default) {
                Some(index) => keys[..=index].rotate_right(1),
                None => self
                    .add_load_error(format!("the default \"{default}\" of {modifier_name} is not one of its contexts")),
            }
        }
        // A context's name is qualified if it does not identify its modifier.
        let mut qualify_name = |key: &String| match key.as_str() {
            "true" | "false" | "on" | "off" => format!("{modifier_name}={key}"),
            _ if !self.context_names.insert(key.clone()) => format!("{modifier_name}={key}"),
            _ => key.clone(),
        };
        let axis = Axis::new(keys.iter().map(&mut qualify_name).collect());
        for (key, name) in keys.iter().zip(&axis.contexts) {
            self.add_sources(Located { json: &contexts.json[key], ..contexts }, Some(&Condition::new(&axis, name)), 0);
        }
    }

    fn add_sources(&mut self, sources: Located<'a>, condition: Option<&Condition>, depth: usize) {
        let items = sources.json.as_array().map_or(std::slice::from_ref(sources.json), Vec::as_slice);
        items.iter().for_each(|json| self.add_source(Located { json, ..sources }, condition, depth + 1));
    }

    /// Adds a set, a token tree, or a reference to either.
    fn add_source(&mut self, source: Located<'a>, condition: Option<&Condition>, depth: usize) {
        self.source_count += 1;
        if self.source_count > MAX_SOURCES {
            return;
        }
        let target = self.bundler.find_target(source);
        if let Some(reference) = source.json["$ref"].as_str().filter(|_| target.is_none() || depth > MAX_DEPTH) {
            let problem = match target {
                Some(_) => "is circular",
                None if reference.contains("://") => "is a URL, which is not fetched",
                None => "has no target",
            };
            return self.add_load_error(format!("the $ref {reference} {problem}"));
        }
        if let Some(sources) = self.get_property(source, "sources").filter(|sources| sources.json.is_array()) {
            return self.add_sources(sources, condition, depth);
        }
        let has_overrides = source.json.as_object().is_some_and(|fields| fields.len() > 1);
        let tree = target.filter(|_| !has_overrides).unwrap_or(source);
        let cached =
            self.layer_cache.entry(tree.json).or_insert_with(|| Layer::new(self.bundler.bundle_tree(tree), self.label));
        self.files.layers.push(cached.clone().with_condition(condition.cloned()));
    }
}
