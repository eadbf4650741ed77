//! Shows the core's progress in the terminal, or sends it to the MCP client.

use std::io::IsTerminal;
use std::sync::LazyLock;

use mcp_storybook_core::Progress;
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::{oneshot, watch};

const ERASE_LINE: &str = "\r\x1b[K";

static LATEST_PROGRESS: LazyLock<watch::Sender<Progress>> = LazyLock::new(watch::Sender::default);

pub fn report_progress(progress: Progress) {
    if !progress.is_for_terminal {
        LATEST_PROGRESS.send_replace(progress);
    } else if std::io::stderr().is_terminal() {
        crate::stderr::write_text(format!("{ERASE_LINE}{}", progress.message));
    }
}

/// Runs `request`. If it has a progress token, sends notifications until it ends, and none afterwards.
pub async fn run_with_notifications<T>(context: &RequestContext<RoleServer>, request: impl Future<Output = T>) -> T {
    let Some(token) = context.meta.get_progress_token() else { return request.await };
    let (peer, mut updates) = (context.peer.clone(), LATEST_PROGRESS.subscribe());
    let (stop_sender, mut stop_receiver) = oneshot::channel::<()>();
    // It is a task of its own, because `request` can compute for a long time without yielding.
    let notifier = tokio::spawn(async move {
        while tokio::select! { biased; _ = &mut stop_receiver => false, result = updates.changed() => result.is_ok() } {
            let Progress { count, message, .. } = updates.borrow_and_update().clone();
            let notification = ProgressNotificationParam::new(token.clone(), count as f64).with_message(message);
            drop(peer.notify_progress(notification).await);
        }
    });
    let result = request.await;
    drop(stop_sender);
    drop(notifier.await);
    result
}
