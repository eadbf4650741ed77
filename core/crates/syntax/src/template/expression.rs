//! Finds the end of a JavaScript expression that is embedded in a template, without parsing it.

/// A `/` after one of these bytes starts a regular expression.
const REGEXP_PREFIXES: &[u8] = b"(,=:[!&|?;";
/// Limits the search for the end of a quoted string or a regular expression, so that scanning stays linear.
const MAX_LITERAL_BYTES: usize = 4096;

/// The offset after the literal that starts at `start`. `None` if it does not end on its line, like an apostrophe in text.
fn find_literal_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut offset = start + 1;
    while offset - start < MAX_LITERAL_BYTES {
        match *bytes.get(offset)? {
            b'\\' => offset += 1,
            b'\n' => return None,
            byte if byte == bytes[start] => return Some(offset + 1),
            _ => {}
        }
        offset += 1;
    }
    None
}

/// The offset after the string, regular expression or comment at `offset`, or else after the byte at `offset`.
/// `previous` is the last byte before it that is not whitespace.
pub fn skip_token(bytes: &[u8], offset: usize, previous: u8) -> usize {
    let skip_past = |needle: &[u8]| {
        let found = memchr::memmem::find(&bytes[offset + 2..], needle);
        found.map_or(bytes.len(), |index| offset + 2 + index + needle.len())
    };
    match &bytes[offset..] {
        [b'/', b'/', ..] if previous != b':' || bytes[offset - 1] != b':' => skip_past(b"\n"),
        [b'/', b'*', ..] => skip_past(b"*/"),
        [b'/', ..] if REGEXP_PREFIXES.contains(&previous) => find_literal_end(bytes, offset).unwrap_or(offset + 1),
        [b'"' | b'\'', ..] => find_literal_end(bytes, offset).unwrap_or(offset + 1),
        _ => offset + 1,
    }
}

/// The offset after the bracket or backtick that closes the `{`, `(` or backtick at `start`.
pub fn find_closing_bracket(bytes: &[u8], start: usize) -> Option<usize> {
    let (mut open_brackets, mut offset, mut previous) = (vec![bytes[start]], start + 1, bytes[start]);
    while let Some(&innermost) = open_brackets.last() {
        let byte = *bytes.get(offset)?;
        let mut next_offset = offset + 1;
        match (innermost, byte) {
            (b'`', b'`') | (b'{', b'}') | (b'(', b')') => open_brackets.truncate(open_brackets.len() - 1),
            (b'`', b'\\') => next_offset += 1,
            (b'`', b'{') if bytes[offset - 1] == b'$' => open_brackets.push(byte),
            (b'`', _) => {}
            (_, b'`' | b'{') | (b'(', b'(') => open_brackets.push(byte),
            _ => next_offset = skip_token(bytes, offset, previous),
        }
        previous = if byte.is_ascii_whitespace() { previous } else { byte };
        offset = next_offset;
    }
    Some(offset)
}
