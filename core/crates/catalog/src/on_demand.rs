//! Lets a check evaluate only the exports that the code uses, for components that are read from source.

use std::collections::HashMap;
use std::sync::Arc;

use storybook_frameworks::{ExportAnswer, ExportQuery};
use storybook_io::boxed;
use storybook_model::error::Result;
use storybook_model::{EntryKind, Exports, LoadError};

use super::{Catalog, ComponentKey};
use crate::read::{ListedExport, SourceReader};

impl Catalog {
    pub(super) fn list_sources(&self) -> impl Iterator<Item = &SourceReader> {
        self.readers.iter().filter_map(|reader| reader.as_source())
    }

    /// The name and the identity of each component that `answer_export_queries` finds by name.
    pub fn list_exported_components(&self) -> impl Iterator<Item = (&str, &str)> {
        self.list_sources().flat_map(SourceReader::list_exported_components)
    }

    /// The name of each export of a source, the group that lists it, and whether that group's stories are about it.
    pub(super) fn list_export_names(&self) -> Vec<(&ComponentKey, &str, bool)> {
        let storyless_keys = self.components.iter().filter_map(|(key, _)| {
            let source = self.components.get_storyless_source(key)?;
            Some(((source.reader_index, source.title.as_str()), key))
        });
        let (storyless_keys, mut names): (HashMap<_, _>, _) = (storyless_keys.collect(), Vec::new());
        for (reader_index, reader) in self.readers.iter().enumerate() {
            let Some(source) = reader.as_source() else { continue };
            let story_identities = source.list_story_identities();
            for ListedExport { export, title } in source.list_listed_exports() {
                let storyless_key = storyless_keys.get(&(reader_index, title.as_str())).copied();
                let key = storyless_key.or_else(|| self.components.get_key(title));
                names.extend(key.map(|key| (key, export.name.as_str(), story_identities.contains(&*export.identity))));
            }
        }
        names
    }

    /// Whether `answer_export_queries` gives the contracts of the group `key`, so that a check need not load it.
    pub fn is_checked_on_demand(&self, key: &ComponentKey) -> bool {
        let is_on_demand = |reader_index: usize, title: &str| {
            self.readers[reader_index].as_source().is_some_and(|source| source.is_checked_on_demand(title))
        };
        if let Some(source) = self.components.get_storyless_source(key) {
            return is_on_demand(source.reader_index, &source.title);
        }
        let title = self.get_title(key);
        let positions = self.by_title.get(title).into_iter().flatten();
        positions
            .filter(|&&position| self.get_entry_at(position).kind == EntryKind::Story)
            .all(|&(reader_index, _)| is_on_demand(reader_index, title))
    }

    /// The export names of the module `specifier`, which are empty if it does not exist. `None` if they are not certain.
    #[boxed]
    pub async fn load_export_names(&self, specifier: &str) -> Option<Arc<Exports>> {
        let mut providers = self.list_sources().filter(|source| source.provides_module(specifier));
        let only_provider = providers.next().filter(|_| providers.next().is_none());
        drop(providers);
        only_provider?.load_export_names(specifier).await
    }

    /// Returns the answers to each of `queries`, and the errors of the files that they needed.
    #[boxed]
    pub async fn answer_export_queries(
        &self,
        queries: &[ExportQuery],
    ) -> Result<(Vec<Vec<ExportAnswer>>, Vec<LoadError>)> {
        let provides_module = |source: &SourceReader, query: &ExportQuery| {
            query.path.specifier.as_deref().is_some_and(|specifier| source.provides_module(specifier))
        };
        let (mut answers, mut load_errors) = (Vec::from_iter(queries.iter().map(|_| Vec::new())), Vec::new());
        for source in self.list_sources() {
            let is_for_source = |query: &ExportQuery| {
                provides_module(source, query)
                    || (!source.find_listed_exports(&query.path.tag).is_empty()
                        && !self.list_sources().any(|other| provides_module(other, query)))
            };
            let indices: Vec<usize> = (0..queries.len()).filter(|&index| is_for_source(&queries[index])).collect();
            if indices.is_empty() {
                continue;
            }
            let (source_answers, source_errors) =
                source.answer_queries(indices.iter().map(|&index| queries[index].clone()).collect()).await?;
            indices.into_iter().zip(source_answers).for_each(|(index, answer)| answers[index].extend(answer));
            load_errors.extend(source_errors);
        }
        Ok((answers, load_errors))
    }
}
