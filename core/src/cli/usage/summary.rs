//! Adds up what the files use of the design system.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;
use storybook_lint::{FileUsage, Rule, UncheckedGroup, UncheckedUnit, group_unchecked};
use storybook_model::SortExt;
use storybook_model::get_root_identifier;

use crate::cli::check::CheckedPaths;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ElementCounts {
    pub design_system: usize,
    pub html: usize,
    pub other: usize,
    /// From 0 to 1. `None` if there is no element.
    pub share: Option<f64>,
}

#[derive(Default, Serialize)]
pub struct StyleValueCounts {
    pub tokens: usize,
    pub literals: usize,
    pub share: Option<f64>,
}

#[derive(Default, Serialize)]
pub struct PropCounts {
    pub count: usize,
    pub values: BTreeMap<String, usize>,
}

#[derive(Default, Serialize)]
pub struct ComponentCounts {
    pub name: String,
    /// A specifier that the component is imported from, if another component has the same name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    pub count: usize,
    pub files: usize,
    pub props: BTreeMap<String, PropCounts>,
}

#[derive(Serialize)]
pub struct DeprecatedCount {
    pub kind: &'static str,
    pub name: String,
    pub count: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UsageSummary {
    pub files: usize,
    pub elements: ElementCounts,
    pub style_values: StyleValueCounts,
    /// Most used first.
    pub components: Vec<ComponentCounts>,
    pub unused_components: BTreeSet<String>,
    /// Most used first.
    pub deprecated_uses: Vec<DeprecatedCount>,
    /// The files and elements that the counts omit or may misattribute.
    pub unchecked: Vec<UncheckedGroup>,
    pub errors: Vec<String>,
}

fn compute_share(count: usize, other_count: usize) -> Option<f64> {
    let total = count + other_count;
    (total > 0).then(|| (1000.0 * count as f64 / total as f64).round() / 1000.0)
}

pub fn format_share(share: Option<f64>) -> String {
    share.map_or("n/a".to_owned(), |share| format!("{:.0}%", 100.0 * share))
}

fn count_components(usages: &[&FileUsage]) -> Vec<ComponentCounts> {
    let mut by_tag = BTreeMap::<(&str, &str), ComponentCounts>::new();
    for usage in usages {
        let mut tags_in_file = HashSet::new();
        for component in &usage.components {
            let key = (component.tag.as_str(), component.declaration_path.as_str());
            let counts = by_tag.entry(key).or_default();
            counts.from.get_or_insert_with(|| component.specifier.clone());
            counts.count += 1;
            counts.files += usize::from(tags_in_file.insert(key));
            for prop in &component.props {
                let prop_counts = counts.props.entry(prop.name.clone()).or_default();
                prop_counts.count += 1;
                prop.values.iter().for_each(|value| *prop_counts.values.entry(value.clone()).or_default() += 1);
            }
        }
    }
    let mut components: Vec<_> =
        by_tag.into_iter().map(|((tag, _), counts)| ComponentCounts { name: tag.to_owned(), ..counts }).collect();
    for namesakes in components.chunk_by_mut(|left, right| left.name == right.name) {
        if let [only] = namesakes {
            only.from = None;
        }
    }
    components.stable_sort_by_key(|component| Reverse(component.count));
    components
}

fn count_deprecated_uses(usages: &[&FileUsage]) -> Vec<DeprecatedCount> {
    let mut counts = BTreeMap::<&(Rule, String), usize>::new();
    usages.iter().flat_map(|usage| &usage.deprecated_uses).for_each(|key| *counts.entry(key).or_default() += 1);
    let to_count = |((rule, name), count): (&(Rule, String), usize)| {
        let kind = match rule {
            Rule::DeprecatedComponent => "component",
            Rule::DeprecatedProp => "prop",
            _ => "token",
        };
        DeprecatedCount { kind, name: name.clone(), count }
    };
    let mut uses: Vec<_> = counts.into_iter().map(to_count).collect();
    uses.stable_sort_by_key(|deprecated| Reverse(deprecated.count));
    uses
}

impl ComponentCounts {
    pub fn format_name(&self) -> String {
        self.from.as_ref().map_or_else(|| self.name.clone(), |specifier| format!("{} ({specifier})", self.name))
    }

    /// The props that have counted values, each with its values, most used first.
    pub fn list_prop_values(&self) -> Vec<(&str, Vec<(&str, usize)>)> {
        let mut props: Vec<_> = self.props.iter().filter(|(_, prop)| !prop.values.is_empty()).collect();
        props.stable_sort_by_key(|(_, prop)| Reverse(prop.count));
        let sorted = props.into_iter().map(|(name, prop)| {
            let mut values: Vec<_> = prop.values.iter().map(|(value, count)| (value.as_str(), *count)).collect();
            values.stable_sort_by_key(|(_, count)| Reverse(*count));
            (name.as_str(), values)
        });
        sorted.collect()
    }
}

impl UsageSummary {
    pub fn new(checked: &CheckedPaths) -> Self {
        let usages: Vec<&FileUsage> = checked.reports.iter().filter_map(|report| report.usage.as_ref()).collect();
        let components = count_components(&usages);
        let (mut elements, mut style_values) = (ElementCounts::default(), StyleValueCounts::default());
        for usage in &usages {
            elements.design_system += usage.components.len();
            elements.html += usage.html_element_count;
            elements.other += usage.other_element_count;
        }
        for report in &checked.reports {
            style_values.tokens += report.style_counts.token_count;
            style_values.literals += report.style_counts.literal_count;
        }
        elements.share = compute_share(elements.design_system, elements.html + elements.other);
        style_values.share = compute_share(style_values.tokens, style_values.literals);
        let imported_names = usages.iter().flat_map(|usage| &usage.imported_names);
        let used_names = components.iter().map(|component| &component.name).chain(imported_names);
        let used_names: HashSet<&str> = used_names.map(|name| get_root_identifier(name)).collect();
        let unused_names = checked.pipeline.list_component_names().filter(|name| !used_names.contains(name));
        let mut unchecked =
            group_unchecked(checked.skipped.iter().chain(checked.reports.iter().flat_map(|report| &report.unchecked)));
        unchecked.retain(|group| matches!(group.unit, UncheckedUnit::File | UncheckedUnit::Element));
        Self {
            files: checked.reports.len(),
            elements,
            style_values,
            unused_components: unused_names.map(str::to_owned).collect(),
            components,
            deprecated_uses: count_deprecated_uses(&usages),
            unchecked,
            errors: checked.pipeline.get_load_errors().iter().map(|error| format!("Could not read {error}")).collect(),
        }
    }
}
