//! Unevaluated types, and the scopes that bind type parameters to them.

use std::rc::Rc;

use storybook_syntax::paths;
use swc_atoms::Atom;
use swc_ecma_ast as ast;

use super::containers::ContainerId;
use super::{ByAddress, SourceFile, Symbol, Type, TypeEvaluator, TypeKind};

/// The index of an interned [`Thunk`], which is evaluated on first use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LazyType(pub(super) u32);

/// The path of a module, the name that is imported from it, and the local name.
pub(super) type NameKey = (String, Option<Atom>, Atom);

/// An unevaluated type.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Thunk<'a> {
    Ready(Type),
    Annotation(ByAddress<'a, ast::TsType>, Scope<'a>),
    /// The flag is true inside `as const`, where literal types are preserved.
    Expr(ByAddress<'a, ast::Expr>, Scope<'a>, bool),
    Value(Symbol<'a>),
    /// The member of a mapped type that has the given key.
    MappedMember(ByAddress<'a, ast::TsMappedType>, Scope<'a>, Type),
    Intersection([LazyType; 2]),
    Union(Rc<[LazyType]>),
    /// The operand without `undefined`.
    Defined(LazyType),
    /// An unresolved type with the operand as its hint.
    Uncertain(LazyType),
}

#[derive(Clone, Copy)]
pub(super) enum ThunkState {
    Unevaluated,
    InProgress,
    Evaluated(Type),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scope<'a> {
    pub(super) file: ByAddress<'a, SourceFile>,
    pub(super) container: ContainerId,
    /// The index of the innermost type parameter binding.
    pub(super) binding: Option<u32>,
}

impl<'a> Scope<'a> {
    pub fn from_file(file: &'a SourceFile) -> Self {
        Self { file: ByAddress(file), container: ContainerId::FILE, binding: None }
    }

    pub fn file(self) -> &'a SourceFile {
        self.file.0
    }
}

/// A type parameter binding, linked to the enclosing binding by index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TypeBinding<'a> {
    pub parameter: ByAddress<'a, ast::TsTypeParam>,
    pub value: LazyType,
    pub outer: Option<u32>,
}

/// The name in `node` if it is one identifier with no type arguments.
pub(super) fn get_plain_name(node: &ast::TsType) -> Option<&Atom> {
    match node {
        ast::TsType::TsParenthesizedType(inner) => get_plain_name(&inner.type_ann),
        ast::TsType::TsTypeRef(reference) if reference.type_params.is_none() => {
            Some(&reference.type_name.as_ident()?.sym)
        }
        _ => None,
    }
}

impl<'a> TypeEvaluator<'a> {
    /// The unevaluated form of `lazy`.
    pub fn get_thunk(&self, lazy: LazyType) -> &Thunk<'a> {
        &self.thunks[lazy.0 as usize]
    }

    pub fn defer_type(&mut self, thunk: Thunk<'a>) -> LazyType {
        let (index, is_new) = self.thunks.insert_full(thunk);
        if is_new {
            let variables = self.compute_thunk_variables(&self.thunks[index]);
            self.thunk_variables.push(variables);
            self.thunk_states.push(ThunkState::Unevaluated);
        }
        LazyType(index as u32)
    }

    pub fn store_type(&mut self, r#type: Type) -> LazyType {
        self.defer_type(Thunk::Ready(r#type))
    }

    pub fn defer_expr(&mut self, expr: &'a ast::Expr, scope: Scope<'a>, is_const: bool) -> LazyType {
        self.defer_type(Thunk::Expr(ByAddress(expr), scope, is_const))
    }

    /// A reference to a type parameter becomes the parameter's own thunk, so that equal instantiations are shared.
    pub fn defer_annotation(&mut self, node: &'a ast::TsType, mut scope: Scope<'a>) -> LazyType {
        if let Some(name) = get_plain_name(node) {
            match self.lookup_type_parameter(scope, name) {
                Some(binding) => return binding.value,
                None => scope.binding = None,
            }
        }
        self.defer_type(Thunk::Annotation(ByAddress(node), scope))
    }

    pub fn defer_type_arguments(
        &mut self,
        type_arguments: Option<&'a ast::TsTypeParamInstantiation>,
        scope: Scope<'a>,
    ) -> Vec<LazyType> {
        let nodes = type_arguments.iter().flat_map(|type_arguments| &type_arguments.params);
        let defer_argument = |node: &'a ast::TsType| match node {
            // Most references to a DOM interface are type arguments of a few large interfaces, which are then shared.
            node if node.is_ts_keyword_type() || self.names_global_object(node, scope) => {
                let argument = self.evaluate_annotation(node, scope);
                self.store_type(argument)
            }
            node => {
                let lazy = self.defer_annotation(node, scope);
                let key = self.get_name_key(node, scope);
                key.map_or(lazy, |key| *self.named_arguments.entry(key).or_insert(lazy))
            }
        };
        nodes.map(Box::as_ref).map(defer_argument).collect()
    }

    /// A key that is equal for references to one top-level name, without loading the module that it is imported from.
    /// Every component of a library can then share one instantiation of a type such as `SxProps<Theme>`.
    fn get_name_key(&self, node: &ast::TsType, scope: Scope<'a>) -> Option<NameKey> {
        let name = get_plain_name(node).filter(|_| scope.container == ContainerId::FILE)?;
        if self.lookup_type_parameter(scope, name).is_some() {
            return None;
        }
        let (file, is_declared) = (scope.file(), !Symbol::Declared(scope, name.clone()).find_declarations().is_empty());
        Some(match file.module.get_import(name).filter(|import| !is_declared && import.specifier.starts_with('.')) {
            Some(import) => {
                (paths::join(paths::parent(&file.path), &import.specifier), import.name.clone(), name.clone())
            }
            None => (file.path.clone(), None, name.clone()),
        })
    }

    /// Evaluates `lazy` and memoizes the result.
    pub fn force_type(&mut self, lazy: LazyType) -> Type {
        let index = lazy.0 as usize;
        match (&self.thunks[index], self.thunk_states[index]) {
            (&Thunk::Ready(r#type), _) | (_, ThunkState::Evaluated(r#type)) => return r#type,
            (_, ThunkState::InProgress) => return self.create_unresolved("a circular type"),
            (_, ThunkState::Unevaluated) => self.thunk_states[index] = ThunkState::InProgress,
        }
        let r#type = self.run_nested(Type::TOO_COMPLEX, |this| this.evaluate_thunk(this.thunks[index].clone()));
        self.thunk_states[index] = ThunkState::Evaluated(r#type);
        r#type
    }

    fn evaluate_thunk(&mut self, thunk: Thunk<'a>) -> Type {
        match thunk {
            Thunk::Ready(r#type) => r#type,
            Thunk::Annotation(node, scope) => self.evaluate_annotation(node.0, scope),
            Thunk::Expr(expr, scope, is_const) => self.evaluate_expr(expr.0, scope, is_const),
            Thunk::Value(symbol) => self.evaluate_value_declarations(&symbol),
            Thunk::MappedMember(node, scope, key) => {
                let value = self.defer_mapped_template(node.0, scope, key);
                self.force_type(value)
            }
            Thunk::Intersection(operands) => {
                let operands = operands.map(|operand| self.force_type(operand));
                self.create_intersection(&operands)
            }
            Thunk::Union(operands) => {
                let operands: Vec<_> = operands.iter().map(|operand| self.force_type(*operand)).collect();
                self.create_union(&operands)
            }
            Thunk::Defined(operand) => {
                let operand = self.force_type(operand);
                self.filter_union(operand, &mut |_, member| member != Type::UNDEFINED)
            }
            Thunk::Uncertain(operand) => {
                let hint = self.force_type(operand);
                self.intern_type(TypeKind::Unresolved("".into(), Some(hint)))
            }
        }
    }

    pub(super) fn bind_type_parameter(
        &mut self,
        scope: Scope<'a>,
        parameter: &'a ast::TsTypeParam,
        value: LazyType,
    ) -> Scope<'a> {
        let binding = TypeBinding { parameter: ByAddress(parameter), value, outer: scope.binding };
        Scope { binding: Some(self.bindings.insert_full(binding).0 as u32), ..scope }
    }

    pub(super) fn bind_type(&mut self, scope: Scope<'a>, parameter: &'a ast::TsTypeParam, value: Type) -> Scope<'a> {
        let value = self.store_type(value);
        self.bind_type_parameter(scope, parameter, value)
    }

    /// Binds each of `parameters` to its item of `arguments`, or else to a [`TypeKind::Parameter`].
    pub fn bind_type_arguments(
        &mut self,
        parameters: Option<&'a ast::TsTypeParamDecl>,
        arguments: &[LazyType],
        mut scope: Scope<'a>,
    ) -> Scope<'a> {
        for (index, parameter) in parameters.iter().flat_map(|list| &list.params).enumerate() {
            let value = arguments.get(index).copied().unwrap_or_else(|| self.create_parameter(parameter, scope, true));
            scope = self.bind_type_parameter(scope, parameter, value);
        }
        scope
    }

    pub(super) fn create_parameter(
        &mut self,
        parameter: &'a ast::TsTypeParam,
        scope: Scope<'a>,
        uses_default: bool,
    ) -> LazyType {
        // A constraint can refer to its own parameter: `T extends Comparable<T>`.
        let scope = self.bind_type(scope, parameter, Type::ANY);
        let [constraint, default] = [&parameter.constraint, &parameter.default]
            .map(|node| node.as_deref().map(|node| self.defer_annotation(node, scope)));
        let name = parameter.name.sym.clone();
        let r#type =
            self.intern_type(TypeKind::Parameter { name, constraint, default: default.filter(|_| uses_default) });
        self.store_type(r#type)
    }

    /// From the innermost binding to the outermost.
    pub(super) fn list_bindings(&self, scope: Scope<'a>) -> impl Iterator<Item = &TypeBinding<'a>> {
        let indices = std::iter::successors(scope.binding, |&index| self.bindings[index as usize].outer);
        indices.map(|index| &self.bindings[index as usize])
    }

    pub(super) fn lookup_type_parameter(&self, scope: Scope<'a>, name: &Atom) -> Option<TypeBinding<'a>> {
        self.list_bindings(scope).find(|binding| binding.parameter.name.sym == *name).copied()
    }

    /// The type argument of the outermost type parameter in `scope`.
    pub fn get_first_type_argument(&self, scope: Scope<'a>) -> Option<LazyType> {
        self.list_bindings(scope).last().map(|binding| binding.value)
    }
}
