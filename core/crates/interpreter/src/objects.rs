//! Reads and writes object fields, and resolves pending objects.

use storybook_model::SortExt;

use super::builtins::{get_global_member, get_inherited_member};
use super::heap::{ObjectId, ObjectKind, Pending, Slot, Value};
use super::interpreter::Interpreter;
use super::ir::Atom;

const MAX_ARRAY_GAP: usize = 1000;
const MAX_ARRAY_LENGTH: usize = 100_000;

fn as_index(key: &str) -> Option<usize> {
    key.parse().ok().filter(|_| key == "0" || !key.starts_with(['0', '+']))
}

impl Interpreter<'_> {
    /// Evaluates `value` until it is no longer pending. The result may be `Unknown`.
    pub fn force(&mut self, value: &Value) -> Value {
        self.resolve_pending(value, true)
    }

    /// Resolves pending imports and member accesses, and pending calls only if `evaluates_calls` is set.
    pub(super) fn resolve_pending(&mut self, value: &Value, evaluates_calls: bool) -> Value {
        let Value::Object(id) = *value else { return value.clone() };
        let result = match &self.objects[id.0].kind {
            ObjectKind::Resolved(result) => result.clone(),
            ObjectKind::Pending(Pending::Call(_)) if !evaluates_calls => return value.clone(),
            ObjectKind::Pending(pending) => {
                let pending = pending.clone();
                // A cyclic reference to this object resolves to an opaque value instead of recursing.
                self.object_mut(id).kind = ObjectKind::Opaque;
                let (result, has_finished) = self.run_isolated(true, |this| this.evaluate_pending(pending));
                let result = if has_finished { result } else { Value::Unknown };
                match self.store_resolved(id, result) {
                    Some(result) => result,
                    None => return value.clone(),
                }
            }
            _ => return value.clone(),
        };
        self.with_depth_limit(Value::Unknown, |this| this.resolve_pending(&result, evaluates_calls))
    }

    fn evaluate_pending(&mut self, pending: Pending) -> Value {
        self.with_depth_limit(Value::Unknown, |this| match pending {
            Pending::Import { from, specifier, name } => this.resolve_import(from, &specifier, name.as_ref()),
            Pending::Member(object, key) => this.read_field(&object, &key, false),
            Pending::InlinedModule(factory) => {
                let (module_object, exports) = (this.allocate(ObjectKind::Plain), this.allocate(ObjectKind::Plain));
                this.write_field(&module_object, Some("exports".into()), exports.clone());
                this.call(&factory, exports.clone(), vec![module_object.clone(), exports]);
                this.get_field(&module_object, "exports")
            }
            Pending::Call(invocation) => {
                let result = this.invoke(invocation);
                this.force(&result)
            }
        })
    }

    /// Resolves the pending object `id` to `result`, and moves the fields assigned to `id` onto `result`.
    fn store_resolved(&mut self, id: ObjectId, result: Value) -> Option<Value> {
        match result {
            // The object remains opaque, so that later assignments to its fields are retained.
            Value::Unknown => return None,
            Value::Object(target) if target == id => return None,
            Value::Object(target) => {
                let fields = std::mem::take(&mut self.object_mut(id).fields);
                self.object_mut(target).fields.extend(fields);
            }
            _ => {}
        }
        self.object_mut(id).kind = ObjectKind::Resolved(result.clone());
        Some(result)
    }

    /// Like `force`, but also maps an opaque object to `Unknown`.
    pub(super) fn force_known(&mut self, value: &Value) -> Value {
        let value = self.force(value);
        if matches!(self.get_kind(&value), Some(ObjectKind::Opaque)) { Value::Unknown } else { value }
    }

    pub fn get_field(&mut self, object: &Value, key: &str) -> Value {
        self.read_field(object, &key.into(), false)
    }

    /// Returns the field at `path`, even if an unknown spread may have overwritten it.
    pub fn get_likely_path(&mut self, object: &Value, path: &[&str]) -> Value {
        path.iter().fold(object.clone(), |object, &key| match object {
            Value::Undefined | Value::Null => Value::Undefined,
            _ => self.read_field(&object, &key.into(), true),
        })
    }

    /// Returns a field assigned directly to `object`, without evaluating a pending call.
    pub fn get_own_field(&mut self, object: &Value, key: &str) -> Option<Value> {
        let Value::Object(id) = self.resolve_pending(object, false) else { return None };
        self.read_slot(id, &key.into(), true)
    }

    pub fn get_own_keys(&mut self, object: &Value) -> Vec<Atom> {
        let Value::Object(id) = self.resolve_pending(object, false) else { return Vec::new() };
        self.objects[id.0].fields.keys().cloned().collect()
    }

    fn read_slot(&mut self, id: ObjectId, key: &Atom, accepts_uncertain: bool) -> Option<Value> {
        Some(match self.objects[id.0].fields.get(key)?.clone() {
            Slot::Value(value) => value,
            Slot::Uncertain(value) if accepts_uncertain => value,
            Slot::Uncertain(_) => Value::Unknown,
            Slot::Getter(getter) => self.run_isolated(true, |this| this.call(&getter, Value::Object(id), Vec::new())).0,
        })
    }

    pub(super) fn read_field(&mut self, object: &Value, key: &Atom, accepts_uncertain: bool) -> Value {
        let object = self.resolve_pending(object, false);
        if let Value::Object(id) = object
            && let Some(value) = self.read_slot(id, key, accepts_uncertain)
        {
            return value;
        }
        let id = match self.force(&object) {
            Value::Object(id) => id,
            Value::Global(path) => return get_global_member(&path, key),
            Value::String(text) if !self.consume_fuel(text.len() / 64) => return Value::Unknown,
            Value::String(text) if key == "length" => return Value::Number(text.encode_utf16().count() as f64),
            Value::String(text) if text.is_ascii() && as_index(key).is_some() => {
                return as_index(key)
                    .and_then(|index| text.get(index..=index))
                    .map_or(Value::Undefined, Value::from_text);
            }
            Value::Unknown | Value::Undefined | Value::Null => return Value::Unknown,
            primitive => return get_inherited_member(&primitive, None, key),
        };
        self.read_slot(id, key, accepts_uncertain).unwrap_or_else(|| self.read_inherited(id, key))
    }

    fn read_inherited(&mut self, id: ObjectId, key: &Atom) -> Value {
        if let Some(method) = self.find_method(id, key) {
            return method;
        }
        let object = &self.objects[id.0];
        match (&object.kind, as_index(key)) {
            (ObjectKind::Namespace(module), _) => self.resolve_export(*module, key),
            (ObjectKind::Element { props, .. }, _) if key == "props" => props.clone(),
            (ObjectKind::Array(_), _) if object.is_open && (key == "length" || as_index(key).is_some()) => {
                Value::Unknown
            }
            (ObjectKind::Array(items), Some(index)) => items.get(index).cloned().unwrap_or(Value::Undefined),
            (ObjectKind::Array(items), None) if key == "length" => Value::Number(items.len() as f64),
            (kind, _) => match get_inherited_member(&Value::Object(id), Some(kind), key) {
                Value::Undefined if object.is_open => Value::Unknown,
                member => member,
            },
        }
    }

    pub(super) fn write_field(&mut self, object: &Value, key: Option<Atom>, value: Value) {
        let Value::Object(id) = self.resolve_pending(object, false) else { return };
        let value = if self.frame.is_uncertain { Value::Unknown } else { value };
        let object = self.object_mut(id);
        let Some(key) = key else { return object.mark_fields_uncertain() };
        match (&mut object.kind, as_index(&key)) {
            (ObjectKind::Array(items), Some(index)) if index < (items.len() + MAX_ARRAY_GAP).min(MAX_ARRAY_LENGTH) => {
                object.is_sparse |= index > items.len();
                items.resize(items.len().max(index + 1), Value::Undefined);
                items[index] = value;
            }
            (ObjectKind::Array(_), index) if index.is_some() || key == "length" => object.is_open = true,
            // The assignment would invoke a setter, whose side effects are unknown.
            _ if matches!(object.fields.get(&key), Some(Slot::Getter(_))) => {
                object.mark_fields_uncertain();
                object.fields.insert(key, Slot::Value(Value::Unknown));
            }
            _ => drop(object.fields.insert(key, Slot::Value(value))),
        }
    }

    /// Returns the known enumerable keys in JavaScript's property order, and whether there may be other keys.
    pub fn get_keys(&mut self, object: &Value) -> (Vec<Atom>, bool) {
        let id = match self.force(object) {
            Value::Object(id) => id,
            other => return (Vec::new(), matches!(other, Value::Unknown | Value::String(_) | Value::Global(_))),
        };
        let object = &self.objects[id.0];
        let (mut keys, is_open) = match &object.kind {
            ObjectKind::Namespace(module) => self.get_export_names(*module),
            ObjectKind::Array(items) => {
                ((0..items.len()).map(|index| index.to_string().into()).collect(), object.is_open)
            }
            ObjectKind::Plain | ObjectKind::Function(..) | ObjectKind::Bound { .. } => (Vec::new(), object.is_open),
            _ => (Vec::new(), true),
        };
        let is_enumerable = |key: &&Atom| !key.starts_with("Symbol.") && !matches!(&***key, "__proto__" | "__esModule");
        keys.extend(object.fields.keys().filter(is_enumerable).cloned());
        keys.stable_sort_by_key(|key| as_index(key).unwrap_or(usize::MAX));
        self.consume_fuel(keys.len());
        (keys, is_open)
    }

    /// Returns the items of an array or set, or `None` if it may have unknown items.
    pub fn get_items(&mut self, array: &Value) -> Option<Vec<Value>> {
        let Value::Object(id) = self.force(array) else { return None };
        let object = &self.objects[id.0];
        let (ObjectKind::Array(items) | ObjectKind::Set(items)) = &object.kind else { return None };
        let items = (!object.is_open).then(|| items.clone())?;
        self.consume_fuel(items.len()).then_some(items)
    }

    /// Implements `Object.assign(target, source)` and object spread.
    pub(super) fn assign_fields(&mut self, target: &Value, source: &Value) {
        let Value::Object(id) = self.resolve_pending(target, false) else { return };
        let (keys, is_open) = self.get_keys(source);
        if is_open {
            self.object_mut(id).mark_fields_uncertain();
        }
        let source = self.force(source);
        for key in keys {
            let slot = match source {
                Value::Object(source_id) => self.objects[source_id.0].fields.get(&key).cloned(),
                _ => None,
            };
            let slot = match slot {
                Some(Slot::Uncertain(value)) => Slot::Uncertain(value),
                _ => Slot::Value(self.read_field(&source, &key, false)),
            };
            self.object_mut(id).fields.insert(key, slot);
        }
    }
}
