//! `cargo xtask test`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use xshell::{Shell, cmd};

use crate::build;
use crate::node::Node;
use crate::{chromium, npm, shell, wasm};

/// Suites in this directory test specific release artifacts and run once. All other suites run against each host.
const HOST_SUITES_DIRECTORY: &str = "tests/hosts";

/// Runs the suites that match `filters` against the release artifacts. Without `filters`, also runs the Rust tests.
pub fn run_tests(sh: &Shell, filters: &[&str]) -> Result<()> {
    let suites = filter_suites(find_suites(sh, Path::new("tests"))?, filters)?;
    let (host_suites, shared_suites): (Vec<_>, Vec<_>) = suites.into_iter().partition(|suite| is_host_suite(suite));
    let node = install_test_dependencies(sh)?;

    // Link-time optimization of a WebAssembly module is single-threaded, so both modules build beside the rest.
    let build_webassembly = |sh: &Shell| {
        wasm::build_component(sh)?;
        wasm::build_bindings(sh, &Node::require(sh)?)
    };
    shell::run_concurrently(build_webassembly, || {
        if filters.is_empty() {
            build::run_rust_tests(sh)?;
        }
        build::build_storybooks(sh)?;
        build::generate_json_schema(sh)
    })?;
    let binary_path = build::build_release_binary(sh)?;
    let cli_path = npm::install_packages(sh, &node, &binary_path)?;

    let node_path = cmd!(sh, "node --print process.execPath").read()?;
    run_suites(sh, &shared_suites, &json!([binary_path]))?;
    run_suites(sh, &shared_suites, &json!([node_path, cli_path]))?;
    run_suites(sh, &host_suites, &json!([binary_path]))
}

/// Runs the suites that match `filters`, except those in [`HOST_SUITES_DIRECTORY`], against a debug binary.
pub fn run_native_suites(sh: &Shell, filters: &[&str]) -> Result<()> {
    let mut suites = filter_suites(find_suites(sh, Path::new("tests"))?, filters)?;
    suites.retain(|suite| !is_host_suite(suite));
    ensure!(!suites.is_empty(), "suites in {HOST_SUITES_DIRECTORY}/ require the release artifacts; omit `--native`");
    install_test_dependencies(sh)?;
    let binary_path = shell::run_concurrently(build::build_storybooks, || build::build_debug_binary(sh))?;
    run_suites(sh, &suites, &json!([binary_path]))
}

fn install_test_dependencies(sh: &Shell) -> Result<Node<'_>> {
    let node = Node::require(sh)?;
    chromium::ensure_installed(sh)?;
    node.install_dependencies("tests")?;
    Ok(node)
}

/// `host_command` is a JSON array of the executable under test and its leading arguments.
fn run_suites(sh: &Shell, suites: &[PathBuf], host_command: &Value) -> Result<()> {
    if suites.is_empty() {
        return Ok(());
    }
    let runner = cmd!(sh, "node --test --test-reporter=spec --test-concurrency=2 {suites...}");
    Ok(runner.env("MCP_STORYBOOK_COMMAND", host_command.to_string()).run()?)
}

fn is_host_suite(suite: &Path) -> bool {
    suite.starts_with(HOST_SUITES_DIRECTORY)
}

/// Returns the `*.test.ts` files under `directory`, relative to the workspace root.
fn find_suites(sh: &Shell, directory: &Path) -> Result<Vec<PathBuf>> {
    let mut suites = Vec::new();
    for entry in sh.read_dir(directory)? {
        let path = entry.strip_prefix(sh.current_dir())?;
        if entry.is_dir() && !entry.ends_with("node_modules") {
            suites.extend(find_suites(sh, path)?);
        } else if path.to_string_lossy().ends_with(".test.ts") {
            suites.push(path.to_owned());
        }
    }
    Ok(suites)
}

fn filter_suites(mut suites: Vec<PathBuf>, filters: &[&str]) -> Result<Vec<PathBuf>> {
    let matches_filter = |suite: &Path, filter: &str| suite.to_string_lossy().contains(filter);
    for filter in filters {
        ensure!(suites.iter().any(|suite| matches_filter(suite, filter)), "no suite in tests/ matches `{filter}`");
    }
    suites.retain(|suite| filters.is_empty() || filters.iter().any(|filter| matches_filter(suite, filter)));
    Ok(suites)
}
