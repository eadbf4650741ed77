//! oxlint's `json` format.

use std::collections::HashMap;

use serde::Deserialize;
use storybook_io::decode_text;
use storybook_lint::Severity;
use storybook_project::{Project, paths};

use super::process::{Program, parse_report};
use super::{ExternalFinding, Location, ToolOutput};
use crate::cli::check::MAX_FILE_BYTES;

#[derive(Deserialize)]
struct Report {
    diagnostics: Vec<Message>,
    number_of_files: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    message: String,
    code: Option<String>,
    severity: String,
    help: Option<String>,
    filename: String,
    labels: Vec<Label>,
}

#[derive(Deserialize)]
struct Label {
    span: Span,
}

#[derive(Deserialize)]
struct Span {
    offset: usize,
    length: usize,
}

/// oxlint's offsets count a byte order mark, which the decoded text does not have.
async fn measure_byte_order_mark(project: &Project, path: &str) -> usize {
    let (bytes, mark) = (project.http.io.read_bytes(path, MAX_FILE_BYTES).await.unwrap_or_default(), "\u{feff}");
    if bytes.starts_with(mark.as_bytes()) { mark.len() } else { 0 }
}

pub async fn check_files(program: &Program<'_>, file_paths: &[&str], output: &mut ToolOutput) -> Result<(), String> {
    let run = program.run(&["--format", "json"], file_paths).await?;
    // oxlint also exits with 1 if it ignores every file.
    let report = parse_report::<Report>(&run, |report| !report.diagnostics.is_empty() || report.number_of_files == 0)?;
    if report.number_of_files < file_paths.len() {
        // The report has only a count. If this version cannot list its files, none is known to be checked.
        let listing = decode_text(&program.run(&["--debug", "files"], file_paths).await?.stdout);
        let linted_paths: Vec<String> = listing.lines().map(|line| paths::join(program.directory, line)).collect();
        let skipped_paths = file_paths.iter().map(|path| (*path).to_owned());
        output.skipped_paths.extend(skipped_paths.filter(|path| !linted_paths.contains(path)));
    }
    let mut text_offsets = HashMap::new();
    for Message { message, code, severity, help, filename, labels } in report.diagnostics {
        let path = paths::join(program.directory, &filename);
        if !file_paths.contains(&path.as_str()) {
            output.errors.push(format!("{filename} {message}").trim().to_owned());
            continue;
        }
        if !text_offsets.contains_key(&path) {
            text_offsets.insert(path.clone(), measure_byte_order_mark(program.project, &path).await);
        }
        let range = labels.first().map_or(0..0, |Label { span }| {
            let start = span.offset.saturating_sub(text_offsets[&path]);
            start..start.saturating_add(span.length)
        });
        output.findings.push(ExternalFinding {
            path,
            location: Location::Bytes(range),
            // `eslint(no-debugger)` becomes `eslint/no-debugger`.
            code: code.map_or("syntax".into(), |code| code.replace('(', "/").replace(')', "")),
            severity: if severity == "error" { Severity::Error } else { Severity::Warning },
            message: help.map_or(message.clone(), |help| format!("{}. {help}", message.trim_end_matches('.'))),
        });
    }
    Ok(())
}
