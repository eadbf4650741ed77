//! Finds where the documentation of a component contradicts its types.

use indexmap::IndexSet;
use storybook_model::{Component, Prop, format_truncated_list};
use storybook_syntax::{format_code_span, measure_opening_tag};

const MAX_CONTRADICTIONS: usize = 6;

fn is_rejected_value(prop: &Prop, value: &str) -> bool {
    prop.get_closed_type().is_some_and(|prop_type| {
        !prop_type.literals.iter().any(|literal| storybook_model::format_unquoted(&literal.value) == value)
    })
}

/// Whether the attribute that follows `text` is in the opening tag of `component`, or alone in a code span.
fn is_attribute_of(component: &Component, text: &str) -> bool {
    let is_own_open_tag = |(offset, _): (usize, &str)| {
        let tag_text = &text[offset + 1..];
        let is_own = tag_text.split_whitespace().next().is_some_and(|tag| component.has_tag(tag));
        // Inside braces, the attribute is that of a nested element.
        is_own && measure_opening_tag(&format!("{tag_text}>")) == Some(tag_text.len())
    };
    (text.ends_with('`') && component.parts.is_empty())
        || (text.ends_with(char::is_whitespace) && text.match_indices('<').any(is_own_open_tag))
}

/// Each value of an attribute `name="value"` in `prose` that the type of `prop` rejects.
fn find_rejected_values<'a>(component: &Component, prop: &Prop, prose: &'a str) -> Vec<&'a str> {
    /// An opening tag is searched for within this distance.
    const MAX_TAG_BYTES: usize = 400;
    let opening = format!("{}=\"", prop.name);
    let read_value = |(offset, _): (usize, &str)| {
        let (value, _) = prose[offset + opening.len()..].split_once('"')?;
        let is_word = !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        let preceding_text = &prose[prose.floor_char_boundary(offset.saturating_sub(MAX_TAG_BYTES))..offset];
        (is_word && is_rejected_value(prop, value) && is_attribute_of(component, preceding_text)).then_some(value)
    };
    prose.match_indices(&opening).filter_map(read_value).collect()
}

/// One sentence that lists the values which `page`, the descriptions or the controls of `component` give, and which its
/// types reject.
pub fn describe_contradictions(component: &Component, page: Option<&str>) -> Option<String> {
    let mut attributes = IndexSet::new();
    for prop in component.visible_props().filter(|prop| prop.get_closed_type().is_some()) {
        let texts = [page, component.description.as_deref(), prop.description.as_deref()].into_iter().flatten();
        let options = prop.find_stale_options().into_iter().filter_map(|option| option.as_str());
        let values = texts.flat_map(|text| find_rejected_values(component, prop, text)).chain(options);
        let values = values.filter(|value| !matches!(*value, "" | "undefined" | "null" | "true" | "false"));
        attributes.extend(values.map(|value| format_code_span(&format!("{}={value:?}", prop.name))));
    }
    let list = format_truncated_list(attributes.iter().map(String::as_str), MAX_CONTRADICTIONS);
    (!list.is_empty()).then(|| format!("The docs or controls have {list}, which the types reject. Follow the types."))
}
