//! The dependency graph between components. Nodes are titles, which are unique within a catalog.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use futures::future::join_all;
use storybook_io::boxed;
use storybook_model::{DependencyKind, LoadError, SortExt, StoryGroup};

use super::Catalog;

#[derive(Default)]
pub struct DependencyGraph {
    /// Maps a title to the titles of its component's dependencies.
    pub dependencies: BTreeMap<String, BTreeMap<String, DependencyKind>>,
    /// Maps a title to the canonical title of the same component. Only canonical titles appear in `dependencies`.
    pub canonical_titles: HashMap<String, String>,
    /// Titles whose component code was not found, so their dependencies are unknown.
    pub untraced_titles: HashSet<String>,
    pub load_errors: Vec<LoadError>,
}

/// Maps each component identity and custom element tag to one title, preferring a title named after the component.
fn collect_canonical_titles(groups: &[Arc<StoryGroup>]) -> HashMap<&str, &str> {
    let mut ranked_groups: Vec<_> = groups.iter().collect();
    ranked_groups.stable_sort_by_key(|group| group.component.export_name.as_deref() != Some(group.name()));
    let mut titles = HashMap::new();
    for group in ranked_groups {
        for key in group.graph_keys() {
            titles.entry(key.as_str()).or_insert(group.title.as_str());
        }
    }
    titles
}

impl Catalog {
    #[boxed]
    pub async fn load_dependency_graph<'a>(&'a self) -> &'a DependencyGraph {
        self.graph.get_or_init(|| self.build_graph()).await
    }

    async fn build_graph(&self) -> DependencyGraph {
        let groups = self.load_all_story_groups().await;
        let titles_by_identity = collect_canonical_titles(&groups);
        let identities: Arc<HashSet<String>> = Arc::new(titles_by_identity.keys().map(|&key| key.to_owned()).collect());
        let (mut traces, mut graph) = (Vec::new(), DependencyGraph::default());
        for group in &groups {
            graph.untraced_titles.insert(group.title.clone());
            if group.fatal_error.is_some() {
                graph.load_errors.extend(group.load_errors.iter().cloned());
            }
            let identity = group.component.identity.as_deref();
            let Some(&canonical_title) = identity.and_then(|identity| titles_by_identity.get(identity)) else {
                continue;
            };
            if canonical_title != group.title {
                graph.canonical_titles.insert(group.title.clone(), canonical_title.to_owned());
            } else if let Some(entry) = group.find_main_entry(self.list_stories_for(&group.title)) {
                let identities = identities.clone();
                traces.push(
                    async move { (group, self.get_reader_for(entry).load_dependencies(entry, identities).await) },
                );
            }
        }
        for (group, result) in join_all(traces).await {
            match result {
                Ok(used_identities) => {
                    let edges = used_identities.into_iter().filter_map(|(identity, kind)| {
                        let title = *titles_by_identity.get(identity.as_str())?;
                        (title != group.title).then(|| (title.to_owned(), kind))
                    });
                    graph.dependencies.insert(group.title.clone(), edges.collect());
                    graph.untraced_titles.remove(&group.title);
                }
                Err(error) => graph
                    .load_errors
                    .push(LoadError::new(format!("the dependencies of {}", group.title), error.message)),
            }
        }
        graph
    }
}
