//! Performs the core's effects with reqwest, the file system and threads.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use futures::future::BoxFuture;
use mcp_storybook_core::{Effect, Failure, Host, Job, Outcome, Request, Response, STACK_BYTES};
use tokio::sync::Semaphore;

use crate::client::{build_plain_client, build_tls_client};
use crate::files;
use crate::replace::replace_file;

thread_local! {
    /// Inside a job, file effects and nested jobs run inline, so that an evaluation can load imports without suspending.
    static IS_IN_JOB: Cell<bool> = const { Cell::new(false) };
}

/// Clears `IS_IN_JOB` when dropped, also after a panic.
struct JobGuard;

impl Drop for JobGuard {
    fn drop(&mut self) {
        IS_IN_JOB.set(false);
    }
}

fn run_job(job: Job) {
    IS_IN_JOB.set(true);
    let _guard = JobGuard;
    job();
}

pub struct NativeHost(Arc<Resources>);

/// HTTP clients are built lazily, because loading the system's certificates takes longer than many commands.
struct Resources {
    job_permits: Semaphore,
    job_pool: OnceLock<rayon::ThreadPool>,
    tls_client: OnceLock<Result<reqwest::Client, String>>,
    plain_client: OnceLock<Result<reqwest::Client, String>>,
}

impl NativeHost {
    /// The runtime must have more threads than `max_concurrent_jobs`, so that one is always free to handle requests.
    pub fn new(max_concurrent_jobs: usize) -> Self {
        let (job_pool, tls_client, plain_client) = Default::default();
        Self(Arc::new(Resources {
            job_permits: Semaphore::new(max_concurrent_jobs),
            job_pool,
            tls_client,
            plain_client,
        }))
    }

    /// Moves jobs to a dedicated thread pool, because a long job on a runtime thread delays socket polling. A stdio
    /// server has one client and omits the pool to start faster.
    pub fn start_job_pool(&self) -> Result<(), rayon::ThreadPoolBuildError> {
        // A job that panics drops its result's sender, which the core reports as that call's error.
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).panic_handler(drop).build()?;
        self.0.job_pool.get_or_init(|| pool);
        Ok(())
    }
}

impl Host for NativeHost {
    fn now(&self) -> u64 {
        SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as u64)
    }

    fn perform(&self, effect: Effect) -> BoxFuture<'static, Result<Outcome, Failure>> {
        let resources = self.0.clone();
        Box::pin(async move {
            let is_single_client = resources.job_pool.get().is_none();
            match effect {
                Effect::Http(request) => resources.send_request(request).await.map(Outcome::Response),
                // These operations run inline, because they cost less than a switch to another thread.
                Effect::Fingerprint { paths } => {
                    Ok(Outcome::Fingerprints { fingerprints: paths.iter().map(files::get_fingerprint).collect() })
                }
                Effect::Read { path, max_bytes }
                    if IS_IN_JOB.get() || (is_single_client && files::is_small_or_missing(&path)) =>
                {
                    files::read_file(&path, max_bytes).map_err(files::to_failure)
                }
                Effect::List { path } if is_single_client || IS_IN_JOB.get() => {
                    files::list_directory(&path).map(Outcome::Listing).map_err(files::to_failure)
                }
                Effect::Read { path, max_bytes } => {
                    run_file_operation(move || files::read_file(&path, max_bytes)).await
                }
                Effect::List { path } => {
                    run_file_operation(move || files::list_directory(&path).map(Outcome::Listing)).await
                }
                Effect::Store { path, text } => files::store_file(&path, &text).map_err(files::to_failure),
                Effect::Remove { paths } => files::remove_files(&paths).map_err(files::to_failure),
                Effect::Progress(progress) => {
                    crate::progress::report_progress(progress);
                    Ok(Outcome::Done)
                }
                Effect::Log { text } => {
                    crate::stderr::write_text(text + "\n");
                    Ok(Outcome::Done)
                }
                Effect::Replace(replacement) => {
                    run_blocking(move || replace_file(&replacement).map(|()| Outcome::Done)).await
                }
                Effect::Run(process) => run_blocking(move || crate::process::run_process(&process)).await,
                Effect::Input { max_bytes } => {
                    run_file_operation(move || files::read_bounded(std::io::stdin(), 0, max_bytes, String::new())).await
                }
                Effect::Sleep { ms } => {
                    tokio::time::sleep(Duration::from_millis(ms)).await;
                    Ok(Outcome::Done)
                }
            }
        })
    }

    fn spawn(&self, job: Job) {
        match self.0.job_pool.get() {
            _ if IS_IN_JOB.get() => job(),
            Some(pool) => pool.spawn_fifo(|| run_job(job)),
            None => {
                let resources = self.0.clone();
                tokio::spawn(async move {
                    let _permit = resources.job_permits.acquire().await;
                    run_job(job);
                });
            }
        }
    }

    #[cfg(feature = "sandbox")]
    fn sandbox(
        &self,
        limits: mcp_storybook_core::SandboxLimits,
    ) -> Result<Arc<dyn mcp_storybook_core::Sandbox>, String> {
        Ok(Arc::new(crate::sandbox::Wasmtime::new(limits).map_err(|error| format!("{error:#}"))?))
    }
}

async fn run_blocking(
    operation: impl FnOnce() -> Result<Outcome, Failure> + Send + 'static,
) -> Result<Outcome, Failure> {
    tokio::task::spawn_blocking(operation).await.map_err(|error| Failure::Other(error.to_string()))?
}

async fn run_file_operation(
    operation: impl FnOnce() -> std::io::Result<Outcome> + Send + 'static,
) -> Result<Outcome, Failure> {
    run_blocking(|| operation().map_err(files::to_failure)).await
}

/// Returns the message of the innermost source error, which does not contain the URL.
fn get_root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}

fn to_http_failure(error: reqwest::Error) -> Failure {
    if error.is_timeout() { Failure::TimedOut } else { Failure::Other(get_root_cause(&error.without_url())) }
}

impl Resources {
    fn get_client(&self, url: &str) -> Result<&reqwest::Client, Failure> {
        let is_tls_proxy = |name| std::env::var(name).is_ok_and(|proxy| proxy.starts_with("https:"));
        let needs_tls = url.starts_with("https:")
            || ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"].into_iter().any(is_tls_proxy);
        let cached = match needs_tls {
            true => self.tls_client.get_or_init(|| build_tls_client().map_err(|error| get_root_cause(&error))),
            false => self.plain_client.get_or_init(|| build_plain_client().map_err(|error| get_root_cause(&error))),
        };
        cached.as_ref().map_err(|cause| Failure::Other(cause.clone()))
    }

    async fn send_request(&self, request: Request) -> Result<Response, Failure> {
        let http_client = self.get_client(&request.url)?;
        let builder = match request.body {
            Some(body) => http_client.post(request.url).body(body),
            None => http_client.get(request.url),
        };
        let builder = request.headers.into_iter().fold(builder, |builder, (name, value)| builder.header(name, value));
        let mut response =
            builder.timeout(Duration::from_millis(request.timeout_ms)).send().await.map_err(to_http_failure)?;
        let headers = response
            .headers()
            .iter()
            .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()));
        let (status, headers) = (response.status().as_u16(), headers.collect());
        let mut body = Vec::with_capacity(response.content_length().unwrap_or(0).min(request.max_bytes) as usize);
        while let Some(chunk) = response.chunk().await.map_err(to_http_failure)? {
            if (body.len() + chunk.len()) as u64 > request.max_bytes {
                return Err(Failure::TooLarge);
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Response { status, headers, body })
    }
}
