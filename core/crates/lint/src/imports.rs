//! Checks that the design system's modules export what a file imports from them.

use std::collections::HashSet;

use storybook_frameworks::{Binding, ExportAnswer, ExportPath, Import, MemberAccess, ScriptElements};
use storybook_model::{Exports, get_root_identifier, is_component_name};
use storybook_syntax::paths;

use super::element_tree::{ElementTree, Node};
use super::rules::{invalid_value, unknown_component, wrong_import};
use super::{ComponentIndex, Diagnostic, FileContext, Linter, QuerySubject, Report, Rule};

enum ExportStatus {
    /// The module exports the name, or its exports are not certain.
    Possible,
    Missing,
    /// The specifier is under a package whose subpaths are known, and is not one of them.
    MissingModule,
    /// Nothing is known of the package's exports.
    UnknownModule,
}

/// Whether `specifier` is a relative path or a conventional alias, and so does not name a package.
pub fn is_project_path(specifier: &str) -> bool {
    specifier.starts_with(['.', '~', '#']) || specifier.starts_with("@/")
}

impl Linter {
    /// The design system's modules that `script` imports from, and whose complete exports the index lacks.
    pub fn list_unlisted_modules<'a>(&self, script: &'a ScriptElements) -> HashSet<&'a str> {
        let is_unlisted = |specifier: &&str| {
            self.is_design_system_import(specifier)
                && self.index.modules.get(*specifier).is_none_or(|module| module.is_open)
        };
        script.imports.iter().map(|import| import.specifier.as_str()).filter(is_unlisted).collect()
    }
}

fn find_module<'a>(index: &'a ComponentIndex, context: &'a FileContext, specifier: &str) -> Option<&'a Exports> {
    context.modules.get(specifier).map(|module| &**module).or_else(|| index.modules.get(specifier))
}

fn get_export_status(
    index: &ComponentIndex,
    context: &FileContext,
    specifier: &str,
    exported_name: &str,
) -> ExportStatus {
    if context.modules.get(specifier).is_some_and(|module| module.names.is_empty() && !module.is_open) {
        return ExportStatus::MissingModule;
    }
    if let Some(module) = find_module(index, context, specifier) {
        let is_possible = module.is_open || module.names.contains(exported_name);
        return if is_possible { ExportStatus::Possible } else { ExportStatus::Missing };
    }
    let mut wildcards = index.modules.keys().filter_map(|module_specifier| module_specifier.strip_suffix('*'));
    if wildcards.any(|prefix| specifier.starts_with(prefix)) {
        ExportStatus::Possible
    } else if index.modules.keys().any(|module_specifier| paths::is_within(specifier, module_specifier)) {
        ExportStatus::MissingModule
    } else {
        ExportStatus::UnknownModule
    }
}

/// Checks that the design system module of `import` provides the tag of `node`.
pub fn check_tag_import(
    node: Node<'_>,
    import: &Import,
    index: &ComponentIndex,
    context: &FileContext,
) -> Option<Diagnostic> {
    let (root, module) = (get_root_identifier(&node.element.name), find_module(index, context, &import.specifier));
    match get_export_status(index, context, &import.specifier, if import.is_default { "default" } else { root }) {
        ExportStatus::Possible => {
            let module = module?;
            let exported_root = if import.is_default { module.default_tag.as_deref()? } else { root };
            unknown_component::check_part(node, module.members.get(exported_root)?)
        }
        ExportStatus::UnknownModule => unknown_component::check_against_stories(node, index),
        ExportStatus::Missing | ExportStatus::MissingModule => {
            wrong_import::check_import(node.tree, root, import, index)
                .or_else(|| Some(unknown_component::build_missing_export(node, import, module, index)))
        }
    }
}

/// Checks the imports that are not used as tags, and the members that the code reads from any import.
pub fn check_unrendered_imports(
    linter: &Linter,
    code: &str,
    script: &ScriptElements,
    context: &FileContext,
    report: &mut Report,
) {
    let rendered_indices = script.elements.iter().filter_map(|element| match element.binding {
        Binding::Imported(import_index) => Some(import_index),
        _ => None,
    });
    let rendered_indices: HashSet<usize> = rendered_indices.collect();
    let is_pending = |name: &str| linter.pending_components.iter().any(|component| component.has_tag(name));
    for (import_index, import) in script.imports.iter().enumerate() {
        if let Some(name) = import.name.as_deref().filter(|name| !is_pending(name))
            && !rendered_indices.contains(&import_index)
            && linter.is_design_system_import(&import.specifier)
            && let Some(diagnostic) =
                check_named_import(&ElementTree::new(code, script), name, import, &linter.index, context)
        {
            report.diagnostics.push(Diagnostic { tag: import.local_name.clone(), ..diagnostic });
        }
    }
    // `invalid_value` has already reported an invented member that is the value of an attribute, at the same end.
    let invalid_values = report.diagnostics.iter().filter(|diagnostic| diagnostic.rule == Rule::InvalidValue);
    let reported_ends: HashSet<usize> = invalid_values.map(|diagnostic| diagnostic.range.end).collect();
    for access in script.member_accesses.iter().filter(|access| !reported_ends.contains(&(access.range.end + 1))) {
        let import = &script.imports[access.import_index];
        if linter.is_design_system_import(&import.specifier)
            && let Some(diagnostic) = check_member_access(access, import, &linter.index, context)
        {
            report.diagnostics.push(Diagnostic { tag: import.local_name.clone(), ..diagnostic });
        }
    }
}

fn check_named_import(
    tree: &ElementTree<'_>,
    name: &str,
    import: &Import,
    index: &ComponentIndex,
    context: &FileContext,
) -> Option<Diagnostic> {
    let specifier = import.specifier.as_str();
    let is_missing = match get_export_status(index, context, specifier, name) {
        // The default import of a CommonJS package is the whole module.
        ExportStatus::Missing => !import.is_default,
        // An asset, or a file that a path alias maps, need not be an entry point.
        ExportStatus::MissingModule => {
            is_component_name(name) && !is_project_path(specifier) && paths::extension(specifier).is_empty()
        }
        ExportStatus::Possible | ExportStatus::UnknownModule => false,
    };
    let module = find_module(index, context, specifier);
    is_missing.then(|| {
        wrong_import::check_import(tree, name, import, index)
            .unwrap_or_else(|| unknown_component::build_missing_import(tree, name, import, module, index))
    })
}

fn check_member_access(
    access: &MemberAccess,
    import: &Import,
    index: &ComponentIndex,
    context: &FileContext,
) -> Option<Diagnostic> {
    let Some(owner) = &access.owner else {
        let module = find_module(index, context, &import.specifier);
        let is_missing = access.member != "default"
            && matches!(get_export_status(index, context, &import.specifier, &access.member), ExportStatus::Missing);
        return is_missing.then(|| {
            unknown_component::build_missing_name(&access.member, access.range.clone(), import, module, index)
        });
    };
    let members = match context.export_answers.get_answers(&QuerySubject::Enum(ExportPath::from_import(import, owner)))
    {
        [ExportAnswer::Declaration { enum_members, .. }] => enum_members.as_ref(),
        _ => index.modules.get(&import.specifier)?.enums.get(if import.is_default { "default" } else { owner }),
    };
    invalid_value::check_enum_member(access, owner, members?)
}
