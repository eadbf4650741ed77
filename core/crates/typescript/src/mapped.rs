//! Evaluates mapped types and `Omit`.

use std::rc::Rc;

use swc_atoms::Atom;
use swc_ecma_ast::{self as ast, TruePlusMinus};

use super::lazy::get_plain_name;
use super::nodes::get_keyof_operand;
use super::{
    Arity, ByAddress, IndexSignature, LazyType, LiteralValue, Member, ObjectSource, Scope, Structure, Ternary, Thunk,
    TupleElement, Type, TypeEvaluator, TypeKind,
};

/// One key that a mapped type iterates over, with the member that gives its modifiers.
struct MappedKey<'a> {
    key: Type,
    source: Option<Member<'a>>,
    is_uncertain: bool,
}

fn apply_optional_modifier(modifier: Option<TruePlusMinus>, is_optional: bool) -> bool {
    modifier.map_or(is_optional, |modifier| modifier != TruePlusMinus::Minus)
}

impl<'a> TypeEvaluator<'a> {
    /// A mapped type over `keyof T`, where `T` is a type parameter, distributes over unions and preserves primitives and
    /// arrays.
    pub(super) fn evaluate_mapped_type(&mut self, mapped: &'a ast::TsMappedType, scope: Scope<'a>) -> Type {
        let operand_name = mapped.type_param.constraint.as_deref().and_then(get_keyof_operand).and_then(get_plain_name);
        let Some(binding) = operand_name.and_then(|name| self.lookup_type_parameter(scope, name)) else {
            return self.create_object(ObjectSource::Mapped(ByAddress(mapped), scope));
        };
        let operand = self.force_type(binding.value);
        let substitute = self.substitute_parameter(operand);
        let substitute = self.reduce_union(substitute);
        self.map_union(substitute, &mut |this, member| {
            let scope = if member == substitute { scope } else { this.bind_type(scope, binding.parameter.0, member) };
            match this.get_kind(member).clone() {
                _ if this.is_primitive(member) => member,
                TypeKind::Tuple { elements, is_readonly } if mapped.name_type.is_none() => {
                    let is_readonly = apply_optional_modifier(mapped.readonly, is_readonly);
                    let elements = this.map_tuple_elements(mapped, &elements, scope);
                    this.intern_type(TypeKind::Tuple { elements, is_readonly })
                }
                _ => this.create_object(ObjectSource::Mapped(ByAddress(mapped), scope)),
            }
        })
    }

    fn map_tuple_elements(
        &mut self,
        mapped: &'a ast::TsMappedType,
        elements: &[TupleElement],
        scope: Scope<'a>,
    ) -> Rc<[TupleElement]> {
        let map_element = |(index, element): (usize, &TupleElement)| {
            let (key, arity) = match apply_optional_modifier(mapped.optional, element.arity == Arity::Optional) {
                _ if element.arity == Arity::Rest => (Type::NUMBER, Arity::Rest),
                is_optional => (
                    self.create_string_literal(index.to_string()),
                    if is_optional { Arity::Optional } else { Arity::Required },
                ),
            };
            let value = self.defer_type(Thunk::MappedMember(ByAddress(mapped), scope, key));
            let is_made_required = element.arity == Arity::Optional && arity == Arity::Required;
            TupleElement { value: if is_made_required { self.defer_type(Thunk::Defined(value)) } else { value }, arity }
        };
        elements.iter().enumerate().map(map_element).collect()
    }

    /// The template of `mapped` with its type parameter bound to `key`.
    pub(super) fn defer_mapped_template(
        &mut self,
        mapped: &'a ast::TsMappedType,
        scope: Scope<'a>,
        key: Type,
    ) -> LazyType {
        let scope = self.bind_type(scope, &mapped.type_param, key);
        match &mapped.type_ann {
            Some(template) => self.defer_annotation(template, scope),
            None => self.store_type(Type::ANY),
        }
    }

    /// `T` in `[K in keyof T]`, or in `[K in Keys]` where `Keys extends keyof T`.
    pub(super) fn find_modifiers_type(&mut self, constraint: &'a ast::TsType, scope: Scope<'a>) -> Option<Type> {
        let operand = get_keyof_operand(constraint).or_else(|| {
            let binding = self.lookup_type_parameter(scope, get_plain_name(constraint)?)?;
            get_keyof_operand(binding.parameter.0.constraint.as_deref()?)
        })?;
        Some(self.evaluate_annotation(operand, scope))
    }

    fn list_mapped_keys(
        &mut self,
        constraint: &'a ast::TsType,
        scope: Scope<'a>,
        structure: &mut Structure<'a>,
    ) -> Vec<MappedKey<'a>> {
        let modifiers_type = self.find_modifiers_type(constraint, scope);
        let source = self.get_structure(modifiers_type.unwrap_or(Type::EMPTY_OBJECT));
        let mut keys = Vec::new();
        if get_keyof_operand(constraint).is_some() {
            for (name, member) in &source.members {
                keys.push(MappedKey {
                    key: self.create_member_key(name, member),
                    source: Some(*member),
                    is_uncertain: member.is_uncertain,
                });
            }
            keys.extend(source.index_signatures.iter().map(|index| MappedKey {
                key: index.key,
                source: None,
                is_uncertain: false,
            }));
            structure.add_unresolved(&source.unresolved);
            return keys;
        }
        let key_type = self.evaluate_annotation(constraint, scope);
        let key_type = self.substitute_parameter(key_type);
        let key_type = self.reduce_union(key_type);
        for (key, is_uncertain) in self.list_possible_keys(key_type, structure) {
            let member = self.get_property_key(key).and_then(|name| source.members.get(&name).copied());
            // An unresolved base of the source decides whether a member that it declares is optional.
            let is_inherited = member.is_none() && !source.unresolved.is_empty();
            let member = member.or(is_inherited.then(|| Member::new(self.store_type(Type::UNRESOLVED), true)));
            keys.push(MappedKey { key, source: member, is_uncertain });
        }
        keys
    }

    /// The members of `keys`, each with whether it only comes from a hint. An unresolved member opens `structure`.
    fn list_possible_keys(&mut self, keys: Type, structure: &mut Structure<'a>) -> Vec<(Type, bool)> {
        let mut possible_keys = Vec::new();
        for &key in self.list_union_members(keys).iter() {
            match self.get_kind(key).clone() {
                TypeKind::Unresolved(reason, hint) => {
                    structure.add_unresolved(&[reason]);
                    let hinted = self
                        .run_nested(Vec::new(), |this| this.list_possible_keys(hint.unwrap_or(Type::NEVER), structure));
                    possible_keys.extend(hinted.into_iter().map(|(key, _)| (key, true)));
                }
                TypeKind::Infer(_) => structure.add_unresolved(&["".into()]),
                _ => possible_keys.push((key, false)),
            }
        }
        possible_keys
    }

    pub(super) fn resolve_mapped_type(
        &mut self,
        mapped: &'a ast::TsMappedType,
        name: &Atom,
        scope: Scope<'a>,
    ) -> Structure<'a> {
        let mut structure = Structure::default();
        let Some(constraint) = mapped.type_param.constraint.as_deref() else { return structure };
        let keys = self.list_mapped_keys(constraint, scope, &mut structure);
        self.consume_fuel(keys.len() / 4);
        structure.members.reserve(keys.len());
        let owner = self.add_owner(name, scope, keys.len());
        for MappedKey { key, source, is_uncertain } in keys {
            let was_optional = source.is_some_and(|source| source.is_optional);
            let is_optional = apply_optional_modifier(mapped.optional, was_optional);
            let mut value = self.defer_type(Thunk::MappedMember(ByAddress(mapped), scope, key));
            if was_optional && !is_optional {
                value = self.defer_type(Thunk::Defined(value));
            }
            let declaration = source.unwrap_or(Member { owner, ..Member::new(value, false) });
            let member = Member { value, is_optional, is_uncertain: false, is_method: false, ..declaration };
            let Some(name_node) = &mapped.name_type else {
                self.add_mapped_member(&mut structure, key, member, is_uncertain);
                continue;
            };
            let name_scope = self.bind_type(scope, &mapped.type_param, key);
            let names = self.evaluate_annotation(name_node, name_scope);
            for (name, is_name_uncertain) in self.list_possible_keys(names, &mut structure) {
                self.add_mapped_member(&mut structure, name, member, is_uncertain || is_name_uncertain);
            }
        }
        structure
    }

    fn add_mapped_member(&mut self, structure: &mut Structure<'a>, key: Type, member: Member<'a>, is_uncertain: bool) {
        let Some(literal) = self.get_literal_value(key).cloned() else {
            let key = if key == Type::ANY { Type::STRING } else { key };
            if !is_uncertain && self.is_primitive(key) {
                structure.index_signatures.push(IndexSignature { key, value: member.value });
            }
            return;
        };
        let mut member = Member { has_numeric_key: matches!(literal, LiteralValue::Number(_)), ..member };
        if is_uncertain {
            member = self.make_uncertain(member);
        }
        match structure.members.get_mut(&literal.to_key()) {
            Some(existing) if is_uncertain && !existing.is_uncertain => {}
            Some(existing) if is_uncertain == existing.is_uncertain => {
                existing.value = self.defer_type(Thunk::Union([existing.value, member.value].into()));
            }
            _ => drop(structure.members.insert(literal.to_key(), member)),
        }
    }

    /// `Pick<source, Exclude<keyof source, keys>>`, without evaluating a conditional type for each key.
    pub(super) fn resolve_omit(&mut self, source: LazyType, keys: LazyType) -> Structure<'a> {
        let [source, keys] = [source, keys].map(|lazy| self.force_type(lazy));
        let (source, keys) = (self.get_structure(source), self.substitute_parameter(keys));
        let mut structure = Structure { unresolved: source.unresolved.clone(), ..Structure::default() };
        let retained_indexes =
            source.index_signatures.iter().filter(|index| !self.is_assignable(index.key, keys).is_true());
        structure.index_signatures = retained_indexes.copied().collect();
        // `keyof` a type with a string index signature has no literal keys, so the compiler drops the named members.
        // They stay here as uncertain members, because they document the type.
        let has_string_index = source.index_signatures.iter().any(|index| index.key == Type::STRING);
        let pattern_keys = self.filter_union(keys, &mut |this, key| this.get_literal_value(key).is_none());
        structure.add_unresolved(&Vec::from_iter(self.find_unresolved_reason(&[pattern_keys])));
        self.consume_fuel(source.members.len() / 8);
        structure.members.reserve(source.members.len());
        for (name, member) in &source.members {
            let key = self.create_member_key(name, member);
            let is_omitted =
                if self.has_union_member(keys, key) { Ternary::True } else { self.is_assignable(key, pattern_keys) };
            let member = match is_omitted {
                Ternary::True => continue,
                Ternary::False if !has_string_index => *member,
                _ => self.make_uncertain(*member),
            };
            structure.members.insert(name.clone(), member);
        }
        structure
    }
}
