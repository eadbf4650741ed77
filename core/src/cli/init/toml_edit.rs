//! Reads the keys of a TOML file, to decide whether a table can be appended to it.

use storybook_syntax::LineIndex;
use toml_parser::parser::{Event, EventKind, RecursionGuard, ValidateWhitespace, parse_document};
use toml_parser::{ParseError, Source};

const MAX_DEPTH: u32 = 64;

/// A table header or a key-value pair, outside inline tables.
pub struct TomlEntry {
    pub path: Vec<String>,
    /// The header of a standard table, to which more tables can be added.
    pub is_table: bool,
    /// The scalars anywhere in the value.
    pub scalars: Vec<String>,
}

pub fn parse_entries(text: &str) -> Result<Vec<TomlEntry>, String> {
    let (source, mut events, mut error) = (Source::new(text), Vec::<Event>::new(), None::<ParseError>);
    let mut receiver = ValidateWhitespace::new(&mut events, source);
    parse_document(&source.lex().into_vec(), &mut RecursionGuard::new(&mut receiver, MAX_DEPTH), &mut error);
    let (mut entries, mut table_path, mut keys, mut depth) = (Vec::<TomlEntry>::new(), Vec::new(), Vec::new(), 0);
    for event in events {
        let (Some(raw), mut decoded) = (source.get(event), String::new()) else { continue };
        match event.kind() {
            EventKind::InlineTableOpen => depth += 1,
            EventKind::InlineTableClose => depth -= 1,
            EventKind::SimpleKey if depth == 0 => {
                raw.decode_key(&mut decoded, &mut error);
                keys.push(decoded);
            }
            kind @ (EventKind::StdTableClose | EventKind::ArrayTableClose) => {
                table_path = std::mem::take(&mut keys);
                let is_table = kind == EventKind::StdTableClose;
                entries.push(TomlEntry { path: table_path.clone(), is_table, scalars: Vec::new() });
            }
            EventKind::KeyValSep if depth == 0 => {
                let path = table_path.iter().take(MAX_DEPTH as usize).cloned().chain(keys.drain(..)).collect();
                entries.push(TomlEntry { path, is_table: false, scalars: Vec::new() });
            }
            EventKind::Scalar => {
                let _kind = raw.decode_scalar(&mut decoded, &mut error);
                entries.last_mut().into_iter().for_each(|entry| entry.scalars.push(std::mem::take(&mut decoded)));
            }
            _ => {}
        }
    }
    let Some(error) = error else { return Ok(entries) };
    let offset = error.unexpected().map_or(0, |span| span.start());
    Err(format!("it is not valid TOML: {} at line {}", error.description(), LineIndex::new(text).get_line_at(offset)))
}
