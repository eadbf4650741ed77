//! Reader for a Storybook build, deployed or in a directory. Combines its index, manifests and bundle.

mod bundle;
mod files;
mod html;
mod manifests;
mod preview;
mod project_file;
mod stored_build;
mod stories;
mod story_index;
mod styles;
mod vite;
mod webpack;

use std::collections::HashSet;
use std::sync::Arc;

use async_lock::OnceCell;
use futures::future::{BoxFuture, join_all};
use indexmap::IndexMap;
use storybook_io::{Http, boxed};
use storybook_model::error::{Error, ErrorCode, ErrorKind, Result};
use storybook_model::{Entry, Exports, Framework, LoadError, Page, SourceInfo, StoryGroup};
use storybook_settings::Location;
use storybook_tokens::Styles;

use self::bundle::{Bundle, BundleFormat};
use self::files::BuildFiles;
pub use self::files::{FileCache, get_base_url};
use self::html::IframeHtml;
use self::manifests::ManifestLoader;
use self::project_file::ProjectFile;
pub use self::stored_build::Outage;
use super::composed::StorybookRef;
use super::csf::{self, PreviewAnnotations};
use super::lenient::{LenientMap, deserialize_or_default};
use super::{Dependencies, Reader, Snapshot, mdx};

/// Every deployment changes at least one of these files.
const DEPLOYMENT_MARKER_FILES: [&str; 3] = ["index.json", "stories.json", "iframe.html"];

const SNAPSHOT_FILE: &str = "mcp-storybook.snapshot.json";

/// Revalidation interval for a local build, short so that rebuilds are detected quickly.
const DIRECTORY_RECHECK_MS: u64 = 1000;

pub struct BuiltStorybookReader {
    files: Arc<BuildFiles>,
    entries: Vec<Entry>,
    has_legacy_index: bool,
    html: Result<IframeHtml>,
    project_file: ProjectFile,
    framework: Framework,
    /// The source snapshot that the addon wrote during the build, if any.
    source_snapshot: Result<Option<Arc<dyn Reader>>>,
    manifests: ManifestLoader,
    bundle: OnceCell<Result<Bundle>>,
    preview_annotations: OnceCell<Result<Arc<PreviewAnnotations>>>,
    project_docgen: OnceCell<Result<preview::ProjectDocgen>>,
    /// The number of mutable reads verified to belong to the index's deployment. `None` once a redeployment is
    /// detected.
    verified_read_count: async_lock::Mutex<Option<usize>>,
}

impl BuiltStorybookReader {
    /// During an outage, opens the deployment that the disk cache has.
    #[boxed]
    pub async fn open(http: Arc<Http>, location: &Location, file_cache: FileCache) -> Result<Self> {
        match Self::from_files(BuildFiles::new(http.clone(), location, file_cache)?).await {
            Ok(reader) => {
                if !reader.is_dev_server() {
                    reader.files.commit_deployment().await;
                }
                Ok(reader)
            }
            Err(error) if error.code.is_outage() && error.kind != Some(ErrorKind::Rejected) => {
                let Some(files) = BuildFiles::open_offline(http, location, error.clone()).await else {
                    return Err(error);
                };
                Self::from_files(files).await.map_err(|_| error)
            }
            Err(error) => Err(error),
        }
    }

    /// Loads the index, `iframe.html`, `project.json` and the addon's snapshot. The bundle is loaded lazily.
    #[boxed]
    async fn from_files(files: BuildFiles) -> Result<Self> {
        let files = Arc::new(files);
        let (index_file, iframe_file, project_json, source_snapshot) = futures::join!(
            files.load_path("index.json"),
            files.load_path("iframe.html"),
            files.load_path("project.json"),
            load_source_snapshot(&files)
        );
        let (has_legacy_index, has_preview) =
            (index_file.is_err(), iframe_file.as_ref().is_ok_and(|file| file.text.contains("sb-")));
        let entries = story_index::load_entries(&files, index_file, has_preview).await?;
        let project_json = project_json.ok().and_then(|file| serde_json::from_str(&file.text).ok());
        let project_file: ProjectFile = deserialize_or_default(&project_json.unwrap_or_default());
        Ok(Self {
            framework: project_file.detect_framework(&entries),
            entries,
            has_legacy_index,
            source_snapshot,
            html: iframe_file.map(|file| IframeHtml::parse(&file.text, &files.base_url)),
            project_file,
            manifests: ManifestLoader::new(files.clone()),
            files,
            bundle: OnceCell::new(),
            preview_annotations: OnceCell::new(),
            project_docgen: OnceCell::new(),
            verified_read_count: Some(0).into(),
        })
    }

    fn get_source_snapshot(&self) -> Option<&dyn Reader> {
        self.source_snapshot.as_ref().ok()?.as_deref()
    }

    /// Whether the URL is a Vite dev server, which has no bundle.
    pub fn is_dev_server(&self) -> bool {
        self.html.as_ref().is_ok_and(|html| html.is_served_by_vite) && self.files.get_deployed_url().is_some()
    }

    #[boxed]
    pub async fn load_index_text(&self) -> Result<(url::Url, Arc<String>)> {
        let url = self
            .files
            .base_url
            .join("index.json")
            .map_err(|error| ErrorCode::ConfigurationError.error(error.to_string()))?;
        let text = self.files.load_file(&url).await?.text.clone();
        Ok((url, text))
    }

    /// Returns the source metadata that is available without loading the bundle.
    pub fn get_basic_source_info(&self) -> SourceInfo {
        SourceInfo {
            location: self.files.format_location(&self.files.base_url),
            version: self.project_file.get_version(),
            builder: self.project_file.builder.0.clone(),
            framework_package: self.project_file.get_framework_package(),
            framework: self.framework,
            ..SourceInfo::default()
        }
    }

    /// Loads the composed Storybooks listed in the manager's `index.html`.
    #[boxed]
    pub async fn load_refs(&self) -> Vec<StorybookRef> {
        if self.project_file.ref_count.0 == Some(0) {
            return Vec::new();
        }
        let Ok(manager) = self.files.load_path("index.html").await else { return Vec::new() };
        let refs_json = ["window['REFS'] =", "window.REFS ="]
            .iter()
            .find_map(|assignment| Some(manager.text.split_once(assignment)?.1));
        let storybook_refs =
            refs_json.and_then(|json| serde_json::Deserializer::from_str(json).into_iter().next()?.ok());
        let storybook_refs = deserialize_or_default::<LenientMap<StorybookRef>>(&storybook_refs.unwrap_or_default())
            .into_entries()
            .take(super::composed::MAX_REFS);
        storybook_refs
            .map(|(_, storybook_ref)| StorybookRef {
                location: self.files.resolve_ref_location(&storybook_ref.url),
                ..storybook_ref
            })
            .collect()
    }

    async fn load_bundle(&self) -> Result<&Bundle> {
        let discover = async {
            let html = self.html.as_ref().map_err(Error::clone)?;
            if self.project_file.get_version().is_some_and(|version| version.starts_with("6.")) {
                return Err(build_storybook_6_error());
            }
            match Bundle::discover_layout(self.files.clone(), html, &self.entries).await {
                Err(error) if self.has_legacy_index && !error.code.is_outage() => Err(build_storybook_6_error()),
                bundle => bundle,
            }
        };
        self.bundle.get_or_init(|| discover).await.as_ref().map_err(Error::clone)
    }
}

async fn load_source_snapshot(files: &BuildFiles) -> Result<Option<Arc<dyn Reader>>> {
    let text = match files.load_path(SNAPSHOT_FILE).await {
        Err(error) if files::is_missing_file(&error) => return Ok(None),
        file => file?.text.clone(),
    };
    let snapshot = files.http.io.run_job(move || Snapshot::parse(SNAPSHOT_FILE, &text)).await??;
    Ok(snapshot.and_then(|snapshot| snapshot.into_readers(None).into_iter().next()))
}

fn build_storybook_6_error() -> Error {
    ErrorCode::InvalidResponse.error("Storybook 6 builds provide only the story index. Upgrade to 7 or later")
}

impl Reader for BuiltStorybookReader {
    fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn load_story_group<'a>(&'a self, entries: &'a [&'a Entry]) -> BoxFuture<'a, StoryGroup> {
        Box::pin(async move {
            let mut files = IndexMap::<_, Vec<&Entry>>::new();
            entries.iter().for_each(|entry| files.entry(&entry.import_path).or_default().push(entry));
            let build_group = StoryGroup::from_file_groups(
                join_all(files.values().map(|entries| self.load_file_group(entries))).await,
            );
            match self.get_source_snapshot() {
                Some(source_snapshot) => build_group.merge_with_source(source_snapshot.load_story_group(entries).await),
                None => build_group,
            }
        })
    }

    fn list_storyless_components(&self) -> Vec<super::StorylessComponent<'_>> {
        self.get_source_snapshot()
            .map(|source_snapshot| source_snapshot.list_storyless_components())
            .unwrap_or_default()
    }

    fn load_storyless_group<'a>(&'a self, title: &'a str) -> BoxFuture<'a, StoryGroup> {
        self.get_source_snapshot().map_or_else(
            || Box::pin(async { StoryGroup::default() }) as _,
            |source_snapshot| source_snapshot.load_storyless_group(title),
        )
    }

    fn get_module_exports(&self) -> Option<&IndexMap<String, Exports>> {
        self.get_source_snapshot()?.get_module_exports()
    }

    fn get_load_errors(&self) -> Vec<LoadError> {
        self.source_snapshot
            .as_ref()
            .err()
            .map(|error| LoadError::new("the addon's source snapshot", &error.message))
            .into_iter()
            .collect()
    }

    fn load_page<'a>(&'a self, entry: &'a Entry) -> BoxFuture<'a, Result<Page>> {
        Box::pin(async move {
            if let Some(source_snapshot) = self.get_source_snapshot()
                && let Ok(page) = source_snapshot.load_page(entry).await
            {
                return Ok(page);
            }
            let bundle = self.load_bundle().await?;
            let (page, mut errors) = bundle
                .evaluate_target(bundle.find_target(entry)?, |interpreter, _, exports| {
                    mdx::render_compiled_page(interpreter, exports)
                })
                .await?;
            let Some(mut page) = page else {
                let build_error =
                    || ErrorCode::InvalidResponse.error(format!("the page {} is not compiled MDX 2 or 3", entry.id));
                return Err(errors.pop().unwrap_or_else(build_error));
            };
            page.extend(errors.iter().map(|error| format!("\n\n{}{}", Page::INCOMPLETE_NOTICE, error.message)));
            Ok(Page::from_markdown(&entry.name, page))
        })
    }

    fn load_styles(&self) -> BoxFuture<'_, Styles> {
        Box::pin(async move {
            let bundle = self.load_bundle().await;
            let empty_html = IframeHtml::default();
            let html = self.html.as_ref().unwrap_or(&empty_html);
            let mut styles = styles::load_styles(&self.files, html, bundle.as_ref().ok().copied(), &self.entries).await;
            styles.load_errors.extend(bundle.err().map(|error| LoadError::new("tokens in the bundle", error.message)));
            let Some(source_snapshot) = self.get_source_snapshot() else { return styles };
            let mut source_styles = source_snapshot.load_styles().await;
            source_styles.append(styles.with_low_priority());
            source_styles
        })
    }

    fn load_dependencies<'a>(
        &'a self,
        entry: &'a Entry,
        known_identities: Arc<HashSet<String>>,
    ) -> BoxFuture<'a, Result<Dependencies>> {
        Box::pin(async move {
            let bundle = self.load_bundle().await?;
            let (uses, mut errors) = bundle
                .evaluate_target(bundle.find_target(entry)?, move |interpreter, _, exports| {
                    csf::find_dependencies(interpreter, exports, &known_identities)
                })
                .await?;
            errors.pop().map_or(Ok(uses), Err)
        })
    }

    fn load_component_style_sources<'a>(&'a self, group: &'a StoryGroup) -> BoxFuture<'a, Vec<Arc<String>>> {
        Box::pin(async move {
            let entries = if group.tokens.is_empty() { &self.entries[..] } else { &[] };
            let entry = entries
                .iter()
                .find(|entry| entry.title == group.title && group.stories.iter().any(|story| story.id == entry.id));
            let (Some(entry), Ok(bundle)) = (entry, self.load_bundle().await) else { return Vec::new() };
            styles::load_component_stylesheets(bundle, entry, group.display_name()).await
        })
    }

    fn load_global_names(&self) -> BoxFuture<'_, Option<Vec<String>>> {
        Box::pin(async move { preview::load_global_names(self.load_bundle().await.ok()?).await })
    }

    fn has_transient_error(&self) -> bool {
        self.files.has_transient_error()
    }

    fn get_outage(&self) -> Option<&Outage> {
        self.files.get_outage()
    }

    fn is_unchanged(&self) -> BoxFuture<'_, Result<bool>> {
        Box::pin(self.files.are_unchanged(|_| true))
    }

    fn was_redeployed(&self) -> BoxFuture<'_, bool> {
        Box::pin(async move {
            let is_marker = |url: &url::Url| {
                DEPLOYMENT_MARKER_FILES.iter().any(|name| self.files.base_url.join(name).as_ref() == Ok(url))
            };
            let observed_read_count = self.files.mutable_read_count();
            let mut verified_read_count = self.verified_read_count.lock().await;
            if verified_read_count.is_some_and(|count| count < observed_read_count) {
                let count = self.files.mutable_read_count();
                *verified_read_count = self.files.are_unchanged(is_marker).await.unwrap_or(true).then_some(count);
            }
            verified_read_count.is_none()
        })
    }

    fn get_file_cache(&self) -> FileCache {
        self.files.get_file_cache()
    }

    fn load_source_info(&self) -> BoxFuture<'_, SourceInfo> {
        Box::pin(async move {
            let (bundle, has_manifest) = futures::join!(self.load_bundle(), self.manifests.has_manifest());
            let format = bundle
                .ok()
                .map(|bundle| if bundle.chunks.format == BundleFormat::Webpack { "webpack" } else { "vite" });
            let source_info = self.get_basic_source_info();
            let stylesheets = match self.get_source_snapshot() {
                Some(source_snapshot) => source_snapshot.load_source_info().await.stylesheets,
                None => Vec::new(),
            };
            SourceInfo {
                builder: source_info.builder.clone().or(format.map(str::to_owned)),
                has_manifest,
                stylesheets,
                ..source_info
            }
        })
    }

    fn recheck_ms(&self) -> Option<u64> {
        self.files.get_deployed_url().is_none().then_some(DIRECTORY_RECHECK_MS)
    }
}
