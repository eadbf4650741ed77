//! Obtains the client's roots for a request.

#![expect(deprecated, reason = "roots are deprecated, and clients have no other way to name the workspace")]

use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{InputRequest, InputRequiredResult, InputResponses, ListRootsRequest, ProtocolVersion};
use rmcp::service::RequestContext;

const INPUT_KEY: &str = "roots";
const ROOTS_TIMEOUT: Duration = Duration::from_secs(5);

/// Adds the roots to `responses`, or returns the result that asks a stateless client to repeat its request with them.
pub async fn add_roots(
    responses: &mut Option<InputResponses>,
    context: &RequestContext<RoleServer>,
) -> Option<InputRequiredResult> {
    if responses.is_some() || context.client_capabilities()?.roots.is_none() {
        return None;
    }
    if context.protocol_version()? >= ProtocolVersion::V_2026_07_28 {
        let request = InputRequest::ListRoots(ListRootsRequest::default());
        return Some(InputRequiredResult::from_input_requests([(INPUT_KEY.to_owned(), request)].into()));
    }
    // If the client fails, the request proceeds without roots, and its error names the settings to use.
    let roots = tokio::time::timeout(ROOTS_TIMEOUT, context.peer.list_roots()).await.ok()?.ok()?;
    *responses = Some([(INPUT_KEY.to_owned(), serde_json::to_value(roots).ok()?)].into());
    None
}
