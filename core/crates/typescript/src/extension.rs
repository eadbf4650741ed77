//! The interface through which a framework adds its library types and calls to the evaluator.

use swc_ecma_ast as ast;

use super::{FunctionBody, LazyType, Scope, SourceFile, Symbol, Type, TypeEvaluator};

/// A call expression or a tagged template, with its arguments not yet evaluated.
pub struct Call<'a> {
    pub callee: &'a ast::Expr,
    /// `["a", "b"]` for `a.b()`. Empty if `callee` is not a dotted name.
    pub callee_path: Vec<&'a str>,
    pub type_arguments: Vec<LazyType>,
    /// The types of `argument_nodes`, with literal types preserved.
    pub arguments: Vec<LazyType>,
    pub argument_nodes: &'a [ast::ExprOrSpread],
    pub scope: Scope<'a>,
}

/// Supplies what is particular to a framework and its libraries.
pub trait TypeExtension {
    /// Whether imports of `specifier` resolve to `Symbol::External` without loading a file.
    fn is_built_in_package(&self, specifier: &str) -> bool;

    /// The declarations to use if `specifier` is not installed.
    fn get_fallback_module(&self, specifier: &str) -> Option<&'static SourceFile>;

    /// Whether `file` is a result of `get_fallback_module`.
    fn is_fallback_file(&self, file: &SourceFile) -> bool;

    /// For a namespace that needs no import: the specifier of its module, and its export name unless it is the module.
    fn locate_global_namespace(&self, name: &str) -> Option<(&'static str, Option<&'static str>)>;

    /// Whether `file` declares the framework's own types.
    fn is_framework_file(&self, file: &SourceFile) -> bool;

    /// Evaluates a reference to `symbol`. With `None`, the evaluator uses the symbol's declaration.
    fn evaluate_type<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
        type_arguments: &[LazyType],
    ) -> Option<Type>;

    /// Evaluates the result of `call`, or returns `None` if it is unresolved. An implementation delegates the calls
    /// that it does not recognize to [`TypeEvaluator::evaluate_declared_call`].
    fn evaluate_call<'a>(&self, evaluator: &mut TypeEvaluator<'a>, call: &Call<'a>) -> Option<Type>;

    /// The return type of a function that declares none, if `body` returns markup.
    fn infer_return_type<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        body: FunctionBody<'a>,
        scope: Scope<'a>,
    ) -> Option<Type>;
}
