use storybook_frameworks::{Attribute, AttributeKind, Child, NameSource, Parent, ValueTree};
use storybook_model::is_listed;

use super::RuleDefinition;
use crate::element_tree::{MAX_DEPTH, Node, is_icon_import};
use crate::roles::{Role, find_role, is_general_control, may_be_hidden};
use crate::{Diagnostic, Preset, Report, Rule, Severity, UncheckedReason};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Warning,
    summary: "A button or link with only an icon, or a field with no label.",
    documentation: r#"Reports a design system button or link whose only content is an icon, and a field that nothing labels. A screen reader
announces such a control without a name.

```tsx
<Button><TrashIcon /></Button> // Add aria-label
<form><Input type="email" /></form>
```

Controls and icons are recognized by their conventional names. These count as a name: text, a prop such as `aria-label`,
`label`, `title` or `placeholder` on the control, its icon or the tooltip around it, and text in the component's own source.
A field passes if it has an `id`, or is inside a `<label>`. The name counts as unchecked if a spread or another component
may supply it. There is no edit, because only the author knows the name."#,
};

/// An attribute whose name has one of these words may label its element.
const LABEL_WORDS: [&str; 10] =
    ["label", "title", "tooltip", "placeholder", "alt", "text", "content", "description", "children", "html"];

/// What an element or its content gives to a name, in ascending order of precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    Empty,
    Icon,
    /// A component or a spread, which may give a name.
    Unknown,
    /// Text, an interpolation or a labelling attribute.
    Name,
}

fn is_labelling_attribute(node: Node<'_>, attribute: &Attribute) -> bool {
    let name = attribute.name.to_lowercase();
    let is_blank = node.find_string(&attribute.name).is_some_and(|text| text.trim().is_empty());
    // `inputProps={{ "aria-label": name }}`
    let may_forward_label = name.ends_with("props")
        && (node.get_attribute_code(attribute).to_lowercase().contains("label")
            || !attribute.value_tree.as_ref().is_some_and(ValueTree::is_static));
    let is_label = LABEL_WORDS.iter().any(|word| name.contains(word)) && !name.starts_with("data-");
    attribute.kind != AttributeKind::Event && !is_blank && (is_label || may_forward_label)
}

fn classify_attributes(node: Node<'_>) -> Content {
    match node.element.attributes.iter().any(|attribute| is_labelling_attribute(node, attribute)) {
        true => Content::Name,
        false if node.element.has_spread => Content::Unknown,
        false => Content::Empty,
    }
}

fn classify_children(node: Node<'_>, depth: usize) -> Content {
    let classify_child = |child: &Child| match *child {
        Child::Element(index) => classify_element(node.tree.get_node(index), depth + 1),
        Child::Text | Child::Dynamic => Content::Name,
    };
    let without_children = if node.element.has_children { Content::Unknown } else { Content::Empty };
    node.element.children.iter().map(classify_child).max().unwrap_or(without_children)
}

fn classify_element(node: Node<'_>, depth: usize) -> Content {
    if depth > MAX_DEPTH {
        return Content::Unknown;
    }
    let has_own_name =
        node.component.and_then(|resolved| resolved.rendering?.name_source.into()) == Some(NameSource::Own);
    let own_content = match node.get_html_tag() {
        // Each of these icons has its own name as its `aria-label`.
        _ if has_own_name || node.get_specifier().starts_with("@ant-design/icons") => Content::Name,
        _ if node.is_icon() => Content::Icon,
        Some("img") => Content::Icon,
        Some("slot") => Content::Name,
        Some(_) => Content::Empty,
        None if node.is_layout() || find_role(node) == Some(Role::Link) => Content::Empty,
        None => Content::Unknown,
    };
    own_content.max(classify_attributes(node)).max(classify_children(node, depth))
}

/// Classifies `icon={<Plus />}`, `icon={Plus}` and `icon="plus"`.
fn classify_icon_attribute(node: Node<'_>, attribute: &Attribute) -> Content {
    let value = node.get_attribute_code(attribute).split_once('=').map_or("", |(_, value)| value);
    let value = value.trim_matches(['{', '}', ' ']);
    let is_imported_icon = node
        .tree
        .script
        .imports
        .iter()
        .any(|import| import.local_name == value && is_icon_import(value, &import.specifier));
    match attribute.values.literals.first() {
        _ if is_imported_icon => Content::Icon,
        // The slot's elements are classified separately.
        _ if value.starts_with('<') => Content::Empty,
        Some(literal) if literal.is_string() => Content::Icon,
        _ => Content::Unknown,
    }
}

fn classify_button(node: Node<'_>) -> Content {
    let is_icon_attribute = |attribute: &&Attribute| attribute.name == "icon" || attribute.name.ends_with("Icon");
    let icon_attributes = node.element.attributes.iter().filter(is_icon_attribute);
    let icons = icon_attributes.map(|attribute| classify_icon_attribute(node, attribute));
    let slots = node.list_slot_nodes().map(|slot_node| classify_element(slot_node, 0));
    let own_content = classify_attributes(node).max(classify_children(node, 0));
    icons.chain(slots).fold(own_content, Content::max)
}

/// What the components directly around a button give to it, as a tooltip with a `title` does.
fn classify_wrappers(node: Node<'_>) -> Content {
    if let Parent::Slot(index) = node.element.parent {
        // With `render={<Button />}`, the owner's attributes and children become the button's.
        let owner = node.tree.get_node(index);
        let merged_content =
            || classify_attributes(owner).max(classify_children(owner, 0)).max(classify_parents(owner));
        return if node.element.is_slotted { merged_content() } else { Content::Empty };
    }
    classify_parents(node)
}

fn classify_parents(node: Node<'_>) -> Content {
    let is_wrapper = |ancestor: &Node<'_>| match ancestor.get_html_tag() {
        Some(tag) => is_listed("a label span", tag),
        None => ancestor.element.children.len() <= 2 && !ancestor.is_transparent(),
    };
    let classify_wrapper = |wrapper: Node<'_>| match wrapper.get_html_tag() {
        Some("label") => Content::Name,
        _ => classify_attributes(wrapper),
    };
    node.list_ancestors().take_while(is_wrapper).map(classify_wrapper).max().unwrap_or(Content::Empty)
}

/// Whether an ancestor of the field `node` labels it, or may.
fn classify_field_context(node: Node<'_>) -> Content {
    let mut is_in_block = false;
    for ancestor in node.list_ancestors() {
        let name = ancestor.element.name.to_lowercase();
        let html_tag =
            ancestor.get_html_tag().or_else(|| ancestor.find_string("component").or(ancestor.find_string("as")));
        if html_tag == Some("label") || ["label", "field", "control"].iter().any(|word| name.contains(word)) {
            return Content::Name;
        }
        // A label can contain none of these.
        if is_listed("body dialog form main section td th", html_tag.unwrap_or_default())
            || is_listed("DialogContent TableCell TableHead", ancestor.get_component_name())
        {
            return Content::Empty;
        }
        if !ancestor.is_transparent() {
            return classify_attributes(ancestor).max(Content::Unknown);
        }
        is_in_block = true;
    }
    let top = node.list_ancestors().last().unwrap_or(node);
    let is_in_view =
        top.element.parent == Parent::Root || (is_in_block && !matches!(top.element.parent, Parent::Slot(_)));
    if is_in_view { Content::Empty } else { Content::Unknown }
}

fn classify_field(node: Node<'_>) -> Content {
    if node.element.has_children || node.has_any_attribute("id inputId") {
        return Content::Name;
    }
    classify_attributes(node).max(classify_field_context(node))
}

fn format_suggestion(node: Node<'_>, role: Role) -> String {
    let has_label_prop = node.component.is_some_and(|resolved| resolved.component.find_prop("label").is_some());
    match role {
        _ if has_label_prop => "Add label or aria-label",
        Role::Field => "Add a label that refers to its id, or aria-label",
        Role::Button | Role::Link => "Add aria-label, or visually hidden text",
    }
    .to_owned()
}

pub fn check_element(node: Node<'_>, report: &mut Report) {
    let Some((resolved, role)) = node.component.zip(find_role(node)) else { return };
    let has_default_label = resolved.component.props.iter().any(|prop| {
        prop.name.to_lowercase().ends_with("label") && prop.default.as_ref().is_some_and(|value| value != "\"\"")
    });
    // A required label is reported by `missing_required_prop`.
    let requires_label = resolved.component.props.iter().any(|prop| prop.name.ends_with("label") && prop.is_required());
    let name_source = resolved.rendering.map_or(NameSource::Unknown, |rendering| rendering.name_source);
    let depends_on_caller = match name_source {
        NameSource::Caller => true,
        NameSource::Unknown | NameSource::Variable => {
            is_general_control(&resolved.name) || resolved.name.ends_with("Trigger")
        }
        NameSource::Own => false,
    };
    // The outer element of `<Button asChild><Link>…</Link></Button>` is reported.
    let is_merged = node.element.is_slotted
        && node
            .get_parent()
            .is_some_and(|parent| parent.is_polymorphic() && is_general_control(parent.get_component_name()));
    let is_merged_trigger = resolved.name.ends_with("Trigger") && node.is_polymorphic();
    let is_hidden = may_be_hidden(node) || node.list_ancestors().any(may_be_hidden);
    if !depends_on_caller || has_default_label || requires_label || is_merged || is_merged_trigger || is_hidden {
        return;
    }
    let (content, problem) = match role {
        Role::Field => (classify_field(node), "has no label"),
        Role::Button | Role::Link => match classify_button(node).max(classify_wrappers(node)) {
            Content::Empty => return,
            content => (content, "has only an icon, so it has no accessible name"),
        },
    };
    let element = node.element;
    match content {
        Content::Name => {}
        // The spread is already counted.
        Content::Unknown if element.has_spread => {}
        Content::Unknown => report.add_unchecked(UncheckedReason::UnknownName, &element.tag),
        Content::Empty | Content::Icon => {
            let message = format!("{} {problem}", element.tag);
            let diagnostic = Diagnostic::new(Rule::MissingAccessibleName, element.range.clone(), message);
            report.diagnostics.push(diagnostic.with_suggestion(Some(format_suggestion(node, role))));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Rule::MissingAccessibleName;
    use crate::UncheckedReason::UnknownName;
    use crate::testing::PARTS;

    #[test]
    fn passes() {
        PARTS.assert_clean(&[
            "<Button><Trash /> Delete</Button>",
            "<Button><Trash />{label}</Button>",
            r#"<Button aria-label="Delete"><Trash /></Button>"#,
            r#"<Button><Trash /><span className="sr-only">Delete</span></Button>"#,
            r#"<Button><Trash aria-label="Delete" /></Button>"#,
            "<Button><svg><title>Delete</title></svg></Button>",
            r#"<Button><img src={url} alt="Delete" /></Button>"#,
            "<Button {...props}><Trash /></Button>",
            "<Button aria-hidden><Trash /></Button>",
            r#"<Hint title="Delete"><Button><Trash /></Button></Hint>"#,
            "<Hint render={<Button icon={<Trash />} />}>Delete</Hint>",
            r#"<Button asChild><a href="/" aria-label="Home"><Trash /></a></Button>"#,
            "<CloseButton><Trash /></CloseButton>",
            r#"import { PlusOutlined } from "@ant-design/icons"; <Button icon={<PlusOutlined />} />"#,
            "<form><label>Name <Input /></label></form>",
            r#"<form><Input id="name" /><Input placeholder="Name" /><Input type="hidden" /></form>"#,
            "<form><FormControl><div><Input /></div></FormControl></form>",
        ]);
    }

    #[test]
    fn fails() {
        let has_only_icon = [
            "<Button><Trash /></Button>",
            "<Button>{isOpen ? <Trash /> : <span><svg><path /></svg></span>}</Button>",
            r#"<Button aria-label=""><Trash /></Button>"#,
            "<Button icon={<Trash />} />",
            "<Button icon={Trash} />",
            r#"<Button asChild><Link href="/"><Trash /></Link></Button>"#,
            r#"<Link href="/"><img src={url} alt="" /></Link>"#,
            "<Hint asChild><Button><Trash /></Button></Hint>",
            "<Hint render={<Button />}><Trash /></Hint>",
        ];
        PARTS.assert_reports(MissingAccessibleName, &has_only_icon.map(|code| (code, "has only an icon")));
        let has_no_label = [r#"<form><Input name="email" /></form>"#, "<div><label>Name</label><Input /></div>"];
        PARTS.assert_reports(MissingAccessibleName, &has_no_label.map(|code| (code, "Input has no label")));
    }

    #[test]
    fn is_unchecked_where_another_component_may_give_the_name() {
        for code in ["<Button><Greeting /></Button>", "<Input />", "<form><Row><Input /></Row></form>"] {
            PARTS.assert_unchecked(UnknownName, code);
        }
    }
}
