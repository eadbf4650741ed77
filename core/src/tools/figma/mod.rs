//! The `map_figma_component` tool: matches a Figma component to a Storybook component.

mod code_connect;

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use storybook_catalog::Catalog;
use storybook_model::error::{ErrorCode, Result};
use storybook_model::{Args, LoadError, SortExt, StoryGroup, normalize_name};

use self::code_connect::{explain_missing_node, match_by_code_connect};
use super::config::truncate_args;
use super::response::ResponseFooter;
use super::{Context, Tool};
use crate::features::figma::{FigmaLink, filter_valid_props, infer_props, normalize_node_id, split_layer_name};

const MAX_ALTERNATIVES: usize = 5;
const MAX_PROPS_CHARS: usize = 8000;
const MAX_MAPPING_BYTES: u64 = 16 << 20;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MapFigmaComponent {
    /// Such as "Button / Primary / Large".
    #[schemars(length(max = 1000))]
    figma_name: Option<String>,
    #[schemars(length(max = 1000))]
    figma_node_id: Option<String>,
    /// Compared with the design links of stories. The URL is never fetched.
    #[schemars(length(max = 4000))]
    figma_url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Mapping {
    figma_name: String,
    storybook_component: String,
    story_id: Option<String>,
    props: Option<Args>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Confidence {
    Exact,
    High,
    Medium,
    Low,
}

struct Candidate {
    group: Arc<StoryGroup>,
    confidence: Confidence,
    reason: &'static str,
    story_id: Option<String>,
    props: Args,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Match {
    confidence: Confidence,
    storybook_component: String,
    story_id: Option<String>,
    suggested_props: Args,
    /// The code to write for each suggested prop whose value is an enum member.
    prop_expressions: Option<BTreeMap<String, String>>,
    import_path: Option<String>,
    import: Option<String>,
    reason: &'static str,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Alternative {
    storybook_component: String,
    confidence: Confidence,
    reason: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct FigmaMatches {
    r#match: Option<Match>,
    alternatives: Vec<Alternative>,
    /// Why nothing matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    footer: ResponseFooter,
}

async fn load_mappings(context: &Context) -> Result<Vec<Mapping>> {
    let Some(path) = &context.settings.figma_mapping_path else { return Ok(Vec::new()) };
    let build_config_error =
        |cause: String| ErrorCode::ConfigurationError.error(format!("STORYBOOK_FIGMA_MAPPING: {cause}"));
    let text =
        context.http.io.read_text(path, MAX_MAPPING_BYTES).await.map_err(|error| build_config_error(error.message))?;
    serde_json::from_str(&text).map_err(|error| {
        build_config_error(format!("{path} is not a list of {{figmaName, storybookComponent}}: {error}"))
    })
}

/// Selects the mapping whose `figma_name` is the longest prefix of `parts`.
async fn match_by_mapping(catalog: &Catalog, mappings: Vec<Mapping>, parts: &[&str]) -> Result<Option<Candidate>> {
    let normalize_parts = |parts: &[&str]| parts.iter().map(|part| normalize_name(part)).collect::<Vec<_>>();
    let normalized_mappings =
        mappings.into_iter().map(|mapping| (normalize_parts(&split_layer_name(&mapping.figma_name)), mapping));
    let longest_match = normalized_mappings
        .filter(|(mapped_parts, _)| !mapped_parts.is_empty() && normalize_parts(parts).starts_with(mapped_parts))
        .max_by_key(|(mapped_parts, _)| mapped_parts.len());
    let Some((mapped_parts, mapping)) = longest_match else { return Ok(None) };
    let group = catalog.load_story_group(catalog.resolve_component(&mapping.storybook_component).await?).await;
    let mut props = infer_props(&group.component, &parts[mapped_parts.len().min(1)..]);
    let mapping_props = mapping.props.unwrap_or_default();
    props.extend(if group.component.has_typed_props() {
        filter_valid_props(&group.component, &mapping_props)
    } else {
        mapping_props
    });
    props.extend(infer_props(&group.component, &parts[mapped_parts.len()..]));
    let story_id = mapping.story_id.filter(|id| catalog.list_entries_for(&group.title).any(|entry| entry.id == *id));
    Ok(Some(Candidate {
        group,
        confidence: Confidence::Exact,
        reason: "the mapping file lists this component",
        story_id,
        props,
    }))
}

fn match_by_story_link(group: &Arc<StoryGroup>, link: &FigmaLink, parts: &[&str]) -> Option<Candidate> {
    let is_linked = |story: &&storybook_model::Story| {
        story
            .designs
            .iter()
            .filter_map(|url| FigmaLink::parse(url))
            .any(|candidate_link| link.is_same_node(&candidate_link))
    };
    let linked_stories: Vec<_> = group.stories.iter().filter(is_linked).collect();
    // A link shared by several stories identifies the component but does not determine props.
    let story = linked_stories.first().filter(|_| linked_stories.len() == 1);
    let mut props = story.map(|story| filter_valid_props(&group.component, &story.args)).unwrap_or_default();
    props.extend(infer_props(&group.component, parts));
    let (confidence, reason) = match link.file {
        Some(_) => (Confidence::High, "a story links this Figma node"),
        None => (Confidence::Medium, "a story links a node with this id, in an unspecified Figma file"),
    };
    (!linked_stories.is_empty()).then(|| Candidate {
        group: group.clone(),
        confidence,
        reason,
        story_id: story.map(|story| story.id.clone()),
        props,
    })
}

fn match_by_name(group: &Arc<StoryGroup>, parts: &[&str]) -> Option<Candidate> {
    let names = [normalize_name(group.display_name()), normalize_name(group.name())];
    // As in `Forms / Text / Field / Large`, a category may precede the name, and the name may span two parts.
    let spans =
        (0..parts.len()).flat_map(|start| (start + 1..=parts.len().min(start + 2)).rev().map(move |end| start..end));
    let span = spans.into_iter().find(|span| names.contains(&normalize_name(&parts[span.clone()].concat())))?;
    let confidence = if span.start == 0 { Confidence::High } else { Confidence::Medium };
    let props = infer_props(&group.component, &parts[span.end..]);
    Some(Candidate { group: group.clone(), confidence, reason: "the names match", story_id: None, props })
}

async fn match_by_search(catalog: &Catalog, parts: &[&str]) -> Result<Vec<Candidate>> {
    let mut candidates = Vec::new();
    for hit in
        catalog.search(parts.first().unwrap_or(&""), MAX_ALTERNATIVES, None).await?.iter().filter(|hit| hit.score > 0.5)
    {
        let group =
            catalog.load_story_group(&catalog.get_key(&catalog.resolve_entry(&hit.story_id).await?.title)).await;
        let props = infer_props(&group.component, &parts[1..]);
        candidates.extend((!group.stories.is_empty()).then_some(Candidate {
            group,
            confidence: Confidence::Low,
            reason: "a search for the name matches",
            story_id: None,
            props,
        }));
    }
    Ok(candidates)
}

/// If `candidate` has no story, selects the first story whose args equal the most suggested props.
async fn build_match(catalog: &Catalog, candidate: Candidate) -> Match {
    let Candidate { group, confidence, reason, story_id, props } = candidate;
    let count_equal_args = |story: &&storybook_model::Story| {
        props.iter().filter(|(name, value)| story.args.get(*name) == Some(value)).count()
    };
    let story_id =
        story_id.or_else(|| Some(group.list_example_stories().rev().max_by_key(count_equal_args)?.id.clone()));
    let import_path = catalog.list_stories_for(&group.title).find_map(|entry| entry.import_path.clone());
    let find_expression = |(name, value): (&String, &serde_json::Value)| {
        let literals = &group.component.find_prop(name)?.r#type.as_ref()?.literals;
        Some((name.clone(), literals.iter().find(|literal| literal.value == *value)?.expression.clone()?))
    };
    let prop_expressions: BTreeMap<_, _> = props.iter().filter_map(find_expression).collect();
    Match {
        prop_expressions: (!prop_expressions.is_empty()).then_some(prop_expressions),
        confidence,
        storybook_component: group.display_name().to_owned(),
        story_id,
        suggested_props: truncate_args(&props, MAX_PROPS_CHARS),
        import_path,
        import: catalog.resolve_import_statement(&group, &group.component).await,
        reason,
    }
}

impl Tool for MapFigmaComponent {
    const NAME: &str = "map_figma_component";
    const DESCRIPTION: &str = "The component, story and props for a Figma component, given its name, node id or URL.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let get_non_blank = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let build_invalid_url_error = || ErrorCode::InvalidArguments.error("figmaUrl is not the URL of a Figma file");
        let mut link = get_non_blank(&self.figma_url)
            .map(|url| FigmaLink::parse(&url).ok_or_else(build_invalid_url_error))
            .transpose()?
            .unwrap_or_default();
        link.node = get_non_blank(&self.figma_node_id).as_deref().map(normalize_node_id).or(link.node);
        let parts = split_layer_name(self.figma_name.as_deref().unwrap_or_default());
        if parts.is_empty() && link == FigmaLink::default() {
            return Err(ErrorCode::InvalidArguments.error("provide figmaName, figmaNodeId or figmaUrl"));
        }
        let catalog = context.require_components()?;
        let (groups, mapping_result) = (
            catalog.load_all_story_groups().await,
            match_by_mapping(catalog, load_mappings(context).await?, &parts).await,
        );
        let load_error =
            mapping_result.as_ref().err().map(|error| LoadError::new("the mapping's component", &error.message));
        let mut candidates: Vec<Candidate> = mapping_result.ok().flatten().into_iter().collect();
        let connections = if link.node.is_some() { catalog.load_code_connections().await } else { Vec::new() };
        candidates.extend(match_by_code_connect(catalog, &connections, &link, &parts).await);
        candidates.extend(groups.iter().filter_map(|group| match_by_story_link(group, &link, &parts)));
        let mut name_matches: Vec<Candidate> = groups.iter().filter_map(|group| match_by_name(group, &parts)).collect();
        name_matches.stable_sort_by_key(|candidate| {
            (
                candidate.confidence,
                catalog.is_composed(&candidate.group.title),
                normalize_name(candidate.group.name()) != normalize_name(candidate.group.display_name()),
                std::cmp::Reverse(candidate.group.name().len()),
            )
        });
        candidates.extend(name_matches.into_iter().chain(match_by_search(catalog, &parts).await?));
        let mut seen = std::collections::HashSet::new();
        candidates.retain(|candidate| {
            seen.insert(candidate.group.component.identity.clone().unwrap_or_else(|| candidate.group.title.clone()))
        });

        let mut candidates = candidates.into_iter();
        let best_match = match candidates.next() {
            Some(candidate) => Some(build_match(catalog, candidate).await),
            None => None,
        };
        let build_alternative = |other: Candidate| Alternative {
            storybook_component: other.group.display_name().to_owned(),
            confidence: other.confidence,
            reason: other.reason,
        };
        let reason = best_match.is_none().then(|| {
            let node_reason =
                (link != FigmaLink::default()).then(|| explain_missing_node(&connections, &groups, &link, &parts));
            let name_reason = (!parts.is_empty()).then(|| "No component has a name like figmaName.".to_owned());
            node_reason.into_iter().chain(name_reason).collect::<Vec<_>>().join(" ")
        });
        let connection_errors = connections.iter().filter_map(|connection| connection.load_error.as_ref());
        Ok(FigmaMatches {
            reason,
            r#match: best_match,
            alternatives: candidates.take(MAX_ALTERNATIVES).map(build_alternative).collect(),
            footer: ResponseFooter::default().with_load_errors(load_error.iter().chain(connection_errors)),
        })
    }
}
