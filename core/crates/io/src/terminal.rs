//! Neutralizes the characters with which untrusted text could control a terminal.

/// C0 and C1 controls and DEL, except line feed and tab, and the bidirectional embeddings, overrides and isolates,
/// which reorder the text that follows. The marks U+200E, U+200F and U+061C act as single letters, and are allowed.
fn is_terminal_control(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    }
}

/// Removes carriage returns, and replaces every other control character with U+FFFD.
pub fn replace_control_characters(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) {
        return text.to_owned();
    }
    let replace = |character| if is_terminal_control(character) { char::REPLACEMENT_CHARACTER } else { character };
    text.chars().filter(|&character| character != '\r').map(replace).collect()
}

/// Escapes the control characters that serde_json writes unescaped. The result parses to the same value as `json`.
pub fn escape_json_control_characters(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if is_terminal_control(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
