//! The `validate_usage` and `find_token_drift` tools.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_lint::{
    DEFAULT_REM_PIXELS, Diagnostic, Drift, DriftOptions, FileAnalysis, Language, Rule, Severity, UncheckedGroup,
    UncheckedReason, group_unchecked,
};
use storybook_model::error::{ErrorCode, Result};
use storybook_model::{Category, Framework};
use storybook_syntax::{LineIndex, to_invalid_code_error};

use super::response::{ENTRY_BUDGET, ResponseFooter, SizeBudget, truncate_text};
use super::{Context, Tool};
use crate::check::{Scope, SourceCode};

const MAX_NAMES_CHARS: usize = 2000;

const MAX_UNCHECKED_CHARS: usize = 3000;
/// The path from which the imports of unnamed code are resolved.
const SNIPPET_PATH: &str = "snippet.tsx";
const VALIDATED_RULES: [Rule; 5] =
    [Rule::UnknownComponent, Rule::UnknownProp, Rule::InvalidValue, Rule::MissingRequiredProp, Rule::WrongImport];

fn format_truncation_note(listed_count: usize, total_count: usize) -> Option<String> {
    (listed_count < total_count)
        .then(|| format!("{} more are not shown. Fix these and check again.", total_count - listed_count))
}

/// For a design system of another framework, code that is not a valid script is a template. `analysis` is that of `code`
/// as a script. Returns `None` if it stands.
pub async fn find_template_language(
    context: &Context,
    code: &str,
    analysis: &FileAnalysis,
) -> Result<Option<Language>> {
    if analysis.syntax_error.is_none() && !code.trim_start().starts_with(['<', '{']) {
        return Ok(None);
    }
    let source_infos = context.require_components()?.get_source_infos().await;
    let has_react = source_infos.iter().any(|source_info| source_info.framework == Framework::React);
    Ok(source_infos.iter().find_map(|source_info| match source_info.framework {
        Framework::React => None,
        _ if has_react && analysis.syntax_error.is_none() => None,
        Framework::Vue => Some(Language::Vue),
        Framework::Svelte => Some(Language::Svelte),
        Framework::Angular => Some(Language::Html),
        Framework::WebComponents | Framework::Html => analysis.syntax_error.is_some().then_some(Language::Markup),
    }))
}

/// Analyzes `source`. A syntax error is an error of the call.
async fn analyze_valid_code(context: &Context, source: &SourceCode) -> Result<FileAnalysis> {
    let parser = context.create_parser();
    let analysis = parser.analyze(&source.text, source.language).await?;
    if source.language == Language::Elements
        && let Some(language) = find_template_language(context, &source.text, &analysis).await?
    {
        return parser.analyze(&source.text, language).await;
    }
    match &analysis.syntax_error {
        Some(error) => Err(to_invalid_code_error(&source.text, error)),
        None => Ok(analysis),
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ValidateUsage {
    /// JSX, or a Vue, Svelte, Astro, Angular, Lit or HTML template: a whole file, or loose elements.
    #[schemars(length(min = 1, max = crate::tools::MAX_CODE_CHARS))]
    code: String,
    /// The design system's import source in this code, if the response's note says that it is not known.
    package: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Issue {
    component: String,
    line: usize,
    kind: Rule,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<String>,
    severity: Severity,
}

#[derive(Serialize, JsonSchema)]
struct Validation {
    /// `null` if there are no issues and the props of design system elements could not be checked.
    valid: Option<bool>,
    issues: Vec<Issue>,
    unvalidated: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unchecked: Vec<UncheckedGroup>,
    #[serde(flatten)]
    footer: ResponseFooter,
}

impl Tool for ValidateUsage {
    const NAME: &str = "validate_usage";
    const DESCRIPTION: &str = "Check JSX or a template against the real components: unknown components and props, illegal values, missing required props. \
        Call this on the code that you write. Tags under `unvalidated` were not checked.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let catalog = context.require_components()?;
        let source =
            SourceCode { path: SNIPPET_PATH.to_owned(), language: Language::Elements, text: Arc::new(self.code) };
        let analysis = analyze_valid_code(context, &source).await?;
        // Finding the import sources of a build reads its docs pages, which code without imports does not need.
        let mut packages = if analysis.script.imports.is_empty() {
            Vec::new()
        } else {
            catalog.load_package_specifiers().await.to_vec()
        };
        packages.extend(self.package);
        let (pipeline, memory_error) =
            context.create_pipeline(context.load_application().await?, Scope::Elements, packages).await?;
        let has_template =
            analysis.script.elements.iter().any(|element| element.dialect.is_some() || element.name.contains('-'));
        let mut report = pipeline.check_analysis(&source, analysis).await?;
        report.diagnostics.retain(|diagnostic| VALIDATED_RULES.contains(&diagnostic.rule));
        let (issue_count, lines) = (report.diagnostics.len(), LineIndex::new(&source.text));
        let to_issue = |Diagnostic { rule, severity, range, message, suggestion, tag, .. }| Issue {
            component: tag,
            line: lines.get_line_at(range.start),
            kind: rule,
            message,
            suggestion,
            severity,
        };
        let issues = SizeBudget::new(ENTRY_BUDGET - MAX_UNCHECKED_CHARS)
            .take_entries(std::mem::take(&mut report.diagnostics).into_iter().map(to_issue));
        let foreign_specifiers = report.foreign_specifiers.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        let foreign_note = (!foreign_specifiers.is_empty()).then(|| {
            format!(
                "Tags from {} were not checked. If that is the design system, pass it as `package`.",
                truncate_text(&foreign_specifiers, 300)
            )
        });
        let footer = ResponseFooter::default()
            .with_note(foreign_note)
            .with_note(format_truncation_note(issues.len(), issue_count))
            .with_load_errors(memory_error.iter().chain(&pipeline.get_load_errors()));
        let is_undecided = report.unchecked.iter().any(|unchecked| match unchecked.reason {
            UncheckedReason::Template
            | UncheckedReason::OtherFramework
            | UncheckedReason::NoComponents
            | UncheckedReason::IndirectUse => true,
            UncheckedReason::UnknownTag | UncheckedReason::UnknownProps => has_template,
            _ => false,
        });
        Ok(Validation {
            valid: (issue_count > 0 || !is_undecided).then_some(issue_count == 0),
            issues,
            unvalidated: SizeBudget::new(MAX_NAMES_CHARS)
                .take_entries(report.unchecked_tags().map(str::to_owned).collect::<IndexSet<_>>()),
            unchecked: SizeBudget::new(MAX_UNCHECKED_CHARS).take_entries(group_unchecked(&report.unchecked)),
            footer,
        })
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum DriftCategory {
    Colors,
    Spacing,
    Typography,
    Shadows,
    Radius,
}

const DRIFT_CATEGORIES: [Category; 5] =
    [Category::Colors, Category::Spacing, Category::Typography, Category::Shadows, Category::Radius];

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FindTokenDrift {
    /// CSS, SCSS, JSX, TSX, Vue or Svelte.
    #[schemars(length(min = 1, max = crate::tools::MAX_CODE_CHARS))]
    code: String,
    /// Only its extension is used, to tell the language. No file is read.
    filename: Option<String>,
    categories: Option<Vec<DriftCategory>>,
    /// Also report near misses: ΔE for colors, pixels for lengths. Default 0.
    #[schemars(range(min = 0))]
    tolerance: Option<f32>,
    /// Pixels in a rem. Default 16.
    #[schemars(range(min = 1))]
    rem_base: Option<f32>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DriftSummary {
    exact: usize,
    near: usize,
    by_category: BTreeMap<Category, usize>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DriftReport {
    findings: Vec<Drift>,
    summary: DriftSummary,
    tokens_considered: usize,
    #[serde(flatten)]
    footer: ResponseFooter,
}

impl Tool for FindTokenDrift {
    const NAME: &str = "find_token_drift";
    const DESCRIPTION: &str = "Find hard-coded colors, lengths, radii, fonts and shadows for which there is a token, with the replacement. \
        Call this on the styles that you write.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let token_set = context.require_components()?.load_tokens().await;
        if let Some(load_error) = token_set.load_errors.first().filter(|_| token_set.tokens.is_empty()) {
            return Err(ErrorCode::UpstreamError
                .error(format!("there are no tokens to compare with. Could not read {load_error}")));
        }
        let requested = self.categories.filter(|requested| !requested.is_empty());
        let options = DriftOptions {
            categories: requested.map_or(DRIFT_CATEGORIES.to_vec(), |requested| {
                requested.iter().map(|&category| DRIFT_CATEGORIES[category as usize]).collect()
            }),
            tolerance: self.tolerance.unwrap_or(0.0),
            rem_base: self.rem_base.unwrap_or(DEFAULT_REM_PIXELS),
        };
        let (tokens, source) =
            (token_set.clone(), SourceCode::new(&self.filename.unwrap_or_default(), Arc::new(self.code)));
        let analysis = analyze_valid_code(context, &source).await?;
        let find_drift = move || storybook_lint::find_drift(&source.text, &analysis, tokens, &options);
        let (mut drifts, tokens_considered) = context.http.io.run_job(find_drift).await?;
        let is_enabled = context.load_application().await?.config.rule_settings.is_enabled(Rule::HardcodedValue);
        drifts.retain(|_| is_enabled);
        let disabled_note =
            (!is_enabled).then_some("Nothing was checked, because mcp-storybook.json turns hardcoded_value off.");
        let mut summary = DriftSummary::default();
        for drift in &drifts {
            *(if drift.is_exact() { &mut summary.exact } else { &mut summary.near }) += 1;
            *summary.by_category.entry(drift.category).or_default() += 1;
        }
        let findings = SizeBudget::new(ENTRY_BUDGET).take_entries(drifts);
        let footer = ResponseFooter::default()
            .with_note(disabled_note)
            .with_note(format_truncation_note(findings.len(), summary.exact + summary.near))
            .with_load_errors(&token_set.load_errors);
        Ok(DriftReport { findings, summary, tokens_considered, footer })
    }
}
