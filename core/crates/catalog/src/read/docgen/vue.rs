//! Parses the output of vue-docgen-api and vue-component-meta.

use serde::Deserialize;
use serde_json::Value as Json;
use storybook_model::{Component, Origin, Prop, PropKind};
use storybook_syntax::jsdoc::JsDoc;

use crate::read::lenient::{Lenient, LenientList, LenientString, deserialize_or_default, format_scalar};
use crate::read::prop_type;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Docgen {
    display_name: LenientString,
    description: LenientString,
    tags: Json,
    props: LenientList<Member>,
    events: LenientList<Member>,
    slots: LenientList<Member>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Member {
    name: String,
    description: LenientString,
    tags: Json,
    required: Lenient<bool>,
    /// Whether Vue defines the prop on every component, as it does `key`.
    global: Lenient<bool>,
    default_value: Json,
    default: Json,
    /// A string from vue-component-meta, or a `Type` from vue-docgen-api.
    r#type: Json,
    schema: Json,
    /// From a `@values` tag.
    values: LenientList<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Type {
    name: String,
    elements: LenientList<Type>,
}

impl Type {
    fn into_type_text(self) -> String {
        let elements: Vec<String> = self.elements.into_items().map(Self::into_type_text).collect();
        match self.name.as_str() {
            _ if elements.is_empty() => self.name,
            "union" => elements.join(" | "),
            "intersection" => elements.join(" & "),
            generic => format!("{generic}<{}>", elements.join(", ")),
        }
    }
}

pub fn parse_docgen(json: &Json, origin: Origin) -> Component {
    let docgen: Docgen = deserialize_or_default(json);
    let member_lists =
        [(docgen.props, None), (docgen.events, Some(PropKind::Event)), (docgen.slots, Some(PropKind::Slot))];
    let props = member_lists.into_iter().flat_map(|(members, kind)| {
        members
            .into_items()
            .filter(|member| member.global.0 != Some(true))
            .map(move |member| parse_member(member, kind, origin))
    });
    let mut component = super::build_component(docgen.display_name.into_non_blank(), props.collect());
    JsDoc::parse(&docgen.description.unwrap_or_default()).with_tags(&docgen.tags).apply_to_component(&mut component);
    component
}

/// Whether `text` is an AST node name such as `TSIndexedAccessType`, which vue-docgen-api emits for types it cannot
/// print.
fn is_ast_node_name(text: &str) -> bool {
    text.strip_prefix("TS").is_some_and(|rest| {
        ["Type", "Keyword", "Literal", "Operator", "Query"].iter().any(|suffix| rest.ends_with(suffix))
    })
}

fn parse_member(member: Member, kind: Option<PropKind>, origin: Origin) -> Prop {
    let mut prop = Prop { kind, required: member.required.0, ..Prop::new(member.name, origin) };
    let text = member
        .r#type
        .as_str()
        .map_or_else(|| deserialize_or_default::<Type>(&member.r#type).into_type_text(), str::to_owned);
    let enum_members = member.schema["schema"].as_array().filter(|_| member.schema["kind"] == "enum");
    prop.r#type = (!text.is_empty() && !is_ast_node_name(&text)).then(|| match enum_members {
        Some(members) => prop_type::parse_union_members(
            &text,
            members.iter().map(|enum_member| enum_member.as_str().unwrap_or("object")),
            origin,
        ),
        None => prop_type::parse_type_text(&text, origin),
    });
    prop.default = format_scalar(&member.default_value["value"]).or_else(|| format_scalar(&member.default));
    prop.options = member.values.into_items().map(Json::from).collect();
    // JSDoc tags are an array in vue-component-meta and an object in vue-docgen-api.
    let array_tags = member.tags.as_array().into_iter().flatten();
    let array_tags: Json = array_tags.filter_map(|tag| Some((tag["name"].as_str()?, tag["text"].clone()))).collect();
    JsDoc::parse(&member.description.unwrap_or_default())
        .with_tags(&member.tags)
        .with_tags(&array_tags)
        .apply_to_prop(&mut prop);
    prop
}
