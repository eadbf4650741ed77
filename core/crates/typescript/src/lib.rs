//! Evaluates TypeScript types from syntax alone, with the compiler's semantics.
//!
//! Evaluation is lazy, memoized, and has a fuel limit. A type that cannot be computed is `TypeKind::Unresolved`, and a
//! relation that depends on one is `Ternary::Undecided`, so that a result is incomplete rather than wrong. A
//! [`TypeExtension`] supplies what is particular to a framework.

mod annotations;
mod augmentations;
mod combinators;
mod conditional;
mod containers;
mod declarations;
mod display;
mod expressions;
mod extension;
mod file;
mod globals;
mod inference;
mod lazy;
mod mapped;
mod members;
mod names;
mod nodes;
mod operators;
mod references;
mod relations;
mod signatures;
mod structure;
mod templates;
mod text;
mod types;
mod values;
mod variables;

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use swc_atoms::Atom;

use self::augmentations::Augmentations;
pub use self::extension::{Call, TypeExtension};
pub use self::file::{DEFAULT_EXPORT, Declaration, SourceFile};
pub use self::globals::is_object_member;
pub use self::inference::Inference;
pub use self::lazy::{LazyType, Scope, Thunk};
use self::lazy::{NameKey, ThunkState, TypeBinding};
pub use self::names::{DeclarationSpace, Symbol};
pub use self::nodes::{split_dotted_name, split_entity_name};
pub use self::references::TypeReference;
use self::relations::RelationCache;
pub use self::relations::Ternary;
pub use self::signatures::{FunctionBody, Signature};
pub use self::structure::{IndexSignature, Member, Owner, Structure};
pub use self::text::format_single_line;
pub use self::types::{Arity, ByAddress, LiteralValue, ObjectSource, TupleElement, Type, TypeKind, UnresolvedReason};
use self::variables::VariableSet;

/// The maximum number of evaluation steps for one component or one symbol lookup.
const FUEL: usize = 1_000_000;
const MINIMUM_FUEL: usize = 3000;
const MAX_DEPTH: usize = 300;

/// Resolves import specifiers to parsed files.
pub trait ImportResolver {
    /// `None` if the file is not loaded yet or cannot be resolved.
    fn resolve_import(&self, from: &SourceFile, specifier: &str) -> Option<&SourceFile>;

    /// The files to search for a name that `from` can re-export with `export *`.
    fn find_star_export_files(&self, from: &SourceFile, _name: &Atom) -> Vec<&SourceFile> {
        from.module.star_exports.iter().filter_map(|specifier| self.resolve_import(from, specifier)).collect()
    }

    /// The application's files that may contain a `declare module` block.
    fn list_augmentation_files(&self) -> Vec<&SourceFile> {
        Vec::new()
    }
}

/// Memoized results. They are discarded after a limit was reached, because they can then be incomplete.
#[derive(Default)]
struct Caches<'a> {
    names: FxHashMap<(Scope<'a>, Atom, DeclarationSpace), Symbol<'a>>,
    /// `None` while the structure is being resolved.
    structures: FxHashMap<Type, Option<Rc<Structure<'a>>>>,
    keys: FxHashMap<Type, Type>,
    relations: RelationCache,
}

pub struct TypeEvaluator<'a> {
    resolver: &'a dyn ImportResolver,
    extension: &'a dyn TypeExtension,
    types: IndexSet<TypeKind<'a>, FxBuildHasher>,
    type_variables: Vec<VariableSet>,
    thunks: IndexSet<Thunk<'a>, FxBuildHasher>,
    thunk_states: Vec<ThunkState>,
    thunk_variables: Vec<VariableSet>,
    bindings: IndexSet<TypeBinding<'a>, FxBuildHasher>,
    /// The thunk that stands for every type argument with a name.
    named_arguments: FxHashMap<NameKey, LazyType>,
    owners: Vec<Owner<'a>>,
    synthetic_structures: Vec<Rc<Structure<'a>>>,
    /// The first type alias that evaluated to each type, with its type arguments.
    aliases: FxHashMap<Type, (Symbol<'a>, Rc<[LazyType]>)>,
    /// The members of large unions, for membership tests.
    union_sets: FxHashMap<Type, FxHashSet<Type>>,
    augmentations: Option<Augmentations<'a>>,
    caches: Caches<'a>,
    /// The types that were formatted by name. `Some` only during `track_references`.
    displayed_types: Option<Vec<TypeReference<'a>>>,
    fuel: usize,
    depth: usize,
    /// The number of enclosing conditional types of which both branches are being evaluated.
    speculation_depth: usize,
    has_reached_limit: bool,
}

impl<'a> TypeEvaluator<'a> {
    pub fn new(resolver: &'a dyn ImportResolver, extension: &'a dyn TypeExtension) -> Self {
        let types: IndexSet<_, _> = types::list_constant_kinds().collect();
        let (thunks, thunk_states, thunk_variables, bindings, owners, synthetic_structures) = Default::default();
        let (named_arguments, aliases, union_sets, augmentations, caches) = Default::default();
        Self {
            resolver,
            extension,
            type_variables: vec![VariableSet::default(); types.len()],
            types,
            thunks,
            thunk_states,
            thunk_variables,
            bindings,
            named_arguments,
            owners,
            synthetic_structures,
            aliases,
            union_sets,
            augmentations,
            caches,
            displayed_types: None,
            fuel: FUEL,
            depth: 0,
            speculation_depth: 0,
            has_reached_limit: false,
        }
    }

    /// Starts the budget of a new query. It has no effect inside an evaluation.
    pub fn reset_fuel(&mut self) {
        if self.depth > 0 {
            return;
        }
        self.fuel = FUEL;
        if std::mem::take(&mut self.has_reached_limit) {
            self.caches = Caches::default();
            self.thunk_states.fill(ThunkState::Unevaluated);
        }
    }

    /// Raises the fuel to `MINIMUM_FUEL`, so that a simple type evaluates even after an expensive one.
    pub fn ensure_minimum_fuel(&mut self) {
        self.fuel = self.fuel.max(MINIMUM_FUEL);
    }

    /// Runs `evaluate` one recursion level deeper. Returns `fallback` at `MAX_DEPTH` or when the fuel is exhausted.
    pub fn run_nested<T>(&mut self, fallback: T, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        self.has_reached_limit |= self.depth >= MAX_DEPTH;
        if self.depth >= MAX_DEPTH || !self.consume_fuel(1) {
            return fallback;
        }
        self.depth += 1;
        let result = evaluate(self);
        self.depth -= 1;
        result
    }

    /// Returns whether any fuel remains.
    fn consume_fuel(&mut self, amount: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(amount);
        self.has_reached_limit |= self.fuel == 0;
        self.fuel > 0
    }
}
