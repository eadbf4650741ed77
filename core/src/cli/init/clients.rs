//! Each MCP client's project files, and the entries that `init` adds to them.

use serde_json::{Value as Json, json};
use storybook_project::Project;

use super::document::{EditResult, append_paragraph};
use super::json_edit::JsonDocument;
use super::launcher::{Launcher, is_own_program, quote_word};
use super::toml_edit::parse_entries;

/// The names for the server entry. The first that no other server has is used.
const SERVER_NAMES: [&str; 2] = ["storybook", "mcp-storybook"];
const CODEX_SERVERS_KEY: &str = "mcp_servers";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Client {
    #[value(alias = "claude-code")]
    Claude,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    Codex,
}

impl Client {
    pub async fn is_used_in(self, project: &Project, directory: &str) -> bool {
        let (config_directory, files): (_, &[&str]) = match self {
            Self::Claude => (".claude", &["CLAUDE.md", ".mcp.json"]),
            Self::Cursor => (".cursor", &[".cursorrules"]),
            Self::Vscode => (".vscode", &[".github/copilot-instructions.md"]),
            Self::Codex => (".codex", &[]),
        };
        for file in files {
            if project.find_file(&format!("{directory}/{file}")).await.is_some() {
                return true;
            }
        }
        project.list_directory(directory).await.is_some_and(|listing| listing.has_directory(config_directory))
    }

    pub fn get_server_path(self) -> &'static str {
        match self {
            Self::Claude => ".mcp.json",
            Self::Cursor => ".cursor/mcp.json",
            Self::Vscode => ".vscode/mcp.json",
            Self::Codex => ".codex/config.toml",
        }
    }

    pub fn get_hook_path(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Cursor => ".cursor/hooks.json",
            Self::Vscode => ".github/hooks/mcp-storybook.json",
            Self::Codex => ".codex/hooks.json",
        }
    }

    /// Returns `text` unchanged if any of its servers is this program.
    pub fn add_server(self, text: &str, launcher: &Launcher) -> EditResult {
        let (servers_key, root_variable) = match self {
            Self::Claude => ("mcpServers", None),
            Self::Cursor => ("mcpServers", Some("${workspaceFolder}")),
            Self::Vscode => ("servers", Some("${workspaceFolder}")),
            Self::Codex => return add_codex_server(text, launcher),
        };
        let document = JsonDocument::parse(text)?;
        let servers = &document.value[servers_key];
        // A path among the arguments can be a directory that another server is given.
        let may_be_program =
            |index: usize, word: &str| index == 0 || !word.contains(['/', '\\']) || word.contains(".bin");
        let runs_own_program = |words: &[&str]| {
            words.iter().enumerate().any(|(index, word)| may_be_program(index, word) && is_own_program(word))
        };
        if has_command(servers, &runs_own_program) {
            return Ok(text.to_owned());
        }
        let name = choose_server_name(&|name| servers.get(name).is_some())?;
        let (command, arguments) = launcher.build_server_command(root_variable);
        document.insert_member(&[servers_key], name, json!({ "type": "stdio", "command": command, "args": arguments }))
    }

    /// Returns `text` unchanged if it already has a hook that runs `check --hook`.
    pub fn add_hook(self, text: &str, launcher: &Launcher) -> EditResult {
        let mut document = JsonDocument::parse(text)?;
        let is_own_hook = |words: &[&str]| words.contains(&"--hook") && words.iter().any(|word| is_own_program(word));
        if has_command(&document.value["hooks"], &is_own_hook) {
            return Ok(text.to_owned());
        }
        let command = launcher.format_hook_command();
        // These clients run a hook in the agent's current directory.
        let build_matcher_group = |root: Option<String>| {
            let command = root.map_or(command.clone(), |root| format!("cd {root} && {command}"));
            json!({ "matcher": "Write|Edit", "hooks": [{ "type": "command", "command": command }] })
        };
        let format_repository_path = |path: &String| match path.trim_start_matches("./") {
            "" => r#""$(git rev-parse --show-toplevel)""#.to_owned(),
            path => format!(r#""$(git rev-parse --show-toplevel)"/{}"#, quote_word(path)),
        };
        let (event, hook) = match self {
            Self::Claude => ("PostToolUse", build_matcher_group(Some(r#""$CLAUDE_PROJECT_DIR""#.into()))),
            Self::Codex => {
                ("PostToolUse", build_matcher_group(launcher.repository_path.as_ref().map(format_repository_path)))
            }
            Self::Cursor => ("postToolUse", json!({ "matcher": "Write", "command": command })),
            Self::Vscode => ("PostToolUse", json!({ "type": "command", "command": command, "cwd": "." })),
        };
        if self == Self::Cursor && document.value.get("version").is_none() {
            document = JsonDocument::parse(&document.insert_member(&[], "version", json!(1))?)?;
        }
        document.append_item(&["hooks", event], hook)
    }
}

/// Whether any object in `json` has a `command` and `args` whose words satisfy `predicate`.
fn has_command(json: &Json, predicate: &dyn Fn(&[&str]) -> bool) -> bool {
    match json {
        Json::Array(items) => items.iter().any(|item| has_command(item, predicate)),
        Json::Object(fields) => {
            let parts = fields.get("command").into_iter().chain(json["args"].as_array().into_iter().flatten());
            let words: Vec<&str> = parts.filter_map(Json::as_str).flat_map(str::split_whitespace).collect();
            predicate(&words) || fields.values().any(|value| has_command(value, predicate))
        }
        _ => false,
    }
}

fn choose_server_name(is_taken: &dyn Fn(&str) -> bool) -> Result<&'static str, String> {
    let name = SERVER_NAMES.into_iter().find(|name| !is_taken(name));
    name.ok_or_else(|| format!("other servers have the names {}", SERVER_NAMES.join(" and ")))
}

fn add_codex_server(text: &str, launcher: &Launcher) -> EditResult {
    let mut entries = parse_entries(text)?;
    entries.retain(|entry| entry.path.first().is_some_and(|key| key == CODEX_SERVERS_KEY));
    let mut commands =
        entries.iter().filter(|entry| entry.path.get(2).is_none_or(|key| key == "command" || key == "args"));
    if commands.any(|entry| entry.scalars.iter().flat_map(|text| text.split_whitespace()).any(is_own_program)) {
        return Ok(text.to_owned());
    }
    if entries.iter().any(|entry| entry.path.len() == 1 && !entry.is_table) {
        return Err(format!("{CODEX_SERVERS_KEY} is not a standard table, so no table can be added to it"));
    }
    let name =
        choose_server_name(&|name| entries.iter().any(|entry| entry.path.get(1).is_some_and(|key| key == name)))?;
    let (command, arguments) = launcher.build_server_command(None);
    // A JSON string is also a TOML basic string.
    let arguments = arguments.iter().map(|argument| json!(argument).to_string()).collect::<Vec<_>>().join(", ");
    let table = format!("[{CODEX_SERVERS_KEY}.{name}]\ncommand = {}\nargs = [{arguments}]\n", json!(command));
    Ok(append_paragraph(text, &table))
}
