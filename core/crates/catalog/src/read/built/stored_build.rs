//! Keeps the files of a deployed Storybook in the disk cache, to request fewer of them and to respond offline.
//!
//! Each file is stored with the id of the deployment that it was last read in. A file is used without a request only in
//! that deployment, so that no response mixes two.

use std::sync::{Arc, Mutex, OnceLock};

use serde::{Deserialize, Serialize};
use storybook_io::{DiskCache, Http, compute_checksum, lock_ignoring_poison};
use storybook_model::error::{Error, ErrorKind, Result};
use url::Url;

use super::files::File;

/// A Storybook that could not be reached, and whose files come from the disk cache.
#[derive(Clone)]
pub struct Outage {
    pub error: Error,
    /// The time when the deployment was last seen, in milliseconds since the Unix epoch.
    pub validated_at: u64,
}

pub struct StoredFile {
    deployment_id: u64,
    /// An error if the deployment lacks the file.
    pub file: Result<Arc<File>>,
}

/// The first line of an entry. The file's text follows it.
#[derive(Serialize, Deserialize)]
struct Header {
    deployment_id: u64,
    etag: Option<String>,
    error: Option<Error>,
    is_unexpected_html: bool,
}

/// The result of a request, and what the disk cache had for its URL.
pub struct FetchedFile {
    pub url: Url,
    pub file: Result<Arc<File>>,
    pub stored: Option<StoredFile>,
}

pub struct StoredBuild {
    disk_cache: Arc<DiskCache>,
    /// The key of the deployment's entry, and the start of each file's key. It contains the credentials.
    key: String,
    deployment_id: OnceLock<u64>,
    /// The files that were fetched before `deployment_id` was set.
    pending_files: Mutex<Vec<FetchedFile>>,
    pub outage: Option<Outage>,
}

impl StoredBuild {
    /// `None` if `http` has no disk cache.
    pub fn new(http: &Http, base_url: &Url) -> Option<Self> {
        Some(Self {
            disk_cache: http.disk_cache.clone()?,
            key: format!("deployment {base_url} {}", http.format_cache_key()),
            deployment_id: OnceLock::new(),
            pending_files: Mutex::default(),
            outage: None,
        })
    }

    /// Selects the deployment that was last seen, after a request failed with `error`. `None` if there is none.
    pub async fn into_offline(self, error: Error) -> Option<Self> {
        let entry = self.disk_cache.load_text(&self.key).await?;
        let (deployment_id, validated_at) = entry.split_once(' ')?;
        let outage = Some(Outage { error, validated_at: validated_at.parse().ok()? });
        Some(Self { deployment_id: OnceLock::from(deployment_id.parse::<u64>().ok()?), outage, ..self })
    }

    pub async fn load_file(&self, url: &Url) -> Option<StoredFile> {
        let entry = self.disk_cache.load_text(&format!("{} {url}", self.key)).await?;
        let (header, text) = entry.split_once('\n')?;
        let Header { deployment_id, etag, error, is_unexpected_html } = serde_json::from_str(header).ok()?;
        let file = match error {
            Some(error) => Err(Error { kind: is_unexpected_html.then_some(ErrorKind::UnexpectedHtml), ..error }),
            None => Ok(Arc::new(File { text: Arc::new(text.to_owned()), etag, is_storable: true })),
        };
        Some(StoredFile { deployment_id, file })
    }

    pub fn is_in_deployment(&self, stored: &StoredFile) -> bool {
        self.deployment_id.get() == Some(&stored.deployment_id)
    }

    pub async fn store_file(&self, fetched: FetchedFile) {
        let Some(&deployment_id) = self.deployment_id.get() else {
            return lock_ignoring_poison(&self.pending_files).push(fetched);
        };
        let FetchedFile { url, file, stored } = fetched;
        let is_stored = stored.is_some_and(|stored| {
            self.is_in_deployment(&stored)
                && match (&stored.file, &file) {
                    (Ok(stored), Ok(file)) => stored.etag == file.etag && stored.text == file.text,
                    (Err(stored), Err(error)) => stored.message == error.message,
                    _ => false,
                }
        });
        if is_stored || file.as_ref().is_ok_and(|file| !file.is_storable) {
            return;
        }
        let (error, file) = (file.as_ref().err().cloned(), file.ok());
        let is_unexpected_html = error.as_ref().is_some_and(|error| error.kind == Some(ErrorKind::UnexpectedHtml));
        let etag = file.as_ref().and_then(|file| file.etag.clone());
        let header = serde_json::to_string(&Header { deployment_id, etag, error, is_unexpected_html });
        let entry = format!("{}\n{}", header.unwrap_or_default(), file.as_ref().map_or("", |file| &file.text));
        self.disk_cache.store_text(&format!("{} {url}", self.key), &entry).await;
    }

    /// Records that at the time `now`, the current deployment is the one that has the files which were fetched so far.
    pub async fn commit_deployment(&self, now: u64) {
        let files = std::mem::take(&mut *lock_ignoring_poison(&self.pending_files));
        let hash_file = |FetchedFile { url, file, .. }: &FetchedFile| {
            compute_checksum([url.as_str(), file.as_ref().map_or("", |file| &file.text)])
        };
        let deployment_id = *self.deployment_id.get_or_init(|| files.iter().map(hash_file).fold(0, u64::wrapping_add));
        for file in files {
            self.store_file(file).await;
        }
        self.disk_cache.store_text(&self.key, &format!("{deployment_id} {now}")).await;
    }
}
