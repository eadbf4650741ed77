//! Compiles stylesheets to token definitions, with each import expanded at its position.

mod builder;
mod imports;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use storybook_model::{LoadError, LoadErrorKind};
use storybook_syntax::css::{self, Statement};
use storybook_syntax::{contains_substring, paths};

pub(crate) use self::builder::{SourceBuilder, SourceSpan};
pub use self::imports::StylesheetImport;
use crate::preprocessor::{self, Dialect, Preprocessor};
use crate::source::TokenSource;

/// How often one stylesheet may expand a file under the same rules. Limits the cost of repeated imports.
const MAX_EXPANSIONS: usize = 4;
/// How often a file may be expanded in total, under any rules.
const MAX_TOTAL_EXPANSIONS: usize = 64;
const MAX_IMPORT_DEPTH: usize = 64;

impl TokenSource {
    /// Parses the CSS of a build, without following its imports.
    pub fn parse(text: &str) -> Self {
        if text.contains("--") || text.contains("@import") { Self::parse_css(text, false) } else { Self::default() }
    }

    /// Parses a source stylesheet and its doc comments, without following imports or evaluating Sass and Less.
    pub fn parse_authored(text: &str) -> Self {
        Self::parse_css(text, true)
    }

    fn parse_css(text: &str, is_authored: bool) -> Self {
        let mut builder = SourceBuilder::default();
        builder.add_css(text, is_authored, &mut |builder, import| {
            builder.add_unread_import(&import);
            builder.source.imports.push(import);
        });
        builder.source
    }
}

pub struct StylesheetFile {
    /// The name of the file in messages.
    pub label: String,
    pub text: Arc<String>,
    /// False for the CSS of a build.
    pub is_authored: bool,
    /// The path that each import specifier resolves to.
    pub import_paths: HashMap<String, String>,
}

/// Lists the specifiers that the stylesheet `text` at `path` imports.
pub fn list_import_specifiers(path: &str, text: &str) -> Vec<String> {
    if Dialect::from_extension(paths::extension(path)).is_some() {
        return preprocessor::list_import_specifiers(text);
    }
    let mut specifiers = Vec::new();
    if let Some(last_offset) = contains_substring(text, "@import").then(|| text.rfind("@import")).flatten() {
        // The rules after the last import need not be parsed.
        let text = text[last_offset..].find('{').map_or(text, |length| &text[..last_offset + length]);
        css::walk_statements(&css::blank_line_comments(text), &mut |_, statement| {
            if let Statement::AtRule(directive) = statement {
                specifiers.extend(StylesheetImport::parse(directive).map(|import| import.specifier));
            }
        });
    }
    specifiers
}

/// Records which CSS files were expanded under which rules.
#[derive(Default)]
struct ExpansionLog {
    /// The index of the first root that expanded the file under the rules, and how often it did.
    by_context: HashMap<(String, Vec<String>), (usize, usize)>,
    counts_by_path: HashMap<String, usize>,
    root_index: usize,
    /// The files that any compilation has read.
    visited_paths: HashSet<String>,
    /// The files that a compiled Sass or Less root imports, directly or not.
    partial_paths: HashSet<String>,
}

/// Stylesheets and the imports between them.
#[derive(Default)]
pub struct StylesheetGraph {
    /// By path or URL.
    pub files: IndexMap<String, StylesheetFile>,
    /// In Sass 1 `/` divides, and in Sass 2 it separates values.
    pub sass_major_version: Option<u32>,
    log: ExpansionLog,
}

impl StylesheetGraph {
    /// Compiles each of `paths` that no earlier call has read. A file that another imports is compiled as part of it.
    pub fn compile_stylesheets(&mut self, paths: &[String]) -> Vec<TokenSource> {
        let Self { files, sass_major_version, log } = self;
        let imported_paths: HashSet<&String> = files.values().flat_map(|file| file.import_paths.values()).collect();
        let (imported, roots): (Vec<_>, Vec<_>) = paths.iter().partition(|path| imported_paths.contains(path));
        let (mut preprocessor, mut sources) = (Preprocessor::new(files, *sass_major_version), Vec::new());
        // The imported files that remain are in a cycle, or are preprocessed files that plain CSS imports.
        for path in roots.into_iter().chain(imported).chain(files.keys()) {
            if log.visited_paths.contains(path) || log.partial_paths.contains(path) {
                continue;
            }
            log.root_index += 1;
            let (mut builder, mut expander) =
                (SourceBuilder::default(), Expander { files, log, active_paths: Vec::new() });
            builder.directory = paths::parent(path).to_owned();
            match Dialect::from_extension(paths::extension(path)) {
                Some(dialect) => preprocessor.compile_root(path, dialect, &mut expander, &mut builder),
                None => expander.expand_css(path, &mut builder),
            }
            sources.push(builder.source);
            if Dialect::from_extension(paths::extension(path)).is_some() {
                // A partial that its importer did not evaluate, as in a branch that is not taken, is not a root.
                let mut stack = vec![path];
                while let Some(importer) = stack.pop() {
                    let imported = files.get(importer).into_iter().flat_map(|file| file.import_paths.values());
                    stack.extend(imported.filter(|path| log.partial_paths.insert((*path).clone())));
                }
            }
        }
        sources
    }
}

/// Expands the CSS imports of one root stylesheet.
pub(crate) struct Expander<'a> {
    files: &'a IndexMap<String, StylesheetFile>,
    log: &'a mut ExpansionLog,
    active_paths: Vec<String>,
}

impl Expander<'_> {
    /// Returns true on the first call for `path`.
    pub fn mark_visited(&mut self, path: &str) -> bool {
        self.log.visited_paths.insert(path.to_owned())
    }

    /// Adds the CSS file that `import` in `importer` refers to, under the import's conditions and layer.
    pub fn expand_import(&mut self, importer: &StylesheetFile, import: &StylesheetImport, builder: &mut SourceBuilder) {
        let (depth, outer_options) = (builder.get_rules().len(), builder.theme_options.clone());
        import.rules.iter().for_each(|rule| builder.open_rule(rule));
        builder.theme_options.merge(&import.theme_options);
        match importer.import_paths.get(&import.specifier) {
            Some(path) if Dialect::from_extension(paths::extension(path)).is_some() => {}
            Some(path) => self.expand_css(path, builder),
            None => builder.add_unread_import(import),
        }
        builder.theme_options = outer_options;
        builder.close_rules(depth);
    }

    fn expand_css(&mut self, path: &str, builder: &mut SourceBuilder) {
        let Some(file) = self.files.get(path).filter(|_| !self.active_paths.iter().any(|active| active == path)) else {
            return;
        };
        self.mark_visited(path);
        let context = (path.to_owned(), builder.get_rules().to_vec());
        let (root_index, count) = self.log.by_context.entry(context).or_insert((self.log.root_index, 0));
        *count += 1;
        if *root_index != self.log.root_index || *count > MAX_EXPANSIONS {
            return;
        }
        let total_count = self.log.counts_by_path.entry(path.to_owned()).or_default();
        *total_count += 1;
        if *total_count > MAX_TOTAL_EXPANSIONS || self.active_paths.len() >= MAX_IMPORT_DEPTH {
            let error =
                LoadError::new(format!("some tokens of {}", file.label), "it is imported too often or too deeply");
            return builder.source.load_errors.push(error.with_kind(LoadErrorKind::Uncomputed));
        }
        if ["--", "@import", "@layer", "@tailwind", "@config", "variant"]
            .iter()
            .any(|marker| file.text.contains(marker))
        {
            self.active_paths.push(path.to_owned());
            let importer_directory = std::mem::replace(&mut builder.directory, paths::parent(path).to_owned());
            builder.add_css(&file.text, file.is_authored, &mut |builder, import| {
                self.expand_import(file, &import, builder)
            });
            builder.directory = importer_directory;
            self.active_paths.pop();
        }
    }
}
