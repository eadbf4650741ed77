//! Parses CSS into declarations and terms with cssparser, with the same error recovery as a browser.

use std::ops::Range;

use cssparser::{ParseError, Parser, Token};

#[derive(Debug)]
pub enum Statement<'a> {
    Declaration {
        property: &'a str,
        value: &'a str,
        value_offset: usize,
    },
    /// An at-rule with no block, such as `@import "a.css"`.
    AtRule(&'a str),
    /// The selector or at-rule that opens a block. It is not yet among the enclosing rules.
    BlockStart(&'a str),
}

/// Calls `visit` for each statement, with its enclosing selectors and at-rules, outermost first.
pub fn walk_statements<'a>(css: &'a str, visit: &mut dyn FnMut(&[&'a str], Statement<'a>)) {
    walk_block(&mut Parser::new(css), &mut Vec::new(), visit);
}

fn walk_block<'a>(
    parser: &mut Parser<'a>,
    context: &mut Vec<&'a str>,
    visit: &mut dyn FnMut(&[&'a str], Statement<'a>),
) {
    loop {
        parser.skip_whitespace();
        if parser.is_exhausted() {
            return;
        }
        let start = parser.position();
        let (mut colon, mut end) = (None, start);
        let opens_block = loop {
            // Also skips the contents of a preceding function or bracket block, so that `position()` is after it.
            parser.skip_whitespace();
            end = end.max(parser.position());
            match parser.next().cloned() {
                Ok(Token::Colon) if colon.is_none() => colon = Some(end),
                Ok(Token::CurlyBracketBlock) if !parser.slice(start..end).starts_with("--") => break true,
                Ok(Token::Semicolon) | Err(_) => break false,
                Ok(_) => {}
            }
        };
        let text = parser.slice(start..end).trim_end();
        if opens_block {
            visit(context, Statement::BlockStart(text));
            context.push(text);
            let _: Result<(), ParseError<()>> = parser.parse_nested_block(|inner| {
                walk_block(inner, context, visit);
                Ok(())
            });
            context.pop();
        } else if text.starts_with('@') {
            visit(context, Statement::AtRule(text));
        } else if let Some(colon) = colon {
            let value = text.get(colon.byte_index() + 1 - start.byte_index()..).unwrap_or_default().trim_start();
            let value_offset = start.byte_index() + text.len() - value.len();
            visit(
                context,
                Statement::Declaration { property: parser.slice(start..colon).trim_end(), value, value_offset },
            );
        }
    }
}

/// Returns the byte offset of the first unterminated string, unclosed block or unmatched closing bracket.
pub fn find_syntax_error(css: &str) -> Option<usize> {
    fn find_in_block(parser: &mut Parser<'_>) -> Option<usize> {
        loop {
            parser.skip_whitespace();
            let start = parser.position().byte_index();
            match parser.next().ok()? {
                token if token.is_parse_error() => return Some(start),
                Token::CurlyBracketBlock => {
                    let mut error_offset = None;
                    let _: Result<(), ParseError<()>> = parser.parse_nested_block(|inner| {
                        error_offset = find_in_block(inner);
                        Ok(())
                    });
                    if error_offset.is_some() {
                        return error_offset;
                    }
                }
                _ => {}
            }
        }
    }
    // The appended `}` is reported as an error only if every block in `css` is closed.
    let error_offset = find_in_block(&mut Parser::new(&format!("{}\n}}", blank_line_comments(css))));
    Some(error_offset.unwrap_or(css.trim_end().len())).filter(|offset| *offset <= css.len())
}

#[derive(Clone, Debug, PartialEq)]
pub enum TermKind<'a> {
    Identifier,
    Hash,
    Number(f32),
    Percentage(f32),
    /// A number and its unit in lowercase.
    Dimension(f32, String),
    /// A string or a `url()`.
    Quoted(String),
    /// A function call, or a parenthesized block if `name` is empty.
    Function {
        name: String,
        contents: &'a str,
        contents_offset: usize,
    },
    Brackets(&'a str),
    Whitespace,
    Comment,
    Delimiter,
}

#[derive(Clone, Debug)]
pub struct Term<'a> {
    pub kind: TermKind<'a>,
    pub text: &'a str,
    pub range: Range<usize>,
}

/// Returns the top-level terms of a value, a selector or a query.
pub fn parse_terms(text: &str) -> Vec<Term<'_>> {
    let mut parser = Parser::new(text);
    let mut terms = Vec::new();
    loop {
        let start = parser.position();
        let Ok(token) = parser.next_including_whitespace_and_comments().cloned() else { return terms };
        let contents_offset = parser.position().byte_index();
        let mut contents = || {
            let contents_start = parser.position();
            let parsed: Result<&str, ParseError<()>> = parser.parse_nested_block(|inner| {
                while inner.next_including_whitespace_and_comments().is_ok() {}
                Ok(inner.slice_from(contents_start))
            });
            parsed.unwrap_or_default()
        };
        let kind = match token {
            Token::Ident(_) | Token::AtKeyword(_) => TermKind::Identifier,
            Token::Hash(_) | Token::IDHash(_) => TermKind::Hash,
            Token::Number { value, .. } => TermKind::Number(value),
            Token::Percentage { unit_value, .. } => TermKind::Percentage(unit_value),
            Token::Dimension { value, unit, .. } => TermKind::Dimension(value, unit.to_lowercase()),
            Token::QuotedString(text) | Token::UnquotedUrl(text) => TermKind::Quoted(text.to_string()),
            Token::Function(name) => {
                TermKind::Function { name: name.to_lowercase(), contents: contents(), contents_offset }
            }
            Token::ParenthesisBlock => {
                TermKind::Function { name: String::new(), contents: contents(), contents_offset }
            }
            Token::SquareBracketBlock | Token::CurlyBracketBlock => TermKind::Brackets(contents()),
            Token::WhiteSpace(_) => TermKind::Whitespace,
            Token::Comment(_) => TermKind::Comment,
            _ => TermKind::Delimiter,
        };
        terms.push(Term {
            kind,
            text: parser.slice_from(start),
            range: start.byte_index()..parser.position().byte_index(),
        });
    }
}

/// Like `parse_terms`, without whitespace and comments.
pub fn parse_significant_terms(text: &str) -> Vec<Term<'_>> {
    let mut terms = parse_terms(text);
    terms.retain(|term| !matches!(term.kind, TermKind::Whitespace | TermKind::Comment));
    terms
}

/// Splits `text` at top-level commas and trims each part.
pub fn split_on_commas(text: &str) -> Vec<&str> {
    let mut start = 0;
    let commas = parse_terms(text).into_iter().filter(|term| term.text == ",").map(|comma| comma.range.start);
    commas.chain([text.len()]).map(|end| text[std::mem::replace(&mut start, end + 1)..end].trim()).collect()
}

/// Replaces the `//` comments of Sass and CSS template literals with spaces, preserving byte offsets.
pub fn blank_line_comments(text: &str) -> String {
    const MAX_SLASHES_PER_LINE: usize = 8;
    if !crate::contains_substring(text, "//") {
        return text.to_owned();
    }
    let blanked = text.split_inclusive('\n').map(|line| {
        let is_comment = |&(offset, _): &(usize, &str)| {
            let before = &line[..offset];
            (before.is_empty() || before.ends_with([' ', '\t', ';']))
                && before.matches(['"', '\'']).count() % 2 == 0
                && !line[offset..].contains("*/")
        };
        let Some((offset, _)) = line.match_indices("//").take(MAX_SLASHES_PER_LINE).find(is_comment) else {
            return line.to_owned();
        };
        let end = line.trim_end_matches('\n').len();
        format!("{}{}{}", &line[..offset], " ".repeat(end - offset), &line[end..])
    });
    blanked.collect()
}

/// Returns the byte range of the first argument of each `var()`, at any nesting depth.
pub fn find_var_arguments(value: &str) -> impl Iterator<Item = Range<usize>> {
    let parentheses = memchr::memchr_iter(b'(', value.as_bytes());
    parentheses.filter(|offset| value[..*offset].ends_with("var")).filter_map(|offset| {
        let rest = value[offset + 1..].trim_start();
        let start = value.len() - rest.len();
        Some(start..start + rest.find([')', ',', ' '])?)
    })
}

/// Returns the byte range of the name in each `var(--name)`, at any nesting depth.
pub fn find_var_references(value: &str) -> impl Iterator<Item = Range<usize>> {
    find_var_arguments(value).filter(|range| value[range.clone()].starts_with("--"))
}
