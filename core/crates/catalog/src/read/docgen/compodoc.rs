//! Parses Compodoc output for an Angular project.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value as Json;
use storybook_model::{Component, Origin, Prop, PropKind, PropType};
use storybook_syntax::jsdoc::JsDoc;

use crate::read::lenient::{Lenient, LenientList, LenientString, deserialize_or_default, format_scalar};
use crate::read::prop_type;

#[derive(Default, Deserialize)]
#[serde(default)]
struct CompodocProject {
    components: LenientList<Class>,
    directives: LenientList<Class>,
    miscellaneous: Lenient<Miscellaneous>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Miscellaneous {
    typealiases: LenientList<NamedType>,
    enumerations: LenientList<NamedType>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NamedType {
    name: String,
    rawtype: LenientString,
    value: Json,
    childs: LenientList<NamedType>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Class {
    name: String,
    selector: LenientString,
    rawdescription: LenientString,
    deprecated: Lenient<bool>,
    deprecation_message: LenientString,
    inputs_class: LenientList<Member>,
    outputs_class: LenientList<Member>,
    properties_class: LenientList<Member>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Member {
    name: String,
    r#type: LenientString,
    default_value: Json,
    required: Lenient<bool>,
    rawdescription: LenientString,
    deprecated: Lenient<bool>,
    deprecation_message: LenientString,
}

pub fn is_compodoc_json(json: &Json) -> bool {
    json["components"].is_array() && json["pipes"].is_array()
}

/// Returns each component and directive with its class name. `export_name` is set to the selector.
pub fn parse_components(json: &Json) -> Vec<(String, Component)> {
    let project: CompodocProject = deserialize_or_default(json);
    let aliases = collect_aliases(project.miscellaneous.unwrap_or_default());
    let parse_class = |class: Class| {
        // A plain class property cannot be bound in a template, although Storybook shows a control for it.
        let member_lists = [
            (class.inputs_class, None),
            (class.outputs_class, Some(PropKind::Event)),
            (class.properties_class, Some(PropKind::Control)),
        ];
        let aliases = &aliases;
        let props = member_lists
            .into_iter()
            .flat_map(|(list, kind)| list.into_items().map(move |member| parse_member(member, kind, aliases)));
        let mut component = super::build_component(class.selector.into_non_blank(), props.collect());
        JsDoc::parse(&class.rawdescription.unwrap_or_default()).apply_to_component(&mut component);
        component.deprecated =
            class.deprecated.unwrap_or_default().then(|| class.deprecation_message.unwrap_or_default());
        component.class_name = Some(class.name.clone());
        (class.name, component)
    };
    project.components.into_items().chain(project.directives.into_items()).map(parse_class).collect()
}

/// Types by alias name. The value is `None` if several files define the name differently, since references are
/// unqualified.
type Aliases = HashMap<String, Option<PropType>>;

fn collect_aliases(types: Miscellaneous) -> Aliases {
    let mut aliases = Aliases::new();
    for named_type in types.typealiases.into_items().chain(types.enumerations.into_items()) {
        let members: Vec<NamedType> = named_type.childs.into_items().collect();
        let values: Vec<String> = members.iter().map(|member| member.value.to_string()).collect();
        let mut prop_type = prop_type::parse_type_text(
            &named_type.rawtype.into_non_blank().unwrap_or_else(|| values.join(" | ")),
            Origin::Docgen,
        );
        if prop_type.literals.len() == members.len() {
            let expressions = members.iter().map(|member| format!("{}.{}", named_type.name, member.name));
            prop_type
                .literals
                .iter_mut()
                .zip(expressions)
                .for_each(|(literal, expression)| literal.expression = Some(expression));
        }
        let existing = aliases.entry(named_type.name).or_insert_with(|| Some(prop_type.clone()));
        existing.take_if(|existing| *existing != prop_type);
    }
    aliases
}

fn parse_member(member: Member, kind: Option<PropKind>, aliases: &Aliases) -> Prop {
    let mut prop = Prop { kind, required: member.required.0, ..Prop::new(member.name, Origin::Docgen) };
    prop.r#type = member.r#type.into_non_blank().map(|text| match aliases.get(&text) {
        Some(Some(prop_type)) => PropType { text, ..prop_type.clone() },
        _ => prop_type::parse_type_text(&text, Origin::Docgen),
    });
    prop.default = format_scalar(&member.default_value);
    prop.deprecated = member.deprecated.unwrap_or_default().then(|| member.deprecation_message.unwrap_or_default());
    JsDoc::parse(&member.rawdescription.unwrap_or_default()).apply_to_prop(&mut prop);
    prop
}
