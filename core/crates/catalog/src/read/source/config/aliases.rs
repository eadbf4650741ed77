//! Finds the import aliases in `viteFinal`, in `webpackFinal` and in a Vite configuration.

use storybook_interpreter::FunctionTraversal;
use storybook_interpreter::ir::{Atom, Expr, Field, Pattern};
use storybook_project::{BundlerAlias, paths};
use storybook_typescript::SourceFile;

use super::path_expressions::PathEvaluator;

fn is_alias_map(expr: &Expr) -> bool {
    expr.trailing_name().is_some_and(|name| name == "alias")
}

/// The entries of the object literal `map`, and of the object literals that it spreads.
fn list_entries<'a>(evaluator: &PathEvaluator<'a>, map: &'a Expr) -> Vec<(Atom, &'a Expr)> {
    let map = evaluator.resolve_variable(map);
    let fields = if let Expr::Object(fields) = map { fields.as_slice() } else { &[] };
    let spread_entries = fields.iter().flat_map(|field| match field {
        Field::Spread(spread) => Some(evaluator.resolve_variable(spread).literal_fields()),
        _ => None,
    });
    map.literal_fields().chain(spread_entries.flatten()).collect()
}

/// Returns the names and targets of the aliases that `expr` itself defines.
fn list_definitions<'a>(evaluator: &PathEvaluator<'a>, expr: &'a Expr) -> Vec<(Atom, &'a Expr)> {
    match expr {
        Expr::Object(_) => match (expr.find_field("find").and_then(Expr::as_string), expr.find_field("replacement")) {
            (Some(name), Some(target)) => vec![(name.clone(), target)],
            _ => expr.find_field("alias").map(|map| list_entries(evaluator, map)).unwrap_or_default(),
        },
        Expr::Assign(parts) => match &**parts {
            (Pattern::Member(member), target) if is_alias_map(&member.object) => {
                Vec::from_iter(member.key.as_key().map(|name| (name, target)))
            }
            (Pattern::Member(member), map) if member.key.as_string().is_some_and(|key| key == "alias") => {
                list_entries(evaluator, map)
            }
            _ => Vec::new(),
        },
        Expr::Call(call) if call.method_name() == Some("assign") && call.arg(0).is_some_and(is_alias_map) => {
            call.args[1..].iter().flat_map(|map| list_entries(evaluator, &map.value)).collect()
        }
        _ => Vec::new(),
    }
}

/// Returns the aliases whose target is a path. An alias of one package to another does not affect a component's props.
pub fn extract_aliases(file: &SourceFile, project_directory: &str) -> Vec<BundlerAlias> {
    let (evaluator, mut aliases) = (PathEvaluator::new(file, project_directory), Vec::new());
    file.module.walk_exprs(FunctionTraversal::All, &mut |expr| {
        for (name, target) in list_definitions(&evaluator, expr) {
            let target = match (target.as_string(), evaluator.evaluate_path(target)) {
                // Vite resolves `/src` from the project's root.
                (Some(literal), _) if literal.starts_with('/') => paths::join(project_directory, &literal[1..]),
                (None, Some(path)) if path.contains('/') => paths::join(project_directory, &path),
                _ => continue,
            };
            aliases.push(BundlerAlias {
                project_directory: project_directory.to_owned(),
                name: name.to_string(),
                target,
            });
        }
    });
    aliases
}
