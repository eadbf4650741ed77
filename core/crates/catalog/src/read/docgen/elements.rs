//! Parses the Custom Elements Manifest and the older web-component-analyzer format.

use serde::Deserialize;
use serde_json::Value as Json;
use storybook_model::{Component, Origin, Prop, PropKind};
use storybook_syntax::jsdoc::JsDoc;

use crate::read::lenient::{Lenient, LenientList, LenientString, deserialize_or_default, format_scalar};
use crate::read::prop_type;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    modules: LenientList<Module>,
    tags: LenientList<Element>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Module {
    declarations: LenientList<Element>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Element {
    name: String,
    tag_name: LenientString,
    description: LenientString,
    attributes: LenientList<Member>,
    members: LenientList<Member>,
    properties: LenientList<Member>,
    events: LenientList<Member>,
    slots: LenientList<Member>,
    css_properties: LenientList<Member>,
    css_parts: LenientList<Member>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Member {
    name: String,
    kind: LenientString,
    privacy: LenientString,
    r#static: Lenient<bool>,
    description: LenientString,
    /// Either `{text}` or a string.
    r#type: Json,
    default: Json,
    /// Either `true` or the deprecation message.
    deprecated: Json,
}

impl Member {
    fn is_public_field(&self) -> bool {
        self.kind.0.as_deref() != Some("method")
            && self.privacy.0.as_deref().is_none_or(|privacy| privacy == "public")
            && self.r#static.0 != Some(true)
            && !self.name.starts_with(['_', '#'])
    }
}

pub fn is_manifest(json: &Json) -> bool {
    (json["modules"].is_array() && json["schemaVersion"].is_string())
        || (json["tags"].is_array() && json["version"].is_string())
}

/// Returns each element with its tag name.
pub fn parse_components(json: &Json) -> Vec<(String, Component)> {
    let manifest: Manifest = deserialize_or_default(json);
    let declarations = manifest.modules.into_items().flat_map(|module| module.declarations.into_items());
    let manifest_elements =
        declarations.filter_map(|element| Some((element.tag_name.clone().into_non_blank()?, element)));
    let analyzer_elements = manifest.tags.into_items().map(|element| (element.name.clone(), element));
    manifest_elements
        .chain(analyzer_elements)
        .map(|(tag, element)| (tag.clone(), parse_element(tag, element)))
        .collect()
}

fn parse_element(tag: String, element: Element) -> Component {
    let member_lists = [
        (element.members, None),
        (element.properties, None),
        (element.attributes, None),
        (element.events, Some(PropKind::Event)),
        (element.slots, Some(PropKind::Slot)),
        (element.css_properties, Some(PropKind::CssProperty)),
        (element.css_parts, Some(PropKind::CssPart)),
    ];
    let props = member_lists.into_iter().flat_map(|(members, kind)| {
        members.into_items().filter(Member::is_public_field).map(move |member| parse_member(member, kind))
    });
    let mut component = super::build_component(Some(tag), props.collect());
    component.class_name = Some(element.name).filter(|name| storybook_model::is_component_name(name));
    JsDoc::parse(&element.description.unwrap_or_default()).apply_to_component(&mut component);
    component
}

fn parse_member(member: Member, kind: Option<PropKind>) -> Prop {
    let name = if member.name.is_empty() && kind == Some(PropKind::Slot) { "default".into() } else { member.name };
    let mut prop = Prop { kind, default: format_scalar(&member.default), ..Prop::new(name, Origin::Docgen) };
    let text = member.r#type.get("text").unwrap_or(&member.r#type);
    prop.r#type = format_scalar(text).map(|text| prop_type::parse_type_text(&text, Origin::Docgen));
    prop.deprecated =
        member.deprecated.as_str().map(str::to_owned).or_else(|| (member.deprecated == true).then(String::new));
    JsDoc::parse(&member.description.unwrap_or_default()).apply_to_prop(&mut prop);
    prop
}
