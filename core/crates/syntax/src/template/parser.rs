//! The scanner behind `Template::parse`.

use std::ops::Range;

use super::expression::{find_closing_bracket, skip_token};
use super::{Template, TemplateAttribute, TemplateDialect, TemplateNode};

const MAX_DEPTH: usize = 512;
/// The search for the end of an unterminated construct reads the rest of the text, so parsing stops after this many.
const MAX_ERRORS: usize = 8;
const VOID_TAGS: [&str; 13] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];
const RAW_TEXT_TAGS: [&str; 3] = ["script", "style", "textarea"];
/// A start tag with one of these names closes an open element of the same name.
const OPTIONAL_END_TAGS: [&str; 8] = ["dd", "dt", "li", "option", "p", "td", "th", "tr"];
const ANGULAR_BLOCKS: [&str; 9] = ["if", "else if", "for", "switch", "case", "defer", "placeholder", "loading", "let"];

#[derive(Clone, Copy, PartialEq)]
enum Frame {
    /// Holds an index into `Template::nodes`.
    Element(usize),
    /// An open brace of an Astro expression, which can contain elements.
    Expression,
}

struct Parser<'a> {
    template: Template<'a>,
    bytes: &'a [u8],
    dialect: TemplateDialect,
    offset: usize,
    frames: Vec<Frame>,
    error_count: usize,
}

pub fn parse_template(text: &str, dialect: TemplateDialect) -> Template<'_> {
    let front_matter = (dialect == TemplateDialect::Astro).then(|| find_front_matter(text)).flatten();
    let offset = front_matter.as_ref().map_or(0, |range| range.end + "\n---".len());
    let template =
        Template { text, nodes: Vec::new(), expression_ranges: Vec::new(), front_matter, error_offset: None };
    let mut parser = Parser { template, bytes: text.as_bytes(), dialect, offset, frames: Vec::new(), error_count: 0 };
    while parser.offset < text.len() && parser.error_count < MAX_ERRORS {
        match parser.frames.last() {
            Some(Frame::Expression) => parser.parse_astro_expression(),
            _ => parser.parse_content(),
        }
    }
    parser.close_frames(0, text.len());
    parser.template
}

fn find_front_matter(text: &str) -> Option<Range<usize>> {
    let rest = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').strip_prefix("---")?;
    let start = text.len() - rest.len();
    Some(start..start + rest.find("\n---")?)
}

impl<'a> Parser<'a> {
    fn get_rest(&self) -> &'a [u8] {
        self.bytes.get(self.offset..).unwrap_or_default()
    }

    fn record_error(&mut self) {
        self.template.error_offset.get_or_insert(self.offset);
        self.error_count += 1;
    }

    /// Moves to `end`. If the construct at the offset has no end, records an error and moves past its first byte.
    fn advance_to(&mut self, end: Option<usize>) {
        if end.is_none() {
            self.record_error();
        }
        self.offset = end.unwrap_or(self.offset + 1);
    }

    fn skip_past(&mut self, needle: &str) {
        let index = memchr::memmem::find(self.get_rest(), needle.as_bytes());
        self.advance_to(index.map(|index| self.offset + index + needle.len()));
    }

    fn skip_while(&mut self, predicate: impl Fn(u8) -> bool) {
        self.offset += self.get_rest().iter().take_while(|byte| predicate(**byte)).count();
    }

    fn find_parent(&self) -> Option<usize> {
        self.frames.iter().rev().find_map(|frame| if let Frame::Element(index) = frame { Some(*index) } else { None })
    }

    fn update_parent(&mut self, update: impl FnOnce(&mut TemplateNode<'a>)) {
        if let Some(index) = self.find_parent() {
            update(&mut self.template.nodes[index]);
        }
    }

    fn push_frame(&mut self, frame: Frame) {
        if self.frames.len() < MAX_DEPTH { self.frames.push(frame) } else { self.record_error() }
    }

    fn close_frames(&mut self, depth: usize, content_end: usize) {
        for frame in self.frames.drain(depth..) {
            if let Frame::Element(index) = frame {
                self.template.nodes[index].content_range.end = content_end;
            }
        }
    }

    /// Skips an expression in braces at the offset, if the dialect has one there.
    fn skip_expression(&mut self) -> bool {
        let brace_offset = match (self.dialect, self.get_rest()) {
            (TemplateDialect::Svelte | TemplateDialect::Astro, [b'{', ..]) => self.offset,
            (TemplateDialect::Lit, [b'$', b'{', ..]) => self.offset + 1,
            _ => return false,
        };
        self.advance_to(find_closing_bracket(self.bytes, brace_offset));
        true
    }

    fn parse_content(&mut self) {
        use TemplateDialect::{Angular, Astro, Svelte, Vue};
        let start = self.offset;
        match (self.dialect, self.get_rest()) {
            (_, [b'<', b'!', b'-', b'-', ..]) => return self.skip_past("-->"),
            (_, [b'<', b'!' | b'?', ..]) => return self.skip_past(">"),
            (_, [b'<', b'/', ..]) => return self.parse_end_tag(),
            (_, [b'<', first, ..]) if first.is_ascii_alphabetic() => return self.parse_start_tag(),
            (Astro, [b'<', b'>', ..]) => return self.parse_start_tag(),
            (_, [first, ..]) if first.is_ascii_whitespace() => return self.offset += 1,
            (Svelte, rest) if rest.starts_with(b"{#snippet ") => self.parse_snippet_header(),
            (Vue | Angular, [b'{', b'{', ..]) if !self.is_in_verbatim_element() => self.skip_past("}}"),
            (Angular, [b'@', ..]) => self.skip_angular_header(),
            (Angular, [b'{' | b'}', ..]) => self.offset += 1,
            (Astro, [b'{', ..]) => {
                self.offset += 1;
                self.push_frame(Frame::Expression);
            }
            _ => {
                if !self.skip_expression() {
                    self.offset += 1;
                    self.skip_while(|byte| !b"<{}$@".contains(&byte));
                    return self.update_parent(|parent| parent.has_text = true);
                }
            }
        }
        self.template.expression_ranges.push(start..self.offset);
        self.update_parent(|parent| parent.has_expression = true);
    }

    /// Whether the parent turns off interpolation. Only its first attributes are read, which keeps the cost constant.
    fn is_in_verbatim_element(&self) -> bool {
        let attributes = self.find_parent().into_iter().flat_map(|index| &self.template.nodes[index].attributes);
        attributes.take(8).any(|attribute| matches!(attribute.name, "v-pre" | "ngNonBindable"))
    }

    fn parse_snippet_header(&mut self) {
        let brace_offset = self.offset;
        self.offset += "{#snippet ".len();
        self.skip_while(|byte| byte.is_ascii_whitespace());
        let name_start = self.offset;
        self.skip_while(|byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte));
        let name_range = name_start..self.offset;
        self.update_parent(|parent| parent.snippet_ranges.push(name_range));
        self.advance_to(find_closing_bracket(self.bytes, brace_offset));
    }

    /// Skips `@if (a<b)` or `@let c = a<b;`, whose expression may look like a tag.
    fn skip_angular_header(&mut self) {
        self.offset += 1;
        let Some(keyword) = ANGULAR_BLOCKS.iter().find(|keyword| self.get_rest().starts_with(keyword.as_bytes()))
        else {
            return;
        };
        self.offset += keyword.len();
        if *keyword == "let" && self.get_rest().starts_with(b" ") {
            return self.skip_past(";");
        }
        self.skip_while(|byte| byte.is_ascii_whitespace());
        if self.get_rest().starts_with(b"(") {
            self.advance_to(find_closing_bracket(self.bytes, self.offset));
        }
    }

    /// Scans JavaScript up to the next brace or element.
    fn parse_astro_expression(&mut self) {
        let mut previous = b'{';
        while let [byte, rest @ ..] = self.get_rest() {
            let is_operand_position = || {
                b"{([,;=>?:&|".contains(&previous) || self.bytes[..self.offset].trim_ascii_end().ends_with(b"return")
            };
            let starts_tag = || rest.first().is_some_and(|next| next.is_ascii_alphabetic() || *next == b'>');
            match byte {
                b'<' if starts_tag() && is_operand_position() => return self.parse_start_tag(),
                b'<' if rest.starts_with(b"!--") => return self.skip_past("-->"),
                b'`' => return self.advance_to(find_closing_bracket(self.bytes, self.offset)),
                b'{' | b'}' => {
                    self.offset += 1;
                    return if *byte == b'{' {
                        self.push_frame(Frame::Expression)
                    } else {
                        self.frames.truncate(self.frames.len() - 1)
                    };
                }
                _ => self.offset = skip_token(self.bytes, self.offset, previous),
            }
            previous = if byte.is_ascii_whitespace() { previous } else { *byte };
        }
        self.record_error();
    }

    /// Advances to whitespace or a byte of `terminators` outside an expression, and returns the text before it.
    fn read_word(&mut self, terminators: &[u8]) -> &'a str {
        let start = self.offset;
        while let rest @ [byte, ..] = self.get_rest()
            && !byte.is_ascii_whitespace()
            && !terminators.contains(byte)
            && !rest.starts_with(b"/>")
            && self.error_count < MAX_ERRORS
        {
            if !self.skip_expression() {
                self.offset += 1;
            }
        }
        self.template.text.get(start..self.offset).unwrap_or_default()
    }

    fn parse_end_tag(&mut self) {
        let start = self.offset;
        self.offset += "</".len();
        let name = self.read_word(b"<>");
        self.skip_past(">");
        let has_name = |frame: &Frame| matches!(*frame, Frame::Element(index) if self.template.nodes[index].name.eq_ignore_ascii_case(name));
        if let Some(depth) = self.frames.iter().rposition(has_name) {
            self.close_frames(depth, start);
        }
    }

    fn parse_start_tag(&mut self) {
        let start = self.offset;
        self.offset += 1;
        let name = self.read_word(b"<>/");
        let name_range = start + 1..start + 1 + name.len();
        let Some((attributes, is_self_closing)) = self.parse_attributes() else { return self.record_error() };
        if let Some(&Frame::Element(index)) = self.frames.last()
            && OPTIONAL_END_TAGS.contains(&name)
            && self.template.nodes[index].name == name
        {
            self.close_frames(self.frames.len() - 1, start);
        }
        let (parent, content_range) = (self.find_parent(), self.offset..self.offset);
        let (has_text, has_expression, snippet_ranges) = Default::default();
        let node = TemplateNode {
            name,
            name_range,
            attributes,
            parent,
            content_range,
            has_text,
            has_expression,
            snippet_ranges,
        };
        // The content of a Vue block other than the template, such as `<i18n lang="json">`, is not markup.
        let is_vue_block = self.dialect == TemplateDialect::Vue
            && parent.is_none()
            && (matches!(name, "docs" | "i18n")
                || (name.starts_with(char::is_lowercase)
                    && node.get_attribute("lang").is_some_and(|language| language != "html" && language != "en")));
        let is_raw = RAW_TEXT_TAGS.contains(&name) || is_vue_block || node.get_attribute("is:raw").is_some();
        self.template.nodes.push(node);
        if is_self_closing || VOID_TAGS.contains(&name) {
            return;
        }
        self.push_frame(Frame::Element(self.template.nodes.len() - 1));
        if is_raw {
            let index = memchr::memmem::find(self.get_rest(), format!("</{name}").as_bytes());
            self.advance_to(index.map(|index| self.offset + index));
        }
    }

    /// Parses the rest of a start tag, and also returns whether it is self-closing. `None` if it is unterminated.
    fn parse_attributes(&mut self) -> Option<(Vec<TemplateAttribute<'a>>, bool)> {
        let mut attributes = Vec::new();
        while self.error_count < MAX_ERRORS {
            let is_svelte = self.dialect == TemplateDialect::Svelte;
            match self.get_rest() {
                [] => return None,
                [b'<', next, ..] if next.is_ascii_alphabetic() || *next == b'/' => return None,
                rest @ ([b'>', ..] | [b'/', b'>', ..]) => {
                    let is_self_closing = rest[0] == b'/';
                    self.offset += 1 + usize::from(is_self_closing);
                    return Some((attributes, is_self_closing));
                }
                [b'/', b'/' | b'*', ..] if is_svelte => self.offset = skip_token(self.bytes, self.offset, b' '),
                [byte, ..] if byte.is_ascii_whitespace() || b"/=".contains(byte) => self.offset += 1,
                _ => attributes.push(self.parse_attribute()?),
            }
        }
        None
    }

    fn parse_attribute(&mut self) -> Option<TemplateAttribute<'a>> {
        let start = self.offset;
        let name = self.read_word(b"=>");
        let name_end = self.offset;
        self.skip_while(|byte| byte.is_ascii_whitespace());
        if !self.get_rest().starts_with(b"=") {
            return Some(TemplateAttribute { name, range: start..name_end, value: None });
        }
        self.offset += 1;
        self.skip_while(|byte| byte.is_ascii_whitespace());
        let value_start = self.offset;
        let value = match *self.get_rest().first()? {
            quote @ (b'"' | b'\'') => (self.read_quoted_value(quote)?, value_start + 1),
            b'`' if self.dialect == TemplateDialect::Astro => {
                self.offset = find_closing_bracket(self.bytes, value_start)?;
                (self.template.text.get(value_start..self.offset)?, value_start)
            }
            _ => (self.read_word(b">"), value_start),
        };
        Some(TemplateAttribute { name, range: start..self.offset, value: Some(value) })
    }

    fn read_quoted_value(&mut self, quote: u8) -> Option<&'a str> {
        self.offset += 1;
        let start = self.offset;
        while *self.get_rest().first()? != quote {
            if self.error_count >= MAX_ERRORS {
                return None;
            }
            if self.dialect == TemplateDialect::Astro || !self.skip_expression() {
                self.offset += 1;
            }
        }
        self.offset += 1;
        self.template.text.get(start..self.offset - 1)
    }
}
