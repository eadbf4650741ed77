//! Caches file contents and directory listings, and detects changes to them.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use futures::future::join_all;
use storybook_io::{Listing, boxed, decode_text};
use storybook_model::error::{ErrorCode, Result};

use super::{Project, paths};

const MAX_FILE_BYTES: u64 = 16 << 20;

pub struct CachedFile {
    pub text: Arc<String>,
    pub fingerprint: Option<String>,
    /// A time before the read, in milliseconds since the Unix epoch.
    pub read_at: u64,
}

pub fn select_entries(listing: &Listing, names: &[&str]) -> Listing {
    let select_names = |is_listed: fn(&Listing, &str) -> bool| {
        let selected_names = names.iter().filter(|name| is_listed(listing, name)).map(|name| name.to_string());
        Vec::from_iter(BTreeSet::from_iter(selected_names))
    };
    Listing {
        real_path: listing.real_path.clone(),
        fingerprint: String::new(),
        files: select_names(Listing::has_file),
        directories: select_names(Listing::has_directory),
        symlinks: select_names(Listing::is_symlink),
    }
}

impl Project {
    #[boxed]
    pub async fn read_text(&self, path: &str) -> Result<Arc<String>> {
        self.read_text_with_limit(path, MAX_FILE_BYTES).await
    }

    pub(crate) async fn read_text_with_limit(&self, path: &str, max_bytes: u64) -> Result<Arc<String>> {
        self.trace_file(path);
        let read = async {
            let read_at = self.http.io.now();
            let (text, fingerprint) = match &self.dev_server {
                Some(server) => (self.fetch_from_dev_server(server, path).await?, None),
                None => self
                    .http
                    .io
                    .read_with_fingerprint(path, max_bytes)
                    .await
                    .map(|(bytes, fingerprint)| (decode_text(&bytes), Some(fingerprint)))?,
            };
            Ok(Arc::new(CachedFile { text: Arc::new(text), fingerprint, read_at }))
        };
        Ok(self.texts.get_or_compute(path.to_owned(), read).await?.text.clone())
    }

    /// Reads a JSON file that may contain comments and trailing commas.
    pub async fn read_json<T: serde::de::DeserializeOwned>(&self, path: &str) -> Result<T> {
        storybook_syntax::parse_json(&self.read_text(path).await?).map_err(|error| {
            let reason = if error.is_data() { "has an invalid field" } else { "is not valid JSON" };
            ErrorCode::InvalidResponse.error(format!("{} {reason}: {error}", self.display_path(path)))
        })
    }

    /// Returns `None` if `directory` does not exist or cannot be listed.
    #[boxed]
    pub async fn list_directory(&self, directory: &str) -> Option<Arc<Listing>> {
        self.trace_directory(directory, None);
        self.load_listing(directory).await
    }

    /// Like `list_directory`, with only the entries in `names`. A traced value does not depend on the other entries.
    pub(crate) async fn find_entries(&self, directory: &str, names: &[&str]) -> Option<Listing> {
        self.trace_directory(directory, Some(names));
        Some(select_entries(&*self.load_listing(directory).await?, names))
    }

    pub(crate) async fn load_listing(&self, directory: &str) -> Option<Arc<Listing>> {
        let parent_listing =
            self.listings.peek(&paths::parent(directory).to_owned()).flatten().filter(|_| !directory.is_empty());
        if self.dev_server.is_some()
            || parent_listing.is_some_and(|parent_listing| !parent_listing.has_directory(paths::file_name(directory)))
        {
            return None;
        }
        self.listings
            .get_or_compute(directory.to_owned(), async {
                self.http.io.list_directory(&format!("{directory}/")).await.ok().map(Arc::new)
            })
            .await
    }

    /// Returns `path` with the symlinks in its directory resolved, or `None` if the file does not exist.
    #[boxed]
    pub async fn find_file(&self, path: &str) -> Option<String> {
        if self.dev_server.is_some() {
            return self.read_text(path).await.ok().map(|_| path.to_owned());
        }
        let (directory, name) = (paths::parent(path), paths::file_name(path));
        self.trace_directory(directory, Some(&[name]));
        let listing = self.load_listing(directory).await?;
        listing.has_file(name).then(|| format!("{}/{name}", listing.real_path))
    }

    /// Returns the paths of the cached files and directories that have changed since they were read.
    #[boxed]
    pub async fn find_changed_paths(&self) -> Result<HashSet<String>> {
        let texts = self.texts.get_completed();
        if let Some(server) = &self.dev_server {
            let has_outage = |text: &Result<_>| text.as_ref().is_err_and(|error| error.code.is_outage());
            let failed_paths: Vec<_> =
                texts.iter().filter(|(_, text)| has_outage(text)).map(|(path, _)| path.clone()).collect();
            // The story index changes when files are added or removed, so missing files are not requested again.
            let cached = texts
                .into_iter()
                .filter_map(|(path, text)| Some((path, text.ok()?)))
                .filter(|(path, _)| !path.contains("/node_modules/"));
            let checks = cached.map(|(path, cached)| async move {
                match self.fetch_from_dev_server(server, &path).await {
                    Err(error) if error.code.is_outage() => Err(error),
                    current => Ok((current.ok().as_ref() != Some(&*cached.text)).then_some(path)),
                }
            });
            let changed_paths = join_all(checks).await.into_iter().filter_map(Result::transpose);
            return changed_paths.chain(failed_paths.into_iter().map(Ok)).collect();
        }
        let file_fingerprints =
            texts.into_iter().map(|(path, text)| (path, text.ok().and_then(|text| text.fingerprint.clone())));
        let directory_fingerprints = self
            .listings
            .get_completed()
            .into_iter()
            .map(|(path, listing)| (format!("{path}/"), listing.map(|listing| listing.fingerprint.clone())));
        let traces = self.validated_traces.get_completed().into_iter().filter_map(|(_, trace)| trace);
        let traced_fingerprints = traces.flat_map(|trace| trace.to_vec());
        let (paths, previous): (Vec<_>, Vec<_>) =
            file_fingerprints.chain(directory_fingerprints).chain(traced_fingerprints).unzip();
        let current = self.http.io.get_fingerprints(paths.clone()).await?;
        Ok(paths
            .into_iter()
            .zip(previous.into_iter().zip(current))
            .filter(|(_, (previous, current))| previous != current)
            .map(|(path, _)| path)
            .collect())
    }

    /// Takes the texts and listings that `other` has read. Both projects must be created for one command.
    pub fn adopt_files(&self, other: &Self) {
        self.texts.extend(other.texts.get_completed().into_iter().filter(|(_, text)| text.is_ok()));
        self.listings.extend(other.listings.get_completed().into_iter());
    }

    /// Returns the text of `path` if it has been read.
    pub fn get_cached_text(&self, path: &str) -> Option<Arc<String>> {
        Some(self.texts.peek(&path.to_owned())?.ok()?.text.clone())
    }

    /// Creates the next generation of the project, reusing the cached text and AST of each unchanged file.
    #[boxed]
    pub async fn create_next_generation(&self) -> Result<Self> {
        let changed = self.find_changed_paths().await?;
        let next = Self::new(self.http.clone(), self.root.clone(), self.dev_server.clone());
        next.texts.extend(
            self.texts.get_completed().into_iter().filter(|(path, text)| text.is_ok() && !changed.contains(path)),
        );
        next.sources.extend(
            self.sources.get_completed().into_iter().filter(|(path, file)| file.is_ok() && !changed.contains(path)),
        );
        Ok(next)
    }
}
