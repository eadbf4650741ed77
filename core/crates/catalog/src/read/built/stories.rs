//! Loads one story file of a build by merging its bundle and manifest data.

use std::sync::Arc;

use storybook_model::error::Result;
use storybook_model::{Entry, LoadError, LoadErrorKind, Story, StoryGroup};

use super::{BuiltStorybookReader, preview};
use crate::read::csf::{self, StoryFile};

impl BuiltStorybookReader {
    async fn load_story_file(&self, entries: &[&Entry]) -> Result<StoryFile> {
        let bundle = self.load_bundle().await?;
        let target = bundle.find_target(entries[0])?;
        let preview_annotations =
            self.preview_annotations.get_or_init(|| async { preview::load_annotations(bundle).await.map(Arc::new) });
        let (preview_annotations, _) = futures::join!(preview_annotations, bundle.preload_target(target));
        let framework = self.framework;
        let (annotations, owned_entries) =
            (preview_annotations.clone().unwrap_or_default(), entries.iter().copied().cloned().collect::<Vec<_>>());
        let evaluation = bundle.evaluate_target(target, move |interpreter, module, exports| {
            csf::extract_story_file(interpreter, module, exports, &owned_entries, &annotations, framework)
        });
        let (mut file, errors) = evaluation.await?;
        let title = &entries[0].title;
        let causes = errors.iter().chain(preview_annotations.as_ref().err());
        file.group
            .load_errors
            .extend(causes.map(|error| LoadError::new(format!("some metadata of {title}"), &error.message)));
        let story_errors = file.unresolved_story_ids.iter().map(|id| {
            LoadError::new(format!("the args of {id}"), "the story is created at runtime")
                .with_kind(LoadErrorKind::Uncomputed)
        });
        file.group.load_errors.extend(story_errors);
        if let Some(key) = &file.docgen_key {
            let project_docgen = self.project_docgen.get_or_init(|| preview::load_project_docgen(bundle)).await;
            file.group.load_errors.extend(
                project_docgen
                    .as_ref()
                    .err()
                    .map(|error| LoadError::new(format!("the props of {title}"), &error.message)),
            );
            let docgen_component =
                project_docgen.as_ref().ok().and_then(|project_docgen| project_docgen.get(key).cloned());
            let component = &mut file.group.component;
            component.merge(docgen_component.unwrap_or_default());
            component.export_name = component.export_name.take().or_else(|| key.contains('-').then(|| key.clone()));
        }
        Ok(file)
    }

    pub(super) async fn load_file_group(&self, entries: &[&Entry]) -> StoryGroup {
        let (file, manifest_group) =
            futures::join!(self.load_story_file(entries), self.manifests.load_story_group(entries));
        let title = entries[0].title.clone();
        let mut group = StoryGroup { title, framework: self.framework, ..StoryGroup::default() };

        match file {
            Ok(file) => {
                group.merge(file.group);
            }
            Err(error) => {
                let build_placeholder_story = |entry: &&Entry| {
                    let args = [("$".to_owned(), "unknown".into())].into_iter().collect();
                    Story {
                        id: entry.id.clone(),
                        name: entry.name.clone(),
                        args,
                        is_excluded_from_manifest: entry.is_excluded_from_manifest,
                        ..Story::default()
                    }
                };
                group.stories = entries.iter().map(build_placeholder_story).collect();
                group.load_errors.push(LoadError::new(format!("the stories of {}", group.title), &error.message));
                group.fatal_error = Some(error);
            }
        }
        match manifest_group {
            Ok(Some(mut manifest_group)) => {
                manifest_group.stories.retain(|candidate| entries.iter().any(|entry| entry.id == candidate.id));
                csf::reconcile_names(&mut group, &mut manifest_group.component);
                manifest_group.fatal_error =
                    group.fatal_error.clone().filter(|_| manifest_group.component.props.is_empty());
                group.merge(manifest_group);
            }
            Ok(None) => {}
            Err(error) => {
                group.load_errors.push(LoadError::new(format!("the manifest of {}", group.title), error.message))
            }
        }
        csf::resolve_component_name(&mut group, entries[0].component_path.as_deref());
        group
    }
}
