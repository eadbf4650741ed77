//! Converts the type of one prop to the model's description of it.

use storybook_model::{Literal, Origin, Primitive, Prop, PropType, is_customization_prop_name};
use storybook_typescript::{LazyType, Ternary, Type, TypeEvaluator, TypeKind, TypeReference};

/// A union with at most this many literals is displayed as its literals, not by its name.
const MAX_DISPLAYED_LITERALS: usize = 40;
/// A union that has this keyword enumerates the values of a CSS property, so it is displayed by its name.
const CSS_WIDE_KEYWORD: &str = "revert-layer";

/// The types that the text of the type of `prop` names, where responses print that text. `lazy` is the type.
pub fn list_referenced_types<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    prop: &Prop,
    lazy: LazyType,
) -> Vec<TypeReference<'a>> {
    let is_printed =
        prop.is_required() || !(prop.hidden || prop.deprecated.is_some() || is_customization_prop_name(&prop.name));
    let Some(prop_type) = prop.r#type.as_ref().filter(|prop_type| is_printed && !prop_type.closed) else {
        return Vec::new();
    };
    let (_, mut references) = evaluator.track_references(&mut |evaluator| evaluator.format_lazy_type(lazy));
    references.retain(|(name, _)| prop_type.text.contains(name.as_str()));
    references
}

/// The literals among the members of `r#type`, and among the hints of its unresolved members.
pub fn list_literals(evaluator: &TypeEvaluator<'_>, r#type: Type) -> Vec<Literal> {
    let (mut literals, mut pending) =
        (Vec::new(), indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::from_iter([r#type]));
    let mut index = 0;
    while let Some(&next) = pending.get_index(index) {
        match evaluator.get_kind(next) {
            TypeKind::Literal(value, expression) => {
                literals
                    .push(Literal { value: value.to_json(), expression: expression.as_ref().map(ToString::to_string) });
            }
            TypeKind::Union(members) => pending.extend(members.iter()),
            TypeKind::Unresolved(_, Some(hint)) => pending.extend([*hint]),
            _ => {}
        }
        index += 1;
    }
    literals
}

/// See `PropType::primitives`.
fn list_primitives(evaluator: &mut TypeEvaluator<'_>, members: &[Type]) -> Option<Vec<Primitive>> {
    let others: Vec<_> =
        members.iter().filter(|member| evaluator.get_literal_value(**member).is_none()).copied().collect();
    let mut primitives = Vec::new();
    for (primitive, r#type) in
        [(Primitive::String, Type::STRING), (Primitive::Number, Type::NUMBER), (Primitive::Boolean, Type::TRUE)]
    {
        let is_allowed = Ternary::any(others.iter().map(|&member| match evaluator.is_primitive(member) {
            // A template or a branded primitive has only some of the primitive's values.
            true => evaluator.is_assignable(member, r#type),
            false => evaluator.is_assignable(r#type, member),
        }));
        match is_allowed {
            Ternary::True => primitives.push(primitive),
            Ternary::False => {}
            Ternary::Undecided => return None,
        }
    }
    Some(primitives)
}

/// Without `checks_object_types`, a type that has only object members is not tested against primitives, because that
/// loads the members' declarations.
pub fn build_prop_type(
    evaluator: &mut TypeEvaluator<'_>,
    lazy: LazyType,
    checks_object_types: bool,
) -> Option<PropType> {
    let declared_type = evaluator.force_type(lazy);
    let widened_type = evaluator.widen_parameter(declared_type);
    let value_type = evaluator.remove_nullish(widened_type);
    let (members, literals) = (evaluator.list_union_members(value_type), list_literals(evaluator, value_type));
    let closed = !members.is_empty() && members.iter().all(|member| evaluator.get_literal_value(*member).is_some());
    let has_primitives = members.iter().any(|member| evaluator.is_primitive(*member));
    let primitives = (has_primitives || checks_object_types).then(|| list_primitives(evaluator, &members)).flatten();
    let exhaustive = !literals.is_empty() && primitives.as_ref().is_some_and(Vec::is_empty);

    let mut text = evaluator.format_lazy_type(lazy);
    let has_only_keywords =
        has_primitives && members.iter().all(|member| matches!(evaluator.get_kind(*member), TypeKind::Keyword(_)));
    let is_literal_union = closed
        || (literals.iter().any(|literal| literal.value.is_string())
            && !literals.iter().any(|literal| literal.value == CSS_WIDE_KEYWORD)
            && members.iter().all(|member| evaluator.is_primitive(*member)));
    // A generic alias is less informative than the primitives that it evaluates to.
    if has_only_keywords && text.contains('<') {
        text = evaluator.format_type(declared_type);
    } else if is_literal_union && literals.len() <= MAX_DISPLAYED_LITERALS {
        text = evaluator.format_type(value_type) + if text.contains("| null") { " | null" } else { "" };
    }
    let text = text.trim_end_matches(" | undefined").to_owned();
    (!text.is_empty()).then_some(PropType { text, origin: Origin::Source, literals, closed, exhaustive, primitives })
}
