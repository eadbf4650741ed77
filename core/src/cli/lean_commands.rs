//! One subcommand for each lean tool. It has the tool's name, and prints the tool's response.

use serde_json::{Value as Json, json};
use storybook_io::Io;
use storybook_model::error::Result;

use crate::tools::MAX_CODE_CHARS;

/// A character has at most this many bytes in UTF-8.
const MAX_BYTES_PER_CHAR: usize = 4;

#[derive(clap::Subcommand)]
#[command(rename_all = "snake_case")]
pub enum LeanCommand {
    /// Print the components, tokens, icons, guidelines and set-up for a screen
    GetTaskContext {
        /// A description of the screen and its controls
        #[arg(required = true)]
        task: Vec<String>,
    },
    /// Print the import, props and examples of components
    GetComponent {
        #[arg(required = true)]
        names: Vec<String>,
    },
    /// Find icons by meaning
    SearchIcons {
        /// Separate several queries with commas
        #[arg(required = true)]
        query: Vec<String>,
    },
    /// List the components
    ListComponents { query: Vec<String> },
    /// Print the design guidelines
    GetGuidelines { topic: Vec<String> },
    /// List the design tokens
    ListTokens {
        category: Option<String>,
        #[arg(long, allow_hyphen_values = true)]
        prefix: Option<String>,
    },
    /// Print one token
    GetToken {
        #[arg(allow_hyphen_values = true)]
        name: String,
    },
    /// Print the findings in one file. Unlike `check`, it exits with 0 and never writes
    CheckCode {
        filename: String,
        /// Also print the code with its safe fixes
        #[arg(long)]
        fix: bool,
    },
}

impl LeanCommand {
    /// Returns the name of the tool and its arguments.
    pub async fn into_tool_call(self, io: &Io) -> Result<(&'static str, Json)> {
        Ok(match self {
            Self::GetTaskContext { task } => ("get_task_context", json!({ "task": task.join(" ") })),
            Self::GetComponent { names } => ("get_component", json!({ "names": names })),
            Self::SearchIcons { query } => ("search_icons", json!({ "query": query.join(" ") })),
            Self::ListComponents { query } => ("list_components", json!({ "query": query.join(" ") })),
            Self::GetGuidelines { topic } => ("get_guidelines", json!({ "topic": topic.join(" ") })),
            Self::ListTokens { category, prefix } => ("list_tokens", json!({ "category": category, "prefix": prefix })),
            Self::GetToken { name } => ("get_token", json!({ "name": name })),
            Self::CheckCode { filename, fix } => {
                let code = io.read_text(&filename, (MAX_CODE_CHARS * MAX_BYTES_PER_CHAR) as u64).await?;
                ("check_code", json!({ "filename": filename, "code": code, "fix": fix }))
            }
        })
    }
}
