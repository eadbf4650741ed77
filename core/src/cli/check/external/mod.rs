//! `check --with`: runs the project's own tools, and adds their findings to the reports of the checked files.

mod eslint;
mod oxlint;
mod process;
mod tsc;

use std::collections::HashMap;
use std::ops::Range;

use futures::future::join_all;
use indexmap::{IndexMap, IndexSet};
use storybook_lint::{Diagnostic, Rule, Severity, UncheckedReason};
use storybook_model::SortExt;
use storybook_project::{Project, paths};
use storybook_syntax::LineIndex;

pub use self::process::describe_failure;
use super::CheckedFile;

/// Keeps a command line under the 32,767 characters that Windows allows.
const MAX_FILES_PER_RUN: usize = 120;

#[derive(Clone, Copy, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum ExternalTool {
    Tsc,
    Oxlint,
    Eslint,
}

/// A 1-based line, and a 1-based column in UTF-16 code units.
type Utf16Position = (usize, usize);

enum Location {
    Bytes(Range<usize>),
    /// Without an end, the finding covers the word at its start.
    Positions(Utf16Position, Option<Utf16Position>),
}

struct ExternalFinding {
    path: String,
    location: Location,
    /// The tool's name for its rule or diagnostic.
    code: String,
    severity: Severity,
    message: String,
}

/// The result of one tool. All paths are absolute.
#[derive(Default)]
struct ToolOutput {
    findings: Vec<ExternalFinding>,
    /// The files that the tool's configuration excludes.
    skipped_paths: Vec<String>,
    /// Why the tool did not check some files.
    errors: Vec<String>,
}

impl ExternalTool {
    fn get_name(self) -> &'static str {
        match self {
            Self::Tsc => "tsc",
            Self::Oxlint => "oxlint",
            Self::Eslint => "eslint",
        }
    }

    fn get_package_name(self) -> &'static str {
        if self == Self::Tsc { "typescript" } else { self.get_name() }
    }

    fn accepts_file(self, path: &str) -> bool {
        paths::is_script(path) || (self != Self::Tsc && matches!(paths::extension(path), "vue" | "svelte" | "astro"))
    }

    fn is_config_file(self, name: &str) -> bool {
        match self {
            Self::Tsc => name == tsc::CONFIG_FILE,
            Self::Oxlint => name.starts_with(".oxlintrc.") || name.starts_with("oxlint.config."),
            Self::Eslint => name.starts_with(".eslintrc") || name.starts_with("eslint.config."),
        }
    }

    async fn find_config_directory<'a>(self, project: &Project, path: &'a str) -> Option<&'a str> {
        for directory in paths::ancestors(paths::parent(path)) {
            let listing = project.list_directory(directory).await?;
            if listing.files.iter().any(|name| self.is_config_file(name)) {
                return Some(directory);
            }
            if listing.is_repository_root() {
                break;
            }
        }
        None
    }

    /// Runs the tool in the directory of each file's nearest configuration.
    async fn check_files(self, project: &Project, file_paths: &[String]) -> ToolOutput {
        let (mut paths_by_directory, mut output) = (IndexMap::<_, Vec<&str>>::new(), ToolOutput::default());
        for path in file_paths.iter().filter(|path| self.accepts_file(path)) {
            paths_by_directory.entry(self.find_config_directory(project, path).await).or_default().push(path);
        }
        let has_config = paths_by_directory.keys().any(Option::is_some);
        for (config_directory, file_paths) in paths_by_directory {
            if self == Self::Tsc && config_directory.is_none() && has_config {
                output.skipped_paths.extend(file_paths.into_iter().map(str::to_owned));
                continue;
            }
            let result = self.check_in_directory(project, config_directory, &file_paths, &mut output).await;
            output.errors.extend(result.err());
        }
        output
    }

    async fn check_in_directory(
        self,
        project: &Project,
        config_directory: Option<&str>,
        file_paths: &[&str],
        output: &mut ToolOutput,
    ) -> Result<(), String> {
        let program = process::Program::find(project, self, config_directory.unwrap_or(&project.root)).await?;
        if self == Self::Tsc {
            config_directory.ok_or(format!("no {} was found", tsc::CONFIG_FILE))?;
            return tsc::check_files(&program, file_paths, output).await;
        }
        for batch in file_paths.chunks(MAX_FILES_PER_RUN) {
            match self {
                Self::Oxlint => oxlint::check_files(&program, batch, output).await?,
                _ => eslint::check_files(&program, batch, output).await?,
            }
        }
        Ok(())
    }
}

/// Adds the findings of `tools` to `files`. Returns a message for each failure of a tool.
pub async fn add_external_findings(
    project: &Project,
    tools: &[ExternalTool],
    files: &mut [CheckedFile],
) -> Vec<String> {
    let tools: IndexSet<ExternalTool> = tools.iter().copied().collect();
    let file_paths: Vec<String> = files.iter().map(|file| paths::join(&project.root, &file.source.path)).collect();
    let outputs = join_all(tools.iter().map(|tool| tool.check_files(project, &file_paths))).await;
    let mut errors = IndexSet::new();
    for (tool, output) in tools.into_iter().zip(outputs) {
        let name = tool.get_name();
        errors.extend(output.errors.iter().map(|cause| format!("Could not run {name}: {cause}")));
        let mut findings_by_path = HashMap::<String, Vec<ExternalFinding>>::new();
        for finding in output.findings {
            findings_by_path.entry(finding.path.clone()).or_default().push(finding);
        }
        let skipped_paths: IndexSet<String> = output.skipped_paths.into_iter().collect();
        for (file, path) in files.iter_mut().zip(&file_paths) {
            if skipped_paths.contains(path) {
                file.report.add_unchecked(UncheckedReason::ExcludedFromTool, format!("{} ({name})", file.source.path));
            }
            let Some(findings) = findings_by_path.remove(path) else { continue };
            let lines = LineIndex::new(&file.source.text);
            let diagnostics =
                findings.into_iter().map(|finding| finding.into_diagnostic(name, &file.source.text, &lines));
            file.report.diagnostics.extend(diagnostics);
            file.report.diagnostics.stable_sort_by_key(|diagnostic| diagnostic.range.start);
        }
    }
    errors.into_iter().collect()
}

impl ExternalFinding {
    fn into_diagnostic(self, tool_name: &str, text: &str, lines: &LineIndex<'_>) -> Diagnostic {
        let range = match self.location {
            Location::Bytes(range) => text.floor_char_boundary(range.start)..text.floor_char_boundary(range.end),
            Location::Positions(start, end) => {
                let start = lines.get_offset_at_utf16(start);
                let is_word_end = |character: char| !character.is_alphanumeric() && !"_$".contains(character);
                let word_end = || text[start..].find(is_word_end).map_or(text.len(), |length| start + length);
                start..end.map_or_else(word_end, |end| lines.get_offset_at_utf16(end).max(start))
            }
        };
        Diagnostic {
            severity: self.severity,
            external_rule: Some(format!("{tool_name}/{}", self.code)),
            ..Diagnostic::new(Rule::ExternalTool, range, self.message)
        }
    }
}
