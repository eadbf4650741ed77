//! Applies the classes and attributes that a library's provider sets on the element around the application.

use std::collections::{HashMap, HashSet};

use super::cascade::LoadScope;
use super::source::Definition;

/// Each string is a word of a theme's name, such as `dark` for `.dark` and `radius=large` for `[data-radius=large]`.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct RootElement {
    /// These always match, so they do not distinguish themes.
    pub conditions: Vec<String>,
    /// The theme that is the default in this application. Empty for the library's default.
    pub theme: Vec<String>,
    /// The name of the library's default theme.
    pub library_theme: String,
}

fn list_theme_words(definition: &Definition) -> impl Iterator<Item = &str> {
    let words = definition.position.theme.iter().flat_map(|theme| theme.split(' '));
    words.map(|word| word.trim_start_matches("theme-"))
}

/// The provider's element is inside the document's root, so its values override the root's.
fn set_provider_position(definition: &mut Definition, theme: Option<String>) {
    let position = &mut definition.position;
    (position.theme, position.is_tentative, position.is_body) = (theme, false, true);
}

impl RootElement {
    /// Whether `word` requires another value of an attribute that the element has.
    fn contradicts_word(&self, word: &str) -> bool {
        let Some((attribute, _)) = word.split_once('=') else { return false };
        let mut values =
            self.conditions.iter().filter(|other| other.split_once('=').is_some_and(|(name, _)| name == attribute));
        values.next().is_some_and(|condition| condition != word)
    }

    fn apply_conditions(&self, definitions: &mut Vec<(Definition, LoadScope)>) {
        definitions.retain(|(definition, _)| !list_theme_words(definition).any(|word| self.contradicts_word(word)));
        for (definition, _) in definitions {
            let (matched, remaining): (Vec<_>, Vec<_>) = list_theme_words(definition)
                .partition(|word| self.conditions.iter().any(|condition| condition == word));
            if matched.is_empty() {
                continue;
            }
            let theme = (!remaining.is_empty()).then(|| remaining.join(" "));
            let is_tentative = definition.position.is_tentative && theme.is_some();
            set_provider_position(definition, theme);
            definition.position.is_tentative = is_tentative;
        }
    }

    /// A theme's class may be on the provider's element, where it loses to a later rule of the same specificity.
    fn remove_overridden_themes(definitions: &mut Vec<(Definition, LoadScope)>) {
        let mut specificity_by_name = HashMap::<String, usize>::new();
        definitions.reverse();
        definitions.retain(|(Definition { name, position, .. }, _)| {
            if position.theme.is_some() {
                return specificity_by_name.get(name).is_none_or(|specificity| *specificity < position.specificity);
            }
            if position.is_body {
                specificity_by_name.entry(name.clone()).or_insert(position.specificity);
            }
            true
        });
        definitions.reverse();
    }

    fn select_theme(&self, definitions: &mut Vec<(Definition, LoadScope)>) {
        let is_selected = |definition: &Definition| {
            definition.position.theme.is_some()
                && list_theme_words(definition).eq(self.theme.iter().map(String::as_str))
        };
        let selected: Vec<_> =
            definitions.iter().map(|(definition, _)| definition).filter(|definition| is_selected(definition)).collect();
        let names: HashSet<&str> = selected.iter().map(|definition| definition.name.as_str()).collect();
        let mut added = Vec::new();
        for (definition, load_scope) in definitions.iter() {
            if definition.position.theme.is_none() && names.contains(definition.name.as_str()) {
                let mut replaced = definition.clone();
                (replaced.position.theme, replaced.position.is_on_root) = (Some(self.library_theme.clone()), false);
                added.push((replaced, *load_scope));
            }
        }
        for mut definition in selected.into_iter().cloned() {
            set_provider_position(&mut definition, None);
            added.push((definition, LoadScope::Global));
        }
        definitions.append(&mut added);
    }

    pub(super) fn apply_to(&self, definitions: &mut Vec<(Definition, LoadScope)>) {
        if !self.conditions.is_empty() {
            self.apply_conditions(definitions);
            Self::remove_overridden_themes(definitions);
        }
        self.select_theme(definitions);
    }
}
