//! Renders a component in a few lines, or in one, for a response with several components.

pub mod limits;
mod outline;
mod props;

use indexmap::{IndexMap, IndexSet};
use storybook_catalog::read::parse_import_specifier;
use storybook_model::{
    Component, Prop, PropCompleteness, PropKind, SortExt, format_truncated_list, get_root_identifier,
};
use storybook_syntax::format_code_span;

use self::limits::{LINE, Limits, PropLimits};
use self::outline::Importance;
pub use self::outline::{Outline, Ranker};
use self::props::{PropList, SignatureOwners, format_member_list, format_prop_list};
use super::model::Reference;
use super::shared::{PrintedDeclarations, UNTYPED_PROPS_NOTE, format_declarations, format_hook};
use crate::render::examples::unwrap_example_function;
use crate::render::markdown;
use crate::render::parts::get_tag;
use crate::render::prop_layout::{format_story_only_props, join_prop_names};
use crate::render::text::{describe_component, summarize_sentence, summarize_text};

const MAX_DEPRECATION_CHARS: usize = 120;
const MAX_LINE_DECLARATIONS_CHARS: usize = 500;
const MAX_STYLE_NAMES: usize = 16;
/// A longer list of style props is printed without their types.
const MAX_STYLE_LINE_CHARS: usize = 300;

/// The names of a component's style props, and the line with their types if that is printed.
type StyleList<'a> = (Vec<&'a str>, Option<String>);

/// Renders the components of one response in order. It refers to the props and types that it has printed.
#[derive(Default)]
pub struct CompactWriter<'a> {
    signature_owners: SignatureOwners,
    /// Each printed list of style props, with the name of its component.
    style_lists: Vec<(&'a str, StyleList<'a>)>,
    declarations: PrintedDeclarations,
    /// The text of the current section that can name types.
    type_texts: Vec<(Importance, String)>,
}

/// `("Button", "\"kit\";")` for `import { Button } from "kit";`.
fn split_named_import(statement: &str) -> Option<(&str, &str)> {
    statement.strip_prefix("import { ")?.split_once(" } from ").filter(|_| !statement.contains('\n'))
}

/// Whether `code` has `statement`, or imports its name together with others.
fn has_import(code: &str, statement: &str) -> bool {
    let Some((name, source)) = split_named_import(statement) else { return code.contains(statement) };
    let mut imports = code.lines().filter_map(split_named_import);
    imports.any(|(names, other_source)| other_source == source && names.split(", ").any(|other| other == name))
}

fn format_deprecation(outline: &Outline<'_>) -> Option<String> {
    let note = outline.component.deprecated.as_deref()?;
    Some(summarize_text(&markdown::format_deprecation(note), MAX_DEPRECATION_CHARS))
}

/// An example that reads its values from `props` says little, so it may not exceed `max_chars`.
fn select_example(reference: &Reference, max_chars: usize) -> Option<(String, Option<String>)> {
    let mut examples: Vec<_> =
        reference.examples.iter().map(|example| (unwrap_example_function(&example.code), &example.note)).collect();
    examples.retain(|(code, _)| code.len() <= if code.contains("={props.") { max_chars } else { 2 * max_chars });
    examples.stable_sort_by_key(|(code, _)| code.len().max(max_chars));
    examples.into_iter().next().map(|(code, note)| (code, note.clone()))
}

/// The import of `part`, unless it has the specifier of the import of `reference`.
fn find_distinct_import<'p>(reference: &Reference, part: &Outline<'p>) -> Option<&'p str> {
    let own_imports = [reference.import.as_deref(), reference.get_component().import.as_deref()];
    let is_distinct = |statement: &&str| {
        own_imports.iter().flatten().all(|own| parse_import_specifier(own) != parse_import_specifier(statement))
    };
    part.component.import.as_deref().filter(is_distinct)
}

/// `code_span` has the props that fit on the line of `component`.
fn format_line_props(component: &Component, code_span: String) -> String {
    let has_required_branch_prop = component.branches.iter().flat_map(|branch| &branch.props).any(Prop::is_required);
    match code_span.as_str() {
        _ if !component.has_typed_props() => "prop types are unknown".into(),
        "" if has_required_branch_prop => "some variants have required props".into(),
        _ if has_required_branch_prop => format!("{code_span} (some variants have required props)"),
        "" if component.prop_completeness != PropCompleteness::Closed => "no required prop is known".into(),
        "" => "no required prop".into(),
        _ => code_span,
    }
}

fn join_non_empty(texts: impl IntoIterator<Item = String>, separator: &str) -> String {
    texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join(separator)
}

impl<'a> CompactWriter<'a> {
    /// Optional `children` are omitted unless `has_children` is set.
    fn format_props(&self, outline: &Outline<'_>, limits: &PropLimits, has_children: bool) -> PropList {
        let props = outline.props.iter().filter(|ranked| {
            let is_plain_children = ranked.prop.name == "children" && !ranked.prop.is_required();
            let is_function = ranked.prop.r#type.as_ref().is_some_and(|r#type| r#type.text.contains("=>"));
            has_children || !is_plain_children || is_function
        });
        format_prop_list(&props.collect::<Vec<_>>(), limits, &self.signature_owners)
    }

    /// Records that the response has `list`, which has the props of `owner`, and returns its text.
    fn commit_props(&mut self, owner: &str, list: PropList) -> String {
        for (_, signature) in &list.signatures {
            self.signature_owners.entry(signature.clone()).or_insert_with(|| owner.to_owned());
        }
        self.type_texts.extend(list.signatures);
        join_non_empty([list.code_span, list.omitted_sentence], " ")
    }

    fn format_style_props(&mut self, name: &'a str, outline: &Outline<'a>) -> Option<String> {
        let names = outline.list_style_names();
        let list =
            Some(format_truncated_list(names.iter().copied(), MAX_STYLE_NAMES)).filter(|list| !list.is_empty())?;
        let typed_line = outline.layout.format_style_line().filter(|line| line.len() <= MAX_STYLE_LINE_CHARS);
        let style_list = (names, typed_line.clone());
        if let Some((owner, _)) = self.style_lists.iter().find(|(_, printed)| *printed == style_list) {
            return Some(format!("Style props: as in {owner}."));
        }
        self.style_lists.push((name, style_list));
        Some(typed_line.unwrap_or_else(|| format!("Style props: {list}.")))
    }

    /// What the component accepts beside its listed props.
    fn format_other_props(&mut self, name: &'a str, outline: &Outline<'a>, limits: &PropLimits) -> String {
        let component = outline.component;
        let mut deprecated_props = outline.layout.listed.clone();
        deprecated_props.retain(|prop| prop.deprecated.is_some() && !prop.is_required() && limits.name_count > 0);
        let deprecated_names = join_prop_names(&deprecated_props, limits.name_count);
        let sentences = [
            (!deprecated_names.is_empty()).then(|| format!("Deprecated props: {deprecated_names}.")),
            format_story_only_props(component, &outline.layout.listed),
            self.format_style_props(name, outline),
            markdown::format_inherited_props(component),
            (!component.has_typed_props()).then(|| UNTYPED_PROPS_NOTE.into()),
        ];
        join_non_empty(sentences.into_iter().flatten(), " ")
    }

    /// The two-way bindings, and one line for each kind of member. CSS members need a level that names omitted props.
    fn format_members(outline: &Outline<'_>, limits: &PropLimits) -> Vec<String> {
        let mut lines = Vec::from_iter(markdown::format_two_way_bindings(outline.component));
        for (kind, label) in markdown::MEMBER_SECTIONS {
            let is_listed = limits.name_count > 0 || matches!(kind, PropKind::Event | PropKind::Slot);
            let mut members = outline.members.clone();
            members.retain(|member| is_listed && member.kind == Some(kind));
            lines.extend((!members.is_empty()).then(|| format!("{label}: {}", format_member_list(&members, limits))));
        }
        lines
    }

    /// The nesting, a line for each part with important props, and the names of the other parts.
    fn format_parts(&mut self, reference: &Reference, outline: &Outline<'_>, limits: &Limits) -> Vec<String> {
        let (mut lines, mut length, mut omitted_names) = (Vec::new(), 0, Vec::new());
        for part in &outline.parts {
            let (tag, list) = (get_tag(part.component), self.format_props(part, &limits.part_props, false));
            let import = find_distinct_import(reference, part).map(format_code_span);
            let part_length = tag.len() + list.code_span.len() + import.as_ref().map_or(0, String::len);
            let has_props = list.has_informative_prop;
            if (!has_props && import.is_none()) || length + part_length > limits.parts_chars {
                // Without its import, the name of a part from another module would mislead.
                omitted_names.extend(import.is_none().then_some(tag));
                continue;
            }
            length += part_length;
            let props = self.commit_props(tag, list);
            lines.push(format!("- {tag}: {}", join_non_empty([props, import.unwrap_or_default()], " ")));
        }
        let names = format_truncated_list(omitted_names, limits.part_name_count);
        let label = if lines.is_empty() { "Parts" } else { "More parts" };
        lines.extend((!names.is_empty()).then(|| format!("{label}: {names}.")));
        lines
    }

    pub fn render_section(&mut self, reference: &'a Reference, outline: &Outline<'a>, limits: &Limits) -> String {
        let (name, component) = (reference.get_name(), outline.component);
        let example = select_example(reference, limits.example_chars);
        let example_code = example.as_ref().map_or("", |(code, _)| code);
        let mut lines = vec![format!("# {name}")];
        if reference.is_demo || !reference.import.as_deref().is_some_and(|import| has_import(example_code, import)) {
            lines.push(reference.format_import());
        }
        lines.extend(format_deprecation(outline));
        let description = describe_component(component).filter(|_| limits.description_chars > 0);
        lines.extend(description.map(|text| summarize_sentence(&text, limits.description_chars)));
        lines.extend(component.selector.as_ref().map(|selector| format!("Selector: {}", format_code_span(selector))));
        let props = self.format_props(outline, &limits.props, true);
        lines.push(self.commit_props(name, props));
        lines.push(self.format_other_props(name, outline, &limits.props));
        let mut branch_props = component.branches.iter().flat_map(|branch| &branch.props);
        let is_polymorphic = branch_props.all(|prop| ["as", "asChild"].contains(&&*prop.name));
        let union_list =
            markdown::format_union_list(component).filter(|_| !is_polymorphic || limits.props.name_count > 0);
        lines.extend(union_list.filter(|text| text.len() <= limits.props.total_chars));
        lines.extend(Self::format_members(outline, &limits.props));
        lines.extend(self.format_parts(reference, outline, limits));
        let nesting = reference.usage.format_nesting(get_tag(component));
        let is_in_example = |text: &String| {
            text.split([' ', '>', '(', ')', ',']).all(|tag| tag.is_empty() || example_code.contains(&format!("<{tag}")))
        };
        lines.extend(nesting.filter(|text| !is_in_example(text)).map(|text| format!("Nesting: {text}")));
        // A context hook is for authors of new parts.
        for hook in component.hooks.iter().filter(|hook| !hook.name.contains("Context")).take(limits.hook_count) {
            lines.push(format_hook(hook, 2 * limits.props.type_chars, 0));
            self.type_texts.push((Importance::Usual, hook.signature.clone()));
        }
        let mut type_texts = std::mem::take(&mut self.type_texts);
        type_texts.stable_sort_by_key(|(importance, _)| *importance);
        let type_texts: Vec<String> = type_texts.into_iter().map(|(_, text)| text).collect();
        let owners: Vec<_> = std::iter::once(outline).chain(&outline.parts).map(|owner| owner.component).collect();
        lines.extend(self.declarations.render_block(&owners, &type_texts, limits.declarations_chars));
        lines.extend(reference.notes.iter().cloned());
        if let Some((code, note)) = example {
            lines.push(markdown::format_code_block(reference.group.framework, &code));
            lines.extend(note);
        }
        join_non_empty(lines, "\n")
    }

    /// One line for each of `entries`, below the import statements that they share, and the types of their required props.
    pub fn render_lines(&mut self, entries: &[(&Reference, &Outline<'_>)]) -> String {
        let (mut names_by_source, mut lines) = (IndexMap::<&str, IndexSet<&str>>::new(), Vec::new());
        let mut declarations = Vec::new();
        for &(reference, outline) in entries {
            let name = reference.get_name();
            let import = match reference.import.as_deref().and_then(split_named_import).filter(|_| !reference.is_demo) {
                Some((imported_name, source)) => {
                    names_by_source.entry(source).or_default().insert(imported_name);
                    None
                }
                None => Some(reference.format_import()),
            };
            let PropList { code_span: props, signatures, .. } = self.format_props(outline, &LINE, false);
            let required = signatures.into_iter().filter(|(importance, _)| *importance == Importance::Required);
            let type_texts = Vec::from_iter(required.map(|(_, signature)| signature));
            let max_chars = MAX_LINE_DECLARATIONS_CHARS.saturating_sub(declarations.iter().map(String::len).sum());
            declarations.extend(self.declarations.select_new_declarations(
                &[outline.component],
                &type_texts,
                max_chars,
            ));
            let props = format_line_props(outline.component, props);
            let has_parts = name != get_root_identifier(name) || !outline.parts.is_empty();
            let details = [Some(props), has_parts.then(|| "(has parts)".into()), import, format_deprecation(outline)];
            lines.push(format!("- {name}: {}", join_non_empty(details.into_iter().flatten(), " ")));
        }
        let imports = names_by_source.into_iter().map(|(source, names)| {
            format_code_span(&format!("import {{ {} }} from {source}", Vec::from_iter(names).join(", ")))
        });
        join_non_empty(imports.chain(lines).chain(format_declarations(&declarations)), "\n")
    }
}
