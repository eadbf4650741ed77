//! Indexes the declarations of a file and of its namespaces by name.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use swc_atoms::Atom;
use swc_ecma_ast as ast;

use super::file::{Declaration, visit_declarations};

type NameMap<T> = IndexMap<Atom, T, FxBuildHasher>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ContainerId(usize);

impl ContainerId {
    pub const FILE: Self = Self(0);
}

#[derive(Clone, Copy, PartialEq)]
pub struct ItemId {
    /// The index of the enclosing namespace declaration in `Containers::blocks`. `None` at the top level.
    block: Option<usize>,
    index: usize,
}

/// A file, a `declare module` block, or all declarations of one namespace.
#[derive(Default)]
pub struct Container {
    pub parent: Option<ContainerId>,
    /// The items that declare each name or assign to one of its members.
    pub items: NameMap<Vec<ItemId>>,
    pub namespaces: NameMap<ContainerId>,
    /// The local name of each export of an export list. Only in a namespace.
    pub exports: NameMap<Atom>,
    /// The specifier of a `declare module` block.
    pub augmented_specifier: Option<Atom>,
    /// Whether a namespace declares a value. Otherwise it does not exist at run time.
    pub has_values: bool,
}

pub struct Containers {
    containers: Vec<Container>,
    /// The item of each namespace declaration.
    blocks: Vec<ItemId>,
}

fn get_namespace_declaration(item: &ast::ModuleItem) -> Option<&ast::TsModuleDecl> {
    match item {
        ast::ModuleItem::Stmt(ast::Stmt::Decl(declaration))
        | ast::ModuleItem::ModuleDecl(ast::ModuleDecl::ExportDecl(ast::ExportDecl { decl: declaration, .. })) => {
            declaration.as_ts_module().map(Box::as_ref)
        }
        _ => None,
    }
}

/// The items of `declaration`, and for `namespace A.B.C {}` the names after the first.
fn get_namespace_body(declaration: &ast::TsModuleDecl) -> (&[ast::ModuleItem], Vec<&Atom>) {
    let (mut body, mut inner_names) = (declaration.body.as_ref(), Vec::new());
    loop {
        match body {
            Some(ast::TsNamespaceBody::TsModuleBlock(block)) => return (&block.body, inner_names),
            Some(ast::TsNamespaceBody::TsNamespaceDecl(inner)) => {
                inner_names.push(&inner.id.sym);
                body = Some(&inner.body);
            }
            None => return (&[], inner_names),
        }
    }
}

impl Containers {
    pub fn from_module(module: &ast::Module) -> Self {
        let mut containers = Self { containers: vec![Container::default()], blocks: Vec::new() };
        containers.add_items(ContainerId::FILE, None, &module.body);
        containers
    }

    pub fn get(&self, id: ContainerId) -> &Container {
        &self.containers[id.0]
    }

    /// The `declare module` blocks, each with its specifier.
    pub fn list_augmentations(&self) -> impl Iterator<Item = (ContainerId, &Atom)> {
        let containers = self.containers.iter().enumerate();
        containers.filter_map(|(index, container)| Some((ContainerId(index), container.augmented_specifier.as_ref()?)))
    }

    pub fn get_item<'a>(&self, module: &'a ast::Module, id: ItemId) -> Option<&'a ast::ModuleItem> {
        let Some(block) = id.block else { return module.body.get(id.index) };
        get_namespace_body(get_namespace_declaration(self.get_item(module, self.blocks[block])?)?).0.get(id.index)
    }

    fn add_container(&mut self, parent: ContainerId, augmented_specifier: Option<Atom>) -> ContainerId {
        self.containers.push(Container { parent: Some(parent), augmented_specifier, ..Container::default() });
        ContainerId(self.containers.len() - 1)
    }

    fn get_or_add_namespace(&mut self, parent: ContainerId, name: &Atom) -> ContainerId {
        if let Some(existing) = self.get(parent).namespaces.get(name) {
            return *existing;
        }
        let namespace = self.add_container(parent, None);
        self.containers[parent.0].namespaces.insert(name.clone(), namespace);
        namespace
    }

    fn mark_as_value(&mut self, id: ContainerId) {
        let mut next = Some(id);
        while let Some(container) = next.map(|id| &mut self.containers[id.0]).filter(|container| !container.has_values)
        {
            container.has_values = true;
            next = container.parent;
        }
    }

    fn add_items(&mut self, id: ContainerId, block: Option<usize>, items: &[ast::ModuleItem]) {
        for (index, item) in items.iter().enumerate() {
            let item_id = ItemId { block, index };
            if let Some(declaration) = get_namespace_declaration(item) {
                self.add_namespace(id, item_id, declaration);
                continue;
            }
            let (container, mut has_values) = (&mut self.containers[id.0], false);
            visit_declarations(item, &mut |name, declaration| {
                let item_ids = container.items.entry(name.into()).or_default();
                if item_ids.last() != Some(&item_id) {
                    item_ids.push(item_id);
                }
                has_values |= !matches!(declaration, Declaration::Interface(_) | Declaration::Alias(_));
            });
            // Declaration bundlers emit a module as `namespace ns { export { Local as Name } }`.
            if let Some(list) =
                item.as_module_decl().and_then(ast::ModuleDecl::as_export_named).filter(|_| block.is_some())
            {
                for specifier in list.specifiers.iter().filter_map(ast::ExportSpecifier::as_named) {
                    let exported_name = specifier.exported.as_ref().unwrap_or(&specifier.orig).atom().into_owned();
                    container.exports.insert(exported_name, specifier.orig.atom().into_owned());
                    has_values |= !list.type_only && !specifier.is_type_only;
                }
            }
            if has_values {
                self.mark_as_value(id);
            }
        }
    }

    fn add_namespace(&mut self, parent: ContainerId, item_id: ItemId, declaration: &ast::TsModuleDecl) {
        let (items, inner_names) = get_namespace_body(declaration);
        let outermost = match &declaration.id {
            ast::TsModuleName::Ident(name) => self.get_or_add_namespace(parent, &name.sym),
            ast::TsModuleName::Str(text) => self.add_container(parent, Some(text.value.to_atom_lossy().into_owned())),
        };
        let innermost = inner_names.into_iter().fold(outermost, |outer, name| self.get_or_add_namespace(outer, name));
        self.blocks.push(item_id);
        self.add_items(innermost, Some(self.blocks.len() - 1), items);
    }
}
