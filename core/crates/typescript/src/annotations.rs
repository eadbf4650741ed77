//! Evaluates type annotations.

use storybook_interpreter::Import;
use swc_ecma_ast::{self as ast, TsKeywordTypeKind as Keyword, TsType};

use super::signatures::SignatureNode;
use super::{
    Arity, ByAddress, DeclarationSpace, ObjectSource, Scope, Signature, Symbol, TupleElement, Type, TypeEvaluator,
    TypeKind, split_entity_name,
};

fn get_keyword_type(keyword: Keyword) -> Type {
    match keyword {
        Keyword::TsStringKeyword => Type::STRING,
        Keyword::TsNumberKeyword => Type::NUMBER,
        Keyword::TsBigIntKeyword => Type::BIGINT,
        Keyword::TsSymbolKeyword => Type::SYMBOL,
        Keyword::TsBooleanKeyword => Type::BOOLEAN,
        Keyword::TsObjectKeyword => Type::NON_PRIMITIVE,
        Keyword::TsNullKeyword => Type::NULL,
        Keyword::TsUndefinedKeyword => Type::UNDEFINED,
        Keyword::TsVoidKeyword => Type::VOID,
        Keyword::TsNeverKeyword => Type::NEVER,
        Keyword::TsAnyKeyword => Type::ANY,
        Keyword::TsUnknownKeyword => Type::UNKNOWN,
        Keyword::TsIntrinsicKeyword => Type::UNRESOLVED,
    }
}

impl<'a> TypeEvaluator<'a> {
    pub(super) fn evaluate_annotation(&mut self, node: &'a TsType, scope: Scope<'a>) -> Type {
        let r#type = self.run_nested(Some(Type::TOO_COMPLEX), |this| this.try_evaluate_annotation(node, scope));
        r#type.unwrap_or_else(|| self.create_unresolved(scope.file().get_source_text(node)))
    }

    fn evaluate_annotations(&mut self, nodes: &'a [Box<TsType>], scope: Scope<'a>) -> Vec<Type> {
        nodes.iter().map(|node| self.evaluate_annotation(node, scope)).collect()
    }

    fn try_evaluate_annotation(&mut self, node: &'a TsType, scope: Scope<'a>) -> Option<Type> {
        use ast::TsFnOrConstructorType::{TsConstructorType, TsFnType};
        use ast::TsUnionOrIntersectionType::{TsIntersectionType, TsUnionType};
        Some(match node {
            TsType::TsKeywordType(keyword) => get_keyword_type(keyword.kind),
            TsType::TsLitType(literal) => self.evaluate_literal_type(&literal.lit, scope),
            TsType::TsParenthesizedType(ast::TsParenthesizedType { type_ann, .. })
            | TsType::TsOptionalType(ast::TsOptionalType { type_ann, .. })
            | TsType::TsRestType(ast::TsRestType { type_ann, .. }) => self.evaluate_annotation(type_ann, scope),
            TsType::TsUnionOrIntersectionType(TsUnionType(union)) => {
                let members = self.evaluate_annotations(&union.types, scope);
                self.create_union(&members)
            }
            TsType::TsUnionOrIntersectionType(TsIntersectionType(intersection)) => {
                let parts = self.evaluate_annotations(&intersection.types, scope);
                self.create_intersection(&parts)
            }
            TsType::TsTypeLit(literal) if literal.members.is_empty() => Type::EMPTY_OBJECT,
            TsType::TsTypeLit(literal) => self.create_object(ObjectSource::Literal(ByAddress(literal), scope)),
            TsType::TsArrayType(array) => {
                let item = self.defer_annotation(&array.elem_type, scope);
                self.create_array(item, false)
            }
            TsType::TsTupleType(tuple) => self.evaluate_tuple_type(tuple, scope),
            TsType::TsFnOrConstructorType(function) => {
                let signature_node = match function {
                    TsFnType(function) => SignatureNode::FunctionType(ByAddress(function)),
                    TsConstructorType(constructor) => SignatureNode::ConstructorType(ByAddress(constructor)),
                };
                self.create_function(Signature::Declared(signature_node, scope))
            }
            TsType::TsTypeRef(reference) => {
                let type_arguments = reference.type_params.as_deref();
                self.evaluate_type_reference(&split_entity_name(&reference.type_name), type_arguments, scope)?
            }
            TsType::TsImportType(import) => {
                let symbol = self.resolve_import_type(import, scope, DeclarationSpace::Type)?;
                let type_arguments = self.defer_type_arguments(import.type_args.as_deref(), scope);
                self.instantiate_type(&symbol, &type_arguments)
            }
            TsType::TsTypeQuery(query) => self.evaluate_type_query(query, scope)?,
            TsType::TsTypeOperator(operator) => self.evaluate_type_operator(operator, scope),
            TsType::TsIndexedAccessType(access) => {
                let [object, key] =
                    [&access.obj_type, &access.index_type].map(|node| self.evaluate_annotation(node, scope));
                self.evaluate_indexed_access(object, key)?
            }
            TsType::TsMappedType(mapped) => self.evaluate_mapped_type(mapped, scope),
            TsType::TsConditionalType(conditional) => self.evaluate_conditional_type(conditional, scope),
            TsType::TsInferType(infer) => {
                let binding = self.lookup_type_parameter(scope, &infer.type_param.name.sym)?;
                self.force_type(binding.value)
            }
            TsType::TsTypePredicate(predicate) if predicate.asserts => Type::VOID,
            TsType::TsTypePredicate(_) => Type::BOOLEAN,
            TsType::TsThisType(_) => return None,
        })
    }

    fn evaluate_literal_type(&mut self, literal: &'a ast::TsLit, scope: Scope<'a>) -> Type {
        match literal {
            ast::TsLit::Str(text) => self.create_string_literal(text.value.to_atom_lossy().into_owned()),
            ast::TsLit::Number(number) => self.create_number_literal(number.value),
            ast::TsLit::Bool(boolean) => self.create_literal(&boolean.value.into()),
            ast::TsLit::BigInt(_) => self.create_unresolved(scope.file().get_source_text(literal)),
            ast::TsLit::Tpl(template) => {
                let placeholders = self.evaluate_annotations(&template.types, scope);
                let get_text = |part: &ast::TplElement| {
                    part.cooked.as_ref().map_or_else(|| part.raw.clone(), |text| text.to_atom_lossy().into_owned())
                };
                self.create_template(&template.quasis.iter().map(get_text).collect::<Vec<_>>(), &placeholders)
            }
        }
    }

    fn evaluate_type_operator(&mut self, operator: &'a ast::TsTypeOperator, scope: Scope<'a>) -> Type {
        let operand = self.evaluate_annotation(&operator.type_ann, scope);
        match (operator.op, self.get_kind(operand)) {
            (ast::TsTypeOperatorOp::KeyOf, _) => self.evaluate_keyof(operand),
            (ast::TsTypeOperatorOp::ReadOnly, TypeKind::Tuple { elements, .. }) => {
                self.intern_type(TypeKind::Tuple { elements: elements.clone(), is_readonly: true })
            }
            _ => operand,
        }
    }

    fn evaluate_type_query(&mut self, query: &'a ast::TsTypeQuery, scope: Scope<'a>) -> Option<Type> {
        let value = match &query.expr_name {
            ast::TsTypeQueryExpr::TsEntityName(name) => self.evaluate_value_path(scope, &split_entity_name(name)),
            ast::TsTypeQueryExpr::Import(import) => {
                let symbol = self.resolve_import_type(import, scope, DeclarationSpace::Value)?;
                self.evaluate_value(&symbol)
            }
        };
        let type_arguments = self.defer_type_arguments(query.type_args.as_deref(), scope);
        Some(self.instantiate_function(value, &type_arguments))
    }

    fn evaluate_tuple_type(&mut self, tuple: &'a ast::TsTupleType, scope: Scope<'a>) -> Type {
        let mut elements = Vec::new();
        for element in &tuple.elem_types {
            let (node, arity) = match (&*element.ty, &element.label) {
                (TsType::TsRestType(rest), _) => (&rest.type_ann, Arity::Rest),
                (TsType::TsOptionalType(optional), _) => (&optional.type_ann, Arity::Optional),
                (_, Some(ast::Pat::Rest(_))) => (&element.ty, Arity::Rest),
                (_, Some(ast::Pat::Ident(label))) if label.optional => (&element.ty, Arity::Optional),
                _ => (&element.ty, Arity::Required),
            };
            let value = self.defer_annotation(node, scope);
            match arity {
                Arity::Rest => match self.spread_elements(value) {
                    Some(spread) => elements.extend(spread),
                    None => return self.create_unresolved(scope.file().get_source_text(tuple)),
                },
                _ => elements.push(TupleElement { value, arity }),
            }
        }
        self.intern_type(TypeKind::Tuple { elements: elements.into(), is_readonly: false })
    }

    /// The elements that `...array` adds to a tuple or a parameter list. An inference variable is a rest element that
    /// stands for the whole tuple.
    pub(super) fn spread_elements(&mut self, array: super::LazyType) -> Option<Vec<TupleElement>> {
        let array_type = self.force_type(array);
        let array_type = self.substitute_parameter(array_type);
        match self.get_kind(array_type).clone() {
            TypeKind::Tuple { elements, .. } => self.consume_fuel(elements.len() + 1).then(|| elements.to_vec()),
            TypeKind::Infer(_) => {
                let marker = self.intern_type(TypeKind::Global(super::inference::SPREAD_MARKER.into(), [array].into()));
                Some(vec![TupleElement { value: self.store_type(marker), arity: Arity::Rest }])
            }
            _ if matches!(array_type, Type::ANY | Type::NEVER) => {
                Some(vec![TupleElement { value: array, arity: Arity::Rest }])
            }
            _ => None,
        }
    }

    pub(super) fn resolve_import_type(
        &mut self,
        import: &ast::TsImportType,
        scope: Scope<'a>,
        space: DeclarationSpace,
    ) -> Option<Symbol<'a>> {
        let specifier = import.arg.value.to_atom_lossy().into_owned();
        let path = import.qualifier.as_ref().map(split_entity_name).unwrap_or_default();
        let get_space = |index: usize| match space {
            DeclarationSpace::Type if index + 1 < path.len() => DeclarationSpace::Namespace,
            _ => space,
        };
        let first = Import { specifier, name: path.first().map(|name| (*name).into()) };
        let root = self.resolve_import(scope.file(), &first, get_space(0))?;
        let mut remaining = path.iter().enumerate().skip(1);
        remaining.try_fold(root, |owner, (index, name)| self.resolve_qualified_name(&owner, name, get_space(index)))
    }

    pub(super) fn evaluate_type_reference(
        &mut self,
        path: &[&str],
        type_arguments: Option<&'a ast::TsTypeParamInstantiation>,
        scope: Scope<'a>,
    ) -> Option<Type> {
        let binding = self.list_bindings(scope).find(|binding| path == [binding.parameter.name.sym.as_str()]).copied();
        if let Some(binding) = binding {
            return Some(self.force_type(binding.value));
        }
        let Some(symbol) = self.resolve_path(scope, path, DeclarationSpace::Type) else {
            // An enum member used as a type, such as `Size.Small`.
            let member = self.evaluate_value_path(scope, path);
            return self.get_literal_value(member).map(|_| member);
        };
        let type_arguments = self.defer_type_arguments(type_arguments, scope);
        Some(self.instantiate_type(&symbol, &type_arguments))
    }
}
