//! Finds the names that steps may rebind or mutate. The analysis over-approximates: a false positive only runs an
//! unnecessary step, while a false negative yields a stale value.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use storybook_model::SortExt;

use super::builtins::MUTATING_METHODS;
use super::ir::{Atom, Call, Expr, Function, Pattern, Stmt, UnaryOp};
use super::walk::{FunctionTraversal, MAX_NESTED_FUNCTIONS, walk_statements};

/// A longer function that is called at the top level is assumed to be library initialization, and is not analyzed.
const MAX_HELPER_BYTES: usize = 600;

/// How a helper function uses a name from an outer scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    Write,
    Call,
}

#[derive(Debug, Default)]
pub(super) struct WriteIndex {
    /// The steps that write each name directly.
    pub direct_writes: FxHashMap<Atom, Vec<usize>>,
    /// The steps that call each name.
    pub calls: FxHashMap<Atom, Vec<usize>>,
    /// After `alias = original.field`, a write to `alias` mutates `original`. Maps `original` to `(alias, step)`.
    pub aliases: FxHashMap<Atom, Vec<(Atom, usize)>>,
    /// Maps a name that is passed as an argument to `(callee, argument position, step)`.
    pub argument_uses: FxHashMap<Atom, Vec<(Atom, usize, usize)>>,
    helpers: FxHashMap<Atom, Vec<Arc<Function>>>,
    /// Maps a name to the parsed helpers that use it.
    helper_usages: FxHashMap<Atom, Vec<(Usage, Atom)>>,
    /// The helpers that are not parsed yet, sorted by source range.
    unparsed_helpers: Vec<(Range<usize>, Atom, Arc<Function>)>,
}

fn push_unless_repeated<T: PartialEq>(lists: &mut FxHashMap<Atom, Vec<T>>, name: &Atom, item: T) {
    let list = lists.entry(name.clone()).or_default();
    if list.last() != Some(&item) {
        list.push(item);
    }
}

impl WriteIndex {
    pub fn from_steps(steps: &[Stmt]) -> Self {
        let mut writes = Self::default();
        for (index, step) in steps.iter().enumerate() {
            for_each_written_name(step, &mut |name| push_unless_repeated(&mut writes.direct_writes, name, index));
            for_each_named_call(std::slice::from_ref(step), &mut |helper, call| {
                push_unless_repeated(&mut writes.calls, helper, index);
                for (position, arg) in call.args.iter().enumerate() {
                    arg.value.root_name().inspect(|name| {
                        push_unless_repeated(&mut writes.argument_uses, name, (helper.clone(), position, index))
                    });
                }
            });
            if let Some((alias, value)) = step.as_binding()
                && let Some(original) = value.root_name()
            {
                push_unless_repeated(&mut writes.aliases, original, (alias.clone(), index));
            }
        }
        writes.index_helpers(steps);
        writes
    }

    /// Records the small functions that `steps` declare. Those that are never called here are left unparsed.
    fn index_helpers(&mut self, steps: &[Stmt]) {
        let functions =
            steps.iter().filter_map(Stmt::as_binding).filter_map(|(name, value)| Some((name, value.as_function()?)));
        for (helper, function) in functions.filter(|(_, function)| function.body_text().len() < MAX_HELPER_BYTES) {
            self.helpers.entry(helper.clone()).or_default().push(function.clone());
        }
        // Parse the helpers that these steps call, directly or transitively.
        let (mut pending_helpers, mut parsed) = (Vec::from_iter(self.calls.keys().cloned()), FxHashSet::default());
        while let Some(helper) = pending_helpers.pop() {
            let Some(functions) = self.helpers.get(&helper) else { continue };
            if !parsed.insert(helper.clone()) {
                continue;
            }
            for function in functions {
                for_each_free_name_usage(function, &mut |usage, name| {
                    push_unless_repeated(&mut self.helper_usages, name, (usage, helper.clone()));
                    pending_helpers.extend((usage == Usage::Call).then(|| name.clone()));
                });
            }
        }
        for (helper, functions) in self.helpers.iter().filter(|(helper, _)| !parsed.contains(*helper)) {
            let with_range = |function: &Arc<Function>| {
                Some((function.source.as_ref()?.1.clone(), helper.clone(), function.clone()))
            };
            self.unparsed_helpers.extend(functions.iter().filter_map(with_range));
        }
        self.unparsed_helpers.stable_sort_by_key(|(range, ..)| range.start);
    }

    /// Returns the helpers that use `name` as `expected_usage`. `offsets` are the occurrences of `name` in the script.
    pub fn find_helpers_using(&self, expected_usage: Usage, name: &Atom, offsets: &[usize]) -> Vec<&Atom> {
        let find_enclosing_helper = |offset: &usize| {
            let next = self.unparsed_helpers.partition_point(|(range, ..)| range.end <= *offset);
            self.unparsed_helpers.get(next).filter(|(range, ..)| range.contains(offset))
        };
        let mut enclosing_helpers: Vec<_> = offsets.iter().filter_map(find_enclosing_helper).collect();
        enclosing_helpers.dedup_by_key(|(range, ..)| range.start);
        let helper_usages = self.helper_usages.get(name).into_iter().flatten();
        let mut helpers: Vec<&Atom> =
            helper_usages.filter(|(usage, _)| *usage == expected_usage).map(|(_, helper)| helper).collect();
        for (_, helper, function) in enclosing_helpers {
            for_each_free_name_usage(function, &mut |usage, used_name| {
                helpers.extend((usage == expected_usage && used_name == name).then_some(helper))
            });
        }
        helpers
    }

    /// Returns the positions of the parameters that `helper` writes.
    pub fn find_mutated_params(&self, helper: &Atom) -> Vec<usize> {
        let mut positions = Vec::new();
        for function in self.helpers.get(helper).into_iter().flatten() {
            for statement in &function.body().statements {
                visit_statement_writes(statement, 1, &mut |name| {
                    let is_written_param =
                        |param: &Pattern| matches!(param, Pattern::Identifier(param_name) if param_name == name);
                    positions.extend(function.params.iter().position(is_written_param));
                });
            }
        }
        positions.sort_unstable();
        positions.dedup();
        positions
    }
}

fn for_each_named_call(statements: &[Stmt], visit: &mut dyn FnMut(&Atom, &Call)) {
    walk_statements(statements, FunctionTraversal::Invoked, &mut |expr| {
        if let Expr::Call(call) = expr
            && let Some(Expr::Identifier(helper)) = call.invoked_function()
        {
            visit(helper, call);
        }
    });
}

fn for_each_free_name_usage(function: &Function, visit: &mut dyn FnMut(Usage, &Atom)) {
    for_each_free_name_write(function, 0, &mut |name| visit(Usage::Write, name));
    let locals = std::cell::LazyCell::new(|| FxHashSet::from_iter(function.collect_local_names()));
    for_each_named_call(&function.body().statements, &mut |name, _| {
        if !locals.contains(name) {
            visit(Usage::Call, name);
        }
    });
}

pub(super) fn for_each_written_name(step: &Stmt, visit: &mut dyn FnMut(&Atom)) {
    visit_statement_writes(step, 0, visit);
}

/// Visits the outer names that `function` writes. Returns true if it also writes a local, which may alias an argument.
fn for_each_free_name_write(function: &Function, depth: usize, visit: &mut dyn FnMut(&Atom)) -> bool {
    let (locals, mut writes_local) =
        (std::cell::LazyCell::new(|| FxHashSet::from_iter(function.collect_local_names())), false);
    for statement in function.body().statements.iter().filter(|_| depth < MAX_NESTED_FUNCTIONS) {
        visit_statement_writes(statement, depth + 1, &mut |name| {
            if locals.contains(name) { writes_local = true } else { visit(name) }
        });
    }
    writes_local
}

fn visit_statement_writes(step: &Stmt, depth: usize, visit: &mut dyn FnMut(&Atom)) {
    // A call statement is assumed to mutate its first argument, as `define(target, …)` does.
    if let Stmt::Expr(Expr::Call(call)) = step {
        call.arg(0).and_then(Expr::root_name).into_iter().for_each(&mut *visit);
    }
    walk_statements(std::slice::from_ref(step), FunctionTraversal::None, &mut |expr| match expr {
        Expr::Assign(parts) => {
            parts.0.for_each_root_name(&mut |name| visit(name));
            // Later steps can mutate `original` through the alias.
            if let (Pattern::Identifier(_), Expr::Identifier(original)) = &**parts {
                visit(original);
            }
        }
        Expr::Unary(UnaryOp::Delete, target) => target.root_name().into_iter().for_each(&mut *visit),
        Expr::Call(call) => visit_call_writes(call, depth, visit),
        _ => {}
    });
}

fn visit_call_writes(call: &Call, depth: usize, visit: &mut dyn FnMut(&Atom)) {
    let mutated = match call.method_name() {
        Some("assign" | "defineProperty") => call.arg(0),
        Some(method) if MUTATING_METHODS.contains(&method) => Some(call.callee.last_operand()),
        _ => None,
    };
    mutated.and_then(Expr::root_name).into_iter().for_each(&mut *visit);
    if let Some(Expr::Function(function)) = call.invoked_function()
        && for_each_free_name_write(function, depth, visit)
    {
        // A `forEach` callback receives the items of the receiver, and may mutate them.
        let receiver = (call.method_name() == Some("forEach")).then_some(&call.callee);
        call.args.iter().map(|arg| &arg.value).chain(receiver).filter_map(Expr::root_name).for_each(visit);
    }
}
