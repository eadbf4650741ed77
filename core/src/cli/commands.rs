//! The subcommands that print a result and exit.

use futures::future::try_join_all;
use storybook_catalog::Catalog;
use storybook_io::escape_json_control_characters;
use storybook_model::error::{ErrorCode, Result};
use storybook_settings::{Environment, Flags};

use super::lean_commands::LeanCommand;
use super::{check, doctor, init, usage};
use crate::engine::{Caller, Engine};
use crate::exit::Exit;
use crate::features::diff::compare_catalogs;
use crate::render::examples::add_enum_members;
use crate::render::markdown;
use crate::tools::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Set up this project: the config, each client's server and edit hook, a skill, and a block in AGENTS.md
    Init(init::Options),
    /// Call one tool and print its response
    Call {
        tool: String,
        /// The arguments, as a JSON object
        json: Option<String>,
    },
    /// Print a component's props and examples
    Show { name: String },
    /// Load the whole catalog, and report its contents, missing data and load errors
    Doctor,
    /// Check code against the design system. Exits with 1 on a finding
    Check(check::Options),
    /// Report how much of the code uses the design system
    Usage(usage::Options),
    /// Compare two Storybooks, each a URL or a directory. Exits with 1 on a breaking change
    Diff { base: String, target: String },
    /// Print the whole catalog as a snapshot, which --from reads
    Export {
        /// Include only the package's exports and the stories and pages of the Storybook build in this directory
        #[arg(long, value_name = "BUILD")]
        shown_in: Option<String>,
    },
    #[command(flatten)]
    Lean(LeanCommand),
}

pub async fn run_command(engine: &Engine, command: Command, flags: &Flags, environment: &Environment) -> Result<Exit> {
    match command {
        Command::Init(options) => {
            engine.run_with_context(|context| init::run_init(context, &options, flags, environment)).await
        }
        Command::Call { tool, json } => {
            call_tool(engine, &tool, parse_arguments(json.as_deref().unwrap_or("{}"))?).await
        }
        Command::Lean(command) => {
            let (tool, arguments) = command.into_tool_call(&engine.http.io).await?;
            call_tool(engine, tool, arguments).await
        }
        Command::Show { name } => engine.run_with_context(|context| show_component(context, &name)).await,
        Command::Check(options) => {
            let input = check::read_input(&engine.http.io, &options).await?;
            if options.hook && check::HookEvent::parse(&input)?.list_paths().is_empty() {
                return Ok(Exit::default());
            }
            // `check` writes fixes to disk, so it must not be restarted after a redeploy.
            let context = engine.build_context(engine.catalog_cache.get_current().await);
            check::run_check(context, &options, &input, engine.catalog_cache.format_staleness_notice().await).await
        }
        Command::Usage(options) => engine.run_with_context(|context| usage::run_usage(context, &options)).await,
        Command::Export { .. } => {
            engine
                .snapshot_catalog_cache
                .run_with_generation(|generation| export_snapshot(engine.build_context(generation)))
                .await
        }
        Command::Doctor => engine.run_with_context(doctor::run_diagnostics).await,
        Command::Diff { .. } => {
            let catalogs = try_join_all(
                engine
                    .settings
                    .locations
                    .iter()
                    .map(|location| Catalog::from_build(&engine.http, &engine.settings, location)),
            )
            .await?;
            let diff = compare_catalogs(&catalogs[0], &catalogs[1], None).await;

            Ok(Exit::from_stdout(
                &diff.to_string(),
                if diff.count_breaking_changes() > 0 { 1 } else { 2 * u8::from(diff.is_partial) },
            ))
        }
    }
}

fn parse_arguments(json: &str) -> Result<serde_json::Value> {
    let arguments: serde_json::Map<_, _> = serde_json::from_str(json)
        .map_err(|error| ErrorCode::InvalidArguments.error(format!("the arguments are not a JSON object: {error}")))?;
    Ok(arguments.into())
}

async fn call_tool(engine: &Engine, tool: &str, arguments: serde_json::Value) -> Result<Exit> {
    let operator = Caller::default();
    let Some(tool) = engine.list_available_tools(&operator).find(|spec| spec.name == tool) else {
        let names = engine.list_available_tools(&operator).map(|tool| tool.name).collect::<Vec<_>>().join(", ");
        return Err(ErrorCode::NotFound.error(format!("unknown tool \"{tool}\". Available tools: {names}")));
    };
    Ok(Exit::from_stdout(&engine.run_tool(tool, arguments).await?, 0))
}

async fn export_snapshot(context: Context) -> Result<Exit> {
    let catalog = context.get_catalog()?;
    let snapshot = catalog.build_snapshot().await?;
    if catalog.has_transient_failure() {
        return Err(snapshot.build_incomplete_error());
    }
    let json = serde_json::to_string(&snapshot).map_err(|error| ErrorCode::InvalidResponse.error(error.to_string()))?;
    let stdout = escape_json_control_characters(&json);
    let warning = match snapshot.load_errors().count() {
        0 => String::new(),
        count => {
            format!("The snapshot records {count} load errors. `mcp-storybook doctor --from SNAPSHOT` lists them.")
        }
    };
    Ok(Exit { stdout: stdout + "\n", ..Exit::default() }.with_warning(&warning))
}

async fn show_component(context: Context, name: &str) -> Result<Exit> {
    let catalog = context.require_components()?;
    let key = catalog.resolve_component(name).await?;
    let title = catalog.get_title(key);
    if let Some(page) =
        catalog.list_entries_for(title).next().filter(|_| catalog.list_stories_for(title).next().is_none())
    {
        return Ok(Exit::from_stdout(&catalog.load_authored_page(page).await?.content, 0));
    }
    let group = add_enum_members(catalog.load_component_of(key, name).await?.to_group());
    let import = catalog.resolve_import_statement(&group, &group.component).await;
    let mut blocks = markdown::render_api(&group, import.as_deref());
    blocks.extend(context.render_checked_stories(&group, import.as_deref()).await?);
    blocks.extend(context.load_usage_context(&group, &group.component).await.render_blocks());
    blocks.extend(group.load_errors.iter().map(|load_error| format!("Could not read {load_error}")));
    Ok(Exit::from_stdout(&blocks.join("\n\n"), 0))
}
