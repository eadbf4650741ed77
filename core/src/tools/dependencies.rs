//! The `get_component_dependencies` tool.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_catalog::DependencyGraph;
use storybook_model::DependencyKind;
use storybook_model::error::Result;

use super::response::{ENTRY_BUDGET, ResponseFooter, SizeBudget};
use super::{Context, Tool};

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Dependencies,
    Dependents,
    Both,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetComponentDependencies {
    #[schemars(length(min = 1))]
    component_name: String,
    /// Default both.
    direction: Option<Direction>,
    /// Default 1.
    #[schemars(range(min = 1, max = 5))]
    depth: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct RelatedComponent {
    name: String,
    /// The title. Present only if `name` is ambiguous.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    r#type: DependencyKind,
}

#[derive(Serialize, JsonSchema)]
struct ComponentDependencies {
    component: String,
    dependencies: Vec<RelatedComponent>,
    dependents: Vec<RelatedComponent>,
    /// Maps each component name to the names of its dependencies.
    graph: IndexMap<String, Vec<String>>,
    #[serde(flatten)]
    footer: ResponseFooter,
}

/// Returns the titles within `depth` edges of `start`, in breadth-first order. Appends each traversed edge to `edges`.
fn traverse_graph<'a>(
    graph: &'a DependencyGraph,
    start: &'a str,
    depth: usize,
    is_forward: bool,
    edges: &mut Vec<(&'a str, &'a str)>,
) -> Vec<(&'a str, DependencyKind)> {
    let iterate_edges = || {
        graph.dependencies.iter().flat_map(|(dependent, dependency)| {
            dependency.iter().map(move |(dependency, kind)| (dependent.as_str(), dependency.as_str(), *kind))
        })
    };
    let (mut visited, mut level) = (IndexMap::from([(start, DependencyKind::Import)]), 0..1);
    for _ in 0..depth {
        for (dependent, dependency, kind) in iterate_edges() {
            let (current, neighbor) = if is_forward { (dependent, dependency) } else { (dependency, dependent) };
            if visited.get_index_of(current).is_some_and(|index| level.contains(&index)) {
                edges.push((dependent, dependency));
                visited.entry(neighbor).or_insert(kind);
            }
        }
        level = level.end..visited.len();
    }
    visited.into_iter().skip(1).collect()
}

impl Tool for GetComponentDependencies {
    const NAME: &str = "get_component_dependencies";
    const DESCRIPTION: &str = "The components that a component's code renders (composition) or otherwise uses (import), and those that use it.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let catalog = context.require_components()?;
        let key = catalog.resolve_component(&self.component_name).await?;
        catalog.try_load_story_group(key).await?;
        let title = catalog.get_title(key);
        let (graph, groups) = (catalog.load_dependency_graph().await, catalog.load_all_story_groups().await);
        let names: BTreeMap<&str, &str> =
            groups.iter().map(|group| (group.title.as_str(), group.display_name())).collect();
        let get_name = |title: &str| names.get(title).copied().unwrap_or(title).to_owned();
        let is_name_ambiguous =
            |title: &str| graph.dependencies.keys().any(|other| other != title && get_name(other) == get_name(title));
        let title = graph.canonical_titles.get(title).map_or(title, String::as_str);
        let mut edges = Vec::new();
        let mut collect_related = |is_forward, excluded| {
            let depth = if self.direction == Some(excluded) { 0 } else { self.depth.unwrap_or(1) };
            let visited = traverse_graph(graph, title, depth, is_forward, &mut edges).into_iter();
            SizeBudget::new(ENTRY_BUDGET / 3).take_entries(visited.map(|(title, kind)| RelatedComponent {
                name: get_name(title),
                path: is_name_ambiguous(title).then(|| title.to_owned()),
                r#type: kind,
            }))
        };
        let (dependencies, dependents) =
            (collect_related(true, Direction::Dependents), collect_related(false, Direction::Dependencies));
        let mut adjacency_lists = IndexMap::from([(get_name(title), Vec::new())]);
        for (dependent, dependency) in SizeBudget::new(ENTRY_BUDGET / 3)
            .take_entries(edges.into_iter().map(|(dependent, dependency)| (get_name(dependent), get_name(dependency))))
        {
            let targets = adjacency_lists.entry(dependent).or_default();
            targets.extend((!targets.contains(&dependency)).then_some(dependency));
        }
        let note = graph
            .untraced_titles
            .contains(title)
            .then_some("The component's code could not be found in the build, so the lists may be incomplete.");
        Ok(ComponentDependencies {
            component: get_name(title),
            dependencies,
            dependents,
            graph: adjacency_lists,
            footer: ResponseFooter::default().with_note(note).with_load_errors(&graph.load_errors),
        })
    }
}
