//! The stdio transport. It relays lines to and from rmcp, splitting batches and joining their responses.

use std::sync::Arc;

use mcp_storybook_core::Server;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use serde_json::Value as Json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout};
use tokio::sync::Mutex;

use crate::batch::{Batch, get_request_id, parse_batch};
use crate::mcp::McpHandler;

const PIPE_BYTES: usize = 64 << 10;

struct PendingBatch {
    unanswered_ids: Vec<Json>,
    responses: Vec<Json>,
}

struct Output {
    stdout: Stdout,
    pending_batches: Vec<PendingBatch>,
}

impl Output {
    async fn write_line(&mut self, mut line: Vec<u8>) -> std::io::Result<()> {
        line.push(b'\n');
        self.stdout.write_all(&line).await?;
        self.stdout.flush().await
    }

    /// Writes the responses of each batch that has no unanswered request.
    async fn write_complete_batches(&mut self) -> std::io::Result<()> {
        let complete: Vec<_> = self.pending_batches.extract_if(.., |batch| batch.unanswered_ids.is_empty()).collect();
        for batch in complete.into_iter().filter(|batch| !batch.responses.is_empty()) {
            self.write_line(Json::from(batch.responses).to_string().into()).await?;
        }
        Ok(())
    }

    /// Stops waiting for the request `id`, and returns its batch.
    fn settle_request(&mut self, id: &Json) -> Option<&mut PendingBatch> {
        let batch = self.pending_batches.iter_mut().find(|batch| batch.unanswered_ids.contains(id))?;
        batch.unanswered_ids.retain(|unanswered_id| unanswered_id != id);
        Some(batch)
    }

    async fn write_message(&mut self, line: Vec<u8>) -> std::io::Result<()> {
        if !self.pending_batches.is_empty()
            && let Ok(message) = serde_json::from_slice::<Json>(&line)
            && message.get("method").is_none()
            && let Some(batch) = self.settle_request(&message["id"])
        {
            batch.responses.push(message);
            return self.write_complete_batches().await;
        }
        self.write_line(line).await
    }

    /// A cancelled request gets no response, so its batch must not wait for one.
    async fn apply_cancellation(&mut self, message: &Json) -> std::io::Result<()> {
        if message["method"] == "notifications/cancelled" {
            self.settle_request(&message["params"]["requestId"]);
        }
        self.write_complete_batches().await
    }
}

async fn relay_input(mut pipe: DuplexStream, output: Arc<Mutex<Output>>) -> std::io::Result<()> {
    let (mut lines, mut revision) = (BufReader::new(tokio::io::stdin()).split(b'\n'), String::new());
    while let Some(mut line) = lines.next_segment().await? {
        match parse_batch(&line, &revision) {
            Some(Err(error)) => output.lock().await.write_line(error.to_string().into()).await?,
            Some(Ok(Batch { messages, responses })) => {
                let unanswered_ids = messages.iter().filter_map(get_request_id).cloned().collect();
                output.lock().await.pending_batches.push(PendingBatch { unanswered_ids, responses });
                for message in messages {
                    output.lock().await.apply_cancellation(&message).await?;
                    pipe.write_all(format!("{message}\n").as_bytes()).await?;
                }
                output.lock().await.write_complete_batches().await?;
            }
            None => {
                // Other messages are parsed only by rmcp.
                let mentions = |word: &[u8]| memchr::memmem::find(&line, word).is_some();
                if mentions(b"initialize") || mentions(b"cancelled") {
                    let message: Json = serde_json::from_slice(&line).unwrap_or_default();
                    if message["method"] == "initialize" {
                        revision = message["params"]["protocolVersion"].as_str().unwrap_or_default().to_owned();
                    }
                    output.lock().await.apply_cancellation(&message).await?;
                }
                line.push(b'\n');
                pipe.write_all(&line).await?;
            }
        }
    }
    Ok(())
}

async fn relay_output(pipe: DuplexStream, output: Arc<Mutex<Output>>) -> std::io::Result<()> {
    let mut lines = BufReader::with_capacity(PIPE_BYTES, pipe).split(b'\n');
    while let Some(line) = lines.next_segment().await? {
        output.lock().await.write_message(line).await?;
    }
    Ok(())
}

pub async fn serve_stdio(server: Arc<Server>) -> Result<(), crate::BoxError> {
    let output = Arc::new(Mutex::new(Output { stdout: tokio::io::stdout(), pending_batches: Vec::new() }));
    let [(input_writer, input_reader), (output_writer, output_reader)] =
        [(); 2].map(|()| tokio::io::duplex(PIPE_BYTES));
    tokio::spawn(relay_input(input_writer, output.clone()));
    let output_relay = tokio::spawn(relay_output(output_reader, output));
    let result = match McpHandler::new(server).serve((input_reader, output_writer)).await {
        Ok(running) => running.waiting().await.map(drop).map_err(Into::into),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    };
    // A write error means that the client has closed its end.
    let _ = output_relay.await;
    result
}
