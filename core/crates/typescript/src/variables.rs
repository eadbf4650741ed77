//! Tracks which inference variables a type can mention, so that inference skips the types that mention none.

use std::ops::BitOr;

use swc_common::{Span, Spanned};
use swc_ecma_ast as ast;

use super::{LazyType, ObjectSource, Scope, Signature, Thunk, Type, TypeEvaluator, TypeKind};

/// A Bloom filter with one bit for each variable. It can report a variable that is absent, but not the reverse.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct VariableSet(u64);

impl VariableSet {
    pub fn from_parameter(parameter: &ast::TsTypeParam) -> Self {
        Self(1 << (parameter.span.lo.0 % u64::BITS))
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for VariableSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<Self> for VariableSet {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::default(), Self::bitor)
    }
}

fn contains_identifier(text: &str, identifier: &str) -> bool {
    text.split(|character: char| !character.is_alphanumeric() && !matches!(character, '_' | '$'))
        .any(|word| word == identifier)
}

impl<'a> TypeEvaluator<'a> {
    pub(super) fn get_type_variables(&self, r#type: Type) -> VariableSet {
        self.type_variables[r#type.0 as usize]
    }

    pub(super) fn get_thunk_variables(&self, lazy: LazyType) -> VariableSet {
        self.thunk_variables[lazy.0 as usize]
    }

    fn merge_thunk_variables(&self, thunks: &[LazyType]) -> VariableSet {
        thunks.iter().map(|lazy| self.get_thunk_variables(*lazy)).collect()
    }

    /// The variables of the type parameters that the source text at `span` names.
    fn compute_node_variables(&self, span: Span, scope: Scope<'a>) -> VariableSet {
        let get_variables = |binding: &super::TypeBinding<'a>| {
            let variables = self.get_thunk_variables(binding.value);
            let is_named = || contains_identifier(scope.file.get_source_text(&span), &binding.parameter.name.sym);
            (variables != VariableSet::default() && is_named()).then_some(variables)
        };
        self.list_bindings(scope).filter_map(get_variables).collect()
    }

    pub(super) fn compute_thunk_variables(&self, thunk: &Thunk<'a>) -> VariableSet {
        match thunk {
            Thunk::Ready(r#type) => self.get_type_variables(*r#type),
            Thunk::Annotation(node, scope) => self.compute_node_variables(node.span(), *scope),
            Thunk::MappedMember(node, scope, _) => self.compute_node_variables(node.span, *scope),
            Thunk::Intersection(operands) => self.merge_thunk_variables(operands),
            Thunk::Union(operands) => self.merge_thunk_variables(operands),
            Thunk::Defined(operand) | Thunk::Uncertain(operand) => self.get_thunk_variables(*operand),
            Thunk::Expr(..) | Thunk::Value(_) => VariableSet::default(),
        }
    }

    pub(super) fn compute_type_variables(&self, kind: &TypeKind<'a>) -> VariableSet {
        match kind {
            TypeKind::Infer(parameter) => VariableSet::from_parameter(parameter),
            TypeKind::Unresolved(_, Some(hint)) => self.get_type_variables(*hint),
            TypeKind::Template(_, types) | TypeKind::Union(types) | TypeKind::Intersection(types) => {
                types.iter().map(|r#type| self.get_type_variables(*r#type)).collect()
            }
            TypeKind::Tuple { elements, .. } => {
                elements.iter().map(|element| self.get_thunk_variables(element.value)).collect()
            }
            TypeKind::Global(_, arguments) | TypeKind::Object(ObjectSource::Reference(_, arguments)) => {
                self.merge_thunk_variables(arguments)
            }
            TypeKind::Object(ObjectSource::Literal(node, scope)) => self.compute_node_variables(node.span, *scope),
            TypeKind::Object(ObjectSource::Mapped(node, scope)) => self.compute_node_variables(node.span, *scope),
            TypeKind::Object(ObjectSource::Omit(source, _)) => self.get_thunk_variables(*source),
            TypeKind::Object(ObjectSource::Signatures(signatures)) => {
                let get_variables = |signature: &Signature<'a>| match signature {
                    Signature::Declared(node, scope) => self.compute_node_variables(node.get_span(), *scope),
                    Signature::Component(props) => self.get_thunk_variables(*props),
                };
                signatures.iter().map(get_variables).collect()
            }
            _ => VariableSet::default(),
        }
    }
}
