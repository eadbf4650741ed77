//! Selects and formats the tokens that a screen is most likely to need.

use std::collections::{HashMap, HashSet};

use storybook_catalog::search::split_into_stems;
use storybook_model::{Category, SortExt, Token};
use storybook_tokens::{format_reference, infer_color_role};

use crate::tools::lean::tokens::{is_tailwind_default, list_name_stems};

/// Each category, with the maximum number of its tokens, and the words of which a task must have one to get them.
const CATEGORY_LIMITS: [(Category, usize, &str); 5] = [
    (Category::Colors, 6, ""),
    (Category::Spacing, 5, ""),
    (Category::Typography, 3, "font typography headline hero"),
    (Category::Radius, 2, "radius rounded corner"),
    (Category::Shadows, 2, "shadow elevated raised floating"),
];
/// The words of general-purpose tokens. A token with other words is usually for one component.
const GENERAL_WORDS: &str = "background bg surface canvas base text foreground fg content border stroke outline \
    divider default primary secondary muted subtle subdued dimmed neutral accent brand body main paper color colors \
    palette tokens theme spacing space spacer gap size font radius shadow xs sm md lg xl s m l small medium large \
    vertical horizontal";
/// Words of a task, and the words of the status colors that it may need.
const STATUS_WORDS: [(&str, &str); 3] = [
    ("error delete invalid validation status danger fail", "error danger critical destructive negative"),
    ("success status saved paid complete", "success positive"),
    ("warning status pending", "warning caution attention"),
];
const MAX_VALUE_CHARS: usize = 10;
const SCALE_STRIDE: usize = 3;

fn list_relevant_stems(task: &str) -> Vec<String> {
    let (task_stems, mut stems) = (split_into_stems(task), split_into_stems(GENERAL_WORDS));
    for (task_words, token_words) in STATUS_WORDS {
        if split_into_stems(task_words).iter().any(|stem| task_stems.contains(stem)) {
            stems.extend(split_into_stems(token_words));
        }
    }
    stems
}

/// The stems in more than half of the names of `tokens`, such as a vendor prefix.
fn list_namespace_stems(tokens: &[&Token]) -> Vec<String> {
    let mut counts = HashMap::<String, usize>::new();
    tokens.iter().flat_map(|token| list_name_stems(token)).for_each(|stem| *counts.entry(stem).or_default() += 1);
    counts.into_iter().filter(|(_, count)| 2 * count > tokens.len()).map(|(stem, _)| stem).collect()
}

/// The `limit` tokens with the fewest specific words and then the shortest names, in their original order. No role,
/// such as text or border, takes more than its share while another has general tokens left.
fn select_tokens<'a>(tokens: &[&'a Token], relevant_stems: &[String], limit: usize) -> Vec<&'a Token> {
    let get_cost = |token: &Token| {
        let stems = list_name_stems(token);
        let is_step = token.category == Category::Colors && token.name.ends_with(|c: char| c.is_ascii_digit());
        let specific_count = stems.iter().filter(|stem| !relevant_stems.contains(stem)).count();
        (token.is_palette, specific_count + usize::from(is_step), stems.len())
    };
    let mut indices: Vec<usize> = (0..tokens.len()).collect();
    indices.stable_sort_by_cached_key(|&index| get_cost(tokens[index]));
    indices.truncate(4 * limit);
    let mut roles = Vec::new();
    indices.stable_sort_by_cached_key(|&index| {
        let (role, (is_palette, specific_count, _)) = (infer_color_role(&tokens[index].name), get_cost(tokens[index]));
        roles.push(role);
        let exceeds_share = role.is_some() && roles.iter().filter(|other| **other == role).count() > limit.div_ceil(3);
        (is_palette, specific_count, exceeds_share)
    });
    indices.truncate(limit);
    indices.sort_unstable();
    indices.into_iter().map(|index| tokens[index]).collect()
}

/// Keeps every `SCALE_STRIDE`th step of each scale, which is a set of tokens whose names differ only in their digits.
fn sample_scales(tokens: &mut Vec<&Token>) {
    let mut step_counts = HashMap::<String, usize>::new();
    tokens.retain(|token| {
        let step_count = step_counts.entry(token.name.replace(|c: char| c.is_ascii_digit(), "")).or_default();
        *step_count += 1;
        *step_count % SCALE_STRIDE == 1
    });
}

/// Tailwind's `--color-primary: var(--primary)` gives a class, which makes `--primary` redundant.
fn list_aliased_names(tokens: &[Token]) -> HashSet<&str> {
    let utility_tokens = tokens.iter().filter(|token| token.notes.utility.is_some());
    utility_tokens.filter_map(|token| token.value.strip_prefix("var(")?.strip_suffix(')')).collect()
}

fn format_token(token: &Token) -> String {
    let reference = format_reference(token).unwrap_or_else(|| token.name.clone());
    match token.themes.get("light").unwrap_or(&token.resolved) {
        value if value.len() <= MAX_VALUE_CHARS && !value.contains("var(") && value != "unknown" => {
            format!("{reference} {value}")
        }
        _ => reference,
    }
}

/// One line for each category that has tokens.
pub fn render_task_tokens(tokens: &[Token], task: &str) -> String {
    let (relevant_stems, mut lines) = (list_relevant_stems(task), Vec::new());
    let (aliased_names, task_stems) = (list_aliased_names(tokens), split_into_stems(task));
    for (category, limit, task_words) in CATEGORY_LIMITS {
        if !task_words.is_empty() && !split_into_stems(task_words).iter().any(|stem| task_stems.contains(stem)) {
            continue;
        }
        let is_candidate = |token: &&Token| {
            token.category == category
                && token.notes.deprecated.is_none()
                // By convention, such a custom property is private to one component.
                && !token.name.starts_with("--_")
                && !is_tailwind_default(token)
                && !aliased_names.contains(&*token.name)
        };
        let mut candidates: Vec<&Token> = tokens.iter().filter(is_candidate).collect();
        if category == Category::Colors && candidates.len() > limit {
            sample_scales(&mut candidates);
        }
        let relevant_stems = [relevant_stems.clone(), list_namespace_stems(&candidates)].concat();
        let entries: Vec<String> =
            select_tokens(&candidates, &relevant_stems, limit).into_iter().map(format_token).collect();
        let line = format!("- {}: {}", category.to_kebab_case(), entries.join("; "));
        lines.extend((!entries.is_empty()).then_some(line));
    }
    lines.join("\n")
}
