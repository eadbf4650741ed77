//! The index entries of a story file.

use storybook_interpreter::Interpreter;
use storybook_model::{Entry, EntryKind};
use storybook_project::ProjectLinker;
use storybook_syntax::RegExp;
use storybook_typescript::SourceFile;

use super::super::config::MatchedFile;
use super::super::naming;
use super::csf_file::{CsfFile, StoryFilter};
use super::{IndexOptions, PLAY_TAG};
use crate::read::csf;

const AUTODOCS_TAG: &str = "autodocs";

#[derive(Default)]
pub struct IndexedStories {
    pub entries: Vec<Entry>,
    /// The part of the ids before `--`.
    pub id_prefix: String,
    pub meta_tags: Vec<String>,
}

/// Reads the fields of a meta. A field that Storybook's indexer rejects as dynamic is evaluated, because a custom
/// indexer can accept it.
struct MetaReader<'a> {
    csf_file: &'a CsfFile<'a>,
    file: &'a SourceFile,
    interpreter: Interpreter<'a>,
}

impl MetaReader<'_> {
    fn evaluate_meta(&mut self) -> storybook_interpreter::Value {
        let module = self.interpreter.instantiate(&self.file.module);
        let namespace = self.interpreter.get_namespace(module);
        csf::get_meta_annotations(&mut self.interpreter, &namespace)
    }

    fn read_string(&mut self, key: &str) -> Option<String> {
        let value = self.csf_file.read_meta_string(key).or_else(|| {
            let meta = self.csf_file.may_have_meta_field(key).then(|| self.evaluate_meta())?;
            csf::get_string_at_path(&mut self.interpreter, &meta, &[key])
        });
        value.filter(|text| !text.is_empty())
    }

    fn read_strings(&mut self, key: &str) -> Option<Vec<String>> {
        self.csf_file.read_meta_strings(key).or_else(|| {
            let meta = self.csf_file.may_have_meta_field(key).then(|| self.evaluate_meta())?;
            Some(csf::get_string_array(&mut self.interpreter, &meta, key)).filter(|strings| !strings.is_empty())
        })
    }

    fn read_filter(&mut self, key: &str) -> Result<Option<StoryFilter>, String> {
        let Some((source, flags)) = self.csf_file.read_meta_pattern(key) else {
            return Ok(self.read_strings(key).map(StoryFilter::Names));
        };
        let regexp =
            RegExp::parse(&source, flags).ok_or_else(|| format!("{key} is /{source}/, which is not supported"))?;
        Ok(Some(StoryFilter::Pattern(regexp)))
    }
}

/// Returns no entries if `file` has no meta. The error is the cause of a load error.
pub fn index_stories(
    linker: &ProjectLinker<'_>,
    file: &SourceFile,
    matched: &MatchedFile,
    options: &IndexOptions,
) -> Result<IndexedStories, String> {
    let csf_file = CsfFile::parse(file);
    let mut meta = MetaReader { csf_file: &csf_file, file, interpreter: Interpreter::new(linker) };
    if !csf_file.has_literal_meta() && meta.evaluate_meta().is_nullish() {
        return Ok(IndexedStories::default());
    }
    let title = naming::derive_title(matched, meta.read_string("title").as_deref());
    let id_prefix = naming::sanitize_id(meta.read_string("id").as_ref().unwrap_or(&title));
    let mut meta_tags = meta.read_strings("tags").unwrap_or_default();
    meta_tags.extend((csf_file.has_literal_meta() && csf_file.may_have_meta_field("play")).then(|| PLAY_TAG.into()));
    let (included, excluded) = (meta.read_filter("includeStories")?, meta.read_filter("excludeStories")?);
    let mut entries = Vec::new();
    for (&export_name, story) in &csf_file.stories {
        if export_name == "__esModule"
            || included.as_ref().is_some_and(|filter| !filter.matches_export(export_name))
            || excluded.as_ref().is_some_and(|filter| filter.matches_export(export_name))
        {
            continue;
        }
        let derived_name = naming::derive_story_name(export_name);
        let derived_id = format!("{id_prefix}--{}", naming::sanitize_id(&derived_name));
        entries.push(Entry {
            id: csf_file.read_story_id(story).unwrap_or(derived_id),
            title: title.clone(),
            name: story.name.clone().unwrap_or(derived_name),
            tags: options.combine_tags(&[&meta_tags, &csf_file.read_story_tags(story)]),
            export_name: Some(export_name.to_owned()),
            ..Entry::default()
        });
    }
    let has_autodocs_tag = entries.iter().any(|entry| entry.tags.iter().any(|tag| tag == AUTODOCS_TAG));
    if !entries.is_empty() && options.docs.autodocs.unwrap_or(has_autodocs_tag) {
        let docs_entry = Entry {
            id: format!("{id_prefix}--{}", naming::sanitize_id(&options.docs.default_name)),
            title,
            name: options.docs.default_name.clone(),
            kind: EntryKind::Docs,
            tags: options.combine_tags(&[&meta_tags, &[AUTODOCS_TAG.to_owned()]]),
            ..Entry::default()
        };
        entries.insert(0, docs_entry);
    }
    Ok(IndexedStories { entries, id_prefix, meta_tags })
}
