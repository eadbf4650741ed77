//! The snapshot that HTTP callers read. It is built in the background and replaced atomically, so a call never waits
//! for the Storybook and never sees a path on the server.

use std::sync::{Arc, Mutex, Weak};

use storybook_catalog::Catalog;
use storybook_io::{Http, boxed, lock_ignoring_poison};
use storybook_model::error::{ErrorCode, Result};

use super::{Engine, Generation, LogEvent};
use crate::tools::{Document, DocumentKind};

const RECHECK_MS: u64 = 1000;
const MAX_RETRY_MS: u64 = 10_000;
/// A build with new load errors may be partially deployed, so the previous snapshot is served for this long.
const PARTIAL_DEPLOY_GRACE_MS: u64 = 60_000;

pub struct PublishedSnapshot {
    catalog: Arc<Catalog>,
    /// The catalog from which the snapshot was built.
    source_catalog: Weak<Catalog>,
    load_error_count: usize,
    tokens: Arc<Document>,
    components: Arc<Document>,
}

impl PublishedSnapshot {
    pub fn get_document(&self, document_kind: DocumentKind) -> &Arc<Document> {
        match document_kind {
            DocumentKind::Tokens => &self.tokens,
            DocumentKind::Components => &self.components,
        }
    }
}

#[derive(Default)]
struct StoreState {
    published: Option<Arc<PublishedSnapshot>>,
    validated_at: u64,
    /// The error message of the last reload, if it failed.
    reload_error: Option<String>,
    /// The time at which a build with new load errors was first deferred.
    deferred_at: Option<u64>,
}

pub struct SnapshotStore {
    /// The client for outgoing requests that callers trigger, restricted to the `--compare-origin` list.
    pub caller_http: Arc<Http>,
    state: Mutex<StoreState>,
    reload_lock: async_lock::Mutex<()>,
}

impl SnapshotStore {
    pub fn new(caller_http: Arc<Http>) -> Self {
        Self { caller_http, state: Mutex::default(), reload_lock: async_lock::Mutex::default() }
    }

    pub fn get_current(&self) -> Option<Arc<PublishedSnapshot>> {
        lock_ignoring_poison(&self.state).published.clone()
    }
}

impl Engine {
    /// `None` until the first load has finished.
    pub fn get_current_snapshot(&self) -> Option<Arc<PublishedSnapshot>> {
        self.snapshot_store.as_ref()?.get_current()
    }

    /// Reloads the sources if they changed. Returns the delay in milliseconds until the host should call it again.
    #[boxed]
    pub async fn reload(&self) -> u64 {
        let Some(store) = &self.snapshot_store else { return MAX_RETRY_MS };
        let _guard = store.reload_lock.lock().await;
        self.reload_locked(store).await
    }

    async fn reload_locked(&self, store: &SnapshotStore) -> u64 {
        let (io, started_at) = (&self.http.io, self.http.io.now());
        let error = match self.publish_snapshot(store, started_at).await {
            Ok(delay_ms) => {
                let mut state = lock_ignoring_poison(&store.state);
                (state.validated_at, state.reload_error, state.deferred_at) = (started_at, None, None);
                return delay_ms;
            }
            Err(error) => error.to_string(),
        };
        if lock_ignoring_poison(&store.state).reload_error.replace(error.clone()).as_ref() != Some(&error) {
            LogEvent::LoadFailed { error: &error }.log(io).await;
        }
        // The backoff is proportional to the duration of the failed attempt.
        (4 * io.now().saturating_sub(started_at)).clamp(RECHECK_MS, MAX_RETRY_MS)
    }

    /// Publishes a new snapshot if the sources changed. Returns the delay in milliseconds until the next check.
    async fn publish_snapshot(&self, store: &SnapshotStore, started_at: u64) -> Result<u64> {
        let current = store.get_current();
        let load_snapshot = self.snapshot_catalog_cache.run_with_generation(async |generation: Result<Generation>| {
            let Generation { catalog, outage, .. } = generation?;
            outage.map_or(Ok(()), |cause| Err(ErrorCode::UpstreamError.error(cause)))?;
            if current.as_ref().is_some_and(|current| current.source_catalog.ptr_eq(&Arc::downgrade(&catalog))) {
                return Ok(None);
            }
            Ok(Some((catalog.build_snapshot().await?, catalog)))
        });
        let Some((snapshot, source_catalog)) = load_snapshot.await? else { return Ok(RECHECK_MS) };
        let (io, load_error_count) = (&self.http.io, snapshot.load_errors().count());
        let is_build = source_catalog.readers().iter().any(|reader| !reader.get_file_cache().is_empty());
        if is_build
            && current.is_some_and(|current| load_error_count > current.load_error_count)
            && started_at
                < *lock_ignoring_poison(&store.state).deferred_at.get_or_insert(started_at) + PARTIAL_DEPLOY_GRACE_MS
        {
            self.snapshot_catalog_cache.invalidate(&source_catalog).await;
            return Err(snapshot.build_incomplete_error());
        }
        let (delay_ms, source_catalog) = (
            if source_catalog.has_transient_failure() { MAX_RETRY_MS } else { RECHECK_MS },
            Arc::downgrade(&source_catalog),
        );
        let catalog = Arc::new(Catalog::new(io.clone(), snapshot.into_readers(None), None));
        let tokens = Arc::new(DocumentKind::Tokens.build_document(&catalog).await?);
        let components = Arc::new(DocumentKind::Components.build_document(&catalog).await?);
        let ms = io.now().saturating_sub(started_at);
        let log_event =
            LogEvent::Loaded { components: components.count, tokens: tokens.count, problems: load_error_count, ms };
        lock_ignoring_poison(&store.state).published =
            Some(Arc::new(PublishedSnapshot { catalog, source_catalog, load_error_count, tokens, components }));
        log_event.log(io).await;
        Ok(delay_ms)
    }

    /// Waits only if the first load has not finished. The cause of a failed load is logged and not returned to callers.
    pub async fn get_published_snapshot(&self, store: &SnapshotStore) -> Result<Arc<PublishedSnapshot>> {
        if store.get_current().is_none() {
            let _guard = store.reload_lock.lock().await;
            if store.get_current().is_none() && lock_ignoring_poison(&store.state).reload_error.is_none() {
                Box::pin(self.reload_locked(store)).await;
            }
        }
        let build_load_error = || {
            ErrorCode::UpstreamError
                .error("the server could not read the design system. See the server log for the cause")
        };
        store.get_current().ok_or_else(build_load_error)
    }

    pub async fn get_published_generation(&self, store: &SnapshotStore) -> Result<Generation> {
        let (published, state) = (self.get_published_snapshot(store).await?, lock_ignoring_poison(&store.state));
        let catalog = published.catalog.clone();
        let outage =
            state.reload_error.as_ref().map(|_| "the server could not read the design system again".to_owned());
        Ok(Generation { catalog, outage, validated_at: state.validated_at })
    }
}
