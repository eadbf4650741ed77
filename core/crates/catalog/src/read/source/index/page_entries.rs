//! The index entry of an MDX page.

use storybook_interpreter::{Interpreter, Value};
use storybook_model::{Entry, EntryKind};
use storybook_project::{ProjectLinker, paths};

use super::super::config::MatchedFile;
use super::super::mdx::MdxDocument;
use super::super::naming;
use super::IndexOptions;
use super::story_entries::IndexedStories;
use crate::read::csf;

/// The props of a page's `<Meta>`.
pub struct PageMeta {
    title: Option<String>,
    name: Option<String>,
    id: Option<String>,
    tags: Vec<String>,
    is_template: bool,
}

/// The path and the entries of the story file that `<Meta of>` refers to.
pub type AttachedFile<'a> = (&'a str, &'a IndexedStories);

fn get_stem(path: &str) -> &str {
    paths::file_name(path).split('.').next().unwrap_or_default()
}

impl PageMeta {
    pub fn evaluate(linker: &ProjectLinker<'_>, page: &MdxDocument) -> Self {
        let mut interpreter = Interpreter::new(linker);
        let props = page.evaluate_meta_props(&mut interpreter);
        let [title, name, id] =
            ["title", "name", "id"].map(|key| csf::get_string_at_path(&mut interpreter, &props, &[key]));
        let is_template = interpreter.get_likely_path(&props, &["isTemplate"]) == Value::Bool(true);
        Self { title, name, id, tags: csf::get_string_array(&mut interpreter, &props, "tags"), is_template }
    }

    /// Returns `None` for a template, which only other pages render.
    pub fn into_entry(
        self,
        matched: &MatchedFile,
        attached: Option<AttachedFile<'_>>,
        options: &IndexOptions,
    ) -> Option<Entry> {
        let stories = attached.map(|(_, stories)| stories);
        let attached_title = stories.and_then(|stories| Some(stories.entries.first()?.title.clone()));
        let title = attached_title.unwrap_or_else(|| naming::derive_title(matched, self.title.as_deref()));
        // An attached page is named after its file, unless the story file has the same stem.
        let own_stem = attached
            .map(|_| get_stem(&matched.path))
            .filter(|stem| attached.is_some_and(|(path, _)| get_stem(path) != *stem));
        let name = self.name.unwrap_or_else(|| own_stem.unwrap_or(&options.docs.default_name).to_owned());
        let (id_prefix, story_file_tags, attachment_tag) = match stories {
            Some(stories) => (stories.id_prefix.clone(), stories.meta_tags.as_slice(), "attached-mdx"),
            None => (naming::sanitize_id(self.id.as_ref().unwrap_or(&title)), &[][..], "unattached-mdx"),
        };
        (!self.is_template).then(|| Entry {
            id: format!("{id_prefix}--{}", naming::sanitize_id(&name)),
            title,
            name,
            kind: EntryKind::Docs,
            tags: options.combine_tags(&[story_file_tags, &self.tags, &[attachment_tag.to_owned()]]),
            ..Entry::default()
        })
    }
}
