//! Builds a JavaScript expression of a given type, for the args of a generated story.

use heck::AsTitleCase;
use serde_json::Value as Json;
use storybook_model::SortExt;
use storybook_typescript::{Arity, Structure, TupleElement, Type, TypeEvaluator, TypeKind};

use crate::prop_type::list_literals;

const MAX_DEPTH: usize = 5;
const MAX_MEMBERS: usize = 32;
/// Bounds the time for wide and deep types.
const MAX_VALUES: usize = 2000;

/// By the name of the type.
const CONSTRUCTED_VALUES: [(&str, &str); 9] = [
    ("Date", "new Date(2025, 0, 15)"),
    ("ElementType", "\"span\""),
    ("Error", "new Error(\"Example\")"),
    ("File", "new File([], \"example.txt\")"),
    ("Map", "new Map()"),
    ("ReadonlyMap", "new Map()"),
    ("RegExp", "/example/"),
    ("Set", "new Set()"),
    ("URL", "new URL(\"https://example.com\")"),
];

pub struct SampleBuilder<'e, 'a> {
    evaluator: &'e mut TypeEvaluator<'a>,
    value_count: usize,
}

fn format_text(name: &str) -> String {
    Json::from(AsTitleCase(name).to_string()).to_string()
}

impl<'e, 'a> SampleBuilder<'e, 'a> {
    pub fn new(evaluator: &'e mut TypeEvaluator<'a>) -> Self {
        Self { evaluator, value_count: 0 }
    }

    /// `name` is that of the prop or member. `None` if no value is known to have `r#type`.
    pub fn build_value(&mut self, r#type: Type, name: &str, depth: usize) -> Option<String> {
        self.value_count += 1;
        if depth > MAX_DEPTH || self.value_count > MAX_VALUES {
            return None;
        }
        let r#type = self.evaluator.widen_parameter(r#type);
        let text = self.evaluator.format_type(r#type);
        let type_name = text.trim_start_matches("React.").split('<').next().unwrap_or_default();
        if let Some((_, value)) = CONSTRUCTED_VALUES.iter().find(|(known_name, _)| *known_name == type_name) {
            return Some((*value).into());
        }
        let mut members = self.evaluator.list_union_members(r#type).to_vec();
        members.stable_sort_by_key(|member| (*member != Type::STRING, member.is_nullish()));
        members.into_iter().find_map(|member| self.build_union_member(member, name, depth))
    }

    fn build_union_member(&mut self, r#type: Type, name: &str, depth: usize) -> Option<String> {
        match self.evaluator.get_kind(r#type).clone() {
            _ if matches!(r#type, Type::STRING | Type::ANY | Type::UNKNOWN) => Some(format_text(name)),
            _ if r#type == Type::NUMBER => Some("1".into()),
            _ if r#type == Type::BIGINT => Some("1n".into()),
            _ if r#type == Type::NULL => Some("null".into()),
            _ if r#type.is_nullish() => Some("undefined".into()),
            _ if r#type == Type::NON_PRIMITIVE => Some("{}".into()),
            // The story file does not import the enums of nested members.
            TypeKind::Literal(..) => list_literals(self.evaluator, r#type).first().map(|literal| {
                format!("{}{}", literal.value, if literal.expression.is_some() { " as never" } else { "" })
            }),
            TypeKind::Tuple { elements, .. } => self.build_array(&elements, name, depth),
            TypeKind::Object(_) | TypeKind::Intersection(_) if !self.evaluator.is_primitive(r#type) => {
                let structure = self.evaluator.get_structure(r#type);
                self.build_object(&structure, name, depth)
            }
            _ => None,
        }
    }

    /// A rest element gets one item, unless its type is a type parameter or has no known value.
    fn build_array(&mut self, elements: &[TupleElement], name: &str, depth: usize) -> Option<String> {
        let mut items = Vec::new();
        for element in elements {
            let item_type = self.evaluator.force_type(element.value);
            match element.arity {
                Arity::Required => items.push(self.build_value(item_type, name, depth + 1)?),
                Arity::Rest if elements.len() == 1 => {
                    let is_generic = self.evaluator.widen_parameter(item_type) == Type::UNKNOWN;
                    items.extend((!is_generic).then(|| self.build_value(item_type, name, depth + 1)).flatten());
                }
                _ => {}
            }
        }
        Some(format!("[{}]", items.join(", ")))
    }

    fn build_object(&mut self, structure: &Structure<'a>, name: &str, depth: usize) -> Option<String> {
        if let Some(signature) = structure.call_signatures.first() {
            let instance = self.evaluator.instantiate_signature(signature, &[]);
            return match self.evaluator.get_return_type(&instance) {
                Type::VOID => Some("() => {}".into()),
                result if self.evaluator.is_unresolved(result) => None,
                result => self.build_value(result, name, depth + 1).map(|value| match value.starts_with('{') {
                    true => format!("() => ({value})"),
                    false => format!("() => {value}"),
                }),
            };
        }
        if ["type", "props", "key"].iter().all(|key| structure.members.keys().any(|name| name == key)) {
            return Some(format!("<span>{{{}}}</span>", format_text(name)));
        }
        let required: Vec<_> = structure.members.iter().filter(|(_, member)| !member.is_optional).collect();
        if structure.has_signatures() || !structure.unresolved.is_empty() || required.len() > MAX_MEMBERS {
            return None;
        }
        let mut fields = Vec::new();
        for (key, member) in required {
            let member_type = self.evaluator.force_type(member.value);
            let is_identifier = key.chars().all(char::is_alphanumeric) && key.starts_with(char::is_alphabetic);
            let written_key = if is_identifier { key.to_string() } else { Json::from(key.as_str()).to_string() };
            fields.push(format!("{written_key}: {}", self.build_value(member_type, key, depth + 1)?));
        }
        Some(if fields.is_empty() { "{}".into() } else { format!("{{ {} }}", fields.join(", ")) })
    }
}
