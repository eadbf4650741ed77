//! Loads what a response says about one component.

use futures::future::{BoxFuture, OptionFuture};
use storybook_catalog::{Catalog, ComponentKey, RequestedComponent};
use storybook_model::error::Result;
use storybook_model::{Component, Framework, StoryGroup, normalize_name};

use super::Context;
use super::story_examples::{Fidelity, StorySelector};
use crate::features::contradictions::describe_contradictions;
use crate::features::demos::is_demo;
use crate::render::examples::{ObservedUsage, add_enum_members, build_example};
use crate::render::reference::{Form, Reference, ReferenceExample};
use crate::render::text::{MAX_NAMES, format_name_list};

/// A longer docs page is referenced instead of included.
const MAX_GUIDELINES_CHARS: usize = 1200;
const MAX_OBSERVED_STORIES: usize = 24;

/// Formats the story ids in brace notation: `button--{primary,ghost}`.
fn format_story_ids(group: &StoryGroup) -> Option<String> {
    let (prefix, _) = group.list_example_stories().next()?.id.split_once("--")?;
    let names = group.list_example_stories().filter_map(|story| story.id.strip_prefix(prefix)?.strip_prefix("--"));
    Some(format!("Story ids: {prefix}--{{{}}}", names.take(MAX_NAMES).collect::<Vec<_>>().join(",")))
}

/// The content of the authored page under `title`.
async fn load_own_page(catalog: &Catalog, title: &str) -> Option<String> {
    let entry =
        catalog.list_entries_for(title).find(|entry| entry.is_authored_page() && !entry.is_excluded_from_manifest)?;
    Some(catalog.load_authored_page(entry).await.ok()?.content.clone()).filter(|content| !content.is_empty())
}

fn format_guidelines(title: &str, page: &str) -> String {
    match page.len() {
        ..=MAX_GUIDELINES_CHARS => format!("Guidelines:\n{page}"),
        _ => format!("Guidelines: call get_guidelines, topic \"{title}\"."),
    }
}

/// How the stories of `group` and `other_code` use `component` and its parts.
fn observe_usage<'a>(
    group: &StoryGroup,
    component: &Component,
    other_code: impl Iterator<Item = &'a str>,
) -> ObservedUsage {
    let is_own_tag = |tag: &str| component.has_tag(tag) || component.parts.iter().any(|part| part.has_tag(tag));
    let mut usage = ObservedUsage::default();
    other_code.for_each(|code| usage.add_code(code, &is_own_tag));
    for story in group.list_example_stories().take(MAX_OBSERVED_STORIES).filter(|_| group.framework == Framework::React)
    {
        usage.add_code(&build_example(group, story, true).code, &is_own_tag);
    }
    usage
}

impl Context {
    /// `key` is the result of `Catalog::resolve_component` for `name`, which can be the tag of a part.
    pub fn load_reference<'a>(
        &'a self,
        key: &'a ComponentKey,
        name: &'a str,
        form: Form,
    ) -> BoxFuture<'a, Result<Reference>> {
        // Boxed, because several tools contain this future.
        Box::pin(self.build_reference(key, name, form))
    }

    async fn build_reference(&self, key: &ComponentKey, name: &str, form: Form) -> Result<Reference> {
        let (catalog, title) = (self.get_catalog()?, self.get_catalog()?.get_title(key));
        let page = OptionFuture::from((form != Form::Line).then(|| load_own_page(catalog, title)));
        let (requested, page) = futures::join!(catalog.load_component_of(key, name), page);
        let RequestedComponent { group, part } = requested?;
        let (group, page) = (add_enum_members(group), page.flatten());
        let (component, has_extras) = (part.as_ref().unwrap_or(&group.component), form == Form::Full && part.is_none());
        let tokens = OptionFuture::from(has_extras.then(|| catalog.load_used_tokens(&group)));
        let (import, tokens) = futures::join!(catalog.resolve_import_statement(&group, component), tokens);
        let is_demo = part.is_none() && is_demo(&group);
        if form == Form::Line {
            return Ok(Reference::new(form, group, part, import, is_demo));
        }
        let usage_context = self.load_usage_context(&group, component).await;

        let main_import = catalog.resolve_import_statement(&group, &group.component).await;
        let selector =
            StorySelector { catalog, parser: self.create_parser(), group: &group, import: main_import.as_deref() };
        let stories = match part {
            None => selector.select_examples().await,
            Some(_) => {
                let mut stories = group.list_example_stories();
                let story = stories.find(|story| normalize_name(&story.name).ends_with(&normalize_name(name)));
                let example = OptionFuture::from(story.map(|story| selector.build_example(story))).await;
                Vec::from_iter(example.filter(|example| example.fidelity < Fidelity::Incomplete))
            }
        };
        let base = stories.first().filter(|_| has_extras);
        let variations =
            OptionFuture::from(base.map(|base| selector.format_variations(base))).await.unwrap_or_default();
        let usage_example = usage_context.example.map(|example| ReferenceExample {
            heading: format!("Example, from {}", example.source_label),
            code: example.typed_file,
            description: None,
            note: None,
        });
        let examples: Vec<_> =
            usage_example.into_iter().chain(stories.into_iter().map(|story| story.example)).collect();

        let example_code = examples.first().map(|example| example.code.as_str()).into_iter();
        let usage =
            observe_usage(&group, component, example_code.chain(usage_context.files.iter().map(|text| text.as_str())));
        let notes = describe_contradictions(component, page.as_deref().filter(|_| part.is_none())).into_iter();
        let notes = notes.chain(usage_context.notes).collect();
        let appendix = [
            format_name_list("Tokens", tokens.iter().flatten().map(String::as_str)),
            format_story_ids(&group),
            page.map(|page| format_guidelines(title, &page)),
        ];
        let appendix = appendix.into_iter().flatten().filter(|_| has_extras).collect();
        let reference = Reference::new(form, group, part, import, is_demo);
        Ok(Reference { examples, usage, notes, variations, appendix, ..reference })
    }
}
