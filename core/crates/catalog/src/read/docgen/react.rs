//! Parses the output of react-docgen, react-docgen-typescript and Storybook's react-component-meta.

use serde::Deserialize;
use serde_json::Value as Json;
use storybook_model::{Component, Origin, Prop, PropCompleteness, PropType, is_dom_attribute, is_global_attribute};
use storybook_syntax::jsdoc::JsDoc;

use crate::read::lenient::{Lenient, LenientList, LenientMap, LenientString, deserialize_or_default, format_scalar};
use crate::read::prop_type;

/// With more global attributes than this, the props type is assumed to extend an element's whole attribute interface.
const MAX_EXPLICIT_ATTRIBUTES: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Docgen {
    display_name: LenientString,
    description: LenientString,
    tags: Json,
    props: LenientMap<DocgenProp>,
    /// Base types that react-docgen could not resolve.
    composes: LenientList<String>,
    hidden_props: LenientList<BaseInterface>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DocgenProp {
    description: LenientString,
    tags: Json,
    required: Lenient<bool>,
    default_value: Json,
    r#type: Lenient<Type>,
    ts_type: Lenient<Type>,
    flow_type: Lenient<Type>,
    parent: Lenient<BaseInterface>,
}

/// An interface that props are inherited from, and the number of its props that docgen omitted.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BaseInterface {
    file_name: LenientString,
    count: Lenient<usize>,
}

impl BaseInterface {
    fn is_from_react_types(&self) -> bool {
        self.file_name.0.as_ref().is_some_and(|file| file.contains("@types/react/"))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Type {
    name: String,
    raw: LenientString,
    value: Json,
    computed: Lenient<bool>,
    elements: LenientList<Type>,
}

impl Type {
    /// Returns the union members of this type as TypeScript source.
    fn into_members(self) -> Vec<String> {
        let parse_nested_types = |json: &Json| deserialize_or_default::<LenientList<Type>>(json).into_items();
        match self.name.as_str() {
            "union" if self.value.is_array() => parse_nested_types(&self.value).flat_map(Self::into_members).collect(),
            // react-docgen emits the keys of a `keyof` type without quotes.
            "union" if self.raw.0.as_ref().is_some_and(|raw| raw.starts_with("keyof")) => {
                let quote_key = |key: String| {
                    if key.starts_with(['"', '\'']) || key.parse::<f64>().is_ok() {
                        key
                    } else {
                        Json::from(key).to_string()
                    }
                };
                self.elements.into_items().map(Self::into_literal).map(quote_key).collect()
            }
            "union" if self.elements.0.is_some() => self.elements.into_items().flat_map(Self::into_members).collect(),
            "enum" if self.value.is_array() => parse_nested_types(&self.value).map(Self::into_literal).collect(),
            "literal" => vec![self.into_literal()],
            "bool" => vec!["boolean".into()],
            "func" => vec!["function".into()],
            "arrayOf" => {
                vec![format!("Array<{}>", deserialize_or_default::<Type>(&self.value).into_members().join(" | "))]
            }
            "shape" | "exact" if self.value.is_object() => {
                let format_field =
                    |(key, field): (String, Type)| format!("{key}: {}", field.into_members().join(" | "));
                vec![format!(
                    "{{ {} }}",
                    deserialize_or_default::<LenientMap<Type>>(&self.value)
                        .into_entries()
                        .map(format_field)
                        .collect::<Vec<_>>()
                        .join("; ")
                )]
            }
            _ => {
                vec![self.raw.into_non_blank().or_else(|| self.value.as_str().map(str::to_owned)).unwrap_or(self.name)]
            }
        }
    }

    fn into_literal(self) -> String {
        let text = self.value.as_str().map_or_else(|| self.value.to_string(), str::to_owned);
        if self.computed.unwrap_or_default() && text != "undefined" { format!("typeof {text}") } else { text }
    }

    fn into_prop_type(self, origin: Origin) -> PropType {
        let raw = self.raw.clone().into_non_blank().filter(|_| matches!(self.name.as_str(), "enum" | "union"));
        let members = self.into_members();
        let mut prop_type = prop_type::parse_union_members(
            raw.as_ref().unwrap_or(&members.join(" | ")),
            members.iter().map(String::as_str),
            origin,
        );
        // A TypeScript enum is displayed as `Size.Small | Size.Large`, in the order of its values.
        let expressions: Vec<&str> =
            prop_type.text.split(" | ").filter(|member| !matches!(*member, "null" | "undefined")).collect();
        let is_enum_member = |text: &&str| text.contains('.') && storybook_model::is_component_name(text);
        if expressions.len() == prop_type.literals.len() && expressions.iter().all(is_enum_member) {
            for (literal, expression) in prop_type.literals.iter_mut().zip(expressions) {
                literal.expression = Some(expression.into());
            }
        }
        prop_type
    }
}

pub fn parse_docgen(json: &Json, origin: Origin) -> Component {
    let docgen: Docgen = deserialize_or_default(json);
    let mut docgen_props: Vec<_> = docgen.props.into_entries().collect();
    let total_prop_count = docgen_props.len();
    if docgen_props.iter().filter(|(name, _)| is_global_attribute(name)).count() > MAX_EXPLICIT_ATTRIBUTES {
        docgen_props.retain(|(name, prop)| !is_inherited(name, prop));
    }
    let omitted_bases: Vec<BaseInterface> = docgen.hidden_props.into_items().collect();
    let omitted_count: usize =
        omitted_bases.iter().filter(|base| base.is_from_react_types()).filter_map(|base| base.count.0).sum();
    let dom_attribute_count = total_prop_count - docgen_props.len() + omitted_count;
    let props = docgen_props.into_iter().map(|(name, docgen_props)| parse_prop(name, docgen_props, origin)).collect();
    let mut component =
        Component { dom_attribute_count, ..super::build_component(docgen.display_name.into_non_blank(), props) };
    component.unresolved_types =
        docgen.composes.into_items().filter(|base| !base.contains("HTML") && !base.contains("SVG")).collect();
    // `VariantProps` adds only variants, which also appear in stories, so unknown props can still be reported.
    if component.unresolved_types.iter().any(|base| base != "VariantProps")
        || omitted_bases.iter().any(|base| !base.is_from_react_types())
    {
        component.prop_completeness = PropCompleteness::Open;
    }
    JsDoc::parse(&docgen.description.unwrap_or_default()).with_tags(&docgen.tags).apply_to_component(&mut component);
    component
}

fn is_inherited(name: &str, prop: &DocgenProp) -> bool {
    let is_own = prop.required.0 == Some(true) || !prop.default_value.is_null() || name == "children";
    let has_description = prop.description.0.as_ref().is_some_and(|text| !text.is_empty());
    !is_own
        && match &prop.parent.0 {
            Some(parent) => parent.is_from_react_types(),
            None => {
                name.starts_with("aria-") || (is_global_attribute(name) && !has_description && is_dom_attribute(name))
            }
        }
}

fn parse_prop(name: String, docgen_prop: DocgenProp, origin: Origin) -> Prop {
    let mut prop = Prop::new(name, origin);
    prop.r#type = docgen_prop
        .ts_type
        .0
        .or(docgen_prop.flow_type.0)
        .or(docgen_prop.r#type.0)
        .map(|docgen_type| docgen_type.into_prop_type(origin));
    prop.required = docgen_prop.required.0;
    prop.default = format_scalar(&docgen_prop.default_value["value"]);
    JsDoc::parse(&docgen_prop.description.unwrap_or_default()).with_tags(&docgen_prop.tags).apply_to_prop(&mut prop);
    prop
}
