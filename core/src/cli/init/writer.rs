//! Applies edits to the project's files, and reports each result.

use storybook_io::Replacement;
use storybook_project::{Project, paths};

use super::document::{EditResult, format_difference};
use crate::exit::Exit;

const MAX_FILE_BYTES: u64 = 4 << 20;
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Writer<'a> {
    project: &'a Project,
    root: &'a str,
    is_dry_run: bool,
    reports: Vec<String>,
    errors: Vec<String>,
    changed_count: usize,
}

impl<'a> Writer<'a> {
    pub fn new(project: &'a Project, root: &'a str, is_dry_run: bool) -> Self {
        Self { project, root, is_dry_run, reports: Vec::new(), errors: Vec::new(), changed_count: 0 }
    }

    /// `edit` receives the text without its byte order mark, or an empty text if the file does not exist.
    pub async fn edit_file(&mut self, relative_path: &str, edit: &(dyn Fn(&str) -> EditResult + Sync)) {
        let path = paths::join(self.root, relative_path);
        let name = self.project.display_path(&path);
        match self.apply_edit(&path, edit).await {
            Ok(Some((verb, difference))) => {
                self.changed_count += 1;
                self.reports.push(format!("{verb} {name}{difference}"));
            }
            Ok(None) => self.reports.push(format!("Unchanged {name}")),
            Err(cause) => self.errors.push(format!("{name} was not modified: {cause}")),
        }
    }

    /// Returns a verb and the changed lines, or `None` if `edit` changes nothing.
    async fn apply_edit(
        &self,
        path: &str,
        edit: &(dyn Fn(&str) -> EditResult + Sync),
    ) -> Result<Option<(&'static str, String)>, String> {
        let io = &self.project.http.io;
        let bytes = io.read_optional_bytes(path, MAX_FILE_BYTES).await.map_err(|error| error.message)?;
        let content = str::from_utf8(bytes.as_deref().unwrap_or_default()).ok().filter(|text| !text.contains('\0'));
        let content = content.ok_or("it is not UTF-8")?;
        let (byte_order_mark, old_text) =
            content.strip_prefix(BYTE_ORDER_MARK).map_or(("", content), |text| (BYTE_ORDER_MARK, text));
        let new_text = edit(old_text)?;
        if new_text == old_text {
            return Ok(None);
        }
        if !self.is_in_project(path).await {
            return Err("a symlink in its path may lead out of the project".into());
        }
        let difference = format_difference(old_text, &new_text);
        let verb = match (self.is_dry_run, bytes.is_some()) {
            (true, true) => "Would update",
            (true, false) => "Would create",
            (false, true) => "Updated",
            (false, false) => "Created",
        };
        let replacement = Replacement::new(path, bytes, [byte_order_mark, &new_text].concat().into_bytes());
        if !self.is_dry_run && !io.replace_file(replacement).await.map_err(|error| error.message)? {
            return Err("another process changed it".into());
        }
        Ok(Some((verb, difference)))
    }

    /// A host does not report a file symlink's target, so only a link to a regular file in the root is recognized.
    async fn is_in_project(&self, path: &str) -> bool {
        for directory in paths::ancestors(paths::parent(path)) {
            let Some(listing) = self.project.list_directory(directory).await else { continue };
            if directory == paths::parent(path) && listing.is_symlink(paths::file_name(path)) {
                return self.links_to_root_file(path).await;
            }
            return paths::is_within(&listing.real_path, self.root);
        }
        false
    }

    async fn links_to_root_file(&self, path: &str) -> bool {
        let Some(listing) = self.project.list_directory(self.root).await else { return false };
        for name in listing.files.iter().filter(|name| !listing.is_symlink(name)) {
            if self.is_same_file(path, name).await {
                return true;
            }
        }
        false
    }

    /// Whether one of the paths is a symlink to the other. Relative paths start at the root.
    pub async fn is_same_file(&self, left: &str, right: &str) -> bool {
        let file_paths = [left, right].map(|path| paths::join(self.root, path));
        let mut has_symlink = false;
        for path in &file_paths {
            let listing = self.project.list_directory(paths::parent(path)).await;
            has_symlink |= listing.is_some_and(|listing| listing.is_symlink(paths::file_name(path)));
        }
        let fingerprints = self.project.http.io.get_fingerprints(file_paths.into()).await.unwrap_or_default();
        has_symlink && matches!(&fingerprints[..], [Some(left), Some(right)] if left == right)
    }

    pub fn finish(mut self, advice: Option<&str>) -> Exit {
        self.reports.push(match (self.changed_count, self.is_dry_run) {
            (0, _) => "\nNo file was changed.".into(),
            (count, true) => format!("\n{count} files would change. Nothing was written."),
            (count, false) => {
                format!("\n{count} files changed. Restart each client, and approve the server and the hook.")
            }
        });
        self.reports.extend(advice.map(str::to_owned));
        let status = if self.errors.is_empty() { 0 } else { 2 };
        Exit::from_stdout(&self.reports.join("\n"), status).with_warning(&self.errors.join("\n"))
    }
}
