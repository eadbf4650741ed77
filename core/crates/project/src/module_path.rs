//! Resolves a path to a module's file: extension substitution, implicit extensions, and directories.

use super::{Project, paths};
use storybook_io::boxed;
use storybook_model::SortExt;

/// Longest first, so that a declaration extension is removed whole.
const SCRIPT_EXTENSIONS: [&str; 11] =
    [".d.mts", ".d.cts", ".d.ts", ".tsx", ".mts", ".cts", ".jsx", ".mjs", ".cjs", ".ts", ".js"];
const IMPLICIT_EXTENSIONS: [&str; 5] = [".ts", ".tsx", ".d.ts", ".js", ".jsx"];
/// The extensions that TypeScript requires in a specifier, and bundlers do not.
const BUNDLER_EXTENSIONS: [&str; 6] = [".mts", ".d.mts", ".mjs", ".cts", ".d.cts", ".cjs"];

/// Splits `path` before its script extension, which is empty if it has none.
pub fn split_script_extension(path: &str) -> (&str, &str) {
    let length = SCRIPT_EXTENSIONS.iter().find(|extension| path.ends_with(**extension)).map_or(0, |text| text.len());
    path.split_at(path.len() - length)
}

/// The extensions that TypeScript tries in place of `extension`, in order.
fn get_substitute_extensions(extension: &str) -> &'static [&'static str] {
    match extension {
        ".mjs" | ".mts" | ".d.mts" => &[".mts", ".d.mts", ".mjs"],
        ".cjs" | ".cts" | ".d.cts" => &[".cts", ".d.cts", ".cjs"],
        ".tsx" | ".jsx" => &[".tsx", ".ts", ".d.ts", ".jsx", ".js"],
        _ => &IMPLICIT_EXTENSIONS,
    }
}

fn is_asset(path: &str) -> bool {
    paths::is_stylesheet(path) || matches!(paths::extension(path), "json" | "md" | "mdx")
}

impl Project {
    pub async fn find_first_file(
        &self,
        candidates: impl IntoIterator<Item = String, IntoIter: Send>,
    ) -> Option<String> {
        for path in candidates {
            if let Some(resolved) = self.find_file(&path).await {
                return Some(resolved);
            }
        }
        None
    }

    /// Of an installed package only TypeScript files are read, declarations first: its JavaScript is large and has no
    /// type information.
    async fn find_with_extensions(&self, stem: &str, extensions: &[&'static str]) -> Option<String> {
        let mut extensions = extensions.to_vec();
        if stem.contains("/node_modules/") {
            extensions.retain(|extension| !extension.contains("js"));
            extensions.stable_sort_by_key(|extension| !extension.starts_with(".d."));
        }
        self.find_first_file(extensions.iter().map(|extension| format!("{stem}{extension}")).collect::<Vec<_>>()).await
    }

    /// Resolves a path that must have an extension, such as a target in `exports`.
    pub(crate) async fn resolve_complete_path(&self, path: &str) -> Option<String> {
        let (stem, extension) = split_script_extension(path);
        let is_exact = extension.contains("ts") || is_asset(path);
        if is_exact && let Some(resolved) = self.find_file(path).await {
            return Some(resolved);
        }
        if extension.is_empty() {
            return None;
        }
        self.find_with_extensions(stem, get_substitute_extensions(extension)).await
    }

    async fn resolve_file(&self, path: &str) -> Option<String> {
        match self.resolve_complete_path(path).await {
            None if !paths::is_script(path) => self.find_with_extensions(path, &IMPLICIT_EXTENSIONS).await,
            resolved => resolved,
        }
    }

    /// Resolves the entry that the `package.json` in `directory` declares, without `exports`.
    pub(crate) async fn resolve_declared_entry(&self, directory: &str) -> Option<String> {
        let package = self.read_package(directory).await?;
        for path in package.list_declared_entries().iter().map(|entry| paths::join(&package.directory, entry)) {
            if let Some(resolved) = self.resolve_file(&path).await {
                return Some(resolved);
            }
            if let Some(resolved) = self.find_with_extensions(&format!("{path}/index"), &IMPLICIT_EXTENSIONS).await {
                return Some(resolved);
            }
        }
        None
    }

    /// Resolves a module path that may omit its extension or name a directory, as TypeScript does.
    pub(crate) async fn resolve_typescript_path(&self, path: &str) -> Option<String> {
        if let Some(resolved) = self.resolve_file(path).await {
            return Some(resolved);
        }
        // Each candidate is a request to a dev server, and a project's own directories rarely have a package.json.
        if (self.dev_server.is_none() || path.contains("/node_modules/"))
            && let Some(resolved) = self.resolve_declared_entry(path).await
        {
            return Some(resolved);
        }
        self.find_with_extensions(&format!("{path}/index"), &IMPLICIT_EXTENSIONS).await
    }

    /// Resolves a module path as TypeScript does, or else as a bundler does.
    #[boxed]
    pub async fn resolve_module_path(&self, path: &str) -> Option<String> {
        if let Some(resolved) = self.resolve_typescript_path(path).await {
            return Some(resolved);
        }
        let (stem, extension) = split_script_extension(path);
        let index = format!("{path}/index");
        // A package can have one declaration file for both of its module formats.
        let format_neutral: &[&str] = if extension.is_empty() { &[] } else { &IMPLICIT_EXTENSIONS };
        for (stem, extensions) in [(stem, format_neutral), (stem, &BUNDLER_EXTENSIONS), (&index, &BUNDLER_EXTENSIONS)] {
            if let Some(resolved) = self.find_with_extensions(stem, extensions).await {
                return Some(resolved);
            }
        }
        // Any other file is last, because a dev server also serves `Chip.types.ts` as `Chip.types`.
        let is_other_file = extension.is_empty() && !paths::extension(path).is_empty();
        if is_other_file { self.find_file(path).await } else { None }
    }
}
