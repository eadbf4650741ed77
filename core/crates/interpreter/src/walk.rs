//! Visits the expressions of `ir` in pre-order and in source order.

use super::ir::{Expr, Field, Function, Pattern, Stmt};

/// Selects the function bodies that a traversal enters. Entering a body parses it.
#[derive(Clone, Copy, PartialEq)]
pub enum FunctionTraversal {
    None,
    /// Synchronously invoked functions: an IIFE, or the callback of an array method.
    Invoked,
    All,
}

pub fn walk_statements<'a>(statements: &'a [Stmt], traversal: FunctionTraversal, visit: &mut dyn FnMut(&'a Expr)) {
    let mut walker = Walker { traversal, visit, depth: 0 };
    walker.walk_statements(statements);
}

pub fn walk_expr<'a>(expr: &'a Expr, traversal: FunctionTraversal, visit: &mut dyn FnMut(&'a Expr)) {
    Walker { traversal, visit, depth: 0 }.walk_expr(expr);
}

/// Lowering limits the depth within one function body, but not the nesting of lazily parsed bodies.
pub(super) const MAX_NESTED_FUNCTIONS: usize = 16;

struct Walker<'a, 'v> {
    traversal: FunctionTraversal,
    visit: &'v mut dyn FnMut(&'a Expr),
    depth: usize,
}

impl<'a> Walker<'a, '_> {
    fn walk_statements(&mut self, statements: &'a [Stmt]) {
        statements.iter().for_each(|statement| self.walk_statement(statement));
    }

    fn walk_statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Expr(value) | Stmt::Declare(_, value) | Stmt::Return(value) => self.walk_expr(value),
            Stmt::Block(statements) | Stmt::Try(statements) => self.walk_statements(statements),
            Stmt::TryCatch(parts) => parts.iter().for_each(|statements| self.walk_statements(statements)),
            Stmt::If(parts) => {
                self.walk_expr(&parts.0);
                self.walk_statement(&parts.1);
                self.walk_statement(&parts.2);
            }
            Stmt::Loop(loop_statement) => {
                self.walk_expr(&loop_statement.test);
                self.walk_statement(&loop_statement.body);
                self.walk_expr(&loop_statement.update);
            }
            Stmt::ForEach(loop_statement) => {
                self.walk_expr(&loop_statement.source);
                self.walk_statement(&loop_statement.body);
            }
            Stmt::Switch(discriminant, cases) => {
                self.walk_expr(discriminant);
                cases.iter().for_each(|(_, statements)| self.walk_statements(statements));
            }
            Stmt::Break | Stmt::Continue | Stmt::Abort => {}
        }
    }

    fn walk_function(&mut self, function: &'a Function) {
        if self.depth < MAX_NESTED_FUNCTIONS {
            self.depth += 1;
            self.walk_statements(&function.body().statements);
            self.depth -= 1;
        }
    }

    fn walk_fields(&mut self, fields: &'a [Field]) {
        for field in fields {
            match field {
                Field::Value(_, value) | Field::Spread(value) => self.walk_expr(value),
                Field::Getter(_, getter) if self.traversal == FunctionTraversal::All => self.walk_function(getter),
                Field::Getter(..) => {}
            }
        }
    }

    fn walk_expr(&mut self, expr: &'a Expr) {
        (self.visit)(expr);
        match expr {
            Expr::Template(operands) | Expr::Sequence(operands) => {
                operands.iter().for_each(|operand| self.walk_expr(operand))
            }
            Expr::Binary(_, operands) => operands.iter().for_each(|operand| self.walk_expr(operand)),
            Expr::Conditional(operands) => operands.iter().for_each(|operand| self.walk_expr(operand)),
            Expr::Unary(_, operand) => self.walk_expr(operand),
            Expr::Array(items) => items.iter().for_each(|item| self.walk_expr(&item.value)),
            Expr::Object(fields) => self.walk_fields(fields),
            Expr::Class(class) => {
                self.walk_fields(&class.static_fields);
                if self.traversal == FunctionTraversal::All {
                    class.methods.iter().for_each(|method| self.walk_function(method));
                }
            }
            Expr::Member(member) => {
                [&member.object, &member.key].into_iter().for_each(|operand| self.walk_expr(operand))
            }
            Expr::Element(element) => {
                [&element.tag, &element.props].into_iter().for_each(|operand| self.walk_expr(operand))
            }
            Expr::Assign(parts) => {
                if let Pattern::Member(member) = &parts.0 {
                    self.walk_expr(&member.object);
                }
                self.walk_expr(&parts.1);
            }
            Expr::Call(call) | Expr::New(call) => {
                self.walk_expr(&call.callee);
                call.args.iter().for_each(|item| self.walk_expr(&item.value));
                if let (FunctionTraversal::Invoked, Some(Expr::Function(function))) =
                    (self.traversal, call.invoked_function())
                {
                    self.walk_function(function);
                }
            }
            Expr::Function(function) if self.traversal == FunctionTraversal::All => self.walk_function(function),
            _ => {}
        }
    }
}
