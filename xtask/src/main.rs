//! Build, test and packaging tasks, run as `cargo xtask <task>`.

mod bench;
mod build;
mod chromium;
mod demo;
mod lint;
mod node;
mod npm;
mod package;
mod shell;
mod test;
mod wasm;

use std::process::ExitCode;

use anyhow::{Result, bail};

const USAGE: &str = "\
usage: cargo xtask <task>

  test                       run the Rust tests, and the end-to-end suites against the release binary and npm package
  test FILTER...             run only the end-to-end suites whose path contains a FILTER
  test --native [FILTER...]  run end-to-end suites against a debug binary, without building WebAssembly
  demo                       read the example design system and check a page that contains errors
  bench [NAME [ARGUMENT...]] run all benchmarks, or only NAME
  lint                       check formatting, lints and types
  package                    write the npm tarballs, the native archive and the WebAssembly component to dist/
  package platform           write only the native archive and this platform's npm tarball
  package native             write only the native archive; does not require Node.js";

fn main() -> ExitCode {
    // Returning the error from `main` would also print xtask's backtrace when `RUST_BACKTRACE` is set.
    let Err(error) = run_task() else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run_task() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let sh = shell::create_workspace_shell()?;
    match arguments.as_slice() {
        ["test", "--native", filters @ ..] | ["test", filters @ .., "--native"] => {
            test::run_native_suites(&sh, filters)
        }
        ["test", filters @ ..] => test::run_tests(&sh, filters),
        ["package"] => package::package_all(&sh),
        ["package", "native"] => package::package_native(&sh).map(drop),
        ["package", "platform"] => package::package_platform(&sh),
        ["bench", arguments @ ..] => bench::run_benchmarks(&sh, arguments),
        ["demo"] => demo::run_demo(&sh),
        ["lint"] => lint::run_linters(&sh),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("unknown task `{}`\n\n{USAGE}", arguments.join(" ")),
    }
}
