//! Evaluates the calls of a JSX runtime that a chunk imports by minified names, as in a Vite build of Storybook 7.

use super::heap::{ObjectKind, ScopeId, Value};
use super::interpreter::{Interpreter, ModuleId};
use super::ir::{Atom, Call, Expr};

/// A runtime that is part of a chunk with other code.
pub(super) struct JsxRuntime {
    specifier: Atom,
    /// The local name of `Fragment`.
    fragment_name: Option<Atom>,
}

/// A bundler gives this name to a chunk that has only the runtime.
fn is_runtime_chunk(specifier: &str) -> bool {
    specifier.contains("/jsx-runtime-")
}

impl Interpreter<'_> {
    /// Identifies the runtime from `root`, which is known to create the root element of a compiled MDX page.
    pub fn infer_jsx_runtime(&mut self, module: ModuleId, root: &Expr) {
        let Expr::Call(call) = root else { return };
        let (Expr::Identifier(callee), [tag, props]) = (&call.callee, &call.args[..]) else { return };
        let Some(import) = self.instances[module.0].module.get_import(callee) else { return };
        // A page with several blocks is a fragment.
        let is_fragment = matches!(props.value.find_field("children"), Some(Expr::Array(_)));
        let fragment_name = match &tag.value {
            Expr::Identifier(name) if is_fragment => Some(name.clone()),
            _ => None,
        };
        self.jsx_runtime = Some(JsxRuntime { specifier: import.specifier.clone(), fragment_name });
    }

    /// Returns `None` unless `call` creates an element.
    pub(super) fn evaluate_runtime_call(&mut self, call: &Call, scope: ScopeId) -> Option<Value> {
        let ([tag, props] | [tag, props, _]) = &call.args[..] else { return None };
        let specifier = self.find_import_specifier(&call.callee, scope)?;
        let inferred_runtime = self.jsx_runtime.as_ref().filter(|runtime| runtime.specifier == specifier);
        if matches!(props.value, Expr::Number(_)) || !(inferred_runtime.is_some() || is_runtime_chunk(&specifier)) {
            return None;
        }
        let fragment_name = inferred_runtime.and_then(|runtime| runtime.fragment_name.as_ref());
        let is_fragment = matches!(&tag.value, Expr::Identifier(name) if Some(name) == fragment_name)
            || self.find_import_specifier(&tag.value, scope).is_some_and(|specifier| is_runtime_chunk(&specifier));
        let label = if is_fragment { Some("Fragment".into()) } else { tag.value.trailing_name().cloned() };
        let tag = self.evaluate_expr(&tag.value, scope);
        // The chunk may also have a bundler's helpers, whose first argument is an object.
        if matches!(self.get_kind(&tag), Some(ObjectKind::Plain)) {
            return None;
        }
        let props = self.evaluate_expr(&props.value, scope);
        Some(self.allocate(ObjectKind::Element { tag, label, props }))
    }

    fn find_import_specifier(&mut self, expr: &Expr, scope: ScopeId) -> Option<Atom> {
        let Expr::Identifier(name) = expr else { return None };
        let module = self.find_local_mut(scope, name).err()?;
        Some(self.instances[module.0].module.get_import(name)?.specifier.clone())
    }
}
