//! Tokenization: splits text at camel case boundaries, removes stop words and stems.

use heck::ToKebabCase;
use rust_stemmers::{Algorithm, Stemmer};

const STOP_WORDS: &str = "a an and any are as at be by can could do does for from has have how i if in into is it its me my \
    need of on or our should so some that the their them there these this to use used using want we what when where which \
    while will with would you your";

/// Stop words for queries only. They remain indexed because they occur in names such as `ShowMore`.
const QUERY_STOP_WORDS: &str = "show display render add make create build let component user users something way";

/// Words whose stems mean something else in a UI: a `rating` is not a `rate`, and `activity` is not `active`.
const UNSTEMMED_WORDS: [&str; 10] =
    ["activity", "anchored", "editable", "heading", "paging", "pricing", "rating", "selectable", "selected", "setting"];

/// Tokenizer for text that is already a space-separated list of terms.
#[derive(Default)]
pub struct WhitespaceTokenizer;

impl bm25::Tokenizer for WhitespaceTokenizer {
    fn tokenize(&self, text: &str) -> Vec<String> {
        text.split(' ').map(str::to_owned).collect()
    }
}

fn split_words(text: &str, stop_words: &str) -> Vec<String> {
    let stop_words: std::collections::HashSet<&str> = stop_words.split(' ').collect();
    let kebab = text.to_kebab_case();
    kebab.split('-').filter(|word| !word.is_empty() && !stop_words.contains(word)).flat_map(split_cjk_bigrams).collect()
}

/// Splits a Chinese or Japanese `word` into character bigrams, since those scripts have no word separators.
fn split_cjk_bigrams(word: &str) -> Vec<String> {
    let characters: Vec<char> =
        if word.contains(|c| ('\u{3040}'..='\u{9fff}').contains(&c)) { word.chars().collect() } else { Vec::new() };
    if characters.len() > 2 { characters.windows(2).map(String::from_iter).collect() } else { vec![word.to_owned()] }
}

pub fn stem_word(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// Returns the stem of every word of `text` in order. Punctuation that ends a clause becomes an empty string.
pub fn split_into_stems(text: &str) -> Vec<String> {
    let mut stems = Vec::new();
    for (index, clause) in text.split([',', '.', ';', ':', '(', ')', '\n']).enumerate() {
        stems.extend((index > 0).then(String::new));
        for word in clause.to_kebab_case().split('-').filter(|word| !word.is_empty()) {
            let singular = word.strip_suffix('s').unwrap_or(word);
            stems.push(if UNSTEMMED_WORDS.contains(&singular) { singular.to_owned() } else { stem_word(word) });
        }
    }
    stems
}

/// If there are at most `max_word_count` words, appends each adjacent pair and the whole sequence concatenated, so that
/// `datepicker` matches `DatePicker`.
fn append_concatenations(words: Vec<String>, max_word_count: usize) -> Vec<String> {
    let is_short = words.len() <= max_word_count;
    let pairs = words.windows(2).filter(|_| is_short).map(<[String]>::concat);
    let concatenations: Vec<String> = pairs.chain((is_short && words.len() > 2).then(|| words.concat())).collect();
    [words, concatenations].concat()
}

/// Returns the unstemmed tokens of `text`.
pub fn tokenize_text(text: &str) -> Vec<String> {
    append_concatenations(split_words(text, STOP_WORDS), 4)
}

pub fn extract_terms(text: &str) -> Vec<String> {
    tokenize_text(text).iter().map(|word| stem_word(word)).collect()
}

/// Returns the unstemmed tokens of `query`, each with `true` for an original word and `false` for a concatenation.
pub fn tokenize_query(query: &str) -> Vec<(String, bool)> {
    let content_words =
        Some(split_words(query, &format!("{STOP_WORDS} {QUERY_STOP_WORDS}"))).filter(|words| !words.is_empty());
    let words = content_words.unwrap_or_else(|| split_words(query, STOP_WORDS));
    let word_count = words.len();
    append_concatenations(words, usize::MAX)
        .into_iter()
        .enumerate()
        .map(|(index, word)| (word, index < word_count))
        .collect()
}

/// Returns the sorted stems of `text`, which are equal for texts with the same words in any order.
pub fn compute_signature(text: &str) -> Vec<String> {
    let mut stems: Vec<String> = split_words(text, "").iter().map(|word| stem_word(word)).collect();
    stems.sort();
    stems
}
