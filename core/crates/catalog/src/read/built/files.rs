//! Fetches and caches the files of one generation of a Storybook build, from a URL or a directory.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use futures::future::join_all;
use storybook_interpreter::Script;
use storybook_io::{Http, Memo, boxed, decode_text, redact_url};
use storybook_model::error::{Error, ErrorCode, ErrorKind, Result};
use storybook_settings::{Location, parse_http_url};
use url::Url;

use super::stored_build::{FetchedFile, Outage, StoredBuild};

/// Base URL for local files, so that links resolve as they do over HTTP and cannot escape the directory.
const DIRECTORY_BASE_URL: &str = "folder:///";

pub struct File {
    pub text: Script,
    pub(super) etag: Option<String>,
    /// False if the response has `Cache-Control: no-store`.
    pub(super) is_storable: bool,
}

/// The files of a previous generation. The next generation reuses the unchanged ones.
pub type FileCache = HashMap<Url, Arc<File>>;

/// Whether `error` means that the file does not exist. Hosts signal this with 404, 403 or an HTML fallback page.
pub fn is_missing_file(error: &Error) -> bool {
    matches!(error.code, ErrorCode::NotFound | ErrorCode::Forbidden) || error.kind == Some(ErrorKind::UnexpectedHtml)
}

/// Whether a retry may resolve `error`. Object stores respond with 403 for a missing file.
fn is_transient(error: &Error) -> bool {
    !matches!(error.code, ErrorCode::NotFound | ErrorCode::Forbidden | ErrorCode::InvalidResponse)
}

/// Whether the file name contains a content hash: `Tag-Bx1_k9Qz.js` or `main.48cd1ed3.iframe.bundle.js`.
fn has_content_hash(url: &Url) -> bool {
    let file_name = url.path().rsplit('/').next().unwrap_or_default();
    let is_hex_hash = |part: &str| part.len() >= 8 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem).as_bytes();
    let is_vite_hash = |suffix: &[u8; 9]| {
        suffix[0] == b'-' && suffix[2..].iter().any(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    };
    let has_vite_hash = url.path().contains("/assets/") && stem.last_chunk().is_some_and(is_vite_hash);
    file_name.split('.').any(is_hex_hash) || has_vite_hash
}

pub struct BuildFiles {
    pub http: Arc<Http>,
    /// The base URL, with a trailing slash.
    pub base_url: Url,
    directory: Option<String>,
    reads: Memo<Url, Result<Arc<File>>>,
    previous_files: FileCache,
    /// Set for a deployed Storybook if there is a disk cache.
    stored_build: Option<StoredBuild>,
    /// Set when a read fails with an error that a retry may resolve.
    has_transient_error: AtomicBool,
    /// The number of reads whose result a redeployment could change: unhashed files and failed reads.
    mutable_read_count: AtomicUsize,
}

/// Returns the Storybook's base URL: `input_url` without its page name, query and fragment.
pub fn get_base_url(input_url: &Url) -> Url {
    let mut base_url = input_url.clone();
    let page_names = ["index.html", "iframe.html", "index.json", "stories.json"];
    let path = input_url.path();
    let directory =
        page_names.iter().find_map(|page| path.strip_suffix(page)).filter(|rest| rest.ends_with('/')).unwrap_or(path);
    base_url.set_path(&format!("{}/", directory.trim_end_matches('/')));
    base_url.set_query(None);
    base_url.set_fragment(None);
    base_url
}

impl BuildFiles {
    pub fn new(http: Arc<Http>, location: &Location, previous_files: FileCache) -> Result<Self> {
        let (base_url, directory) = match location {
            Location::Url(url) => (get_base_url(url), None),
            Location::Path(path) => {
                let base_url = Url::parse(DIRECTORY_BASE_URL)
                    .map_err(|error| ErrorCode::ConfigurationError.error(error.to_string()))?;
                (base_url, Some(path.trim_end_matches(['/', '\\']).to_owned()))
            }
        };
        let (has_transient_error, mutable_read_count) = Default::default();
        Ok(Self {
            stored_build: StoredBuild::new(&http, &base_url).filter(|_| directory.is_none()),
            http,
            base_url,
            directory,
            reads: Memo::default(),
            previous_files,
            has_transient_error,
            mutable_read_count,
        })
    }

    /// The files of the deployment that the disk cache has, after a request failed with `error`.
    pub async fn open_offline(http: Arc<Http>, location: &Location, error: Error) -> Option<Self> {
        let mut files = Self::new(http, location, FileCache::new()).ok()?;
        files.stored_build = Some(files.stored_build?.into_offline(error).await?);
        Some(files)
    }

    pub fn get_outage(&self) -> Option<&Outage> {
        self.stored_build.as_ref()?.outage.as_ref()
    }

    /// Stores the files that were read so far, which must identify the deployment, and each file that is read later.
    pub async fn commit_deployment(&self) {
        if let Some(stored_build) = self.stored_build.as_ref().filter(|_| !self.has_transient_error()) {
            stored_build.commit_deployment(self.http.io.now()).await;
        }
    }

    /// Returns the base URL of a deployed Storybook, or `None` for a local directory.
    pub fn get_deployed_url(&self) -> Option<&Url> {
        self.directory.is_none().then_some(&self.base_url)
    }

    /// Resolves the `link` of a composed Storybook. Relative links in a local build cannot escape its directory.
    pub fn resolve_ref_location(&self, link: &str) -> Option<Location> {
        let url = self.base_url.join(link).ok()?;
        match &self.directory {
            Some(_) if url.scheme() == self.base_url.scheme() => Some(Location::Path(self.format_location(&url))),
            _ => parse_http_url("a ref", url.as_str()).ok().map(Location::Url),
        }
    }

    /// Formats `url` for messages, as a local path or a redacted URL.
    pub fn format_location(&self, url: &Url) -> String {
        match &self.directory {
            Some(directory) if url.scheme() == self.base_url.scheme() => format!("{directory}{}", url.path()),
            _ => redact_url(url),
        }
    }

    #[boxed]
    pub async fn load_path(&self, path: &str) -> Result<Arc<File>> {
        let url =
            self.base_url.join(path).map_err(|error| ErrorCode::InvalidResponse.error(format!("{path}: {error}")))?;
        self.load_file(&url).await
    }

    #[boxed]
    pub async fn load_file(&self, url: &Url) -> Result<Arc<File>> {
        let first_read = async {
            let file = match &self.stored_build {
                Some(stored_build) => Box::pin(self.load_or_fetch_file(stored_build, url)).await,
                None => self.revalidate_file(url, None).await,
            };
            self.has_transient_error.fetch_or(file.as_ref().is_err_and(is_transient), Ordering::Relaxed);
            self.mutable_read_count.fetch_add(usize::from(!has_content_hash(url) || file.is_err()), Ordering::Relaxed);
            file
        };
        self.reads.get_or_compute(url.clone(), first_read).await
    }

    /// Uses `stored_file`, which is from the disk cache, or the previous generation's file only if the server confirms
    /// it. A redeployment can change a file whose name only looks like a content hash.
    async fn revalidate_file(&self, url: &Url, stored_file: Option<&Arc<File>>) -> Result<Arc<File>> {
        self.fetch_file(url, self.previous_files.get(url).or(stored_file)).await
    }

    async fn load_or_fetch_file(&self, stored_build: &StoredBuild, url: &Url) -> Result<Arc<File>> {
        let stored = stored_build.load_file(url).await;
        let current = stored.as_ref().filter(|stored| stored_build.is_in_deployment(stored));
        match (current.map(|current| &current.file), &stored_build.outage) {
            (Some(file), Some(_)) => return file.clone(),
            (None, Some(outage)) => return Err(outage.error.clone()),
            (Some(Ok(file)), None) if has_content_hash(url) => return Ok(file.clone()),
            _ => {}
        }
        let file = self.revalidate_file(url, stored.as_ref().and_then(|stored| stored.file.as_ref().ok())).await;
        if !file.as_ref().is_err_and(is_transient) {
            stored_build.store_file(FetchedFile { url: url.clone(), file: file.clone(), stored }).await;
        }
        file
    }

    async fn fetch_file(&self, url: &Url, cached: Option<&Arc<File>>) -> Result<Arc<File>> {
        let (text, etag, is_storable) = match &self.directory {
            Some(directory) if url.scheme() == self.base_url.scheme() => {
                (self.read_local_file(directory, url).await?, None, false)
            }
            _ if !matches!(url.scheme(), "http" | "https") => {
                return Err(ErrorCode::InvalidResponse
                    .error(format!("unsupported URL scheme {}: (expected http or https)", url.scheme())));
            }
            _ => {
                let response = self.http.get(url, cached.and_then(|file| file.etag.as_deref())).await?;
                if let Some(file) = cached.filter(|_| response.status == 304) {
                    return Ok(file.clone());
                }
                let forbids_storage = |directives: &str| directives.to_ascii_lowercase().contains("no-store");
                let is_storable = !response.header("cache-control").is_some_and(forbids_storage);
                (decode_text(&response.body), response.header("etag").map(str::to_owned), is_storable)
            }
        };
        let is_html = text.trim_start().starts_with('<');
        if is_html && !url.path().ends_with(".html") {
            let message = format!("{} is an HTML page, not the requested file", self.format_location(url));
            return Err(Error { kind: Some(ErrorKind::UnexpectedHtml), ..ErrorCode::InvalidResponse.error(message) });
        }
        Ok(Arc::new(File { text: Arc::new(text), etag, is_storable }))
    }

    /// Reads `url` from `directory`. A build with a base path such as `/some/base/` links its assets under that prefix,
    /// so leading segments are dropped until a file is found.
    async fn read_local_file(&self, directory: &str, url: &Url) -> Result<String> {
        let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
        let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        let mut not_found_error = ErrorCode::NotFound.error(format!("{} does not exist", self.format_location(url)));
        if segments.iter().any(|segment| *segment == ".." || segment.contains(['\\', ':'])) {
            return Err(not_found_error);
        }
        let is_asset = path.ends_with(".js") || path.ends_with(".css");
        for skipped_count in 0..if is_asset { segments.len() } else { 1 } {
            let path = format!("{directory}/{}", segments[skipped_count..].join("/"));
            match self.http.io.read_text(&path, self.http.network.max_response_bytes).await {
                Err(error) if error.code == ErrorCode::NotFound => {
                    not_found_error = if skipped_count == 0 { error } else { not_found_error }
                }
                result => return result,
            }
        }
        Err(not_found_error)
    }

    pub fn get_file_cache(&self) -> FileCache {
        self.reads.get_completed().into_iter().filter_map(|(url, file)| Some((url, file.ok()?))).collect()
    }

    pub fn has_transient_error(&self) -> bool {
        self.has_transient_error.load(Ordering::Relaxed)
    }

    pub fn mutable_read_count(&self) -> usize {
        self.mutable_read_count.load(Ordering::Relaxed)
    }

    /// Refetches the unhashed and previously failed files that `predicate` accepts, and returns whether all are
    /// unchanged.
    pub async fn are_unchanged(&self, predicate: impl Fn(&Url) -> bool) -> Result<bool> {
        let mutable_files = self
            .reads
            .get_completed()
            .into_iter()
            .filter(|(url, file)| (!has_content_hash(url) || file.is_err()) && predicate(url));
        let checks = mutable_files.map(|(url, previous)| async move {
            match (self.fetch_file(&url, previous.as_ref().ok()).await, previous) {
                (Ok(current), Ok(previous)) => Ok(current.text == previous.text),
                (Err(current), Err(previous)) if current.code == previous.code => Ok(true),
                (Err(current), _) if current.code.is_outage() => Err(current),
                _ => Ok(false),
            }
        });
        join_all(checks).await.into_iter().try_fold(true, |all_unchanged, check| Ok(check? && all_unchanged))
    }
}
