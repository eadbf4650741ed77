//! The `get_component_usage` tool: example code generated from a component's stories.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use storybook_catalog::Catalog;
use storybook_model::error::{ErrorCode, Result};
use storybook_model::{Args, Framework, Story, StoryGroup, normalize_name};

use super::config::truncate_args;
use super::response::{ResponseFooter, SizeBudget, truncate_encoded};
use super::story_examples::StorySelector;
use super::usage_context::UsageContext;
use super::{Context, Tool};
use crate::features::template_examples::build_template_file;
use crate::render::examples::{
    TemplateExample, build_example, build_full_example, build_standalone_example, collect_capitalized_names,
};

const MAX_CODE_CHARS: usize = 5000;
const MAX_ARGS_CHARS: usize = 5000;
const MAX_VARIANTS_CHARS: usize = 16_000;
const NO_STORIES_NOTE: &str =
    "The component has no stories, so the example has no props. get_component_config lists the required props.";
const UNKNOWN_IMPORT: &str = "// Import unknown: this Storybook does not state it. Copy it from code in your project.";

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Tsx,
    Jsx,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetComponentUsage {
    #[schemars(length(min = 1))]
    component_name: String,
    /// The name or id of the story to use as the primary example.
    variant: Option<String>,
    format: Option<Format>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Variant {
    name: String,
    story_id: String,
    args: Args,
    code: String,
    note: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Usage {
    component: String,
    import_hint: String,
    primary: Variant,
    full_example: String,
    variants: Vec<Variant>,
    format: Format,
    framework: Framework,
    #[serde(flatten)]
    footer: ResponseFooter,
}

/// Selects the story named `variant`, or else `Default`, `Primary` or the first story.
fn select_story<'a>(group: &'a StoryGroup, variant: Option<&str>) -> Result<&'a Story> {
    let has_name = |story: &Story, name: &str| story.id == name || normalize_name(&story.name) == normalize_name(name);
    let find_example = |name: &str| group.list_example_stories().find(|story| has_name(story, name));
    let selected = match variant {
        Some(name) => group.stories.iter().find(|story| has_name(story, name)),
        None => find_example("Default").or_else(|| find_example("Primary")).or(group.list_example_stories().next()),
    };
    selected.ok_or_else(|| {
        let names = group.list_example_stories().map(|story| story.name.as_str()).collect::<Vec<_>>().join(", ");
        ErrorCode::NotFound.error(match variant.filter(|_| !names.is_empty()) {
            Some(name) => format!("{} has no variant \"{name}\". Available variants: {names}", group.title),
            None => format!(
                "{} has no stories. Read it with get_component, or its props with get_component_config",
                group.title
            ),
        })
    })
}

/// Returns `component_import` and an import for each other component in `code`. Unresolved names go into a comment.
async fn build_imports(
    catalog: &Catalog,
    group: &StoryGroup,
    component_import: Option<&str>,
    code: &str,
) -> Option<String> {
    let mut lines: Vec<String> = component_import.map(str::to_owned).into_iter().collect();
    let mut unresolved_names = Vec::new();
    let component_root = group.display_name().split('.').next().filter(|_| component_import.is_some());
    for name in collect_capitalized_names(code).into_iter().filter(|name| Some(name.as_str()) != component_root) {
        match catalog.resolve_import_for_tag(&name).await {
            Some(line) => lines.push(line),
            None => unresolved_names.push(name),
        }
    }
    lines.extend(
        (!unresolved_names.is_empty()).then(|| format!("// Import unknown for: {}", unresolved_names.join(", "))),
    );
    (!lines.is_empty()).then(|| lines.join("\n"))
}

impl Tool for GetComponentUsage {
    const NAME: &str = "get_component_usage";
    const DESCRIPTION: &str =
        "Example code for a component, from its stories and in its framework's syntax, with its import line.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let catalog = context.require_components()?;
        let requested = catalog.load_component(&self.component_name).await?;
        // The stories of a parent also show how its parts are used.
        let group = if requested.group.stories.is_empty() { requested.to_group() } else { requested.group.clone() };
        let (import, requested_import) = futures::join!(
            catalog.resolve_import_statement(&group, &group.component),
            catalog.resolve_import_statement(&group, requested.get_component())
        );
        // A component without stories is rendered from a placeholder story with no args.
        let placeholder_story = Story { name: "Without a story".into(), ..Story::default() };
        let uses_placeholder = group.list_example_stories().next().is_none()
            && self.variant.is_none()
            && group.component.export_name.is_some();
        let mut primary =
            if uses_placeholder { &placeholder_story } else { select_story(&group, self.variant.as_deref())? };
        let (format, mut checked_example) = (self.format.unwrap_or_default(), None);
        if !uses_placeholder {
            let selector =
                StorySelector { catalog, parser: context.create_parser(), group: &group, import: import.as_deref() };
            if self.variant.is_none() {
                primary = selector.replace_incomplete_story(primary).await;
            }
            if format == Format::Tsx && group.framework == Framework::React {
                checked_example = Some(selector.build_whole_example(primary).await);
            }
        }
        let build_example = |story: &Story| build_example(&group, story, format == Format::Tsx);
        let build_variant = |story: &Story| {
            let example = build_example(story);
            let (args, code) =
                (truncate_args(&story.args, MAX_ARGS_CHARS), truncate_encoded(&example.code, MAX_CODE_CHARS));
            Variant { name: story.name.clone(), story_id: story.id.clone(), args, code, note: example.note }
        };
        let primary_example = build_example(primary);
        let example_note = checked_example.as_ref().and_then(|example| example.note.clone());
        let example_note = example_note.filter(|note| Some(note.as_str()) != primary_example.note);
        let standalone_code = checked_example.map(|example| example.code);
        let full_code = match standalone_code
            .or_else(|| build_standalone_example(&group, primary, import.as_deref(), &primary_example))
        {
            Some(full_code) => full_code,
            None if group.framework != Framework::React => {
                build_template_file(catalog, &group, primary, &TemplateExample::new(&group, primary)).await
            }
            None => build_full_example(
                build_imports(catalog, &group, import.as_deref(), &primary_example.code).await.as_deref(),
                &primary_example,
            ),
        };
        let variants =
            SizeBudget::new(MAX_VARIANTS_CHARS).take_entries(group.list_example_stories().map(build_variant));
        let omitted_count = group.list_example_stories().count() - variants.len();
        let note = (omitted_count > 0)
            .then(|| format!("{omitted_count} more variants. get_component lists them; pass one as variant."));
        let UsageContext { example, mut notes, .. } = context.load_usage_context(&group, &group.component).await;
        let (mut primary, mut full_code) = (build_variant(primary), full_code);
        match example {
            Some(example) => {
                (primary.name, primary.code) = (format!("From {}", example.source_label), example.code);
                full_code = if format == Format::Tsx { example.typed_file } else { example.untyped_file };
            }
            None => notes.extend(uses_placeholder.then(|| NO_STORIES_NOTE.into())),
        }
        notes.extend(example_note.into_iter().chain(note));
        Ok(Usage {
            component: requested.get_component().export_name.as_deref().unwrap_or(group.display_name()).to_owned(),
            full_example: truncate_encoded(&full_code, 2 * MAX_CODE_CHARS),
            import_hint: requested_import.or(import).unwrap_or_else(|| UNKNOWN_IMPORT.into()),
            primary,
            variants,
            format,
            framework: group.framework,
            footer: ResponseFooter::default()
                .with_note((!notes.is_empty()).then(|| notes.join(" ")))
                .with_load_errors(&group.load_errors),
        })
    }
}
