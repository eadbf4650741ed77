//! Converts an MDX source file to Markdown. Its imports, tags and expressions are collected into one synthetic module,
//! which the interpreter evaluates.

use std::sync::Arc;

use storybook_interpreter::{Interpreter, Value};
use storybook_project::ProjectLinker;
use storybook_syntax::{Dialect, parse_expression, parse_module};
use storybook_typescript::SourceFile;

use crate::read::mdx;

const MAX_PAGE_BYTES: usize = 16 << 20;

/// A tag or expression ends at the first `>` or `}` at which it parses. This limits the number of candidates tried.
const MAX_END_CANDIDATES: usize = 64;
const BLOCK_EXPORT_PREFIX: &str = "__block";

enum Segment {
    Text(String),
    /// The statement index of an opening tag or expression, and whether the tag is self-closing.
    Code(usize, bool),
}

pub struct StoryTag {
    /// In self-closing form.
    pub opening_tag: String,
    pub children: String,
}

pub struct MdxDocument {
    segments: Vec<Segment>,
    /// The page's `import` and `export` statements.
    pub esm_statements: Vec<String>,
    /// In self-closing form.
    pub meta_tag: Option<String>,
    pub story_tags: Vec<StoryTag>,
    pub file: Option<SourceFile>,
    /// The statement index of the `<Meta>` tag.
    meta_index: Option<usize>,
}

#[derive(Default)]
struct Scanner {
    segments: Vec<Segment>,
    statements: Vec<String>,
    esm_statements: Vec<String>,
    meta_tag: Option<String>,
    story_tags: Vec<StoryTag>,
    meta_index: Option<usize>,
    /// The stack of open tags. Indentation inside a tag is not significant and is removed.
    open_tags: Vec<String>,
    min_indent: usize,
}

/// Returns the Markdown equivalent of an opening or closing HTML `tag`.
fn get_markdown_for_tag(tag: &str, is_closing: bool) -> &'static str {
    const HEADINGS: [&str; 6] = ["\n\n# ", "\n\n## ", "\n\n### ", "\n\n#### ", "\n\n##### ", "\n\n###### "];
    match (tag, tag.strip_prefix('h').and_then(|level| HEADINGS.get(level.parse::<usize>().ok()?.checked_sub(1)?))) {
        (_, Some(heading)) => {
            if is_closing {
                "\n\n"
            } else {
                heading
            }
        }
        ("code" | "kbd", _) => "`",
        ("strong" | "b", _) => "**",
        ("li", _) if !is_closing => "\n- ",
        ("td" | "th", _) if is_closing => " | ",
        ("br" | "tr", _) => "\n",
        ("p" | "div" | "ul" | "ol" | "table" | "section" | "summary" | "details", _) => "\n\n",
        _ => "",
    }
}

impl Scanner {
    fn push_text(&mut self, text: &str) {
        match self.segments.last_mut() {
            Some(Segment::Text(last)) => last.push_str(text),
            _ => self.segments.push(Segment::Text(text.to_owned())),
        }
    }

    fn push_code(&mut self, code: &str, is_self_closing: bool) {
        self.segments.push(Segment::Code(self.statements.len(), is_self_closing));
        self.statements.push(format!("export const {BLOCK_EXPORT_PREFIX}{} = ({code}\n);", self.statements.len()));
    }

    /// Copies the fenced code block at the start of `rest`, including its closing `fence`.
    fn scan_code_block(&mut self, rest: &str, fence: &str, indent: usize) -> usize {
        let indentation = if self.open_tags.is_empty() { "" } else { &rest[..indent] };
        let mut length = 0;
        for (index, line) in rest.split_inclusive('\n').enumerate() {
            self.push_text(line.strip_prefix(indentation).unwrap_or(line));
            length += line.len();
            if index > 0 && line.trim().starts_with(fence) {
                break;
            }
        }
        length
    }

    /// Scans a code block, an ESM statement or insignificant indentation. Like every `scan_*` method, returns the
    /// number of bytes of `rest` consumed.
    fn scan_line_start(&mut self, rest: &str) -> usize {
        let line = rest.trim_start_matches([' ', '\t']);
        let indent = rest.len() - line.len();
        let fence = &line[..line.len() - line.trim_start_matches(['`', '~']).len()];
        if fence.len() >= 3 && !line[fence.len()..].lines().next().unwrap_or_default().contains('`') {
            return self.scan_code_block(rest, fence, indent);
        }
        if self.open_tags.is_empty() && (rest.starts_with("import ") || rest.starts_with("export ")) {
            let end_candidates = rest.match_indices("\n\n").map(|(offset, _)| offset).chain([rest.len()]);
            if let Some(end) =
                end_candidates.take(MAX_END_CANDIDATES).find(|&end| parse_module(&rest[..end], Dialect::Tsx).is_ok())
            {
                self.statements.push(rest[..end].to_owned());
                self.esm_statements.push(rest[..end].to_owned());
                return end;
            }
        }
        if !line.starts_with(['\n', '<']) {
            self.min_indent = self.min_indent.min(indent);
        }
        if self.open_tags.is_empty() { 0 } else { indent.min(self.min_indent) }
    }

    fn scan_tag(&mut self, rest: &str) -> Option<usize> {
        if let Some(closing) = rest.strip_prefix("</") {
            let name = closing[..closing.find('>')?].trim();
            self.open_tags.truncate(self.open_tags.iter().rposition(|open_tag| open_tag == name)?);
            self.push_text(get_markdown_for_tag(name, true));
            return Some(rest.find('>')? + 1);
        }
        let name = rest[1..]
            .split(|c: char| !c.is_alphanumeric() && !"._-".contains(c))
            .next()
            .filter(|name| name.starts_with(char::is_alphabetic))?;
        let to_self_closing = |end: usize| format!("{} />", rest[..end].trim_end_matches('/'));
        let end = rest
            .match_indices('>')
            .map(|(offset, _)| offset)
            .take(MAX_END_CANDIDATES)
            .find(|&end| parse_expression(&to_self_closing(end)).is_ok())?;
        if matches!(name, "style" | "svg" | "script") && !rest[..end].ends_with('/') {
            return Some(rest.find(&format!("</{name}>"))? + name.len() + 3);
        }
        if name.starts_with(char::is_uppercase) {
            if name == "Meta" && self.meta_index.is_none() {
                (self.meta_index, self.meta_tag) = (Some(self.statements.len()), Some(to_self_closing(end)));
            } else if name == "Story" {
                let content = if rest[..end].ends_with('/') { "" } else { &rest[end + 1..] };
                // The search ends at the next story, so that unclosed tags do not make it quadratic.
                let content = content.split("<Story ").next().unwrap_or_default();
                let children = content.split_once("</Story>").map_or("", |(children, _)| children).to_owned();
                self.story_tags.push(StoryTag { opening_tag: to_self_closing(end), children });
            }
            self.push_code(&to_self_closing(end), rest[..end].ends_with('/'));
        }
        self.push_text(get_markdown_for_tag(name, false));
        if !rest[..end].ends_with('/') {
            self.open_tags.push(name.to_owned());
            self.min_indent = usize::MAX;
        }
        Some(end + 1)
    }

    fn scan_expression(&mut self, rest: &str) -> Option<usize> {
        if rest[1..].trim_start().starts_with("/*") {
            let comment_end = rest.find("*/")?;
            return Some(comment_end + rest[comment_end..].find('}')? + 1);
        }
        let end = rest
            .match_indices('}')
            .map(|(offset, _)| offset)
            .take(MAX_END_CANDIDATES)
            .find(|&end| parse_module(&format!("({}\n)", &rest[1..end]), Dialect::Tsx).is_ok())?;
        self.push_code(&rest[1..end], false);
        Some(end + 1)
    }

    fn scan_inline(&mut self, rest: &str) -> usize {
        let parsed = match rest.as_bytes()[0] {
            b'<' => self.scan_tag(rest),
            b'{' => self.scan_expression(rest),
            _ => None,
        };
        parsed.unwrap_or_else(|| {
            let backticks = &rest[..rest.len() - rest.trim_start_matches('`').len()];
            let first_token_length = rest
                .chars()
                .take(if rest.starts_with('\\') { 2 } else { 1 })
                .map(char::len_utf8)
                .sum::<usize>()
                .max(backticks.len());
            let line = rest[first_token_length..].split('\n').next().unwrap_or_default();
            let length = match backticks {
                _ if rest.starts_with('\n') => 1,
                "" => first_token_length + line.find(['<', '{', '`', '\\']).unwrap_or(line.len()),
                backticks => first_token_length + line.find(backticks).map_or(0, |offset| offset + backticks.len()),
            };
            self.push_text(&rest[..length]);
            length
        })
    }
}

pub fn strip_front_matter(text: &str) -> &str {
    let mut lines = text.split_inclusive('\n');
    let is_delimiter = |line: &str| line.trim_end() == "---";
    let has_front_matter = lines.next().is_some_and(is_delimiter) && lines.any(is_delimiter);
    if has_front_matter { &text[text.len() - lines.map(str::len).sum::<usize>()..] } else { text }
}

impl MdxDocument {
    pub fn parse(path: &str, text: &str) -> Self {
        let text = text.replace("\r\n", "\n");
        let (text, mut scanner, mut offset) = (strip_front_matter(&text), Scanner::default(), 0);
        while offset < text.len() {
            let consumed = if offset == 0 || text[..offset].ends_with('\n') {
                scanner.scan_line_start(&text[offset..])
            } else {
                0
            };
            offset += if consumed > 0 { consumed } else { scanner.scan_inline(&text[offset..]) };
        }
        let file = SourceFile::parse(path.to_owned(), Arc::new(scanner.statements.join("\n;\n"))).ok();
        let Scanner { segments, esm_statements, meta_tag, story_tags, meta_index, .. } = scanner;
        Self { segments, esm_statements, meta_tag, story_tags, file, meta_index }
    }

    /// Returns the import specifier of the module referenced by `<Meta of={…}>`.
    pub fn get_attached_specifier(&self) -> Option<String> {
        let module = &self.file.as_ref()?.module;
        let storybook_interpreter::ir::Expr::Element(meta_element) =
            module.list_assigned_values(&format!("{BLOCK_EXPORT_PREFIX}{}", self.meta_index?).into()).next()?
        else {
            return None;
        };
        Some(module.get_import(meta_element.props.find_field("of")?.root_name()?)?.specifier.to_string())
    }

    fn evaluate_block(&self, interpreter: &mut Interpreter<'_>, index: usize) -> Option<Value> {
        let module = interpreter.instantiate(&self.file.as_ref()?.module);
        let namespace = interpreter.get_namespace(module);
        Some(interpreter.get_field(&namespace, &format!("{BLOCK_EXPORT_PREFIX}{index}")))
    }

    pub fn evaluate_meta_props(&self, interpreter: &mut Interpreter<'_>) -> Value {
        self.meta_index
            .and_then(|index| self.evaluate_block(interpreter, index))
            .map_or(Value::Undefined, |meta_element| interpreter.get_field(&meta_element, "props"))
    }

    pub fn render_markdown(&self, linker: &ProjectLinker<'_>) -> String {
        let mut interpreter = Interpreter::new(linker);
        let rendered_segments = self.segments.iter().map(|segment| match segment {
            Segment::Text(text) => text.clone(),
            Segment::Code(index, is_self_closing) => self
                .evaluate_block(&mut interpreter, *index)
                .map(|block| mdx::render_value(&mut interpreter, &block, *is_self_closing))
                .unwrap_or_default(),
        });
        let mut text = String::new();
        for segment in rendered_segments {
            if text.len() > MAX_PAGE_BYTES {
                text.extend(["\n\n", storybook_model::Page::INCOMPLETE_NOTICE, "the page exceeds 16 MiB"]);
                break;
            }
            text += &segment;
        }
        let mut lines: Vec<&str> = text.trim().lines().map(str::trim_end).collect();
        lines.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
        lines.join("\n")
    }
}
