//! Handles requests from the Storybook panel, which only renders the responses.

mod check;
mod connect;
mod gaps;
mod overview;
mod tokens;

use std::sync::{Arc, Mutex};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use storybook_io::lock_ignoring_poison;
use storybook_model::error::{ErrorCode, Result};
use storybook_model::{Args, Framework, StoryGroup};
use storybook_settings::ToolSet;

use self::check::{ArgsReport, CodeReport};
use self::connect::ClientSetup;
use self::gaps::Gap;
use self::overview::OverviewRow;
use self::tokens::Samples;
use crate::engine::{Engine, Generation};
use crate::render::examples::{build_example, build_full_example, build_standalone_example};
use crate::tools::{Context, MAX_CODE_CHARS, serialize_response};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum PanelRequest {
    /// This and `Overview` revalidate the catalog. The others are sent on every keystroke.
    Story {
        id: String,
    },
    Check {
        code: String,
        /// The text of mcp-storybook.json.
        config: Option<String>,
    },
    Args {
        id: String,
        args: Args,
        config: Option<String>,
    },
    Tokens {
        query: String,
    },
    /// If `name` is empty, uses the first component that `code` exports.
    Scaffold {
        code: String,
        name: String,
    },
    Connect {
        url: String,
    },
    Overview,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum PanelResponse {
    Story { name: String, responses: Vec<ToolResponse>, gaps: Vec<Gap>, example: String },
    Check(CodeReport),
    Args(ArgsReport),
    Tokens(Samples),
    Scaffold(Scaffold),
    Connect { setups: Vec<ClientSetup> },
    Overview { rows: Vec<OverviewRow> },
}

/// One tool's response, as an agent receives it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ToolResponse {
    tool: String,
    set: String,
    text: String,
    characters: usize,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Scaffold {
    filename: String,
    content: String,
    warnings: Vec<String>,
}

#[derive(Default)]
pub struct Panel {
    /// The generation that the panel uses until the next `Story` request.
    pinned_generation: Mutex<Option<Generation>>,
}

async fn load_story_group(context: &Context, id: &str) -> Result<Arc<StoryGroup>> {
    let catalog = context.require_components()?;
    catalog.try_load_story_group(&catalog.get_key(&catalog.resolve_entry(id).await?.title)).await
}

async fn call_tool(
    context: &Context,
    set: ToolSet,
    tool: &str,
    arguments: serde_json::Value,
) -> Result<serde_json::Value> {
    let spec = crate::tools::find_tool(set, tool);
    (spec.ok_or_else(|| ErrorCode::NotFound.error(format!("unknown tool {tool}")))?.run)(context, &arguments).await
}

async fn load_tool_response(context: &Context, set: ToolSet, title: &str) -> Result<ToolResponse> {
    let (tool, argument) = match set {
        ToolSet::Lean => ("get_component", "name"),
        ToolSet::Full => ("get_component_config", "component"),
    };
    let text = serialize_response(call_tool(context, set, tool, json!({ argument: title })).await?, None);
    Ok(ToolResponse {
        tool: tool.into(),
        set: format!("{set:?}").to_lowercase(),
        characters: text.chars().count(),
        text,
    })
}

/// The markup of the story `id`, in the template language of `group`.
fn find_template_example(group: &StoryGroup, id: &str) -> Option<String> {
    group.stories.iter().find(|story| story.id == id).map(|story| build_example(group, story, true).code)
}

async fn describe_story(context: &Context, id: &str) -> Result<PanelResponse> {
    let (catalog, group, mut tool_responses) =
        (context.require_components()?, load_story_group(context, id).await?, Vec::new());
    for set in [ToolSet::Lean, ToolSet::Full] {
        tool_responses.push(load_tool_response(context, set, &group.title).await?);
    }
    let import = catalog.resolve_import_statement(&group, &group.component).await;
    let example =
        group.stories.iter().find(|story| story.id == id && group.framework == Framework::React).map(|story| {
            let example = build_example(&group, story, true);
            build_standalone_example(&group, story, import.as_deref(), &example)
                .unwrap_or_else(|| build_full_example(import.as_deref(), &example))
        });
    let gaps = gaps::collect_gaps(&group, import.is_some());
    Ok(PanelResponse::Story {
        name: group.display_name().to_owned(),
        responses: tool_responses,
        gaps,
        example: example.or_else(|| find_template_example(&group, id)).unwrap_or_default(),
    })
}

async fn scaffold_story(context: &Context, code: String, name: String) -> Result<PanelResponse> {
    let name = match name.trim() {
        "" => {
            let declared = context.create_parser().parse_declaration("Component", code.clone()).await?;
            declared.component_names.into_iter().find(|name| storybook_model::is_component_name(name)).ok_or_else(
                || {
                    ErrorCode::InvalidArguments
                        .error("this code exports no component by name. Enter the component's name")
                },
            )?
        }
        name => name.to_owned(),
    };
    let arguments = json!({ "componentName": name, "componentSource": code });
    let output = serde_json::from_value(call_tool(context, ToolSet::Full, "scaffold_story", arguments).await?);
    Ok(PanelResponse::Scaffold(output.map_err(|error| ErrorCode::InvalidResponse.error(error.to_string()))?))
}

impl Panel {
    async fn build_context(&self, engine: &Engine, should_refresh: bool) -> Context {
        let pinned = lock_ignoring_poison(&self.pinned_generation).clone().filter(|_| !should_refresh);
        let pin = |generation: &Generation| *lock_ignoring_poison(&self.pinned_generation) = Some(generation.clone());
        engine.build_context(match pinned {
            Some(generation) => Ok(generation),
            None => engine.catalog_cache.get_current().await.inspect(pin),
        })
    }

    pub async fn handle_request(&self, engine: &Engine, request: PanelRequest) -> Result<PanelResponse> {
        if let PanelRequest::Check { code, .. } | PanelRequest::Scaffold { code, .. } = &request
            && code.chars().count() > MAX_CODE_CHARS
        {
            return Err(
                ErrorCode::InvalidArguments.error(format!("the code is longer than {MAX_CODE_CHARS} characters"))
            );
        }
        let context =
            self.build_context(engine, matches!(request, PanelRequest::Story { .. } | PanelRequest::Overview));
        match request {
            PanelRequest::Story { id } => describe_story(&context.await, &id).await,
            PanelRequest::Check { code, config } => {
                check::check_code(&context.await, code, config.as_deref()).await.map(PanelResponse::Check)
            }
            PanelRequest::Args { id, args, config } => {
                check::check_args(&context.await, &id, &args, config.as_deref()).await.map(PanelResponse::Args)
            }
            PanelRequest::Tokens { query } => {
                tokens::search_tokens(&context.await, query.trim()).await.map(PanelResponse::Tokens)
            }
            PanelRequest::Scaffold { code, name } => scaffold_story(&context.await, code, name).await,
            PanelRequest::Overview => {
                overview::list_overview_rows(&context.await).await.map(|rows| PanelResponse::Overview { rows })
            }
            PanelRequest::Connect { url } => Ok(PanelResponse::Connect { setups: connect::build_client_setups(&url) }),
        }
    }
}
