//! Evaluates Sass and Less expressions directly from their text.

use super::syntax::{
    is_name_char, is_unquoted_url, split_bracketed, split_items, split_leading_name, split_quoted, split_top_level,
};
use super::value::{Arguments, ListKind, Number, Value};
use super::{Budget, Dialect, functions};

/// The variables and functions that are in scope.
pub trait Environment {
    fn get_dialect(&self) -> Dialect;
    /// Whether `/` divides outside `calc()` and Less's parentheses. `None` if that is unknown.
    fn is_slash_division(&self) -> Option<bool>;
    fn get_budget(&mut self) -> &mut Budget;
    /// `namespace` is empty for an unqualified name.
    fn get_variable(&mut self, namespace: &str, name: &str) -> Value;
    /// Returns `None` if the stylesheets define no such function.
    fn call_function(&mut self, namespace: &str, name: &str, arguments: &Arguments) -> Option<Value>;
}

/// Where an expression is, which determines the meaning of its operators.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Plain,
    Parentheses,
    /// In `calc()` and similar functions, an operation that cannot be computed is left to the browser.
    Calculation,
    /// In `rgb()` and similar functions, `/` precedes the alpha channel.
    ColorChannels,
}

/// The binary operators in ascending precedence.
const OPERATORS: [&[&str]; 6] =
    [&["or"], &["and"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];

pub fn evaluate_expression(environment: &mut dyn Environment, text: &str) -> Value {
    evaluate_in_context(environment, text, Context::Plain)
}

fn evaluate_in_context(environment: &mut dyn Environment, text: &str, context: Context) -> Value {
    if !environment.get_budget().begin_step(text.len()) {
        return Value::Unknown;
    }
    let dialect = environment.get_dialect();
    let value = Evaluator { environment, dialect, rest: text, context }.evaluate_comma_list().unwrap_or_default();
    environment.get_budget().end_step();
    value
}

/// Replaces each interpolation in `text` with its value.
pub fn interpolate_text(environment: &mut dyn Environment, mut text: &str) -> Option<String> {
    let (dialect, mut result) = (environment.get_dialect(), String::new());
    while let Some(offset) = text.find(dialect.get_interpolation_opener()) {
        let (contents, rest) = split_bracketed(&text[offset + 1..])?;
        let value = match dialect {
            Dialect::Sass => evaluate_expression(environment, contents),
            Dialect::Less => environment.get_variable("", contents),
        };
        environment.get_budget().consume_fuel(value.get_weight()).then_some(())?;
        result.extend([&text[..offset], &value.to_css(false)?]);
        text = rest;
    }
    Some(result + text)
}

pub fn evaluate_arguments(environment: &mut dyn Environment, text: &str) -> Option<Arguments> {
    evaluate_arguments_in_context(environment, text, Context::Plain)
}

fn evaluate_arguments_in_context(environment: &mut dyn Environment, text: &str, context: Context) -> Option<Arguments> {
    let mut arguments = Arguments::default();
    for item in split_items(text) {
        let (name, after_name) = split_leading_name(item.strip_prefix('$').unwrap_or_default());
        if let Some(expression) = after_name.trim_start().strip_prefix(':') {
            arguments.named.push((name.replace('_', "-"), evaluate_in_context(environment, expression, context)));
        } else if let Some(expression) = item.strip_suffix("...") {
            let rest = evaluate_in_context(environment, expression, context);
            environment.get_budget().consume_fuel(rest.get_weight()).then_some(())?;
            match rest.get_entries() {
                Some(entries) => {
                    for (key, value) in entries {
                        arguments.named.push((key.as_text()?.to_owned(), value));
                    }
                }
                None => arguments.positional.extend_from_slice(rest.get_items()?),
            }
        } else {
            arguments.positional.push(evaluate_in_context(environment, item, context));
        }
    }
    Some(arguments)
}

/// A recursive descent parser that computes values. Its methods return `None` for a syntax error.
struct Evaluator<'a> {
    environment: &'a mut dyn Environment,
    dialect: Dialect,
    rest: &'a str,
    context: Context,
}

/// A value, and whether it is written as a number, which decides whether Sass's `/` divides.
type Operand = (Value, bool);

impl<'a> Evaluator<'a> {
    fn consume_prefix(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn consume_name(&mut self) -> &'a str {
        let name;
        (name, self.rest) = split_leading_name(self.rest);
        name
    }

    fn consume_bracketed(&mut self) -> Option<&'a str> {
        let contents;
        (contents, self.rest) = split_bracketed(self.rest)?;
        Some(contents)
    }

    fn evaluate_comma_list(&mut self) -> Option<Value> {
        let (mut items, mut has_comma) = (Vec::new(), false);
        loop {
            let mut words = Vec::new();
            while !matches!(self.rest.trim_start().chars().next(), None | Some(',')) {
                words.push(self.evaluate_binary(0)?.0);
            }
            match words.len() {
                0 => {}
                1 => items.append(&mut words),
                _ => items.push(Value::from_items(words, ListKind::Space)),
            }
            self.rest = self.rest.trim_start();
            if !self.consume_prefix(",") {
                break;
            }
            has_comma = true;
        }
        if has_comma || items.is_empty() { Some(Value::from_items(items, ListKind::Comma)) } else { items.pop() }
    }

    fn consume_operator(&mut self, precedence: usize) -> Option<&'static str> {
        let rest = self.rest.trim_start();
        let operator = *OPERATORS[precedence].iter().find(|operator| rest.starts_with(**operator))?;
        let (after, follows_space) = (&rest[operator.len()..], rest.len() < self.rest.len());
        let is_operator = match (operator, self.dialect) {
            ("or" | "and", Dialect::Sass) => !after.starts_with(is_name_char),
            ("or" | "and", Dialect::Less) => false,
            // `0 -1px` is a list.
            ("-", Dialect::Sass) => !follows_space || !after.starts_with(|c| is_name_char(c) || c == '.' || c == '#'),
            ("-" | "+", Dialect::Less) => !follows_space || after.starts_with(' '),
            _ => true,
        };
        is_operator.then(|| self.rest = after).map(|()| operator)
    }

    fn evaluate_binary(&mut self, precedence: usize) -> Option<Operand> {
        if precedence == OPERATORS.len() {
            return self.evaluate_unary();
        }
        let (mut left, mut is_literal) = self.evaluate_binary(precedence + 1)?;
        while let Some(operator) = self.consume_operator(precedence) {
            let (right, is_right_literal) = self.evaluate_binary(precedence + 1)?;
            self.environment.get_budget().consume_fuel(left.get_weight().min(right.get_weight())).then_some(())?;
            is_literal &= is_right_literal && operator == "/";
            let is_numeric = left.as_text().is_none() && right.as_text().is_none();
            left = match (operator, self.context, self.environment.is_slash_division()) {
                ("/", Context::ColorChannels, _) | ("/", Context::Plain, Some(false)) => {
                    Value::from_items(vec![left, right], ListKind::Slash)
                }
                ("/", Context::Plain, Some(true)) if is_literal => {
                    Value::from_items(vec![left, right], ListKind::Division)
                }
                ("/", Context::Plain, None) if is_literal => Value::from_items(vec![left, right], ListKind::Slash),
                ("/", Context::Plain, None) if is_numeric => Value::Unknown,
                _ => {
                    self.apply_operator(operator, left.resolve_division(), right.resolve_division()).unwrap_or_default()
                }
            };
        }
        Some((left, is_literal))
    }

    fn apply_operator(&mut self, operator: &str, left: Value, right: Value) -> Option<Value> {
        let is_calculation = self.context == Context::Calculation;
        if let (Some(left), Some(right)) = (left.as_number(), right.as_number())
            && !(is_calculation && self.dialect == Dialect::Less)
            && let Some(result) = apply_numeric_operator(operator, left, right, self.dialect)
        {
            return Some(result);
        }
        let is_text = |value: &Value| match value {
            Value::String { text, is_quoted, .. } => *is_quoted || crate::Color::parse(text).is_none(),
            _ => false,
        };
        let result = match operator {
            "or" | "and" => return Some(if left.is_truthy()? == (operator == "or") { left } else { right }),
            "==" | "!=" => return Some(Value::Bool(left.is_equal(&right)? == (operator == "=="))),
            "+" | "-"
                if is_calculation
                    && self.dialect == Dialect::Sass
                    && let Some(negative) = right.as_number().filter(|number| number.value < 0.0) =>
            {
                let positive = Value::Number(negative.with_value(-negative.value));
                return self.apply_operator(if operator == "+" { "-" } else { "+" }, left, positive);
            }
            _ if is_calculation => {
                Value::from_unquoted(&format!("{} {operator} {}", left.to_css(true)?, right.to_css(true)?))
            }
            _ if self.dialect == Dialect::Less || !(is_text(&left) || is_text(&right)) => return None,
            "+" => {
                let first_string = if left.as_text().is_some() { &left } else { &right };
                let is_quoted = matches!(first_string, Value::String { is_quoted: true, .. });
                Value::from_string(&(left.to_css(false)? + &right.to_css(false)?), is_quoted)
            }
            "-" | "/" => Value::from_unquoted(&format!("{}{operator}{}", left.to_css(true)?, right.to_css(true)?)),
            _ => return None,
        };
        self.environment.get_budget().consume_fuel(result.get_weight()).then_some(result)
    }

    fn evaluate_unary(&mut self) -> Option<Operand> {
        self.rest = self.rest.trim_start();
        let is_negated = self.dialect == Dialect::Sass && split_leading_name(self.rest).0 == "not";
        if is_negated {
            self.rest = self.rest["not".len()..].trim_start();
            let truth = self.evaluate_primary()?.is_truthy();
            return Some((truth.map_or(Value::Unknown, |truth| Value::Bool(!truth)), false));
        }
        if let Some(number) = self.consume_number() {
            return Some((Value::Number(number), true));
        }
        let operand = self.rest.strip_prefix('-').filter(|rest| rest.starts_with(['$', '@', '(', ' ']));
        let Some(operand) = operand.filter(|rest| !rest.starts_with("@{")) else {
            return Some((self.evaluate_primary()?, false));
        };
        self.rest = operand.trim_start();
        let negated =
            self.evaluate_primary()?.as_number().map(|number| Value::Number(number.with_value(-number.value)));
        Some((negated.unwrap_or_default(), false))
    }

    fn consume_number(&mut self) -> Option<Number> {
        let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
        let mut rest = self.rest.strip_prefix(['+', '-']).unwrap_or(self.rest).trim_start_matches(is_numeric);
        if let Some(exponent) = rest.strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest))
            && exponent.starts_with(|c: char| c.is_ascii_digit())
        {
            rest = exponent.trim_start_matches(is_numeric);
        }
        let value = self.rest[..self.rest.len() - rest.len()].parse().ok()?;
        // In Sass, `2xl-wide` is a number whose unit has a hyphen, and `2px-1px` is a difference.
        let is_unit_end = |&(index, c): &(usize, char)| match c {
            '-' => index == 0 || !rest[index + 1..].starts_with(char::is_alphabetic),
            _ => !is_name_char(c),
        };
        let unit_length = rest.char_indices().find(is_unit_end).map_or(rest.len(), |(index, _)| index);
        let unit;
        (unit, self.rest) = rest.split_at(if rest.starts_with('%') { 1 } else { unit_length });
        Some(Number::new(value, unit))
    }

    fn evaluate_primary(&mut self) -> Option<Value> {
        let is_escaped = self.dialect == Dialect::Less && self.consume_prefix("~");
        if let Some((contents, rest)) = split_quoted(self.rest) {
            self.rest = rest;
            let text = interpolate_text(self.environment, contents);
            return Some(text.map_or(Value::Unknown, |text| Value::from_string(&text, !is_escaped)));
        }
        if self.rest.starts_with('(') {
            let contents = self.consume_bracketed()?;
            return Some(self.evaluate_parentheses(contents).unwrap_or_default());
        }
        if is_unquoted_url(self.rest) {
            let url;
            (url, self.rest) = self.rest.split_at(self.rest.find(')')? + 1);
            return Some(
                interpolate_text(self.environment, url).map_or(Value::Unknown, |url| Value::from_unquoted(&url)),
            );
        }
        if !self.rest.starts_with("@{") && self.consume_prefix(self.dialect.get_variable_sigil()) {
            return self.evaluate_variable("");
        }
        self.evaluate_identifier()
    }

    fn evaluate_variable(&mut self, namespace: &str) -> Option<Value> {
        // Less's `@@name` reads the variable whose name is the value of `@name`.
        let is_indirect = self.consume_prefix("@");
        let name = self.consume_name();
        let mut value = self.environment.get_variable(namespace, name);
        if is_indirect {
            value = self.environment.get_variable("", value.as_text()?);
        }
        while self.dialect == Dialect::Less && self.rest.starts_with('[') {
            let key = Value::from_unquoted(self.consume_bracketed()?);
            value = functions::get_map_entry(&value, &key).flatten()?;
        }
        match value.as_text().and_then(|text| text.strip_prefix("calc")).filter(|rest| rest.starts_with('(')) {
            Some(parenthesized) if self.context == Context::Calculation => Some(Value::from_unquoted(parenthesized)),
            _ => Some(value),
        }
    }

    fn evaluate_parentheses(&mut self, contents: &str) -> Option<Value> {
        if self.dialect == Dialect::Sass && split_top_level(contents, ":").is_some() {
            let evaluate_entry = |item| {
                let (key, value) = split_top_level(item, ":")?;
                let key = evaluate_expression(self.environment, key);
                key.is_truthy().map(|_| (key, evaluate_expression(self.environment, value)))
            };
            return split_items(contents)
                .into_iter()
                .map(evaluate_entry)
                .collect::<Option<_>>()
                .map(Value::from_entries);
        }
        if self.context != Context::Calculation {
            return Some(match self.dialect {
                Dialect::Sass => evaluate_expression(self.environment, contents).resolve_division(),
                Dialect::Less => evaluate_in_context(self.environment, contents, Context::Parentheses),
            });
        }
        Some(match evaluate_in_context(self.environment, contents, Context::Calculation) {
            Value::String { text, .. } => Value::from_unquoted(&format!("({text})")),
            value => value,
        })
    }

    /// Evaluates a keyword, a hex color, an interpolation, a call or a member of a module.
    fn evaluate_identifier(&mut self) -> Option<Value> {
        let (start, opener) = (self.rest, self.dialect.get_interpolation_opener());
        if !self.rest.starts_with(opener) {
            self.rest = self.rest.strip_prefix(['#', '!']).unwrap_or(self.rest);
        }
        self.consume_name();
        while self.rest.starts_with(opener) {
            self.rest = &self.rest[1..];
            self.consume_bracketed()?;
            self.consume_name();
        }
        let word = Some(&start[..start.len() - self.rest.len()]).filter(|word| !word.is_empty())?;
        if self.dialect == Dialect::Sass && self.consume_prefix(".") {
            if self.consume_prefix("$") {
                return self.evaluate_variable(word);
            }
            let (name, arguments) = (self.consume_name(), self.consume_bracketed()?);
            return Some(self.evaluate_call(word, name, arguments).unwrap_or_default());
        }
        if self.rest.starts_with('(') {
            let arguments = self.consume_bracketed()?;
            return Some(self.evaluate_call("", word, arguments).unwrap_or_default());
        }
        Some(match word {
            "null" => Value::Null,
            "true" | "false" => Value::Bool(word == "true"),
            _ => interpolate_text(self.environment, word).map_or(Value::Unknown, |text| Value::from_unquoted(&text)),
        })
    }

    /// Evaluates only the selected branch of `if($condition, a, b)` or `if(sass($condition): a; else: b)`.
    fn evaluate_conditional(&mut self, mut text: &str) -> Option<Value> {
        if let [condition, consequent, alternative] = split_items(text)[..]
            && !condition.starts_with("sass(")
        {
            let is_met = evaluate_expression(self.environment, condition).is_truthy()?;
            return Some(evaluate_expression(self.environment, if is_met { consequent } else { alternative }));
        }
        while !text.is_empty() {
            let branch;
            (branch, text) = split_top_level(text, ";").unwrap_or((text, ""));
            let (condition, result) = split_top_level(branch, ":")?;
            let condition = if condition == "else" { "true" } else { condition.strip_prefix("sass")? };
            if evaluate_expression(self.environment, condition).is_truthy()? {
                return Some(evaluate_expression(self.environment, result));
            }
        }
        Some(Value::Null)
    }

    fn evaluate_call(&mut self, namespace: &str, name: &str, text: &str) -> Option<Value> {
        let context = match (namespace, name) {
            ("", "if") if self.dialect == Dialect::Sass => return self.evaluate_conditional(text),
            ("", "calc" | "clamp" | "min" | "max") => Context::Calculation,
            ("", "rgb" | "rgba" | "hsl" | "hsla" | "hwb" | "lab" | "lch" | "oklab" | "oklch" | "color") => {
                Context::ColorChannels
            }
            _ => Context::Plain,
        };
        let arguments = evaluate_arguments_in_context(self.environment, text, context)?;
        if let Some(result) = self.environment.call_function(namespace, name, &arguments) {
            return Some(result);
        }
        namespace.is_empty().then_some(())?;
        functions::call_built_in(self.environment, &name.replace('_', "-"), &arguments)
    }
}

fn apply_numeric_operator(operator: &str, left: &Number, right: &Number, dialect: Dialect) -> Option<Value> {
    let (a, b) = (left.value, right.value);
    let value = match operator {
        "*" | "/" if dialect == Dialect::Sass => {
            return Some(Value::Number(left.multiply(right, if operator == "*" { 1 } else { -1 })));
        }
        // Less keeps the first unit.
        "*" | "/" => {
            let unit_source = if left.units.is_empty() { right } else { left };
            return Some(Value::Number(unit_source.with_value(if operator == "*" { a * b } else { a / b })));
        }
        "<" | "<=" | ">" | ">=" => {
            let is_met = operator.contains(if a == b {
                '='
            } else if a < b {
                '<'
            } else {
                '>'
            });
            return left.find_common_unit(right).map(|_| Value::Bool(is_met));
        }
        "+" => a + b,
        "-" => a - b,
        "%" => a - b * (a / b).floor(),
        _ => return None,
    };
    Some(Value::Number(left.find_common_unit(right)?.with_value(value)))
}
