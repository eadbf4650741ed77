//! The part of `unknown_prop` for templates and custom elements: an attribute, event or slot that is not a prop.

use storybook_frameworks::{Attribute, AttributeForm, AttributeKind, to_camel_case, to_kebab_case};
use storybook_model::{
    Component, Framework, Prop, PropCompleteness, PropKind, find_nearest_name, list_attribute_names, normalize_name,
};

use super::unknown_prop::{Outcome, is_likely_typo, is_polymorphic, is_typo_of};
use crate::props::PropContext;
use crate::templates::{get_receiver, rejects_unknown_attributes};
use crate::{Diagnostic, Fix, Rule, UncheckedReason};

/// Attributes that every component accepts in a template.
const RESERVED_NAMES: [&str; 7] = ["class", "className", "is", "key", "ref", "slot", "style"];
const DOM_EVENTS: &str = "blur cancel change click close contextmenu copy cut dblclick drag dragend dragenter dragleave \
    dragover dragstart drop error focus focusin focusout input invalid keydown keypress keyup load mousedown mouseenter \
    mouseleave mousemove mouseout mouseover mouseup paste pointerdown pointerup reset resize scroll select submit toggle wheel";

fn is_html_attribute(name: &str) -> bool {
    ["aria-", "data-", "on"].iter().any(|prefix| name.starts_with(prefix))
        || name == "for"
        || list_attribute_names().any(|attribute| attribute.eq_ignore_ascii_case(name))
}

fn find_near_miss<'a>(name: &str, members: impl Iterator<Item = &'a Prop>) -> Option<&'a str> {
    let normalized = normalize_name(name);
    let is_near_miss = |member: &&str| {
        let member = normalize_name(member);
        // A longer or numbered name, such as `item2` for `item`, is more likely to be a real one.
        let is_extension = normalized.strip_prefix(&member).is_some_and(|rest| rest.contains(char::is_numeric));
        member == normalized
            || is_typo_of(&normalized, &member)
            || (is_likely_typo(&normalized, &member) && !is_extension)
    };
    members.map(|member| member.name.as_str()).find(is_near_miss)
}

/// Checks an `attribute` that `component` does not receive as a prop.
pub fn check_attribute(context: &PropContext<'_>, attribute: &Attribute, component: &Component) -> Outcome {
    match attribute.kind {
        AttributeKind::Event if attribute.syntax.is_some() => {
            check_member(context, attribute, component, PropKind::Event)
        }
        AttributeKind::Event => Outcome::Valid,
        AttributeKind::Slot => check_member(context, attribute, component, PropKind::Slot),
        AttributeKind::Prop | AttributeKind::Binding => check_prop(context, attribute, component),
    }
}

/// Any event can bubble from a descendant, and any slot can have a computed name, so only a near miss is reported.
fn check_member(context: &PropContext<'_>, attribute: &Attribute, component: &Component, kind: PropKind) -> Outcome {
    let name = attribute.name.as_str();
    let list_members = || component.props.iter().filter(|prop| prop.kind == Some(kind));
    let is_builtin = name == "default" || (kind == PropKind::Event && DOM_EVENTS.split(' ').any(|event| event == name));
    if is_builtin || list_members().any(|member| normalize_name(&member.name) == normalize_name(name)) {
        return Outcome::Valid;
    }
    let Some(intended_name) = find_near_miss(name, list_members()) else {
        return Outcome::Unchecked(UncheckedReason::UndeclaredName);
    };
    let verb = if kind == PropKind::Event { "is not an event of" } else { "is not a slot of" };
    build_outcome(context, attribute, verb, Some(intended_name), false)
}

fn check_prop(context: &PropContext<'_>, attribute: &Attribute, component: &Component) -> Outcome {
    let (name, receiver) = (attribute.name.as_str(), get_receiver(context.element, component));
    let is_undescribed = component.has_undescribed_prop(name) || component.has_undescribed_prop(&to_camel_case(name));
    if is_undescribed || RESERVED_NAMES.contains(&name) || attribute.get_form() == AttributeForm::DomAttribute {
        return Outcome::Valid;
    }
    let is_rejected =
        rejects_unknown_attributes(context.element, component, attribute) && !is_polymorphic(context, component);
    // Only a type checker rejects an attribute, and a custom element has none.
    let is_certain = is_rejected
        && component.prop_completeness == PropCompleteness::Closed
        && receiver != Framework::WebComponents
        && (component.element.is_none() || component.has_dom_group());
    let is_in_stories = context.get_story_props().is_some_and(|props| props.contains(&to_camel_case(name)));
    if !is_certain && (is_html_attribute(name) || is_in_stories) {
        return Outcome::Valid;
    }
    let list_props = || component.visible_props().filter(|prop| prop.kind.is_none());
    // `kind="danger"` was meant for the prop that has the value "danger".
    let has_value = |prop: &&Prop| {
        let value = attribute.values.literals.first().filter(|value| value.as_str().is_some_and(|text| text.len() > 1));
        context.element.find_attribute(&prop.name).is_none()
            && value.is_some_and(|value| prop.get_suggested_values().contains(&value))
    };
    let may_be_directive = receiver == Framework::Angular && name.contains(char::is_uppercase);
    let intended_name = find_near_miss(name, list_props())
        .or_else(|| Some(&list_props().find(has_value).filter(|_| !may_be_directive && !name.contains('-'))?.name))
        .or_else(|| find_nearest_name(name, list_props().map(|prop| prop.name.as_str())).filter(|_| is_rejected));
    match intended_name {
        None if !is_rejected => Outcome::Unchecked(UncheckedReason::UndeclaredName),
        _ if component.prop_completeness == PropCompleteness::Closed => {
            build_outcome(context, attribute, "is not a prop of", intended_name, is_certain)
        }
        _ => build_outcome(context, attribute, "is not documented for", intended_name, false),
    }
}

fn build_outcome(
    context: &PropContext<'_>,
    attribute: &Attribute,
    verb: &str,
    intended_name: Option<&str>,
    is_certain: bool,
) -> Outcome {
    let name = &attribute.name;
    let is_kebab_case = name.contains('-') && attribute.kind == AttributeKind::Prop && !context.has_exact_names();
    let replacement = intended_name.map(|name| if is_kebab_case { to_kebab_case(name) } else { name.to_owned() });
    let name_offset = attribute.syntax.as_ref().map_or(Some(attribute.range.start), |syntax| syntax.name_offset);
    let is_passed = intended_name.is_some_and(|name| context.element.find_attribute(name).is_some());
    let fix = name_offset.zip(replacement.clone()).filter(|_| !is_passed);
    let message = format!("\"{name}\" {verb} {}", context.element.tag);
    let diagnostic = Diagnostic::new(Rule::UnknownProp, attribute.range.clone(), message)
        .with_prop(name)
        .with_suggestion(replacement.map(|name| format!("Did you mean {name}?")))
        .with_fixes(fix.map(|(offset, replacement)| Fix::suggest(offset..offset + name.len(), replacement)))
        .downgrade_if_uncertain(is_certain);
    Outcome::Invalid { diagnostic: Box::new(diagnostic), intended_name: intended_name.map(str::to_owned) }
}

/// Reports `bind:name` or `[(name)]` for a `prop` that the component's source does not declare as bindable.
pub fn check_binding(context: &PropContext<'_>, attribute: &Attribute, prop: &Prop) -> Option<Diagnostic> {
    (attribute.kind == AttributeKind::Binding && prop.is_bindable == Some(false)).then(|| {
        let message = format!("\"{}\" of {} does not support two-way binding", prop.name, context.element.tag);
        Diagnostic::new(Rule::UnknownProp, attribute.range.clone(), message).with_prop(&prop.name)
    })
}
