//! Loads every reader completely and records the result in a snapshot.

use std::collections::HashSet;
use std::sync::Arc;

use futures::future::join_all;
use indexmap::IndexMap;
use storybook_io::boxed;
use storybook_model::error::Result;
use storybook_model::{Entry, EntryKind, StoryGroup};

use super::{Catalog, path_redaction};
use crate::read::{Capability, Reader, RecordedGroup, Recording, Snapshot};

impl Catalog {
    #[boxed]
    pub async fn build_snapshot(&self) -> Result<Snapshot> {
        self.require_capability(Capability::Listing)?;
        let recordings = join_all(self.readers.iter().map(|reader| self.record_reader(&**reader)));
        let (sources, tokens) = futures::join!(recordings, self.load_tokens());
        let mut snapshot = Snapshot::new(self.package.clone(), sources, (*tokens).clone());
        let roots = self.readers.iter().filter_map(|reader| Some(reader.project()?.root.clone()));
        path_redaction::redact_paths(&mut snapshot, roots.collect());
        Ok(snapshot)
    }

    /// Whether any reader had a transient failure that a retry may resolve.
    pub fn has_transient_failure(&self) -> bool {
        self.readers.iter().any(|reader| reader.has_transient_error())
    }

    async fn attach_used_tokens(&self, group: impl Future<Output = StoryGroup>) -> StoryGroup {
        let group = group.await;
        StoryGroup { tokens: self.collect_used_tokens(&group).await, ..group }
    }

    async fn record_reader(&self, reader: &dyn Reader) -> Recording {
        let mut stories = IndexMap::<&str, Vec<&Entry>>::new();
        for entry in reader.entries().iter().filter(|entry| entry.kind == EntryKind::Story) {
            stories.entry(&entry.title).or_default().push(entry);
        }
        let (storyless, page_entries): (_, Vec<_>) = (
            reader.list_storyless_components(),
            reader.entries().iter().filter(|entry| entry.is_authored_page()).collect(),
        );
        let (groups, storyless_groups, pages, source_info, connections, globals) = futures::join!(
            join_all(stories.values().map(|entries| self.attach_used_tokens(reader.load_story_group(entries)))),
            join_all(
                storyless.iter().map(|component| self.attach_used_tokens(self.load_storyless_group(reader, component)))
            ),
            join_all(page_entries.iter().map(|entry| reader.load_page(entry))),
            reader.load_source_info(),
            reader.load_code_connect_links(),
            reader.load_global_names(),
        );

        let known_identities: Arc<HashSet<String>> =
            Arc::new(groups.iter().chain(&storyless_groups).flat_map(StoryGroup::graph_keys).cloned().collect());
        let mut groups: Vec<_> = groups.into_iter().map(RecordedGroup::new).collect();
        let mut traces = Vec::new();
        for (RecordedGroup { group, uses, untraced, .. }, entries) in groups.iter_mut().zip(stories.values()) {
            let entry = group.find_main_entry(entries.iter().copied()).filter(|_| group.component.identity.is_some());
            let trace = entry.map(|entry| reader.load_dependencies(entry, known_identities.clone()));
            traces.extend(trace.map(|trace| async {
                trace.await.map_or_else(|error| *untraced = Some(error), |resolved| *uses = Some(resolved))
            }));
        }
        join_all(traces).await;

        let resolved = join_all(reader.entries().iter().map(|entry| reader.find_entry(&entry.id))).await;
        let entries = reader.entries().iter().zip(resolved);
        let pages = || page_entries.iter().map(|entry| entry.id.clone()).zip(&pages);
        Recording {
            source_info,
            entries: entries
                .map(|(entry, resolved)| resolved.ok().flatten().unwrap_or_else(|| entry.clone()))
                .collect(),
            groups: stories.keys().map(|title| (*title).to_owned()).zip(groups).collect(),
            storyless: storyless.iter().map(|component| component.title.to_owned()).zip(storyless_groups).collect(),
            pages: pages().filter_map(|(id, page)| Some((id, page.clone().ok()?))).collect(),
            unread_pages: pages().filter_map(|(id, page)| Some((id, page.as_ref().err()?.clone()))).collect(),
            modules: reader.get_module_exports().cloned(),
            connections,
            globals,
            load_errors: reader.get_load_errors(),
            lacks_components: reader.check_capability(Capability::Components),
        }
    }
}
