//! The representation of evaluated types. Types are interned, so a `Type` is a small index.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use serde_json::Value as Json;
use storybook_interpreter::number_to_json;
use swc_atoms::Atom;
use swc_ecma_ast as ast;

use super::{LazyType, Scope, Signature, Symbol, TypeEvaluator};

/// A reference that is compared and hashed by address.
pub struct ByAddress<'a, T>(pub &'a T);

impl<T> Clone for ByAddress<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for ByAddress<'_, T> {}

impl<T> PartialEq for ByAddress<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for ByAddress<'_, T> {}

impl<T> Hash for ByAddress<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl<T> Deref for ByAddress<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

/// The index of an interned [`TypeKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub(super) u32);

/// In the order of the constants of [`Type`].
const KEYWORDS: [&str; 11] =
    ["any", "unknown", "never", "null", "undefined", "void", "string", "number", "bigint", "symbol", "object"];

impl Type {
    pub const ANY: Self = Self(0);
    pub const UNKNOWN: Self = Self(1);
    pub const NEVER: Self = Self(2);
    pub const NULL: Self = Self(3);
    pub const UNDEFINED: Self = Self(4);
    pub const VOID: Self = Self(5);
    pub const STRING: Self = Self(6);
    pub const NUMBER: Self = Self(7);
    pub const BIGINT: Self = Self(8);
    pub const SYMBOL: Self = Self(9);
    /// The keyword `object`.
    pub const NON_PRIMITIVE: Self = Self(10);
    pub const TRUE: Self = Self(11);
    pub const FALSE: Self = Self(12);
    pub const BOOLEAN: Self = Self(13);
    /// `{}`
    pub const EMPTY_OBJECT: Self = Self(14);
    /// An unresolved type with no name.
    pub const UNRESOLVED: Self = Self(15);
    pub const TOO_COMPLEX: Self = Self(16);

    pub fn is_nullish(self) -> bool {
        matches!(self, Self::NULL | Self::UNDEFINED | Self::VOID)
    }
}

/// The kinds of the constants of [`Type`], in order.
pub(super) fn list_constant_kinds<'a>() -> impl Iterator<Item = TypeKind<'a>> {
    KEYWORDS.into_iter().map(TypeKind::Keyword).chain([
        TypeKind::Literal(LiteralValue::Boolean(true), None),
        TypeKind::Literal(LiteralValue::Boolean(false), None),
        TypeKind::Union([Type::TRUE, Type::FALSE].into()),
        TypeKind::Object(ObjectSource::Empty),
        TypeKind::Unresolved("".into(), None),
        TypeKind::Unresolved("a type too complex to evaluate".into(), None),
    ])
}

/// Why a type, or a base of an object type, is unresolved.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum UnresolvedReason {
    /// The name, source text or description of the type that could not be resolved. It can be empty.
    Name(Rc<str>),
    /// A parameter has no type annotation.
    UntypedParameter,
}

impl From<&str> for UnresolvedReason {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl fmt::Display for UnresolvedReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Name(name) => name,
            Self::UntypedParameter => "untyped props",
        })
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum LiteralValue {
    String(Atom),
    /// The bits of an `f64`.
    Number(u64),
    Boolean(bool),
}

impl LiteralValue {
    pub fn to_json(&self) -> Json {
        match self {
            Self::String(text) => text.as_str().into(),
            Self::Number(bits) => number_to_json(f64::from_bits(*bits)),
            Self::Boolean(value) => (*value).into(),
        }
    }

    pub fn to_key(&self) -> Atom {
        if let Self::String(text) = self { text.clone() } else { self.to_json().to_string().into() }
    }

    pub fn get_primitive_type(&self) -> Type {
        match self {
            Self::String(_) => Type::STRING,
            Self::Number(_) => Type::NUMBER,
            Self::Boolean(_) => Type::BOOLEAN,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Arity {
    Required,
    Optional,
    /// Any number of items. The element's type is that of one item.
    Rest,
}

/// An element of a tuple, or a parameter of a signature.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TupleElement {
    pub value: LazyType,
    pub arity: Arity,
}

/// What the members of an object type are resolved from, on first use.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ObjectSource<'a> {
    Empty,
    /// An interface or a class instance, with its type arguments.
    Reference(Symbol<'a>, Rc<[LazyType]>),
    Literal(ByAddress<'a, ast::TsTypeLit>, Scope<'a>),
    Mapped(ByAddress<'a, ast::TsMappedType>, Scope<'a>),
    /// `Omit<source, keys>`
    Omit(LazyType, LazyType),
    Signatures(Rc<[Signature<'a>]>),
    /// A module, a namespace, an enum, a class constructor, or a value with assigned members.
    Value(Symbol<'a>),
    /// An object literal. The flag is true inside `as const`.
    Expr(ByAddress<'a, ast::ObjectLit>, Scope<'a>, bool),
    /// The constructor of a class expression.
    Constructor(ByAddress<'a, ast::Class>, Scope<'a>),
    /// An instance of a class expression.
    Instance(ByAddress<'a, ast::Class>, Scope<'a>),
    /// A structure that was built directly. The number makes the type unique.
    Synthetic(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum TypeKind<'a> {
    Keyword(&'static str),
    /// A type that could be any type. The hint is the union of the types that it is likely to be, such as both branches
    /// of an undecided conditional type.
    Unresolved(UnresolvedReason, Option<Type>),
    /// For an enum member, also its expression: `Size.Small`.
    Literal(LiteralValue, Option<Atom>),
    /// A template literal type that matches infinitely many strings: the texts, and the placeholders between them.
    Template(Rc<[Atom]>, Rc<[Type]>),
    Union(Rc<[Type]>),
    Intersection(Rc<[Type]>),
    /// An array is a tuple with one `Rest` element.
    Tuple {
        elements: Rc<[TupleElement]>,
        is_readonly: bool,
    },
    Object(ObjectSource<'a>),
    /// An object type of the platform whose members are not modeled, such as `Date`, with its type arguments.
    Global(Atom, Rc<[LazyType]>),
    /// A type parameter without a type argument. Operators treat it as its default, or else as its constraint.
    Parameter {
        name: Atom,
        constraint: Option<LazyType>,
        default: Option<LazyType>,
    },
    /// A variable that inference collects candidates for.
    Infer(ByAddress<'a, ast::TsTypeParam>),
}

impl<'a> TypeEvaluator<'a> {
    pub fn get_kind(&self, r#type: Type) -> &TypeKind<'a> {
        &self.types[r#type.0 as usize]
    }

    pub fn intern_type(&mut self, kind: TypeKind<'a>) -> Type {
        let (index, is_new) = self.types.insert_full(kind);
        if is_new {
            let variables = self.compute_type_variables(&self.types[index]);
            self.type_variables.push(variables);
        }
        Type(index as u32)
    }

    pub fn create_unresolved(&mut self, name: &str) -> Type {
        self.intern_type(TypeKind::Unresolved(name.into(), None))
    }

    pub fn create_string_literal(&mut self, text: impl Into<Atom>) -> Type {
        self.intern_type(TypeKind::Literal(LiteralValue::String(text.into()), None))
    }

    pub fn create_number_literal(&mut self, number: f64) -> Type {
        // Adding zero turns `-0` into `0`.
        self.intern_type(TypeKind::Literal(LiteralValue::Number((number + 0.0).to_bits()), None))
    }

    /// The literal type of a JSON primitive. An array or an object is unresolved.
    pub fn create_literal(&mut self, value: &Json) -> Type {
        match value {
            Json::Null => Type::NULL,
            Json::Bool(true) => Type::TRUE,
            Json::Bool(false) => Type::FALSE,
            Json::String(text) => self.create_string_literal(text.as_str()),
            _ => value.as_f64().map_or(Type::UNRESOLVED, |number| self.create_number_literal(number)),
        }
    }

    pub fn create_object(&mut self, source: ObjectSource<'a>) -> Type {
        self.intern_type(TypeKind::Object(source))
    }

    pub fn create_function(&mut self, signature: Signature<'a>) -> Type {
        self.create_object(ObjectSource::Signatures([signature].into()))
    }

    pub fn create_global(&mut self, name: &str) -> Type {
        self.intern_type(TypeKind::Global(name.into(), [].into()))
    }

    pub fn create_array(&mut self, item: LazyType, is_readonly: bool) -> Type {
        let elements = [TupleElement { value: item, arity: Arity::Rest }].into();
        self.intern_type(TypeKind::Tuple { elements, is_readonly })
    }

    /// The members of a union, no members for `never`, and `r#type` itself for any other type.
    pub fn list_union_members(&self, r#type: Type) -> Rc<[Type]> {
        match self.get_kind(r#type) {
            TypeKind::Union(members) => members.clone(),
            _ if r#type == Type::NEVER => [].into(),
            _ => [r#type].into(),
        }
    }

    pub fn get_literal_value(&self, r#type: Type) -> Option<&LiteralValue> {
        if let TypeKind::Literal(value, _) = self.get_kind(r#type) { Some(value) } else { None }
    }

    /// The property key of a literal type. `None` for any other type.
    pub fn get_property_key(&self, r#type: Type) -> Option<Atom> {
        self.get_literal_value(r#type).map(LiteralValue::to_key)
    }

    pub fn is_unresolved(&self, r#type: Type) -> bool {
        matches!(self.get_kind(r#type), TypeKind::Unresolved(..) | TypeKind::Infer(_))
    }

    /// Whether every value of `r#type`, which is not a union, is a primitive.
    pub fn is_primitive(&self, r#type: Type) -> bool {
        match self.get_kind(r#type) {
            TypeKind::Keyword(_) => !matches!(r#type, Type::ANY | Type::UNKNOWN | Type::NON_PRIMITIVE),
            TypeKind::Literal(..) | TypeKind::Template(..) => true,
            TypeKind::Intersection(parts) => parts.iter().any(|part| self.is_primitive(*part)),
            _ => false,
        }
    }

    /// The reason of the first of `types` that is unresolved, or that has an unresolved member.
    pub(super) fn find_unresolved_reason(&self, types: &[Type]) -> Option<UnresolvedReason> {
        types.iter().find_map(|r#type| match self.get_kind(*r#type) {
            TypeKind::Unresolved(reason, _) => Some(reason.clone()),
            TypeKind::Union(members) | TypeKind::Intersection(members) => self.find_unresolved_reason(members),
            _ => None,
        })
    }

    /// Replaces a `Parameter` with its default, or else with its constraint.
    pub fn substitute_parameter(&mut self, r#type: Type) -> Type {
        self.replace_parameters(r#type, |constraint, default| default.or(constraint))
    }

    /// Replaces a `Parameter` with its constraint, which has every value that a type argument can have.
    pub fn widen_parameter(&mut self, r#type: Type) -> Type {
        self.replace_parameters(r#type, |constraint, _| constraint)
    }

    fn replace_parameters(&mut self, r#type: Type, select: SelectReplacement) -> Type {
        let is_parameter = |member: &Type| matches!(self.get_kind(*member), TypeKind::Parameter { .. });
        match self.get_kind(r#type) {
            &TypeKind::Parameter { constraint, default, .. } => self.run_nested(Type::TOO_COMPLEX, |this| {
                let replacement = select(constraint, default).map_or(Type::UNKNOWN, |lazy| this.force_type(lazy));
                this.replace_parameters(replacement, select)
            }),
            TypeKind::Union(members) if members.iter().any(is_parameter) => {
                self.map_union(r#type, &mut |this, member| this.replace_parameters(member, select))
            }
            _ => r#type,
        }
    }
}

/// Selects from the constraint and the default of a type parameter.
type SelectReplacement = fn(Option<LazyType>, Option<LazyType>) -> Option<LazyType>;
