//! The configuration that connects each MCP client to a Storybook.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::engine::SERVER_NAME;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ClientSetup {
    client: String,
    /// Tells the user where to enter `text`.
    location: String,
    text: String,
}

fn format_config(servers_key: &str, command: &str, args: &[&str]) -> String {
    format!("{:#}", json!({ servers_key: { "storybook": { "type": "stdio", "command": command, "args": args } } }))
}

/// The addon is a dev dependency, so its command is not on `PATH`. `npx --no-install` runs it, and downloads nothing.
pub fn build_client_setups(url: &str) -> Vec<ClientSetup> {
    let quoted_url = format!("'{}'", url.replace('\'', r"'\''"));
    let (npx_command, npx_args) =
        (format!("npx --no-install {SERVER_NAME}"), ["--no-install", SERVER_NAME, "--from", url]);
    let setups = [
        ("Any client", "Run this in the project, to set up each client that it uses", format!("{npx_command} init")),
        (
            "Claude Code",
            "Run this in the project",
            format!("claude mcp add storybook -- {npx_command} --from {quoted_url}"),
        ),
        ("Cursor", "Put this in .cursor/mcp.json", format_config("mcpServers", "npx", &npx_args)),
        ("VS Code", "Put this in .vscode/mcp.json", format_config("servers", "npx", &npx_args)),
        (
            "Claude Desktop",
            "Install the package with --global, and put this in claude_desktop_config.json",
            format_config("mcpServers", SERVER_NAME, &["--from", url]),
        ),
    ];
    setups.map(|(client, location, text)| ClientSetup { client: client.into(), location: location.into(), text }).into()
}
