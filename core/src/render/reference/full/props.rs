//! Formats all props of a component or a part as Markdown lines.

use std::collections::HashMap;

use indexmap::IndexMap;
use storybook_model::{Component, Origin, Prop};
use storybook_syntax::format_code_span;

use crate::render::markdown;
use crate::render::prop_layout::{PropLayout, format_story_only_props, join_prop_names};
use crate::render::text::{summarize_text, truncate_text};
use crate::render::type_declarations::compact_type;

pub const MAX_NOTE_CHARS: usize = 160;
pub const MAX_TYPE_CHARS: usize = 400;
pub const MAX_NAMES: usize = 80;
const MAX_DEFAULT_CHARS: usize = 100;
/// The number of props with a line, and of the members of each kind.
const MAX_PROP_LINES: usize = 200;
const MAX_MEMBER_LINES: usize = 100;
/// With fewer props in common with an earlier component, they are printed again.
const MIN_SHARED_PROPS: usize = 3;

/// Maps each line that the response has to the name of the component that it was printed for.
pub type LineOwners = HashMap<String, String>;

#[derive(Default)]
pub struct PropLines {
    pub lines: Vec<String>,
    /// The printed text that can name types, the most important first.
    pub type_texts: Vec<String>,
    /// The keys to add to `LineOwners` if `lines` are printed.
    pub keys: Vec<String>,
}

/// `size?: "sm"|"md" = "md"`, in a code span.
fn format_signature(prop: &Prop) -> String {
    let r#type = Some(markdown::format_prop_type(prop))
        .filter(|text| !text.is_empty())
        .or_else(|| (prop.origin == Origin::Source).then(|| "unknown".to_owned()))
        .map(|text| format!(": {}", truncate_text(&compact_type(&text), MAX_TYPE_CHARS)));
    let default = prop.default.as_deref().filter(|default| *default != "undefined");
    let default = default.map(|default| format!(" = {}", summarize_text(default, MAX_DEFAULT_CHARS)));
    let optional_marker = if prop.is_required() { "" } else { "?" };
    let signature =
        format!("{}{optional_marker}{}{}", prop.name, r#type.unwrap_or_default(), default.unwrap_or_default());
    format_code_span(&signature) + &markdown::format_kind_suffix(prop)
}

fn format_notes(prop: &Prop) -> String {
    let notes = markdown::format_notes(&prop.deprecated, &prop.description);
    notes.map(|note| format!(" {}", summarize_text(&note, MAX_NOTE_CHARS))).collect()
}

fn format_prop_line(prop: &Prop) -> String {
    format!("- {}{}", format_signature(prop), format_notes(prop))
}

/// An event, a slot, a CSS part or a CSS property. None of them is required, and many have no type.
fn format_member_line(member: &Prop) -> String {
    let r#type = member.r#type.as_ref().map(|r#type| truncate_text(&compact_type(&r#type.text), MAX_TYPE_CHARS));
    let signature = r#type.map_or(member.name.clone(), |text| format!("{}: {text}", member.name));
    format!("- {}{}", format_code_span(&signature), format_notes(member))
}

/// Removes from `props` those that an earlier component has, and returns one line for each such component.
fn extract_shared(props: &mut Vec<&Prop>, owners: &LineOwners) -> Vec<String> {
    let find_owner = |prop: &Prop| owners.get(&format_prop_line(prop)).filter(|_| !prop.is_required());
    let mut props_by_owner = IndexMap::<&String, Vec<&Prop>>::new();
    for (owner, prop) in props.iter().filter_map(|prop| Some((find_owner(prop)?, *prop))) {
        props_by_owner.entry(owner).or_default().push(prop);
    }
    props_by_owner.retain(|_, shared| shared.len() >= MIN_SHARED_PROPS);
    props.retain(|prop| find_owner(prop).is_none_or(|owner| !props_by_owner.contains_key(owner)));
    let lines = props_by_owner.iter();
    lines.map(|(owner, shared)| format!("As in {owner}: {}.", join_prop_names(shared, usize::MAX))).collect()
}

/// The two-way bindings of `component`, and one section for each kind of `members`.
fn format_member_sections(component: &Component, members: &[&Prop]) -> Vec<String> {
    let mut lines = Vec::from_iter(markdown::format_two_way_bindings(component));
    for (kind, label) in markdown::MEMBER_SECTIONS {
        let section: Vec<&Prop> = members.iter().copied().filter(|member| member.kind == Some(kind)).collect();
        let (described, others) = section.split_at(section.len().min(MAX_MEMBER_LINES));
        lines.extend((!described.is_empty()).then(|| format!("{label}:")));
        lines.extend(described.iter().map(|member| format_member_line(member)));
        lines.extend((!others.is_empty()).then(|| format!("Also: {}.", join_prop_names(others, MAX_NAMES))));
    }
    lines
}

impl PropLines {
    /// Adds `line`, or else `{label}: as in Owner.` if the response has it. Its label is the text before the colon.
    fn add_summary_line(&mut self, line: String, owners: &LineOwners) {
        let label = line.split(':').next().unwrap_or_default();
        match owners.get(&line).map(|owner| format!("{label}: as in {owner}.")) {
            Some(short_line) if short_line.len() < line.len() => self.lines.push(short_line),
            _ => {
                self.keys.push(line.clone());
                self.lines.push(line);
            }
        }
    }
}

/// One line for each prop, and lists of the style and customization props.
pub fn format_props(component: &Component, owners: &LineOwners) -> PropLines {
    let layout = PropLayout::new(component).without_story_args(component);
    let mut props = layout.listed.clone();
    let members: Vec<_> = props.extract_if(.., |prop| prop.kind.is_some()).collect();
    let story_only_line = format_story_only_props(component, &props);
    let shared_lines = extract_shared(&mut props, owners);
    let overflow = props.split_off(props.len().min(MAX_PROP_LINES));
    let selector_line = component.selector.as_ref().map(|selector| format!("Selector: {}", format_code_span(selector)));
    let prop_lines: Vec<String> = props.iter().map(|prop| format_prop_line(prop)).collect();
    let mut output = PropLines {
        lines: selector_line.into_iter().chain(prop_lines.iter().cloned()).chain(shared_lines).collect(),
        type_texts: props.iter().map(|prop| format_signature(prop)).collect(),
        keys: prop_lines,
    };
    output
        .lines
        .extend((!overflow.is_empty()).then(|| format!("More props: {}.", join_prop_names(&overflow, MAX_NAMES))));
    output.lines.extend(story_only_line);
    let style_line = layout.format_style_line();
    output.type_texts.extend(style_line.clone());
    let summary_lines = style_line.into_iter().chain(markdown::format_style_groups(component, None));
    for line in summary_lines.chain(layout.format_customization_line()) {
        output.add_summary_line(line, owners);
    }
    output.lines.extend(markdown::format_inherited_props(component));
    output.lines.extend(markdown::format_union_list(component));
    output.lines.extend(format_member_sections(component, &members));
    output
}
