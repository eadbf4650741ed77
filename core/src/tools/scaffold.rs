//! The `get_story_instructions` and `scaffold_story` tools.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use storybook_model::error::{ErrorCode, Result};
use storybook_model::{Prop, format_unquoted};
use storybook_syntax::value_kind::ValueKind;

use super::response::{ENTRY_BUDGET, SizeBudget, get_json_length};
use super::{Context, Tool};
use crate::features::memory::Pending;
use crate::features::scaffold::{Conventions, ScaffoldTarget, generate_story_file, infer_control, render_instructions};

#[derive(Deserialize, JsonSchema)]
pub struct GetStoryInstructions {}

impl Tool for GetStoryInstructions {
    const NAME: &str = "get_story_instructions";
    const DESCRIPTION: &str = "How to write a story for this Storybook, in Markdown.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        Ok(render_instructions(&Conventions::from_catalog(context.require_components()?, None).await?))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScaffoldStory {
    #[schemars(length(min = 1, max = 200))]
    component_name: String,
    /// The source code of the component's file. Save the file first, so that its imports are followed.
    #[schemars(length(min = 1, max = crate::tools::MAX_CODE_CHARS))]
    component_source: String,
    /// Default: the most common title prefix, followed by componentName.
    #[schemars(length(max = 500))]
    title: Option<String>,
    /// An existing component whose story conventions to copy.
    reference_component: Option<String>,
    /// The import specifier of the component in the story file. Default "./Name".
    #[schemars(length(max = 2000))]
    import_path: Option<String>,
    #[schemars(length(max = 10_000))]
    description: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct InferredArgType {
    name: String,
    control: Option<&'static str>,
    options: Option<Vec<String>>,
    action: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AppliedConventions {
    title_prefix: String,
    uses_autodocs: bool,
    decorators: Vec<String>,
    reference_story: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ScaffoldResponse {
    filename: String,
    content: String,
    inferred_arg_types: Vec<InferredArgType>,
    conventions: AppliedConventions,
    warnings: Vec<String>,
    remembered: bool,
}

fn infer_arg_type(prop: &Prop) -> Option<InferredArgType> {
    let kind = ValueKind::from_prop(prop);
    let options =
        (kind == ValueKind::Enum).then(|| prop.get_suggested_values().into_iter().map(format_unquoted).collect());
    let action = (kind == ValueKind::Function).then(|| prop.name.clone());
    (infer_control(prop).is_some() || action.is_some()).then(|| InferredArgType {
        name: prop.name.clone(),
        control: infer_control(prop),
        options,
        action,
    })
}

impl Tool for ScaffoldStory {
    const NAME: &str = "scaffold_story";
    const DESCRIPTION: &str = "Generate a story file for a new component, following this Storybook's conventions. Returns the content; no story file is written.";
    const READ_ONLY: bool = false;

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let name = &self.component_name;
        if name.contains('.') {
            return Err(ErrorCode::InvalidArguments.error("componentName must be an export's name, with no dot"));
        }
        let mut declaration = context.create_parser().parse_declaration(name, self.component_source.clone()).await?;
        let mut saved_specifier = None;
        if let Ok(catalog) = context.require_components()
            && let Some(saved) = catalog.load_saved_component(name, &self.component_source).await
        {
            (declaration, saved_specifier) = (saved.declaration, Some(saved.specifier));
        }
        let names = &declaration.component_names;
        if !names.is_empty() && !names.contains(name) && !declaration.is_default_export {
            let message = format!("componentSource exports no component {name}. It exports {}", names.join(", "));
            return Err(ErrorCode::InvalidArguments.error(message));
        }
        let get_non_blank = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let (conventions, load_warning) = match context.require_components() {
            Err(error) if error.code.is_outage() => (
                Conventions::build_fallback(),
                Some(format!("The story conventions are unknown, because {}.", error.message)),
            ),
            catalog => {
                (Conventions::from_catalog(catalog?, get_non_blank(self.reference_component).as_deref()).await?, None)
            }
        };
        let title = get_non_blank(self.title).unwrap_or_else(|| conventions.format_title(name));
        let (import_path, description) = (
            get_non_blank(self.import_path)
                .or(saved_specifier)
                .unwrap_or_else(|| conventions.get_component_specifier(name)),
            get_non_blank(self.description),
        );
        let target = ScaffoldTarget {
            name,
            title: &title,
            import_path: &import_path,
            description: description.as_deref(),
            declaration: &declaration,
        };
        let mut story_file = generate_story_file(&target, &conventions);
        let remaining_chars = ENTRY_BUDGET.checked_sub(get_json_length(&story_file.content));
        let remaining_chars = remaining_chars
            .ok_or_else(|| ErrorCode::InvalidArguments.error("the component has too many props for one story file"))?;
        let entry = Pending {
            name: name.clone(),
            import: target.format_import(),
            description: description.clone().unwrap_or_default(),
            origin: Self::NAME.into(),
            ..Pending::default()
        };
        let remember_result = context.store_pending(entry, &declaration).await;
        story_file.warnings.splice(
            ..0,
            load_warning.into_iter().chain(
                remember_result
                    .as_ref()
                    .err()
                    .map(|error| format!("The component was not remembered: {}.", error.message)),
            ),
        );
        Ok(ScaffoldResponse {
            filename: story_file.filename,
            content: story_file.content,
            inferred_arg_types: SizeBudget::new(remaining_chars)
                .take_entries(declaration.props.iter().flatten().filter_map(infer_arg_type)),
            conventions: AppliedConventions {
                uses_autodocs: conventions.tags.iter().any(|tag| tag == "autodocs"),
                decorators: conventions.get_decorators().map(str::to_owned).collect(),
                title_prefix: conventions.title_prefix,
                reference_story: conventions.reference.map(|entry| entry.id),
            },
            warnings: SizeBudget::new(4000).take_entries(story_file.warnings),
            remembered: matches!(remember_result, Ok(Some(_))),
        })
    }
}
