//! Holds the catalog and the state that calls share, and runs tools on it.

mod archives;
mod caller;
mod catalog_cache;
mod confinement;
mod log;
mod progress;
mod snapshot_store;
mod visibility;

use std::sync::Arc;

use serde_json::Value as Json;
use storybook_io::{DiskCache, Http, Io};
use storybook_model::error::{Error, Result};
use storybook_settings::Settings;

pub use self::archives::mount_archives;
pub use self::caller::Caller;
pub use self::catalog_cache::Generation;
use self::catalog_cache::{CatalogCache, FileAccess};
pub use self::log::LogEvent;
pub use self::progress::ProgressHost;
pub use self::snapshot_store::SnapshotStore;
pub use self::visibility::DataKind;
use crate::check::SandboxedParser;
use crate::tools::{self, CheckCaches, Context, ToolSpec};

pub const SERVER_NAME: &str = "mcp-storybook";
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

const MAX_ERROR_CHARS: usize = 4000;

/// `None` if `settings` name no directory for it.
pub fn open_disk_cache(io: &Io, settings: &Settings) -> Option<DiskCache> {
    Some(DiskCache::new(io.clone(), settings.disk_cache.as_ref()?, env!("BUILD_ID")))
}

pub struct Engine {
    pub http: Arc<Http>,
    pub settings: Arc<Settings>,
    pub catalog_cache: CatalogCache,
    /// The same locations, for `export` and `serve`. File reads are confined to the project.
    pub snapshot_catalog_cache: CatalogCache,
    pub sandboxed_parser: Option<Arc<SandboxedParser>>,
    /// Set under `serve`, where callers are not the operator and are not trusted.
    pub snapshot_store: Option<SnapshotStore>,
    check_caches: Arc<CheckCaches>,
}

impl Engine {
    pub fn new(io: Io, settings: Settings) -> Self {
        let http = Arc::new(Http::new(io, settings.network.clone()));
        let settings = Arc::new(settings);
        let disk_cache = settings.cache_ttl_ms.and(open_disk_cache(&http.io, &settings)).map(Arc::new);
        Self {
            catalog_cache: CatalogCache::new(
                &http.with_disk_cache(disk_cache),
                settings.clone(),
                FileAccess::Unrestricted,
            ),
            snapshot_catalog_cache: CatalogCache::new(&http, settings.clone(), FileAccess::ProjectOnly),
            http,
            settings,
            sandboxed_parser: None,
            snapshot_store: None,
            check_caches: Arc::default(),
        }
    }

    pub fn list_available_tools<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = &'static ToolSpec> + 'a {
        let Settings { tools, without, memory_path, .. } = &*self.settings;
        tools::list_tools(*tools).iter().filter(move |tool| {
            (!tool.needs_memory || memory_path.is_some())
                && !without.iter().any(|name| name == tool.name)
                && caller.may_call_any(&[tool.name])
        })
    }

    pub async fn run_tool(&self, tool: &ToolSpec, arguments: Json) -> Result<String> {
        tool.validate_arguments(&arguments).map_err(|error| self.sanitize_error(error))?;
        let response = self.run_with_generation(|generation| self.run_on_generation(tool, &arguments, generation));
        response.await.map_err(|error| self.sanitize_error(error))
    }

    async fn run_on_generation(
        &self,
        tool: &ToolSpec,
        arguments: &Json,
        generation: Result<Generation>,
    ) -> Result<String> {
        let notice =
            generation.as_ref().ok().and_then(|generation| generation.format_staleness_notice(self.http.io.now()));
        let output = (tool.run)(&self.build_context(generation), arguments).await?;
        Ok(tools::serialize_response(output, notice.as_deref()))
    }

    fn sanitize_error(&self, Error { code, message, .. }: Error) -> Error {
        // The Figma mapping is the only file that a call reads under `serve`, and its path must not reach the caller.
        let private_path = self.settings.figma_mapping_path.as_ref().filter(|_| self.snapshot_store.is_some());
        let message = private_path.map_or(message.clone(), |path| message.replace(path, "its file"));
        code.error(tools::truncate_text(&message, MAX_ERROR_CHARS))
    }

    pub fn build_context(&self, generation: Result<Generation>) -> Context {
        Context {
            http: self.snapshot_store.as_ref().map_or(&self.http, |store| &store.caller_http).clone(),
            settings: self.settings.clone(),
            catalog: generation.map(|generation| generation.catalog),
            sandboxed_parser: self.sandboxed_parser.clone(),
            check_caches: self.check_caches.clone(),
            is_remote: self.snapshot_store.is_some(),
        }
    }

    async fn run_with_generation<T, F: Future<Output = Result<T>>>(
        &self,
        task: impl Fn(Result<Generation>) -> F,
    ) -> Result<T> {
        match &self.snapshot_store {
            Some(store) => task(self.get_published_generation(store).await).await,
            // Boxed, so that the future of an HTTP call does not include the large future that reads sources.
            None => Box::pin(self.catalog_cache.run_with_generation(task)).await,
        }
    }

    pub async fn run_with_context<T, F: Future<Output = Result<T>>>(&self, task: impl Fn(Context) -> F) -> Result<T> {
        self.run_with_generation(|generation| task(self.build_context(generation))).await
    }
}
