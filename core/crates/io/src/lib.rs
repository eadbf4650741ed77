//! Effects and request policy. The core decides what to request, and the host only performs the I/O.

mod credential_scope;
mod disk_cache;
mod effect;
mod http;
mod login;
mod memo;
mod memory_host;
mod oauth;
mod terminal;
mod token_store;

/// Makes an `async fn` return a boxed future. Otherwise each crate that awaits it compiles its body again.
pub use async_recursion::async_recursion as boxed;

pub use disk_cache::{DiskCache, compute_checksum};
pub use effect::{
    Effect, Failure, FileMetadata, Host, Io, Job, Listing, Outcome, Process, ProcessOutput, Progress, Replacement,
    Request, Response, Sandbox,
};
pub use http::{Http, redact_url};
pub use memo::{Memo, lock_ignoring_poison};
pub use memory_host::MemoryHost;
pub use terminal::{escape_json_control_characters, replace_control_characters};

/// Decodes `bytes` in the encoding of their byte order mark, or as UTF-8 if there is none.
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub fn hash_sha256(text: &str) -> String {
    hex::encode(<sha2::Sha256 as sha2::Digest>::digest(text))
}
