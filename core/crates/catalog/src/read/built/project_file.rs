//! Parses `project.json`, which is optional in a build.

use serde::Deserialize;
use storybook_model::{Entry, Framework};

use crate::read::lenient::{Lenient, LenientMap, LenientString};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProjectFile {
    storybook_version: LenientString,
    pub builder: LenientString,
    pub ref_count: Lenient<usize>,
    renderer: LenientString,
    framework: Lenient<PackageInfo>,
    storybook_packages: LenientMap<PackageInfo>,
}

impl ProjectFile {
    /// Detects the framework from the package names, or else from the file extensions in `entries`.
    pub fn detect_framework(&self, entries: &[Entry]) -> Framework {
        let packages = [self.renderer.0.clone(), self.get_framework_package()];
        packages.iter().flatten().find_map(|package| Framework::from_package_name(package)).unwrap_or_else(|| {
            let list_paths = || entries.iter().flat_map(|entry| entry.component_path.iter().chain(&entry.import_path));
            let suffixes =
                [(".vue", Framework::Vue), (".svelte", Framework::Svelte), (".component.ts", Framework::Angular)];
            let detected = suffixes.into_iter().find(|(suffix, _)| list_paths().any(|path| path.ends_with(suffix)));
            detected.map(|(_, framework)| framework).unwrap_or_default()
        })
    }

    pub fn get_framework_package(&self) -> Option<String> {
        self.framework.clone().unwrap_or_default().name.0
    }

    pub fn get_version(&self) -> Option<String> {
        let find_package_version =
            || self.storybook_packages.clone().into_entries().find_map(|(_, package)| package.version.0);
        self.storybook_version.0.clone().or_else(find_package_version)
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct PackageInfo {
    name: LenientString,
    version: LenientString,
}
