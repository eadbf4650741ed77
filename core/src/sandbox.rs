//! Parses a caller's code in a new instance of the core's WebAssembly component.

use std::sync::Arc;

use storybook_io::{Failure, Sandbox};
use storybook_model::error::ErrorCode;
use storybook_settings::SandboxLimits;

use crate::check::SandboxedParser;
use crate::messages::{Action, Event, Task, TaskResult};

pub fn create_sandboxed_parser(sandbox: Arc<dyn Sandbox>, limits: SandboxLimits) -> Arc<SandboxedParser> {
    Arc::new(move |parse| {
        let sandbox = sandbox.clone();
        Box::pin(async move {
            let event = serde_json::to_string(&Event::Start { id: 1, task: Task::Parse { parse } });
            let actions = sandbox
                .step(event.map_err(build_sandbox_error)?)
                .await
                .map_err(|failure| convert_failure(failure, limits))?;
            match serde_json::from_str::<Vec<Action>>(&actions).map_err(build_sandbox_error)?.pop() {
                Some(Action::Finish { ending: TaskResult::Parsed { json }, .. }) => {
                    serde_json::from_str(&json).map_err(build_sandbox_error)
                }
                _ => Err(build_sandbox_error("the parse task did not finish")),
            }
        })
    })
}

fn build_sandbox_error(cause: impl std::fmt::Display) -> storybook_model::error::Error {
    ErrorCode::InvalidResponse.error(format!("the sandbox failed on this code: {cause}"))
}

fn convert_failure(
    failure: Failure,
    SandboxLimits { memory_bytes, timeout_ms }: SandboxLimits,
) -> storybook_model::error::Error {
    match failure {
        Failure::TimedOut => {
            ErrorCode::Timeout.error(format!("parsing this code exceeded the sandbox's deadline of {timeout_ms} ms"))
        }
        Failure::TooLarge => ErrorCode::InvalidArguments
            .error(format!("parsing this code exceeded the sandbox's memory cap of {} MB", memory_bytes >> 20)),
        other => build_sandbox_error(other),
    }
}
