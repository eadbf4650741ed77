//! Finds the occurrences of an identifier in a script by text search, which is much faster than parsing.

use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::script::Script;

/// Building the word index costs about as much as this many linear searches.
const SEARCHES_BEFORE_INDEX: usize = 64;

#[derive(Debug)]
pub(super) struct OccurrenceIndex {
    pub script: Script,
    search_count: AtomicUsize,
    /// Byte offsets, keyed by the hash of the word.
    offsets_by_word: OnceLock<FxHashMap<u64, Vec<u32>>>,
}

impl OccurrenceIndex {
    pub fn new(script: Script) -> Self {
        Self { script, search_count: AtomicUsize::new(0), offsets_by_word: OnceLock::new() }
    }

    /// Returns the byte offsets of `name` in ascending order. Includes strings and comments; excludes property
    /// accesses.
    pub fn find_offsets(&self, name: &str) -> Vec<usize> {
        let text = self.script.as_str();
        // A bundler may emit a non-ASCII name with Unicode escapes, which only the word index decodes.
        let mut offsets: Vec<usize> = match name.is_ascii()
            && self.search_count.fetch_add(1, Ordering::Relaxed) < SEARCHES_BEFORE_INDEX
        {
            true => memchr::memmem::find_iter(text.as_bytes(), name)
                .filter(|&offset| {
                    !text[..offset].ends_with(is_word_char) && !text[offset + name.len()..].starts_with(is_word_char)
                })
                .collect(),
            false => {
                let offsets_by_word = self.offsets_by_word.get_or_init(|| build_word_index(text));
                offsets_by_word
                    .get(&FxBuildHasher.hash_one(name))
                    .into_iter()
                    .flatten()
                    .map(|&offset| offset as usize)
                    .collect()
            }
        };
        offsets.retain(|&offset| !text[..offset].ends_with('.') || text[..offset].ends_with("..."));
        offsets
    }

    /// Returns false if the occurrence of `name` at `offset` cannot be a declaration, like `Object` in
    /// `Object.keys(…)`.
    pub fn may_declare(&self, name: &str, offset: usize) -> bool {
        let before = &self.script[..offset];
        match self.script.as_bytes().get(offset + name.len()) {
            _ if !name.is_ascii() => true,
            Some(b'.' | b')') => false,
            Some(b'(') => before.trim_end().trim_end_matches('*').trim_end().ends_with("function"),
            _ => before.ends_with(|c: char| c.is_whitespace() || ",{[:*./".contains(c)),
        }
    }
}

/// A backslash starts a Unicode escape sequence in an identifier.
fn is_word_char(c: char) -> bool {
    c == '\\' || storybook_syntax::is_identifier_char(c)
}

fn build_word_index(text: &str) -> FxHashMap<u64, Vec<u32>> {
    let mut offsets_by_word = FxHashMap::<_, Vec<_>>::default();
    for word in text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()) {
        let unescaped =
            word.contains('\\').then(|| serde_json::from_str::<String>(&format!("\"{word}\"")).ok()).flatten();
        let offset = word.as_ptr().addr() - text.as_ptr().addr();
        offsets_by_word
            .entry(FxBuildHasher.hash_one(unescaped.as_deref().unwrap_or(word)))
            .or_default()
            .push(offset as u32);
    }
    offsets_by_word
}
