//! Evaluates the exports that the checked files use. Files that are checked concurrently share one evaluation.

use std::sync::{Arc, Mutex};

use futures::channel::oneshot;
use storybook_catalog::Catalog;
use storybook_frameworks::{ExportAnswer, ExportQuery, QueryKey};
use storybook_io::{boxed, lock_ignoring_poison};
use storybook_model::LoadError;
use storybook_model::error::{ErrorCode, Result};

use super::answer_cache::AnswerCache;

type Answers = Vec<Vec<ExportAnswer>>;
type Request = (Vec<ExportQuery>, oneshot::Sender<Result<Answers>>);

pub struct ExportEvaluator {
    catalog: Arc<Catalog>,
    cache: AnswerCache,
    /// The requests that wait for the next batch.
    queue: Mutex<Vec<Request>>,
    /// Held while a batch is evaluated.
    batch_lock: async_lock::Mutex<()>,
    load_errors: Mutex<indexmap::IndexSet<LoadError>>,
}

impl ExportEvaluator {
    pub fn new(catalog: Arc<Catalog>) -> Self {
        let (cache, queue, batch_lock, load_errors) = Default::default();
        Self { catalog, cache, queue, batch_lock, load_errors }
    }

    /// The errors of the files that the queries so far have needed.
    pub fn get_load_errors(&self) -> Vec<LoadError> {
        lock_ignoring_poison(&self.load_errors).iter().cloned().collect()
    }

    /// Returns the answers to each of `queries`.
    #[boxed]
    pub async fn answer_queries(&self, queries: Vec<ExportQuery>) -> Result<Answers> {
        let (mut answers, mut missing_keys, mut missing_queries) = (Vec::new(), Vec::new(), Vec::new());
        for (index, query) in queries.into_iter().enumerate() {
            let key = QueryKey::new(&query);
            let cached_answers = key.as_ref().and_then(|key| self.cache.get_answers(key));
            if cached_answers.is_none() {
                missing_keys.push((index, key));
                missing_queries.push(query);
            }
            answers.push(cached_answers.unwrap_or_default());
        }
        for ((index, key), new_answers) in missing_keys.into_iter().zip(self.evaluate_queries(missing_queries).await?) {
            if let Some(key) = key {
                self.cache.store_answers(key, &new_answers);
            }
            answers[index] = new_answers;
        }
        Ok(answers)
    }

    async fn evaluate_queries(&self, queries: Vec<ExportQuery>) -> Result<Answers> {
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        let (sender, mut receiver) = oneshot::channel();
        lock_ignoring_poison(&self.queue).push((queries, sender));
        let _guard = self.batch_lock.lock().await;
        if let Ok(Some(answers)) = receiver.try_recv() {
            return answers;
        }
        self.evaluate_batch().await;
        receiver.await.map_err(|_| ErrorCode::InvalidResponse.error("the evaluation of types was cancelled"))?
    }

    async fn evaluate_batch(&self) {
        let (mut queries, mut senders) = (Vec::new(), Vec::new());
        for (request, sender) in std::mem::take(&mut *lock_ignoring_poison(&self.queue)) {
            senders.push((request.len(), sender));
            queries.extend(request);
        }
        let mut answers = self.catalog.answer_export_queries(&queries).await.map(|(answers, load_errors)| {
            lock_ignoring_poison(&self.load_errors).extend(load_errors);
            answers.into_iter()
        });
        for (query_count, sender) in senders {
            let result =
                answers.as_mut().map(|answers| answers.take(query_count).collect()).map_err(|error| error.clone());
            // The receiver is gone only if its check was cancelled.
            drop(sender.send(result));
        }
    }
}
