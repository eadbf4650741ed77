//! Formats the most important props of a component as the members of a type, on one line.

use std::collections::HashMap;

use indexmap::IndexMap;
use storybook_model::{Origin, Prop, SortExt, format_truncated_list};
use storybook_syntax::format_code_span;

use super::limits::PropLimits;
use super::outline::{Importance, RankedProp, has_conventional_name};
use crate::render::markdown::format_prop_type;
use crate::render::text::{summarize_clause, truncate_text};
use crate::render::type_declarations::compact_type;

const MAX_DEFAULT_CHARS: usize = 12;
const MAX_NOTE_CHARS: usize = 70;
/// A description with fewer words only repeats the name.
const MIN_NOTE_WORDS: usize = 4;
/// A type is printed again unless it is this much longer than the name of the component that has it.
const MIN_SHARED_TYPE_CHARS: usize = 22;

/// Maps `name: type` of each printed prop to the name of the component that it was printed for.
pub type SignatureOwners = HashMap<String, String>;

#[derive(Default)]
pub struct PropList {
    /// Empty if no prop is printed.
    pub code_span: String,
    /// Whether a prop is printed other than `children` that accept any node.
    pub has_informative_prop: bool,
    /// Such as `More props: a, b and 3 more.`, or else empty.
    pub omitted_sentence: String,
    /// The keys to add to `SignatureOwners` if the list is printed.
    pub signatures: Vec<(Importance, String)>,
}

/// Removes each enum member, such as `Tone.info`, whose string the union also has.
fn remove_redundant_members(text: &str) -> String {
    let is_redundant = |member: &str| {
        let enum_member = member.split_once('.').filter(|_| member.starts_with(char::is_alphabetic));
        enum_member.is_some_and(|(_, name)| text.split('|').any(|other| other == format!("\"{name}\"")))
    };
    text.split('|').filter(|member| !is_redundant(member)).collect::<Vec<_>>().join("|")
}

/// Ends a union or a list of values after a whole member. A function or an object may have twice `max_chars`.
fn shorten_type(text: &str, max_chars: usize) -> String {
    if text.len() <= max_chars || text.contains(['(', '{']) {
        return truncate_text(text, 2 * max_chars);
    }
    match text[..text.floor_char_boundary(max_chars)].rfind(['|', ',']) {
        Some(offset) => format!("{}…", &text[..=offset]),
        None => truncate_text(text, max_chars),
    }
}

fn format_type(prop: &Prop, max_chars: usize) -> String {
    let text = remove_redundant_members(&compact_type(&format_prop_type(prop)));
    let is_parenthesized = text.starts_with("((") && text.ends_with("=> void)") && !text.contains(")|");
    let text = if is_parenthesized { text[1..text.len() - 1].to_owned() } else { text };
    match text.strip_prefix("Property.").and_then(|rest| rest.split_once(", such as ")) {
        Some((property_name, _)) => format!("CSS.Property.{property_name}"),
        None if text.is_empty() && prop.origin == Origin::Source => "unknown".into(),
        None => shorten_type(&text, if prop.is_required() { 2 * max_chars } else { max_chars }),
    }
}

/// A literal default other than `false`.
fn format_default(prop: &Prop) -> Option<String> {
    let is_informative = |text: &&str| {
        text.len() <= MAX_DEFAULT_CHARS && !["", "undefined", "null", "false", "''", "\"\"", "[]"].contains(text)
    };
    prop.default.as_deref().filter(is_informative).map(|text| format!(" = {text}"))
}

/// The first clause of the description, unless the name or the type says what `prop` is for.
fn format_note(prop: &Prop, type_text: &str) -> Option<String> {
    let is_evident = has_conventional_name(prop)
        || prop.name.contains("aria")
        || prop.name.strip_prefix("on").is_some_and(|event| event.starts_with(char::is_uppercase))
        || ["boolean", "ReactNode"].contains(&type_text)
        || !prop.get_suggested_values().is_empty();
    let clause = summarize_clause(prop.description.as_deref().filter(|_| !is_evident)?, MAX_NOTE_CHARS)?;
    (clause.split(' ').count() >= MIN_NOTE_WORDS).then(|| format!(" /* {} */", clause.replace("*/", "")))
}

struct Entry {
    index: usize,
    name: String,
    /// What follows the name. Props with equal annotations share it.
    annotation: String,
}

/// Formats `entries` as `a: string; b?, c?: boolean`.
fn join_entries(mut entries: Vec<Entry>) -> String {
    entries.stable_sort_by_key(|entry| entry.index);
    let mut names_by_annotation = IndexMap::<(bool, &str), Vec<&str>>::new();
    for Entry { name, annotation, .. } in &entries {
        names_by_annotation.entry((name.ends_with('?'), annotation)).or_default().push(name);
    }
    let groups = names_by_annotation.into_iter().map(|((_, annotation), names)| names.join(", ") + annotation);
    groups.collect::<Vec<_>>().join("; ")
}

/// `props` are in descending order of importance. Each is printed if it still fits.
pub fn format_prop_list(props: &[&RankedProp<'_>], limits: &PropLimits, owners: &SignatureOwners) -> PropList {
    let (mut list, mut entries, mut omitted_names) = (PropList::default(), Vec::<Entry>::new(), Vec::new());
    let (mut length, mut note_count) = (0, 0);
    for &&RankedProp { prop, importance, index } in props {
        let fits_limit = |added_length: usize| prop.is_required() || length + added_length <= limits.total_chars;
        if importance > limits.min_importance || !fits_limit(prop.name.len()) {
            omitted_names.push(prop.name.as_str());
            continue;
        }
        let type_text = format_type(prop, limits.type_chars);
        let signature = format!("{}: {type_text}", prop.name);
        let owner = owners.get(&signature).filter(|owner| type_text.len() >= owner.len() + MIN_SHARED_TYPE_CHARS);
        let note = (owner.is_none() && note_count < limits.note_count).then(|| format_note(prop, &type_text)).flatten();
        let annotation = match owner {
            Some(owner) => format!(": as in {owner}"),
            None if type_text.is_empty() => note.clone().unwrap_or_default(),
            None => {
                let default = format_default(prop).unwrap_or_default();
                format!(": {type_text}{default}{}", note.as_deref().unwrap_or_default())
            }
        };
        let name = format!("{}{}", prop.name, if prop.is_required() { "" } else { "?" });
        let is_shared = entries.iter().any(|entry| entry.annotation == annotation);
        let added_length = name.len() + ", ".len() + if is_shared { 0 } else { annotation.len() };
        if !fits_limit(added_length) {
            omitted_names.push(prop.name.as_str());
            continue;
        }
        (length, note_count) = (length + added_length, note_count + usize::from(note.is_some()));
        list.has_informative_prop |= prop.name != "children" || type_text != "ReactNode";
        list.signatures.extend(owner.is_none().then_some((importance, signature)));
        entries.push(Entry { index, name, annotation });
    }
    if !entries.is_empty() {
        list.code_span = format_code_span(&join_entries(entries));
    }
    if limits.name_count > 0 && !omitted_names.is_empty() {
        list.omitted_sentence = format!("More props: {}.", format_truncated_list(omitted_names, limits.name_count));
    }
    list
}

/// Formats events, slots, CSS parts or CSS properties. None of them is required, and many have no type.
pub fn format_member_list(members: &[&Prop], limits: &PropLimits) -> String {
    let format_member = |member: &&Prop| match &member.r#type {
        Some(r#type) => format!("{}: {}", member.name, shorten_type(&compact_type(&r#type.text), limits.type_chars)),
        None => member.name.clone(),
    };
    let mut length = 0;
    let fits_limit = |text: &String| {
        let is_first = length == 0;
        length += text.len() + "; ".len();
        is_first || length <= limits.total_chars / 2
    };
    let texts: Vec<String> = members.iter().map(format_member).take_while(fits_limit).collect();
    let omitted = (members.len() > texts.len()).then(|| format!(" and {} more", members.len() - texts.len()));
    format_code_span(&texts.join("; ")) + &omitted.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortens_a_union_after_a_whole_member() {
        assert_eq!(shorten_type(r#""small"|"medium"|"large""#, 20), r#""small"|"medium"|…"#);
    }

    #[test]
    fn keeps_an_enum_member_only_if_no_string_stands_for_it() {
        assert_eq!(remove_redundant_members(r#""top"|Side.top|Side.left"#), r#""top"|Side.left"#);
        assert_eq!(remove_redundant_members(r#""5"|0.5"#), r#""5"|0.5"#);
    }
}
