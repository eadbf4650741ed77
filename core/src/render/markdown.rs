//! Renders components and stories as Markdown.

use serde_json::Value as Json;
use storybook_model::{
    Component, Framework, Prop, PropGroup, PropGroupKind, PropKind, SortExt, Story, StoryGroup, count_name_words,
    format_truncated_list, format_unquoted, is_style_prop_name,
};
use storybook_syntax::{close_open_code_block, collapse_whitespace, format_code_cell, format_table_cell as cell};
use storybook_typescript::format_single_line;

use crate::render::examples::{build_example, build_standalone_example, describe_variation};
use crate::render::prop_layout::PropLayout;
use crate::render::text::format_name_list;
use crate::render::type_declarations::select_declarations;

pub const MEMBER_SECTIONS: [(PropKind, &str); 4] = [
    (PropKind::Event, "Events"),
    (PropKind::Slot, "Slots"),
    (PropKind::CssPart, "CSS parts"),
    (PropKind::CssProperty, "CSS properties"),
];
const MAX_LISTED_VALUES: usize = 40;
/// The number of values that are listed for a type which also allows others.
const MAX_SUGGESTED_VALUES: usize = 24;
const MAX_DECLARATIONS_CHARS: usize = 4000;

pub fn format_code_block(framework: Framework, code: &str) -> String {
    let language = match framework {
        Framework::React => "tsx",
        Framework::Vue => "vue",
        Framework::Svelte => "svelte",
        _ if code.starts_with("import ") => "ts",
        Framework::Angular | Framework::WebComponents | Framework::Html => "html",
    };
    storybook_syntax::format_code_block(code, language)
}

/// Formats `note` as `Deprecated: use fullWidth.`
pub fn format_deprecation(note: &str) -> String {
    if note.is_empty() { "Deprecated.".into() } else { format!("Deprecated: {note}") }
}

/// Yields the formatted deprecation note, then the description, each if present.
pub fn format_notes(deprecated: &Option<String>, description: &Option<String>) -> impl Iterator<Item = String> + use<> {
    deprecated.as_deref().map(format_deprecation).into_iter().chain(description.clone())
}

/// Describes the inherited and undocumented props that `component.props` omits.
pub fn format_inherited_props(component: &Component) -> Option<String> {
    let undocumented_names: Vec<&String> =
        component.undocumented_props.iter().filter(|name| component.find_prop(name).is_none()).collect();
    let mut parts: Vec<String> = match undocumented_names.len() {
        count if count > MAX_LISTED_VALUES => vec![format!("{count} style props")],
        _ => undocumented_names.into_iter().cloned().collect(),
    };
    parts.extend(match (component.element.as_deref(), component.dom_attribute_count) {
        (None, 0) => component.has_dom_group().then(|| "HTML attributes".into()),
        (None, count) => Some(format!("its element's {count} DOM attributes")),
        (Some(""), _) => Some("HTML attributes".into()),
        (Some(tag), _) => Some(format!("the attributes of <{tag}>")),
    });
    let bases: Vec<&str> =
        component.unresolved_types.iter().map(String::as_str).filter(|base| !base.is_empty()).take(3).collect();
    parts.extend((!bases.is_empty()).then(|| format!("props that could not be read ({})", bases.join(", "))));
    (!parts.is_empty()).then(|| format!("Also accepts {}.", parts.join(", ")))
}

/// Formats each style group in one line. The names of a group that `parent` also has are not repeated.
pub fn format_style_groups(component: &Component, parent: Option<&Component>) -> Vec<String> {
    let format_group = |group: &PropGroup| {
        let is_in_parent = parent.is_some_and(|parent| parent.prop_groups.iter().any(|other| other.name == group.name));
        let mut names: Vec<&str> = group.prop_names.iter().map(String::as_str).collect();
        // Vendor prefixes sort first in a declaration, so the common names are moved before them.
        names.stable_sort_by_cached_key(
            |name| if is_style_prop_name(name) { count_name_words(name) } else { usize::MAX },
        );
        let names = format_truncated_list(names, MAX_LISTED_VALUES);
        let suffix = if is_in_parent { String::new() } else { format!(": {names}") };
        format!("Style props of {}{suffix}.", group.name)
    };
    component.prop_groups.iter().filter(|group| group.kind == PropGroupKind::Style).map(format_group).collect()
}

/// Formats each member of a union props type as an object type.
pub fn format_union_members(component: &Component) -> Vec<String> {
    let format_field = |prop: &Prop| {
        format!(
            "{}{}: {}",
            prop.name,
            if prop.is_required() { "" } else { "?" },
            prop.r#type.as_ref().map_or("unknown", |prop_type| &prop_type.text)
        )
    };
    component
        .branches
        .iter()
        .map(|branch| format!("{{ {} }}", branch.props.iter().map(format_field).collect::<Vec<_>>().join("; ")))
        .collect()
}

/// Formats the union members as a list, if the props type is a union.
pub fn format_union_list(component: &Component) -> Option<String> {
    let format_item = |member: &String| format!("\n- {}", storybook_syntax::format_code_span(member));
    let items: String = format_union_members(component).iter().map(format_item).collect();
    (!items.is_empty()).then(|| format!("The props are one of:{items}"))
}

fn format_values(values: &[&Json], max_count: usize, separator: &str) -> String {
    let mut texts: Vec<String> = values.iter().take(max_count).map(ToString::to_string).collect();
    texts.extend((values.len() > max_count).then(|| format!("… {} more", values.len() - max_count)));
    texts.join(separator)
}

/// Formats the type of `prop`, with its literal values expanded. The options of a control are labelled as such.
pub fn format_prop_type(prop: &Prop) -> String {
    let mut values = prop.get_suggested_values();
    let declared_type = prop.r#type.as_ref().map(|prop_type| prop_type.text.as_str()).unwrap_or_default();
    // A docgen tool leaves doc comments in a type.
    let has_comment = declared_type.contains("/**");
    let declared_type = if has_comment { format_single_line(declared_type) } else { declared_type.to_owned() };
    let type_lists_values = values.len() <= MAX_LISTED_VALUES
        && values.iter().all(|value| {
            declared_type.contains(&format_unquoted(value)) || (value.is_boolean() && declared_type.contains("boolean"))
        });
    let is_from_code = prop.r#type.as_ref().is_some_and(|prop_type| prop_type.origin.is_from_code());
    let mut literals = prop.r#type.iter().flat_map(|prop_type| &prop_type.literals);
    let has_enum_members = literals.any(|literal| literal.expression.is_some());
    let has_value = |text: &str| values.iter().any(|value| value.as_str() == Some(text));
    match prop.get_closed_type() {
        _ if type_lists_values || has_enum_members => declared_type,
        Some(_) => format_values(&values, MAX_LISTED_VALUES, " | "),
        // The literals of such a type are the names of all HTML elements.
        None if (declared_type.contains("ElementType") || has_value("abbr")) && values.len() > MAX_LISTED_VALUES => {
            declared_type
        }
        None if is_from_code => {
            values.retain(|value| value.as_str().is_none_or(|text| !is_css_wide_keyword(text)));
            let examples = format_values(&values, MAX_SUGGESTED_VALUES, ", ");
            if values.is_empty() { declared_type } else { format!("{declared_type}, such as {examples}") }
        }
        None if prop.options.is_empty() || prop.has_mapping => format_values(&values, MAX_LISTED_VALUES, " | "),
        None => format!("not typed; its control offers {}", format_values(&values, MAX_LISTED_VALUES, ", ")),
    }
}

fn is_css_wide_keyword(text: &str) -> bool {
    matches!(text, "initial" | "revert" | "revert-layer" | "unset")
        || text.starts_with("-moz-")
        || text.starts_with("-webkit-")
}

/// A suffix such as ` (slot)`, or an empty string for an ordinary prop.
pub fn format_kind_suffix(prop: &Prop) -> String {
    prop.kind.map(|kind| format!(" ({})", heck::AsKebabCase(format!("{kind:?}")))).unwrap_or_default()
}

fn format_prop_row(prop: &Prop) -> String {
    let kind = if prop.kind == Some(PropKind::Control) { format_kind_suffix(prop) } else { String::new() };
    let default = if prop.is_required() { "required" } else { prop.default.as_deref().unwrap_or_default() };
    let notes: Vec<String> = format_notes(&prop.deprecated, &prop.description).collect();
    format!(
        "| {}{kind} | {} | {} | {} |",
        cell(&prop.name),
        format_code_cell(&format_prop_type(prop)),
        format_code_cell(default),
        cell(&notes.join(" "))
    )
}

/// A table of the `members` that have one of `kinds`. `label` is the header of the column of names.
fn format_member_table(label: &str, members: &[&Prop], kinds: &[Option<PropKind>]) -> Option<String> {
    let members = members.iter().filter(|member| kinds.contains(&member.kind));
    let rows: Vec<String> = members.copied().map(format_prop_row).collect();
    (!rows.is_empty())
        .then(|| format!("| {label} | Type | Default | Description |\n| --- | --- | --- | --- |\n{}", rows.join("\n")))
}

pub fn format_two_way_bindings(component: &Component) -> Option<String> {
    let bindable = component.visible_props().filter(|prop| prop.is_bindable == Some(true));
    format_name_list("Two-way bindings", bindable.map(|prop| &*prop.name))
}

/// The two-way bindings, and one section for each kind of member that is not a prop.
fn render_member_sections(component: &Component, members: &[&Prop]) -> Vec<String> {
    let sections = MEMBER_SECTIONS.iter().filter_map(|(kind, label)| {
        Some(format!("### {label}\n\n{}", format_member_table("Name", members, &[Some(*kind)])?))
    });
    format_two_way_bindings(component).into_iter().chain(sections).collect()
}

/// The table of props, followed by the summarized props, the union members, the hooks and the referenced types.
fn render_props_section(component: &Component, parent: Option<&Component>) -> Vec<String> {
    let layout = PropLayout::new(component);
    let table = format_member_table("Prop", &layout.listed, &[None, Some(PropKind::Control)]);
    let mut blocks = Vec::from_iter(table.into_iter().chain(layout.format_style_line()));
    blocks.extend(format_style_groups(component, parent));
    blocks.extend(
        [layout.format_customization_line(), format_inherited_props(component), format_union_list(component)]
            .into_iter()
            .flatten(),
    );
    blocks.extend(render_member_sections(component, &layout.listed));
    let hooks: Vec<String> = component.hooks.iter().map(|hook| format!("{}{}", hook.name, hook.signature)).collect();
    blocks.extend(hooks.iter().map(|hook| format!("Hook: {}", storybook_syntax::format_code_span(hook))));
    let type_texts: Vec<String> = layout.listed.iter().copied().map(format_prop_type).chain(hooks).collect();
    let is_in_parent = |text: &str| parent.is_some_and(|parent| parent.types.iter().any(|other| other == text));
    let declarations = component.types.iter().map(String::as_str);
    let declarations = select_declarations(declarations, &type_texts, MAX_DECLARATIONS_CHARS, &is_in_parent);
    let declarations: Vec<String> = declarations.into_iter().map(|(_, text)| text).collect();
    blocks.extend(
        (!declarations.is_empty()).then(|| storybook_syntax::format_code_block(&declarations.join("\n"), "ts")),
    );
    blocks
}

fn render_summary(component: &Component) -> impl Iterator<Item = String> {
    format_notes(&component.deprecated, &component.description).map(|text| close_open_code_block(&text))
}

pub fn render_story(group: &StoryGroup, story: &Story) -> String {
    let mut example = build_example(group, story, true);
    if let Some(standalone_code) = build_standalone_example(group, story, group.component.import.as_deref(), &example) {
        example.code = standalone_code;
    }
    let code = (!example.code.is_empty()).then(|| format_code_block(group.framework, &example.code));
    let note = example.note.filter(|_| code.is_some() || group.framework != Framework::React).map(str::to_owned);
    story
        .description
        .as_deref()
        .map(close_open_code_block)
        .into_iter()
        .chain(code)
        .chain(note)
        .collect::<Vec<_>>()
        .join("\n\n")
}

/// Renders the blocks that describe the component of `group` and its parts.
pub fn render_api(group: &StoryGroup, import: Option<&str>) -> Vec<String> {
    let component = &group.component;
    let mut blocks = vec![format!("# {}", group.display_name())];
    blocks.extend(render_summary(component));
    blocks.extend(import.map(|line| storybook_syntax::format_code_block(line, "ts")));
    blocks.push("## Props".into());
    match render_props_section(component, None) {
        props_blocks if props_blocks.is_empty() => {
            blocks.push("This Storybook does not document the component's props.".into())
        }
        table => blocks.extend(table),
    }
    for part in &component.parts {
        blocks.push(format!("## {}", part.export_name.as_deref().unwrap_or_default()));
        blocks.extend(render_summary(part).chain(render_props_section(part, Some(component))));
    }
    blocks
}

/// Renders the equivalent of Storybook's autodocs page, with at most `max_stories` full examples.
pub fn render_component(group: &StoryGroup, import: Option<&str>, max_stories: usize) -> String {
    let mut blocks = render_api(group, import);
    let stories: Vec<&Story> = group.list_example_stories().collect();
    blocks.extend((!stories.is_empty()).then(|| "## Stories".to_owned()));
    let (mut remaining_examples, mut omitted_names) = (max_stories, Vec::new());
    for story in &stories {
        let first = stories[0];
        match describe_variation(group, first, story).filter(|_| story.scope.is_some()) {
            Some(difference) => blocks.push(format!(
                "### {}\n\n{}{} with {difference}",
                collapse_whitespace(&story.name),
                story.description.as_ref().map(|text| format!("{text} ")).unwrap_or_default(),
                first.name
            )),
            None if remaining_examples == 0 => omitted_names.push(story.name.as_str()),
            None => {
                remaining_examples -= 1;
                blocks.push(format!("### {}\n\n{}", collapse_whitespace(&story.name), render_story(group, story)));
            }
        }
    }
    blocks.extend((!omitted_names.is_empty()).then(|| format!("Also: {}.", omitted_names.join(", "))));
    blocks.extend(group.load_errors.iter().map(|load_error| format!("Could not read {load_error}")));
    blocks.join("\n\n")
}
