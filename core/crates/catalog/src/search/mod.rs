//! Multi-field BM25 search, with query expansion by synonyms and spelling corrections.

mod synonyms;
mod tokenizer;

use std::collections::{BTreeSet, HashMap, HashSet};

use bm25::{Embedder, EmbedderBuilder, Scorer};
use storybook_model::{SearchHit, SortExt};

pub use self::tokenizer::split_into_stems;
use self::tokenizer::{WhitespaceTokenizer, compute_signature, extract_terms, stem_word, tokenize_text};

/// Weights of the `name`, `summary`, `keywords` and `hit.text` fields.
const FIELD_WEIGHTS: [f32; 4] = [3.0, 1.2, 0.8, 0.5];
/// Score multiplier for a document whose `label` has the same words as the query.
const EXACT_WEIGHT: f32 = 4.0;
const TYPO_WEIGHT: f32 = 0.8;
/// Score multiplier for components, which most design system queries are looking for.
const COMPONENT_WEIGHT: f32 = 1.15;
/// Score multiplier for each additional hit with the same title, so that one component does not fill the results.
const REPEAT_WEIGHT: f32 = 0.4;
const MAX_QUERY_TERMS: usize = 48;

#[derive(Default)]
pub struct Document {
    pub title: String,
    pub name: String,
    pub summary: String,
    pub keywords: String,
    /// The text that a query must match to count as an exact match.
    pub label: String,
    pub is_component: bool,
    pub hit: SearchHit,
}

struct Field {
    embedder: Embedder<u32, WhitespaceTokenizer>,
    scorer: Scorer<usize>,
}

impl Field {
    /// Indexes one text per document. `stem_cache` maps each word seen so far to its stem.
    fn new<'a>(texts: impl Iterator<Item = &'a str>, stem_cache: &mut HashMap<String, String>) -> Self {
        let mut terms_by_document: Vec<(usize, Vec<String>)> = Vec::new();
        for (index, text) in texts.enumerate() {
            let get_stem = |word| stem_cache.entry(word).or_insert_with_key(|word| stem_word(word)).clone();
            let terms: Vec<String> = tokenize_text(text).into_iter().map(get_stem).collect();
            if !terms.is_empty() {
                terms_by_document.push((index, terms));
            }
        }
        let term_count: usize = terms_by_document.iter().map(|(_, terms)| terms.len()).sum();
        let mean_length = term_count as f32 / terms_by_document.len().max(1) as f32;
        let embedder = EmbedderBuilder::<u32, WhitespaceTokenizer>::with_avgdl(mean_length.max(1.0)).build();
        let mut scorer = Scorer::new();
        for (index, terms) in terms_by_document {
            scorer.upsert(&index, embedder.embed(&terms.join(" ")));
        }
        Self { embedder, scorer }
    }
}

pub struct Index {
    documents: Vec<Document>,
    fields: [Field; 4],
    /// Every indexed word, before stemming.
    vocabulary: BTreeSet<String>,
    stems: HashSet<String>,
    signatures: Vec<Vec<String>>,
}

impl Index {
    pub fn new(documents: Vec<Document>) -> Self {
        let mut stem_cache = HashMap::new();
        let getters: [fn(&Document) -> &str; 4] = [|d| &d.name, |d| &d.summary, |d| &d.keywords, |d| &d.hit.text];
        let fields = getters.map(|get_text| Field::new(documents.iter().map(get_text), &mut stem_cache));
        let signatures = documents.iter().map(|document| compute_signature(&document.label)).collect();
        let (vocabulary, stems) = stem_cache.into_iter().unzip();
        Self { documents, fields, vocabulary, stems, signatures }
    }

    /// Returns the known words closest to `word` by edit distance. A word that starts with `word` has distance 1.
    fn find_corrections(&self, word: &str) -> Vec<&str> {
        let max_distance = if word.len() > 6 { 2 } else { 1 };
        let known_words = self.vocabulary.iter().map(String::as_str).chain(synonyms::list_words());
        let get_distance = |candidate: &str| match candidate.len().abs_diff(word.len()) {
            _ if candidate.starts_with(word) => Some(1),
            length_difference if length_difference <= max_distance && candidate.len() > 2 => {
                Some(strsim::osa_distance(word, candidate)).filter(|d| *d <= max_distance)
            }
            _ => None,
        };
        let candidates: BTreeSet<_> =
            known_words.filter_map(|candidate| Some((get_distance(candidate)?, candidate))).collect();
        let min_distance = candidates.first().map(|(distance, _)| *distance);
        candidates
            .into_iter()
            .filter(|(distance, _)| Some(*distance) == min_distance)
            .map(|(_, candidate)| candidate)
            .take(MAX_QUERY_TERMS)
            .collect()
    }

    /// Expands one query `word` into weighted terms: its stem, its spelling corrections and their synonyms.
    fn expand_word(&self, word: &str, may_be_misspelled: bool) -> Vec<(String, f32)> {
        let term = stem_word(word);
        let is_unknown = may_be_misspelled
            && word.len() > 3
            && !self.stems.contains(&term)
            && synonyms::get_synonyms(&term).is_empty();
        let corrections = if is_unknown { self.find_corrections(word) } else { Vec::new() };
        let weighted_terms =
            corrections.into_iter().map(|correction| (stem_word(correction), TYPO_WEIGHT)).chain([(term, 1.0)]);
        let add_synonyms = |(term, weight): (String, f32)| {
            let synonym_terms = synonyms::get_synonyms(&term)
                .iter()
                .map(move |(synonym, similarity)| (synonym.clone(), weight * similarity));
            synonym_terms.chain([(term, weight)])
        };
        weighted_terms.flat_map(add_synonyms).collect()
    }

    /// Returns each matching document's score for `word`: the maximum over the expansions of `word`.
    fn score_word(&self, word: &str, may_be_misspelled: bool) -> HashMap<usize, f32> {
        let mut best_scores = HashMap::new();
        for (term, weight) in self.expand_word(word, may_be_misspelled) {
            let mut sums = HashMap::<usize, f32>::new();
            for (field, field_weight) in self.fields.iter().zip(FIELD_WEIGHTS) {
                for scored_document in field.scorer.matches(&field.embedder.embed(&term)) {
                    *sums.entry(scored_document.id).or_default() += scored_document.score * field_weight * weight;
                }
            }
            for (index, sum) in sums {
                let best_score = best_scores.entry(index).or_insert(sum);
                *best_score = sum.max(*best_score);
            }
        }
        best_scores
    }

    /// Returns up to `limit` hits among the documents that `predicate` accepts, with scores normalized to the best hit.
    pub fn search(&self, query: &str, limit: usize, predicate: impl Fn(&Document) -> bool) -> Vec<SearchHit> {
        let mut scores = vec![0.0; self.documents.len()];
        let query_words: BTreeSet<_> = tokenizer::tokenize_query(query).into_iter().take(MAX_QUERY_TERMS).collect();
        for (word, is_original_word) in &query_words {
            self.score_word(word, *is_original_word).into_iter().for_each(|(index, score)| scores[index] += score);
        }
        let query_signature = compute_signature(query);
        let weighted = self.documents.iter().zip(scores).zip(&self.signatures).map(|((document, score), signature)| {
            let kind_weight = if document.is_component { COMPONENT_WEIGHT } else { 1.0 };
            (document, score * kind_weight * if *signature == query_signature { EXACT_WEIGHT } else { 1.0 })
        });
        let mut ranked: Vec<_> = weighted.filter(|(document, score)| *score > 0.0 && predicate(document)).collect();
        ranked.stable_sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut seen = HashSet::new();
        ranked.retain(|(document, _)| seen.insert((&document.title, &document.hit.story_id, &document.hit.section_id)));
        let mut weights = HashMap::new();
        for (document, score) in &mut ranked {
            *score *= *weights.entry(&document.title).and_modify(|weight| *weight *= REPEAT_WEIGHT).or_insert(1.0);
        }
        ranked.stable_sort_by(|a, b| b.1.total_cmp(&a.1));
        let top_score = ranked.first().map_or(1.0, |(_, score)| *score);
        let build_hit = |(document, score): (&Document, f32)| SearchHit {
            score: (f64::from(score / top_score) * 1000.0).ceil() / 1000.0,
            ..document.hit.clone()
        };
        ranked.into_iter().take(limit).map(build_hit).collect()
    }
}

/// Returns `text`. If it is longer than `max_chars`, the result starts shortly before the first word that matches
/// `query`.
pub fn extract_excerpt(text: &str, query: &str, max_chars: usize) -> String {
    let (query_terms, words): (_, Vec<&str>) =
        (extract_terms(query), text.split_inclusive(char::is_whitespace).collect());
    let match_index =
        words.iter().position(|word| extract_terms(word).iter().any(|term| query_terms.contains(term))).unwrap_or(0);
    let mut length = 0;
    let preceding_words = words[..match_index].iter().rev().take_while(|word| {
        length += word.len();
        length <= max_chars / 3
    });
    let start = if text.len() > max_chars { match_index - preceding_words.count() } else { 0 };
    format!("{}{}", if start > 0 { "…" } else { "" }, words[start..].concat())
}
