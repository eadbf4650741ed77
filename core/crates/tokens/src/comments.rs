//! Finds the comment that documents a declaration.

use std::ops::Range;

/// A minified stylesheet is one line, whose end is not searched for each declaration.
const MAX_LINE_BYTES: usize = 4096;

/// Returns the trailing or preceding comment of `declaration`. Ignores a heading above several declarations.
pub fn find_doc_comment(text: &str, declaration: Range<usize>) -> Option<&str> {
    let after = text.get(declaration.end..)?.trim_start_matches([';', ' ', '\t']);
    let nearby = &after[..after.floor_char_boundary(MAX_LINE_BYTES)];
    let (line, following) = nearby.split_once('\n').unwrap_or((nearby, ""));
    if let Some(trailing) = line.strip_prefix("//").or_else(|| Some(after.strip_prefix("/*")?.split_once("*/")?.0)) {
        return Some(trailing);
    }
    let before =
        text.get(..declaration.start)?.trim_end_matches([' ', '\t']).strip_suffix('\n')?.trim_end_matches('\r');
    let last_line = before.rsplit('\n').next()?.trim();
    let (earlier, comment) = match last_line.strip_prefix("//") {
        Some(comment) => ("", comment),
        None => before.trim_end_matches([' ', '\t']).strip_suffix("*/")?.rsplit_once("/*")?,
    };
    let is_on_own_line = earlier.rsplit('\n').next()?.trim().is_empty();
    let next = following.lines().next().unwrap_or_default().trim();
    let is_last_in_group = next.is_empty() || next.starts_with(['/', '}']);
    (is_on_own_line && (is_last_in_group || comment.starts_with(['*', '/']) || comment.contains("@deprecated")))
        .then_some(comment)
}
