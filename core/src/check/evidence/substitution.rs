//! Decides whether a substitution yields the same computed value in one document.

use storybook_lint::{Substitution, TokenMatcher};
use storybook_model::{Category, Emission, Token, TokenFormat};
use storybook_syntax::css;
use storybook_tokens::{find_class_key, is_same_computed_value, may_conflict_with_utility};

use super::loaded_styles::LoadedStyles;
use super::overrides::Overrides;

const MAX_ALIAS_STEPS: usize = 64;
/// The keys, other than numbers, that tailwind-merge recognizes in a scale of sizes.
const SIZE_KEYS: [&str; 5] = ["xs", "sm", "md", "lg", "xl"];

pub struct Verifier<'a> {
    pub design_system: &'a TokenMatcher,
    pub styles: &'a LoadedStyles,
    /// The overrides in the checked code, if it is not what the scan read.
    pub file_overrides: Option<&'a Overrides>,
}

/// The names in `var(--name)` and in `{group.name}`.
fn list_aliases(value: &str) -> impl Iterator<Item = String> {
    let variables = css::find_var_references(value).map(|range| value[range].replace('\\', ""));
    variables.chain(value.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.to_owned())))
}

impl Verifier<'_> {
    pub fn verify_substitution(&self, substitution: &Substitution) -> bool {
        let (original, replacement) = match substitution {
            Substitution::CssValue { original, replacement } => {
                (self.resolve_value(original), self.resolve_value(replacement))
            }
            Substitution::Rename { original, replacement, requires_same_values } => {
                return self.verify_rename(original, replacement, *requires_same_values);
            }
            Substitution::Class { literal, token, utility, may_be_merged, requires_merging } => {
                let is_merged = *may_be_merged && self.list_overrides().any(|overrides| overrides.merges_classes);
                (
                    Some(literal.clone()),
                    self.resolve_class(token, utility, is_merged).filter(|_| is_merged || !requires_merging),
                )
            }
            Substitution::PandaName { literal, token } => {
                (Some(literal.clone()), self.find_constant_token(token).map(|token| token.resolved.clone()))
            }
        };
        original.zip(replacement).is_some_and(|(original, replacement)| is_same_computed_value(&original, &replacement))
    }

    /// Whether the document defines `replacement`, and no customization of either variable would be lost or gained.
    fn verify_rename(&self, original: &str, replacement: &str, requires_same_values: bool) -> bool {
        let [old_value, new_value] = [original, replacement].map(|name| self.resolve_value(&format!("var({name})")));
        if let (Some(old_value), Some(new_value)) = (old_value, new_value) {
            let has_stated_value = |name: &str| {
                let [stated, loaded] = [self.design_system, &self.styles.tokens]
                    .map(|tokens| tokens.get_token(name).map(|token| &token.resolved));
                stated == loaded
            };
            return is_same_computed_value(&old_value, &new_value)
                || (!requires_same_values && has_stated_value(original));
        }
        // A themed token is replaced only if it is an alias of its successor everywhere.
        let tokens = &self.styles.tokens;
        let is_alias = tokens.get_token(original).is_some_and(|token| token.value == format!("var({replacement})"));
        let has_one_declaration =
            tokens.set.declarations.get(original).is_some_and(|declarations| !declarations.has_several_values);
        let is_dynamic =
            self.list_overrides().any(|overrides| overrides.is_dynamic(original) || overrides.is_dynamic(replacement));
        let has_same_themes = tokens
            .get_token(original)
            .zip(tokens.get_token(replacement))
            .is_some_and(|(old, new)| !new.themes.is_empty() && old.themes == new.themes);
        is_alias && has_one_declaration && has_same_themes && !is_dynamic && self.is_variable_defined(replacement)
    }

    fn list_overrides(&self) -> impl Iterator<Item = &Overrides> {
        [&*self.styles.application_overrides, &self.styles.loaded_overrides].into_iter().chain(self.file_overrides)
    }

    fn get_emission(&self, name: &str) -> Option<Emission> {
        self.styles.tokens.set.declarations.get(name)?.emission
    }

    /// Whether `var(name)` has a value on every element of the document.
    fn is_variable_defined(&self, name: &str) -> bool {
        let tailwind = &self.styles.tailwind;
        match self.get_emission(name) {
            Some(Emission::Always) => true,
            Some(Emission::WhenUsed) => !tailwind.has_import_options,
            Some(Emission::UtilityOnly) | None => false,
        }
    }

    /// Whether any theme, class, script or stylesheet of the design system or the application gives `token` a second value.
    fn is_overridden(&self, token: &Token) -> bool {
        let has_several_values = |tokens: &TokenMatcher| {
            tokens.set.declarations.get(&token.name).is_some_and(|declarations| declarations.has_several_values)
                || tokens.get_token(&token.name).is_some_and(|token| !token.themes.is_empty())
        };
        if let Some(variable) = &token.notes.variable
            && (self.styles.tokens.set.declarations.contains_key(variable)
                || self.list_overrides().any(|overrides| overrides.is_dynamic(variable)))
        {
            return true;
        }
        has_several_values(self.design_system)
            || has_several_values(&self.styles.tokens)
            || self.list_overrides().any(|overrides| overrides.is_dynamic(&token.name))
    }

    /// The document's token `name`, if it and every token that it refers to have one value.
    fn find_constant_token(&self, name: &str) -> Option<&Token> {
        let token = self.styles.tokens.get_token(name)?;
        let mut stack = vec![token];
        for _ in 0..MAX_ALIAS_STEPS {
            let Some(current) = stack.pop() else { return Some(token) };
            if self.is_overridden(current) {
                return None;
            }
            for alias in list_aliases(&current.value) {
                let target = self.styles.tokens.get_token(&alias)?;
                (!alias.starts_with("--") || self.is_variable_defined(&alias)).then_some(())?;
                stack.push(target);
            }
        }
        None
    }

    /// `value` with each `var()` replaced by its constant value.
    fn resolve_value(&self, value: &str) -> Option<String> {
        let mut resolved = value.to_owned();
        for range in css::find_var_references(value) {
            let name = value[range.clone()].replace('\\', "");
            let token = self.find_constant_token(&name).filter(|_| self.is_variable_defined(&name))?;
            resolved = resolved.replace(&format!("var({})", &value[range]), &token.resolved);
        }
        (!resolved.contains("var(")).then_some(resolved)
    }

    /// The value of the class that `utility` forms with the token `name`.
    fn resolve_class(&self, name: &str, utility: &str, is_merged: bool) -> Option<String> {
        let (token, tailwind) = (self.find_constant_token(name)?, &self.styles.tailwind);
        let key = find_class_key(token, utility)?;
        let is_compiled = match token.notes.format {
            TokenFormat::TailwindConfig => tailwind.reads_configuration && !tailwind.has_utility_scales,
            _ => self.get_emission(name).is_some(),
        };
        // tailwind-merge takes any key for a color, and keeps a class with an unknown key beside the conflicting class.
        let is_mergeable = token.category == Category::Colors
            || key.parse::<f32>().is_ok()
            || SIZE_KEYS.contains(&key.trim_start_matches(char::is_numeric));
        (is_compiled && (!is_merged || is_mergeable) && !self.is_class_redefined(token, utility, key))
            .then(|| token.resolved.clone())
    }

    /// Whether another theme scale or a stylesheet also defines the class `utility-key`.
    fn is_class_redefined(&self, token: &Token, utility: &str, key: &str) -> bool {
        let suffixes = [format!("-{key}"), format!(".{key}")];
        let is_conflicting = |other: &Token| {
            let is_theme_entry = other.notes.format == TokenFormat::TailwindConfig
                || self.get_emission(&other.name) != Some(Emission::Always);
            other.name != token.name
                && suffixes.iter().any(|suffix| other.name.ends_with(suffix))
                && is_theme_entry
                && may_conflict_with_utility(&other.name)
        };
        let definitions =
            [format!(".{utility}-{key}"), format!("@utility {utility}-{key}"), format!("@utility {utility}-*")];
        let mut stylesheets = self.list_overrides().flat_map(|overrides| &overrides.stylesheets);
        self.styles.tokens.set.tokens.iter().any(is_conflicting)
            || stylesheets
                .any(|text| definitions.iter().any(|definition| storybook_syntax::contains_substring(text, definition)))
    }
}
