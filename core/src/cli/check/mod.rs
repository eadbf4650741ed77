//! `mcp-storybook check`

mod baseline;
mod external;
mod files;
mod git;
mod hook_event;
mod output;
mod sarif;

use std::sync::Arc;

use futures::future::OptionFuture;
use futures::stream::{self, StreamExt};
use storybook_io::{Io, Replacement, boxed, decode_text};
use storybook_lint::{Diagnostic, Report, Rule, Unchecked, UncheckedReason, apply_safe_fixes};
use storybook_model::error::{Error, ErrorCode, Result};
use storybook_project::Project;
use storybook_syntax::LineIndex;

use self::baseline::Baseline;
use self::external::{ExternalTool, add_external_findings};
use self::git::{Changes, Comparison};
pub use self::hook_event::HookEvent;
use self::output::{CheckResult, Format, PathBase};
use super::working_directory::open_working_directory;
use crate::check::{Application, Pipeline, Scope, SourceCode};
use crate::exit::Exit;
use crate::tools::Context;

const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_CONCURRENT_FILES: usize = 64;
const PROGRESS_INTERVAL_MS: u64 = 1000;

#[derive(Clone, clap::Args)]
pub struct Options {
    /// Files and directories, or - for stdin [default: .]
    paths: Vec<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Apply the fixes that are verified to preserve behavior
    #[arg(long)]
    fix: bool,
    /// The file name of the code on stdin, which determines its language
    #[arg(long, value_name = "NAME", default_value = "stdin.tsx")]
    stdin_filename: String,
    /// Rule severities and ignore patterns [default: mcp-storybook.json, if it exists]
    #[arg(long, value_name = "FILE")]
    pub config: Option<String>,
    /// Findings to omit [default: .storybook-mcp/baseline.json, if it exists]
    #[arg(long, value_name = "FILE")]
    baseline: Option<String>,
    /// Record the findings of these files in the baseline
    #[arg(long)]
    write_baseline: bool,
    /// Also run these tools from the project's node_modules, and report their findings for the checked files
    #[arg(long = "with", value_enum, value_name = "TOOLS", value_delimiter = ',')]
    external_tools: Vec<ExternalTool>,
    /// Report only on the lines that differ from the merge base of REF and HEAD, and on untracked files
    #[arg(long, value_name = "REF", num_args = 0..=1, default_missing_value = "HEAD", conflicts_with_all = ["hook", "write_baseline"])]
    changed: Option<String>,
    /// Check the staged content, and report only on its changed lines
    #[arg(long, conflicts_with_all = ["changed", "external_tools", "fix", "hook", "write_baseline"])]
    staged: bool,
    /// Check the files of a client's PostToolUse event, which is on stdin
    #[arg(long, conflicts_with_all = ["paths", "fix", "write_baseline"])]
    pub hook: bool,
}

impl Options {
    pub fn writes_files(&self) -> bool {
        self.fix || self.write_baseline
    }

    fn reads_stdin(&self) -> bool {
        self.paths.iter().any(|path| path == "-")
    }

    fn get_comparison(&self) -> Option<Comparison<'_>> {
        self.changed.as_deref().map(Comparison::Revision).or(self.staged.then_some(Comparison::Staged))
    }
}

pub struct CheckedFile {
    /// Its path is relative to the working directory.
    source: SourceCode,
    report: Report,
    fix_count: usize,
    /// Why `--fix` could not write the file.
    write_error: Option<String>,
}

struct Runner {
    project: Arc<Project>,
    pipeline: Pipeline,
    applies_fixes: bool,
    /// Set for `--changed` and `--staged`.
    changes: Option<Changes>,
}

impl Runner {
    async fn check_source(&self, source: SourceCode) -> Result<CheckedFile> {
        let report = self.pipeline.check_file(&source).await?;
        Ok(CheckedFile { source, report, fix_count: 0, write_error: None })
    }

    /// Removes the diagnostics of `file` that are on unchanged lines, and returns them.
    fn take_unchanged_diagnostics(&self, file: &mut CheckedFile) -> Vec<Diagnostic> {
        let Some(changes) = &self.changes else { return Vec::new() };
        let changed_lines = changes.files.get(&self.pipeline.application.to_absolute_path(&file.source.path));
        let (code, lines) = (&file.source.text, LineIndex::new(&file.source.text));
        let is_unchanged = |diagnostic: &mut Diagnostic| {
            changed_lines.is_some_and(|changed| !changed.contains(code, &lines, diagnostic))
        };
        file.report.diagnostics.extract_if(.., is_unchanged).collect()
    }

    async fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        match self.changes.as_ref().filter(|changes| changes.is_staged) {
            Some(changes) => changes.read_staged_bytes(path, MAX_FILE_BYTES).await,
            None => self.project.http.io.read_bytes(path, MAX_FILE_BYTES).await,
        }
    }

    /// Writes the safe fixes of `file` to `path`, whose content is `bytes`, and checks the result.
    async fn fix_file(&self, path: &str, bytes: Vec<u8>, mut file: CheckedFile) -> Result<CheckedFile> {
        let unchanged = self.take_unchanged_diagnostics(&mut file);
        let fixed = apply_safe_fixes(&file.source.text, &file.report.diagnostics);
        file.report.diagnostics.extend(unchanged);
        let Some(fixed) = fixed else { return Ok(file) };
        let fail = |file: CheckedFile, message: String| Ok(CheckedFile { write_error: Some(message), ..file });
        let Some(byte_order_mark) = bytes.strip_suffix(file.source.text.as_bytes()) else {
            let message = format!("{} is not UTF-8, so it was not modified", file.source.path);
            return fail(file, message);
        };
        let content = [byte_order_mark, fixed.code.as_bytes()].concat();
        match self.project.http.io.replace_file(Replacement::new(path, Some(bytes), content).without_lock()).await {
            Ok(true) => {
                let source = SourceCode { text: Arc::new(fixed.code), ..file.source };
                Ok(CheckedFile { fix_count: fixed.edit_count, ..self.check_source(source).await? })
            }
            Ok(false) => {
                let message = format!("{} changed during the check, so it was not modified", file.source.path);
                fail(file, message)
            }
            Err(error) => fail(file, error.message),
        }
    }

    #[boxed]
    async fn check_file(&self, path: String) -> Result<CheckedFile> {
        let name = self.project.display_path(&path);
        // A fix compares the file's bytes, and git has its own content.
        let needs_bytes = self.applies_fixes || self.changes.is_some();
        if let Some(text) = self.project.get_cached_text(&path).filter(|text| text.len() as u64 <= MAX_FILE_BYTES)
            && !needs_bytes
        {
            return self.check_source(SourceCode::new(&name, text)).await;
        }
        let bytes = match self.read_file(&path).await {
            Ok(bytes) => bytes,
            Err(error) => {
                let message = format!("The file was not checked: {}", error.message);
                let mut report =
                    Report { diagnostics: vec![Diagnostic::new(Rule::ParseError, 0..0, message)], ..Report::default() };
                report.add_unchecked(UncheckedReason::UnreadableFile, &name);
                self.pipeline.application.config.rule_settings.apply_levels(&mut report.diagnostics);
                return Ok(CheckedFile {
                    source: SourceCode::new(&name, Arc::default()),
                    report,
                    fix_count: 0,
                    write_error: None,
                });
            }
        };
        let file = self.check_source(SourceCode::new(&name, Arc::new(decode_text(&bytes)))).await?;
        if self.applies_fixes { self.fix_file(&path, bytes, file).await } else { Ok(file) }
    }

    async fn check_files(&self, paths: Vec<String>) -> Result<Vec<CheckedFile>> {
        let io = &self.project.http.io;
        let (total_count, mut last_progress_ms, mut files) = (paths.len(), io.now(), Vec::new());
        let mut results = stream::iter(paths).map(|path| self.check_file(path)).buffered(MAX_CONCURRENT_FILES);
        while let Some(file) = results.next().await {
            files.push(file?);
            if files.len() < total_count && io.now() >= last_progress_ms + PROGRESS_INTERVAL_MS {
                io.log(format!("Checked {} of {total_count} files", files.len())).await;
                last_progress_ms = io.now();
            }
        }
        Ok(files)
    }
}

/// The content of stdin if `options` need it, and otherwise nothing.
pub async fn read_input(io: &Io, options: &Options) -> Result<Vec<u8>> {
    if options.hook || options.reads_stdin() { io.read_stdin(16 * MAX_FILE_BYTES).await } else { Ok(Vec::new()) }
}

/// The working directory, with the files that discovery has read.
async fn open_project(context: &Context) -> Result<Arc<Project>> {
    let project = open_working_directory(&context.http).await?;
    if let Some(discovered) = context.get_catalog().ok().and_then(|catalog| catalog.get_application_project()) {
        project.adopt_files(discovered);
    }
    Ok(Arc::new(project))
}

fn require_design_system(pipeline: &Pipeline) -> Result<()> {
    if pipeline.is_design_system_empty() {
        let cause = pipeline
            .get_load_errors()
            .first()
            .map_or("Run `mcp-storybook doctor`".to_owned(), |error| format!("Could not read {error}"));
        return Err(ErrorCode::ConfigurationError
            .error(format!("no components and no tokens were found to check against. {cause}")));
    }
    Ok(())
}

fn build_no_file_error(arguments: &[String]) -> Error {
    ErrorCode::NotFound.error(format!("no file to check is in {}", arguments.join(", ")))
}

pub struct CheckedPaths {
    pub pipeline: Pipeline,
    pub reports: Vec<Report>,
    pub skipped: Vec<Unchecked>,
}

/// Checks the files in `arguments`, without the baseline and without fixing them.
#[boxed]
pub async fn check_paths(
    context: Context,
    arguments: &[String],
    config_path: Option<&str>,
    scope: Scope,
) -> Result<CheckedPaths> {
    let project = open_project(&context).await?;
    let application = Application::open(project.clone(), config_path).await?;
    let selection = files::select_files(&project, arguments, &application.config, false).await?;
    if selection.paths.is_empty() {
        return Err(build_no_file_error(arguments));
    }
    let pipeline = context.create_default_pipeline(application, scope).await?;
    require_design_system(&pipeline)?;
    let runner = Runner { project, pipeline, applies_fixes: false, changes: None };
    let reports = runner.check_files(selection.paths).await?.into_iter().map(|file| file.report).collect();
    Ok(CheckedPaths { pipeline: runner.pipeline, reports, skipped: selection.skipped })
}

#[boxed]
pub async fn run_check(
    context: Context,
    options: &Options,
    input: &[u8],
    staleness_notice: Option<String>,
) -> Result<Exit> {
    if !options.external_tools.is_empty() && options.reads_stdin() {
        return Err(ErrorCode::InvalidArguments.error("--with needs files on disk, so it cannot check stdin"));
    }
    if options.get_comparison().is_some() && options.reads_stdin() {
        return Err(
            ErrorCode::InvalidArguments.error("--changed and --staged need files in git, so they cannot check stdin")
        );
    }
    let project = open_project(&context).await?;
    let application = Application::open(project.clone(), options.config.as_deref()).await?;
    let hook_event = options.hook.then(|| HookEvent::parse(input)).transpose()?;
    let changes = options.get_comparison().map(|comparison| Changes::read(&project, comparison));
    let changes = OptionFuture::from(changes).await.transpose()?;
    let arguments = match &hook_event {
        Some(event) => event.list_paths(),
        None if options.paths.is_empty() => vec![".".to_owned()],
        None => options.paths.clone(),
    };
    // Verifying fixes parses the whole application, and only JSON output lists them.
    let needs_fixes = options.fix || (matches!(options.format, Format::Json) && !options.hook);
    let scope = if needs_fixes { Scope::AllRulesAndFixes } else { Scope::AllRules };
    let config = application.config.clone();
    let select_files = async {
        match &changes {
            Some(changes) => files::select_changed_files(&project, &arguments, &config, changes).await,
            None => files::select_files(&project, &arguments, &config, options.hook).await,
        }
    };
    let (pipeline, selection) = futures::join!(context.create_default_pipeline(application, scope), select_files);
    let (pipeline, selection) = (pipeline?, selection?);
    require_design_system(&pipeline)?;
    // The baseline is read first, so that an invalid one stops the run before any file is modified.
    let mut baseline = Baseline::read(&project, options.baseline.as_deref(), options.write_baseline).await?;
    let mut runner = Runner { project: project.clone(), pipeline, applies_fixes: options.fix, changes };
    let mut files = runner.check_files(selection.paths).await?;
    // A fix can change the line numbers.
    if let Some(comparison) = options.get_comparison().filter(|_| files.iter().any(|file| file.fix_count > 0)) {
        runner.changes = Some(Changes::read(&project, comparison).await?);
    }
    if arguments.iter().any(|argument| argument == "-") {
        let name = project.display_path(&runner.pipeline.application.to_absolute_path(&options.stdin_filename));
        files.push(runner.check_source(SourceCode::new(&name, Arc::new(decode_text(input)))).await?);
    }
    let has_ignored_file = selection.skipped.iter().any(|skipped| skipped.reason == UncheckedReason::IgnoredFile);
    if files.is_empty() && !options.hook && !has_ignored_file && runner.changes.is_none() {
        return Err(build_no_file_error(&arguments));
    }
    let tool_errors = &add_external_findings(&project, &options.external_tools, &mut files).await;
    let load_errors = &runner.pipeline.get_load_errors();
    // Findings against an incomplete design system would replace complete entries.
    if options.write_baseline && load_errors.is_empty() && tool_errors.is_empty() {
        baseline.record_findings(&files).await?;
    }
    let mut baseline_count = 0;
    for file in &mut files {
        // The findings on unchanged lines use up their entries first, so that a new finding with the same key remains.
        let mut unchanged = runner.take_unchanged_diagnostics(file);
        baseline.subtract_findings(&file.source, &mut unchanged);
        baseline_count += baseline.subtract_findings(&file.source, &mut file.report.diagnostics);
    }
    let repository_root = project.find_repository_root(&project.root).await.unwrap_or(&project.root);
    let path_base = PathBase { working_directory: &project.root, repository_root };
    let result = CheckResult {
        files: &files,
        skipped: &selection.skipped,
        path_base,
        baseline_count,
        load_errors,
        tool_errors,
        staleness_notice,
    };
    Ok(hook_event.map_or_else(|| result.format(options.format), |event| result.format_for_hook(&event)))
}
