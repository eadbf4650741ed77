//! Selects the stories that a response prints. A React story is printed only if it stands alone and passes the check.

use std::sync::Arc;

use storybook_catalog::Catalog;
use storybook_io::boxed;
use storybook_model::error::Result;
use storybook_model::{Framework, SortExt, Story, StoryGroup};
use storybook_syntax::collapse_whitespace;

use super::Context;
use crate::check::{ExampleReport, Parser, check_example};
use crate::features::story_examples::StoryCode;
use crate::features::template_examples::build_template_file;
use crate::render::examples::{
    TemplateExample, build_example, build_standalone_example, describe_variation, unwrap_example_function,
};
use crate::render::markdown::format_code_block;
use crate::render::reference::ReferenceExample;
use crate::render::text::{format_name_list, summarize_text};

/// The number of stories that are checked for the main example, and for the variations.
const MAX_CHECKED_STORIES: usize = 12;
/// No alternative is needed for an example of at most this length.
const SHORT_EXAMPLE_CHARS: usize = 800;
const MAX_VARIATIONS_CHARS: usize = 700;
const MAX_STORY_NOTE_CHARS: usize = 160;

pub struct StorySelector<'a> {
    pub catalog: &'a Catalog,
    pub parser: Parser,
    pub group: &'a Arc<StoryGroup>,
    /// The import statement of the main component.
    pub import: Option<&'a str>,
}

/// How near an example is to its story, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    Complete,
    /// Complete, but it does not render the component itself.
    Indirect,
    /// Valid, after some of the story's code was removed.
    Reduced,
    /// Complete, but it passes a deprecated prop.
    Deprecated,
    /// It does not work as it is, and its note says why.
    Incomplete,
}

pub struct StoryExample<'a> {
    pub story: &'a Story,
    pub fidelity: Fidelity,
    pub example: ReferenceExample,
}

fn describe_incomplete_code(code: &StoryCode) -> Option<String> {
    let names = code.story_only_names.iter().map(String::as_str);
    let describe_names = || format_name_list("Only the story's file has these, so supply your own", names);
    code.get_note().map(str::to_owned).or_else(describe_names)
}

impl<'a> StorySelector<'a> {
    #[boxed]
    async fn check_file(&self, code: &StoryCode, file: &str) -> ExampleReport {
        check_example(&self.parser, &[std::slice::from_ref(self.group), &code.groups].concat(), file).await
    }

    /// Returns `file` and a note, after removing the attributes that the types reject. `None` if an error remains.
    async fn repair_file(&self, code: &StoryCode, file: String) -> Option<(String, Option<String>)> {
        let report = self.check_file(code, &file).await;
        if report.rejected_attributes.is_empty() {
            return (!report.has_error).then_some((file, None));
        }
        let names: indexmap::IndexSet<&str> = report.rejected_attributes.iter().map(|(_, name)| &**name).collect();
        let note = format_name_list("The story also passes these, which the types reject", names);
        let repaired = report.remove_rejected_attributes(&file);
        (!self.check_file(code, &repaired).await.has_error).then_some((repaired, note))
    }

    async fn build_react_file(&self, story: &Story) -> (Fidelity, String, Option<String>) {
        let code = StoryCode::load(self.catalog, self.group, story, self.import).await;
        let file = code.format_file();
        if code.is_complete() {
            let report = self.check_file(&code, &file).await;
            let root = storybook_model::get_root_identifier(self.group.display_name());
            if !report.has_error {
                let fidelity = match file.contains(&format!("<{root}")) {
                    _ if report.uses_deprecated_prop => Fidelity::Deprecated,
                    true => Fidelity::Complete,
                    false => Fidelity::Indirect,
                };
                return (fidelity, file, None);
            }
            if let Some((file, note)) = self.repair_file(&code, file.clone()).await {
                return (Fidelity::Reduced, file, note);
            }
        }
        if let Some(trimmed) = code.format_trimmed_file(self.group)
            && let Some((file, note)) = self.repair_file(&code, trimmed).await
        {
            return (Fidelity::Reduced, file, note.or(code.get_note().map(str::to_owned)));
        }
        let note = describe_incomplete_code(&code).unwrap_or_else(|| "This story does not pass the check.".into());
        (Fidelity::Incomplete, file, Some(note))
    }

    /// A Vue or Svelte file. For the other frameworks, only the markup unless it needs a script.
    async fn build_template_code(&self, story: &Story) -> (Fidelity, String, Option<String>) {
        let example = TemplateExample::new(self.group, story);
        let fidelity = match example.note {
            _ if example.markup.is_empty() => Fidelity::Incomplete,
            Some(_) => Fidelity::Reduced,
            None if example.has_inputs() => Fidelity::Indirect,
            None => Fidelity::Complete,
        };
        let code = if self.group.framework.is_tag_imported_by_name() || example.has_variables() {
            build_template_file(self.catalog, self.group, story, &example).await
        } else {
            example.markup
        };
        (fidelity, code, example.note.map(str::to_owned))
    }

    pub async fn build_example(&self, story: &'a Story) -> StoryExample<'a> {
        let has_tag = self.group.component.export_name.is_some();
        let (fidelity, code, note) = if self.group.framework != Framework::React {
            self.build_template_code(story).await
        } else if has_tag || story.has_render {
            self.build_react_file(story).await
        } else {
            let example = build_example(self.group, story, true);
            let fidelity = if example.note.is_some() { Fidelity::Incomplete } else { Fidelity::Complete };
            let code = build_standalone_example(self.group, story, self.import, &example).unwrap_or(example.code);
            (fidelity, code, example.note.map(str::to_owned))
        };
        let (heading, description) =
            (format!("Example: {}", collapse_whitespace(&story.name)), story.description.clone());
        StoryExample { story, fidelity, example: ReferenceExample { heading, description, code, note } }
    }

    /// Like `build_example`, but keeps the code that only the story's file has, and names it in the note.
    pub async fn build_whole_example(&self, story: &'a Story) -> ReferenceExample {
        let StoryExample { fidelity, example, .. } = self.build_example(story).await;
        if fidelity != Fidelity::Reduced || self.group.framework != Framework::React {
            return example;
        }
        let code = StoryCode::load(self.catalog, self.group, story, self.import).await;
        match describe_incomplete_code(&code) {
            Some(note) => ReferenceExample { code: code.format_file(), note: Some(note), ..example },
            None => example,
        }
    }

    /// The alternatives for the main example, the best first: `Default`, or else the first complete story.
    pub async fn select_examples(&self) -> Vec<StoryExample<'a>> {
        let mut stories: Vec<&Story> = self.group.list_example_stories().collect();
        stories.stable_sort_by_key(|story| story.name != "Default");
        let mut examples = Vec::new();
        for story in stories.into_iter().take(MAX_CHECKED_STORIES) {
            let example = self.build_example(story).await;
            let is_sufficient =
                example.fidelity == Fidelity::Complete && example.example.code.len() <= SHORT_EXAMPLE_CHARS;
            examples.extend((!example.example.code.is_empty()).then_some(example));
            if is_sufficient {
                break;
            }
        }
        examples.stable_sort_by_key(|example| example.fidelity);
        let best_fidelity = examples.first().map_or(Fidelity::Complete, |example| example.fidelity);
        examples.retain(|example| example.fidelity <= best_fidelity.max(Fidelity::Reduced));
        examples
    }

    /// Returns `story` if it is complete or no story is, and otherwise a story that is.
    pub async fn replace_incomplete_story(&self, story: &'a Story) -> &'a Story {
        let fidelity = self.build_example(story).await.fidelity;
        if fidelity == Fidelity::Complete {
            return story;
        }
        let examples = self.select_examples().await;
        // A template without an example is omitted, so any other is better.
        let is_omitted = self.group.framework != Framework::React && fidelity == Fidelity::Incomplete;
        let replacement = examples.iter().find(|example| is_omitted || example.fidelity == Fidelity::Complete);
        replacement.map_or(story, |example| example.story)
    }

    /// Formats `story` as its difference from `base`, or else as code without the imports that `base` has.
    async fn format_variation(&self, base: &StoryExample<'_>, story: &'a Story) -> Option<String> {
        let StoryExample { fidelity, example, .. } = self.build_example(story).await;
        if fidelity > Fidelity::Indirect {
            return None;
        }
        let name = collapse_whitespace(&story.name);
        let note = story.description.as_deref().map(|text| format!(" {}", summarize_text(text, MAX_STORY_NOTE_CHARS)));
        let is_import = |line: &str| line.starts_with("import ") || line.starts_with("// Import unknown");
        let is_new = |line: &&str| !is_import(line) || !base.example.code.lines().any(|other| other == *line);
        let code = match self.group.framework {
            Framework::React => {
                unwrap_example_function(&example.code).lines().filter(is_new).collect::<Vec<_>>().join("\n")
            }
            _ => build_example(self.group, story, true).code,
        };
        let needs_preamble = self.group.framework == Framework::React && code.lines().any(is_import);
        let difference = describe_variation(self.group, base.story, story);
        Some(match difference.filter(|_| base.fidelity <= Fidelity::Indirect && !needs_preamble) {
            Some(difference) => {
                format!(
                    "- {name}: {} with {difference}.{}",
                    collapse_whitespace(&base.story.name),
                    note.unwrap_or_default()
                )
            }
            None => {
                format!("- {name}:{}\n{}", note.unwrap_or_default(), format_code_block(self.group.framework, &code))
            }
        })
    }

    /// The stories other than `base`. Those that are long or incomplete are only named.
    pub async fn format_variations(&self, base: &StoryExample<'_>) -> Vec<String> {
        let (mut lines, mut length, mut omitted_names) = (Vec::new(), 0, Vec::new());
        for (index, story) in self.group.list_example_stories().filter(|story| story.id != base.story.id).enumerate() {
            let line = if index < MAX_CHECKED_STORIES { self.format_variation(base, story).await } else { None };
            match line.filter(|line| length + line.len() <= MAX_VARIATIONS_CHARS) {
                Some(line) => {
                    length += line.len();
                    lines.push(line);
                }
                None => omitted_names.push(story.name.as_str()),
            }
        }
        lines.extend(format_name_list(&format!("More, by \"{}: story\"", self.group.display_name()), omitted_names));
        lines
    }
}

impl Context {
    /// Markdown blocks with the main example of `group` and its variations. `import` is that of its main component.
    pub async fn render_checked_stories(&self, group: &Arc<StoryGroup>, import: Option<&str>) -> Result<Vec<String>> {
        let selector = StorySelector { catalog: self.get_catalog()?, parser: self.create_parser(), group, import };
        let Some(base) = selector.select_examples().await.into_iter().next() else { return Ok(Vec::new()) };
        let heading = format!("## Stories\n\n### {}", collapse_whitespace(&base.story.name));
        let blocks =
            [heading, base.example.render(group.framework), selector.format_variations(&base).await.join("\n")];
        Ok(blocks.into_iter().filter(|block| !block.is_empty()).collect())
    }
}
