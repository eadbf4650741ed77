//! Reports the progress of a long load, as the number of files that it has requested.

use std::sync::{Arc, Mutex};

use futures::future::BoxFuture;
use storybook_io::{Effect, Failure, Host, Job, Outcome, Progress, Sandbox, lock_ignoring_poison};
use storybook_settings::SandboxLimits;

/// A task that takes less time reports nothing.
const FIRST_REPORT_DELAY_MS: u64 = 500;
const REPORT_INTERVAL_MS: u64 = 100;

/// Concurrent tasks share their loads, and so have one state.
#[derive(Default)]
struct State {
    task_count: usize,
    file_count: u64,
    next_report_at: u64,
    is_for_terminal: bool,
    /// The terminal shows a message, which must be erased before other output.
    has_message: bool,
}

/// A host that counts the reads and requests of the running tasks.
pub struct ProgressHost {
    host: Arc<dyn Host>,
    state: Mutex<State>,
}

/// Ends a task when it is dropped.
pub struct TaskGuard<'a>(&'a Mutex<State>);

impl Drop for TaskGuard<'_> {
    fn drop(&mut self) {
        lock_ignoring_poison(self.0).task_count -= 1;
    }
}

impl ProgressHost {
    pub fn new(host: Arc<dyn Host>) -> Self {
        Self { host, state: Mutex::default() }
    }

    /// Starts a command if `is_for_terminal`, and otherwise an MCP request.
    pub fn start_task(&self, is_for_terminal: bool) -> TaskGuard<'_> {
        let mut state = lock_ignoring_poison(&self.state);
        if state.task_count == 0 {
            *state = State { next_report_at: self.now() + FIRST_REPORT_DELAY_MS, is_for_terminal, ..State::default() };
        }
        state.task_count += 1;
        TaskGuard(&self.state)
    }

    /// Counts one file, and returns a report if one is due.
    fn count_file(&self) -> Option<Progress> {
        let mut state = lock_ignoring_poison(&self.state);
        state.file_count += 1;
        let now = (state.task_count > 0).then(|| self.now()).filter(|&now| now >= state.next_report_at)?;
        (state.next_report_at, state.has_message) = (now + REPORT_INTERVAL_MS, state.is_for_terminal);
        let (count, is_for_terminal) = (state.file_count, state.is_for_terminal);
        Some(Progress { is_for_terminal, count, message: format!("Reading file {count}") })
    }

    fn take_erasure(&self) -> Option<Progress> {
        let has_message = std::mem::take(&mut lock_ignoring_poison(&self.state).has_message);
        has_message.then(|| Progress { is_for_terminal: true, ..Progress::default() })
    }

    pub async fn erase_message(&self) {
        if let Some(progress) = self.take_erasure() {
            drop(self.host.perform(Effect::Progress(progress)).await);
        }
    }
}

impl Host for ProgressHost {
    fn now(&self) -> u64 {
        self.host.now()
    }

    fn perform(&self, effect: Effect) -> BoxFuture<'static, Result<Outcome, Failure>> {
        let progress = match &effect {
            Effect::Http(_) | Effect::Read { .. } => self.count_file(),
            Effect::Log { .. } => self.take_erasure(),
            _ => None,
        };
        let Some(progress) = progress else { return self.host.perform(effect) };
        let (report, outcome) = (self.host.perform(Effect::Progress(progress)), self.host.perform(effect));
        Box::pin(async {
            // A host that cannot show progress fails the effect.
            drop(report.await);
            outcome.await
        })
    }

    fn spawn(&self, job: Job) {
        self.host.spawn(job);
    }

    fn sandbox(&self, limits: SandboxLimits) -> Result<Arc<dyn Sandbox>, String> {
        self.host.sandbox(limits)
    }
}
