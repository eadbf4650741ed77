//! The error type of tool calls. Clients receive `CODE: message`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorCode {
    AuthenticationRequired,
    ConfigurationError,
    Forbidden,
    InvalidArguments,
    InvalidResponse,
    NotFound,
    RateLimited,
    SessionExpired,
    Timeout,
    UpstreamError,
}

#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{}: {message}", heck::AsShoutySnakeCase(format!("{:?}", .code)))]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    /// Internal only: not sent to clients or stored in snapshots.
    #[serde(skip)]
    pub kind: Option<ErrorKind>,
}

/// A cause that callers must distinguish from other errors with the same `ErrorCode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request for a non-HTML file returned an HTML page, typically a single-page app fallback.
    UnexpectedHtml,
    /// The server is reachable and rejects the request, with a 4xx status or a redirect loop.
    Rejected,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl ErrorCode {
    pub fn error(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), kind: None }
    }

    /// Whether the server is unavailable or overloaded, in which case cached data should still be served.
    pub fn is_outage(self) -> bool {
        matches!(self, Self::RateLimited | Self::Timeout | Self::UpstreamError)
    }
}
