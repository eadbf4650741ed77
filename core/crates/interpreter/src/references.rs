//! Finds the top-level values that the definition of a value references, across modules.

use super::heap::{ObjectKind, Value};
use super::interpreter::{Interpreter, ModuleId};
use super::ir::{Atom, Expr, Function, Pattern, Stmt};
use super::walk::{FunctionTraversal, walk_expr, walk_statements};

const MAX_NESTED_FUNCTIONS: usize = 8;

pub struct Reference {
    pub value: Value,
    pub identity: String,
    /// The reference is the tag of a JSX element.
    pub is_rendered: bool,
    pub is_same_module: bool,
}

impl Interpreter<'_> {
    fn get_defining_name(&mut self, value: &Value) -> Option<(ModuleId, Atom)> {
        let Value::Object(id) = self.resolve_pending(value, false) else { return None };
        self.defining_names.get(&id).cloned()
    }

    /// Returns `module#name` for the definition of `value`, which is independent of how the value is imported.
    pub fn get_identity(&mut self, value: &Value) -> Option<String> {
        let (module, name) = self.get_defining_name(value)?;
        Some(format!("{}#{name}", self.get_module(module).key))
    }

    /// Returns the references in the definition of `value`, and its string literals that may be markup templates.
    pub fn collect_references(&mut self, value: &Value) -> (Vec<Reference>, Vec<Atom>) {
        let Some((id, name)) = self.get_defining_name(value) else { return Default::default() };
        let module = self.get_module(id);
        let mut collector = ReferenceCollector::default();
        module.list_assigned_values(&name).for_each(|definition| {
            walk_expr(definition, FunctionTraversal::None, &mut |expr| collector.visit_expr(expr, &[], 0))
        });
        let mut references = Vec::new();
        for (expr_reference, is_rendered) in collector.free_references {
            let value = self.evaluate_reference(id, &[], expr_reference);
            // Skip values that are not components: unnamed call results, and webpack's `require`.
            let Some((owner, _)) = self.get_defining_name(&value) else { continue };
            if let Some(identity) =
                self.get_identity(&value).filter(|_| !matches!(self.get_kind(&value), Some(ObjectKind::Require(_))))
            {
                references.push(Reference { value, identity, is_rendered, is_same_module: owner == id });
            }
        }
        (references, collector.template_strings)
    }
}

#[derive(Default)]
struct ReferenceCollector<'a> {
    /// Each reference to a non-local name, and whether it is the tag of an element.
    free_references: Vec<(&'a Expr, bool)>,
    template_strings: Vec<Atom>,
}

impl<'a> ReferenceCollector<'a> {
    fn visit_expr(&mut self, expr: &'a Expr, locals: &[Atom], depth: usize) {
        let is_free = |expr: &Expr| expr.root_name().is_some_and(|name| !locals.contains(name));
        match expr {
            Expr::Identifier(_) | Expr::Member(_) if is_free(expr) => self.free_references.push((expr, false)),
            Expr::Element(element) if is_free(&element.tag) => {
                let tag_paths = std::iter::successors(Some(&element.tag), |tag| {
                    if let Expr::Member(member) = tag { Some(&member.object) } else { None }
                });
                self.free_references.extend(tag_paths.map(|tag| (tag, true)));
            }
            Expr::String(text) if text.contains('<') => self.template_strings.push(text.clone()),
            Expr::Function(function) => self.visit_function(function, locals, depth),
            Expr::Class(class) => class.methods.iter().for_each(|method| self.visit_function(method, locals, depth)),
            _ => {}
        }
    }

    fn visit_function(&mut self, function: &'a Function, outer_locals: &[Atom], depth: usize) {
        if depth < MAX_NESTED_FUNCTIONS {
            let mut locals = [outer_locals, &function.collect_local_names()].concat();
            let statements = &function.body().statements;
            statements.iter().for_each(|statement| collect_block_locals(statement, &mut locals));
            walk_statements(statements, FunctionTraversal::None, &mut |expr| self.visit_expr(expr, &locals, depth + 1));
        }
    }
}

/// Adds block-scoped names to `locals`. Minifiers reuse top-level names in blocks, where they shadow the top-level one.
fn collect_block_locals(statement: &Stmt, locals: &mut Vec<Atom>) {
    let mut declare = |pattern: &Pattern| pattern.for_each_root_name(&mut |name| locals.push(name.clone()));
    let children: Vec<&Stmt> = match statement {
        Stmt::Declare(pattern, _) => return declare(pattern),
        Stmt::ForEach(loop_statement) => {
            declare(&loop_statement.target);
            vec![&loop_statement.body]
        }
        Stmt::Block(statements) | Stmt::Try(statements) => statements.iter().collect(),
        Stmt::TryCatch(parts) => parts.iter().flatten().collect(),
        Stmt::If(parts) => vec![&parts.1, &parts.2],
        Stmt::Loop(loop_statement) => vec![&loop_statement.body],
        Stmt::Switch(_, cases) => cases.iter().flat_map(|(_, body)| body).collect(),
        _ => return,
    };
    children.into_iter().for_each(|statement| collect_block_locals(statement, locals));
}
