//! Finds the guidelines that apply to a task, and reads only the pages whose titles match it.

use std::collections::HashSet;

use futures::future::join_all;
use storybook_catalog::Catalog;
use storybook_catalog::read::SETUP_PAGE_ID;
use storybook_catalog::search::split_into_stems;
use storybook_catalog::task::{Evidence, TaskMatch};
use storybook_model::{Entry, Page, SortExt, get_component_segment};
use storybook_syntax::collapse_whitespace;

use crate::render::text::{summarize_sentence, truncate_text};

const MAX_PAGES: usize = 8;
const MAX_RULES_FOR_EACH_PAGE: usize = 2;
const MAX_RULE_CHARS: usize = 180;
const MAX_TOTAL_CHARS: usize = 900;
/// The last words of the titles of pages that apply to every screen.
const GENERAL_TITLE_WORDS: &str = "guidelines principles patterns layout accessibility writing content";
/// A sentence with one of these states a rule.
const RULE_MARKERS: [&str; 9] =
    ["use ", "don't ", "don’t ", "do not ", "never ", "always ", "avoid ", "prefer ", "keep "];

/// The text of `item` from its first sentence that starts like a rule.
fn extract_rule(item: &str) -> Option<String> {
    let text = collapse_whitespace(&item.replace("**", ""));
    let mut sentence_offsets = std::iter::once(0).chain(text.match_indices(". ").map(|(offset, _)| offset + 2));
    let starts_rule = |&offset: &usize| {
        let start: String = text[offset..].chars().take(8).flat_map(char::to_lowercase).collect();
        RULE_MARKERS.iter().any(|marker| start.starts_with(marker))
    };
    // A paragraph that ends in a colon introduces code.
    let offset =
        sentence_offsets.find(starts_rule).filter(|_| !text.starts_with(['|', '#']) && !text.ends_with(':'))?;
    Some(summarize_sentence(&text[offset..], MAX_RULE_CHARS))
}

/// The rules in the paragraphs and list items of `page`.
fn extract_rules(page: &Page) -> Vec<String> {
    let prose = page.content.split("```").step_by(2).flat_map(|segment| segment.split("\n\n"));
    let items = prose.flat_map(|paragraph| paragraph.split("\n- ")).map(|item| item.trim().trim_start_matches("- "));
    items.filter_map(extract_rule).take(MAX_RULES_FOR_EACH_PAGE).collect()
}

/// The pages of the selected components, then those whose title is a word of the task, then the general ones.
fn select_pages<'a>(catalog: &'a Catalog, task: &str, task_match: &TaskMatch<'_>) -> Vec<&'a Entry> {
    let concepts = task_match.concepts.iter().filter(|concept| concept.evidence < Evidence::Possible);
    let components = concepts.flat_map(|concept| &concept.components);
    let component_titles: Vec<&str> = components.map(|component| catalog.get_title(&component.key)).collect();
    let (task_stems, general_stems) = (split_into_stems(task), split_into_stems(GENERAL_TITLE_WORDS));
    let rank_page = |entry: &Entry| {
        if catalog.list_stories_for(&entry.title).next().is_some() {
            return component_titles.iter().position(|title| *title == entry.title).map(|index| index + 1);
        }
        let title_stems = split_into_stems(get_component_segment(&entry.title));
        let is_mentioned = title_stems.iter().any(|stem| stem.len() > 3 && task_stems.contains(stem));
        let is_general = title_stems.last().is_some_and(|stem| general_stems.contains(stem));
        is_mentioned.then_some(0).or(is_general.then_some(component_titles.len() + 1))
    };
    let is_guideline =
        |entry: &&Entry| entry.is_authored_page() && !entry.is_excluded_from_manifest && entry.id != SETUP_PAGE_ID;
    let mut pages: Vec<_> =
        catalog.entries().filter(is_guideline).filter_map(|entry| Some((rank_page(entry)?, entry))).collect();
    pages.stable_sort_by_key(|(rank, _)| *rank);
    pages.into_iter().map(|(_, entry)| entry).take(MAX_PAGES).collect()
}

/// The rules of each page that applies, and the titles of the pages that are not quoted.
pub async fn render_task_guidelines(catalog: &Catalog, task: &str, task_match: &TaskMatch<'_>) -> String {
    let entries = select_pages(catalog, task, task_match);
    let pages = join_all(entries.iter().map(|entry| catalog.load_authored_page(entry))).await;
    let (mut lines, mut unquoted_titles, mut length) = (Vec::new(), Vec::new(), 0);
    let mut seen_rules = HashSet::new();
    for (entry, page) in entries.iter().zip(pages) {
        let mut rules = page.map(|page| extract_rules(&page)).unwrap_or_default();
        rules.retain(|rule| seen_rules.insert(rule.clone()));
        let line = format!("- {}: {}", entry.title, rules.join(" "));
        if rules.is_empty() || length + line.len() > MAX_TOTAL_CHARS {
            unquoted_titles.push(truncate_text(&entry.title, MAX_RULE_CHARS));
        } else {
            length += line.len();
            lines.push(line);
        }
    }
    lines.extend(
        (!unquoted_titles.is_empty()).then(|| format!("Topics for get_guidelines: {}.", unquoted_titles.join(", "))),
    );
    lines.join("\n")
}
