//! The `check_code` tool.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_lint::{Report, apply_safe_fixes, group_unchecked};
use storybook_model::LoadError;
use storybook_model::error::Result;
use storybook_syntax::{LineIndex, format_code_block};

use super::build_response;
use crate::check::{Scope, SourceCode};
use crate::tools::{Context, Tool};

#[derive(Deserialize, JsonSchema)]
pub struct CheckCode {
    filename: String,
    #[schemars(length(max = crate::tools::MAX_CODE_CHARS))]
    code: String,
    fix: Option<bool>,
}

fn format_report(code: &str, report: &Report, load_errors: &[LoadError]) -> String {
    let lines = LineIndex::new(code);
    let findings = report.diagnostics.iter().map(|diagnostic| {
        let (position, severity) = (lines.get_position_at(diagnostic.range.start), diagnostic.severity.as_str());
        format!(
            "- {}:{} {severity} {}: {}",
            position.line,
            position.column,
            diagnostic.rule.name(),
            diagnostic.format_message()
        )
    });
    let findings = findings.collect::<Vec<_>>().join("\n");
    let unchecked: Vec<String> =
        group_unchecked(&report.unchecked).into_iter().map(|group| group.message + ".").collect();
    let is_complete = unchecked.is_empty() && load_errors.is_empty();
    let summary_line = match findings.is_empty() {
        false => findings,
        true if is_complete => "No findings.".to_owned(),
        true => "The check is incomplete. What was checked has no errors or warnings.".to_owned(),
    };
    // The unchecked counts come first, since a long list of findings is truncated.
    build_response([unchecked.join("\n"), summary_line], load_errors, "Fix these and check again.")
}

impl Tool for CheckCode {
    const NAME: &str = "check_code";
    const DESCRIPTION: &str = "Check the JSX, template or CSS that you wrote. fix also returns it with safe fixes.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let scope = if self.fix == Some(true) { Scope::AllRulesAndFixes } else { Scope::AllRules };
        let pipeline = context.create_default_pipeline(context.load_application().await?, scope).await?;
        let mut source = SourceCode::new(&self.filename, Arc::new(self.code));
        let report = pipeline.check_file(&source).await?;
        let Some(fixed) = apply_safe_fixes(&source.text, &report.diagnostics).filter(|_| self.fix == Some(true)) else {
            return Ok(format_report(&source.text, &report, &pipeline.get_load_errors()));
        };
        source.text = Arc::new(fixed.code);
        let findings = format_report(&source.text, &pipeline.check_file(&source).await?, &pipeline.get_load_errors());
        // The code is exempt from the size limit, since truncated code would be taken for the whole file.
        Ok(format!("{findings}\n\nThe code with its safe fixes:\n{}", format_code_block(&source.text, "")))
    }
}
