//! Recognizes buttons, links and fields by their conventional names and by their contracts.

use storybook_model::is_listed;

use super::element_tree::{Node, ResolvedComponent};

const BUTTON_COMPONENTS: &str = "ActionIcon Button ButtonBase Fab IconButton LoadingButton Toggle ToggleButton \
    ToggleGroupItem UnstyledButton";
const LINK_COMPONENTS: &str = "Anchor Link NavLink";
const FIELD_COMPONENTS: &str = "Checkbox Input InputBase InputNumber NativeSelect NumberInput OutlinedInput PasswordInput \
    Radio RadioGroupItem Slider Switch TextArea TextField TextInput Textarea";
const ROUTER_LINK_MODULES: &str =
    "@remix-run/react @tanstack/react-router gatsby next/link react-router react-router-dom";

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Button,
    Link,
    Field,
}

/// Whether `name` is one that libraries give to a general button, link or field, which has no text of its own.
pub fn is_general_control(name: &str) -> bool {
    [BUTTON_COMPONENTS, LINK_COMPONENTS, FIELD_COMPONENTS].iter().any(|names| is_listed(names, name))
}

/// Whether the element is absent from the accessibility tree, or may be.
pub fn may_be_hidden(node: Node<'_>) -> bool {
    let mentions_hidden = |attribute| node.get_attribute_code(attribute).contains("hidden");
    let has_hidden_class = node.element.attributes.iter().any(mentions_hidden)
        && node.list_class_words().any(|class| class == "hidden")
        && !node.list_class_words().any(|class| class.contains(':'));
    let style = node.element.find_attribute("style").map_or("", |style| node.get_attribute_code(style));
    node.has_any_attribute("aria-hidden hidden inert")
        || has_hidden_class
        || (style.contains("display") && style.contains("none"))
}

fn is_visible_input(node: Node<'_>) -> bool {
    !node.has_any_attribute("type")
        || node
            .find_string("type")
            .is_some_and(|input_type| !is_listed("button file hidden image reset submit", input_type))
}

fn find_component_role(node: Node<'_>, resolved: &ResolvedComponent<'_>) -> Option<Role> {
    let (name, component) = (resolved.name.as_str(), resolved.component);
    let renders_button = component.element.as_deref() == Some("button");
    let has_custom_element = resolved.rendering.is_some_and(|rendering| rendering.has_custom_element);
    // A trigger without these props adds its behavior to its child, and renders no element.
    let is_replaceable = ["asChild", "render"]
        .iter()
        .any(|name| component.find_prop(name).is_some() || component.has_undescribed_prop(name));
    if is_listed(BUTTON_COMPONENTS, name) {
        // Some libraries have a `Toggle` that is a field.
        (name != "Toggle" || renders_button).then_some(Role::Button)
    } else if is_listed(LINK_COMPONENTS, name) {
        node.has_any_attribute("href to").then_some(Role::Link)
    } else if is_listed(FIELD_COMPONENTS, name) {
        is_visible_input(node).then_some(Role::Field)
    } else {
        let is_button = name.ends_with("Button") || (name.ends_with("Trigger") && is_replaceable);
        (is_button && renders_button && !has_custom_element).then_some(Role::Button)
    }
}

/// The role of the element that `node` renders by default. `None` if it is not known to be interactive.
pub fn find_role(node: Node<'_>) -> Option<Role> {
    match (node.component, node.get_html_tag()) {
        (Some(resolved), _) => find_component_role(node, resolved),
        (_, Some("button")) => Some(Role::Button),
        (_, Some("a")) => node.has_any_attribute("href").then_some(Role::Link),
        (_, Some("input" | "select" | "textarea")) => is_visible_input(node).then_some(Role::Field),
        (_, Some(_)) => None,
        (None, None) => {
            let is_router_link =
                is_listed(ROUTER_LINK_MODULES, node.get_specifier()) && node.element.name.ends_with("Link");
            (is_router_link && !node.has_any_attribute("legacyBehavior passHref")).then_some(Role::Link)
        }
    }
}
