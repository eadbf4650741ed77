//! Evaluates an expression inside a function, with the local variables that the statements before it declare.

use super::expressions::BindingMode;
use super::heap::{ScopeId, Value};
use super::interpreter::{Interpreter, ModuleId};
use super::ir::{Expr, Function, Stmt};
use super::walk::{FunctionTraversal, walk_statements};

fn contains_expr(statements: &[Stmt], traversal: FunctionTraversal, target: &Expr) -> bool {
    let mut is_found = false;
    walk_statements(statements, traversal, &mut |expr| is_found |= std::ptr::eq(expr, target));
    is_found
}

/// The outermost function in `statement` that contains `target`.
fn find_enclosing_function<'a>(statement: &'a Stmt, target: &Expr) -> Option<&'a Function> {
    let mut enclosing = None;
    walk_statements(std::slice::from_ref(statement), FunctionTraversal::None, &mut |expr| {
        let function = expr
            .as_function()
            .filter(|function| contains_expr(&function.body().statements, FunctionTraversal::All, target));
        enclosing = enclosing.or(function.map(|function| &**function));
    });
    enclosing
}

impl Interpreter<'_> {
    /// Evaluates `operands` at the position of `target`, a node of `module`, assuming that execution reaches it.
    /// `args` are the arguments of the outermost enclosing function. Other parameters are unknown.
    pub fn evaluate_at(
        &mut self,
        module: ModuleId,
        target: &Expr,
        args: Option<&[Value]>,
        operands: &[&Expr],
    ) -> Option<Vec<Value>> {
        let source = self.get_module(module);
        let step =
            source.steps().find(|step| contains_expr(std::slice::from_ref(step), FunctionTraversal::All, target))?;
        let (values, has_finished) = self.run_isolated(true, |this| {
            let scope = this.enter_statement(step, this.instances[module.0].scope, target, args)?;
            Some(operands.iter().map(|operand| this.evaluate_expr(operand, scope)).collect())
        });
        values.filter(|_| has_finished)
    }

    /// Returns the scope of `target`, which is in `statement`. Returns `None` in a loop, a `switch` or a class.
    fn enter_statement(
        &mut self,
        statement: &Stmt,
        scope: ScopeId,
        target: &Expr,
        args: Option<&[Value]>,
    ) -> Option<ScopeId> {
        match statement {
            Stmt::Block(statements) | Stmt::Try(statements) => {
                let scope = self.new_scope(Vec::new(), scope);
                self.enter_block(statements, scope, target)
            }
            Stmt::If(parts) => {
                let is_enclosing =
                    |branch: &&Stmt| contains_expr(std::slice::from_ref(branch), FunctionTraversal::All, target);
                self.enter_statement([&parts.1, &parts.2].into_iter().find(is_enclosing)?, scope, target, args)
            }
            Stmt::Expr(_) | Stmt::Declare(..) | Stmt::Return(_) => {
                if contains_expr(std::slice::from_ref(statement), FunctionTraversal::None, target) {
                    return Some(scope);
                }
                let function = find_enclosing_function(statement, target)?;
                let variables = function.collect_local_names().into_iter().map(|name| (name, Value::Unknown));
                let scope = self.new_scope(variables.collect(), scope);
                self.bind_elements(&function.params, args, scope, BindingMode::Declare);
                self.enter_block(&function.body().statements, scope, target)
            }
            _ => None,
        }
    }

    fn enter_block(&mut self, statements: &[Stmt], scope: ScopeId, target: &Expr) -> Option<ScopeId> {
        for statement in statements {
            if contains_expr(std::slice::from_ref(statement), FunctionTraversal::All, target) {
                return self.enter_statement(statement, scope, target, None);
            }
            self.execute_statement(statement, scope);
            // The statement did not return, since execution reaches `target`.
            self.frame.is_uncertain = false;
        }
        None
    }
}
