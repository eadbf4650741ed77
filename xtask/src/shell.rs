//! Shell and process helpers.

use std::path::Path;
use std::{env, thread};

use anyhow::{Context, Result, anyhow};
use xshell::{Cmd, Shell};

/// Creates a shell whose working directory is the workspace root.
pub fn create_workspace_shell() -> Result<Shell> {
    let sh = Shell::new()?;
    sh.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask has no parent directory")?);
    Ok(sh)
}

/// Creates a `cargo` command without the environment variables that `cargo run` sets for xtask. Some build scripts
/// track them, and would rerun at every switch between `cargo` and `cargo xtask`.
pub fn create_cargo_command(sh: &Shell) -> Cmd<'_> {
    env::vars_os()
        .filter_map(|(name, _)| name.into_string().ok())
        .filter(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        .fold(sh.cmd("cargo"), Cmd::env_remove)
}

pub fn is_on_path(sh: &Shell, program: &str) -> bool {
    let file_name = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&sh.var_os("PATH").unwrap_or_default()).any(|directory| directory.join(&file_name).is_file())
}

/// Runs `background` on another thread, with a new shell, while `foreground` runs. Returns the result of `foreground`
/// once both have finished, or an error if either failed.
pub fn run_concurrently<T>(
    background: impl FnOnce(&Shell) -> Result<()> + Send,
    foreground: impl FnOnce() -> Result<T>,
) -> Result<T> {
    thread::scope(|scope| {
        let handle = scope.spawn(|| background(&create_workspace_shell()?));
        let output = foreground()?;
        handle.join().map_err(|_| anyhow!("the background task panicked"))??;
        Ok(output)
    })
}
