//! The keys of each scale in a project's theme, without their values.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value as Json;

use super::ClassVerdict;
use super::table::VERSION_3;
use crate::tailwind::TailwindConfig;
use crate::tailwind::config::UNKNOWN_MARKER;
use crate::tailwind::default_theme::{REFERENCE_VARIABLES, list_default_variables, list_version_3_colors};
use crate::tailwind::scales::{SCALES, list_nested_namespaces};

#[derive(Default)]
pub struct ThemeKeys {
    pub is_version_3: bool,
    /// `scale-key`, or `scale` for a default value. A scale is a namespace in version 4, and a config key in version 3.
    names: BTreeSet<String>,
    /// The same names, for lookups in constant time.
    hashed_names: HashSet<String>,
    /// Any name that starts with one of these may exist, because the config computes it.
    open_prefixes: Vec<String>,
    /// The scales of version 3 that do not extend the default theme.
    replaced_scales: HashSet<String>,
}

impl ThemeKeys {
    fn add_name(&mut self, name: String) {
        self.hashed_names.insert(name.clone());
        self.names.insert(name);
    }

    pub fn add_default_theme(&mut self) {
        let names = list_default_variables().into_iter().chain(REFERENCE_VARIABLES.split(' ').map(str::to_owned));
        names.for_each(|name| self.add_name(name));
    }

    fn list_names<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a String> {
        self.names.range(prefix.to_owned()..).take_while(move |name| name.starts_with(prefix))
    }

    /// Applies a declaration in `@theme`. `name` has no leading hyphens.
    pub fn declare_variable(&mut self, name: &str, is_initial: bool) {
        let removed_names: Vec<String> = match name.strip_suffix('*').map(|name| name.trim_end_matches('-')) {
            Some(namespace) => {
                let is_nested =
                    |name: &str| list_nested_namespaces(namespace).iter().any(|other| name.starts_with(other));
                self.list_names(namespace).filter(|name| !is_nested(name)).cloned().collect()
            }
            None if is_initial => vec![name.to_owned()],
            None => return self.add_name(name.to_owned()),
        };
        for name in removed_names {
            self.names.remove(&name);
            self.hashed_names.remove(&name);
        }
    }

    fn add_config_value(&mut self, name: &str, json: &Json, is_nested: bool) {
        let Some(fields) = json.as_object() else { return self.add_name(name.to_owned()) };
        for (key, value) in fields {
            match key.as_str() {
                UNKNOWN_MARKER => self.open_prefixes.push(name.to_owned()),
                "DEFAULT" => {
                    self.add_config_value(name, value, is_nested);
                    // Version 3 also keeps the key itself at the top level of a scale.
                    self.add_name(format!("{name}-DEFAULT"));
                }
                _ if is_nested => self.add_config_value(&format!("{name}-{key}"), value, true),
                _ => self.add_name(format!("{name}-{key}")),
            }
        }
    }

    pub fn add_config(&mut self, config: &TailwindConfig) {
        let has_default_values = config.layers.iter().any(|layer| layer.is_default && !layer.scales.is_empty());
        let layers = config.layers.iter().filter(|layer| !layer.is_default);
        let config_keys: BTreeSet<&String> =
            layers.flat_map(|layer| layer.scales.keys().chain(layer.extensions.keys())).collect();
        for config_key in config_keys {
            let (json, is_nested) = (config.merge_scale(config_key, false), config_key != "screens");
            if self.is_version_3 {
                // Without the installed defaults, a scale that copies one with `theme()` lacks keys.
                let is_replaced = config.find_base_layer(config_key).is_some_and(|layer| !layer.is_default);
                self.replaced_scales.extend((is_replaced && has_default_values).then(|| config_key.clone()));
                self.add_config_value(config_key, &json, is_nested);
                continue;
            }
            let scales = SCALES.iter().filter(|scale| scale.config_key == config_key && !scale.namespace.is_empty());
            let aliases = scales.map(|scale| scale.namespace).chain((config_key == "maxWidth").then_some("container"));
            for namespace in aliases.map(str::to_owned).chain([heck::AsKebabCase(config_key).to_string()]) {
                self.add_config_value(&namespace, &json, is_nested);
            }
        }
        if self.is_version_3 && !self.replaced_scales.contains("colors") {
            list_version_3_colors().for_each(|key| self.add_name(format!("colors-{key}")));
        }
    }

    fn list_default_keys(&self, scale: &str) -> impl Iterator<Item = &'static str> + use<> {
        let has_defaults = self.is_version_3 && !self.replaced_scales.contains(scale);
        has_defaults.then(|| VERSION_3.default_scales.get(scale)).flatten().into_iter().flat_map(|keys| keys.split(' '))
    }

    /// Whether `scale` has `key`, or a default value if `key` is empty.
    pub fn check_key(&self, scale: &str, key: &str) -> ClassVerdict {
        let name = if key.is_empty() { scale.to_owned() } else { [scale, "-", key].concat() };
        let is_nested = list_nested_namespaces(scale).iter().any(|nested| {
            !self.is_version_3 && name.strip_prefix(nested).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        });
        let has_name = |name: &String| self.hashed_names.contains(name);
        if !is_nested && (has_name(&name) || (key.contains('.') && has_name(&name.replace('.', "_")))) {
            return ClassVerdict::Valid;
        }
        let check_default = |default_key: &str| match default_key.split_once("--") {
            Some((prefix, other)) => {
                // `screen---screens` is each key of `screens` after `screen-`.
                let (other, prefix_length) =
                    (other.trim_start_matches('-'), prefix.len() + usize::from(!prefix.is_empty()));
                let inner_key = key.get(prefix_length..).filter(|_| key.starts_with(prefix));
                inner_key.map_or(ClassVerdict::Invalid, |key| self.check_key(other, key))
            }
            None => (default_key == key || (default_key == "." && key.is_empty())).into(),
        };
        let is_open = self.open_prefixes.iter().any(|prefix| name.starts_with(prefix));
        let own_verdict = if is_open { ClassVerdict::Unknown } else { ClassVerdict::Invalid };
        ClassVerdict::select_best(self.list_default_keys(scale).map(check_default)).max(own_verdict)
    }

    pub fn list_keys(&self, scale: &str) -> Vec<String> {
        let prefix = format!("{scale}-");
        let mut keys: Vec<String> = self.list_names(&prefix).map(|name| name[prefix.len()..].to_owned()).collect();
        keys.retain(|key| self.check_key(scale, key) == ClassVerdict::Valid);
        for key in self.list_default_keys(scale) {
            keys.extend(key.strip_prefix("--").map_or_else(|| vec![key.to_owned()], |other| self.list_keys(other)));
        }
        keys
    }
}
