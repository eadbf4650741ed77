//! Executes statements. If a condition is unknown, every branch is executed with its writes marked as uncertain.

use super::expressions::BindingMode;
use super::heap::{Scope, ScopeId, Value};
use super::interpreter::Interpreter;
use super::ir::{Expr, ForEach, Loop, Stmt};

/// How a statement completed.
pub(super) enum Completion {
    Normal,
    Break,
    Continue,
    Return(Value),
}

impl Interpreter<'_> {
    pub(super) fn execute_statements(&mut self, statements: &[Stmt], scope: ScopeId) -> Completion {
        for statement in statements {
            match self.execute_statement(statement, scope) {
                Completion::Normal => {}
                abrupt => return abrupt,
            }
        }
        Completion::Normal
    }

    pub(super) fn execute_statement(&mut self, statement: &Stmt, scope: ScopeId) -> Completion {
        self.with_depth_limit(Completion::Return(Value::Unknown), |this| match statement {
            Stmt::Expr(expr) => {
                this.evaluate_for_effects(expr, scope);
                Completion::Normal
            }
            Stmt::Declare(pattern, value) => {
                let value = this.evaluate_expr(value, scope);
                this.bind_pattern(pattern, value, scope, BindingMode::Declare);
                Completion::Normal
            }
            Stmt::Return(value) => {
                let value = this.evaluate_expr(value, scope);
                Completion::Return(if this.frame.is_uncertain { Value::Unknown } else { value })
            }
            Stmt::Block(statements) | Stmt::Try(statements) => this.execute_block(statements, scope),
            Stmt::TryCatch(parts) => this.execute_try_catch(parts, scope),
            Stmt::If(parts) => match this.evaluate_condition(&parts.0, scope) {
                Some(boolean) => this.execute_statement(if boolean { &parts.1 } else { &parts.2 }, scope),
                None => this.execute_uncertain_branches([&parts.1, &parts.2], scope),
            },
            Stmt::Loop(loop_statement) => this.execute_loop(loop_statement, scope),
            Stmt::ForEach(loop_statement) => this.execute_for_each(loop_statement, scope),
            Stmt::Switch(discriminant, cases) => this.execute_switch(discriminant, cases, scope),
            Stmt::Break => Completion::Break,
            Stmt::Continue => Completion::Continue,
            Stmt::Abort => Completion::Return(Value::Unknown),
        })
    }

    fn execute_block(&mut self, statements: &[Stmt], scope: ScopeId) -> Completion {
        let inner_scope = self.new_scope(Vec::new(), scope);
        self.execute_statements(statements, inner_scope)
    }

    fn execute_try_catch(&mut self, [block, handler, finalizer]: &[Vec<Stmt>; 3], scope: ScopeId) -> Completion {
        let completion = self.execute_block(block, scope);
        // A `throw` also completes as `Return(Unknown)`, so the handler may run.
        if matches!(completion, Completion::Return(Value::Unknown)) {
            self.run_conditionally(|this| this.execute_block(handler, scope));
        }
        match self.execute_block(finalizer, scope) {
            Completion::Normal => completion,
            abrupt => abrupt,
        }
    }

    /// Executes `branches`, each of which may be skipped. If one may complete abruptly, the rest of the function is
    /// uncertain.
    fn execute_uncertain_branches<'s>(
        &mut self,
        branches: impl IntoIterator<Item = &'s Stmt>,
        scope: ScopeId,
    ) -> Completion {
        let mut may_jump = false;
        // A branch that only throws is assumed not to be taken, because the Storybook loaded successfully.
        for branch in branches.into_iter().filter(|branch| !matches!(branch, Stmt::Abort)) {
            may_jump |=
                !matches!(self.run_conditionally(|this| this.execute_statement(branch, scope)), Completion::Normal);
        }
        self.frame.is_uncertain |= may_jump;
        Completion::Normal
    }

    fn execute_loop(&mut self, loop_statement: &Loop, mut scope: ScopeId) -> Completion {
        let mut skips_test = loop_statement.is_do_while;
        loop {
            let condition = if std::mem::take(&mut skips_test) {
                Some(true)
            } else {
                self.evaluate_condition(&loop_statement.test, scope)
            };
            match condition.filter(|_| !self.frame.is_uncertain) {
                None => return self.execute_uncertain_branches([&loop_statement.body], scope),
                Some(false) => return Completion::Normal,
                Some(true) => match self.execute_statement(&loop_statement.body, scope) {
                    Completion::Break => return Completion::Normal,
                    Completion::Return(value) => return Completion::Return(value),
                    Completion::Normal | Completion::Continue => {
                        if let (true, Scope::Local { variables, parent }) =
                            (loop_statement.declares_variables, &self.scopes[scope.0])
                        {
                            scope = self.new_scope(variables.clone(), *parent);
                        }
                        self.evaluate_for_effects(&loop_statement.update, scope);
                    }
                },
            }
        }
    }

    fn execute_for_each(&mut self, loop_statement: &ForEach, scope: ScopeId) -> Completion {
        let source = self.evaluate_expr(&loop_statement.source, scope);
        let (values, is_open) = if loop_statement.iterates_keys {
            let (keys, is_open) = self.get_keys(&source);
            (keys.into_iter().map(Value::String).collect(), is_open)
        } else {
            self.get_items(&source).map_or((Vec::new(), true), |items| (items, false))
        };
        let enter_iteration = |this: &mut Self, value| {
            let inner_scope = this.new_scope(Vec::new(), scope);
            this.bind_pattern(
                &loop_statement.target,
                value,
                inner_scope,
                if loop_statement.declares_variables { BindingMode::Declare } else { BindingMode::Assign },
            );
            inner_scope
        };
        if is_open {
            let inner_scope = enter_iteration(self, Value::Unknown);
            self.execute_uncertain_branches([&loop_statement.body], inner_scope);
        }
        for value in values {
            let inner_scope = enter_iteration(self, value);
            match self.execute_statement(&loop_statement.body, inner_scope) {
                Completion::Break => break,
                Completion::Return(value) => return Completion::Return(value),
                Completion::Normal | Completion::Continue => {}
            }
        }
        Completion::Normal
    }

    fn execute_switch(
        &mut self,
        discriminant: &Expr,
        cases: &[(Option<Expr>, Vec<Stmt>)],
        scope: ScopeId,
    ) -> Completion {
        let discriminant = self.evaluate_expr(discriminant, scope);
        let scope = self.new_scope(Vec::new(), scope);
        let mut first_case = cases.iter().position(|(test, _)| test.is_none());
        for (index, (test, _)) in cases.iter().enumerate() {
            let Some(test) = test else { continue };
            let candidate = self.evaluate_expr(test, scope);
            match self.is_strictly_equal(&discriminant, &candidate) {
                None => return self.execute_uncertain_branches(cases.iter().flat_map(|(_, body)| body), scope),
                Some(false) => {}
                Some(true) => {
                    first_case = Some(index);
                    break;
                }
            }
        }
        for (_, body) in cases.iter().skip(first_case.unwrap_or(cases.len())) {
            match self.execute_statements(body, scope) {
                Completion::Normal => {}
                Completion::Break => break,
                abrupt => return abrupt,
            }
        }
        Completion::Normal
    }
}
