//! Lowers statements and declarations.

use storybook_model::SortExt;
use swc_ecma_ast as ast;

use super::{Lowerer, to_atom};
use crate::ir::{Expr, Field, ForEach, Loop, Pattern, Stmt};

/// Moves function declarations to the front. `const f = function g() {}` is also moved, which has no observable effect.
pub(super) fn hoist_functions(mut statements: Vec<Stmt>) -> Vec<Stmt> {
    statements.stable_sort_by_key(
        |statement| !matches!(statement, Stmt::Declare(_, Expr::Function(function)) if function.name.is_some()),
    );
    statements
}

impl Lowerer<'_> {
    pub(super) fn lower_block(&mut self, statements: &[ast::Stmt]) -> Vec<Stmt> {
        let mut output = Vec::with_capacity(statements.len());
        for statement in statements {
            self.lower_statement(statement, &mut output);
        }
        hoist_functions(output)
    }

    fn lower_to_single_statement(&mut self, statement: &ast::Stmt) -> Stmt {
        match <[Stmt; 1]>::try_from(self.lower_block(std::slice::from_ref(statement))) {
            Ok([lowered]) => lowered,
            Err(lowered) => Stmt::Block(lowered),
        }
    }

    fn lower_optional_expr(&mut self, expr: Option<&ast::Expr>, default: Expr) -> Expr {
        expr.map_or(default, |expr| self.lower_expr(expr))
    }

    pub(super) fn lower_statement(&mut self, statement: &ast::Stmt, output: &mut Vec<Stmt>) {
        match statement {
            ast::Stmt::Decl(declaration) => self.lower_declaration(declaration, output),
            ast::Stmt::Empty(_) | ast::Stmt::Debugger(_) => {}
            _ => output.push(self.with_depth_limit(Stmt::Abort, |this| this.lower_non_declaration(statement))),
        }
    }

    fn lower_non_declaration(&mut self, statement: &ast::Stmt) -> Stmt {
        use ast::Stmt as S;
        match statement {
            S::Expr(statement) => Stmt::Expr(self.lower_expr(&statement.expr)),
            S::Return(statement) => Stmt::Return(self.lower_optional_expr(statement.arg.as_deref(), Expr::Undefined)),
            S::Block(block) => Stmt::Block(self.lower_block(&block.stmts)),
            S::Try(statement) => self.lower_try(statement),
            S::Throw(_) => {
                self.throw_count += 1;
                Stmt::Abort
            }
            S::If(if_statement) => {
                let alternate = if_statement
                    .alt
                    .as_ref()
                    .map_or(Stmt::Block(Vec::new()), |alt| self.lower_to_single_statement(alt));
                Stmt::If(Box::new((
                    self.lower_expr(&if_statement.test),
                    self.lower_to_single_statement(&if_statement.cons),
                    alternate,
                )))
            }
            S::While(while_loop) => Stmt::Loop(Box::new(Loop {
                is_do_while: false,
                declares_variables: false,
                test: self.lower_expr(&while_loop.test),
                update: Expr::Undefined,
                body: self.lower_to_single_statement(&while_loop.body),
            })),
            S::DoWhile(while_loop) => Stmt::Loop(Box::new(Loop {
                is_do_while: true,
                declares_variables: false,
                test: self.lower_expr(&while_loop.test),
                update: Expr::Undefined,
                body: self.lower_to_single_statement(&while_loop.body),
            })),
            S::For(for_loop) => {
                let mut statements = Vec::new();
                match &for_loop.init {
                    Some(ast::VarDeclOrExpr::VarDecl(variables)) => self.lower_variables(variables, &mut statements),
                    Some(ast::VarDeclOrExpr::Expr(init)) => statements.push(Stmt::Expr(self.lower_expr(init))),
                    None => {}
                }
                statements.push(Stmt::Loop(Box::new(Loop {
                    is_do_while: false,
                    declares_variables: matches!(statements.first(), Some(Stmt::Declare(..))),
                    test: self.lower_optional_expr(for_loop.test.as_deref(), Expr::Bool(true)),
                    update: self.lower_optional_expr(for_loop.update.as_deref(), Expr::Undefined),
                    body: self.lower_to_single_statement(&for_loop.body),
                })));
                Stmt::Block(statements)
            }
            S::ForIn(for_loop) => self.lower_for_each(&for_loop.left, &for_loop.right, &for_loop.body, true),
            S::ForOf(for_loop) => self.lower_for_each(&for_loop.left, &for_loop.right, &for_loop.body, false),
            S::Switch(switch) => {
                let cases = switch
                    .cases
                    .iter()
                    .map(|case| (case.test.as_ref().map(|test| self.lower_expr(test)), self.lower_block(&case.cons)));
                let cases = cases.collect();
                Stmt::Switch(self.lower_expr(&switch.discriminant), cases)
            }
            S::Break(ast::BreakStmt { label: None, .. }) => Stmt::Break,
            S::Continue(ast::ContinueStmt { label: None, .. }) => Stmt::Continue,
            _ => Stmt::Abort,
        }
    }

    fn lower_try(&mut self, statement: &ast::TryStmt) -> Stmt {
        let throws_before = self.throw_count;
        let block = self.lower_block(&statement.block.stmts);
        if self.throw_count == throws_before && statement.finalizer.is_none() {
            return Stmt::Try(block);
        }
        let handler = statement.handler.as_ref().map(|handler| {
            let catch_binding =
                handler.param.as_ref().map(|param| Stmt::Declare(self.lower_pattern(param), Expr::Unknown));
            catch_binding.into_iter().chain(self.lower_block(&handler.body.stmts)).collect()
        });
        let finalizer = statement.finalizer.as_ref().map(|finalizer| self.lower_block(&finalizer.stmts));
        Stmt::TryCatch(Box::new([block, handler.unwrap_or_default(), finalizer.unwrap_or_default()]))
    }

    fn lower_for_each(
        &mut self,
        head: &ast::ForHead,
        source: &ast::Expr,
        body: &ast::Stmt,
        iterates_keys: bool,
    ) -> Stmt {
        let (target, declares_variables) = match head {
            ast::ForHead::VarDecl(variables) => {
                let target = variables.decls.first().map_or(Pattern::Ignored, |first| self.lower_pattern(&first.name));
                let is_var = variables.kind == ast::VarDeclKind::Var;
                if is_var {
                    target.for_each_root_name(&mut |name| self.vars.push(name.clone()));
                }
                (target, !is_var)
            }
            ast::ForHead::Pat(pattern) => (self.lower_pattern(pattern), false),
            ast::ForHead::UsingDecl(_) => return Stmt::Abort,
        };
        Stmt::ForEach(Box::new(ForEach {
            target,
            declares_variables,
            iterates_keys,
            source: self.lower_expr(source),
            body: self.lower_to_single_statement(body),
        }))
    }

    pub(super) fn lower_declaration(&mut self, declaration: &ast::Decl, output: &mut Vec<Stmt>) {
        let (name, value) = match declaration {
            ast::Decl::Var(variables) if !variables.declare => return self.lower_variables(variables, output),
            ast::Decl::Fn(function) if function.function.body.is_some() => {
                (&function.ident, self.lower_function_expr(Some(&function.ident), &function.function))
            }
            ast::Decl::Class(class) => (&class.ident, self.lower_class(Some(&class.ident), &class.class)),
            ast::Decl::TsEnum(enum_declaration) => (&enum_declaration.id, self.lower_enum(enum_declaration)),
            _ => return,
        };
        output.push(Stmt::Declare(Pattern::Identifier(name.sym.clone()), value));
    }

    fn lower_variables(&mut self, variables: &ast::VarDecl, output: &mut Vec<Stmt>) {
        for variable in &variables.decls {
            let target = self.lower_pattern(&variable.name);
            let value = variable.init.as_ref().map(|init| self.lower_expr(init));
            if variables.kind == ast::VarDeclKind::Var {
                target.for_each_root_name(&mut |name| self.vars.push(name.clone()));
                output.extend(value.map(|value| Stmt::Expr(Expr::assign(target, value))));
            } else {
                output.push(Stmt::Declare(target, value.unwrap_or(Expr::Undefined)));
            }
        }
    }

    /// Builds the object that TypeScript emits for an enum, including the reverse mapping of numeric members.
    fn lower_enum(&mut self, enum_declaration: &ast::TsEnumDecl) -> Expr {
        let mut fields = Vec::new();
        let mut next_value = Expr::Number(0.0);
        for member in &enum_declaration.members {
            let name = Expr::String(match &member.id {
                ast::TsEnumMemberId::Ident(name) => name.sym.clone(),
                ast::TsEnumMemberId::Str(name) => to_atom(&name.value),
            });
            let value = self.lower_optional_expr(member.init.as_deref(), next_value);
            next_value = if let Expr::Number(number) = value { Expr::Number(number + 1.0) } else { Expr::Unknown };
            fields.push(Field::Value(name.clone(), value.clone()));
            if matches!(value, Expr::Number(_)) {
                fields.push(Field::Value(value, name));
            }
        }
        Expr::Object(fields)
    }
}
