//! Converts the nodes of a template to elements, each bound to its import.

use std::collections::HashMap;
use std::ops::Range;

use storybook_syntax::{Template, TemplateDialect, TemplateNode};

use super::attributes::{Interpretation, interpret_attribute};
use super::format::{to_camel_case, to_pascal_case};
use super::values::build_dynamic_values;
use crate::{
    Attribute, AttributeForm, AttributeKind, AttributeSyntax, Binding, Child, Element, Parent, ScriptElements,
};

const HTML_TAGS: &str = "a abbr address area article aside audio b base bdi bdo blockquote body br button canvas caption \
    circle cite code col colgroup data datalist dd del details dfn dialog div dl dt ellipse em embed fieldset figcaption \
    figure footer form g h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe img input ins kbd label legend li line link \
    main map mark menu meta meter nav noscript object ol optgroup option output p path picture polygon polyline pre \
    progress q rect rp rt ruby s samp script search section select slot small source span strong style sub summary sup \
    svg table tbody td template textarea tfoot th thead time title tr track u ul var video wbr";
/// The other SVG tags that are also common names of components.
const SVG_TAGS: [&str; 10] =
    ["filter", "image", "marker", "mask", "pattern", "stop", "switch", "symbol", "text", "view"];
/// Tags that a framework or its router provides, in Pascal case.
const BUILT_IN_TAGS: &str = "ClientOnly Component Fragment KeepAlive NgContainer NgContent NgTemplate NuxtLayout NuxtLink \
    NuxtPage RouterLink RouterOutlet RouterView Slot Suspense Teleport Template Transition TransitionGroup";

pub fn is_html_tag(name: &str) -> bool {
    static TAGS: std::sync::LazyLock<rustc_hash::FxHashSet<&str>> =
        std::sync::LazyLock::new(|| HTML_TAGS.split(' ').collect());
    TAGS.contains(name)
}

/// Whether a framework or its router provides the element `tag`.
pub fn is_built_in_tag(tag: &str) -> bool {
    let pascal_name = to_pascal_case(tag);
    tag.contains([':', '$']) || BUILT_IN_TAGS.split(' ').any(|name| name == pascal_name)
}

struct ElementBuilder<'a> {
    script: &'a ScriptElements,
    import_indices: HashMap<&'a str, usize>,
    dialect: TemplateDialect,
    /// The offset of the template in its file.
    base: usize,
}

/// Appends the elements of `template`, which starts at the offset `base`, to `script`, whose imports they can refer to.
pub fn add_template_elements(
    script: &mut ScriptElements,
    template: &Template<'_>,
    dialect: TemplateDialect,
    base: usize,
) {
    let mut elements = std::mem::take(&mut script.elements);
    let has_tags = matches!(dialect, TemplateDialect::Vue | TemplateDialect::Svelte | TemplateDialect::Astro);
    let imports = script.imports.iter().enumerate().filter(|(_, import)| has_tags && !import.is_type_only);
    let import_indices = imports.map(|(index, import)| (import.local_name.as_str(), index)).collect();
    let builder = ElementBuilder { script, import_indices, dialect, base };
    // For each node, the index of its element. `None` for a node that is not compiled.
    let mut element_indices: Vec<Option<usize>> = Vec::with_capacity(template.nodes.len());
    let mut has_unparsed_block = false;
    for node in &template.nodes {
        let parent_index = node.parent.map(|index| element_indices[index]);
        let is_verbatim = ["v-pre", "ngNonBindable"].iter().any(|name| node.get_attribute(name).is_some());
        if is_verbatim || parent_index == Some(None) || matches!(node.name, "script" | "style") {
            element_indices.push(None);
            continue;
        }
        let is_external = node.get_attribute("src").is_some();
        let is_preprocessed = node.get_attribute("lang").is_some_and(|language| language != "html");
        has_unparsed_block |= node.name == "template" && (is_external || is_preprocessed);
        element_indices.push(Some(elements.len()));
        let mut element = builder.build_element(template.text, node);
        // The outermost `<template>` of a Vue file only delimits the markup.
        let is_root = node.parent.map(|index| &template.nodes[index]).is_some_and(|parent| {
            parent.name == "template" && parent.parent.is_none() && dialect == TemplateDialect::Vue
        });
        if let Some(parent_index) = parent_index.flatten().filter(|_| !is_root) {
            let index = elements.len();
            attach_child(&mut elements[parent_index], parent_index, &mut element, index);
        }
        elements.push(element);
    }
    script.elements = elements;
    script.has_unparsed_template |= has_unparsed_block || template.error_offset.is_some();
}

/// Links `child` to `parent`, and moves the slot that `child` fills to the attributes of `parent`.
fn attach_child(parent: &mut Element, parent_index: usize, child: &mut Element, child_index: usize) {
    let slot_name = child.find_attribute("slot").and_then(|attribute| {
        let name = attribute.values.literals.first()?.as_str()?;
        Some(build_slot_attribute(name, attribute.range.clone()))
    });
    let is_template = child.tag == "template";
    let directives = child.attributes.extract_if(.., |attribute| is_template && attribute.kind == AttributeKind::Slot);
    let slots: Vec<Attribute> = directives.chain(slot_name).collect();
    child.parent = if slots.is_empty() { Parent::Element(parent_index) } else { Parent::Slot(parent_index) };
    // Only the first attributes are searched, since each slot of each child is appended to them.
    child.is_slotted = parent.attributes.iter().take(32).any(|other| matches!(&*other.name, "as-child" | "asChild"));
    parent.has_children = true;
    parent.children.push(if slots.is_empty() { Child::Element(child_index) } else { Child::Dynamic });
    parent.attributes.extend(slots);
}

fn build_slot_attribute(name: &str, range: Range<usize>) -> Attribute {
    let syntax = Some(AttributeSyntax {
        form: AttributeForm::Expression,
        name: name.to_owned(),
        name_offset: None,
        has_nested_values: false,
    });
    let values = build_dynamic_values();
    Attribute { name: name.to_owned(), kind: AttributeKind::Slot, range, values, value_tree: None, syntax }
}

impl ElementBuilder<'_> {
    fn shift_range(&self, range: &Range<usize>) -> Range<usize> {
        self.base + range.start..self.base + range.end
    }

    /// Returns the binding and the `Element::name` of a tag whose root is the variable `root`. `members` starts with a dot.
    fn resolve_variable(&self, root: &str, members: &str) -> Option<(Binding, String)> {
        let Some(&index) = self.import_indices.get(root) else {
            let binding = self.script.derived_names.get(root).map(|&index| Binding::Indirect(index));
            let binding = binding.or(self.script.local_names.contains(root).then_some(Binding::Local))?;
            return Some((binding, format!("{root}{members}")));
        };
        let name = match &self.script.imports[index].name {
            Some(name) => format!("{name}{members}"),
            None => members.trim_start_matches('.').to_owned(),
        };
        Some((Binding::Imported(index), name))
    }

    fn resolve_tag(&self, node: &TemplateNode<'_>) -> (Binding, String) {
        let tag = node.name;
        let (root, members) = tag.split_at(tag.find('.').unwrap_or(tag.len()));
        let resolved = match self.dialect {
            TemplateDialect::Vue if is_html_tag(tag) || SVG_TAGS.contains(&tag) || tag == "component" => None,
            TemplateDialect::Vue => {
                let pascal_name = to_pascal_case(root);
                let registered_name = self.script.registered_components.get(&pascal_name).cloned();
                // A variable of a function can have the name of a tag, so imports take precedence.
                let names = [registered_name.unwrap_or(root.to_owned()), to_camel_case(root), pascal_name.clone()];
                let imported_name = names.iter().find(|name| self.import_indices.contains_key(name.as_str()));
                let is_registered = self.script.registered_components.contains_key(&pascal_name);
                self.resolve_variable(imported_name.unwrap_or(&pascal_name), members)
                    .or_else(|| is_registered.then_some((Binding::Local, pascal_name)))
            }
            TemplateDialect::Svelte | TemplateDialect::Astro if tag.starts_with(char::is_uppercase) || tag != root => {
                // These dialects have no global components, so in a whole file the template declares any other name.
                let is_whole_file = !self.script.imports.is_empty();
                self.resolve_variable(root, members).or_else(|| is_whole_file.then(|| (Binding::Local, tag.to_owned())))
            }
            _ => None,
        };
        resolved.unwrap_or_else(|| {
            if tag.is_empty() || is_built_in_tag(tag) {
                let variable = [":is", "this"].iter().find_map(|name| node.get_attribute(name));
                let import_index = variable.and_then(|code| self.import_indices.get(code.trim_matches(['{', '}'])));
                return (import_index.map_or(Binding::Local, |&index| Binding::Indirect(index)), tag.to_owned());
            }
            let ignores_case = matches!(self.dialect, TemplateDialect::Html | TemplateDialect::Lit);
            let is_uppercase_html = ignores_case && !tag.contains(char::is_lowercase);
            (Binding::Unresolved, if is_uppercase_html { tag.to_lowercase() } else { tag.to_owned() })
        })
    }

    fn build_element(&self, text: &str, node: &TemplateNode<'_>) -> Element {
        let ((binding, name), range) = (self.resolve_tag(node), self.shift_range(&node.name_range));
        let closing_start = node.content_range.end + "</".len();
        let closing_range = closing_start..closing_start + node.name.len();
        let is_closed = text.get(node.content_range.end..closing_start) == Some("</")
            && text.get(closing_range.clone()) == Some(node.name)
            && !text[..node.content_range.start].ends_with("/>");
        let mut element = Element {
            tag: node.name.to_owned(),
            name,
            binding,
            attributes_offset: range.end,
            range,
            closing_range: is_closed.then(|| self.shift_range(&closing_range)),
            dialect: Some(self.dialect),
            ..Element::default()
        };
        let mut has_dynamic_content = node.has_expression || matches!(node.name, "slot" | "ng-content");
        for source in &node.attributes {
            match interpret_attribute(source, self.dialect) {
                Interpretation::Attribute(attribute) => element.attributes.push(self.shift_attribute(*attribute)),
                Interpretation::Spread => element.has_spread = true,
                Interpretation::Content => has_dynamic_content = true,
                Interpretation::Directive if source.name.starts_with('*') && !source.name.starts_with("*ng") => {
                    element.structural_directives.push(source.name.to_owned());
                }
                Interpretation::Directive => {}
            }
        }
        let snippets = node.snippet_ranges.iter();
        element
            .attributes
            .extend(snippets.map(|range| build_slot_attribute(&text[range.clone()], self.shift_range(range))));
        element.children.extend(node.has_text.then_some(Child::Text));
        element.children.extend(has_dynamic_content.then_some(Child::Dynamic));
        element.has_children = !element.children.is_empty();
        element
    }

    fn shift_attribute(&self, mut attribute: Attribute) -> Attribute {
        attribute.range = self.shift_range(&attribute.range);
        if let Some(crate::ValueTree::Literal { range, .. }) = &mut attribute.value_tree {
            *range = attribute.range.clone();
        }
        if let Some(AttributeSyntax { name_offset: Some(offset), .. }) = &mut attribute.syntax {
            *offset += self.base;
        }
        attribute
    }
}
