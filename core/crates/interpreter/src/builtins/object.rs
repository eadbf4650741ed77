//! The static methods of `Object`.

use super::get_arg;
use crate::heap::{ObjectKind, Slot, Value};
use crate::interpreter::Interpreter;
use crate::ir::Atom;

impl Interpreter<'_> {
    pub(super) fn call_object_function(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        let target = get_arg(args, 0);
        Some(match name {
            "freeze" | "seal" | "preventExtensions" => target.clone(),
            "setPrototypeOf" if *get_arg(args, 1) == Value::Null => target.clone(),
            "create" if *target == Value::Null => self.allocate(ObjectKind::Plain),
            "getOwnPropertySymbols" => self.allocate_array(Vec::new()),
            "hasOwn" => Value::Bool(self.has_key(target, get_arg(args, 1))?),
            "assign" => {
                for source in args.iter().skip(1) {
                    self.assign_fields(target, if self.frame.is_uncertain { &Value::Unknown } else { source });
                }
                target.clone()
            }
            "keys" | "getOwnPropertyNames" | "values" | "entries" => {
                let (keys, false) = self.get_keys(target) else { return None };
                let create_item = |key: Atom| match name {
                    "values" => self.read_field(target, &key, false),
                    "entries" => {
                        let value = self.read_field(target, &key, false);
                        self.allocate_array(vec![Value::String(key), value])
                    }
                    _ => Value::String(key),
                };
                let items = keys.into_iter().map(create_item).collect();
                self.allocate_array(items)
            }
            "fromEntries" => {
                let object = self.allocate(ObjectKind::Plain);
                for entry in self.get_items(target)? {
                    let pair = self.get_items(&entry)?;
                    let key = self.stringify(get_arg(&pair, 0));
                    self.write_field(&object, key, get_arg(&pair, 1).clone());
                }
                object
            }
            "defineProperty" => {
                let key = self.stringify(get_arg(args, 1));
                self.define_property(target, key, get_arg(args, 2));
                target.clone()
            }
            "defineProperties" => {
                let (keys, is_open) = self.get_keys(get_arg(args, 1));
                if is_open {
                    self.write_field(target, None, Value::Unknown);
                }
                for key in keys {
                    let descriptor = self.read_field(get_arg(args, 1), &key, false);
                    self.define_property(target, Some(key), &descriptor);
                }
                target.clone()
            }
            "getOwnPropertyDescriptor" => {
                let key = self.stringify(get_arg(args, 1))?;
                if self.has_key(target, get_arg(args, 1))? {
                    self.create_descriptor(target, &key)
                } else {
                    Value::Undefined
                }
            }
            "getOwnPropertyDescriptors" => {
                let (keys, false) = self.get_keys(target) else { return None };
                let descriptors = self.allocate(ObjectKind::Plain);
                for key in keys {
                    let descriptor = self.create_descriptor(target, &key);
                    self.write_field(&descriptors, Some(key), descriptor);
                }
                descriptors
            }
            _ => return None,
        })
    }

    fn create_descriptor(&mut self, object: &Value, key: &Atom) -> Value {
        let (descriptor, value) = (self.allocate(ObjectKind::Plain), self.read_field(object, key, false));
        self.write_field(&descriptor, Some("value".into()), value);
        self.write_field(&descriptor, Some("enumerable".into()), Value::Bool(true));
        descriptor
    }

    fn define_property(&mut self, target: &Value, key: Option<Atom>, descriptor: &Value) {
        match (self.get_own_field(descriptor, "get"), key) {
            (Some(getter), Some(key)) if !self.frame.is_uncertain => self.define_getter(target, key, getter),
            (_, key) => {
                let value = self.get_field(descriptor, "value");
                self.write_field(target, key, value);
            }
        }
    }

    pub(super) fn define_getter(&mut self, target: &Value, key: Atom, getter: Value) {
        if let Value::Object(id) = self.resolve_pending(target, false) {
            self.object_mut(id).fields.insert(key, Slot::Getter(getter));
        }
    }
}
