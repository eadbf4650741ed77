//! Catalog cache: detects when the cached generation is stale, and opens the next one.

use std::sync::Arc;

use futures::future::{join_all, try_join_all};
use storybook_catalog::Catalog;
use storybook_catalog::read::{self, Outage, Reader};
use storybook_io::Http;
use storybook_model::error::{ErrorCode, Result};
use storybook_settings::{Endpoints, Location, Settings};

use super::confinement::confine_to_project;
use crate::locations::NO_LOCATION_MESSAGE;

/// The interval between revalidations during an outage. Calls in between use the cached generation.
const OUTAGE_RECHECK_MS: u64 = 5000;
/// The maximum number of times that a call is restarted because of a concurrent redeploy.
const MAX_RESTARTS: usize = 3;

#[derive(Clone)]
pub struct Generation {
    pub catalog: Arc<Catalog>,
    /// The time of the last successful revalidation, in milliseconds since the Unix epoch.
    pub validated_at: u64,
    /// The error message of the last revalidation, if it failed.
    pub outage: Option<String>,
}

impl Generation {
    /// Of the sources that were opened from the disk cache during an outage, the one with the oldest data.
    fn get_offline_source(&self) -> Option<&Outage> {
        self.catalog.readers().iter().filter_map(|reader| reader.get_outage()).min_by_key(|outage| outage.validated_at)
    }

    /// During an outage, a notice with the age of this generation and the cause.
    pub fn format_staleness_notice(&self, now: u64) -> Option<String> {
        let age_seconds = now.saturating_sub(self.validated_at) / 1000;
        self.outage.as_ref().map(|cause| format!("This answer is from {age_seconds} seconds ago, because {cause}"))
    }
}

struct CacheEntry {
    generation: Generation,
    /// The time of the last failed revalidation. Meaningful only if `generation.outage` is set.
    failed_at: u64,
    is_invalidated: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FileAccess {
    Unrestricted,
    /// Only the project of each location, and installed packages.
    ProjectOnly,
}

/// Caches the current generation of the catalog.
pub struct CatalogCache {
    file_access: FileAccess,
    http: Arc<Http>,
    settings: Arc<Settings>,
    cached: async_lock::Mutex<Option<CacheEntry>>,
}

impl CatalogCache {
    pub fn new(http: &Http, settings: Arc<Settings>, file_access: FileAccess) -> Self {
        let Endpoints { list_stories, get_story, search } = &settings.endpoints;
        let base_url = settings.network.base_url.as_ref().map(read::get_base_url);
        let paths = [list_stories, get_story, search].into_iter().flatten();
        let http = Arc::new(http.with_endpoints(paths.filter_map(|path| base_url.as_ref()?.join(path).ok())));
        Self { file_access, http, settings, cached: Default::default() }
    }

    pub async fn get_current(&self) -> Result<Generation> {
        let Some(ttl_ms) = self.settings.cache_ttl_ms else { return self.open_generation(None).await };
        let mut guard = self.cached.lock().await;
        let now = self.http.io.now();
        let create_entry = |generation: Generation| CacheEntry {
            generation: match generation.get_offline_source() {
                Some(_) => generation,
                None => Generation { validated_at: now, outage: None, ..generation },
            },
            failed_at: self.http.io.now(),
            is_invalidated: false,
        };
        let cached = match &mut *guard {
            Some(cached) => cached,
            None => return Ok(guard.insert(create_entry(self.open_generation(None).await?)).generation.clone()),
        };
        // If every reader has a `recheck_ms`, lower the TTL to the smallest one; otherwise use `cache_ttl_ms`.
        let readers = cached.generation.catalog.readers();
        let intervals: Option<Vec<u64>> = readers.iter().map(|reader| reader.recheck_ms()).collect();
        let ttl_ms = intervals.into_iter().flatten().fold(ttl_ms, u64::min);
        for reader in readers.iter().filter(|reader| ttl_ms > 0 && reader.recheck_ms() == Some(0)) {
            cached.is_invalidated |= !reader.is_unchanged().await.unwrap_or(true);
        }
        let is_offline = cached.generation.get_offline_source().is_some();
        let needs_reload = cached.is_invalidated || is_offline || cached.generation.catalog.has_transient_failure();
        let needs_revalidation = match cached.generation.outage {
            Some(_) => (is_offline && cached.is_invalidated) || now >= cached.failed_at + ttl_ms.min(OUTAGE_RECHECK_MS),
            None => needs_reload || now >= cached.generation.validated_at + ttl_ms,
        };
        if needs_revalidation {
            // The generation in memory is at least as recent as one from the disk cache.
            let reject_offline = |generation: Generation| match generation.get_offline_source() {
                Some(outage) if !cached.is_invalidated => Err(outage.error.clone()),
                _ => Ok(generation),
            };
            match self.revalidate(&cached.generation, needs_reload).await.and_then(reject_offline) {
                Ok(generation) => *cached = create_entry(generation),
                Err(error) if error.code.is_outage() && !cached.is_invalidated => {
                    (cached.generation.outage, cached.failed_at) = (Some(error.message), self.http.io.now())
                }
                Err(error) => return Err(error),
            }
        }
        Ok(cached.generation.clone())
    }

    /// The notice of the generation that the last call used.
    pub async fn format_staleness_notice(&self) -> Option<String> {
        self.cached.lock().await.as_ref()?.generation.format_staleness_notice(self.http.io.now())
    }

    /// Runs `task` on one generation, and restarts it if the files that it read came from two deploys.
    pub async fn run_with_generation<T, F: Future<Output = Result<T>>>(
        &self,
        task: impl Fn(Result<Generation>) -> F,
    ) -> Result<T> {
        for _ in 0..=MAX_RESTARTS {
            let generation = self.get_current().await;
            let result = task(generation.clone()).await;
            match generation {
                Ok(generation) if self.invalidate_if_redeployed(&generation).await => {}
                _ => return result,
            }
        }
        Err(ErrorCode::UpstreamError
            .error("the Storybook kept changing while it was read. Try again when the deploy has finished"))
    }

    async fn revalidate(&self, cached: &Generation, needs_reload: bool) -> Result<Generation> {
        if !needs_reload {
            let checks = cached.catalog.readers().iter().map(|reader| reader.is_unchanged());
            if !try_join_all(checks).await?.contains(&false) {
                return Ok(cached.clone());
            }
        }
        self.open_generation(Some(cached)).await
    }

    async fn open_generation(&self, previous: Option<&Generation>) -> Result<Generation> {
        if self.settings.locations.is_empty() {
            return Err(ErrorCode::ConfigurationError.error(NO_LOCATION_MESSAGE));
        }
        let previous = previous.map_or(&[][..], |previous| previous.catalog.readers());
        let readers = self.settings.locations.iter().map(|location| self.open_location(location, previous));
        let readers = try_join_all(readers).await?.concat();
        let catalog = Arc::new(Catalog::new(self.http.io.clone(), readers, self.settings.package.clone()));
        let mut generation = Generation { catalog, validated_at: self.http.io.now(), outage: None };
        if let Some(Outage { error, validated_at }) = generation.get_offline_source().cloned() {
            (generation.outage, generation.validated_at) = (Some(error.message), validated_at);
        }
        Ok(generation)
    }

    async fn open_location(&self, location: &Location, previous: &[Arc<dyn Reader>]) -> Result<Vec<Arc<dyn Reader>>> {
        let http = match location {
            Location::Path(path) if self.file_access == FileAccess::ProjectOnly => {
                confine_to_project(&self.http, path).await
            }
            _ => self.http.clone(),
        };
        read::open_readers(&http, &self.settings, location, previous).await
    }

    async fn invalidate_if_redeployed(&self, generation: &Generation) -> bool {
        let checks = generation.catalog.readers().iter().map(|reader| reader.was_redeployed());
        if generation.outage.is_some() || !join_all(checks).await.contains(&true) {
            return false;
        }
        self.invalidate(&generation.catalog).await;
        true
    }

    /// If `catalog` is the cached one, makes the next call reload the sources.
    pub async fn invalidate(&self, catalog: &Arc<Catalog>) {
        if let Some(cached) =
            self.cached.lock().await.as_mut().filter(|cached| Arc::ptr_eq(&cached.generation.catalog, catalog))
        {
            cached.is_invalidated = true;
        }
    }
}
