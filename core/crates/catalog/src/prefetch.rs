//! Prefetches the data that a component's docs need, concurrently with loading the component.

use std::pin::pin;

use futures::future::{pending, select};
use storybook_model::{Story, StoryGroup};

use super::{Catalog, ComponentKey};

impl Catalog {
    /// Prefetches imports and tokens while `work` runs. Cancelled when `work` completes; does not affect its result.
    pub async fn run_with_docs_prefetch<T>(&self, key: &ComponentKey, work: impl Future<Output = T>) -> T {
        let prefetch = async {
            futures::join!(self.prefetch_imports(), self.prefetch_tokens(self.get_title(key)));
            pending().await
        };
        select(pin!(work), pin!(prefetch)).await.factor_first().0
    }

    /// Loads the docs pages only if no package, source or manifest can provide the import.
    async fn prefetch_imports(&self) {
        if self.package.is_none()
            && self.readers.iter().all(|reader| reader.get_module_exports().is_none())
            && self
                .get_source_infos()
                .await
                .iter()
                .all(|source_info| !source_info.has_manifest && source_info.framework.is_tag_imported_by_name())
        {
            self.load_documented_imports().await;
        }
    }

    /// Uses a placeholder group, on the assumption that the component's name matches `title`.
    async fn prefetch_tokens(&self, title: &str) {
        let first_story =
            self.list_stories_for(title).take(1).map(|entry| Story { id: entry.id.clone(), ..Story::default() });
        self.collect_used_tokens(&StoryGroup {
            title: title.into(),
            stories: first_story.collect(),
            ..StoryGroup::default()
        })
        .await;
    }
}
