//! String methods. Methods that use character indices evaluate to `Unknown` for non-ASCII strings.

use super::get_arg;
use crate::heap::Value;
use crate::interpreter::Interpreter;

const MAX_CREATED_STRING_BYTES: usize = 1 << 20;

impl Interpreter<'_> {
    pub(super) fn call_string_method(&mut self, name: &str, text: &str, args: &[Value]) -> Option<Value> {
        self.consume_fuel(text.len() / 64).then_some(())?;
        let (first, second) = (get_arg(args, 0), get_arg(args, 1));
        let result = match name {
            "toString" => text.to_owned(),
            "toUpperCase" => text.to_uppercase(),
            "toLowerCase" => text.to_lowercase(),
            "trim" => text.trim().to_owned(),
            "trimStart" => text.trim_start().to_owned(),
            "trimEnd" => text.trim_end().to_owned(),
            "concat" => args.iter().try_fold(text.to_owned(), |joined, next| {
                (joined.len() <= MAX_CREATED_STRING_BYTES).then_some(joined + &self.stringify(next)?)
            })?,
            "repeat" => {
                let count = self.coerce_to_number(first)? as usize;
                (text.len().saturating_mul(count) <= MAX_CREATED_STRING_BYTES).then(|| text.repeat(count))?
            }
            "replace" | "replaceAll" => {
                let (pattern, replacement) = (
                    self.get_string(first)?,
                    self.get_string(second).filter(|replacement| !replacement.contains('$'))?,
                );
                let count = if name == "replace" { 1 } else { text.matches(pattern.as_str()).count() };
                (count.saturating_mul(replacement.len()) <= MAX_CREATED_STRING_BYTES)
                    .then(|| text.replacen(pattern.as_str(), &replacement, count))?
            }
            "includes" if args.len() == 1 => return Some(Value::Bool(text.contains(self.get_string(first)?.as_str()))),
            "startsWith" if args.len() == 1 => {
                return Some(Value::Bool(text.starts_with(self.get_string(first)?.as_str())));
            }
            "endsWith" if args.len() == 1 => {
                return Some(Value::Bool(text.ends_with(self.get_string(first)?.as_str())));
            }
            "split" if args.len() == 1 => {
                let separator = self.get_string(first).filter(|separator| !separator.is_empty())?;
                return Some(self.allocate_array(text.split(separator.as_str()).map(Value::from_text).collect()));
            }
            _ if !text.is_ascii() => return None,
            "indexOf" if args.len() == 1 => {
                return Some(Value::Number(
                    text.find(self.get_string(first)?.as_str()).map_or(-1.0, |index| index as f64),
                ));
            }
            "charAt" => text
                .chars()
                .nth(self.coerce_to_number(first).filter(|index| *index >= 0.0)? as usize)
                .map(String::from)
                .unwrap_or_default(),
            "substring" if args.iter().any(|bound| self.coerce_to_number(bound).is_none_or(|index| index < 0.0)) => {
                return None;
            }
            "substring" if args.len() > 1 && self.coerce_to_number(first)? > self.coerce_to_number(second)? => {
                return None;
            }
            "slice" | "substring" => text.get(self.resolve_slice_bounds(args, text.len())?)?.to_owned(),
            "padStart" => {
                let fill = self.get_string(second).filter(|fill| fill.len() == 1)?;
                fill.repeat(
                    (self.coerce_to_number(first)? as usize).saturating_sub(text.len()).min(MAX_CREATED_STRING_BYTES),
                ) + text
            }
            _ => return None,
        };
        Some(self.allocate_string(result))
    }
}
