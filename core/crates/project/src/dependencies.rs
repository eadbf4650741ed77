//! Records the state of a file or a directory that a computation read, and tests whether it is still the same.

use serde::{Deserialize, Serialize};
use storybook_io::{FileMetadata, Io, Listing, compute_checksum};

use super::Project;
use super::file_cache::select_entries;

/// Timestamps can be as coarse as this. Until then, a file can change again and keep its fingerprint.
const TIMESTAMP_RESOLUTION_MS: u64 = 2000;
const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
pub struct Dependency {
    /// Ends with a slash for a directory.
    pub path: String,
    /// For a directory, the only entries that were looked up. Empty if its whole listing was used.
    #[serde(rename = "n", default, skip_serializing_if = "Vec::is_empty")]
    pub entry_names: Vec<String>,
    /// `None` if `path` could not be read.
    #[serde(rename = "c")]
    pub checksum: Option<u64>,
    /// `None` if an equal fingerprint would not prove that the content is the same.
    #[serde(rename = "f")]
    fingerprint: Option<String>,
}

#[derive(PartialEq)]
pub enum Validity {
    Unchanged,
    /// The content is the same, and the dependency now has another fingerprint.
    Refreshed,
    Changed,
}

/// Returns `fingerprint` if every change after `read_at` alters it.
fn to_reliable_fingerprint(fingerprint: &str, read_at: u64) -> Option<String> {
    let changed_at = FileMetadata::from_fingerprint(fingerprint)?.changed_at;
    (changed_at.saturating_add(TIMESTAMP_RESOLUTION_MS) < read_at).then(|| fingerprint.to_owned())
}

fn compute_listing_checksum(listing: &Listing) -> u64 {
    let lists = [&listing.files, &listing.directories, &listing.symlinks];
    let names = lists.into_iter().flat_map(|names| names.iter().map(String::as_str).chain(["/"]));
    compute_checksum(names.chain([&*listing.real_path]))
}

impl Dependency {
    /// Takes the state of `path` from the caches of `project`, which has read it. `None` if that read is unfinished.
    pub async fn from_project(project: &Project, path: String, entry_names: Vec<String>) -> Option<Self> {
        let mut dependency = Self { path, entry_names, checksum: None, fingerprint: None };
        if let Some(directory) = dependency.path.strip_suffix('/') {
            let listing = project.load_listing(directory).await;
            dependency.set_listing(listing.as_deref(), project.created_at);
        } else if let Ok(file) = project.texts.peek(&dependency.path)? {
            dependency.set_text(&file.text, file.fingerprint.as_ref()?, file.read_at);
        }
        Some(dependency)
    }

    fn set_text(&mut self, text: &str, fingerprint: &str, read_at: u64) {
        self.checksum = Some(compute_checksum([text]));
        self.fingerprint = to_reliable_fingerprint(fingerprint, read_at);
    }

    fn set_listing(&mut self, listing: Option<&Listing>, read_at: u64) {
        let Some(listing) = listing else { return };
        let names: Vec<&str> = self.entry_names.iter().map(String::as_str).collect();
        let selection = (!names.is_empty()).then(|| select_entries(listing, &names));
        let used_entries = selection.as_ref().unwrap_or(listing);
        self.checksum = Some(compute_listing_checksum(used_entries));
        // A symlink's target can appear or disappear without a change to the directory.
        self.fingerprint =
            to_reliable_fingerprint(&listing.fingerprint, read_at).filter(|_| used_entries.symlinks.is_empty());
    }

    /// Whether `current_fingerprint` alone shows that the content is the same.
    pub fn has_fingerprint(&self, current_fingerprint: Option<&String>) -> bool {
        match current_fingerprint {
            None => self.checksum.is_none(),
            current => self.fingerprint.as_ref() == current,
        }
    }

    /// Reads the content again, and compares it.
    pub async fn compare_content(&mut self, io: &Io) -> Validity {
        let (checksum, fingerprint, read_at) = (self.checksum.take(), self.fingerprint.take(), io.now());
        if self.path.ends_with('/') {
            let listing = io.list_directory(&self.path).await.ok();
            self.set_listing(listing.as_ref(), read_at);
        } else if let Ok((bytes, fingerprint)) = io.read_with_fingerprint(&self.path, MAX_FILE_BYTES).await {
            self.set_text(&storybook_io::decode_text(&bytes), &fingerprint, read_at);
        }
        match (self.checksum == checksum, self.fingerprint == fingerprint) {
            (false, _) => Validity::Changed,
            (true, false) => Validity::Refreshed,
            (true, true) => Validity::Unchanged,
        }
    }
}
