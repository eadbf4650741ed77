//! A bounded map from keys to texts, which processes share through a directory.
//!
//! An entry is one file: a checksum, a line feed and the text. It is written atomically, so there is no lock. Every
//! failure is a miss.

use std::hash::{DefaultHasher, Hasher};

use storybook_model::error::{ErrorCode, Result};
use storybook_settings::DiskCacheSettings;

use super::{Effect, Failure, FileMetadata, Io, boxed, hash_sha256};

/// An entry is in the subdirectory that has the first digit of its name. Each has an equal share of the size limit.
const SHARD_NAMES: &str = "0123456789abcdef";
/// The length of an entry's file name, in hexadecimal digits.
const NAME_LENGTH: usize = 64;
/// The size that a small entry is counted as, which bounds the number of files.
const MIN_ENTRY_BYTES: u64 = 8 << 10;
/// The expected number of times that a shard is pruned while its share of the size limit is written to it.
const PRUNE_FREQUENCY: u64 = 16;

pub struct DiskCache {
    io: Io,
    directory: String,
    max_shard_bytes: u64,
    /// Identifies the program, so that no other version reads its entries.
    build_id: &'static str,
}

/// Detects accidental changes. It is not a cryptographic hash.
pub fn compute_checksum<'a>(parts: impl IntoIterator<Item = &'a str>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for part in parts {
        hasher.write(part.as_bytes());
        // This byte does not occur in UTF-8.
        hasher.write_u8(0xff);
    }
    hasher.finish()
}

/// Whether `name` is that of an entry or of its temporary file. The directory can also have files of other programs.
fn is_entry_name(name: &str) -> bool {
    name.get(..NAME_LENGTH).is_some_and(|start| start.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

impl DiskCache {
    pub fn new(io: Io, settings: &DiskCacheSettings, build_id: &'static str) -> Self {
        let (directory, max_shard_bytes) = (settings.directory.clone(), settings.max_bytes / SHARD_NAMES.len() as u64);
        Self { io, directory, max_shard_bytes, build_id }
    }

    /// `key` is only stored as a hash, so it can contain a credential.
    fn get_entry_name(&self, key: &str) -> String {
        hash_sha256(&format!("{} {key}", self.build_id))
    }

    fn get_shard_directory(&self, name: &str) -> String {
        format!("{}/entries-{}", self.directory, &name[..1])
    }

    #[boxed]
    pub async fn load_text(&self, key: &str) -> Option<String> {
        let name = self.get_entry_name(key);
        let path = format!("{}/{name}", self.get_shard_directory(&name));
        let mut content = String::from_utf8(self.io.read_bytes(&path, self.max_shard_bytes).await.ok()?).ok()?;
        let (checksum, text) = content.split_once('\n')?;
        (checksum.parse() == Ok(compute_checksum([&name, text]))).then_some(())?;
        content.drain(..=checksum.len());
        Some(content)
    }

    #[boxed]
    pub async fn store_text(&self, key: &str, text: &str) {
        let name = self.get_entry_name(key);
        let (directory, checksum) = (self.get_shard_directory(&name), compute_checksum([&name, text]));
        let text = format!("{checksum}\n{text}");
        let byte_count = MIN_ENTRY_BYTES.max(text.len() as u64);
        if byte_count > self.max_shard_bytes {
            return;
        }
        let result = self.io.0.perform(Effect::Store { path: format!("{directory}/{name}"), text }).await;
        // The checksum serves as a random number, so that processes prune in proportion to what they write.
        if result.is_ok() && checksum % (self.max_shard_bytes / PRUNE_FREQUENCY).max(1) < byte_count {
            self.prune_shard(&directory).await;
        }
    }

    async fn list_entry_paths(&self, directory: &str) -> Result<Vec<String>, Failure> {
        let names = match self.io.list_directory(directory).await {
            Err(Failure::NotFound) => Vec::new(),
            listing => listing?.files,
        };
        Ok(names.iter().filter(|name| is_entry_name(name)).map(|name| format!("{directory}/{name}")).collect())
    }

    /// Deletes the oldest files in `directory` that exceed `max_shard_bytes`.
    async fn prune_shard(&self, directory: &str) -> Option<()> {
        let paths = self.list_entry_paths(directory).await.ok()?;
        let fingerprints = self.io.get_fingerprints(paths.clone()).await.ok()?;
        let mut files = std::collections::BinaryHeap::new();
        for (path, fingerprint) in paths.into_iter().zip(fingerprints) {
            let metadata = fingerprint.as_deref().and_then(FileMetadata::from_fingerprint);
            files.extend(metadata.map(|metadata| (metadata.changed_at, metadata.byte_count, path)));
        }
        let (mut total_bytes, mut paths) = (0, Vec::new());
        while let Some((_, byte_count, path)) = files.pop() {
            total_bytes += byte_count.max(MIN_ENTRY_BYTES);
            paths.extend((total_bytes > self.max_shard_bytes).then_some(path));
        }
        self.io.0.perform(Effect::Remove { paths }).await.ok().map(drop)
    }

    /// Deletes the entries of all versions, and returns their number.
    #[boxed]
    pub async fn remove_entries(&self) -> Result<usize> {
        let to_error = |failure| {
            ErrorCode::ConfigurationError.error(format!("cannot empty the cache in {}: {failure}", self.directory))
        };
        let mut paths = Vec::new();
        for index in 0..SHARD_NAMES.len() {
            let directory = self.get_shard_directory(&SHARD_NAMES[index..]);
            paths.extend(self.list_entry_paths(&directory).await.map_err(to_error)?);
        }
        let entry_count = paths.len();
        self.io.0.perform(Effect::Remove { paths }).await.map_err(to_error)?;
        Ok(entry_count)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use futures::executor::block_on;

    use super::*;
    use crate::MemoryHost;

    #[test]
    fn entry_is_read_only_by_the_build_that_wrote_it() {
        let io = Io(Arc::new(MemoryHost::new([("/cache/entries-0/notes.txt", "")])));
        let settings = DiskCacheSettings { directory: "/cache".into(), max_bytes: 1 << 20 };
        let [first, second] = ["1", "2"].map(|build_id| DiskCache::new(io.clone(), &settings, build_id));
        block_on(first.store_text("key", "a\nb"));
        assert_eq!(block_on(first.load_text("key")).as_deref(), Some("a\nb"));
        assert_eq!(block_on(second.load_text("key")), None);
        assert_eq!(block_on(second.remove_entries()).unwrap(), 1);
        assert_eq!(block_on(first.load_text("key")), None);
    }
}
