//! Finds the classes and variants that a Tailwind plugin registers, from the syntax of its function.

use storybook_interpreter::ir::{Atom, Expr, Field, Function, Pattern, Stmt};
use storybook_interpreter::{FunctionTraversal, walk_expr, walk_statements};
use storybook_tokens::{PluginDefinition, find_class_selectors};

/// The members of the plugin API that register nothing.
const READ_ONLY_MEMBERS: [&str; 6] = ["theme", "config", "e", "prefix", "corePlugins", "addBase"];

fn list_expressions(function: &Function) -> Vec<&Expr> {
    let mut expressions = Vec::new();
    walk_statements(&function.body().statements, FunctionTraversal::All, &mut |expr| expressions.push(expr));
    expressions
}

fn count_references(expressions: &[&Expr], name: &Atom) -> usize {
    expressions.iter().filter(|expr| matches!(expr, Expr::Identifier(other) if other == name)).count()
}

/// The value of a variable that `handler` declares, never changes, and reads only here. Any other `argument` is its own value.
fn resolve_argument<'a>(argument: &'a Expr, handler: &'a Function, expressions: &[&Expr]) -> Option<&'a Expr> {
    let Expr::Identifier(name) = argument else { return Some(argument) };
    let mut is_assigned = false;
    for expr in expressions {
        if let Expr::Assign(assignment) = expr {
            assignment.0.for_each_root_name(&mut |other| is_assigned |= other == name);
        }
    }
    let value = handler.body().statements.iter().find_map(|statement| match statement {
        Stmt::Declare(Pattern::Identifier(other), value) if other == name => Some(value),
        _ => None,
    });
    value.filter(|_| !is_assigned && count_references(expressions, name) == 1)
}

/// `None` if `object` may have other keys.
fn list_keys(object: &Expr) -> Option<Vec<String>> {
    let Expr::Object(fields) = object else { return None };
    fields
        .iter()
        .map(|field| if let Field::Value(key, _) = field { Some(key.as_key()?.to_string()) } else { None })
        .collect()
}

fn add_call(member: &str, argument: &Expr, plugin: &mut PluginDefinition) -> Option<()> {
    match member {
        "addUtilities" | "addComponents" => {
            list_keys(argument)?;
            walk_expr(argument, FunctionTraversal::None, &mut |expr| {
                for (selector, _) in expr.literal_fields() {
                    plugin.classes.extend(find_class_selectors(&selector).map(|(_, name)| name));
                }
            });
        }
        "matchUtilities" | "matchComponents" => plugin.roots.extend(list_keys(argument)?),
        "addVariant" => plugin.variants.push(argument.as_string()?.to_string()),
        "matchVariant" => plugin.variant_roots.push(argument.as_string()?.to_string()),
        _ => return None,
    }
    Some(())
}

/// Adds what `handler` registers to `plugin`. `None` if it computes a name, or passes its API to other code.
pub fn read_plugin_handler(handler: &Function, plugin: &mut PluginDefinition) -> Option<()> {
    let members = match handler.params.first() {
        None => return Some(()),
        Some(Pattern::Object(members, None)) => members,
        Some(_) => return None,
    };
    let expressions = list_expressions(handler);
    for (key, pattern) in members {
        let member = key.as_key()?;
        if READ_ONLY_MEMBERS.contains(&member.as_str()) {
            continue;
        }
        let Pattern::Identifier(name) = pattern else { return None };
        let calls = expressions.iter().filter_map(|expr| match expr {
            Expr::Call(call) if matches!(&call.callee, Expr::Identifier(callee) if callee == name) => Some(call),
            _ => None,
        });
        (calls.clone().count() == count_references(&expressions, name)).then_some(())?;
        for call in calls {
            add_call(&member, resolve_argument(call.arg(0)?, handler, &expressions)?, plugin)?;
        }
    }
    Some(())
}
