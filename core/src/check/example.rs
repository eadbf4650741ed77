//! Checks an example against the components that it renders, without loading the rest of the design system.

use std::sync::Arc;

use storybook_io::boxed;
use storybook_lint::{
    ComponentIndex, Edit, FileContext, Language, Linter, Rule, Severity, apply_edits, remove_attribute,
};
use storybook_model::StoryGroup;

use super::Parser;
use super::design_system::add_group;

#[derive(Default)]
pub struct ExampleReport {
    /// The edit that removes each attribute that the types reject, in order, and the prop's name.
    pub rejected_attributes: Vec<(Edit, String)>,
    /// Includes the errors of `rejected_attributes`.
    pub has_error: bool,
    pub uses_deprecated_prop: bool,
}

/// Checks the elements of the TSX file `code` whose components are in `groups`.
#[boxed]
pub async fn check_example(parser: &Parser, groups: &[Arc<StoryGroup>], code: &str) -> ExampleReport {
    let Ok(analysis) = parser.analyze(&Arc::new(code.to_owned()), Language::from_filename("example.tsx")).await else {
        return ExampleReport { has_error: true, ..ExampleReport::default() };
    };
    let mut index = ComponentIndex { is_partial: true, ..ComponentIndex::default() };
    groups.iter().for_each(|group| add_group(&mut index, group));
    let linter = Linter {
        framework: &storybook_frameworks::React,
        packages: index.components.values().flatten().filter_map(|indexed| indexed.specifier.clone()).collect(),
        index: Arc::new(index),
        pending_components: Vec::new(),
        matcher: None,
    };
    let mut report = ExampleReport::default();
    for diagnostic in linter.lint_file(code, &analysis, &FileContext::default()).diagnostics {
        let is_error = diagnostic.severity == Severity::Error;
        report.uses_deprecated_prop |= diagnostic.rule == Rule::DeprecatedProp;
        match diagnostic.rule {
            Rule::UnknownProp | Rule::InvalidValue if is_error => {
                let attributes = analysis.script.elements.iter().flat_map(|element| &element.attributes);
                let attribute = attributes.filter(|attribute| attribute.range.contains(&diagnostic.range.start));
                let attribute = attribute.min_by_key(|attribute| attribute.range.len());
                report.rejected_attributes.extend(
                    attribute.map(|attribute| (remove_attribute(code, attribute).edit, attribute.name.clone())),
                );
                report.has_error = true;
            }
            Rule::MissingRequiredProp | Rule::ParseError => report.has_error = true,
            _ => {}
        }
    }
    report
}

impl ExampleReport {
    /// `code`, which was checked, without `rejected_attributes`.
    pub fn remove_rejected_attributes(&self, code: &str) -> String {
        let edits = self.rejected_attributes.iter().map(|(edit, _)| edit);
        apply_edits(code, edits).map_or_else(|| code.to_owned(), |fixed| fixed.code)
    }
}
