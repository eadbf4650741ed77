//! The `find_stories_by_source_file` tool.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_model::error::Result;
use storybook_model::{Entry, EntryKind};

use super::response::{ENTRY_BUDGET, ResponseFooter, SizeBudget};
use super::{Context, Tool};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum MatchType {
    Exact,
    Basename,
    Fuzzy,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FindStoriesBySourceFile {
    /// The path of a component or a story file. Compared with indexed paths; the file is never read.
    #[schemars(length(min = 1, max = 2000))]
    source_file: String,
    offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Match<'a> {
    story_id: &'a str,
    story_title: String,
    component_path: &'a str,
    variant_name: &'a str,
    import_path: &'a str,
    match_type: MatchType,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Matches<'a> {
    source_file: String,
    matches: Vec<Match<'a>>,
    #[serde(flatten)]
    footer: ResponseFooter,
}

fn split_path(path: &str) -> Vec<&str> {
    path.trim().split(['/', '\\']).filter(|segment| !matches!(*segment, "" | "." | "..")).collect()
}

/// The kebab-case component name that a path implies: `button` for `Button.stories.tsx` and for `button/index.ts`.
fn get_component_stem(segments: &[&str]) -> String {
    let stems = segments
        .iter()
        .rev()
        .map(|segment| heck::AsKebabCase(segment.split('.').next().unwrap_or_default()).to_string());
    stems.into_iter().find(|stem| !matches!(stem.as_str(), "index" | "stories" | "src" | "main")).unwrap_or_default()
}

/// Sorts better matches first. Among exact matches, a longer common path suffix is better.
type Rank = (MatchType, isize);

/// The best rank of the story file and the component file of `entry`.
fn rank_entry(query_segments: &[&str], entry: &Entry) -> Option<Rank> {
    let query_stem = get_component_stem(query_segments);
    let paths = entry.import_path.iter().chain(&entry.component_path);
    paths.filter_map(|path| rank_path(query_segments, &query_stem, path)).min()
}

fn rank_path(query_segments: &[&str], query_stem: &str, path: &str) -> Option<Rank> {
    let path_segments = split_path(path);
    // Compares suffixes, because one path may be absolute or relative to the monorepo, and the other to the package.
    let segment_pairs = query_segments.iter().rev().zip(path_segments.iter().rev());
    let common_count = segment_pairs.take_while(|(left, right)| left.eq_ignore_ascii_case(right)).count();
    let covers_path = common_count == path_segments.len();
    let covers_query = common_count == query_segments.len() && common_count > 1;
    if common_count > 0 && (covers_path || covers_query) {
        let is_inside_package = covers_path && !path.starts_with("..");
        return Some((MatchType::Exact, -2 * common_count as isize - isize::from(is_inside_package)));
    }
    let path_stem = get_component_stem(&path_segments);
    let (shorter, longer) = if path_stem.len() < query_stem.len() {
        (path_stem.as_str(), query_stem)
    } else {
        (query_stem, path_stem.as_str())
    };
    if !shorter.is_empty() && shorter.replace('-', "") == longer.replace('-', "") {
        return Some((MatchType::Basename, 0));
    }
    format!("-{longer}-").contains(&format!("-{shorter}-")).then_some((MatchType::Fuzzy, 0))
}

impl Tool for FindStoriesBySourceFile {
    const NAME: &str = "find_stories_by_source_file";
    const DESCRIPTION: &str = "The stories that render the component in a source file, or that a story file defines.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let query_segments = split_path(&self.source_file);
        let entries = context
            .require_components()?
            .entries()
            .filter(|entry| entry.kind == EntryKind::Story || entry.is_authored_page());
        let mut ranked_entries: Vec<_> =
            entries.filter_map(|entry| Some((rank_entry(&query_segments, entry)?, entry))).collect();
        let best_rank = ranked_entries.iter().map(|(rank, _)| *rank).min();
        ranked_entries.retain(|(rank, _)| Some(*rank) == best_rank);
        let offset = self.offset.unwrap_or(0);
        let matches = SizeBudget::new(ENTRY_BUDGET).take_entries(ranked_entries.iter().skip(offset).map(
            |&((match_type, _), entry)| Match {
                story_id: &entry.id,
                story_title: entry.format_full_title(),
                component_path: &entry.title,
                variant_name: &entry.name,
                import_path: entry.import_path.as_deref().unwrap_or_default(),
                match_type,
            },
        ));
        Ok(Matches {
            footer: ResponseFooter::for_page(offset.saturating_add(matches.len()), ranked_entries.len()),
            source_file: self.source_file,
            matches,
        })
    }
}
