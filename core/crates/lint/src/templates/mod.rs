//! Applies each template language's rules for passing attributes, so that the prop rules see what a component receives.

mod directives;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use serde_json::Value as Json;
use storybook_frameworks::{
    Attribute, AttributeForm, AttributeKind, Element, StaticValues, to_camel_case, to_pascal_case,
};
use storybook_model::{Component, Framework, Origin, Primitive, Prop, PropCompleteness, normalize_name};
use storybook_syntax::TemplateDialect;

pub use self::directives::MatchedDirectives;

/// Whether `component` can be rendered by `element`'s language. True if its framework is not known.
pub fn is_renderable(element: &Element, component: &Component) -> bool {
    use TemplateDialect::{Angular, Astro, Html, Svelte, Vue};
    match component.framework {
        None | Some(Framework::WebComponents | Framework::Html) => true,
        Some(Framework::React) => matches!(element.dialect, None | Some(Astro)),
        Some(Framework::Vue) => matches!(element.dialect, Some(Vue | Astro)),
        Some(Framework::Svelte) => matches!(element.dialect, Some(Svelte | Astro)),
        Some(Framework::Angular) => matches!(element.dialect, Some(Angular | Html)),
    }
}

/// The framework whose rules decide how the attributes of `element` reach `component`.
pub fn get_receiver(element: &Element, component: &Component) -> Framework {
    match (component.framework, element.dialect) {
        (Some(Framework::Html), _) => Framework::WebComponents,
        (Some(framework), _) => framework,
        (None, Some(TemplateDialect::Vue)) => Framework::Vue,
        (None, Some(TemplateDialect::Angular)) => Framework::Angular,
        (None, _) if element.name.contains('-') => Framework::WebComponents,
        (None, None) => Framework::React,
        (None, Some(_)) => Framework::Svelte,
    }
}

/// An element as one component receives it.
pub struct ReceivedElement<'a> {
    /// Has the attributes that are props, under the names and with the values that the component receives.
    pub element: Cow<'a, Element>,
    /// The other attributes, events and slots, as written.
    pub other_attributes: Vec<&'a Attribute>,
}

pub fn receive_element<'a>(element: &'a Element, component: &Component) -> ReceivedElement<'a> {
    let receiver = get_receiver(element, component);
    if receiver == Framework::React && element.dialect.is_none() {
        return ReceivedElement { element: Cow::Borrowed(element), other_attributes: Vec::new() };
    }
    let (mut attributes, mut other_attributes) = (Vec::new(), Vec::new());
    for attribute in &element.attributes {
        match find_received_prop(attribute, component, receiver) {
            Some(prop) => attributes.push(convert_attribute(attribute, prop, receiver)),
            None => other_attributes.push(attribute),
        }
    }
    let is_angular = receiver == Framework::Angular;
    let dialect = if is_angular { Some(TemplateDialect::Angular) } else { element.dialect };
    ReceivedElement { element: Cow::Owned(Element { attributes, dialect, ..element.clone() }), other_attributes }
}

fn find_received_prop<'a>(attribute: &Attribute, component: &'a Component, receiver: Framework) -> Option<&'a Prop> {
    let list_props = || component.props.iter().filter(|prop| prop.kind.is_none());
    let find_named = |name: &str| list_props().find(|prop| prop.name == name);
    let (name, form) = (attribute.name.as_str(), attribute.get_form());
    match (attribute.kind, receiver) {
        _ if form == AttributeForm::DomAttribute => None,
        (AttributeKind::Event, Framework::Vue) => find_named(&format!("on{}", to_pascal_case(name))),
        (AttributeKind::Slot, Framework::Svelte | Framework::React) => find_named(&to_camel_case(name)),
        (AttributeKind::Event | AttributeKind::Slot, _) => None,
        (kind, Framework::Vue) => {
            let camel_name = to_camel_case(name);
            let prop = list_props().find(|prop| to_camel_case(&prop.name) == camel_name);
            // Vue 2 binds `value`.
            prop.or_else(|| find_named("value").filter(|_| kind == AttributeKind::Binding && name == "modelValue"))
        }
        (_, Framework::WebComponents) => {
            find_named(name).or_else(|| list_props().find(|prop| normalize_name(&prop.name) == normalize_name(name)))
        }
        _ => find_named(name),
    }
}

fn allows_primitive(prop: &Prop, primitive: Primitive) -> bool {
    prop.r#type.as_ref().is_some_and(|prop_type| {
        prop_type.primitives.as_ref().is_some_and(|primitives| primitives.contains(&primitive))
            || prop_type.literals.iter().any(|literal| Primitive::from_value(&literal.value) == Some(primitive))
            || prop_type.text.split('|').any(|member| member.trim() == primitive.as_str())
    })
}

/// The value that an attribute's text stands for, where a converter or a transform may parse it. `None` if any value
/// may be valid.
fn parse_attribute_value(value: &Json, prop: &Prop) -> Option<Json> {
    let allowed = prop.get_suggested_values();
    let text = storybook_model::format_unquoted(value);
    let is_listed = allowed.iter().any(|allowed| storybook_model::format_unquoted(allowed) == text);
    if is_listed || text.is_empty() || allows_primitive(prop, Primitive::Boolean) {
        return None;
    }
    let takes_number = allows_primitive(prop, Primitive::Number);
    match text.parse::<serde_json::Number>() {
        Ok(number) if takes_number => Some(number.into()),
        Err(_) if takes_number && text.parse::<f64>().is_ok() => None,
        _ => (!allowed.is_empty()).then(|| text.into()),
    }
}

fn convert_attribute(attribute: &Attribute, prop: &Prop, receiver: Framework) -> Attribute {
    let form = attribute.get_form();
    let convert_value = |value: &Json| match (receiver, form) {
        (Framework::Vue, AttributeForm::Text) => {
            let is_flag = value == "" || *value == attribute.name;
            Some(if is_flag && allows_primitive(prop, Primitive::Boolean) { true.into() } else { value.clone() })
        }
        (Framework::WebComponents | Framework::Angular, AttributeForm::Flag) => None,
        (Framework::WebComponents, _) if form != AttributeForm::Property => parse_attribute_value(value, prop),
        // Only source shows whether an input has a transform.
        (Framework::Angular, AttributeForm::Expression) if prop.origin == Origin::Source => Some(value.clone()),
        (Framework::Angular, _) if value.is_string() => parse_attribute_value(value, prop),
        _ => Some(value.clone()),
    };
    let literals: Vec<Json> = attribute.values.literals.iter().filter_map(convert_value).collect();
    let value_tree = attribute.value_tree.clone().filter(|_| literals == attribute.values.literals);
    let values = StaticValues { literals, ..attribute.values.clone() };
    Attribute { name: prop.name.clone(), values, value_tree, ..attribute.clone() }
}

/// Whether the language or the component rejects an attribute that is not a prop. Vue passes it to the root element,
/// and Angular rejects only a binding, of an element whose directives are all known.
pub fn rejects_unknown_attributes(element: &Element, component: &Component, attribute: &Attribute) -> bool {
    let is_listed = matches!(component.prop_completeness, PropCompleteness::Closed | PropCompleteness::Documented);
    is_listed
        && !attribute.name.contains(['-', ':'])
        && match get_receiver(element, component) {
            Framework::Vue => false,
            Framework::Angular => component.has_dom_group() && attribute.get_form() == AttributeForm::Expression,
            Framework::WebComponents | Framework::Html => !element.may_be_angular(),
            Framework::React | Framework::Svelte => true,
        }
}
