//! The effects that the core can request from a host, and their outcomes.

use std::sync::Arc;

use futures::channel::oneshot;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_model::error::{ErrorCode, Result};
use storybook_settings::SandboxLimits;

const ABANDONED_AFTER_MS: u64 = 5000;
const LOCK_TIMEOUT_MS: u64 = 20_000;
const MAX_LOCK_BACKOFF_MS: u64 = 50;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Effect {
    /// Sends one request and decompresses the response body. Redirects are not followed.
    Http(Request),
    Read {
        path: String,
        max_bytes: u64,
    },
    List {
        path: String,
    },
    /// Returns for each path a string that changes when the file's content or the directory's entries change. It starts
    /// with two decimal integers, each followed by a space: the time of the last change in milliseconds since the Unix
    /// epoch, and the size in bytes.
    #[serde(rename = "stamp")]
    Fingerprint {
        paths: Vec<String>,
    },
    Replace(Replacement),
    /// Writes a temporary file with mode 0600, whose path starts with `path`, and renames it to `path`. Creates parent
    /// directories with mode 0700. The content need not survive a power failure.
    Store {
        path: String,
        text: String,
    },
    /// Deletes files. A missing file is not an error.
    Remove {
        paths: Vec<String>,
    },
    Progress(Progress),
    /// Reads stdin to its end. The outcome is `file`.
    Input {
        max_bytes: u64,
    },
    /// Writes one line to stderr.
    #[serde(rename = "tell")]
    Log {
        text: String,
    },
    Sleep {
        ms: u64,
    },
    /// Runs a program to its end, without a shell and with an empty stdin. Only `check --with` requests it.
    Run(Process),
}

/// The state of a long load.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    /// If true, `message` replaces the previous one on stderr, provided that stderr is a terminal. Otherwise the host
    /// sends a notification for each pending MCP request that has a progress token.
    pub is_for_terminal: bool,
    /// Increases with each report of one load.
    pub count: u64,
    /// Empty to erase the previous message from the terminal.
    pub message: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Process {
    /// An absolute path, or a name to find on `PATH`.
    pub program: String,
    pub arguments: Vec<String>,
    /// The working directory.
    pub directory: String,
    /// The process is killed after this time, or when stdout or stderr exceeds `max_bytes`.
    pub timeout_ms: u64,
    pub max_bytes: u64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ProcessOutput {
    /// Null if a signal terminated the process.
    pub status: Option<i32>,
    #[serde(skip)]
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// An atomic compare-and-swap of a file's content. Every host implements the same protocol, so that processes of
/// different hosts exclude each other. It uses no advisory lock, because Node has none.
///
/// 1. Resolve symlinks in `path`. NAME is the first 48 code points of the resolved file name.
/// 2. Create `.NAME.mcp-storybook-RANDOM.tmp` beside the file, exclusively. RANDOM is 12 ASCII letters or digits.
/// 3. List the directory. Delete other files with that pattern that are older than `abandoned_after_ms`. If any other
///    remains, fail with `locked`.
/// 4. Write `content` to the temporary file, with the target's owner and mode.
/// 5. Fail with `conflict` unless the target contains `expected`. Rename the temporary file over the target.
///
/// The temporary file is also the lock, so a slow writer whose lock was deleted in step 3 cannot complete step 5.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Replacement {
    pub path: String,
    /// Null if the file must not exist.
    pub expected: Option<Vec<u8>>,
    pub content: Vec<u8>,
    /// The age at which another writer's temporary file is treated as left by a terminated process. Null skips step 3.
    pub abandoned_after_ms: Option<u64>,
    /// If true, the file gets mode 0600, and parent directories are created with mode 0700.
    pub private: bool,
}

impl Replacement {
    /// For a file whose concurrent writers would write the same content. Locking lists the whole directory.
    pub fn without_lock(self) -> Self {
        Self { abandoned_after_ms: None, ..self }
    }

    pub fn new(path: &str, expected: Option<Vec<u8>>, content: Vec<u8>) -> Self {
        Self { path: path.into(), expected, content, abandoned_after_ms: Some(ABANDONED_AFTER_MS), private: false }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "HttpRequest")]
pub struct Request {
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// The method is POST if there is a body, otherwise GET.
    pub body: Option<String>,
    /// Covers the request and the complete response body.
    pub timeout_ms: u64,
    pub max_bytes: u64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    #[serde(skip)]
    pub body: Vec<u8>,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Outcome {
    Response(Response),
    File {
        /// The file's fingerprint, taken before the read.
        #[serde(rename = "stamp")]
        fingerprint: String,
        #[serde(skip)]
        body: Vec<u8>,
    },
    Listing(Listing),
    #[serde(rename = "stamps")]
    Fingerprints {
        /// Null for a path that does not exist.
        #[serde(rename = "stamps")]
        fingerprints: Vec<Option<String>>,
    },
    Exited(ProcessOutput),
    Done,
}

/// The entries of a directory. A symlink is classified by the type of its target.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    /// The absolute path, with symlinks resolved.
    pub real_path: String,
    #[serde(rename = "stamp")]
    pub fingerprint: String,
    pub files: Vec<String>,
    #[serde(rename = "folders")]
    pub directories: Vec<String>,
    /// The names of the entries that are symlinks, including those without a target.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub symlinks: Vec<String>,
}

impl Listing {
    pub fn has_file(&self, name: &str) -> bool {
        self.files.binary_search_by(|entry| entry.as_str().cmp(name)).is_ok()
    }

    /// In a worktree or a submodule, `.git` is a file.
    pub fn is_repository_root(&self) -> bool {
        self.has_directory(".git") || self.has_file(".git")
    }

    pub fn is_symlink(&self, name: &str) -> bool {
        self.symlinks.binary_search_by(|entry| entry.as_str().cmp(name)).is_ok()
    }

    pub fn has_directory(&self, name: &str) -> bool {
        self.directories.binary_search_by(|entry| entry.as_str().cmp(name)).is_ok()
    }
}

/// The fields at the start of a fingerprint.
pub struct FileMetadata {
    /// Milliseconds since the Unix epoch.
    pub changed_at: u64,
    pub byte_count: u64,
}

impl FileMetadata {
    pub fn from_fingerprint(fingerprint: &str) -> Option<Self> {
        let mut fields = fingerprint.split(' ').map(|field| field.parse().ok());
        Some(Self { changed_at: fields.next()??, byte_count: fields.next()?? })
    }
}

impl Outcome {
    /// The body crosses the WebAssembly boundary as a separate argument, because encoding bytes as JSON is slow.
    pub fn body_mut(&mut self) -> Option<&mut Vec<u8>> {
        match self {
            Self::Response(Response { body, .. }) | Self::File { body, .. } => Some(body),
            Self::Exited(output) => Some(&mut output.stdout),
            _ => None,
        }
    }
}

#[derive(Debug, thiserror::Error, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", content = "cause", rename_all = "camelCase")]
pub enum Failure {
    #[error("not found")]
    NotFound,
    #[error("too large")]
    TooLarge,
    #[error("timed out")]
    TimedOut,
    #[error("the file was modified concurrently")]
    Conflict,
    #[error("the file is locked by another process")]
    Locked,
    #[error("the file is read-only")]
    ReadOnly,
    #[error("the file has multiple hard links, which replacing it would separate")]
    HardLinked,
    #[error("the path is not a regular file")]
    NotRegularFile,
    #[error("the current user cannot preserve the file's owner and group")]
    OwnerNotPreserved,
    /// The system's error message. It must not contain a URL or a header value.
    #[error("{0}")]
    Other(String),
}

pub type Job = Box<dyn FnOnce() + Send>;

pub trait Host: Send + Sync {
    /// Milliseconds since the Unix epoch.
    fn now(&self) -> u64;
    fn perform(&self, effect: Effect) -> BoxFuture<'static, Result<Outcome, Failure>>;
    /// Runs a CPU-bound job on any thread that has `STACK_BYTES` of stack.
    fn spawn(&self, job: Job);

    fn sandbox(&self, _: SandboxLimits) -> Result<Arc<dyn Sandbox>, String> {
        Err("this build has no sandbox. Use a native release, or the Docker image".into())
    }
}

pub trait Sandbox: Send + Sync {
    /// Runs one step in a new instance of the core's component. Fails with `TooLarge` or `TimedOut` at a limit.
    fn step(&self, event: String) -> BoxFuture<'static, Result<String, Failure>>;
}

/// A typed wrapper of `Host`, with one method for each effect.
#[derive(Clone)]
pub struct Io(pub Arc<dyn Host>);

fn build_mismatch_failure() -> Failure {
    Failure::Other("the host returned an outcome that does not match the effect".into())
}

impl Io {
    pub fn now(&self) -> u64 {
        self.0.now()
    }

    pub async fn send_request(&self, request: Request) -> Result<Response, Failure> {
        match self.0.perform(Effect::Http(request)).await? {
            Outcome::Response(response) => Ok(response),
            _ => Err(build_mismatch_failure()),
        }
    }

    pub async fn run_process(&self, process: Process) -> Result<ProcessOutput, Failure> {
        match self.0.perform(Effect::Run(process)).await? {
            Outcome::Exited(output) => Ok(output),
            _ => Err(build_mismatch_failure()),
        }
    }

    /// Reads a local file and decodes it as text.
    pub async fn read_text(&self, path: &str, max_bytes: u64) -> Result<String> {
        Ok(super::decode_text(&self.read_bytes(path, max_bytes).await?))
    }

    pub async fn read_bytes(&self, path: &str, max_bytes: u64) -> Result<Vec<u8>> {
        Ok(self.read_with_fingerprint(path, max_bytes).await?.0)
    }

    pub async fn list_directory(&self, path: &str) -> Result<Listing, Failure> {
        let Outcome::Listing(mut listing) = self.0.perform(Effect::List { path: path.into() }).await? else {
            return Err(build_mismatch_failure());
        };
        listing.real_path = listing.real_path.replace('\\', "/").trim_end_matches('/').to_owned();
        listing.files.sort();
        listing.directories.sort();
        listing.symlinks.sort();
        Ok(listing)
    }

    pub async fn get_fingerprints(&self, paths: Vec<String>) -> Result<Vec<Option<String>>> {
        match self.0.perform(Effect::Fingerprint { paths }).await {
            Ok(Outcome::Fingerprints { fingerprints: values }) => Ok(values),
            result => Err(ErrorCode::ConfigurationError
                .error(format!("cannot read file metadata: {}", result.err().unwrap_or_else(build_mismatch_failure)))),
        }
    }

    pub async fn read_with_fingerprint(&self, path: &str, max_bytes: u64) -> Result<(Vec<u8>, String)> {
        match self.0.perform(Effect::Read { path: path.into(), max_bytes }).await {
            Ok(Outcome::File { body, fingerprint }) => Ok((body, fingerprint)),
            Err(Failure::NotFound) => Err(ErrorCode::NotFound.error(format!("{path} does not exist"))),
            Err(Failure::TooLarge) => {
                Err(ErrorCode::InvalidResponse.error(format!("{path} is larger than {max_bytes} bytes")))
            }
            result => Err(ErrorCode::ConfigurationError
                .error(format!("cannot read {path}: {}", result.err().unwrap_or_else(build_mismatch_failure)))),
        }
    }

    pub async fn read_stdin(&self, max_bytes: u64) -> Result<Vec<u8>> {
        match self.0.perform(Effect::Input { max_bytes }).await {
            Ok(Outcome::File { body, .. }) => Ok(body),
            result => Err(ErrorCode::InvalidArguments
                .error(format!("cannot read stdin: {}", result.err().unwrap_or_else(build_mismatch_failure)))),
        }
    }

    pub async fn log(&self, text: String) {
        let text = super::replace_control_characters(&text);
        let _ = self.0.perform(Effect::Log { text }).await;
    }

    /// Returns false if the file no longer contains `replacement.expected`. Retries while another writer has the lock.
    pub async fn replace_file(&self, replacement: Replacement) -> Result<bool> {
        let path = &replacement.path;
        let deadline = self.now() + LOCK_TIMEOUT_MS;
        let mut backoff_ms = 1;
        loop {
            match self.0.perform(Effect::Replace(replacement.clone())).await {
                Ok(_) => return Ok(true),
                Err(Failure::Conflict) => return Ok(false),
                Err(Failure::Locked) if self.now() < deadline => {
                    backoff_ms = (backoff_ms * 2).min(MAX_LOCK_BACKOFF_MS);
                    self.sleep(backoff_ms).await;
                }
                Err(failure) => {
                    let code = if matches!(failure, Failure::Locked) {
                        ErrorCode::Timeout
                    } else {
                        ErrorCode::ConfigurationError
                    };
                    return Err(code.error(format!("cannot write {path}: {failure}")));
                }
            }
        }
    }

    /// Like `read_bytes`, but returns `None` if the file does not exist.
    pub async fn read_optional_bytes(&self, path: &str, max_bytes: u64) -> Result<Option<Vec<u8>>> {
        match self.read_bytes(path, max_bytes).await {
            Err(error) if error.code == ErrorCode::NotFound => Ok(None),
            bytes => bytes.map(Some),
        }
    }

    pub async fn sleep(&self, ms: u64) {
        // A failed sleep only shortens a retry delay.
        let _ = self.0.perform(Effect::Sleep { ms }).await;
    }

    pub async fn run_job<T: Send + 'static>(&self, compute: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let (sender, receiver) = oneshot::channel();
        self.0.spawn(Box::new(move || drop(sender.send(compute()))));
        receiver.await.map_err(|_| ErrorCode::InvalidResponse.error("the parser failed on this input"))
    }
}
