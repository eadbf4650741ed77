//! Lists and scans the files of one application package.

use std::sync::Arc;

use futures::future::join_all;
use rustc_hash::FxHashMap;
use storybook_io::boxed;
use storybook_project::{DirectoryWalker, IgnoreRules, Package, Project, is_output_directory, paths};

use super::ScannedFile;
use super::packages::get_package_name;
use super::scan::scan_imports;

/// Excluded directly below the package. Deeper, they can be routes or features.
const TOP_LEVEL_EXCLUSIONS: [&str; 9] =
    ["cypress", "e2e", "mock", "mocks", "public", "scripts", "test", "tests", "vendor"];
const TEST_DIRECTORIES: [&str; 5] = ["__fixtures__", "__mocks__", "__snapshots__", "__stories__", "__tests__"];
const EXCLUDED_INFIXES: [&str; 7] = ["cy", "figma", "min", "spec", "stories", "story", "test"];
/// One job scans these files while the next ones are read.
const FILES_PER_JOB: usize = 30;

#[derive(Default)]
pub struct ListedFiles {
    pub scripts: Vec<String>,
    pub stylesheets: Vec<String>,
}

fn is_product_file(name: &str) -> bool {
    !name.starts_with('.') && !name.split('.').skip(1).any(|infix| EXCLUDED_INFIXES.contains(&infix))
}

fn is_product_directory(path: &str, root: &str) -> bool {
    let name = paths::file_name(path);
    let is_excluded_at_top_level = is_output_directory(name) || TOP_LEVEL_EXCLUSIONS.contains(&name);
    !(TEST_DIRECTORIES.contains(&name) || (paths::parent(path) == root && is_excluded_at_top_level))
}

/// Omits the files of nested packages, and symlinked directories.
#[boxed]
pub async fn list_application_files(project: &Project, root: &str) -> ListedFiles {
    let mut ignore_rules = IgnoreRules::load_from_ancestors(project, root).await;
    let (mut walker, mut files) = (DirectoryWalker::new(project, root), ListedFiles::default());
    while let Some(level) = walker.list_next_level().await {
        for (directory, listing) in level {
            if directory != root {
                let has_manifest = listing.has_file("package.json");
                if has_manifest && project.read_package(&directory).await.is_some_and(|package| package.name.is_some())
                {
                    continue;
                }
                ignore_rules.load_directory(project, &directory).await;
            }
            for name in listing.files.iter().filter(|name| is_product_file(name)) {
                let list = match name {
                    _ if paths::is_script(name) || paths::is_component_file(name) || name.ends_with(".astro") => {
                        &mut files.scripts
                    }
                    _ if paths::is_stylesheet(name) => &mut files.stylesheets,
                    _ => continue,
                };
                list.extend(Some(format!("{directory}/{name}")).filter(|path| !ignore_rules.is_ignored(path, false)));
            }
            walker.queue_subdirectories(&directory, &listing, |path| {
                is_product_directory(path, root)
                    && !listing.is_symlink(paths::file_name(path))
                    && !ignore_rules.is_ignored(path, true)
            });
        }
    }
    files.scripts.sort();
    files
}

fn scan_file((path, text): (String, Arc<String>)) -> ScannedFile {
    let may_have_jsx = !paths::extension(&path).ends_with("ts");
    ScannedFile { imports: scan_imports(&text, may_have_jsx), path }
}

/// A file that cannot be read has no imports.
#[boxed]
pub async fn scan_files(project: &Project, scripts: Vec<String>) -> Vec<ScannedFile> {
    let scan_chunk = async |chunk: &[String]| {
        let mut texts = Vec::new();
        for (path, text) in chunk.iter().zip(join_all(chunk.iter().map(|path| project.read_text(path))).await) {
            texts.push((path.clone(), text.unwrap_or_default()));
        }
        let scanned_files = project.http.io.run_job(move || Vec::from_iter(texts.into_iter().map(scan_file))).await;
        scanned_files.inspect_err(|error| project.record_load_error("the imports of some files", &error.message))
    };
    join_all(scripts.chunks(FILES_PER_JOB).map(scan_chunk)).await.into_iter().flatten().flatten().collect()
}

/// Returns the script that `specifier` resolves to, unless it belongs to a library.
#[boxed]
pub async fn resolve_local_path(
    project: &Project,
    package: &Package,
    directory: &str,
    specifier: &str,
) -> Option<String> {
    if let Some(name) = get_package_name(specifier).filter(|name| package.name.as_deref() != Some(name))
        && let Some((imported, _)) = project.find_package(directory, name).await
        && (imported.is_installed() || imported.has_entry())
    {
        return None;
    }
    let path = project.resolve_import(directory, specifier).await?;
    ((paths::is_script(&path) || paths::is_component_file(&path)) && !path.contains("/node_modules/")).then_some(path)
}

/// Sets `local_path` on each import that has a rendered binding.
#[boxed]
pub async fn resolve_local_imports(project: &Project, package: &Package, files: &mut [ScannedFile]) {
    // A non-relative specifier resolves to the same file in all directories that share a tsconfig.
    let mut paths_by_specifier = FxHashMap::<(usize, String), Option<String>>::default();
    for ScannedFile { path, imports } in files.iter_mut().filter(|file| file.has_elements()) {
        let directory = paths::parent(path);
        let tsconfig_id = Arc::as_ptr(&project.get_aliases(directory).await).addr();
        for import in imports.iter_mut().filter(|import| import.count_elements() > 0) {
            let is_relative = import.specifier.starts_with('.');
            let key = match is_relative {
                true => (0, paths::join(directory, &import.specifier)),
                false => (tsconfig_id, import.specifier.clone()),
            };
            import.local_path = match paths_by_specifier.get(&key) {
                Some(local_path) => local_path.clone(),
                None => {
                    let local_path = resolve_local_path(project, package, directory, &import.specifier).await;
                    paths_by_specifier.entry(key).or_insert(local_path).clone()
                }
            };
        }
    }
}
