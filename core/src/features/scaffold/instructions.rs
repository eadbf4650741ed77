//! Renders story-writing instructions from a Storybook's conventions.

use storybook_catalog::read::read_file_component;
use storybook_syntax::{format_code_block, format_code_span};

use super::template_stories::get_instruction_parts;
use super::{Conventions, ScaffoldTarget, generate_story_file};

const SAMPLE_SOURCE: &str = r#"export interface ExampleProps { label: string; size?: "md" | "lg" }"#;

pub fn render_instructions(conventions: &Conventions) -> String {
    let (sample_source, framework_rule) = get_instruction_parts(conventions.framework).unzip();
    let sample_source = sample_source.unwrap_or(SAMPLE_SOURCE);
    let (title, declaration) =
        (conventions.format_title("Example"), read_file_component("Example", sample_source).unwrap_or_default());
    let sample = generate_story_file(
        &ScaffoldTarget {
            name: "Example",
            title: &title,
            import_path: &conventions.get_component_specifier("Example"),
            description: None,
            declaration: &declaration,
        },
        conventions,
    );
    let format_rule = match conventions.style.uses_factories {
        _ if conventions.uses_svelte_csf() => {
            "Stories here are Svelte CSF: `defineMeta({…})` and `<Story>`.".to_owned()
        }
        true => "Stories here are CSF factories: `preview.meta({…})` and `meta.story({…})`.".to_owned(),
        false => format!(
            "Stories here are CSF 3 objects, with `Meta` and `StoryObj` from {}.",
            format_code_span(&conventions.types_package)
        ),
    };
    let test_packages = match conventions.version.0 {
        ..8 => "`@storybook/testing-library` and `@storybook/jest`",
        8 => "`@storybook/test`",
        _ => "`storybook/test`",
    };
    let reference_path = conventions.reference.as_ref().and_then(|entry| entry.import_path.as_deref());
    let tags = conventions.tags.iter().map(|tag| format_code_span(tag)).collect::<Vec<_>>().join(", ");
    let rules = [
        Some(format_rule),
        Some(format!("Set the title to {}.", format_code_span(&conventions.format_title("Name")))),
        reference_path.map(|path| format!("Follow the file name and location of {}.", format_code_span(path))),
        (!tags.is_empty()).then(|| format!("Give the meta the tags {tags}.")),
        conventions
            .style
            .layout
            .as_ref()
            .map(|layout| format!("Set `parameters.layout` to {}.", format_code_span(layout))),
        Some("Set `component`, so that props are documented. Put required props in the meta's `args`.".into()),
        Some(
            "Write one story for each state that looks or behaves differently, and change only `args` where you can."
                .into(),
        ),
        framework_rule.map(str::to_owned),
        Some(format!("Helpers for `play` functions come from {test_packages}.")),
        Some(
            "scaffold_story writes this file from a component's source. Check any markup in it with validate_usage."
                .into(),
        ),
    ];
    let rules: Vec<String> = rules.into_iter().flatten().map(|rule| format!("- {rule}")).collect();
    format!(
        "# Writing a story for Storybook {}\n\n{}\n\n{}",
        conventions.version.0,
        rules.join("\n"),
        format_code_block(&sample.content, storybook_syntax::paths::extension(&sample.filename))
    )
}
