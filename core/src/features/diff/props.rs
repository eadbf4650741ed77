//! Compares the props of two versions of a component.

use serde::Serialize;
use serde_with::skip_serializing_none;
use storybook_model::{Component, Origin, Prop, PropKind, format_unquoted};
use storybook_syntax::value_kind::ValueKind;

use super::{ChangeDetails, PropChange};

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PropSignature<'a> {
    control: Option<String>,
    options: Option<Vec<String>>,
    type_summary: Option<&'a str>,
    required: Option<bool>,
    default: Option<&'a str>,
    deprecated: Option<bool>,
}

fn build_signature(prop: &Prop) -> PropSignature<'_> {
    PropSignature {
        control: prop.resolve_control(),
        options: Some(prop.get_suggested_values().into_iter().map(format_unquoted).collect::<Vec<_>>())
            .filter(|options| !options.is_empty()),
        type_summary: prop.r#type.as_ref().map(|prop_type| prop_type.text.as_str()),
        required: prop.is_required().then_some(true),
        default: prop.default.as_deref(),
        deprecated: prop.deprecated.as_ref().map(|_| true),
    }
}

/// Ignores option order and quoting, which differ between docgen tools.
fn are_equivalent(before: &Prop, after: &Prop) -> bool {
    let normalize_text = |text: &str| text.replace(" | undefined", "").replace(['"', '\'', '(', ')', ' '], "");
    let normalize_signature = |prop| {
        let PropSignature { mut options, type_summary, required, default, deprecated, control } = build_signature(prop);
        options.iter_mut().for_each(|options| options.sort());
        (
            type_summary.filter(|_| prop.get_closed_type().is_none()).map(normalize_text),
            default.map(normalize_text),
            options,
            required,
            deprecated,
            control,
        )
    };
    normalize_signature(before) == normalize_signature(after)
}

pub fn compare_props(prefix: &str, old: &Component, new: &Component, details: &mut ChangeDetails) {
    let is_prop = |prop: &&Prop| prop.origin != Origin::Args && prop.kind != Some(PropKind::Control);
    // argTypes can change without a change to the component, so they cause breaking changes only if it has no types.
    let can_break_callers = |prop: &Prop| {
        if old.has_typed_props() { prop.origin.is_from_code() && new.has_typed_props() } else { !new.has_typed_props() }
    };
    let find_counterpart = |component: &'_ Component, prop: &Prop| {
        component.props.iter().position(|candidate| {
            candidate.name == prop.name && (candidate.kind == prop.kind || candidate.origin != prop.origin)
        })
    };
    for before in old.props.iter().filter(is_prop) {
        let name = format!("{prefix}{}", before.name);
        let Some(after) = find_counterpart(new, before).map(|index| &new.props[index]).filter(is_prop) else {
            let is_inherited = (new.dom_attribute_count > 0 && storybook_model::is_dom_attribute(&before.name))
                || new.unresolved_types.iter().any(|base| !old.unresolved_types.contains(base))
                || new.has_undescribed_prop(&before.name);
            details
                .breaks
                .extend((can_break_callers(before) && !is_inherited).then(|| format!("the prop {name} was removed")));
            details.props_removed.push(name);
            continue;
        };
        let breaking_reason = describe_narrowing(before, after).filter(|_| can_break_callers(before));
        if !are_equivalent(before, after) {
            let serialize_signature = |prop| serde_json::to_string(&build_signature(prop)).unwrap_or_default();
            details.props_changed.push(PropChange {
                name: name.clone(),
                before: serialize_signature(before),
                after: serialize_signature(after),
                breaking: breaking_reason.is_some(),
            });
            details.breaks.extend(breaking_reason.map(|breaking_reason| format!("the prop {name} {breaking_reason}")));
        }
    }
    for added in new
        .props
        .iter()
        .filter(is_prop)
        .filter(|prop| find_counterpart(old, prop).is_none_or(|index| !is_prop(&&old.props[index])))
    {
        details.breaks.extend(
            (added.is_required() && can_break_callers(added))
                .then(|| format!("the new prop {prefix}{} is required", added.name)),
        );
        details.props_added.push(format!("{prefix}{}", added.name));
    }
}

/// Describes why code that is valid for `before` may be invalid for `after`. Returns `None` if they are compatible.
fn describe_narrowing(before: &Prop, after: &Prop) -> Option<String> {
    if after.is_required() && !before.is_required() {
        return Some("is now required".into());
    }
    let (old, new) = (before.get_suggested_values(), after.get_suggested_values());
    let is_enumerated = after.get_closed_type().is_some() || !after.origin.is_from_code();
    let removed_values: Vec<String> =
        old.iter().filter(|value| !new.contains(value)).map(ToString::to_string).collect();
    if is_enumerated && !new.is_empty() && !removed_values.is_empty() {
        return Some(format!("no longer accepts {}", removed_values.join(", ")));
    }
    let (old_type, new_type) = (
        before.r#type.as_ref().filter(|prop_type| prop_type.origin.is_from_code())?,
        after.r#type.as_ref().filter(|prop_type| prop_type.origin.is_from_code())?,
    );
    let (old_kinds, new_kinds) =
        (ValueKind::collect_from_type_text(&old_type.text), ValueKind::collect_from_type_text(&new_type.text));
    let is_kind_removed = |kind: &ValueKind| match kind {
        ValueKind::Other => false,
        ValueKind::String | ValueKind::Number if new_type.closed && !old_type.closed => true,
        ValueKind::Function => !new_kinds.contains(kind),
        _ => !new_kinds.contains(kind) && !new_kinds.contains(&ValueKind::Node),
    };
    // A type reference may resolve to any type, and docgen tools differ in which references they expand.
    let is_narrower = (new_type.closed || !new_kinds.contains(&ValueKind::Other))
        && !(old_type.closed && new_type.closed)
        && old_kinds.iter().any(is_kind_removed);
    is_narrower.then(|| format!("was {} and is now {}", old_type.text, new_type.text))
}
