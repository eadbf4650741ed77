//! A file's elements with what each resolves to, for the rules that look beyond one element.

use heck::ToUpperCamelCase;
use rustc_hash::FxHashMap;
use storybook_frameworks::{Attribute, Binding, Element, Import, Parent, Rendering, ScriptElements};
use storybook_model::{Component, is_listed};

/// Limits each walk of the tree, so that a rule's cost is linear in the number of elements.
pub const MAX_DEPTH: usize = 64;
/// Components that only arrange their children.
const LAYOUT_COMPONENTS: &str = "Box Center Col Container Flex Grid Grid2 GridItem Group HStack Inline Row SimpleGrid \
    Space Stack VStack";
/// Other components that render their children in place, and provide no context to them.
const SURFACE_COMPONENTS: &str = "Badge Card CardAction CardActions CardBody CardContent CardFooter CardHeader CardTitle \
    Heading Paper ScrollArea Section Text Typography";
const ICON_PACKAGE_WORDS: [&str; 5] = ["icon", "lucide", "phosphor", "feather", "fortawesome"];

/// A design system component that an element renders.
pub struct ResolvedComponent<'a> {
    /// The exported name, followed by the path of the part: `Tabs.List`.
    pub tag: String,
    /// One spelling for `Tabs.List`, `TabsList` and `acme-tabs-list`. `Tabs.Root` is `Tabs`.
    pub name: String,
    pub component: &'a Component,
    pub rendering: Option<&'a Rendering>,
}

impl<'a> ResolvedComponent<'a> {
    pub fn new(tag: &str, component: &'a Component, rendering: Option<&'a Rendering>) -> Self {
        let name = tag.split_once('-').map_or_else(|| tag.replace('.', ""), |(_, rest)| rest.to_upper_camel_case());
        let name = name.strip_suffix("Root").filter(|family| !family.is_empty()).unwrap_or(&name).to_owned();
        Self { tag: tag.to_owned(), name, component, rendering }
    }
}

pub struct ElementTree<'a> {
    pub code: &'a str,
    pub script: &'a ScriptElements,
    /// By the index of the element.
    pub components: FxHashMap<usize, ResolvedComponent<'a>>,
}

impl<'a> ElementTree<'a> {
    /// A tree in which no component is resolved yet.
    pub fn new(code: &'a str, script: &'a ScriptElements) -> Self {
        Self { code, script, components: FxHashMap::default() }
    }

    pub fn get_node(&self, index: usize) -> Node<'_> {
        Node { tree: self, index, element: &self.script.elements[index], component: self.components.get(&index) }
    }

    pub fn list_nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.script.elements.len()).map(|index| self.get_node(index))
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub tree: &'a ElementTree<'a>,
    pub index: usize,
    pub element: &'a Element,
    pub component: Option<&'a ResolvedComponent<'a>>,
}

impl<'a> Node<'a> {
    /// The element whose children include this one.
    pub fn get_parent(self) -> Option<Self> {
        if let Parent::Element(index) = self.element.parent { Some(self.tree.get_node(index)) } else { None }
    }

    /// Nearest first. The walk ends at a slot.
    pub fn list_ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.get_parent(), |node| node.get_parent()).take(MAX_DEPTH)
    }

    /// The elements in the attributes and named slots of this one. They follow it directly, with their descendants.
    pub fn list_slot_nodes(self) -> impl Iterator<Item = Self> {
        let end = self.element.attributes.iter().map(|attribute| attribute.range.end).max().unwrap_or(0);
        let following = (self.index + 1..self.tree.script.elements.len()).map(|index| self.tree.get_node(index));
        let in_attributes = following.take_while(move |node| node.element.range.start < end);
        in_attributes.filter(move |node| node.element.parent == Parent::Slot(self.index))
    }

    pub fn get_html_tag(self) -> Option<&'a str> {
        (self.component.is_none() && self.element.is_html()).then_some(&self.element.name)
    }

    /// Empty unless the element is a design system component.
    pub fn get_component_name(self) -> &'a str {
        self.component.map_or("", |component| &component.name)
    }

    pub fn get_import(self) -> Option<&'a Import> {
        if let Binding::Imported(index) = self.element.binding { self.tree.script.imports.get(index) } else { None }
    }

    /// Empty unless the tag is imported.
    pub fn get_specifier(self) -> &'a str {
        self.get_import().map_or("", |import| &import.specifier)
    }

    pub fn has_any_attribute(self, names: &str) -> bool {
        self.element.attributes.iter().any(|attribute| is_listed(names, &attribute.name))
    }

    /// `None` unless the attribute `name` has exactly one value, which is a string.
    pub fn find_string(self, name: &str) -> Option<&'a str> {
        let values = &self.element.find_attribute(name)?.values;
        if let ([value], false) = (&values.literals[..], values.is_dynamic) { value.as_str() } else { None }
    }

    /// The source text of `attribute`, with its name.
    pub fn get_attribute_code(self, attribute: &Attribute) -> &'a str {
        self.tree.code.get(attribute.range.clone()).unwrap_or_default()
    }

    /// The words in the source text of the class attribute, which include every class that is written there.
    pub fn list_class_words(self) -> impl Iterator<Item = &'a str> {
        let attributes =
            self.element.attributes.iter().filter(|attribute| is_listed("class className", &attribute.name));
        let is_separator = |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '`');
        attributes.flat_map(move |attribute| self.get_attribute_code(attribute).split(is_separator))
    }

    /// Whether a prop may replace the element that the component renders.
    pub fn is_polymorphic(self) -> bool {
        self.has_any_attribute("as as-child asChild child component is render renderRoot tag")
    }

    pub fn is_layout(self) -> bool {
        is_listed(LAYOUT_COMPONENTS, self.get_component_name())
    }

    /// Whether the element is known to render its children in place, and no other component around them.
    pub fn is_transparent(self) -> bool {
        let is_builtin =
            self.get_specifier() == "react" && is_listed("Fragment StrictMode Suspense", &self.element.name);
        let is_container = self.is_layout() || is_listed(SURFACE_COMPONENTS, self.get_component_name());
        let renders_html = ["as", "component"].iter().any(|name| self.find_string(name).is_some());
        self.get_html_tag().is_some() || is_builtin || (is_container && (renders_html || !self.is_polymorphic()))
    }

    pub fn is_icon(self) -> bool {
        match self.get_html_tag() {
            Some(tag) => tag == "svg" || (tag == "i" && !self.element.has_children),
            None => is_icon_import(&self.element.name, self.get_specifier()),
        }
    }
}

/// Whether the export `name` of the module `specifier` is an icon, by the conventions for either.
pub fn is_icon_import(name: &str, specifier: &str) -> bool {
    let has_icon_name = name.ends_with("Icon") || name.ends_with("-icon") || name.starts_with("Icon");
    let specifier = specifier.to_lowercase();
    let is_control =
        ["Button", "Link", "Label", "Text", "Tooltip", "ActionIcon"].iter().any(|word| name.contains(word));
    let has_icon_word = |text: &str| ICON_PACKAGE_WORDS.iter().any(|word| text.contains(word));
    let mut package =
        specifier.split('/').take(1 + usize::from(specifier.starts_with('@') && !specifier.starts_with("@/")));
    package.any(has_icon_word) || (!is_control && (has_icon_name || has_icon_word(&specifier)))
}
