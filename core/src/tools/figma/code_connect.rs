//! Matches a Figma node through Code Connect, and explains why nothing matches.

use std::sync::Arc;

use storybook_catalog::Catalog;
use storybook_model::{CodeConnectLink, SortExt, StoryGroup};

use super::{Candidate, Confidence};
use crate::features::figma::{FigmaLink, VariantMatch, match_variant, resolve_connected_props};

fn list_node_connections<'a>(connections: &'a [CodeConnectLink], link: &FigmaLink) -> Vec<&'a CodeConnectLink> {
    let is_linked = |connection: &&CodeConnectLink| {
        FigmaLink::parse(&connection.url).is_some_and(|other| link.is_same_node(&other))
    };
    connections.iter().filter(is_linked).collect()
}

/// Loads the first of the connection's components that the catalog has.
async fn load_connected_group(catalog: &Catalog, connection: &CodeConnectLink) -> Option<StoryGroup> {
    for tag in &connection.components {
        if let Ok(requested) = catalog.load_component(tag).await {
            return Some(StoryGroup { component: requested.get_component().clone(), ..(*requested.group).clone() });
        }
    }
    None
}

/// Returns the connections of the node whose variant restriction `parts` does not contradict, the best match first.
pub async fn match_by_code_connect(
    catalog: &Catalog,
    connections: &[CodeConnectLink],
    link: &FigmaLink,
    parts: &[&str],
) -> Vec<Candidate> {
    let mut ranked: Vec<_> = list_node_connections(connections, link)
        .into_iter()
        .filter_map(|connection| Some((match_variant(&connection.variant, parts)?, connection)))
        .collect();
    ranked.stable_sort_by_key(|(variant_match, _)| std::cmp::Reverse(*variant_match));
    let mut candidates = Vec::new();
    for (variant_match, connection) in ranked {
        let Some(group) = load_connected_group(catalog, connection).await else { continue };
        let (confidence, reason) = match variant_match {
            VariantMatch::Undetermined => (
                Confidence::Medium,
                "Code Connect links one variant of this Figma node. Give its properties in figmaName",
            ),
            _ if link.file.is_none() => (Confidence::Medium, "Code Connect links this Figma node"),
            _ => (Confidence::High, "Code Connect links this Figma node"),
        };
        let props = resolve_connected_props(&group.component, connection, parts);
        candidates.push(Candidate { group: Arc::new(group), confidence, reason, story_id: None, props });
    }
    candidates
}

/// Explains why no component matches the node of `link`.
pub fn explain_missing_node(
    connections: &[CodeConnectLink],
    groups: &[Arc<StoryGroup>],
    link: &FigmaLink,
    parts: &[&str],
) -> String {
    let Some(node) = &link.node else {
        return "figmaUrl has no node-id. Copy the link to the component itself.".into();
    };
    let node_connections = list_node_connections(connections, link);
    if let Some(connection) =
        node_connections.iter().find(|connection| match_variant(&connection.variant, parts).is_some())
    {
        return match connection.components.first() {
            Some(tag) => {
                format!("Code Connect links node {node} to {tag}, which is not a component of this design system.")
            }
            None => format!("The Code Connect example of node {node} renders no component."),
        };
    }
    if !node_connections.is_empty() {
        let format_variant = |connection: &&CodeConnectLink| {
            connection
                .variant
                .iter()
                .map(|(property, value)| format!("{property}={value}"))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let variants: Vec<String> = node_connections.iter().take(super::MAX_ALTERNATIVES).map(format_variant).collect();
        return format!("Code Connect links node {node} only for other variants, such as: {}.", variants.join("; "));
    }
    let connection_urls =
        connections.iter().filter(|connection| connection.load_error.is_none()).map(|connection| &connection.url);
    let story_urls = groups.iter().flat_map(|group| &group.stories).flat_map(|story| &story.designs);
    let known_links: Vec<FigmaLink> =
        connection_urls.clone().chain(story_urls).filter_map(|url| FigmaLink::parse(url)).collect();
    let other_file = known_links.iter().find(|other| other.node == link.node).and_then(|other| other.file.as_ref());
    match (other_file, connection_urls.clone().find(|url| FigmaLink::parse(url).is_none())) {
        (Some(file), _) => format!(
            "Node {node} is linked only in the Figma file {file}. If figmaUrl is a copy or a branch of that file, pass figmaNodeId alone."
        ),
        (None, Some(url)) => format!(
            "No readable link names node {node}. A Code Connect link is not a Figma URL, and needs an entry in documentUrlSubstitutions: {url}"
        ),
        _ if known_links.is_empty() => {
            "This source has no Code Connect links and no story that links a Figma node. Pass figmaName to match by name.".into()
        }
        _ => format!(
            "None of the {} Figma links in Code Connect and in stories names node {node}. For an instance or a variant, pass the id of its main component or component set.",
            known_links.len()
        ),
    }
}
