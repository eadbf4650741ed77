//! The command line, which is the same in every host.

mod cache;
mod check;
mod commands;
mod doctor;
mod init;
mod lean_commands;
mod usage;
mod working_directory;

use std::sync::Arc;

use clap::{Parser, Subcommand};
use storybook_catalog::read::read_entry_ids;
use storybook_io::{Host, Io, boxed};
use storybook_model::error::Error;
use storybook_settings::{Environment, Flags, Settings, ToolSet};

use self::cache::CacheCommand;
use self::commands::{Command, run_command};
use crate::engine::{Engine, ProgressHost, SERVER_NAME, VERSION};
use crate::exit::Exit;
use crate::http_server::{self, HttpServer};
use crate::locations::{NO_LOCATION_MESSAGE, WorkingDirectory, resolve_locations};
use crate::roots::RootSelector;
use crate::server::Server;

/// Answers AI agents' questions about a design system, and checks code against it. With no command, it serves MCP over stdio.
#[derive(Parser)]
#[command(name = SERVER_NAME, bin_name = SERVER_NAME, version = VERSION)]
struct Cli {
    #[command(flatten)]
    flags: Flags,
    #[command(subcommand)]
    mode: Option<Mode>,
}

#[derive(Subcommand)]
enum Mode {
    #[command(flatten)]
    Once(Command),
    /// Serve MCP over HTTP, for a team
    Serve(http_server::Options),
    /// Manage the disk cache
    #[command(subcommand)]
    Cache(CacheCommand),
}

pub enum Plan {
    /// Serve MCP: over HTTP if `Server::server_info` has a listener, and otherwise over stdio.
    Serve(Arc<Server>),
    Exit(Exit),
}

/// The exit statuses for invalid arguments or settings, and for a command that fails.
struct FailureStatuses {
    configuration: u8,
    command: u8,
}

impl FailureStatuses {
    /// Reads `arguments` without clap, since they may not parse.
    fn from_arguments(arguments: &[String]) -> Self {
        let is_check =
            arguments.iter().find(|argument| Mode::has_subcommand(argument)).is_some_and(|name| name == "check");
        match (is_check, arguments.iter().any(|argument| argument == "--hook")) {
            // Claude Code takes status 2 from a hook as a rejection of the agent's edit.
            (true, true) => Self { configuration: 1, command: 1 },
            // For `check`, status 1 means a finding.
            (true, false) => Self { configuration: 2, command: 2 },
            (false, _) => Self { configuration: 1, command: 2 },
        }
    }
}

/// Runs a command line. `arguments` excludes the program name.
#[boxed]
pub async fn plan_command(host: Arc<dyn Host>, arguments: Vec<String>, environment: Environment) -> Plan {
    let failure_statuses = FailureStatuses::from_arguments(&arguments);
    let reject = |message: &str| {
        Plan::Exit(Exit::from_stderr(&format!("Invalid configuration: {message}"), failure_statuses.configuration))
    };
    let cli = match parse_arguments(arguments) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => return reject(error.to_string().trim_start_matches("error: ")),
        Err(help) => return Plan::Exit(Exit::from_stdout(&help.to_string(), 0)),
    };
    let progress = Arc::new(ProgressHost::new(host));
    let io = crate::engine::mount_archives(progress.clone());
    let to_exit = |error: Error| Exit::from_stderr(&error.to_string(), failure_statuses.command);
    let settings = match load_settings(&io, &cli, &environment).await {
        Ok(settings) => settings,
        Err(message) => return reject(&message),
    };
    if let Some(Mode::Cache(CacheCommand::Clean)) = cli.mode {
        return Plan::Exit(cache::clean_cache(&io, &settings).await.unwrap_or_else(to_exit));
    }
    let startup = async {
        let (settings, root_selector) = locate_sources(&io, &cli, settings).await?;
        Ok::<_, String>((create_engine(io.clone(), settings, &cli, &environment).await?, root_selector))
    };
    let ((engine, http_server), root_selector) = match startup.await {
        Ok(started) => started,
        Err(message) => return reject(&message),
    };
    let Some(Mode::Once(command)) = cli.mode else {
        return Plan::Serve(Arc::new(Server::new(engine, http_server, root_selector, progress)));
    };
    let _task = progress.start_task(true);
    let exit = run_command(&engine, command, &cli.flags, &environment).await.unwrap_or_else(to_exit);
    let exit = exit.with_warning(&engine.catalog_cache.format_staleness_notice().await.unwrap_or_default());
    progress.erase_message().await;
    // Dropping a catalog is slow, so it runs as a job that the process does not wait for.
    engine.http.io.0.clone().spawn(Box::new(move || drop(engine)));
    Plan::Exit(exit)
}

/// clap keeps a repeated flag's values from only one side of the command, so the subcommand is moved to the front.
fn parse_arguments(mut arguments: Vec<String>) -> Result<Cli, clap::Error> {
    let parse = |arguments: &[String]| {
        Cli::try_parse_from(std::iter::once(SERVER_NAME).chain(arguments.iter().map(String::as_str)))
    };
    let cli = parse(&arguments)?;
    if cli.mode.is_none() || Mode::has_subcommand(&arguments[0]) {
        return Ok(cli);
    }
    if let Some(index) = (0..arguments.len())
        .find(|&index| Mode::has_subcommand(&arguments[index]) && parse(&arguments[..index]).is_ok())
    {
        arguments[..=index].rotate_right(1);
    }
    parse(&arguments)
}

/// Completes `settings.locations`. A stdio server outside a project also gets a selector for its client's roots.
async fn locate_sources(io: &Io, cli: &Cli, settings: Settings) -> Result<(Settings, Option<RootSelector>), String> {
    let config_path = match &cli.mode {
        Some(Mode::Once(Command::Check(options))) => options.config.as_deref(),
        Some(Mode::Once(Command::Usage(options))) => options.config.as_deref(),
        _ => None,
    };
    let (locations, working_directory) = Box::pin(resolve_locations(io, &settings, config_path)).await?;
    let needs_roots = cli.mode.is_none() && working_directory == WorkingDirectory::OutsideProject;
    if locations.is_empty() {
        if !needs_roots {
            return Err(NO_LOCATION_MESSAGE.into());
        }
        io.log(format!("Waiting for the MCP client's roots: {NO_LOCATION_MESSAGE}")).await;
    }
    let root_selector = needs_roots.then(|| RootSelector::new(settings.clone()));
    Ok((Settings { locations, ..settings }, root_selector))
}

async fn create_engine(
    io: Io,
    settings: Settings,
    cli: &Cli,
    environment: &Environment,
) -> Result<(Engine, Option<HttpServer>), String> {
    let mut engine = Engine::new(io.clone(), settings);
    let http_server = match &cli.mode {
        Some(Mode::Serve(options)) => Some(HttpServer::new(&mut engine, options, environment).await?),
        _ => None,
    };
    if let Some(limits) = engine.settings.sandbox {
        let _sandbox = io.0.sandbox(limits).map_err(|cause| format!("--sandbox: {cause}"))?;
        #[cfg(not(target_family = "wasm"))]
        engine.sandboxed_parser.replace(crate::sandbox::create_sandboxed_parser(_sandbox, limits));
    }
    Ok((engine, http_server))
}

async fn load_settings(io: &Io, cli: &Cli, environment: &Environment) -> Result<Settings, String> {
    let mut flags = cli.flags.clone();
    if let Some(Mode::Once(Command::Diff { base, target })) = &cli.mode {
        flags.from = vec![base.clone(), target.clone()];
    }
    if let Some(Mode::Once(Command::Lean(_))) = cli.mode {
        flags.tools = Some(ToolSet::Lean);
    }
    let mut settings = Settings::new(&flags, environment)?;
    settings.is_check_only = matches!(cli.mode, Some(Mode::Once(Command::Check(_))));
    if let Some(Mode::Serve(_)) = cli.mode {
        // Without a cache, each reload would read the whole Storybook. With a TTL of 0 it only checks for changes.
        (settings.memory_path, settings.cache_ttl_ms) = (None, settings.cache_ttl_ms.or(Some(0)));
    }
    // These report on the sources as they are now, or write files from them.
    let writes_files = matches!(&cli.mode, Some(Mode::Once(Command::Check(options))) if options.writes_files());
    if writes_files || matches!(cli.mode, Some(Mode::Serve(_) | Mode::Once(Command::Doctor | Command::Init(_)))) {
        settings.disk_cache = None;
    }
    if let Some(unknown) = settings.without.iter().find(|name| crate::tools::find_tool(settings.tools, name).is_none())
    {
        return Err(format!("--without names \"{unknown}\", which is not one of this set's tools"));
    }
    // A snapshot of a design system must not publish the applications in its repository.
    settings.reads_application_with_storybook =
        !matches!(cli.mode, Some(Mode::Serve(_) | Mode::Once(Command::Export { .. })));
    if let Some(Mode::Once(Command::Export { shown_in: Some(build) })) = &cli.mode {
        settings.published_story_ids =
            Some(Arc::new(read_entry_ids(io, build).await.map_err(|error| format!("--shown-in: {}", error.message))?));
    }
    if let Some(path) = &settings.discovery_path {
        let text = io.read_text(path, settings.network.max_response_bytes).await.map_err(|error| error.message);
        let discovered = text.and_then(|text| {
            settings.endpoints.apply_discovery_file(&text).map_err(|error| format!("{path}: {error}"))
        });
        discovered.map_err(|cause| format!("STORYBOOK_DISCOVERY_PATH: {cause}"))?;
    }
    Ok(settings)
}
