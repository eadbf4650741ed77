//! The part of a Markdown file that `init` rewrites, between two marker comments.

use std::ops::Range;

use storybook_syntax::{close_open_code_block, find_code_ranges};

use super::document::{EditResult, append_paragraph, detect_newline};

const START_MARKER: &str = "<!-- mcp-storybook:start -->";
const END_MARKER: &str = "<!-- mcp-storybook:end -->";

/// The Markdown parser does not end a line at a carriage return alone. Offsets are preserved.
fn normalize_newlines(markdown: &str) -> String {
    if detect_newline(markdown) == "\r" { markdown.replace('\r', "\n") } else { markdown.to_owned() }
}

/// The offsets of `needle` in `markdown`, outside code blocks and code spans.
pub fn find_outside_code(markdown: &str, needle: &str) -> Vec<usize> {
    let code_ranges = find_code_ranges(&normalize_newlines(markdown));
    let is_in_code = |offset: &usize| {
        code_ranges
            .get(code_ranges.partition_point(|range| range.end <= *offset))
            .is_some_and(|range| range.contains(offset))
    };
    markdown.match_indices(needle).map(|(offset, _)| offset).filter(|offset| !is_in_code(offset)).collect()
}

/// The range of the block in `text`, with its markers.
pub fn find_block(text: &str) -> Result<Option<Range<usize>>, String> {
    match (&find_outside_code(text, START_MARKER)[..], &find_outside_code(text, END_MARKER)[..]) {
        ([], []) => Ok(None),
        (&[start], &[end]) if start < end => Ok(Some(start..end + END_MARKER.len())),
        _ => Err(format!("it must have one {START_MARKER} and then one {END_MARKER}, or neither")),
    }
}

pub fn append_markdown(text: &str, paragraph: &str) -> EditResult {
    let normalized_text = normalize_newlines(text);
    if close_open_code_block(&normalized_text) != normalized_text {
        return Err("it ends in an unclosed code block".into());
    }
    Ok(append_paragraph(text, paragraph))
}

/// Replaces the block in `text`, or appends one. The lines of `content` end in line feeds.
pub fn write_block(text: &str, content: &str) -> EditResult {
    let block = format!("{START_MARKER}\n\n{content}\n{END_MARKER}");
    match find_block(text)? {
        Some(range) => {
            Ok([&text[..range.start], &block.replace('\n', detect_newline(text)), &text[range.end..]].concat())
        }
        None => append_markdown(text, &(block + "\n")),
    }
}
