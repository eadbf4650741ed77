//! Reads a design system without building it: from a project directory, an installed package, or Storybook's dev
//! server.

mod application;
mod auto_imports;
mod code_connect;
mod config;
mod csf_ast;
mod default_theme;
mod discover;
mod element_manifests;
mod element_sources;
mod export_answers;
mod export_names;
mod exports;
mod guidelines;
mod hooks;
mod icon_packages;
mod index;
mod library_styles;
mod mdx;
mod naming;
mod on_demand;
mod private_properties;
mod scope;
mod setup_page;
mod stories;
mod story_components;
mod styles;
mod template_packages;
mod theme_augmentation;
mod token_data_files;
mod token_packages;

use std::collections::{HashMap, HashSet};
use std::future::ready;
use std::sync::Arc;

use futures::future::{BoxFuture, join_all};
use indexmap::IndexMap;
use storybook_discovery::DiscoveredApplication;
use storybook_frameworks::AnyFramework;
use storybook_interpreter::Interpreter;
use storybook_io::{Http, Memo, boxed, decode_text};
use storybook_model::error::{ErrorCode, Result};
use storybook_model::{CodeConnectLink, Component, Entry, Exports, Framework, LoadError, Page, SourceInfo, StoryGroup};
use storybook_project::{Package, Project, paths};
use storybook_settings::Settings;
use storybook_tokens::Styles;
use url::Url;

pub(crate) use self::application::ICON_TITLE_PREFIX;
pub(crate) use self::icon_packages::{IconModule, MIN_ICON_COUNT};
use self::mdx::MdxDocument;
pub use self::setup_page::SETUP_PAGE_ID;
pub(crate) use self::story_components::ListedExport;
use self::story_components::StoryComponents;
pub use self::story_components::promote_part;
pub(crate) use self::theme_augmentation::has_theme_augmentation;
use super::{Dependencies, Reader, csf};

const FRAMEWORK: &dyn storybook_frameworks::Framework = &AnyFramework;
/// The virtual directory of a dev server's files. Files above it cannot be requested.
const DEV_ROOT: &str = "/dev-server/project";
const DEV_RECHECK_MS: u64 = 1000;

type LoadedExport = (Component, Vec<LoadError>);

pub struct SourceReader {
    project: Arc<Project>,
    source_info: SourceInfo,
    entries: Vec<Entry>,
    /// By entry id: the path of the entry's file, and the preview that applies to it.
    entry_files: HashMap<String, (String, Arc<csf::PreviewAnnotations>)>,
    previews: Vec<String>,
    refs: Vec<super::composed::StorybookRef>,
    /// The directories that the entries' import paths are relative to.
    import_base_directories: Vec<String>,
    packages: Vec<Arc<Package>>,
    story_components: Arc<StoryComponents>,
    /// The results of `load_export`, by the identity of the export and the tag.
    loaded_exports: Memo<(String, String), Option<LoadedExport>>,
    /// The results of `load_export_names`, by specifier.
    export_names: Memo<String, Option<Arc<Exports>>>,
    /// The number of queries that `answer_queries` has received.
    query_count: std::sync::atomic::AtomicUsize,
    /// See `Settings::is_check_only`.
    is_check_only: bool,
    /// The headings of the documentation sections to omit, which are for the design system's maintainers.
    skipped_sections: Vec<String>,
    load_errors: Vec<LoadError>,
    /// The only file to read, if the location is a token file.
    token_file: Option<String>,
    /// See `Settings::published_story_ids`.
    published_story_ids: Option<Arc<HashSet<String>>>,
    /// The URL and the content of a dev server's index.
    dev_server_index: Option<(Url, Arc<String>)>,
    /// Set if the directory contains an application.
    application: Option<Arc<DiscoveredApplication>>,
    /// The reader shares the project of an application's reader, which loads the tokens and detects changes.
    is_companion: bool,
    themes: async_lock::OnceCell<Vec<super::theme::LibraryTheme>>,
}

impl SourceReader {
    async fn new(
        http: &Arc<Http>,
        root: String,
        server: Option<Url>,
        source_info: SourceInfo,
        skipped_sections: &[String],
        previous: &[Arc<dyn Reader>],
    ) -> Result<Self> {
        let previous_project = previous
            .iter()
            .filter_map(|reader| reader.project())
            .find(|project| project.has_location(&root, server.as_ref()));
        let project = Arc::new(match previous_project {
            Some(previous_project) => previous_project.create_next_generation().await?,
            None => Project::new(http.clone(), root, server),
        });
        Ok(Self::from_project(project, source_info, skipped_sections))
    }

    fn from_project(project: Arc<Project>, source_info: SourceInfo, skipped_sections: &[String]) -> Self {
        let (
            entries,
            entry_files,
            previews,
            import_base_directories,
            packages,
            story_components,
            load_errors,
            dev_server_index,
        ) = Default::default();
        Self {
            project,
            source_info,
            entries,
            entry_files,
            previews,
            import_base_directories,
            packages,
            story_components,
            refs: Vec::new(),
            skipped_sections: skipped_sections.to_vec(),
            loaded_exports: Memo::default(),
            export_names: Memo::default(),
            query_count: Default::default(),
            is_check_only: false,
            token_file: None,
            published_story_ids: None,
            load_errors,
            dev_server_index,
            application: None,
            is_companion: false,
            themes: Default::default(),
        }
    }

    /// `None` if `root` has no Storybook configuration, no package and no tokens.
    #[boxed]
    pub async fn from_directory(
        http: &Arc<Http>,
        location: &str,
        root: String,
        settings: &Settings,
        previous: &[Arc<dyn Reader>],
    ) -> Result<Option<Self>> {
        let source_info =
            SourceInfo { location: location.to_owned(), builder: Some("source".into()), ..SourceInfo::default() };
        let mut source = Self::new(http, root, None, source_info, &settings.skipped_sections, previous).await?;
        source.published_story_ids = settings.published_story_ids.clone();
        source.is_check_only = settings.is_check_only;
        let mut main_files = config::find_main_files(&source.project).await;
        if settings.published_story_ids.is_none()
            && (main_files.is_empty() || settings.reads_application_with_storybook)
        {
            source.application = storybook_discovery::discover_application(&source.project).await.map(Arc::new);
        }
        if main_files.is_empty() {
            main_files = source.find_workspace_main_files().await;
        }
        source.build_index(&main_files).await?;
        if let Some(published_story_ids) = &source.published_story_ids {
            source.entries.retain(|entry| published_story_ids.contains(&entry.id));
            // The build succeeded, so a file with a syntax error is not part of it.
            source.load_errors.clear();
        }
        source.source_info.framework =
            source.source_info.framework_package.as_deref().and_then(Framework::from_package_name).unwrap_or_default();
        if source.source_info.framework == Framework::Html {
            return Err(ErrorCode::ConfigurationError.error(format!(
                "an HTML Storybook is not read from source. Build the Storybook in {location}, and pass the build to --from"
            )));
        }
        let has_package = source.project.read_package(&source.project.root).await.is_some();
        if !main_files.is_empty() || has_package || source.application.is_some() {
            source.load_story_components().await?;
            if source.published_story_ids.is_none() {
                source.index_guidelines().await;
                source.index_setup_page();
            }
        } else if source.load_styles().await.is_empty() {
            return Ok(None);
        }
        Ok(Some(source))
    }

    #[boxed]
    pub async fn from_token_file(
        http: &Arc<Http>,
        location: &str,
        path: String,
        previous: &[Arc<dyn Reader>],
    ) -> Result<Self> {
        let source_info =
            SourceInfo { location: location.to_owned(), builder: Some("a token file".into()), ..SourceInfo::default() };
        let source = Self::new(http, paths::parent(&path).to_owned(), None, source_info, &[], previous).await?;
        let source = Self { token_file: Some(path), ..source };
        match source.load_styles().await {
            styles if styles.is_empty() => Err(ErrorCode::InvalidResponse.error(
                styles
                    .load_errors
                    .first()
                    .map_or(format!("{location} defines no tokens"), |load_error| load_error.cause.clone()),
            )),
            _ => Ok(source),
        }
    }

    #[boxed]
    pub async fn has_storybook_config(http: &Arc<Http>, root: String) -> bool {
        !config::find_main_files(&Project::new(http.clone(), root, None)).await.is_empty()
    }

    /// Reads the story index from the dev server of `site`, which also serves the untransformed source files.
    #[boxed]
    pub async fn from_dev_server(
        http: &Arc<Http>,
        site: &super::built::BuiltStorybookReader,
        skipped_sections: &[String],
        previous: &[Arc<dyn Reader>],
    ) -> Result<Self> {
        let (url, index) = site.load_index_text().await?;
        let source_info = SourceInfo { builder: Some("a dev server".into()), ..site.get_basic_source_info() };
        let mut source =
            Self::new(http, DEV_ROOT.into(), url.join(".").ok(), source_info, skipped_sections, previous).await?;
        source
            .previews
            .extend(config::find_config_file(&source.project, &format!("{DEV_ROOT}/.storybook/preview")).await);
        let (preview, load_errors) = discover::load_preview(&source.project, source.previews.first().cloned()).await;
        let locate_entry =
            |entry: &Entry| (paths::join(DEV_ROOT, entry.import_path.as_deref().unwrap_or_default()), preview.clone());
        source.entry_files = site.entries().iter().map(|entry| (entry.id.clone(), locate_entry(entry))).collect();
        (source.entries, source.load_errors, source.dev_server_index) =
            (site.entries().to_vec(), load_errors, Some((url, index)));
        source.load_story_components().await?;
        Ok(source)
    }

    async fn load_file_stories(&self, path: &str, entries: Vec<Entry>) -> StoryGroup {
        let (title, preview) = (entries[0].title.clone(), self.entry_files[&entries[0].id].1.clone());
        let (path, story_components) = (path.to_owned(), self.story_components.clone());
        let framework = self.source_info.framework;
        let evaluation = async {
            let file = self.project.parse_source(&path).await?;
            self.project
                .evaluate(move |linker| {
                    stories::read_story_file(linker, &file, &entries, &preview, &story_components, framework)
                })
                .await
        };
        match evaluation.await {
            Ok((group, load_errors)) => StoryGroup { title, load_errors, ..group },
            Err(error) => StoryGroup {
                load_errors: vec![LoadError::new(format!("the stories of {title}"), &error.message)],
                title,
                fatal_error: Some(error),
                ..StoryGroup::default()
            },
        }
    }

    /// The source files of the design system's packages, excluding build output.
    async fn list_package_files(&self) -> Vec<String> {
        let directories = self
            .packages
            .iter()
            .map(|package| &package.directory)
            .chain(self.packages.is_empty().then_some(&self.project.root));
        let files_by_directory = join_all(directories.map(|directory| self.project.list_source_files(directory))).await;
        files_by_directory.into_iter().flatten().collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}

impl Reader for SourceReader {
    fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn list_storyless_components(&self) -> Vec<super::StorylessComponent<'_>> {
        self.story_components
            .storyless
            .iter()
            .map(|(title, export)| super::StorylessComponent {
                title,
                identity: Some(&export.identity),
                import: export.format_import(),
            })
            .collect()
    }

    fn load_storyless_group<'a>(&'a self, title: &'a str) -> BoxFuture<'a, StoryGroup> {
        let (story_components, key) = (self.story_components.clone(), title.to_owned());
        Box::pin(async move {
            let evaluation = self.project.evaluate(move |linker| {
                story_components.extract_compound_component(
                    &mut FRAMEWORK.create_evaluator(linker),
                    linker,
                    story_components.storyless.get(&key)?,
                    None,
                )
            });
            let (component, load_errors) = evaluation.await.unwrap_or_default();
            StoryGroup {
                title: title.to_owned(),
                framework: component.as_ref().and_then(|component| component.framework).unwrap_or_default(),
                component: component.unwrap_or_default(),
                load_errors,
                ..StoryGroup::default()
            }
        })
    }

    fn load_story_group<'a>(&'a self, entries: &'a [&'a Entry]) -> BoxFuture<'a, StoryGroup> {
        Box::pin(async move {
            let mut entry_files = IndexMap::<&str, Vec<Entry>>::new();
            entries
                .iter()
                .for_each(|&entry| entry_files.entry(&self.entry_files[&entry.id].0).or_default().push(entry.clone()));
            StoryGroup::from_file_groups(
                join_all(entry_files.into_iter().map(|(path, entries)| self.load_file_stories(path, entries))).await,
            )
        })
    }

    fn load_page<'a>(&'a self, entry: &'a Entry) -> BoxFuture<'a, Result<Page>> {
        Box::pin(async move {
            if let Some(application) = self.application.as_ref().filter(|_| entry.id == SETUP_PAGE_ID) {
                return Ok(setup_page::render_setup_page(&self.project, application).await);
            }
            let path = self.entry_files[&entry.id].0.clone();
            let text = self.project.read_text(&path).await?;
            let markdown = if path.ends_with(".md") {
                mdx::strip_front_matter(&text.replace("\r\n", "\n")).to_owned()
            } else {
                let page = self.project.http.io.run_job(move || MdxDocument::parse(&path, &text)).await?;
                self.project.evaluate(move |linker| page.render_markdown(linker)).await?.0
            };
            Ok(Page::from_markdown(&entry.name, Page::remove_sections(&markdown, &self.skipped_sections)))
        })
    }

    fn load_dependencies<'a>(
        &'a self,
        entry: &'a Entry,
        known_identities: Arc<HashSet<String>>,
    ) -> BoxFuture<'a, Result<Dependencies>> {
        Box::pin(async move {
            let file = self.project.parse_source(&self.entry_files[&entry.id].0).await?;
            let evaluation = self.project.evaluate(move |linker| {
                let mut interpreter = Interpreter::new(linker);
                let module = interpreter.instantiate(&file.module);
                let namespace = interpreter.get_namespace(module);
                csf::find_dependencies(&mut interpreter, &namespace, &known_identities)
            });
            Ok(evaluation.await?.0)
        })
    }

    fn load_styles(&self) -> BoxFuture<'_, Styles> {
        if self.is_companion { Box::pin(ready(Styles::default())) } else { Box::pin(styles::load_styles(self)) }
    }

    fn load_component_style_sources<'a>(&'a self, group: &'a StoryGroup) -> BoxFuture<'a, Vec<Arc<String>>> {
        let identity = group.component.identity.as_deref().filter(|_| !self.is_companion);
        Box::pin(styles::read_component_styles(&self.project, identity.unwrap_or_default()))
    }

    fn load_global_names(&self) -> BoxFuture<'_, Option<Vec<String>>> {
        Box::pin(ready(self.entry_files.values().next().map(|(_, preview)| preview.global_names.clone())))
    }

    fn get_module_exports(&self) -> Option<&IndexMap<String, Exports>> {
        Some(&self.story_components.api.modules)
    }

    fn load_code_connect_links(&self) -> BoxFuture<'_, Vec<CodeConnectLink>> {
        Box::pin(async {
            if self.published_story_ids.is_some() || self.is_installed_library() {
                Vec::new()
            } else {
                code_connect::read_connections(&self.project, &self.list_package_files().await).await
            }
        })
    }

    fn get_load_errors(&self) -> Vec<LoadError> {
        self.load_errors.clone()
    }

    fn load_source_info(&self) -> BoxFuture<'_, SourceInfo> {
        Box::pin(async {
            SourceInfo { stylesheets: styles::list_required_stylesheets(self).await, ..self.source_info.clone() }
        })
    }

    fn as_source(&self) -> Option<&SourceReader> {
        Some(self)
    }

    fn project(&self) -> Option<&Arc<Project>> {
        Some(&self.project)
    }

    fn apply_theme_defaults<'a>(&'a self, component: &'a mut storybook_model::Component) -> BoxFuture<'a, ()> {
        Box::pin(self.apply_library_defaults(component))
    }

    fn get_application(&self) -> Option<&Arc<DiscoveredApplication>> {
        self.application.as_ref()
    }

    fn recheck_ms(&self) -> Option<u64> {
        Some(if self.dev_server_index.is_some() { DEV_RECHECK_MS } else { 0 })
    }

    fn is_unchanged(&self) -> BoxFuture<'_, Result<bool>> {
        Box::pin(async {
            if let Some((url, cached_index)) = &self.dev_server_index
                && decode_text(&self.project.http.get(url, None).await?.body) != **cached_index
            {
                return Ok(false);
            }
            Ok(self.is_companion || self.project.find_changed_paths().await?.is_empty())
        })
    }
}
