//! Native builds, Rust tests and Storybook builds.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

use crate::shell;

/// Every release build selects these packages and features, because another selection changes feature unification and
/// recompiles dependencies.
const RELEASE_ARGUMENTS: &str =
    "--release --workspace --exclude xtask --exclude fuzz --exclude mcp-storybook-wasm --features sandbox";
/// The packages that have Rust tests. The hosts' dependencies are not built in the dev profile.
const TEST_ARGUMENTS: &str = "--package mcp-storybook-core --package storybook-* --package xtask --lib --bins --tests";
/// The release profile reuses the build scripts and macros of the release build, which compile C and take minutes.
const CLIPPY_ARGUMENTS: &str = "--release --workspace --all-targets --all-features -- --deny warnings";

/// Overrides `CARGO_TARGET_DIR`, because the end-to-end suites expect the executables under `target/`.
fn create_build_command<'a>(sh: &'a Shell, subcommand: &str, arguments: &str) -> Cmd<'a> {
    shell::create_cargo_command(sh).args([subcommand, "--target-dir", "target"]).args(arguments.split_whitespace())
}

fn get_executable_path(sh: &Shell, relative_path: &str) -> PathBuf {
    sh.current_dir().join("target").join(format!("{relative_path}{EXE_SUFFIX}"))
}

/// Builds the binary that the suites test, and `component-host`, and returns the binary's path. It embeds the
/// WebAssembly component, which must be built first.
pub fn build_release_binary(sh: &Shell) -> Result<PathBuf> {
    create_build_command(sh, "build", RELEASE_ARGUMENTS).arg("--bins").run()?;
    Ok(get_executable_path(sh, "release/mcp-storybook"))
}

/// Like `build_release_binary`, for the binary that is shipped.
pub fn build_dist_binary(sh: &Shell) -> Result<PathBuf> {
    create_build_command(sh, "build", "--profile dist --features sandbox").run()?;
    Ok(get_executable_path(sh, "dist/mcp-storybook"))
}

/// Builds the binary as plain `cargo build` does, without the sandbox, and returns its path.
pub fn build_debug_binary(sh: &Shell) -> Result<PathBuf> {
    create_build_command(sh, "build", "").run()?;
    Ok(get_executable_path(sh, "debug/mcp-storybook"))
}

/// Returns the JSON Schema of the core's types. It builds all of the release binary's dependencies, and does not need
/// the WebAssembly component.
pub fn generate_json_schema(sh: &Shell) -> Result<String> {
    create_build_command(sh, "build", RELEASE_ARGUMENTS).args(["--example", "schemas"]).run()?;
    Ok(sh.cmd(get_executable_path(sh, "release/examples/schemas")).read()?)
}

pub fn run_rust_tests(sh: &Shell) -> Result<()> {
    Ok(create_build_command(sh, "test", TEST_ARGUMENTS).run()?)
}

pub fn run_clippy(sh: &Shell) -> Result<()> {
    Ok(create_build_command(sh, "clippy", CLIPPY_ARGUMENTS).run()?)
}

/// Builds the example design system into `target/storybooks/` with each Storybook set-up.
pub fn build_storybooks(sh: &Shell) -> Result<()> {
    Ok(cmd!(sh, "node tests/support/build-storybooks.ts").run()?)
}
