//! Access control: authorizes a request from its head, before the body is read.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::HttpServer;
use crate::engine::{Caller, DataKind, Engine, LogEvent};
use crate::tools::DocumentKind;
use storybook_io::boxed;

type Headers = Vec<(String, String)>;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Head {
    pub method: String,
    /// Without the query.
    pub path: String,
    /// Header names are lowercase.
    pub headers: Headers,
    /// The number of other admitted requests that have no response yet.
    pub in_flight: u64,
    /// Set when the host resubmits an admitted request because reading its body failed.
    pub body_fault: Option<BodyError>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum BodyError {
    TooLarge,
    TooSlow,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Reply {
    pub status: u16,
    pub body: Arc<str>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Admission {
    /// Headers to add to the response, whether it is `reply` or comes from the MCP handler.
    pub headers: Headers,
    pub caller: Caller,
    /// Null if the request is forwarded to the MCP handler.
    pub reply: Option<Reply>,
}

impl Head {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(header_name, _)| header_name == name).map(|(_, value)| value.trim())
    }

    fn api_key(&self) -> Option<&str> {
        let parse_bearer = || {
            self.header("authorization")?.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        };
        self.header("x-api-key").or_else(|| Some(parse_bearer()?.1.trim()))
    }
}

/// Parses a host name with an optional port.
pub fn parse_authority(text: &str) -> Option<Url> {
    Url::parse(&format!("http://{text}")).ok().filter(|_| !text.contains(['@', '/', '\\', '?', '#']))
}

fn build_json_response(status: u16, field: &str, text: &str) -> Reply {
    Reply { status, body: serde_json::json!({ field: text }).to_string().into() }
}

fn build_error_response(status: u16, cause: &str) -> Reply {
    build_json_response(status, "error", cause)
}

impl Admission {
    fn add_header(&mut self, name: &str, value: &str) {
        self.headers.push((name.into(), value.into()));
    }
}

impl HttpServer {
    /// DNS rebinding requires a domain name, so an IP address is always allowed.
    fn is_host_allowed(&self, host: &str) -> bool {
        parse_authority(host).is_some_and(|url| match url.host() {
            Some(Host::Domain(name)) => {
                name == "localhost"
                    || self.allowed_hosts.iter().any(|allowed_host| allowed_host == name || allowed_host == "*")
            }
            _ => true,
        })
    }

    fn is_origin_allowed(&self, origin: &str, host: &str) -> bool {
        let is_same_origin =
            origin.split_once("://").is_some_and(|(_, origin_host)| origin_host.eq_ignore_ascii_case(host));
        is_same_origin || Url::parse(origin).is_ok_and(|url| self.allowed_origins.contains(&url.origin()))
    }

    /// Returns `Ok` to forward the request to the MCP handler, or `Err` with the response to send instead.
    async fn authorize_request(&self, engine: &Engine, head: &Head, admission: &mut Admission) -> Result<(), Reply> {
        let (document_kind, methods) = match head.path.as_str() {
            "/healthz" => return Err(build_json_response(200, "status", "ok")),
            "/readyz" if engine.get_current_snapshot().is_some() => {
                return Err(build_json_response(200, "status", "ready"));
            }
            "/readyz" => return Err(build_json_response(503, "status", "loading")),
            "/mcp" | "/mcp/" => (None, "POST"),
            "/tokens.json" => (Some(DocumentKind::Tokens), "GET, HEAD"),
            "/components.json" => (Some(DocumentKind::Components), "GET, HEAD"),
            _ => return Err(build_error_response(404, "Not found. The MCP endpoint is /mcp")),
        };
        let host = head.header("host").unwrap_or_default();
        if !self.is_host_allowed(host) {
            return Err(build_error_response(
                403,
                "This Host is not allowed. The operator can add it with --allow-host",
            ));
        }
        if let Some(origin) = head.header("origin") {
            if !self.is_origin_allowed(origin, host) {
                return Err(build_error_response(
                    403,
                    "This Origin is not allowed. The operator can add it with --allow-caller",
                ));
            }
            admission.add_header("access-control-allow-origin", origin);
            admission.add_header("access-control-expose-headers", "etag, retry-after, www-authenticate");
            if head.method == "OPTIONS" {
                admission.add_header("access-control-allow-methods", methods);
                admission.add_header(
                    "access-control-allow-headers",
                    head.header("access-control-request-headers").unwrap_or_default(),
                );
                return Err(Reply { status: 204, body: Arc::default() });
            }
        }
        admission.caller = self.keys.authenticate(&engine.http.io, head.api_key()).await.ok_or_else(|| {
            admission.add_header("www-authenticate", "Bearer realm=\"mcp-storybook\"");
            build_error_response(
                401,
                "The key is missing, invalid or revoked. Send it as X-API-Key, or as a bearer token",
            )
        })?;
        if !methods.split(", ").any(|method| method == head.method) {
            admission.add_header("allow", methods);
            return Err(build_error_response(405, &format!("Method not allowed. Use {methods}")));
        }
        match document_kind {
            Some(document_kind) if !DataKind::from(document_kind).is_visible(&engine.settings, &admission.caller) => {
                Err(build_error_response(
                    403,
                    "This file needs a tool that the key does not allow or that --without removes",
                ))
            }
            Some(document_kind) => Err(Self::serve_document(engine, document_kind, head, admission)),
            None => self.check_limits(head, admission),
        }
    }

    fn check_limits(&self, head: &Head, admission: &mut Admission) -> Result<(), Reply> {
        let limit = self.listener.max_body_bytes;
        let is_too_large = head.header("content-length").and_then(|length| length.parse().ok()) > Some(limit as u64);
        match head.body_fault.or(is_too_large.then_some(BodyError::TooLarge)) {
            Some(BodyError::TooLarge) => {
                Err(build_error_response(413, &format!("The body is larger than {limit} bytes")))
            }
            Some(BodyError::TooSlow) => Err(build_error_response(408, "Reading the request body timed out")),
            None if head.in_flight >= self.max_requests => {
                admission.add_header("retry-after", "1");
                Err(build_error_response(503, "The server is busy. Try again"))
            }
            None => Ok(()),
        }
    }

    fn serve_document(engine: &Engine, document_kind: DocumentKind, head: &Head, admission: &mut Admission) -> Reply {
        let Some(published) = engine.get_current_snapshot() else {
            admission.add_header("retry-after", "1");
            return build_error_response(503, "The design system is not loaded yet");
        };
        let document = published.get_document(document_kind);
        let etag = format!("\"{}\"", document.hash);
        admission.add_header("etag", &etag);
        let mut client_etags = head.header("if-none-match").unwrap_or_default().split(',').map(str::trim);
        match client_etags.any(|tag| tag == "*" || tag.trim_start_matches("W/") == etag) {
            true => Reply { status: 304, body: Arc::default() },
            false => Reply { status: 200, body: document.text.clone() },
        }
    }

    #[boxed]
    pub async fn admit_request(&self, engine: &Engine, head: &Head) -> Admission {
        let mut admission = Admission::default();
        let Err(reply) = self.authorize_request(engine, head, &mut admission).await else {
            return admission;
        };
        admission.add_header("content-type", "application/json");
        admission.add_header("cache-control", "private, no-cache");
        admission.add_header("vary", "origin");
        if !matches!(head.path.as_str(), "/healthz" | "/readyz") {
            // An unknown path is not logged, because it may contain a key.
            let (key, path) = (admission.caller.name.as_deref(), (reply.status != 404).then_some(head.path.as_str()));
            LogEvent::Request { key, path, status: reply.status }.log(&engine.http.io).await;
        }
        Admission { reply: Some(reply), ..admission }
    }
}
