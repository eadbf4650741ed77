//! Missing or incorrect documentation of a component, with a remedy for its author.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_model::{Framework, Origin, Prop, StoryGroup, format_unquoted, is_dom_attribute, is_global_attribute};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    pub title: String,
    /// The affected props, types or load errors.
    subjects: Vec<String>,
    remedy: String,
}

fn is_untyped(prop: &Prop) -> bool {
    prop.r#type.as_ref().is_none_or(|prop_type| {
        !prop_type.origin.is_from_code() || matches!(prop_type.text.as_str(), "any" | "unknown")
    })
}

/// Docgen can list inherited attributes as props. Source has only the component's own.
fn is_self_explanatory(prop: &Prop) -> bool {
    is_global_attribute(&prop.name) || (prop.origin != Origin::Source && is_dom_attribute(&prop.name))
}

pub fn collect_gaps(group: &StoryGroup, has_import: bool) -> Vec<Gap> {
    let (component, name) = (&group.component, group.display_name());
    let is_declared_prop =
        |prop: &&Prop| prop.kind.is_none() && (prop.origin.is_from_code() || !is_dom_attribute(&prop.name));
    let collect_prop_names = |predicate: fn(&Prop) -> bool| -> Vec<String> {
        component
            .visible_props()
            .filter(is_declared_prop)
            .filter(|prop| predicate(prop))
            .map(|prop| prop.name.clone())
            .collect()
    };
    let stale_options = component.props.iter().flat_map(|prop| {
        prop.find_stale_options().into_iter().map(|option| format!("{}: {}", prop.name, format_unquoted(option)))
    });
    let gap = |title: &str, remedy: &str, subjects| Gap { title: title.into(), subjects, remedy: remedy.into() };
    let component_gaps = [
        (
            component.export_name.is_none(),
            "No component",
            "Set `component` in the story file's meta, so that agents learn its tag and props.".to_owned(),
        ),
        (
            component.description.is_none() && component.export_name.is_some(),
            "No description",
            match group.framework {
                Framework::Svelte => {
                    format!("Write a `<!-- @component … -->` comment in {name} that says when to use it.")
                }
                _ => format!("Write a `/** … */` comment above {name} that says when to use it."),
            },
        ),
        (
            !has_import && component.export_name.is_some() && group.framework.is_tag_imported_by_name(),
            "No import line",
            format!(
                "Export {name} from an entry point in the `exports` of package.json, or add `@import @acme/ui` to its comment, with the specifier that exports it."
            ),
        ),
    ];
    let gaps_with_subjects = [
        gap(
            "Could not be read",
            "Fix the file that the error names.",
            group.load_errors.iter().map(ToString::to_string).collect(),
        ),
        gap(
            "Control options that disagree with the type",
            "Remove them from the story's `argTypes`, or add them to the prop's type.",
            stale_options.collect(),
        ),
        gap(
            "Props of unknown type",
            "Give each a type in the component's props, other than `any` or `unknown`.",
            collect_prop_names(is_untyped),
        ),
        gap(
            "Base types that could not be followed",
            "Install the package that declares each. Until then its props are missing, and any prop is accepted.",
            component.unresolved_types.clone(),
        ),
        gap(
            "Props with no description",
            "Write a `/** … */` comment above each.",
            collect_prop_names(|prop| {
                prop.description.is_none() && prop.deprecated.is_none() && !is_self_explanatory(prop)
            }),
        ),
    ];
    let component_gaps = component_gaps
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, title, remedy)| gap(title, &remedy, Vec::new()));
    component_gaps.chain(gaps_with_subjects.into_iter().filter(|gap| !gap.subjects.is_empty())).collect()
}
