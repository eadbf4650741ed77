//! Matches relative paths against globs, segment by segment, so that a traversal can skip directories.

use crate::regexp::RegExp;

/// The maximum number of patterns that groups with a slash, such as `{src/*,lib}`, expand to.
const MAX_ALTERNATIVES: usize = 256;
const MAX_PATTERN_BYTES: usize = 4096;
const MAX_NEGATIONS: usize = 8;
const SPECIAL_CHARACTERS: [char; 6] = ['*', '?', '[', '{', '(', '\\'];
const POSIX_CLASSES: [(&str, &str); 12] = [
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:alpha:]", "a-zA-Z"),
    ("[:blank:]", r" \t"),
    ("[:cntrl:]", r"\x00-\x1f\x7f"),
    ("[:digit:]", "0-9"),
    ("[:graph:]", "!-~"),
    ("[:lower:]", "a-z"),
    ("[:print:]", " -~"),
    ("[:punct:]", r"!-/:-@\[-`{-~"),
    ("[:space:]", r" \t\n\r"),
    ("[:upper:]", "A-Z"),
    ("[:xdigit:]", "0-9a-fA-F"),
];

/// The extensions to the glob syntax of git, which has `*`, `**`, `?`, `[…]` and backslash escapes.
#[derive(Clone, Copy, Default)]
pub struct GlobOptions {
    /// `{a,b}`
    pub braces: bool,
    /// `@(a|b)`, `?(…)`, `*(…)`, `+(…)`, `!(…)` and `(a|b)`
    pub extglobs: bool,
    /// Whether a wildcard cannot match the leading dot of a name.
    pub skips_hidden: bool,
    pub ignores_case: bool,
}

impl GlobOptions {
    /// The syntax of picomatch, which Storybook and pnpm use.
    pub const PICOMATCH: Self = Self { braces: true, extglobs: true, skips_hidden: true, ignores_case: false };
}

enum Segment {
    Globstar,
    Literal(String),
    /// A pattern whose only special character is one `*`, which needs no regular expression.
    Wildcard {
        prefix: String,
        suffix: String,
    },
    Pattern(RegExp),
}

pub struct Glob {
    alternatives: Vec<Vec<Segment>>,
    skips_hidden: bool,
}

/// Splits the group at the start of `text`, which starts with `{` or `(`, into its alternatives and the text after it.
/// Returns `None` if the bracket is a literal.
fn split_group(text: &str, options: GlobOptions) -> Option<(Vec<&str>, &str)> {
    let (open, separator, close) = match text.bytes().next()? {
        b'{' if options.braces => (b'{', b',', b'}'),
        b'(' if options.extglobs => (b'(', b'|', b')'),
        _ => return None,
    };
    let (mut alternatives, mut start, mut depth, mut bytes) = (Vec::new(), 1, 0, text.bytes().enumerate());
    while let Some((offset, byte)) = bytes.next() {
        depth += i32::from(byte == open) - i32::from(byte == close);
        if byte == b'\\' {
            bytes.next();
        } else if depth == 0 || (depth == 1 && byte == separator) {
            alternatives.push(&text[start..offset]);
            start = offset + 1;
        }
        if depth == 0 {
            return (open == b'(' || alternatives.len() > 1).then(|| (alternatives, &text[start..]));
        }
    }
    None
}

/// Expands the groups of alternatives that contain a slash or `**`.
fn expand_path_groups(pattern: &str, options: GlobOptions) -> Option<Vec<String>> {
    let (mut pending, mut expanded) = (vec![pattern.to_owned()], Vec::new());
    while let Some(pattern) = pending.pop() {
        let path_group = pattern.match_indices(['{', '(']).find_map(|(offset, bracket)| {
            let (alternatives, suffix) = split_group(&pattern[offset..], options)?;
            let prefix = &pattern[..offset];
            let prefix = prefix.strip_suffix('@').filter(|_| bracket == "(").unwrap_or(prefix);
            let is_path = alternatives.iter().any(|text| text.contains('/') || *text == "**");
            is_path.then_some((prefix, alternatives, suffix))
        });
        match path_group {
            Some((prefix, alternatives, suffix)) => {
                pending.extend(alternatives.iter().map(|alternative| format!("{prefix}{alternative}{suffix}")))
            }
            None => expanded.push(pattern),
        }
        if pending.len() + expanded.len() > MAX_ALTERNATIVES {
            return None;
        }
    }
    Some(expanded)
}

fn push_literal(source: &mut String, character: char) {
    source.extend(character.is_ascii_punctuation().then_some('\\'));
    source.push(character);
}

/// Translates the bracket expression whose text after `[` is `rest`. Returns the text after it.
fn translate_class<'a>(rest: &'a str, source: &mut String) -> Option<&'a str> {
    let members = rest.strip_prefix(['!', '^']);
    source.push_str(if members.is_some() { "[^" } else { "[" });
    let mut characters = members.unwrap_or(rest).chars();
    let (mut is_first, mut range_start) = (true, None);
    loop {
        let rest = characters.as_str();
        if let Some((name, ranges)) = POSIX_CLASSES.iter().find(|(name, _)| rest.starts_with(name)) {
            source.push_str(ranges);
            (characters, is_first, range_start) = (rest[name.len()..].chars(), false, None);
            continue;
        }
        let read_member = |character, characters: &mut std::str::Chars<'_>| match character {
            '\\' => characters.next(),
            other => Some(other),
        };
        match (characters.next()?, range_start.take()) {
            (']', _) if !is_first => break,
            ('-', Some(start)) if !rest.starts_with("-]") => {
                // The start is repeated, because it matches itself even if the range is empty.
                push_literal(source, start);
                source.push('-');
                push_literal(source, read_member(characters.next()?, &mut characters)?);
            }
            (character, _) => push_literal(source, *range_start.insert(read_member(character, &mut characters)?)),
        }
        is_first = false;
    }
    source.push(']');
    Some(characters.as_str())
}

/// Translates a glob without slashes to the source of a regular expression.
fn translate_segment(segment: &str, options: GlobOptions) -> Option<String> {
    let (mut source, mut rest) = (String::new(), segment);
    while let Some(character) = rest.chars().next() {
        let operator = Some(character).filter(|character| "@?*+!".contains(*character) && rest[1..].starts_with('('));
        if let Some((alternatives, suffix)) = split_group(&rest[usize::from(operator.is_some())..], options) {
            let translated = alternatives.iter().map(|alternative| translate_segment(alternative, options));
            let group = format!("(?:{})", translated.collect::<Option<Vec<_>>>()?.join("|"));
            // picomatch excludes the names that start with the group, unless the group or an extension ends the glob.
            let is_extension = suffix.strip_prefix('.').is_some_and(|extension| !extension.contains('.'));
            source += &match operator {
                Some('!') if suffix.is_empty() => format!("(?!{group}$).*"),
                Some('!') if is_extension && alternatives.concat().contains('*') => {
                    format!("(?!{group}{}).*", translate_segment(suffix, options)?)
                }
                Some('!') => format!("(?!{group}).*"),
                Some('@') | None => group,
                Some(quantifier) => format!("{group}{quantifier}"),
            };
            rest = suffix;
            continue;
        }
        rest = &rest[character.len_utf8()..];
        match character {
            '*' => source.push_str(".*"),
            '?' => source.push('.'),
            '[' => rest = translate_class(rest, &mut source)?,
            '\\' => {
                let escaped = rest.chars().next()?;
                push_literal(&mut source, escaped);
                rest = &rest[escaped.len_utf8()..];
            }
            literal => push_literal(&mut source, literal),
        }
    }
    Some(source)
}

fn parse_segment(segment: &str, options: GlobOptions) -> Option<Segment> {
    if segment.len() >= 2 && segment.bytes().all(|byte| byte == b'*') {
        return Some(Segment::Globstar);
    }
    if !options.ignores_case && !segment.contains(SPECIAL_CHARACTERS) {
        return Some(Segment::Literal(segment.to_owned()));
    }
    if let Some((prefix, suffix)) = segment.split_once('*').filter(|_| !options.ignores_case)
        && !prefix.contains(SPECIAL_CHARACTERS)
        && !suffix.contains(SPECIAL_CHARACTERS)
    {
        return Some(Segment::Wildcard { prefix: prefix.to_owned(), suffix: suffix.to_owned() });
    }
    let guard = if options.skips_hidden && segment.starts_with(['*', '?']) { r"(?!\.)" } else { "" };
    let source = format!("{guard}{}$", translate_segment(segment, options)?);
    RegExp::parse(&source, if options.ignores_case { "iy" } else { "y" }).map(Segment::Pattern)
}

impl Glob {
    /// Returns `None` if `pattern` is invalid or very large.
    pub fn parse(pattern: &str, options: GlobOptions) -> Option<Self> {
        // The text after a negation is translated twice.
        let negation_count = pattern.matches("!(").count();
        if pattern.len() > MAX_PATTERN_BYTES || (options.extglobs && negation_count > MAX_NEGATIONS) {
            return None;
        }
        let parse_segments = |pattern: &String| pattern.split('/').map(|text| parse_segment(text, options)).collect();
        let alternatives = expand_path_groups(pattern, options)?.iter().map(parse_segments).collect::<Option<_>>()?;
        Some(Self { alternatives, skips_hidden: options.skips_hidden })
    }

    fn matches_name(&self, segment: &Segment, name: &str) -> bool {
        let is_skipped = self.skips_hidden && name.starts_with('.');
        match segment {
            Segment::Globstar => !is_skipped,
            Segment::Literal(literal) => literal == name,
            Segment::Wildcard { prefix, suffix } => {
                !(is_skipped && prefix.is_empty())
                    && name.strip_prefix(prefix.as_str()).is_some_and(|rest| rest.ends_with(suffix.as_str()))
            }
            Segment::Pattern(regexp) => regexp.is_match(name),
        }
    }

    /// Returns the indices in `segments` at which matching can continue after `path`.
    fn advance(&self, segments: &[Segment], path: &str) -> Vec<usize> {
        let mut indices = vec![0];
        for name in path.split('/') {
            let mut next_indices = Vec::new();
            while let Some(index) = indices.pop() {
                match segments.get(index) {
                    Some(Segment::Globstar) => {
                        if self.matches_name(&Segment::Globstar, name) {
                            next_indices.extend([index, index + 1]);
                        }
                        // `**` can also match no segment. `indices` is in descending order, without duplicates.
                        indices.extend((indices.last() != Some(&(index + 1))).then_some(index + 1));
                    }
                    Some(segment) if self.matches_name(segment, name) => next_indices.push(index + 1),
                    _ => {}
                }
            }
            next_indices.dedup();
            next_indices.reverse();
            indices = next_indices;
        }
        indices
    }

    /// A trailing `**` matches at least one segment.
    pub fn is_match(&self, path: &str) -> bool {
        self.alternatives.iter().any(|segments| {
            if segments.iter().any(|segment| matches!(segment, Segment::Globstar)) {
                return self.advance(segments, path).contains(&segments.len());
            }
            let mut names = path.split('/');
            segments.iter().all(|segment| names.next().is_some_and(|name| self.matches_name(segment, name)))
                && names.next().is_none()
        })
    }

    /// Whether a path below `directory` can match.
    pub fn can_match_below(&self, directory: &str) -> bool {
        let can_continue =
            |segments: &Vec<Segment>| self.advance(segments, directory).iter().any(|&index| index < segments.len());
        self.alternatives.iter().any(can_continue)
    }
}

#[cfg(test)]
mod tests {
    use super::{Glob, GlobOptions};

    #[test]
    fn matches_like_picomatch() {
        let cases = [
            ("**/*.@(mdx|stories.@(js|ts))", "a/b/c.stories.ts", "a/.b/c.mdx"),
            ("**/!(*.docs).mdx", "a.docs.old.mdx", "b/a.docs.mdx"),
            ("!(_)*.ts?(x)", "a.tsx", "_a.ts"),
            ("{src/**,lib}/*.{js,ts}", "src/a/b.js", "lib/a/b.js"),
            ("a/**/**/b/[!x-z][[:digit:]]", "a/b/c1", "a/b/y1"),
            ("{a}/(b|c)", "{a}/c", "a/c"),
            ("a/**", "a/b", "a"),
            ("a/*.log", "a/b.log", "a/.log"),
            ("ab*ba", "abba", "aba"),
        ];
        for (pattern, matching, other) in cases {
            let glob = Glob::parse(pattern, GlobOptions::PICOMATCH).unwrap();
            assert!(glob.is_match(matching) && !glob.is_match(other), "{pattern}");
        }
    }

    #[test]
    fn prunes_directories_that_cannot_contain_a_match() {
        let glob = Glob::parse("packages/*/src/**/*.mdx", GlobOptions::PICOMATCH).unwrap();
        let directories = ["packages", "packages/a/src/b", "apps", "packages/a/dist", "packages/.cache"];
        assert_eq!(directories.map(|path| glob.can_match_below(path)), [true, true, false, false, false]);
    }
}
