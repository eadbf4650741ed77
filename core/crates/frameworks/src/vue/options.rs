//! Reads Vue's runtime declarations of props, such as `{ size: { type: String as PropType<Size>, required: true } }`,
//! from source and from declaration files.

use storybook_syntax::strip_parens_and_assertions;
use storybook_typescript::{LazyType, Member, Scope, Structure, Thunk, Type, TypeEvaluator, TypeKind};
use swc_atoms::atom;
use swc_ecma_ast::{self as ast, Expr};

use crate::syntax_nodes::{list_items, parse_type_reference};

fn convert_constructor_name(evaluator: &mut TypeEvaluator<'_>, name: &str) -> Option<LazyType> {
    let r#type = match name.strip_suffix("Constructor").unwrap_or(name) {
        "String" => Type::STRING,
        "Number" => Type::NUMBER,
        "Boolean" => Type::BOOLEAN,
        name @ ("Array" | "Date" | "Function" | "Object" | "RegExp" | "Symbol") => evaluator.create_unresolved(name),
        _ => return None,
    };
    Some(evaluator.store_type(r#type))
}

fn create_union(evaluator: &mut TypeEvaluator<'_>, members: Option<Vec<LazyType>>) -> Option<LazyType> {
    let members: Vec<Type> = members?.into_iter().map(|member| evaluator.force_type(member)).collect();
    let union = evaluator.create_union(&members);
    (!members.is_empty()).then(|| evaluator.store_type(union))
}

fn convert_annotation<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    node: &'a ast::TsType,
    scope: Scope<'a>,
) -> Option<LazyType> {
    match node {
        ast::TsType::TsParenthesizedType(inner) => convert_annotation(evaluator, &inner.type_ann, scope),
        ast::TsType::TsArrayType(array) => convert_annotation(evaluator, &array.elem_type, scope),
        ast::TsType::TsUnionOrIntersectionType(ast::TsUnionOrIntersectionType::TsUnionType(union)) => {
            let members = union.types.iter().map(|member| convert_annotation(evaluator, member, scope)).collect();
            create_union(evaluator, members)
        }
        ast::TsType::TsFnOrConstructorType(ast::TsFnOrConstructorType::TsFnType(function)) => {
            Some(evaluator.defer_annotation(&function.type_ann.type_ann, scope))
        }
        _ => match parse_type_reference(node)? {
            ("PropType", [value]) => Some(evaluator.defer_annotation(value, scope)),
            (name, _) => convert_constructor_name(evaluator, name),
        },
    }
}

fn convert_expr<'a>(evaluator: &mut TypeEvaluator<'a>, expr: &'a Expr, scope: Scope<'a>) -> Option<LazyType> {
    match expr {
        Expr::TsAs(cast) => convert_annotation(evaluator, &cast.type_ann, scope),
        Expr::Ident(name) => convert_constructor_name(evaluator, &name.sym),
        _ if strip_parens_and_assertions(expr).is_array() => {
            let members = list_items(expr).map(|item| convert_expr(evaluator, item, scope)).collect();
            create_union(evaluator, members)
        }
        _ => None,
    }
}

/// The type of the values of the constructor, or of the list of constructors, `constructor`.
fn convert_constructor(evaluator: &mut TypeEvaluator<'_>, constructor: LazyType) -> Option<LazyType> {
    match *evaluator.get_thunk(constructor) {
        Thunk::Expr(expr, scope, _) => convert_expr(evaluator, expr.0, scope),
        Thunk::Annotation(node, scope) => convert_annotation(evaluator, node.0, scope),
        _ => None,
    }
}

/// Converts the `option` of one prop to a member of the props type.
pub fn convert_prop_option<'a>(evaluator: &mut TypeEvaluator<'a>, option: Member<'a>) -> Member<'a> {
    if let Some(value) = convert_constructor(evaluator, option.value) {
        return Member { value, is_optional: true, ..option };
    }
    let fields = evaluator.force_type(option.value);
    let fields = evaluator.get_structure(fields);
    let value = fields.members.get(&atom!("type")).and_then(|field| convert_constructor(evaluator, field.value));
    let is_required =
        fields.members.get(&atom!("required")).is_some_and(|field| evaluator.force_type(field.value) == Type::TRUE);
    let default = fields.members.get(&atom!("default"));
    let default_text = default.and_then(|field| match *evaluator.get_thunk(field.value) {
        Thunk::Expr(expr, scope, _) => Some(scope.file().get_source_text(expr.0)),
        _ => None,
    });
    let value = value.unwrap_or_else(|| evaluator.store_type(Type::UNRESOLVED));
    Member { value, is_optional: !is_required || default.is_some(), default: default_text, ..option }
}

/// The string literals among the items of the array or tuple `list`. `None` for any other type.
pub fn list_names(evaluator: &mut TypeEvaluator<'_>, list: Type) -> Option<Vec<swc_atoms::Atom>> {
    let TypeKind::Tuple { elements, .. } = evaluator.get_kind(list).clone() else { return None };
    let items: Vec<Type> = elements.iter().map(|element| evaluator.force_type(element.value)).collect();
    let members = items.iter().flat_map(|item| evaluator.list_union_members(*item).to_vec());
    Some(members.filter_map(|member| evaluator.get_property_key(member)).collect())
}

/// Converts `options`, which is an object of prop options or an array of names, to the props type.
pub fn convert_prop_options<'a>(evaluator: &mut TypeEvaluator<'a>, options: Type) -> Structure<'a> {
    if let Some(names) = list_names(evaluator, options) {
        let member = Member::new(evaluator.store_type(Type::UNRESOLVED), true);
        return Structure { members: names.into_iter().map(|name| (name, member)).collect(), ..Structure::default() };
    }
    let mut props = Structure::clone(&evaluator.get_structure(options));
    props.members.values_mut().for_each(|member| *member = convert_prop_option(evaluator, *member));
    props
}
