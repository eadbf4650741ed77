//! The default props that a theme gives to a library's components.

use std::collections::HashMap;

use serde_json::Value as Json;
use storybook_model::{Component, normalize_name};

/// By normalized component name and then by prop, the default as code. `None` if it cannot be shown.
#[derive(Default)]
pub struct ComponentDefaults(HashMap<String, HashMap<String, Option<String>>>);

fn has_marker(json: &Json) -> bool {
    match json {
        Json::Object(fields) => fields.contains_key("$") || fields.values().any(has_marker),
        Json::Array(items) => items.iter().any(has_marker),
        _ => false,
    }
}

impl ComponentDefaults {
    /// Later entries override earlier ones.
    pub(super) fn new(entries: &[(String, Json)]) -> Self {
        let mut defaults = Self::default();
        for (component_name, props) in entries {
            let stated_props = props
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(name, value)| *name != "$" && value["$"] != "undefined");
            let codes =
                stated_props.map(|(name, value)| (name.clone(), (!has_marker(value)).then(|| value.to_string())));
            defaults.0.entry(normalize_name(component_name)).or_default().extend(codes);
        }
        defaults
    }

    /// Replaces the defaults of `component` and of its parts. `Card.Root` has the defaults of `Card`.
    pub fn apply_to(&self, component: &mut Component) {
        component.parts.iter_mut().for_each(|part| self.apply_to(part));
        let name = normalize_name(component.export_name.as_deref().unwrap_or_default());
        let Some(defaults) = self.0.get(&name).or_else(|| self.0.get(name.strip_suffix("root")?)) else { return };
        for prop in &mut component.props {
            if let Some(default) = defaults.get(&prop.name) {
                prop.default.clone_from(default);
            }
        }
    }
}
