//! Finds the `main` files of a project's Storybook configurations.

use futures::future::join_all;
use storybook_io::boxed;
use storybook_project::{Project, is_output_directory, paths};

/// The number of directory levels to search for a configuration.
const MAX_DEPTH: usize = 4;
/// In Storybook's order of precedence.
const CONFIG_EXTENSIONS: [&str; 8] = ["js", "ts", "jsx", "tsx", "mjs", "mts", "cjs", "cts"];

/// Finds the configuration file whose path without an extension is `stem`.
#[boxed]
pub async fn find_config_file(project: &Project, stem: &str) -> Option<String> {
    project.find_first_file(CONFIG_EXTENSIONS.map(|extension| format!("{stem}.{extension}"))).await
}

async fn find_main_files_in(project: &Project, directories: Vec<String>) -> Vec<String> {
    let lookups =
        directories.iter().map(async |directory| find_config_file(project, &format!("{directory}/main")).await);
    let main_files: indexmap::IndexSet<String> = join_all(lookups).await.into_iter().flatten().collect();
    main_files.into_iter().collect()
}

/// The directories that the scripts of the root package pass to Storybook's `--config-dir`.
async fn list_script_config_directories(project: &Project) -> Vec<String> {
    let Some(package) = project.read_package(&project.root).await else { return Vec::new() };
    let commands = package.list_scripts().flat_map(|script| script.split(['&', ';']));
    let directories = commands.filter_map(|command| {
        let mut words = command.split([' ', '=', '"', '\'']).filter(|word| !word.is_empty());
        words.find(|word| matches!(*word, "storybook" | "start-storybook" | "build-storybook"))?;
        words.find(|word| matches!(*word, "-c" | "--config-dir"))?;
        Some(paths::join(&package.directory, words.next()?))
    });
    directories.collect()
}

/// The `main` files of the conventionally named configurations nearest to the root, or else those that a script names.
#[boxed]
pub async fn find_main_files(project: &Project) -> Vec<String> {
    let mut directories = vec![project.root.clone()];
    // An installed package has hundreds of directories of build output, and is not a monorepo.
    let max_depth = if project.root.contains("/node_modules/") { 1 } else { MAX_DEPTH };
    for depth in 0..max_depth {
        let listings = join_all(directories.iter().map(|directory| project.list_directory(directory))).await;
        let subdirectories = listings
            .iter()
            .flatten()
            .flat_map(|listing| listing.directories.iter().map(|name| format!("{}/{name}", listing.real_path)));
        let subdirectories: Vec<String> = subdirectories
            .filter(|path| !path.ends_with("/node_modules") && !is_output_directory(paths::file_name(path)))
            .collect();
        let candidates = subdirectories
            .iter()
            .chain(directories.iter().filter(|_| depth == 0))
            .filter(|path| matches!(paths::file_name(path), ".storybook" | "storybook" | ".rnstorybook"));
        let main_files = find_main_files_in(project, candidates.cloned().collect()).await;
        if !main_files.is_empty() {
            return main_files;
        }
        directories = subdirectories.into_iter().filter(|path| !paths::file_name(path).starts_with('.')).collect();
    }
    find_main_files_in(project, list_script_config_directories(project).await).await
}
