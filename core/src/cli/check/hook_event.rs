//! The event that a client sends to `check --hook` after a tool call, and the response that it expects.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use storybook_io::decode_text;
use storybook_lint::is_checkable;
use storybook_model::error::{ErrorCode, Result};
use storybook_project::paths;

/// VS Code runs a hook after every tool. Its tools that write files have one of these words in their name.
const EDIT_TOOL_WORDS: [&str; 4] = ["create", "edit", "replace", "patch"];

#[derive(Deserialize)]
pub struct HookEvent {
    hook_event_name: Option<String>,
    cwd: Option<String>,
    tool_name: Option<String>,
    tool_input: Json,
}

/// The files that exist after `patch`, which is in the format of the `apply_patch` tool.
fn list_patched_paths(patch: &str) -> Vec<&str> {
    let mut patched_paths = Vec::new();
    for (action, path) in patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(": ")) {
        match action {
            "Add File" | "Update File" => {}
            "Move to" => drop(patched_paths.pop()),
            _ => continue,
        }
        patched_paths.push(path.trim());
    }
    patched_paths
}

impl HookEvent {
    pub fn parse(input: &[u8]) -> Result<Self> {
        serde_json::from_str(&decode_text(input))
            .map_err(|error| ErrorCode::InvalidArguments.error(format!("stdin is not a PostToolUse event: {error}")))
    }

    /// The edited files whose type can be checked.
    pub fn list_paths(&self) -> Vec<String> {
        let (input, tool_name) = (&self.tool_input, self.tool_name.as_deref().unwrap_or_default().to_lowercase());
        let mut edited_paths = Vec::from_iter(input["file_path"].as_str());
        if tool_name == "apply_patch" {
            edited_paths
                .extend(["command", "input"].iter().filter_map(|key| input[key].as_str()).flat_map(list_patched_paths));
        }
        if EDIT_TOOL_WORDS.iter().any(|word| tool_name.contains(word)) {
            let edits = input["replacements"].as_array().into_iter().flatten().chain([input]);
            let files = input["files"].as_array().into_iter().flatten();
            edited_paths.extend(edits.map(|edit| &edit["filePath"]).chain(files).filter_map(Json::as_str));
        }
        let to_absolute_path = |path: &str| {
            self.cwd.as_deref().filter(|cwd| !cwd.is_empty()).map_or(path.to_owned(), |cwd| paths::join(cwd, path))
        };
        edited_paths.into_iter().filter(|path| is_checkable(path)).map(to_absolute_path).collect()
    }

    /// The output that gives `context` to the agent.
    pub fn build_response(&self, context: &str) -> Json {
        let is_cursor = self.hook_event_name.as_deref() == Some("postToolUse");
        if is_cursor {
            json!({ "additional_context": context })
        } else {
            json!({ "hookSpecificOutput": { "hookEventName": "PostToolUse", "additionalContext": context } })
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::HookEvent;

    fn list_paths(tool_name: &str, tool_input: Json) -> Vec<String> {
        let event = json!({ "cwd": "/app/src", "tool_name": tool_name, "tool_input": tool_input });
        HookEvent::parse(event.to_string().as_bytes()).unwrap().list_paths()
    }

    #[test]
    fn lists_the_files_that_a_patch_leaves() {
        let patch = "*** Begin Patch\n*** Add File: a.tsx\n+*** Add File: text.tsx\n*** Delete File: b.tsx\n\
            *** Update File: c.tsx\n*** Move to: ../d.tsx\n@@\n*** Update File: e.md\n*** End Patch";
        assert_eq!(list_paths("apply_patch", json!({ "command": patch })), ["/app/src/a.tsx", "/app/d.tsx"]);
        assert_eq!(list_paths("Bash", json!({ "command": patch })), [""; 0]);
    }

    #[test]
    fn ignores_the_tools_of_vs_code_that_only_read() {
        let edit = json!({ "filePath": "/app/a.tsx" });
        assert_eq!(list_paths("read_file", edit.clone()), [""; 0]);
        assert_eq!(list_paths("create_file", edit.clone()), ["/app/a.tsx"]);
        assert_eq!(list_paths("multi_replace_string_in_file", json!({ "replacements": [edit] })), ["/app/a.tsx"]);
    }
}
