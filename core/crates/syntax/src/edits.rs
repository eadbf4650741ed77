//! Replaces ranges of a text.

use std::ops::Range;

use storybook_model::SortExt;

/// Replaces `range` with `text`.
#[derive(Clone)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn replace_range(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    /// Removes `range` of `code`, with the whitespace before it.
    pub fn remove_range(code: &str, range: Range<usize>) -> Self {
        Self::replace_range(code.get(..range.start).unwrap_or_default().trim_end().len()..range.end, "")
    }
}

pub struct FixedCode {
    pub code: String,
    pub edit_count: usize,
}

/// Applies `edits`, which are sorted by offset. An edit that overlaps the previous one is skipped.
pub fn apply_edits<'a>(code: &str, edits: impl Iterator<Item = &'a Edit>) -> Option<FixedCode> {
    let (mut fixed, mut copied_end) = (FixedCode { code: String::new(), edit_count: 0 }, 0);
    for Edit { range, text } in edits {
        if let Some(unchanged) = code.get(copied_end..range.start) {
            fixed.code.extend([unchanged, text]);
            fixed.edit_count += 1;
            copied_end = range.end;
        }
    }
    fixed.code.push_str(code.get(copied_end..)?);
    (fixed.edit_count > 0).then_some(fixed)
}

/// Like `apply_edits`, for `edits` in any order. Returns a copy of `code` if none applies.
pub fn apply_unsorted_edits(code: &str, mut edits: Vec<Edit>) -> String {
    edits.stable_sort_by_key(|edit| edit.range.start);
    apply_edits(code, edits.iter()).map_or_else(|| code.to_owned(), |fixed| fixed.code)
}
