//! Parses the docgen output of Storybook's Svelte framework.

use serde::Deserialize;
use serde_json::Value as Json;
use storybook_model::{Component, Origin, Prop, PropKind};
use storybook_syntax::jsdoc::JsDoc;

use crate::read::lenient::{Lenient, LenientList, LenientString, deserialize_or_default, format_scalar};
use crate::read::prop_type;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Docgen {
    name: LenientString,
    description: LenientString,
    data: LenientList<Member>,
    events: LenientList<Member>,
    slots: LenientList<Member>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Member {
    name: String,
    description: LenientString,
    keywords: LenientList<Member>,
    r#type: Lenient<Type>,
    default_value: Json,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Type {
    text: LenientString,
}

pub fn parse_docgen(json: &Json, origin: Origin) -> Component {
    let docgen: Docgen = deserialize_or_default(json);
    let member_lists =
        [(docgen.data, None), (docgen.events, Some(PropKind::Event)), (docgen.slots, Some(PropKind::Slot))];
    let props = member_lists
        .into_iter()
        .flat_map(|(members, kind)| members.into_items().map(move |member| parse_member(member, kind, origin)));
    let name =
        docgen.name.into_non_blank().map(|file| heck::AsUpperCamelCase(file.trim_end_matches(".svelte")).to_string());
    let mut component = super::build_component(name, props.collect());
    JsDoc::parse(&docgen.description.unwrap_or_default()).apply_to_component(&mut component);
    component
}

fn parse_member(member: Member, kind: Option<PropKind>, origin: Origin) -> Prop {
    let mut prop = Prop { kind, ..Prop::new(member.name, origin) };
    prop.r#type =
        member.r#type.unwrap_or_default().text.into_non_blank().map(|text| prop_type::parse_type_text(&text, origin));
    prop.required = Some(member.keywords.into_items().any(|keyword| keyword.name == "required"));
    prop.default = format_scalar(&member.default_value);
    JsDoc::parse(&member.description.unwrap_or_default()).apply_to_prop(&mut prop);
    prop
}
