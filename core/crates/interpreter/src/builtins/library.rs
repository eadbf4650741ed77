//! The built-ins that libraries use to compute colors and sizes. They exist only in library mode.

use super::get_arg;
use crate::heap::{ObjectKind, Value};
use crate::interpreter::Interpreter;
use crate::ir::Atom;

pub(crate) fn get_library_global(name: &Atom) -> Option<Value> {
    match name.as_str() {
        "NaN" => Some(Value::Number(f64::NAN)),
        "Infinity" => Some(Value::Number(f64::INFINITY)),
        "Map" | "RegExp" | "isNaN" => Some(Value::Global(name.clone())),
        _ => None,
    }
}

fn split_sign(text: &str) -> (f64, &str) {
    let text = text.trim_start();
    text.strip_prefix('-').map_or((1.0, text.strip_prefix('+').unwrap_or(text)), |digits| (-1.0, digits))
}

fn parse_integer_prefix(text: &str, radix: u32) -> Option<f64> {
    let (sign, digits) = split_sign(text);
    if !(2..=36).contains(&radix) || digits.starts_with("0x") || digits.starts_with("0X") {
        return None;
    }
    let values = digits.chars().map_while(|digit| digit.to_digit(radix)).map(f64::from);
    Some(sign * values.reduce(|number, digit| number * f64::from(radix) + digit).unwrap_or(f64::NAN))
}

fn parse_float_prefix(text: &str) -> Option<f64> {
    const MAX_NUMBER_BYTES: usize = 40;
    let (sign, digits) = split_sign(text);
    let length = digits.bytes().take_while(|byte| byte.is_ascii_digit() || b".eE+-".contains(byte)).count();
    if length > MAX_NUMBER_BYTES || digits.starts_with(['I', '+', '-']) {
        return None;
    }
    Some(sign * (1..=length).rev().find_map(|end| digits[..end].parse().ok()).unwrap_or(f64::NAN))
}

/// `Number(text)` for a text that Rust does not parse. `None` if JavaScript may parse it.
pub(crate) fn convert_non_decimal(text: &str) -> Option<f64> {
    let text = text.trim().to_lowercase();
    let may_be_number = text.contains("infinity") || ["0x", "0o", "0b"].iter().any(|prefix| text.starts_with(prefix));
    (!may_be_number && text.parse::<f64>().is_err()).then_some(if text.is_empty() { 0.0 } else { f64::NAN })
}

fn format_radix(number: f64, radix: u32) -> Option<String> {
    if number.fract() != 0.0 || !(0.0..9e15).contains(&number) || !(2..=36).contains(&radix) {
        return None;
    }
    let radix_value = u64::from(radix);
    let quotients =
        std::iter::successors(Some(number as u64), |rest| Some(rest / radix_value).filter(|rest| *rest > 0));
    let digits: Vec<char> = quotients.filter_map(|rest| char::from_digit((rest % radix_value) as u32, radix)).collect();
    Some(digits.into_iter().rev().collect())
}

fn format_fixed(number: f64, digit_count: usize) -> Option<String> {
    // Rust rounds an exact tie to even, and JavaScript away from zero. The next float is no tie, and rounds that way.
    let magnitude = (number.abs() < 1e9 && digit_count <= 6).then(|| number.abs())?;
    let is_tie = (magnitude * 2f64.powi(digit_count as i32 + 1)) % 2.0 == 1.0;
    let magnitude = if is_tie { magnitude.next_up() } else { magnitude };
    Some(format!("{}{magnitude:.digit_count$}", if number < 0.0 { "-" } else { "" }))
}

impl Interpreter<'_> {
    /// Returns `None` if `path` is not one of these built-ins, or if its result is unknown.
    pub(super) fn call_library_global(&mut self, path: &str, args: &[Value]) -> Option<Value> {
        let (first, second) = (get_arg(args, 0), get_arg(args, 1));
        Some(match path {
            "Object.getPrototypeOf" => self.get_prototype(first)?,
            "Map" if args.is_empty() => {
                let entries = self.new_object(ObjectKind::Plain);
                self.allocate(ObjectKind::Map(entries))
            }
            "RegExp" => self.create_regexp(first, second)?,
            "parseFloat" | "Number.parseFloat" => Value::Number(parse_float_prefix(&self.stringify(first)?)?),
            "parseInt" | "Number.parseInt" => {
                let radix = if *second == Value::Undefined { 10.0 } else { self.coerce_to_number(second)? };
                Value::Number(parse_integer_prefix(&self.stringify(first)?, radix as u32)?)
            }
            "isNaN" => Value::Bool(self.coerce_to_number(first)?.is_nan()),
            "Number.isNaN" | "Number.isFinite" | "Number.isInteger" => Value::Bool(match self.force_known(first) {
                Value::Unknown => return None,
                Value::Number(number) if path == "Number.isNaN" => number.is_nan(),
                Value::Number(number) => number.is_finite() && (path == "Number.isFinite" || number.fract() == 0.0),
                _ => false,
            }),
            "Math.trunc" => Value::Number(self.coerce_to_number(first)?.trunc()),
            "Math.sqrt" => Value::Number(self.coerce_to_number(first)?.sqrt()),
            _ => return None,
        })
    }

    pub(super) fn call_library_method(&mut self, name: &str, this: &Value, args: &[Value]) -> Option<Value> {
        let first = get_arg(args, 0);
        if let Some(&ObjectKind::Map(entries)) = self.get_kind(this) {
            return Some(self.call_map_method(name, this, &Value::Object(entries), args).unwrap_or(Value::Unknown));
        }
        match (name, this) {
            ("toFixed", Value::Number(number)) => {
                let digit_count = if args.is_empty() { 0 } else { self.coerce_to_number(first)? as usize };
                format_fixed(*number, digit_count).map(Value::from_text)
            }
            ("toString", Value::Number(number)) if !args.is_empty() => {
                format_radix(*number, self.coerce_to_number(first)? as u32).map(Value::from_text)
            }
            ("split", Value::String(text)) if args == [Value::from_text("")] && text.is_ascii() => Some(
                self.allocate_array(text.chars().map(|character| Value::from_text(character.to_string())).collect()),
            ),
            ("sort", Value::Object(id)) if !args.is_empty() && !self.frame.is_uncertain => {
                let items = self.get_items(this)?;
                self.object_mut(*id).kind = ObjectKind::Array(self.sort_items(items, first)?);
                Some(this.clone())
            }
            _ => self.call_regexp_method(name, this, args),
        }
    }

    fn call_map_method(&mut self, name: &str, map: &Value, entries: &Value, args: &[Value]) -> Option<Value> {
        // The prefix keeps a key from naming an inherited property.
        let key = self.get_string(get_arg(args, 0)).map(|key| Atom::from(format!(":{key}")));
        match name {
            "get" => Some(self.read_field(entries, &key?, false)),
            "set" => {
                self.write_field(entries, key, get_arg(args, 1).clone());
                Some(map.clone())
            }
            // Any other method may remove entries.
            _ => {
                self.write_field(entries, None, Value::Unknown);
                None
            }
        }
    }

    /// A stable insertion sort. Each comparison consumes fuel, which limits its quadratic cost.
    fn sort_items(&mut self, mut items: Vec<Value>, comparator: &Value) -> Option<Vec<Value>> {
        for end in 1..items.len() {
            for index in (1..=end).rev() {
                let order = self.call(comparator, Value::Undefined, items[index - 1..=index].to_vec());
                if self.coerce_to_number(&order)? <= 0.0 {
                    break;
                }
                items.swap(index - 1, index);
            }
        }
        Some(items)
    }
}
