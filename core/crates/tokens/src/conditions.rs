//! Determines whether a rule applies by default (a desktop screen with the light scheme) or in a theme.

use storybook_syntax::css::{self, Term, TermKind};

use super::media::matches_default_media;

const THEME_WORDS: [&str; 9] = ["theme", "themes", "dark", "light", "mode", "brand", "scheme", "contrast", "density"];
const MAX_NESTING: usize = 8;
/// Limits the combinations of nested selector lists.
const MAX_SELECTORS: usize = 256;
const MAX_SELECTOR_BYTES: usize = 1024;

/// The theme in which a definition applies, and the inputs to its cascade priority.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CascadePosition {
    /// `None` for the default.
    pub theme: Option<String>,
    /// The selector has no theme keyword, so it counts as a theme only for tokens that it redefines.
    pub is_tentative: bool,
    /// The dotted path of the cascade layer. Empty outside any layer.
    pub layer: String,
    /// The selector matches only the root element or `body`, so a theme competes with the default in the cascade.
    pub is_on_root: bool,
    /// The definition is the `initial-value` of an `@property` rule.
    pub is_initial_value: bool,
    /// Equal for the definitions of one stylesheet and its imports.
    pub source_index: usize,
    /// The enclosing rules, if one is Tailwind's `@variant`. The other fields are then not computed yet.
    pub unexpanded_rules: Vec<String>,
    /// A value on `body` overrides the root element's value, regardless of specificity.
    pub is_body: bool,
    pub specificity: usize,
    /// Inside a width query that matches a desktop screen: the theme name for screens that do not match.
    pub other_widths: Option<String>,
}

/// Splits `@media print` into `media` and `print`. `None` for a selector.
pub fn split_at_rule(rule: &str) -> Option<(&str, &str)> {
    let rule = rule.strip_prefix('@')?;
    let (name, parameters) = rule.split_at(rule.find(|c: char| !c.is_alphabetic() && c != '-').unwrap_or(rule.len()));
    Some((name, parameters.trim()))
}

/// A current browser is assumed to support every feature that a stylesheet tests.
fn is_supported(condition: &str) -> bool {
    !condition.trim_start_matches('(').starts_with("not")
}

fn join_layer_names(rules: &[String]) -> String {
    let at_rules = rules.iter().filter_map(|rule| split_at_rule(rule));
    at_rules.filter(|(name, _)| *name == "layer").map(|(_, layer)| layer).collect::<Vec<_>>().join(".")
}

/// The dotted path of the layer inside `rules`. `None` if they do not apply by default.
pub fn resolve_layer_path(rules: &[String]) -> Option<String> {
    let applies_by_default = |rule: &String| match split_at_rule(rule) {
        Some(("media", queries)) => matches_default_media(queries),
        Some(("supports", condition)) => is_supported(condition),
        _ => true,
    };
    rules.iter().all(applies_by_default).then(|| join_layer_names(rules))
}

/// Resolves the selector list `rule` against the selectors of its parent rule.
fn resolve_nested_selectors(parents: Option<&[String]>, rule: &str) -> Vec<String> {
    let selectors = css::split_on_commas(rule).into_iter().filter(|selector| selector.len() <= MAX_SELECTOR_BYTES);
    let Some(parents) = parents else { return selectors.map(str::to_owned).collect() };
    let combinations = selectors.flat_map(|selector| {
        parents.iter().map(move |parent| match selector.contains('&') {
            true => selector.replace('&', parent),
            false => format!("{parent} {selector}"),
        })
    });
    combinations.take(MAX_SELECTORS).filter(|selector| selector.len() <= MAX_SELECTOR_BYTES).collect()
}

/// Returns a position for each root or theme selector of the nested `rules`, and none for a component's rule.
pub fn parse_positions(rules: &[String]) -> Vec<CascadePosition> {
    let (mut selectors, mut queries, mut width) = (None::<Vec<String>>, Vec::new(), None);
    for rule in rules {
        match split_at_rule(rule) {
            None => selectors = Some(resolve_nested_selectors(selectors.as_deref(), rule)),
            Some(("layer", _)) => {}
            Some(("at-root", selector)) => {
                let parents = selectors.as_deref().filter(|_| selector.contains('&'));
                selectors = (!selector.is_empty()).then(|| resolve_nested_selectors(parents, selector));
            }
            Some(("variant", _)) => {
                return vec![CascadePosition { unexpanded_rules: rules.to_vec(), ..Default::default() }];
            }
            Some(("supports", condition)) if is_supported(condition) => {}
            Some(("media", query)) if matches_default_media(query) => {
                width = query.contains("width").then_some(query).or(width)
            }
            Some(("media", query)) => queries.push(format_query_name(query)),
            Some(_) => return Vec::new(),
        }
    }
    let apply_at_rules = |position: CascadePosition| {
        let mut names: Vec<String> = position.theme.into_iter().chain(queries.iter().cloned()).collect();
        names.dedup();
        CascadePosition {
            theme: (!names.is_empty()).then(|| names.join(" ")),
            layer: join_layer_names(rules),
            other_widths: width.map(|query| format!("not {query}")),
            ..position
        }
    };
    selectors.iter().flatten().filter_map(|selector| parse_selector(selector, 0)).map(apply_at_rules).collect()
}

/// Whether the selector list `selectors` matches the root element under every condition.
pub fn is_unconditional_root(selectors: &str) -> bool {
    let is_root =
        |selector: &&str| matches!(*selector, ":root" | "html" | "html:root" | ":where(:root)" | ":where(html)");
    css::split_on_commas(selectors).iter().any(is_root)
}

fn format_query_name(query: &str) -> String {
    let compact = query.replace(' ', "");
    if compact.ends_with("(prefers-color-scheme:dark)") && compact.matches('(').count() == 1 {
        "dark".into()
    } else {
        query.into()
    }
}

fn parse_selector(selector: &str, depth: usize) -> Option<CascadePosition> {
    let terms = css::parse_terms(selector);
    let (mut is_root, mut is_body, mut specificity, mut qualifiers) = (false, false, 0, Vec::<String>::new());
    let (mut terms, mut is_descendant) = (terms.iter(), false);
    while let Some(term) = terms.next() {
        specificity += match &term.kind {
            TermKind::Identifier => 1,
            TermKind::Brackets(_) => 10,
            _ => 10 * usize::from(term.text == "."),
        };
        match (&term.kind, term.text) {
            (TermKind::Identifier, "html") | (_, "&") => is_root = true,
            (TermKind::Identifier, "body") => (is_body, is_descendant) = (true, false),
            (TermKind::Brackets(attribute), _) => qualifiers.push(normalize_attribute_selector(attribute)),
            // A class with an escape is a utility, such as Tailwind's `dark:[--x:1]`.
            (_, ".") => qualifiers.push(format!(".{}", terms.next().filter(|class| !class.text.contains('\\'))?.text)),
            (_, ":") => match terms.next()? {
                Term { text: "root", .. } => (is_root, specificity) = (true, specificity + 10),
                Term { kind: TermKind::Function { name, .. }, .. } if name == "not" => specificity += 10,
                Term { kind: TermKind::Function { name, contents: arguments, .. }, .. }
                    if matches!(name.as_str(), "where" | "is") =>
                {
                    let options = css::split_on_commas(arguments).into_iter().filter(|_| depth < MAX_NESTING);
                    let inner = options
                        .filter_map(|option| parse_selector(option, depth + 1))
                        .min_by_key(|inner| inner.theme.is_some())?;
                    is_root |= inner.theme.is_none();
                    specificity += if name == "is" { inner.specificity } else { 0 };
                    qualifiers.extend(inner.theme.map(|theme| format!("theme-{theme}")));
                }
                _ => return None,
            },
            // `:root .dark` is a theme, and `.dark .button` is not.
            (TermKind::Whitespace, _) if qualifiers.is_empty() && (is_root || is_body) => {
                (is_root, is_descendant) = (false, true)
            }
            _ => return None,
        }
    }
    let is_on_root = (is_root || is_body) && !is_descendant;
    qualifiers.dedup();
    if qualifiers.is_empty() {
        return (is_root || is_body).then_some(CascadePosition {
            specificity,
            is_body,
            is_on_root,
            ..CascadePosition::default()
        });
    }
    let is_themed = |qualifier: &String| {
        let words = super::split_name(qualifier);
        // `.btn-dark` is a button's variant.
        THEME_WORDS.iter().any(|word| {
            words.iter().any(|name_word| name_word == word)
                && (!matches!(*word, "dark" | "light") || has_only_theme_words(&words))
        })
    };
    let is_theme = qualifiers.iter().all(is_themed);
    let may_be_theme = is_root || is_body || qualifiers.iter().all(|qualifier| !qualifier.starts_with('.'));
    let mut names: Vec<String> = qualifiers.iter().map(|qualifier| extract_theme_name(qualifier)).collect();
    names.dedup();
    let name = names.join(" ");
    (is_theme || may_be_theme).then_some(CascadePosition {
        theme: Some(name),
        is_tentative: !is_theme || qualifiers.iter().any(|qualifier| may_be_variant(qualifier)),
        specificity,
        is_body,
        is_on_root,
        ..CascadePosition::default()
    })
}

/// Whether `qualifier` may be a component's variant class, such as `.tag-scheme-brand`.
fn may_be_variant(qualifier: &str) -> bool {
    let words = super::split_name(qualifier);
    qualifier.starts_with('.') && !has_only_theme_words(&words) && !super::has_any_word(&words, "theme themes")
}

fn has_only_theme_words(words: &[String]) -> bool {
    words.iter().all(|word| {
        THEME_WORDS.contains(&word.as_str()) || matches!(word.as_str(), "is" | "data" | "color" | "ui" | "palette")
    })
}

fn normalize_attribute_selector(attribute: &str) -> String {
    attribute.replace(['"', '\'', ' ', '*', '~', '^'], "")
}

/// Extracts `dark` from `[data-theme="dark"]`, `.dark` or `.acme-theme-dark`.
fn extract_theme_name(qualifier: &str) -> String {
    let name = match qualifier.split_once('=') {
        Some((key, value)) if ["theme", "mode", "scheme"].iter().any(|word| key.to_lowercase().ends_with(word)) => {
            value
        }
        Some(_) => return qualifier.trim_start_matches("data-").to_owned(),
        None => qualifier.trim_start_matches('.'),
    };
    let name = name.rsplit_once("theme-").map_or(name, |(_, after)| after);
    let name = name.trim_end_matches("-theme").trim_end_matches("-mode").trim_end_matches("-palette").trim_matches('-');
    if name.is_empty() { qualifier.to_owned() } else { name.to_owned() }
}
