//! Flattens top-level statements into steps that can be executed independently.

use rustc_hash::FxHashSet;

use super::ir::{Atom, Body, Expr, Pattern, Stmt};

#[derive(Debug, Default)]
pub(super) struct Steps {
    pub statements: Vec<Stmt>,
    pub declared_names: FxHashSet<Atom>,
    /// The statements are the body of a webpack module factory.
    is_factory: bool,
}

impl Steps {
    pub fn from_body(body: Body, is_factory: bool) -> Self {
        let mut steps = Self { is_factory, ..Self::default() };
        steps.inline_body(body, 0);
        steps
    }

    fn flatten_statement(&mut self, statement: Stmt, depth: usize) {
        const MAX_NESTED_INITIALIZERS: usize = 4;
        match statement {
            Stmt::Expr(Expr::Sequence(operands)) => {
                operands.into_iter().for_each(|operand| self.flatten_statement(Stmt::Expr(operand), depth));
            }
            Stmt::Try(statements) if !statements.iter().any(|inner| matches!(inner, Stmt::Declare(..))) => {
                statements.into_iter().for_each(|inner| self.flatten_statement(inner, depth));
            }
            Stmt::Declare(pattern, mut value) => {
                // Minifiers fold earlier statements into an initializer: `const a = (b.c = 1, d)`.
                if let Expr::Sequence(operands) = value {
                    let mut operands = operands;
                    value = operands.pop().unwrap_or(Expr::Unknown);
                    self.flatten_statement(Stmt::Expr(Expr::Sequence(operands)), depth);
                }
                pattern.for_each_root_name(&mut |name| _ = self.declared_names.insert(name.clone()));
                match value {
                    Expr::Function(_) => self.flatten_statement(Stmt::Expr(Expr::assign(pattern, value)), depth),
                    _ => self.statements.push(Stmt::Expr(Expr::assign(pattern, value))),
                }
            }
            Stmt::Expr(expr) => match self.find_initializer_body(&expr).filter(|_| depth < MAX_NESTED_INITIALIZERS) {
                Some(body) => self.inline_body(body, depth + 1),
                None => self.statements.push(Stmt::Expr(expr)),
            },
            other => self.statements.push(other),
        }
    }

    fn inline_body(&mut self, body: Body, depth: usize) {
        self.declared_names.extend(body.vars);
        body.statements.into_iter().for_each(|statement| self.flatten_statement(statement, depth));
    }

    /// If `expr` is a bundler's module initializer wrapper, returns the top-level statements that it wraps.
    fn find_initializer_body(&self, expr: &Expr) -> Option<Body> {
        match expr {
            Expr::Assign(parts) if matches!(parts.0, Pattern::Identifier(_)) => self.find_initializer_body(&parts.1),
            // Rolldown: `function init() { return (init = once(() => {…}))() }`
            Expr::Function(function) if function.body_text().trim_start().starts_with("return") => {
                let name = function.name.as_ref().filter(|_| function.params.is_empty())?;
                let rest = function.body_text().trim_start()["return".len()..].trim_start().strip_prefix('(')?;
                rest.strip_prefix(name.as_str())?.trim_start().starts_with('=').then_some(())?;
                self.find_initializer_body(function.find_return_expr()?)
            }
            Expr::Call(call) if call.args.is_empty() && !matches!(call.callee, Expr::Function(_)) => {
                self.find_initializer_body(&call.callee)
            }
            Expr::Call(call) => {
                let Expr::Function(wrapped) = call.arg(if self.is_factory { 1 } else { 0 })? else {
                    return None;
                };
                if self.is_factory {
                    // webpack, with top-level await: `require.a(module, async (dependencies, done) => {…})`
                    return (call.method_name() == Some("a") && wrapped.is_async_or_generator)
                        .then(|| unwrap_try_blocks(wrapped.parse_body()));
                }
                // Rolldown and esbuild: `var a, b; once(() => { a = …, b = … })`, which declares and returns nothing.
                let is_wrapper = matches!(call.callee, Expr::Identifier(_)) && call.args.len() == 1;
                let body = (is_wrapper && wrapped.params.is_empty()).then(|| wrapped.parse_body())?;
                let returns_or_declares = |statement: &Stmt| matches!(statement, Stmt::Return(_) | Stmt::Declare(..));
                (!body.statements.iter().any(returns_or_declares)).then_some(body)
            }
            _ => None,
        }
    }
}

pub(super) fn declares_function(step: &Stmt) -> bool {
    step.as_binding()
        .is_some_and(|(name, value)| value.as_function().is_some_and(|function| function.name.as_ref() == Some(name)))
}

fn unwrap_try_blocks(Body { vars, statements }: Body) -> Body {
    let unwrap = |statement| match statement {
        Stmt::Try(inner) => inner,
        Stmt::TryCatch(parts) => Vec::from(*parts).swap_remove(0),
        other => vec![other],
    };
    Body { vars, statements: statements.into_iter().flat_map(unwrap).collect() }
}
