//! A step executor for hosts that the core cannot call, as in WebAssembly. Each step maps an event to actions.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use futures::FutureExt;
use futures::channel::oneshot;
use futures::executor::LocalPool;
use futures::future::BoxFuture;
use futures::task::LocalSpawnExt;
use serde_json::Value as Json;
use storybook_io::{Effect, Failure, Host, Job, Outcome, lock_ignoring_poison};

use crate::cli::{Plan, plan_command};
use crate::mcp::RpcError;
use crate::messages::{Action, Event, Task, TaskResult};
use crate::server::Server;

#[derive(Default)]
struct EffectQueue {
    now: u64,
    last_id: u32,
    pending: BTreeMap<u32, oneshot::Sender<Result<Outcome, Failure>>>,
    actions: Vec<Action>,
    /// By task id. Dropping a sender cancels that task, if it is a request.
    cancellation_senders: BTreeMap<u32, oneshot::Sender<()>>,
}

#[derive(Default)]
struct QueueingHost(Mutex<EffectQueue>);

impl Host for QueueingHost {
    fn now(&self) -> u64 {
        lock_ignoring_poison(&self.0).now
    }

    fn perform(&self, effect: Effect) -> BoxFuture<'static, Result<Outcome, Failure>> {
        let (mut effect_queue, (sender, receiver)) = (lock_ignoring_poison(&self.0), oneshot::channel());
        let id = effect_queue.last_id.wrapping_add(1);
        effect_queue.last_id = id;
        effect_queue.pending.insert(id, sender);
        effect_queue.actions.push(Action::Perform { id, effect });
        Box::pin(async { receiver.await.unwrap_or_else(|_| Err(Failure::Other("the host has stopped".into()))) })
    }

    fn spawn(&self, job: Job) {
        job();
    }
}

#[derive(Default)]
pub struct Stepper {
    tasks: LocalPool,
    host: Arc<QueueingHost>,
    server: Arc<OnceLock<Arc<Server>>>,
}

impl Stepper {
    /// Runs until every task has finished or awaits an effect. `body` is the content of a response or a file.
    pub fn step(&mut self, now: u64, event: Event, body: Vec<u8>) -> Vec<Action> {
        lock_ignoring_poison(&self.host.0).now = now;
        match event {
            Event::Start { id, task } => self.start_task(id, task),
            Event::Cancel { id } => drop(lock_ignoring_poison(&self.host.0).cancellation_senders.remove(&id)),
            Event::Failed { id, failure } => self.resolve_effect(id, Err(failure)),
            Event::Done { id, mut outcome } => {
                if let Some(outcome_body) = outcome.body_mut() {
                    *outcome_body = body;
                }
                self.resolve_effect(id, Ok(outcome));
            }
        }
        self.tasks.run_until_stalled();
        let EffectQueue { actions, pending, .. } = &mut *lock_ignoring_poison(&self.host.0);
        if actions.iter().any(|action| matches!(action, Action::Finish { .. })) {
            actions
                .extend(pending.extract_if(.., |_, sender| sender.is_canceled()).map(|(id, _)| Action::Cancel { id }));
        }
        std::mem::take(actions)
    }

    fn resolve_effect(&self, id: u32, result: Result<Outcome, Failure>) {
        let sender = lock_ignoring_poison(&self.host.0).pending.remove(&id);
        drop(sender.map(|sender| sender.send(result)));
    }

    fn start_task(&self, id: u32, task: Task) {
        let (host, server) = (self.host.clone(), self.server.clone());
        let (cancellation_sender, cancellation) = oneshot::channel();
        lock_ignoring_poison(&host.0).cancellation_senders.insert(id, cancellation_sender);
        let future = async move {
            let ending = match (task, server.get()) {
                (Task::Command { arguments, environment }, _) => {
                    match plan_command(host.clone(), arguments, environment).await {
                        Plan::Exit(exit) => TaskResult::Exit(exit),
                        Plan::Serve(new_server) => TaskResult::Serve(server.get_or_init(|| new_server).server_info()),
                    }
                }
                (Task::Parse { parse }, _) => {
                    TaskResult::Parsed { json: serde_json::to_string(&parse.run()).unwrap_or_default() }
                }
                (Task::Request { method, params, caller }, Some(server)) => {
                    let result = server
                        .handle_cancellable_request(
                            &method,
                            params,
                            &caller.unwrap_or_default(),
                            cancellation.map(drop),
                        )
                        .await;
                    result.map_or_else(TaskResult::Error, |result| TaskResult::Result { result })
                }
                (Task::Panel { request }, Some(server)) => match server.handle_panel_request(request).await {
                    Ok(response) => TaskResult::Panel { response },
                    Err(error) => TaskResult::Error(RpcError::internal_error(error.message)),
                },
                (Task::Admit { head }, Some(server)) => TaskResult::Admission(server.admit_request(&head).await),
                (Task::Reload, Some(server)) => TaskResult::Pause { ms: server.reload().await },
                (Task::Log { happening }, Some(server)) => {
                    server.log(happening).await;
                    TaskResult::Result { result: Json::Null }
                }
                (_, None) => TaskResult::Error(RpcError::internal_error("no command has returned `serve`")),
            };
            let mut queue = lock_ignoring_poison(&host.0);
            queue.cancellation_senders.remove(&id);
            queue.actions.push(Action::Finish { id, ending });
        };
        // Spawning fails only after the pool is dropped, and `self` owns the pool.
        let _ = self.tasks.spawner().spawn_local(future);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::Stepper;

    fn send_event(stepper: &mut Stepper, event: Json) -> Vec<Json> {
        let actions = stepper.step(0, serde_json::from_value(event).unwrap(), Vec::new());
        actions.iter().map(|action| serde_json::to_value(action).unwrap()).collect()
    }

    /// Fails every effect but HTTP requests, and returns the other actions.
    fn run_until_requests(stepper: &mut Stepper, event: Json) -> Vec<Json> {
        let mut remaining_actions = Vec::new();
        for action in send_event(stepper, event) {
            if action["kind"] == "perform" && action["effect"]["kind"] != "http" {
                let failure = json!({ "kind": "failed", "id": action["id"], "failure": { "kind": "notFound" } });
                remaining_actions.extend(run_until_requests(stepper, failure));
            } else {
                remaining_actions.push(action);
            }
        }
        remaining_actions
    }

    #[test]
    fn cancelling_a_request_cancels_its_effects() {
        let mut stepper = Stepper::default();
        let command = json!({ "kind": "command", "arguments": ["--from", "http://127.0.0.1:1/"], "environment": {} });
        run_until_requests(&mut stepper, json!({ "kind": "start", "id": 1, "task": command }));
        let request = json!({ "kind": "request", "method": "tools/call", "params": { "name": "list_stories" } });
        let effects = run_until_requests(&mut stepper, json!({ "kind": "start", "id": 2, "task": request }));
        assert!(!effects.is_empty());

        let actions = send_event(&mut stepper, json!({ "kind": "cancel", "id": 2 }));
        assert_eq!((&actions[0]["kind"], &actions[0]["id"]), (&json!("finish"), &json!(2)));
        let cancellations: Vec<Json> =
            effects.iter().map(|effect| json!({ "kind": "cancel", "id": effect["id"] })).collect();
        assert_eq!(actions[1..], cancellations);
    }
}
