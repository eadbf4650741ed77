//! Finds the custom properties that a component's own stylesheet declares on `:root`. They are not tokens.

use std::collections::{HashMap, HashSet};

use futures::future::join_all;
use storybook_io::boxed;
use storybook_project::{Project, paths};
use storybook_syntax::css::{self, Statement};
use storybook_tokens::{Styles, has_any_word, split_name};

const SHARED_SHEET_WORDS: &str = "token tokens theme themes variables vars colors palette";
/// Variables that several components share are tokens unless the design system has this many times as many others.
const MIN_TOKEN_RATIO: usize = 5;

/// Whether `relative_path` is a CSS module, is in a components directory, or is named after a component.
fn is_component_stylesheet(relative_path: &str) -> bool {
    let name = paths::file_name(relative_path);
    (name.contains(".module.") || name.starts_with(char::is_uppercase) || relative_path.contains("/components/"))
        && !name.starts_with("App.")
        && !has_any_word(
            &split_name(relative_path.rsplit_once("/components/").map_or(name, |(_, rest)| rest)),
            SHARED_SHEET_WORDS,
        )
}

/// Removes the private variables of `sheets`, which are (relative path, absolute path), from the tokens of `styles`.
#[boxed]
pub async fn remove_private_properties(project: &Project, sheets: &[&(String, String)], styles: &mut Styles) {
    let texts = join_all(sheets.iter().map(|(_, path)| project.read_text(path))).await;
    let texts: Vec<&str> = texts.iter().map(|text| text.as_ref().map_or("", |text| text.as_str())).collect();
    // The indices of the stylesheets that read each variable.
    let mut readers = HashMap::<&str, HashSet<usize>>::new();
    for (index, text) in texts.iter().enumerate() {
        css::find_var_references(text).for_each(|range| _ = readers.entry(&text[range]).or_default().insert(index));
    }
    let (token_count, mut private_counts) = (styles.count_definitions(), HashMap::<String, usize>::new());
    for (index, ((relative_path, _), text)) in sheets.iter().zip(&texts).enumerate() {
        if !is_component_stylesheet(relative_path) || !text.contains(":root") {
            continue;
        }
        let (text, mut root_names, mut has_styles) = (css::blank_line_comments(text), Vec::new(), false);
        css::walk_statements(&text, &mut |context, statement| {
            if let Statement::Declaration { property, .. } = statement {
                has_styles |= property.starts_with(char::is_alphabetic);
                root_names.extend(
                    Some(property)
                        .filter(|name| name.starts_with("--") && context.iter().any(|rule| rule.contains(":root"))),
                );
            }
        });
        let is_shared = root_names.iter().filter_map(|name| readers.get(name)).flatten().any(|reader| *reader != index);
        if has_styles && (!is_shared || root_names.len() * (MIN_TOKEN_RATIO + 1) < token_count) {
            root_names.into_iter().for_each(|name| *private_counts.entry(name.to_owned()).or_default() += 1);
        }
    }
    styles.remove_private_tokens(&private_counts);
}
