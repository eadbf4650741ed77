//! Classifies the parts of a component.

use storybook_model::{Component, Origin, PropCompleteness, get_root_identifier, is_listed, normalize_name};

/// The names of the parts that nearly every use of their component has.
const STRUCTURAL_PART_NAMES: &str = "Root Item Option Tab Step Column Col Row Cell Th Td Tr Trigger Target Control \
    Content Panel List Header Body Footer Title Label";
const DEMO_SUFFIXES: [&str; 7] = ["example", "examples", "demo", "showcase", "playground", "kitchensink", "styleguide"];

pub fn get_tag(component: &Component) -> &str {
    component.export_name.as_deref().unwrap_or_default()
}

pub fn is_structural_part(component: &Component, part: &Component) -> bool {
    let name = get_tag(part).strip_prefix(get_root_identifier(get_tag(component))).unwrap_or(get_tag(part));
    is_listed(STRUCTURAL_PART_NAMES, name.trim_start_matches('.'))
}

pub fn is_context_part(part: &Component) -> bool {
    ["Provider", "Context", "Consumer"].iter().any(|suffix| get_tag(part).ends_with(suffix))
}

pub fn has_demo_name(name: &str) -> bool {
    let name = normalize_name(name);
    DEMO_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
}

/// Only source shows that a package exports a name. A manifest infers an import for any component.
pub fn is_exported(component: &Component) -> bool {
    let is_read_from_source = component.prop_completeness == PropCompleteness::Closed
        || component.props.iter().any(|prop| prop.origin == Origin::Source);
    is_read_from_source && component.import.is_some()
}

/// The parts that an application can write. A second story file with the same title can add its wrapper as a part.
pub fn list_parts(component: &Component) -> Vec<&Component> {
    let is_demo = |part: &Component| has_demo_name(get_tag(part)) && !get_tag(part).contains('.') && !is_exported(part);
    component.parts.iter().filter(|part| part.export_name.is_some() && !is_demo(part)).collect()
}
