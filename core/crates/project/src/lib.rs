//! One cached generation of a project's files, read from disk or from Vite's dev server, and its import resolution.

mod augmentations;
mod barrel;
mod bundler_aliases;
mod dependencies;
mod derived;
mod dev_server;
mod file_cache;
mod ignore;
mod link;
mod module_path;
mod package;
mod path_patterns;
mod plug_and_play;
mod resolve;
mod subpath_map;
mod tsconfig;
mod types_versions;
mod walk;
mod workspace;

use std::sync::{Arc, Mutex};

use async_lock::{OnceCell, Semaphore};
use rustc_hash::FxHashMap;
use storybook_io::{Http, Listing, Memo};
use storybook_model::LoadError;
use storybook_model::error::Result;
pub use storybook_syntax::paths;
use storybook_typescript::SourceFile;
use url::Url;

pub use self::bundler_aliases::BundlerAlias;
use self::file_cache::CachedFile;
pub use self::ignore::IgnoreRules;
pub use self::link::ProjectLinker;
pub use self::package::Package;
pub use self::plug_and_play::split_archive_path;
use self::tsconfig::PathAliases;
pub use self::walk::{DirectoryWalker, is_output_directory};

/// Queued evaluations find more of their imports already loaded, so they need fewer rounds.
const MAX_CONCURRENT_EVALUATIONS: usize = 8;

type ParseResult = Result<Arc<SourceFile>, LoadError>;

pub struct Project {
    pub http: Arc<Http>,
    /// The directory that paths in messages are relative to.
    pub root: String,
    dev_server: Option<Url>,
    /// The names in each directory of `dev_server`.
    dev_server_listings: Memo<String, Option<Arc<Vec<String>>>>,
    /// The creation time, in milliseconds since the Unix epoch. Every listing is read after it.
    created_at: u64,
    texts: Arc<Memo<String, Result<Arc<CachedFile>>>>,
    listings: Arc<Memo<String, Option<Arc<Listing>>>>,
    sources: Arc<Memo<String, ParseResult>>,
    /// Set in a view from `create_tracing_view`.
    tracer: Option<derived::Tracer>,
    /// By trace id, the fingerprints of the paths that values from the disk cache depend on. `None` for an outdated trace.
    validated_traces: Memo<String, Option<derived::Fingerprints>>,
    packages: Memo<String, Option<Arc<Package>>>,
    aliases: Memo<String, Arc<PathAliases>>,
    bundler_aliases: Mutex<Vec<BundlerAlias>>,
    workspace: OnceCell<Vec<Arc<Package>>>,
    plug_and_play: OnceCell<Option<plug_and_play::Manifest>>,
    /// Resolved imports, keyed by importing directory and then by specifier.
    resolved_imports: Mutex<FxHashMap<String, FxHashMap<String, Option<ParseResult>>>>,
    barrels: Mutex<FxHashMap<String, Arc<barrel::BarrelIndex>>>,
    augmentation_files: OnceCell<Vec<Arc<SourceFile>>>,
    evaluation_permits: Semaphore,
    load_errors: Mutex<std::collections::BTreeSet<LoadError>>,
}

impl Project {
    pub fn new(http: Arc<Http>, root: String, dev_server: Option<Url>) -> Self {
        let (texts, listings, sources, packages, aliases, workspace, resolved_imports) = Default::default();
        let evaluation_permits = Semaphore::new(MAX_CONCURRENT_EVALUATIONS);
        Self {
            created_at: http.io.now(),
            tracer: None,
            validated_traces: Memo::default(),
            http,
            root,
            dev_server,
            dev_server_listings: Memo::default(),
            texts,
            listings,
            sources,
            packages,
            aliases,
            bundler_aliases: Mutex::default(),
            workspace,
            plug_and_play: OnceCell::new(),
            resolved_imports,
            barrels: Mutex::default(),
            augmentation_files: OnceCell::new(),
            load_errors: Mutex::default(),
            evaluation_permits,
        }
    }

    pub fn has_location(&self, root: &str, dev_server: Option<&Url>) -> bool {
        self.root == root && self.dev_server.as_ref() == dev_server
    }

    /// Makes `parse_source` and imports of `path` yield `code`, which is what the file compiles to.
    pub fn set_compiled_source(&self, path: &str, code: String) {
        let file = SourceFile::parse(path.to_owned(), Arc::new(code)).map(Arc::new);
        let file = file.map_err(|error| LoadError::new(self.display_path(path), format!("syntax error: {error}")));
        self.sources.extend([(path.to_owned(), file)].into_iter());
    }

    pub fn record_load_error(&self, subject: &str, cause: &str) {
        storybook_io::lock_ignoring_poison(&self.load_errors).insert(LoadError::new(subject, cause));
        if let Some(tracer) = &self.tracer {
            tracer.parent.record_load_error(subject, cause);
        }
    }

    /// Returns the errors so far in files that file discovery and import resolution depend on.
    pub fn get_load_errors(&self) -> Vec<LoadError> {
        storybook_io::lock_ignoring_poison(&self.load_errors).iter().cloned().collect()
    }

    /// Formats `path` relative to `root`, for messages.
    pub fn display_path(&self, path: &str) -> String {
        paths::get_relative_path(&self.root, path).trim_start_matches("./").to_owned()
    }
}
