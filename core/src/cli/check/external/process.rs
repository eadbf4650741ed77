//! Finds a tool in `node_modules`, and runs it. Nothing is downloaded, and no shell is involved.

use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use storybook_io::{Process, ProcessOutput, decode_text};
use storybook_project::{Project, paths};
use storybook_syntax::collapse_whitespace;

use super::ExternalTool;
use crate::tools::truncate_text;

const TIMEOUT_MS: u64 = 600_000;
const MAX_OUTPUT_BYTES: u64 = 128 << 20;
const MAX_QUOTED_CHARS: usize = 600;

pub struct Program<'a> {
    pub project: &'a Project,
    /// The working directory of each run.
    pub directory: &'a str,
    executable: String,
    /// The first argument, if `executable` is Node.js.
    script: Option<String>,
}

impl<'a> Program<'a> {
    pub async fn find(project: &'a Project, tool: ExternalTool, directory: &'a str) -> Result<Self, String> {
        let (name, package_name) = (tool.get_name(), tool.get_package_name());
        let mut is_in_repository = true;
        for ancestor in paths::ancestors(directory) {
            // An executable above the repository is not the project's own.
            if !is_in_repository {
                break;
            }
            is_in_repository =
                !project.list_directory(ancestor).await.is_some_and(|listing| listing.is_repository_root());
            let modules = format!("{ancestor}/node_modules");
            let Some(listing) = project.list_directory(&format!("{modules}/.bin")).await else { continue };
            // On Windows the entries of `.bin` need a shell, so Node.js runs the script that they would run.
            if listing.has_file(&format!("{name}.cmd")) {
                let package_directory = format!("{modules}/{package_name}");
                let manifest: Json = project
                    .read_json(&format!("{package_directory}/package.json"))
                    .await
                    .map_err(|error| error.message)?;
                let script =
                    manifest["bin"][name].as_str().ok_or(format!("{package_name} has no executable {name}"))?;
                let script = Some(paths::join(&package_directory, script));
                return Ok(Self { project, directory, executable: "node".into(), script });
            }
            if listing.has_file(name) {
                return Ok(Self { project, directory, executable: format!("{modules}/.bin/{name}"), script: None });
            }
        }
        Err(format!("it is not in node_modules/.bin. Install {package_name}, or remove {name} from --with"))
    }

    pub async fn run(&self, options: &[&str], file_paths: &[&str]) -> Result<ProcessOutput, String> {
        let arguments = options.iter().chain(file_paths).map(|argument| (*argument).to_owned());
        let process = Process {
            program: self.executable.clone(),
            arguments: self.script.iter().cloned().chain(arguments).collect(),
            directory: format!("{}/", self.directory),
            timeout_ms: TIMEOUT_MS,
            max_bytes: MAX_OUTPUT_BYTES,
        };
        self.project.http.io.run_process(process).await.map_err(|failure| format!("{}: {failure}", self.executable))
    }
}

/// Describes a run that gave no usable result.
pub fn describe_failure(output: &ProcessOutput) -> String {
    let status = output.status.map_or("was terminated by a signal".into(), |status| format!("exited with {status}"));
    let text = collapse_whitespace(&format!("{} {}", output.stderr, decode_text(&output.stdout)));
    format!(
        "it {status}, and printed {}",
        if text.is_empty() { "nothing".into() } else { truncate_text(&text, MAX_QUOTED_CHARS) }
    )
}

/// Parses the JSON report of a linter, which exits with 0, or with 1 if `has_findings`.
pub fn parse_report<T: DeserializeOwned>(output: &ProcessOutput, has_findings: fn(&T) -> bool) -> Result<T, String> {
    let text = decode_text(&output.stdout);
    // A plugin or a config may print lines before the report.
    let line_offsets = std::iter::once(0).chain(text.match_indices('\n').map(|(offset, _)| offset + 1));
    let mut candidates = line_offsets.map(|offset| &text[offset..]).filter(|rest| rest.starts_with(['[', '{']));
    let report = candidates.find_map(|rest| serde_json::from_str::<T>(rest).ok());
    let is_consistent = |report: &T| output.status == Some(0) || (output.status == Some(1) && has_findings(report));
    report.filter(is_consistent).ok_or_else(|| describe_failure(output))
}
