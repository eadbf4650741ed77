//! The members and signatures of a type, resolved on first use.

use std::rc::Rc;

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;
use swc_atoms::Atom;
use swc_common::Span;

use super::globals::{ARRAY_MEMBERS, NUMBER_MEMBERS, STRING_MEMBERS};
use super::{
    Arity, LazyType, ObjectSource, Scope, Signature, Thunk, TupleElement, Type, TypeEvaluator, TypeKind,
    UnresolvedReason,
};

/// A declaration with more members than this is generic, such as style props, and rarely has the best documentation.
const MAX_SPECIFIC_MEMBERS: usize = 100;

#[derive(Clone, Default)]
pub struct Structure<'a> {
    pub members: IndexMap<Atom, Member<'a>, FxBuildHasher>,
    pub call_signatures: Vec<Signature<'a>>,
    pub construct_signatures: Vec<Signature<'a>>,
    pub index_signatures: Vec<IndexSignature>,
    /// The base types whose members are missing.
    pub unresolved: Vec<UnresolvedReason>,
}

#[derive(Clone, Copy)]
pub struct IndexSignature {
    pub key: Type,
    pub value: LazyType,
}

/// The interface, class, type literal or object literal that declares a member.
#[derive(Clone)]
pub struct Owner<'a> {
    /// Empty if the declaration has no name.
    pub name: Atom,
    pub scope: Scope<'a>,
    pub member_count: usize,
}

#[derive(Clone, Copy)]
pub struct Member<'a> {
    /// Does not include the `undefined` of an optional member.
    pub value: LazyType,
    pub is_optional: bool,
    /// The member may be absent, because an undecided type declares it.
    pub is_uncertain: bool,
    pub is_method: bool,
    /// The key is a number literal, not a string.
    pub has_numeric_key: bool,
    /// The index of the member's [`Owner`].
    pub owner: Option<u32>,
    /// The position of the declaration in the owner's file.
    pub span: Span,
    /// The source text of the member's default value, such as the default variant of a recipe.
    pub default: Option<&'a str>,
}

impl Member<'_> {
    pub fn new(value: LazyType, is_optional: bool) -> Self {
        let (is_uncertain, is_method, has_numeric_key, owner, span, default) = Default::default();
        Self { value, is_optional, is_uncertain, is_method, has_numeric_key, owner, span, default }
    }
}

impl Structure<'_> {
    pub fn from_unresolved(reason: UnresolvedReason) -> Self {
        Self { unresolved: vec![reason], ..Self::default() }
    }

    pub fn has_signatures(&self) -> bool {
        !self.call_signatures.is_empty() || !self.construct_signatures.is_empty()
    }

    /// Whether the type is `{}`.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
            && !self.has_signatures()
            && self.index_signatures.is_empty()
            && self.unresolved.is_empty()
    }

    pub fn add_unresolved(&mut self, reasons: &[UnresolvedReason]) {
        for reason in reasons {
            if !self.unresolved.contains(reason) {
                self.unresolved.push(reason.clone());
            }
        }
    }

    /// Adds the signatures, the index signatures and the unresolved bases of `other`.
    pub fn merge_unnamed_members(&mut self, other: &Self) {
        for (own, others) in [
            (&mut self.call_signatures, &other.call_signatures),
            (&mut self.construct_signatures, &other.construct_signatures),
        ] {
            let additional: Vec<_> = others.iter().filter(|signature| !own.contains(signature)).cloned().collect();
            own.extend(additional);
        }
        for index in &other.index_signatures {
            if self.index_signatures.iter().all(|own| own.key != index.key) {
                self.index_signatures.push(*index);
            }
        }
        self.add_unresolved(&other.unresolved);
    }
}

impl<'a> TypeEvaluator<'a> {
    /// The members that every value of `r#type` has. For a union, those are the members common to all branches.
    pub fn get_structure(&mut self, r#type: Type) -> Rc<Structure<'a>> {
        match self.caches.structures.get(&r#type) {
            Some(Some(structure)) => return structure.clone(),
            Some(None) => return Rc::new(Structure::from_unresolved("a circular type".into())),
            None => drop(self.caches.structures.insert(r#type, None)),
        }
        let structure = match self.run_nested(None, |this| Some(this.resolve_structure(r#type))) {
            Some(structure) => structure,
            None => Rc::new(Structure {
                unresolved: Vec::from_iter(self.find_unresolved_reason(&[Type::TOO_COMPLEX])),
                ..Structure::default()
            }),
        };
        self.caches.structures.insert(r#type, Some(structure.clone()));
        structure
    }

    pub fn create_structure_type(&mut self, structure: Structure<'a>) -> Type {
        self.synthetic_structures.push(Rc::new(structure));
        self.create_object(ObjectSource::Synthetic(self.synthetic_structures.len() - 1))
    }

    pub fn get_owner(&self, member: &Member<'a>) -> Option<&Owner<'a>> {
        self.owners.get(member.owner? as usize)
    }

    pub(super) fn add_owner(&mut self, name: &Atom, scope: Scope<'a>, member_count: usize) -> Option<u32> {
        self.owners.push(Owner { name: name.clone(), scope, member_count });
        Some(self.owners.len() as u32 - 1)
    }

    pub fn is_framework_member(&self, member: &Member<'a>) -> bool {
        self.get_owner(member).is_some_and(|owner| self.extension.is_framework_file(owner.scope.file()))
    }

    /// The content of the doc comment of `member`.
    pub fn get_member_comment(&self, member: &Member<'a>) -> &'a str {
        self.get_owner(member).map_or("", |owner| owner.scope.file().get_leading_doc_comment(member.span))
    }

    fn resolve_structure(&mut self, r#type: Type) -> Rc<Structure<'a>> {
        Rc::new(match self.get_kind(r#type).clone() {
            TypeKind::Object(ObjectSource::Synthetic(index)) => return self.synthetic_structures[index].clone(),
            TypeKind::Object(source) => self.resolve_object(r#type, source),
            TypeKind::Intersection(parts) => self.resolve_intersection(&parts),
            TypeKind::Union(_) => {
                let mut structure = self.merge_union_branches(r#type, false);
                structure.members.retain(|_, member| !member.is_uncertain || !structure.unresolved.is_empty());
                structure
            }
            TypeKind::Unresolved(reason, hint) => {
                let mut structure = hint.map(|hint| self.merge_union_branches(hint, true)).unwrap_or_default();
                structure.add_unresolved(&[reason]);
                Structure { index_signatures: Vec::new(), ..structure }
            }
            TypeKind::Tuple { elements, .. } => self.resolve_tuple(&elements),
            TypeKind::Global(name, _) => Structure::from_unresolved(name.as_str().into()),
            TypeKind::Infer(parameter) => Structure::from_unresolved(parameter.name.sym.as_str().into()),
            TypeKind::Parameter { .. } => {
                let substitute = self.substitute_parameter(r#type);
                return self.get_structure(substitute);
            }
            TypeKind::Literal(value, _) if !matches!(r#type, Type::TRUE | Type::FALSE) => {
                return self.get_structure(value.get_primitive_type());
            }
            TypeKind::Template(..) => return self.get_structure(Type::STRING),
            _ if r#type == Type::STRING => {
                self.create_built_in_structure(STRING_MEMBERS, Some((Type::NUMBER, Type::STRING)))
            }
            _ if r#type == Type::NUMBER => self.create_built_in_structure(NUMBER_MEMBERS, None),
            _ if r#type == Type::ANY => {
                let index = IndexSignature { key: Type::STRING, value: self.store_type(Type::ANY) };
                Structure { index_signatures: vec![index], ..Structure::default() }
            }
            _ => Structure::default(),
        })
    }

    fn resolve_object(&mut self, r#type: Type, source: ObjectSource<'a>) -> Structure<'a> {
        let mut structure = Structure::default();
        match source {
            ObjectSource::Empty | ObjectSource::Synthetic(_) => {}
            ObjectSource::Reference(symbol, arguments) => return self.resolve_reference(&symbol, &arguments),
            ObjectSource::Literal(literal, scope) => {
                let name = self.get_alias_name(r#type);
                self.add_type_elements(&literal.0.members, &name, scope, &mut structure);
            }
            ObjectSource::Mapped(mapped, scope) => {
                return self.resolve_mapped_type(mapped.0, &self.get_alias_name(r#type), scope);
            }
            ObjectSource::Omit(source, keys) => return self.resolve_omit(source, keys),
            ObjectSource::Signatures(signatures) => {
                (structure.construct_signatures, structure.call_signatures) =
                    signatures.iter().cloned().partition(Signature::is_constructor);
            }
            ObjectSource::Value(symbol) => return self.resolve_value(&symbol),
            ObjectSource::Expr(object, scope, is_const) => {
                return self.resolve_object_literal(object.0, scope, is_const);
            }
            ObjectSource::Constructor(class, scope) => self.add_class_statics(class.0, None, scope, &mut structure),
            ObjectSource::Instance(class, scope) => {
                self.add_class_members(class.0, false, scope, &mut structure);
                if let Some(base_type) = self.evaluate_base_instance(class.0, scope) {
                    self.inherit_members(&mut structure, base_type);
                }
            }
        }
        structure
    }

    fn get_alias_name(&self, r#type: Type) -> Atom {
        self.aliases.get(&r#type).and_then(|(symbol, _)| symbol.name()).unwrap_or_default().into()
    }

    /// The members of a built-in type are known by name only. `sequence` is the type of `length` and of an item.
    fn create_built_in_structure(&mut self, method_names: &str, sequence: Option<(Type, Type)>) -> Structure<'a> {
        let method = self.create_global("Function");
        let method = self.store_type(method);
        let method = Member::new(self.defer_type(Thunk::Uncertain(method)), false);
        let members = method_names.split_whitespace().map(|name| (name.into(), method)).collect();
        let mut structure = Structure { members, ..Structure::default() };
        if let Some((length, item)) = sequence {
            structure.members.insert("length".into(), Member::new(self.store_type(length), false));
            structure.members.insert("[Symbol.iterator]".into(), method);
            structure.index_signatures.push(IndexSignature { key: Type::NUMBER, value: self.store_type(item) });
        }
        structure
    }

    fn resolve_tuple(&mut self, elements: &[TupleElement]) -> Structure<'a> {
        let required_count = elements.iter().filter(|element| element.arity == Arity::Required).count();
        let length = if elements.iter().any(|element| element.arity == Arity::Rest) {
            Type::NUMBER
        } else {
            let lengths: Vec<_> =
                (required_count..=elements.len()).map(|length| self.create_number_literal(length as f64)).collect();
            self.create_union(&lengths)
        };
        let mut structure = self.create_built_in_structure(ARRAY_MEMBERS, Some((length, Type::NEVER)));
        structure.index_signatures = vec![IndexSignature { key: Type::NUMBER, value: self.defer_item_type(elements) }];
        for (index, element) in elements.iter().take_while(|element| element.arity != Arity::Rest).enumerate() {
            structure
                .members
                .insert(index.to_string().into(), Member::new(element.value, element.arity == Arity::Optional));
        }
        structure
    }

    pub fn defer_item_type(&mut self, elements: &[TupleElement]) -> LazyType {
        if let [only] = elements
            && only.arity != Arity::Optional
        {
            return only.value;
        }
        let has_optional = elements.iter().any(|element| element.arity == Arity::Optional);
        let undefined = has_optional.then(|| self.store_type(Type::UNDEFINED));
        self.defer_type(Thunk::Union(elements.iter().map(|element| element.value).chain(undefined).collect()))
    }

    fn resolve_intersection(&mut self, parts: &[Type]) -> Structure<'a> {
        let mut structure = Structure::default();
        for part in parts {
            let part = self.get_structure(*part);
            self.consume_fuel(part.members.len() / 8);
            structure.members.reserve(part.members.len());
            for (name, member) in &part.members {
                match structure.members.entry(name.clone()) {
                    Entry::Vacant(entry) => drop(entry.insert(*member)),
                    Entry::Occupied(mut entry) => drop(entry.insert(self.intersect_member_pair(*entry.get(), *member))),
                }
            }
            structure.merge_unnamed_members(&part);
        }
        structure
    }

    fn intersect_member_pair(&mut self, left: Member<'a>, right: Member<'a>) -> Member<'a> {
        match (left.is_uncertain, right.is_uncertain) {
            (false, true) => return left,
            (true, false) => return right,
            _ => {}
        }
        let (preferred, other) = self.order_by_documentation(left, right);
        // A fallback declaration may have an attribute that the real one does not.
        let is_fallback =
            |member| self.get_owner(member).is_some_and(|owner| self.extension.is_fallback_file(owner.scope.file()));
        if is_fallback(&other) {
            return preferred;
        }
        let value = if left.value == right.value {
            left.value
        } else {
            self.defer_type(Thunk::Intersection([preferred.value, other.value]))
        };
        Member {
            value,
            is_optional: left.is_optional && right.is_optional,
            default: preferred.default.or(other.default),
            ..preferred
        }
    }

    /// Puts first the member whose declaration is the most specific to the component.
    fn order_by_documentation(&self, left: Member<'a>, right: Member<'a>) -> (Member<'a>, Member<'a>) {
        let rank = |member: &Member<'a>| match self.get_owner(member) {
            _ if self.is_framework_member(member) => 0,
            Some(owner) if owner.member_count > MAX_SPECIFIC_MEMBERS => 1,
            Some(owner) if owner.scope.file.is_installed() => 2,
            _ => 3,
        };
        let is_same_declaration = left.span == right.span;
        let prefers_right = match rank(&left).cmp(&rank(&right)) {
            std::cmp::Ordering::Equal => !is_same_declaration && !self.get_member_comment(&right).is_empty(),
            ordering => ordering.is_lt(),
        };
        if prefers_right { (right, left) } else { (left, right) }
    }

    /// Merges the members of all branches of `union`. A member that some branch lacks is optional and uncertain, and
    /// with `opens_uncertain_types`, its type is only a hint.
    pub fn merge_union_branches(&mut self, union: Type, opens_uncertain_types: bool) -> Structure<'a> {
        let branches: Vec<_> =
            self.list_union_members(union).iter().map(|branch| self.get_structure(*branch)).collect();
        let mut structure = Structure::default();
        let mut occurrences = IndexMap::<&Atom, (Member<'a>, Vec<LazyType>, usize), FxBuildHasher>::default();
        for branch in &branches {
            if !self.consume_fuel(branch.members.len() / 8 + 1) {
                structure.unresolved.extend(self.find_unresolved_reason(&[Type::TOO_COMPLEX]));
                break;
            }
            for (name, member) in &branch.members {
                let (merged, values, count) = occurrences.entry(name).or_insert((*member, Vec::new(), 0));
                let is_optional = merged.is_optional || member.is_optional;
                if !values.contains(&member.value) {
                    values.push(member.value);
                    *merged = self.order_by_documentation(*member, *merged).0;
                }
                merged.is_optional = is_optional;
                *count += usize::from(!member.is_uncertain);
            }
            structure.add_unresolved(&branch.unresolved);
        }
        for (name, (member, mut values, count)) in occurrences {
            // A branch can also have the member through an index signature.
            let key = (count < branches.len()).then(|| self.create_string_literal(name.clone()));
            let indexed: Vec<_> = branches
                .iter()
                .filter(|branch| !branch.members.contains_key(name))
                .filter_map(|branch| Some(self.find_index_signature(branch, key?)?.value))
                .collect();
            let is_uncertain = count + indexed.len() < branches.len();
            values.extend(indexed);
            let value = if let [only] = values[..] { only } else { self.defer_type(Thunk::Union(values.into())) };
            let member =
                Member { value, is_uncertain, is_optional: member.is_optional || count < branches.len(), ..member };
            let member = if is_uncertain && opens_uncertain_types { self.make_uncertain(member) } else { member };
            structure.members.insert(name.clone(), member);
        }
        self.add_common_index_signatures(&branches, &mut structure);
        structure
    }

    fn add_common_index_signatures(&mut self, branches: &[Rc<Structure<'a>>], structure: &mut Structure<'a>) {
        for &IndexSignature { key, .. } in branches.iter().take(1).flat_map(|first| &first.index_signatures) {
            let values: Option<Rc<[_]>> =
                branches.iter().map(|branch| Some(self.find_index_signature(branch, key)?.value)).collect();
            if let Some(values) = values {
                structure.index_signatures.push(IndexSignature { key, value: self.defer_type(Thunk::Union(values)) });
            }
        }
    }

    pub fn make_uncertain(&mut self, member: Member<'a>) -> Member<'a> {
        Member {
            value: self.defer_type(Thunk::Uncertain(member.value)),
            is_optional: true,
            is_uncertain: true,
            ..member
        }
    }

    /// The index signature of `structure` that applies to `key`.
    pub fn find_index_signature(&mut self, structure: &Structure<'a>, key: Type) -> Option<IndexSignature> {
        let is_number = |this: &mut Self| {
            this.is_assignable(key, Type::NUMBER).is_true()
                || this
                    .get_property_key(key)
                    .is_some_and(|name| name.parse::<f64>().is_ok_and(|number| number.to_string() == *name))
        };
        let specific = structure.index_signatures.iter().filter(|index| index.key != Type::STRING).find(|index| {
            self.is_assignable(key, index.key).is_true() || (index.key == Type::NUMBER && is_number(self))
        });
        let general =
            || structure.index_signatures.iter().find(|index| index.key == Type::STRING && key != Type::SYMBOL);
        specific.or_else(general).copied()
    }
}
