//! Tailwind 4's theme: `@theme` with its options, resets and prefix, `@variant`, and the theme functions.

use std::collections::{BTreeMap, HashMap, HashSet};

use storybook_model::{Emission, SortExt, TailwindNotes, TokenFormat};
use storybook_syntax::css::{self, TermKind};

use super::default_theme::list_default_variables;
use super::scales::{SCALES, UTILITY_GROUPS, list_nested_namespaces, list_preceding_scales, split_variable_name};
use crate::cascade::LoadScope;
use crate::conditions::{CascadePosition, parse_positions, split_at_rule};
use crate::source::{Declaration, Definition};

const MAX_NESTING: usize = 8;
const MAX_VARIANT_EXPANSIONS: usize = 64;
/// The built-in variants that are media queries, other than breakpoints.
const MEDIA_VARIANTS: [(&str, &str); 9] = [
    ("dark", "(prefers-color-scheme: dark)"),
    ("print", "print"),
    ("motion-reduce", "(prefers-reduced-motion: reduce)"),
    ("motion-safe", "(prefers-reduced-motion: no-preference)"),
    ("contrast-more", "(prefers-contrast: more)"),
    ("contrast-less", "(prefers-contrast: less)"),
    ("forced-colors", "(forced-colors: active)"),
    ("portrait", "(orientation: portrait)"),
    ("landscape", "(orientation: landscape)"),
];

/// The options of `@theme`. `inline` and `static` change neither a variable's name nor its value.
#[derive(Clone, Default)]
pub struct ThemeOptions {
    pub is_default: bool,
    pub is_reference: bool,
    pub prefix: Option<String>,
}

impl ThemeOptions {
    pub fn add_options(&mut self, parameters: &str) {
        for option in parameters.split_whitespace() {
            let prefix = option.strip_prefix("prefix(").and_then(|rest| rest.strip_suffix(')')).map(str::to_owned);
            self.merge(&Self { is_default: option == "default", is_reference: option == "reference", prefix });
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.is_default |= other.is_default;
        self.is_reference |= other.is_reference;
        self.prefix = other.prefix.clone().or(self.prefix.take());
    }
}

/// A statement that changes the theme.
pub enum ThemeStep {
    Declare(Box<Definition>, ThemeOptions),
    /// An import of the default theme, whose values are unknown.
    ImportDefaults,
    SetPrefix(String),
    /// Each alternative is a list of nested rules, outermost first.
    DefineVariant {
        name: String,
        alternatives: Vec<Vec<String>>,
    },
}

impl ThemeStep {
    /// Parses the parameters of `@custom-variant dark (&:where(.dark, .dark *));`.
    pub fn parse_variant(parameters: &str) -> Option<Self> {
        let (name, rules) = parameters.split_once(char::is_whitespace)?;
        let rules = css::split_on_commas(rules.trim().strip_prefix('(')?.strip_suffix(')')?);
        let alternatives = rules.into_iter().map(|rule| vec![rule.to_owned()]).collect();
        Some(Self::DefineVariant { name: name.to_owned(), alternatives })
    }
}

/// Whether `value` may call a function that only Tailwind evaluates.
pub fn has_theme_function(value: &str) -> bool {
    ["theme(", "--spacing(", "--alpha("].iter().any(|name| value.contains(name))
}

struct Variable {
    /// `None` for a variable of the default theme whose value is unknown.
    definition: Option<Box<Definition>>,
    options: ThemeOptions,
    load_scope: LoadScope,
    source_order: usize,
}

#[derive(Default)]
pub struct Theme {
    /// By name, without the leading hyphens and the prefix.
    variables: BTreeMap<String, Variable>,
    prefix: Option<String>,
    variants: HashMap<String, Vec<Vec<String>>>,
    declaration_count: usize,
}

impl Theme {
    pub fn from_steps(steps: Vec<(ThemeStep, LoadScope)>) -> Self {
        let (mut theme, mut has_defaults) = (Self::default(), false);
        for (step, load_scope) in steps {
            match step {
                ThemeStep::Declare(definition, options) => {
                    let name = definition.name.strip_prefix("--").unwrap_or_default().to_owned();
                    theme.declare_variable(name, Some(definition), options, load_scope);
                }
                ThemeStep::ImportDefaults if !std::mem::replace(&mut has_defaults, true) => {
                    let options = ThemeOptions { is_default: true, ..ThemeOptions::default() };
                    for name in list_default_variables() {
                        if !theme.variables.contains_key(&name) {
                            theme.declare_variable(name, None, options.clone(), load_scope);
                        }
                    }
                }
                ThemeStep::ImportDefaults => {}
                ThemeStep::SetPrefix(prefix) => theme.prefix = Some(prefix),
                ThemeStep::DefineVariant { name, alternatives } => _ = theme.variants.insert(name, alternatives),
            }
        }
        theme
    }

    fn reset_namespace(&mut self, namespace: &str, load_scope: LoadScope) {
        let nested_namespaces = list_nested_namespaces(namespace);
        // Tailwind compares the start of the name, so `--color-*` also resets `--colorful`.
        let members = self.variables.range(namespace.to_owned()..).take_while(|(name, _)| name.starts_with(namespace));
        let removed_names: Vec<String> = members
            .filter(|(name, _)| !nested_namespaces.iter().any(|nested| name.starts_with(nested)))
            .filter(|(_, variable)| variable.load_scope <= load_scope)
            .map(|(name, _)| name.clone())
            .collect();
        removed_names.iter().for_each(|name| _ = self.variables.remove(name));
    }

    fn declare_variable(
        &mut self,
        name: String,
        definition: Option<Box<Definition>>,
        options: ThemeOptions,
        load_scope: LoadScope,
    ) {
        if let Some(namespace) = name.strip_suffix('*') {
            return self.reset_namespace(namespace.trim_end_matches('-'), load_scope);
        }
        let existing = self.variables.get(&name);
        if existing.is_some_and(|existing| {
            (!existing.options.is_default, existing.load_scope) > (!options.is_default, load_scope)
        }) {
            return;
        }
        self.declaration_count += 1;
        let source_order = existing.map_or(self.declaration_count, |existing| existing.source_order);
        if definition.as_ref().is_some_and(|definition| definition.value == "initial") {
            self.variables.remove(&name);
        } else {
            self.variables.insert(name, Variable { definition, options, load_scope, source_order });
        }
    }

    /// The emitted name of the variable `name`, which has no leading hyphens.
    fn format_variable_name(&self, name: &str) -> String {
        self.prefix.as_ref().map_or_else(|| format!("--{name}"), |prefix| format!("--{prefix}-{name}"))
    }

    fn get_value(&self, name: &str) -> Option<&str> {
        Some(&self.variables.get(name)?.definition.as_ref()?.value)
    }

    /// The utility groups that find `key` in another namespace before they search `namespace`.
    fn list_shadowed_utilities(&self, namespace: &str, key: &str) -> Vec<String> {
        let has_key = |other: &str| self.variables.contains_key(&format!("{other}-{key}"));
        let groups = UTILITY_GROUPS.iter().filter(|group| {
            list_preceding_scales(group.namespaces, namespace).is_some_and(|mut preceding| preceding.any(has_key))
        });
        groups.map(|group| group.get_name().to_owned()).collect()
    }

    fn list_variant_alternatives(&self, name: &str) -> Vec<Vec<String>> {
        let get_breakpoint = |key: &str| self.get_value(&format!("breakpoint-{key}"));
        let find_query = || {
            let built_in = MEDIA_VARIANTS.iter().find(|(variant, _)| *variant == name);
            built_in
                .map(|(_, query)| (*query).to_owned())
                .or_else(|| Some(format!("(width >= {})", get_breakpoint(name)?)))
                .or_else(|| Some(format!("(width < {})", get_breakpoint(name.strip_prefix("max-")?)?)))
        };
        let build_media_rules = || find_query().map(|query| vec![format!("@media {query}")]).into_iter().collect();
        self.variants.get(name).cloned().unwrap_or_else(build_media_rules)
    }

    /// Replaces each `@variant` in `rules` with each of its alternatives.
    fn expand_variants(&self, rules: &[String]) -> Vec<CascadePosition> {
        let (mut stack, mut positions) = (vec![rules.to_vec()], Vec::new());
        for _ in 0..MAX_VARIANT_EXPANSIONS {
            let Some(rules) = stack.pop() else { break };
            let variant = rules.iter().enumerate().find_map(|(index, rule)| match split_at_rule(rule)? {
                ("variant", names) => Some((index, names)),
                _ => None,
            });
            let Some((index, names)) = variant else {
                positions.extend(parse_positions(&rules));
                continue;
            };
            let format_rule = |name: &str| format!("@variant {name}");
            let alternatives = if names.contains(',') {
                names.split(',').map(|name| vec![format_rule(name)]).collect()
            } else if names.contains(':') {
                vec![names.split(':').map(format_rule).collect()]
            } else {
                self.list_variant_alternatives(names)
            };
            let alternatives = alternatives.iter().take(MAX_VARIANT_EXPANSIONS);
            stack.extend(alternatives.map(|inner| [&rules[..index], inner, &rules[index + 1..]].concat()));
        }
        positions
    }

    /// Evaluates `theme(colors.blue.500)` or `theme(--color-blue-500)`. `config_names` are version 3's tokens.
    fn resolve_theme_path(&self, path: &str, config_names: &HashSet<String>) -> Option<String> {
        let path = path.trim_matches(['"', '\'']).replace('[', ".").replace(']', "");
        let path = path.trim_end_matches(".DEFAULT");
        if config_names.contains(path) {
            return Some(format!("var({path})"));
        }
        let convert_path = || {
            let (config_key, key) = path.split_once('.')?;
            let scale = SCALES.iter().find(|scale| scale.config_key == config_key)?;
            Some(format!("{}-{}", scale.namespace, key.replace('.', "-")))
        };
        let name = path.strip_prefix("--").map(str::to_owned).or_else(convert_path)?;
        self.get_value(&name).map(str::to_owned)
    }

    fn evaluate_function(&self, name: &str, arguments: &str, config_names: &HashSet<String>) -> Option<String> {
        let (first, fallback) =
            arguments.split_once(',').map_or((arguments, None), |(first, rest)| (first, Some(rest)));
        let (first, fallback) = (first.trim(), fallback.map(|text| text.trim().to_owned()));
        let format_reference =
            |name: &str| self.variables.contains_key(name).then(|| format!("var({})", self.format_variable_name(name)));
        match name {
            "--spacing" => Some(format!("calc({} * {arguments})", format_reference("spacing")?)),
            "--alpha" => {
                let (color, alpha) = arguments.rsplit_once('/')?;
                let alpha =
                    alpha.trim().parse::<f32>().map_or(alpha.trim().into(), |alpha| format!("{}%", alpha * 100.0));
                Some(format!("color-mix(in oklab, {} {alpha}, transparent)", color.trim()))
            }
            "--theme" => match first.strip_suffix(" inline") {
                Some(variable) => self.resolve_theme_path(variable, config_names),
                None => format_reference(first.strip_prefix("--")?).or(fallback),
            },
            "theme" => self.resolve_theme_path(first, config_names),
            _ => None,
        }
    }

    /// Evaluates the theme functions in `value`. A call that cannot be evaluated is kept.
    fn evaluate_functions(&self, value: &str, config_names: &HashSet<String>, depth: usize) -> String {
        let evaluate_term = |term: &css::Term<'_>| match &term.kind {
            TermKind::Function { name, contents, .. } if depth < MAX_NESTING && has_theme_function(term.text) => {
                let arguments = self.evaluate_functions(contents, config_names, depth + 1);
                self.evaluate_function(name, &arguments, config_names).unwrap_or_else(|| format!("{name}({arguments})"))
            }
            _ => term.text.to_owned(),
        };
        css::parse_terms(value).iter().map(evaluate_term).collect()
    }

    fn build_definitions(&self, other_definitions: &[(Definition, LoadScope)]) -> Vec<(Definition, LoadScope)> {
        let other_names: HashSet<&String> = other_definitions.iter().map(|(definition, _)| &definition.name).collect();
        let mut variables: Vec<_> = self.variables.iter().collect();
        variables.stable_sort_by_key(|(_, variable)| variable.source_order);
        let build_definition = |(name, variable): (&String, &Variable)| {
            let mut definition = Definition { name: self.format_variable_name(name), ..*variable.definition.clone()? };
            let scale_and_key = split_variable_name(name);
            definition.notes.utility = scale_and_key.map(|(_, key)| key.to_owned());
            definition.notes.tailwind = Some(TailwindNotes {
                class_prefix: self.format_class_prefix().unwrap_or_default(),
                shadowed_utilities: scale_and_key
                    .map(|(scale, key)| self.list_shadowed_utilities(scale.namespace, key))
                    .unwrap_or_default(),
                is_reference: variable.options.is_reference && !other_names.contains(&definition.name),
                is_default: variable.options.is_default && !other_names.contains(&definition.name),
            });
            Some((definition, variable.load_scope))
        };
        variables.into_iter().filter_map(build_definition).collect()
    }

    fn format_class_prefix(&self) -> Option<String> {
        self.prefix.as_ref().map(|prefix| format!("{prefix}:"))
    }

    /// Returns the theme's definitions followed by `definitions`, as Tailwind compiles them.
    pub fn compile_definitions(&self, definitions: Vec<(Definition, LoadScope)>) -> Vec<(Definition, LoadScope)> {
        let is_config_token = |definition: &Definition| definition.notes.format == TokenFormat::TailwindConfig;
        let config_tokens = definitions.iter().filter(|(definition, _)| is_config_token(definition));
        let config_names: HashSet<String> = config_tokens.map(|(definition, _)| definition.name.clone()).collect();
        let mut compiled = Vec::with_capacity(definitions.len());
        for (mut definition, load_scope) in self.build_definitions(&definitions).into_iter().chain(definitions) {
            if definition.is_authored && has_theme_function(&definition.value) {
                definition.value = self.evaluate_functions(&definition.value, &config_names, 0);
            }
            if let Some(class_prefix) = self.format_class_prefix().filter(|_| is_config_token(&definition)) {
                definition.notes.tailwind.get_or_insert_default().class_prefix = class_prefix;
            }
            if definition.position.unexpanded_rules.is_empty() {
                compiled.push((definition, load_scope));
                continue;
            }
            for position in self.expand_variants(&definition.position.unexpanded_rules) {
                let position = CascadePosition { source_index: definition.position.source_index, ..position };
                compiled.push((Definition { position, ..definition.clone() }, load_scope));
            }
        }
        compiled
    }

    /// Renames the theme's declarations, removes those that a reset undoes, and adds the default theme's.
    pub fn compile_declarations(&self, declarations: &mut Vec<Declaration>) {
        declarations.retain_mut(|declaration| {
            let Some(name) = declaration.name.strip_prefix("--").filter(|_| declaration.is_theme_variable) else {
                return true;
            };
            let variable = self.variables.get(name);
            if variable.is_some_and(|variable| variable.options.is_reference) {
                declaration.emission = declaration.emission.map(|_| Emission::UtilityOnly);
            }
            declaration.name = self.format_variable_name(name);
            variable.is_some() || declaration.emission.is_none()
        });
        let unknown_variables = self.variables.iter().filter(|(_, variable)| variable.definition.is_none());
        declarations.extend(unknown_variables.map(|(name, _)| Declaration {
            name: self.format_variable_name(name),
            value: None,
            emission: None,
            is_theme_variable: true,
        }));
    }
}
