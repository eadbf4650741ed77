//! MCP resources, and completion of the variables in their URI templates.

use std::sync::Arc;

use serde_json::json;
use storybook_model::SortExt;
use storybook_model::error::{ErrorCode, Result};
use storybook_settings::{Settings, ToolSet};

use crate::engine::{Caller, DataKind, Engine};
use crate::tools::{Context, Document, DocumentKind};

pub const JSON_TYPE: &str = "application/json";
const MARKDOWN_TYPE: &str = "text/markdown";

enum ResourceContent {
    Document(DocumentKind),
    /// A tool's response: the tool set, the tool, and the argument that receives each URI template variable.
    ToolResponse(ToolSet, &'static str, &'static [&'static str]),
}

pub struct ResourceSpec {
    pub uri: &'static str,
    pub name: &'static str,
    pub description: &'static str,
    content: ResourceContent,
    data_kind: DataKind,
}

static RESOURCES: [ResourceSpec; 7] = [
    ResourceSpec {
        uri: "storybook://stories",
        name: "stories",
        description: "The first 200 stories and docs pages. Use list_stories for more.",
        content: ResourceContent::ToolResponse(ToolSet::Full, "list_stories", &[]),
        data_kind: DataKind::StoryList,
    },
    ResourceSpec {
        uri: "storybook://tokens",
        name: "tokens",
        description: "Every design token, and the hash of the set.",
        content: ResourceContent::Document(DocumentKind::Tokens),
        data_kind: DataKind::TokenList,
    },
    ResourceSpec {
        uri: "storybook://components",
        name: "components",
        description: "Every component, with its import and props.",
        content: ResourceContent::Document(DocumentKind::Components),
        data_kind: DataKind::ComponentList,
    },
    ResourceSpec {
        uri: "storybook://story/{storyId}",
        name: "story",
        description: "One story or docs page.",
        content: ResourceContent::ToolResponse(ToolSet::Full, "get_story", &["storyId"]),
        data_kind: DataKind::Story,
    },
    ResourceSpec {
        uri: "storybook://story/{storyId}/section/{sectionId}",
        name: "story-section",
        description: "One section of a docs page.",
        content: ResourceContent::ToolResponse(ToolSet::Full, "get_story_section", &["storyId", "sectionId"]),
        data_kind: DataKind::StorySection,
    },
    ResourceSpec {
        uri: "storybook://component/{component}",
        name: "component",
        description: "One component's import, props and examples.",
        content: ResourceContent::ToolResponse(ToolSet::Lean, "get_component", &["name"]),
        data_kind: DataKind::Component,
    },
    ResourceSpec {
        uri: "storybook://token/{token}",
        name: "token",
        description: "One token's value in each theme, and how to write it.",
        content: ResourceContent::ToolResponse(ToolSet::Lean, "get_token", &["name"]),
        data_kind: DataKind::Token,
    },
];

pub fn list_visible_resources(settings: &Settings, caller: &Caller) -> impl Iterator<Item = &'static ResourceSpec> {
    RESOURCES.iter().filter(|spec| spec.data_kind.is_visible(settings, caller))
}

impl ResourceSpec {
    pub fn mime_type(&self) -> &'static str {
        if matches!(self.content, ResourceContent::ToolResponse(ToolSet::Lean, ..)) { MARKDOWN_TYPE } else { JSON_TYPE }
    }

    /// The values of the template variables, or `None` if `uri` does not match the template.
    fn match_template(&self, uri: &str) -> Option<Vec<String>> {
        let (segment_pairs, mut values) = (self.uri.split('/').zip(uri.split('/')), Vec::new());
        for (template_segment, uri_segment) in segment_pairs {
            match template_segment.starts_with('{') {
                true => values.push(percent_encoding::percent_decode_str(uri_segment).decode_utf8_lossy().into_owned()),
                false => (template_segment == uri_segment).then_some(())?,
            }
        }
        (self.uri.split('/').count() == uri.split('/').count()).then_some(values)
    }
}

impl Engine {
    pub(super) async fn get_document(&self, document_kind: DocumentKind) -> Result<Arc<Document>> {
        if let Some(store) = &self.snapshot_store {
            return Ok(self.get_published_snapshot(store).await?.get_document(document_kind).clone());
        }
        Ok(Arc::new(
            self.run_with_context(|context| async move {
                document_kind.build_document(context.require_components()?).await
            })
            .await?,
        ))
    }

    /// Returns one item for the `contents` array of a `resources/read` result.
    pub(super) async fn read_resource(&self, uri: &str, caller: &Caller) -> Result<serde_json::Value> {
        let build_not_found_error = || ErrorCode::NotFound.error(format!("unknown resource {uri}"));
        let (spec, values) = list_visible_resources(&self.settings, caller)
            .find_map(|spec| Some((spec, spec.match_template(uri)?)))
            .ok_or_else(build_not_found_error)?;
        let text = match spec.content {
            ResourceContent::Document(document_kind) => self.get_document(document_kind).await?.text.to_string(),
            ResourceContent::ToolResponse(set, tool, argument_names) => {
                let tool = crate::tools::find_tool(set, tool).ok_or_else(build_not_found_error)?;
                let arguments = match argument_names {
                    [] => json!({ "limit": 200 }),
                    _ => argument_names.iter().copied().zip(values).collect(),
                };
                self.run_tool(tool, arguments).await?
            }
        };
        Ok(json!({ "text": text, "uri": uri, "mimeType": spec.mime_type() }))
    }

    /// The values of `argument` that contain `partial_value`, with prefix matches first.
    pub(super) async fn complete_argument(
        &self,
        argument: &str,
        partial_value: &str,
        caller: &Caller,
    ) -> Result<Vec<String>> {
        let is_visible = |data_kind: DataKind| data_kind.is_visible(&self.settings, caller);
        let names = |context: Context| async move {
            let catalog = context.get_catalog()?;
            Ok(match argument {
                "token" if is_visible(DataKind::TokenList) => {
                    catalog.load_tokens().await.tokens.iter().map(|token| token.name.clone()).collect()
                }
                "component" if is_visible(DataKind::ComponentNames) => catalog.list_short_names(),
                "storyId" if is_visible(DataKind::StoryList) => {
                    catalog.entries().map(|entry| entry.id.clone()).collect()
                }
                _ => Vec::new(),
            })
        };
        let (mut names, partial_value) =
            (self.run_with_context(names).await?, partial_value.trim_start_matches('-').to_lowercase());
        let find_match_index = |name: &String| name.trim_start_matches('-').to_lowercase().find(&partial_value);
        names.retain(|name| find_match_index(name).is_some());
        names.stable_sort_by_cached_key(|name| find_match_index(name) != Some(0));
        Ok(names)
    }
}
