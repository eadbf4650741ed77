//! The lean `get_component` tool.

use futures::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_model::error::{Error, ErrorCode, Result};
use storybook_model::{LoadError, normalize_name};

use super::build_response;
use super::icons::render_icon_docs;
use crate::render::examples::add_enum_members;
use crate::render::reference::{Form, Reference, render_references};
use crate::tools::story_examples::StorySelector;
use crate::tools::{Context, Tool, truncate_text};

const MAX_RESPONSE_CHARS: usize = 24_000;
const MAX_NAMES: usize = 24;
const MAX_ERROR_CHARS: usize = 300;

#[derive(Deserialize, JsonSchema)]
pub struct GetComponent {
    name: Option<String>,
    names: Option<Vec<String>>,
}

impl Tool for GetComponent {
    const NAME: &str = "get_component";
    const DESCRIPTION: &str = "Components' imports, props and examples. Never guess a prop.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let names: indexmap::IndexSet<String> = self.name.into_iter().chain(self.names.into_iter().flatten()).collect();
        match names.len() {
            0 => Err(ErrorCode::InvalidArguments.error("name or names is required")),
            1 => render_one_component(context, &names[0]).await,
            2..=MAX_NAMES => render_components(context, &Vec::from_iter(names)).await,
            _ => Err(ErrorCode::InvalidArguments.error(format!("names must have at most {MAX_NAMES} items"))),
        }
    }
}

/// `request` is a name, or `"Name: Story"`.
async fn render_one_component(context: &Context, request: &str) -> Result<String> {
    let catalog = context.require_components()?;
    let is_title = catalog.list_entries_for(request).next().is_some();
    if let Some((name, story_name)) = request.rsplit_once(": ").filter(|_| !is_title) {
        return render_story(context, name, story_name).await;
    }
    let key = match catalog.resolve_component(request).await {
        Ok(key) => key,
        Err(error) => return render_icon_docs(context, request, &error).await.ok_or(error),
    };
    let reference = catalog.run_with_docs_prefetch(key, context.load_reference(key, request, Form::Full)).await?;
    let text = render_references(std::slice::from_ref(&reference), "", MAX_RESPONSE_CHARS, MAX_RESPONSE_CHARS);
    Ok(build_response([text], &reference.group.load_errors, "Pass a part's name."))
}

async fn render_story(context: &Context, name: &str, story_name: &str) -> Result<String> {
    let catalog = context.require_components()?;
    let group = add_enum_members(catalog.try_load_story_group(catalog.resolve_component(name).await?).await?);
    let story = group.stories.iter().find(|story| normalize_name(&story.name) == normalize_name(story_name));
    let story = story.ok_or_else(|| ErrorCode::NotFound.error(format!("{name} has no such story")))?;
    let import = catalog.resolve_import_statement(&group, &group.component).await;
    let selector = StorySelector { catalog, parser: context.create_parser(), group: &group, import: import.as_deref() };
    let example = selector.build_whole_example(story).await;
    Ok(build_response([example.render(group.framework)], &group.load_errors, ""))
}

/// A name that cannot be resolved gets a line with the reason. If none can be, the result is the first error.
async fn render_components(context: &Context, names: &[String]) -> Result<String> {
    let catalog = context.require_components()?;
    let load_reference = async |name: &String| {
        context.load_reference(catalog.resolve_component(name).await?, name, Form::Detailed).await
    };
    let (mut references, mut errors) = (Vec::<Reference>::new(), Vec::<(&String, Error)>::new());
    let mut icon_blocks = Vec::new();
    for (name, result) in names.iter().zip(join_all(names.iter().map(load_reference)).await) {
        match result {
            Ok(reference) if references.iter().any(|other| other.is_same_component(&reference)) => {}
            Ok(reference) => references.push(reference),
            Err(error) => match render_icon_docs(context, name, &error).await {
                Some(block) => icon_blocks.push(block),
                None => errors.push((name, error)),
            },
        }
    }
    if let Some((_, error)) = errors.first().filter(|_| references.is_empty() && icon_blocks.is_empty()) {
        return Err(error.clone());
    }
    let error_lines = errors.iter().map(|(name, error)| truncate_text(&format!("{name}: {error}"), MAX_ERROR_CHARS));
    let error_lines = error_lines.chain(icon_blocks).collect::<Vec<_>>().join("\n");
    let load_errors: Vec<LoadError> =
        references.iter().flat_map(|reference| reference.group.load_errors.clone()).collect();
    let max_chars = MAX_RESPONSE_CHARS.saturating_sub(error_lines.len() + 2);
    let text = render_references(&references, "", max_chars, max_chars);
    Ok(build_response([error_lines, text], &load_errors, "Pass fewer names."))
}
