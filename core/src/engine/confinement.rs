//! Restricts file reads to one project while a snapshot is built, so that no import can publish a file from elsewhere.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures::future::BoxFuture;
use storybook_io::{Effect, Failure, Host, Http, Io, Job, Outcome, lock_ignoring_poison};
use storybook_project::{Project, paths};

/// A host that fails each read of a file that is neither under `project_root` nor in a `node_modules` directory.
#[derive(Clone)]
struct ConfinedHost {
    io: Io,
    project_root: Arc<str>,
    /// By the path that each directory was last listed with.
    directories: Arc<Mutex<HashMap<String, Directory>>>,
}

struct Directory {
    /// The path without symlinks.
    real_path: String,
    symlink_names: Vec<String>,
}

/// The directory of the file at `path`, with a trailing slash.
fn get_parent_directory(path: &str) -> String {
    format!("{}/", path.rsplit_once(['/', '\\']).map_or(".", |(directory, _)| directory))
}

impl ConfinedHost {
    async fn list_directory(&self, path: String) -> Result<Outcome, Failure> {
        let listing = self.io.list_directory(&path).await?;
        lock_ignoring_poison(&self.directories)
            .insert(path, Directory { real_path: listing.real_path.clone(), symlink_names: listing.symlinks.clone() });
        Ok(Outcome::Listing(listing))
    }

    async fn check_read_access(&self, path: &str) -> Result<(), Failure> {
        let directory = get_parent_directory(path);
        if !lock_ignoring_poison(&self.directories).contains_key(&directory) {
            self.list_directory(directory.clone()).await?;
        }
        // No effect resolves the target of a symlinked file, so it may be anywhere.
        let is_allowed = |Directory { real_path, symlink_names }: &Directory| {
            let is_symlink = symlink_names.iter().any(|name| name == paths::file_name(path));
            (paths::is_within(real_path, &self.project_root) && !is_symlink)
                || real_path.split('/').any(|name| name == "node_modules")
        };
        if lock_ignoring_poison(&self.directories).get(&directory).is_some_and(is_allowed) {
            Ok(())
        } else {
            Err(Failure::Other(
                "the file is outside the project or is a symlink, so a snapshot must not include it".into(),
            ))
        }
    }
}

impl Host for ConfinedHost {
    fn now(&self) -> u64 {
        self.io.now()
    }

    fn perform(&self, effect: Effect) -> BoxFuture<'static, Result<Outcome, Failure>> {
        let host = self.clone();
        match effect {
            Effect::List { path } => Box::pin(async move { host.list_directory(path).await }),
            Effect::Read { path, max_bytes } => Box::pin(async move {
                host.check_read_access(&path).await?;
                host.io.0.perform(Effect::Read { path, max_bytes }).await
            }),
            other => self.io.0.perform(other),
        }
    }

    fn spawn(&self, job: Job) {
        self.io.0.spawn(job);
    }
}

/// The workspace that contains `directory`, else its Git repository, else its package, else `directory` itself.
async fn find_project_root(http: &Arc<Http>, directory: String) -> String {
    let project = Project::new(http.clone(), directory.clone(), None);
    if let Some(workspace_root) = project.find_workspace_root().await {
        return workspace_root.to_owned();
    }
    let mut package_root = None;
    for ancestor in paths::ancestors(&directory) {
        let Some(listing) = project.list_directory(ancestor).await else { break };
        if listing.is_repository_root() {
            return ancestor.to_owned();
        }
        if listing.has_file("package.json") {
            package_root.get_or_insert(ancestor);
        }
    }
    package_root.unwrap_or(&directory).to_owned()
}

/// A client that reads files only in the project that contains `path`, which is a directory or a file.
pub async fn confine_to_project(http: &Arc<Http>, path: &str) -> Arc<Http> {
    let listing = match http.io.list_directory(path).await {
        Ok(listing) => Ok(listing),
        Err(_) => http.io.list_directory(&get_parent_directory(path)).await,
    };
    let project_root = match listing {
        Ok(listing) => find_project_root(http, listing.real_path).await,
        // The reader reports that `path` does not exist.
        Err(_) => path.to_owned(),
    };
    let host = ConfinedHost { io: http.io.clone(), project_root: project_root.into(), directories: Arc::default() };
    Arc::new(http.with_io(Io(Arc::new(host))))
}
