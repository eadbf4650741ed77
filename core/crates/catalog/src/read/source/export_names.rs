//! Lists the names that can be imported from a module, without resolving any of them.

use std::collections::HashSet;

use storybook_model::Exports;
use storybook_project::ProjectLinker;
use storybook_typescript::SourceFile;
use swc_ecma_ast::{ModuleDecl, ModuleItem};

fn list_module_declarations(file: &SourceFile) -> impl Iterator<Item = &ModuleDecl> {
    file.ast.body.iter().filter_map(ModuleItem::as_module_decl)
}

/// Whether `file` has exports that are not ES module syntax: `export =`, `export import`, CommonJS, or an ambient module.
fn has_unlisted_exports(file: &SourceFile) -> bool {
    let is_unlisted = |declaration: &ModuleDecl| match declaration {
        ModuleDecl::TsImportEquals(alias) => alias.is_export,
        other => other.is_ts_export_assignment(),
    };
    list_module_declarations(file).all(ModuleDecl::is_import) || list_module_declarations(file).any(is_unlisted)
}

/// A declaration file exports all its declarations, unless it has an export list or a default export of an expression.
fn exports_all_declarations(file: &SourceFile) -> bool {
    let is_explicit = |declaration: &ModuleDecl| {
        matches!(declaration, ModuleDecl::ExportNamed(_) | ModuleDecl::ExportAll(_) | ModuleDecl::ExportDefaultExpr(_))
    };
    file.is_declaration_file() && !list_module_declarations(file).any(is_explicit)
}

/// The result is open unless the exports of `entry`, and of every file that it re-exports with `export *`, are certain.
pub fn read_export_names(linker: &ProjectLinker<'_>, entry: &SourceFile) -> Exports {
    let (mut module, mut pending) = (Exports::default(), vec![entry]);
    let mut visited_paths = HashSet::from([entry.path.as_str()]);
    while let Some(file) = pending.pop() {
        let names = file.module.exports.keys().chain(&file.exported_names);
        let names = names.filter(|name| *name != "default" || file.path == entry.path);
        module.names.extend(names.map(ToString::to_string));
        if exports_all_declarations(file) {
            let declarations = file.list_declaring_items().flat_map(|(_, declarations)| declarations);
            let names = declarations.map(|(name, _)| name).filter(|name| *name != storybook_typescript::DEFAULT_EXPORT);
            module.names.extend(names.map(str::to_owned));
        }
        module.is_open |= has_unlisted_exports(file);
        for specifier in &file.module.star_exports {
            match linker.import_file(&file.path, specifier) {
                Some(target) if visited_paths.insert(&target.path) => pending.push(target),
                target => module.is_open |= target.is_none(),
            }
        }
    }
    let has_default = list_module_declarations(entry)
        .any(|declaration| declaration.is_export_default_decl() || declaration.is_export_default_expr());
    module.names.extend(has_default.then(|| "default".to_owned()));
    module
}
