use storybook_frameworks::{Child, Element};
use storybook_model::is_listed;

use super::RuleDefinition;
use crate::element_tree::Node;
use crate::roles::find_role;
use crate::{Diagnostic, Preset, Rule, Severity};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Warning,
    summary: "An HTML element for which the design system has a component.",
    documentation: r#"Reports `<button>`, `<input>`, `<textarea>`, `<select>`, `<table>`, `<dialog>`, `<progress>` and `<hr>`. It skips the
design system's own source, an element with a spread, and the child of `asChild` or `render`.

```tsx
<button>Save</button> // Use Button
<div onClick={save}>Save</div> // Use Button
<span className="rounded-full bg-green-100 px-2 text-xs">Paid</span> // Use Badge
```

A `<div>` or a `<span>` is reported if it has only text and icons, and either has a click handler or `role="button"`, or has
the small text, padding, fill and rounded corners of a badge. There is an edit, with the import, if the component accepts
the element's attributes."#,
};

/// An HTML tag, the `type` values that it must have (any if empty), and the usual names of its component.
const REPLACEABLE_ELEMENTS: [(&str, &str, &str); 10] = [
    ("button", "", "Button"),
    ("input", "text email password search tel url number", "Input TextInput TextField"),
    ("input", "checkbox", "Checkbox"),
    ("input", "radio", "Radio RadioButton RadioGroup"),
    ("textarea", "", "Textarea TextArea"),
    ("select", "", "Select NativeSelect"),
    ("table", "", "Table"),
    ("dialog", "", "Dialog Modal"),
    ("progress", "", "Progress ProgressBar"),
    ("hr", "", "Separator Divider"),
];

/// The usual tags of a component that replaces `node`, in order of preference.
pub fn list_replacement_tags(node: Node<'_>) -> impl Iterator<Item = String> + use<> {
    let names = find_replacement_names(node).into_iter().flat_map(|names| names.split(' '));
    names.flat_map(|name| [name.to_owned(), format!("{name}.Root")])
}

fn find_replacement_names(node: Node<'_>) -> Option<&'static str> {
    let element = node.element;
    // An element with a spread is most likely the root of a component's implementation.
    if element.is_slotted || element.has_spread || element.find_attribute("hidden").is_some() {
        return None;
    }
    match node.get_html_tag()? {
        "div" | "span" if is_handmade_button(node) => Some("Button"),
        "div" | "span" => is_handmade_badge(node).then_some("Badge Chip Tag"),
        _ => find_native_replacement_names(element),
    }
}

/// Whether the content of `node` is not empty, and has no element other than an icon.
fn has_only_text_and_icons(node: Node<'_>) -> bool {
    let is_text_or_icon = |child: &Child| match *child {
        Child::Element(index) => node.tree.get_node(index).is_icon(),
        Child::Text | Child::Dynamic => true,
    };
    !node.element.children.is_empty() && node.element.children.iter().all(is_text_or_icon)
}

/// The parts of a filled, rounded box that the classes and the inline style of an element give it.
#[derive(Default)]
struct BoxStyle {
    has_padding: bool,
    has_fill: bool,
    is_rounded: bool,
    has_small_text: bool,
    /// The element is a block, an overlay or a code sample.
    is_other_shape: bool,
}

impl BoxStyle {
    fn from_node(node: Node<'_>) -> Self {
        let has_class = |prefixes: &[&str]| {
            node.list_class_words().any(|class| prefixes.iter().any(|prefix| class.starts_with(prefix)))
        };
        let style = node.element.find_attribute("style").map_or("", |style| node.get_attribute_code(style));
        let has_style = |names: &[&str]| names.iter().any(|name| style.contains(name));
        let is_inline = node.element.name == "span" || has_class(&["inline", "rounded-full", "w-fit"]);
        Self {
            has_padding: has_class(&["px-"]) || has_style(&["padding"]),
            has_fill: has_class(&["bg-"]) || has_style(&["background"]),
            is_rounded: has_class(&["rounded"]) || has_style(&["borderRadius", "border-radius"]),
            has_small_text: has_class(&["text-xs", "text-[10px]", "text-[11px]", "text-[12px]"])
                || (has_class(&["rounded-full"]) && !has_class(&["text-base", "text-lg", "text-xl"]))
                || has_style(&["fontSize", "font-size", "999"]),
            is_other_shape: !is_inline
                || has_class(&["absolute", "fixed", "font-mono", "w-full"])
                || has_style(&["position", "mono"]),
        }
    }

    fn is_filled_box(&self) -> bool {
        self.has_padding && self.has_fill && self.is_rounded
    }
}

fn is_handmade_button(node: Node<'_>) -> bool {
    let has_button_role = node.find_string("role") == Some("button");
    let handler = node.element.attributes.iter().find(|attribute| is_listed("onClick click", &attribute.name));
    let has_action = handler.is_some_and(|handler| !node.get_attribute_code(handler).contains("stopPropagation"));
    if !(has_button_role || (has_action && !node.has_any_attribute("role aria-hidden")))
        || !has_only_text_and_icons(node)
    {
        return false;
    }
    // An interpolation alone may be the content of a card or a row.
    let children = &node.element.children;
    let has_label = children.contains(&Child::Text)
        || !children.contains(&Child::Dynamic)
        || BoxStyle::from_node(node).is_filled_box();
    has_label && node.list_ancestors().all(|ancestor| find_role(ancestor).is_none())
}

fn is_handmade_badge(node: Node<'_>) -> bool {
    let has_text = || node.element.children.iter().any(|child| !matches!(child, Child::Element(_)));
    node.element.has_style_attribute() && has_only_text_and_icons(node) && has_text() && {
        let style = BoxStyle::from_node(node);
        style.is_filled_box() && style.has_small_text && !style.is_other_shape
    }
}

fn find_native_replacement_names(element: &Element) -> Option<&'static str> {
    let input_type = match element.find_attribute("type") {
        None => Some("text"),
        Some(attribute) if attribute.values.is_dynamic => None,
        Some(attribute) => attribute.values.literals.first().and_then(|value| value.as_str()),
    };
    let matches_type =
        |types: &str| types.is_empty() || types.split(' ').any(|type_name| Some(type_name) == input_type);
    let (_, _, names) =
        REPLACEABLE_ELEMENTS.iter().find(|(tag, types, _)| *tag == element.name && matches_type(types))?;
    Some(names)
}

/// `is_available` tells whether the design system has a component with a tag that is not deprecated.
pub fn check_element(node: Node<'_>, is_available: impl Fn(&str) -> bool) -> Option<Diagnostic> {
    let (element, tag) = (node.element, list_replacement_tags(node).find(|tag| is_available(tag))?);
    let message = match element.name.as_str() {
        name @ ("div" | "span") => format!("This <{name}> rebuilds a component of the design system"),
        name => format!("The design system has a component for <{name}>"),
    };
    Some(Diagnostic::new(Rule::RawElement, element.range.clone(), message).with_replacement(node.index, Some(&tag)))
}

#[cfg(test)]
mod tests {
    use crate::Rule::RawElement;
    use crate::testing::{PARTS, TSX};

    #[test]
    fn passes() {
        PARTS.assert_clean(&[
            r#"<><input type="hidden" /><input type="file" /><table /></>"#,
            "<Trigger asChild><button /></Trigger>",
            "<div onClick={close} />",
            "<div onClick={open}>{children}</div>",
            "<div onClick={open}><h2>Title</h2><p>Text</p></div>",
            "<div onClick={(event) => event.stopPropagation()}>Text</div>",
            r#"<div role="tab" onClick={select}>Plan</div>"#,
            r#"<div className="rounded-md bg-muted px-4 py-3 text-xs">A long notice</div>"#,
            r#"<span className="size-2 rounded-full bg-muted px-1" />"#,
        ]);
    }

    #[test]
    fn fails() {
        PARTS.assert_reports(
            RawElement,
            &[
                ("<button>Save</button>", "Use Button"),
                (r#"<input type="email" />"#, "Use Input"),
                ("<div onClick={save}>Save</div>", "Use Button"),
                (r#"<span role="button"><svg /></span>"#, "Use Button"),
                (r#"<span className={cn("rounded bg-muted px-2 text-xs", tone)}>{status}</span>"#, "Use Badge"),
                (r#"<span style={{ background, padding, borderRadius, fontSize }}>Paid</span>"#, "Use Badge"),
            ],
        );
    }

    #[test]
    fn suggests_the_component_with_its_import() {
        TSX.assert_suggests(
            RawElement,
            &[
                (
                    "'use client';\r\n<button onClick={save}>Save</button>",
                    "'use client';\r\nimport { Button } from \"@acme/ui\";\r\n<Button onClick={save}>Save</Button>",
                ),
                ("import { Button } from '@acme/ui'; <button />", "import { Button } from '@acme/ui'; <Button />"),
            ],
        );
        TSX.assert_reports_without_fix(
            RawElement,
            &[
                ("import { Button } from 'kit'; <button />", "Use Button"),
                ("const Button = () => <button />", "Use Button"),
                ("<div ref={container} onClick={save}>Save</div>", "Use Button"),
            ],
        );
    }
}
