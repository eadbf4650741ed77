//! The messages between a host and the [`Stepper`](crate::Stepper). docs/webassembly.md documents their JSON form.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use storybook_io::{Effect, Failure, Outcome};
use storybook_settings::Environment;

use crate::check::Parse;
use crate::engine::Caller;
use crate::exit::Exit;
use crate::http_server::{Admission, Head};
use crate::mcp::RpcError;
use crate::panel::{PanelRequest, PanelResponse};
use crate::server::{LifecycleEvent, ServerInfo};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Task {
    /// A command line without the program name. The result is `exit` or `serve`.
    Command { arguments: Vec<String>, environment: Environment },
    /// An MCP request. Valid only after a command has returned `serve`.
    Request {
        method: String,
        params: Json,
        /// Over HTTP, the caller that `admit` authenticated.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        caller: Option<Caller>,
    },
    /// Authorizes an HTTP request from its head. The result is `admission`.
    Admit { head: Head },
    /// Over HTTP, reloads the catalog if it changed. The result is `pause`, the delay until the next reload.
    Reload,
    /// Writes a lifecycle event to the HTTP server's log. The result is `result`.
    Log { happening: LifecycleEvent },
    /// A request from the Storybook panel. The result is `panel`.
    Panel { request: PanelRequest },
    /// A parse request inside a sandbox. It requires no earlier command. The result is `parsed`.
    Parse { parse: Parse },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Event {
    /// Starts a task. The host chooses `id`.
    Start {
        id: u32,
        task: Task,
    },
    Done {
        id: u32,
        outcome: Outcome,
    },
    Failed {
        id: u32,
        failure: Failure,
    },
    /// Cancels the `request` task `id`, which then finishes with an error.
    Cancel {
        id: u32,
    },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Action {
    /// The host responds with a `done` or `failed` event. Effects may complete in any order.
    Perform {
        id: u32,
        effect: Effect,
    },
    /// No task awaits this effect any longer.
    Cancel {
        id: u32,
    },
    Finish {
        id: u32,
        ending: TaskResult,
    },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum TaskResult {
    Exit(Exit),
    Serve(ServerInfo),
    Result { result: Json },
    Error(RpcError),
    Admission(Admission),
    Pause { ms: u64 },
    Parsed { json: String },
    Panel { response: PanelResponse },
}
