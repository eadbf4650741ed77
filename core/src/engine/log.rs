//! The server log, with one JSON object per line. It never contains a key or a caller's arguments.

use serde::Serialize;
use serde_with::skip_serializing_none;
use storybook_io::{Io, escape_json_control_characters};

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum LogEvent<'a> {
    Listening { url: String },
    Stopping,
    Loaded { components: usize, tokens: usize, problems: usize, ms: u64 },
    LoadFailed { error: &'a str },
    Keys { count: usize, error: Option<&'a str> },
    Call { key: Option<&'a str>, method: &'a str, tool: Option<&'a str>, ok: bool, ms: u64 },
    Request { key: Option<&'a str>, path: Option<&'a str>, status: u16 },
}

#[derive(Serialize)]
struct LogRecord<'a> {
    time: String,
    #[serde(flatten)]
    event: LogEvent<'a>,
}

impl LogEvent<'_> {
    pub async fn log(self, io: &Io) {
        let record = LogRecord { time: crate::features::memory::format_timestamp(io.now()), event: self };
        io.log(escape_json_control_characters(&serde_json::to_string(&record).unwrap_or_default())).await;
    }
}
