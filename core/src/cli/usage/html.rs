//! Formats the usage report as one HTML page, which has no script and loads nothing.

use super::summary::{ComponentCounts, UsageSummary, format_share};

const STYLESHEET: &str = include_str!("page.css");

fn escape_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// A share, with a stacked bar and a legend of its `series`.
fn render_card(title: &str, share: Option<f64>, series: &[(&str, usize)]) -> String {
    let (mut segments, mut legend) = (String::new(), String::new());
    for (index, (label, count)) in series.iter().enumerate() {
        if *count > 0 {
            segments += &format!(r#"<i class="series-{index}" style="flex:{count}"></i>"#);
        }
        legend += &format!(r#"<li><i class="series-{index}"></i>{label}<b>{count}</b></li>"#);
    }
    let share = format_share(share);
    format!(
        r#"<section><h2>{title}</h2><strong>{share}</strong><div class="stack">{segments}</div><ul>{legend}</ul></section>"#
    )
}

/// The cells of a count and its bar.
fn render_count(count: usize, max_count: usize) -> String {
    let percentage = 100 * count / max_count.max(1);
    format!(r#"<td class="number">{count}</td><td class="chart"><i class="bar" style="width:{percentage}%"></i></td>"#)
}

fn render_prop_values(component: &ComponentCounts) -> String {
    let render_prop = |(name, values): (&str, Vec<(&str, usize)>)| {
        let values: Vec<_> =
            values.iter().map(|(value, count)| format!("{}&nbsp;×{count}", escape_text(value))).collect();
        format!("<div><b>{}</b> {}</div>", escape_text(name), values.join(", "))
    };
    component.list_prop_values().into_iter().map(render_prop).collect()
}

fn render_components(summary: &UsageSummary) -> String {
    let max_count = summary.components.first().map_or(0, |component| component.count);
    let render_row = |component: &ComponentCounts| {
        format!(
            r#"<tr><th>{}</th>{}<td class="number">{}</td><td class="values">{}</td></tr>"#,
            escape_text(&component.format_name()),
            render_count(component.count, max_count),
            component.files,
            render_prop_values(component)
        )
    };
    let header =
        r#"<th>Component</th><th class="number">Uses</th><td></td><th class="number">Files</th><th>Prop values</th>"#;
    render_table("Components", header, &summary.components.iter().map(render_row).collect::<String>())
}

fn render_deprecated_uses(summary: &UsageSummary) -> String {
    let max_count = summary.deprecated_uses.first().map_or(0, |deprecated| deprecated.count);
    let rows = summary.deprecated_uses.iter().map(|deprecated| {
        let (name, count) = (escape_text(&deprecated.name), render_count(deprecated.count, max_count));
        format!("<tr><th>{name}</th>{count}<td>{}</td></tr>", deprecated.kind)
    });
    let header = r#"<th>Name</th><th class="number">Uses</th><td></td><th>Kind</th>"#;
    render_table("Deprecated uses", header, &rows.collect::<String>())
}

fn render_table(title: &str, header: &str, rows: &str) -> String {
    if rows.is_empty() {
        return format!("<h2>{title}</h2><p>None.</p>");
    }
    format!("<h2>{title}</h2><table><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>")
}

/// Empty if there are no `items`.
fn render_list<'a>(title: &str, class: &str, items: impl Iterator<Item = &'a String>) -> String {
    let items: String = items.map(|item| format!("<li>{}</li>", escape_text(item))).collect();
    if items.is_empty() { items } else { format!(r#"<h2>{title}</h2><ul class="{class}">{items}</ul>"#) }
}

pub fn render_page(summary: &UsageSummary) -> String {
    let UsageSummary { files, elements, style_values, unused_components, .. } = summary;
    let element_series =
        [("Design system", elements.design_system), ("HTML", elements.html), ("Other components", elements.other)];
    let style_series = [("Tokens", style_values.tokens), ("Literals", style_values.literals)];
    let cards = render_card("Elements from the design system", elements.share, &element_series)
        + &render_card("Style values from tokens", style_values.share, &style_series);
    let sections = [
        render_list("Errors", "notes", summary.errors.iter()),
        render_deprecated_uses(summary),
        render_components(summary),
        render_list("Unused components", "names", unused_components.iter()),
        render_list("Not checked", "notes", summary.unchecked.iter().map(|group| &group.message)),
    ];
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><title>Design system usage</title>\
         <style>{STYLESHEET}</style></head><body><main><h1>Design system usage</h1>\
         <p>Files: {files}. Components in use: {}. Unused: {}.</p><div class=\"cards\">{cards}</div>\n{}</main></body></html>",
        summary.components.len(),
        unused_components.len(),
        sections.join("\n")
    )
}
