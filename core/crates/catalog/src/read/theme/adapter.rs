//! Calls a library's adapter with the application's options. `libraries` describes the adapter's exports.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use storybook_interpreter::{Certainty, Interpreter, Module, Value, is_marker};
use storybook_model::SortExt;
use storybook_tokens::RootElement;

use super::libraries::ThemedLibrary;
use super::sites::{SiteArguments, SiteKind, ThemeFile};

#[derive(Serialize, Deserialize)]
pub struct Scheme {
    pub name: String,
    /// Later trees override earlier ones.
    pub trees: Vec<Json>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ResolvedTheme {
    /// The default is first. Empty if no token could be computed.
    pub schemes: Vec<Scheme>,
    /// Each component's name and its default props.
    pub defaults: Vec<(String, Json)>,
}

pub struct Adapter<'i, 'a> {
    interpreter: &'i mut Interpreter<'a>,
    exports: Value,
    certainty: Certainty,
}

fn has_known_leaf(json: &Json) -> bool {
    match json {
        Json::Object(fields) => fields.iter().any(|(key, value)| key != "$" && has_known_leaf(value)),
        Json::Array(items) => items.iter().any(has_known_leaf),
        _ => json.is_string() || json.is_number(),
    }
}

fn into_list(json: Json) -> Vec<Json> {
    if let Json::Array(items) = json { items } else { vec![json] }
}

/// The `[name, value]` pairs of `json` whose name is known.
fn into_pairs(json: Json) -> impl Iterator<Item = (String, Json)> {
    into_list(json).into_iter().filter_map(|mut pair| Some((pair[0].as_str()?.to_owned(), pair.get_mut(1)?.take())))
}

impl<'i, 'a> Adapter<'i, 'a> {
    pub fn new(interpreter: &'i mut Interpreter<'a>, module: &Arc<Module>, library: &ThemedLibrary) -> Self {
        let module = interpreter.instantiate(module);
        let exports = interpreter.get_namespace(module);
        let certainty = if library.has_computed_keys { Certainty::Likely } else { Certainty::Certain };
        Self { interpreter, exports, certainty }
    }

    fn call(&mut self, name: &str, args: Vec<Value>) -> Value {
        let function = self.interpreter.get_field(&self.exports, name);
        self.interpreter.call_isolated(&function, args)
    }

    fn call_to_json(&mut self, name: &str, args: Vec<Value>) -> Json {
        let result = self.call(name, args);
        self.interpreter.to_json(&result, self.certainty)
    }

    fn compute_schemes(&mut self, options: &Value) -> Vec<Scheme> {
        let scheme = self.call_to_json("getScheme", vec![options.clone()]);
        let modes = match is_marker(&scheme) && scheme["$"] != "undefined" {
            true => vec![Value::from_text("light"), Value::from_text("dark")],
            false => vec![Value::Undefined],
        };
        let results =
            modes.into_iter().flat_map(|mode| into_pairs(self.call_to_json("getSchemes", vec![options.clone(), mode])));
        let schemes: Vec<Scheme> = results.map(|(name, tokens)| Scheme { name, trees: into_list(tokens) }).collect();
        if schemes.first().is_some_and(|scheme| scheme.trees.iter().any(has_known_leaf)) { schemes } else { Vec::new() }
    }

    fn list_defaults(&mut self, options: &Value) -> Vec<(String, Json)> {
        into_pairs(self.call_to_json("getDefaults", vec![options.clone()])).collect()
    }

    /// The theme of an application that states none.
    pub fn resolve_library_theme(&mut self) -> ResolvedTheme {
        let options = self.interpreter.json_to_value(Json::Array(Vec::new()));
        ResolvedTheme { schemes: self.compute_schemes(&options), defaults: self.list_defaults(&options) }
    }

    /// Omits a condition or a theme that depends on a value at run time.
    pub fn resolve_root_element(&mut self, file: Option<&ThemeFile>) -> RootElement {
        let site = file.and_then(|file| file.evaluate_arguments(self.interpreter).into_iter().next());
        let options = match site {
            Some(site) => self.call("fromProvider", site.values),
            None => self.interpreter.json_to_value(Json::Array(Vec::new())),
        };
        let element = self.call_to_json("getRootElement", vec![options]);
        let list_words = |key: &str| {
            element[key].as_array().into_iter().flatten().filter_map(Json::as_str).map(str::to_owned).collect()
        };
        let library_theme = element["libraryTheme"].as_str().unwrap_or_default().to_owned();
        RootElement { conditions: list_words("conditions"), theme: list_words("theme"), library_theme }
    }

    /// If `reads_stated_tokens`, the library's code is not used, and only the application's own values are returned.
    pub fn resolve_file(&mut self, file: &ThemeFile, reads_stated_tokens: bool) -> ResolvedTheme {
        let function = match file.kind {
            SiteKind::Provider => "fromProvider",
            SiteKind::Factory => "fromFactory",
            SiteKind::Config => "fromConfig",
        };
        let mut themes = Vec::new();
        for SiteArguments { label, values } in file.evaluate_arguments(self.interpreter) {
            let options = self.call(function, values);
            let schemes = match reads_stated_tokens {
                true => self.read_stated_tokens(&options),
                false => self.compute_schemes(&options),
            };
            themes.push((label, ResolvedTheme { schemes, defaults: self.list_defaults(&options) }));
        }
        // Of several themes, the first light one is the default.
        themes.stable_sort_by_key(|(_, theme)| theme.schemes.first().is_some_and(|scheme| scheme.name == "dark"));
        let mut themes = themes.into_iter();
        let mut merged = themes.next().map(|(_, theme)| theme).unwrap_or_default();
        for (label, theme) in themes {
            let Some(mut scheme) = theme.schemes.into_iter().next().filter(|_| !merged.schemes.is_empty()) else {
                continue;
            };
            if merged.schemes.iter().any(|other| other.name == scheme.name) {
                scheme.name = label.map_or(format!("theme {}", merged.schemes.len() + 1), |label| label.to_string());
            }
            merged.schemes.push(scheme);
        }
        merged
    }

    fn read_stated_tokens(&mut self, options: &Value) -> Vec<Scheme> {
        let name = self.call_to_json("getScheme", vec![options.clone()]).as_str().unwrap_or("light").to_owned();
        let trees = into_list(self.call_to_json("getStatedTokens", vec![options.clone()]));
        Vec::from_iter(trees.iter().any(has_known_leaf).then_some(Scheme { name, trees }))
    }
}
