//! The pure built-ins that stories and compiler helpers use. Any other built-in evaluates to `Unknown`.

mod array;
mod frameworks;
mod library;
mod object;
mod regexp;
mod string;

pub(super) use self::array::MUTATING_METHODS;
pub(super) use self::library::{convert_non_decimal, get_library_global};
use super::heap::{ObjectKind, Value};
use super::interpreter::Interpreter;
use super::ir::Atom;

const GLOBALS: [&str; 13] = [
    "structuredClone",
    "Object",
    "Array",
    "String",
    "Number",
    "Boolean",
    "Symbol",
    "Math",
    "JSON",
    "Set",
    "Reflect",
    "parseInt",
    "parseFloat",
];

pub(super) fn get_global(name: &Atom) -> Value {
    if GLOBALS.contains(&name.as_str()) { Value::Global(name.clone()) } else { Value::Unknown }
}

pub(super) fn get_global_member(path: &Atom, key: &Atom) -> Value {
    match (path.as_str(), key.as_str()) {
        (_, "call" | "apply" | "bind") => Value::Method(key.clone()),
        (path, _) if path.ends_with(".prototype") => Value::Method(key.clone()),
        ("Math", "E") => Value::Number(std::f64::consts::E),
        ("Math", "PI") => Value::Number(std::f64::consts::PI),
        ("Math" | "Number", key) if key.starts_with(char::is_uppercase) => Value::Unknown,
        // No built-in has a path this long.
        _ if path.len() + key.len() > 100 => Value::Unknown,
        _ => Value::Global(format!("{path}.{key}").into()),
    }
}

/// Returns the property `key` that `value` inherits from its prototype.
pub(super) fn get_inherited_member(value: &Value, kind: Option<&ObjectKind>, key: &Atom) -> Value {
    let method = Value::Method(key.clone());
    match (kind, key.as_str()) {
        (Some(ObjectKind::Opaque | ObjectKind::Element { .. }), _) | (_, "constructor" | "prototype") => Value::Unknown,
        (_, "hasOwnProperty" | "propertyIsEnumerable" | "toString") => method,
        (Some(ObjectKind::Function(..) | ObjectKind::Bound { .. }), "call" | "apply" | "bind") => method,
        (Some(ObjectKind::Function(..) | ObjectKind::Bound { .. } | ObjectKind::Class(_)), "name" | "length") => {
            Value::Unknown
        }
        (Some(ObjectKind::CsfFactory), "story" | "extend")
        | (Some(ObjectKind::Require(_)), "cw" | "d" | "n" | "r" | "t") => method,
        (Some(ObjectKind::CsfFactory | ObjectKind::Require(_)), _) => Value::Unknown,
        (Some(ObjectKind::Set(_)), "add" | "clear" | "delete" | "has") => method,
        (Some(ObjectKind::RegExp { .. }), "test" | "exec") => method,
        (Some(ObjectKind::Map(_)), _) => method,
        (Some(ObjectKind::Set(_) | ObjectKind::RegExp { .. }), _) => Value::Unknown,
        (Some(ObjectKind::Array(_)), key) if !array::ARRAY_METHODS.contains(&key) => Value::Undefined,
        (Some(ObjectKind::Array(_)), _) => method,
        (None, "Symbol.iterator") if !matches!(value, Value::String(_)) => Value::Undefined,
        (None, key) if !key.starts_with(char::is_alphabetic) => Value::Unknown,
        (None, key) if !matches!(value, Value::Method(_)) && !is_primitive_method(key) => Value::Undefined,
        (None, _) => method,
        _ => Value::Undefined,
    }
}

/// Whether `key` may be inherited by a string, a number or a boolean.
fn is_primitive_method(key: &str) -> bool {
    const PREFIXES: &str = "Symbol. anchor at big blink bold char codePointAt concat endsWith fixed font includes indexOf is \
        italics lastIndexOf link localeCompare match normalize pad repeat replace search slice small split startsWith strike \
        sub sup to trim valueOf";
    PREFIXES.split_whitespace().any(|prefix| key.starts_with(prefix))
}

fn get_arg(args: &[Value], index: usize) -> &Value {
    args.get(index).unwrap_or(&Value::Undefined)
}

impl Interpreter<'_> {
    pub(super) fn call_global(&mut self, path: &str, args: &[Value]) -> Option<Value> {
        if self.is_library_mode
            && let Some(result) = self.call_library_global(path, args)
        {
            return Some(result);
        }
        let first = get_arg(args, 0);
        if let Some(name) = path.strip_prefix("Object.") {
            return self.call_object_function(name, args);
        }
        if let Some(name) = path.strip_prefix("Math.") {
            let numbers: Option<Vec<f64>> = args.iter().map(|value| self.coerce_to_number(value)).collect();
            return call_math_function(name, &numbers?).map(Value::Number);
        }
        Some(match path {
            "Object" => first.clone(),
            "Symbol.for" if self.get_string(first)? == "lit-nothing" => Value::Global(crate::LIT_NOTHING.into()),
            "structuredClone" => {
                let json = self.to_json(first, super::Certainty::Certain);
                let text = json.to_string();
                (self.consume_fuel(text.len() / 16) && !text.contains("\"$\":"))
                    .then(|| self.deserialize_json(json, false))?
            }
            "String" if !args.is_empty() => Value::String(self.stringify(first)?),
            "Number" => Value::Number(self.coerce_to_number(first)?),
            "parseFloat" => {
                Value::Number(self.stringify(first)?.trim().parse().ok().filter(|number: &f64| number.is_finite())?)
            }
            "parseInt" if args.len() == 1 || self.coerce_to_number(get_arg(args, 1))? == 10.0 => {
                let text = self.stringify(first).filter(|text| !text.contains(char::is_alphabetic))?;
                if text.trim_start_matches([' ', '-', '+']).starts_with('.') {
                    return None;
                }
                Value::Number(text.trim().parse::<f64>().ok()?.trunc())
            }
            "Reflect.set" | "Reflect.defineProperty" | "Reflect.deleteProperty" => {
                let key = self.stringify(get_arg(args, 1));
                self.write_field(first, key, Value::Unknown);
                return None;
            }
            "Boolean" => Value::Bool(self.coerce_to_boolean(first)?),
            "JSON.parse" if args.len() == 1 => {
                let json = serde_json::from_str(&self.get_string(first)?).ok()?;
                self.deserialize_json(json, false)
            }
            "JSON.stringify" if args.len() == 1 => {
                let text = self.to_json(first, super::Certainty::Certain).to_string();
                (!text.contains("\"$\":")).then(|| self.allocate_string(text))?
            }
            _ => return self.call_array_function(path, args),
        })
    }

    pub(super) fn call_method(&mut self, name: &str, this: &Value, args: Vec<Value>) -> Option<Value> {
        let remaining_args = || args.get(1..).unwrap_or_default().to_vec();
        let first = get_arg(&args, 0).clone();
        if name == "bind" {
            return Some(self.allocate(ObjectKind::Bound {
                target: this.clone(),
                this: first,
                args: remaining_args(),
            }));
        }
        let this = self.force(this);
        if self.is_library_mode
            && let Some(result) = self.call_library_method(name, &this, &args)
        {
            return Some(result);
        }
        match (name, &this, self.get_kind(&this)) {
            ("call", ..) => Some(self.call(&this, first, remaining_args())),
            ("apply", ..) => {
                let spread = self.get_items(get_arg(&args, 1))?;
                Some(self.call(&this, first, spread))
            }
            ("hasOwnProperty" | "propertyIsEnumerable", ..) => self.has_key(&this, &first).map(Value::Bool),
            (_, _, Some(ObjectKind::CsfFactory)) => self.derive_story(name, &this, first),
            (_, _, Some(ObjectKind::Require(module))) => self.call_webpack_helper(*module, name, &args),
            (_, Value::String(text), _) => self.call_string_method(name, text, &args),
            ("toString", Value::Number(_) | Value::Bool(_), _) if args.is_empty() => {
                self.stringify(&this).map(Value::String)
            }
            _ => self.call_array_method(name, &this, &args),
        }
    }
}

fn call_math_function(name: &str, numbers: &[f64]) -> Option<f64> {
    match (name, numbers) {
        ("min", _) => numbers.iter().copied().reduce(f64::min),
        ("max", _) => numbers.iter().copied().reduce(f64::max),
        ("floor", [x]) => Some(x.floor()),
        ("ceil", [x]) => Some(x.ceil()),
        ("round", [x]) => Some((x + 0.5).floor()),
        ("abs", [x]) => Some(x.abs()),
        ("pow", [x, y]) => Some(x.powf(*y)),
        _ => None,
    }
}

impl Interpreter<'_> {
    /// Resolves the arguments of `slice(start, end)` to a range within `0..length`.
    fn resolve_slice_bounds(&mut self, args: &[Value], length: usize) -> Option<std::ops::Range<usize>> {
        let mut resolve_bound = |index, default| match get_arg(args, index) {
            Value::Undefined => Some(default),
            argument => self.coerce_to_number(argument).map(f64::trunc).map(|position| {
                (if position < 0.0 { position + length as f64 } else { position } as usize).min(length)
            }),
        };
        let start = resolve_bound(0, 0)?;
        Some(start..resolve_bound(1, length)?.max(start))
    }
}
