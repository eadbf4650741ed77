//! `cargo xtask demo`

use std::process::Command;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::build;

const EXAMPLE_DIRECTORY: &str = "examples/application";

/// Arguments and expected exit code. `check` exits with 1 because one page contains deliberate errors.
const COMMANDS: [(&str, i32); 3] = [("doctor", 0), ("show ConfirmButton", 0), ("check src", 1)];

pub fn run_demo(sh: &Shell) -> Result<()> {
    let binary_path = build::build_debug_binary(sh)?;
    let binary_path = sh.current_dir().join(binary_path);
    let _directory = sh.push_dir(EXAMPLE_DIRECTORY);
    println!("\n$ cd {EXAMPLE_DIRECTORY}");
    for (arguments, expected_code) in COMMANDS {
        println!("\n$ mcp-storybook {arguments}\n");
        let command = cmd!(sh, "{binary_path}").args(arguments.split(' '));
        let status = Command::from(command).status()?;
        ensure!(
            status.code() == Some(expected_code),
            "`{arguments}`: expected exit code {expected_code}, got {status}"
        );
    }
    Ok(())
}
