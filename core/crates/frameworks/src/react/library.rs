//! The library types that the evaluator cannot read from declarations.

use storybook_interpreter::Import;
use storybook_typescript::{
    DeclarationSpace, FunctionBody, LazyType, Member, ObjectSource, Scope, Signature, SourceFile, Structure, Symbol,
    Type, TypeEvaluator,
};
use swc_ecma_ast::{self as ast, Expr, Stmt};

/// Packages whose functions are modeled, because their declarations lose default variants or need not be installed.
const BUILT_IN_PACKAGES: [&str; 5] =
    ["prop-types", "class-variance-authority", "class-variance-authority/types", "cva", "tailwind-variants"];

pub fn is_built_in_package(specifier: &str) -> bool {
    BUILT_IN_PACKAGES.contains(&specifier)
}

pub fn is_react_file(file: &SourceFile) -> bool {
    file.path.contains("/@types/react/")
}

/// The type of a component or a recipe that accepts `props`.
pub fn create_component_type(evaluator: &mut TypeEvaluator<'_>, props: LazyType) -> Type {
    evaluator.create_function(Signature::Component(props))
}

/// The type `JSX.{name}` of the React version that `file` uses.
pub fn evaluate_jsx_type<'a>(evaluator: &mut TypeEvaluator<'a>, file: &'a SourceFile, name: &str) -> Option<Type> {
    let react = evaluator.resolve_import(
        file,
        &Import { specifier: "react".into(), name: None },
        DeclarationSpace::Namespace,
    )?;
    let namespace = evaluator.resolve_name(Scope::from_file(react.file()?), &"JSX".into(), DeclarationSpace::Namespace);
    let symbol = evaluator.resolve_qualified_name(&namespace, name, DeclarationSpace::Type)?;
    Some(evaluator.instantiate_type(&symbol, &[]))
}

/// The attributes of the element whose name is the literal `tag`.
pub fn get_element_props<'a>(evaluator: &mut TypeEvaluator<'a>, file: &'a SourceFile, tag: Type) -> Option<Type> {
    let elements = evaluate_jsx_type(evaluator, file, "IntrinsicElements")?;
    evaluator.evaluate_indexed_access(elements, tag)
}

pub fn evaluate_library_type<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    symbol: &Symbol<'a>,
    type_arguments: &[LazyType],
) -> Option<Type> {
    match (symbol, type_arguments) {
        (Symbol::External { package, path }, _) if package.starts_with("@ark-ui/") => {
            evaluate_ark_type(evaluator, path, type_arguments)
        }
        (Symbol::Declared(scope, name), &[component])
            if matches!(name.as_str(), "ComponentProps" | "ComponentPropsWithRef") && is_react_file(scope.file()) =>
        {
            get_function_props(evaluator, component)
        }
        _ => None,
    }
}

/// React's `ComponentProps` tests the return type, which is unresolved for most functions that do not declare one.
fn get_function_props(evaluator: &mut TypeEvaluator<'_>, component: LazyType) -> Option<Type> {
    let component = evaluator.force_type(component);
    let signature = evaluator.get_structure(component).call_signatures.last()?.clone();
    let signature = evaluator.get_base_signature(&signature);
    let parameters = evaluator.list_parameters(&signature);
    evaluator.get_element_type(&parameters, 0)
}

/// Ark's helper types, so that a component built on Ark has its own props even if Ark is not installed.
fn evaluate_ark_type(evaluator: &mut TypeEvaluator<'_>, name: &str, type_arguments: &[LazyType]) -> Option<Type> {
    let first_argument = evaluator.force_type(*type_arguments.first()?);
    let (base, overrides) = match name {
        "Assign" => (first_argument, evaluator.force_type(*type_arguments.get(1)?)),
        "HTMLArkProps" => {
            let members =
                [("asChild".into(), Member::new(evaluator.store_type(Type::BOOLEAN), true))].into_iter().collect();
            let overrides = evaluator.create_structure_type(Structure { members, ..Structure::default() });
            (get_element_props(evaluator, super::fallback::get_fallback_file()?, first_argument)?, overrides)
        }
        _ => return None,
    };
    let [base, overridden_keys] =
        [base, evaluator.evaluate_keyof(overrides)].map(|r#type| evaluator.store_type(r#type));
    let inherited = evaluator.create_object(ObjectSource::Omit(base, overridden_keys));
    Some(evaluator.create_intersection(&[overrides, inherited]))
}

/// `JSX.Element` if any result of `body` is JSX.
pub fn infer_return_type<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    body: FunctionBody<'a>,
    scope: Scope<'a>,
) -> Option<Type> {
    if let Some(call) = find_returned_expr(&body).filter(|expr| is_typed_forward_ref(expr)) {
        return Some(evaluator.evaluate_expr(call, scope, false));
    }
    let is_markup = match body {
        FunctionBody::Statements(statements) => statements.iter().any(returns_markup),
        FunctionBody::Expr(expr) => is_markup(expr),
    };
    is_markup.then(|| evaluate_jsx_type(evaluator, scope.file(), "Element")).flatten()
}

/// The result of a function whose only top-level statement with control flow is its last `return`.
fn find_returned_expr<'a>(body: &FunctionBody<'a>) -> Option<&'a Expr> {
    match *body {
        FunctionBody::Expr(expr) => Some(expr.unwrap_parens()),
        FunctionBody::Statements([others @ .., Stmt::Return(result)]) => {
            let is_linear = |other: &Stmt| matches!(other, Stmt::Expr(_) | Stmt::Decl(ast::Decl::Var(_)));
            result.arg.as_deref().filter(|_| others.iter().all(is_linear)).map(Expr::unwrap_parens)
        }
        FunctionBody::Statements(_) => None,
    }
}

/// Whether `expr` is `forwardRef<Element, Props>(…)`, whose type does not depend on the function's local variables.
fn is_typed_forward_ref(expr: &Expr) -> bool {
    let Expr::Call(ast::CallExpr { callee: ast::Callee::Expr(callee), type_args: Some(type_arguments), .. }) = expr
    else {
        return false;
    };
    let is_member = callee.as_member().is_some_and(|member| member.prop.is_ident_with("forwardRef"));
    type_arguments.params.len() == 2 && (is_member || callee.is_ident_ref_to("forwardRef"))
}

fn is_markup(expr: &Expr) -> bool {
    match expr.unwrap_parens() {
        Expr::JSXElement(_) | Expr::JSXFragment(_) => true,
        Expr::Cond(conditional) => is_markup(&conditional.cons) || is_markup(&conditional.alt),
        Expr::Bin(binary) => binary.op.may_short_circuit() && is_markup(&binary.right),
        _ => false,
    }
}

fn returns_markup(statement: &Stmt) -> bool {
    match statement {
        Stmt::Return(ast::ReturnStmt { arg: Some(result), .. }) => is_markup(result),
        Stmt::Block(block) => block.stmts.iter().any(returns_markup),
        Stmt::If(branch) => returns_markup(&branch.cons) || branch.alt.as_deref().is_some_and(returns_markup),
        Stmt::Switch(switch) => switch.cases.iter().flat_map(|case| &case.cons).any(returns_markup),
        _ => false,
    }
}
