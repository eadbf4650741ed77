//! Runs a child process with a timeout and a limit on its output.

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use mcp_storybook_core::{Failure, Outcome, Process, ProcessOutput};

use crate::files::to_failure;

const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(1);

pub fn run_process(process: &Process) -> Result<Outcome, Failure> {
    let mut command = Command::new(&process.program);
    command.args(&process.arguments).current_dir(&process.directory);
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(to_failure)?;
    let output = collect_output(&mut child, process);
    if output.is_err() {
        // Both calls fail only if the child has already exited.
        let _ = child.kill().and_then(|()| child.wait());
    }
    output.map(Outcome::Exited)
}

/// Reads `pipe` on a new thread, so that the child never blocks on a full pipe. A pipe is closed after `max_bytes`.
fn start_reader(pipe: Option<impl Read + Send + 'static>, max_bytes: u64) -> Receiver<std::io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let result = pipe.map_or(Ok(0), |pipe| pipe.take(max_bytes + 1).read_to_end(&mut bytes));
        sender.send(result.map(|_| bytes))
    });
    receiver
}

fn collect_output(child: &mut Child, process: &Process) -> Result<ProcessOutput, Failure> {
    let deadline = Instant::now() + Duration::from_millis(process.timeout_ms);
    let receive = |reader: Receiver<std::io::Result<Vec<u8>>>| {
        let timeout = deadline.saturating_duration_since(Instant::now());
        let bytes = reader.recv_timeout(timeout).map_err(|_| Failure::TimedOut)?.map_err(to_failure)?;
        if bytes.len() as u64 > process.max_bytes { Err(Failure::TooLarge) } else { Ok(bytes) }
    };
    let stdout_reader = start_reader(child.stdout.take(), process.max_bytes);
    let stderr_reader = start_reader(child.stderr.take(), process.max_bytes);
    let (stdout, stderr) = (receive(stdout_reader)?, receive(stderr_reader)?);
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait().map_err(to_failure)? {
            return Ok(ProcessOutput {
                status: status.code(),
                stdout,
                stderr: String::from_utf8_lossy(&stderr).into(),
            });
        }
        thread::sleep(EXIT_POLL_INTERVAL);
    }
    Err(Failure::TimedOut)
}

#[cfg(all(test, unix))]
mod tests {
    use mcp_storybook_core::{Failure, Outcome, Process};

    fn run_script(script: &str, timeout_ms: u64) -> Result<Outcome, Failure> {
        let arguments = vec!["-c".into(), script.into()];
        super::run_process(&Process {
            program: "sh".into(),
            arguments,
            directory: ".".into(),
            timeout_ms,
            max_bytes: 100,
        })
    }

    #[test]
    fn enforces_the_timeout_and_the_output_limit() {
        assert!(matches!(run_script("exec sleep 60", 50), Err(Failure::TimedOut)));
        assert!(matches!(run_script("exec sleep 60 >&- 2>&-", 50), Err(Failure::TimedOut)));
        assert!(matches!(run_script("exec yes", 60_000), Err(Failure::TooLarge)));
    }
}
