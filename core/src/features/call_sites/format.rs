//! Formats a call site as a file.

use storybook_model::format_import_statement;

use super::{Attribute, CallSite, Element, Node};
use crate::render::examples::{build_preamble, indent};

const MAX_LINE_CHARS: usize = 90;

pub struct UsageExample {
    /// The path or the page title that the example is from.
    pub source_label: String,
    /// The element. It reads each computed value from `props`.
    pub code: String,
    /// A file with `code` and its imports, in TSX.
    pub typed_file: String,
    /// The same file in JSX.
    pub untyped_file: String,
}

fn format_attribute(Attribute { name, code, .. }: &Attribute) -> String {
    match code {
        Some(code) => code.clone(),
        None if name.contains(['-', ':']) => format!("{name}={{props[\"{name}\"]}}"),
        None => format!("{name}={{props.{name}}}"),
    }
}

fn format_element(tag: &str, attributes: &[&Attribute], children: &[Node]) -> String {
    let attributes: Vec<String> = attributes.iter().copied().map(format_attribute).collect();
    let inline_opening =
        std::iter::once(tag).chain(attributes.iter().map(String::as_str)).collect::<Vec<_>>().join(" ");
    let is_short = inline_opening.len() <= MAX_LINE_CHARS;
    let opening = if is_short { inline_opening } else { format!("{tag}\n{}\n", indent(&attributes.join("\n"), 2)) };
    let format_child = |child: &Node| match child {
        Node::Text(text) => text.clone(),
        Node::Element(Element { tag, attributes, children }) => {
            format_element(tag, &Vec::from_iter(attributes), children)
        }
    };
    match children {
        [] => format!("<{opening}{}/>", if is_short { " " } else { "" }),
        [Node::Text(text)] if opening.len() + text.len() + tag.len() <= MAX_LINE_CHARS => {
            format!("<{opening}>{text}</{tag}>")
        }
        _ => format!(
            "<{opening}>\n{}\n</{tag}>",
            indent(&children.iter().map(format_child).collect::<Vec<_>>().join("\n"), 2)
        ),
    }
}

/// An attribute with a computed value is included if `is_shown` accepts it, and becomes a prop of the example.
pub fn build_example(call_site: &CallSite<'_>, is_shown: impl Fn(&Attribute) -> bool) -> UsageExample {
    let Element { tag, attributes, children } = &call_site.element;
    let attributes: Vec<_> =
        attributes.iter().filter(|attribute| attribute.code.is_some() || is_shown(attribute)).collect();
    let code = format_element(tag, &attributes, children);
    let preamble = build_preamble(&code, &call_site.source.scope, None);
    let name = if code.contains("<Example") { "Usage" } else { "Example" };
    let format_file = |preamble: &str, parameter: &str| {
        let preamble = preamble.trim_end();
        format!("{preamble}\n\nexport function {name}({parameter}) {{\n  return (\n{}\n  );\n}}", indent(&code, 4))
    };
    let computed = attributes.iter().filter(|attribute| attribute.code.is_none());
    let keys: Vec<String> = computed.map(|attribute| format!("\"{}\"", attribute.name)).collect();
    let (typed_file, untyped_file) = if keys.is_empty() {
        (format_file(&preamble, ""), format_file(&preamble, ""))
    } else {
        let typed_preamble = format!("{}\n{preamble}", format_import_statement("type { ComponentProps }", "react"));
        let parameter = format!("props: Pick<ComponentProps<typeof {tag}>, {}>", keys.join(" | "));
        (format_file(&typed_preamble, &parameter), format_file(&preamble, "props"))
    };
    UsageExample { source_label: call_site.source.label.clone(), code, typed_file, untyped_file }
}
