//! The native host. It performs the core's effects and contains no policy.

mod batch;
mod client;
mod effects;
mod files;
mod http;
mod mcp;
mod process;
mod progress;
mod replace;
mod roots;
#[cfg(feature = "sandbox")]
mod sandbox;
mod stderr;
mod stdio;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use mcp_storybook_core::{Plan, STACK_BYTES, plan_command};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The size of the blocking thread pool. Two threads are occupied by stdin and stdout.
const BLOCKING_THREAD_COUNT: usize = 6;

type BoxError = Box<dyn std::error::Error + Send + Sync>;

fn main() -> ExitCode {
    ExitCode::from(start_runtime().unwrap_or_else(|error| {
        eprintln!("mcp-storybook: {error}");
        2
    }))
}

fn start_runtime() -> Result<u8, BoxError> {
    let core_count = std::thread::available_parallelism().map_or(1, usize::from);
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(core_count + 1)
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .max_blocking_threads(BLOCKING_THREAD_COUNT)
        .build()?;
    // The core runs as a spawned task, because the main thread's stack is smaller than `STACK_BYTES`.
    let status = runtime.block_on(runtime.spawn(run_command(core_count)));
    runtime.shutdown_background();
    stderr::flush();
    status?
}

async fn run_command(core_count: usize) -> Result<u8, BoxError> {
    let to_string = |os: std::ffi::OsString| os.to_string_lossy().into_owned();
    let arguments = std::env::args_os().skip(1).map(to_string).collect();
    let environment = std::env::vars_os().map(|(name, value)| (to_string(name), to_string(value))).collect();
    let host = Arc::new(effects::NativeHost::new(core_count));
    match plan_command(host.clone(), arguments, environment).await {
        Plan::Serve(server) => match server.server_info().listener {
            Some(listener) => {
                host.start_job_pool()?;
                http::serve_http(server, listener).await.map(|()| 0)
            }
            None => stdio::serve_stdio(server).await.map(|()| 0),
        },
        Plan::Exit(exit) => {
            stderr::flush();
            // Write errors are ignored, because a reader such as `head` can close the pipe early.
            let _ = std::io::stdout().write_all(exit.stdout.as_bytes());
            let _ = std::io::stderr().write_all(exit.stderr.as_bytes());
            Ok(exit.status)
        }
    }
}
