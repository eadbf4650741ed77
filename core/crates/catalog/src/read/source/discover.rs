//! Builds the story index of a source directory, and finds its packages and their exports.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::{join_all, try_join_all};
use indexmap::{IndexMap, IndexSet};
use storybook_interpreter::Interpreter;
use storybook_io::boxed;
use storybook_model::error::Result;
use storybook_model::{EntryKind, Framework, LoadError, SortExt};
use storybook_project::{Package, Project, paths};

use super::config::{self, StorybookConfig};
use super::exports::{ExportDetail, PublicApi};
use super::index::{IndexOptions, build_story_index};
use super::story_components::{self, ComponentReference, StoryComponents, StoryFile};
use super::{SourceReader, template_packages};
use crate::read::composed::{MAX_REFS, StorybookRef};
use crate::read::csf;

#[boxed]
pub async fn load_preview(
    project: &Arc<Project>,
    path: Option<String>,
) -> (Arc<csf::PreviewAnnotations>, Vec<LoadError>) {
    let evaluation = project.evaluate(move |linker| {
        let mut interpreter = Interpreter::new(linker);
        let module = interpreter.instantiate(&linker.open_file(path.as_ref()?)?.module);
        let namespace = interpreter.get_namespace(module);
        Some(csf::extract_preview_annotations(&mut interpreter, &namespace))
    });
    let (preview, load_errors) = evaluation.await.unwrap_or_default();
    (Arc::new(preview.unwrap_or_default()), load_errors)
}

/// The packages that declare the components of `stories`. A story file with an installed or unresolved component
/// contributes its own package. Without stories, the result is the package of the project root.
async fn find_packages(project: &Project, stories: &[StoryFile]) -> Vec<Arc<Package>> {
    let component_files = stories.iter().map(|(story_path, _, component)| match component {
        Some(component) if !component.file.contains("/node_modules/") => &component.file,
        _ => story_path,
    });
    let root = stories.is_empty().then_some(project.root.as_str());
    let directories: Vec<&str> = component_files.map(|path| paths::parent(path)).chain(root).collect();
    let packages = join_all(directories.iter().map(|directory| project.find_enclosing_package(directory))).await;
    let packages_by_directory: IndexMap<_, _> =
        packages.into_iter().flatten().map(|package| (package.directory.clone(), package)).collect();
    packages_by_directory.into_values().collect()
}

/// The project files, other than the story files themselves, that declare a story's component that `api` lacks.
fn find_private_component_files(api: &PublicApi, stories: &[StoryFile]) -> Vec<String> {
    let mut files = IndexSet::new();
    for (story_path, _, component) in stories {
        if let Some(component) = component
            && api.find_by_identity(&component.identity).is_none()
            && component.file != *story_path
            && !component.file.contains("/node_modules/")
        {
            files.insert(component.file.clone());
        }
    }
    files.into_iter().collect()
}

impl SourceReader {
    pub(super) async fn build_index(&mut self, main_files: &[String]) -> Result<()> {
        let project = self.project.clone();
        let mut configs = try_join_all(main_files.iter().map(|main| config::read_config(&project, main))).await?;
        let has_web_storybook = configs.iter().any(|config| !config.is_react_native);
        configs.stable_sort_by_key(|config| config.is_react_native);
        for config in configs {
            let StorybookConfig { directory, preview: preview_path, framework_package, docs, files, .. } = config;
            let (preview, preview_errors) = load_preview(&project, preview_path.clone()).await;
            let index =
                build_story_index(&project, files, IndexOptions { project_tags: preview.tags.clone(), docs }).await;
            self.load_errors.extend([config.load_errors, preview_errors, index.load_errors].concat());
            for (path, mut entry) in index.entries.into_values() {
                entry.import_path = Some(paths::get_relative_path(paths::parent(&directory), &path));
                // Both Storybooks can include a file. Otherwise they have different components with the same titles.
                let is_indexed = self.entry_files.get(&entry.id).is_some_and(|(indexed_path, _)| *indexed_path == path);
                if is_indexed {
                    continue;
                }
                if config.is_react_native && has_web_storybook {
                    entry = entry.with_ref_prefix("react-native", "React Native");
                }
                if !self.entry_files.contains_key(&entry.id) {
                    self.entry_files.insert(entry.id.clone(), (path, preview.clone()));
                    self.entries.push(entry);
                }
            }
            self.source_info.unread_refs.extend(config.refs.iter().map(|storybook_ref| storybook_ref.id.clone()));
            self.refs.extend(config.refs);
            self.previews.extend(preview_path);
            self.import_base_directories.push(paths::parent(&directory).to_owned());
            self.source_info.framework_package = self.source_info.framework_package.take().or(framework_package);
            let enclosing_package = project.find_enclosing_package(&directory).await;
            let installed_version =
                project.find_package(&directory, "storybook").await.and_then(|(package, _)| package.version.clone());
            let required_version = enclosing_package.and_then(|enclosing_package| {
                Some(enclosing_package.get_dependency_version("storybook")?.trim_start_matches(['^', '~']).to_owned())
            });
            self.source_info.version = installed_version
                .or(required_version.filter(|version| version.starts_with(|c: char| c.is_ascii_digit())));
        }
        Ok(())
    }

    /// Removes the `refs` that have a constant HTTP URL, for the caller to open.
    pub fn take_refs(&mut self) -> Vec<StorybookRef> {
        let readable_refs = self.refs.extract_if(.., |storybook_ref| storybook_ref.location.is_some());
        let refs = readable_refs.take(MAX_REFS).collect();
        self.source_info.unread_refs = self.refs.iter().map(|storybook_ref| storybook_ref.id.clone()).collect();
        refs
    }

    /// Finds the packages that contain the stories' components, and reads their exports.
    pub(super) async fn load_story_components(&mut self) -> Result<()> {
        let project = self.project.clone();
        let stories = self.entries.iter().filter(|entry| entry.kind == EntryKind::Story);
        let titles: IndexMap<String, String> =
            stories.map(|entry| (self.entry_files[&entry.id].0.clone(), entry.title.clone())).collect();
        let files: Vec<String> = titles.keys().cloned().collect();
        let resolve_meta_components = move |linker: &storybook_project::ProjectLinker<'_>| {
            files
                .iter()
                .map(|path| story_components::resolve_meta_component(linker, linker.open_file(path)?))
                .collect::<Vec<Option<ComponentReference>>>()
        };
        let stories: Vec<_> = titles
            .into_iter()
            .zip(project.evaluate(resolve_meta_components).await?.0)
            .map(|((path, title), reference)| (path, title, reference))
            .collect();

        self.packages = find_packages(&project, &stories).await;

        let mut api = PublicApi::new(if self.is_check_only && stories.is_empty() && self.application.is_none() {
            ExportDetail::find_minimum(&project, &self.packages).await
        } else {
            ExportDetail::Declarations
        });
        api.add_packages(&project, &self.list_importable_packages()).await?;
        if self.source_info.framework_package.as_deref().and_then(Framework::from_package_name)
            != Some(Framework::React)
        {
            let load_errors =
                template_packages::exclude_non_component_exports(&project, &self.packages, &mut api.exports).await;
            // An application exports nothing, and a Storybook names the files of its components.
            self.load_errors
                .extend(load_errors.into_iter().filter(|_| self.application.is_none() && stories.is_empty()));
        }
        self.add_application(&mut api).await?;
        api.add_files(&project, find_private_component_files(&api, &stories)).await?;
        // Load each tsconfig now, so that a syntax error is reported even if no import has needed the file yet.
        join_all(self.packages.iter().map(|package| project.get_aliases(&package.directory))).await;
        self.load_errors.extend(project.get_load_errors().into_iter().chain(api.load_errors.drain(..)));
        if self.source_info.framework_package.is_none() {
            self.source_info.framework = api.find_framework().unwrap_or_default();
        }
        self.story_components = StoryComponents::new(api, &stories, self.published_story_ids.is_some());
        self.assign_component_paths(&stories);
        Ok(())
    }

    /// Sets the `component_path` of each entry that has none.
    fn assign_component_paths(&mut self, stories: &[StoryFile]) {
        let reference: HashMap<&String, &ComponentReference> =
            stories.iter().filter_map(|(path, _, reference)| Some((path, reference.as_ref()?))).collect();
        for entry in &mut self.entries {
            let path = &self.entry_files[&entry.id].0;
            let component_file = self
                .story_components
                .exports_by_story_file
                .get(path)
                .map(|export| export.get_declaring_path())
                .or(reference.get(path).map(|reference| reference.file.as_str()));
            let base = self.import_base_directories.iter().find(|base| {
                entry.import_path.as_ref().is_some_and(|import_path| paths::join(base, import_path) == *path)
            });
            entry.component_path = entry.component_path.take().or(component_file
                .zip(base)
                .map(|(component_file, base)| paths::get_relative_path(base, component_file)));
        }
    }
}
