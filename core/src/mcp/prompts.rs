//! MCP prompts. The prompt text is fixed, and design system content is attached as a separate resource.

use std::collections::HashMap;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};
use storybook_model::error::{ErrorCode, Result};
use storybook_settings::Settings;

use super::instructions;
use crate::engine::{Caller, DataKind, Engine};
use crate::tools::{DocumentKind, ENTRY_BUDGET};

pub struct PromptSpec {
    name: &'static str,
    description: &'static str,
    /// The name and description of each argument. All arguments are optional.
    arguments: &'static [(&'static str, &'static str)],
    document_kind: DocumentKind,
    /// The data that the prompt can attach.
    data_kind: DataKind,
}

static PROMPTS: [PromptSpec; 2] = [
    PromptSpec {
        name: "use_tokens",
        description: "Write styles with the design system's tokens, in place of literal values.",
        arguments: &[("token", "A token to start from.")],
        document_kind: DocumentKind::Tokens,
        data_kind: DataKind::TokenList,
    },
    PromptSpec {
        name: "build_ui",
        description: "Build UI from the design system's components, and check it.",
        arguments: &[("task", "What to build."), ("component", "A component to start from.")],
        document_kind: DocumentKind::Components,
        data_kind: DataKind::Component,
    },
];

pub fn list_visible_prompts(settings: &Settings, caller: &Caller) -> impl Iterator<Item = &'static PromptSpec> {
    PROMPTS.iter().filter(|spec| spec.data_kind.is_visible(settings, caller))
}

impl PromptSpec {
    pub fn to_list_entry(&self) -> Json {
        let arguments = self
            .arguments
            .iter()
            .map(|(name, description)| json!({ "name": name, "description": description, "required": false }));
        json!({ "name": self.name, "description": self.description, "arguments": arguments.collect::<Json>() })
    }
}

impl Engine {
    pub(super) async fn get_prompt(
        &self,
        name: &str,
        arguments: &HashMap<String, String>,
        caller: &Caller,
    ) -> Result<Json> {
        let spec = list_visible_prompts(&self.settings, caller).find(|spec| spec.name == name);
        let spec = spec.ok_or_else(|| ErrorCode::NotFound.error(format!("unknown prompt \"{name}\"")))?;
        let get_argument = |name: &str| arguments.get(name).map(|value| value.trim()).filter(|value| !value.is_empty());
        let build_resource_uri =
            |name| Some(format!("storybook://{name}/{}", utf8_percent_encode(get_argument(name)?, NON_ALPHANUMERIC)));
        let (text, attachment_uri) = match spec.document_kind {
            DocumentKind::Tokens => {
                let tokens = self.get_document(DocumentKind::Tokens).await?;
                let text = format!(
                    "Write each color, length, font, radius and shadow as one of the design system's {} tokens, never \
                     as a literal, and never invent a token name. They are in the resource storybook://tokens. The \
                     token set's hash is {}: tokens that you hold under another hash are out of date.",
                    tokens.count, tokens.hash
                );
                (
                    text,
                    build_resource_uri("token")
                        .or((tokens.text.len() <= ENTRY_BUDGET).then(|| "storybook://tokens".into())),
                )
            }
            DocumentKind::Components => {
                let steps = instructions::build_instructions(self.settings.tools, &self.list_unavailable_tools(caller));
                let task = get_argument("task").unwrap_or("the UI that I ask for");
                (format!("Build this with the design system: {task}\n\n{steps}"), build_resource_uri("component"))
            }
        };
        let mut contents = vec![json!({ "type": "text", "text": text })];
        if let Some(uri) = attachment_uri {
            contents.push(json!({ "type": "resource", "resource": self.read_resource(&uri, caller).await? }));
        }
        let messages = contents.into_iter().map(|content| json!({ "role": "user", "content": content }));
        Ok(json!({ "description": spec.description, "messages": messages.collect::<Json>() }))
    }
}
