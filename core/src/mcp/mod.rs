//! MCP method handlers. The host's SDK handles framing and the handshake, and forwards each request.

mod instructions;
mod prompts;
mod resources;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};
use storybook_model::error::{Error, ErrorCode};
use storybook_settings::Settings;

pub use self::instructions::build_instructions;
use crate::engine::{Caller, Engine, LogEvent};

pub const METHODS: [&str; 8] = [
    "tools/list",
    "tools/call",
    "resources/list",
    "resources/templates/list",
    "resources/read",
    "prompts/list",
    "prompts/get",
    "completion/complete",
];
/// The maximum that the MCP specification allows.
const MAX_COMPLETIONS: usize = 100;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Json>,
}

impl RpcError {
    pub(crate) fn internal_error(message: impl ToString) -> Self {
        Self { code: -32603, message: message.to_string(), data: None }
    }

    fn invalid_params(message: impl ToString) -> Self {
        Self { code: -32602, message: message.to_string(), data: None }
    }
}

impl From<Error> for RpcError {
    fn from(error: Error) -> Self {
        if matches!(error.code, ErrorCode::NotFound | ErrorCode::InvalidArguments) {
            Self::invalid_params(error)
        } else {
            Self::internal_error(error)
        }
    }
}

#[derive(Deserialize)]
struct CallToolParams {
    name: String,
    arguments: Option<Map<String, Json>>,
}

#[derive(Deserialize)]
struct ReadResourceParams {
    uri: String,
}

#[derive(Deserialize)]
struct GetPromptParams {
    name: String,
    arguments: Option<std::collections::HashMap<String, String>>,
}

#[derive(Deserialize)]
struct CompleteParams {
    argument: CompletionArgument,
}

#[derive(Deserialize)]
struct CompletionArgument {
    name: String,
    value: String,
}

fn parse_params<T: DeserializeOwned>(params: Json) -> Result<T, RpcError> {
    serde_json::from_value(params).map_err(RpcError::invalid_params)
}

fn list_resources(uri_key: &str, are_templates: bool, settings: &Settings, caller: &Caller) -> Json {
    let specs =
        resources::list_visible_resources(settings, caller).filter(|spec| spec.uri.contains('{') == are_templates);
    specs
        .map(|spec| json!({ uri_key: spec.uri, "name": spec.name, "description": spec.description, "mimeType": spec.mime_type() }))
        .collect()
}

impl Engine {
    fn list_unavailable_tools(&self, caller: &Caller) -> Vec<String> {
        let tool_names = crate::tools::list_tools(self.settings.tools).iter().map(|tool| tool.name);
        tool_names
            .filter(|name| self.list_available_tools(caller).all(|tool| tool.name != *name))
            .map(str::to_owned)
            .collect()
    }

    /// Dispatches one request, and logs it if the caller is remote.
    pub async fn handle_mcp_request(&self, method: &str, params: Json, caller: &Caller) -> Result<Json, RpcError> {
        if self.snapshot_store.is_none() {
            return self.dispatch_request(method, params, caller).await;
        }
        let (io, started_at) = (&self.http.io, self.http.io.now());
        let tool = self
            .list_available_tools(caller)
            .map(|tool| tool.name)
            .find(|name| method == "tools/call" && params["name"] == *name);
        let result = self.dispatch_request(method, params, caller).await;
        let ok = result.as_ref().is_ok_and(|result| result["isError"] != true);
        LogEvent::Call { key: caller.name.as_deref(), method, tool, ok, ms: io.now().saturating_sub(started_at) }
            .log(io)
            .await;
        result
    }

    async fn dispatch_request(&self, method: &str, params: Json, caller: &Caller) -> Result<Json, RpcError> {
        Ok(match method {
            "tools/list" => {
                json!({ "tools": self.list_available_tools(caller).map(|tool| tool.to_list_entry()).collect::<Json>() })
            }
            "tools/call" => {
                let CallToolParams { name, arguments } = parse_params(params)?;
                let tool = self.list_available_tools(caller).find(|tool| tool.name == name);
                let tool = tool.ok_or_else(|| RpcError::invalid_params(format!("unknown tool \"{name}\"")))?;
                let response = self.run_tool(tool, arguments.unwrap_or_default().into()).await;
                let is_error = response.is_err();
                let text = response.unwrap_or_else(|error| error.to_string());
                json!({ "content": [{ "type": "text", "text": text }], "isError": is_error })
            }
            "resources/list" => json!({ "resources": list_resources("uri", false, &self.settings, caller) }),
            "resources/templates/list" => {
                json!({ "resourceTemplates": list_resources("uriTemplate", true, &self.settings, caller) })
            }
            "resources/read" => {
                let ReadResourceParams { uri } = parse_params(params)?;
                // `data` marks a missing resource, whose code depends on the protocol revision.
                let attach_uri = |error: Error| RpcError {
                    data: (error.code == ErrorCode::NotFound).then(|| json!({ "uri": uri })),
                    ..error.into()
                };
                json!({ "contents": [Box::pin(self.read_resource(&uri, caller)).await.map_err(attach_uri)?] })
            }
            "prompts/list" => {
                json!({ "prompts": prompts::list_visible_prompts(&self.settings, caller).map(|spec| spec.to_list_entry()).collect::<Json>() })
            }
            "prompts/get" => {
                let GetPromptParams { name, arguments } = parse_params(params)?;
                Box::pin(self.get_prompt(&name, &arguments.unwrap_or_default(), caller)).await?
            }
            "completion/complete" => {
                let CompletionArgument { name, value } = parse_params::<CompleteParams>(params)?.argument;
                let matches = Box::pin(self.complete_argument(&name, &value, caller)).await?;
                let values = &matches[..matches.len().min(MAX_COMPLETIONS)];
                json!({ "completion": { "values": values, "total": matches.len(), "hasMore": values.len() < matches.len() } })
            }
            _ => return Err(RpcError { code: -32601, message: format!("unknown method {method}"), data: None }),
        })
    }
}
