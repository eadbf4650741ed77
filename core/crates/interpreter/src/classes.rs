//! Instances of classes without a superclass. They are evaluated only in library mode.

use std::sync::Arc;

use super::heap::{ObjectId, ObjectKind, ScopeId, Slot, Value};
use super::interpreter::Interpreter;
use super::ir::{Atom, Class, Function, InstanceMembers};

#[derive(Clone)]
pub(super) struct ClassDefinition {
    members: Arc<InstanceMembers>,
    scope: ScopeId,
    prototype: ObjectId,
}

impl Interpreter<'_> {
    /// Makes `class`, whose static side is `constructor`, available to `new`.
    pub(super) fn define_class(&mut self, constructor: &Value, class: &Class, scope: ScopeId) {
        let (Value::Object(id), Some(members), true) = (constructor, &class.instance_members, self.is_library_mode)
        else {
            return;
        };
        let prototype = self.new_object(ObjectKind::Plain);
        self.object_mut(prototype).fields.insert("constructor".into(), Slot::Value(constructor.clone()));
        for (name, method) in &members.methods {
            let method = method.as_ref().map_or(Value::Unknown, |method| self.allocate_closure(method, scope));
            self.object_mut(prototype).fields.insert(name.clone(), Slot::Value(method));
        }
        self.classes.insert(*id, ClassDefinition { members: members.clone(), scope, prototype });
    }

    fn allocate_closure(&mut self, function: &Arc<Function>, scope: ScopeId) -> Value {
        self.allocate(ObjectKind::Function(function.clone(), scope))
    }

    fn get_class(&mut self, constructor: &Value) -> Option<ClassDefinition> {
        let Value::Object(id) = self.force(constructor) else { return None };
        self.classes.get(&id).cloned()
    }

    pub(super) fn construct(&mut self, constructor: &Value, args: Vec<Value>) -> Option<Value> {
        let ClassDefinition { members, scope, prototype } = self.get_class(constructor)?;
        let id = self.new_object(ObjectKind::Plain);
        self.prototypes.insert(id, prototype);
        let instance = Value::Object(id);
        let field_scope = self.new_scope(vec![("this".into(), instance.clone())], scope);
        for (name, initializer) in &members.fields {
            let value = self.evaluate_expr(initializer, field_scope);
            self.write_field(&instance, Some(name.clone()), value);
        }
        let Some(function) = &members.constructor else { return Some(instance) };
        let function = self.allocate_closure(function, scope);
        // Any other result means that the constructor may have thrown or returned another object.
        (self.call(&function, instance.clone(), args) == Value::Undefined).then_some(instance)
    }

    /// The method `key` of the class of the instance `id`.
    pub(super) fn find_method(&self, id: ObjectId, key: &Atom) -> Option<Value> {
        match self.objects[self.prototypes.get(&id)?.0].fields.get(key)? {
            Slot::Value(method) => Some(method.clone()),
            _ => None,
        }
    }

    pub(super) fn is_instance_of(&mut self, value: &Value, constructor: &Value) -> Option<bool> {
        let prototype = self.get_class(constructor)?.prototype;
        match self.force_known(value) {
            Value::Unknown => None,
            Value::Object(id) => Some(self.prototypes.get(&id) == Some(&prototype)),
            _ => Some(false),
        }
    }

    pub(super) fn get_prototype(&mut self, value: &Value) -> Option<Value> {
        let value = self.force(value);
        let path = match (&value, self.get_kind(&value)) {
            (Value::Object(id), _) if let Some(prototype) = self.prototypes.get(id) => {
                return Some(Value::Object(*prototype));
            }
            (Value::Global(path), _) if path == "Object.prototype" => return Some(Value::Null),
            (Value::Global(path), _) if path == "Array.prototype" => "Object.prototype",
            (_, Some(ObjectKind::Plain)) => "Object.prototype",
            (_, Some(ObjectKind::Array(_))) => "Array.prototype",
            _ => return None,
        };
        Some(Value::Global(path.into()))
    }
}
