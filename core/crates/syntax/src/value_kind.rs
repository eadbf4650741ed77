//! Classifies the value of a prop from the text of its type.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_model::Prop;
use swc_ecma_ast::{TsKeywordTypeKind as Keyword, TsLit, TsType, TsUnionOrIntersectionType};

use crate::parse_type;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ValueKind {
    String,
    Number,
    Boolean,
    Enum,
    Function,
    Node,
    /// Serialized as `other`, because the memory file format has no list kind.
    #[serde(rename(serialize = "other"))]
    List,
    /// Includes type references whose name does not indicate a kind.
    #[default]
    #[serde(other)]
    Other,
}

impl ValueKind {
    pub fn from_prop(prop: &Prop) -> Self {
        match &prop.r#type {
            Some(prop_type) if prop_type.is_boolean() => Self::Boolean,
            Some(prop_type) if prop_type.closed => Self::Enum,
            Some(prop_type) => Some(Self::collect_from_type_text(&prop_type.text))
                .filter(|kinds| kinds.len() == 1)
                .and_then(|mut kinds| kinds.pop_first())
                .unwrap_or_default(),
            None => Self::Other,
        }
    }

    /// Returns the kinds of the members of the union type `text`, excluding `null` and `undefined`.
    pub fn collect_from_type_text(text: &str) -> BTreeSet<Self> {
        let mut kinds = BTreeSet::new();
        match parse_type(text) {
            Some(parsed) => collect_kinds(&parsed, &mut kinds),
            None => _ = kinds.insert(if text == "function" { Self::Function } else { Self::Other }),
        }
        kinds
    }
}

fn collect_kinds(member: &TsType, kinds: &mut BTreeSet<ValueKind>) {
    kinds.insert(match member {
        TsType::TsUnionOrIntersectionType(TsUnionOrIntersectionType::TsUnionType(union)) => {
            return union.types.iter().for_each(|member| collect_kinds(member, kinds));
        }
        TsType::TsParenthesizedType(inner) => return collect_kinds(&inner.type_ann, kinds),
        TsType::TsKeywordType(keyword) => match keyword.kind {
            Keyword::TsNullKeyword | Keyword::TsUndefinedKeyword => return,
            Keyword::TsStringKeyword => ValueKind::String,
            Keyword::TsNumberKeyword => ValueKind::Number,
            Keyword::TsBooleanKeyword => ValueKind::Boolean,
            _ => ValueKind::Other,
        },
        TsType::TsLitType(literal) => match literal.lit {
            TsLit::Str(_) | TsLit::Tpl(_) => ValueKind::String,
            TsLit::Bool(_) => ValueKind::Boolean,
            TsLit::Number(_) | TsLit::BigInt(_) => ValueKind::Number,
        },
        TsType::TsFnOrConstructorType(_) => ValueKind::Function,
        TsType::TsArrayType(_) | TsType::TsTupleType(_) => ValueKind::List,
        TsType::TsTypeRef(type_reference) => {
            let qualified_name = type_reference.type_name.as_ts_qualified_name().map(|name| &name.right.sym);
            match qualified_name
                .or(type_reference.type_name.as_ident().map(|name| &name.sym))
                .map_or("", |name| name.as_str())
            {
                "ReactNode" | "ReactReactNode" | "ReactElement" => ValueKind::Node,
                "Element" if qualified_name.is_some() => ValueKind::Node,
                "Array" | "ReadonlyArray" => ValueKind::List,
                name if name.ends_with("EventHandler") || name == "Function" => ValueKind::Function,
                _ => ValueKind::Other,
            }
        }
        _ => ValueKind::Other,
    });
}
