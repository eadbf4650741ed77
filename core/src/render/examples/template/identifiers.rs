//! Finds the identifiers in a template's expressions. The scan is lexical, because Angular's expressions and the headers
//! of blocks are not JavaScript.

use std::collections::HashSet;
use std::ops::Range;

use storybook_syntax::{Template, TemplateAttribute, TemplateDialect, is_identifier_char};

use crate::render::examples::is_global_name;

const VUE_GLOBALS: &str =
    "Array Boolean Date Infinity Intl JSON Map Math NaN Number Object Set String console parseInt";
const KEYWORDS: &str = "as async await break case catch class const continue default delete do else false for function \
    if in instanceof let new null of return switch then this throw track true try typeof undefined var void while";
/// The variables that `*ngFor` provides.
const LOOP_VARIABLES: [&str; 6] = ["count", "even", "first", "index", "last", "odd"];

pub struct Identifier<'a> {
    pub name: &'a str,
    pub range: Range<usize>,
    pub is_declaration: bool,
}

pub fn is_keyword(name: &str) -> bool {
    KEYWORDS.split_whitespace().any(|keyword| keyword == name)
}

/// The length of the string literal that `code` starts with.
pub fn measure_string_literal(code: &str) -> usize {
    let (bytes, mut length) = (code.as_bytes(), 1);
    while bytes.get(length).is_some_and(|byte| *byte != bytes[0]) {
        length += if bytes[length] == b'\\' { 2 } else { 1 };
    }
    code.len().min(length + 1)
}

/// Whether the word between `before` and `after` names a variable, and not a member, a key, a pipe or an entity.
fn is_variable_position(before: &str, after: &str, bracket: Option<char>) -> bool {
    let is_member = before.ends_with('.') && !before.ends_with("...");
    let is_key =
        after.starts_with(':') && (before.ends_with(';') || bracket == Some('{') && before.ends_with(['{', ',']));
    let is_pipe = before.ends_with('|') && !before.ends_with("||");
    let is_entity = before.ends_with('&') && !before.ends_with("&&") && after.starts_with(';');
    !(is_member || is_key || is_pipe || is_entity)
}

/// Scans the code at `range` of `text`.
pub fn scan_code(text: &str, range: Range<usize>) -> Vec<Identifier<'_>> {
    let (mut identifiers, mut offset, mut previous_word) = (Vec::<Identifier<'_>>::new(), range.start, "");
    // Each open bracket or backtick, with the number of identifiers before it.
    let mut brackets: Vec<(char, usize)> = Vec::new();
    while let Some(rest) = text.get(offset..range.end)
        && let Some(character) = rest.chars().next()
    {
        let (bracket, mut length) = (brackets.last().map(|(bracket, _)| *bracket), character.len_utf8());
        match (bracket, character) {
            (Some('`'), '$') if rest.starts_with("${") => {
                brackets.push(('$', identifiers.len()));
                length = "${".len();
            }
            (Some('`'), '`') => brackets.truncate(brackets.len() - 1),
            (Some('`'), _) => {}
            (_, '"' | '\'') => length = measure_string_literal(rest),
            (_, '/') if rest.starts_with("/*") => length = rest.find("*/").map_or(rest.len(), |index| index + 2),
            (_, '/') if rest.starts_with("//") => length = rest.find('\n').unwrap_or(rest.len()),
            (_, '`' | '(' | '[' | '{') => brackets.push((character, identifiers.len())),
            (_, ')' | ']' | '}') => {
                let first_index = brackets.pop().map_or(identifiers.len(), |(_, index)| index);
                if rest[1..].trim_start().starts_with("=>") {
                    identifiers[first_index..].iter_mut().for_each(|parameter| parameter.is_declaration = true);
                }
            }
            _ if is_identifier_char(character) => {
                length = rest.find(|next| !is_identifier_char(next)).unwrap_or(rest.len());
                let (name, after) = (&rest[..length], rest[length..].trim_start());
                let is_word = !character.is_numeric() && !is_keyword(name);
                if is_word && is_variable_position(text[range.start..offset].trim_end(), after, bracket) {
                    let is_declaration = matches!(previous_word, "as" | "const" | "let" | "var")
                        || after.starts_with("=>")
                        || after.starts_with("of ");
                    identifiers.push(Identifier { name, range: offset..offset + length, is_declaration });
                }
                previous_word = name;
            }
            _ => {}
        }
        offset += length;
    }
    identifiers
}

/// Scans an expression at `range`, of which the part at `pattern_range` declares variables.
fn scan_with_pattern(text: &str, range: Range<usize>, pattern_range: Range<usize>) -> Vec<Identifier<'_>> {
    let mut identifiers = scan_code(text, range);
    for identifier in &mut identifiers {
        identifier.is_declaration |= pattern_range.contains(&identifier.range.start);
    }
    identifiers
}

/// Scans an interpolation or the header of a block, whose `range` includes its delimiters.
fn scan_content(text: &str, range: Range<usize>, dialect: TemplateDialect) -> Vec<Identifier<'_>> {
    let written = text.get(range.clone()).unwrap_or_default();
    let code = written.trim_start_matches('$').trim_start_matches('{');
    let is_block = dialect != TemplateDialect::Lit && code.starts_with(['#', ':', '@', '/']);
    let keyword_length = if is_block { code.find([' ', '\n', '(']).unwrap_or(code.len()) } else { 0 };
    let start = range.end - code.len() + keyword_length;
    let pattern_offset = match &code[..keyword_length] {
        "#snippet" | ":then" | ":catch" => Some(0),
        "#each" => code[keyword_length..].find(" as "),
        "#await" => code[keyword_length..].find(" then "),
        "@let" | "@const" => {
            let pattern_length = code[keyword_length..].find('=').unwrap_or_default();
            return scan_with_pattern(text, start..range.end, start..start + pattern_length);
        }
        _ => None,
    };
    scan_with_pattern(text, start..range.end, pattern_offset.map_or(range.end, |offset| start + offset)..range.end)
}

fn scan_interpolations(text: &str, range: Range<usize>, dialect: TemplateDialect) -> Vec<Identifier<'_>> {
    let inner_ranges = Template::parse(&text[range.clone()], dialect).expression_ranges.into_iter();
    let inner_ranges = inner_ranges.map(|inner| range.start + inner.start..range.start + inner.end);
    let interpolations =
        inner_ranges.filter(|inner| text.get(inner.start..).is_some_and(|code| !code.starts_with('@')));
    interpolations.flat_map(|inner| scan_content(text, inner, dialect)).collect()
}

pub fn scan_attribute<'a>(
    text: &'a str,
    attribute: &TemplateAttribute<'a>,
    dialect: TemplateDialect,
) -> Vec<Identifier<'a>> {
    use TemplateDialect::{Angular, Html, Lit, Svelte, Vue};
    let (name, name_start) = (attribute.name, attribute.range.start);
    let (value, start) = attribute.value.unwrap_or(("", attribute.range.end));
    let range = start..start + value.len();
    let declare = |name: &'a str| Identifier { name, range: attribute.range.clone(), is_declaration: true };
    match dialect {
        Vue if name == "v-for" => {
            let pattern_length = value.find(" in ").or_else(|| value.find(" of ")).unwrap_or_default();
            scan_with_pattern(text, range, start..start + pattern_length)
        }
        Vue if name.starts_with('#') || name.starts_with("v-slot") => scan_with_pattern(text, range.clone(), range),
        Vue if name.starts_with([':', '@', '.']) || name.starts_with("v-") => scan_code(text, range),
        Vue | Html => Vec::new(),
        Angular if let Some(name) = name.strip_prefix('#').or_else(|| name.strip_prefix("let-")) => vec![declare(name)],
        Angular if name == "*ngFor" => scan_code(text, range).into_iter().chain(LOOP_VARIABLES.map(declare)).collect(),
        Angular if name.starts_with(['[', '(', '*']) => scan_code(text, range),
        Svelte if let Some(name) = name.strip_prefix("let:") => {
            scan_with_pattern(text, range.clone(), range).into_iter().chain([declare(name)]).collect()
        }
        Svelte if attribute.value.is_none() && (name.starts_with("bind:") || name.starts_with("class:")) => {
            scan_code(text, name_start + name.find(':').unwrap_or_default() + 1..attribute.range.end)
        }
        Svelte | Lit if attribute.value.is_none() => scan_interpolations(text, attribute.range.clone(), dialect),
        _ => scan_interpolations(text, range, dialect),
    }
}

/// Vue's templates see only some of the globals, and Angular's see none.
fn is_built_in(name: &str, dialect: TemplateDialect) -> bool {
    name.starts_with('$')
        || match dialect {
            TemplateDialect::Angular => false,
            TemplateDialect::Vue => VUE_GLOBALS.split(' ').any(|global| global == name),
            _ => is_global_name(name) || (dialect == TemplateDialect::Lit && name == "html"),
        }
}

/// The identifiers of `template` that refer to something outside it.
pub fn collect_references<'a>(template: &Template<'a>, dialect: TemplateDialect) -> Vec<Identifier<'a>> {
    collect_identifiers(template, dialect).0
}

/// The result of `collect_references`, and the names that `template` declares.
pub fn collect_identifiers<'a>(
    template: &Template<'a>,
    dialect: TemplateDialect,
) -> (Vec<Identifier<'a>>, HashSet<&'a str>) {
    let attributes = template.nodes.iter().flat_map(|node| &node.attributes);
    let in_attributes = attributes.flat_map(|attribute| scan_attribute(template.text, attribute, dialect));
    let in_content =
        template.expression_ranges.iter().flat_map(|range| scan_content(template.text, range.clone(), dialect));
    let (declarations, mut references): (Vec<_>, Vec<_>) =
        in_attributes.chain(in_content).partition(|identifier| identifier.is_declaration);
    let declared_names: HashSet<&str> = declarations.iter().map(|local| local.name).collect();
    references.retain(|reference| !is_built_in(reference.name, dialect) && !declared_names.contains(reference.name));
    (references, declared_names)
}
