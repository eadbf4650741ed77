//! Converts byte offsets to lines and columns.

use std::cell::Cell;

/// A 1-based line and column. The column counts characters, not bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

pub struct LineIndex<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    /// The most recent lookup, so that repeated lookups on a long line do not count from the start of the line.
    last_position: Cell<(usize, Position)>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let line_breaks =
            memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&byte_offset| !bytes[byte_offset..].starts_with(b"\r\n"));
        let after_breaks = line_breaks.map(|byte_offset| byte_offset + 1);
        Self {
            text,
            line_starts: std::iter::once(0).chain(after_breaks).collect(),
            last_position: (0, Position { line: 1, column: 1 }).into(),
        }
    }

    pub fn get_line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// Returns the byte range of the 1-based `line`, including its line terminator.
    pub fn get_line_range(&self, line: usize) -> std::ops::Range<usize> {
        self.line_starts[line - 1]..self.line_starts.get(line).copied().unwrap_or(self.text.len())
    }

    /// Converts a 1-based line and a 1-based column in UTF-16 code units. The result is clamped to that line.
    pub fn get_offset_at_utf16(&self, (line, column): (usize, usize)) -> usize {
        let range = self.get_line_range(line.clamp(1, self.line_starts.len()));
        let mut next_column = 1;
        let characters = self.text[range.clone()].trim_end_matches(['\r', '\n']).chars().take_while(|character| {
            next_column += character.len_utf16();
            next_column <= column
        });
        range.start + characters.map(char::len_utf8).sum::<usize>()
    }

    pub fn get_position_at(&self, offset: usize) -> Position {
        let line = self.get_line_at(offset);
        let count_chars = |from, to| self.text.get(from..to).map(|part: &str| part.chars().count());
        let column = match self.last_position.get() {
            (byte_offset, last_position) if last_position.line == line && byte_offset <= offset => {
                count_chars(byte_offset, offset).map(|distance| last_position.column + distance)
            }
            (byte_offset, last_position) if last_position.line == line => {
                count_chars(offset, byte_offset).map(|distance| last_position.column - distance)
            }
            _ => count_chars(self.line_starts[line - 1], offset).map(|before| before + 1),
        };
        let position = Position { line, column: column.unwrap_or(1) };
        column.inspect(|_| self.last_position.set((offset, position)));
        position
    }
}
