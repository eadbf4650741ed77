//! The HTTP listener. The core authorizes each request, and rmcp handles the MCP transport of authorized requests.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Collected, Full, LengthLimitError, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use mcp_storybook_core::{Admission, BodyError, Head, LifecycleEvent, Listener, Reply, Server};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value as Json;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};

use crate::batch::{BATCH_REVISION, Batch, parse_batch};
use crate::mcp::McpHandler;

/// The delay before retrying a failed `accept`, for example when file descriptors are exhausted.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(20);

type HttpResponse = Response<BoxBody<Bytes, Infallible>>;

struct HttpService {
    server: Arc<Server>,
    mcp: StreamableHttpService<McpHandler, NeverSessionManager>,
    max_body_bytes: usize,
    client_timeout: Duration,
    /// Counts requests in flight: each holds a clone until its handler completes, even if the client disconnects.
    in_flight: Arc<InFlight>,
}

struct InFlight;

pub async fn serve_http(server: Arc<Server>, listener: Listener) -> Result<(), crate::BoxError> {
    let Listener { ip, port, max_body_bytes, client_timeout_ms } = listener;
    let socket =
        TcpListener::bind((ip, port)).await.map_err(|error| format!("cannot listen on {ip}:{port}: {error}"))?;
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let (handler, client_timeout) = (McpHandler::new(server.clone()), Duration::from_millis(client_timeout_ms));
    let mcp = StreamableHttpService::new(move || Ok(handler.clone()), Arc::default(), config);
    let http_service = Arc::new(HttpService {
        server: server.clone(),
        mcp,
        max_body_bytes,
        client_timeout,
        in_flight: Arc::new(InFlight),
    });

    let mut stop = std::pin::pin!(wait_for_stop_signal()?);
    server.log(LifecycleEvent::Listening { port: socket.local_addr()?.port() }).await;
    tokio::spawn(reload_periodically(server.clone()));
    let (connections, mut http) = (GracefulShutdown::new(), hyper::server::conn::http1::Builder::new());
    http.timer(TokioTimer::new()).header_read_timeout(client_timeout);
    loop {
        let accepted = tokio::select! {
            accepted = socket.accept() => accepted,
            () = &mut stop => break,
        };
        let Ok((stream, _)) = accepted else {
            sleep(ACCEPT_RETRY_DELAY).await;
            continue;
        };
        let (http_service, _) = (http_service.clone(), stream.set_nodelay(true));
        let mut stream = tokio_io_timeout::TimeoutStream::new(stream);
        stream.set_write_timeout(Some(client_timeout));
        let service = hyper::service::service_fn(move |request| http_service.clone().handle_request(request));
        tokio::spawn(connections.watch(http.serve_connection(TokioIo::new(Box::pin(stream)), service)));
    }
    drop(socket);
    server.log(LifecycleEvent::Stopping).await;
    let _ = timeout(client_timeout, connections.shutdown()).await;
    Ok(())
}

async fn reload_periodically(server: Arc<Server>) {
    loop {
        sleep(Duration::from_millis(server.reload().await)).await;
    }
}

#[cfg(unix)]
fn wait_for_stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn wait_for_stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

fn with_headers(mut response: HttpResponse, headers: Vec<(String, String)>) -> HttpResponse {
    let parse_header = |(name, value)| Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(value).ok()?));
    response.headers_mut().extend(headers.into_iter().filter_map(parse_header));
    response
}

fn build_response(Admission { headers, reply, .. }: Admission) -> HttpResponse {
    let Reply { status, body } = reply.unwrap_or(Reply { status: 500, body: Arc::default() });
    let mut response = Response::new(Full::new(Bytes::from_owner(Arc::<[u8]>::from(body))).boxed());
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    with_headers(response, headers)
}

fn build_json_response(status: u16, body: &Json) -> HttpResponse {
    let reply = Some(Reply { status, body: body.to_string().into() });
    let headers = vec![("content-type".to_owned(), "application/json".to_owned())];
    build_response(Admission { headers, reply, ..Admission::default() })
}

impl HttpService {
    /// A batch counts as one request in flight, so its messages are handled in sequence.
    async fn handle_body(&self, parts: Parts, body: Bytes) -> HttpResponse {
        // The header was introduced after the revision that has batches.
        let revision = parts.headers.get("mcp-protocol-version").map(|value| value.to_str().unwrap_or_default());
        let Batch { messages, mut responses } = match parse_batch(&body, revision.unwrap_or(BATCH_REVISION)) {
            None => return self.mcp.handle(Request::from_parts(parts, Full::new(body))).await,
            Some(Err(error)) => return build_json_response(400, &error),
            Some(Ok(batch)) => batch,
        };
        for message in messages {
            let request = Request::from_parts(parts.clone(), Full::new(Bytes::from(message.to_string())));
            let (head, body) = self.mcp.handle(request).await.into_parts();
            let Ok(body) = body.collect().await.map(Collected::to_bytes);
            match serde_json::from_slice(&body) {
                Ok(response) => responses.push(response),
                Err(_) if head.status.is_success() => {}
                // The request's headers are unacceptable, which applies to every message.
                Err(_) => return Response::from_parts(head, Full::new(body).boxed()),
            }
        }
        match responses.is_empty() {
            true => build_response(Admission {
                reply: Some(Reply { status: 202, body: Arc::default() }),
                ..Admission::default()
            }),
            false => build_json_response(200, &responses.into()),
        }
    }

    async fn handle_request(self: Arc<Self>, request: Request<Incoming>) -> Result<HttpResponse, Infallible> {
        let ((mut parts, body), in_flight_guard) = (request.into_parts(), self.in_flight.clone());
        let decode_header = |value: &HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
        let mut head = Head {
            method: parts.method.to_string(),
            path: parts.uri.path().to_owned(),
            headers: parts.headers.iter().map(|(name, value)| (name.to_string(), decode_header(value))).collect(),
            // Excludes the references of `HttpService` and of this request.
            in_flight: Arc::strong_count(&in_flight_guard) as u64 - 2,
            body_fault: None,
        };

        let admission = self.server.admit_request(&head).await;
        if admission.reply.is_some() {
            return Ok(build_response(admission));
        }
        head.body_fault =
            Some(match timeout(self.client_timeout, Limited::new(body, self.max_body_bytes).collect()).await {
                Ok(Ok(body)) => {
                    parts.extensions.insert(admission.caller);
                    parts.extensions.insert(in_flight_guard);
                    let response = Box::pin(self.handle_body(parts, body.to_bytes())).await;
                    return Ok(with_headers(response, admission.headers));
                }
                Ok(Err(error)) if error.is::<LengthLimitError>() => BodyError::TooLarge,
                _ => BodyError::TooSlow,
            });
        Ok(build_response(self.server.admit_request(&head).await))
    }
}
