//! The findings that a codebase had when it adopted the checker. The file is user data.
//!
//! A finding is identified by its file, its rule and the text of its range, so it survives moved lines and reworded
//! messages.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};
use storybook_io::{Replacement, decode_text};
use storybook_lint::{Diagnostic, Rule};
use storybook_model::error::{ErrorCode, Result};
use storybook_project::{Project, paths};

use super::CheckedFile;
use crate::check::SourceCode;

const DEFAULT_PATH: &str = ".storybook-mcp/baseline.json";
const VERSION: u64 = 1;
const MAX_BYTES: u64 = 64 << 20;

/// By file and key, the number of findings.
type Counts = BTreeMap<String, BTreeMap<String, usize>>;

#[derive(Deserialize)]
struct KnownFields {
    version: u64,
    #[serde(default)]
    files: Counts,
}

pub struct Baseline<'a> {
    project: &'a Project,
    path: String,
    bytes: Option<Vec<u8>>,
    counts: Counts,
    /// Every top-level field as written, so that unknown ones keep their exact text.
    fields: IndexMap<String, Box<RawValue>>,
}

/// `None` for a finding that a baseline must not hide, because its file was not checked.
fn build_key(code: &str, diagnostic: &Diagnostic) -> Option<String> {
    let text = storybook_syntax::collapse_whitespace(code.get(diagnostic.range.clone()).unwrap_or_default());
    let prop = if text.starts_with(&diagnostic.prop) { "" } else { &diagnostic.prop };
    (diagnostic.rule != Rule::ParseError)
        .then(|| format!("{} {text} {prop}", diagnostic.get_rule_name()).trim_end().to_owned())
}

impl<'a> Baseline<'a> {
    pub async fn read(project: &'a Project, explicit_path: Option<&str>, may_be_missing: bool) -> Result<Self> {
        let path = paths::join(&project.root, explicit_path.unwrap_or(DEFAULT_PATH));
        let build_error = |cause: String| {
            ErrorCode::ConfigurationError
                .error(format!("the baseline {} {cause}. It was not modified", project.display_path(&path)))
        };
        let bytes = match project.http.io.read_bytes(&path, MAX_BYTES).await {
            Err(error) if error.code == ErrorCode::NotFound && (explicit_path.is_none() || may_be_missing) => None,
            bytes => Some(bytes?),
        };
        let text = bytes.as_deref().map_or(format!(r#"{{"version": {VERSION}}}"#), decode_text);
        let to_error = |error: serde_json::Error| build_error(format!("is not valid: {error}"));
        let KnownFields { version, files } = serde_json::from_str(&text).map_err(to_error)?;
        if version != VERSION {
            return Err(build_error(format!("has version {version}, which this release does not support")));
        }
        let fields = serde_json::from_str(&text).map_err(to_error)?;
        Ok(Self { project, path, bytes, counts: files, fields })
    }

    /// Replaces the entries of `files`. A file that could not be checked keeps its entries, as do all other files.
    pub async fn record_findings(&mut self, files: &[CheckedFile]) -> Result<()> {
        for file in files.iter().filter(|file| !file.report.is_file_unchecked()) {
            let mut counts = BTreeMap::new();
            for key in file.report.diagnostics.iter().filter_map(|diagnostic| build_key(&file.source.text, diagnostic))
            {
                *counts.entry(key).or_default() += 1;
            }
            self.counts.insert(file.source.path.clone(), counts);
        }
        self.counts.retain(|_, counts| !counts.is_empty());
        let content = self.serialize().map_err(|error| ErrorCode::InvalidResponse.error(error.to_string()))?;
        let replacement = Replacement::new(&self.path, self.bytes.take(), content.into_bytes());
        let is_written = self.project.http.io.replace_file(replacement).await?;
        is_written
            .then_some(())
            .ok_or_else(|| ErrorCode::ConfigurationError.error("another process changed the baseline. Try again"))
    }

    fn serialize(&mut self) -> serde_json::Result<String> {
        let indented = serde_json::to_string_pretty(&self.counts)?.replace('\n', "\n  ");
        self.fields.insert("version".into(), to_raw_value(&VERSION)?);
        self.fields.insert("files".into(), RawValue::from_string(indented)?);
        Ok(serde_json::to_string_pretty(&self.fields)? + "\n")
    }

    /// Removes the recorded findings of `source` from `diagnostics`, and returns their number.
    pub fn subtract_findings(&mut self, source: &SourceCode, diagnostics: &mut Vec<Diagnostic>) -> usize {
        let Some(counts) = self.counts.get_mut(&source.path) else { return 0 };
        let mut consume_entry = |diagnostic: &mut Diagnostic| {
            let count = build_key(&source.text, diagnostic).and_then(|key| counts.get_mut(&key));
            count.filter(|count| **count > 0).map(|count| *count -= 1).is_some()
        };
        diagnostics.extract_if(.., &mut consume_entry).count()
    }
}
