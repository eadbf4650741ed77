//! Lowers swc's syntax tree to `ir`.

mod classes;
mod expressions;
mod jsx;
mod statements;

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use storybook_syntax::span_to_range;
use swc_atoms::Wtf8Atom;
use swc_ecma_ast as ast;

use super::ir::{Atom, Body, Expr, Function, Pattern, Stmt};
use super::script::Script;

/// Deeper expressions are lowered to `Unknown`, which bounds the recursion of every later traversal of the `ir`.
const MAX_DEPTH: usize = 200;
pub(super) const DEFAULT_EXPORT: &str = "*default*";

#[derive(Debug, Default)]
pub struct Program {
    pub body: Body,
    pub imports: IndexMap<Atom, Import>,
    pub exports: IndexMap<Atom, Export>,
    /// The specifiers of `export * from`.
    pub star_exports: Vec<Atom>,
    /// Every imported specifier, including side-effect imports.
    pub requested_specifiers: Vec<Atom>,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub specifier: Atom,
    /// `None` for a namespace import.
    pub name: Option<Atom>,
}

#[derive(Clone, Debug)]
pub enum Export {
    Local(Atom),
    From(Import),
}

/// The script from which function bodies are parsed lazily, and a mapping from parser offsets to offsets in that
/// script.
type DeferredSource<'a> = (&'a Script, &'a dyn Fn(usize) -> usize);

pub struct Lowerer<'a> {
    deferred_source: Option<DeferredSource<'a>>,
    vars: Vec<Atom>,
    /// The number of `throw` statements lowered so far.
    throw_count: usize,
    depth: usize,
}

fn to_atom(value: &Wtf8Atom) -> Atom {
    value.to_atom_lossy().into_owned()
}

impl<'a> Lowerer<'a> {
    pub fn new(deferred_source: Option<DeferredSource<'a>>) -> Self {
        Self { deferred_source, vars: Vec::new(), throw_count: 0, depth: 0 }
    }

    pub fn lower_program(mut self, module: &ast::Module) -> Program {
        let mut program = Program::default();
        let mut statements = Vec::new();
        for item in &module.body {
            match item {
                ast::ModuleItem::Stmt(statement) => self.lower_statement(statement, &mut statements),
                ast::ModuleItem::ModuleDecl(declaration) => {
                    self.lower_module_declaration(declaration, &mut program, &mut statements)
                }
            }
        }
        program.body = Body { vars: self.vars, statements: statements::hoist_functions(statements) };
        program
    }

    fn lower_module_declaration(
        &mut self,
        declaration: &ast::ModuleDecl,
        program: &mut Program,
        output: &mut Vec<Stmt>,
    ) {
        let export_name = |name: &ast::ModuleExportName| name.atom().into_owned();
        let mut export_default = |name: Option<&ast::Ident>, value: Expr| {
            let local = name.map_or_else(|| DEFAULT_EXPORT.into(), |name| name.sym.clone());
            output.push(Stmt::Declare(Pattern::Identifier(local.clone()), value));
            program.exports.insert("default".into(), Export::Local(local));
        };
        match declaration {
            ast::ModuleDecl::ExportDefaultExpr(export) => export_default(None, self.lower_expr(&export.expr)),
            ast::ModuleDecl::ExportDefaultDecl(export) => match &export.decl {
                ast::DefaultDecl::Fn(function) => export_default(
                    function.ident.as_ref(),
                    self.lower_function_expr(function.ident.as_ref(), &function.function),
                ),
                ast::DefaultDecl::Class(class) => {
                    export_default(class.ident.as_ref(), self.lower_class(class.ident.as_ref(), &class.class))
                }
                ast::DefaultDecl::TsInterfaceDecl(_) => {}
            },
            ast::ModuleDecl::Import(import) => {
                let specifier = to_atom(&import.src.value);
                for binding in &import.specifiers {
                    let name = match binding {
                        ast::ImportSpecifier::Named(named) => {
                            Some(named.imported.as_ref().map_or_else(|| named.local.sym.clone(), export_name))
                        }
                        ast::ImportSpecifier::Default(_) => Some("default".into()),
                        ast::ImportSpecifier::Namespace(_) => None,
                    };
                    program.imports.insert(binding.local().sym.clone(), Import { specifier: specifier.clone(), name });
                }
                program.requested_specifiers.push(specifier);
            }
            ast::ModuleDecl::ExportDecl(export) => {
                let (first_statement, first_var) = (output.len(), self.vars.len());
                self.lower_declaration(&export.decl, output);
                let mut export = |name: &Atom| drop(program.exports.insert(name.clone(), Export::Local(name.clone())));
                self.vars[first_var..].iter().for_each(&mut export);
                for statement in &output[first_statement..] {
                    if let Stmt::Declare(pattern, _) = statement {
                        pattern.for_each_root_name(&mut export);
                    }
                }
            }
            ast::ModuleDecl::ExportNamed(export) => {
                let source = export.src.as_ref().map(|source| to_atom(&source.value));
                for binding in export.specifiers.iter() {
                    let (exported, name) = match binding {
                        ast::ExportSpecifier::Named(named) => (
                            export_name(named.exported.as_ref().unwrap_or(&named.orig)),
                            Some(export_name(&named.orig)),
                        ),
                        ast::ExportSpecifier::Default(named) => (named.exported.sym.clone(), Some("default".into())),
                        ast::ExportSpecifier::Namespace(namespace) => (export_name(&namespace.name), None),
                    };
                    let target = match source.clone() {
                        Some(specifier) => Export::From(Import { specifier, name }),
                        None => Export::Local(name.unwrap_or_default()),
                    };
                    program.exports.insert(exported, target);
                }
                program.requested_specifiers.extend(source);
            }
            ast::ModuleDecl::ExportAll(export) => {
                program.star_exports.push(to_atom(&export.src.value));
                program.requested_specifiers.push(to_atom(&export.src.value));
            }
            _ => {}
        }
    }

    fn lower_function_expr(&mut self, name: Option<&ast::Ident>, function: &ast::Function) -> Expr {
        Expr::Function(self.lower_function(name, function))
    }

    fn lower_function(&mut self, name: Option<&ast::Ident>, function: &ast::Function) -> Arc<Function> {
        let mut lowered = Function {
            name: name.map(|name| name.sym.clone()),
            params: function.params.iter().map(|param| self.lower_pattern(&param.pat)).collect(),
            is_arrow: false,
            is_async_or_generator: function.is_async || function.is_generator,
            source: None,
            body: OnceLock::new(),
        };
        if let Some(body) = &function.body {
            self.attach_body(body, &mut lowered);
        }
        Arc::new(lowered)
    }

    fn lower_arrow(&mut self, arrow: &ast::ArrowExpr) -> Expr {
        let mut lowered = Function {
            name: None,
            params: arrow.params.iter().map(|param| self.lower_pattern(param)).collect(),
            is_arrow: true,
            is_async_or_generator: arrow.is_async,
            source: None,
            body: OnceLock::new(),
        };
        match &*arrow.body {
            ast::ArrowFunctionBody::FunctionBody(body) => self.attach_body(body, &mut lowered),
            ast::ArrowFunctionBody::Expr(value) => {
                lowered.body = Body { vars: Vec::new(), statements: vec![Stmt::Return(self.lower_expr(value))] }.into();
            }
        }
        Expr::Function(Arc::new(lowered))
    }

    fn attach_body(&mut self, body: &ast::FunctionBody, function: &mut Function) {
        if let Some((script, to_script_offset)) = self.deferred_source {
            let braces = span_to_range(body.span);
            function.source = Some((
                script.clone(),
                to_script_offset(braces.start) + 1..to_script_offset(braces.end.saturating_sub(1)),
            ));
        } else {
            let outer_vars = std::mem::take(&mut self.vars);
            let statements = self.lower_block(&body.stmts);
            function.body = Body { vars: std::mem::replace(&mut self.vars, outer_vars), statements }.into();
        }
    }

    /// Runs `lower` one recursion level deeper, or returns `fallback` at `MAX_DEPTH`.
    fn with_depth_limit<T>(&mut self, fallback: T, lower: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH {
            return fallback;
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }
}
