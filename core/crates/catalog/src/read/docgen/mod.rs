//! Parsers for the output of each docgen tool.

pub mod compodoc;
pub mod elements;
pub mod react;
mod svelte;
mod vue;

use serde_json::Value as Json;
use storybook_model::{Component, Origin, Prop, PropCompleteness};

/// Parses the `__docgenInfo` or `__docgen` that a builder attached to a component. The format is detected from the
/// structure of `json`.
pub fn parse_attached_docgen(json: &Json, origin: Origin) -> Component {
    if json["data"].is_array() {
        svelte::parse_docgen(json, origin)
    } else if json["props"].is_array() || json["sourceFiles"].is_array() || json["slots"].is_array() {
        vue::parse_docgen(json, origin)
    } else {
        react::parse_docgen(json, origin)
    }
}

fn build_component(export_name: Option<String>, props: Vec<Prop>) -> Component {
    // If no prop has a type, docgen has usually failed to resolve the props type rather than found an empty one.
    let prop_completeness = if props.iter().any(|prop| prop.r#type.is_some()) {
        PropCompleteness::Documented
    } else {
        PropCompleteness::Unknown
    };
    let mut component = Component { export_name, prop_completeness, ..Component::default() };
    component.add_props(props.into_iter().filter(|prop| !prop.name.is_empty()));
    component
}
