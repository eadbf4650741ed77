//! Splits SCSS and Less into statements and blocks. Unlike a CSS tokenizer, it knows interpolation and `//` comments.

use std::ops::Range;
use std::rc::Rc;

const MAX_NESTING: usize = 64;

pub type Block = Rc<[Node]>;

pub struct Node {
    /// The text before the `;` or the block, without comments.
    pub head: String,
    /// The range of `head` in the file.
    pub range: Range<usize>,
    pub block: Option<Block>,
}

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '-' || c == '_' || !c.is_ascii()
}

/// Splits `text` after its leading name characters.
pub fn split_leading_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_name_char(c)).unwrap_or(text.len()))
}

/// The byte length of the string, unquoted `url()`, escape or single character at the start of `text`.
fn measure_token(text: &str) -> usize {
    let mut characters = text.char_indices();
    let last_index = match characters.next() {
        Some((_, quote @ ('"' | '\''))) => {
            let (mut is_escaped, mut interpolation_depth, mut previous) = (false, 0_usize, quote);
            let is_end = |&(_, c): &(usize, char)| {
                let is_end = !is_escaped && interpolation_depth == 0 && (c == quote || c == '\n');
                is_escaped = c == '\\' && !is_escaped;
                match (std::mem::replace(&mut previous, c), c) {
                    ('#', '{') => interpolation_depth += 1,
                    (_, '}') => interpolation_depth = interpolation_depth.saturating_sub(1),
                    _ => {}
                }
                is_end
            };
            characters.find(is_end).map_or(text.len(), |(index, _)| index)
        }
        Some((_, '\\')) => 1,
        Some((_, 'u')) if is_unquoted_url(text) => text.find(')').unwrap_or(text.len()),
        _ => 0,
    };
    text.ceil_char_boundary((last_index + 1).min(text.len()))
}

/// Whether `text` starts with a `url()` whose contents are not an expression.
pub fn is_unquoted_url(text: &str) -> bool {
    text.strip_prefix("url(").is_some_and(|rest| !rest.trim_start().starts_with(['"', '\'', '$', '@', '#']))
}

/// Iterates over the offsets of the tokens that are outside all brackets, including the outermost brackets.
fn list_top_level_offsets(text: &str) -> impl Iterator<Item = usize> {
    let (mut next_offset, mut depth) = (0, 0_usize);
    std::iter::from_fn(move || {
        loop {
            let (offset, outer_depth) = (next_offset, depth);
            match text.as_bytes().get(offset)? {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            next_offset += measure_token(&text[offset..]);
            if outer_depth == 0 || depth == 0 {
                return Some(offset);
            }
        }
    })
}

/// Splits `text` at the first `separator` outside strings and brackets, and trims both parts.
pub fn split_top_level<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let offset = list_top_level_offsets(text).find(|&offset| text[offset..].starts_with(separator))?;
    Some((text[..offset].trim(), text[offset + separator.len()..].trim()))
}

/// Splits `text` at each top-level comma. A trailing comma adds no item.
pub fn split_items(mut text: &str) -> Vec<&str> {
    let mut items = Vec::new();
    while let Some((item, rest)) = split_top_level(text, ",") {
        items.push(item);
        text = rest;
    }
    items.extend(Some(text.trim()).filter(|item| !item.is_empty()));
    items
}

/// For `text` that starts with a bracket, returns the bracket's contents and the text after it.
pub fn split_bracketed(text: &str) -> Option<(&str, &str)> {
    let closing_offset = list_top_level_offsets(text).nth(1).filter(|_| text.starts_with(['(', '[', '{']))?;
    Some((&text[1..closing_offset], &text[closing_offset + 1..]))
}

/// For `text` that starts with a quote, returns the string's contents and the text after it.
pub fn split_quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let (string, rest) = text.split_at(measure_token(text));
    Some((string[1..].strip_suffix(quote)?, rest))
}

struct Parser<'a> {
    text: &'a str,
    offset: usize,
}

impl Parser<'_> {
    /// Reads up to the next top-level `;`, `{` or `}`, and returns that terminator too.
    fn parse_head(&mut self) -> (Node, Option<u8>) {
        let (mut node, mut depth) = (Node { head: String::new(), range: 0..0, block: None }, 0_usize);
        let terminator = loop {
            let rest = &self.text[self.offset..];
            let Some(&byte) = rest.as_bytes().first() else { break None };
            let length = if let Some(comment) = rest.strip_prefix("/*") {
                comment.find("*/").map_or(rest.len(), |end| end + "/**/".len())
            } else if rest.starts_with("//") && !(node.head.starts_with("--") && node.head.contains(':')) {
                rest.find('\n').unwrap_or(rest.len())
            } else if byte.is_ascii_whitespace() {
                1
            } else {
                0
            };
            if length > 0 {
                self.offset += length;
                node.head.extend((!node.head.is_empty() && !node.head.ends_with(' ')).then_some(' '));
                continue;
            }
            let token = &rest[..measure_token(rest)];
            self.offset += token.len();
            match byte {
                b'{' if depth > 0 || node.head.ends_with(['#', '@']) => depth += 1,
                b';' | b'{' | b'}' if depth == 0 => break Some(byte),
                b'(' | b'[' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            node.range = if node.head.is_empty() { self.offset - token.len() } else { node.range.start }..self.offset;
            node.head.push_str(token);
        };
        node.head.truncate(node.head.trim_end().len());
        (node, terminator)
    }
}

/// Parses a file. The contents of blocks that are nested too deeply are omitted.
pub fn parse_file(text: &str) -> Block {
    let mut parser = Parser { text, offset: text.len() - text.trim_start_matches('\u{feff}').len() };
    let (mut nodes, mut open_blocks) = (Vec::new(), Vec::<(Node, Vec<Node>)>::new());
    loop {
        let (node, terminator) = parser.parse_head();
        if terminator == Some(b'{') {
            open_blocks.push((node, std::mem::take(&mut nodes)));
            continue;
        }
        nodes.extend(Some(node).filter(|node| !node.head.is_empty()));
        if terminator != Some(b';') {
            match open_blocks.pop() {
                Some((parent, siblings)) => {
                    let children = std::mem::replace(&mut nodes, siblings);
                    nodes.extend(
                        (open_blocks.len() < MAX_NESTING).then(|| Node { block: Some(children.into()), ..parent }),
                    );
                }
                None if terminator.is_none() => return nodes.into(),
                None => {}
            }
        }
    }
}
