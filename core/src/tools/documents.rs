//! Exports all tokens or all components as one unpaginated JSON document.

use serde::Serialize;
use serde_with::skip_serializing_none;
use storybook_catalog::Catalog;
use storybook_model::error::Result;
use storybook_model::{Component, StoryGroup};

use super::config::{ArgType, build_arg_type};
use super::response::to_json;
use crate::render::markdown;

const HASH_CHARS: usize = 16;

#[derive(Clone, Copy)]
pub enum DocumentKind {
    Tokens,
    Components,
}

pub struct Document {
    pub text: std::sync::Arc<str>,
    /// A prefix of the SHA-256 hash of the content.
    pub hash: String,
    pub count: usize,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct ExportedComponent<'a> {
    name: &'a str,
    title: &'a str,
    import: Option<String>,
    description: Option<&'a str>,
    deprecated: Option<String>,
    inherits: Option<String>,
    #[serde(rename = "styleProps", skip_serializing_if = "Vec::is_empty")]
    style_props: Vec<String>,
    props: Vec<ArgType>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<ExportedComponent<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<String>,
}

async fn export_component<'a>(
    catalog: &Catalog,
    group: &'a StoryGroup,
    component: &'a Component,
) -> ExportedComponent<'a> {
    ExportedComponent {
        name: component.export_name.as_deref().unwrap_or(group.display_name()),
        title: &group.title,
        import: catalog.resolve_import_statement(group, component).await,
        description: component.description.as_deref(),
        deprecated: component.deprecated.as_deref().map(markdown::format_deprecation),
        inherits: markdown::format_inherited_props(component),
        style_props: markdown::format_style_groups(component, None),
        props: component.visible_props().map(build_arg_type).collect(),
        parts: Vec::new(),
        problems: group.load_errors.iter().map(ToString::to_string).collect(),
    }
}

impl DocumentKind {
    pub async fn build_document(self, catalog: &Catalog) -> Result<Document> {
        let (key, items, load_errors) = match self {
            Self::Tokens => {
                let token_set = catalog.load_tokens().await;
                (
                    "tokens",
                    to_json(&token_set.tokens.iter().map(super::tokens::build_token_item).collect::<Vec<_>>())?,
                    token_set.load_errors.clone(),
                )
            }
            Self::Components => {
                let (groups, mut components) = (catalog.load_all_story_groups().await, Vec::new());
                for group in &groups {
                    let mut main_component = export_component(catalog, group, &group.component).await;
                    for part in &group.component.parts {
                        main_component.parts.push(export_component(catalog, group, part).await);
                    }
                    components.push(main_component);
                }
                ("components", to_json(&components)?, catalog.get_load_errors())
            }
        };
        let count = items.as_array().map_or(0, Vec::len);
        let mut document = serde_json::json!({ "hash": null, key: items });
        if !load_errors.is_empty() {
            document["problems"] = load_errors.iter().map(ToString::to_string).collect();
        }
        let hash = storybook_io::hash_sha256(&document.to_string())[..HASH_CHARS].to_owned();
        document["hash"] = hash.as_str().into();
        Ok(Document { text: document.to_string().into(), hash, count })
    }
}
