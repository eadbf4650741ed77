//! Asks git which lines have changed, for `--changed` and `--staged`.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use storybook_io::{Io, Process};
use storybook_lint::{Diagnostic, Rule};
use storybook_model::error::{ErrorCode, Result};
use storybook_project::{Project, paths};
use storybook_syntax::{LineIndex, measure_opening_tag};

use super::external::describe_failure;

const TIMEOUT_MS: u64 = 120_000;
const MAX_OUTPUT_BYTES: u64 = 256 << 20;
/// Overrides each setting of the user's that changes which lines `git diff` prints, or their format.
const DIFF_ARGUMENTS: [&str; 9] = [
    "-c",
    "core.quotePath=false",
    "diff",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--find-renames",
    "--ignore-submodules",
    "--diff-filter=d",
];
/// With these indicators, no line of a file can be mistaken for a header.
const PATCH_ARGUMENTS: [&str; 5] = [
    "--unified=0",
    "--inter-hunk-context=0",
    "--dst-prefix=b/",
    "--output-indicator-new=>",
    "--output-indicator-old=<",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison<'a> {
    /// The working tree against the merge base of this revision and `HEAD`.
    Revision(&'a str),
    /// The index against `HEAD`.
    Staged,
}

/// The changes of one file, as one-based line numbers of its new content. Both lists are sorted.
#[derive(Debug, Default, PartialEq)]
pub struct ChangedLines {
    added: Vec<RangeInclusive<usize>>,
    /// The lines after which others were deleted.
    deletions: Vec<usize>,
}

impl ChangedLines {
    fn from_whole_file() -> Self {
        Self { added: std::iter::once(1..=usize::MAX).collect(), deletions: Vec::new() }
    }

    /// Whether `diagnostic` is on a changed line. A missing attribute counts as being on each line of its opening tag.
    pub fn contains(&self, code: &str, lines: &LineIndex<'_>, diagnostic: &Diagnostic) -> bool {
        let first_line = lines.get_line_at(diagnostic.range.start);
        let last_line = match diagnostic.rule {
            // Nothing in the file was checked.
            Rule::ParseError => return true,
            Rule::MissingRequiredProp | Rule::MissingAccessibleName => {
                let tag_length = code.get(diagnostic.range.start..).and_then(measure_opening_tag);
                lines.get_line_at(tag_length.map_or(diagnostic.range.end, |length| diagnostic.range.start + length))
            }
            _ => lines.get_line_at(diagnostic.range.end),
        };
        let next_added = self.added.get(self.added.partition_point(|added| *added.end() < first_line));
        let next_deletion = self.deletions.get(self.deletions.partition_point(|line| *line < first_line));
        next_added.is_some_and(|added| *added.start() <= last_line)
            || next_deletion.is_some_and(|line| *line < last_line)
    }
}

struct Repository {
    io: Io,
    /// The directory in which git runs.
    root: String,
}

impl Repository {
    async fn run_git(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let process = Process {
            program: "git".into(),
            arguments: arguments.iter().map(|argument| (*argument).to_owned()).collect(),
            directory: format!("{}/", self.root),
            timeout_ms: TIMEOUT_MS,
            max_bytes: MAX_OUTPUT_BYTES,
        };
        let build_error = |cause: String| ErrorCode::ConfigurationError.error(format!("git failed: {cause}"));
        let output = self.io.run_process(process).await.map_err(|failure| build_error(failure.to_string()))?;
        if output.status == Some(0) { Ok(output.stdout) } else { Err(build_error(describe_failure(&output))) }
    }

    async fn read_text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run_git(arguments).await?).into_owned())
    }

    /// The changes of the tracked files against `base`, which is a commit or `--cached`.
    async fn read_diff(&self, base: &str) -> Result<Vec<(String, ChangedLines)>> {
        let statistics = self.read_text(&[&DIFF_ARGUMENTS[..], &["--numstat", "-z", base, "--"]].concat()).await?;
        let patch = self.read_text(&[&DIFF_ARGUMENTS[..], &PATCH_ARGUMENTS, &[base, "--"]].concat()).await?;
        let mut hunks = parse_patch(&patch);
        // A file that git treats as binary has no hunks.
        let to_entry = |path: &str| (path.to_owned(), hunks.remove(path).unwrap_or_else(ChangedLines::from_whole_file));
        Ok(parse_modified_paths(&statistics).into_iter().map(to_entry).collect())
    }

    /// The files that `git ls-files` lists with `filters`, with all of their lines.
    async fn list_new_files(&self, filters: &[&str]) -> Result<Vec<(String, ChangedLines)>> {
        let listing = self.read_text(&[&["ls-files", "-z", "--exclude-standard"], filters].concat()).await?;
        Ok(listing.split_terminator('\0').map(|path| (path.to_owned(), ChangedLines::from_whole_file())).collect())
    }

    async fn read_working_tree_changes(&self, revision: &str) -> Result<Vec<(String, ChangedLines)>> {
        match self.read_text(&["merge-base", "--end-of-options", revision, "HEAD"]).await {
            Ok(base) => {
                let mut files = self.read_diff(base.trim()).await?;
                files.extend(self.list_new_files(&["--others"]).await?);
                Ok(files)
            }
            // The repository has no commit yet.
            Err(_) if revision == "HEAD" => self.list_new_files(&["--cached", "--others"]).await,
            Err(error) => Err(ErrorCode::InvalidArguments.error(format!(
                "--changed found no commit that \"{revision}\" and HEAD have in common. Fetch the revision with its \
                 history, and put paths before --changed. {}",
                error.message
            ))),
        }
    }
}

/// The paths in the output of `git diff --numstat -z` whose content differs.
fn parse_modified_paths(statistics: &str) -> Vec<&str> {
    let (mut fields, mut paths) = (statistics.split_terminator('\0'), Vec::new());
    while let Some(record) = fields.next() {
        // The record of a renamed file has no path, and is followed by the old and the new one.
        let path = record.splitn(3, '\t').nth(2).filter(|path| !path.is_empty()).or_else(|| fields.nth(1));
        paths.extend(path.filter(|_| !record.starts_with("0\t0\t")));
    }
    paths
}

/// Parses the `+12,3` of `@@ -1 +12,3 @@` as the first line and the line count.
fn parse_hunk_header(line: &str) -> Option<(usize, usize)> {
    let new_lines = line.strip_prefix("@@ ")?.split(' ').nth(1)?.strip_prefix('+')?;
    let (first_line, line_count) = new_lines.split_once(',').unwrap_or((new_lines, "1"));
    Some((first_line.parse().ok()?, line_count.parse().ok()?))
}

fn parse_patch(patch: &str) -> HashMap<String, ChangedLines> {
    let mut files = Vec::<(String, ChangedLines)>::new();
    for line in patch.split('\n') {
        if let Some(header) = line.strip_prefix("+++ ").map(|header| header.trim_end_matches('\t')) {
            // The escapes of a quoted path are JSON's, except for rare control characters.
            let path = serde_json::from_str::<String>(header).unwrap_or_else(|_| header.to_owned());
            files.push((path.strip_prefix("b/").unwrap_or(&path).to_owned(), ChangedLines::default()));
        } else if let (Some((first_line, line_count)), Some((_, lines))) = (parse_hunk_header(line), files.last_mut()) {
            match line_count {
                0 => lines.deletions.push(first_line),
                _ => lines.added.push(first_line..=first_line + line_count - 1),
            }
        }
    }
    files.into_iter().collect()
}

pub struct Changes {
    repository: Repository,
    pub is_staged: bool,
    /// By absolute path.
    pub files: BTreeMap<String, ChangedLines>,
}

impl Changes {
    pub async fn read(project: &Project, comparison: Comparison<'_>) -> Result<Self> {
        let mut repository = Repository { io: project.http.io.clone(), root: project.root.clone() };
        let relative_root = repository.read_text(&["rev-parse", "--show-cdup"]).await?;
        repository.root = paths::join(&project.root, relative_root.trim().trim_end_matches('/'));
        let files = match comparison {
            Comparison::Revision(revision) => repository.read_working_tree_changes(revision).await?,
            Comparison::Staged => repository.read_diff("--cached").await?,
        };
        let files = files.into_iter().map(|(path, lines)| (paths::join(&repository.root, &path), lines)).collect();
        Ok(Self { repository, is_staged: comparison == Comparison::Staged, files })
    }

    /// The content that the index has for the absolute `path`.
    pub async fn read_staged_bytes(&self, path: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let object = format!(":0:{}", paths::get_relative_path(&self.repository.root, path));
        let bytes = self.repository.run_git(&["cat-file", "blob", &object]).await?;
        let is_too_large = bytes.len() as u64 > max_bytes;
        if is_too_large {
            Err(ErrorCode::InvalidArguments.error(format!("{path} is larger than {max_bytes} bytes")))
        } else {
            Ok(bytes)
        }
    }
}
