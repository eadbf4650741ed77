//! Evaluates SCSS statements: variables, rules, control flow, mixins and functions.

mod call_cache;
mod modules;

use std::cell::Cell;
use std::rc::Rc;

use self::call_cache::{CallCache, build_call_key};
pub use self::modules::ModuleCache;
use self::modules::{Callable, Member, MemberKind, Module, Namespace, ROOT_MODULE, Scope, VariableMember, format_key};
use super::expression::{Environment, evaluate_arguments, evaluate_expression, interpolate_text};
use super::syntax::{Block, Node, split_bracketed, split_items, split_leading_name, split_top_level};
use super::value::{Arguments, ListKind, Value};
use super::variables::Variable;
use super::{Budget, Compilation, Dialect, functions, parse_imports};
use crate::conditions::split_at_rule;
use crate::source::DYNAMIC_PLACEHOLDER;

/// Where a statement is evaluated.
#[derive(Clone, Default)]
pub struct Frame {
    module_index: usize,
    file_index: usize,
    /// The innermost local scope. `None` at the top level.
    scope_index: Option<usize>,
    /// The block that was passed to the current mixin.
    content: Option<Rc<Callable>>,
}

struct Evaluator<'a, 'c, 'f, 'e> {
    compilation: &'a mut Compilation<'c, 'f, 'e>,
    frame: Frame,
    scopes: Vec<Scope>,
    active_files: Vec<usize>,
    /// The index of the first module that this compilation loads.
    first_new_module: usize,
    /// The number of local scopes outside the innermost block that may or may not run. `None` if there is none.
    uncertain_depth: Option<usize>,
    call_cache: CallCache,
}

#[derive(Default)]
struct Flags {
    is_default: bool,
    is_global: bool,
}

fn split_flags(mut expression: &str) -> (&str, Flags) {
    let mut flags = Flags::default();
    loop {
        if let Some(rest) = expression.strip_suffix("!default") {
            (expression, flags.is_default) = (rest.trim_end(), true);
        } else if let Some(rest) = expression.strip_suffix("!global") {
            (expression, flags.is_global) = (rest.trim_end(), true);
        } else {
            return (expression, flags);
        }
    }
}

/// Splits `theme.colors(…)` into its namespace, its name and the rest. `sigil` precedes the name.
fn split_member_name<'a>(text: &'a str, sigil: &str) -> Option<(&'a str, &'a str, &'a str)> {
    let (first, rest) = split_leading_name(text);
    let (namespace, member) = rest.strip_prefix('.').map_or(("", text), |member| (first, member));
    let (name, rest) = split_leading_name(member.strip_prefix(sigil)?);
    Some((namespace, name, rest.trim_start()))
}

pub fn compile_root(compilation: &mut Compilation<'_, '_, '_>, file_index: usize) {
    let block = compilation.load_block(file_index);
    let modules = &mut compilation.preprocessor.sass_cache.modules;
    modules.resize_with(modules.len().max(ROOT_MODULE + 1), Module::default);
    modules[ROOT_MODULE] = Module::default();
    let mut evaluator = Evaluator {
        first_new_module: modules.len(),
        compilation,
        frame: Frame { module_index: ROOT_MODULE, file_index, ..Frame::default() },
        scopes: Vec::new(),
        active_files: vec![file_index],
        uncertain_depth: None,
        call_cache: CallCache::default(),
    };
    let import_count = evaluator.execute_leading_imports(&block);
    evaluator.execute_statements(&block[import_count..]);
    let module_count = evaluator.compilation.preprocessor.sass_cache.modules.len();
    for index in (evaluator.first_new_module..module_count).chain([ROOT_MODULE]) {
        evaluator.export_variables(index);
    }
}

impl Evaluator<'_, '_, '_, '_> {
    /// Runs the imports that start a root stylesheet, or reuses an earlier root's result. Returns their number.
    fn execute_leading_imports(&mut self, nodes: &[Node]) -> usize {
        const MAX_CACHED_IMPORTS: usize = 8;
        let list_targets = |node: &Node| {
            let (_, parameters) = split_at_rule(&node.head).filter(|(name, _)| *name == "import")?;
            let resolve =
                |import: &super::Import<'_>| self.compilation.resolve_import(self.frame.file_index, import.specifier);
            parse_imports(parameters).iter().map(resolve).collect::<Option<Vec<usize>>>()
        };
        let targets_by_node: Vec<Vec<usize>> = nodes.iter().take(MAX_CACHED_IMPORTS).map_while(list_targets).collect();
        for index in 0..targets_by_node.len() {
            let key = targets_by_node[..=index].concat();
            if let Some(module) = self.compilation.preprocessor.sass_cache.roots_by_imports.get(&key).cloned() {
                self.call_cache.invalidate_results();
                *self.get_module(ROOT_MODULE) = module;
            } else {
                self.execute_statements(&nodes[index..=index]);
                let module = self.get_module(ROOT_MODULE).clone();
                self.compilation.preprocessor.sass_cache.roots_by_imports.insert(key, module);
            }
        }
        targets_by_node.len()
    }

    /// Returns the value of a `@return`.
    fn execute_statements(&mut self, nodes: &[Node]) -> Option<Value> {
        // Whether an earlier branch of the current `@if` chain ran. `None` if that is unknown.
        let mut has_branch_run = Some(true);
        for node in nodes {
            if !self.compilation.budget.begin_step(node.head.len()) {
                return Some(Value::Unknown);
            }
            let result = match (split_at_rule(&node.head), &node.block) {
                (Some(("if", condition)), Some(block)) => {
                    has_branch_run = Some(false);
                    self.execute_branch(condition, block, &mut has_branch_run)
                }
                (Some(("else", clause)), Some(block)) => {
                    self.execute_branch(clause.strip_prefix("if").unwrap_or("true"), block, &mut has_branch_run)
                }
                (Some((name, parameters)), _) => self.execute_at_rule(node, name, parameters),
                (None, Some(block)) => self.execute_rule(&node.head, block),
                (None, None) => {
                    self.execute_declaration(node);
                    None
                }
            };
            self.compilation.budget.end_step();
            if result.is_some() {
                return result;
            }
        }
        None
    }

    /// Runs `block` in a new scope inside the current one. `bind` adds the scope's initial variables.
    fn execute_in_scope(
        &mut self,
        block: &Block,
        is_control_rule: bool,
        bind: &mut dyn FnMut(&mut Self),
    ) -> Option<Value> {
        let parent = self.frame.scope_index.replace(self.scopes.len());
        let is_semi_global = is_control_rule && parent.is_none_or(|index| self.scopes[index].is_semi_global);
        self.scopes.push(Scope { parent, is_semi_global, ..Scope::default() });
        bind(self);
        let result = self.execute_statements(block);
        self.scopes.pop();
        self.frame.scope_index = parent;
        result
    }

    /// Runs a block that may run any number of times. Whatever it assigns or returns is unknown.
    fn execute_uncertain(&mut self, block: &Block, variable_names: &[&str]) -> Option<Value> {
        let outer_depth = self.uncertain_depth.replace(self.scopes.len());
        let bind =
            &mut |this: &mut Self| variable_names.iter().for_each(|name| this.bind_variable(name, Value::Unknown));
        let result = self.execute_in_scope(block, true, bind);
        self.uncertain_depth = outer_depth;
        result.map(|_| Value::Unknown)
    }

    fn execute_branch(&mut self, condition: &str, block: &Block, has_branch_run: &mut Option<bool>) -> Option<Value> {
        let earlier = *has_branch_run;
        let is_met = if earlier == Some(true) { Some(false) } else { evaluate_expression(self, condition).is_truthy() };
        if is_met == Some(false) {
            return None;
        }
        *has_branch_run = is_met;
        match earlier.and(is_met) {
            Some(_) => self.execute_in_scope(block, true, &mut |_| {}),
            None => self.execute_uncertain(block, &[]),
        }
    }

    fn execute_rule(&mut self, prelude: &str, block: &Block) -> Option<Value> {
        let mut prelude = interpolate_text(self, prelude);
        if let Some(query) = prelude.as_ref().filter(|text| text.starts_with('@') && text.contains(['$', '('])) {
            prelude = self.evaluate_query(&query.clone());
        }
        let depth = self.compilation.builder.get_rules().len();
        if prelude.is_none() && block.iter().any(|node| node.head.starts_with("--") || node.head.contains(":root")) {
            self.compilation.report_statement(self.frame.file_index, "a selector or a query");
        }
        self.compilation.open_rule(prelude);
        self.execute_in_scope(block, false, &mut |_| {});
        self.compilation.builder.close_rules(depth);
        None
    }

    /// Evaluates the feature values of a query such as `@media (min-width: $wide)`.
    fn evaluate_query(&mut self, mut query: &str) -> Option<String> {
        let mut result = String::new();
        while let Some(offset) = query.find('(') {
            let (feature, rest) = split_bracketed(&query[offset..])?;
            let operands = [":", ">=", "<=", ">", "<"].iter().find_map(|separator| split_top_level(feature, separator));
            let expression = operands.map(|(_, value)| value).filter(|value| value.contains(['$', '(']));
            let value = match expression.filter(|_| result.starts_with("@media") || query.starts_with("@media")) {
                Some(expression) => feature.replace(expression, &evaluate_expression(self, expression).to_css(false)?),
                None => feature.to_owned(),
            };
            result.extend([&query[..=offset], &value, ")"]);
            query = rest;
        }
        Some(result + query)
    }

    fn execute_at_rule(&mut self, node: &Node, name: &str, parameters: &str) -> Option<Value> {
        match (name, &node.block) {
            ("use" | "forward", _) => {
                parse_imports(parameters).iter().for_each(|import| self.execute_use(import, name == "forward"))
            }
            ("import", _) => parse_imports(parameters).iter().for_each(|import| self.execute_import(import)),
            ("mixin", Some(body)) => self.define_callable(MemberKind::Mixin, parameters, body),
            ("function", Some(body)) => self.define_callable(MemberKind::Function, parameters, body),
            ("return", _) => return Some(evaluate_expression(self, parameters).resolve_division()),
            ("include", _) => {
                if self.execute_include(parameters, node.block.as_ref()).is_none() {
                    let statement = format!("@include {}", parameters.split(['(', ' ']).next().unwrap_or_default());
                    self.compilation.report_statement(self.frame.file_index, &statement);
                }
            }
            ("content", _) => {
                let content = self.frame.content.clone()?;
                let arguments = evaluate_arguments(self, split_bracketed(parameters).unwrap_or_default().0)?;
                self.invoke_callable(&content, &arguments, content.frame.content.clone());
            }
            ("each", Some(block)) => return self.execute_each(parameters, block),
            ("for", Some(block)) => return self.execute_for(parameters, block),
            ("while", Some(block)) => return self.execute_while(parameters, block),
            (_, Some(block)) => return self.execute_rule(&node.head, block),
            ("error" | "warn" | "debug" | "extend", None) => {}
            (_, None) => {
                let directive = interpolate_text(self, &node.head)?;
                self.compilation.builder.add_directive(&directive);
            }
        }
        None
    }

    fn execute_each(&mut self, parameters: &str, block: &Block) -> Option<Value> {
        let (names, expression) = split_top_level(parameters, " in ")?;
        let (names, list) = (split_items(names), evaluate_expression(self, expression));
        let Some(items) = list.get_items() else { return self.execute_uncertain(block, &names) };
        items.iter().find_map(|item| {
            self.execute_in_scope(block, true, &mut |this| {
                this.compilation.budget.consume_fuel(names.len());
                for (index, name) in names.iter().enumerate() {
                    let parts = if names.len() == 1 { Some(std::slice::from_ref(item)) } else { item.get_items() };
                    this.bind_variable(
                        name,
                        parts.map_or(Value::Unknown, |parts| parts.get(index).cloned().unwrap_or(Value::Null)),
                    );
                }
            })
        })
    }

    fn execute_for(&mut self, parameters: &str, block: &Block) -> Option<Value> {
        let (name, bounds) = split_top_level(parameters, " from ")?;
        let inclusive_bounds = split_top_level(bounds, " through ");
        let (start, end) = inclusive_bounds.or_else(|| split_top_level(bounds, " to "))?;
        let (Value::Number(start), Value::Number(end)) =
            (evaluate_expression(self, start), evaluate_expression(self, end))
        else {
            return self.execute_uncertain(block, &[name]);
        };
        let distance = end.value - start.value;
        let step_count = (distance.abs() as usize).saturating_add(usize::from(inclusive_bounds.is_some()));
        (0..step_count).find_map(|step| {
            if !self.compilation.budget.consume_fuel(parameters.len()) {
                return Some(Value::Unknown);
            }
            let value = Value::Number(start.with_value(start.value + (step as f64).copysign(distance)));
            self.execute_in_scope(block, true, &mut |this| this.bind_variable(name, value.clone()))
        })
    }

    fn execute_while(&mut self, condition: &str, block: &Block) -> Option<Value> {
        loop {
            let result = match evaluate_expression(self, condition).is_truthy() {
                Some(true) => self.execute_in_scope(block, true, &mut |_| {}),
                Some(false) => return None,
                None => return self.execute_uncertain(block, &[]),
            };
            if result.is_some() {
                return result;
            }
        }
    }

    fn get_current_scope(&mut self) -> &mut Scope {
        match self.frame.scope_index {
            Some(index) => &mut self.scopes[index],
            None => self.get_mutable_global_scope(self.frame.module_index),
        }
    }

    fn get_mutable_global_scope(&mut self, module_index: usize) -> &mut Scope {
        self.call_cache.invalidate_results();
        &mut self.get_module(module_index).scope
    }

    fn define_callable(&mut self, kind: MemberKind, signature: &str, body: &Block) {
        let (name, rest) = split_leading_name(signature);
        let parameters = split_bracketed(rest.trim_start()).unwrap_or_default().0.to_owned();
        let callable = Callable { parameters, body: body.clone(), frame: self.frame.clone() };
        self.get_current_scope().members.insert(format_key(kind, name), Member::Callable(Rc::new(callable)));
    }

    /// Returns `None` if the mixin or its arguments are unknown.
    fn execute_include(&mut self, call: &str, block: Option<&Block>) -> Option<()> {
        let (namespace, name, rest) = split_member_name(call, "")?;
        let Member::Callable(mixin) = self.find_member(namespace, MemberKind::Mixin, name)? else { return None };
        let (arguments, rest) = split_bracketed(rest).unwrap_or(("", rest));
        let arguments = evaluate_arguments(self, arguments)?;
        let using_clause = rest.trim_start().strip_prefix("using").and_then(|rest| split_bracketed(rest.trim_start()));
        let parameters = using_clause.unwrap_or_default().0.to_owned();
        let content = block.map(|body| Rc::new(Callable { parameters, body: body.clone(), frame: self.frame.clone() }));
        self.invoke_callable(&mixin, &arguments, content);
        Some(())
    }

    fn invoke_callable(
        &mut self,
        callable: &Callable,
        arguments: &Arguments,
        content: Option<Rc<Callable>>,
    ) -> Option<Value> {
        let caller_frame = std::mem::replace(&mut self.frame, Frame { content, ..callable.frame.clone() });
        self.compilation.budget.consume_fuel(callable.parameters.len() * (1 + arguments.named.len()));
        let result = self.execute_in_scope(&callable.body, false, &mut |this| {
            for (index, parameter) in split_items(&callable.parameters).into_iter().enumerate() {
                let (name, default) =
                    split_top_level(parameter, ":").map_or((parameter, None), |(name, text)| (name, Some(text)));
                if let Some(name) = name.strip_suffix("...") {
                    let items = arguments.positional.get(index..).unwrap_or_default().to_vec();
                    return this.bind_variable(name, Value::from_items(items, ListKind::Comma));
                }
                let normalized_name = name.trim_start_matches('$').replace('_', "-");
                let named = arguments.named.iter().find(|(other, _)| *other == normalized_name).map(|(_, value)| value);
                let value = arguments.positional.get(index).or(named).cloned();
                let value = value.or_else(|| Some(evaluate_expression(this, default?))).unwrap_or_default();
                this.bind_variable(name, value.resolve_division());
            }
        });
        self.frame = caller_frame;
        result
    }

    /// In a component's rule only the names of custom properties matter, so a costly call there is not completed.
    fn invoke_function(&mut self, function: &Rc<Callable>, arguments: &Arguments) -> Option<Value> {
        const COMPONENT_CALL_FUEL: usize = 2000;
        let (key, generation) = (build_call_key(function, arguments), self.call_cache.generation);
        if let Some(result) = key.as_ref().and_then(|key| self.call_cache.get_result(key)) {
            return Some(result);
        }
        let withheld_fuel = match self.compilation.is_in_component_rule() {
            true => self.compilation.budget.fuel.saturating_sub(COMPONENT_CALL_FUEL),
            false => 0,
        };
        self.compilation.budget.fuel -= withheld_fuel;
        let result = self.invoke_callable(function, arguments, None).filter(|_| self.compilation.budget.fuel > 0);
        self.compilation.budget.fuel += withheld_fuel;
        if let (Some(key), Some(result)) = (key, result.as_ref().filter(|result| !matches!(result, Value::Unknown))) {
            self.call_cache.store_result(key, result, generation);
        }
        result
    }

    /// Evaluates `meta.call`, whose first argument is the function.
    fn call_by_name(&mut self, arguments: &Arguments) -> Option<Value> {
        let (function, positional) = arguments.positional.split_first()?;
        let name = function.as_text().filter(|name| *name != "call")?;
        let arguments = Arguments { positional: positional.to_vec(), named: arguments.named.clone() };
        self.call_function("", name, &arguments).or_else(|| functions::call_built_in(self, name, &arguments))
    }

    fn create_member(variable: Variable) -> Member {
        Member::Variable(Rc::new(VariableMember { variable, is_exported: Cell::new(false) }))
    }

    /// Declares the parameter or loop variable `name`, which includes its `$`.
    fn bind_variable(&mut self, name: &str, value: Value) {
        let variable =
            Variable { name: String::new(), value, alias: None, file_index: self.frame.file_index, range: 0..0 };
        let key = format_key(MemberKind::Variable, name.trim_start_matches('$'));
        self.get_current_scope().members.insert(key, Self::create_member(variable));
    }

    /// The value that `!default` keeps: the configured one, or the current one unless it is null.
    fn find_existing_value(&mut self, namespace: &str, name: &str) -> Option<Value> {
        let (is_top_level, module) = (self.frame.scope_index.is_none(), self.get_module(self.frame.module_index));
        let configured =
            module.configuration.get(&format_key(MemberKind::Variable, name)).filter(|_| is_top_level).cloned();
        let undefined_value = (is_top_level && module.has_unread_import).then_some(Value::Unknown);
        let current = match self.find_member(namespace, MemberKind::Variable, name) {
            Some(Member::Variable(member)) => Some(member.variable.value.clone()),
            _ => undefined_value,
        };
        current.into_iter().chain(configured).find(|value| !matches!(value, Value::Null))
    }

    fn assign_variable(&mut self, node: &Node, namespace: &str, name: &str, expression: &str) {
        let (key, (expression, flags)) = (format_key(MemberKind::Variable, name), split_flags(expression));
        let existing_value = flags.is_default.then(|| self.find_existing_value(namespace, name)).flatten();
        let alias = split_member_name(expression, "$")
            .filter(|(namespace, _, rest)| namespace.is_empty() && rest.is_empty() && existing_value.is_none())
            .map(|(_, name, _)| format_key(MemberKind::Variable, name));
        let mut value = existing_value.unwrap_or_else(|| evaluate_expression(self, expression).resolve_division());

        let global_owner = self.find_global_member(namespace, &key);
        let is_semi_global = self.frame.scope_index.is_none_or(|index| self.scopes[index].is_semi_global);
        let local_index = match self.find_local_scope(&key) {
            _ if flags.is_global || !namespace.is_empty() => None,
            None if is_semi_global && global_owner.is_some() => None,
            index => index.or(self.frame.scope_index),
        };
        if self.uncertain_depth.is_some_and(|depth| local_index.is_none_or(|index| index < depth)) {
            value = Value::Unknown;
        }
        let (scope_key, module_index) = match global_owner.filter(|_| local_index.is_none()) {
            Some((index, key)) => (key, index),
            None if namespace.is_empty() => (key, self.frame.module_index),
            None => return,
        };
        let name = if scope_key[1..].len() == name.len() { format!("${name}") } else { scope_key.clone() };
        let member = Self::create_member(Variable {
            name,
            value,
            alias,
            file_index: self.frame.file_index,
            range: node.range.clone(),
        });
        let scope = match local_index {
            Some(index) => &mut self.scopes[index],
            None => self.get_mutable_global_scope(module_index),
        };
        scope.members.insert(scope_key, member);
    }

    fn execute_declaration(&mut self, node: &Node) {
        if let Some((namespace, name, rest)) = split_member_name(&node.head, "$") {
            return self.assign_variable(node, namespace, name, rest.trim_start_matches(':').trim());
        }
        let Some((property, source_text)) = split_top_level(&node.head, ":") else { return };
        let is_literal_name = property.starts_with("--");
        if !is_literal_name && !property.starts_with("#{") && property != "initial-value" {
            return;
        }
        let Some(name) = interpolate_text(self, property) else {
            return self.compilation.report_statement(self.frame.file_index, property);
        };
        if !name.starts_with("--") && name != "initial-value" {
            return;
        }
        // The value of a property that is written with `--` is text, and any other is an expression.
        let value = match is_literal_name {
            _ if self.uncertain_depth.is_some() => Err(DYNAMIC_PLACEHOLDER),
            true => interpolate_text(self, source_text).ok_or(source_text),
            false => evaluate_expression(self, source_text).to_css(true).ok_or(source_text),
        };
        self.compilation.add_declaration(self.frame.file_index, node, &name, value);
    }
}

impl Environment for Evaluator<'_, '_, '_, '_> {
    fn get_dialect(&self) -> Dialect {
        Dialect::Sass
    }

    fn is_slash_division(&self) -> Option<bool> {
        self.compilation.preprocessor.sass_major_version.map(|version| version < 2)
    }

    fn get_budget(&mut self) -> &mut Budget {
        &mut self.compilation.budget
    }

    fn get_variable(&mut self, namespace: &str, name: &str) -> Value {
        match self.find_member(namespace, MemberKind::Variable, name) {
            Some(Member::Variable(member)) => member.variable.value.clone(),
            _ => Value::Unknown,
        }
    }

    fn call_function(&mut self, namespace: &str, name: &str, arguments: &Arguments) -> Option<Value> {
        if let Some(Member::Callable(function)) = self.find_member(namespace, MemberKind::Function, name) {
            return Some(self.invoke_function(&function, arguments).unwrap_or_default());
        }
        let name = match self.get_module(self.frame.module_index).namespaces.get(namespace) {
            Some(Namespace::BuiltIn(module)) => functions::get_global_name(module, name),
            _ if namespace.is_empty() => name.to_owned(),
            _ => return None,
        };
        let kind = match name.as_str() {
            "variable-exists" | "global-variable-exists" => MemberKind::Variable,
            "function-exists" => MemberKind::Function,
            "mixin-exists" => MemberKind::Mixin,
            // A function reference is represented by the function's name.
            "get-function" if arguments.named.is_empty() => return arguments.positional.first().cloned(),
            "call" => return self.call_by_name(arguments),
            "content-exists" => return Some(Value::Bool(self.frame.content.is_some())),
            _ if namespace.is_empty() => return None,
            _ => return functions::call_built_in(self, &name, arguments),
        };
        let [Value::String { text, .. }] = arguments.positional.as_slice() else { return None };
        let is_defined = self.find_member("", kind, text).is_some();
        // A function that is not defined may be a built-in one.
        let is_certain =
            is_defined || !(self.get_module(self.frame.module_index).has_unread_import || name.starts_with("function"));
        is_certain.then_some(Value::Bool(is_defined))
    }
}
