//! Call and construct signatures, and the types of their parameters and results.

use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as ast, TsType};

use super::nodes::{get_parameter_type, get_pattern_type, unwrap_annotation};
use super::{
    Arity, ByAddress, Call, Inference, LazyType, ObjectSource, Scope, Symbol, Ternary, Thunk, TupleElement, Type,
    TypeEvaluator, TypeKind, UnresolvedReason,
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Signature<'a> {
    /// The signature is generic unless the scope already binds its type parameters.
    Declared(SignatureNode<'a>, Scope<'a>),
    /// A component or a recipe, described only by the type of its first parameter.
    Component(LazyType),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum SignatureNode<'a> {
    FunctionType(ByAddress<'a, ast::TsFnType>),
    ConstructorType(ByAddress<'a, ast::TsConstructorType>),
    Call(ByAddress<'a, ast::TsCallSignatureDecl>),
    Construct(ByAddress<'a, ast::TsConstructSignatureDecl>),
    Method(ByAddress<'a, ast::TsMethodSignature>),
    Function(ByAddress<'a, ast::Function>),
    Arrow(ByAddress<'a, ast::ArrowExpr>),
    /// The constructor of a class, with the symbol that declares it.
    Class(ByAddress<'a, ast::Class>, Option<Symbol<'a>>),
}

#[derive(Clone, Copy)]
pub enum FunctionBody<'a> {
    Statements(&'a [ast::Stmt]),
    Expr(&'a ast::Expr),
}

/// A parameter as it is declared.
pub(super) struct ParameterNode<'a> {
    pub annotation: Option<&'a TsType>,
    pub arity: Arity,
    pub span: Span,
}

fn read_pattern(pattern: &ast::Pat) -> ParameterNode<'_> {
    let arity = match pattern {
        ast::Pat::Rest(_) => Arity::Rest,
        ast::Pat::Assign(_) | ast::Pat::Object(ast::ObjectPat { optional: true, .. }) => Arity::Optional,
        ast::Pat::Ident(name) if name.optional => Arity::Optional,
        _ => Arity::Required,
    };
    ParameterNode { annotation: get_pattern_type(pattern), arity, span: pattern.span() }
}

fn read_parameters(parameters: &[ast::TsFnParam]) -> Vec<ParameterNode<'_>> {
    let is_this = |parameter: &&ast::TsFnParam| parameter.as_ident().is_some_and(|name| name.sym == "this");
    let read_parameter = |parameter| {
        let arity = match parameter {
            &ast::TsFnParam::Rest(_) => Arity::Rest,
            ast::TsFnParam::Ident(name) if name.optional => Arity::Optional,
            ast::TsFnParam::Object(pattern) if pattern.optional => Arity::Optional,
            _ => Arity::Required,
        };
        ParameterNode { annotation: get_parameter_type(parameter), arity, span: parameter.span() }
    };
    parameters.iter().filter(|parameter| !is_this(parameter)).map(read_parameter).collect()
}

fn find_constructor(class: &ast::Class) -> Option<&ast::Constructor> {
    class.body.iter().find_map(ast::ClassMember::as_constructor)
}

impl<'a> SignatureNode<'a> {
    pub(super) fn get_span(&self) -> Span {
        match self {
            Self::FunctionType(node) => node.span,
            Self::ConstructorType(node) => node.span,
            Self::Call(node) => node.span,
            Self::Construct(node) => node.span,
            Self::Method(node) => node.span,
            Self::Function(node) => node.span,
            Self::Arrow(node) => node.span,
            Self::Class(node, _) => node.span,
        }
    }

    fn get_type_parameters(&self) -> Option<&'a ast::TsTypeParamDecl> {
        match self {
            Self::FunctionType(node) => &node.0.type_params,
            Self::ConstructorType(node) => &node.0.type_params,
            Self::Call(node) => &node.0.type_params,
            Self::Construct(node) => &node.0.type_params,
            Self::Method(node) => &node.0.type_params,
            Self::Function(node) => &node.0.type_params,
            Self::Arrow(node) => &node.0.type_params,
            Self::Class(node, _) => &node.0.type_params,
        }
        .as_deref()
    }

    pub(super) fn list_parameters(&self) -> Vec<ParameterNode<'a>> {
        match self {
            Self::FunctionType(node) => read_parameters(&node.0.params),
            Self::ConstructorType(node) => read_parameters(&node.0.params),
            Self::Call(node) => read_parameters(&node.0.params),
            Self::Construct(node) => read_parameters(&node.0.params),
            Self::Method(node) => read_parameters(&node.0.params),
            Self::Function(node) => node.0.params.iter().map(|parameter| read_pattern(&parameter.pat)).collect(),
            Self::Arrow(node) => node.0.params.iter().map(read_pattern).collect(),
            Self::Class(class, _) => {
                let parameters = find_constructor(class.0).into_iter().flat_map(|constructor| &constructor.params);
                let read_parameter = |parameter: &'a ast::ParamOrTsParamProp| match parameter.as_param() {
                    Some(parameter) => read_pattern(&parameter.pat),
                    None => ParameterNode { annotation: None, arity: Arity::Optional, span: parameter.span() },
                };
                parameters.map(read_parameter).collect()
            }
        }
    }

    pub(super) fn get_return_annotation(&self) -> Option<&'a TsType> {
        match self {
            Self::FunctionType(node) => Some(&node.0.type_ann.type_ann),
            Self::ConstructorType(node) => Some(&node.0.type_ann.type_ann),
            Self::Call(node) => unwrap_annotation(&node.0.type_ann),
            Self::Construct(node) => unwrap_annotation(&node.0.type_ann),
            Self::Method(node) => unwrap_annotation(&node.0.type_ann),
            Self::Function(node) => unwrap_annotation(&node.0.return_type),
            Self::Arrow(node) => unwrap_annotation(&node.0.return_type),
            Self::Class(..) => None,
        }
    }

    fn get_body(&self) -> Option<FunctionBody<'a>> {
        match self {
            Self::Function(node) => Some(FunctionBody::Statements(&node.0.body.as_ref()?.stmts)),
            Self::Arrow(node) => Some(match &*node.0.body {
                ast::ArrowFunctionBody::FunctionBody(body) => FunctionBody::Statements(&body.stmts),
                ast::ArrowFunctionBody::Expr(expr) => FunctionBody::Expr(expr),
            }),
            _ => None,
        }
    }
}

impl<'a> Signature<'a> {
    pub fn is_constructor(&self) -> bool {
        use SignatureNode::{Class, Construct, ConstructorType};
        matches!(self, Self::Declared(ConstructorType(_) | Construct(_) | Class(..), _))
    }

    /// The class of which this is the constructor, with the scope of its body.
    pub fn get_class(&self) -> Option<(&'a ast::Class, Scope<'a>)> {
        if let Self::Declared(SignatureNode::Class(class, _), scope) = self { Some((class.0, *scope)) } else { None }
    }
}

impl<'a> TypeEvaluator<'a> {
    /// The type parameters of `signature` that have no type argument yet.
    pub fn list_type_parameters(&self, signature: &Signature<'a>) -> &'a [ast::TsTypeParam] {
        let Signature::Declared(node, scope) = signature else { return &[] };
        let parameters = node.get_type_parameters().map_or(&[][..], |list| &list.params);
        let innermost = self.list_bindings(*scope).next().map(|binding| binding.parameter);
        if innermost.is_some() && innermost == parameters.last().map(ByAddress) { &[] } else { parameters }
    }

    /// Binds the type parameters of `signature` to the results of `get_argument`, which receives each one's index.
    pub(super) fn bind_signature(
        &mut self,
        signature: &Signature<'a>,
        get_argument: &mut dyn FnMut(&mut Self, usize, &'a ast::TsTypeParam, Scope<'a>) -> LazyType,
    ) -> Signature<'a> {
        let Signature::Declared(node, scope) = signature else { return signature.clone() };
        let scope =
            self.list_type_parameters(signature).iter().enumerate().fold(*scope, |scope, (index, parameter)| {
                let argument = get_argument(self, index, parameter, scope);
                self.bind_type_parameter(scope, parameter, argument)
            });
        Signature::Declared(node.clone(), scope)
    }

    /// A type parameter beyond `arguments` becomes a [`TypeKind::Parameter`].
    pub fn instantiate_signature(&mut self, signature: &Signature<'a>, arguments: &[LazyType]) -> Signature<'a> {
        self.bind_signature(signature, &mut |this, index, parameter, scope| {
            arguments.get(index).copied().unwrap_or_else(|| this.create_parameter(parameter, scope, true))
        })
    }

    /// Replaces each type parameter with its constraint, as inference from a generic signature does.
    pub fn get_base_signature(&mut self, signature: &Signature<'a>) -> Signature<'a> {
        self.bind_signature(signature, &mut |this, _, parameter, scope| this.create_parameter(parameter, scope, false))
    }

    /// `function<type_arguments>`
    pub(super) fn instantiate_function(&mut self, function: Type, type_arguments: &[LazyType]) -> Type {
        if type_arguments.is_empty() {
            return function;
        }
        let mut structure = super::Structure::clone(&self.get_structure(function));
        for signature in structure.call_signatures.iter_mut().chain(&mut structure.construct_signatures) {
            *signature = self.instantiate_signature(signature, type_arguments);
        }
        self.create_structure_type(structure)
    }

    /// The parameters of an instantiated `signature`. A rest parameter of a tuple type is expanded.
    pub fn list_parameters(&mut self, signature: &Signature<'a>) -> Vec<TupleElement> {
        let (node, scope) = match signature {
            Signature::Declared(node, scope) => (node, *scope),
            Signature::Component(props) => return vec![TupleElement { value: *props, arity: Arity::Required }],
        };
        if let Some((class, _)) = signature.get_class().filter(|(class, _)| find_constructor(class).is_none()) {
            return self.run_nested(Vec::new(), |this| this.list_inherited_parameters(class, scope));
        }
        let mut parameters = Vec::new();
        for ParameterNode { annotation, arity, .. } in node.list_parameters() {
            let value = match annotation {
                Some(annotation) => self.defer_annotation(annotation, scope),
                None => {
                    let untyped = self.intern_type(TypeKind::Unresolved(UnresolvedReason::UntypedParameter, None));
                    self.store_type(untyped)
                }
            };
            match arity {
                Arity::Rest if let Some(elements) = self.spread_elements(value) => parameters.extend(elements),
                Arity::Rest => parameters.push(TupleElement { value: self.store_type(Type::UNRESOLVED), arity }),
                _ => parameters.push(TupleElement { value, arity }),
            }
        }
        parameters
    }

    fn list_inherited_parameters(&mut self, class: &'a ast::Class, scope: Scope<'a>) -> Vec<TupleElement> {
        let Some(base) = class.super_class.as_deref() else { return Vec::new() };
        let (constructor, arguments) = (
            self.evaluate_expr(base, scope, false),
            self.defer_type_arguments(class.super_type_params.as_deref(), scope),
        );
        match self.get_structure(constructor).construct_signatures.first() {
            Some(signature) => {
                let signature = self.instantiate_signature(signature, &arguments);
                self.list_parameters(&signature)
            }
            None => vec![TupleElement { value: self.store_type(Type::UNRESOLVED), arity: Arity::Rest }],
        }
    }

    /// The result of an instantiated `signature`.
    pub fn get_return_type(&mut self, signature: &Signature<'a>) -> Type {
        let Signature::Declared(node, scope) = signature else { return Type::ANY };
        if let Some(annotation) = node.get_return_annotation() {
            let result = self.defer_annotation(annotation, *scope);
            return self.force_type(result);
        }
        match (node, node.get_body()) {
            (SignatureNode::Class(class, None), _) => self.create_object(ObjectSource::Instance(*class, *scope)),
            (SignatureNode::Class(_, Some(symbol)), _) => {
                let parameters = node.get_type_parameters().into_iter().flat_map(|list| &list.params);
                let bindings =
                    parameters.filter_map(|parameter| self.lookup_type_parameter(*scope, &parameter.name.sym));
                let mut arguments: Vec<_> = bindings.map(|binding| binding.value).collect();
                // A merged interface can have the defaults that the class omits.
                let has_no_argument = |lazy: &mut LazyType| {
                    matches!(self.get_thunk(*lazy), &Thunk::Ready(r#type)
                    if matches!(self.get_kind(r#type), TypeKind::Parameter { constraint: None, default: None, .. }))
                };
                while arguments.pop_if(has_no_argument).is_some() {}
                self.instantiate_type(symbol, &arguments)
            }
            (_, Some(body)) => self.extension.infer_return_type(self, body, *scope).unwrap_or(Type::UNRESOLVED),
            (_, None) => Type::ANY,
        }
    }

    /// Instantiates `signature` with the type arguments that are inferred from `arguments`.
    pub(super) fn infer_signature(&mut self, signature: &Signature<'a>, arguments: &[LazyType]) -> Signature<'a> {
        let (mut inference, generic) = self.start_signature_inference(signature);
        if inference.is_empty() {
            return signature.clone();
        }
        let parameters = self.list_parameters(&generic);
        let arguments: Vec<_> = arguments.iter().map(|&value| TupleElement { value, arity: Arity::Required }).collect();
        self.infer_from_elements(&mut inference, &arguments, &parameters);
        self.finish_signature_inference(signature, &inference)
    }

    /// Returns `signature` with an inference variable for each type parameter.
    pub fn start_signature_inference(&mut self, signature: &Signature<'a>) -> (Inference<'a>, Signature<'a>) {
        let inference = Inference::new(self.list_type_parameters(signature).iter().collect());
        let generic = self.bind_signature(signature, &mut |this, _, parameter, _| {
            let variable = this.intern_type(TypeKind::Infer(ByAddress(parameter)));
            this.store_type(variable)
        });
        (inference, generic)
    }

    /// A type parameter with no candidate has its default. One whose candidates violate its constraint has that
    /// constraint.
    pub fn finish_signature_inference(
        &mut self,
        signature: &Signature<'a>,
        inference: &Inference<'a>,
    ) -> Signature<'a> {
        self.bind_signature(signature, &mut |this, index, parameter, scope| {
            let Some(inferred) = this.get_inferred_type(inference, index) else {
                return this.create_parameter(parameter, scope, true);
            };
            let unbound = this.create_parameter(parameter, scope, false);
            let constraint = this.force_type(unbound);
            if this.is_assignable(inferred, constraint).is_false() { unbound } else { this.store_type(inferred) }
        })
    }

    /// The result of the first of `signatures` that accepts the arguments of `call`. `None` if that is undecided.
    pub(super) fn resolve_call(&mut self, signatures: &[Signature<'a>], call: &Call<'a>) -> Option<Type> {
        for (index, signature) in signatures.iter().enumerate() {
            let signature = if call.type_arguments.is_empty() {
                let arguments = self.defer_inference_sources(signature, call);
                self.infer_signature(signature, &arguments)
            } else {
                self.instantiate_signature(signature, &call.type_arguments)
            };
            let is_last = index + 1 == signatures.len();
            match if is_last { Ternary::True } else { self.accepts_arguments(&signature, &call.arguments) } {
                Ternary::False => {}
                Ternary::Undecided => return None,
                // The result of a recipe is not described.
                Ternary::True => {
                    return matches!(signature, Signature::Declared(..)).then(|| self.get_return_type(&signature));
                }
            }
        }
        None
    }

    /// Literal types are widened, unless a type parameter is `const`, or has a constraint and the argument is a primitive.
    fn defer_inference_sources(&mut self, signature: &Signature<'a>, call: &Call<'a>) -> Vec<LazyType> {
        let parameters = self.list_type_parameters(signature);
        let is_const = |argument: &ast::Expr| {
            parameters
                .iter()
                .any(|parameter| parameter.is_const || (parameter.constraint.is_some() && argument.is_lit()))
        };
        call.argument_nodes.iter().map(|node| self.defer_expr(&node.expr, call.scope, is_const(&node.expr))).collect()
    }

    fn accepts_arguments(&mut self, signature: &Signature<'a>, arguments: &[LazyType]) -> Ternary {
        let parameters = self.list_parameters(signature);
        let required_count = parameters.iter().filter(|parameter| parameter.arity == Arity::Required).count();
        Ternary::from(arguments.len() >= required_count).and(|| {
            Ternary::all(arguments.iter().enumerate().map(|(index, argument)| {
                let Some(parameter) = self.get_element_type(&parameters, index) else { return Ternary::False };
                let argument = self.force_type(*argument);
                // An object or array literal has readonly types here, which its context could make mutable.
                let is_literal = matches!(
                    self.get_kind(argument),
                    TypeKind::Object(ObjectSource::Expr(..)) | TypeKind::Tuple { .. }
                );
                let accepts_objects =
                    self.list_union_members(parameter).iter().any(|member| !self.is_primitive(*member));
                let minimum = if is_literal && accepts_objects { Ternary::Undecided } else { Ternary::False };
                self.is_assignable(argument, parameter).max(minimum)
            }))
        })
    }

    /// The type at `index` of a tuple or a parameter list.
    pub fn get_element_type(&mut self, elements: &[TupleElement], index: usize) -> Option<Type> {
        let rest_index = elements.iter().position(|element| element.arity == Arity::Rest);
        let element = elements.get(rest_index.map_or(index, |rest_index| index.min(rest_index)))?;
        let value = self.force_type(element.value);
        Some(if element.arity == Arity::Optional { self.create_union(&[value, Type::UNDEFINED]) } else { value })
    }
}
