//! Finds the files that extend a module's types with `declare module`.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::join_all;
use storybook_syntax::contains_substring;
use storybook_typescript::SourceFile;

use super::{Project, is_output_directory, paths};

const TYPESCRIPT_EXTENSIONS: [&str; 4] = ["ts", "tsx", "mts", "cts"];
/// The starts of import statements that bind no name, and so exist for the imported file's effects.
const EFFECT_IMPORTS: [&str; 3] = ["import ", "import {} from ", "import type {} from "];
/// The number of imports between the application and an augmentation in a package.
const MAX_IMPORT_DEPTH: usize = 3;

/// With `includes_reexports`, also lists the specifiers of `export *`, by which a package combines augmentations.
fn list_effect_specifiers(text: &str, includes_reexports: bool) -> Vec<&str> {
    let statements = text.lines().filter(|line| line.starts_with("import ") || line.starts_with("export * "));
    let specifiers = statements.filter_map(|line| {
        let mut prefixes = EFFECT_IMPORTS.into_iter().chain(includes_reexports.then_some("export * from "));
        prefixes.find_map(|prefix| line.strip_prefix(prefix)?.strip_prefix(['"', '\''])?.split(['"', '\'']).next())
    });
    specifiers.filter(|specifier| !paths::is_stylesheet(specifier)).collect()
}

impl Project {
    /// A view takes the files from its parent, so that it depends on the result of the search and not on every file.
    pub(super) async fn load_augmentation_files(&self) -> Vec<Arc<SourceFile>> {
        let owner = self.tracer.as_ref().map_or(self, |tracer| &tracer.parent);
        let files = owner.augmentation_files.get_or_init(|| owner.find_augmentation_files()).await;
        files.iter().for_each(|file| self.trace_file(&file.path));
        self.augmentation_files.get_or_init(|| async { files.clone() }).await.clone()
    }

    /// Searches the application, the entry point of an installed package, and what they import for its effects.
    async fn find_augmentation_files(&self) -> Vec<Arc<SourceFile>> {
        let mut level = self.list_application_files().await;
        if let Some(package) = self.read_package(&self.root).await.filter(|package| package.is_installed()) {
            level.extend(self.resolve_package_entry(&package, ".").await);
        }
        let (mut visited, mut files) = (BTreeSet::new(), Vec::new());
        for depth in 0..=MAX_IMPORT_DEPTH {
            level
                .retain(|path| TYPESCRIPT_EXTENSIONS.contains(&paths::extension(path)) && visited.insert(path.clone()));
            let results = join_all(level.iter().map(|path| self.scan_for_augmentations(path, depth > 0))).await;
            level.clear();
            for (file, imported_paths) in results.into_iter().flatten() {
                files.extend(file);
                level.extend(imported_paths);
            }
        }
        files
    }

    /// The application of an installed package is the project that contains its `node_modules`.
    async fn list_application_files(&self) -> Vec<String> {
        let application = self.root.split_once("/node_modules/").map_or(&*self.root, |(application, _)| application);
        let listing = self.list_directory(application).await;
        if !listing.is_some_and(|listing| listing.has_file("package.json") || listing.has_file("tsconfig.json")) {
            return Vec::new();
        }
        let is_source_directory = |directory: &str, _| {
            !is_output_directory(paths::file_name(directory)) || directory[application.len()..].contains("/src/")
        };
        self.list_files_recursively(application, is_source_directory).await
    }

    /// Returns the file at `path` if it has an augmentation, and the paths that it imports for their effects.
    async fn scan_for_augmentations(
        &self,
        path: &str,
        includes_reexports: bool,
    ) -> Option<(Option<Arc<SourceFile>>, Vec<String>)> {
        let text = self.read_text(path).await.ok()?;
        let mut imported_paths = Vec::new();
        for specifier in list_effect_specifiers(&text, includes_reexports) {
            imported_paths.extend(self.resolve_import(paths::parent(path), specifier).await);
        }
        if !contains_substring(&text, "declare module") {
            return Some((None, imported_paths));
        }
        let file = self.parse_source(path).await.map_err(|error| self.record_load_error(&error.subject, &error.cause));
        Some((file.ok(), imported_paths))
    }
}
