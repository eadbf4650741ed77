//! A host for tests and fuzzing. No shipped code refers to it, so the linker omits it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::future::{BoxFuture, ready};

use super::{Effect, Failure, Host, Job, Listing, Outcome, Replacement, lock_ignoring_poison};

/// A host with files in a map, no network and an empty stdin. Jobs run on the calling thread, which needs `STACK_BYTES`
/// of stack. The clock starts at 0 and advances only by `Effect::Sleep`, which completes immediately.
///
/// The working directory is `/`. A directory exists if it contains a file, and there are no symlinks.
pub struct MemoryHost {
    /// Contents by normalized path.
    files: Mutex<BTreeMap<String, Vec<u8>>>,
    now_ms: AtomicU64,
}

/// Returns the absolute form of `path`, without `.`, `..` or a trailing slash. The root is the empty string.
fn normalize_path(path: &str) -> String {
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.into_iter().flat_map(|segment| ["/", segment]).collect()
}

fn compute_fingerprint(content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    hasher.finish().to_string()
}

impl MemoryHost {
    /// `files` yields the path and the content of each file. The last content of a repeated path is used.
    pub fn new(files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Vec<u8>>)>) -> Self {
        let files = files.into_iter().map(|(path, content)| (normalize_path(path.as_ref()), content.into()));
        Self { files: Mutex::new(files.collect()), now_ms: AtomicU64::new(0) }
    }

    fn read_file(&self, path: &str, max_bytes: u64) -> Result<Outcome, Failure> {
        let files = lock_ignoring_poison(&self.files);
        let body = files.get(&normalize_path(path)).ok_or(Failure::NotFound)?;
        if body.len() as u64 > max_bytes {
            return Err(Failure::TooLarge);
        }
        Ok(Outcome::File { fingerprint: compute_fingerprint(body), body: body.clone() })
    }

    fn list_directory(&self, path: &str) -> Option<Listing> {
        let real_path = normalize_path(path);
        let prefix = format!("{real_path}/");
        let (mut files, mut directories) = (Vec::new(), BTreeSet::new());
        for relative_path in lock_ignoring_poison(&self.files).keys().filter_map(|file| file.strip_prefix(&prefix)) {
            match relative_path.split_once('/') {
                Some((directory, _)) => drop(directories.insert(directory.to_owned())),
                None => files.push(relative_path.to_owned()),
            }
        }
        if files.is_empty() && directories.is_empty() {
            return None;
        }
        let fingerprint = compute_fingerprint((&files, &directories));
        Some(Listing { real_path, fingerprint, files, directories: Vec::from_iter(directories), symlinks: Vec::new() })
    }

    fn get_fingerprint(&self, path: &str) -> Option<String> {
        let file_fingerprint = lock_ignoring_poison(&self.files).get(&normalize_path(path)).map(compute_fingerprint);
        file_fingerprint.or_else(|| Some(self.list_directory(path)?.fingerprint))
    }

    fn replace_file(&self, replacement: Replacement) -> Result<Outcome, Failure> {
        let path = normalize_path(&replacement.path);
        let mut files = lock_ignoring_poison(&self.files);
        if files.get(&path) != replacement.expected.as_ref() {
            return Err(Failure::Conflict);
        }
        files.insert(path, replacement.content);
        Ok(Outcome::Done)
    }
}

impl Host for MemoryHost {
    fn now(&self) -> u64 {
        self.now_ms.load(Ordering::Relaxed)
    }

    fn perform(&self, effect: Effect) -> BoxFuture<'static, Result<Outcome, Failure>> {
        let outcome = match effect {
            Effect::Http(_) => Err(Failure::Other("MemoryHost has no network".into())),
            Effect::Run(_) => Err(Failure::Other("MemoryHost has no processes".into())),
            Effect::Read { path, max_bytes } => self.read_file(&path, max_bytes),
            Effect::List { path } => self.list_directory(&path).map(Outcome::Listing).ok_or(Failure::NotFound),
            Effect::Fingerprint { paths } => {
                let fingerprints = paths.iter().map(|path| self.get_fingerprint(path)).collect();
                Ok(Outcome::Fingerprints { fingerprints })
            }
            Effect::Replace(replacement) => self.replace_file(replacement),
            Effect::Input { .. } => Ok(Outcome::File { fingerprint: String::new(), body: Vec::new() }),
            Effect::Store { path, text } => {
                lock_ignoring_poison(&self.files).insert(normalize_path(&path), text.into_bytes());
                Ok(Outcome::Done)
            }
            Effect::Remove { paths } => {
                paths.iter().for_each(|path| drop(lock_ignoring_poison(&self.files).remove(&normalize_path(path))));
                Ok(Outcome::Done)
            }
            Effect::Log { .. } | Effect::Progress(_) => Ok(Outcome::Done),
            Effect::Sleep { ms } => {
                self.now_ms.fetch_add(ms, Ordering::Relaxed);
                Ok(Outcome::Done)
            }
        };
        Box::pin(ready(outcome))
    }

    fn spawn(&self, job: Job) {
        job();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use futures::executor::block_on;

    use super::MemoryHost;
    use crate::{Io, Replacement};

    fn create_io() -> Io {
        Io(Arc::new(MemoryHost::new([("/ui/a.ts", "old"), ("/ui/src/b.ts", ""), ("/ui-kit/c.ts", "")])))
    }

    #[test]
    fn listing_contains_only_direct_children() {
        let io = create_io();
        let listing = block_on(io.list_directory("ui/src/../")).unwrap();
        assert_eq!(listing.real_path, "/ui");
        assert_eq!(listing.files, ["a.ts"]);
        assert_eq!(listing.directories, ["src"]);
        assert!(block_on(io.list_directory("/ui/a.ts")).is_err());
    }

    #[test]
    fn replacement_requires_expected_content_and_changes_fingerprint() {
        let io = create_io();
        let get_fingerprints = || block_on(io.get_fingerprints(vec!["/ui/a.ts".into()])).unwrap();
        let replace = |expected| block_on(io.replace_file(Replacement::new("/ui/a.ts", expected, "new".into())));
        let original_fingerprints = get_fingerprints();
        assert!(!replace(None).unwrap());
        assert_eq!(get_fingerprints(), original_fingerprints);
        assert!(replace(Some("old".into())).unwrap());
        assert_ne!(get_fingerprints(), original_fingerprints);
        assert_eq!(block_on(io.read_text("/ui/a.ts", 3)).unwrap(), "new");
        assert!(block_on(io.read_text("/ui/a.ts", 2)).is_err());
    }

    #[test]
    fn sleep_advances_clock() {
        let io = create_io();
        block_on(io.sleep(60_000));
        assert_eq!(io.now(), 60_000);
    }
}
