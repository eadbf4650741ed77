//! Variable bindings in local scopes and at module level. A top-level step runs only when a name that it writes is
//! read.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::builtins::{get_global, get_library_global};
use super::heap::{ObjectKind, Pending, Scope, ScopeId, Slot, Value};
use super::interpreter::{Interpreter, ModuleId};
use super::ir::{Atom, Expr, Stmt};
use super::lower::{Export, Import};
use super::module::{Module, StepId};
use super::writes::for_each_written_name;

/// The evaluation state of one module.
pub(super) struct ModuleInstance {
    pub module: Arc<Module>,
    pub scope: ScopeId,
    namespace: Value,
    /// The successive values of each name, each with the first step that observes it.
    history: FxHashMap<Atom, Vec<(StepId, Value)>>,
    started_steps: FxHashSet<StepId>,
    /// For each name that was accessed, the number of its writer steps that reads have already advanced past.
    writer_cursors: FxHashMap<Atom, usize>,
    /// The running step, or `StepId::AFTER_ALL` if no step of this module is running.
    current_step: StepId,
}

impl Interpreter<'_> {
    pub fn instantiate(&mut self, module: &Arc<Module>) -> ModuleId {
        if let Some(&id) = self.instance_by_key.get(&module.key) {
            return id;
        }
        let id = ModuleId(self.instances.len());
        self.scopes.push(Scope::Module(id));
        let mut history = FxHashMap::default();
        let namespace = match &module.factory_params {
            None => self.allocate(ObjectKind::Namespace(id)),
            Some(params) => {
                let (module_object, exports) = (self.new_object(ObjectKind::Plain), self.allocate(ObjectKind::Plain));
                self.object_mut(module_object).fields.insert("exports".into(), Slot::Value(exports.clone()));
                let values = [Value::Object(module_object), exports, self.allocate(ObjectKind::Require(id))];
                history.extend(params.iter().cloned().zip(values.map(|value| vec![(StepId::FIRST, value)])));
                Value::Object(module_object)
            }
        };
        self.instances.push(ModuleInstance {
            module: module.clone(),
            scope: ScopeId(self.scopes.len() - 1),
            namespace,
            history,
            started_steps: FxHashSet::default(),
            writer_cursors: FxHashMap::default(),
            current_step: StepId::AFTER_ALL,
        });
        self.instance_by_key.insert(module.key.clone(), id);
        id
    }

    /// Returns the module's exports as one object.
    pub fn get_namespace(&mut self, id: ModuleId) -> Value {
        let ModuleInstance { module, namespace, .. } = &self.instances[id.0];
        let (module, namespace) = (module.clone(), namespace.clone());
        let Some(params) = &module.factory_params else { return namespace };
        params.iter().take(2).for_each(|name| self.schedule_writers(id, name));
        self.run_pending_mutations(id);
        self.get_field(&namespace, "exports")
    }

    /// Runs, in source order, the steps that write to any object that is assigned one of `members`. Story files need
    /// this order because a story can copy fields from an earlier story.
    pub fn run_member_writes(&mut self, id: ModuleId, members: &[&str]) {
        let module = self.instances[id.0].module.clone();
        for step in module.list_matching_steps(|text| members.iter().any(|member| text.contains(&format!(".{member}"))))
        {
            if let Stmt::Expr(Expr::Assign(parts)) = step
                && let super::ir::Pattern::Member(member) = &parts.0
                && member.key.as_string().is_some_and(|key| members.contains(&key.as_str()))
            {
                for_each_written_name(step, &mut |name| self.schedule_writers(id, name));
            }
        }
        self.run_pending_mutations(id);
    }

    pub(super) fn resolve_import(&mut self, from: ModuleId, specifier: &Atom, name: Option<&Atom>) -> Value {
        let Some(module) = self.linker.link(&self.instances[from.0].module, specifier) else {
            return Value::Unknown;
        };
        let id = self.instantiate(&module);
        let namespace = self.get_namespace(id);
        // The default import of a CommonJS module is `module.exports`, unless it was compiled from an ES module.
        let is_whole_module = |this: &mut Self, name: &Atom| {
            name == "default" && module.is_commonjs() && this.get_own_field(&namespace, name).is_none()
        };
        match name {
            Some(name) if !is_whole_module(self, name) => self.get_field(&namespace, name),
            _ => namespace,
        }
    }

    pub(super) fn defer_import(&mut self, from: ModuleId, import: &Import) -> Value {
        let Import { specifier, name } = import.clone();
        self.allocate(ObjectKind::Pending(Pending::Import { from, specifier, name }))
    }

    pub(super) fn resolve_export(&mut self, id: ModuleId, name: &Atom) -> Value {
        let module = self.instances[id.0].module.clone();
        match module.exports.get(name) {
            Some(Export::Local(local)) => self.read_top_level(id, local),
            Some(Export::From(import)) => self.defer_import(id, import),
            None if name == "default" => Value::Undefined,
            None => self.with_depth_limit(Value::Unknown, |this| {
                let mut fallback = Value::Undefined;
                for specifier in &module.star_exports {
                    match this.resolve_import(id, specifier, Some(name)) {
                        Value::Undefined => {}
                        Value::Unknown => fallback = Value::Unknown,
                        value => return value,
                    }
                }
                fallback
            }),
        }
    }

    /// Returns the module's own export names, and whether it also has an `export *`.
    pub(super) fn get_export_names(&self, id: ModuleId) -> (Vec<Atom>, bool) {
        let module = &self.instances[id.0].module;
        (module.exports.keys().cloned().collect(), !module.star_exports.is_empty())
    }

    pub(super) fn get_enclosing_module(&self, mut scope: ScopeId) -> ModuleId {
        loop {
            match self.scopes[scope.0] {
                Scope::Module(id) => return id,
                Scope::Local { parent, .. } => scope = parent,
            }
        }
    }

    /// Returns the local variable `name`, or as `Err` the enclosing module if no local scope declares it.
    pub(super) fn find_local_mut(&mut self, mut scope: ScopeId, name: &Atom) -> Result<&mut Value, ModuleId> {
        let index = loop {
            match &self.scopes[scope.0] {
                Scope::Module(id) => return Err(*id),
                Scope::Local { variables, parent } => {
                    match variables.iter().rposition(|(variable_name, _)| variable_name == name) {
                        Some(index) => break index,
                        None => scope = *parent,
                    }
                }
            }
        };
        match &mut self.scopes[scope.0] {
            Scope::Local { variables, .. } => Ok(&mut variables[index].1),
            Scope::Module(id) => Err(*id),
        }
    }

    pub(super) fn lookup(&mut self, scope: ScopeId, name: &Atom) -> Value {
        match self.find_local_mut(scope, name) {
            Ok(value) => value.clone(),
            Err(module) => self.read_top_level(module, name),
        }
    }

    /// Like `lookup`, for a callee. An import cannot be reassigned, so the search for its writer steps is skipped.
    pub(super) fn lookup_callee(&mut self, scope: ScopeId, name: &Atom) -> Value {
        let module = self.find_local_mut(scope, name).err();
        module.and_then(|id| self.get_import_binding(id, name)).unwrap_or_else(|| self.lookup(scope, name))
    }

    fn get_import_binding(&mut self, id: ModuleId, name: &Atom) -> Option<Value> {
        let module = self.instances[id.0].module.clone();
        let import = module.imports.get(name)?;
        if !self.instances[id.0].history.contains_key(name) {
            let value = self.defer_import(id, import);
            self.instances[id.0].history.insert(name.clone(), vec![(StepId::FIRST, value)]);
        }
        Some(self.instances[id.0].history.get(name)?.first()?.1.clone())
    }

    pub(super) fn declare_variable(&mut self, scope: ScopeId, name: &Atom, value: Value) {
        match &mut self.scopes[scope.0] {
            Scope::Local { variables, .. } => variables.push((name.clone(), value)),
            Scope::Module(_) => self.assign_variable(scope, name, value),
        }
    }

    pub(super) fn assign_variable(&mut self, scope: ScopeId, name: &Atom, value: Value) {
        let value = if self.frame.is_uncertain { Value::Unknown } else { value };
        match self.find_local_mut(scope, name) {
            Ok(variable) => *variable = value,
            Err(module) => {
                if let Value::Object(id) = value {
                    self.defining_names.entry(id).or_insert_with(|| (module, name.clone()));
                }
                let instance = &mut self.instances[module.0];
                let history = instance.history.entry(name.clone()).or_default();
                match history.binary_search_by_key(&instance.current_step, |(step, _)| *step) {
                    Ok(index) => history[index].1 = value,
                    Err(index) => history.insert(index, (instance.current_step, value)),
                }
            }
        }
    }

    /// Returns the value of a module-level name at the current step, after running the earlier steps that write it.
    fn read_top_level(&mut self, id: ModuleId, name: &Atom) -> Value {
        let ModuleInstance { module, current_step, .. } = &self.instances[id.0];
        let (module, current_step) = (module.clone(), *current_step);
        let Some(writers) = module.get_writers(name) else {
            if let Some(global) = get_library_global(name).filter(|_| self.is_library_mode) {
                return global;
            }
            return if name == "require" { self.allocate(ObjectKind::Require(id)) } else { get_global(name) };
        };
        self.get_import_binding(id, name);

        self.schedule_writers(id, name);
        if current_step == StepId::AFTER_ALL {
            self.run_pending_mutations(id);
        }
        while let Some(cursor) = self.instances[id.0].writer_cursors.get_mut(name)
            && let Some(&step) = writers.get(*cursor).filter(|&&step| step < current_step)
        {
            *cursor += 1;
            self.run_step(id, step);
        }
        let history = self.instances[id.0].history.get(name).map_or(&[][..], Vec::as_slice);
        match history[..history.partition_point(|(step, _)| *step <= current_step)].last() {
            Some((_, value)) => value.clone(),
            // No evaluated step has assigned the name, but a function that was not analyzed may have.
            None if writers.is_empty() || writers[0] < current_step => Value::Unknown,
            None => Value::Undefined,
        }
    }

    /// On the first access to `name`, adds its writer steps to `pending_mutations`.
    fn schedule_writers(&mut self, id: ModuleId, name: &Atom) {
        let instance = &mut self.instances[id.0];
        if !instance.writer_cursors.contains_key(name) {
            instance.writer_cursors.insert(name.clone(), 0);
            self.pending_mutations
                .extend(instance.module.get_writers(name).unwrap_or_default().iter().map(|&step| (id, step)));
        }
    }

    fn run_pending_mutations(&mut self, id: ModuleId) {
        while self.instances[id.0].current_step == StepId::AFTER_ALL
            && let Some(&(_, step)) = self.pending_mutations.range((id, StepId::FIRST)..=(id, StepId::AFTER_ALL)).next()
        {
            self.pending_mutations.remove(&(id, step));
            self.run_step(id, step);
        }
    }

    fn run_step(&mut self, id: ModuleId, step_id: StepId) {
        let instance = &mut self.instances[id.0];
        if !instance.started_steps.insert(step_id) {
            return;
        }
        let (module, scope) = (instance.module.clone(), instance.scope);
        let outer_step = std::mem::replace(&mut instance.current_step, step_id);
        let step = module.get_step(step_id);
        if let Stmt::Expr(Expr::Assign(parts)) = step {
            parts.0.for_each_root_name(&mut |name| self.schedule_writers(id, name));
        }
        let (_, has_finished) = self.run_isolated(false, |this| this.execute_statement(step, scope));
        if !has_finished {
            // The step ran out of fuel, so every name that it writes may be partially updated.
            self.run_conditionally(|this| {
                for_each_written_name(step, &mut |name| this.assign_variable(scope, name, Value::Unknown))
            });
        }
        self.instances[id.0].current_step = outer_step;
    }
}
