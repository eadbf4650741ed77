//! Evaluates the part of Sass and Less that defines tokens: variables, and the custom properties that are output.

mod colors;
mod expression;
mod functions;
mod less;
mod sass;
mod syntax;
mod value;
mod variables;

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use storybook_model::{LoadError, LoadErrorKind};

use self::syntax::{Block, Node, parse_file, split_bracketed, split_items, split_quoted};
use crate::conditions::split_at_rule;
use crate::source::{DYNAMIC_PLACEHOLDER, Declaration, TokenSource};
use crate::stylesheet::{Expander, SourceBuilder, SourceSpan, StylesheetFile, StylesheetImport};

/// The fuel that does not depend on the size of the input. The unit is roughly a byte of evaluated code.
const BASE_FUEL: usize = 4_000_000;
/// The additional fuel of one root, for each byte of input.
const ROOT_FUEL_PER_BYTE: usize = 100;
/// The fuel of all roots, in addition to that of one root, for each byte of input.
const SHARED_FUEL_PER_BYTE: usize = 64;
const MAX_ROOT_FUEL: usize = 32_000_000;
const STEP_COST: usize = 8;
const MAX_DEPTH: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Sass,
    Less,
}

impl Dialect {
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "scss" => Some(Self::Sass),
            "less" => Some(Self::Less),
            _ => None,
        }
    }

    fn get_variable_sigil(self) -> &'static str {
        if self == Self::Sass { "$" } else { "@" }
    }

    fn get_interpolation_opener(self) -> &'static str {
        if self == Self::Sass { "#{" } else { "@{" }
    }
}

/// Limits the time and the recursion depth of an evaluation.
#[derive(Default)]
struct Budget {
    fuel: usize,
    depth: usize,
    is_depth_exceeded: bool,
}

impl Budget {
    /// Returns false if the fuel is exhausted.
    fn consume_fuel(&mut self, cost: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(cost);
        self.fuel > 0
    }

    /// Starts a nested step. If this returns true, the caller must call `end_step`.
    fn begin_step(&mut self, cost: usize) -> bool {
        self.is_depth_exceeded |= self.depth >= MAX_DEPTH;
        let is_allowed = self.consume_fuel(cost + STEP_COST) && self.depth < MAX_DEPTH;
        self.depth += usize::from(is_allowed);
        is_allowed
    }

    fn end_step(&mut self) {
        self.depth -= 1;
    }
}

/// An import of a preprocessed file.
struct Import<'a> {
    /// Less's options, such as `reference`.
    options: &'a str,
    specifier: &'a str,
    /// The text after the specifier.
    modifiers: &'a str,
}

impl Import<'_> {
    fn to_css_import(&self) -> Option<StylesheetImport> {
        StylesheetImport::parse(&format!("@import \"{}\" {}", self.specifier, self.modifiers))
    }
}

/// Parses the parameters of `@import`, `@use` or `@forward`.
fn parse_imports(parameters: &str) -> Vec<Import<'_>> {
    let (options, parameters) =
        split_bracketed(parameters).map_or(("", parameters), |(options, rest)| (options, rest.trim()));
    let parse_item = |item| {
        let (specifier, modifiers) = split_quoted(item).or_else(|| {
            let (url, rest) = split_bracketed(item.strip_prefix("url")?)?;
            Some((url.trim().trim_matches(['"', '\'']), rest))
        })?;
        Some(Import { options, specifier, modifiers: modifiers.trim() })
    };
    // Only Sass's `@import "a", "b"` has several items. In other imports, a comma belongs to the modifiers.
    split_items(parameters)
        .into_iter()
        .map(parse_item)
        .collect::<Option<_>>()
        .unwrap_or_else(|| parse_item(parameters).into_iter().collect())
}

pub fn list_import_specifiers(text: &str) -> Vec<String> {
    fn collect_specifiers(nodes: &[Node], specifiers: &mut Vec<String>) {
        for node in nodes {
            if let Some(("import" | "use" | "forward", parameters)) = split_at_rule(&node.head) {
                specifiers.extend(parse_imports(parameters).iter().map(|import| import.specifier.to_owned()));
            }
            collect_specifiers(node.block.as_deref().unwrap_or_default(), specifiers);
        }
    }
    let mut specifiers = Vec::new();
    collect_specifiers(&parse_file(text), &mut specifiers);
    specifiers
}

/// The state that the root stylesheets share.
pub struct Preprocessor<'a> {
    files: &'a IndexMap<String, StylesheetFile>,
    blocks_by_file: HashMap<usize, Block>,
    remaining_fuel: usize,
    root_fuel: usize,
    sass_major_version: Option<u32>,
    sass_cache: sass::ModuleCache,
    /// The file index and offset of each Less variable that is already a token.
    exported_less_variables: HashSet<(usize, usize)>,
}

impl<'a> Preprocessor<'a> {
    pub fn new(files: &'a IndexMap<String, StylesheetFile>, sass_major_version: Option<u32>) -> Self {
        let byte_count: usize = files.values().map(|file| file.text.len()).sum();
        let root_fuel = byte_count.saturating_mul(ROOT_FUEL_PER_BYTE).saturating_add(BASE_FUEL).min(MAX_ROOT_FUEL);
        Self {
            files,
            blocks_by_file: HashMap::new(),
            remaining_fuel: byte_count.saturating_mul(SHARED_FUEL_PER_BYTE).saturating_add(root_fuel),
            root_fuel,
            sass_major_version,
            sass_cache: sass::ModuleCache::default(),
            exported_less_variables: HashSet::new(),
        }
    }

    pub fn compile_root(
        &mut self,
        path: &str,
        dialect: Dialect,
        expander: &mut Expander<'_>,
        builder: &mut SourceBuilder,
    ) {
        let Some(file_index) = self.files.get_index_of(path) else { return };
        let fuel = self.remaining_fuel.min(self.root_fuel);
        let budget = Budget { fuel, ..Budget::default() };
        let mut compilation = Compilation {
            preprocessor: self,
            expander,
            builder,
            budget,
            export_budget: Budget { fuel: BASE_FUEL, ..Budget::default() },
            omissions: IndexMap::new(),
        };
        match dialect {
            Dialect::Sass => sass::compile_root(&mut compilation, file_index),
            Dialect::Less => less::compile_root(&mut compilation, file_index),
        }
        if compilation.budget.fuel.min(compilation.export_budget.fuel) == 0 || compilation.budget.is_depth_exceeded {
            compilation.report_omission(file_index, "the code beyond the step limit");
        }
        compilation.report_omissions();
        self.remaining_fuel -= fuel - compilation.budget.fuel;
    }
}

/// The evaluation of one root stylesheet.
struct Compilation<'a, 'f, 'e> {
    preprocessor: &'a mut Preprocessor<'f>,
    expander: &'a mut Expander<'e>,
    builder: &'a mut SourceBuilder,
    budget: Budget,
    /// Separate from `budget`, so that the variables before an endless loop are still tokens.
    export_budget: Budget,
    /// The variables and statements that could not be evaluated, by file index.
    omissions: IndexMap<usize, indexmap::IndexSet<String>>,
}

impl<'f> Compilation<'_, 'f, '_> {
    fn get_file(&self, file_index: usize) -> &'f StylesheetFile {
        &self.preprocessor.files[file_index]
    }

    fn get_span(&self, file_index: usize, node: &Node) -> SourceSpan<'f> {
        SourceSpan { text: &self.get_file(file_index).text, range: node.range.clone() }
    }

    fn load_block(&mut self, file_index: usize) -> Block {
        let file = self.get_file(file_index);
        let path = self.preprocessor.files.get_index(file_index).map_or("", |(path, _)| path);
        if self.expander.mark_visited(path) && file.text.contains("--") {
            // A mixin that only other projects include can also set a custom property.
            let TokenSource { declarations, referenced_properties, .. } = TokenSource::parse_authored(&file.text);
            let overrides = declarations.into_iter().map(|declaration| Declaration { emission: None, ..declaration });
            self.builder.source.declarations.extend(overrides);
            self.builder.source.referenced_properties.extend(referenced_properties);
        }
        self.preprocessor.blocks_by_file.entry(file_index).or_insert_with(|| parse_file(&file.text)).clone()
    }

    /// The index of the preprocessed file that `specifier` refers to.
    fn resolve_import(&self, file_index: usize, specifier: &str) -> Option<usize> {
        let path = self.get_file(file_index).import_paths.get(specifier)?;
        Dialect::from_extension(storybook_syntax::paths::extension(path))?;
        self.preprocessor.files.get_index_of(path)
    }

    fn expand_css_import(&mut self, file_index: usize, import: &Import<'_>) {
        if let Some(import) = import.to_css_import() {
            self.expander.expand_import(self.get_file(file_index), &import, self.builder);
        }
    }

    /// Outputs a custom property or an `initial-value`. If `value` is unknown, the token has the value as written.
    fn add_declaration(&mut self, file_index: usize, node: &Node, property: &str, value: Result<String, &str>) {
        if value.is_err() && self.builder.is_in_token_rule() {
            let cause = format!("its value in {} cannot be computed", self.get_file(file_index).label);
            self.builder.source.load_errors.push(LoadError::from_token(property, cause));
        }
        let text = value.as_deref().unwrap_or_else(|source_text| source_text);
        // Each selector of the enclosing rules may get a definition.
        self.budget.consume_fuel(text.len() + self.builder.get_rules().iter().map(String::len).sum::<usize>());
        self.builder.add_declaration(property, text, Some(self.get_span(file_index, node)));
    }

    /// Opens the rule `prelude`, or if that is unknown, a rule that defines no token.
    fn open_rule(&mut self, prelude: Option<String>) {
        self.builder.open_rule(prelude.as_deref().unwrap_or(DYNAMIC_PLACEHOLDER));
    }

    fn report_omission(&mut self, file_index: usize, subject: &str) {
        self.omissions.entry(file_index).or_default().insert(subject.to_owned());
    }

    fn is_in_component_rule(&mut self) -> bool {
        self.builder.get_rules().iter().any(|rule| !rule.starts_with('@')) && !self.builder.is_in_token_rule()
    }

    /// Reports a statement that cannot be evaluated, if its output may define tokens. The step limit is reported once.
    fn report_statement(&mut self, file_index: usize, statement: &str) {
        if !self.is_in_component_rule() && self.budget.fuel > 0 {
            self.report_omission(file_index, statement);
        }
    }

    fn report_omissions(&mut self) {
        const MAX_LISTED_SUBJECTS: usize = 5;
        for (file_index, subjects) in std::mem::take(&mut self.omissions) {
            let mut list = subjects.iter().take(MAX_LISTED_SUBJECTS).cloned().collect::<Vec<_>>().join(", ");
            if subjects.len() > MAX_LISTED_SUBJECTS {
                list = format!("{list} and {} more", subjects.len() - MAX_LISTED_SUBJECTS);
            }
            let subject = format!("some tokens of {}", self.get_file(file_index).label);
            let error = LoadError::new(subject, format!("{list} cannot be evaluated statically"));
            self.builder.source.load_errors.push(error.with_kind(LoadErrorKind::Uncomputed));
        }
    }
}
