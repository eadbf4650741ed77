//! The calls that create components: `forwardRef`, `memo`, `styled`, and higher-order components.

use storybook_typescript::{Call, DeclarationSpace, Scope, Structure, Symbol, Thunk, Type, TypeEvaluator};
use swc_ecma_ast::{self as ast, Expr};

use super::library::create_component_type;
use super::overloads::{add_unresolved_base, get_props_type};
use super::{prop_types, recipes};

/// Packages whose `forwardRef`, `memo`, `observer` and `Component` add no props. The empty name is the global scope.
const TRANSPARENT_PACKAGES: [&str; 5] = ["", "preact", "preact/compat", "mobx-react", "mobx-react-lite"];

/// Whether `path` is imported from a module that is neither loaded nor in `TRANSPARENT_PACKAGES`.
pub fn is_unresolved_import<'a>(evaluator: &mut TypeEvaluator<'a>, path: &[&str], scope: Scope<'a>) -> bool {
    match evaluator.resolve_path(scope, path, DeclarationSpace::Value) {
        Some(Symbol::External { package, .. }) => !TRANSPARENT_PACKAGES.contains(&package.as_str()),
        _ => false,
    }
}

fn create_open_component(evaluator: &mut TypeEvaluator<'_>, props: Type, factory_name: &str) -> Type {
    let props = add_unresolved_base(evaluator, props, factory_name);
    let props = evaluator.store_type(props);
    create_component_type(evaluator, props)
}

pub fn evaluate_call<'a>(evaluator: &mut TypeEvaluator<'a>, call: &Call<'a>) -> Option<Type> {
    match call.callee_path[..] {
        [.., "forwardRef" | "memo" | "observer"] => return evaluate_wrapper_call(evaluator, call),
        // The result of these vanilla-extract functions has the keys of the first argument.
        ["createThemeContract" | "createGlobalThemeContract" | "styleVariants"] => {
            return Some(evaluator.force_type(*call.arguments.first()?));
        }
        [.., "createContext"] => return Some(evaluator.create_global("Context")),
        [.., "omit" | "pick"] if let Some(selection) = prop_types::evaluate_selection(evaluator, call) => {
            return Some(selection);
        }
        _ => {}
    }
    let variants = recipes::extract_variants(evaluator, call);
    if call.scope.file().get_source_text(call.callee).starts_with("styled") {
        return infer_factory_result(evaluator, call, variants);
    }
    let Some(variants) = variants else {
        return evaluator.evaluate_declared_call(call).or_else(|| infer_factory_result(evaluator, call, None));
    };
    let variants = evaluator.create_structure_type(variants);
    let variants = evaluator.store_type(variants);
    Some(create_component_type(evaluator, variants))
}

/// `forwardRef`, `memo` or `observer`. An unresolved function of the same name can add props.
fn evaluate_wrapper_call<'a>(evaluator: &mut TypeEvaluator<'a>, call: &Call<'a>) -> Option<Type> {
    // A function of the project or of another library has its own declaration.
    let callee = evaluator.resolve_path(call.scope, &call.callee_path, DeclarationSpace::Value);
    let is_foreign = callee.as_ref().and_then(Symbol::file).is_some_and(|file| !super::library::is_react_file(file));
    if is_foreign
        && call.callee_path.last() != Some(&"observer")
        && let Some(result) = evaluator.evaluate_declared_call(call)
    {
        return Some(result);
    }
    let is_annotation = |props, matches: fn(&ast::TsType) -> bool| matches!(evaluator.get_thunk(props), Thunk::Annotation(node, _) if matches(node));
    let component = match (&call.callee_path[..], &call.type_arguments[..]) {
        // Chakra's `forwardRef<Props, "div">` has a tag in place of the props.
        ([.., "forwardRef"], &[_, props]) if !is_annotation(props, ast::TsType::is_ts_lit_type) => {
            create_component_type(evaluator, props)
        }
        // The argument of `memo<typeof Inner>` is a component type, not a props type.
        ([.., "memo"], &[props]) if !is_annotation(props, ast::TsType::is_ts_type_query) => {
            create_component_type(evaluator, props)
        }
        _ => evaluator.force_type(*call.arguments.first()?),
    };
    if !is_unresolved_import(evaluator, &call.callee_path, call.scope) {
        return Some(component);
    }
    let props = get_props_type(evaluator, call.scope.file(), component, None)?;
    Some(create_open_component(evaluator, props, call.callee_path.first()?))
}

/// Infers the component that a factory with no declared return type creates. The factory can add props, so the
/// contract is open.
fn infer_factory_result<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    call: &Call<'a>,
    variants: Option<Structure<'a>>,
) -> Option<Type> {
    let callee_text = call.scope.file().get_source_text(call.callee);
    let factory_name = callee_text.split(['(', '.', '<']).next()?;
    let declared_props = match call.type_arguments[..] {
        // As with `forwardRef`, the second type argument is the props type.
        [element, props] if evaluator.format_lazy_type(element).ends_with("Element") => {
            let props = evaluator.force_type(props);
            return Some(create_open_component(evaluator, props, factory_name));
        }
        [.., props] if callee_text.starts_with("styled") || evaluator.format_lazy_type(props).ends_with("Props") => {
            Some(evaluator.force_type(props))
        }
        _ => None,
    };
    let wrapped_props = get_wrapped_props(evaluator, call, callee_text);
    if declared_props.is_none() && wrapped_props.is_none() {
        return None;
    }
    let variants = variants.map(|variants| evaluator.create_structure_type(variants));
    let parts: Vec<_> =
        [variants, declared_props, wrapped_props].into_iter().flatten().filter(|part| *part != Type::ANY).collect();
    let props = evaluator.create_intersection(&parts);
    Some(create_open_component(evaluator, props, factory_name))
}

/// The props of the component or tag that a factory wraps: `Inner` in `withTheme(Inner)`, `styled(Inner)(…)` or
/// `div` in `styled.div(…)`.
fn get_wrapped_props<'a>(evaluator: &mut TypeEvaluator<'a>, call: &Call<'a>, callee_text: &str) -> Option<Type> {
    let is_styled = callee_text.starts_with("styled");
    let wrapped = match call.callee {
        Expr::Call(inner_call) => evaluator.evaluate_expr(&inner_call.args.first()?.expr, call.scope, true),
        Expr::Member(member) if callee_text.starts_with("styled.") => {
            evaluator.create_string_literal(member.prop.as_ident()?.sym.clone())
        }
        _ => evaluator.force_type(*call.arguments.first()?),
    };
    if !(is_styled || callee_text.starts_with("with") || evaluator.get_structure(wrapped).has_signatures()) {
        return None;
    }
    let props = get_props_type(evaluator, call.scope.file(), wrapped, None)?;
    if is_styled {
        return Some(props);
    }
    // A factory other than `styled` can supply a prop that the wrapped component requires.
    Some(evaluator.map_union(props, &mut |evaluator, branch| {
        let mut branch = Structure::clone(&evaluator.get_structure(branch));
        branch.members.values_mut().for_each(|member| member.is_optional = true);
        evaluator.create_structure_type(branch)
    }))
}
