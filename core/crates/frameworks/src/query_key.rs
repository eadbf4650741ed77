//! Identifies a query by all that its answer depends on, without its element's position.

use serde_json::Value as Json;

use crate::{ExportPath, ExportQuery, ValueTree};

/// A node of an element, in depth-first order and without its position.
#[derive(Debug, PartialEq, Eq, Hash)]
enum KeyPart {
    /// The name of the element, of an attribute or of an object's key.
    Name(String),
    Literal(Json),
    Flag(bool),
    /// The number of entries or items that follow.
    Object(usize),
    Array(usize),
    Alternatives(usize),
    Dynamic,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct QueryKey(ExportPath, Vec<KeyPart>);

fn add_value(value: &ValueTree, parts: &mut Vec<KeyPart>) {
    match value {
        ValueTree::Literal { value, .. } => parts.push(KeyPart::Literal(value.clone())),
        ValueTree::Object { entries, has_spread, .. } => {
            parts.extend([KeyPart::Object(entries.len()), KeyPart::Flag(*has_spread)]);
            parts.extend(entries.iter().map(|entry| KeyPart::Name(entry.key.clone())));
        }
        ValueTree::Array { items, has_spread, .. } => {
            parts.extend([KeyPart::Array(items.len()), KeyPart::Flag(*has_spread)])
        }
        ValueTree::Alternatives(items) => parts.push(KeyPart::Alternatives(items.len())),
        ValueTree::Dynamic => parts.push(KeyPart::Dynamic),
    }
    value.list_children().for_each(|child| add_value(child, parts));
}

impl QueryKey {
    /// `None` for an element of a template, whose attributes have more properties than a key holds.
    pub fn new(query: &ExportQuery) -> Option<Self> {
        let Some(element) = &query.element else { return Some(Self(query.path.clone(), Vec::new())) };
        let flags = [element.has_spread, element.has_children, element.is_slotted, element.has_type_arguments()];
        let mut parts = Vec::from(flags.map(KeyPart::Flag));
        parts.push(KeyPart::Name(element.name.clone()));
        for attribute in &element.attributes {
            parts.extend([KeyPart::Name(attribute.name.clone()), KeyPart::Flag(attribute.values.is_dynamic)]);
            match &attribute.value_tree {
                // A contract does not depend on the classes, which differ between most elements.
                Some(ValueTree::Literal { value: Json::String(_), .. }) if attribute.name == "className" => {
                    parts.push(KeyPart::Literal(Json::Null))
                }
                value => {
                    value.iter().for_each(|value| add_value(value, &mut parts));
                    // The value of a constant is among the literals, and not in the tree.
                    let literals = attribute.values.literals.iter().filter(|_| attribute.name != "className");
                    parts.extend(literals.cloned().map(KeyPart::Literal));
                }
            }
        }
        element.dialect.is_none().then(|| Self(query.path.clone(), parts))
    }
}
