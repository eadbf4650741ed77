//! Computes each token's cascaded value, by default and in each theme, and resolves its aliases.

use std::collections::{HashMap, HashSet};

use storybook_model::{
    Category, LoadError, LoadErrorKind, PropertyDeclarations, Token, TokenFormat, TokenNotes, TokenSet,
};
use storybook_syntax::css::{self, TermKind};

use super::category::{infer_category, is_palette_name};
use super::deduplication::deduplicate_tokens;
use super::files::TokenFiles;
use super::precedence::{LayerOrder, Values, is_self_reference, select_values};
use super::root_element::RootElement;
use super::source::{Declaration, Definition, TokenSource, unescape_name};
use super::tailwind::{Theme, ThemeStep};
use super::values::is_same_computed_value;

const MAX_THEMES: usize = 64;
const MAX_ALIAS_DEPTH: usize = 64;
/// Limits exponential growth when each alias references the previous one twice.
const MAX_VALUE_BYTES: usize = 8192;

/// Where a stylesheet is loaded, in ascending priority. A story's stylesheet must not override a global token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LoadScope {
    Composed,
    Story,
    Global,
}

/// The token definitions of all sources, before the cascade.
#[derive(Default)]
pub struct Styles {
    pub(super) definitions: Vec<(Definition, LoadScope)>,
    declarations: Vec<Declaration>,
    layers: LayerOrder,
    theme_steps: Vec<(ThemeStep, LoadScope)>,
    source_count: usize,
    /// Custom properties of a token set that was computed earlier.
    pub(super) properties: HashSet<String>,
    referenced_properties: HashSet<String>,
    token_files: TokenFiles,
    pub root_elements: Vec<RootElement>,
    pub load_errors: Vec<LoadError>,
}

impl Styles {
    pub fn add(&mut self, mut sheet: TokenSource, load_scope: LoadScope) {
        sheet.promote_theme_classes();
        self.source_count += 1;
        // Anonymous layers are numbered in each source.
        let source_label = format!("#{}-", self.source_count);
        sheet.layers.iter().for_each(|path| self.layers.declare_layer(&path.replace('#', &source_label)));
        for mut definition in sheet.definitions {
            definition.position.source_index = self.source_count;
            definition.position.layer = definition.position.layer.replace('#', &source_label);
            self.definitions.push((definition, load_scope));
        }
        self.theme_steps.extend(sheet.theme_steps.into_iter().map(|step| (step, load_scope)));
        self.declarations.extend(sheet.declarations);
        self.referenced_properties.extend(sheet.referenced_properties);
        self.load_errors.extend(sheet.load_errors);
    }

    pub fn add_token_files(&mut self, mut files: TokenFiles) {
        self.load_errors.append(&mut files.load_errors);
        self.token_files.append(files);
    }

    pub fn count_definitions(&self) -> usize {
        self.definitions.len() + self.theme_steps.len() + self.token_files.count_tokens()
    }

    /// Removes each token that has no more definitions than its count in `private_counts`. It stays a known property.
    pub fn remove_private_tokens(&mut self, private_counts: &HashMap<String, usize>) {
        let mut counts = HashMap::<String, usize>::new();
        for (definition, _) in
            self.definitions.iter().filter(|(definition, _)| private_counts.contains_key(&definition.name))
        {
            *counts.entry(definition.name.clone()).or_default() += 1;
        }
        let is_private = |name: &String| counts.get(name).is_some_and(|count| Some(count) <= private_counts.get(name));
        self.definitions.retain(|(definition, _)| !is_private(&definition.name));
    }

    /// Adds a stylesheet that may not be loaded. It defines no token, but its values count as overrides.
    pub fn add_overrides(&mut self, sheet: TokenSource) {
        let declarations =
            sheet.declarations.into_iter().map(|declaration| Declaration { emission: None, ..declaration });
        self.declarations.extend(declarations);
    }

    fn summarize_declarations(&self) -> HashMap<String, PropertyDeclarations> {
        let mut by_name = HashMap::<&str, (Option<&str>, PropertyDeclarations)>::new();
        for Declaration { name, value, emission, .. } in &self.declarations {
            let (first_value, summary) = by_name.entry(name).or_default();
            summary.emission = summary.emission.max(*emission);
            // Tailwind's `@theme inline { --radius: var(--radius) }` only creates a class.
            if let Some(value) = value.as_deref().filter(|value| emission.is_none() || !is_self_reference(name, value))
            {
                let first_value = *first_value.get_or_insert(value);
                summary.has_several_values =
                    summary.has_several_values || (first_value != value && !is_same_computed_value(first_value, value));
            }
        }
        by_name.into_iter().map(|(name, (_, summary))| (name.to_owned(), summary)).collect()
    }

    /// Converts computed tokens back to definitions, which other sources can reference and override.
    pub fn from_token_set(set: &TokenSet) -> Self {
        let names: HashSet<&str> = set.tokens.iter().map(|token| token.name.as_str()).collect();
        let mut styles =
            Self { properties: set.properties.clone(), load_errors: set.load_errors.clone(), ..Self::default() };
        for token in &set.tokens {
            let mut aliases = css::find_var_references(&token.value).map(|range| &token.value[range]).peekable();
            let is_alias = aliases.peek().is_some() && aliases.all(|alias| names.contains(alias));
            let default_entry =
                (!token.only_in_themes).then_some((None, if is_alias { &token.value } else { &token.resolved }));
            for (theme, value) in
                default_entry.into_iter().chain(token.themes.iter().map(|(theme, value)| (Some(theme), value)))
            {
                let (name, value, notes) = (token.name.clone(), value.clone(), token.notes.clone());
                let mut definition =
                    Definition { name, value, notes, category: Some(token.category), ..Definition::default() };
                definition.position.theme = theme.cloned();
                styles.definitions.push((definition, LoadScope::Global));
            }
        }
        styles
    }

    pub fn is_empty(&self) -> bool {
        self.token_files.count_tokens() == 0
            && self.definitions.is_empty()
            && !self.theme_steps.iter().any(|(step, _)| matches!(step, ThemeStep::Declare(..)))
    }

    /// Gives all definitions a lower priority than those of any other source.
    pub fn with_low_priority(mut self) -> Self {
        self.definitions.iter_mut().for_each(|(_, load_scope)| *load_scope = LoadScope::Composed);
        self.theme_steps.iter_mut().for_each(|(_, load_scope)| *load_scope = LoadScope::Composed);
        self
    }

    pub fn append(&mut self, mut other: Styles) {
        other.definitions.iter_mut().for_each(|(definition, _)| definition.position.source_index += self.source_count);
        self.source_count += other.source_count;
        self.layers.append(other.layers);
        self.theme_steps.extend(other.theme_steps);
        self.definitions.extend(other.definitions);
        self.declarations.extend(other.declarations);
        self.properties.extend(other.properties);
        self.token_files.append(other.token_files);
        self.referenced_properties.extend(other.referenced_properties);
        self.root_elements.extend(other.root_elements);
        self.load_errors.extend(other.load_errors);
    }

    fn compile_tailwind_theme(&mut self) {
        let theme = Theme::from_steps(std::mem::take(&mut self.theme_steps));
        self.definitions = theme.compile_definitions(std::mem::take(&mut self.definitions));
        theme.compile_declarations(&mut self.declarations);
    }

    pub fn compute_tokens(mut self) -> TokenSet {
        self.compile_tailwind_theme();
        let defined_names = self.definitions.iter().map(|(definition, _)| definition.name.as_str()).collect();
        let (file_tokens, annotations) = self.token_files.evaluate_themes(&defined_names, &self.referenced_properties);
        self.add(file_tokens, LoadScope::Story);
        self.root_elements.iter().for_each(|element| element.apply_to(&mut self.definitions));
        let (default, mut themes) = select_values(&self.definitions, &self.layers);
        let theme_limit_error = (themes.len() > MAX_THEMES).then(|| {
            LoadError::new("some themes", format!("only {MAX_THEMES} are read")).with_kind(LoadErrorKind::Uncomputed)
        });
        themes.truncate(MAX_THEMES);
        let mut all_values = default.clone();
        for (name, value) in themes.values().flatten() {
            all_values.entry(name).or_insert(value);
        }
        let no_values = Values::new();
        let mut default_resolver = Resolver::new(&default, &no_values);
        let mut fallback_resolver = Resolver::new(&all_values, &no_values);
        let mut theme_resolvers: Vec<_> =
            themes.iter().map(|(name, overrides)| (*name, overrides, Resolver::new(overrides, &default))).collect();
        let (mut tokens, mut load_errors, metadata) = (Vec::new(), self.load_errors.clone(), self.merge_metadata());
        load_errors.extend(theme_limit_error);
        let declarations = self.summarize_declarations();
        for (&name, &value) in all_values.iter().filter(|(_, value)| !matches!(**value, "" | "initial")) {
            let (only_in_themes, MergedMetadata { notes, category, is_authored }) =
                (!default.contains_key(name), metadata[name].clone());
            let is_css = notes.format == TokenFormat::CssVariables;
            let resolved = default_resolver.resolve_token(name, 0).or_else(|| fallback_resolver.resolve_token(name, 0));
            let mut report_unresolved = |value: &str| {
                let cause = format!(
                    "{} has an alias that is undefined or circular, or cannot be computed",
                    restore_alias_syntax(value)
                );
                // A preprocessor's variable may read a property that only a component's rule declares.
                let is_scoped = |name: &str| declarations.contains_key(name) && !all_values.contains_key(name);
                let reads_scoped_property = matches!(notes.format, TokenFormat::Sass | TokenFormat::Less)
                    && css::find_var_references(value).any(|range| is_scoped(&value[range]));
                // A font loader such as `next/font` defines its variable at run time.
                let reads_font = is_css && value.starts_with("var(--font-");
                load_errors.extend(
                    (is_authored && !reads_scoped_property && !reads_font).then(|| LoadError::from_token(name, cause)),
                );
                // The application may define the missing variable at run time.
                (is_css || value.contains("var(--")).then(|| value.to_owned())
            };
            let Some(resolved) = resolved.or_else(|| report_unresolved(value)) else {
                continue;
            };
            let theme_values = theme_resolvers.iter_mut().filter_map(|(theme, overrides, resolver)| {
                let value = resolver.resolve_token(name, 0).or_else(|| report_unresolved(overrides.get(name)?))?;
                (only_in_themes || value != resolved).then(|| ((*theme).to_owned(), value))
            });
            let themes = split_light_dark(&resolved).into_iter().flatten().chain(theme_values).collect();
            let category = category.unwrap_or_else(|| infer_category(name, &resolved));
            let is_palette = category == Category::Colors && is_palette_name(name);
            tokens.push(Token {
                name: name.into(),
                value: restore_alias_syntax(value),
                resolved,
                category,
                themes,
                only_in_themes,
                is_palette,
                notes,
            });
        }
        let variables = tokens.iter().filter_map(|token| token.notes.variable.as_ref());
        let properties = self.properties.iter().chain(declarations.keys()).chain(variables).cloned().collect();
        annotations.annotate_tokens(&mut tokens);
        TokenSet { tokens: deduplicate_tokens(tokens), properties, declarations, load_errors }
    }

    /// Merges the metadata of all definitions of each token.
    fn merge_metadata(&self) -> HashMap<&str, MergedMetadata> {
        let mut metadata_by_name = HashMap::<&str, MergedMetadata>::new();
        for (Definition { name, notes, category, is_authored, .. }, _) in &self.definitions {
            let metadata = metadata_by_name.entry(name).or_default();
            (metadata.notes.format, metadata.category, metadata.is_authored) =
                (notes.format, metadata.category.or(*category), *is_authored);
            let pairs = [
                (&mut metadata.notes.variable, &notes.variable),
                (&mut metadata.notes.description, &notes.description),
                (&mut metadata.notes.deprecated, &notes.deprecated),
                (&mut metadata.notes.utility, &notes.utility),
                (&mut metadata.notes.expression, &notes.expression),
            ];
            metadata.notes.tailwind = metadata.notes.tailwind.take().or_else(|| notes.tailwind.clone());
            pairs
                .into_iter()
                .filter(|(merged, _)| merged.is_none())
                .for_each(|(merged, other)| merged.clone_from(other));
            if let Some(note) = metadata.notes.description.as_deref().and_then(|text| text.strip_prefix("DEPRECATED")) {
                let note = note.trim_start_matches(|c: char| c.is_whitespace() || "—–-:.".contains(c)).to_owned();
                (metadata.notes.deprecated, metadata.notes.description) = (Some(note), None);
            }
        }
        metadata_by_name
    }
}

#[derive(Clone, Default)]
struct MergedMetadata {
    notes: TokenNotes,
    category: Option<Category>,
    is_authored: bool,
}

/// Restores the source syntax of non-CSS aliases: `var(a.b)` becomes `{a.b}`, and `var($a)` becomes `$a`.
fn restore_alias_syntax(value: &str) -> String {
    let mut pieces = value.split("var(");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| match piece.split_once(')') {
        Some((alias, rest)) if alias.starts_with(['$', '@']) => format!("{text}{alias}{rest}"),
        Some((alias, rest)) if !alias.trim_start().starts_with("--") => format!("{text}{{{alias}}}{rest}"),
        _ => format!("{text}var({piece}"),
    })
}

fn split_light_dark(value: &str) -> Option<[(String, String); 2]> {
    let [light, dark] =
        <[&str; 2]>::try_from(css::split_on_commas(value.strip_prefix("light-dark(")?.strip_suffix(')')?)).ok()?;
    Some([("light", light), ("dark", dark)].map(|(theme, value)| (theme.to_owned(), value.to_owned())))
}

struct Resolver<'a> {
    layers: [&'a Values<'a>; 2],
    /// `None` for a token that is undefined, in a cycle, or being resolved.
    cache: HashMap<String, Option<String>>,
}

impl<'a> Resolver<'a> {
    fn new(overrides: &'a Values<'a>, defaults: &'a Values<'a>) -> Self {
        Self { layers: [overrides, defaults], cache: HashMap::new() }
    }

    fn resolve_token(&mut self, name: &str, depth: usize) -> Option<String> {
        let value = *self.layers.iter().find_map(|layer| layer.get(name)).filter(|value| **value != "initial")?;
        if !value.contains("var(") {
            return Some(value.to_owned());
        }
        if let Some(cached) = self.cache.get(name) {
            return cached.clone();
        }
        self.cache.insert(name.to_owned(), None);
        let resolved = self.substitute_variables(value, depth);
        self.cache.insert(name.to_owned(), resolved.clone());
        resolved
    }

    fn substitute_variables(&mut self, value: &str, depth: usize) -> Option<String> {
        let mut text = String::new();
        for term in css::parse_terms(value) {
            match &term.kind {
                _ if depth > MAX_ALIAS_DEPTH || text.len() > MAX_VALUE_BYTES => return None,
                TermKind::Function { name, contents: arguments, .. } if name == "var" => {
                    let (alias, fallback) =
                        arguments.split_once(',').map_or((*arguments, None), |(alias, rest)| (alias, Some(rest)));
                    let alias_value = self.resolve_token(&unescape_name(alias.trim()), depth + 1);
                    text.push_str(&alias_value.or_else(|| self.substitute_variables(fallback?.trim(), depth + 1))?);
                }
                TermKind::Function { name, contents: arguments, .. } if arguments.contains("var(") => {
                    text.push_str(&format!("{name}({})", self.substitute_variables(arguments, depth + 1)?));
                }
                _ => text.push_str(term.text),
            }
        }
        Some(text.trim().to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_tokens(css: &str) -> Vec<String> {
        let mut styles = Styles::default();
        styles.add(TokenSource::parse(css), LoadScope::Global);
        let line = |token: &Token| format!("{} {} {:?}", token.name, token.resolved, token.themes);
        styles.compute_tokens().tokens.iter().map(line).collect()
    }

    #[test]
    fn resolves_aliases_in_each_theme() {
        let css =
            ":root{--a:#fff;--b:var(--a)} [data-theme='dark']{--a:#000} @media (prefers-contrast:more){:root{--b:red}}";
        assert_eq!(
            compute_tokens(css),
            [r##"--a #fff {"dark": "#000"}"##, r##"--b #fff {"dark": "#000", "(prefers-contrast:more)": "red"}"##]
        );
    }

    #[test]
    fn follows_the_cascade() {
        assert_eq!(compute_tokens(":root{--a:1}@layer x{:root{--a:2}}html{--a:3}"), ["--a 1 {}"]);
        assert_eq!(compute_tokens(":root{--a:1!important;--a:2}"), ["--a 1 {}"]);
        assert_eq!(
            compute_tokens(":root{--a:1}@media (min-width:48rem){:root{--a:2 /* wide */}}"),
            [r#"--a 2 {"not (min-width:48rem)": "1"}"#]
        );
        assert_eq!(
            compute_tokens(".light-palette{--a:1}.dark-palette{--a:2}"),
            [r#"--a 1 {"light": "1", "dark": "2"}"#]
        );
    }

    #[test]
    fn ignores_component_scoped_properties() {
        assert_eq!(
            compute_tokens("*{--a:1}.btn-dark{--b:1}.dark .card{--c:1}[data-open]{--d:1}:root{--tw-x:1}"),
            [""; 0]
        );
    }

    #[test]
    fn circular_or_undefined_alias_affects_only_its_token() {
        let css = ":root{--a:var(--b);--b:var(--a);--c:calc(var(--gone, 2px)*2)}";
        assert_eq!(compute_tokens(css), ["--a var(--b) {}", "--b var(--a) {}", "--c calc(2px*2) {}"]);
    }
}
