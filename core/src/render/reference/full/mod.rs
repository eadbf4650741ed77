//! Renders everything about one component.

mod props;

use storybook_catalog::read::parse_import_specifier;
use storybook_model::{Component, Prop, SortExt, format_truncated_list};
use storybook_syntax::format_code_span;

use self::props::{LineOwners, MAX_NAMES, MAX_NOTE_CHARS, MAX_TYPE_CHARS, PropLines, format_props};
use super::model::Reference;
use super::shared::{PrintedDeclarations, UNTYPED_PROPS_NOTE, format_hook};
use crate::render::markdown;
use crate::render::parts::{get_tag, is_context_part, is_structural_part, list_parts};
use crate::render::text::{describe_component, summarize_text};

const MAX_DESCRIPTION_CHARS: usize = 400;
const MAX_DECLARATIONS_CHARS: usize = 3500;
const MAX_PARTS_CHARS: usize = 3000;
/// A longer example is printed only if there is no shorter one.
const MAX_EXAMPLE_CHARS: usize = 4000;

struct SectionWriter<'a> {
    reference: &'a Reference,
    line_owners: LineOwners,
    /// The printed text that can name types.
    type_texts: Vec<String>,
}

fn format_summary(component: &Component) -> Vec<String> {
    let notes = markdown::format_notes(&component.deprecated, &describe_component(component));
    notes.map(|text| summarize_text(&text, MAX_DESCRIPTION_CHARS)).collect()
}

impl SectionWriter<'_> {
    /// Records that the response has `props`, which are those of `owner`.
    fn commit_lines(&mut self, owner: &str, props: PropLines) -> Vec<String> {
        for key in props.keys {
            self.line_owners.entry(key).or_insert_with(|| owner.to_owned());
        }
        self.type_texts.extend(props.type_texts);
        props.lines
    }

    fn render_head(&mut self) -> Vec<String> {
        let (reference, component) = (self.reference, self.reference.get_component());
        let mut lines = vec![format!("# {}", reference.get_name()), reference.format_import()];
        lines.extend(format_summary(component));
        let props = format_props(component, &self.line_owners);
        lines.extend(self.commit_lines(reference.get_name(), props));
        lines.extend((!component.has_typed_props()).then(|| UNTYPED_PROPS_NOTE.into()));
        lines
    }

    /// The import of `part` is printed unless it has the specifier of the component's own.
    fn format_part(&self, part: &Component) -> PropLines {
        let own_specifier = self.reference.get_component().import.as_deref().and_then(parse_import_specifier);
        let import = part.import.as_deref().filter(|statement| parse_import_specifier(statement) != own_specifier);
        let mut props = format_props(part, &self.line_owners);
        let head = [format!("\n## {}", get_tag(part))].into_iter().chain(import.map(format_code_span));
        props.lines.splice(..0, head.chain(format_summary(part)));
        props
    }

    /// The parts that the examples use come first. Those beyond `MAX_PARTS_CHARS` are only named.
    fn render_parts(&mut self) -> String {
        let (component, usage) = (self.reference.get_component(), &self.reference.usage);
        let mut parts = list_parts(component);
        parts.stable_sort_by_key(|part| {
            let (is_used, is_structural) = (usage.has_tag(get_tag(part)), is_structural_part(component, part));
            (!is_used, is_context_part(part), !is_structural, !part.props.iter().any(Prop::is_required))
        });
        let mut lines = Vec::from_iter(usage.format_nesting(get_tag(component)).map(|text| format!("Nesting: {text}")));
        let (mut length, mut omitted_names) = (0, Vec::new());
        for part in parts {
            let props = self.format_part(part);
            let part_length: usize = props.lines.iter().map(String::len).sum();
            if length + part_length > MAX_PARTS_CHARS {
                omitted_names.push(get_tag(part));
            } else {
                length += part_length;
                lines.extend(self.commit_lines(get_tag(part), props));
            }
        }
        let names = format_truncated_list(omitted_names, MAX_NAMES);
        lines.extend((!names.is_empty()).then(|| format!("\nMore parts, by name: {names}.")));
        lines.join("\n").trim_start().to_owned()
    }
}

/// One example, followed by the variations if it is the first, to which they refer.
fn render_examples(reference: &Reference) -> Vec<String> {
    let mut indexed_examples = reference.examples.iter().enumerate();
    let shortest = indexed_examples.clone().min_by_key(|(_, example)| example.code.len());
    let selected = indexed_examples.find(|(_, example)| example.code.len() <= MAX_EXAMPLE_CHARS).or(shortest);
    let Some((index, example)) = selected else { return Vec::new() };
    let block = format!("## {}\n{}", example.heading, example.render(reference.group.framework));
    std::iter::once(block).chain((index == 0).then(|| reference.variations.join("\n"))).collect()
}

pub fn render_full_section(reference: &Reference) -> String {
    let component = reference.get_component();
    let mut writer = SectionWriter { reference, line_owners: LineOwners::new(), type_texts: Vec::new() };
    let (mut head, parts) = (writer.render_head(), writer.render_parts());
    head.extend(component.hooks.iter().map(|hook| format_hook(hook, 2 * MAX_TYPE_CHARS, MAX_NOTE_CHARS)));
    writer.type_texts.extend(component.hooks.iter().map(|hook| hook.signature.clone()));
    let owners: Vec<_> = std::iter::once(component).chain(&component.parts).collect();
    head.extend(PrintedDeclarations::default().render_block(&owners, &writer.type_texts, MAX_DECLARATIONS_CHARS));
    let mut blocks = vec![head.join("\n")];
    blocks.extend(reference.notes.iter().cloned().chain(render_examples(reference)));
    blocks.push(parts);
    blocks.extend(reference.appendix.iter().cloned());
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n")
}
