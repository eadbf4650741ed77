//! Compares a component's contract with a snapshot.

use expect_test::Expect;
use storybook_model::{Component, Prop, PropCompleteness};

use super::{Files, load_component};

/// Formats the signature of `prop`, followed by an indented line for each other field that is set.
fn format_prop(prop: &Prop) -> Vec<String> {
    let optional_marker = if prop.is_required() { "" } else { "?" };
    let type_text = prop.r#type.as_ref().map_or("(no type)", |prop_type| &prop_type.text);
    let default = prop.default.as_ref().map(|default| format!(" = {default}")).unwrap_or_default();
    let mut lines = vec![format!("{}{optional_marker}: {type_text}{default}", prop.name)];
    let values: Vec<_> = prop.get_suggested_values().iter().map(ToString::to_string).collect();
    if !values.is_empty() {
        let label = if prop.get_closed_type().is_some() { "values" } else { "suggested values" };
        lines.push(format!("  {label}: {}", values.join(", ")));
    }
    let literals = prop.r#type.iter().flat_map(|prop_type| &prop_type.literals);
    let expressions: Vec<_> = literals.filter_map(|literal| literal.expression.as_deref()).collect();
    if !expressions.is_empty() {
        lines.push(format!("  expressions: {}", expressions.join(", ")));
    }
    lines.extend(prop.description.iter().map(|text| format!("  description: {text}")));
    lines.extend(prop.deprecated.iter().map(|text| format!("  deprecated: {text}")));
    lines
}

fn format_component(component: &Component) -> String {
    let mut lines: Vec<_> = component.visible_props().flat_map(format_prop).collect();
    lines.extend(component.description.iter().map(|text| format!("description: {text}")));
    lines.extend(component.deprecated.iter().map(|text| format!("deprecated: {text}")));
    lines.extend(component.element.iter().map(|tag| format!("element: <{tag}>")));
    for branch in &component.branches {
        let signatures: Vec<_> = branch.props.iter().map(|prop| format_prop(prop).remove(0)).collect();
        lines.push(format!("branch: {}", signatures.join(", ")));
    }
    lines.extend(component.types.iter().map(|declaration| format!("type: {declaration}")));
    lines.extend(component.parts.iter().flat_map(|part| &part.export_name).map(|name| format!("part: {name}")));
    if component.prop_completeness != PropCompleteness::Closed {
        lines.push(format!("completeness: {:?}", component.prop_completeness));
    }
    lines.join("\n")
}

/// Compares the component `name` of a package with `expected`. `files` must contain the module `src/Widget`.
#[track_caller]
pub fn assert_component(files: &Files, name: &str, expected: Expect) {
    let package_files = [
        ("package.json", r#"{ "name": "@acme/ui", "exports": "./src/index.ts" }"#),
        ("src/index.ts", "export * from './Widget';"),
    ];
    expected.assert_eq(&format_component(&load_component(&[&package_files[..], files].concat(), "", name)));
}

/// Compares the export `Widget` of the TSX module `code` with `expected`.
#[track_caller]
pub fn assert_props(code: &str, expected: Expect) {
    assert_component(&[("src/Widget.tsx", code)], "Widget", expected);
}
