//! Parses Figma URLs and layer names, and maps layer names to prop values.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use storybook_model::{Args, CodeConnectLink, Component, Origin, Prop, PropMapping, format_unquoted, normalize_name};
use storybook_syntax::value_kind::ValueKind;
use url::Url;

/// Each string is a group of equivalent values, such as a size and its abbreviations.
const VALUE_ALIASES: [&str; 7] = [
    "xs extrasmall xsmall",
    "sm s small",
    "md m medium",
    "lg l large",
    "xl extralarge xlarge",
    "true yes on",
    "false no off",
];

/// Figma property names that may correspond to a prop such as `variant` or `tone`.
const VARIANT_PROPERTY_NAMES: &str =
    "type style kind variant appearance intent tone color colour status state emphasis hierarchy";

#[derive(Default, PartialEq)]
pub struct FigmaLink {
    pub file: Option<String>,
    pub node: Option<String>,
}

/// Converts a node id from its URL form `1-2` to its canonical form `1:2`.
pub fn normalize_node_id(text: &str) -> String {
    percent_encoding::percent_decode_str(text.trim()).decode_utf8_lossy().replace('-', ":")
}

impl FigmaLink {
    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text.trim())
            .ok()
            .filter(|url| url.host_str().is_some_and(|host| host == "figma.com" || host.ends_with(".figma.com")))?;
        let segments: Vec<&str> = url.path_segments()?.collect();
        let file = match segments.as_slice() {
            [_, _, "branch", key, ..] | [_, key, ..] => *key,
            _ => return None,
        };
        Some(Self {
            file: Some(file.to_owned()),
            node: url.query_pairs().find(|(key, _)| key == "node-id").map(|(_, id)| normalize_node_id(&id)),
        })
    }

    /// Whether both links refer to the same node. `self.file` may be `None`; `self.node` is required.
    pub fn is_same_node(&self, other: &Self) -> bool {
        self.node.is_some() && self.node == other.node && (self.file.is_none() || self.file == other.file)
    }
}

/// Splits a layer name such as `Button / Primary / Large` or `Button, Size=Large` into its parts.
pub fn split_layer_name(name: &str) -> Vec<&str> {
    name.split(['/', ',']).map(str::trim).filter(|part| !normalize_name(part).is_empty()).collect()
}

fn matches_value(figma_value: &str, value: &Json) -> bool {
    let (figma_value, value) = (normalize_name(figma_value), normalize_name(&format_unquoted(value)));
    figma_value == value
        || VALUE_ALIASES
            .iter()
            .any(|group| [&figma_value, &value].iter().all(|word| group.split(' ').any(|alias| alias == *word)))
}

fn list_assignable_props(component: &Component) -> impl Iterator<Item = &Prop> {
    component.visible_props().filter(|prop| prop.kind.is_none() && prop.deprecated.is_none())
}

/// Infers props from `parts`, the layer name after the component name. Skips a part that matches several props.
pub fn infer_props(component: &Component, parts: &[&str]) -> Args {
    let mut props = Args::new();
    for part in parts {
        let (key, figma_value) =
            part.split_once('=').map_or((None, *part), |(key, value)| (Some(normalize_name(key)), value));
        let match_prop = |prop: &Prop| {
            let is_name_match = key == Some(normalize_name(&prop.name));
            let is_variant = |name: &str| VARIANT_PROPERTY_NAMES.split(' ').any(|word| word == name);
            key.as_ref().is_none_or(|key| is_name_match || is_variant(key)).then_some(())?;
            let value = match ValueKind::from_prop(prop) == ValueKind::Boolean {
                true if is_name_match => {
                    [true, false].map(Json::from).into_iter().find(|boolean| matches_value(figma_value, boolean))
                }
                true => [normalize_name(figma_value), format!("is{}", normalize_name(figma_value))]
                    .contains(&normalize_name(&prop.name))
                    .then_some(true.into()),
                false => {
                    prop.get_suggested_values().into_iter().find(|value| matches_value(figma_value, value)).cloned()
                }
            };
            Some((is_name_match, prop.name.clone(), value?))
        };
        let mut matches: Vec<_> = list_assignable_props(component)
            .filter(|prop| !props.contains_key(&prop.name))
            .filter_map(match_prop)
            .collect();
        if matches.iter().any(|(is_name_match, ..)| *is_name_match) {
            matches.retain(|(is_name_match, ..)| *is_name_match);
        }
        if let [(_, name, value)] = matches.as_slice() {
            props.insert(name.clone(), value.clone());
        }
    }
    props
}

/// Whether `part`, which has the form `Property=Value` or `Value`, gives `property` the value `expected`. Returns `None`
/// if `part` is not about `property`.
fn test_part(part: &str, property: &str, expected: &str) -> Option<bool> {
    // Code Connect reads the variant values Yes, On, No and Off as booleans.
    let is_expected = |value: &str| match expected {
        "true" | "false" => matches_value(value, &expected.into()),
        _ => normalize_name(value) == normalize_name(expected),
    };
    match part.split_once('=') {
        Some((key, value)) => (normalize_name(key) == normalize_name(property)).then(|| is_expected(value)),
        None => (normalize_name(part) == normalize_name(expected)).then_some(true),
    }
}

/// How a layer name satisfies a variant restriction, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum VariantMatch {
    /// The name omits a restricted property.
    Undetermined,
    /// The number of restricted properties.
    Satisfied(usize),
}

/// Returns `None` if `parts` contradicts a restriction in `variant`.
pub fn match_variant(variant: &BTreeMap<String, String>, parts: &[&str]) -> Option<VariantMatch> {
    let mut variant_match = VariantMatch::Satisfied(variant.len());
    for (property, expected) in variant {
        match parts.iter().find_map(|part| test_part(part, property, expected)) {
            Some(true) => {}
            Some(false) => return None,
            None => variant_match = VariantMatch::Undetermined,
        }
    }
    Some(variant_match)
}

/// The props that `connection` gives `component` for `parts`. Props are inferred only from the parts that it does not map.
pub fn resolve_connected_props(component: &Component, connection: &CodeConnectLink, parts: &[&str]) -> Args {
    let test_mapping =
        |part: &str, mapping: &PropMapping| test_part(part, &mapping.figma_property, &mapping.figma_value);
    let is_unmapped =
        |part: &&str| connection.prop_mappings.iter().all(|mapping| test_mapping(part, mapping).is_none());
    let mut connected_props = connection.fixed_props.clone();
    for mapping in &connection.prop_mappings {
        if parts.iter().any(|part| test_mapping(part, mapping) == Some(true)) {
            // A template gives an enum member as code.
            let literals = component
                .find_prop(&mapping.prop)
                .and_then(|prop| prop.r#type.as_ref())
                .into_iter()
                .flat_map(|prop_type| &prop_type.literals);
            let mut members =
                literals.filter(|literal| literal.expression.as_deref().is_some_and(|code| mapping.value == code));
            connected_props
                .insert(mapping.prop.clone(), members.next().map_or(&mapping.value, |member| &member.value).clone());
        }
    }
    let mut props = infer_props(component, &parts.iter().copied().filter(is_unmapped).collect::<Vec<_>>());
    props.extend(filter_valid_props(component, &connected_props));
    props
}

/// Returns the entries of `props` whose name and value `component` accepts.
pub fn filter_valid_props(component: &Component, props: &Args) -> Args {
    let is_valid =
        |(name, value): &(&String, &Json)| match list_assignable_props(component).find(|prop| prop.name == **name) {
            _ if value.is_object() || value.is_array() => false,
            Some(prop) => {
                prop.get_closed_type()
                    .is_none_or(|prop_type| prop_type.literals.iter().any(|literal| literal.value == **value))
                    && !prop.has_mapping
                    && (prop.origin != Origin::Args
                        || !component.has_typed_props()
                        || storybook_model::is_dom_attribute(name))
            }
            None => storybook_model::is_dom_attribute(name) && component.find_prop(name).is_none(),
        };
    props.iter().filter(is_valid).map(|(name, value)| (name.clone(), value.clone())).collect()
}
