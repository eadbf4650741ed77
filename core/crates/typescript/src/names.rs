//! Resolves names to symbols through imports, barrel files and namespaces.

use std::rc::Rc;

use indexmap::IndexSet;
use storybook_interpreter::{Export, Import};
use swc_atoms::Atom;
use swc_ecma_ast as ast;

use super::containers::Container;
use super::file::{DEFAULT_EXPORT, Declaration, collect_declarations};
use super::{ByAddress, Scope, SourceFile, TypeEvaluator, split_dotted_name, split_entity_name};

/// TypeScript declares types, values and namespaces in separate spaces, so one name can refer to each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum DeclarationSpace {
    Type,
    Value,
    Namespace,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Symbol<'a> {
    Declared(Scope<'a>, Atom),
    Module(ByAddress<'a, SourceFile>),
    /// An export of a built-in or unresolved package, or a global if `package` is empty. `path` is a dotted name.
    External {
        package: Atom,
        path: Rc<str>,
    },
}

impl<'a> Scope<'a> {
    pub(super) fn get_container(self) -> &'a Container {
        self.file().containers.get(self.container)
    }
}

impl<'a> Symbol<'a> {
    /// The declarations in the symbol's own file, except namespaces.
    pub fn find_declarations(&self) -> Vec<Declaration<'a>> {
        let Self::Declared(scope, name) = self else { return Vec::new() };
        collect_declarations(scope.file().get_container_items(scope.container, name), name)
    }

    /// The scope inside the namespace that the symbol declares.
    pub(super) fn get_namespace_scope(&self) -> Option<Scope<'a>> {
        let Self::Declared(scope, name) = self else { return None };
        Some(Scope { container: *scope.get_container().namespaces.get(name)?, ..*scope })
    }

    pub fn file(&self) -> Option<&'a SourceFile> {
        match self {
            Self::Declared(Scope { file, .. }, _) | Self::Module(file) => Some(file.0),
            Self::External { .. } => None,
        }
    }

    /// A key for the declaration that does not depend on how the symbol is imported.
    pub fn get_identity(&self) -> Option<String> {
        match self {
            Self::Declared(scope, name) => Some(format!("{}#{name}", scope.file.path)),
            Self::Module(file) => Some(format!("{}#*", file.path)),
            Self::External { .. } => None,
        }
    }

    /// The declared name. `None` for a module, an external symbol or an anonymous default export.
    pub fn name(&self) -> Option<&str> {
        let Self::Declared(_, name) = self else { return None };
        Some(name.as_str()).filter(|name| *name != DEFAULT_EXPORT)
    }
}

fn create_external_symbol<'a>(package: &Atom, path: &str) -> Symbol<'a> {
    Symbol::External { package: package.clone(), path: path.into() }
}

fn is_in_space(declaration: &Declaration<'_>, space: DeclarationSpace) -> bool {
    match declaration {
        Declaration::Interface(_) | Declaration::Alias(_) => space == DeclarationSpace::Type,
        Declaration::Class(_) => space != DeclarationSpace::Namespace,
        Declaration::Enum(_) => true,
        Declaration::Function(_) | Declaration::Variable(_) | Declaration::Expr(_) => space == DeclarationSpace::Value,
        Declaration::Namespace | Declaration::ImportAlias(_) | Declaration::Member(..) => false,
    }
}

impl<'a> TypeEvaluator<'a> {
    /// Resolves `name` in the top-level scope of `file`.
    pub fn resolve_top_level_name(&mut self, file: &'a SourceFile, name: &str, space: DeclarationSpace) -> Symbol<'a> {
        self.reset_fuel();
        self.resolve_name(Scope::from_file(file), &name.into(), space)
    }

    pub fn resolve_name(&mut self, scope: Scope<'a>, name: &Atom, space: DeclarationSpace) -> Symbol<'a> {
        let key = (Scope { binding: None, ..scope }, name.clone(), space);
        if let Some(symbol) = self.caches.names.get(&key) {
            return symbol.clone();
        }
        let symbol = self.run_nested(None, |this| this.find_name(key.0, name, space));
        let symbol = symbol.unwrap_or_else(|| create_external_symbol(&Atom::default(), name));
        self.caches.names.insert(key, symbol.clone());
        symbol
    }

    fn find_name(&mut self, mut scope: Scope<'a>, name: &Atom, space: DeclarationSpace) -> Option<Symbol<'a>> {
        loop {
            let container = scope.get_container();
            // A `declare module` block is merged with the module, whose exports are in scope.
            if let Some(specifier) = &container.augmented_specifier
                && let Some(module) = self.resolve_module(scope.file(), specifier)
                && let Some(symbol) = self.find_export(module, name, space, &mut Vec::new())
            {
                return Some(symbol);
            }
            if let Some(symbol) = self.find_in_container(scope, name, space) {
                return Some(symbol);
            }
            let Some(parent) = container.parent else { break };
            scope.container = parent;
        }
        let imported =
            scope.file.module.get_import(name).and_then(|import| self.resolve_import(scope.file(), import, space));
        imported.or_else(|| self.find_global(scope.file(), name, space))
    }

    /// Resolves a name that the container of `scope` itself declares.
    pub(super) fn find_in_container(
        &mut self,
        scope: Scope<'a>,
        name: &Atom,
        space: DeclarationSpace,
    ) -> Option<Symbol<'a>> {
        let symbol = Symbol::Declared(scope, name.clone());
        let declarations = symbol.find_declarations();
        match declarations[..] {
            [Declaration::ImportAlias(ast::TsModuleRef::TsEntityName(target))] => {
                return self.run_nested(None, |this| this.resolve_path(scope, &split_entity_name(target), space));
            }
            [Declaration::ImportAlias(ast::TsModuleRef::TsExternalModuleRef(reference))] => {
                let specifier = reference.expr.value.to_atom_lossy().into_owned();
                return self.resolve_import(scope.file(), &Import { specifier, name: None }, space);
            }
            // `export default Button`
            [Declaration::Expr(ast::Expr::Ident(target)), ..] => {
                return Some(self.resolve_name(scope, &target.sym, space));
            }
            _ => {}
        }
        let is_namespace = symbol.get_namespace_scope().is_some_and(|inner| match space {
            DeclarationSpace::Namespace => true,
            DeclarationSpace::Value => inner.get_container().has_values,
            DeclarationSpace::Type => false,
        });
        (is_namespace || declarations.iter().any(|declaration| is_in_space(declaration, space))).then_some(symbol)
    }

    pub(super) fn resolve_module(&self, from: &'a SourceFile, specifier: &str) -> Option<&'a SourceFile> {
        if self.extension.is_built_in_package(specifier) {
            return None;
        }
        self.resolver.resolve_import(from, specifier).or_else(|| self.extension.get_fallback_module(specifier))
    }

    pub fn resolve_import(
        &mut self,
        from: &'a SourceFile,
        import: &Import,
        space: DeclarationSpace,
    ) -> Option<Symbol<'a>> {
        let Import { specifier, name } = import;
        let Some(file) = self.resolve_module(from, specifier) else {
            let path = name.as_deref().filter(|name| *name != "default").unwrap_or_default();
            return Some(create_external_symbol(specifier, path));
        };
        match name {
            Some(name) => self.find_export(file, name, space, &mut Vec::new()),
            None => self.resolve_export_assignment(file, space).or(Some(Symbol::Module(ByAddress(file)))),
        }
    }

    fn resolve_export_assignment(&mut self, file: &'a SourceFile, space: DeclarationSpace) -> Option<Symbol<'a>> {
        let target =
            self.resolve_path(Scope::from_file(file), &split_dotted_name(file.get_export_assignment()?)?, space)?;
        target.file().is_some().then_some(target)
    }

    pub fn resolve_export(&mut self, file: &'a SourceFile, name: &str, space: DeclarationSpace) -> Option<Symbol<'a>> {
        self.reset_fuel();
        self.find_export(file, &name.into(), space, &mut Vec::new())
    }

    /// Resolves an export of `file` without following `export *`.
    fn resolve_direct_export(
        &mut self,
        file: &'a SourceFile,
        name: &Atom,
        space: DeclarationSpace,
    ) -> Option<Symbol<'a>> {
        let scope = Scope::from_file(file);
        if file.get_export_assignment().is_some() {
            if name == "default" {
                return self.resolve_export_assignment(file, space);
            }
            let namespace = self.resolve_export_assignment(file, DeclarationSpace::Namespace)?;
            return self.resolve_qualified_name(&namespace, name, space);
        }
        let listed = match file.module.exports.get(name) {
            Some(Export::Local(local_name)) => Some(self.resolve_name(scope, local_name, space)),
            Some(Export::From(import)) => self.resolve_import(file, import, space),
            None if name == "default" => self.find_in_container(scope, &DEFAULT_EXPORT.into(), space),
            None => None,
        };
        let is_global = |symbol: &Symbol<'a>| {
            matches!(symbol, Symbol::External { package, .. } if package.is_empty()) || symbol.is_standard_library()
        };
        listed.filter(|symbol| !is_global(symbol)).or_else(|| {
            file.exported_names.contains(name).then(|| self.find_in_container(scope, name, space)).flatten()
        })
    }

    /// `visited` holds the files already searched, which terminates `export *` cycles.
    pub(super) fn find_export(
        &mut self,
        file: &'a SourceFile,
        name: &Atom,
        space: DeclarationSpace,
        visited: &mut Vec<&'a SourceFile>,
    ) -> Option<Symbol<'a>> {
        self.run_nested(None, |this| {
            if let Some(symbol) = this.resolve_direct_export(file, name, space) {
                return Some(symbol);
            }
            visited.push(file);
            if name == "default" || file.module.star_exports.is_empty() {
                return None;
            }
            this.resolver.find_star_export_files(file, name).into_iter().find_map(|target| {
                let is_visited = visited.iter().any(|visited_file| std::ptr::eq(*visited_file, target));
                if is_visited { None } else { this.find_export(target, name, space, visited) }
            })
        })
    }

    /// The names that `file` exports, and whether an unresolved `export *` or an `export =` can add more.
    pub fn list_export_names(&self, file: &'a SourceFile) -> (IndexSet<Atom>, bool) {
        let (mut names, mut is_open, mut files, mut file_index) = (IndexSet::new(), false, vec![file], 0);
        let mut visited = rustc_hash::FxHashSet::from_iter([std::ptr::from_ref(file)]);
        while let Some(&file) = files.get(file_index) {
            let file_exports = file.module.exports.keys().chain(&file.exported_names);
            names.extend(file_exports.filter(|name| file_index == 0 || *name != "default").cloned());
            is_open |= file.get_export_assignment().is_some();
            for specifier in &file.module.star_exports {
                match self.resolver.resolve_import(file, specifier) {
                    Some(target) if visited.insert(std::ptr::from_ref(target)) => files.push(target),
                    target => is_open |= target.is_none(),
                }
            }
            file_index += 1;
        }
        (names, is_open)
    }

    /// Resolves `owner.name`, where `owner` is a module or a namespace.
    pub fn resolve_qualified_name(
        &mut self,
        owner: &Symbol<'a>,
        name: &str,
        space: DeclarationSpace,
    ) -> Option<Symbol<'a>> {
        match owner {
            Symbol::Module(file) => self.find_export(file.0, &name.into(), space, &mut Vec::new()),
            Symbol::External { package, path } => {
                Some(create_external_symbol(package, format!("{path}.{name}").trim_start_matches('.')))
            }
            Symbol::Declared(..) => {
                let (scope, name) = (owner.get_namespace_scope()?, Atom::from(name));
                match scope.get_container().exports.get(&name) {
                    Some(local_name) => Some(self.resolve_name(scope, local_name, space))
                        .filter(|symbol| !matches!(symbol, Symbol::External { package, .. } if package.is_empty())),
                    None => self.find_in_container(scope, &name, space),
                }
            }
        }
    }

    /// Resolves a dotted name such as `a.b.c`.
    pub fn resolve_path(&mut self, scope: Scope<'a>, path: &[&str], space: DeclarationSpace) -> Option<Symbol<'a>> {
        let (last, qualifiers) = path.split_last()?;
        if qualifiers.is_empty() {
            return Some(self.resolve_name(scope, &(*last).into(), space));
        }
        let owner_space = if space == DeclarationSpace::Value { space } else { DeclarationSpace::Namespace };
        let owner = self.run_nested(None, |this| this.resolve_path(scope, qualifiers, owner_space))?;
        self.resolve_qualified_name(&owner, last, space)
    }

    /// Follows aliases such as `const A = B` and `const A = ns.B` to the aliased declaration, unless that declaration
    /// is in an installed package.
    pub fn resolve_alias(&mut self, symbol: Symbol<'a>) -> Symbol<'a> {
        let Symbol::Declared(scope, _) = symbol else { return symbol };
        let aliased_path = match symbol.find_declarations()[..] {
            [Declaration::Variable(ast::VarDeclarator { init: Some(init), name: ast::Pat::Ident(_), .. })] => {
                split_dotted_name(init)
            }
            _ => None,
        };
        let target = aliased_path.and_then(|path| self.resolve_path(scope, &path, DeclarationSpace::Value));
        let target = target.filter(|target| target.file().is_some_and(|file| !file.is_installed()));
        target.and_then(|target| self.run_nested(None, |this| Some(this.resolve_alias(target)))).unwrap_or(symbol)
    }
}
