//! JSON-RPC batches, which MCP revision 2025-03-26 requires and rmcp does not read. A batch is passed on as single
//! messages, and their responses are joined.

use rmcp::model::ClientJsonRpcMessage;
use serde::Deserialize;
use serde_json::{Value as Json, json};

pub const BATCH_REVISION: &str = "2025-03-26";
const MAX_BATCH_LENGTH: usize = 100;

fn build_invalid_request(message: &str) -> Json {
    json!({ "jsonrpc": "2.0", "id": null, "error": { "code": -32600, "message": message } })
}

/// Returns the id of `message` if it is a request.
pub fn get_request_id(message: &Json) -> Option<&Json> {
    message.get("id").filter(|_| message.get("method").is_some())
}

#[derive(Default)]
pub struct Batch {
    pub messages: Vec<Json>,
    /// Starts with one error for each invalid member.
    pub responses: Vec<Json>,
}

/// Returns `None` if `bytes` is not a JSON array. The error is the response to a batch that is rejected as a whole.
pub fn parse_batch(bytes: &[u8], revision: &str) -> Option<Result<Batch, Json>> {
    let members: Vec<Json> =
        bytes.trim_ascii_start().starts_with(b"[").then(|| serde_json::from_slice(bytes).ok())??;
    if revision != BATCH_REVISION {
        return Some(Err(build_invalid_request(&format!("only protocol revision {BATCH_REVISION} has batches"))));
    }
    if members.is_empty() || members.len() > MAX_BATCH_LENGTH {
        return Some(Err(build_invalid_request(&format!("a batch must have 1 to {MAX_BATCH_LENGTH} messages"))));
    }
    let mut batch = Batch::default();
    for member in members {
        let id = get_request_id(&member);
        let has_valid_id = id.is_none_or(|id| {
            (id.is_string() || id.is_i64()) && batch.messages.iter().all(|other| get_request_id(other) != Some(id))
        });
        if has_valid_id && member["method"] != "initialize" && ClientJsonRpcMessage::deserialize(&member).is_ok() {
            batch.messages.push(member);
        } else {
            batch.responses.push(build_invalid_request("a batch member is invalid, repeats an id, or is initialize"));
        }
    }
    Some(Ok(batch))
}
