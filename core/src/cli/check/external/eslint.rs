//! ESLint's `json` format.

use serde::Deserialize;
use storybook_lint::Severity;
use storybook_project::paths;

use super::process::{Program, parse_report};
use super::{ExternalFinding, Location, ToolOutput};

const ERROR_SEVERITY: u8 = 2;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileResult {
    file_path: String,
    messages: Vec<Message>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    rule_id: Option<String>,
    fatal: bool,
    severity: u8,
    message: String,
    line: Option<usize>,
    column: Option<usize>,
    end_line: Option<usize>,
    end_column: Option<usize>,
}

pub async fn check_files(program: &Program<'_>, file_paths: &[&str], output: &mut ToolOutput) -> Result<(), String> {
    let run = program.run(&["--format", "json"], file_paths).await?;
    let results =
        parse_report::<Vec<FileResult>>(&run, |results| results.iter().any(|file| !file.messages.is_empty()))?;
    let mut unreported_paths = file_paths.to_vec();
    for FileResult { file_path, messages } in results {
        let path = paths::join(program.directory, &file_path);
        // The warning for an ignored file is the only message with neither a rule nor a position.
        if messages.iter().any(|message| message.rule_id.is_none() && message.line.is_none() && !message.fatal) {
            continue;
        }
        unreported_paths.retain(|unreported_path| *unreported_path != path);
        output.findings.extend(messages.into_iter().map(|message| ExternalFinding {
            path: path.clone(),
            location: Location::Positions(
                (message.line.unwrap_or(1), message.column.unwrap_or(1)),
                message.end_line.zip(message.end_column),
            ),
            code: message.rule_id.unwrap_or_else(|| if message.fatal { "syntax" } else { "directive" }.into()),
            severity: if message.severity == ERROR_SEVERITY { Severity::Error } else { Severity::Warning },
            message: message.message,
        }));
    }
    output.skipped_paths.extend(unreported_paths.into_iter().map(str::to_owned));
    Ok(())
}
