//! Reuses the answer to a query for every equal element, in any file.

use std::sync::Mutex;

use rustc_hash::FxHashMap;
use storybook_frameworks::{ExportAnswer, QueryKey};
use storybook_io::lock_ignoring_poison;

const MAX_ENTRIES: usize = 10_000;

#[derive(Default)]
pub struct AnswerCache(Mutex<FxHashMap<QueryKey, Vec<ExportAnswer>>>);

impl AnswerCache {
    pub fn get_answers(&self, key: &QueryKey) -> Option<Vec<ExportAnswer>> {
        lock_ignoring_poison(&self.0).get(key).cloned()
    }

    pub fn store_answers(&self, key: QueryKey, answers: &[ExportAnswer]) {
        let mut answers_by_key = lock_ignoring_poison(&self.0);
        if answers_by_key.len() < MAX_ENTRIES && answers.iter().all(ExportAnswer::is_reusable) {
            answers_by_key.insert(key, answers.to_vec());
        }
    }
}
