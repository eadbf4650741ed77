//! Gives a default to the tokens that only named themes define, from the theme that an application selects.

use std::collections::HashSet;

use super::cascade::Styles;

impl Styles {
    /// Copies the definitions of the theme `name` to the default, and those of `name dark` to `dark`, for each token that
    /// has no default.
    pub fn set_default_theme(&mut self, name: &str) {
        let definitions = self.definitions.iter().map(|(definition, _)| definition);
        let defaults = definitions.filter(|definition| definition.position.theme.is_none());
        let names_with_default: HashSet<&str> = defaults.map(|definition| definition.name.as_str()).collect();
        let mut added = Vec::new();
        for (definition, load_scope) in &self.definitions {
            let words = definition.position.theme.iter().flat_map(|theme| theme.split(' '));
            let (selected, remaining): (Vec<_>, Vec<_>) = words.partition(|word| *word == name);
            if !selected.is_empty() && !names_with_default.contains(definition.name.as_str()) {
                let mut copy = definition.clone();
                copy.position.theme = (!remaining.is_empty()).then(|| remaining.join(" "));
                added.push((copy, *load_scope));
            }
        }
        self.definitions.append(&mut added);
    }
}
