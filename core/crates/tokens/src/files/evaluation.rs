//! Computes the tokens of all token files in every theme, and converts them to definitions for the cascade.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value as Json;
use storybook_model::{Category, LoadError, LoadErrorKind, Token, TokenFormat, TokenNotes};
use storybook_syntax::css;

use super::aliases::{Computed, Evaluator};
use super::composite::{ValueType, split_font_weight};
use super::layers::{Axis, Layer, MAX_THEMES, Theme, list_themes};
use super::tree::{Dictionary, Entry, build_dictionary};
use super::variable_names::NamingScheme;
use super::{TokenFiles, figma};
use crate::category::infer_category;
use crate::source::{Definition, TokenSource};

const MAX_TOTAL_NODES: usize = 1_000_000;

struct FileToken<'a> {
    /// `None` if only some themes define the token.
    default_value: Option<String>,
    written_value: Option<String>,
    /// The value in each theme where it is not implied by the default and the other themes.
    theme_values: IndexMap<String, String>,
    category: Option<Category>,
    notes: TokenNotes,
    label: &'a str,
    lacks_unit: bool,
}

impl<'a> FileToken<'a> {
    fn new(name: &str, entry: Entry<'a>, computed: &Computed<'_>) -> Self {
        let get_text = |key: &str| entry.get_property(key).and_then(Json::as_str).filter(|text| !text.is_empty());
        let deprecated = match entry.get_property("deprecated").or(entry.group.deprecated) {
            None | Some(Json::Null | Json::Bool(false)) => None,
            Some(deprecation) => {
                let own_text = deprecation.as_str().or(deprecation["message"].as_str()).filter(|text| !text.is_empty());
                let replacement = ["replacement", "replacedBy", "renamed"]
                    .into_iter()
                    .find_map(|key| get_text(key).or(deprecation[key].as_str()))
                    .map(|replacement| format!("Use {replacement}."));
                let texts = [own_text, get_text("deprecated_comment"), replacement.as_deref()];
                Some(texts.into_iter().flatten().collect::<Vec<_>>().join(" "))
            }
        };
        let description = get_text("description").or(get_text("comment")).map(str::to_owned);
        let type_name = computed.type_name.unwrap_or_default();
        let number = computed.css.parse::<f64>().ok();
        // A number has no unit to indicate that it is a length, so its name decides.
        let infer_number_category = || match infer_category(name, &computed.css) {
            Category::Other => infer_category(name, &format!("{}px", computed.css)),
            category => category,
        };
        let category = crate::parse_category(type_name).or(figma::get_scope_category(entry.json));
        let is_dimension = ValueType::parse(type_name, entry.layer.is_studio) == ValueType::Dimension;
        Self {
            default_value: None,
            written_value: computed.written.clone(),
            theme_values: IndexMap::new(),
            category: category.or_else(|| number.map(|_| infer_number_category())),
            notes: TokenNotes { format: entry.layer.format, description, deprecated, ..TokenNotes::default() },
            label: &entry.layer.label,
            lacks_unit: is_dimension && number.is_some_and(|number| number != 0.0),
        }
    }

    /// Whether `value` follows from the default and from the values in the single contexts of `theme`.
    fn is_implied(&self, theme: &Theme<'_>, value: &str) -> bool {
        let mut context_values = theme.iter().filter_map(|context| self.theme_values.get(*context)).peekable();
        match context_values.peek() {
            Some(_) => context_values.all(|other| other == value),
            None => self.default_value.as_deref() == Some(value),
        }
    }
}

/// A font weight with a style, such as `Bold Italic`, is two tokens, as in the transforms of Tokens Studio. An empty
/// value is an empty CSS string, since the cascade treats an empty custom property as unset.
fn list_css_values(name: &str, computed: &Computed<'_>) -> Vec<(String, String)> {
    let is_weight = ValueType::parse(computed.type_name.unwrap_or_default(), true) == ValueType::FontWeight;
    match is_weight.then(|| split_font_weight(&computed.css)) {
        Some((weight, Some(style))) => {
            vec![(format!("{name}.weight"), weight), (format!("{name}.style"), style.to_owned())]
        }
        _ if computed.css.is_empty() => vec![(name.to_owned(), r#""""#.to_owned())],
        _ => vec![(name.to_owned(), computed.css.clone())],
    }
}

/// What the cascade cannot derive from definitions, by token name.
#[derive(Default)]
pub struct Annotations {
    written_values: HashMap<String, String>,
    /// The themes whose value is the default, although their contexts alone have other values.
    default_valued_themes: HashMap<String, Vec<String>>,
    /// The notes of the tokens whose generated custom property is defined.
    notes: HashMap<String, TokenNotes>,
}

impl Annotations {
    pub fn annotate_tokens(mut self, tokens: &mut [Token]) {
        for token in tokens {
            token.value = self.written_values.remove(&token.name).unwrap_or(std::mem::take(&mut token.value));
            let themes = self.default_valued_themes.remove(&token.name).unwrap_or_default();
            token.themes.extend(themes.into_iter().map(|theme| (theme, token.resolved.clone())));
            if let Some(notes) = self.notes.remove(&token.name) {
                token.notes.description = token.notes.description.take().or(notes.description);
                token.notes.deprecated = token.notes.deprecated.take().or(notes.deprecated);
            }
        }
    }
}

struct Evaluation<'a> {
    files: &'a TokenFiles,
    defined_names: &'a HashSet<&'a str>,
    /// `dark` if all tokens are in files with that name, which are then the default.
    implied_context: Option<&'static str>,
    tokens: IndexMap<String, FileToken<'a>>,
    load_errors: IndexSet<LoadError>,
    /// The tokens and groups of all themes so far.
    node_count: usize,
}

impl TokenFiles {
    /// `defined_names` are the tokens of all other sources, and `referenced_properties` are those that CSS reads.
    pub(crate) fn evaluate_themes(
        &self,
        defined_names: &HashSet<&str>,
        referenced_properties: &HashSet<String>,
    ) -> (TokenSource, Annotations) {
        let has_default = !defined_names.is_empty() || self.layers.iter().any(|layer| layer.is_active(&[]));
        let mut evaluation = Evaluation {
            files: self,
            implied_context: (!has_default).then_some("dark"),
            defined_names,
            tokens: IndexMap::new(),
            load_errors: IndexSet::new(),
            node_count: 0,
        };
        let default_dictionary = evaluation.add_theme(&[]);
        let mode_names = default_dictionary.values().flat_map(Entry::list_modes).map(|mode| mode.name.to_lowercase());
        let modes: Vec<String> =
            std::iter::once(String::new()).chain(mode_names).collect::<IndexSet<_>>().into_iter().collect();
        let conditions = self.layers.iter().flat_map(|layer| &layer.conditions);
        let axes: IndexMap<*const Axis, &Axis> =
            conditions.map(|condition| (&raw const *condition.axis, &*condition.axis)).collect();
        let (themes, mut is_complete) = list_themes(axes.values().map(|axis| &axis.contexts[..]).chain([&modes[..]]));
        for theme in &themes {
            is_complete &= evaluation.node_count < MAX_TOTAL_NODES;
            if evaluation.node_count < MAX_TOTAL_NODES {
                evaluation.add_theme(theme);
            }
        }
        if !is_complete {
            let cause = format!(
                "at most {MAX_THEMES} themes and combinations of themes are computed, with {MAX_TOTAL_NODES} tokens and groups in all"
            );
            evaluation.add_notice("some themes of the token files".to_owned(), cause);
        }
        evaluation.report_assumptions(axes.into_values());
        evaluation.into_definitions(referenced_properties)
    }
}

impl<'a> Evaluation<'a> {
    fn add_notice(&mut self, subject: String, cause: String) {
        self.load_errors.insert(LoadError::new(subject, cause).with_kind(LoadErrorKind::Uncomputed));
    }

    fn add_theme(&mut self, theme: &Theme<'_>) -> Dictionary<'a> {
        let mut load_errors = Vec::new();
        let contexts = [theme, self.implied_context.as_slice()].concat();
        let mut layers: Vec<&Layer> = self.files.layers.iter().filter(|layer| layer.is_active(&contexts)).collect();
        // Only the last use of a tree affects the result.
        let last_uses: HashMap<_, *const Layer> =
            layers.iter().map(|layer| (Arc::as_ptr(&layer.tree), &raw const **layer)).collect();
        layers.retain(|layer| std::ptr::eq(last_uses[&Arc::as_ptr(&layer.tree)], *layer));
        let (dictionary, node_count) = build_dictionary(layers.into_iter(), &mut load_errors);
        self.node_count += node_count;
        let mut evaluator = Evaluator::new(&dictionary, theme, self.defined_names);
        for (index, (name, entry)) in dictionary.iter().enumerate() {
            match evaluator.compute_token(index, 0) {
                Ok(computed) => {
                    for (name, value) in list_css_values(name, &computed) {
                        let create_token = |name: &String| FileToken::new(name, *entry, &computed);
                        let token = self.tokens.entry(name).or_insert_with_key(create_token);
                        if theme.is_empty() {
                            token.default_value = Some(value);
                        } else if !token.is_implied(theme, &value) {
                            token.theme_values.insert(theme.join(" "), value);
                        }
                    }
                }
                Err(cause) => {
                    load_errors.push(LoadError::from_token(name, format!("in {}, {cause}", entry.layer.label)))
                }
            }
        }
        self.load_errors.extend(load_errors);
        dictionary
    }

    /// Reports the defaults and units that the project's build decides.
    fn report_assumptions(&mut self, axes: impl Iterator<Item = &'a Axis>) {
        let used_themes: HashSet<String> =
            self.tokens.values().flat_map(|token| token.theme_values.keys().cloned()).collect();
        for Axis { contexts, undecided_directory, .. } in axes {
            if let (Some(directory), [default, others @ ..]) = (undecided_directory, &contexts[..])
                && others.iter().any(|name| used_themes.contains(name))
            {
                let others = storybook_model::format_truncated_list(others.iter().map(String::as_str), 8);
                let cause = format!("none is named as the default, so {default} is used. Other themes: {others}");
                self.add_notice(
                    format!("the default theme of {}/", if directory.is_empty() { "." } else { directory }),
                    cause,
                );
            }
        }
        let labels: IndexSet<&str> =
            self.tokens.values().filter(|token| token.lacks_unit).map(|token| token.label).collect();
        for label in labels {
            let cause = "they have no unit, and the build's transforms select one, such as px or rem".to_owned();
            self.add_notice(format!("the unit of some dimensions in {label}"), cause);
        }
    }

    /// Maps tokens to the custom properties that the project's build generates from them.
    fn infer_variables(&self, referenced_properties: &HashSet<String>) -> HashMap<String, String> {
        let values = self.tokens.values().filter_map(|token| token.default_value.as_deref());
        let used_in_values = values.flat_map(|value| css::find_var_references(value).map(|range| &value[range]));
        let used = referenced_properties.iter().map(String::as_str).chain(used_in_values);
        let undefined: HashSet<&str> = used.filter(|name| !self.defined_names.contains(name)).collect();
        let uncomputed_names = self.load_errors.iter().filter_map(LoadError::get_token_name);
        let names: IndexSet<&str> = self.tokens.keys().map(String::as_str).chain(uncomputed_names).collect();
        let names: Vec<&str> = names.into_iter().collect();
        let defined_variables = self.defined_names.iter().copied().filter(|name| name.starts_with("--"));

        let mut variables = HashMap::new();
        if let Some(scheme) = NamingScheme::infer(&names, defined_variables) {
            let is_json =
                |name: &&&str| self.tokens.get(**name).is_some_and(|token| token.notes.format == TokenFormat::Json);
            let json_names = names.iter().filter(is_json);
            variables.extend(json_names.map(|name| ((*name).to_owned(), scheme.format_variable(name))));
            variables.retain(|_, variable: &mut String| self.defined_names.contains(variable.as_str()));
        }
        // The generated CSS is absent, but the project references the variables that it would define.
        let remaining_names: Vec<&str> = names.into_iter().filter(|name| !variables.contains_key(*name)).collect();
        if let Some(scheme) = NamingScheme::infer(&remaining_names, undefined.iter().copied()) {
            variables.extend(remaining_names.iter().map(|name| ((*name).to_owned(), scheme.format_variable(name))));
        }
        variables
    }

    fn into_definitions(self, referenced_properties: &HashSet<String>) -> (TokenSource, Annotations) {
        let mut variables = self.infer_variables(referenced_properties);
        let rename_token =
            |load_error: LoadError| match load_error.get_token_name().and_then(|name| variables.get(name)) {
                Some(variable) => LoadError::from_token(variable, load_error.cause),
                None => load_error,
            };
        let mut source = TokenSource {
            load_errors: self.load_errors.into_iter().map(rename_token).collect(),
            ..TokenSource::default()
        };
        let mut annotations = Annotations::default();
        for (mut name, mut token) in self.tokens {
            if let Some(variable) = variables.remove(&name) {
                (name, token.notes.format) = (variable, TokenFormat::CssVariables);
                if self.defined_names.contains(name.as_str()) {
                    annotations.notes.insert(name, token.notes);
                    continue;
                }
            }
            let default_valued =
                token.theme_values.iter().filter(|(_, value)| token.default_value.as_ref() == Some(value));
            annotations
                .default_valued_themes
                .insert(name.clone(), default_valued.map(|(theme, _)| theme.clone()).collect());
            annotations.written_values.extend(token.written_value.map(|value| (name.clone(), value)));
            let theme_values = token.theme_values.into_iter().map(|(theme, value)| (Some(theme), value));
            for (theme, value) in token.default_value.map(|value| (None, value)).into_iter().chain(theme_values) {
                let (name, notes, category) = (name.clone(), token.notes.clone(), token.category);
                let mut definition =
                    Definition { name, value, notes, category, is_authored: true, ..Definition::default() };
                definition.position.theme = theme;
                source.definitions.push(definition);
            }
        }
        (source, annotations)
    }
}
