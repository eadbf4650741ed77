//! Evaluates Less's variables, imports and rules. Mixins and guards are reported as omitted.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::expression::{Environment, evaluate_expression, interpolate_text};
use super::syntax::{Block, Node, split_leading_name, split_top_level};
use super::value::{Arguments, Value};
use super::variables::Variable;
use super::{Budget, Compilation, Dialect, parse_imports};
use crate::conditions::split_at_rule;

/// A statement, with the block and the file that contain it.
#[derive(Clone)]
struct Statement {
    block: Block,
    index: usize,
    file_index: usize,
    /// The statement is in a file that is imported with `(reference)`, and has no output.
    is_reference: bool,
}

impl Statement {
    fn get_node(&self) -> &Node {
        &self.block[self.index]
    }
}

/// The variables of one block. Each has the value of its last declaration, which is evaluated where it is used.
#[derive(Default)]
struct Scope {
    declarations: IndexMap<String, Statement>,
    values: HashMap<String, Value>,
}

struct Evaluator<'a, 'c, 'f, 'e> {
    compilation: &'a mut Compilation<'c, 'f, 'e>,
    scopes: Vec<Scope>,
    imported_files: HashSet<usize>,
}

/// Splits `@name: value` into the name and the value.
fn split_variable_declaration(head: &str) -> Option<(&str, &str)> {
    let (name, rest) = split_leading_name(head.strip_prefix('@')?);
    (name != "page").then_some((name, rest.trim_start().strip_prefix(':')?.trim()))
}

pub fn compile_root(compilation: &mut Compilation<'_, '_, '_>, file_index: usize) {
    let block = compilation.load_block(file_index);
    let mut evaluator = Evaluator { compilation, scopes: Vec::new(), imported_files: HashSet::from([file_index]) };
    evaluator.execute_block(&block, file_index);
}

impl Evaluator<'_, '_, '_, '_> {
    /// Appends the statements of `block` to `output`, with each import replaced by the statements of its file.
    fn expand_imports(&mut self, block: &Block, file_index: usize, is_reference: bool, output: &mut Vec<Statement>) {
        if !self.compilation.budget.begin_step(block.len()) {
            return;
        }
        for (index, node) in block.iter().enumerate() {
            let import = match split_at_rule(&node.head) {
                Some(("import", parameters)) => parse_imports(parameters).pop(),
                _ => None,
            };
            let target =
                import.as_ref().and_then(|import| self.compilation.resolve_import(file_index, import.specifier));
            let Some((import, target)) = import.zip(target) else {
                output.push(Statement { block: block.clone(), index, file_index, is_reference });
                continue;
            };
            if !import.modifiers.is_empty() {
                self.compilation.load_block(target);
                self.compilation.report_statement(file_index, &node.head);
            } else if self.imported_files.insert(target) || import.options.contains("multiple") {
                let imported = self.compilation.load_block(target);
                self.expand_imports(&imported, target, is_reference || import.options.contains("reference"), output);
            }
        }
        self.compilation.budget.end_step();
    }

    fn execute_block(&mut self, block: &Block, file_index: usize) {
        let (mut statements, mut scope) = (Vec::new(), Scope::default());
        self.expand_imports(block, file_index, false, &mut statements);
        statements.retain(|statement| match split_variable_declaration(&statement.get_node().head) {
            Some((name, _)) => {
                scope.declarations.insert(name.to_owned(), statement.clone());
                false
            }
            None => !statement.is_reference,
        });
        self.scopes.push(scope);
        for statement in &statements {
            if self.compilation.budget.begin_step(statement.get_node().head.len()) {
                self.execute_statement(statement.get_node(), statement.file_index);
                self.compilation.budget.end_step();
            }
        }
        if self.scopes.len() == 1 {
            self.export_variables();
        }
        self.scopes.pop();
    }

    fn execute_statement(&mut self, node: &Node, file_index: usize) {
        let head = node.head.as_str();
        let is_mixin = head.starts_with(['.', '#']) && split_leading_name(&head[1..]).1.trim_start().starts_with('(');
        match (&node.block, split_at_rule(head), split_top_level(head, ":")) {
            (Some(_), ..) if is_mixin => {}
            (Some(block), ..) if head.contains(" when ") => {
                if block.iter().any(|node| node.head.starts_with("--") || node.head.contains(":root")) {
                    self.compilation.report_statement(file_index, "a rule with a guard");
                }
            }
            (Some(block), at_rule, _) => {
                let depth = self.compilation.builder.get_rules().len();
                let prelude =
                    if at_rule.is_some() { self.substitute_variables(head, 1) } else { interpolate_text(self, head) };
                self.compilation.open_rule(prelude);
                self.execute_block(block, file_index);
                self.compilation.builder.close_rules(depth);
            }
            (None, Some(("import", parameters)), _) => {
                parse_imports(parameters)
                    .iter()
                    .for_each(|import| self.compilation.expand_css_import(file_index, import));
            }
            (None, _, Some((property, value))) if !is_mixin => {
                self.execute_declaration(node, file_index, property, value)
            }
            (None, Some((_, parameters)), _) if parameters != "()" => self.compilation.builder.add_directive(head),
            // Outside a rule, a mixin call usually outputs components' rules.
            (None, ..) if self.compilation.builder.is_in_token_rule() => {
                self.compilation.report_omission(file_index, head)
            }
            (None, ..) => {}
        }
    }

    fn execute_declaration(&mut self, node: &Node, file_index: usize, property: &str, source_text: &str) {
        if !property.starts_with("--") && !property.starts_with("@{") && property != "initial-value" {
            return;
        }
        let Some(property) = interpolate_text(self, property) else {
            return self.compilation.report_statement(file_index, property);
        };
        let is_plain = !source_text.contains(['@', '~', '(']);
        let value = if is_plain { None } else { evaluate_expression(self, source_text).to_css(true) };
        let value = value.or_else(|| (!source_text.contains(['@', '~'])).then(|| source_text.to_owned()));
        self.compilation.add_declaration(file_index, node, &property, value.ok_or(source_text));
    }

    /// Replaces the interpolations in `text`, and the variables from the byte offset `start` on.
    fn substitute_variables(&mut self, text: &str, start: usize) -> Option<String> {
        let text = interpolate_text(self, text)?;
        let mut pieces = text.get(start..)?.split('@');
        let mut result = format!("{}{}", &text[..start], pieces.next()?);
        for (name, rest) in pieces.map(split_leading_name) {
            result.extend([&self.get_variable("", name).to_css(false)?, rest]);
        }
        Some(result)
    }

    /// Evaluates a variable declaration, or an entry of a map. A map is a block of declarations.
    fn evaluate_declaration(&mut self, node: &Node, expression: &str) -> Value {
        let Some(block) = &node.block else { return evaluate_expression(self, expression) };
        let evaluate_entry = |entry: &Node| {
            let (key, expression) = split_top_level(&entry.head, ":")?;
            Some((Value::from_unquoted(key), self.evaluate_declaration(entry, expression)))
        };
        block.iter().map(evaluate_entry).collect::<Option<_>>().map_or(Value::Unknown, Value::from_entries)
    }

    fn export_variables(&mut self) {
        let declarations = self.scopes.first().map(|scope| scope.declarations.clone()).unwrap_or_default();
        for (name, statement) in declarations {
            let (node, file_index) = (statement.get_node(), statement.file_index);
            if self.compilation.preprocessor.exported_less_variables.insert((file_index, node.range.start)) {
                let expression = split_variable_declaration(&node.head).map(|(_, expression)| expression);
                let is_alias =
                    |text: &&str| text.strip_prefix('@').is_some_and(|rest| split_leading_name(rest).1.is_empty());
                let (value, alias) = (self.get_variable("", &name), expression.filter(is_alias).map(str::to_owned));
                let variable =
                    Variable { name: format!("@{name}"), value, alias, file_index, range: node.range.clone() };
                self.compilation.export_variable(&variable, Dialect::Less);
            }
        }
    }

    fn cache_value(&mut self, name: &str, value: Value) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.values.insert(name.to_owned(), value);
        }
    }
}

impl Environment for Evaluator<'_, '_, '_, '_> {
    fn get_dialect(&self) -> Dialect {
        Dialect::Less
    }

    fn is_slash_division(&self) -> Option<bool> {
        Some(false)
    }

    fn get_budget(&mut self) -> &mut Budget {
        &mut self.compilation.budget
    }

    fn get_variable(&mut self, _: &str, name: &str) -> Value {
        if let Some(value) = self.scopes.last().and_then(|scope| scope.values.get(name)) {
            return value.clone();
        }
        let Some(statement) = self.scopes.iter().rev().find_map(|scope| scope.declarations.get(name)).cloned() else {
            return Value::Unknown;
        };
        // A circular reference reads this value.
        self.cache_value(name, Value::Unknown);
        let expression =
            split_variable_declaration(&statement.get_node().head).map_or("", |(_, expression)| expression);
        let value = self.evaluate_declaration(statement.get_node(), expression);
        self.cache_value(name, value.clone());
        value
    }

    fn call_function(&mut self, _: &str, _: &str, _: &Arguments) -> Option<Value> {
        None
    }
}
