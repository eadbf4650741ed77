//! Resolves each element to the design system's components, and runs the element rules on it.

use std::borrow::Cow;
use std::collections::HashSet;

use storybook_frameworks::{
    Binding, Element, ElementContract, ExportAnswer, ExportPath, Import, ScriptElements, to_pascal_case,
};
use storybook_model::{Component, Origin, PropCompleteness, get_root_identifier};
use storybook_syntax::TemplateDialect;

use super::element_tree::{ElementTree, Node, ResolvedComponent};
use super::props::{self, PropContext};
use super::rules::invalid_composition::CompositionChecker;
use super::rules::restyled_component::RestyleChecker;
use super::rules::{deprecated_component, missing_accessible_name, raw_element, unknown_component};
use super::templates::MatchedDirectives;
use super::{
    ComponentIndex, FileAnalysis, FileContext, Linter, QuerySubject, Report, Rule, UncheckedReason, imports, templates,
};

/// What the tag of an element refers to.
pub enum Target<'a> {
    Html,
    /// A local declaration, or an indirect use of another library.
    Unrelated,
    /// A design system component, through a wrapper or a computed variable.
    Indirect,
    /// A tag without an import that has the name of one of the application's files, whatever else has that name.
    AutoImported,
    /// An import that is not known to be the design system.
    Foreign(&'a Import),
    /// `direct_import` is set if the file imports the tag from a module of the design system, which must export it.
    Export {
        path: ExportPath,
        direct_import: Option<&'a Import>,
    },
}

pub fn find_target<'a>(
    linter: &Linter,
    script: &'a ScriptElements,
    element: &Element,
    context: &FileContext,
) -> Target<'a> {
    let find_reexport =
        |import: &Import, name: &str| context.reexports.get(&(import.specifier.clone(), name.to_owned()));
    let (name, root) = (element.name.as_str(), get_root_identifier(&element.name));
    let import = match element.binding {
        _ if element.is_html() => return Target::Html,
        Binding::Local => return Target::Unrelated,
        Binding::Indirect(import_index) => {
            let import = &script.imports[import_index];
            let is_reexported = import.name.as_deref().is_some_and(|name| find_reexport(import, name).is_some());
            let is_design_system = is_reexported || linter.is_design_system_import(&import.specifier);
            return if is_design_system { Target::Indirect } else { Target::Unrelated };
        }
        Binding::Unresolved => {
            // Vue resolves `<acme-button>` to a global component of either case.
            let is_kebab_case = element.dialect == Some(TemplateDialect::Vue) && !linter.index.has_tag(name);
            let tag = if is_kebab_case { to_pascal_case(name) } else { name.to_owned() };
            if element.dialect.is_some() && linter.index.application_tags.contains(&tag) {
                return Target::AutoImported;
            }
            return Target::Export { path: ExportPath::from_tag(tag), direct_import: None };
        }
        Binding::Imported(import_index) => &script.imports[import_index],
    };
    if let Some(original) = find_reexport(import, root) {
        let path = ExportPath { tag: format!("{}{}", original.tag, &name[root.len()..]), ..original.clone() };
        return Target::Export { path, direct_import: None };
    }
    // A pending component is imported by a relative path or an alias, which differs between files.
    let pending = find_pending_component(linter, name);
    let is_pending_import = pending
        .and_then(|component| component.import.as_ref())
        .is_some_and(|line| imports::is_project_path(&import.specifier) || line.contains(&import.specifier));
    if (!is_pending_import && !linter.is_design_system_import(&import.specifier))
        || linter.index.is_namesake_of_missing(root, &import.specifier)
    {
        return Target::Foreign(import);
    }
    Target::Export { path: ExportPath::from_import(import, name), direct_import: pending.is_none().then_some(import) }
}

fn find_pending_component<'a>(linter: &'a Linter, tag: &str) -> Option<&'a Component> {
    linter
        .pending_components
        .iter()
        .find(|component| component.has_tag(tag) || component.list_selector_names().any(|name| name == tag))
}

struct ElementChecker<'a> {
    linter: &'a Linter,
    script: &'a ScriptElements,
    context: &'a FileContext,
    index: &'a ComponentIndex,
    tree: ElementTree<'a>,
    /// The tag offsets of the components that are known to forward `style` and `className` to a DOM element.
    dom_components: HashSet<usize>,
}

/// Returns the tag offsets of the components that are known to forward `style` and `className` to a DOM element.
pub fn check_elements(
    linter: &Linter,
    code: &str,
    analysis: &FileAnalysis,
    context: &FileContext,
    report: &mut Report,
) -> HashSet<usize> {
    let (script, tree) = (&analysis.script, ElementTree::new(code, &analysis.script));
    let index = context.index_with_stories.as_ref().unwrap_or(&linter.index);
    let mut checker = ElementChecker { linter, script, context, index, tree, dom_components: HashSet::new() };
    for (element_index, element) in script.elements.iter().enumerate() {
        let first_index = report.diagnostics.len();
        checker.check_element(element_index, report);
        for diagnostic in report.diagnostics[first_index..].iter_mut().filter(|_| !element.is_html()) {
            diagnostic.tag.clone_from(&element.tag);
        }
    }
    checker.check_tree(analysis, report);
    report.usage = context.collects_usage.then(|| linter.collect_usage(&checker.tree, context));
    // Several elements can share one import, or one constant.
    let (mut reported_imports, mut reported_values) = (HashSet::new(), HashSet::new());
    report.diagnostics.retain(|diagnostic| match diagnostic.rule {
        Rule::WrongImport => {
            reported_imports.insert((diagnostic.range.start, get_root_identifier(&diagnostic.tag).to_owned()))
        }
        Rule::InvalidValue | Rule::RestyledComponent => {
            reported_values.insert((diagnostic.rule, diagnostic.range.clone()))
        }
        _ => true,
    });
    checker.dom_components
}

impl<'a> ElementChecker<'a> {
    /// Runs the rules that need an element's ancestors or descendants to be resolved.
    fn check_tree(&self, analysis: &FileAnalysis, report: &mut Report) {
        let settings = &self.context.rule_settings;
        let has_component = |node: crate::element_tree::Node<'_>, tag: &str| {
            let module = node.get_import().and_then(|import| self.index.modules.get(&import.specifier));
            match module.filter(|module| !tag.contains('.') && module.names.contains(&node.element.name)) {
                Some(module) => module.names.contains(tag),
                None => self.index.exported_roots.contains(tag) || self.list_components(tag).next().is_some(),
            }
        };
        let composition = CompositionChecker::new(&self.tree, &self.context.name, &has_component);
        let restyling = settings
            .is_enabled(Rule::RestyledComponent)
            .then(|| RestyleChecker::new(self.linter.framework, self.context, &analysis.styling));
        for node in self.tree.list_nodes() {
            let first_index = report.diagnostics.len();
            let is_usable = |component: &Component| {
                component.deprecated.is_none() && templates::is_renderable(node.element, component)
            };
            let is_recommended = |tag: &str| self.list_components(tag).any(is_usable);
            // The replacements have names that these languages cannot use as tags.
            let has_only_selectors = matches!(
                node.element.dialect,
                Some(TemplateDialect::Angular | TemplateDialect::Html | TemplateDialect::Lit)
            );
            if !self.context.is_design_system_source && !has_only_selectors {
                report.diagnostics.extend(raw_element::check_element(node, is_recommended));
            }
            if settings.is_enabled(Rule::MissingAccessibleName) {
                missing_accessible_name::check_element(node, report);
            }
            if settings.is_enabled(Rule::InvalidComposition) {
                composition.check_element(node, report);
            }
            if let Some(restyling) = &restyling {
                restyling.check_element(node, &mut report.diagnostics);
            }
            for diagnostic in report.diagnostics[first_index..].iter_mut().filter(|_| !node.element.is_html()) {
                diagnostic.tag.clone_from(&node.element.tag);
            }
        }
    }

    fn check_element(&mut self, element_index: usize, report: &mut Report) {
        let (element, subject) = (&self.script.elements[element_index], &QuerySubject::Element(element_index));
        for name in &element.structural_directives {
            report.add_unchecked(UncheckedReason::StructuralDirective, format!("{} {name}", element.tag));
        }
        if self.check_directives(self.tree.get_node(element_index), report) {
            return;
        }
        match find_target(self.linter, self.script, element, self.context) {
            Target::Html if element.has_selector_attribute() => {
                report.add_unchecked(UncheckedReason::UnknownTag, &element.tag)
            }
            Target::Html => {}
            _ if self.index.is_empty() && self.linter.pending_components.is_empty() => {
                if !matches!(element.binding, Binding::Local) {
                    report.add_unchecked(UncheckedReason::NoComponents, &element.tag);
                }
            }
            Target::Unrelated => {}
            Target::AutoImported => report.add_unchecked(UncheckedReason::IndirectUse, &element.tag),
            Target::Indirect => report.add_unchecked(UncheckedReason::IndirectUse, &element.tag),
            Target::Foreign(import) => {
                let pending = find_pending_component(self.linter, &element.name);
                if self.list_components(&element.name).chain(pending).next().is_some() {
                    report.foreign_specifiers.insert(import.specifier.clone());
                    report.add_unchecked(UncheckedReason::ForeignImport, &element.tag);
                }
            }
            Target::Export { path, direct_import } => {
                let diagnostic = direct_import.and_then(|import| {
                    let node = self.tree.get_node(element_index);
                    imports::check_tag_import(node, import, self.index, self.context)
                        .or_else(|| self.check_part(node, subject))
                });
                let is_unknown =
                    diagnostic.as_ref().is_some_and(|diagnostic| diagnostic.rule == Rule::UnknownComponent);
                report.diagnostics.extend(diagnostic);
                if is_unknown {
                    report.element_count += 1;
                } else {
                    self.check_contracts(element_index, &path, report);
                }
            }
        }
    }

    /// Checks `element` against all the Angular directives that match it. Returns false if none does.
    fn check_directives(&self, node: Node<'_>, report: &mut Report) -> bool {
        let (element, code) = (node.element, self.tree.code);
        if !element.may_be_angular() {
            return false;
        }
        let (framework, script, index) = (self.linter.framework, self.script, self.index);
        let matched = MatchedDirectives::new(element, index, &self.context.directive_scopes);
        if matched.is_tag_rejected {
            report.diagnostics.push(unknown_component::build_scope_diagnostic(node, index));
        }
        if matched.is_empty() {
            report.element_count += usize::from(matched.is_tag_rejected);
            return matched.is_tag_rejected;
        }
        for directive in matched.list_directives() {
            report.diagnostics.extend(deprecated_component::check_element(node, &[directive], index));
        }
        let context = PropContext { framework, code, script, element, index, mismatches: None };
        props::check_props(&context, &[&matched.merge_contracts()], report);
        true
    }

    /// The design system's components that have the tag `tag`.
    fn list_components(&self, tag: &str) -> impl Iterator<Item = &'a Component> {
        let contracts = self.context.export_answers.list_contracts(&QuerySubject::Tag(tag.to_owned()));
        contracts.map(|contract| &contract.component).chain(self.index.find_components(tag, None))
    }

    fn check_part(&self, node: Node<'_>, subject: &QuerySubject) -> Option<crate::Diagnostic> {
        match self.context.export_answers.get_answers(subject) {
            [ExportAnswer::MissingPart { member_names }] => unknown_component::check_part(node, member_names),
            _ => None,
        }
    }

    /// The components in the index, or else the pending ones, that `path` may refer to.
    fn find_stored_components(&self, path: &ExportPath) -> Vec<&'a Component> {
        let (specifier, root) = (path.specifier.as_deref(), get_root_identifier(&path.tag));
        let module = specifier.and_then(|specifier| self.index.modules.get(specifier)).filter(|_| path.is_default);
        let exported_root = module.and_then(|module| module.default_tag.as_deref()).unwrap_or(root);
        let mut components =
            self.index.find_components(&format!("{exported_root}{}", &path.tag[root.len()..]), specifier);
        components.extend(find_pending_component(self.linter, &path.tag).filter(|_| components.is_empty()));
        components
    }

    fn check_contracts(&mut self, element_index: usize, path: &ExportPath, report: &mut Report) {
        let (element, subject) = (&self.script.elements[element_index], &QuerySubject::Element(element_index));
        let stored = self.find_stored_components(path);
        let contracts: Vec<&ElementContract> = self.context.export_answers.list_contracts(subject).collect();
        let resolved = match contracts.first() {
            Some(contract) => Some(ResolvedComponent::new(&path.tag, &contract.component, Some(&contract.rendering))),
            None => stored.first().map(|component| ResolvedComponent::new(&path.tag, component, None)),
        };
        let resolved = resolved.filter(|resolved| templates::is_renderable(element, resolved.component));
        self.tree.components.extend(resolved.map(|resolved| (element_index, resolved)));
        let instantiated: Vec<_> =
            contracts.iter().map(|contract| add_documented_props(&contract.component, &stored)).collect();
        let candidates = if contracts.is_empty() { stored } else { instantiated.iter().map(Cow::as_ref).collect() };
        if candidates.is_empty()
            && let Some(diagnostic) = unknown_component::check_global_tag(self.tree.get_node(element_index), self.index)
        {
            report.diagnostics.push(diagnostic);
        }
        let mismatches = match contracts[..] {
            [contract] => Some(contract.mismatches.as_slice()),
            _ => None,
        };
        let (framework, code, script, index) = (self.linter.framework, self.tree.code, self.script, self.index);
        report.diagnostics.extend(deprecated_component::check_element(
            self.tree.get_node(element_index),
            &candidates,
            index,
        ));
        props::check_props(&PropContext { framework, code, script, element, index, mismatches }, &candidates, report);
        let forwards_to_dom = |component: &&Component| {
            let declares_style = component.find_prop("style").is_some() && !component.has_undescribed_prop("style");
            component.element.is_some() && !declares_style
        };
        if !candidates.is_empty() && candidates.iter().all(forwards_to_dom) {
            self.dom_components.insert(element.range.start);
        }
    }
}

/// If `component` is not closed, adds the props that only docgen or the stories of `stored` describe.
fn add_documented_props<'a>(component: &'a Component, stored: &[&Component]) -> Cow<'a, Component> {
    let mut merged = Cow::Borrowed(component);
    for other in stored.iter().filter(|_| component.prop_completeness != PropCompleteness::Closed) {
        let is_documented_only = |prop: &&storybook_model::Prop| {
            prop.origin != Origin::Source && !component.has_undescribed_prop(&prop.name)
        };
        merged.to_mut().add_props(other.props.iter().filter(is_documented_only).cloned());
    }
    merged
}
