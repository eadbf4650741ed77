//! Finds the declaration by which a package gives a styling library the type of its theme.

use storybook_discovery::get_package_name;
use storybook_model::{SortExt, is_listed};
use storybook_project::{Package, paths};

use super::SourceReader;

/// The packages whose theme type lacks a design system's keys until it is augmented.
const THEMED_PACKAGES: &str = "styled-components @emotion/react @mui/material @mui/system @mui/joy @mantine/core \
    @chakra-ui/react theme-ui @theme-ui/css @xstyled/system goober antd-style tamagui @tamagui/core";
/// Words in the name of a file that may have the declaration.
const FILE_NAME_WORDS: [&str; 9] =
    ["styled", "emotion", "theme", "global", "declaration", "augment", "override", "mui", "mantine"];
const MAX_DIRECTORY_DEPTH: usize = 4;
const MAX_CANDIDATE_FILES: usize = 40;

/// Each `declare module` statement in `code` that augments one of `THEMED_PACKAGES`, with that package's name.
fn list_theme_augmentations(code: &str) -> impl Iterator<Item = (&str, &str)> {
    code.match_indices("declare module ").filter_map(|(offset, keyword)| {
        // One in a comment only shows users how to write their own.
        let is_statement = code[..offset].rsplit('\n').next()?.trim().is_empty();
        let package_name = get_package_name(code[offset + keyword.len()..].split(['"', '\'']).nth(1)?)?;
        let length = code[offset..].find("\n}").map_or(code.len() - offset, |end| end + 2);
        let is_themed = is_listed(THEMED_PACKAGES, package_name);
        (is_statement && is_themed).then(|| (package_name, &code[offset..offset + length]))
    })
}

pub fn has_theme_augmentation(code: &str) -> bool {
    list_theme_augmentations(code).next().is_some()
}

impl SourceReader {
    async fn list_augmentation_candidates(&self, package: &Package) -> Vec<String> {
        let should_enter = |path: &str, depth| depth <= MAX_DIRECTORY_DEPTH && paths::file_name(path) != "node_modules";
        let mut files = self.project.list_files_recursively(&package.directory, should_enter).await;
        files.retain(|path| {
            let name = paths::file_name(path).to_lowercase();
            name.ends_with(".ts") && FILE_NAME_WORDS.iter().any(|word| name.contains(word))
        });
        files.stable_sort_by_key(String::len);
        files.truncate(MAX_CANDIDATE_FILES);
        files
    }

    /// The path of the file that augments the theme type, and its imports followed by the augmentation.
    pub(crate) async fn load_theme_augmentation(&self) -> Option<(String, String)> {
        let is_themed =
            |package: &Package| THEMED_PACKAGES.split(' ').any(|name| package.get_dependency_version(name).is_some());
        for package in self.packages.iter().filter(|package| is_themed(package)) {
            for path in self.list_augmentation_candidates(package).await {
                let text = self.project.read_text(&path).await.unwrap_or_default();
                // A package's augmentation of its own modules is an option that users enable.
                let is_external = |(name, _): &(&str, &str)| package.get_dependency_version(name).is_some();
                let statements: Vec<&str> =
                    list_theme_augmentations(&text).filter(is_external).map(|(_, code)| code).collect();
                if statements.is_empty() {
                    continue;
                }
                let imports = text.lines().filter(|line| line.starts_with("import ") && line.contains(['"', '\'']));
                let code = imports.chain(statements.into_iter().flat_map(str::lines)).collect::<Vec<_>>().join("\n");
                return Some((self.project.display_path(&path), code));
            }
        }
        None
    }
}
