//! Escapes code and text for embedding in Markdown.

fn create_fence(code: &str, min_length: usize) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(min_length.max(longest_run + 1))
}

pub fn format_code_block(code: &str, language: &str) -> String {
    let (fence, language) = (create_fence(code, 3), language.replace(['`', '\n'], ""));
    format!("{fence}{language}\n{}\n{fence}", code.trim_matches('\n').trim_end())
}

pub fn format_code_span(code: &str) -> String {
    if code.contains('`') { format!("{0} {code} {0}", create_fence(code, 1)) } else { format!("`{code}`") }
}

/// Closes an unterminated fenced code block in `markdown`, so that the block does not include the text appended later.
pub fn close_open_code_block(markdown: &str) -> String {
    use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
    let with_sentinel = format!("{markdown}\n\n.");
    let unclosed_block = Parser::new(&with_sentinel).into_offset_iter().find_map(|(event, range)| {
        let is_fenced = matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
        (is_fenced && range.end == with_sentinel.len()).then(|| with_sentinel[range].trim_start())
    });
    let fence: String =
        unclosed_block.into_iter().flat_map(|block| block.chars().take_while(|c| "`~".contains(*c))).collect();
    if fence.is_empty() { markdown.to_owned() } else { format!("{markdown}\n{fence}") }
}

/// The byte ranges of the code spans and fenced code blocks in `markdown`, in order.
pub fn find_code_ranges(markdown: &str) -> Vec<std::ops::Range<usize>> {
    use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
    let is_code =
        |event: &Event<'_>| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
    Parser::new(markdown).into_offset_iter().filter(|(event, _)| is_code(event)).map(|(_, range)| range).collect()
}

pub fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Formats `code` for a table cell. Uses a code span if a renderer would parse `<…>`, as in `Array<string>`, as HTML.
pub fn format_code_cell(code: &str) -> String {
    format_table_cell(&if code.contains('<') { format_code_span(code) } else { code.to_owned() })
}

/// Collapses whitespace and escapes `|`, so that `text` fits in one table cell.
pub fn format_table_cell(text: &str) -> String {
    collapse_whitespace(text).replace('|', "\\|")
}
