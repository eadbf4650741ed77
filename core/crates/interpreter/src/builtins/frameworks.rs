//! Built-in models of React, lodash, CSF factories and webpack's runtime, which avoid evaluating their code.

use super::get_arg;
use crate::heap::{Invocation, ObjectKind, Pending, Slot, Value};
use crate::interpreter::{Interpreter, ModuleId};
use crate::lower::Import;

impl Interpreter<'_> {
    /// Evaluates a framework call that is recognized by its method name, which minifiers preserve.
    pub(crate) fn evaluate_framework_call(&mut self, call: &Invocation) -> Option<Value> {
        let first = call.args.first()?;
        if call.method.is_none()
            && let Some(ObjectKind::Pending(Pending::Import { specifier, name, .. })) = self.get_kind(&call.target)
        {
            // `deepmerge` copies, and its third argument is options. lodash merges into its first argument.
            let target = match (specifier.as_str(), name.as_ref().map(|name| name.as_str())) {
                ("deepmerge", _) if call.args.len() == 2 => self.allocate(ObjectKind::Plain),
                ("lodash.merge" | "lodash/merge", _) | ("lodash" | "lodash-es", Some("merge")) => first.clone(),
                _ => return None,
            };
            call.args.iter().filter(|source| **source != target).for_each(|source| self.merge_deep(&target, source));
            return Some(target);
        }
        match call.method.as_deref()? {
            "forwardRef" | "memo" => Some(self.allocate(ObjectKind::WrappedComponent(first.clone()))),
            "merge" if matches!(self.get_kind(&call.target), Some(ObjectKind::Pending(Pending::Import { specifier, .. })) if specifier.starts_with("lodash")) =>
            {
                call.args[1..].iter().for_each(|source| self.merge_deep(first, source));
                Some(first.clone())
            }
            "meta" if matches!(self.get_kind(first), Some(ObjectKind::Plain)) => {
                Some(self.create_csf_factory(first.clone(), None))
            }
            _ => None,
        }
    }

    fn merge_deep(&mut self, target: &Value, source: &Value) {
        let (keys, is_open) = self.get_keys(source);
        if is_open {
            self.write_field(target, None, Value::Unknown);
        }
        for key in keys {
            let (target_value, source_value) =
                (self.read_field(target, &key, true), self.read_field(source, &key, true));
            let mut source_value = self.force(&source_value);
            if matches!(self.get_kind(&source_value), Some(ObjectKind::Plain)) {
                let target_value = if matches!(self.get_kind(&target_value), Some(ObjectKind::Plain)) {
                    target_value
                } else {
                    self.allocate(ObjectKind::Plain)
                };
                self.with_depth_limit((), |this| this.merge_deep(&target_value, &source_value));
                source_value = target_value;
            } else if [&source_value, &target_value]
                .iter()
                .all(|value| matches!(self.get_kind(value), Some(ObjectKind::Array(_))))
            {
                // Libraries differ on whether they concatenate two arrays or merge them by index.
                source_value = Value::Unknown;
            }
            self.write_field(target, Some(key), source_value);
        }
    }

    fn create_csf_factory(&mut self, input: Value, meta: Option<&Value>) -> Value {
        let id = self.new_object(ObjectKind::CsfFactory);
        let composed = self.allocate(ObjectKind::Plain);
        let meta_args = meta.map_or(Value::Undefined, |meta| self.get_likely_path(meta, &["input", "args"]));
        let (args, own_args) = (self.allocate(ObjectKind::Plain), self.get_field(&input, "args"));
        [meta_args, own_args].iter().for_each(|layer| self.assign_fields(&args, layer));
        self.write_field(&composed, Some("args".into()), args);
        let fields = [("input", input), ("composed", composed), ("meta", meta.cloned().unwrap_or(Value::Undefined))];
        self.object_mut(id).fields.extend(fields.map(|(key, value)| (key.into(), Slot::Value(value))));
        Value::Object(id)
    }

    /// Implements `meta.story(…)` and `Story.extend(…)`.
    pub(super) fn derive_story(&mut self, method: &str, parent: &Value, overrides: Value) -> Option<Value> {
        let input = self.allocate(ObjectKind::Plain);
        let overrides = self.force(&overrides);
        if matches!(self.get_kind(&overrides), Some(ObjectKind::Function(..))) {
            self.write_field(&input, Some("render".into()), overrides);
        } else if method == "story" {
            self.assign_fields(&input, &overrides);
        } else {
            let base = self.get_field(parent, "input");
            [&base, &overrides].into_iter().for_each(|layer| self.assign_fields(&input, layer));
            for key in ["args", "argTypes"] {
                let merged = self.allocate(ObjectKind::Plain);
                for layer in [&base, &overrides] {
                    let layer = self.get_field(layer, key);
                    self.assign_fields(&merged, &layer);
                }
                self.write_field(&input, Some(key.into()), merged);
            }
            // An extended story does not inherit the parent's source text (in `parameters`) or name.
            for key in ["parameters", "name"] {
                let override_value = self.get_field(&overrides, key);
                self.write_field(&input, Some(key.into()), override_value);
            }
        }
        let meta = if method == "story" { parent.clone() } else { self.get_field(parent, "meta") };
        Some(self.create_csf_factory(input, Some(&meta)))
    }

    pub(crate) fn call_require(&mut self, from: ModuleId, args: &[Value]) -> Option<Value> {
        let specifier = self.stringify(get_arg(args, 0))?;
        Some(self.defer_import(from, &Import { specifier, name: None }))
    }

    pub(super) fn call_webpack_helper(&mut self, from: ModuleId, name: &str, args: &[Value]) -> Option<Value> {
        let target = get_arg(args, 0);
        match name {
            "d" => self.define_exports(target, get_arg(args, 1))?,
            "r" => self.write_field(target, Some("__esModule".into()), Value::Bool(true)),
            // Both return a getter for a module: `n` for a CommonJS default export, `cw` for an inlined module.
            "n" | "cw" => {
                let inlined = ObjectKind::Pending(Pending::InlinedModule(target.clone()));
                let module = if name == "n" { target.clone() } else { self.allocate(inlined) };
                let identity = Value::Global("Object".into());
                return Some(self.allocate(ObjectKind::Bound {
                    target: identity,
                    this: Value::Undefined,
                    args: vec![module],
                }));
            }
            "t" => return self.call_require(from, args),
            _ => return None,
        }
        Some(Value::Undefined)
    }

    /// Implements `require.d`. `definition` is `{name: getter}`, or the compact `[name, getter, name, 0, value]`.
    fn define_exports(&mut self, exports: &Value, definition: &Value) -> Option<()> {
        let Some(items) = self.get_items(definition) else {
            for name in self.get_keys(definition).0 {
                let getter = self.read_field(definition, &name, false);
                self.define_getter(exports, name, getter);
            }
            return Some(());
        };
        let mut items = items.into_iter();
        while let Some(name) = items.next() {
            let name = self.get_string(&name)?;
            match items.next()? {
                Value::Number(_) => self.write_field(exports, Some(name), items.next()?),
                getter => self.define_getter(exports, name, getter),
            }
        }
        Some(())
    }
}
