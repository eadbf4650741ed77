//! Removes from a story's template what cannot work outside the story.

use storybook_catalog::read::UNKNOWN_PLACEHOLDER;
use storybook_syntax::{Edit, Template, TemplateDialect, TemplateNode, apply_unsorted_edits, is_identifier_char};

use super::binding::{Binding, BindingKind};
use super::identifiers::is_keyword;
use crate::render::examples::attributes::MAX_VALUE_BYTES;

/// The range of `node`, with both its tags.
fn get_outer_range(text: &str, node: &TemplateNode<'_>) -> std::ops::Range<usize> {
    let end_tag_length = text[node.content_range.end..].find('>').map_or(0, |index| index + 1);
    node.name_range.start - 1..node.content_range.end + end_tag_length
}

/// Whether each element that needs an end tag has one.
pub fn is_well_formed(template: &Template<'_>) -> bool {
    let is_closed = |node: &TemplateNode<'_>| {
        let end_tag = template.text[node.content_range.end..].strip_prefix("</").unwrap_or_default();
        node.content_range.is_empty()
            || end_tag.get(..node.name.len()).is_some_and(|name| name.eq_ignore_ascii_case(node.name))
    };
    template.error_offset.is_none() && template.nodes.iter().all(is_closed)
}

/// Replaces each property that is oversized or was not evaluated with a variable, and removes any other such value. Also returns
/// whether more than an event listener was removed.
pub fn remove_unknown_values(text: &str, dialect: TemplateDialect) -> (String, bool) {
    let (template, mut edits, mut is_reduced) = (Template::parse(text, dialect), Vec::new(), false);
    for node in &template.nodes {
        // Vue's compiler rejects this element in a template.
        if dialect == TemplateDialect::Vue && node.name == "style" {
            edits.push(Edit::remove_range(text, get_outer_range(text, node)));
        }
        let mut names = std::collections::HashSet::new();
        for attribute in &node.attributes {
            // A browser ignores a repeated attribute, and a compiler rejects it.
            if !names.insert(attribute.name) && !attribute.name.starts_with("on:") {
                edits.push(Edit::remove_range(text, attribute.range.clone()));
                continue;
            }
            let is_oversized = attribute.name.starts_with('.') && attribute.range.len() > MAX_VALUE_BYTES;
            if !is_oversized && !text[attribute.range.clone()].contains(UNKNOWN_PLACEHOLDER) {
                continue;
            }
            let Binding { kind, name, .. } = Binding::from_attribute(attribute, dialect);
            if dialect == TemplateDialect::Lit
                && attribute.name.starts_with('.')
                && name.chars().all(is_identifier_char)
                && !is_keyword(name)
            {
                edits.push(Edit::replace_range(attribute.range.clone(), format!(".{name}=${{{name}}}")));
            } else {
                edits.push(Edit::remove_range(text, attribute.range.clone()));
                is_reduced |= kind != BindingKind::Event;
            }
        }
    }
    let markup = apply_unsorted_edits(text, edits);
    (markup.replace(UNKNOWN_PLACEHOLDER, ""), is_reduced || markup.contains(UNKNOWN_PLACEHOLDER))
}
