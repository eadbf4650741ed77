//! Resolves the props types that a component's signatures accept, as the compiler does for a JSX element.

use storybook_typescript::{
    Member, Signature, SourceFile, Structure, Type, TypeEvaluator, TypeKind, UnresolvedReason, split_dotted_name,
};
use swc_atoms::Atom;

use super::library::get_element_props;
use crate::{Element, ValueTree};

/// The props that select the element or component to render.
const POLYMORPHIC_PROPS: [&str; 2] = ["as", "component"];

/// Adds `name` to the unresolved bases of `props`, which opens the contract.
pub fn add_unresolved_base(evaluator: &mut TypeEvaluator<'_>, props: Type, name: &str) -> Type {
    let base = evaluator.create_unresolved(name);
    let props = if props == Type::ANY { Type::UNKNOWN } else { props };
    evaluator.create_intersection(&[props, base])
}

/// The union of the props types of `component`, instantiated for `element` if there is one. `None` if `component` is
/// neither a component type nor a tag name.
pub fn get_props_type<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    file: &'a SourceFile,
    component: Type,
    element: Option<&Element>,
) -> Option<Type> {
    let component = evaluator.substitute_parameter(component);
    let mut props_types = Vec::new();
    for &member in evaluator.list_union_members(component).iter().filter(|member| !member.is_nullish()) {
        let structure = evaluator.get_structure(member);
        props_types.push(match evaluator.get_kind(member) {
            TypeKind::Literal(..) => get_element_props(evaluator, file, member)?,
            _ if member == Type::ANY => member,
            _ if structure.has_signatures() => get_signature_props(evaluator, &structure, element),
            _ => evaluator.intern_type(TypeKind::Unresolved(structure.unresolved.first()?.clone(), None)),
        });
    }
    (!props_types.is_empty()).then(|| evaluator.create_union(&props_types))
}

fn get_signature_props<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    component: &Structure<'a>,
    element: Option<&Element>,
) -> Type {
    let signatures = if component.construct_signatures.is_empty() {
        &component.call_signatures
    } else {
        &component.construct_signatures
    };
    let (mut props_types, mut selectors) = (Vec::new(), Structure::default());
    for (index, signature) in signatures.iter().enumerate() {
        let is_last_candidate = index + 1 == signatures.len() && props_types.is_empty();
        let selector = (!is_last_candidate).then(|| find_required_selector(evaluator, signature)).flatten();
        match selector {
            // An overload that requires `component` accepts any props, but only where that prop is passed.
            Some((name, member))
                if element.is_none_or(|element| element.find_attribute(&name).is_none() && !element.has_spread) =>
            {
                selectors.members.insert(name, Member { is_optional: true, ..member });
            }
            _ => props_types.push(instantiate_props(evaluator, signature, element)),
        }
    }
    let props = evaluator.create_union(&props_types);
    if !selectors.members.is_empty() {
        for branch in evaluator.list_union_members(props).iter() {
            let declared = evaluator.get_structure(*branch);
            selectors.members.retain(|name, _| !declared.members.contains_key(name));
        }
    }
    if selectors.members.is_empty() {
        return props;
    }
    let selectors = evaluator.create_structure_type(selectors);
    evaluator.create_intersection(&[props, selectors])
}

/// The prop of `POLYMORPHIC_PROPS` that the generic `signature` requires.
fn find_required_selector<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    signature: &Signature<'a>,
) -> Option<(Atom, Member<'a>)> {
    let parameter_count = evaluator.list_type_parameters(signature).len();
    if parameter_count == 0 {
        return None;
    }
    let argument = evaluator.create_unresolved("ElementType");
    let arguments = vec![evaluator.store_type(argument); parameter_count];
    let probe = evaluator.instantiate_signature(signature, &arguments);
    let props = get_declared_props(evaluator, &probe);
    let structure = evaluator.get_structure(props);
    POLYMORPHIC_PROPS.into_iter().map(Atom::from).find_map(|name| {
        let member = *structure.members.get(&name).filter(|member| !member.is_optional)?;
        Some((name, member))
    })
}

fn instantiate_props<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    signature: &Signature<'a>,
    element: Option<&Element>,
) -> Type {
    let parameters = evaluator.list_type_parameters(signature);
    if parameters.is_empty() || (element.is_none() && parameters.iter().all(|parameter| parameter.default.is_some())) {
        let instance = evaluator.instantiate_signature(signature, &[]);
        return get_declared_props(evaluator, &instance);
    }
    if element.is_some_and(Element::has_type_arguments) {
        let argument = evaluator.create_unresolved("a type argument");
        let arguments = vec![evaluator.store_type(argument); parameters.len()];
        let instance = evaluator.instantiate_signature(signature, &arguments);
        return get_declared_props(evaluator, &instance);
    }
    let (mut inference, generic) = evaluator.start_signature_inference(signature);
    let pattern = get_declared_props(evaluator, &generic);
    // In `<P>(props: P & Own)`, `P` is inferred as the attributes, whichever they are.
    let accepts_any_attribute = has_bare_variable(evaluator, pattern);
    if let Some(element) = element.filter(|_| !accepts_any_attribute) {
        let attributes = build_attributes_type(evaluator, element, parameters.len() == 1);
        let [attributes, pattern] = [attributes, pattern].map(|r#type| evaluator.store_type(r#type));
        evaluator.infer_from_lazy(&mut inference, attributes, pattern);
    }
    let instance = evaluator.finish_signature_inference(signature, &inference);
    let props = get_declared_props(evaluator, &instance);
    if accepts_any_attribute { add_unresolved_base(evaluator, props, "a type parameter") } else { props }
}

fn has_bare_variable(evaluator: &TypeEvaluator<'_>, pattern: Type) -> bool {
    match evaluator.get_kind(pattern) {
        TypeKind::Union(parts) | TypeKind::Intersection(parts) => {
            parts.iter().any(|part| has_bare_variable(evaluator, *part))
        }
        kind => matches!(kind, TypeKind::Infer(_)),
    }
}

/// The source of inference. Only a primitive literal has a known type. With `prefers_selector`, a literal `as` or
/// `component` is the only source, because the types of the other props follow from it.
fn build_attributes_type(evaluator: &mut TypeEvaluator<'_>, element: &Element, prefers_selector: bool) -> Type {
    let mut attributes = Structure::default();
    for attribute in &element.attributes {
        let value = match &attribute.value_tree {
            Some(ValueTree::Literal { value, .. }) => evaluator.create_literal(value),
            _ => Type::UNRESOLVED,
        };
        let entry = (Atom::from(attribute.name.as_str()), Member::new(evaluator.store_type(value), false));
        if prefers_selector && value != Type::UNRESOLVED && POLYMORPHIC_PROPS.contains(&attribute.name.as_str()) {
            return evaluator
                .create_structure_type(Structure { members: [entry].into_iter().collect(), ..Structure::default() });
        }
        attributes.members.extend([entry]);
    }
    if element.has_children {
        attributes.members.insert("children".into(), Member::new(evaluator.store_type(Type::UNRESOLVED), false));
    }
    attributes.unresolved.extend(element.has_spread.then(|| "a spread".into()));
    evaluator.create_structure_type(attributes)
}

/// The first parameter of a function, or the `props` of a class instance.
fn get_declared_props<'a>(evaluator: &mut TypeEvaluator<'a>, signature: &Signature<'a>) -> Type {
    if let Some(props) = get_unresolved_class_props(evaluator, signature) {
        return props;
    }
    if signature.is_constructor() {
        let instance = evaluator.get_return_type(signature);
        if let Some(props) = evaluator.find_member_value(instance, "props") {
            return evaluator.force_type(props);
        }
    }
    let parameters = evaluator.list_parameters(signature);
    let props = evaluator.get_element_type(&parameters, 0).unwrap_or(Type::EMPTY_OBJECT);
    evaluator.remove_nullish(props)
}

/// The props of a class whose base class is unresolved, or has no type argument in source code.
fn get_unresolved_class_props<'a>(evaluator: &mut TypeEvaluator<'a>, signature: &Signature<'a>) -> Option<Type> {
    let (class, scope) = signature.get_class()?;
    let base = class.super_class.as_deref()?;
    let path = split_dotted_name(base).filter(|path| path.last().is_some_and(|name| name.ends_with("Component")))?;
    let constructor = evaluator.evaluate_expr(base, scope, false);
    match evaluator.defer_type_arguments(class.super_type_params.as_deref(), scope).first() {
        Some(&props) if evaluator.is_unresolved(constructor) => {
            let props = evaluator.force_type(props);
            let is_transparent = !super::factories::is_unresolved_import(evaluator, &path, scope);
            Some(if is_transparent { props } else { add_unresolved_base(evaluator, props, path.first()?) })
        }
        None if !scope.file().is_declaration_file() => {
            Some(evaluator.intern_type(TypeKind::Unresolved(UnresolvedReason::UntypedParameter, None)))
        }
        _ => None,
    }
}
