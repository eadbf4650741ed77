//! Helpers for swc's syntax tree.

use swc_ecma_ast::{self as ast, TsType};

pub fn unwrap_annotation(annotation: &Option<Box<ast::TsTypeAnn>>) -> Option<&TsType> {
    annotation.as_ref().map(|annotation| &*annotation.type_ann)
}

pub fn get_pattern_type(pattern: &ast::Pat) -> Option<&TsType> {
    match pattern {
        ast::Pat::Ident(name) => unwrap_annotation(&name.type_ann),
        ast::Pat::Object(object) => unwrap_annotation(&object.type_ann),
        ast::Pat::Array(array) => unwrap_annotation(&array.type_ann),
        ast::Pat::Rest(rest) => unwrap_annotation(&rest.type_ann),
        ast::Pat::Assign(pair) => get_pattern_type(&pair.left),
        _ => None,
    }
}

pub fn get_parameter_type(parameter: &ast::TsFnParam) -> Option<&TsType> {
    unwrap_annotation(match parameter {
        ast::TsFnParam::Ident(name) => &name.type_ann,
        ast::TsFnParam::Array(pattern) => &pattern.type_ann,
        ast::TsFnParam::Rest(pattern) => &pattern.type_ann,
        ast::TsFnParam::Object(pattern) => &pattern.type_ann,
    })
}

pub fn strip_parentheses(mut node: &TsType) -> &TsType {
    while let TsType::TsParenthesizedType(inner) = node {
        node = &inner.type_ann;
    }
    node
}

/// `T` in `keyof T`.
pub fn get_keyof_operand(node: &TsType) -> Option<&TsType> {
    let operator = strip_parentheses(node).as_ts_type_operator()?;
    (operator.op == ast::TsTypeOperatorOp::KeyOf).then_some(&operator.type_ann)
}

fn list_signature_types<'a>(parameters: &'a [ast::TsFnParam], result: Option<&'a TsType>) -> Vec<&'a TsType> {
    parameters.iter().filter_map(get_parameter_type).chain(result).collect()
}

/// The type nodes directly inside `element`, in source order.
pub fn list_element_types(element: &ast::TsTypeElement) -> Vec<&TsType> {
    use ast::TsTypeElement as Element;
    let (parameters, result) = match element {
        Element::TsPropertySignature(property) => (&[][..], &property.type_ann),
        Element::TsGetterSignature(getter) => (&[][..], &getter.type_ann),
        Element::TsMethodSignature(method) => (&method.params[..], &method.type_ann),
        Element::TsCallSignatureDecl(call) => (&call.params[..], &call.type_ann),
        Element::TsConstructSignatureDecl(call) => (&call.params[..], &call.type_ann),
        Element::TsIndexSignature(index) => (&index.params[..], &index.type_ann),
        Element::TsSetterSignature(_) => return Vec::new(),
    };
    list_signature_types(parameters, unwrap_annotation(result))
}

/// The type nodes directly inside `node`, in source order.
pub fn list_child_types(node: &TsType) -> Vec<&TsType> {
    use ast::TsFnOrConstructorType::{TsConstructorType, TsFnType};
    use ast::TsUnionOrIntersectionType::{TsIntersectionType, TsUnionType};
    let children = match node {
        TsType::TsTypeRef(ast::TsTypeRef { type_params: Some(arguments), .. })
        | TsType::TsImportType(ast::TsImportType { type_args: Some(arguments), .. }) => &arguments.params,
        TsType::TsUnionOrIntersectionType(TsUnionType(ast::TsUnionType { types, .. }))
        | TsType::TsUnionOrIntersectionType(TsIntersectionType(ast::TsIntersectionType { types, .. }))
        | TsType::TsLitType(ast::TsLitType { lit: ast::TsLit::Tpl(ast::TsTplLitType { types, .. }), .. }) => types,
        TsType::TsFnOrConstructorType(TsFnType(ast::TsFnType { params, type_ann, .. }))
        | TsType::TsFnOrConstructorType(TsConstructorType(ast::TsConstructorType { params, type_ann, .. })) => {
            return list_signature_types(params, Some(&type_ann.type_ann));
        }
        TsType::TsArrayType(ast::TsArrayType { elem_type: child, .. })
        | TsType::TsOptionalType(ast::TsOptionalType { type_ann: child, .. })
        | TsType::TsRestType(ast::TsRestType { type_ann: child, .. })
        | TsType::TsParenthesizedType(ast::TsParenthesizedType { type_ann: child, .. })
        | TsType::TsTypeOperator(ast::TsTypeOperator { type_ann: child, .. }) => return vec![child],
        TsType::TsTypeLit(literal) => return literal.members.iter().flat_map(list_element_types).collect(),
        TsType::TsTupleType(tuple) => return tuple.elem_types.iter().map(|element| &*element.ty).collect(),
        TsType::TsIndexedAccessType(access) => return vec![&access.obj_type, &access.index_type],
        TsType::TsConditionalType(conditional) => {
            let ast::TsConditionalType { check_type, extends_type, true_type, false_type, .. } = conditional;
            return vec![check_type, extends_type, true_type, false_type];
        }
        TsType::TsMappedType(mapped) => {
            let children = [&mapped.type_param.constraint, &mapped.name_type, &mapped.type_ann];
            return children.into_iter().filter_map(Option::as_deref).collect();
        }
        TsType::TsTypePredicate(predicate) => return Vec::from_iter(unwrap_annotation(&predicate.type_ann)),
        _ => return Vec::new(),
    };
    children.iter().map(Box::as_ref).collect()
}

pub fn split_entity_name(mut name: &ast::TsEntityName) -> Vec<&str> {
    let mut path = Vec::new();
    loop {
        match name {
            ast::TsEntityName::Ident(root) => {
                return std::iter::once(root.sym.as_str()).chain(path.into_iter().rev()).collect();
            }
            ast::TsEntityName::TsQualifiedName(qualified) => {
                path.push(qualified.right.sym.as_str());
                name = &qualified.left;
            }
        }
    }
}

/// The segments of a dotted name such as `a.b.c`. `None` for any other expression.
pub fn split_dotted_name(mut expr: &ast::Expr) -> Option<Vec<&str>> {
    let mut path = Vec::new();
    loop {
        match storybook_syntax::strip_parens_and_assertions(expr) {
            ast::Expr::Ident(root) => {
                return Some(std::iter::once(root.sym.as_str()).chain(path.into_iter().rev()).collect());
            }
            ast::Expr::Member(member) => {
                path.push(member.prop.as_ident()?.sym.as_str());
                expr = &member.obj;
            }
            _ => return None,
        }
    }
}
