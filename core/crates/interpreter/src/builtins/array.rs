//! `Array` built-ins, and the subset of `Set` that is needed to spread a set.

use storybook_model::SortExt;

use super::get_arg;
use crate::heap::{ObjectKind, Value};
use crate::interpreter::Interpreter;

/// Every array method, so that an unimplemented method evaluates to `Unknown` instead of `undefined`.
pub const ARRAY_METHODS: [&str; 37] = [
    "at",
    "concat",
    "copyWithin",
    "entries",
    "every",
    "fill",
    "filter",
    "find",
    "findIndex",
    "findLast",
    "findLastIndex",
    "flat",
    "flatMap",
    "forEach",
    "includes",
    "indexOf",
    "join",
    "keys",
    "lastIndexOf",
    "map",
    "pop",
    "push",
    "reduce",
    "reduceRight",
    "reverse",
    "shift",
    "slice",
    "some",
    "sort",
    "splice",
    "toReversed",
    "toSorted",
    "toSpliced",
    "unshift",
    "values",
    "with",
    "Symbol.iterator",
];
pub const MUTATING_METHODS: [&str; 12] =
    ["copyWithin", "push", "unshift", "pop", "shift", "splice", "sort", "reverse", "fill", "add", "delete", "clear"];
const MAX_CREATED_ARRAY_LENGTH: f64 = 10_000.0;

impl Interpreter<'_> {
    pub(super) fn call_array_function(&mut self, path: &str, args: &[Value]) -> Option<Value> {
        let first = self.force_known(get_arg(args, 0));
        let create_undefined_items =
            |length: f64| (length <= MAX_CREATED_ARRAY_LENGTH).then(|| vec![Value::Undefined; length as usize]);
        let items = match (path, &first) {
            (_, Value::Unknown) => return None,
            ("Array.isArray", _) => {
                return Some(Value::Bool(matches!(self.get_kind(&first), Some(ObjectKind::Array(_)))));
            }
            ("Array", Value::Number(length)) if args.len() == 1 => {
                let Value::Object(id) = self.allocate_array(create_undefined_items(*length)?) else { return None };
                self.object_mut(id).is_sparse = true;
                return Some(Value::Object(id));
            }
            ("Array" | "Array.of", _) => args.to_vec(),
            ("Array.from", Value::Object(_)) => {
                let length = self.get_field(&first, "length");
                (self.get_items(&first).is_some() || self.get_field(&first, "0") == Value::Undefined).then_some(())?;
                let items =
                    self.get_items(&first).or_else(|| create_undefined_items(self.coerce_to_number(&length)?))?;
                match args.get(1) {
                    Some(callback) => self.map_items(&items, callback, &first),
                    None => items,
                }
            }
            ("Set", _) => {
                let mut distinct = Vec::new();
                for item in self.get_items(&first)? {
                    let item = Some(self.force_known(&item)).filter(|item| *item != Value::Unknown)?;
                    self.consume_fuel(distinct.len()).then_some(())?;
                    if !distinct.contains(&item) {
                        distinct.push(item);
                    }
                }
                return Some(self.allocate(ObjectKind::Set(distinct)));
            }
            _ => return None,
        };
        Some(self.allocate_array(items))
    }

    fn map_items(&mut self, items: &[Value], callback: &Value, array: &Value) -> Vec<Value> {
        let args = items
            .iter()
            .enumerate()
            .map(|(index, item)| vec![item.clone(), Value::Number(index as f64), array.clone()]);
        args.map(|args| self.call(callback, Value::Undefined, args)).collect()
    }

    fn test_items(&mut self, items: &[Value], callback: &Value, array: &Value) -> Option<Vec<bool>> {
        self.map_items(items, callback, array).iter().map(|result| self.coerce_to_boolean(result)).collect()
    }

    fn flatten_items(&mut self, items: &[Value]) -> Option<Vec<Value>> {
        let mut flat = Vec::new();
        for item in items {
            match self.force_known(item) {
                Value::Unknown => return None,
                item if matches!(self.get_kind(&item), Some(ObjectKind::Array(_))) => {
                    flat.extend(self.get_items(&item)?)
                }
                item => flat.push(item),
            }
        }
        Some(flat)
    }

    pub(super) fn call_array_method(&mut self, name: &str, array: &Value, args: &[Value]) -> Option<Value> {
        if MUTATING_METHODS.contains(&name) {
            return self.mutate_array(name, array, args);
        }
        let first = get_arg(args, 0);
        let has_holes =
            matches!(array, Value::Object(id) if self.objects[id.0].is_sparse) && !matches!(name, "keys" | "join");
        let Some(items) = self.get_items(array).filter(|_| !has_holes) else {
            if name == "forEach" {
                self.run_conditionally(|this| this.call(first, Value::Undefined, vec![Value::Unknown; 3]));
            }
            return None;
        };
        let new_items = match name {
            "map" => self.map_items(&items, first, array),
            "slice" => items.get(self.resolve_slice_bounds(args, items.len())?)?.to_vec(),
            "keys" => (0..items.len()).map(|index| Value::Number(index as f64)).collect(),
            "concat" => items.into_iter().chain(self.flatten_items(args)?).collect(),
            "flat" if args.is_empty() => self.flatten_items(&items)?,
            "flatMap" => {
                let results = self.map_items(&items, first, array);
                self.flatten_items(&results)?
            }
            "filter" => {
                let predicate_results = self.test_items(&items, first, array)?;
                items
                    .into_iter()
                    .zip(predicate_results)
                    .filter_map(|(item, is_included)| is_included.then_some(item))
                    .collect()
            }
            _ => return self.call_scalar_array_method(name, array, &items, args),
        };
        Some(self.allocate_array(new_items))
    }

    /// Implements the array methods that do not return a new array.
    fn call_scalar_array_method(
        &mut self,
        name: &str,
        array: &Value,
        items: &[Value],
        args: &[Value],
    ) -> Option<Value> {
        let first = get_arg(args, 0);
        let to_index_value = |match_index: Option<usize>| Value::Number(match_index.map_or(-1.0, |index| index as f64));
        Some(match name {
            "forEach" => {
                self.map_items(items, first, array);
                Value::Undefined
            }
            "at" => {
                let position = self.coerce_to_number(first)?.trunc();
                let index = Some(if position < 0.0 { position + items.len() as f64 } else { position })
                    .filter(|index| *index >= 0.0);
                index.and_then(|index| items.get(index as usize)).cloned().unwrap_or(Value::Undefined)
            }
            "some" => Value::Bool(self.test_items(items, first, array)?.contains(&true)),
            "every" => Value::Bool(!self.test_items(items, first, array)?.contains(&false)),
            "find" | "findIndex" => {
                let match_index = self.test_items(items, first, array)?.iter().position(|&is_match| is_match);
                if name == "find" {
                    match_index.map_or(Value::Undefined, |index| items[index].clone())
                } else {
                    to_index_value(match_index)
                }
            }
            "includes" | "has" | "indexOf" if args.len() == 1 => {
                let matches: Option<Vec<bool>> = items.iter().map(|item| self.is_strictly_equal(item, first)).collect();
                let match_index = matches?.iter().position(|&is_match| is_match);
                if name == "indexOf" { to_index_value(match_index) } else { Value::Bool(match_index.is_some()) }
            }
            "join" => {
                let separator = if *first == Value::Undefined { ",".into() } else { self.stringify(first)? };
                let mut texts = Vec::new();
                for item in items {
                    let text = if self.force(item).is_nullish() { "".into() } else { self.stringify(item)? };
                    self.consume_fuel((text.len() + separator.len()) / 16).then_some(())?;
                    texts.push(text.to_string());
                }
                Value::from_text(texts.join(&separator))
            }
            "reduce" => {
                let mut rest = items.iter().enumerate();
                let initial = args.get(1).or_else(|| Some(rest.next()?.1))?.clone();
                rest.fold(initial, |accumulator, (index, item)| {
                    self.call(
                        first,
                        Value::Undefined,
                        vec![accumulator, item.clone(), Value::Number(index as f64), array.clone()],
                    )
                })
            }
            _ => return None,
        })
    }

    fn mutate_array(&mut self, name: &str, array: &Value, args: &[Value]) -> Option<Value> {
        let Value::Object(id) = *array else { return None };
        let mutation = self
            .get_items(array)
            .filter(|_| !self.frame.is_uncertain)
            .and_then(|items| self.apply_mutation(name, array, items, args));
        let object = self.object_mut(id);
        match mutation {
            Some((items, result)) => {
                (object.kind, object.is_sparse) = (ObjectKind::Array(items), object.is_sparse && name != "fill");
                return Some(result);
            }
            None => object.is_open = true,
        }
        None
    }

    /// Applies the mutating method `name` to `items`. Returns the new items and the method's return value.
    fn apply_mutation(
        &mut self,
        name: &str,
        array: &Value,
        mut items: Vec<Value>,
        args: &[Value],
    ) -> Option<(Vec<Value>, Value)> {
        let result = match (name, args) {
            ("push" | "unshift", _) => {
                let index = if name == "push" { items.len() } else { 0 };
                items.splice(index..index, args.iter().cloned());
                Value::Number(items.len() as f64)
            }
            ("pop", _) => items.pop().unwrap_or(Value::Undefined),
            ("shift", _) if !items.is_empty() => items.remove(0),
            ("reverse", _) => {
                items.reverse();
                array.clone()
            }
            ("fill", [value]) => {
                items.fill(value.clone());
                array.clone()
            }
            ("sort", []) => {
                let keys: Option<Vec<_>> = items.iter().map(|item| self.stringify(item)).collect();
                let mut keyed: Vec<_> = keys?.into_iter().zip(items).collect();
                keyed.stable_sort_by(|left, right| left.0.as_str().cmp(&right.0));
                items = keyed.into_iter().map(|(_, item)| item).collect();
                array.clone()
            }
            _ => return None,
        };
        Some((items, result))
    }
}
