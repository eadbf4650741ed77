//! Checks one file against a design system, without I/O. A rule reports only what it has evidence for, and the report
//! lists what could not be checked.

mod analysis;
mod appearance;
mod binding;
mod class_checker;
mod color_pairs;
mod contrast;
mod css_properties;
mod diagnostic;
mod drift;
mod edits;
mod element_tree;
mod export_queries;
mod imports;
mod index;
mod literals;
mod matcher;
mod props;
mod replacement;
mod report;
mod roles;
mod rule_settings;
mod rules;
mod style_counts;
mod suppression;
mod templates;
#[cfg(test)]
mod testing;
mod token_purpose;
mod token_references;
mod usage;

use std::collections::HashMap;
use std::sync::Arc;

use storybook_frameworks::{DirectiveScope, ExportPath, Framework};
use storybook_model::{Component, Exports, SortExt};

pub use self::analysis::{Dependency, DependencyKind, FileAnalysis, Language, is_checkable, is_markup};
pub use self::class_checker::{ClassChecker, ProjectClasses};
pub use self::diagnostic::{
    Applicability, Diagnostic, Edit, Fix, Severity, Substitution, apply_edits, apply_safe_fixes,
};
pub use self::drift::{Drift, DriftOptions, find_drift};
pub use self::edits::remove_attribute;
pub use self::export_queries::{ExportAnswers, QuerySubject};
pub use self::index::{ComponentIndex, IndexedComponent};
pub use self::matcher::{DEFAULT_REM_PIXELS, TokenMatcher};
pub use self::replacement::{ReplacementImport, ReplacementSite, TagReplacement};
pub use self::report::{Report, Unchecked, UncheckedGroup, UncheckedReason, UncheckedUnit, group_unchecked};
pub use self::rule_settings::{ComponentPolicy, Level, Preset, RuleSettings};
pub use self::rules::Rule;
use self::rules::{arbitrary_value, hardcoded_value, low_contrast, parse_error, unknown_class};
pub use self::style_counts::StyleCounts;
use self::style_counts::count_style_values;
pub use self::usage::{ComponentUse, FileUsage, PropUse};

#[derive(Clone)]
pub struct Linter {
    /// Formats the attributes in suggestions and fixes.
    pub framework: &'static dyn Framework,
    pub index: Arc<ComponentIndex>,
    /// Remembered components that are not in the design system yet.
    pub pending_components: Vec<Component>,
    /// The packages that the design system is imported from.
    pub packages: Vec<String>,
    /// `None` to skip the rules on styles.
    pub matcher: Option<Arc<TokenMatcher>>,
}

/// What the project around a file adds to it.
#[derive(Default)]
pub struct FileContext {
    /// The name under which reports refer to the file.
    pub name: String,
    /// From a module specifier and an imported name to the design system's export that the project's module re-exports.
    pub reexports: HashMap<(String, String), ExportPath>,
    /// The answers to `Linter::list_export_queries`.
    pub export_answers: ExportAnswers,
    /// The exports of those of `Linter::list_unlisted_modules` that are certain. A missing module has no names.
    pub modules: HashMap<String, Arc<Exports>>,
    /// Replaces `Linter::index` for the element rules. See `ExportAnswers::needs_stories`.
    pub index_with_stories: Option<Arc<ComponentIndex>>,
    /// For each Angular template whose component was found, the directives that it can use.
    pub directive_scopes: Vec<DirectiveScope>,
    pub is_design_system_source: bool,
    /// Whether to fill `Report::usage`.
    pub collects_usage: bool,
    /// `lint_file` removes the diagnostics of disabled rules. A costly rule asks `is_enabled` before it runs.
    pub rule_settings: Arc<RuleSettings>,
    /// `None` if Tailwind does not compile the file.
    pub class_checker: Option<Arc<ClassChecker>>,
}

impl Linter {
    pub fn is_design_system_import(&self, specifier: &str) -> bool {
        self.packages.iter().any(|package| {
            specifier == package
                || (storybook_syntax::paths::is_within(specifier, package)
                    && !self.index.file_specifiers.contains(package))
        })
    }

    pub fn lint_file(&self, code: &str, analysis: &FileAnalysis, context: &FileContext) -> Report {
        let mut report = Report::default();
        parse_error::check_syntax(analysis, context, &mut report);
        let dom_components = binding::check_elements(self, code, analysis, context, &mut report);
        imports::check_unrendered_imports(self, code, &analysis.script, context, &mut report);
        suppression::apply_type_suppressions(code, analysis, &mut report);
        if analysis.script.has_unparsed_template {
            report.add_unchecked(UncheckedReason::Template, &context.name);
        }
        if analysis.has_unsupported_styles && self.matcher.is_some() {
            report.add_unchecked(UncheckedReason::UnsupportedStyles, &context.name);
        }
        match &self.matcher {
            Some(matcher) if matcher.set.tokens.is_empty() && analysis.is_stylesheet => {
                report.add_unchecked(UncheckedReason::NoTokens, &context.name)
            }
            Some(matcher) => {
                let styles = hardcoded_value::StyleFile::new(&context.name, code, analysis, dom_components);
                hardcoded_value::check_values(matcher, &styles, &mut report.diagnostics);
                token_references::check_references(matcher, &analysis.styling, &mut report.diagnostics);
                low_contrast::check_contrast(matcher, code, &analysis.styling, &mut report.diagnostics);
                if context.rule_settings.is_enabled(Rule::ArbitraryValue) {
                    let checker = context.class_checker.as_deref().filter(|checker| !checker.compilers.is_empty());
                    let found =
                        arbitrary_value::check_lengths(matcher, checker, code, &analysis.styling, &report.diagnostics);
                    if analysis.may_lack_stylesheets(&context.name) {
                        let lengths = found.iter().filter_map(|diagnostic| code.get(diagnostic.range.clone()));
                        lengths.for_each(|length| report.add_unchecked(UncheckedReason::NoStylesheets, length));
                    } else {
                        report.diagnostics.extend(found);
                    }
                }
                if context.collects_usage {
                    report.style_counts = count_style_values(matcher, &analysis.styling);
                }
            }
            None => {}
        }
        if let Some(checker) = &context.class_checker {
            unknown_class::check_classes(checker, code, &analysis.styling, &mut report);
        }
        if let Some(usage) = &mut report.usage {
            usage.add_deprecated_uses(code, &report.diagnostics);
        }
        suppression::apply_suppressions(code, &analysis.directive_comments, &mut report.diagnostics);
        context.rule_settings.apply_levels(&mut report.diagnostics);
        report.diagnostics.stable_sort_by_key(|diagnostic| diagnostic.range.start);
        report
    }
}
