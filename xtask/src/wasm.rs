//! Builds the core as WebAssembly: a module with JavaScript bindings, and a component.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::node::Node;
use crate::shell;

pub const COMPONENT_PATH: &str = "target/wasm/mcp-storybook.component.wasm";
pub const DEFLATED_COMPONENT_PATH: &str = "target/wasm/mcp-storybook.component.deflate";
pub const JS_MODULE_PATH: &str = "npm/src/generated/core.wasm";
const BINDINGS_DIRECTORY: &str = "npm/src/generated";
const TARGET: &str = "wasm32-unknown-unknown";
/// Has its own cargo lock, so WebAssembly and native builds can run concurrently.
const TARGET_DIRECTORY: &str = "target/wasm";

pub fn build_component(sh: &Shell) -> Result<()> {
    let Some(module_path) = compile_if_changed(sh, "component", DEFLATED_COMPONENT_PATH)? else { return Ok(()) };
    postprocess_module(sh, "component", &module_path, COMPONENT_PATH)
}

pub fn build_bindings(sh: &Shell, node: &Node) -> Result<()> {
    let Some(module_path) = compile_if_changed(sh, "js", JS_MODULE_PATH)? else { return Ok(()) };
    postprocess_module(sh, "js", &module_path, BINDINGS_DIRECTORY)?;
    node.install_dependencies("npm")?;
    let wasm_opt = "npm/node_modules/binaryen/bin/wasm-opt";
    Ok(cmd!(sh, "node {wasm_opt} -Oz --strip-debug {BINDINGS_DIRECTORY}/core_bg.wasm -o {JS_MODULE_PATH}").run()?)
}

/// Compiles the `wasm` crate with `feature` and returns the module's path, or `None` if `output_path` was generated
/// from an identical module.
fn compile_if_changed(sh: &Shell, feature: &str, output_path: &str) -> Result<Option<String>> {
    ensure_target_installed(sh)?;
    shell::create_cargo_command(sh)
        .args(["build", "--package", "mcp-storybook-wasm", "--features", feature, "--profile", "wasm"])
        .args(["--target", TARGET, "--target-dir", TARGET_DIRECTORY])
        .run()?;
    let module = sh.read_binary_file(format!("{TARGET_DIRECTORY}/{TARGET}/wasm/mcp_storybook_wasm.wasm"))?;
    let cached_path = format!("{TARGET_DIRECTORY}/{feature}.wasm");
    if sh.path_exists(output_path) && sh.read_binary_file(&cached_path).is_ok_and(|cached| cached == module) {
        return Ok(None);
    }
    sh.remove_path(output_path)?;
    sh.write_file(&cached_path, module)?;
    Ok(Some(cached_path))
}

fn postprocess_module(sh: &Shell, format: &str, module_path: &str, output_path: &str) -> Result<()> {
    Ok(shell::create_cargo_command(sh)
        .args(["run", "--package", "xtask", "--bin", "wasm-postprocess", "--features", "wasm-postprocess"])
        .args(["--target-dir", TARGET_DIRECTORY, "--", format, module_path, output_path])
        .run()?)
}

fn ensure_target_installed(sh: &Shell) -> Result<()> {
    let library_directory = cmd!(sh, "rustc --print target-libdir --target {TARGET}").read()?;
    if sh.path_exists(library_directory) {
        return Ok(());
    }
    cmd!(sh, "rustup target add {TARGET}").run().with_context(|| format!("the Rust target {TARGET} is not installed"))
}
