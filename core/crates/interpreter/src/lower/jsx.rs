//! Lowers JSX syntax and compiled JSX runtime calls to `Expr::Element`.

use swc_ecma_ast as ast;

use super::{Lowerer, to_atom};
use crate::ir::{Call, Element, Expr, Field, ListItem};

fn create_element(tag: Expr, mut fields: Vec<Field>, mut children: Vec<ListItem>) -> Expr {
    let value = if children.len() > 1 { Some(Expr::Array(children)) } else { children.pop().map(|child| child.value) };
    fields.extend(value.map(|value| Field::Value(Expr::String("children".into()), value)));
    Expr::Element(Box::new(Element { tag, props: Expr::Object(fields) }))
}

/// Converts a JSX runtime call to an element. Bundlers rename variables but preserve the runtime's member names.
pub(super) fn lower_compiled_jsx(call: Call) -> Expr {
    let is_classic = match call.callee.trailing_name().map(|name| name.as_str()) {
        Some("jsx" | "jsxs" | "jsxDEV" | "_jsx" | "_jsxs") => false,
        Some("createElement") => true,
        _ => return Expr::Call(Box::new(call)),
    };
    if call.args.len() < 2 {
        return Expr::Call(Box::new(call));
    }
    let mut args = call.args.into_iter();
    let mut next_arg = || args.next().map_or(Expr::Unknown, |item| item.value);
    let (tag, props) = (next_arg(), next_arg());
    let fields = match props {
        Expr::Object(fields) => fields,
        other => vec![Field::Spread(other)],
    };
    create_element(tag, fields, if is_classic { args.collect() } else { Vec::new() })
}

fn lower_jsx_object(object: &ast::JSXObject) -> Expr {
    match object {
        ast::JSXObject::Ident(name) => Expr::Identifier(name.sym.clone()),
        ast::JSXObject::JSXMemberExpr(member) => {
            Expr::member(lower_jsx_object(&member.obj), Expr::String(member.prop.sym.clone()))
        }
    }
}

/// Removes the whitespace around line breaks in JSX text, and joins the lines with single spaces.
fn collapse_whitespace(source: &str) -> String {
    let line_count = source.split('\n').count();
    let lines = source.split('\n').enumerate().map(|(index, line)| {
        let line = if index > 0 { line.trim_ascii_start() } else { line };
        if index + 1 < line_count { line.trim_ascii_end() } else { line }
    });
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

impl Lowerer<'_> {
    pub(super) fn lower_jsx_element(&mut self, node: &ast::JSXElement) -> Expr {
        let tag = match &node.opening.name {
            ast::JSXElementName::Ident(name) if name.sym.starts_with(char::is_lowercase) => {
                Expr::String(name.sym.clone())
            }
            ast::JSXElementName::Ident(name) => Expr::Identifier(name.sym.clone()),
            ast::JSXElementName::JSXMemberExpr(member) => {
                Expr::member(lower_jsx_object(&member.obj), Expr::String(member.prop.sym.clone()))
            }
            ast::JSXElementName::JSXNamespacedName(_) => Expr::Unknown,
        };
        let fields = node.opening.attrs.iter().map(|attribute| self.lower_attribute(attribute)).collect();
        create_element(tag, fields, self.lower_children(&node.children))
    }

    pub(super) fn lower_jsx_fragment(&mut self, node: &ast::JSXFragment) -> Expr {
        create_element(Expr::Identifier("Fragment".into()), Vec::new(), self.lower_children(&node.children))
    }

    fn lower_attribute(&mut self, attribute: &ast::JSXAttrOrSpread) -> Field {
        let attribute = match attribute {
            ast::JSXAttrOrSpread::SpreadElement(spread) => return Field::Spread(self.lower_expr(&spread.expr)),
            ast::JSXAttrOrSpread::JSXAttr(attribute) => attribute,
        };
        let name = match &attribute.name {
            ast::JSXAttrName::Ident(name) => name.sym.clone(),
            ast::JSXAttrName::JSXNamespacedName(name) => format!("{}:{}", name.ns.sym, name.name.sym).into(),
        };
        let value = self.with_depth_limit(Expr::Unknown, |this| match &attribute.value {
            None => Expr::Bool(true),
            Some(ast::JSXAttrValue::Str(literal)) => Expr::String(to_atom(&literal.value)),
            Some(ast::JSXAttrValue::JSXExprContainer(container)) => {
                this.lower_container(container).unwrap_or(Expr::Unknown)
            }
            Some(ast::JSXAttrValue::JSXElement(inner)) => this.lower_jsx_element(inner),
            Some(ast::JSXAttrValue::JSXFragment(inner)) => this.lower_jsx_fragment(inner),
        });
        Field::Value(Expr::String(name), value)
    }

    fn lower_container(&mut self, container: &ast::JSXExprContainer) -> Option<Expr> {
        match &container.expr {
            ast::JSXExpr::Expr(value) => Some(self.lower_expr(value)),
            ast::JSXExpr::JSXEmptyExpr(_) => None,
        }
    }

    fn lower_children(&mut self, children: &[ast::JSXElementChild]) -> Vec<ListItem> {
        let lower_child = |child: &ast::JSXElementChild| {
            self.with_depth_limit(Some(Expr::Unknown), |this| match child {
                ast::JSXElementChild::JSXText(node) => Some(collapse_whitespace(&to_atom(&node.value)))
                    .filter(|text| !text.is_empty())
                    .map(|text| Expr::String(text.into())),
                ast::JSXElementChild::JSXExprContainer(container) => this.lower_container(container),
                ast::JSXElementChild::JSXSpreadChild(spread) => Some(this.lower_expr(&spread.expr)),
                ast::JSXElementChild::JSXElement(inner) => Some(this.lower_jsx_element(inner)),
                ast::JSXElementChild::JSXFragment(inner) => Some(this.lower_jsx_fragment(inner)),
            })
        };
        children.iter().filter_map(lower_child).map(|value| ListItem { value, is_spread: false }).collect()
    }
}
