//! The lean tool set: eight tools whose Markdown responses have only what an agent needs to write correct code.

mod check;
mod component_docs;
mod components;
mod guidelines;
mod icons;
mod task_context;
mod tokens;

use storybook_model::LoadError;

use super::ToolSpec;
use super::response::ENTRY_BUDGET;

pub static TOOLS: [ToolSpec; 8] = [
    ToolSpec::from_tool::<task_context::GetTaskContext>(),
    ToolSpec::from_tool::<guidelines::GetGuidelines>(),
    ToolSpec::from_tool::<components::ListComponents>(),
    ToolSpec::from_tool::<component_docs::GetComponent>(),
    ToolSpec::from_tool::<icons::SearchIcons>(),
    ToolSpec::from_tool::<tokens::ListTokens>(),
    ToolSpec::from_tool::<tokens::GetToken>(),
    ToolSpec::from_tool::<check::CheckCode>(),
];

const MAX_LOAD_ERRORS: usize = 3;

/// Joins `blocks` and appends load errors. Text over the budget is truncated at a line boundary, followed by
/// `truncation_hint`.
fn build_response(
    blocks: impl IntoIterator<Item = String>,
    load_errors: &[LoadError],
    truncation_hint: &str,
) -> String {
    let text = blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n");
    let mut length = 0;
    let mut lines = text.lines();
    let is_within_budget = |line: &&str| {
        length += line.len() + 1;
        length <= ENTRY_BUDGET
    };
    let mut output_lines: Vec<String> = lines.by_ref().take_while(is_within_budget).map(str::to_owned).collect();
    output_lines
        .extend((length > ENTRY_BUDGET).then(|| format!("\n{} more lines. {truncation_hint}", lines.count() + 1)));
    output_lines.extend(
        load_errors
            .iter()
            .take(MAX_LOAD_ERRORS)
            .map(|load_error| super::truncate_text(&format!("\nCould not read {load_error}"), 300)),
    );
    output_lines.join("\n")
}
