//! The attributes and the nesting of the elements in example code.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use storybook_syntax::{Dialect, Snippet};
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

#[derive(Default)]
pub struct ObservedUsage {
    pub props_by_tag: HashMap<String, HashSet<String>>,
    /// For each tag of interest, those of interest that are nested directly in it or in other elements.
    children_by_tag: IndexMap<String, IndexSet<String>>,
}

struct Collector<'a> {
    usage: &'a mut ObservedUsage,
    is_of_interest: &'a dyn Fn(&str) -> bool,
    ancestors: Vec<String>,
}

fn format_object_name(object: &ast::JSXObject) -> String {
    match object {
        ast::JSXObject::Ident(name) => name.sym.to_string(),
        ast::JSXObject::JSXMemberExpr(member) => format!("{}.{}", format_object_name(&member.obj), member.prop.sym),
    }
}

impl Visit for Collector<'_> {
    fn visit_jsx_element(&mut self, element: &ast::JSXElement) {
        let tag = match &element.opening.name {
            ast::JSXElementName::Ident(name) => name.sym.to_string(),
            ast::JSXElementName::JSXMemberExpr(member) => {
                format!("{}.{}", format_object_name(&member.obj), member.prop.sym)
            }
            ast::JSXElementName::JSXNamespacedName(_) => String::new(),
        };
        if !(self.is_of_interest)(&tag) {
            return element.visit_children_with(self);
        }
        let names = element.opening.attrs.iter().filter_map(|attribute| match attribute {
            ast::JSXAttrOrSpread::JSXAttr(ast::JSXAttr { name: ast::JSXAttrName::Ident(name), .. }) => {
                Some(name.sym.to_string())
            }
            _ => None,
        });
        self.usage.props_by_tag.entry(tag.clone()).or_default().extend(names);
        if let Some(parent) = self.ancestors.last() {
            self.usage.children_by_tag.entry(parent.clone()).or_default().insert(tag.clone());
        }
        // An element in an attribute is not a child.
        let ancestors = std::mem::take(&mut self.ancestors);
        element.opening.visit_with(self);
        self.ancestors = ancestors;
        self.ancestors.push(tag);
        element.children.visit_with(self);
        self.ancestors.pop();
    }
}

impl ObservedUsage {
    /// Adds the elements of `code` whose tag `is_of_interest` accepts. Adds nothing if `code` does not parse.
    pub fn add_code(&mut self, code: &str, is_of_interest: &dyn Fn(&str) -> bool) {
        if let Ok(snippet) = Snippet::parse(code, Dialect::Tsx) {
            snippet.module.visit_with(&mut Collector { usage: self, is_of_interest, ancestors: Vec::new() });
        }
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.props_by_tag.contains_key(tag)
    }

    pub fn has_prop(&self, tag: &str, prop_name: &str) -> bool {
        self.props_by_tag.get(tag).is_some_and(|names| names.contains(prop_name))
    }

    /// Formats the tags below `root` as `Tabs > (List > Tab, Panel)`. `None` if `root` has no children.
    pub fn format_nesting(&self, root: &str) -> Option<String> {
        self.children_by_tag.contains_key(root).then(|| self.format_subtree(root, &mut HashSet::new()))
    }

    /// The children of a tag are listed only where it first occurs.
    fn format_subtree<'a>(&'a self, tag: &'a str, expanded_tags: &mut HashSet<&'a str>) -> String {
        let children = self.children_by_tag.get(tag).filter(|_| expanded_tags.insert(tag)).into_iter().flatten();
        match &children.map(|child| self.format_subtree(child, expanded_tags)).collect::<Vec<_>>()[..] {
            [] => tag.to_owned(),
            [only] => format!("{tag} > {only}"),
            children => format!("{tag} > ({})", children.join(", ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ObservedUsage;

    #[test]
    fn merges_the_nesting_of_several_examples() {
        let mut usage = ObservedUsage::default();
        let is_part = |tag: &str| tag.starts_with("Tabs");
        usage.add_code(
            "<Tabs><div><Tabs.List>{ids.map((id) => <Tabs.Tab id={id} />)}</Tabs.List></div></Tabs>",
            &is_part,
        );
        usage.add_code("<Tabs icon={<Tabs.Icon />}><Tabs.Panel><Tabs /></Tabs.Panel></Tabs>", &is_part);
        assert_eq!(usage.format_nesting("Tabs").unwrap(), "Tabs > (Tabs.List > Tabs.Tab, Tabs.Panel > Tabs)");
        assert!(usage.has_prop("Tabs.Tab", "id") && !usage.has_prop("Tabs", "id"));
    }
}
