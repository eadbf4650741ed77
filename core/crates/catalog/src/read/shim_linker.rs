//! Replaces the modules of a library with scripts that the interpreter can evaluate.

use std::sync::Arc;

use storybook_interpreter::ir::Atom;
use storybook_interpreter::{Linker, Module};

pub struct ShimLinker<'a> {
    pub linker: &'a dyn Linker,
    /// Each specifier, and the ES module that replaces it.
    pub shims: &'a [(&'a str, &'a str)],
}

impl Linker for ShimLinker<'_> {
    fn link(&self, from: &Module, specifier: &Atom) -> Option<Arc<Module>> {
        match self.shims.iter().find(|(shimmed, _)| specifier == *shimmed) {
            Some((_, code)) => Module::from_bundle(specifier.clone(), &Arc::new((*code).to_owned())).ok().map(Arc::new),
            None => self.linker.link(from, specifier),
        }
    }
}
