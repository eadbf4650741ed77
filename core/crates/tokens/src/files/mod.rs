//! Token files: DTCG and its resolver, Style Dictionary, Tokens Studio, Figma's variables, and the objects of scripts.
//!
//! Each format is converted to `layers`. For each theme, `tree` merges the active layers, `aliases` resolves the tokens,
//! and `composite` formats them as CSS. That happens once all sources are loaded, since any file may alias any other.

mod aliases;
mod arithmetic;
mod bundle;
mod colors;
mod composite;
mod evaluation;
mod exports;
mod figma;
mod layers;
mod plain;
mod resolver;
mod studio;
mod tree;
mod variable_names;
mod variants;

use std::collections::HashSet;

use serde_json::Value as Json;
use storybook_model::LoadError;
use storybook_syntax::paths;

pub(crate) use self::aliases::find_aliases;
pub use self::arithmetic::evaluate_arithmetic;
pub use self::bundle::Documents;
use self::bundle::{Bundler, Located};
pub use self::exports::Exports;
use self::layers::Layer;
pub use self::studio::is_manifest_path;
pub use self::tree::has_marked_tokens;
use self::variants::Candidate;

#[derive(Default)]
pub struct TokenFiles {
    layers: Vec<Layer>,
    pub(crate) load_errors: Vec<LoadError>,
}

fn get_set_path(manifest_path: &str, set_name: &str) -> String {
    paths::join(paths::parent(manifest_path), &format!("{set_name}.json"))
}

/// Lists the files that the file `path` names: the targets of `$ref`, and the sets of Tokens Studio.
pub fn list_required_files(path: &str, json: &Json) -> Vec<String> {
    if is_manifest_path(path) {
        return studio::list_set_names(json, json).iter().map(|name| get_set_path(path, name)).collect();
    }
    let mut files = Vec::new();
    bundle::collect_referenced_files(path, json, &mut files);
    files
}

/// Splits a relative path into its directories and its name without extensions.
fn split_path(path: &str) -> Vec<String> {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    stem.trim_end_matches(".tokens").split('/').map(str::to_owned).collect()
}

impl TokenFiles {
    /// Reads the files `entry_paths` from `documents`, which also has the files that they require. A tree without
    /// `value` keys counts only if `allows_plain_values` accepts its path.
    pub fn from_documents(
        entry_paths: &[String],
        documents: &Documents,
        allows_plain_values: &dyn Fn(&str) -> bool,
        format_path: &dyn Fn(&str) -> String,
    ) -> Self {
        let entries = || entry_paths.iter().filter_map(|path| documents.get_key_value(path));
        // The files that a resolver or a manifest names are read only through it.
        let manifests = entries().filter(|(path, json)| is_manifest_path(path) || resolver::is_resolver(json));
        let mut queue: Vec<String> = manifests.flat_map(|(path, json)| list_required_files(path, json)).collect();
        let mut ordered_paths = HashSet::new();
        while let Some(path) = queue.pop() {
            if let Some(json) = documents.get(&path).filter(|_| ordered_paths.insert(path.clone())) {
                queue.extend(list_required_files(&path, json));
            }
        }

        let (mut files, mut bundler) = (Self::default(), Bundler::new(documents));
        let (mut candidates, mut studio_directories) = (Vec::new(), HashSet::new());
        for (path, json) in entries() {
            let (label, file) = (format_path(path), Located { path, json });
            if resolver::is_resolver(json) {
                resolver::add_resolver(&mut files, &mut bundler, file, &label);
            } else if ordered_paths.contains(path) {
                continue;
            } else if is_manifest_path(path) {
                if studio_directories.insert(paths::parent(path)) {
                    files.layers.extend(build_studio_directory_layers(path, documents, &label));
                }
            } else if studio::has_sets(json) {
                let sets = json.as_object().into_iter().flatten().filter(|(name, _)| !name.starts_with('$'));
                let sets = sets.map(|(name, set)| (name.as_str(), set.clone())).collect();
                files.layers.extend(studio::build_layers(sets, &json["$metadata"], &json["$themes"], &label));
            } else if let Some(layers) = figma::build_layers(json, &label) {
                files.layers.extend(layers);
            } else if has_marked_tokens(json) {
                let mut segments = split_path(&label);
                if let (Some(name), Some(mode)) =
                    (segments.last_mut(), json["$extensions"]["com.figma.modeName"].as_str())
                {
                    *name = mode.to_owned();
                }
                candidates.push(Candidate::new(segments, Layer::new(bundler.bundle_tree(file), &label)));
            } else if allows_plain_values(path) {
                candidates
                    .push(Candidate::new(split_path(&label), Layer::new(plain::mark_plain_tokens(json, ""), &label)));
            }
        }
        // A resolver or a manifest takes precedence over the files that it does not name.
        files.layers.splice(..0, variants::infer_layers(candidates));
        files
    }

    pub fn append(&mut self, other: Self) {
        self.layers.extend(other.layers);
    }

    /// The number of token declarations in all themes.
    pub fn count_tokens(&self) -> usize {
        let mut count = 0;
        for layer in &self.layers {
            tree::visit_tokens(&layer.tree, "", &mut |name, _| count += usize::from(!name.is_empty()));
        }
        count
    }
}

fn build_studio_directory_layers(manifest_path: &str, documents: &Documents, label: &str) -> Vec<Layer> {
    let get_document = |name: &str| documents.get(&get_set_path(manifest_path, name));
    let [metadata, themes] = ["$metadata", "$themes"].map(|name| get_document(name).unwrap_or(&Json::Null));
    let names = studio::list_set_names(metadata, themes);
    let sets = names.into_iter().filter_map(|name| Some((name, get_document(name)?.clone()))).collect();
    studio::build_layers(sets, metadata, themes, label)
}
