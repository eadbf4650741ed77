//! Evaluates the path expressions of a configuration file, such as `path.resolve(__dirname, "../src")`. They depend on
//! Node's modules and on the file's location, which the interpreter does not model.

use std::cell::Cell;
use std::collections::HashMap;

use storybook_interpreter::FunctionTraversal;
use storybook_interpreter::ir::{Atom, BinaryOp, Call, Expr, Pattern, Stmt};
use storybook_project::paths;
use storybook_typescript::SourceFile;

const MAX_STEPS: usize = 200;
const MAX_PATH_BYTES: usize = 4096;

/// The parameters of the helper function that is being evaluated.
type Arguments<'a> = [(&'a Atom, String)];

pub struct PathEvaluator<'a> {
    file: &'a SourceFile,
    working_directory: &'a str,
    /// The variables that the file's functions declare, which are assumed to have distinct names.
    local_variables: HashMap<&'a Atom, &'a Expr>,
    remaining_steps: Cell<usize>,
}

impl<'a> PathEvaluator<'a> {
    pub fn new(file: &'a SourceFile, working_directory: &'a str) -> Self {
        let mut local_variables = HashMap::new();
        file.module.walk_exprs(FunctionTraversal::All, &mut |expr| {
            for statement in expr.as_function().into_iter().flat_map(|function| &function.body().statements) {
                if let Stmt::Declare(Pattern::Identifier(name), value) = statement {
                    local_variables.insert(name, value);
                }
            }
        });
        Self { file, working_directory, local_variables, remaining_steps: Cell::new(0) }
    }

    /// Returns the initializer if `expr` is a variable, and otherwise `expr`.
    pub fn resolve_variable(&self, expr: &'a Expr) -> &'a Expr {
        let Expr::Identifier(name) = expr else { return expr };
        let top_level_value = || self.file.module.list_assigned_values(name).last();
        self.local_variables.get(name).copied().or_else(top_level_value).unwrap_or(expr)
    }

    /// A `file:` URL is represented by its path.
    pub fn evaluate_path(&self, expr: &'a Expr) -> Option<String> {
        self.remaining_steps.set(MAX_STEPS);
        self.evaluate_with(expr, &[])
    }

    fn evaluate_all(&self, exprs: impl Iterator<Item = &'a Expr>, arguments: &Arguments<'_>) -> Option<Vec<String>> {
        exprs.map(|expr| self.evaluate_with(expr, arguments)).collect()
    }

    fn evaluate_with(&self, expr: &'a Expr, arguments: &Arguments<'_>) -> Option<String> {
        self.remaining_steps.set(self.remaining_steps.get().checked_sub(1)?);
        let (path, directory) = (self.file.path.as_str(), paths::parent(&self.file.path));
        let result = match expr {
            Expr::String(text) => text.to_string(),
            Expr::Template(parts) => self.evaluate_all(parts.iter(), arguments)?.concat(),
            Expr::Binary(BinaryOp::Add, operands) => self.evaluate_all(operands.iter(), arguments)?.concat(),
            // `typeof __dirname !== "undefined" ? __dirname : …` has the same value in both branches.
            Expr::Conditional(parts) => {
                let branches = self.evaluate_all(parts[1..].iter(), arguments)?;
                branches.first().filter(|first| branches.last() == Some(first))?.clone()
            }
            Expr::Identifier(name) => match arguments.iter().find(|(parameter, _)| *parameter == name) {
                Some((_, value)) => value.clone(),
                None if name == "__dirname" => directory.to_owned(),
                None if name == "__filename" => path.to_owned(),
                None => self.evaluate_with(self.resolve_variable(expr), &[])?,
            },
            // `import.meta` is lowered to `Unknown`.
            Expr::Member(member) => match (&member.object, member.key.as_string()?.as_str()) {
                (Expr::Unknown, "dirname") => directory.to_owned(),
                (Expr::Unknown, "url" | "filename") => path.to_owned(),
                (url, "pathname") => self.evaluate_with(url, arguments)?,
                _ => return None,
            },
            Expr::Call(call) | Expr::New(call) => self.evaluate_call(call, arguments)?,
            _ => return None,
        };
        (result.len() <= MAX_PATH_BYTES).then_some(result)
    }

    fn evaluate_call(&self, call: &'a Call, arguments: &Arguments<'_>) -> Option<String> {
        let values = self.evaluate_all(call.args.iter().map(|argument| &argument.value), arguments)?;
        if let Some(helper) = self.resolve_variable(&call.callee).as_function() {
            let names = helper.params.iter().map_while(|parameter| match parameter {
                Pattern::Identifier(name) => Some(name),
                _ => None,
            });
            return self.evaluate_with(helper.find_return_expr()?, &names.zip(values).collect::<Vec<_>>());
        }
        let resolves_module = matches!(&call.callee, Expr::Member(member)
            if matches!(member.object, Expr::Unknown) || member.object.root_name().is_some_and(|name| name == "require"));
        Some(match (call.callee.trailing_name()?.as_str(), values.as_slice()) {
            ("resolve", [specifier]) if resolves_module => {
                specifier.starts_with('.').then(|| paths::join(paths::parent(&self.file.path), specifier))?
            }
            ("resolve", segments) => {
                segments.iter().fold(self.working_directory.to_owned(), |base, segment| paths::join(&base, segment))
            }
            ("join", segments) => segments.join("/"),
            ("dirname", [path]) => paths::parent(&paths::join(self.working_directory, path)).to_owned(),
            ("fileURLToPath" | "normalizePath" | "slash", [path]) => path.clone(),
            ("URL", [path, base]) => paths::join(paths::parent(base), path),
            ("cwd", []) => self.working_directory.to_owned(),
            _ => return None,
        })
    }
}
