//! Serves the files of the zip archives in which Yarn's Plug'n'Play keeps packages, as if they were directories.

use std::sync::{Arc, Mutex};

use async_lock::OnceCell;
use futures::future::BoxFuture;
use indexmap::IndexMap;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};
use storybook_io::{Effect, Failure, Host, Io, Job, Listing, Outcome, Sandbox, lock_ignoring_poison};
use storybook_project::{paths, split_archive_path};
use storybook_settings::SandboxLimits;

const MAX_ARCHIVE_BYTES: u64 = 512 << 20;
/// Beyond this total size, the archives that were used least recently are closed.
const MAX_OPEN_BYTES: usize = 128 << 20;

struct Archive {
    /// The absolute path of the archive.
    path: String,
    /// The archive's fingerprint, which is also that of each entry.
    fingerprint: String,
    byte_count: usize,
    zip: ZipSliceArchive<Vec<u8>>,
    /// By the path in the archive.
    files: IndexMap<String, (ZipArchiveEntryWayfinder, CompressionMethod)>,
    directories: IndexMap<String, DirectoryEntries>,
}

#[derive(Default)]
struct DirectoryEntries {
    files: Vec<String>,
    directories: Vec<String>,
}

fn to_failure(error: impl std::fmt::Display) -> Failure {
    Failure::Other(format!("the package's archive is corrupt: {error}"))
}

fn get_parent_entry(entry_path: &str) -> &str {
    entry_path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

impl Archive {
    fn parse(path: String, fingerprint: String, bytes: Vec<u8>) -> Result<Self, Failure> {
        let byte_count = bytes.len();
        let zip = ZipArchive::from_slice(bytes).map_err(to_failure)?;
        let (mut files, mut directories) = (IndexMap::new(), IndexMap::<String, DirectoryEntries>::new());
        // Yarn writes an entry for each directory.
        for entry in zip.entries() {
            let entry = entry.map_err(to_failure)?;
            let entry_path = String::from_utf8_lossy(entry.file_path().as_ref()).trim_end_matches('/').to_owned();
            let parent = directories.entry(get_parent_entry(&entry_path).to_owned()).or_default();
            let name = paths::file_name(&entry_path).to_owned();
            if entry.is_dir() {
                parent.directories.push(name);
            } else {
                parent.files.push(name);
                files.insert(entry_path, (entry.wayfinder(), entry.compression_method()));
            }
        }
        Ok(Self { path, fingerprint, byte_count, zip, files, directories })
    }

    fn list_directory(&self, entry_path: &str) -> Result<Outcome, Failure> {
        let entries = self.directories.get(entry_path).ok_or(Failure::NotFound)?;
        Ok(Outcome::Listing(Listing {
            real_path: format!("{}/{entry_path}", self.path),
            fingerprint: self.fingerprint.clone(),
            files: entries.files.clone(),
            directories: entries.directories.clone(),
            symlinks: Vec::new(),
        }))
    }

    fn read_file(&self, entry_path: &str, max_bytes: u64) -> Result<Outcome, Failure> {
        let &(wayfinder, method) = self.files.get(entry_path).ok_or(Failure::NotFound)?;
        if wayfinder.uncompressed_size_hint() > max_bytes {
            return Err(Failure::TooLarge);
        }
        let data = self.zip.get_entry(wayfinder).map_err(to_failure)?.data();
        let body = match method {
            CompressionMethod::STORE => data.to_vec(),
            _ => miniz_oxide::inflate::decompress_to_vec_with_limit(data, max_bytes.try_into().unwrap_or(usize::MAX))
                .map_err(to_failure)?,
        };
        Ok(Outcome::File { fingerprint: self.fingerprint.clone(), body })
    }

    fn has_entry(&self, entry_path: &str) -> bool {
        self.files.contains_key(entry_path) || self.directories.contains_key(entry_path)
    }
}

type ArchiveCell = Arc<OnceCell<Arc<Archive>>>;

/// Returns the cell for `path`, and moves it to the end of `archives`.
fn touch_archive(archives: &mut IndexMap<String, ArchiveCell>, path: &str) -> ArchiveCell {
    let cell = archives.shift_remove(path).unwrap_or_default();
    archives.insert(path.to_owned(), cell.clone());
    cell
}

/// Removes the first of `archives` until the others have at most `max_bytes`. The caller adds one archive, which
/// therefore stays open whatever its size.
fn evict_archives(archives: &mut IndexMap<String, ArchiveCell>, max_bytes: usize) {
    let get_byte_count = |cell: &ArchiveCell| cell.get().map_or(0, |archive| archive.byte_count);
    let mut total_bytes: usize = archives.values().map(get_byte_count).sum();
    archives.retain(|_, cell| {
        let is_evicted = total_bytes > max_bytes && cell.is_initialized();
        total_bytes = total_bytes.saturating_sub(get_byte_count(cell));
        !is_evicted
    });
}

#[derive(Clone)]
struct ArchiveHost {
    io: Io,
    /// By the path that each was requested with, in order of last use. A failure is not cached, since an install can
    /// follow.
    archives: Arc<Mutex<IndexMap<String, ArchiveCell>>>,
}

impl ArchiveHost {
    /// `--from` gives a path that is relative to the working directory.
    async fn to_absolute_path(&self, path: &str) -> Result<String, Failure> {
        let base = if path.starts_with('/') { String::new() } else { self.io.list_directory(".").await?.real_path };
        Ok(paths::join(&base, path))
    }

    /// Returns the archive that contains `path`, and the path in that archive.
    async fn open_archive<'a>(&self, path: &'a str) -> Result<(Arc<Archive>, &'a str), Failure> {
        let (archive_path, entry_path) = split_archive_path(path).ok_or(Failure::NotFound)?;
        let cell = touch_archive(&mut lock_ignoring_poison(&self.archives), archive_path);
        let load = async || {
            let read = Effect::Read { path: archive_path.to_owned(), max_bytes: MAX_ARCHIVE_BYTES };
            let Outcome::File { body, fingerprint } = self.io.0.perform(read).await? else {
                return Err(Failure::NotFound);
            };
            evict_archives(&mut lock_ignoring_poison(&self.archives), MAX_OPEN_BYTES);
            Archive::parse(self.to_absolute_path(archive_path).await?, fingerprint, body).map(Arc::new)
        };
        Ok((cell.get_or_try_init(load).await?.clone(), entry_path.trim_end_matches('/')))
    }

    /// An entry has the fingerprint of its archive, which is closed if it has changed.
    async fn get_fingerprints(&self, paths: Vec<String>) -> Result<Outcome, Failure> {
        let to_disk_path = |path: &String| split_archive_path(path).map_or(&**path, |(archive, _)| archive).to_owned();
        let outcome =
            self.io.0.perform(Effect::Fingerprint { paths: paths.iter().map(to_disk_path).collect() }).await?;
        let Outcome::Fingerprints { mut fingerprints } = outcome else { return Ok(outcome) };
        for (path, fingerprint) in paths.iter().zip(&mut fingerprints).filter(|(path, _)| is_archived(path)) {
            let opened = self.open_archive(path).await.ok();
            if opened.as_ref().is_some_and(|(archive, _)| fingerprint.as_ref() != Some(&archive.fingerprint)) {
                lock_ignoring_poison(&self.archives).shift_remove(&to_disk_path(path));
            } else if !opened.is_some_and(|(archive, entry_path)| archive.has_entry(entry_path)) {
                *fingerprint = None;
            }
        }
        Ok(Outcome::Fingerprints { fingerprints })
    }
}

fn is_archived(path: &str) -> bool {
    split_archive_path(path).is_some()
}

impl Host for ArchiveHost {
    fn now(&self) -> u64 {
        self.io.now()
    }

    fn perform(&self, effect: Effect) -> BoxFuture<'static, Result<Outcome, Failure>> {
        match effect {
            Effect::List { path } if is_archived(&path) => {
                let host = self.clone();
                Box::pin(async move {
                    let (archive, entry_path) = host.open_archive(&path).await?;
                    archive.list_directory(entry_path)
                })
            }
            Effect::Read { path, max_bytes } if is_archived(&path) => {
                let host = self.clone();
                Box::pin(async move {
                    let (archive, entry_path) = host.open_archive(&path).await?;
                    archive.read_file(entry_path, max_bytes)
                })
            }
            Effect::Fingerprint { paths } if paths.iter().any(|path| is_archived(path)) => {
                let host = self.clone();
                Box::pin(async move { host.get_fingerprints(paths).await })
            }
            other => self.io.0.perform(other),
        }
    }

    fn spawn(&self, job: Job) {
        self.io.0.spawn(job);
    }

    fn sandbox(&self, limits: SandboxLimits) -> Result<Arc<dyn Sandbox>, String> {
        self.io.0.sandbox(limits)
    }
}

/// Wraps `host`, so that a path such as `kit.zip/node_modules/kit/index.d.ts` can be read.
pub fn mount_archives(host: Arc<dyn Host>) -> Io {
    Io(Arc::new(ArchiveHost { io: Io(host), archives: Arc::default() }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn least_recently_used_archives_are_evicted() {
        let (empty_zip, mut archives) = ([&b"PK\x05\x06"[..], &[0; 18]].concat(), IndexMap::new());
        for path in ["a.zip", "b.zip", "c.zip", "a.zip"] {
            let archive = Archive::parse(path.into(), String::new(), empty_zip.clone()).unwrap();
            drop(futures::executor::block_on(touch_archive(&mut archives, path).set(Arc::new(archive))));
        }
        evict_archives(&mut archives, 2 * empty_zip.len());
        assert_eq!(Vec::from_iter(archives.keys()), ["c.zip", "a.zip"]);
    }
}
