//! Finds the phrases of a task that ask for an icon.

use indexmap::IndexSet;

use super::ranking::has_meaning;
use crate::search::split_into_stems;

/// Actions and controls that usually have an icon. Another word needs "icon" after it.
const IMPLICIT_PHRASES: &str = "add attach bell bookmark close copy delete download edit export favorite favourite filter \
    hamburger kebab logout pause play print refresh remove search send share trash undo upload log_out sign_out row_menu \
    row_action action_menu overflow_menu kebab_menu more_option three_dot";
const MAX_PHRASE_WORDS: usize = 3;
/// The greatest distance from a phrase to "icon", as in "check and cross icons".
const MAX_ICON_DISTANCE: usize = 3;

fn join_stems(words: &[&str]) -> String {
    split_into_stems(&words.join(" ")).concat()
}

/// The longest phrase with a meaning takes its words, so "call to action" is not about a telephone.
pub fn list_icon_phrases(task: &str) -> IndexSet<String> {
    let implicit_stems: Vec<String> = IMPLICIT_PHRASES.split(' ').map(|phrase| join_stems(&[phrase])).collect();
    let mut phrases = IndexSet::new();
    for clause in task.split([',', '.', ';', ':']) {
        let words: Vec<&str> = clause.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let mut rest = &words[..];
        while !rest.is_empty() {
            let mut lengths = (1..=MAX_PHRASE_WORDS.min(rest.len())).rev();
            let length = lengths.find(|length| has_meaning(&join_stems(&rest[..*length])));
            let (phrase, following) = rest.split_at(length.unwrap_or(1));
            let precedes_icon = following.iter().take(MAX_ICON_DISTANCE).any(|word| join_stems(&[word]) == "icon");
            if length.is_some() && (precedes_icon || implicit_stems.contains(&join_stems(phrase))) {
                phrases.insert(phrase.join(" "));
            }
            rest = following;
        }
    }
    phrases
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_actions_and_the_words_before_icon() {
        let task = "A page of invoices with a call-to-action, a row menu to delete one, and check and lock icons";
        assert_eq!(Vec::from_iter(list_icon_phrases(task)), ["row menu", "delete", "check", "lock"]);
    }
}
