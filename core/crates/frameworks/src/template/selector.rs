//! Parses and matches the selector of an Angular component or directive.

use crate::{AttributeForm, AttributeKind, Element};

/// One item of a selector list, such as `button[acmeButton]:not([disabled])`.
#[derive(Clone, Default)]
pub struct Selector {
    pub tag: Option<String>,
    /// Each name with the value that it must have. A class is the attribute `class` with that class as its value.
    attributes: Vec<(String, Option<String>)>,
    negations: Vec<Selector>,
}

impl Selector {
    pub fn parse_list(text: &str) -> Vec<Self> {
        let parse_item = |item: &str| {
            let mut parts = item.split(":not(");
            let (mut positive, mut negations) = (parts.next().unwrap_or_default().to_owned(), Vec::new());
            for (negation, rest) in parts.filter_map(|part| part.split_once(')')) {
                negations.push(Self::parse_compound(negation));
                positive.push_str(rest);
            }
            Self { negations, ..Self::parse_compound(&positive) }
        };
        let selectors = text.split(',').map(parse_item);
        selectors.filter(|selector| selector.tag.is_some() || !selector.attributes.is_empty()).collect()
    }

    fn parse_compound(text: &str) -> Self {
        let mut parts = text.trim().split('[');
        let mut names = parts.next().unwrap_or_default().split('.');
        let tag = names.next().filter(|tag| !tag.is_empty()).map(str::to_owned);
        let classes = names.map(|class| ("class".to_owned(), Some(class.to_owned())));
        let attributes = parts.filter_map(|part| part.split(']').next()).map(|test| match test.split_once('=') {
            Some((name, value)) => (name.to_owned(), Some(value.trim_matches(['"', '\'']).to_owned())),
            None => (test.to_owned(), None),
        });
        Self { tag, attributes: classes.chain(attributes).collect(), negations: Vec::new() }
    }

    pub fn list_attribute_names(&self) -> impl Iterator<Item = &str> {
        self.attributes.iter().map(|(name, _)| name.as_str())
    }

    pub fn matches(&self, element: &Element) -> bool {
        let has_attribute = |(name, expected): &(String, Option<String>)| {
            let mut attributes = element.attributes.iter().filter(|attribute| attribute.name == *name);
            attributes.any(|attribute| match (attribute.get_form(), expected) {
                (AttributeForm::DomAttribute, _) => false,
                (_, None) => attribute.kind != AttributeKind::Slot,
                (AttributeForm::Text, Some(expected)) => attribute.values.literals.iter().any(|value| {
                    value == expected || value.as_str().is_some_and(|text| text.split(' ').any(|word| word == expected))
                }),
                _ => false,
            })
        };
        self.tag.as_ref().is_none_or(|tag| *tag == element.name)
            && self.attributes.iter().all(has_attribute)
            && !self.negations.iter().any(|negation| negation.matches(element))
    }
}
