//! Tailwind 3's configuration: merges the themes of its presets and plugins, and converts the scales to tokens.

use serde_json::{Map, Value as Json};
use storybook_model::{Category, LoadError, LoadErrorKind, TailwindNotes, TokenFormat, TokenNotes, format_unquoted};

use super::scales::{SCALES, Scale, UTILITY_GROUPS, UtilityGroup, list_preceding_scales};
use crate::source::{Definition, TokenSource};

/// The key that marks a value, or some keys of an object, as not computable.
pub(super) const UNKNOWN_MARKER: &str = "$";
/// The scales whose `DEFAULT` entry is a class without a key, such as `rounded`.
const BARE_CLASS_SCALES: [&str; 6] = ["borderRadius", "boxShadow", "dropShadow", "borderWidth", "ringWidth", "blur"];

/// The theme of one configuration, preset or plugin, with its functions evaluated.
#[derive(Default)]
pub struct ConfigLayer {
    pub scales: Map<String, Json>,
    pub extensions: Map<String, Json>,
    /// The layer is Tailwind's default configuration, which has every scale even if its values are unknown.
    pub is_default: bool,
}

pub struct TailwindConfig {
    /// In ascending priority.
    pub layers: Vec<ConfigLayer>,
    pub prefix: String,
}

fn merge_json(target: &mut Json, source: &Json) {
    match (target, source) {
        (Json::Object(fields), Json::Object(additions)) => {
            additions.iter().for_each(|(key, value)| merge_json(fields.entry(key).or_insert(Json::Null), value));
        }
        (target, _) => *target = source.clone(),
    }
}

fn format_list(json: &Json) -> Option<String> {
    match json {
        Json::Array(items) => Some(items.iter().map(format_list).collect::<Option<Vec<_>>>()?.join(", ")),
        Json::Object(_) | Json::Null => None,
        scalar => Some(format_unquoted(scalar)),
    }
}

/// Formats a screen that is not a plain minimum width as its media query.
fn format_screen(json: &Json) -> Option<String> {
    match json {
        Json::Array(ranges) => Some(ranges.iter().map(format_screen).collect::<Option<Vec<_>>>()?.join(", ")),
        Json::Object(bounds) => {
            let format_bound = |(key, value): (&String, &Json)| match key.as_str() {
                "min" | "max" => Some(format!("({key}-width: {})", value.as_str()?)),
                "raw" => value.as_str().map(str::to_owned),
                _ => None,
            };
            Some(bounds.iter().map(format_bound).collect::<Option<Vec<_>>>()?.join(" and "))
        }
        _ => format_list(json),
    }
}

/// One value of a scale.
struct Entry<'a> {
    /// The keys below the scale.
    path: Vec<&'a str>,
    value: &'a Json,
}

impl Entry<'_> {
    fn list_class_segments(&self) -> impl Iterator<Item = &str> {
        self.path.iter().copied().filter(|key| *key != "DEFAULT")
    }

    /// Whether merging `scale` over this entry's scale removes it, because only one has an object at some key.
    fn is_replaced_by(&self, scale: &Json) -> bool {
        let mut json = scale;
        for key in &self.path {
            match json.get(key) {
                Some(inner) => json = inner,
                None => return !json.is_object() && !json.is_null(),
            }
        }
        json.is_object()
    }
}

fn collect_entries<'a>(scale: &Scale, json: &'a Json, path: Vec<&'a str>, entries: &mut Vec<Entry<'a>>) {
    match json {
        Json::Null => {}
        Json::Object(fields) if path.is_empty() || scale.config_key != "screens" => {
            for (key, value) in fields {
                collect_entries(scale, value, [&path[..], &[key]].concat(), entries);
            }
        }
        value => entries.push(Entry { path, value }),
    }
}

/// A scale after all layers are merged.
struct ResolvedScale<'a> {
    scale: &'static Scale,
    json: &'a Json,
    /// By class key. Without the entries of the default configuration.
    entries: indexmap::IndexMap<String, Entry<'a>>,
    /// The scale has the default configuration's base, and so inherits from a shared scale such as `colors`.
    has_default_base: bool,
}

impl TailwindConfig {
    pub(super) fn find_base_layer(&self, key: &str) -> Option<&ConfigLayer> {
        self.layers.iter().rfind(|layer| layer.is_default || layer.scales.contains_key(key))
    }

    pub(super) fn merge_scale(&self, key: &str, includes_defaults: bool) -> Json {
        let base_layer = self.find_base_layer(key).filter(|layer| includes_defaults || !layer.is_default);
        let mut merged = base_layer.and_then(|layer| layer.scales.get(key)).cloned().unwrap_or_default();
        self.layers.iter().filter_map(|layer| layer.extensions.get(key)).for_each(|json| merge_json(&mut merged, json));
        merged
    }

    /// Returns the value of each path that the `theme()` helper accepts, such as `colors.blue` and `spacing[2.5]`.
    pub fn build_path_table(&self) -> Map<String, Json> {
        let keys = self.layers.iter().flat_map(|layer| layer.scales.keys().chain(layer.extensions.keys()));
        let keys: indexmap::IndexSet<&String> = keys.collect();
        let mut stack: Vec<_> = keys.into_iter().map(|key| (key.clone(), self.merge_scale(key, true))).collect();
        let mut table = Map::new();
        while let Some((path, json)) = stack.pop() {
            for (key, value) in json.as_object().into_iter().flatten() {
                let inner_path = if key.contains('.') { format!("{path}[{key}]") } else { format!("{path}.{key}") };
                stack.push((inner_path, value.clone()));
            }
            table.insert(path, json);
        }
        table
    }

    /// `file` names the configuration in messages.
    pub fn to_token_source(&self, file: &str) -> TokenSource {
        let scales = SCALES.iter().filter(|scale| !scale.config_key.is_empty());
        let merged: Vec<(&Scale, Json)> =
            scales.map(|scale| (scale, self.merge_scale(scale.config_key, false))).collect();
        let resolved = merged.iter().map(|(scale, json)| {
            let mut entries = Vec::new();
            collect_entries(scale, json, Vec::new(), &mut entries);
            let entries = entries
                .into_iter()
                .map(|entry| (entry.list_class_segments().collect::<Vec<_>>().join("-"), entry))
                .collect();
            let has_default_base = self.find_base_layer(scale.config_key).is_some_and(|layer| layer.is_default);
            ResolvedScale { scale, json, entries, has_default_base }
        });
        let converter =
            Converter { scales: resolved.collect(), defaults: self.build_path_table(), prefix: &self.prefix, file };
        let mut source = TokenSource::default();
        for scale in &converter.scales {
            scale.entries.iter().for_each(|(key, entry)| converter.add_entry(scale.scale, key, entry, &mut source));
        }
        source
    }
}

struct Converter<'a> {
    scales: Vec<ResolvedScale<'a>>,
    /// The path table, which includes the default configuration.
    defaults: Map<String, Json>,
    prefix: &'a str,
    file: &'a str,
}

impl Converter<'_> {
    fn find_scale(&self, config_key: &str) -> Option<&ResolvedScale<'_>> {
        self.scales.iter().find(|resolved| resolved.scale.config_key == config_key)
    }

    /// Whether `entry` only repeats the shared scale, as after `...theme("colors")`.
    fn is_inherited(&self, scale: &Scale, key: &str, entry: &Entry<'_>) -> bool {
        let shared_key = match scale.category {
            Category::Colors => "colors",
            Category::Spacing => "spacing",
            _ => return false,
        };
        let configured = self.find_scale(shared_key).and_then(|shared| Some(shared.entries.get(key)?.value));
        let find_default = || entry.path.iter().try_fold(self.defaults.get(shared_key)?, |json, key| json.get(key));
        scale.config_key != shared_key && configured.or_else(find_default) == Some(entry.value)
    }

    /// The utility groups for which a preceding scale redefines `key`, or does not inherit it.
    fn list_shadowed_utilities(&self, scale: &Scale, key: &str, entry: &Entry<'_>) -> Vec<String> {
        let is_shadowed = |group: &&UtilityGroup| {
            let preceding = list_preceding_scales(group.config_keys, scale.config_key).into_iter().flatten();
            let verdict = preceding.filter_map(|other| self.find_scale(other)).find_map(|other| {
                match (other.entries.get(key), other.scale.category == scale.category) {
                    (Some(other_entry), is_same_category) => {
                        Some(!is_same_category || other_entry.value != entry.value)
                    }
                    (None, true) if entry.is_replaced_by(other.json) => Some(true),
                    (None, true) => (!other.has_default_base && scale.category != Category::Typography).then_some(true),
                    (None, false) => None,
                }
            });
            verdict.unwrap_or(false)
        };
        UTILITY_GROUPS.iter().filter(is_shadowed).map(|group| group.get_name().to_owned()).collect()
    }

    fn add_entry(&self, scale: &Scale, key: &str, entry: &Entry<'_>, source: &mut TokenSource) {
        let path = entry.list_class_segments().take_while(|key| *key != UNKNOWN_MARKER);
        let name = std::iter::once(scale.config_key).chain(path).collect::<Vec<_>>().join(".");
        let (value, options) = match (scale.config_key, entry.value.as_array().map(Vec::as_slice)) {
            _ if entry.path.contains(&UNKNOWN_MARKER) => (None, None),
            _ if self.is_inherited(scale, key, entry) => return,
            ("screens", _) => (format_screen(entry.value), None),
            ("fontSize", Some([size, options @ ..])) => (format_list(size), options.first()),
            ("fontFamily", Some([families, options @ Json::Object(fields)]))
                if !fields.contains_key(UNKNOWN_MARKER) =>
            {
                (format_list(families), Some(options))
            }
            _ => (format_list(entry.value), None),
        };
        let Some(value) = value else {
            let error =
                LoadError::new(format!("some tokens of {name}"), format!("{} computes them at run time", self.file));
            return source.load_errors.push(error.with_kind(LoadErrorKind::Uncomputed));
        };
        let has_class = !key.is_empty() || BARE_CLASS_SCALES.contains(&scale.config_key);
        let shadowed_utilities = self.list_shadowed_utilities(scale, key, entry);
        let tailwind =
            TailwindNotes { class_prefix: self.prefix.to_owned(), shadowed_utilities, ..TailwindNotes::default() };
        let mut add_definition = |name: String, value: String, utility: Option<&str>| {
            let notes = TokenNotes {
                format: TokenFormat::TailwindConfig,
                utility: utility.map(str::to_owned),
                tailwind: Some(tailwind.clone()),
                ..TokenNotes::default()
            };
            let category = Some(scale.category);
            source.definitions.push(Definition {
                name,
                value,
                category,
                notes,
                is_authored: true,
                ..Definition::default()
            });
        };
        let value = value.replace(" / <alpha-value>", "").replace("<alpha-value>", "1");
        add_definition(name.clone(), value, has_class.then_some(key));
        // The class also sets these properties. They are named as in version 4: `--text-sm--line-height`.
        let properties: Vec<(&str, &Json)> = match options {
            Some(Json::Object(fields)) => fields.iter().map(|(property, value)| (property.as_str(), value)).collect(),
            line_height => line_height.map(|value| ("lineHeight", value)).into_iter().collect(),
        };
        for (property, value) in properties.into_iter().filter(|(property, _)| *property != UNKNOWN_MARKER) {
            if let Some(value) = format_list(value) {
                add_definition(format!("{name}--{}", heck::AsKebabCase(property)), value, None);
            }
        }
    }
}
