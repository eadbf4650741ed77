//! The `exports` and `imports` fields of `package.json`, as Node's ESM resolution algorithm reads them.

use serde_json::Value as Json;

use super::types_versions::includes_typescript_version;

/// The paths that a subpath can resolve to.
#[derive(Default)]
pub struct Targets {
    /// The targets of the conditions that TypeScript sets, in order.
    pub active: Vec<String>,
    /// The targets of other conditions, such as `require`, `source` and `style`.
    pub inactive: Vec<String>,
    /// Whether an active condition has a null target, which excludes the targets after it.
    is_closed: bool,
}

fn is_active_condition(name: &str) -> bool {
    matches!(name, "types" | "import" | "default")
        || name.strip_prefix("types@").is_some_and(includes_typescript_version)
}

impl Targets {
    fn collect(&mut self, target: &Json, is_active: bool, expand: &dyn Fn(&str) -> Option<String>) {
        match target {
            _ if self.is_closed => {}
            Json::String(path) if is_active => self.active.extend(expand(path)),
            Json::String(path) => self.inactive.extend(expand(path)),
            Json::Array(targets) => targets.iter().for_each(|target| self.collect(target, is_active, expand)),
            Json::Object(conditions) => {
                for (name, target) in conditions {
                    self.collect(target, is_active && is_active_condition(name), expand);
                }
            }
            Json::Null => self.is_closed = is_active,
            _ => {}
        }
    }

    pub fn is_empty(&self) -> bool {
        self.active.is_empty() && self.inactive.is_empty()
    }

    pub fn into_paths(self) -> Vec<String> {
        [self.active, self.inactive].concat()
    }
}

/// Returns the part of `text` that the `*` in `pattern` matches, or `None` if `text` does not match.
pub fn match_wildcard<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    match pattern.split_once('*') {
        Some((prefix, suffix)) => text.strip_prefix(prefix)?.strip_suffix(suffix),
        None => (pattern == text).then_some(""),
    }
}

/// Whether `exports` maps subpaths. Otherwise it is the target of the subpath `.`.
pub fn has_subpath_keys(exports: &Json) -> bool {
    exports.as_object().is_some_and(|map| map.keys().any(|key| key.starts_with('.')))
}

/// Returns the entry of `map` that applies to `subpath`, as its key, its target and the text that the key leaves open.
fn find_entry<'a>(map: &'a Json, subpath: &'a str) -> Option<(&'a str, &'a Json, &'a str)> {
    let map = map.as_object()?;
    if let Some(target) = map.get(subpath) {
        return Some((subpath, target, "*"));
    }
    let matches = map.iter().rev().filter_map(|(key, target)| {
        let open_text = match key.contains('*') {
            true => match_wildcard(key, subpath)?,
            // TypeScript still reads directory mappings such as `./lib/`.
            false => subpath.strip_prefix(key.as_str()).filter(|_| key.ends_with('/'))?,
        };
        Some((key.as_str(), target, open_text))
    });
    matches.max_by_key(|(key, ..)| (key.find('*').map_or(key.len(), |offset| offset + 1), key.contains('*'), key.len()))
}

/// Returns the targets of `subpath` in `map`. Only a target in `imports` can be a package specifier.
pub fn resolve_subpath(map: &Json, subpath: &str) -> Targets {
    let is_import = subpath.starts_with('#');
    let entry = match is_import || has_subpath_keys(map) {
        true => find_entry(map, subpath),
        false => (subpath == ".").then_some((subpath, map, "*")),
    };
    let mut targets = Targets::default();
    if let Some((key, target, open_text)) = entry {
        let expand = |target: &str| {
            let is_directory_mapping = key != subpath && !key.contains('*');
            let path =
                if is_directory_mapping { format!("{target}{open_text}") } else { target.replace('*', open_text) };
            let is_valid = match path.strip_prefix("./") {
                Some(rest) => !rest.split('/').any(|segment| matches!(segment, "." | ".." | "node_modules")),
                None => is_import && !path.starts_with(['.', '/']),
            };
            is_valid.then_some(path)
        };
        targets.collect(target, true, &expand);
    }
    targets
}
