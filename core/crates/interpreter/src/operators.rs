//! JavaScript's conversions and operators, over values that may be unknown.

use super::builtins::convert_non_decimal;
use super::heap::{ObjectKind, Value};
use super::interpreter::Interpreter;
use super::ir::{Atom, BinaryOp, UnaryOp};

fn format_number(number: f64) -> Option<String> {
    let magnitude = number.abs();
    // Outside this range JavaScript uses exponent notation.
    (number == 0.0 || (1e-6..1e21).contains(&magnitude)).then(|| (number + 0.0).to_string())
}

impl Interpreter<'_> {
    pub(super) fn coerce_to_boolean(&mut self, value: &Value) -> Option<bool> {
        Some(match self.force_known(value) {
            Value::Unknown => return None,
            Value::Undefined | Value::Null => false,
            Value::Bool(boolean) => boolean,
            Value::Number(number) => number != 0.0 && !number.is_nan(),
            Value::String(text) => !text.is_empty(),
            Value::Object(_) | Value::Global(_) | Value::Method(_) => true,
        })
    }

    /// Returns the string that `value` evaluates to, without coercion.
    pub fn get_string(&mut self, value: &Value) -> Option<Atom> {
        if let Value::String(text) = self.force(value) { Some(text) } else { None }
    }

    /// Implements `String(value)` for primitives. A well-known symbol converts to its path, so it can be a property
    /// key.
    pub fn stringify(&mut self, value: &Value) -> Option<Atom> {
        Some(match self.force(value) {
            Value::String(text) => text,
            Value::Number(number) => format_number(number)?.into(),
            Value::Bool(boolean) => boolean.to_string().into(),
            Value::Undefined => "undefined".into(),
            Value::Null => "null".into(),
            Value::Global(path) if path.starts_with("Symbol.") => path,
            _ => return None,
        })
    }

    pub(super) fn coerce_to_number(&mut self, value: &Value) -> Option<f64> {
        match self.force(value) {
            Value::Number(number) => Some(number),
            Value::Bool(boolean) => Some(f64::from(boolean)),
            Value::Null => Some(0.0),
            Value::Undefined => Some(f64::NAN),
            Value::String(text) => {
                let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
                number.or_else(|| self.is_library_mode.then(|| convert_non_decimal(&text))?)
            }
            _ => None,
        }
    }

    pub(super) fn apply_unary(&mut self, op: UnaryOp, operand: &Value) -> Option<Value> {
        Some(match op {
            UnaryOp::Bang => Value::Bool(!self.coerce_to_boolean(operand)?),
            UnaryOp::Minus => Value::Number(-self.coerce_to_number(operand)?),
            UnaryOp::Plus => Value::Number(self.coerce_to_number(operand)?),
            UnaryOp::Tilde => Value::Number(f64::from(!to_int32(self.coerce_to_number(operand)?))),
            UnaryOp::Void => Value::Undefined,
            UnaryOp::TypeOf => Value::from_text(self.evaluate_typeof(operand)?),
            UnaryOp::Delete => return None,
        })
    }

    fn evaluate_typeof(&mut self, value: &Value) -> Option<&'static str> {
        let value = self.force_known(value);
        Some(match &value {
            Value::Unknown => return None,
            Value::Undefined => "undefined",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Global(path) if path.starts_with("Symbol.") => "symbol",
            Value::Global(path) if matches!(path.as_str(), "Math" | "JSON" | "Reflect") => "object",
            Value::Global(_) | Value::Method(_) => "function",
            Value::Null | Value::Object(_) => match self.get_kind(&value) {
                Some(
                    ObjectKind::Function(..) | ObjectKind::Bound { .. } | ObjectKind::Class(_) | ObjectKind::Require(_),
                ) => "function",
                _ => "object",
            },
        })
    }

    pub(super) fn is_strictly_equal(&mut self, left: &Value, right: &Value) -> Option<bool> {
        match (self.force_known(left), self.force_known(right)) {
            (Value::Unknown, _) | (_, Value::Unknown) => None,
            (left, right) => Some(left == right),
        }
    }

    fn is_loosely_equal(&mut self, left: &Value, right: &Value) -> Option<bool> {
        let (left, right) = (self.force_known(left), self.force_known(right));
        let is_equal = self.is_strictly_equal(&left, &right)?;
        if left.is_nullish() || right.is_nullish() {
            Some(left.is_nullish() && right.is_nullish())
        } else if std::mem::discriminant(&left) == std::mem::discriminant(&right) {
            Some(is_equal)
        } else {
            Some(self.coerce_to_number(&left)? == self.coerce_to_number(&right)?)
        }
    }

    pub(super) fn has_key(&mut self, object: &Value, key: &Value) -> Option<bool> {
        let key = self.stringify(key)?;
        let (keys, is_open) = self.get_keys(object);
        if keys.contains(&key) { Some(true) } else { (!is_open).then_some(false) }
    }

    pub(super) fn apply_binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
        use BinaryOp::*;
        let (left, right) = (self.force(left), self.force(right));
        let boolean = match op {
            EqEqEq | NotEqEq => self.is_strictly_equal(&left, &right)? == (op == EqEqEq),
            EqEq | NotEq => self.is_loosely_equal(&left, &right)? == (op == EqEq),
            InstanceOf => self.is_instance_of(&left, &right)?,
            In => self.has_key(&right, &left)?,
            Add if matches!(left, Value::String(_)) || matches!(right, Value::String(_)) => {
                let joined = [self.stringify(&left)?.as_str(), &self.stringify(&right)?].concat();
                return Some(self.allocate_string(joined));
            }
            Lt | LtEq | Gt | GtEq => {
                let order = match (&left, &right) {
                    (Value::String(left), Value::String(right)) => left.as_str().cmp(right),
                    _ => self.coerce_to_number(&left)?.partial_cmp(&self.coerce_to_number(&right)?)?,
                };
                if order.is_eq() { matches!(op, LtEq | GtEq) } else { order.is_lt() == matches!(op, Lt | LtEq) }
            }
            _ => {
                return apply_arithmetic(op, self.coerce_to_number(&left)?, self.coerce_to_number(&right)?)
                    .map(Value::Number);
            }
        };
        Some(Value::Bool(boolean))
    }
}

fn apply_arithmetic(op: BinaryOp, left: f64, right: f64) -> Option<f64> {
    let (left_bits, right_bits) = (to_int32(left), to_int32(right));
    Some(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::Div => left / right,
        BinaryOp::Mod => left % right,
        BinaryOp::Exp => left.powf(right),
        BinaryOp::BitAnd => f64::from(left_bits & right_bits),
        BinaryOp::BitOr => f64::from(left_bits | right_bits),
        BinaryOp::RShift => f64::from(left_bits.wrapping_shr(right_bits as u32)),
        BinaryOp::LShift => f64::from(left_bits.wrapping_shl(right_bits as u32)),
        _ => return None,
    })
}

/// JavaScript's ToInt32.
fn to_int32(number: f64) -> i32 {
    (number % 4_294_967_296.0) as i64 as i32
}
