//! `cargo xtask bench`

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::build;
use crate::node::Node;
use crate::{chromium, npm, wasm};

const BENCHMARKS: [&str; 12] = [
    "startup",
    "discovery",
    "tools",
    "responses",
    "catalog",
    "round-trips",
    "source",
    "check-types",
    "check-styles",
    "load",
    "panel",
    "size",
];

/// Runs every benchmark, or only the one that `arguments[0]` names, which receives the remaining `arguments`.
pub fn run_benchmarks(sh: &Shell, arguments: &[&str]) -> Result<()> {
    let (names, script_arguments) = match arguments {
        [] => (&BENCHMARKS[..], arguments),
        [name, ..] => {
            ensure!(BENCHMARKS.contains(name), "unknown benchmark `{name}`; expected one of {}", BENCHMARKS.join(", "));
            arguments.split_at(1)
        }
    };
    let node = Node::require(sh)?;
    chromium::ensure_installed(sh)?;
    for package_directory in ["tests", "bench", "examples/design-system"] {
        node.install_dependencies(package_directory)?;
    }
    wasm::build_component(sh)?;
    let binary_path = build::build_dist_binary(sh)?;
    build::build_storybooks(sh)?;
    npm::install_packages(sh, &node, &binary_path)?;

    let mut failed_names = Vec::new();
    for &name in names {
        if cmd!(sh, "node bench/{name}.ts {script_arguments...}").run().is_err() {
            failed_names.push(name);
        }
    }
    ensure!(failed_names.is_empty(), "benchmarks that failed or missed a target: {}", failed_names.join(", "));
    Ok(())
}
