//! Function calls: evaluated immediately inside a function, and deferred at module level.

use std::sync::Arc;

use super::expressions::BindingMode;
use super::heap::{Invocation, ObjectKind, Pending, ScopeId, Value};
use super::interpreter::Interpreter;
use super::ir::{Call, Expr, Function, ListItem};
use super::statements::Completion;

const IDENTITY_FUNCTIONS: [&str; 5] =
    ["defineConfig", "definePreset", "defineSemanticTokens", "defineThemingConfig", "defineTokens"];

impl Interpreter<'_> {
    pub(super) fn evaluate_call(&mut self, call: &Call, scope: ScopeId) -> Value {
        if let Some(element) = self.evaluate_runtime_call(call, scope) {
            return element;
        }
        let (target, method) = match call.callee.last_operand() {
            Expr::Member(member) => {
                let receiver = self.evaluate_expr(&member.object, scope);
                let Some(method) = self.evaluate_key(&member.key, scope) else { return Value::Unknown };
                (receiver, Some(method))
            }
            _ if let Expr::Identifier(name) = &call.callee => (self.lookup_callee(scope, name), None),
            _ => (self.evaluate_expr(&call.callee, scope), None),
        };
        if call.is_optional && self.force(&target).is_nullish() {
            return Value::Undefined;
        }
        let (args, true) = self.evaluate_list(&call.args, scope) else { return Value::Unknown };
        // These functions return their argument unchanged; they exist only for type inference.
        let is_identity_function = |name: &super::ir::Atom| IDENTITY_FUNCTIONS.contains(&name.as_str());
        if let ([config], true) = (args.as_slice(), call.callee.root_name().is_some_and(is_identity_function)) {
            return config.clone();
        }
        let invocation = Invocation { target, method, args };
        if let Some(result) = self.evaluate_framework_call(&invocation) {
            return result;
        }
        if self.frame.is_eager || self.frame.is_uncertain || self.is_immediate_call(call, &invocation) {
            match self.invoke(invocation) {
                Value::Unknown if !self.frame.is_eager => self.allocate(ObjectKind::Opaque),
                result => result,
            }
        } else {
            self.allocate(ObjectKind::Pending(Pending::Call(invocation)))
        }
    }

    /// Whether a module-level call is evaluated without deferral, because it is cheap or depends on mutable state.
    fn is_immediate_call(&self, call: &Call, invocation: &Invocation) -> bool {
        if matches!(call.callee, Expr::Function(_)) {
            return true;
        }
        match self.get_kind(&invocation.target) {
            Some(
                ObjectKind::Array(_)
                | ObjectKind::Set(_)
                | ObjectKind::Require(_)
                | ObjectKind::Bound { target: Value::Global(_), .. },
            )
            | None => true,
            // The function may read or mutate a variable, so it must run against the current state.
            Some(ObjectKind::Function(..)) if invocation.method.is_none() => {
                let is_variable = |(item, value): (&ListItem, &Value)| {
                    item.value.root_name().is_some()
                        && matches!(self.get_kind(value), Some(ObjectKind::Plain | ObjectKind::Array(_)))
                };
                call.args.is_empty() || call.args.iter().zip(&invocation.args).any(is_variable)
            }
            Some(_) => invocation.method.as_deref() == Some("bind"),
        }
    }

    pub(super) fn invoke(&mut self, Invocation { target, method, args }: Invocation) -> Value {
        let Some(method) = method else { return self.call(&target, Value::Undefined, args) };
        match self.read_field(&target, &method, false) {
            // Even if `Template` is unknown, `Template.bind({})` is a new function with no fields.
            Value::Unknown if method == "bind" => self.call(&Value::Method(method), target, args),
            Value::Unknown if method == "forEach" => self.call(&Value::Method(method), target, args),
            callee => self.call(&callee, target, args),
        }
    }

    pub(super) fn call(&mut self, callee: &Value, this: Value, args: Vec<Value>) -> Value {
        let callee = self.force(callee);
        let result =
            self.with_depth_limit(None, |interpreter| match (&callee, interpreter.get_kind(&callee).cloned()) {
                (Value::Global(path), _) => interpreter.call_global(path, &args),
                (Value::Method(name), _) => interpreter.call_method(name, &this, args),
                (_, Some(ObjectKind::Function(function, scope))) => {
                    Some(interpreter.call_function(&function, scope, &callee, this, args))
                }
                (_, Some(ObjectKind::Require(module))) => interpreter.call_require(module, &args),
                (_, Some(ObjectKind::Bound { target, this, args: bound_args })) => {
                    Some(interpreter.call(&target, this, bound_args.into_iter().chain(args).collect()))
                }
                _ => None,
            });
        result.unwrap_or(Value::Unknown)
    }

    fn call_function(
        &mut self,
        function: &Arc<Function>,
        closure_scope: ScopeId,
        callee: &Value,
        this: Value,
        args: Vec<Value>,
    ) -> Value {
        if function.is_async_or_generator {
            return Value::Unknown;
        }
        // Recursion over an unknown value has no known end. The enclosing call has already applied its effects.
        let has_unknown_arg = self.is_library_mode && args.iter().any(|arg| self.is_unknown(arg));
        if has_unknown_arg && self.frame.is_uncertain && self.unknown_calls.contains(callee) {
            return Value::Unknown;
        }
        let outer_call_count = self.unknown_calls.len();
        self.unknown_calls.extend(has_unknown_arg.then(|| callee.clone()));
        let body = function.body();
        let mut variables: Vec<_> = body.vars.iter().map(|name| (name.clone(), Value::Undefined)).collect();
        // A function declaration is also a variable of the outer scope, which compiler helpers reassign to replace
        // themselves.
        if let Some(name) = function.name.as_ref().filter(|name| !body.vars.contains(name))
            && !self.is_bound_to(closure_scope, name, callee)
        {
            variables.push((name.clone(), callee.clone()));
        }
        if !function.is_arrow {
            variables.extend([("this".into(), this), ("arguments".into(), self.allocate_array(args.clone()))]);
        }
        let scope = self.new_scope(variables, closure_scope);
        let caller_frame = self.frame;
        self.frame.is_eager = true;
        self.bind_elements(&function.params, Some(&args), scope, BindingMode::Declare);
        let result = match self.execute_statements(&body.statements, scope) {
            Completion::Return(value) => value,
            _ if self.frame.is_uncertain => Value::Unknown,
            _ => Value::Undefined,
        };
        self.unknown_calls.truncate(outer_call_count);
        (self.frame.is_eager, self.frame.is_uncertain) = (caller_frame.is_eager, caller_frame.is_uncertain);
        result
    }

    fn is_unknown(&self, value: &Value) -> bool {
        *value == Value::Unknown || matches!(self.get_kind(value), Some(ObjectKind::Opaque))
    }

    fn is_bound_to(&mut self, scope: ScopeId, name: &super::ir::Atom, function: &Value) -> bool {
        self.lookup(scope, name) == *function
    }

    pub(super) fn evaluate_new(&mut self, call: &Call, scope: ScopeId) -> Option<Value> {
        if self.is_library_mode {
            let (constructor, (args, is_complete)) =
                (self.evaluate_expr(&call.callee, scope), self.evaluate_list(&call.args, scope));
            return match &constructor {
                _ if !is_complete => None,
                Value::Global(path) => self.call_global(path, &args),
                _ => self.construct(&constructor, args),
            };
        }
        let Expr::Identifier(name) = &call.callee else { return Some(self.allocate(ObjectKind::Opaque)) };
        match self.lookup(scope, name) {
            Value::Global(path) => {
                let (args, true) = self.evaluate_list(&call.args, scope) else { return None };
                self.call_global(&path, &args)
            }
            _ => Some(self.allocate(ObjectKind::Opaque)),
        }
    }
}
