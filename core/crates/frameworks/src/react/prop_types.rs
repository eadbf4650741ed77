//! Converts `propTypes` validators to types.

use storybook_typescript::{
    Call, LazyType, Member, Scope, Structure, Thunk, Type, TypeEvaluator, TypeKind, split_dotted_name,
};
use swc_ecma_ast::Expr;

/// Converts an object of validators to the props type that the validators accept.
pub fn evaluate_prop_types(evaluator: &mut TypeEvaluator<'_>, validators: LazyType) -> Type {
    let validators = evaluator.force_type(validators);
    let mut props = Structure::clone(&evaluator.get_structure(validators));
    for member in props.members.values_mut() {
        let Thunk::Expr(expr, scope, _) = *evaluator.get_thunk(member.value) else {
            *member = Member { value: evaluator.store_type(Type::UNRESOLVED), is_optional: true, ..*member };
            continue;
        };
        let required_access = expr.0.as_member().filter(|access| access.prop.is_ident_with("isRequired"));
        let prop_type = evaluate_validator(evaluator, required_access.map_or(expr.0, |access| &access.obj), scope);
        *member = Member { value: evaluator.store_type(prop_type), is_optional: required_access.is_none(), ..*member };
    }
    evaluator.create_structure_type(props)
}

/// Evaluates lodash's `omit(object, keys)` or `pick(object, keys)`, with which `propTypes` are composed.
pub fn evaluate_selection<'a>(evaluator: &mut TypeEvaluator<'a>, call: &Call<'a>) -> Option<Type> {
    let (object, key_lists) = call.argument_nodes.split_first()?;
    let mut keys = Vec::new();
    for key_list in key_lists {
        let mut key_type = evaluator.evaluate_constant(&key_list.expr, call.scope);
        if let TypeKind::Tuple { .. } = evaluator.get_kind(key_type) {
            key_type = evaluator.evaluate_indexed_access(key_type, Type::NUMBER)?;
        }
        for key in evaluator.list_union_members(key_type).iter() {
            keys.push(evaluator.get_property_key(*key)?);
        }
    }
    let object = evaluator.evaluate_expr(&object.expr, call.scope, false);
    let (mut selection, is_pick) =
        (Structure::clone(&evaluator.get_structure(object)), call.callee_path.last() == Some(&"pick"));
    selection.members.retain(|name, _| keys.contains(name) == is_pick);
    Some(evaluator.create_structure_type(selection))
}

fn evaluate_validator<'a>(evaluator: &mut TypeEvaluator<'a>, validator: &'a Expr, scope: Scope<'a>) -> Type {
    evaluator
        .run_nested(None, |evaluator| try_evaluate_validator(evaluator, validator, scope))
        .unwrap_or(Type::UNRESOLVED)
}

fn try_evaluate_validator<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    validator: &'a Expr,
    scope: Scope<'a>,
) -> Option<Type> {
    let call = validator.as_call();
    let argument = call.and_then(|call| call.args.first()).map(|argument| &*argument.expr);
    let reference = call.and_then(|call| call.callee.as_expr()).map_or(validator, |callee| callee);
    Some(match (split_dotted_name(reference)?.pop()?, argument) {
        ("string", None) => Type::STRING,
        ("number", None) => Type::NUMBER,
        ("bool", None) => Type::BOOLEAN,
        ("func", None) => evaluator.create_unresolved("Function"),
        ("node", None) => evaluator.create_unresolved("ReactNode"),
        ("element", None) => evaluator.create_unresolved("ReactElement"),
        ("elementType", None) => evaluator.create_unresolved("ElementType"),
        ("object" | "shape" | "exact" | "objectOf" | "instanceOf", _) => Type::NON_PRIMITIVE,
        ("array", None) | ("arrayOf", Some(_)) => {
            let item = argument.map_or(Type::ANY, |item| evaluate_validator(evaluator, item, scope));
            let item = evaluator.store_type(item);
            evaluator.create_array(item, false)
        }
        ("oneOfType", Some(list)) => {
            let validators = list.as_array()?.elems.iter().flatten();
            let members: Vec<_> = validators.map(|item| evaluate_validator(evaluator, &item.expr, scope)).collect();
            evaluator.create_union(&members)
        }
        ("oneOf", Some(list)) => evaluate_allowed_values(evaluator, list, scope)?,
        _ => return None,
    })
}

/// The union of the items of `list`, which is an array, `Object.keys(…)` or `Object.values(…)`. JavaScript has no
/// `as const`, so literal types are preserved without it.
fn evaluate_allowed_values<'a>(evaluator: &mut TypeEvaluator<'a>, list: &'a Expr, scope: Scope<'a>) -> Option<Type> {
    let Some(call) = list.as_call() else {
        let array = evaluator.evaluate_constant(list, scope);
        return evaluator.evaluate_indexed_access(array, Type::NUMBER);
    };
    let object = evaluator.evaluate_constant(&call.args.first()?.expr, scope);
    let keys = evaluator.evaluate_keyof(object);
    match split_dotted_name(call.callee.as_expr()?)?[..] {
        // A numeric key becomes a string.
        ["Object", "keys"] => Some(evaluator.map_union(keys, &mut |evaluator, key| {
            evaluator.get_property_key(key).map_or(key, |name| evaluator.create_string_literal(name))
        })),
        ["Object", "values"] => evaluator.evaluate_indexed_access(object, keys),
        _ => None,
    }
}
