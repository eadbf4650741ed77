//! The long-lived object that a host drives while it serves MCP or the panel.

use std::pin::pin;
use std::sync::Arc;

use futures::future::{BoxFuture, Either, select};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use storybook_io::boxed;
use storybook_model::error::Result;

use crate::engine::{Caller, Engine, LogEvent, ProgressHost, SERVER_NAME, VERSION};
use crate::http_server::{Admission, Head, HttpServer, Listener};
use crate::mcp::{self, RpcError};
use crate::panel::{Panel, PanelRequest, PanelResponse};
use crate::roots::RootSelector;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ServerInfo {
    pub name: String,
    pub version: String,
    pub instructions: String,
    pub capabilities: Json,
    /// The methods that the host forwards to the core.
    pub methods: Vec<String>,
    /// Null for stdio.
    pub listener: Option<Listener>,
    /// If true and the client has the `roots` capability, the host passes the client's `roots/list` result as
    /// `inputResponses.roots` in the params of `tools/call`, `prompts/get` and `resources/read`.
    #[serde(rename = "needsRoots")]
    pub needs_roots: bool,
}

/// A server lifecycle event, which only the host can observe.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum LifecycleEvent {
    Listening { port: u16 },
    Stopping,
}

pub struct Server {
    engine: Engine,
    /// Set under `serve`.
    http_server: Option<HttpServer>,
    panel: Panel,
    /// Set if the working directory is not in a project.
    root_selector: Option<RootSelector>,
    progress: Arc<ProgressHost>,
}

impl Server {
    pub(crate) fn new(
        engine: Engine,
        http_server: Option<HttpServer>,
        root_selector: Option<RootSelector>,
        progress: Arc<ProgressHost>,
    ) -> Self {
        Self { engine, http_server, panel: Panel::default(), root_selector, progress }
    }

    pub fn server_info(&self) -> ServerInfo {
        let settings = &self.engine.settings;
        ServerInfo {
            name: SERVER_NAME.into(),
            version: VERSION.into(),
            instructions: mcp::build_instructions(settings.tools, &settings.without),
            capabilities: json!({ "tools": {}, "resources": {}, "prompts": {}, "completions": {} }),
            methods: mcp::METHODS.map(String::from).into(),
            listener: self.http_server.as_ref().map(|http_server| http_server.listener.clone()),
            needs_roots: self.root_selector.is_some(),
        }
    }

    /// Handles one MCP request. The future is boxed because it is large and each middleware layer would copy it.
    pub fn handle_request<'a>(
        &'a self,
        method: &'a str,
        params: Json,
        caller: &'a Caller,
    ) -> BoxFuture<'a, Result<Json, RpcError>> {
        let Some(root_selector) = &self.root_selector else {
            return Box::pin(self.engine.handle_mcp_request(method, params, caller));
        };
        Box::pin(async move {
            let root_engine = root_selector.select_engine(&self.engine, &params["inputResponses"]["roots"]).await?;
            root_engine.as_deref().unwrap_or(&self.engine).handle_mcp_request(method, params, caller).await
        })
    }

    /// Like `handle_request`, but drops the request and its pending effects when `cancellation` completes.
    pub async fn handle_cancellable_request(
        &self,
        method: &str,
        params: Json,
        caller: &Caller,
        cancellation: impl Future<Output = ()>,
    ) -> Result<Json, RpcError> {
        // Under `serve`, any other request only computes. It runs to completion, so that disconnecting does not evade
        // the limit on concurrent requests.
        if self.http_server.is_some() && params["name"] != "compare_versions" {
            return self.handle_request(method, params, caller).await;
        }
        let _task = self.http_server.is_none().then(|| self.progress.start_task(false));
        if let Either::Left((result, _)) = select(self.handle_request(method, params, caller), pin!(cancellation)).await
        {
            return result;
        }
        self.engine.http.finish_token_request().await;
        Err(RpcError::internal_error("the request was cancelled"))
    }

    pub(crate) async fn handle_panel_request(&self, request: PanelRequest) -> Result<PanelResponse> {
        self.panel.handle_request(&self.engine, request).await
    }

    /// Authorizes an HTTP request from its head.
    #[boxed]
    pub async fn admit_request(&self, head: &Head) -> Admission {
        match &self.http_server {
            Some(http_server) => http_server.admit_request(&self.engine, head).await,
            None => Admission::default(),
        }
    }

    /// Reloads the sources if they changed. Returns the delay in milliseconds until the host should call it again.
    #[boxed]
    pub async fn reload(&self) -> u64 {
        self.engine.reload().await
    }

    #[boxed]
    pub async fn log(&self, event: LifecycleEvent) {
        let Some(http_server) = &self.http_server else { return };
        let log_event = match event {
            LifecycleEvent::Listening { port } => LogEvent::Listening {
                url: format!("http://{}/mcp", std::net::SocketAddr::new(http_server.listener.ip, port)),
            },
            LifecycleEvent::Stopping => LogEvent::Stopping,
        };
        log_event.log(&self.engine.http.io).await;
    }
}
