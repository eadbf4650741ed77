//! Scans a bundle by bracket matching to find its function bodies, which the parser can skip, and the boundaries of its
//! top-level statements.
//!
//! If the scanner misclassifies a `/` as division or as a regex, bracket matching or parsing fails, and the caller
//! parses the full text instead.

use std::ops::Range;

/// A script with the contents of its outermost function bodies removed.
pub struct Outline {
    pub text: String,
    /// For each removed body: its offset in `text`, and the cumulative number of removed bytes.
    removals: Vec<(usize, usize)>,
}

impl Outline {
    pub fn from_script(script: &str) -> Option<Self> {
        let mut outline = Self { text: String::new(), removals: Vec::new() };
        let mut copy_start = 0;
        for body in Scanner::new(script.as_bytes()).scan()?.bodies {
            outline.text.push_str(script.get(copy_start..body.start)?);
            outline.removals.push((outline.text.len(), body.end - outline.text.len()));
            copy_start = body.end;
        }
        outline.text.push_str(script.get(copy_start..)?);
        Some(outline)
    }

    /// Maps `offset` in `text` to the corresponding offset in the original script.
    pub fn to_original_offset(&self, offset: usize) -> usize {
        let removal_count = self.removals.partition_point(|&(removal_offset, _)| removal_offset <= offset);
        offset + removal_count.checked_sub(1).map_or(0, |last| self.removals[last].1)
    }
}

/// Splits `script` into byte ranges that each contain whole top-level statements.
pub fn split_into_segments(script: &str) -> Option<Vec<Range<usize>>> {
    let mut start = 0;
    let ends = Scanner::new(script.as_bytes()).scan()?.boundaries.into_iter().chain([script.len()]);
    Some(ends.map(|end| std::mem::replace(&mut start, end)..end).collect())
}

/// The minimum segment size, which amortizes the fixed cost of starting a parser.
const MIN_SEGMENT_BYTES: usize = 1024;

#[derive(Default)]
struct ScanResult {
    /// The byte ranges between the braces of the outermost function bodies.
    bodies: Vec<Range<usize>>,
    /// Start offsets of top-level statements, at least `MIN_SEGMENT_BYTES` apart.
    boundaries: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum BraceKind {
    Block,
    OutermostBody,
    Substitution,
}

const SIGNIFICANT_BYTES: [u8; 256] = build_byte_table(b"(){}\"'`/");
/// Parentheses are half of the brackets in a function body, and are not needed to find its end.
const SIGNIFICANT_BODY_BYTES: [u8; 256] = build_byte_table(b"{}\"'`/");
/// The maximum distance of the backward search for the opening parenthesis of a condition.
const MAX_CONDITION_BYTES: usize = 2000;
/// The maximum distance of the backward search from a call to the `extends` keyword of a class.
const MAX_HERITAGE_BYTES: usize = 200;

const fn build_byte_table(bytes: &[u8]) -> [u8; 256] {
    let (mut table, mut index) = ([0; 256], 0);
    while index < bytes.len() {
        table[bytes[index] as usize] = 1;
        index += 1;
    }
    table
}

/// Returns the index of the first byte that is set in `table`. Tests eight bytes per branch to reduce mispredictions.
fn find_significant_byte(bytes: &[u8], table: &[u8; 256]) -> Option<usize> {
    let mut rest = bytes;
    while let [a, b, c, d, e, f, g, h, after @ ..] = rest {
        let low = [table[*a as usize], table[*b as usize], table[*c as usize], table[*d as usize]];
        let high = [table[*e as usize], table[*f as usize], table[*g as usize], table[*h as usize]];
        let match_mask = u64::from(u32::from_le_bytes(low)) | u64::from(u32::from_le_bytes(high)) << 32;
        if match_mask != 0 {
            return Some(bytes.len() - rest.len() + match_mask.trailing_zeros() as usize / 8);
        }
        rest = after;
    }
    Some(bytes.len() - rest.len() + rest.iter().position(|&byte| table[byte as usize] != 0)?)
}

const CONTROL_KEYWORDS: [&[u8]; 7] = [b"if", b"for", b"while", b"switch", b"catch", b"with", b"await"];
const OPERATOR_KEYWORDS: [&[u8]; 13] = [
    b"return",
    b"typeof",
    b"case",
    b"in",
    b"of",
    b"void",
    b"delete",
    b"throw",
    b"else",
    b"do",
    b"yield",
    b"await",
    b"instanceof",
];

struct Scanner<'a> {
    bytes: &'a [u8],
    /// The end offset of the most recent comment, and the end offset of the code before that comment.
    last_comment: (usize, usize),
    /// The offset of the `(` that matches the most recent `)`.
    last_paren_start: usize,
    /// The ranges of the most recent strings, regex literals and comments.
    skipped_ranges: Vec<Range<usize>>,
}

impl<'a> Scanner<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, last_comment: (0, 0), last_paren_start: 0, skipped_ranges: Vec::new() }
    }

    fn scan(mut self) -> Option<ScanResult> {
        let (ScanResult { mut bodies, mut boundaries }, mut braces, mut paren_starts) =
            (ScanResult::default(), Vec::new(), Vec::new());
        let mut body_start = None;
        let mut next = 0;
        while let Some(distance) = find_significant_byte(
            self.bytes.get(next..)?,
            if body_start.is_some() { &SIGNIFICANT_BODY_BYTES } else { &SIGNIFICANT_BYTES },
        ) {
            let offset = next + distance;
            next = offset + 1;
            match self.bytes[offset] {
                b'(' => paren_starts.push(offset),
                b')' => self.last_paren_start = paren_starts.pop()?,
                b'{' if body_start.is_none() && self.opens_function_body(offset) => {
                    body_start = Some(next);
                    braces.push(BraceKind::OutermostBody);
                }
                b'{' => braces.push(BraceKind::Block),
                b'}' => match braces.pop()? {
                    BraceKind::Block => {}
                    BraceKind::OutermostBody => bodies.push(body_start.take()?..offset),
                    BraceKind::Substitution => next = self.skip_template(next, &mut braces)?,
                },
                b'`' => next = self.skip_template(next, &mut braces)?,
                b'/' => next = self.skip_slash(offset)?,
                quote => next = self.skip_string(next, quote)?,
            }
            if next > offset + 1 {
                self.record_skipped(offset..next);
            } else if braces.is_empty()
                && paren_starts.is_empty()
                && offset >= boundaries.last().unwrap_or(&0) + MIN_SEGMENT_BYTES
            {
                boundaries.extend(self.find_statement_boundary(offset));
            }
        }
        (braces.is_empty() && paren_starts.is_empty()).then_some(ScanResult { bodies, boundaries })
    }

    /// Returns the start of the next statement, if one certainly follows the closing bracket at `offset`.
    fn find_statement_boundary(&self, offset: usize) -> Option<usize> {
        const DECLARATIONS: [&[u8]; 5] = [b"var ", b"let ", b"const ", b"function ", b"class "];
        let (end, rest) = match &self.bytes[offset..] {
            [b')' | b'}', b';', rest @ ..] => (offset + 2, rest.trim_ascii_start()),
            [b'}', rest @ ..] => (offset + 1, rest.trim_ascii_start()),
            _ => return None,
        };
        let may_continue = || [&b"else"[..], b"while", b"/"].iter().any(|word| rest.starts_with(word));
        (DECLARATIONS.iter().any(|word| rest.starts_with(word)) || (end == offset + 2 && !may_continue()))
            .then_some(end)
    }

    fn get_code_before(&self, offset: usize) -> &'a [u8] {
        let trimmed = self.bytes[..offset].trim_ascii_end();
        let (comment_end, code_end) = self.last_comment;
        if trimmed.len() <= comment_end && comment_end <= offset { &self.bytes[..code_end] } else { trimmed }
    }

    fn record_skipped(&mut self, range: Range<usize>) {
        if self.skipped_ranges.len() == MAX_CONDITION_BYTES {
            self.skipped_ranges.drain(..MAX_CONDITION_BYTES / 2);
        }
        self.skipped_ranges.push(range);
    }

    /// Returns the offset of the `(` that matches the `)` at the end of `code`.
    fn find_opening_paren(&self, code: &[u8]) -> Option<usize> {
        let (mut skipped_ranges, mut depth) = (self.skipped_ranges.iter().rev().peekable(), 0);
        (0..code.len()).rev().take(MAX_CONDITION_BYTES).find(|&offset| {
            while skipped_ranges.next_if(|range| range.start > offset).is_some() {}
            if skipped_ranges.peek().is_none_or(|range| range.end <= offset) {
                depth += i32::from(code[offset] == b')') - i32::from(code[offset] == b'(');
            }
            depth == 0
        })
    }

    fn is_condition(&self, paren_start: usize) -> bool {
        CONTROL_KEYWORDS.contains(&get_last_word(self.get_code_before(paren_start)))
    }

    /// Whether the most recent parentheses belong to an `extends` clause, as in `class A extends mixin(B) {`.
    fn is_heritage_clause(&self) -> bool {
        let preceding = &self.bytes[self.last_paren_start.saturating_sub(MAX_HERITAGE_BYTES)..self.last_paren_start];
        let clause = preceding.rsplit(|byte| matches!(byte, b'{' | b'}' | b';' | b'=')).next().unwrap_or(preceding);
        clause.windows("extends".len()).any(|word| word == b"extends")
    }

    fn opens_function_body(&self, offset: usize) -> bool {
        let before = self.get_code_before(offset);
        before.ends_with(b"=>")
            || (before.ends_with(b")") && !self.is_condition(self.last_paren_start) && !self.is_heritage_clause())
    }

    fn skip_slash(&mut self, offset: usize) -> Option<usize> {
        let rest = &self.bytes[offset + 1..];
        let before = self.get_code_before(offset);
        let comment_length = match rest.first()? {
            b'/' => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            b'*' => memchr::memmem::find(&rest[1..], b"*/")? + 3,
            _ if self.starts_regex(before) => return self.skip_regex(offset + 1),
            _ => return Some(offset + 1),
        };
        self.last_comment = (offset + 1 + comment_length, before.len());
        Some(self.last_comment.0)
    }

    fn starts_regex(&self, before: &[u8]) -> bool {
        match before.last() {
            Some(b')') => self.find_opening_paren(before).is_some_and(|paren_start| self.is_condition(paren_start)),
            Some(b']' | b'"' | b'\'' | b'`') => false,
            Some(b'.') => before.ends_with(b"..."),
            Some(&byte) if is_word_byte(byte) => OPERATOR_KEYWORDS.contains(&get_last_word(before)),
            _ => !before.ends_with(b"++") && !before.ends_with(b"--"),
        }
    }

    fn skip_regex(&self, mut offset: usize) -> Option<usize> {
        let mut in_class = false;
        loop {
            match self.bytes.get(offset)? {
                b'\\' => offset += 1,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => return Some(offset + 1),
                b'\n' => return None,
                _ => {}
            }
            offset += 1;
        }
    }

    fn skip_string(&self, mut offset: usize, quote: u8) -> Option<usize> {
        loop {
            offset += memchr::memchr2(quote, b'\\', self.bytes.get(offset..)?)?;
            if self.bytes[offset] == quote {
                return Some(offset + 1);
            }
            offset += 2;
        }
    }

    fn skip_template(&self, mut offset: usize, braces: &mut Vec<BraceKind>) -> Option<usize> {
        loop {
            offset += memchr::memchr3(b'`', b'\\', b'$', self.bytes.get(offset..)?)?;
            match (self.bytes[offset], self.bytes.get(offset + 1)) {
                (b'`', _) => return Some(offset + 1),
                (b'$', Some(b'{')) => {
                    braces.push(BraceKind::Substitution);
                    return Some(offset + 2);
                }
                (b'$', _) => offset += 1,
                _ => offset += 2,
            }
        }
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// Returns the word at the end of `code`. A property name includes its dot, so it never equals a keyword.
fn get_last_word(code: &[u8]) -> &[u8] {
    let length = code.iter().rev().take(12).take_while(|&&byte| is_word_byte(byte) || byte == b'.').count();
    &code[code.len() - length..]
}

#[cfg(test)]
mod tests {
    use super::Outline;

    #[test]
    fn removes_only_function_bodies() {
        for (script, outline) in [
            ("function f(){g(()=>{})}if(a){b}", "function f(){}if(a){b}"),
            ("x={m(){'}'},n:()=> /*c*/ {`}${{a:`}`}}`}}", "x={m(){},n:()=> /*c*/ {}}"),
            ("f=()=>{if(a)/}/.test(b);return/[/}]/};c=(1)/2/3", "f=()=>{};c=(1)/2/3"),
            ("f=()=>{if(a=='(')/}/.test(b)};g", "f=()=>{};g"),
            ("if/*c*/(a){b}", "if/*c*/(a){b}"),
            ("class A extends m(B,{c:1}){static d=2;e(){f}}", "class A extends m(B,{c:1}){static d=2;e(){}}"),
            ("f=()=>{a.in/2;b++/2// }\n};g", "f=()=>{};g"),
        ] {
            assert_eq!(Outline::from_script(script).unwrap().text, outline);
        }
    }

    #[test]
    fn maps_offsets_to_original() {
        let outline = Outline::from_script("a=()=>{xyz},b=()=>{xy},c").unwrap();
        assert_eq!([6, 7, 16, 18].map(|offset| outline.to_original_offset(offset)), [6, 10, 21, 23]);
    }

    #[test]
    fn rejects_truncated_script() {
        assert!(Outline::from_script("f(()=>{a").is_none());
    }
}
