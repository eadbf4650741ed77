//! `cargo xtask package`

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::build;
use crate::node::Node;
use crate::{npm, wasm};

/// Returns the path of the binary.
pub fn package_native(sh: &Shell) -> Result<PathBuf> {
    wasm::build_component(sh)?;
    let binary_path = build::build_dist_binary(sh)?;
    let archive_name = format!("mcp-storybook-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let staging_directory = sh.create_dir(format!("target/package/{archive_name}"))?;
    for path in [&binary_path, Path::new("LICENSE"), Path::new("README.md")] {
        sh.copy_file(path, &staging_directory)?;
    }
    sh.create_dir("dist")?;
    cmd!(sh, "tar -czf dist/{archive_name}.tar.gz -C target/package {archive_name}").run()?;
    Ok(binary_path)
}

pub fn package_platform(sh: &Shell) -> Result<()> {
    Node::require(sh)?;
    npm::pack_tarball(sh, Some(&package_native(sh)?)).map(drop)
}

pub fn package_all(sh: &Shell) -> Result<()> {
    let node = Node::require(sh)?;
    package_platform(sh)?;
    npm::build_tarball(sh, &node)?;
    Ok(sh.copy_file(wasm::COMPONENT_PATH, "dist")?)
}
