//! The tool registry. Each tool is implemented on its argument type and returns a typed response.

mod checking;
mod checks;
mod compare;
mod components;
mod config;
mod dependencies;
mod documents;
mod figma;
mod lean;
mod memory;
mod preview;
mod reference;
mod response;
mod scaffold;
mod schema;
mod search;
mod source_file;
mod stories;
mod story_examples;
mod summary;
mod task_summary;
mod tokens;
mod usage;
mod usage_context;

use std::sync::{Arc, LazyLock};

use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use storybook_catalog::Catalog;
use storybook_catalog::read::Capability;
use storybook_io::Http;
use storybook_model::error::Result;
use storybook_settings::{Settings, ToolSet};

pub use self::checking::CheckCaches;
pub use self::checks::find_template_language;
pub use self::documents::{Document, DocumentKind};
pub use self::response::{ENTRY_BUDGET, serialize_response, truncate_text};
use crate::check::SandboxedParser;

/// The maximum length of a code argument.
pub const MAX_CODE_CHARS: usize = 200_000;

/// The dependencies of a tool call.
#[derive(Clone)]
pub struct Context {
    pub sandboxed_parser: Option<Arc<SandboxedParser>>,
    pub check_caches: Arc<CheckCaches>,
    /// The caller is connected over HTTP, and its code is not in the working directory.
    pub is_remote: bool,
    pub http: Arc<Http>,
    pub settings: Arc<Settings>,
    pub catalog: Result<Arc<Catalog>>,
}

impl Context {
    /// The catalog, or an error if its sources provide no components.
    pub fn require_components(&self) -> Result<&Catalog> {
        self.get_catalog()?.require_capability(Capability::Components)
    }

    pub fn get_catalog(&self) -> Result<&Catalog> {
        self.catalog.as_deref().map_err(Clone::clone)
    }
}

trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    /// Fixed text: nothing from a Storybook ever reaches a description.
    const DESCRIPTION: &str;
    const READ_ONLY: bool = true;
    const NEEDS_MEMORY: bool = false;

    fn run(self, context: &Context) -> impl Future<Output = Result<impl Serialize + JsonSchema>> + Send;
}

pub struct ToolSpec {
    pub name: &'static str,
    pub description: &'static str,
    pub read_only: bool,
    pub(crate) needs_memory: bool,
    schema: LazyLock<Json>,
    #[cfg(not(target_family = "wasm"))]
    response_schema: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
    pub(crate) run: for<'a> fn(&'a Context, &'a Json) -> BoxFuture<'a, Result<Json>>,
    validate: fn(&Json, &Json) -> Result<()>,
}

impl ToolSpec {
    const fn from_tool<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            description: T::DESCRIPTION,
            read_only: T::READ_ONLY,
            needs_memory: T::NEEDS_MEMORY,
            schema: LazyLock::new(schema::generate_portable_schema::<T>),
            #[cfg(not(target_family = "wasm"))]
            response_schema: |generator| infer_response_schema(T::run, generator),
            run: |context, arguments| {
                Box::pin(
                    async move { response::to_json(&schema::parse_arguments::<T>(arguments)?.run(context).await?) },
                )
            },
            validate: schema::validate_arguments::<T>,
        }
    }

    pub(crate) fn validate_arguments(&self, arguments: &Json) -> Result<()> {
        (self.validate)(&self.schema, arguments)
    }

    /// The tool's entry in the `tools/list` result.
    pub fn to_list_entry(&self) -> Json {
        let annotations = json!({ "readOnlyHint": self.read_only });
        json!({ "name": self.name, "description": self.description, "inputSchema": *self.schema, "annotations": annotations })
    }
}

/// A schema with each tool's `input` and `answer`, from which other languages' types are generated.
#[cfg(not(target_family = "wasm"))]
pub fn build_declarations_schema(set: ToolSet, generator: &mut schemars::SchemaGenerator) -> Json {
    let build_object_schema = |fields: serde_json::Map<String, Json>| json!({ "type": "object", "required": fields.keys().collect::<Vec<_>>(), "properties": fields });
    let declarations = list_tools(set).iter().map(|tool| {
        let mut input = tool.schema.clone();
        input["description"] = tool.description.into();
        let fields = [("input".into(), input), ("answer".into(), (tool.response_schema)(generator).to_value())];
        (tool.name.to_owned(), build_object_schema(fields.into_iter().collect()))
    });
    build_object_schema(declarations.collect())
}

/// `run` is never called: it only lets the compiler infer the response type, which is private to the tool.
#[cfg(not(target_family = "wasm"))]
fn infer_response_schema<T, F: Future<Output = Result<A>>, A: JsonSchema>(
    _run: impl Fn(T, &'static Context) -> F,
    generator: &mut schemars::SchemaGenerator,
) -> schemars::Schema {
    generator.subschema_for::<A>()
}

pub fn list_tools(set: ToolSet) -> &'static [ToolSpec] {
    if set == ToolSet::Lean { &lean::TOOLS } else { &TOOLS }
}

pub fn find_tool(set: ToolSet, name: &str) -> Option<&'static ToolSpec> {
    list_tools(set).iter().find(|tool| tool.name == name)
}

static TOOLS: [ToolSpec; 24] = [
    ToolSpec::from_tool::<summary::GetCatalogSummary>(),
    ToolSpec::from_tool::<search::SearchStories>(),
    ToolSpec::from_tool::<components::ListComponents>(),
    ToolSpec::from_tool::<components::GetComponent>(),
    ToolSpec::from_tool::<config::GetComponentConfig>(),
    ToolSpec::from_tool::<usage::GetComponentUsage>(),
    ToolSpec::from_tool::<tokens::GetDesignTokens>(),
    ToolSpec::from_tool::<checks::ValidateUsage>(),
    ToolSpec::from_tool::<checks::FindTokenDrift>(),
    ToolSpec::from_tool::<stories::ListStories>(),
    ToolSpec::from_tool::<stories::GetStory>(),
    ToolSpec::from_tool::<stories::GetStorySection>(),
    ToolSpec::from_tool::<stories::GetStoryMetadata>(),
    ToolSpec::from_tool::<search::GetStoryContext>(),
    ToolSpec::from_tool::<dependencies::GetComponentDependencies>(),
    ToolSpec::from_tool::<source_file::FindStoriesBySourceFile>(),
    ToolSpec::from_tool::<scaffold::GetStoryInstructions>(),
    ToolSpec::from_tool::<scaffold::ScaffoldStory>(),
    ToolSpec::from_tool::<memory::RememberComponent>(),
    ToolSpec::from_tool::<memory::ListPendingComponents>(),
    ToolSpec::from_tool::<memory::ForgetComponent>(),
    ToolSpec::from_tool::<preview::PreviewStory>(),
    ToolSpec::from_tool::<figma::MapFigmaComponent>(),
    ToolSpec::from_tool::<compare::CompareVersions>(),
];
