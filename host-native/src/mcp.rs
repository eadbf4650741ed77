//! Adapts the server to rmcp's `ServerHandler`.

use std::sync::Arc;

use mcp_storybook_core::{Caller, Server};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CompleteRequestParams, CompleteResult, ContentBlock,
    ErrorCode, GetPromptRequestParams, GetPromptResponse, GetPromptResult, Implementation, ListPromptsResult,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::progress::run_with_notifications;
use crate::roots::add_roots;

#[derive(Clone)]
pub struct McpHandler {
    server: Arc<Server>,
    config: Arc<ServerConfig>,
    needs_roots: bool,
}

type Context = RequestContext<RoleServer>;
type Paging = Option<PaginatedRequestParams>;
type Result<T, E = ErrorData> = std::result::Result<T, E>;

impl McpHandler {
    pub fn new(server: Arc<Server>) -> Self {
        let info = server.server_info();
        let config = ServerConfig::new(serde_json::from_value(info.capabilities).unwrap_or_default())
            .with_server_info(Implementation::new(info.name, info.version))
            .with_instructions(info.instructions);
        Self { server, config: Arc::new(config), needs_roots: info.needs_roots }
    }

    async fn forward_request<T: DeserializeOwned>(
        &self,
        method: &str,
        params: impl Serialize,
        context: Context,
    ) -> Result<T> {
        let to_internal_error = |error: serde_json::Error| ErrorData::internal_error(error.to_string(), None);
        let caller = context.extensions.get::<hyper::http::request::Parts>().and_then(|parts| parts.extensions.get());
        let params = serde_json::to_value(params).map_err(to_internal_error)?;
        let local_caller = Caller::default();
        let (caller, cancellation) = (caller.unwrap_or(&local_caller), context.ct.cancelled());
        let request = self.server.handle_cancellable_request(method, params, caller, cancellation);
        let result = run_with_notifications(&context, request).await;
        let result = result.map_err(|error| ErrorData::new(ErrorCode(error.code), error.message, error.data))?;
        serde_json::from_value(result).map_err(to_internal_error)
    }
}

/// Each result is rebuilt from its items, so that rmcp adds the fields that the client's protocol revision requires.
impl ServerHandler for McpHandler {
    fn get_info(&self) -> ServerConfig {
        (*self.config).clone()
    }

    async fn list_tools(&self, paging: Paging, context: Context) -> Result<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(
            self.forward_request::<ListToolsResult>("tools/list", paging, context).await?.tools,
        ))
    }

    async fn list_resources(&self, paging: Paging, context: Context) -> Result<ListResourcesResult> {
        let result: ListResourcesResult = self.forward_request("resources/list", paging, context).await?;
        Ok(ListResourcesResult::with_all_items(result.resources))
    }

    async fn list_resource_templates(&self, paging: Paging, context: Context) -> Result<ListResourceTemplatesResult> {
        let result: ListResourceTemplatesResult =
            self.forward_request("resources/templates/list", paging, context).await?;
        Ok(ListResourceTemplatesResult::with_all_items(result.resource_templates))
    }

    async fn read_resource(
        &self,
        mut request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse> {
        if self.needs_roots
            && let Some(input_request) = add_roots(&mut request.input_responses, &context).await
        {
            return Ok(input_request.into());
        }
        // The core names the URI of a missing resource. rmcp translates this code for the client's protocol revision.
        let mark_not_found = |error: ErrorData| match error.data {
            Some(_) => ErrorData { code: ErrorCode::RESOURCE_NOT_FOUND, ..error },
            None => error,
        };
        let result: ReadResourceResult =
            self.forward_request("resources/read", request, context).await.map_err(mark_not_found)?;
        Ok(ReadResourceResult::new(result.contents).into())
    }

    async fn list_prompts(&self, paging: Paging, context: Context) -> Result<ListPromptsResult> {
        let result: ListPromptsResult = self.forward_request("prompts/list", paging, context).await?;
        Ok(ListPromptsResult::with_all_items(result.prompts))
    }

    async fn get_prompt(&self, mut request: GetPromptRequestParams, context: Context) -> Result<GetPromptResponse> {
        if self.needs_roots
            && let Some(input_request) = add_roots(&mut request.input_responses, &context).await
        {
            return Ok(input_request.into());
        }
        let GetPromptResult { messages, description, .. } =
            self.forward_request("prompts/get", request, context).await?;
        Ok(GetPromptResult::new(messages).with_description(description.unwrap_or_default()).into())
    }

    async fn complete(&self, request: CompleteRequestParams, context: Context) -> Result<CompleteResult> {
        Ok(CompleteResult::new(
            self.forward_request::<CompleteResult>("completion/complete", request, context).await?.completion,
        ))
    }

    async fn call_tool(&self, mut request: CallToolRequestParams, context: Context) -> Result<CallToolResponse> {
        if self.needs_roots
            && let Some(input_request) = add_roots(&mut request.input_responses, &context).await
        {
            return Ok(input_request.into());
        }
        let ToolCallResult { content: [TextContent { text }], is_error } =
            self.forward_request("tools/call", request, context).await?;
        let content = vec![ContentBlock::text(text)];
        Ok(if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }
}

/// Used in place of rmcp's `CallToolResult`, whose deserializer copies the whole value.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolCallResult {
    content: [TextContent; 1],
    is_error: bool,
}

#[derive(Deserialize)]
struct TextContent {
    text: String,
}
