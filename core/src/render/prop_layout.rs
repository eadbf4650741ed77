//! Orders a component's props by importance, and summarizes those that need no line of their own.

use indexmap::IndexMap;
use storybook_model::{
    Component, Prop, PropKind, SortExt, format_truncated_list, is_customization_prop_name, is_dom_attribute,
    is_style_prop_name,
};
use storybook_syntax::format_code_span;

use super::text::format_name_list;
use super::type_declarations::compact_type;

/// Names of props that select a variant, the most common first.
const VARIANT_NAMES: &str = "variant kind appearance intent tone severity status type view size color colorPalette \
    colorScheme shape radius";
/// With fewer props of the kind, each has a line.
const MIN_STYLE_PROPS: usize = 7;
const MIN_CUSTOMIZATION_PROPS: usize = 3;
const MAX_NAMES: usize = 80;
const MAX_STYLE_TYPE_CHARS: usize = 80;
const MAX_STYLE_VALUES: usize = 12;

pub struct PropLayout<'a> {
    /// Required props, variant props, the others in declaration order, and then deprecated props.
    pub listed: Vec<&'a Prop>,
    pub style: Vec<&'a Prop>,
    pub customization: Vec<&'a Prop>,
}

/// Whether the name or the documentation says that only the library passes `prop`.
fn is_internal(prop: &Prop) -> bool {
    let is_described_as_internal = prop.description.as_deref().is_some_and(|text| {
        ["internal use", "internal.", "for internal", "internal only", "private"]
            .iter()
            .any(|prefix| text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)))
            && !prop.name.to_lowercase().contains("private")
    });
    !prop.is_required() && (prop.name.starts_with("__") || is_described_as_internal)
}

/// Includes a prop such as `htmlWidth`, which sets an attribute whose name a style prop has.
fn is_customization(prop: &Prop) -> bool {
    is_customization_prop_name(&prop.name)
        || (prop.name.starts_with("html") && !["htmlFor", "htmlType"].contains(&&*prop.name))
}

/// The position of a variant prop among the variant props. `None` for any other prop.
pub fn get_variant_rank(prop: &Prop) -> Option<usize> {
    let has_string_values = || {
        let prop_type = prop.r#type.as_ref().filter(|prop_type| prop_type.origin.is_from_code());
        let prop_type = prop_type.filter(|prop_type| prop_type.closed || prop_type.exhaustive);
        prop_type.is_some_and(|prop_type| prop_type.literals.iter().any(|literal| literal.value.is_string()))
    };
    let is_plain_prop = prop.kind.is_none() && prop.deprecated.is_none();
    let named_rank = VARIANT_NAMES.split(' ').position(|name| name == prop.name);
    named_rank.or_else(|| has_string_values().then_some(usize::MAX)).filter(|_| is_plain_prop)
}

/// Whether the type is from `csstype`, as `Property.Color` is.
fn has_css_type(prop: &Prop) -> bool {
    prop.r#type.as_ref().is_some_and(|prop_type| prop_type.text.contains("Property."))
}

/// Removes and returns the optional props that match `predicate`, if there are at least `min_count`.
fn extract_group<'a>(props: &mut Vec<&'a Prop>, min_count: usize, predicate: fn(&Prop) -> bool) -> Vec<&'a Prop> {
    let is_member = |prop: &Prop| !prop.is_required() && prop.kind.is_none() && predicate(prop);
    let is_grouped = props.iter().filter(|prop| is_member(prop)).count() >= min_count;
    props.extract_if(.., |prop| is_grouped && is_member(prop)).collect()
}

/// The type of `props`, which is the same for all, with its values. `None` if it says little or is long.
fn format_style_type(props: &[&Prop]) -> Option<String> {
    let prop_type = props.first()?.r#type.as_ref().filter(|prop_type| prop_type.origin.is_from_code())?;
    let values = props[0].get_suggested_values();
    let has_few_values = (1..=MAX_STYLE_VALUES).contains(&values.len());
    let is_css_type = has_css_type(props[0]) || prop_type.text.contains("CSSProperties");
    let text = match has_few_values {
        _ if is_css_type => return None,
        true => super::markdown::format_prop_type(props[0]),
        false if props.len() > 1 => prop_type.text.clone(),
        false => return None,
    };
    (prop_type.text.len() <= MAX_STYLE_TYPE_CHARS).then(|| format_code_span(&compact_type(&text)))
}

pub fn join_prop_names(props: &[&Prop], max_count: usize) -> String {
    format_truncated_list(props.iter().map(|prop| prop.name.as_str()), max_count)
}

/// Names those of `props` that the types of `component` do not have.
pub fn format_story_only_props(component: &Component, props: &[&Prop]) -> Option<String> {
    let is_story_only =
        |prop: &&&Prop| !prop.origin.is_from_code() && !is_dom_attribute(&prop.name) && component.has_typed_props();
    let names = props.iter().filter(is_story_only).map(|prop| &*prop.name);
    format_name_list("Found only in stories, so possibly not props", names)
}

impl<'a> PropLayout<'a> {
    pub fn new(component: &'a Component) -> Self {
        let mut listed: Vec<&Prop> = component.visible_props().filter(|prop| !is_internal(prop)).collect();
        let is_style = |prop: &Prop| {
            prop.default.is_none()
                && prop.deprecated.is_none()
                && (is_style_prop_name(&prop.name) || has_css_type(prop))
        };
        let style = extract_group(&mut listed, MIN_STYLE_PROPS, is_style);
        let customization = extract_group(&mut listed, MIN_CUSTOMIZATION_PROPS, is_customization);
        listed.stable_sort_by_cached_key(|prop| match get_variant_rank(prop) {
            _ if prop.is_required() => (0, 0),
            Some(rank) => (1, rank),
            None if prop.deprecated.is_some() => (3, 0),
            None => (2, 0),
        });
        Self { listed, style, customization }
    }

    /// Removes story controls, and DOM attributes inferred from args: `children: "Save"` does not imply `string`.
    pub fn without_story_args(mut self, component: &Component) -> Self {
        let is_forwarded_attribute = |prop: &Prop| {
            !prop.origin.is_from_code()
                && prop.get_suggested_values().is_empty()
                && component.has_typed_props()
                && is_dom_attribute(&prop.name)
        };
        self.listed.retain(|prop| prop.kind != Some(PropKind::Control) && !is_forwarded_attribute(prop));
        self
    }

    /// One line with the style props, grouped by type.
    pub fn format_style_line(&self) -> Option<String> {
        let mut props_by_type = IndexMap::<Option<&str>, Vec<&Prop>>::new();
        for prop in &self.style {
            props_by_type.entry(prop.r#type.as_ref().map(|prop_type| &*prop_type.text)).or_default().push(prop);
        }
        let (mut groups, mut untyped) = (Vec::new(), Vec::new());
        for props in props_by_type.into_values() {
            match format_style_type(&props) {
                Some(r#type) => groups.push(format!("{} ({type})", join_prop_names(&props, MAX_NAMES))),
                None => untyped.extend(props),
            }
        }
        groups.extend((!untyped.is_empty()).then(|| join_prop_names(&untyped, MAX_NAMES)));
        (!groups.is_empty()).then(|| format!("Style props: {}.", groups.join("; ")))
    }

    pub fn format_customization_line(&self) -> Option<String> {
        (!self.customization.is_empty())
            .then(|| format!("Customization props: {}.", join_prop_names(&self.customization, MAX_NAMES)))
    }
}
