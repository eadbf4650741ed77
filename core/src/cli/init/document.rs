//! Text operations that follow a file's own line terminator.

/// The new text of a file, or why it must not be modified.
pub type EditResult = Result<String, String>;

/// The first line terminator in `text`.
pub fn detect_newline(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|offset| &text[offset..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// Appends `paragraph`, whose lines end in line feeds, after an empty line.
pub fn append_paragraph(text: &str, paragraph: &str) -> String {
    let newline = detect_newline(text);
    let separator_count = match text.strip_suffix(newline) {
        _ if text.is_empty() => 0,
        Some(rest) => usize::from(!rest.ends_with(newline)),
        None => 2,
    };
    format!("{text}{}{}", newline.repeat(separator_count), paragraph.replace('\n', newline))
}

/// Formats the lines from the first to the last one that differs, as in a unified diff.
pub fn format_difference(old_text: &str, new_text: &str) -> String {
    let (old_lines, new_lines): (Vec<_>, Vec<_>) = (old_text.lines().collect(), new_text.lines().collect());
    let prefix_length = old_lines.iter().zip(&new_lines).take_while(|(old, new)| old == new).count();
    let (old_lines, new_lines) = (&old_lines[prefix_length..], &new_lines[prefix_length..]);
    let suffix_length = old_lines.iter().rev().zip(new_lines.iter().rev()).take_while(|(old, new)| old == new).count();
    let format_lines = |sign: char, lines: &[&str]| -> String {
        lines[..lines.len() - suffix_length].iter().map(|line| format!("\n  {sign} {line}")).collect()
    };
    format_lines('-', old_lines) + &format_lines('+', new_lines)
}
