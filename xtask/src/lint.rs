//! `cargo xtask lint`

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::build;
use crate::node::Node;
use crate::{npm, shell, wasm};

const ACTIONLINT_PREFIX: &str = "target/tools/actionlint";

pub fn run_linters(sh: &Shell) -> Result<()> {
    let node = Node::require(sh)?;
    shell::create_cargo_command(sh).args(["fmt", "--all", "--check"]).run()?;
    // The `sandbox` feature embeds the component, and `npm/src` imports the bindings. Stale builds suffice for linting.
    if !sh.path_exists(wasm::DEFLATED_COMPONENT_PATH) {
        wasm::build_component(sh)?;
    }
    if !sh.path_exists(wasm::JS_MODULE_PATH) {
        wasm::build_bindings(sh, &node)?;
    }
    build::run_clippy(sh)?;
    lint_typescript(sh, &node)?;
    run_actionlint(sh)
}

fn lint_typescript(sh: &Shell, node: &Node) -> Result<()> {
    for package_directory in ["npm", "tests", "examples/design-system"] {
        node.install_dependencies(package_directory)?;
    }
    npm::generate_types(sh)?;
    cmd!(sh, "node tests/node_modules/oxlint/bin/oxlint --deny-warnings").run()?;
    for project_directory in ["examples/design-system", "npm", "npm/scripts", "tests"] {
        npm::create_tsc_command(sh, project_directory).arg("--noEmit").run()?;
    }
    Ok(())
}

/// Runs the `actionlint` on `PATH`, or else installs it from conda-forge under [`ACTIONLINT_PREFIX`].
fn run_actionlint(sh: &Shell) -> Result<()> {
    if shell::is_on_path(sh, "actionlint") {
        return Ok(cmd!(sh, "actionlint").run()?);
    }
    let prefix = sh.current_dir().join(ACTIONLINT_PREFIX);
    let executable_path = prefix.join("bin/actionlint");
    if !sh.path_exists(&executable_path) {
        sh.remove_path(&prefix)?;
        cmd!(sh, "micromamba create --yes --quiet --prefix {prefix} --channel conda-forge actionlint")
            .run()
            .context("`actionlint` is not on PATH, and installing it with micromamba failed")?;
    }
    Ok(sh.cmd(executable_path).run()?)
}
