//! `mcp-storybook init`: adds the config, each client's server entry and hook, a skill and agent instructions.

mod clients;
mod component_index;
mod document;
mod instructions;
mod json_edit;
mod launcher;
mod managed_block;
#[cfg(test)]
mod tests;
mod toml_edit;
mod writer;

use clap::ValueEnum;
use serde_json::{Value as Json, json};
use storybook_model::error::Result;
use storybook_project::{Project, paths};
use storybook_settings::{Environment, Flags};

use self::clients::Client;
use self::document::EditResult;
use self::json_edit::JsonDocument;
use self::launcher::Launcher;
use self::writer::Writer;
use super::working_directory::open_working_directory;
use crate::exit::Exit;
use crate::tools::Context;

const CONFIG_FILE: &str = "mcp-storybook.json";

#[derive(Clone, clap::Args)]
pub struct Options {
    /// Print the changes, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// A client to set up. Repeatable [default: those that have files in the project]
    #[arg(long = "client", value_enum, value_name = "NAME", value_delimiter = ',')]
    clients: Vec<Client>,
}

/// The directories that `init` writes paths relative to.
struct Layout {
    /// The directory that receives the files.
    root: String,
    repository_root: Option<String>,
}

pub async fn run_init(context: Context, options: &Options, flags: &Flags, environment: &Environment) -> Result<Exit> {
    let project = open_working_directory(&context.http).await?;
    let index = component_index::load_component_index(context.get_catalog()?).await?;
    let layout = find_layout(&project, environment).await;
    let mut clients = Vec::new();
    for &client in Client::value_variants() {
        let is_detected = options.clients.is_empty() && client.is_used_in(&project, &layout.root).await;
        clients.extend((is_detected || options.clients.contains(&client)).then_some(client));
    }
    let launcher = Launcher::find(&project, &layout, flags.package.as_deref()).await;
    let sources = rebase_sources(&project, &layout.root, &flags.from).await;

    let mut writer = Writer::new(&project, &layout.root, options.dry_run);
    writer.edit_file(CONFIG_FILE, &|text| add_config(text, &sources)).await;
    for client in &clients {
        writer.edit_file(client.get_server_path(), &|text| client.add_server(text, &launcher)).await;
        writer.edit_file(client.get_hook_path(), &|text| client.add_hook(text, &launcher)).await;
    }
    let has_claude = clients.contains(&Client::Claude);
    let add_skill = |text: &str| instructions::add_skill(text, &launcher);
    if has_claude {
        writer.edit_file(".claude/skills/mcp-storybook/SKILL.md", &add_skill).await;
    }
    if clients != [Client::Claude] {
        writer.edit_file(".agents/skills/mcp-storybook/SKILL.md", &add_skill).await;
    }
    let has_one_instruction_file = writer.is_same_file("CLAUDE.md", "AGENTS.md").await;
    writer.edit_file("AGENTS.md", &|text| instructions::add_workflow(text, &launcher, &index)).await;
    if has_claude && !has_one_instruction_file {
        writer.edit_file("CLAUDE.md", &instructions::add_agents_import).await;
    }
    let advice = clients.is_empty().then_some("No client was detected. Pass --client claude, cursor, vscode or codex.");
    Ok(writer.finish(advice))
}

/// The root is the nearest directory of the repository that has the config or a client's files, or else the nearest
/// package. The home directory is never a candidate, because a client's files there apply to every project.
async fn find_layout(project: &Project, environment: &Environment) -> Layout {
    let home = ["HOME", "USERPROFILE"].iter().find_map(|name| environment.get(*name)).map(|home| paths::join("", home));
    let (mut candidates, mut repository_root, mut package_directory) = (Vec::new(), None, None);
    for directory in paths::ancestors(&project.root).take_while(|directory| Some(*directory) != home.as_deref()) {
        let Some(listing) = project.list_directory(directory).await else { break };
        candidates.push((directory, listing.has_file(CONFIG_FILE)));
        package_directory = package_directory.or(listing.has_file("package.json").then_some(directory));
        if listing.is_repository_root() {
            repository_root = Some(directory);
            break;
        }
    }
    let default_root = package_directory.unwrap_or(&project.root);
    let outermost_directory = repository_root.unwrap_or(default_root);
    candidates.retain(|(directory, _)| paths::is_within(directory, outermost_directory));
    let repository_root = repository_root.map(str::to_owned);
    for (directory, mut is_root) in candidates {
        for client in Client::value_variants() {
            is_root = is_root || client.is_used_in(project, directory).await;
        }
        if is_root {
            return Layout { root: directory.to_owned(), repository_root };
        }
    }
    Layout { root: default_root.to_owned(), repository_root }
}

/// Makes each path in `sources` relative to `root`. URLs and package names are unchanged.
async fn rebase_sources(project: &Project, root: &str, sources: &[String]) -> Vec<String> {
    let mut rebased = Vec::new();
    for source in sources {
        let path = paths::join(&project.root, source);
        let exists = project.list_directory(&path).await.is_some() || project.find_file(&path).await.is_some();
        rebased.push(if exists { paths::get_relative_path(root, &path) } else { source.clone() });
    }
    rebased
}

fn add_config(text: &str, sources: &[String]) -> EditResult {
    let from = json!(sources);
    if text.trim().is_empty() {
        let mut config = if sources.is_empty() { json!({}) } else { json!({ "from": from }) };
        (config["rules"], config["ignore"]) = (json!({}), json!([]));
        return Ok(format!("{text}{config:#}\n"));
    }
    let document = JsonDocument::parse(text)?;
    let normalize =
        |source: &Json| source.as_str().map(|source| source.trim_start_matches("./").trim_matches('/').to_owned());
    let list_sources = |from: &Json| -> Vec<_> {
        from.as_array().map_or(std::slice::from_ref(from), Vec::as_slice).iter().map(normalize).collect()
    };
    match document.value.get("from") {
        _ if sources.is_empty() => Ok(text.to_owned()),
        None => document.insert_member(&[], "from", from),
        Some(existing) if list_sources(existing) == list_sources(&from) => Ok(text.to_owned()),
        Some(existing) => Err(format!("its \"from\" is {existing}, and --from is {from}")),
    }
}
