//! Evaluates the arithmetic of Tokens Studio, such as `roundTo(4px * 1.3, 0)`, which needs no `calc()`.

const MAX_NESTING: usize = 32;

#[derive(Clone, Copy)]
struct Quantity<'a> {
    number: f64,
    unit: &'a str,
}

pub fn format_number(number: f64) -> String {
    // Adding zero turns -0 into 0.
    ((number * 10_000.0).round() / 10_000.0 + 0.0).to_string()
}

struct Parser<'a> {
    rest: &'a str,
    has_operation: bool,
    has_function: bool,
    has_mixed_units: bool,
}

impl<'a> Parser<'a> {
    fn consume_symbol(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, predicate: fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !predicate(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn combine_units(&mut self, left: &'a str, right: &'a str) -> &'a str {
        self.has_mixed_units |= !left.is_empty() && !right.is_empty() && left != right;
        left.max(right)
    }

    /// Parses the operators that bind at least as tightly as `min_precedence`.
    fn parse_expression(&mut self, min_precedence: u8, depth: usize) -> Option<Quantity<'a>> {
        let mut left = self.parse_operand(depth)?;
        loop {
            let trimmed = self.rest.trim_start();
            let (operator, precedence) = match trimmed.chars().next() {
                // In `0 -1px`, the sign starts a second value.
                Some('+' | '-') if depth == 0 && trimmed.len() < self.rest.len() && !trimmed[1..].starts_with(' ') => {
                    return Some(left);
                }
                Some(operator @ ('+' | '-')) => (operator, 1),
                Some(operator @ ('*' | '/' | '%')) => (operator, 2),
                Some('^') => ('^', 3),
                _ => return Some(left),
            };
            if precedence < min_precedence {
                return Some(left);
            }
            (self.rest, self.has_operation) = (&trimmed[1..], true);
            let right = match operator {
                '^' => self.parse_expression(precedence, depth + 1)?,
                _ => self.parse_expression(precedence + 1, depth)?,
            };
            let number = match operator {
                '+' => left.number + right.number,
                '-' => left.number - right.number,
                '*' => left.number * right.number,
                '/' => left.number / right.number,
                '%' => left.number % right.number,
                _ => left.number.powf(right.number),
            };
            left = Quantity { number, unit: self.combine_units(left.unit, right.unit) };
        }
    }

    fn parse_operand(&mut self, depth: usize) -> Option<Quantity<'a>> {
        if depth > MAX_NESTING {
            return None;
        }
        if self.consume_symbol('-') {
            // `--4px` is the negation of an alias to `-4px`.
            self.has_operation |= self.rest.starts_with('-');
            let operand = self.parse_expression(3, depth + 1)?;
            return Some(Quantity { number: -operand.number, ..operand });
        }
        self.rest = self.rest.trim_start();
        let function = self.take_while(|c| c.is_ascii_alphabetic());
        if self.consume_symbol('(') {
            return self.parse_call(function, depth + 1);
        }
        let number =
            self.take_while(|c| c.is_ascii_digit() || c == '.').parse().ok().filter(|_| function.is_empty())?;
        Some(Quantity { number, unit: self.take_while(|c| c.is_ascii_alphabetic() || c == '%') })
    }

    /// Parses the arguments of `function`, which is empty for parentheses.
    fn parse_call(&mut self, function: &str, depth: usize) -> Option<Quantity<'a>> {
        let (mut numbers, mut unit) = (Vec::new(), "");
        while numbers.is_empty() || self.consume_symbol(',') {
            let argument = self.parse_expression(0, depth)?;
            numbers.push(argument.number);
            unit = self.combine_units(unit, argument.unit);
        }
        let round_half_up = |number: f64| (number + 0.5).floor();
        let number = match (function, numbers.as_slice()) {
            ("", [number]) => *number,
            ("round" | "roundTo", [number]) => round_half_up(*number),
            // The product is rounded first, so that 1.005 is rounded as a decimal.
            ("roundTo", [number, digits]) => {
                round_half_up((number * 10_f64.powf(*digits) * 1e9).round() / 1e9) / 10_f64.powf(*digits)
            }
            ("floor", [number]) => number.floor(),
            ("ceil", [number]) => number.ceil(),
            ("trunc", [number]) => number.trunc(),
            ("abs", [number]) => number.abs(),
            ("sqrt", [number]) => number.sqrt(),
            ("pow", [base, exponent]) => base.powf(*exponent),
            ("min", _) => numbers.into_iter().reduce(f64::min)?,
            ("max", _) => numbers.into_iter().reduce(f64::max)?,
            _ => return None,
        };
        self.has_function |= !matches!(function, "" | "min" | "max");
        self.has_operation = true;
        self.consume_symbol(')').then_some(Quantity { number, unit })
    }
}

/// Evaluates each of the space-separated expressions of `text`. Returns `text` if it is not such a list.
pub fn evaluate_arithmetic(text: &str) -> Result<String, String> {
    let (mut rest, mut values) = (text.trim(), Vec::new());
    while !rest.is_empty() {
        let mut parser = Parser { rest, has_operation: false, has_function: false, has_mixed_units: false };
        let quantity = parser.parse_expression(0, 0).filter(|_| parser.rest.is_empty() || parser.rest.starts_with(' '));
        let Some(Quantity { number, unit }) = quantity else { return Ok(text.to_owned()) };
        let source = &rest[..rest.len() - parser.rest.len()];
        values.push(match parser {
            Parser { has_operation: false, .. } => source.to_owned(),
            Parser { has_mixed_units: true, has_function: true, .. } => return Err(format!("{source} mixes units")),
            Parser { has_mixed_units: true, .. } if source.starts_with('m') && source.ends_with(')') => {
                source.to_owned()
            }
            Parser { has_mixed_units: true, .. } => format!("calc({source})"),
            _ if number.is_finite() => format_number(number) + unit,
            _ => return Err(format!("{source} is not a finite number")),
        });
        rest = parser.rest.trim_start();
    }
    Ok(values.join(" "))
}
