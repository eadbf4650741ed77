//! Finds the interfaces that the application's `declare module` blocks merge into a module's.

use rustc_hash::FxHashMap;
use swc_atoms::Atom;

use super::{ByAddress, DeclarationSpace, Scope, Symbol, TypeEvaluator};

/// A name that a `declare module` block declares.
#[derive(Clone)]
pub(super) struct Augmentation<'a> {
    specifier: &'a Atom,
    /// The namespaces between the block and the declaration.
    qualifiers: Vec<&'a Atom>,
    scope: Scope<'a>,
}

/// By the declared name.
pub(super) type Augmentations<'a> = FxHashMap<&'a Atom, Vec<Augmentation<'a>>>;

fn add_augmentations<'a>(augmentation: &Augmentation<'a>, augmentations: &mut Augmentations<'a>) {
    let container = augmentation.scope.get_container();
    for name in container.items.keys() {
        augmentations.entry(name).or_default().push(augmentation.clone());
    }
    for (name, &container) in &container.namespaces {
        let qualifiers = [&augmentation.qualifiers[..], &[name]].concat();
        let scope = Scope { container, ..augmentation.scope };
        add_augmentations(&Augmentation { qualifiers, scope, ..*augmentation }, augmentations);
    }
}

impl<'a> TypeEvaluator<'a> {
    fn load_augmentations(&self) -> Augmentations<'a> {
        let mut augmentations = Augmentations::default();
        for file in self.resolver.list_augmentation_files() {
            for (container, specifier) in file.containers.list_augmentations() {
                let scope = Scope { container, ..Scope::from_file(file) };
                add_augmentations(&Augmentation { specifier, qualifiers: Vec::new(), scope }, &mut augmentations);
            }
        }
        augmentations
    }

    /// The symbols in `declare module` blocks that merge into the interface `symbol`.
    pub(super) fn find_augmentations(&mut self, symbol: &Symbol<'a>) -> Vec<Symbol<'a>> {
        let Symbol::Declared(_, name) = symbol else { return Vec::new() };
        if self.augmentations.is_none() {
            self.augmentations = Some(self.load_augmentations());
        }
        let candidates = self.augmentations.as_ref().and_then(|by_name| by_name.get(name)).cloned().unwrap_or_default();
        let matching =
            candidates.into_iter().filter(|candidate| self.resolve_target(candidate, name).as_ref() == Some(symbol));
        matching.map(|augmentation| Symbol::Declared(augmentation.scope, name.clone())).collect()
    }

    fn resolve_target(&mut self, augmentation: &Augmentation<'a>, name: &Atom) -> Option<Symbol<'a>> {
        let module = self.resolve_module(augmentation.scope.file(), augmentation.specifier)?;
        let owner =
            augmentation.qualifiers.iter().try_fold(Symbol::Module(ByAddress(module)), |owner, qualifier| {
                self.resolve_qualified_name(&owner, qualifier, DeclarationSpace::Namespace)
            })?;
        self.resolve_qualified_name(&owner, name, DeclarationSpace::Type)
    }
}
