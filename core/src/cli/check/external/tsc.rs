//! Type-checks each file in the TypeScript project that includes it.
//!
//! An output without diagnostics for a file is no evidence that it was checked: a tsconfig.json may only reference
//! other projects, and one syntax or option error anywhere makes tsc skip all type checks. `--listFilesOnly` reports
//! the project's files and exactly those errors, so it runs first.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde_json::Value as Json;
use storybook_io::decode_text;
use storybook_lint::Severity;
use storybook_project::{Project, paths};

use super::process::{Program, describe_failure};
use super::{ExternalFinding, Location, ToolOutput};

pub const CONFIG_FILE: &str = "tsconfig.json";

#[derive(Default)]
struct CompilerOutput {
    /// A diagnostic without a file has an empty path.
    diagnostics: Vec<ExternalFinding>,
    listed_paths: HashSet<String>,
}

/// Parses `path(line,column): error TS1234: message`, or the same without a location.
fn parse_diagnostic(line: &str, directory: &str) -> Option<ExternalFinding> {
    let (location, rest) = line.split_once("error TS")?;
    let (number, message) = rest.split_once(": ")?;
    let (path, position) = match location {
        "" => (String::new(), (1, 1)),
        _ => {
            let (path, position) = location.strip_suffix("): ")?.rsplit_once('(')?;
            let (line, column) = position.split_once(',')?;
            (paths::join(directory, path), (line.parse().ok()?, column.parse().ok()?))
        }
    };
    let (location, code) = (Location::Positions(position, None), format!("TS{number}"));
    Some(ExternalFinding { path, location, code, severity: Severity::Error, message: message.to_owned() })
}

fn parse_output(text: &str, directory: &str) -> CompilerOutput {
    let mut output = CompilerOutput::default();
    for line in text.lines() {
        match (line.starts_with(' '), output.diagnostics.last_mut()) {
            (true, Some(diagnostic)) => diagnostic.message.extend([" ", line.trim()]),
            _ => match parse_diagnostic(line, directory) {
                Some(diagnostic) => output.diagnostics.push(diagnostic),
                None => drop(output.listed_paths.insert(paths::join(directory, line))),
            },
        }
    }
    output
}

async fn run_compiler(program: &Program<'_>, config_path: &str, options: &[&str]) -> Result<CompilerOutput, String> {
    let run = program.run(&["--project", config_path, "--noEmit", "--pretty", "false"], options).await?;
    let output = parse_output(&decode_text(&run.stdout), program.directory);
    match run.status {
        Some(0) => Ok(output),
        Some(1 | 2) if !output.diagnostics.is_empty() => Ok(output),
        _ => Err(describe_failure(&run)),
    }
}

async fn list_references(project: &Project, config_path: &str) -> Vec<String> {
    let config: Json = project.read_json(config_path).await.unwrap_or_default();
    let references = config["references"].as_array().into_iter().flatten();
    let targets = references.filter_map(|reference| reference["path"].as_str());
    let resolve = |path: String| if path.ends_with(".json") { path } else { format!("{path}/{CONFIG_FILE}") };
    targets.map(|target| resolve(paths::join(paths::parent(config_path), target))).collect()
}

/// Describes the first of `diagnostics` that `is_blocking` accepts.
fn find_blocking_error(
    project: &Project,
    diagnostics: &[ExternalFinding],
    is_blocking: &dyn Fn(&ExternalFinding) -> bool,
) -> Option<String> {
    let ExternalFinding { path, code, message, .. } = diagnostics.iter().find(|diagnostic| is_blocking(diagnostic))?;
    let location = if path.is_empty() { String::new() } else { format!(" in {}", project.display_path(path)) };
    Some(format!("no types were checked because of {code}{location}: {message}"))
}

pub async fn check_files(program: &Program<'_>, file_paths: &[&str], output: &mut ToolOutput) -> Result<(), String> {
    let (project, mut remaining_paths) = (program.project, file_paths.to_vec());
    let (mut config_paths, mut index) = (IndexSet::from([format!("{}/{CONFIG_FILE}", program.directory)]), 0);
    let mut has_output = false;
    while let Some(config_path) = config_paths.get_index(index).cloned().filter(|_| !remaining_paths.is_empty()) {
        index += 1;
        config_paths.extend(list_references(project, &config_path).await);
        let CompilerOutput { mut diagnostics, listed_paths } =
            run_compiler(program, &config_path, &["--listFilesOnly"]).await?;
        has_output |= !listed_paths.is_empty() || !diagnostics.is_empty();
        let included_paths: HashSet<&str> =
            remaining_paths.extract_if(.., |path| listed_paths.contains(*path)).collect();
        if included_paths.is_empty() {
            // A configuration that is invalid may list no files.
            output.errors.extend(find_blocking_error(project, &diagnostics, &|_| listed_paths.is_empty()));
        } else if diagnostics.is_empty() {
            diagnostics = run_compiler(program, &config_path, &[]).await?.diagnostics;
            output.errors.extend(find_blocking_error(project, &diagnostics, &|diagnostic| diagnostic.path.is_empty()));
        } else {
            let paths_with_errors: HashSet<&str> =
                diagnostics.iter().map(|diagnostic| diagnostic.path.as_str()).collect();
            output
                .errors
                .extend(find_blocking_error(project, &diagnostics, &|_| !included_paths.is_subset(&paths_with_errors)));
        }
        output
            .findings
            .extend(diagnostics.into_iter().filter(|finding| included_paths.contains(finding.path.as_str())));
    }
    output.skipped_paths.extend(remaining_paths.into_iter().map(str::to_owned));
    if has_output { Ok(()) } else { Err(format!("it listed no files for {}", project.display_path(&config_paths[0]))) }
}
