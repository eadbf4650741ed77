//! Values and heap objects. Objects and scopes are stored in arenas, so cycles do not leak and `Drop` never recurses.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::interpreter::ModuleId;
use super::ir::{Atom, Function};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScopeId(pub(super) usize);

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Unknown,
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    String(Atom),
    Object(ObjectId),
    /// A built-in identified by its path, such as `Object.keys`.
    Global(Atom),
    /// A built-in method that operates on `this`, such as `map`.
    Method(Atom),
}

impl Value {
    pub fn from_text(text: impl AsRef<str>) -> Self {
        Self::String(text.as_ref().into())
    }

    pub fn is_nullish(&self) -> bool {
        matches!(self, Self::Undefined | Self::Null)
    }
}

#[derive(Clone, Debug)]
pub enum ObjectKind {
    Plain,
    Array(Vec<Value>),
    Set(Vec<Value>),
    Function(Arc<Function>, ScopeId),
    Bound {
        target: Value,
        this: Value,
        args: Vec<Value>,
    },
    Class(Option<Atom>),
    /// A `Map` with string keys, whose entries are the fields of this object.
    Map(ObjectId),
    RegExp {
        regexp: Arc<storybook_syntax::RegExp>,
        is_global: bool,
    },
    /// A JSX element. `label` is the tag name in the source, which identifies the element even if `tag` is unknown.
    Element {
        tag: Value,
        label: Option<Atom>,
        props: Value,
    },
    /// React's `memo` or `forwardRef` around a component.
    WrappedComponent(Value),
    /// A meta or story created by a CSF factory. The `input` field holds the annotations.
    CsfFactory,
    Namespace(ModuleId),
    /// The `require` function of webpack or CommonJS for the given module.
    Require(ModuleId),
    /// A value of unknown type. Only the fields assigned after its creation are known.
    Opaque,
    /// A lazy value, evaluated on first access so that unused modules are never loaded.
    Pending(Pending),
    /// The result of evaluating a `Pending` object.
    Resolved(Value),
}

/// A deferred computation.
#[derive(Clone, Debug)]
pub enum Pending {
    Import {
        from: ModuleId,
        specifier: Atom,
        name: Option<Atom>,
    },
    Member(Value, Atom),
    Call(Invocation),
    /// The exports of a module that webpack inlined into another module as `(module, exports) => {…}`.
    InlinedModule(Value),
}

#[derive(Clone, Debug)]
pub struct Invocation {
    /// The callee, or the receiver if `method` is set.
    pub target: Value,
    pub method: Option<Atom>,
    pub args: Vec<Value>,
}

/// The stored state of an object field.
#[derive(Clone, Debug)]
pub enum Slot {
    Value(Value),
    /// A value that a later spread of an unknown object may have overwritten.
    Uncertain(Value),
    Getter(Value),
}

#[derive(Debug)]
pub struct Object {
    pub kind: ObjectKind,
    pub fields: IndexMap<Atom, Slot, FxBuildHasher>,
    /// The object may have fields or items other than the known ones.
    pub is_open: bool,
    /// The object is an array with holes, which array methods skip.
    pub is_sparse: bool,
}

impl Object {
    /// Records that an unknown object was merged in: marks this object as open and every value slot as uncertain.
    pub fn mark_fields_uncertain(&mut self) {
        self.is_open = true;
        for slot in self.fields.values_mut() {
            if let Slot::Value(value) = slot {
                *slot = Slot::Uncertain(value.clone());
            }
        }
    }
}

#[derive(Debug)]
pub enum Scope {
    Module(ModuleId),
    Local { variables: Vec<(Atom, Value)>, parent: ScopeId },
}
