//! Findings for the panel's editor, and for a story's current args.

use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use storybook_interpreter::is_marker;
use storybook_io::boxed;
use storybook_lint::{Diagnostic, FileAnalysis, Language, Report, Rule, Severity, group_unchecked};
use storybook_model::error::{ErrorCode, Result};
use storybook_model::{Args, Component, Framework, Literal, Story, StoryGroup, is_component_name};
use storybook_syntax::LineIndex;

use super::load_story_group;
use crate::check::{Application, Config, Pipeline, Scope, SourceCode};
use crate::render::examples::build_example;
use crate::tools::{Context, find_template_language};

const MAX_FINDINGS: usize = 500;
const MAX_LOAD_ERRORS: usize = 3;

/// In UTF-16 code units, as the editor counts.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Span {
    from: usize,
    to: usize,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct EditorEdit {
    span: Span,
    insert: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EditorFix {
    /// The new name or value, without the code that `edit` preserves. Empty for a removal.
    replacement: String,
    edit: EditorEdit,
    /// Precedes `edit` in the code.
    import_edit: Option<EditorEdit>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PanelDiagnostic {
    rule: Rule,
    severity: Severity,
    message: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct EditorFinding {
    diagnostic: PanelDiagnostic,
    span: Span,
    line: usize,
    fixes: Vec<EditorFix>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CodeReport {
    findings: Vec<EditorFinding>,
    /// Includes the findings that are not listed.
    total: usize,
    /// One sentence for each reason why something was not checked.
    unchecked: Vec<String>,
    is_stylesheet: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ArgsReport {
    diagnostics: Vec<PanelDiagnostic>,
    unchecked: Vec<String>,
}

impl From<&Diagnostic> for PanelDiagnostic {
    fn from(diagnostic: &Diagnostic) -> Self {
        Self { rule: diagnostic.rule, severity: diagnostic.severity, message: diagnostic.format_message() }
    }
}

/// `config` is the text of mcp-storybook.json. A browser cannot read the file itself.
#[boxed]
async fn create_pipeline(context: &Context, config: Option<&str>) -> Result<Pipeline> {
    let config = config.map(Config::parse_levels).transpose()?.unwrap_or_default();
    context.create_default_pipeline(Application::from_config(config), Scope::AllRules).await
}

fn describe_unchecked(report: &Report) -> impl Iterator<Item = String> {
    group_unchecked(&report.unchecked).into_iter().map(|group| group.message)
}

/// Maps byte offsets to UTF-16 offsets.
struct Utf16Offsets(Vec<usize>);

impl Utf16Offsets {
    fn new(code: &str) -> Self {
        let (mut offsets, mut length) = (Vec::with_capacity(code.len() + 1), 0);
        for character in code.chars() {
            offsets.extend(std::iter::repeat_n(length, character.len_utf8()));
            length += character.len_utf16();
        }
        offsets.push(length);
        Self(offsets)
    }

    fn to_span(&self, range: &Range<usize>) -> Span {
        let convert = |offset: usize| self.0.get(offset).or(self.0.last()).copied().unwrap_or_default();
        Span { from: convert(range.start), to: convert(range.end) }
    }

    fn to_edit(&self, edit: &storybook_lint::Edit) -> EditorEdit {
        EditorEdit { span: self.to_span(&edit.range), insert: edit.text.clone() }
    }
}

/// Detects the language of `source`, which can be the design system's template language.
async fn analyze_source(context: &Context, source: &SourceCode) -> Result<FileAnalysis> {
    let parser = context.create_parser();
    let analysis = parser.analyze(&source.text, source.language).await?;
    match find_template_language(context, &source.text, &analysis).await? {
        Some(language) if !analysis.is_stylesheet => parser.analyze(&source.text, language).await,
        _ => Ok(analysis),
    }
}

pub async fn check_code(context: &Context, code: String, config: Option<&str>) -> Result<CodeReport> {
    let (pipeline, source) = (create_pipeline(context, config).await?, SourceCode::new("the code", Arc::new(code)));
    let analysis = analyze_source(context, &source).await?;
    let is_stylesheet = analysis.is_stylesheet;
    let report = pipeline.check_analysis(&source, analysis).await?;
    let (offsets, lines) = (Utf16Offsets::new(&source.text), LineIndex::new(&source.text));
    let to_fix = |fix: &storybook_lint::Fix| EditorFix {
        replacement: fix.edit.text.trim().to_owned(),
        edit: offsets.to_edit(&fix.merge_edits(&source.text)),
        import_edit: fix.import_edit.as_ref().map(|edit| offsets.to_edit(edit)),
    };
    let to_finding = |diagnostic: &Diagnostic| EditorFinding {
        diagnostic: diagnostic.into(),
        span: offsets.to_span(&diagnostic.range),
        line: lines.get_line_at(diagnostic.range.start),
        fixes: diagnostic.fixes.iter().map(to_fix).collect(),
    };
    let load_errors =
        pipeline.get_load_errors().into_iter().take(MAX_LOAD_ERRORS).map(|error| format!("Could not read {error}"));
    Ok(CodeReport {
        findings: report.diagnostics.iter().take(MAX_FINDINGS).map(to_finding).collect(),
        total: report.diagnostics.len(),
        unchecked: describe_unchecked(&report).chain(load_errors).collect(),
        is_stylesheet,
    })
}

/// The tag and component that receive the args of `story`. A render function may render any component of the group.
fn find_args_receiver<'a>(group: &'a StoryGroup, story: &Story) -> Option<(&'a str, &'a Component)> {
    let story_tags: Vec<&str> = story.list_tag_names().collect();
    let components = std::iter::once(&group.component).chain(group.component.parts.iter().filter(|_| story.has_render));
    let mut rendered = components
        .filter_map(|component| Some((component.export_name.as_deref()?, component)))
        .filter(|(tag, _)| is_component_name(tag) && (!story.has_render || story_tags.contains(tag)));
    let first = rendered.next()?;
    // If the other rendered components are parts of the first, the first receives the args.
    let is_part_of_first = |(tag, _): (&str, _)| tag.strip_prefix(first.0).is_some_and(|rest| rest.starts_with('.'));
    rendered.all(is_part_of_first).then_some(first)
}

/// The JSX element that `args` produce. `None` if the component that receives them is not known.
fn format_jsx_element(group: &StoryGroup, story: &Story, args: &Args) -> Option<String> {
    let (tag, component) = find_args_receiver(group, story)?;
    // Functions and elements are not sent to Storybook's manager.
    let unsent_args = story.args.iter().filter(|(name, value)| is_marker(value) && !args.contains_key(*name));
    let attributes = args.iter().chain(unsent_args).filter_map(|(name, value)| {
        let prop = component.find_prop(name);
        let is_attribute_name =
            name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '-');
        let is_literal = !value.is_object() && !value.is_array() && prop.is_none_or(|prop| !prop.has_mapping);
        // An enum member arrives as its value.
        let mut literals =
            prop.and_then(|prop| prop.r#type.as_ref()).into_iter().flat_map(|prop_type| &prop_type.literals);
        let code = literals.find(|literal| literal.value == *value).map_or(value.to_string(), Literal::to_code);
        (is_attribute_name && prop.is_none_or(|prop| prop.kind.is_none()))
            .then(|| if is_literal { format!(" {name}={{{code}}}") } else { format!(" {name}={{value}}") })
    });
    Some(format!("<{tag}{} />", attributes.collect::<String>()))
}

/// Like `format_jsx_element`, in the template language of `group`.
fn format_template_element(group: &StoryGroup, story: &Story, args: &Args) -> Option<String> {
    group.component.export_name.as_ref()?;
    let unsent_args = story.args.iter().filter(|(name, value)| is_marker(value) && !args.contains_key(*name));
    let to_checked_arg = |(name, value): (&String, &Json)| {
        let is_literal = !value.is_object() && !value.is_array();
        (name.clone(), if is_literal { value.clone() } else { json!({ "$": "unknown" }) })
    };
    let args = args.iter().chain(unsent_args).map(to_checked_arg).collect();
    Some(build_example(group, &Story { args, ..Story::default() }, false).code)
}

/// Checks `args` as the element that they produce.
pub async fn check_args(context: &Context, story_id: &str, args: &Args, config: Option<&str>) -> Result<ArgsReport> {
    let group = load_story_group(context, story_id).await?;
    let format_element = if group.framework == Framework::React { format_jsx_element } else { format_template_element };
    let story = group.stories.iter().find(|story| story.id == story_id);
    let (story, code) = story
        .and_then(|story| Some((story, format_element(&group, story, args)?)))
        .ok_or_else(|| ErrorCode::NotFound.error("the component that receives them is not known"))?;
    let source = SourceCode { path: "args.tsx".into(), language: Language::Elements, text: Arc::new(code) };
    let analysis = analyze_source(context, &source).await?;
    let report = create_pipeline(context, config).await?.check_analysis(&source, analysis).await?;
    // A render function may supply a prop, or use an arg for something else.
    let applies_to_args = |diagnostic: &&Diagnostic| match diagnostic.rule {
        // The content of a Svelte story is its `children`, and is not an arg.
        Rule::MissingRequiredProp if group.framework == Framework::Svelte && diagnostic.prop == "children" => false,
        Rule::MissingRequiredProp | Rule::UnknownProp => !story.has_render && !story.args.contains_key("$"),
        rule => matches!(rule, Rule::InvalidValue | Rule::DeprecatedProp),
    };
    Ok(ArgsReport {
        diagnostics: report.diagnostics.iter().filter(applies_to_args).map(Into::into).collect(),
        unchecked: describe_unchecked(&report).collect(),
    })
}
