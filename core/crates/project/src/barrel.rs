//! Indexes the names that a file re-exports with `export *`. Searching the files for each name would be quadratic.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use storybook_interpreter::ir::Atom;
use storybook_model::LoadError;
use storybook_typescript::SourceFile;

use super::ParseResult;

#[derive(Default)]
pub struct BarrelIndex {
    /// The files that export each name, in depth-first order.
    pub files_by_export: FxHashMap<Atom, Vec<Arc<SourceFile>>>,
    /// Errors of re-exported files that failed to load, and whose names are therefore missing from the index.
    pub load_errors: Vec<LoadError>,
}

impl BarrelIndex {
    pub fn from_file(file: &SourceFile, resolve_import: impl Fn(&SourceFile, &str) -> Option<ParseResult>) -> Self {
        let resolve_star_exports = |from: &SourceFile| -> Vec<ParseResult> {
            from.module.star_exports.iter().rev().filter_map(|specifier| resolve_import(from, specifier)).collect()
        };
        let (mut barrel, mut pending) = (Self::default(), resolve_star_exports(file));
        let mut visited = FxHashSet::from_iter([std::ptr::from_ref(file)]);
        while let Some(next) = pending.pop() {
            match next {
                Err(error) => barrel.load_errors.push(error),
                Ok(next) if visited.insert(Arc::as_ptr(&next)) => {
                    for name in next.module.exports.keys().chain(&next.exported_names) {
                        barrel.files_by_export.entry(name.clone()).or_default().push(next.clone());
                    }
                    pending.extend(resolve_star_exports(&next));
                }
                Ok(_) => {}
            }
        }
        barrel
    }
}
