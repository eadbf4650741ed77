//! Extracts the elements of one component from code, without the parts that depend on the code around them.

use std::sync::Arc;

use heck::ToTitleCase;
use storybook_catalog::read::collect_free_names;
use storybook_model::{Component, FileScope, Prop, get_root_identifier};
use storybook_syntax::{Declaration, Dialect, Snippet, collapse_whitespace, strip_parens_and_assertions};
use swc_common::Spanned;
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use super::{Attribute, CallSite, Element, Node};

const MAX_CALL_SITES_PER_SOURCE: usize = 12;
const MAX_ELEMENTS: usize = 14;
/// The number of nested levels of elements that are not parts of the component.
const MAX_FOREIGN_DEPTH: usize = 2;
const MAX_SIBLINGS_PER_TAG: usize = 2;
const MAX_VALUE_CHARS: usize = 240;
const MAX_TEXT_WORDS: usize = 12;
/// These position, identify or disable one element, and say nothing of how the component is used.
const INCIDENTAL_ATTRIBUTES: [&str; 9] =
    ["className", "classNames", "css", "disabled", "key", "ref", "style", "styles", "sx"];
/// The elements of a table, which libraries export without a common prefix.
const TABLE_TAGS: [&str; 9] = ["Thead", "Tbody", "Tfoot", "Tr", "Th", "Td", "Row", "Column", "Cell"];
const PLACEHOLDER_TEXT: &str = "Content";

/// A file of the application, or a code block.
pub struct CodeSource {
    /// A path or a page title.
    pub label: String,
    pub text: Arc<String>,
    /// The component's tag in `text`.
    pub tag: String,
    /// The imports that an example may use.
    pub scope: FileScope,
}

/// Finds the outermost JSX elements, or only those with `tag`.
struct ElementFinder<'a> {
    tag: Option<&'a str>,
    trimmer: &'a Trimmer<'a>,
    elements: Vec<ast::JSXElement>,
}

impl Visit for ElementFinder<'_> {
    fn visit_jsx_element(&mut self, element: &ast::JSXElement) {
        let is_match = self.tag.is_none_or(|tag| self.trimmer.get_text(&element.opening.name) == tag);
        if !is_match {
            element.visit_children_with(self);
        } else if self.elements.len() < MAX_CALL_SITES_PER_SOURCE {
            self.elements.push(element.clone());
        }
    }
}

struct Trimmer<'a> {
    source: &'a CodeSource,
    snippet: &'a Snippet,
    component: &'a Component,
}

/// The state of one call site's extraction.
struct Budget {
    remaining_elements: usize,
    omission_count: usize,
    foreign_element_count: usize,
}

fn has_spread(element: &ast::JSXElement) -> bool {
    element.opening.attrs.iter().any(|attribute| matches!(attribute, ast::JSXAttrOrSpread::SpreadElement(_)))
}

fn is_handler_name(name: &str) -> bool {
    name.strip_prefix("on").is_some_and(|event| event.starts_with(char::is_uppercase))
}

/// The parameters of a callback can get their types from another attribute, which the example may omit.
fn has_parameters(attribute: &ast::JSXAttr) -> bool {
    let Some(ast::JSXAttrValue::JSXExprContainer(container)) = &attribute.value else { return false };
    matches!(&container.expr, ast::JSXExpr::Expr(expr) if expr.as_arrow().is_some_and(|arrow| !arrow.params.is_empty()))
}

fn is_function(child: &ast::JSXElementChild) -> bool {
    matches!(child, ast::JSXElementChild::JSXExprContainer(ast::JSXExprContainer { expr: ast::JSXExpr::Expr(expr), .. })
        if expr.is_arrow() || expr.is_fn_expr())
}

/// Text that stands for `expr`: `Title` for `post.title`.
fn describe_expression(expr: &ast::Expr) -> String {
    let name = match strip_parens_and_assertions(expr) {
        ast::Expr::Lit(ast::Lit::Str(text)) => return text.value.to_string_lossy().replace(['{', '}', '<', '>'], ""),
        ast::Expr::Cond(conditional) => return describe_expression(&conditional.alt),
        ast::Expr::Ident(identifier) => Some(identifier.sym.as_str()),
        ast::Expr::Member(member) => member.prop.as_ident().map(|property| property.sym.as_str()),
        _ => None,
    };
    name.filter(|name| *name != "children").map_or(PLACEHOLDER_TEXT.into(), ToTitleCase::to_title_case)
}

impl<'a> Trimmer<'a> {
    fn get_text(&self, node: &impl Spanned) -> &'a str {
        self.source.text.get(self.snippet.to_range(node.span())).unwrap_or_default()
    }

    fn is_in_scope(&self, name: &str) -> bool {
        let FileScope { imports, helpers } = &self.source.scope;
        imports.iter().any(|import| import.local == name)
            || helpers.iter().any(|helper| helper.names.iter().any(|bound_name| bound_name == name))
    }

    /// Whether the root of the tag is a local declaration, which can shadow an import.
    fn is_local(&self, element: &ast::JSXElement) -> bool {
        matches!(&element.opening.name, ast::JSXElementName::Ident(name)
            if name.sym.starts_with(char::is_uppercase) && matches!(self.snippet.find_declaration(name), Declaration::Local))
    }

    /// The component itself, or the part of it that `tag` names.
    fn find_component(&self, tag: &str) -> Option<&'a Component> {
        let part = self.component.parts.iter().find(|part| part.export_name.as_deref() == Some(tag));
        part.or((tag == self.source.tag).then_some(self.component))
    }

    /// Whether `tag` is the component, a part, or another export of its module that is composed with it.
    fn is_structural(&self, tag: &str) -> bool {
        let find_source = |tag: &str| {
            let mut imports = self.source.scope.imports.iter();
            imports.find(|import| import.local == get_root_identifier(tag))?.source.as_deref()
        };
        let own_tag = self.source.tag.as_str();
        let is_in_table = TABLE_TAGS.contains(&tag) && (own_tag.contains("Table") || TABLE_TAGS.contains(&own_tag));
        let is_sibling_export = find_source(tag).is_some() && find_source(tag) == find_source(own_tag);
        self.find_component(tag).is_some() || (is_sibling_export && (is_in_table || tag.starts_with(own_tag)))
    }

    /// Whether `element` has structural children and no text, so that text cannot stand for its content.
    fn is_container(&self, element: &ast::JSXElement) -> bool {
        let mut finder = ElementFinder { tag: None, trimmer: self, elements: Vec::new() };
        element.children.visit_with(&mut finder);
        let is_text = |child: &ast::JSXElementChild| matches!(child, ast::JSXElementChild::JSXText(text) if !self.get_text(text).trim().is_empty());
        finder.elements.iter().any(|child| self.is_structural(self.get_text(&child.opening.name)))
            && !element.children.iter().any(is_text)
    }

    fn read_attribute(&self, attribute: &ast::JSXAttr, component: Option<&Component>) -> Option<Attribute> {
        let name = self.get_text(&attribute.name);
        let is_required = component.and_then(|component| component.find_prop(name)).is_some_and(Prop::is_required);
        let text = self.get_text(attribute);
        // Without this class, the label of an icon would be visible.
        let is_hidden_label = text.trim_end_matches(['"', '\'']).ends_with("sr-only");
        if !is_required && !is_hidden_label && (INCIDENTAL_ATTRIBUTES.contains(&name) || name.starts_with("data-")) {
            return None;
        }
        let code = if text.contains('\n') { collapse_whitespace(text) } else { text.to_owned() };
        let is_static = code.len() <= MAX_VALUE_CHARS
            && !has_parameters(attribute)
            // A line comment would absorb the lines that were joined to it.
            && !(text.contains('\n') && text.contains("//"))
            && collect_free_names(&format!("<a {code} />")).iter().all(|name| self.is_in_scope(name) || name == "undefined");
        Some(Attribute { name: name.to_owned(), code: is_static.then_some(code), is_required })
    }

    fn read_attributes(&self, element: &ast::JSXElement, component: Option<&Component>) -> Vec<Attribute> {
        let read_attribute = |attribute: &ast::JSXAttrOrSpread| match attribute {
            ast::JSXAttrOrSpread::JSXAttr(attribute) => self.read_attribute(attribute, component),
            _ => None,
        };
        element.opening.attrs.iter().filter_map(read_attribute).collect()
    }

    /// Appends `element` to `nodes`, or else its children if it cannot stand alone and is not a part.
    fn add_element(&self, element: &ast::JSXElement, foreign_depth: usize, budget: &mut Budget, nodes: &mut Vec<Node>) {
        let tag = self.get_text(&element.opening.name);
        let (part, is_structural) = (self.find_component(tag), self.is_structural(tag));
        let is_html = tag.starts_with(char::is_lowercase) && !tag.contains('.');
        let mut attributes = self.read_attributes(element, part);
        let is_needed = |attribute: &Attribute| {
            attribute.is_required || (!is_structural && !is_html && !is_handler_name(&attribute.name))
        };
        let stands_alone = (is_html || (self.is_in_scope(get_root_identifier(tag)) && !self.is_local(element)))
            && !has_spread(element)
            && !element.children.iter().any(is_function)
            && !attributes.iter().any(|attribute| attribute.code.is_none() && is_needed(attribute));
        if !stands_alone && is_structural {
            budget.omission_count += 1;
            return;
        }
        if !stands_alone || tag == "div" {
            budget.omission_count += usize::from(!stands_alone);
            return self.add_children(&element.children, foreign_depth + usize::from(!stands_alone), budget, nodes);
        }
        let foreign_depth = foreign_depth + usize::from(!is_structural);
        let sibling_count =
            nodes.iter().filter(|node| matches!(node, Node::Element(other) if other.tag == tag)).count();
        if foreign_depth > MAX_FOREIGN_DEPTH || sibling_count >= MAX_SIBLINGS_PER_TAG || budget.remaining_elements == 0
        {
            return;
        }
        budget.remaining_elements -= 1;
        budget.foreign_element_count += usize::from(!is_structural);
        attributes.retain(|attribute| attribute.code.is_some());
        let children = self.read_children(element, foreign_depth, budget);
        if children.is_empty() && self.is_container(element) {
            budget.omission_count += 1;
            return;
        }
        nodes.push(Node::Element(Element { tag: tag.to_owned(), attributes, children }));
    }

    fn add_children(
        &self,
        children: &[ast::JSXElementChild],
        foreign_depth: usize,
        budget: &mut Budget,
        nodes: &mut Vec<Node>,
    ) {
        let add_text = |text: &str, nodes: &mut Vec<Node>| {
            let words: Vec<&str> = text.split_whitespace().take(MAX_TEXT_WORDS).collect();
            let has_text = nodes.iter().any(|node| matches!(node, Node::Text(_)));
            nodes.extend((!words.is_empty() && !has_text).then(|| Node::Text(words.join(" "))));
        };
        for child in children {
            match child {
                ast::JSXElementChild::JSXText(text) => add_text(self.get_text(text), nodes),
                ast::JSXElementChild::JSXElement(element) => self.add_element(element, foreign_depth, budget, nodes),
                ast::JSXElementChild::JSXFragment(fragment) => {
                    self.add_children(&fragment.children, foreign_depth, budget, nodes)
                }
                ast::JSXElementChild::JSXExprContainer(ast::JSXExprContainer {
                    expr: ast::JSXExpr::Expr(expr),
                    ..
                }) => {
                    // A conditional or a `map` call is replaced by its first element.
                    let mut finder = ElementFinder { tag: None, trimmer: self, elements: Vec::new() };
                    expr.visit_with(&mut finder);
                    match finder.elements.first() {
                        Some(element) => self.add_element(element, foreign_depth, budget, nodes),
                        None => {
                            budget.omission_count += usize::from(!expr.is_lit());
                            add_text(&describe_expression(expr), nodes);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn read_children(&self, element: &ast::JSXElement, foreign_depth: usize, budget: &mut Budget) -> Vec<Node> {
        let mut nodes = Vec::new();
        self.add_children(&element.children, foreign_depth, budget, &mut nodes);
        let is_content = |child: &&ast::JSXElementChild| !self.get_text(*child).trim().is_empty();
        let original_children: Vec<_> = element.children.iter().filter(is_content).collect();
        let had_one_element = matches!(original_children[..], [ast::JSXElementChild::JSXElement(_)]);
        let is_part = |node: &Node| matches!(node, Node::Element(child) if self.is_structural(&child.tag));
        if self.is_container(element) && !nodes.iter().any(|node| matches!(node, Node::Element(_))) {
            return Vec::new();
        }
        if nodes.is_empty() && !original_children.is_empty() {
            nodes.push(Node::Text(PLACEHOLDER_TEXT.into()));
        }
        // A parent that clones its child, as with `asChild`, needs exactly one element.
        if had_one_element && !matches!(nodes[..], [Node::Element(_)]) && !nodes.iter().any(is_part) {
            let tag = if matches!(nodes[..], [Node::Text(_)]) { "span" } else { "div" };
            return vec![Node::Element(Element { tag: tag.into(), attributes: Vec::new(), children: nodes })];
        }
        nodes
    }

    /// `source` is `self.source`, which outlives the parsed snippet.
    fn read_call_site<'s>(&self, source: &'s CodeSource, element: &ast::JSXElement) -> CallSite<'s> {
        let mut budget = Budget { remaining_elements: MAX_ELEMENTS, omission_count: 0, foreign_element_count: 0 };
        let mut attributes = self.read_attributes(element, Some(self.component));
        let mut children = self.read_children(element, 0, &mut budget);
        let children_type = self.component.find_prop("children").and_then(|prop| prop.r#type.as_ref());
        let rejects_text =
            children_type.is_some_and(|r#type| r#type.text.contains("Element") && !r#type.text.contains("ReactNode"));
        let has_computed_children = element.children.iter().any(is_function)
            || (children.is_empty() && self.is_container(element))
            || (rejects_text && matches!(children[..], [Node::Text(_)]));
        if has_computed_children {
            children.clear();
        }
        // A spread or a decorator can supply any required prop, and a fragment of a page can omit it.
        let required_props =
            self.component.props.iter().filter(|prop| prop.is_required()).map(|prop| prop.name.as_str());
        for name in required_props.chain(has_computed_children.then_some("children")) {
            if attributes.iter().all(|attribute| attribute.name != name) && (name != "children" || children.is_empty())
            {
                attributes.push(Attribute { name: name.to_owned(), code: None, is_required: true });
            }
        }
        CallSite {
            source,
            has_spread: has_spread(element),
            element: Element { tag: self.source.tag.clone(), attributes, children },
            omission_count: budget.omission_count,
            has_foreign_element: budget.foreign_element_count > 0,
            has_part: MAX_ELEMENTS - budget.remaining_elements > budget.foreign_element_count,
        }
    }
}

/// Returns no call sites if `source` does not parse.
pub fn extract_call_sites<'a>(source: &'a CodeSource, component: &Component) -> Vec<CallSite<'a>> {
    let Ok(snippet) = Snippet::parse(&source.text, Dialect::Tsx) else { return Vec::new() };
    let trimmer = Trimmer { source, snippet: &snippet, component };
    let mut finder = ElementFinder { tag: Some(&source.tag), trimmer: &trimmer, elements: Vec::new() };
    snippet.module.visit_with(&mut finder);
    let elements = finder.elements.iter().filter(|element| !trimmer.is_local(element));
    elements.map(|element| trimmer.read_call_site(source, element)).collect()
}
