//! Keeps values that are derived from a project's files in the disk cache.
//!
//! A value is computed on a view of the project, which records every file and directory that it reads. That record is a
//! trace. The value is stored with the trace's id, and is used again for as long as nothing in the trace has changed.

use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use storybook_io::{DiskCache, boxed, compute_checksum, lock_ignoring_poison};

use super::dependencies::{Dependency, Validity};
use super::{Project, split_archive_path};

/// Paths, each with its fingerprint if it exists.
pub type Fingerprints = Arc<Vec<(String, Option<String>)>>;

pub struct Tracer {
    pub parent: Arc<Project>,
    /// The `entry_names` of each `Dependency`, by its path.
    reads: Mutex<IndexMap<String, Vec<String>>>,
}

#[derive(Serialize, Deserialize)]
struct Trace {
    dependencies: Vec<Dependency>,
    /// The files that have module augmentations, if the computation asked for them.
    augmentation_paths: Option<Vec<String>>,
}

impl Trace {
    /// Is independent of the fingerprints, and of the order of `dependencies`.
    fn compute_id(&self) -> String {
        let hash_dependency = |Dependency { path, entry_names, checksum, .. }: &Dependency| {
            compute_checksum([&*format!("{path} {entry_names:?} {checksum:?}")])
        };
        let augmentation_hash = compute_checksum([&*format!("{:?}", self.augmentation_paths)]);
        format!("trace {}", self.dependencies.iter().map(hash_dependency).fold(augmentation_hash, u64::wrapping_add))
    }

    async fn store_trace(&self, disk_cache: &DiskCache, id: &str) {
        disk_cache.store_text(id, &serde_json::to_string(self).unwrap_or_default()).await;
    }
}

impl Project {
    /// An archived root resolves its imports from the working directory, which no trace records.
    fn get_disk_cache(&self) -> Option<&DiskCache> {
        let is_traceable = self.dev_server.is_none() && split_archive_path(&self.root).is_none();
        self.http.disk_cache.as_deref().filter(|_| is_traceable)
    }

    pub fn has_disk_cache(&self) -> bool {
        self.get_disk_cache().is_some()
    }

    /// Returns a project that shares the files and syntax trees of this one, and resolves imports again so that it can
    /// record each read. Without a disk cache, returns this project.
    pub fn create_tracing_view(self: &Arc<Self>) -> Arc<Self> {
        if !self.has_disk_cache() {
            return self.clone();
        }
        Arc::new(Self {
            created_at: self.created_at,
            texts: self.texts.clone(),
            listings: self.listings.clone(),
            sources: self.sources.clone(),
            bundler_aliases: Mutex::new(lock_ignoring_poison(&self.bundler_aliases).clone()),
            tracer: Some(Tracer { parent: self.clone(), reads: Mutex::default() }),
            ..Self::new(self.http.clone(), self.root.clone(), None)
        })
    }

    /// Makes the values of this view depend on the content of the file at `path`, which the project has read.
    pub fn trace_file(&self, path: &str) {
        if let Some(tracer) = &self.tracer {
            lock_ignoring_poison(&tracer.reads).entry(path.to_owned()).or_default();
        }
    }

    /// `names` are the entries that are looked up, or `None` for all. An installed package changes as a whole, so the
    /// names are not recorded there.
    pub(crate) fn trace_directory(&self, directory: &str, names: Option<&[&str]>) {
        let Some(tracer) = &self.tracer else { return };
        let names = names.filter(|_| !directory.contains("/node_modules/")).unwrap_or_default();
        let mut reads = lock_ignoring_poison(&tracer.reads);
        let to_owned_names = || names.iter().map(|name| name.to_string()).collect();
        let entry_names = reads.entry(format!("{directory}/")).or_insert_with(to_owned_names);
        if names.is_empty() || entry_names.is_empty() {
            return entry_names.clear();
        }
        for name in names {
            if !entry_names.iter().any(|other| other == name) {
                entry_names.push(name.to_string());
            }
        }
    }

    /// Adds the inputs that every computation has besides files.
    fn complete_key(&self, key: &str) -> String {
        format!("{:?} {:?} {key}", self.root, lock_ignoring_poison(&self.bundler_aliases))
    }

    /// Returns the value that `store_derived` stored for `key`, if what it was derived from is unchanged.
    pub async fn load_derived<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(&self.load_derived_json(key).await?).ok()
    }

    #[boxed]
    async fn load_derived_json(&self, key: &str) -> Option<String> {
        let disk_cache = self.get_disk_cache()?;
        let mut entry = disk_cache.load_text(&self.complete_key(key)).await?;
        let trace_id = entry.split_off(entry.rfind('\n')?).split_off(1);
        self.validated_traces.get_or_compute(trace_id.clone(), self.validate_trace(disk_cache, &trace_id)).await?;
        Some(entry)
    }

    /// Returns the path and the current fingerprint of each dependency, or `None` if one has changed.
    async fn validate_trace(&self, disk_cache: &DiskCache, id: &str) -> Option<Fingerprints> {
        let mut trace: Trace = serde_json::from_str(&disk_cache.load_text(id).await?).ok()?;
        let paths: Vec<String> = trace.dependencies.iter().map(|dependency| dependency.path.clone()).collect();
        let (fingerprints, mut is_refreshed) = (self.http.io.get_fingerprints(paths.clone()).await.ok()?, false);
        for (dependency, fingerprint) in trace.dependencies.iter_mut().zip(&fingerprints) {
            if !dependency.has_fingerprint(fingerprint.as_ref()) {
                match dependency.compare_content(&self.http.io).await {
                    Validity::Changed => return None,
                    validity => is_refreshed |= validity == Validity::Refreshed,
                }
            }
        }
        if let Some(augmentation_paths) = &trace.augmentation_paths {
            self.load_augmentation_files().await.iter().map(|file| &file.path).eq(augmentation_paths).then_some(())?;
        }
        if is_refreshed {
            trace.store_trace(disk_cache, id).await;
        }
        Some(Arc::new(paths.into_iter().zip(fingerprints).collect()))
    }

    /// Stores each key's value, which was computed on this view. A key must contain every input but the project's files.
    pub async fn store_derived<T: Serialize>(&self, entries: &[(&str, &T)]) {
        if self.tracer.is_some() && !entries.is_empty() {
            let entries = entries.iter().filter_map(|(key, value)| Some((*key, serde_json::to_string(value).ok()?)));
            self.store_derived_json(&Vec::from_iter(entries)).await;
        }
    }

    #[boxed]
    async fn store_derived_json(&self, entries: &[(&str, String)]) -> Option<()> {
        // A value from the cache would not report the errors again.
        let disk_cache = self.get_disk_cache().filter(|_| self.get_load_errors().is_empty())?;
        let (reads, mut dependencies) = (lock_ignoring_poison(&self.tracer.as_ref()?.reads).clone(), Vec::new());
        for (path, entry_names) in reads {
            dependencies.push(Dependency::from_project(self, path, entry_names).await?);
        }
        let augmentation_paths =
            self.augmentation_files.get().map(|files| files.iter().map(|file| file.path.clone()).collect());
        let trace = Trace { dependencies, augmentation_paths };
        let trace_id = trace.compute_id();
        trace.store_trace(disk_cache, &trace_id).await;
        for (key, json) in entries {
            disk_cache.store_text(&self.complete_key(key), &format!("{json}\n{trace_id}")).await;
        }
        Some(())
    }
}
