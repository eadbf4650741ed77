//! Loads a build's component manifest and the files that it references.

use std::sync::Arc;

use async_lock::OnceCell;
use serde_json::Value as Json;
use storybook_io::boxed;
use storybook_model::error::{ErrorCode, Result};
use storybook_model::{Entry, StoryGroup};

use super::files::{BuildFiles, is_missing_file};
use crate::read::manifest::{self, Manifest};

const MANIFEST_PATH: &str = "manifests/components.json";

pub struct ManifestLoader {
    files: Arc<BuildFiles>,
    manifest: OnceCell<Result<Option<Arc<Manifest>>>>,
}

fn build_parse_error(path: &str, error: &serde_json::Error) -> storybook_model::error::Error {
    ErrorCode::InvalidResponse
        .error(format!("{path} is not a manifest: {}", crate::read::lenient::describe_json_error(error)))
}

impl ManifestLoader {
    pub fn new(files: Arc<BuildFiles>) -> Self {
        Self { files, manifest: OnceCell::new() }
    }

    async fn load_manifest(&self) -> Result<Option<Arc<Manifest>>> {
        let load = async {
            let file = match self.files.load_path(MANIFEST_PATH).await {
                Ok(file) => file,
                Err(error) if !is_missing_file(&error) => return Err(error),
                // Most builds have no manifest.
                Err(_) => return Ok(None),
            };
            let parsed = self.files.http.io.run_job(move || serde_json::from_str(&file.text)).await?;
            Ok(Some(Arc::new(parsed.map_err(|error| build_parse_error(MANIFEST_PATH, &error))?)))
        };
        self.manifest.get_or_init(|| load).await.clone()
    }

    #[boxed]
    pub async fn has_manifest(&self) -> bool {
        matches!(self.load_manifest().await, Ok(Some(_)))
    }

    /// Loads the manifest's description of the story file that contains `entries`.
    #[boxed]
    pub async fn load_story_group(&self, entries: &[&Entry]) -> Result<Option<StoryGroup>> {
        let id = entries[0].id.split("--").next().unwrap_or_default();
        let Some(mut manifest_entry) = self.load_manifest().await?.and_then(|manifest| manifest.find_entry(id)) else {
            return Ok(None);
        };
        let (docgen, stories) = futures::try_join!(
            self.resolve_reference(&manifest_entry["docgen"]),
            self.resolve_reference(&manifest_entry["stories"])
        )?;
        if let Json::Object(manifest_entry) = &mut manifest_entry {
            manifest_entry.extend([stories, docgen].into_iter().filter_map(|part| part.as_object().cloned()).flatten());
        }
        let (path, mut story_group) =
            self.files.http.io.run_job(move || manifest::parse_story_group(&manifest_entry)).await?;
        // If several files share a title, the manifest describes the component of only one of them.
        if path.is_some() && path != entries[0].import_path {
            story_group.component = Default::default();
        }
        Ok(Some(story_group))
    }

    async fn resolve_reference(&self, json: &Json) -> Result<Json> {
        let Some((path, pointer)) = manifest::parse_reference(json) else { return Ok(Json::Null) };
        let file = self.files.load_path(&format!("manifests/{path}")).await?;
        let mut document: Json = serde_json::from_str(&file.text).map_err(|error| build_parse_error(path, &error))?;
        let pointer = percent_encoding::percent_decode_str(pointer).decode_utf8_lossy();
        Ok(document.pointer_mut(&pointer).map(Json::take).unwrap_or_default())
    }
}
