//! Reads a design system, serves queries on it and checks code against it. Hosts depend only on this crate.
//!
//! The core has no file, socket, clock, environment or async runtime, and requests each from a [`Host`].
//! CONTRIBUTING.md lists the crates under `crates/`, and the order in which modules may import each other.

mod check;
mod cli;
mod engine;
mod exit;
mod features;
mod http_server;
mod locations;
mod mcp;
mod messages;
mod panel;
mod render;
mod roots;
#[cfg(not(target_family = "wasm"))]
mod sandbox;
mod server;
mod stepper;
mod tools;

pub use storybook_io::{
    Effect, Failure, Host, Job, Listing, Outcome, Process, ProcessOutput, Progress, Replacement, Request, Response,
    Sandbox,
};
pub use storybook_model::error::{Error, ErrorCode};
pub use storybook_settings::{Environment, SandboxLimits, ToolSet};
pub use storybook_syntax::STACK_BYTES;

pub use self::cli::{Plan, plan_command};
pub use self::engine::{Caller, SERVER_NAME, VERSION};
pub use self::exit::Exit;
pub use self::http_server::{Admission, BodyError, Head, Listener, Reply};
pub use self::mcp::RpcError;
pub use self::messages::{Action, Event, Task, TaskResult};
pub use self::server::{LifecycleEvent, Server, ServerInfo};
pub use self::stepper::Stepper;
#[cfg(not(target_family = "wasm"))]
pub use self::tools::build_declarations_schema;
