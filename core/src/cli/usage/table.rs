//! Formats the usage report for a terminal.

use storybook_model::format_count;

use storybook_model::format_truncated_list;

use super::summary::{ComponentCounts, UsageSummary, format_share};

const MAX_LISTED_PROPS: usize = 3;
const MAX_LISTED_VALUES: usize = 4;
const MAX_LISTED_UNUSED: usize = 60;

fn format_prop_values(component: &ComponentCounts) -> String {
    let format_prop = |(name, values): (&str, Vec<(&str, usize)>)| {
        let values: Vec<_> = values.iter().map(|(value, count)| format!("{} {count}", value.escape_debug())).collect();
        format!("{name}: {}", format_truncated_list(values.iter().map(String::as_str), MAX_LISTED_VALUES))
    };
    component.list_prop_values().into_iter().take(MAX_LISTED_PROPS).map(format_prop).collect::<Vec<_>>().join("; ")
}

pub fn render_table(summary: &UsageSummary) -> String {
    let UsageSummary { files, elements, style_values, components, unused_components, .. } = summary;
    let mut lines = vec![
        format!("Files: {files}"),
        format!(
            "Elements from the design system: {} ({} design system, {} HTML, {} other)",
            format_share(elements.share),
            elements.design_system,
            elements.html,
            elements.other
        ),
        format!(
            "Style values from tokens: {} ({}, {})",
            format_share(style_values.share),
            format_count(style_values.tokens, "token"),
            format_count(style_values.literals, "literal")
        ),
    ];
    let width =
        components.iter().map(|component| component.format_name().chars().count()).fold("Component".len(), usize::max);
    lines.push(format!("\n{:width$}   Uses  Files  Prop values", "Component"));
    for component in components {
        let (name, ComponentCounts { count, files, .. }) = (component.format_name(), component);
        lines.push(
            format!("{name:width$} {count:6} {files:6}  {}", format_prop_values(component)).trim_end().to_owned(),
        );
    }
    if !summary.deprecated_uses.is_empty() {
        lines.push("\nDeprecated uses".to_owned());
        let uses = summary.deprecated_uses.iter();
        lines.extend(uses.map(|deprecated| format!("{:6}  {} {}", deprecated.count, deprecated.kind, deprecated.name)));
    }
    if !unused_components.is_empty() {
        let names = format_truncated_list(unused_components.iter().map(String::as_str), MAX_LISTED_UNUSED);
        lines.push(format!("\nUnused components ({}): {names}", unused_components.len()));
    }
    lines.extend(summary.unchecked.iter().map(|group| format!("\n{}.", group.message)));
    lines.join("\n")
}
