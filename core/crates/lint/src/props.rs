//! Runs the prop rules on one element, and merges their results for the components that it may be.

use std::collections::HashSet;

use storybook_frameworks::{
    Attribute, AttributeForm, AttributeKind, Binding, Element, ScriptElements, ValueMismatch, ValueMismatchKind,
    ValueTree, format_template_attribute,
};
use storybook_model::{
    Component, Origin, Prop, PropCompleteness, PropKind, UnionBranch, format_import_statement, get_root_identifier,
};
use storybook_syntax::TemplateDialect;

use super::diagnostic::{Edit, Fix};
use super::rules::{deprecated_prop, invalid_value, missing_required_prop, unknown_attribute, unknown_prop};
use super::{ComponentIndex, Diagnostic, Report, Rule, UncheckedReason, templates};

pub struct PropContext<'a> {
    pub framework: &'a dyn storybook_frameworks::Framework,
    pub code: &'a str,
    pub script: &'a ScriptElements,
    pub element: &'a Element,
    pub index: &'a ComponentIndex,
    /// `None` unless the contract was instantiated for `element`, which checks its nested values.
    pub mismatches: Option<&'a [ValueMismatch]>,
}

impl PropContext<'_> {
    /// The props that the component's stories pass.
    pub fn get_story_props(&self) -> Option<&HashSet<String>> {
        self.index.story_props.get(&self.element.name)
    }

    /// Whether the language passes a name as written, without converting it from kebab case.
    pub fn has_exact_names(&self) -> bool {
        self.element.dialect == Some(TemplateDialect::Angular)
            || !self.element.name.contains('-') && self.element.dialect != Some(TemplateDialect::Vue)
    }

    /// Formats the prop `name` with the JavaScript `expression` as its value, in the syntax of the element.
    pub fn format_attribute(&self, name: &str, expression: &str) -> String {
        let Some(dialect) = self.element.dialect else {
            return self.framework.format_attribute(AttributeKind::Prop, name, expression);
        };
        match self.element.find_attribute(name).and_then(|attribute| attribute.syntax.as_ref()) {
            Some(syntax) => {
                format_template_attribute(dialect, &syntax.name, expression, syntax.form == AttributeForm::Property)
            }
            None => format_template_attribute(dialect, name, expression, false),
        }
    }

    /// Builds the fix that `write` makes of the JavaScript `expression`, with the import that an enum member needs.
    /// `None` if the enum cannot be brought into scope.
    pub fn build_value_fix(&self, expression: &str, write: impl FnOnce(&str) -> Fix) -> Option<Fix> {
        if serde_json::from_str::<serde_json::Value>(expression).is_ok() {
            return Some(write(expression));
        }
        // A template cannot refer to every variable of its script.
        if self.element.dialect.is_some() {
            return None;
        }
        let (enum_name, member) = expression.split_at(get_root_identifier(expression).len());
        let (imports, local_names) = (&self.script.imports, &self.script.local_names);
        let exporters: Vec<&str> = self.index.find_exporters(enum_name).collect();
        let component_import = match self.element.binding {
            Binding::Imported(index) => &imports[index],
            // A standalone snippet has no imports to extend.
            _ => return (!local_names.contains(enum_name)).then(|| write(expression)),
        };
        let existing =
            imports.iter().filter(|import| !import.is_type_only && !local_names.contains(&import.local_name));
        for import in existing {
            let is_exporter = exporters.contains(&import.specifier.as_str());
            match import.name.as_deref() {
                Some(name) if name == enum_name && (is_exporter || import.specifier == component_import.specifier) => {
                    return Some(write(&format!("{}{member}", import.local_name)));
                }
                None if is_exporter => return Some(write(&format!("{}.{expression}", import.local_name))),
                _ => {}
            }
        }
        if local_names.contains(enum_name) || imports.iter().any(|import| import.local_name == enum_name) {
            return None;
        }
        let specifier =
            exporters.iter().find(|exporter| **exporter == component_import.specifier).or(exporters.first())?;
        let offset = component_import.statement_offset;
        let text = format!("{}\n", format_import_statement(&format!("{{ {enum_name} }}"), specifier));
        Some(Fix { import_edit: Some(Edit { range: offset..offset, text }), ..write(expression) })
    }
}

/// False if every prop was only inferred from story args, which says nothing about the other props.
fn has_known_props(component: &Component) -> bool {
    let is_inferred = |prop: &Prop| prop.origin == Origin::Args || (prop.hidden && !prop.origin.is_from_code());
    let is_custom_element = component.framework == Some(storybook_model::Framework::WebComponents);
    component.prop_completeness == PropCompleteness::Closed
        || (is_custom_element && component.prop_completeness == PropCompleteness::Documented)
        || component.list_undescribed_names().next().is_some()
        || !component.props.iter().all(is_inferred)
}

pub fn check_props(context: &PropContext<'_>, candidates: &[&Component], report: &mut Report) {
    let element = context.element;
    // A directive in JSX is Vue's or Solid's.
    let has_foreign_directive = element.dialect.is_none() && element.has_two_way_binding();
    if has_foreign_directive || !candidates.iter().all(|component| templates::is_renderable(element, component)) {
        return report.add_unchecked(UncheckedReason::OtherFramework, &element.tag);
    }
    let Some(first) = candidates.first() else {
        let is_unresolved = matches!(element.binding, Binding::Unresolved);
        let reason = if is_unresolved { UncheckedReason::UnknownTag } else { UncheckedReason::UnknownProps };
        return report.add_unchecked(reason, &element.tag);
    };
    if !candidates.iter().all(|component| has_known_props(component)) {
        let attributes = element.attributes.iter().filter(|attribute| attribute.syntax.is_none());
        report
            .diagnostics
            .extend(attributes.filter_map(|attribute| unknown_prop::check_typo(context, attribute, candidates)));
        return report.add_unchecked(UncheckedReason::UnknownProps, &element.tag);
    }
    report.element_count += 1;
    let mut result = check_against_candidates(context, first, candidates);
    report.diagnostics.append(&mut result.diagnostics);
    report.unchecked.append(&mut result.unchecked);
}

/// The element may be any of `candidates`, so a diagnostic must hold for all of them. If each rejects it for another
/// reason, the result is that of the closest.
fn check_against_candidates(context: &PropContext<'_>, first: &Component, candidates: &[&Component]) -> Report {
    let mut result = check_against_component(context, first, candidates);
    let others: Vec<Report> =
        candidates[1..].iter().map(|other| check_against_component(context, other, candidates)).collect();
    let is_shared = |diagnostic: &Diagnostic| {
        let is_same = |other: &Diagnostic| (other.rule, &other.prop) == (diagnostic.rule, &diagnostic.prop);
        others.iter().all(|other| other.diagnostics.iter().any(is_same))
    };
    let count_errors = |report: &Report| {
        report.diagnostics.iter().filter(|diagnostic| diagnostic.severity == crate::Severity::Error).count()
    };
    let is_rejected = count_errors(&result) > 0 && others.iter().all(|other| count_errors(other) > 0);
    if !is_rejected || result.diagnostics.iter().any(is_shared) {
        result.diagnostics.retain(is_shared);
        return result;
    }
    let mut closest = std::iter::once(result).chain(others).min_by_key(count_errors).unwrap_or_default();
    // A fix could be wrong for the other candidates.
    closest.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.fixes.clear());
    closest
}

fn check_against_component(context: &PropContext<'_>, component: &Component, candidates: &[&Component]) -> Report {
    let received = templates::receive_element(context.element, component);
    let (element, mut report) = (&*received.element, Report::default());
    let context = &PropContext { element, ..*context };
    let format_subject = |attribute: &Attribute| format!("{} {}", element.tag, attribute.name);
    let mut outcomes = Vec::new();
    for attribute in &element.attributes {
        let Some(prop) = component.find_prop(&attribute.name).filter(|prop| prop.kind != Some(PropKind::Control))
        else {
            outcomes.push((attribute, unknown_prop::check_attribute(context, attribute, component, candidates)));
            continue;
        };
        let diagnostic = invalid_value::check_attribute(context, attribute, prop, component)
            .or_else(|| unknown_attribute::check_binding(context, attribute, prop))
            .or_else(|| deprecated_prop::check_attribute(context, attribute, prop, component));
        let is_literal = attribute.value_tree.as_ref().is_some_and(ValueTree::is_static);
        let is_checked = diagnostic.is_some() || (is_literal && context.mismatches.is_some());
        if !is_checked && attribute.syntax.as_ref().is_some_and(|syntax| syntax.has_nested_values) {
            report.add_unchecked(UncheckedReason::NestedValue, format_subject(attribute));
        } else if !is_checked && invalid_value::is_unverifiable(attribute, prop) {
            report.add_unchecked(UncheckedReason::DynamicValue, format_subject(attribute));
        } else if diagnostic.is_none() && invalid_value::is_undecided(context, attribute, prop) {
            report.add_unchecked(UncheckedReason::UnknownType, format_subject(attribute));
        }
        report.diagnostics.extend(diagnostic);
    }
    for attribute in received.other_attributes {
        outcomes.push((attribute, unknown_attribute::check_attribute(context, attribute, component)));
    }
    let mut misspelled_props = Vec::new();
    for (attribute, outcome) in outcomes {
        match outcome {
            unknown_prop::Outcome::Valid => {}
            unknown_prop::Outcome::Unchecked(reason) => report.add_unchecked(reason, format_subject(attribute)),
            unknown_prop::Outcome::Invalid { mut diagnostic, intended_name } => {
                // Renaming two attributes to one name would duplicate it.
                diagnostic.fixes.retain(|_| intended_name.as_ref().is_none_or(|name| !misspelled_props.contains(name)));
                report.diagnostics.push(*diagnostic);
                misspelled_props.extend(intended_name);
            }
        }
    }
    report.diagnostics.extend(check_nested_values(context));
    // A misspelled required prop is one mistake, and already has a diagnostic.
    let props = component.props.iter().filter(|prop| !misspelled_props.contains(&prop.name));
    report.diagnostics.extend(missing_required_prop::check_element(context, props));
    let has_no_errors = report.diagnostics.iter().all(|diagnostic| diagnostic.rule == Rule::DeprecatedProp);
    if has_no_errors && !unknown_prop::is_polymorphic(context, component) {
        report.diagnostics.extend(check_union(context, component));
    }
    if element.has_spread {
        report.add_unchecked(UncheckedReason::Spread, &element.tag);
    }
    report
}

fn check_nested_values(context: &PropContext<'_>) -> Vec<Diagnostic> {
    let check_mismatch = |mismatch: &ValueMismatch| {
        // The compiler allows extra keys in a constant, and code may add keys to it.
        let is_inline = context.element.find_attribute(&mismatch.attribute_name)?.range.contains(&mismatch.range.start);
        match &mismatch.kind {
            ValueMismatchKind::InvalidValue { value, allowed_literals, type_text } => {
                Some(invalid_value::build_nested_diagnostic(context, mismatch, value, allowed_literals, type_text))
            }
            ValueMismatchKind::UnknownKey { key, known_keys } => {
                is_inline.then(|| unknown_prop::build_nested_diagnostic(context, mismatch, key, known_keys))
            }
            ValueMismatchKind::MissingKey { key } => {
                is_inline.then(|| missing_required_prop::build_nested_diagnostic(context, mismatch, key))
            }
        }
    };
    context.mismatches.into_iter().flatten().filter_map(check_mismatch).collect()
}

/// For props that are a union: the diagnostics of the branch that is nearest to the element.
fn check_union(context: &PropContext<'_>, component: &Component) -> Vec<Diagnostic> {
    let measure_distance = |diagnostics: &Vec<Diagnostic>| {
        (diagnostics.iter().filter(|diagnostic| diagnostic.rule == Rule::InvalidValue).count(), diagnostics.len())
    };
    let by_branch = component.branches.iter().map(|branch| check_branch(context, component, branch));
    by_branch.min_by_key(measure_distance).unwrap_or_default()
}

fn check_branch(context: &PropContext<'_>, component: &Component, branch: &UnionBranch) -> Vec<Diagnostic> {
    let check_attribute = |attribute: &Attribute| match branch.props.iter().find(|prop| prop.name == attribute.name) {
        // Each value of a conditional may belong to a different branch.
        Some(prop) if attribute.values.literals.len() == 1 => {
            invalid_value::check_attribute(context, attribute, prop, component)
        }
        Some(_) => None,
        None => unknown_prop::check_forbidden(context.element, attribute, branch),
    };
    let missing = missing_required_prop::check_element(context, branch.props.iter());
    context.element.attributes.iter().filter_map(check_attribute).chain(missing).collect()
}
