//! Finds the valid class that an invalid one was most likely meant to be.

use std::collections::BTreeSet;

use storybook_model::find_nearest_name;

use super::syntax::{list_root_splits, split_modifier};
use super::{ClassCompiler, ClassParts, ClassVerdict};

const MAX_CORRECTED_BYTES: usize = 200;
const INSERTED_CHARACTERS: &str = "abcdefghijklmnopqrstuvwxyz-";
/// Words that other tools use, and Tailwind's word for each.
const SYNONYMS: [(&str, &str); 12] = [
    ("column", "col"),
    ("columns", "cols"),
    ("grey", "gray"),
    ("md", "base"),
    ("regular", "normal"),
    ("align", "items"),
    ("padding", "p"),
    ("margin", "m"),
    ("width", "w"),
    ("height", "h"),
    ("background", "bg"),
    ("text", "font"),
];

/// Lists the results of one transposition, insertion, deletion or substitution in `name`, outside brackets.
fn list_single_edits(name: &str) -> impl Iterator<Item = String> {
    let end = if name.is_ascii() { name.find(['[', '(']).unwrap_or(name.len()) } else { 0 };
    let splice =
        move |start: usize, removed: usize, text: &str| [&name[..start], text, &name[start + removed..]].concat();
    let list_characters = || INSERTED_CHARACTERS.split_inclusive(|_| true);
    let transpositions =
        (1..end).map(move |index| splice(index - 1, 2, &[&name[index..=index], &name[index - 1..index]].concat()));
    let insertions = (0..=end).flat_map(move |index| list_characters().map(move |text| splice(index, 0, text)));
    let deletions = (0..end).map(move |index| splice(index, 1, ""));
    let letter_indices = (0..end).filter(move |index| !name.as_bytes()[*index].is_ascii_digit());
    let substitutions = letter_indices.flat_map(move |index| list_characters().map(move |text| splice(index, 1, text)));
    transpositions.chain(insertions).chain(deletions).chain(substitutions).filter(|edited| !edited.starts_with("--"))
}

fn list_synonym_edits(name: &str) -> impl Iterator<Item = String> {
    SYNONYMS.iter().map(move |(synonym, word)| {
        name.split('-').map(|other| if other == *synonym { word } else { other }).collect::<Vec<_>>().join("-")
    })
}

/// The key that has the most of the words of `key` in common with it, and then the fewest other words.
fn find_key_with_shared_words<'a>(key: &str, keys: &'a BTreeSet<String>) -> Option<&'a str> {
    let is_shared = |word: &&str| word.parse::<f32>().is_err() && key.split('-').any(|other| other == *word);
    let number = key.rsplit('-').next().and_then(|word| word.parse::<u32>().ok());
    let rate_key = |other: &'a String| {
        let shared_count = other.split('-').filter(is_shared).count();
        let other_number = other.rsplit('-').next().and_then(|word| word.parse::<u32>().ok());
        let distance = number.zip(other_number).map_or(u32::MAX, |(left, right)| left.abs_diff(right));
        let has_other_start = key.split('-').next() != other.split('-').next();
        let rank =
            (std::cmp::Reverse(shared_count), other.split('-').count() - shared_count, has_other_start, distance);
        (shared_count > 0).then_some((rank, other.as_str()))
    };
    keys.iter().filter_map(rate_key).min().map(|(_, key)| key)
}

/// The numeric key that is nearest to the number `key`.
fn find_nearest_number<'a>(key: &str, keys: &'a BTreeSet<String>) -> Option<&'a str> {
    let number: f32 = key.parse().ok()?;
    let distances = keys.iter().filter_map(|other| Some(((other.parse::<f32>().ok()? - number).abs(), other.as_str())));
    distances.min_by(|left, right| left.0.total_cmp(&right.0)).map(|(_, key)| key)
}

impl ClassCompiler {
    fn list_root_keys(&self, root: &str) -> BTreeSet<String> {
        let values = self.list_utilities(root).flat_map(|utility| &utility.values);
        let list_keys = |value: &str| match value.strip_prefix("--") {
            Some(scale) => self.theme.list_keys(scale),
            None => Vec::from_iter(value.starts_with(char::is_alphanumeric).then(|| value.to_owned())),
        };
        values
            .flat_map(|value| list_keys(value))
            .filter(|key| !key.contains("--") && !key.ends_with("DEFAULT"))
            .collect()
    }

    /// `utility` with its key replaced by the one that `select_key` finds among the keys of its root.
    fn replace_key(
        &self,
        utility: &str,
        select_key: for<'a> fn(&str, &'a BTreeSet<String>) -> Option<&'a str>,
    ) -> Option<String> {
        let (base, _) = split_modifier(utility);
        let unprefixed = self.strip_utility_prefix(base)?.1;
        let (root, key) =
            list_root_splits(unprefixed).skip(1).find(|(root, _)| self.list_utilities(root).next().is_some())?;
        let keys = self.list_root_keys(root);
        Some([&base[..base.len() - key.len()], select_key(key, &keys)?, &utility[base.len()..]].concat())
    }

    fn correct_utility(&self, utility: &str, allows_distant_key: bool) -> Option<String> {
        let is_valid = |utility: &String| self.check_utility(utility) == ClassVerdict::Valid;
        let has_number = utility.ends_with(|c: char| c.is_ascii_digit());
        let find_number = || self.replace_key(utility, find_nearest_number).filter(|_| has_number);
        // A wrong number is not a typo: `red-550` is near `red-500`, not `red-50`.
        let keeps_digits = |edited: &String| {
            let count_digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
            count_digits(edited) == count_digits(utility)
        };
        let mut edits = std::iter::once(utility.to_owned())
            .chain(list_synonym_edits(utility))
            .chain(list_single_edits(utility).filter(keeps_digits));
        edits.find(is_valid).or_else(|| {
            let find_typo = || {
                self.replace_key(utility, |key, keys| {
                    find_nearest_name(key, keys.iter().map(String::as_str).filter(|_| !key.contains(char::is_numeric)))
                })
            };
            let add_prefix = || self.theme.is_version_3.then(|| format!("{}{utility}", self.prefix));
            let remove_modifier = || Some(split_modifier(utility).0.to_owned());
            let find_similar = || self.replace_key(utility, find_key_with_shared_words);
            let finders: [&dyn Fn() -> Option<String>; _] =
                [&add_prefix, &remove_modifier, &find_number, &find_typo, &find_similar];
            finders.iter().filter(|_| allows_distant_key).find_map(|find| find().filter(is_valid))
        })
    }

    /// A valid class that differs from `class` by a typo in each part, or, if `allows_distant_key`, by a similar key.
    pub fn find_nearest_class(&self, class: &str, allows_distant_key: bool) -> Option<String> {
        if class.len() > MAX_CORRECTED_BYTES {
            return None;
        }
        let parts = ClassParts::parse(class);
        let prefix = self.get_variant_prefix();
        let correct_variant = |variant: &str| {
            let mut edits = std::iter::once(variant.to_owned()).chain(list_single_edits(variant));
            edits.find(|variant| self.check_variant(variant, 0) == ClassVerdict::Valid)
        };
        let mut segments = Vec::from_iter(prefix.map(str::to_owned));
        for variant in parts.variants.iter().filter(|variant| Some(**variant) != prefix) {
            segments.push(correct_variant(variant)?);
        }
        let utility = self.correct_utility(parts.utility, allows_distant_key)?;
        let is_important = parts.has_trailing_important || class[..parts.utility_offset].ends_with('!');
        segments.push(match is_important {
            true if parts.has_trailing_important && !self.theme.is_version_3 => format!("{utility}!"),
            true => format!("!{utility}"),
            false => utility,
        });
        Some(segments.join(":"))
    }
}
