//! Extracts literal values from the type strings that docgen produces.

use serde_json::Value as Json;
use storybook_model::{Literal, Origin, PropType};
use storybook_syntax::parse_type;
use swc_ecma_ast::{TsKeywordTypeKind, TsLit, TsType, TsUnionOrIntersectionType};

pub fn parse_type_text(text: &str, origin: Origin) -> PropType {
    parse_union_members(text, [text], origin)
}

/// Builds a type displayed as `text` from the union `members`.
pub fn parse_union_members<'a>(text: &str, members: impl IntoIterator<Item = &'a str>, origin: Origin) -> PropType {
    let text = storybook_syntax::collapse_whitespace(text);
    let text = text.trim_start_matches("| ").to_owned();
    let mut prop_type = PropType { text, origin, closed: true, ..PropType::default() };
    for member in members.into_iter().map(str::trim) {
        let may_contain_literal = member.contains(['|', '"', '\'', '`'])
            || member.starts_with(|c: char| c.is_ascii_digit() || c == '-')
            || matches!(member, "true" | "false" | "boolean" | "null" | "undefined");
        match may_contain_literal.then(|| parse_type(member)).flatten() {
            Some(parsed) => collect_literals(&parsed, &mut prop_type),
            None => prop_type.closed = false,
        }
    }
    let mut seen = std::collections::HashSet::new();
    prop_type.literals.retain(|literal| seen.insert(literal.value.clone()));
    prop_type.closed &= !prop_type.literals.is_empty();
    prop_type
}

fn collect_literals(member: &TsType, prop_type: &mut PropType) {
    let values: Vec<Json> = match member {
        TsType::TsUnionOrIntersectionType(TsUnionOrIntersectionType::TsUnionType(union)) => {
            return union.types.iter().for_each(|member| collect_literals(member, prop_type));
        }
        TsType::TsParenthesizedType(inner) => return collect_literals(&inner.type_ann, prop_type),
        TsType::TsKeywordType(keyword) => match keyword.kind {
            TsKeywordTypeKind::TsNullKeyword | TsKeywordTypeKind::TsUndefinedKeyword => return,
            TsKeywordTypeKind::TsBooleanKeyword => vec![true.into(), false.into()],
            _ => Vec::new(),
        },
        TsType::TsLitType(literal) => match &literal.lit {
            TsLit::Str(text) => vec![text.value.to_string_lossy().into()],
            TsLit::Tpl(template) if template.types.is_empty() => {
                template.quasis.iter().map(|quasi| quasi.raw.as_str().into()).collect()
            }
            TsLit::Number(number) => vec![storybook_interpreter::number_to_json(number.value)],
            TsLit::Bool(boolean) => vec![boolean.value.into()],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    prop_type.closed &= !values.is_empty();
    prop_type.literals.extend(values.into_iter().map(|value| Literal { value, expression: None }));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn is_closed_only_when_every_member_is_a_literal() {
        for (text, values, closed) in [
            (r#""a" | 'b|c' | null"#, json!(["a", "b|c"]), true),
            ("-1 | 2.5 | undefined", json!([-1, 2.5]), true),
            (r#""a" | (string & {})"#, json!(["a"]), false),
            (r#"("a" | "b")[]"#, json!([]), false),
            (r#""a" | ... 9 more ... | "z""#, json!([]), false),
            (r#"(x: "a") => "b" | "c""#, json!([]), false),
        ] {
            let prop_type = parse_type_text(text, Origin::Docgen);
            let actual_values: Json = prop_type.literals.into_iter().map(|literal| literal.value).collect();
            assert_eq!((actual_values, prop_type.closed), (values, closed), "{text}");
        }
    }
}
