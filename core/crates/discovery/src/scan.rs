//! Extracts a script's import statements and counts its tags, in linear time and without a parser.

use memchr::memmem;
use rustc_hash::FxHashMap;
use storybook_syntax::is_identifier_char;

use super::{ScannedBinding, ScannedImport};

const STYLED_CALL: &str = "styled(";

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    String(&'a str),
    Punctuation(char),
}

/// Holds the text that follows the last token.
struct Lexer<'a>(&'a str);

fn split_identifier(text: &str) -> (&str, &str) {
    text.split_at(text.find(|character| !is_identifier_char(character)).unwrap_or(text.len()))
}

impl<'a> Lexer<'a> {
    fn skip_whitespace_and_comments(&mut self) {
        loop {
            self.0 = self.0.trim_start();
            let terminator = match self.0.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return,
            };
            self.0 = self.0[2..].split_once(terminator).map_or("", |(_, rest)| rest);
        }
    }

    fn read_token(&mut self) -> Option<Token<'a>> {
        self.skip_whitespace_and_comments();
        let first = self.0.chars().next()?;
        let (token, rest) = match first {
            '"' | '\'' => {
                let (content, rest) = self.0[1..].split_once([first, '\n']).unwrap_or_default();
                (Token::String(content), rest)
            }
            _ if is_identifier_char(first) => {
                let (name, rest) = split_identifier(self.0);
                (Token::Name(name), rest)
            }
            _ => (Token::Punctuation(first), &self.0[first.len_utf8()..]),
        };
        self.0 = rest;
        Some(token)
    }

    /// Reads what follows `import` or `export`, up to and including the specifier. Returns `None` for any other statement.
    fn read_statement(&mut self, is_reexport: bool) -> Option<ScannedImport> {
        let (mut bindings, mut words, mut is_in_braces) = (Vec::new(), Vec::new(), false);
        let mut has_type = false;
        let specifier = loop {
            let remaining_text = self.0;
            let token = self.read_token()?;
            match (token, words.as_slice()) {
                (Token::Name("import" | "export"), _) => {
                    self.0 = remaining_text;
                    return None;
                }
                (Token::Name(word), _) if words.len() < 5 => words.push(word),
                (Token::Punctuation('*'), _) => words.push("*"),
                (Token::Punctuation('{'), []) => is_in_braces = true,
                (Token::Punctuation(',' | '}'), _) => {
                    has_type |= words.len() > 1 && words[0] == "type";
                    bindings.extend(build_binding(&std::mem::take(&mut words), is_in_braces));
                    is_in_braces &= token == Token::Punctuation(',');
                }
                (Token::String(specifier), [clause @ .., "from"]) => {
                    has_type |= clause.len() > 1 && clause[0] == "type";
                    bindings.extend(build_binding(clause, false));
                    break specifier;
                }
                (Token::String(specifier), []) if !is_reexport && bindings.is_empty() => break specifier,
                _ => return None,
            }
        };
        let has_only_types = has_type && bindings.is_empty();
        let import = ScannedImport { specifier: specifier.to_owned(), bindings, is_reexport, local_path: None };
        (!has_only_types && !specifier.is_empty()).then_some(import)
    }
}

/// `words` is one item of an import clause, such as `Button as Base`. Returns `None` for a type and for a bare `*`.
fn build_binding(words: &[&str], is_in_braces: bool) -> Option<ScannedBinding> {
    let (name, local_name) = match *words {
        ["*"] => return None,
        [name] => (if is_in_braces { name } else { "default" }, name),
        [name, "as", local_name] => (name, local_name),
        _ => return None,
    };
    Some(ScannedBinding { name: name.to_owned(), local_name: local_name.to_owned(), element_count: 0 })
}

/// A statement is recognized at the start of a line and after a semicolon.
fn scan_statements(text: &str) -> Vec<ScannedImport> {
    const KEYWORD_SUFFIX: &str = "port";
    let (mut imports, mut consumed_length) = (Vec::new(), 0);
    for offset in memmem::find_iter(text.as_bytes(), KEYWORD_SUFFIX) {
        let (start, end) = (offset.saturating_sub(2), offset + KEYWORD_SUFFIX.len());
        let Some(keyword @ ("import" | "export")) = text.get(start..end).filter(|_| start >= consumed_length) else {
            continue;
        };
        let preceding_text = text[..start].trim_end_matches([' ', '\t']);
        let starts_statement = preceding_text.is_empty() || preceding_text.ends_with(['\n', '\r', ';', '>']);
        if starts_statement && !text[end..].starts_with(is_identifier_char) {
            let mut lexer = Lexer(&text[end..]);
            imports.extend(lexer.read_statement(keyword == "export"));
            consumed_length = text.len() - lexer.0.len();
        }
    }
    imports
}

/// Counts the opening tags by their root identifier. `<` after an identifier starts type arguments or a comparison.
fn count_tags(text: &str) -> FxHashMap<&str, usize> {
    let mut counts = FxHashMap::default();
    for offset in memchr::memchr_iter(b'<', text.as_bytes()) {
        let (name, rest) = split_identifier(&text[offset + 1..]);
        let is_component = name.starts_with(char::is_uppercase) || rest.starts_with('.');
        // After text, as in `Save<Icon size="s" />`, an attribute or `/>` identifies a tag.
        let (attribute_name, after_name) = split_identifier(rest.trim_start());
        let has_tag_syntax =
            after_name.starts_with("/>") || (!attribute_name.is_empty() && after_name.starts_with('='));
        if is_component && (has_tag_syntax || !text[..offset].ends_with(is_identifier_char)) {
            *counts.entry(name).or_default() += 1;
        }
    }
    // A component that is only restyled is still what the application renders.
    for offset in memmem::find_iter(text.as_bytes(), STYLED_CALL) {
        *counts.entry(split_identifier(&text[offset + STYLED_CALL.len()..]).0).or_default() += 1;
    }
    counts
}

pub fn scan_imports(text: &str, may_have_jsx: bool) -> Vec<ScannedImport> {
    let mut imports = scan_statements(text);
    if may_have_jsx && !imports.is_empty() {
        let counts = count_tags(text);
        for binding in imports.iter_mut().filter(|import| !import.is_reexport).flat_map(|import| &mut import.bindings) {
            binding.element_count = counts.get(binding.local_name.as_str()).copied().unwrap_or_default();
        }
    } else {
        super::angular::count_component_imports(text, &mut imports);
    }
    imports
}

#[cfg(test)]
mod tests {
    use super::scan_imports;

    /// Formats each statement as `specifier: name/local_name/element_count …`.
    fn scan(text: &str) -> Vec<String> {
        let format_import = |import: super::ScannedImport| {
            let bindings = import.bindings.iter();
            let bindings =
                bindings.map(|binding| format!(" {}/{}/{}", binding.name, binding.local_name, binding.element_count));
            format!("{}:{}", import.specifier, bindings.collect::<String>())
        };
        scan_imports(text, true).into_iter().map(format_import).collect()
    }

    #[test]
    fn reads_every_form_of_import() {
        let text = "'use client';import A, {\r\n  B, // it's \"b\"\r\n  C as D, /* , */ type E,\r\n} from 'a'\r\n\
            import * as F from \"f\"; import 'g.css'\nexport { H }\nexport { default as I } from 'i'\nexport * from 'j'\n\
            import{from}from'k'\nconst page = <A><D.Item /><D /><F.G /></A>, list: Array<B> = [], Root = styled(A)``;";
        let expected = ["a: default/A/2 B/B/0 C/D/2", "f: */F/1", "g.css:", "i: default/I/0", "j:", "k: from/from/0"];
        assert_eq!(scan(text), expected);
    }

    #[test]
    fn omits_types_comments_and_other_statements() {
        let text = "import type { A } from 'a'\nimport type B from 'b'\nimport { type C } from 'c'\n// import D from 'd'\n\
            export type * from 'e'\nimport.meta.hot\nimport('f')\nimported from 'g'\nexport default 'h'\nexport const i = 'i'\n\
            export { j }\n'use strict'\nimport k = require('k')\nimport { é";
        assert_eq!(scan(text), [""; 0]);
    }

    #[test]
    fn unterminated_input_is_scanned_once() {
        for line in ["import /*\n", "import {a,\n", "import '\n", "export a a\n", "<é"] {
            assert_eq!(scan(&line.repeat(100_000)), [""; 0]);
        }
    }
}
