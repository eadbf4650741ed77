use std::collections::HashMap;

use storybook_frameworks::Parent;
use storybook_model::is_listed;
use storybook_syntax::paths;

use super::RuleDefinition;
use crate::element_tree::{ElementTree, Node};
use crate::roles::{Role, find_role, may_be_hidden};
use crate::{Diagnostic, Preset, Report, Rule, Severity, UncheckedReason};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Warning,
    summary: "A part outside the parent that it needs, or a control inside a button or a link.",
    documentation: r#"Knows the conventional parts of tabs, accordions, selects, menus, dialogs, popovers, tooltips and option groups, written
as `Tabs.List` or as `TabsList`. A part is reported only if each element around it is HTML or a layout component, and:

- it is in its root without the part that belongs between them, or
- it is beside a root that lacks such a part, or
- the tree is mounted with `createRoot`, or is a page: a component named `App` or `…Page`, or the default export of a `page` file.

Any other part without its parent counts as unchecked, because another component may render the parent.

```tsx
<Tabs><Tabs.Trigger value="a" /></Tabs> // Move it into Tabs.List
<a href="/"><Button>Home</Button></a> // Use asChild on Button
```

HTML allows no button, link or field inside a button or a link. Elements that `asChild`, `render`, `as` or `component`
merges or replaces are not reported."#,
};

const MENUS: &str = "ContextMenu DropdownMenu";
const OVERLAYS: &str = "AlertDialog Dialog Drawer HoverCard Popover Sheet Tooltip";
/// Families, their parts, and the part that belongs between them and the root, if the family has it.
const REQUIRED_PARENTS: [(&str, &str, &str); 12] = [
    ("Tabs", "Trigger Tab", "List"),
    ("Tabs", "Content List Panel", ""),
    ("Accordion", "Content Control Panel Trigger", "Item"),
    ("Accordion", "Item", ""),
    ("Select", "Item", "Content"),
    ("Select", "Content Trigger Value", ""),
    (MENUS, "CheckboxItem Item RadioItem", "Content"),
    (MENUS, "Content Trigger", ""),
    (OVERLAYS, "Close Content Description Title Trigger", ""),
    ("Carousel Collapsible Menu", "Content Dropdown Target Trigger", ""),
    ("Carousel RadioGroup ToggleGroup", "Item", ""),
    ("Avatar", "Fallback Image", ""),
];
/// The parts of which a root needs at least one.
const ESSENTIAL_PARTS: &str = "Content List Panel Trigger";

/// A tag such as `Tabs.Trigger`, whose parent `REQUIRED_PARENTS` states.
struct Part<'a> {
    family: &'static str,
    name: &'a str,
    container: &'static str,
    separator: &'static str,
}

impl<'a> Part<'a> {
    fn parse(tag: &'a str) -> Option<Self> {
        REQUIRED_PARENTS.iter().find_map(|&(families, names, container)| {
            families.split(' ').find_map(|family| {
                let rest = tag.strip_prefix(family)?;
                let (separator, name) = rest.strip_prefix('.').map_or(("", rest), |name| (".", name));
                is_listed(names, name).then_some(Self { family, name, container, separator })
            })
        })
    }

    fn format_tag(&self, part_name: &str) -> String {
        format!("{}{}{part_name}", self.family, self.separator)
    }

    /// The possible tags of the root, in order of preference.
    fn list_root_tags(&self) -> [String; 2] {
        [self.format_tag("Root"), self.family.to_owned()]
    }
}

/// The member tags, which the index does not list, whose existence decides whether the component `tag` needs a parent.
pub fn list_parent_tags(tag: &str) -> Vec<String> {
    let Some(part) = tag.contains('.').then(|| Part::parse(tag)).flatten() else { return Vec::new() };
    let container = (!part.container.is_empty()).then(|| part.format_tag(part.container));
    container.into_iter().chain([part.format_tag("Root")]).collect()
}

/// Whether a file-based router renders the default export of the file at `path`.
fn is_route_file(path: &str) -> bool {
    paths::file_name(path).starts_with("page.")
}

pub struct CompositionChecker<'a> {
    is_route_file: bool,
    /// Whether the library of an element has a component with a tag.
    is_available: &'a dyn Fn(Node<'_>, &str) -> bool,
    /// By the index of a tree's top element and a family, the names of the parts in the roots of that family.
    parts_in_roots: HashMap<(usize, &'static str), Vec<&'a str>>,
}

fn find_top(node: Node<'_>) -> Node<'_> {
    node.list_ancestors().last().unwrap_or(node)
}

impl<'a> CompositionChecker<'a> {
    pub fn new(tree: &'a ElementTree<'a>, path: &str, is_available: &'a dyn Fn(Node<'_>, &str) -> bool) -> Self {
        let mut parts_in_roots = HashMap::<_, Vec<_>>::new();
        for node in tree.list_nodes() {
            if let Some(part) = node.component.and_then(|resolved| Part::parse(&resolved.tag))
                && node.list_ancestors().any(|ancestor| ancestor.get_component_name() == part.family)
            {
                let names = parts_in_roots.entry((find_top(node).index, part.family)).or_default();
                names.extend(Some(part.name).filter(|name| !names.contains(name)));
            }
        }
        Self { is_route_file: is_route_file(path), is_available, parts_in_roots }
    }

    pub fn check_element(&self, node: Node<'_>, report: &mut Report) {
        report.diagnostics.extend(check_nesting(node));
        if let Some(part) = node.component.and_then(|resolved| Part::parse(&resolved.tag)) {
            self.check_part(node, &part, report);
        }
    }

    /// Whether no code outside the tree of `node` can render the root of `part` around it.
    fn is_tree_complete(&self, node: Node<'_>, part: &Part<'_>) -> bool {
        let top = find_top(node);
        let is_page = match top.element.parent {
            Parent::Root => return true,
            Parent::Slot(_) | Parent::Element(_) => return false,
            Parent::Page => true,
            Parent::DefaultExport => self.is_route_file,
            Parent::Unknown => false,
        };
        // A layout may render a page as one panel of its tabs, or as the body of its dialog.
        let may_be_in_layout = top.index == node.index || is_listed("Close Description Title", part.name);
        let is_beside_incomplete_root = is_listed(ESSENTIAL_PARTS, part.name)
            && self.parts_in_roots.get(&(top.index, part.family)).is_some_and(|names| !names.contains(&part.name));
        (is_page && !may_be_in_layout) || is_beside_incomplete_root
    }

    fn check_part(&self, node: Node<'_>, part: &Part<'_>, report: &mut Report) {
        let Some(root_tag) = part.list_root_tags().into_iter().find(|tag| (self.is_available)(node, tag)) else {
            return;
        };
        // React Aria's `DialogTrigger` is a root, and has the state.
        let has_state =
            |name: &&str| node.component.is_some_and(|resolved| resolved.component.find_prop(name).is_some());
        // A module's default export shares no context with the root, whatever its name.
        let is_default_export = part.separator.is_empty() && node.get_import().is_some_and(|import| import.is_default);
        if is_default_export || ["defaultOpen", "isOpen", "open"].iter().any(has_state) {
            return;
        }
        let container_tag = part.format_tag(part.container);
        let parent_tag = match node.list_ancestors().find(|ancestor| !ancestor.is_transparent()) {
            Some(root) if root.get_component_name() == part.family => {
                if part.container.is_empty() || !(self.is_available)(node, &container_tag) {
                    return;
                }
                container_tag
            }
            None if self.is_tree_complete(node, part) => root_tag,
            _ => {
                // An element with a spread is the implementation of another part.
                let is_in_family = node.list_ancestors().any(|ancestor| ancestor.element.name.contains(part.family));
                if !is_in_family && !node.element.has_spread {
                    report.add_unchecked(UncheckedReason::UnknownParent, &node.element.tag);
                }
                return;
            }
        };
        let message = format!("{} is outside {parent_tag}, which it needs", node.element.tag);
        let diagnostic = Diagnostic::new(Rule::InvalidComposition, node.element.range.clone(), message);
        report.diagnostics.push(diagnostic.with_suggestion(Some(format!("Move it into {parent_tag}"))));
    }
}

/// The role of the DOM element of `node`. `None` if a prop may replace that element.
fn find_rendered_role(node: Node<'_>) -> Option<Role> {
    let may_be_replaced = node.is_polymorphic() || (node.component.is_some() && node.element.has_spread);
    find_role(node).filter(|_| !may_be_replaced && !may_be_hidden(node))
}

fn check_nesting(node: Node<'_>) -> Option<Diagnostic> {
    let role = find_rendered_role(node)?;
    let is_control = |ancestor: Node<'_>| matches!(find_rendered_role(ancestor), Some(Role::Button | Role::Link));
    // A child that `asChild` merges is rendered in the place of its parent.
    let is_passed = |ancestor: Node<'_>| ancestor.is_transparent() || ancestor.has_any_attribute("asChild");
    let outer = node.list_ancestors().find(|&ancestor| is_control(ancestor) || !is_passed(ancestor));
    let outer = outer.filter(|&outer| is_control(outer))?;
    let (inner_tag, outer_tag) = (&node.element.tag, &outer.element.tag);
    let find_merging_prop = |node: Node<'_>| {
        let component = node.component?.component;
        let is_accepted = |name: &&str| component.find_prop(name).is_some() || component.has_undescribed_prop(name);
        ["asChild", "render", "component", "as", "href"].into_iter().find(is_accepted)
    };
    let is_only_child =
        node.get_parent().is_some_and(|parent| parent.index == outer.index) && outer.element.children.len() == 1;
    let mergeable = [outer, node].into_iter().filter(|&candidate| find_role(candidate) == Some(Role::Button));
    let mut merges = mergeable.filter_map(|candidate| Some((candidate, find_merging_prop(candidate)?)));
    let suggestion = match merges.next().filter(|_| is_only_child && role != Role::Field) {
        Some((owner, prop_name)) => format!("Use {prop_name} on {} to render one element", owner.element.tag),
        None => "Keep one of them, or make them siblings".to_owned(),
    };
    let message = format!("{inner_tag} is inside {outer_tag}, and both are interactive");
    Some(
        Diagnostic::new(Rule::InvalidComposition, node.element.range.clone(), message)
            .with_suggestion(Some(suggestion)),
    )
}

#[cfg(test)]
mod tests {
    use crate::Rule::InvalidComposition;
    use crate::UncheckedReason::UnknownParent;
    use crate::testing::PARTS;

    #[test]
    fn passes() {
        PARTS.assert_clean(&[
            "const App = () => <Menu><div><MenuTrigger>Open</MenuTrigger></div><MenuContent /></Menu>",
            "<Accordion>{items.map((item) => <Accordion.Item><Accordion.Trigger /></Accordion.Item>)}</Accordion>",
            r#"<Button asChild><a href="/">Home</a></Button>"#,
            "<MenuTrigger asChild><Button>Open</Button></MenuTrigger>",
            r#"<a href="/"><Button asChild><span>Home</span></Button></a>"#,
            "<a><Button>Home</Button></a>",
            "<Button>Open <Portal><Button>Close</Button></Portal></Button>",
            r#"<Button>Upload <input type="file" hidden /></Button>"#,
            r#"import NextLink from "next/link"; <NextLink href="/" legacyBehavior><Button>Home</Button></NextLink>"#,
        ]);
    }

    #[test]
    fn reports_a_part_outside_its_parent() {
        PARTS.assert_reports(
            InvalidComposition,
            &[
                ("<Accordion><div><Accordion.Trigger /></div></Accordion>", "Move it into Accordion.Item"),
                ("<div><Menu><MenuTrigger>Open</MenuTrigger></Menu><MenuContent /></div>", "Move it into Menu"),
                ("function App() { return <main>{isOpen && <MenuContent />}</main> }", "outside Menu"),
                ("createRoot(node).render(<Accordion.Item />)", "outside Accordion"),
            ],
        );
    }

    #[test]
    fn reports_nested_controls() {
        PARTS.assert_reports(
            InvalidComposition,
            &[
                (r#"<a href="/"><Button>Home</Button></a>"#, "Use asChild on Button"),
                ("<MenuTrigger><Button>Open</Button></MenuTrigger>", "Use asChild on MenuTrigger"),
                (r#"<Button>Tag <span><Link href="/">Edit</Link></span></Button>"#, "make them siblings"),
                (r#"import { Link as A } from "react-router"; <A to="/"><Button>Go</Button></A>"#, "inside A"),
            ],
        );
    }

    #[test]
    fn is_unchecked_where_another_component_may_render_the_parent() {
        for code in [
            "const Body = () => <div><MenuContent /></div>",
            "const App = () => <Layout><MenuContent /></Layout>",
            "const SettingsPage = () => <MenuContent />",
            "function App() { const content = <div><MenuContent /></div>; return <Menu>{content}</Menu> }",
            "<div><Menu><MenuContent /></Menu><MenuContent /></div>",
        ] {
            PARTS.assert_unchecked(UnknownParent, code);
        }
    }
}
