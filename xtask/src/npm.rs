//! Builds, packs and installs the npm package.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

use crate::build;
use crate::node::Node;
use crate::wasm;

const WASM_INSTALL_DIRECTORY: &str = "target/installed";
const NATIVE_INSTALL_DIRECTORY: &str = "target/installed-native";

pub fn create_tsc_command<'a>(sh: &'a Shell, project_directory: &str) -> Cmd<'a> {
    cmd!(sh, "node npm/node_modules/typescript/bin/tsc --project {project_directory}")
}

/// Writes `npm/src/generated/types.ts` from the core's JSON Schema.
pub fn generate_types(sh: &Shell) -> Result<()> {
    let schema = build::generate_json_schema(sh)?;
    Ok(cmd!(sh, "node npm/scripts/generate-types.ts").stdin(schema).run()?)
}

/// Type-checks and bundles the package, writes its tarball to `dist/`, and returns the tarball's path.
pub fn build_tarball(sh: &Shell, node: &Node) -> Result<PathBuf> {
    node.install_dependencies("npm")?;
    wasm::build_bindings(sh, node)?;
    generate_types(sh)?;
    sh.remove_path("npm/dist")?;
    create_tsc_command(sh, "npm").run()?;
    cmd!(sh, "node npm/scripts/bundle.ts").run()?;
    pack_tarball(sh, None)
}

/// Writes the tarball of the package, or with `binary_path` that of this platform's package, and returns its path.
pub fn pack_tarball(sh: &Shell, binary_path: Option<&Path>) -> Result<PathBuf> {
    let stdout = cmd!(sh, "node npm/scripts/pack.ts {binary_path...}").read()?;
    Ok(sh.current_dir().join("dist").join(stdout.lines().last().context("`npm pack` printed no file name")?))
}

fn install_tarballs(sh: &Shell, directory: &str, tarball_paths: &[&Path]) -> Result<()> {
    sh.remove_path(directory)?;
    sh.write_file(format!("{directory}/package.json"), r#"{ "private": true, "type": "module" }"#)?;
    Ok(cmd!(sh, "npm install --offline --silent --no-audit --omit=optional --prefix {directory} {tarball_paths...}")
        .run()?)
}

/// Builds the package, and installs it with and without the platform package of `binary_path`. Returns the path of the
/// CLI script without it, which runs the WebAssembly.
pub fn install_packages(sh: &Shell, node: &Node, binary_path: &Path) -> Result<PathBuf> {
    let (tarball_path, platform_tarball_path) = (build_tarball(sh, node)?, pack_tarball(sh, Some(binary_path))?);
    install_tarballs(sh, NATIVE_INSTALL_DIRECTORY, &[&tarball_path, &platform_tarball_path])?;
    install_tarballs(sh, WASM_INSTALL_DIRECTORY, &[&tarball_path])?;
    Ok(sh.current_dir().join(WASM_INSTALL_DIRECTORY).join("node_modules/mcp-storybook-rs/dist/cli.cjs"))
}
