//! Turns the elements of an application or a docs page into short examples that stand alone.

mod extract;
mod format;

use std::collections::HashMap;

use storybook_model::SortExt;

pub use self::extract::{CodeSource, extract_call_sites};
pub use self::format::UsageExample;

/// An attribute makes a call site more typical if more than this share of all call sites has it.
const NEUTRAL_SHARE: f64 = 0.35;
/// An optional attribute with a computed value is shown if at least this share of all call sites has it.
const MIN_DYNAMIC_SHARE: f64 = 0.6;
const OMISSION_PENALTY: f64 = 0.3;
const FOREIGN_ELEMENT_PENALTY: f64 = 0.2;
const PART_BONUS: f64 = 0.8;
const SPREAD_PENALTY: f64 = 2.0;
/// For an empty element, times the share of call sites that have content.
const EMPTY_PENALTY: f64 = 3.0;
/// The key of that share, which no attribute has.
const CONTENT_KEY: &str = "";

#[derive(Clone)]
struct Attribute {
    name: String,
    /// The attribute as written. `None` if its value depends on the code around it.
    code: Option<String>,
    is_required: bool,
}

enum Node {
    Text(String),
    Element(Element),
}

struct Element {
    tag: String,
    attributes: Vec<Attribute>,
    children: Vec<Node>,
}

pub struct CallSite<'a> {
    pub source: &'a CodeSource,
    pub has_spread: bool,
    element: Element,
    /// The number of children that were replaced or removed because they depend on the code around them.
    omission_count: usize,
    /// Whether it contains an element that is not a part of the component.
    has_foreign_element: bool,
    /// Whether it contains a part of the component.
    has_part: bool,
}

/// The share of call sites that have each attribute, by its name and by its code. Each file has the same weight.
struct AttributeShares(HashMap<String, f64>);

impl AttributeShares {
    fn new(call_sites: &[CallSite<'_>]) -> Self {
        let mut shares = HashMap::<String, f64>::new();
        let groups: Vec<_> = call_sites.chunk_by(|left, right| std::ptr::eq(left.source, right.source)).collect();
        for group in &groups {
            let weight = 1.0 / (groups.len() * group.len()) as f64;
            let content_count = group.iter().filter(|call_site| !call_site.element.children.is_empty()).count();
            *shares.entry(CONTENT_KEY.to_owned()).or_default() += weight * content_count as f64;
            for Attribute { name, code, .. } in group.iter().flat_map(|call_site| &call_site.element.attributes) {
                for key in std::iter::once(name).chain(code.iter().filter(|code| *code != name)) {
                    *shares.entry(key.clone()).or_default() += weight;
                }
            }
        }
        Self(shares)
    }

    fn get_share(&self, key: &str) -> f64 {
        self.0.get(key).copied().unwrap_or_default()
    }

    fn rate_call_site(&self, call_site: &CallSite<'_>) -> f64 {
        let rate_attribute = |attribute: &Attribute| {
            let share = self.get_share(&attribute.name);
            match &attribute.code {
                Some(code) => share - NEUTRAL_SHARE + self.get_share(code) / 2.0,
                None => (share - NEUTRAL_SHARE).min(0.0) - OMISSION_PENALTY / 2.0,
            }
        };
        let penalty = call_site.omission_count.min(3) as f64 * OMISSION_PENALTY
            + f64::from(call_site.has_foreign_element) * FOREIGN_ELEMENT_PENALTY
            + f64::from(call_site.has_spread) * SPREAD_PENALTY
            + f64::from(call_site.element.children.is_empty()) * self.get_share(CONTENT_KEY) * EMPTY_PENALTY;
        call_site.element.attributes.iter().map(rate_attribute).sum::<f64>()
            + f64::from(call_site.has_part) * PART_BONUS
            - penalty
    }
}

/// Builds an example of each of the `max_count` most typical call sites, the most typical first.
pub fn build_typical_examples(call_sites: &[CallSite<'_>], max_count: usize) -> Vec<UsageExample> {
    let shares = AttributeShares::new(call_sites);
    let mut rated: Vec<_> = call_sites.iter().map(|call_site| (shares.rate_call_site(call_site), call_site)).collect();
    rated.stable_sort_by(|left, right| right.0.total_cmp(&left.0));
    let is_shown =
        |attribute: &Attribute| attribute.is_required || shares.get_share(&attribute.name) >= MIN_DYNAMIC_SHARE;
    rated.into_iter().take(max_count).map(|(_, call_site)| format::build_example(call_site, is_shown)).collect()
}

/// Builds an example of each of the first `max_count` call sites, with all its attributes.
pub fn build_first_examples(call_sites: &[CallSite<'_>], max_count: usize) -> Vec<UsageExample> {
    call_sites.iter().take(max_count).map(|call_site| format::build_example(call_site, |_| true)).collect()
}
