//! Prints the milliseconds that discovery takes in the working directory, for `bench/discovery.ts`.

#[expect(dead_code, reason = "discovery needs only reads and listings")]
#[path = "../src/files.rs"]
mod files;

use std::sync::Arc;
use std::time::Instant;

use futures::future::{BoxFuture, ready};
use mcp_storybook_core::{Effect, Failure, Host, Job, Outcome};
use storybook_discovery::{discover_application, find_application_packages};
use storybook_io::{Http, Io};
use storybook_project::Project;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct FileHost;

impl Host for FileHost {
    fn now(&self) -> u64 {
        0
    }

    fn perform(&self, effect: Effect) -> BoxFuture<'static, Result<Outcome, Failure>> {
        let outcome = match effect {
            Effect::Read { path, max_bytes } => files::read_file(&path, max_bytes),
            Effect::List { path } => files::list_directory(&path).map(Outcome::Listing),
            _ => Err(std::io::ErrorKind::Unsupported.into()),
        };
        Box::pin(ready(outcome.map_err(files::to_failure)))
    }

    fn spawn(&self, job: Job) {
        job();
    }
}

async fn measure_discovery() -> Result<f64, Box<dyn std::error::Error>> {
    let start = Instant::now();
    let http = Arc::new(Http::new(Io(Arc::new(FileHost)), Default::default()));
    let root = http.io.list_directory(".").await?.real_path;
    // The command locates the project with one file cache, and reads it with another.
    find_application_packages(&Project::new(http.clone(), root.clone(), None)).await;
    let project = Project::new(http, root, None);
    let _application = discover_application(&project).await.ok_or("the working directory has no application")?;
    Ok(start.elapsed().as_secs_f64() * 1000.0)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("{}", futures::executor::block_on(measure_discovery())?);
    Ok(())
}
