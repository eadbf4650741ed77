//! What a token's name, a selector or a variant says that a value is for.

use serde::{Deserialize, Serialize};
use storybook_tokens::has_any_word;

/// The words for each state or part that a token may be reserved for.
const PURPOSE_WORDS: [&str; 10] = [
    "disabled",
    "placeholder",
    "hover hovered",
    "active pressed selected checked current",
    "focus focused",
    "visited",
    "heading title h1 h2 h3 h4 h5 h6",
    "scrollbar",
    "sidebar",
    "chart",
];

/// A set of indices into `PURPOSE_WORDS`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Purposes(u16);

impl Purposes {
    pub fn from_words(words: &[String]) -> Self {
        let indices = PURPOSE_WORDS.iter().enumerate().filter(|(_, listed)| has_any_word(words, listed));
        Self(indices.map(|(index, _)| 1 << index).sum())
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn is_subset(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }
}
