//! Reads the doc comment and the destructured props of the function that implements a component.

use indexmap::IndexMap;
use storybook_syntax::{collapse_whitespace, strip_parens_and_assertions};
use storybook_typescript::{
    Declaration, DeclarationSpace, LazyType, Scope, Symbol, Thunk, TypeEvaluator, split_dotted_name, split_entity_name,
};
use swc_ecma_ast::{self as ast, Expr};

#[derive(Clone, Copy)]
pub enum FunctionNode<'a> {
    Function(&'a ast::Function),
    Arrow(&'a ast::ArrowExpr),
}

#[derive(Default)]
pub struct Implementation<'a> {
    pub comment: &'a str,
    /// The props that the function destructures, each with the source text of its default value.
    pub destructured_props: IndexMap<&'a str, Option<String>>,
    /// `None` if only a declaration of the function was found.
    pub function: Option<(FunctionNode<'a>, Scope<'a>)>,
    /// The package that declares the component, followed by the path in it. Empty for the project's own component.
    pub package_path: String,
}

/// Formats a default value. A constant with a literal value is replaced by that literal.
pub fn format_default_value<'a>(evaluator: &mut TypeEvaluator<'a>, expr: &'a Expr, scope: Scope<'a>) -> String {
    match evaluator.evaluate_constant(strip_parens_and_assertions(expr), scope) {
        literal if evaluator.get_literal_value(literal).is_some() => evaluator.format_type(literal),
        _ => collapse_whitespace(scope.file().get_source_text(expr)),
    }
}

/// The patterns of the statements in `body` of the form `const { size = "md" } = props`, where `props` is `parameter`.
fn find_props_patterns<'a>(parameter: &'a ast::Pat, body: &'a [ast::Stmt]) -> impl Iterator<Item = &'a ast::Pat> {
    let variables = body.iter().filter_map(|statement| statement.as_decl()?.as_var()).flat_map(|list| &list.decls);
    variables.filter_map(move |variable| {
        let initializer = strip_parens_and_assertions(variable.init.as_deref()?).as_ident()?;
        (initializer.sym == parameter.as_ident()?.sym).then_some(&variable.name)
    })
}

impl<'a> Implementation<'a> {
    /// Follows aliases and wrapper calls from `component` to its function.
    pub fn find(evaluator: &mut TypeEvaluator<'a>, component: LazyType) -> Self {
        let mut implementation = Self::default();
        match evaluator.get_thunk(component).clone() {
            Thunk::Value(symbol) => implementation.visit_symbol(evaluator, &symbol),
            Thunk::Expr(expr, scope, _) => implementation.visit_expr(evaluator, expr.0, scope),
            Thunk::Annotation(node, scope) if let ast::TsType::TsTypeQuery(query) = node.0 => {
                let path = query.expr_name.as_ts_entity_name().map(split_entity_name).unwrap_or_default();
                implementation.visit_path(evaluator, &path, scope);
            }
            _ => {}
        }
        implementation
    }

    pub fn get_default(&self, prop_name: &str) -> Option<&str> {
        self.destructured_props.get(prop_name)?.as_deref()
    }

    fn visit_path(&mut self, evaluator: &mut TypeEvaluator<'a>, path: &[&str], scope: Scope<'a>) {
        if let Some(symbol) = evaluator.resolve_path(scope, path, DeclarationSpace::Value) {
            self.visit_symbol(evaluator, &symbol);
        }
    }

    fn visit_symbol(&mut self, evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) {
        if let Symbol::External { package, .. } = symbol {
            self.package_path = package.to_string();
        }
        let Symbol::Declared(scope, name) = symbol else { return };
        if let Some((_, package_path)) = scope.file().path.rsplit_once("/node_modules/") {
            self.package_path = package_path.to_owned();
        }
        if self.comment.is_empty() {
            self.comment = scope.file().get_doc_comment(name);
        }
        for declaration in symbol.find_declarations() {
            match declaration {
                Declaration::Function(function) => self.visit_function(evaluator, function, *scope),
                Declaration::Variable(ast::VarDeclarator { init: Some(init), name: ast::Pat::Ident(_), .. }) => {
                    self.visit_expr(evaluator, init, *scope)
                }
                Declaration::Expr(expr) => self.visit_expr(evaluator, expr, *scope),
                _ => {}
            }
        }
    }

    fn visit_expr(&mut self, evaluator: &mut TypeEvaluator<'a>, expr: &'a Expr, scope: Scope<'a>) {
        evaluator.run_nested((), |evaluator| match strip_parens_and_assertions(expr) {
            Expr::Fn(function) => self.visit_function(evaluator, &function.function, scope),
            Expr::Arrow(arrow) => {
                self.function = Some((FunctionNode::Arrow(arrow), scope));
                let body = match &*arrow.body {
                    ast::ArrowFunctionBody::FunctionBody(body) => body.stmts.as_slice(),
                    _ => &[],
                };
                if let Some(parameter) = arrow.params.first() {
                    self.visit_props_parameter(evaluator, parameter, body, scope);
                }
            }
            Expr::Call(call) => {
                if let Some(wrapped) = call.args.first() {
                    self.visit_expr(evaluator, &wrapped.expr, scope);
                }
            }
            reference => self.visit_path(evaluator, &split_dotted_name(reference).unwrap_or_default(), scope),
        });
    }

    fn visit_function(&mut self, evaluator: &mut TypeEvaluator<'a>, function: &'a ast::Function, scope: Scope<'a>) {
        if function.body.is_some() {
            self.function = Some((FunctionNode::Function(function), scope));
        }
        let Some(parameter) = function.params.first() else { return };
        let body = function.body.as_ref().map_or(&[][..], |body| &body.stmts);
        self.visit_props_parameter(evaluator, &parameter.pat, body, scope);
    }

    fn visit_props_parameter(
        &mut self,
        evaluator: &mut TypeEvaluator<'a>,
        parameter: &'a ast::Pat,
        body: &'a [ast::Stmt],
        scope: Scope<'a>,
    ) {
        let parameter = parameter.as_assign().map_or(parameter, |assignment| &assignment.left);
        let patterns = std::iter::once(parameter).chain(find_props_patterns(parameter, body));
        for property in patterns.filter_map(ast::Pat::as_object).flat_map(|pattern| &pattern.props) {
            let (name, default) = match property {
                ast::ObjectPatProp::Assign(shorthand) => (shorthand.key.sym.as_str(), shorthand.value.as_deref()),
                ast::ObjectPatProp::KeyValue(pair) if !pair.key.is_computed() => (
                    scope.file().get_source_text(&pair.key).trim_matches(['"', '\'']),
                    pair.value.as_assign().map(|assignment| &*assignment.right),
                ),
                _ => continue,
            };
            let default = default.map(|default| format_default_value(evaluator, default, scope));
            self.destructured_props.insert(name, default);
        }
    }
}
