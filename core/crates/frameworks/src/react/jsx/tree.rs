//! Links each JSX element to its parent and its children.

use storybook_syntax::strip_parens_and_assertions;
use swc_ecma_ast as ast;
use swc_ecma_visit::VisitWith;

use super::ElementCollector;
use crate::elements::{Child, Element, Parent};

pub fn is_page_name(name: &ast::Ident) -> bool {
    name.sym == "App" || (name.sym.ends_with("Page") && name.sym.starts_with(char::is_uppercase))
}

/// Matches `createRoot(…).render(…)`. A test library's `render` may add a wrapper, and does not match.
pub fn is_mount_call(call: &ast::CallExpr) -> bool {
    let Some(ast::Expr::Member(member)) = call.callee.as_expr().map(|callee| &**callee) else { return false };
    let creator = member.obj.as_call().and_then(|creator| creator.callee.as_expr());
    let creator_path = creator.and_then(|creator| storybook_typescript::split_dotted_name(creator));
    member.prop.is_ident_with("render") && creator_path.is_some_and(|path| path.last() == Some(&"createRoot"))
}

/// Each `add_` method appends what its node renders to the children of `parent`.
impl ElementCollector<'_> {
    fn add_child(&mut self, parent: Parent, child: Child) {
        if let Parent::Element(index) = parent {
            self.elements[index].children.push(child);
        }
    }

    pub(super) fn add_element(&mut self, node: &ast::JSXElement, parent: Parent) {
        let (index, outer_state) = (self.elements.len(), (self.is_slotted, self.parent));
        let Some(element) = self.build_element(node) else {
            self.add_child(parent, Child::Dynamic);
            return node.visit_children_with(self);
        };
        let [has_render, has_as_child] = ["render", "asChild"].map(|name| element.find_attribute(name).is_some());
        self.elements.push(Element { parent, ..element });
        self.add_child(parent, Child::Element(index));
        (self.is_slotted, self.parent) = (has_render, Parent::Slot(index));
        node.opening.visit_with(self);
        self.is_slotted = has_as_child;
        self.add_children(&node.children, Parent::Element(index));
        (self.is_slotted, self.parent) = outer_state;
    }

    fn add_children(&mut self, children: &[ast::JSXElementChild], parent: Parent) {
        for child in children {
            match child {
                ast::JSXElementChild::JSXText(text) if text.raw.trim().is_empty() => {}
                ast::JSXElementChild::JSXText(_) => self.add_child(parent, Child::Text),
                ast::JSXElementChild::JSXElement(element) => self.add_element(element, parent),
                ast::JSXElementChild::JSXFragment(fragment) => self.add_children(&fragment.children, parent),
                ast::JSXElementChild::JSXSpreadChild(spread) => self.add_expression(&spread.expr, parent),
                ast::JSXElementChild::JSXExprContainer(container) => {
                    if let ast::JSXExpr::Expr(expr) = &container.expr {
                        self.add_expression(expr, parent);
                    }
                }
            }
        }
    }

    pub(super) fn add_expression(&mut self, expr: &ast::Expr, parent: Parent) {
        match strip_parens_and_assertions(expr) {
            ast::Expr::JSXElement(element) => self.add_element(element, parent),
            ast::Expr::JSXFragment(fragment) => self.add_children(&fragment.children, parent),
            ast::Expr::Lit(ast::Lit::Null(_) | ast::Lit::Bool(_)) => {}
            ast::Expr::Lit(ast::Lit::Str(text)) if text.value.to_string_lossy().trim().is_empty() => {}
            ast::Expr::Lit(_) => self.add_child(parent, Child::Text),
            ast::Expr::Cond(conditional) => {
                conditional.test.visit_with(self);
                self.add_expression(&conditional.cons, parent);
                self.add_expression(&conditional.alt, parent);
            }
            ast::Expr::Bin(condition) if condition.op == ast::BinaryOp::LogicalAnd => {
                condition.left.visit_with(self);
                self.add_expression(&condition.right, parent);
            }
            ast::Expr::Call(call) if let Some(callback) = find_map_callback(call) => {
                call.callee.visit_with(self);
                self.add_arrow_result(callback, parent);
            }
            _ => {
                self.add_child(parent, Child::Dynamic);
                expr.visit_with(self);
            }
        }
    }

    pub(super) fn add_arrow_result(&mut self, arrow: &ast::ArrowExpr, parent: Parent) {
        arrow.params.visit_with(self);
        match &*arrow.body {
            ast::ArrowFunctionBody::Expr(result) => self.add_expression(result, parent),
            ast::ArrowFunctionBody::FunctionBody(body) => self.add_returned_values(&body.stmts, parent),
        }
    }

    pub(super) fn add_function_result(&mut self, function: &ast::Function, parent: Parent) {
        function.params.visit_with(self);
        self.add_returned_values(function.body.as_ref().map_or(&[], |body| &body.stmts), parent);
    }

    fn add_returned_values(&mut self, statements: &[ast::Stmt], parent: Parent) {
        for statement in statements {
            match statement {
                ast::Stmt::Return(ast::ReturnStmt { arg: Some(result), .. }) => self.add_expression(result, parent),
                ast::Stmt::Decl(_) | ast::Stmt::Expr(_) => statement.visit_with(self),
                // It may contain a `return`.
                _ => {
                    self.add_child(parent, Child::Dynamic);
                    statement.visit_with(self);
                }
            }
        }
    }
}

/// Matches `items.map(item => …)`.
fn find_map_callback(call: &ast::CallExpr) -> Option<&ast::ArrowExpr> {
    let ([callback], member) = (&call.args[..], call.callee.as_expr()?.as_member()?) else { return None };
    callback.expr.as_arrow().filter(|_| member.prop.is_ident_with("map"))
}
