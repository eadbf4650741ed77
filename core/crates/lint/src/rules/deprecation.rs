//! Helpers for the three rules on deprecation notes.

/// The first word of `note` for which `is_replacement` holds.
pub fn find_replacement(note: &str, is_replacement: impl Fn(&str) -> bool) -> Option<&str> {
    let words = note.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
    words.map(|word| word.trim_end_matches('.')).find(|word| !word.is_empty() && is_replacement(word))
}

pub fn format_deprecation(subject: &str, note: &str) -> String {
    let note = storybook_syntax::collapse_whitespace(note);
    format!("{subject} is deprecated{}{note}", if note.is_empty() { "" } else { ": " })
}
