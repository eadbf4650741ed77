//! Formats the result of `check` as text, JSON, SARIF, GitHub workflow commands or hook output.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::Serialize;
use serde_json::json;
use serde_with::skip_serializing_none;
use storybook_lint::{Diagnostic, Edit, Fix, Severity, Unchecked, UncheckedGroup, UncheckedUnit, group_unchecked};
use storybook_model::LoadError;
use storybook_model::format_count;
use storybook_syntax::{LineIndex, paths};

use super::{CheckedFile, HookEvent, sarif};
use crate::engine::SERVER_NAME;
use crate::exit::Exit;

const MAX_HOOK_FINDINGS: usize = 30;
const MAX_HOOK_LOAD_ERRORS: usize = 3;
/// A longer line is minified code, for which a source frame is unreadable.
const MAX_FRAME_BYTES: usize = 1000;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Github,
}

pub struct CheckResult<'a> {
    pub files: &'a [CheckedFile],
    pub skipped: &'a [Unchecked],
    pub path_base: PathBase<'a>,
    /// The number of findings that the baseline removed.
    pub baseline_count: usize,
    pub load_errors: &'a [LoadError],
    /// The failures of the tools in `--with`.
    pub tool_errors: &'a [String],
    /// The age of the design system, if it could not be reached and is from the disk cache.
    pub staleness_notice: Option<String>,
}

#[derive(Clone, Copy)]
pub struct PathBase<'a> {
    pub working_directory: &'a str,
    /// The working directory, if it is not in a repository.
    pub repository_root: &'a str,
}

impl PathBase<'_> {
    /// Makes `file`, which is relative to the working directory, relative to the repository's root, as GitHub requires.
    pub fn to_repository_path(self, file: &str) -> String {
        let path = paths::get_relative_path(self.repository_root, &paths::join(self.working_directory, file));
        path.trim_start_matches("./").to_owned()
    }
}

/// One-based, with an exclusive end.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

impl Span {
    fn new(lines: &LineIndex<'_>, range: &Range<usize>) -> Self {
        let (start, end) = (lines.get_position_at(range.start), lines.get_position_at(range.end));
        Self { line: start.line, column: start.column, end_line: end.line, end_column: end.column }
    }
}

#[derive(Serialize)]
struct TextEdit<'a> {
    #[serde(flatten)]
    span: Span,
    text: &'a str,
}

/// A diagnostic with its position.
#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding<'a> {
    pub file: &'a str,
    #[serde(flatten)]
    pub span: Span,
    pub rule: &'a str,
    pub severity: Severity,
    message: &'a str,
    suggestion: Option<&'a str>,
    /// The text with which `--fix` replaces the span.
    fix: Option<&'a str>,
    /// The edits of each fix that `--fix` does not apply.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    suggested_fixes: Vec<Vec<TextEdit<'a>>>,
    #[serde(skip)]
    pub diagnostic: &'a Diagnostic,
    #[serde(skip)]
    line_text: &'a str,
    #[serde(skip)]
    line_offset: usize,
}

impl<'a> Finding<'a> {
    fn new(file: &'a CheckedFile, lines: &LineIndex<'_>, diagnostic: &'a Diagnostic) -> Self {
        let span = Span::new(lines, &diagnostic.range);
        let line_range = lines.get_line_range(span.line);
        let to_text_edit = |edit: &'a Edit| TextEdit { span: Span::new(lines, &edit.range), text: &edit.text };
        let suggested = diagnostic.fixes.iter().filter(|fix| !fix.is_safe());
        Self {
            file: &file.source.path,
            span,
            rule: diagnostic.get_rule_name(),
            severity: diagnostic.severity,
            message: &diagnostic.message,
            suggestion: diagnostic.suggestion.as_deref(),
            fix: diagnostic.get_safe_fix().map(|fix| fix.edit.text.as_str()),
            suggested_fixes: suggested.map(|fix: &'a Fix| fix.edits().map(to_text_edit).collect()).collect(),
            diagnostic,
            line_offset: line_range.start,
            line_text: &file.source.text[line_range],
        }
    }

    fn format_line(&self) -> String {
        format!(
            "{}:{}:{} {}: {}",
            self.file,
            self.span.line,
            self.span.column,
            self.rule,
            self.diagnostic.format_message()
        )
    }

    fn format_frame(&self) -> String {
        if self.line_text.len() > MAX_FRAME_BYTES {
            return self.format_line();
        }
        let range = &self.diagnostic.range;
        let span = range.start - self.line_offset..(range.end - self.line_offset).min(self.line_text.len());
        let snippet = Snippet::source(self.line_text)
            .line_start(self.span.line)
            .path(self.file)
            .annotation(AnnotationKind::Primary.span(span));
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        Renderer::plain()
            .render(&[level.primary_title(self.diagnostic.format_message()).id(self.rule).element(snippet)])
    }

    fn format_workflow_command(&self, path_base: PathBase<'_>) -> String {
        let Span { line, column, end_line, end_column } = self.span;
        let file = escape_workflow_property(&path_base.to_repository_path(self.file));
        format!(
            "::{} file={file},line={line},col={column},endLine={end_line},endColumn={end_column},title={}::{}",
            self.severity.as_str(),
            escape_workflow_property(self.rule),
            escape_workflow_data(&self.diagnostic.format_message())
        )
    }
}

fn escape_workflow_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_workflow_property(text: &str) -> String {
    escape_workflow_data(text).replace(':', "%3A").replace(',', "%2C")
}

impl CheckResult<'_> {
    fn list_findings(&self) -> Vec<Finding<'_>> {
        let mut findings = Vec::new();
        for file in self.files.iter().filter(|file| !file.report.diagnostics.is_empty()) {
            let lines = LineIndex::new(&file.source.text);
            findings.extend(file.report.diagnostics.iter().map(|diagnostic| Finding::new(file, &lines, diagnostic)));
        }
        findings
    }

    fn list_unchecked(&self) -> Vec<UncheckedGroup> {
        group_unchecked(self.skipped.iter().chain(self.files.iter().flat_map(|file| &file.report.unchecked)))
    }

    /// The failures that make the exit status 2.
    fn list_errors(&self) -> Vec<String> {
        let load_errors = self.load_errors.iter().map(|error| format!("Could not read {error}"));
        let write_errors =
            self.files.iter().filter_map(|file| Some(format!("Could not fix: {}", file.write_error.as_ref()?)));
        self.tool_errors.iter().cloned().chain(load_errors).chain(write_errors).collect()
    }

    fn count_elements(&self) -> usize {
        self.files.iter().map(|file| file.report.element_count).sum()
    }

    fn format_summary(&self, findings: &[Finding<'_>]) -> String {
        let error_count = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
        let mut summary = format!(
            "{} and {} in {} and {}.",
            format_count(error_count, "error"),
            format_count(findings.len() - error_count, "warning"),
            format_count(self.files.len(), "file"),
            format_count(self.count_elements(), "element"),
        );
        let counts = [
            (self.files.iter().map(|file| file.fix_count).sum(), "fixed"),
            (
                findings.iter().filter(|finding| finding.diagnostic.has_automatic_fix()).count(),
                "may be fixable with --fix",
            ),
            (self.baseline_count, "in the baseline"),
        ];
        for (count, label) in counts.into_iter().filter(|(count, _)| *count > 0) {
            summary += &format!(" {count} {label}.");
        }
        if !self.load_errors.is_empty() {
            summary += " The check is incomplete, because part of the design system could not be read.";
        }
        if !self.tool_errors.is_empty() {
            summary += " The check is incomplete, because a tool in --with failed.";
        }
        summary.extend(self.staleness_notice.iter().map(|notice| format!(" {notice}")));
        summary
    }

    pub fn format(&self, format: Format) -> Exit {
        let (findings, unchecked, errors) = (self.list_findings(), self.list_unchecked(), self.list_errors());
        let stdout = match format {
            Format::Text => {
                let unchecked_lines: String = unchecked.iter().map(|group| format!("\n{}.", group.message)).collect();
                let summary = self.format_summary(&findings) + &unchecked_lines;
                findings.iter().map(Finding::format_frame).chain([summary]).collect::<Vec<_>>().join("\n\n")
            }
            Format::Github => {
                let error_commands = errors.iter().map(|error| format!("::error::{}", escape_workflow_data(error)));
                let notices =
                    unchecked.iter().map(|group| format!("::notice::{}", escape_workflow_data(&group.message)));
                let commands = findings
                    .iter()
                    .map(|finding| finding.format_workflow_command(self.path_base))
                    .chain(error_commands)
                    .chain(notices);
                commands.chain([self.format_summary(&findings)]).collect::<Vec<_>>().join("\n")
            }
            Format::Sarif => sarif::build_log(&findings, &unchecked, &errors, self.path_base).to_string(),
            Format::Json => {
                let unchecked_elements = unchecked.iter().filter(|group| group.unit == UncheckedUnit::Element);
                let checked = json!({
                    "files": self.files.len(),
                    "elements": self.count_elements(),
                    "unknownElements": unchecked_elements.map(|group| group.count).sum::<usize>(),
                });
                let mut report =
                    json!({ "findings": findings, "checked": checked, "unchecked": unchecked, "errors": errors });
                if let Some(notice) = &self.staleness_notice {
                    report["notice"] = notice.as_str().into();
                }
                report.to_string()
            }
        };
        let status = if errors.is_empty() { u8::from(!findings.is_empty()) } else { 2 };
        Exit::from_stdout(&stdout, status).with_warning(&errors.join("\n"))
    }

    /// Prints nothing if every checked file is fully checked and has no findings.
    pub fn format_for_hook(&self, event: &HookEvent) -> Exit {
        let findings = self.list_findings();
        let mut lines: Vec<String> = findings.iter().take(MAX_HOOK_FINDINGS).map(Finding::format_line).collect();
        if findings.len() > MAX_HOOK_FINDINGS {
            lines.push(format!("{} more: run `{SERVER_NAME} check` on the file.", findings.len() - MAX_HOOK_FINDINGS));
        }
        lines.extend(self.list_unchecked().into_iter().map(|group| group.message));
        lines.extend(self.list_errors().into_iter().take(MAX_HOOK_LOAD_ERRORS));
        lines.extend(self.staleness_notice.clone());
        if lines.is_empty() || self.files.is_empty() {
            return Exit::default();
        }
        let context = format!("Design system check:\n{}", lines.join("\n"));
        Exit::from_stdout(&event.build_response(&context).to_string(), 0)
    }
}
