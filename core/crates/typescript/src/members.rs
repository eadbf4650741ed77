//! Reads the members that interfaces, type literals and classes declare.

use swc_atoms::Atom;
use swc_common::Spanned;
use swc_ecma_ast::{self as ast, ClassMember, TsTypeElement as Element};

use super::nodes::{get_parameter_type, unwrap_annotation};
use super::signatures::SignatureNode;
use super::{
    ByAddress, IndexSignature, LazyType, LiteralValue, Member, ObjectSource, Scope, Signature, Structure, Symbol,
    Thunk, Type, TypeEvaluator, TypeKind,
};

/// A property name, and whether it is a number literal.
pub(super) type PropertyKey = (Atom, bool);

/// Whether `declaration`, which is not a public member, gives an instance members that affect assignability.
fn has_unlisted_members(declaration: &ClassMember) -> bool {
    match declaration {
        ClassMember::Constructor(constructor) => {
            constructor.params.iter().any(ast::ParamOrTsParamProp::is_ts_param_prop)
        }
        ClassMember::ClassProp(ast::ClassProp { is_static, .. })
        | ClassMember::Method(ast::ClassMethod { is_static, .. }) => !is_static,
        other => other.is_private_prop() || other.is_private_method() || other.is_auto_accessor(),
    }
}

impl<'a> TypeEvaluator<'a> {
    /// An omitted annotation is `any`.
    fn defer_optional_annotation(&mut self, annotation: &'a Option<Box<ast::TsTypeAnn>>, scope: Scope<'a>) -> LazyType {
        match unwrap_annotation(annotation) {
            Some(node) => self.defer_annotation(node, scope),
            None => self.store_type(Type::ANY),
        }
    }

    /// A symbol is named by its source text in brackets. `None` if the key cannot be computed.
    fn evaluate_computed_key(&mut self, key: &'a ast::Expr, scope: Scope<'a>) -> Option<PropertyKey> {
        let key_type = self.evaluate_expr(key, scope, true);
        let text = scope.file().get_source_text(key);
        match self.get_literal_value(key_type) {
            Some(value) => Some((value.to_key(), matches!(value, LiteralValue::Number(_)))),
            None if key_type == Type::SYMBOL || text.starts_with("Symbol.") => {
                Some((format!("[{text}]").into(), false))
            }
            None => None,
        }
    }

    pub(super) fn evaluate_property_name(&mut self, key: &'a ast::PropName, scope: Scope<'a>) -> Option<PropertyKey> {
        match key {
            ast::PropName::Computed(computed) => self.evaluate_computed_key(&computed.expr, scope),
            ast::PropName::Str(text) => Some((text.value.to_atom_lossy().into_owned(), false)),
            ast::PropName::Num(number) => Some((LiteralValue::Number(number.value.to_bits()).to_key(), true)),
            _ => Some((scope.file().get_source_text(key).into(), false)),
        }
    }

    /// A repeated method is an overload. A member whose key is not known opens `structure`.
    pub(super) fn add_member(
        &mut self,
        structure: &mut Structure<'a>,
        key: Option<PropertyKey>,
        mut member: Member<'a>,
    ) {
        let Some((name, has_numeric_key)) = key else { return structure.add_unresolved(&["a computed key".into()]) };
        if member.is_method
            && let Some(existing) = structure.members.get(&name).filter(|existing| existing.is_method).copied()
        {
            let overloads = [existing.value, member.value].map(|method| self.force_type(method));
            let signatures = overloads.iter().flat_map(|method| match self.get_kind(*method) {
                TypeKind::Object(ObjectSource::Signatures(signatures)) => signatures.to_vec(),
                _ => Vec::new(),
            });
            let source = ObjectSource::Signatures(signatures.collect());
            let method = self.create_object(source);
            member = Member { value: self.store_type(method), ..existing };
        }
        structure.members.insert(name, Member { has_numeric_key, ..member });
    }

    pub(super) fn create_method(&mut self, node: SignatureNode<'a>, scope: Scope<'a>, is_optional: bool) -> Member<'a> {
        let function = self.create_function(Signature::Declared(node, scope));
        Member { is_method: true, ..Member::new(self.store_type(function), is_optional) }
    }

    fn add_index_signature(
        &mut self,
        index: &'a ast::TsIndexSignature,
        scope: Scope<'a>,
        structure: &mut Structure<'a>,
    ) {
        let keys = index
            .params
            .first()
            .and_then(get_parameter_type)
            .map_or(Type::STRING, |key| self.evaluate_annotation(key, scope));
        let value = self.defer_optional_annotation(&index.type_ann, scope);
        for &key in self.list_union_members(keys).iter() {
            match self.find_unresolved_reason(&[key]) {
                Some(reason) => structure.add_unresolved(&[reason]),
                None => structure.index_signatures.push(IndexSignature { key, value }),
            }
        }
    }

    pub(super) fn add_type_elements(
        &mut self,
        elements: &'a [Element],
        owner_name: &Atom,
        scope: Scope<'a>,
        structure: &mut Structure<'a>,
    ) {
        self.consume_fuel(elements.len() / 8);
        structure.members.reserve(elements.len());
        let owner = self.add_owner(owner_name, scope, elements.len());
        for element in elements {
            let (key, is_computed, member) = match element {
                Element::TsPropertySignature(property) => {
                    let value = self.defer_optional_annotation(&property.type_ann, scope);
                    (&property.key, property.computed, Member::new(value, property.optional))
                }
                Element::TsGetterSignature(getter) => (
                    &getter.key,
                    getter.computed,
                    Member::new(self.defer_optional_annotation(&getter.type_ann, scope), false),
                ),
                Element::TsMethodSignature(method) => (
                    &method.key,
                    method.computed,
                    self.create_method(SignatureNode::Method(ByAddress(method)), scope, method.optional),
                ),
                Element::TsCallSignatureDecl(call) => {
                    structure.call_signatures.push(Signature::Declared(SignatureNode::Call(ByAddress(call)), scope));
                    continue;
                }
                Element::TsConstructSignatureDecl(construct) => {
                    structure
                        .construct_signatures
                        .push(Signature::Declared(SignatureNode::Construct(ByAddress(construct)), scope));
                    continue;
                }
                Element::TsIndexSignature(index) => {
                    self.add_index_signature(index, scope, structure);
                    continue;
                }
                Element::TsSetterSignature(setter) => {
                    let name = setter.key.as_ident().map(|name| &name.sym);
                    if name.is_some_and(|name| structure.members.contains_key(name)) {
                        continue;
                    }
                    (&setter.key, setter.computed, Member::new(self.store_type(Type::UNRESOLVED), false))
                }
            };
            let key = match &**key {
                ast::Expr::Ident(name) if !is_computed => Some((name.sym.clone(), false)),
                key => self.evaluate_computed_key(key, scope),
            };
            self.add_member(structure, key, Member { owner, span: element.span(), ..member });
        }
    }

    /// Adds the public members of `class` that are static, or that are not.
    pub(super) fn add_class_members(
        &mut self,
        class: &'a ast::Class,
        is_static: bool,
        scope: Scope<'a>,
        structure: &mut Structure<'a>,
    ) {
        let owner = self.add_owner(&Atom::default(), scope, class.body.len());
        let is_public = |accessibility| matches!(accessibility, None | Some(ast::Accessibility::Public));
        for declaration in &class.body {
            let (key, member) = match declaration {
                ClassMember::ClassProp(property)
                    if property.is_static == is_static && is_public(property.accessibility) =>
                {
                    let value = match (&property.type_ann, &property.value) {
                        (None, Some(initializer)) => self.defer_expr(initializer, scope, false),
                        (annotation, _) => self.defer_optional_annotation(annotation, scope),
                    };
                    (&property.key, Member::new(value, property.is_optional))
                }
                ClassMember::Method(method) if method.is_static == is_static && is_public(method.accessibility) => {
                    let member = match (method.kind, unwrap_annotation(&method.function.return_type)) {
                        (ast::MethodKind::Method, _) => self.create_method(
                            SignatureNode::Function(ByAddress(&method.function)),
                            scope,
                            method.is_optional,
                        ),
                        (ast::MethodKind::Getter, Some(node)) => Member::new(self.defer_annotation(node, scope), false),
                        // The getter gives the property's type.
                        (ast::MethodKind::Setter, _)
                            if method.key.as_ident().is_some_and(|name| structure.members.contains_key(&name.sym)) =>
                        {
                            continue;
                        }
                        (ast::MethodKind::Getter, None) | (ast::MethodKind::Setter, _) => {
                            Member::new(self.defer_type(Thunk::Ready(Type::UNRESOLVED)), false)
                        }
                    };
                    (&method.key, member)
                }
                _ if !is_static && has_unlisted_members(declaration) => {
                    structure.add_unresolved(&["a class's other members".into()]);
                    continue;
                }
                ClassMember::TsIndexSignature(index) if index.is_static == is_static => {
                    self.add_index_signature(index, scope, structure);
                    continue;
                }
                _ => continue,
            };
            let key = self.evaluate_property_name(key, scope);
            self.add_member(structure, key, Member { owner, span: declaration.span(), ..member });
        }
    }

    /// Adds the construct signature and the static members of `class`, which `symbol` declares unless it is an expression.
    pub(super) fn add_class_statics(
        &mut self,
        class: &'a ast::Class,
        symbol: Option<Symbol<'a>>,
        scope: Scope<'a>,
        structure: &mut Structure<'a>,
    ) {
        self.add_class_members(class, true, scope, structure);
        structure.construct_signatures.push(Signature::Declared(SignatureNode::Class(ByAddress(class), symbol), scope));
        if let Some(base) = class.super_class.as_deref() {
            let base_constructor = self.evaluate_expr(base, scope, false);
            let base = self.get_structure(base_constructor);
            for (name, member) in &base.members {
                structure.members.entry(name.clone()).or_insert(*member);
            }
            structure.add_unresolved(&base.unresolved);
        }
    }
}
