//! Compares two versions of a design system and classifies each change as breaking or not.

mod props;
mod report;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;
use storybook_catalog::Catalog;
use storybook_model::{LoadError, StoryGroup, Token, TokenSet};

use self::props::compare_props;

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Removed,
    Modified,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Change {
    pub component: String,
    pub r#type: ChangeKind,
    pub breaking: bool,
    pub details: Option<ChangeDetails>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangeDetails {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variants_added: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variants_removed: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub props_added: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub props_removed: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub props_changed: Vec<PropChange>,
    /// A description of each breaking change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub breaks: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct PropChange {
    pub name: String,
    pub before: String,
    pub after: String,
    pub breaking: bool,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct TokenChange {
    pub token: String,
    pub r#type: ChangeKind,
    pub breaking: bool,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Default)]
pub struct Diff {
    pub changes: Vec<Change>,
    pub tokens: Vec<TokenChange>,
    /// Load errors of either version. The affected items are not compared.
    pub load_errors: Vec<LoadError>,
    /// Whether a load error or missing types prevented part of the comparison.
    pub is_partial: bool,
}

impl Diff {
    pub fn count_breaking_changes(&self) -> usize {
        self.changes.iter().filter(|change| change.breaking).count()
            + self.tokens.iter().filter(|change| change.breaking).count()
    }
}

/// If `titles` is set, compares only those components and skips tokens. Components are paired by title, because
/// identities are not stable across versions.
pub async fn compare_catalogs(base: &Catalog, target: &Catalog, titles: Option<&BTreeSet<String>>) -> Diff {
    let index_by_title = |groups: Vec<Arc<StoryGroup>>| {
        groups.into_iter().map(|group| (group.title.clone(), group)).collect::<BTreeMap<_, _>>()
    };
    let (old, new) = futures::join!(base.load_all_story_groups(), target.load_all_story_groups());
    let (old, new) = (index_by_title(old), index_by_title(new));
    let load_errors = [base.get_load_errors(), target.get_load_errors()].concat();
    let mut diff = Diff { is_partial: !load_errors.is_empty(), load_errors, ..Diff::default() };
    let all_titles: BTreeSet<&String> =
        old.keys().chain(new.keys()).filter(|title| titles.is_none_or(|titles| titles.contains(*title))).collect();
    for title in all_titles {
        let (kind, details) = match (old.get(title), new.get(title)) {
            (Some(before), Some(after)) => {
                diff.load_errors.extend(before.load_errors.iter().chain(&after.load_errors).cloned());
                diff.is_partial |= !before.load_errors.is_empty() || !after.load_errors.is_empty();
                if before.component.has_typed_props()
                    && !after.component.has_typed_props()
                    && after.load_errors.is_empty()
                {
                    diff.load_errors.push(LoadError::new(
                        format!("the props of {title}"),
                        "the target has no types for this component",
                    ));
                    diff.is_partial = true;
                }
                let Some(details) = compare_groups(before, after) else { continue };
                (ChangeKind::Modified, details)
            }
            (Some(_), None) if base.is_composed(title) && !target.get_load_errors().is_empty() => continue,
            (Some(before), None) => {
                let is_move_target = |group: &&Arc<StoryGroup>| {
                    !old.contains_key(&group.title) || is_unambiguous_pair(before, &old[&group.title])
                };
                (ChangeKind::Removed, compare_removed_group(before, new.values().filter(is_move_target)))
            }
            (None, _) => (ChangeKind::Added, ChangeDetails::default()),
        };
        let breaking = !details.breaks.is_empty();
        diff.changes.push(Change {
            component: title.clone(),
            r#type: kind,
            breaking,
            details: (kind == ChangeKind::Modified || breaking).then_some(details),
        });
    }
    if titles.is_none() {
        let (old, new) = futures::join!(base.load_tokens(), target.load_tokens());
        diff.tokens = compare_tokens(&old, &new);
        diff.is_partial |= old.load_errors.len() != new.load_errors.len();
        diff.load_errors.extend(old.load_errors.iter().chain(&new.load_errors).cloned());
    }
    diff
}

/// For two groups of one version: `false` only if they have the same export name but different declarations.
fn is_unambiguous_pair(left: &StoryGroup, right: &StoryGroup) -> bool {
    left.component.export_name != right.component.export_name || left.component.identity == right.component.identity
}

/// Removing a title is not breaking if it had no component, or if its component moved to one of `groups` unchanged.
fn compare_removed_group<'a>(before: &StoryGroup, groups: impl Iterator<Item = &'a Arc<StoryGroup>>) -> ChangeDetails {
    let mut details = ChangeDetails::default();
    let mut components = groups.flat_map(|group| std::iter::once(&group.component).chain(&group.component.parts));
    match &before.component.export_name {
        Some(name) => match components.find(|component| component.export_name.as_ref() == Some(name)) {
            Some(moved_component) => compare_props("", &before.component, moved_component, &mut details),
            None => details.breaks.push(format!("{name} was removed")),
        },
        None if before.fatal_error.is_some() || !before.component.props.is_empty() => {
            details.breaks.push(format!("{} was removed", before.name()))
        }
        None => {}
    }
    details
}

fn compare_groups(before: &StoryGroup, after: &StoryGroup) -> Option<ChangeDetails> {
    let list_stories_only_in = |left: &StoryGroup, right: &StoryGroup| -> Vec<String> {
        left.stories
            .iter()
            .filter(|story| right.stories.iter().all(|counterpart| counterpart.name != story.name))
            .map(|story| story.name.clone())
            .collect()
    };
    let mut details = ChangeDetails {
        variants_added: list_stories_only_in(after, before),
        variants_removed: list_stories_only_in(before, after),
        ..ChangeDetails::default()
    };
    if before.load_errors.is_empty() && after.load_errors.is_empty() {
        let (old, new) = (&before.component, &after.component);
        if let (Some(old_name), Some(new_name)) = (&old.export_name, &new.export_name) {
            details.breaks.extend((old_name != new_name).then(|| format!("{old_name} was renamed to {new_name}")));
        }
        compare_props("", old, new, &mut details);
        for part in &old.parts {
            let name = part.export_name.as_deref().unwrap_or_default();
            match new.parts.iter().find(|counterpart| counterpart.export_name == part.export_name) {
                Some(counterpart) => compare_props(&format!("{name}."), part, counterpart, &mut details),
                None => details
                    .breaks
                    .extend((name.contains('.') && new.has_typed_props()).then(|| format!("{name} was removed"))),
            }
        }
    }
    let lists = [
        &details.variants_added,
        &details.variants_removed,
        &details.props_added,
        &details.props_removed,
        &details.breaks,
    ];
    (lists.iter().any(|list| !list.is_empty()) || !details.props_changed.is_empty()).then_some(details)
}

fn compare_tokens(old: &TokenSet, new: &TokenSet) -> Vec<TokenChange> {
    let value = |token: &Token| {
        token.themes.iter().fold(token.resolved.clone(), |text, (theme, value)| format!("{text}; {theme}: {value}"))
    };
    let collect_values = |token_set: &TokenSet| {
        token_set.tokens.iter().map(|token| (token.name.clone(), value(token))).collect::<BTreeMap<_, _>>()
    };
    let (before, after) = (collect_values(old), collect_values(new));
    // Values are normalized because minifiers rewrite them.
    let are_equivalent = |left: &str, right: &str| {
        left == right || storybook_tokens::normalize_value(left, 16.0) == storybook_tokens::normalize_value(right, 16.0)
    };
    // A missing token may be defined in a stylesheet that failed to load.
    let is_target_complete = new.load_errors.len() <= old.load_errors.len();
    let build_change = |name: &String| {
        let kind = match (before.get(name), after.get(name)) {
            (Some(old_value), Some(new_value)) => {
                (!are_equivalent(old_value, new_value)).then_some(ChangeKind::Modified)
            }
            (Some(_), None) => is_target_complete.then_some(ChangeKind::Removed),
            (None, _) => Some(ChangeKind::Added),
        }?;
        let (before, after) = (before.get(name).cloned(), after.get(name).cloned());
        Some(TokenChange { token: name.clone(), r#type: kind, breaking: kind == ChangeKind::Removed, before, after })
    };
    before.keys().chain(after.keys()).collect::<BTreeSet<_>>().into_iter().filter_map(build_change).collect()
}
