//! The interpreter's state, its fuel and depth limits, and the queries that readers use.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bindings::ModuleInstance;
use super::classes::ClassDefinition;
use super::heap::{Object, ObjectId, ObjectKind, Pending, Scope, ScopeId, Value};
use super::ir::{Atom, Expr, Function};
use super::module::{Module, StepId};

/// Fuel limit for one top-level step or one deferred call.
const STEP_FUEL: usize = 200_000;
/// Fuel limit for the lifetime of an `Interpreter`.
const TOTAL_FUEL: usize = 4_000_000;
const MAX_DEPTH: usize = 400;

/// Resolves import specifiers to modules, by the rules of a bundler or of TypeScript.
pub trait Linker {
    /// Returns `None` if the module is not loaded yet or is unavailable. In both cases its exports are `Unknown`.
    fn link(&self, from: &Module, specifier: &Atom) -> Option<Arc<Module>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ModuleId(pub(super) usize);

pub struct Interpreter<'a> {
    pub(super) linker: &'a dyn Linker,
    pub(super) objects: Vec<Object>,
    pub(super) scopes: Vec<Scope>,
    pub(super) instances: Vec<ModuleInstance>,
    pub(super) instance_by_key: FxHashMap<Atom, ModuleId>,
    /// Steps that may mutate a value that was already returned. They must run before that value is read.
    pub(super) pending_mutations: BTreeSet<(ModuleId, StepId)>,
    /// The module and top-level name that each object was first bound to.
    pub(super) defining_names: FxHashMap<ObjectId, (ModuleId, Atom)>,
    pub(super) frame: Frame,
    /// See `Interpreter::for_libraries`.
    pub(super) is_library_mode: bool,
    /// See `Interpreter::infer_jsx_runtime`.
    pub(super) jsx_runtime: Option<super::jsx_runtime::JsxRuntime>,
    /// In library mode, the active functions that were called with an unknown argument.
    pub(super) unknown_calls: Vec<Value>,
    /// By constructor.
    pub(super) classes: FxHashMap<ObjectId, ClassDefinition>,
    /// The prototype of each instance of a class.
    pub(super) prototypes: FxHashMap<ObjectId, ObjectId>,
    remaining_fuel: usize,
    pub(super) serialized_node_count: usize,
    depth: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub fuel: usize,
    /// The current code runs conditionally, so every value that it writes becomes `Unknown`.
    pub is_uncertain: bool,
    /// Calls are evaluated immediately. At module level they are deferred until their result is needed.
    pub is_eager: bool,
}

impl<'a> Interpreter<'a> {
    pub fn new(linker: &'a dyn Linker) -> Self {
        Self {
            linker,
            objects: Vec::new(),
            scopes: Vec::new(),
            instances: Vec::new(),
            instance_by_key: FxHashMap::default(),
            pending_mutations: BTreeSet::new(),
            defining_names: FxHashMap::default(),
            frame: Frame { fuel: TOTAL_FUEL, is_uncertain: false, is_eager: false },
            remaining_fuel: TOTAL_FUEL,
            serialized_node_count: 0,
            depth: 0,
            is_library_mode: false,
            jsx_runtime: None,
            unknown_calls: Vec::new(),
            classes: FxHashMap::default(),
            prototypes: FxHashMap::default(),
        }
    }

    /// An interpreter for a production build of a library's own code. It also evaluates classes, regular expressions and
    /// number formatting, and one call may use half of the total fuel.
    pub fn for_libraries(linker: &'a dyn Linker) -> Self {
        Self { is_library_mode: true, ..Self::new(linker) }
    }

    /// Evaluates `expr` as if inside a function of `module`. Every name in `locals` is `Unknown`.
    pub fn evaluate(&mut self, module: ModuleId, locals: &[Atom], expr: &Expr) -> Value {
        let variables = locals.iter().map(|name| (name.clone(), Value::Unknown)).collect();
        let scope = self.new_scope(variables, self.instances[module.0].scope);
        self.run_isolated(false, |this| this.evaluate_expr(expr, scope)).0
    }

    /// Like `evaluate`, for an identifier or a member of an imported namespace, but never forces a pending value.
    pub fn evaluate_reference(&mut self, module: ModuleId, locals: &[Atom], expr: &Expr) -> Value {
        match expr {
            Expr::Identifier(_) => self.evaluate(module, locals, expr),
            Expr::Member(member) if matches!(member.object, Expr::Identifier(_)) => {
                let object = self.evaluate(module, locals, &member.object);
                let key = member.key.as_string().filter(|_| self.instances[module.0].module.factory_params.is_some());
                key.map_or(Value::Unknown, |key| {
                    self.allocate(ObjectKind::Pending(Pending::Member(object, key.clone())))
                })
            }
            _ => Value::Unknown,
        }
    }

    /// Returns the name of a class, including a decorated one: `A = decorate([…], A)`.
    pub fn get_class_name(&mut self, value: &Value) -> Option<Atom> {
        let value = self.resolve_pending(value, false);
        match self.get_kind(&value)?.clone() {
            ObjectKind::Class(name) => name,
            ObjectKind::Pending(Pending::Call(call)) if call.args.len() == 2 => {
                self.with_depth_limit(None, |this| this.get_class_name(&call.args[1]))
            }
            _ => None,
        }
    }

    /// Returns the argument of each class decorator: the `{…}` in `A = decorate([Component({…})], A)`.
    pub fn get_decorator_options(&mut self, value: &Value) -> Vec<Value> {
        let value = self.resolve_pending(value, false);
        let Some(ObjectKind::Pending(Pending::Call(call))) = self.get_kind(&value).cloned() else { return Vec::new() };
        let decorators = call
            .args
            .first()
            .filter(|_| call.args.len() == 2)
            .and_then(|list| self.get_items(list))
            .unwrap_or_default();
        decorators.iter().filter_map(|decorator| self.get_sole_argument(decorator)).collect()
    }

    /// Calls `function` with its own fuel limit. Returns `Unknown` if the fuel is exhausted.
    pub fn call_isolated(&mut self, function: &Value, args: Vec<Value>) -> Value {
        match self.run_isolated(true, |this| this.call(function, Value::Undefined, args)) {
            (result, true) => result,
            (_, false) => Value::Unknown,
        }
    }

    /// Instantiates the module that the linker resolves `key` to.
    pub fn open_module(&mut self, key: &Atom) -> Option<ModuleId> {
        let module = self.linker.link(&Module::default(), key)?;
        Some(self.instantiate(&module))
    }

    pub fn get_module(&self, id: ModuleId) -> Arc<Module> {
        self.instances[id.0].module.clone()
    }

    /// Returns the definition of a function or bound function, and the module that contains it.
    pub fn get_function(&mut self, value: &Value) -> Option<(Arc<Function>, ModuleId)> {
        let value = self.force(value);
        match self.get_kind(&value)?.clone() {
            ObjectKind::Function(function, scope) => Some((function, self.get_enclosing_module(scope))),
            ObjectKind::Bound { target, .. } => self.with_depth_limit(None, |this| this.get_function(&target)),
            _ => None,
        }
    }

    /// Whether `left` and `right` are the same object or the same pending member access. Loads no module.
    pub fn is_same_reference(&self, left: &Value, right: &Value) -> bool {
        let as_pending_member = |value| match self.get_kind(value) {
            Some(ObjectKind::Pending(Pending::Member(object, key))) => Some((object, key)),
            _ => None,
        };
        matches!(left, Value::Object(_))
            && (left == right
                || (as_pending_member(left).is_some() && as_pending_member(left) == as_pending_member(right)))
    }

    /// Returns the only argument of a deferred call, such as `definePreview({…})`.
    pub fn get_sole_argument(&mut self, value: &Value) -> Option<Value> {
        let value = self.resolve_pending(value, false);
        match self.get_kind(&value)? {
            ObjectKind::Pending(Pending::Call(call)) if call.args.len() == 1 => call.args.first().cloned(),
            _ => None,
        }
    }

    pub fn get_kind(&self, value: &Value) -> Option<&ObjectKind> {
        match value {
            Value::Object(id) => Some(&self.objects[id.0].kind),
            _ => None,
        }
    }

    pub(super) fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.objects[id.0]
    }

    pub(super) fn new_object(&mut self, kind: ObjectKind) -> ObjectId {
        self.objects.push(Object { kind, fields: Default::default(), is_open: false, is_sparse: false });
        ObjectId(self.objects.len() - 1)
    }

    pub(super) fn allocate(&mut self, kind: ObjectKind) -> Value {
        Value::Object(self.new_object(kind))
    }

    pub(super) fn allocate_array(&mut self, items: Vec<Value>) -> Value {
        if self.consume_fuel(items.len()) { self.allocate(ObjectKind::Array(items)) } else { Value::Unknown }
    }

    pub(super) fn allocate_string(&mut self, text: String) -> Value {
        if self.consume_fuel(text.len() / 16) { Value::String(text.into()) } else { Value::Unknown }
    }

    pub(super) fn new_scope(&mut self, variables: Vec<(Atom, Value)>, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope::Local { variables, parent });
        ScopeId(self.scopes.len() - 1)
    }

    /// Subtracts `amount` from the frame's fuel and the total fuel. Returns false once the frame's fuel is exhausted.
    pub(super) fn consume_fuel(&mut self, amount: usize) -> bool {
        self.remaining_fuel = self.remaining_fuel.saturating_sub(amount);
        self.frame.fuel = self.frame.fuel.saturating_sub(amount).min(self.remaining_fuel);
        self.frame.fuel > 0
    }

    /// Runs `operation` one recursion level deeper, or returns `fallback` if the fuel or `MAX_DEPTH` is exhausted.
    pub(super) fn with_depth_limit<T>(&mut self, fallback: T, operation: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH {
            self.frame.fuel = 0;
        }
        if !self.consume_fuel(1) {
            return fallback;
        }
        self.depth += 1;
        let result = operation(self);
        self.depth -= 1;
        result
    }

    /// Runs `operation` in a new frame with `STEP_FUEL`. The flag is false if that fuel was exhausted.
    pub(super) fn run_isolated<T>(&mut self, is_eager: bool, operation: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let fuel = if self.is_library_mode { TOTAL_FUEL / 2 } else { STEP_FUEL };
        let outer_frame = std::mem::replace(&mut self.frame, Frame { fuel, is_uncertain: false, is_eager });
        let result = operation(self);
        let has_finished = self.frame.fuel > 0;
        self.frame = outer_frame;
        (result, has_finished)
    }

    /// Runs `operation` as code that may not execute, so its writes become `Unknown`.
    pub(super) fn run_conditionally<T>(&mut self, operation: impl FnOnce(&mut Self) -> T) -> T {
        let was_uncertain = std::mem::replace(&mut self.frame.is_uncertain, true);
        let result = operation(self);
        self.frame.is_uncertain = was_uncertain;
        result
    }
}
