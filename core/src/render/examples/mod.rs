//! Renders a story as usage code in the framework's syntax.

mod attributes;
mod enum_members;
mod names;
mod observed;
mod standalone;
mod story_source;
mod template;

use storybook_model::{Framework, Story, StoryGroup};
use storybook_syntax::format_code_span;

use self::attributes::Attributes;
pub use self::attributes::{format_key, format_literal};
pub use self::enum_members::add_enum_members;
pub use self::names::{collect_capitalized_names, is_global_name};
pub use self::observed::ObservedUsage;
pub use self::standalone::build_preamble;
use self::story_source::StorySource;
pub use self::template::TemplateExample;

const MAX_VARIATION_CHARS: usize = 200;

pub struct Example {
    pub code: String,
    /// Whether `code` is a function rather than markup, as for a story with state.
    pub is_block: bool,
    /// A caveat for an example that is incomplete or indirect.
    pub note: Option<&'static str>,
}

/// The note for an example that was built from the args of `story` alone.
fn describe_omitted_code(story: &Story) -> Option<&'static str> {
    if story.has_render {
        return Some("The story also has a render function, which could not be recovered. Only its args are shown.");
    }
    story.args.contains_key("$").then_some("The story has more args, which are computed at run time.")
}

pub fn build_example(group: &StoryGroup, story: &Story, keep_types: bool) -> Example {
    if group.framework != Framework::React {
        return TemplateExample::new(group, story).to_example();
    }
    let source = story.source.as_deref().and_then(StorySource::parse);
    let attributes = Attributes::new(group, story, source.as_ref());
    let from_markup = |code: String| Example { code, is_block: false, note: None };
    let from_snippet = || {
        let snippet = story.snippet.as_deref().filter(|_| story.has_render || attributes.has_placeholders())?;
        let parsed = StorySource::parse(snippet).and_then(|source| source.render_example(&attributes, keep_types));
        Some(parsed.unwrap_or_else(|| from_markup(attributes.expand_snippet(snippet))))
    };
    let from_source = source.as_ref().and_then(|source| source.render_example(&attributes, keep_types));
    from_source.or_else(from_snippet).unwrap_or_else(|| match &group.component.export_name {
        Some(tag) => Example { note: describe_omitted_code(story), ..from_markup(attributes.format_element(tag)) },
        None => Example {
            note: Some("No tag is known for this title, so this is the story as it was written."),
            ..from_markup(story.source.clone().unwrap_or_default())
        },
    })
}

/// Wraps the React `example` in a complete file.
pub fn build_full_example(import: Option<&str>, example: &Example) -> String {
    let code = &example.code;
    let import = import.map(|line| format!("{line}\n\n")).unwrap_or_default();
    let name = if code.contains("<Example") { "Usage" } else { "Example" };
    if example.is_block {
        format!("{import}export {}", code.replacen("Example", name, 1))
    } else if code.starts_with('<') {
        format!("{import}export function {name}() {{\n  return (\n{}\n  );\n}}", indent(code, 4))
    } else {
        format!("{import}{code}")
    }
}

/// Replaces the function at the end of `file` with its markup, if it has no parameter and no other statement.
pub fn unwrap_example_function(file: &str) -> String {
    let unwrap = || {
        let (preamble, body) = file.split_once("export function Example() {\n  return (\n")?;
        let lines = body.strip_suffix("\n  );\n}")?.lines().map(|line| line.strip_prefix("    ").unwrap_or(line));
        let preamble = preamble.trim_end();
        // Without a semicolon, the markup would continue the preceding statement.
        let is_terminated =
            preamble.is_empty() || preamble.ends_with(';') || preamble.lines().last()?.starts_with("//");
        is_terminated.then(|| preamble.lines().chain(lines).collect::<Vec<_>>().join("\n"))
    };
    unwrap().unwrap_or_else(|| file.to_owned())
}

/// A self-contained file with its imports and helpers. `None` unless `story` is a React story that was read from source.
pub fn build_standalone_example(
    group: &StoryGroup,
    story: &Story,
    import: Option<&str>,
    example: &Example,
) -> Option<String> {
    let scope = story.scope.as_ref().filter(|_| group.framework == Framework::React)?;
    let component_import = group.display_name().split('.').next().zip(import);
    let preamble = standalone::build_preamble(&example.code, scope, component_import);
    Some(build_full_example(Some(preamble.as_str()).filter(|text| !text.is_empty()), example))
}

/// `size="sm"` as Markdown, if `story` differs from `base` only in its args.
pub fn describe_variation(group: &StoryGroup, base: &Story, story: &Story) -> Option<String> {
    let [base_source, source] = [base, story].map(|story| story.source.as_deref().and_then(StorySource::parse));
    let [base_render, render] =
        [&base_source, &source].map(|source| source.as_ref().and_then(StorySource::render_text));
    let is_render_known = story.has_render == render.is_some();
    if story.has_render != base.has_render || render != base_render || !is_render_known {
        return None;
    }
    // The bindings of a template need not have the names of the args, unless it spreads them.
    let has_spread = |markup: &String| markup.contains("v-bind=\"args\"") || markup.contains("{...args}");
    let passes_args = story.snippet == base.snippet && story.snippet.as_ref().is_none_or(has_spread);
    if group.framework != Framework::React && !passes_args {
        return None;
    }
    let base_attributes = Attributes::new(group, base, base_source.as_ref()).format_attributes(&[]);
    let is_inherited = |name: &&String| {
        base.args.get(*name) == story.args.get(*name)
            && source.as_ref().is_none_or(|source| source.get_arg_source(name).is_none())
    };
    let inherited: Vec<String> = story.args.keys().filter(is_inherited).cloned().collect();
    let mut changes = Attributes::new(group, story, source.as_ref()).format_attributes(&inherited);
    changes.retain(|attribute| !base_attributes.contains(attribute));
    let changed_code = changes.join(" ");

    let mut parts = Vec::from_iter((!changed_code.is_empty()).then(|| format_code_span(&changed_code)));
    let removed_names = base.args.keys().filter(|name| !story.args.contains_key(*name) && *name != "$");
    parts.extend(removed_names.map(|name| format!("no {}", format_code_span(name))));
    let line = parts.join(" and ");
    let is_short = !changed_code.contains('\n') && line.len() <= MAX_VARIATION_CHARS;
    (is_short && !line.is_empty()).then_some(line)
}

pub fn indent(code: &str, width: usize) -> String {
    code.lines().map(|line| format!("{:width$}{line}", "").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

/// Removes the common indentation of all lines but the first, which a span already starts without.
fn dedent(code: &str) -> String {
    let mut lines = code.trim().lines();
    let indentation_width = |line: &str| line.len() - line.trim_ascii_start().len();
    let first = lines.next().unwrap_or_default();
    let min_indentation =
        lines.clone().filter(|line| !line.trim().is_empty()).map(indentation_width).min().unwrap_or_default();
    std::iter::once(first)
        .chain(lines.map(|line| line.get(min_indentation..).unwrap_or_default()))
        .collect::<Vec<_>>()
        .join("\n")
}
