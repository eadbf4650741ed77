//! The identity of an MCP client.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Caller {
    /// The name of the caller's key. Null if no keys are configured.
    pub name: Option<String>,
    /// The tools that the key allows. Empty allows all tools.
    pub tools: Vec<String>,
}

impl Caller {
    pub fn may_call_any(&self, tools: &[&str]) -> bool {
        self.tools.is_empty() || self.tools.iter().any(|allowed_tool| tools.contains(&allowed_tool.as_str()))
    }
}
