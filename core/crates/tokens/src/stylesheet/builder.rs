//! Collects the custom properties, layers and Tailwind theme of a stream of CSS rules and declarations.

use std::ops::Range;

use storybook_model::{Emission, TokenNotes};
use storybook_syntax::css::{self, Statement, TermKind};
use storybook_syntax::jsdoc::JsDoc;
use storybook_syntax::paths;

use super::StylesheetImport;
use crate::comments::find_doc_comment;
use crate::conditions::{CascadePosition, is_unconditional_root, parse_positions, resolve_layer_path, split_at_rule};
use crate::source::{DYNAMIC_PLACEHOLDER, Declaration, Definition, TokenSource, unescape_name};
use crate::tailwind::{ThemeOptions, ThemeStep, has_theme_function};
use crate::theme_classes::find_rule_class;

/// Prefixes of the internal variables of CSS tools, which are not tokens.
const TOOL_PREFIXES: [&str; 3] = ["--tw-", "--lightningcss-", "--csstools-"];

/// The location of a declaration in a source file, where a comment may document it.
#[derive(Clone)]
pub struct SourceSpan<'a> {
    pub text: &'a str,
    pub range: Range<usize>,
}

impl SourceSpan<'_> {
    pub fn read_notes(&self) -> TokenNotes {
        let comment = find_doc_comment(self.text, self.range.clone());
        let doc = comment.map(|comment| JsDoc::from_comment(comment.trim_start_matches('/')));
        TokenNotes {
            deprecated: doc.as_ref().and_then(JsDoc::get_deprecation),
            description: doc.and_then(|doc| doc.text),
            ..TokenNotes::default()
        }
    }
}

#[derive(Default)]
pub struct SourceBuilder {
    pub source: TokenSource,
    /// The selectors and at-rules that enclose the current statement, outermost first.
    rules: Vec<String>,
    /// The positions of `rules`, computed on first use.
    positions: Option<Vec<CascadePosition>>,
    /// The options that the enclosing imports add to each `@theme`.
    pub theme_options: ThemeOptions,
    /// The directory of the current file, against which `@config` is resolved.
    pub directory: String,
    anonymous_layer_count: usize,
}

fn strip_comments(value: &str) -> String {
    let uncommented: String = match value.contains("/*") {
        true => {
            css::parse_terms(value).iter().filter(|term| term.kind != TermKind::Comment).map(|term| term.text).collect()
        }
        false => value.to_owned(),
    };
    uncommented.lines().map(str::trim).collect::<Vec<_>>().join(" ").trim().to_owned()
}

/// Returns the value without `!important`, if it has that flag.
fn strip_important(value: &str) -> Option<&str> {
    let (value, flag) = value.rsplit_once('!')?;
    flag.trim().eq_ignore_ascii_case("important").then(|| value.trim_end())
}

/// Returns the selector that postcss-preset-mantine writes for a block such as `@mixin dark-root`.
fn expand_color_scheme_mixin(name: &str) -> Option<String> {
    let (unwrapped_name, has_where) = name.strip_prefix("where-").map_or((name, false), |rest| (rest, true));
    let (scheme, is_root) = unwrapped_name.strip_suffix("-root").map_or((unwrapped_name, false), |rest| (rest, true));
    let attribute = matches!(scheme, "light" | "dark").then(|| format!("[data-mantine-color-scheme='{scheme}']"))?;
    Some(match (is_root, has_where) {
        (true, true) => format!("&:where(:root{attribute})"),
        (true, false) => format!("&{attribute}"),
        (false, true) => format!(":where({attribute}) &"),
        (false, false) => format!("{attribute} &"),
    })
}

impl SourceBuilder {
    pub fn get_rules(&self) -> &[String] {
        &self.rules
    }

    pub fn open_rule(&mut self, prelude: &str) {
        let mut prelude = if prelude.contains("/*") { strip_comments(prelude) } else { prelude.to_owned() };
        match split_at_rule(&prelude) {
            Some(("layer", "")) => {
                self.anonymous_layer_count += 1;
                prelude = format!("@layer #{}", self.anonymous_layer_count);
            }
            Some(("mixin", name)) if let Some(selector) = expand_color_scheme_mixin(name) => prelude = selector,
            Some(("custom-variant", name)) => {
                self.source.theme_steps.push(ThemeStep::DefineVariant { name: name.into(), alternatives: Vec::new() });
            }
            _ => {}
        }
        if let Some(("layer", name)) = split_at_rule(&prelude) {
            self.declare_layers(name);
        }
        self.rules.push(prelude);
        self.positions = None;
    }

    /// Closes all but the outermost `depth` rules.
    pub fn close_rules(&mut self, depth: usize) {
        if depth < self.rules.len() {
            self.rules.truncate(depth);
            self.positions = None;
        }
    }

    fn declare_layers(&mut self, names: &str) {
        if let Some(parent) = resolve_layer_path(&self.rules) {
            let separator = if parent.is_empty() { "" } else { "." };
            self.source.layers.extend(names.split(',').map(|name| format!("{parent}{separator}{}", name.trim())));
        }
    }

    /// Adds an at-rule without a block, other than an import.
    pub fn add_directive(&mut self, directive: &str) {
        let Some((name, parameters)) = split_at_rule(directive) else { return };
        match name {
            "layer" => self.declare_layers(&strip_comments(parameters)),
            "tailwind" => self.source.loads_tailwind_config = true,
            "config" => {
                self.source.loads_tailwind_config = true;
                let specifier =
                    Some(parameters.trim_matches(['"', '\''])).filter(|specifier| specifier.starts_with('.'));
                let path = specifier.map(|specifier| paths::join(&self.directory, specifier));
                self.source.tailwind_config_paths.extend(path.filter(|path| paths::is_script(path)));
            }
            "custom-variant" | "variant" => self.source.theme_steps.extend(ThemeStep::parse_variant(parameters)),
            "slot" => {
                let variant_index = self.rules.iter().position(|rule| rule.starts_with("@custom-variant"));
                if let (Some(index), Some(ThemeStep::DefineVariant { alternatives, .. })) =
                    (variant_index, self.source.theme_steps.last_mut())
                {
                    alternatives.push(self.rules[index + 1..].to_vec());
                }
            }
            _ => {}
        }
    }

    /// Adds what is known about an import whose file is not read.
    pub fn add_unread_import(&mut self, import: &StylesheetImport) {
        if import.is_tailwind_theme() {
            self.source.theme_steps.push(ThemeStep::ImportDefaults);
            self.source.theme_steps.extend(import.theme_options.prefix.clone().map(ThemeStep::SetPrefix));
        }
        if import.specifier == "tailwindcss" {
            self.declare_layers("theme, base, components, utilities");
        }
    }

    /// Whether a declaration in the current rule would define a token.
    pub fn is_in_token_rule(&mut self) -> bool {
        !self.positions.get_or_insert_with(|| parse_positions(&self.rules)).is_empty()
    }

    fn find_theme_options(&self) -> Option<ThemeOptions> {
        let (_, parameters) =
            self.rules.last().and_then(|rule| split_at_rule(rule)).filter(|(name, _)| *name == "theme")?;
        let mut options = self.theme_options.clone();
        options.add_options(parameters);
        Some(options)
    }

    fn compute_emission(&self, is_theme: bool) -> Option<Emission> {
        let rules: Vec<&String> = self.rules.iter().filter(|rule| !rule.starts_with("@layer")).collect();
        match rules[..] {
            [_] if is_theme => Some(Emission::WhenUsed),
            [selectors] => is_unconditional_root(selectors).then_some(Emission::Always),
            _ => None,
        }
    }

    /// `span` is `None` in a build's CSS.
    pub fn add_declaration(&mut self, property: &str, raw_value: &str, span: Option<SourceSpan<'_>>) {
        let reference_ranges = span.iter().flat_map(|_| css::find_var_references(raw_value));
        self.source.referenced_properties.extend(reference_ranges.map(|name| raw_value[name].to_owned()));
        let registered_name = self.rules.last().and_then(|rule| rule.strip_prefix("@property")).map(str::trim);
        let registered_name = registered_name.filter(|_| property == "initial-value");
        let name = registered_name.unwrap_or(property);
        if !name.starts_with("--") || name.contains(DYNAMIC_PLACEHOLDER) || name.contains('{') {
            return;
        }
        let (name, is_registration) = (unescape_name(name), registered_name.is_some());
        let theme_options = self.find_theme_options();
        // With `prefix(tw)`, Tailwind emits the theme as `--tw-*` in this layer.
        let is_in_theme = theme_options.is_some() || self.rules.iter().any(|rule| rule == "@layer theme");
        if !is_in_theme && TOOL_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            return;
        }
        self.source.declarations.push(Declaration {
            name: name.clone(),
            value: (!theme_options.as_ref().is_some_and(|options| options.is_default)).then(|| raw_value.to_owned()),
            emission: self.compute_emission(theme_options.is_some()).filter(|_| !has_theme_function(raw_value)),
            is_theme_variable: theme_options.is_some(),
        });
        let is_token = theme_options.is_some() || is_registration || self.is_in_token_rule();
        let class_name = if is_token { None } else { find_rule_class(&self.rules) };
        if !(is_token || class_name.is_some()) || raw_value.contains(DYNAMIC_PLACEHOLDER) {
            return;
        }
        let value = strip_comments(raw_value);
        let build_definition = |position| Definition {
            name: name.clone(),
            value: strip_important(&value).unwrap_or(&value).to_owned(),
            important: strip_important(&value).is_some(),
            position,
            notes: span.as_ref().map(SourceSpan::read_notes).unwrap_or_default(),
            is_authored: span.is_some(),
            ..Definition::default()
        };
        if let Some(options) = theme_options {
            self.source.theme_steps.extend(options.prefix.clone().map(ThemeStep::SetPrefix));
            let position = CascadePosition { layer: "theme".into(), specificity: 10, ..CascadePosition::default() };
            self.source.theme_steps.push(ThemeStep::Declare(Box::new(build_definition(position)), options));
        } else if let Some(class_name) = class_name {
            let definition = build_definition(CascadePosition::default());
            self.source.class_definitions.entry(class_name).or_default().push(definition);
        } else if is_registration {
            let layer = resolve_layer_path(&self.rules[..self.rules.len() - 1]);
            let position = layer.map(|layer| CascadePosition { layer, is_initial_value: true, ..Default::default() });
            self.source.definitions.extend(position.map(build_definition));
        } else {
            self.source.definitions.extend(self.positions.iter().flatten().cloned().map(build_definition));
        }
    }

    /// Adds the statements of `text` inside the current rules, and calls `add_import` at the position of each import.
    pub fn add_css(&mut self, text: &str, is_authored: bool, add_import: &mut dyn FnMut(&mut Self, StylesheetImport)) {
        let uncommented = is_authored.then(|| css::blank_line_comments(text));
        let code = uncommented.as_deref().unwrap_or(text);
        let (base_depth, mut has_style_rule) = (self.rules.len(), false);
        css::walk_statements(code, &mut |context, statement| {
            self.close_rules(base_depth + context.len());
            match statement {
                Statement::BlockStart(prelude) => self.open_rule(prelude),
                Statement::AtRule(directive) => match StylesheetImport::parse(directive) {
                    Some(mut import) => {
                        // A browser ignores an `@import` after a style rule, and bundlers differ on it.
                        import.is_conditional |=
                            has_style_rule || context.iter().any(|rule| !rule.starts_with("@layer"));
                        add_import(self, import);
                    }
                    None => self.add_directive(directive),
                },
                Statement::Declaration { property, value, value_offset } => {
                    has_style_rule |= !context.is_empty();
                    let find_range =
                        || code[..value_offset].rfind(property).unwrap_or(value_offset)..value_offset + value.len();
                    self.add_declaration(
                        property,
                        value,
                        is_authored.then(|| SourceSpan { text, range: find_range() }),
                    );
                }
            }
        });
        self.close_rules(base_depth);
    }
}
