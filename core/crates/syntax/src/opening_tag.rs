//! Finds the end of an opening tag in text that may not parse.

const MAX_OPENING_TAG_BYTES: usize = 16 << 10;

/// The offset of the `>` that ends the tag at the start of `code`, outside its attributes' values.
pub fn measure_opening_tag(code: &str) -> Option<usize> {
    let (mut brace_depth, mut is_quoted) = (0_usize, false);
    code.bytes().take(MAX_OPENING_TAG_BYTES).position(|byte| {
        match byte {
            b'"' if brace_depth == 0 => is_quoted = !is_quoted,
            b'{' if !is_quoted => brace_depth += 1,
            b'}' if !is_quoted => brace_depth = brace_depth.saturating_sub(1),
            _ => {}
        }
        byte == b'>' && brace_depth == 0 && !is_quoted
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_opening_tag_ends_outside_its_attributes() {
        let tag = "Button\n  icon={<Plus />}\n  title=\"a > b\"\n  onClick={() => a > b}\n/";
        assert_eq!(super::measure_opening_tag(&format!("{tag}><p>")), Some(tag.len()));
    }
}
