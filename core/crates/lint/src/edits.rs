//! Builds the edits that several element rules offer.

use std::ops::Range;

use storybook_frameworks::{Attribute, Binding, Element, Import, ScriptElements};
use storybook_model::get_root_identifier;

use super::{Edit, Fix};

/// A fix renames at most this many elements, since each of their diagnostics has a copy of it.
const MAX_RENAMED_ELEMENTS: usize = 20;

/// Removes `attribute` and the whitespace before it.
pub fn remove_attribute(code: &str, attribute: &Attribute) -> Fix {
    let before = code.get(..attribute.range.start).unwrap_or_default();
    let kept = before.trim_end();
    // Joining two lines would move the rest of the second into a `//` comment.
    let follows_comment =
        before[kept.len()..].contains('\n') && kept.rsplit('\n').next().is_some_and(|line| line.contains("//"));
    let start = if follows_comment { before.len() } else { kept.len() };
    Fix::suggest(start..attribute.range.end, String::new())
}

/// The source text of `attribute` with another name. `None` for a shorthand, in which the name is also the value.
pub fn format_renamed_attribute(code: &str, attribute: &Attribute, name: &str) -> Option<String> {
    let (prefix, rest) = code.get(attribute.range.clone())?.split_once(&attribute.name)?;
    (!prefix.contains(['{', '=']) && (prefix.is_empty() || rest.contains('='))).then(|| format!("{prefix}{name}{rest}"))
}

/// Replaces the tag of `element` in its opening and its closing element.
pub fn replace_tag(element: &Element, tag: &str) -> Fix {
    let closing_edit = element.closing_range.clone().map(|range| Edit { range, text: tag.to_owned() });
    Fix { related_edits: closing_edit.into_iter().collect(), ..Fix::suggest(element.range.clone(), tag.to_owned()) }
}

/// The offset after the shebang, the comments and the directives, such as `"use client"`, at the start of `code`.
fn find_prologue_end(code: &str) -> usize {
    let mut rest = code;
    loop {
        let text = rest.trim_start();
        let terminator = match text {
            _ if text.starts_with("/*") => "*/",
            _ if ["//", "#!", "\"use ", "'use "].iter().any(|opener| text.starts_with(opener)) => "\n",
            _ => return code.len() - text.len(),
        };
        let Some((skipped, after)) = text.split_once(terminator) else { return code.len() - text.len() };
        // A statement may follow a directive on its line.
        let directive_end = skipped.find(';').filter(|_| text.starts_with(['"', '\'']));
        rest = directive_end.map_or(after, |end| &text[end + 1..]);
    }
}

/// Inserts the import `statement` on its own line, before the other imports.
pub fn insert_import(code: &str, script: &ScriptElements, statement: &str) -> Edit {
    let first_import = script.imports.iter().find(|import| !import.range.is_empty());
    let offset = first_import.map_or_else(|| find_prologue_end(code), |import| import.statement_offset);
    let line_break = if code.contains("\r\n") { "\r\n" } else { "\n" };
    Edit { range: offset..offset, text: format!("{statement}{line_break}") }
}

/// Removes the named `import`, with its comma, from a statement that has other bindings.
pub fn remove_import_binding(code: &str, import: &Import) -> Fix {
    let after = code.get(import.range.end..).unwrap_or_default();
    let rest = after.trim_start().strip_prefix(',').map_or(after, str::trim_start);
    Fix::suggest(import.range.start..code.len() - rest.len(), String::new())
}

fn count_identifier_uses(code: &str, name: &str) -> usize {
    code.split(|c| !storybook_syntax::is_identifier_char(c)).filter(|word| *word == name).count()
}

/// Makes the named `import` bind the export `name`. The local name changes too if only tags use it.
pub fn rename_import(code: &str, script: &ScriptElements, import: &Import, name: &str) -> Option<Fix> {
    let written_name = import.name.as_deref().filter(|_| !import.is_default)?;
    let binding_code = code.get(import.range.clone())?;
    if written_name != import.local_name {
        return Some(Fix::suggest(import.range.clone(), binding_code.replacen(written_name, name, 1)));
    }
    let is_use = |element: &&Element| {
        matches!(element.binding, Binding::Imported(index) if script.imports[index].range == import.range)
            && get_root_identifier(&element.tag) == written_name
    };
    let elements = script.elements.iter().filter(is_use).take(MAX_RENAMED_ELEMENTS);
    let tag_ranges = elements.flat_map(|element| std::iter::once(&element.range).chain(&element.closing_range));
    let rename =
        |range: &Range<usize>| Edit { range: range.start..range.start + written_name.len(), text: name.to_owned() };
    let related_edits: Vec<Edit> = tag_ranges.map(rename).collect();
    let is_taken = script.local_names.contains(name) || script.imports.iter().any(|other| other.local_name == name);
    // Vue also resolves `<acme-button>` to the import.
    let has_other_spelling =
        script.elements.iter().any(|element| element.name == written_name && element.tag != written_name);
    if is_taken || has_other_spelling || count_identifier_uses(code, written_name) != related_edits.len() + 1 {
        let aliased = binding_code.replacen(written_name, &format!("{name} as {written_name}"), 1);
        return Some(Fix::suggest(import.range.clone(), aliased));
    }
    Some(Fix { related_edits, ..Fix::suggest(import.range.clone(), binding_code.replacen(written_name, name, 1)) })
}
