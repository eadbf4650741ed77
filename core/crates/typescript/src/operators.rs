//! Evaluates `keyof` and indexed access types.

use swc_atoms::Atom;

use super::{LazyType, Member, Thunk, Type, TypeEvaluator, TypeKind};

impl<'a> TypeEvaluator<'a> {
    pub(super) fn create_member_key(&mut self, name: &Atom, member: &Member<'a>) -> Type {
        match member.has_numeric_key.then(|| name.parse().ok()).flatten() {
            Some(number) => self.create_number_literal(number),
            None => self.create_string_literal(name.clone()),
        }
    }

    pub fn evaluate_keyof(&mut self, operand: Type) -> Type {
        if let Some(keys) = self.caches.keys.get(&operand) {
            return *keys;
        }
        let object = self.substitute_parameter(operand);
        let has_no_own_keys = matches!(object, Type::UNKNOWN | Type::NON_PRIMITIVE) || self.is_primitive(object);
        // The type argument that a user passes has other keys.
        if has_no_own_keys && let TypeKind::Parameter { name, .. } = self.get_kind(operand) {
            return self.create_unresolved(&format!("keyof {name}"));
        }
        let object = self.reduce_union(object);
        if matches!(object, Type::ANY | Type::NEVER) {
            return self.create_union(&[Type::STRING, Type::NUMBER, Type::SYMBOL]);
        }
        let structure = self.get_structure(object);
        self.consume_fuel(structure.members.len() / 8);
        let (mut keys, mut uncertain_keys) = (Vec::new(), Vec::new());
        for index in &structure.index_signatures {
            keys.extend(std::iter::once(index.key).chain((index.key == Type::STRING).then_some(Type::NUMBER)));
        }
        if !keys.contains(&Type::STRING) {
            for (name, member) in &structure.members {
                let key =
                    if name.starts_with("[Symbol.") { Type::SYMBOL } else { self.create_member_key(name, member) };
                if member.is_uncertain { uncertain_keys.push(key) } else { keys.push(key) }
            }
            if let Some(reason) = structure.unresolved.first() {
                let hint = (!uncertain_keys.is_empty()).then(|| self.create_union(&uncertain_keys));
                keys.push(self.intern_type(TypeKind::Unresolved(reason.clone(), hint)));
            }
        }
        let keys = self.create_union(&keys);
        // The structure of a circular type is incomplete while it is being resolved.
        if structure.unresolved.is_empty() {
            self.caches.keys.insert(operand, keys);
        }
        keys
    }

    /// The type of reading `member`, which includes `undefined` if the member is optional.
    pub fn get_member_type(&mut self, member: &Member<'a>) -> Type {
        let value = self.force_type(member.value);
        if member.is_optional { self.create_union(&[value, Type::UNDEFINED]) } else { value }
    }

    /// `object[name]`, without the `undefined` of an optional member. `None` if `object` has no such member.
    pub fn find_member_value(&mut self, object: Type, name: &str) -> Option<LazyType> {
        Some(self.get_structure(object).members.get(&Atom::from(name))?.value)
    }

    /// `object[keys]`. `None` if a key is not known to be a key of `object`.
    pub fn evaluate_indexed_access(&mut self, object: Type, keys: Type) -> Option<Type> {
        let (object, keys) = (self.substitute_parameter(object), self.substitute_parameter(keys));
        if matches!(object, Type::ANY | Type::NEVER) && keys != Type::NEVER {
            return Some(object);
        }
        let mut values = Vec::new();
        for &key in self.list_union_members(keys).iter() {
            for &branch in self.list_union_members(object).iter() {
                values.push(self.access_member(branch, key));
            }
        }
        if !values.is_empty() && values.iter().all(Option::is_none) {
            return None;
        }
        let values: Vec<_> = values.into_iter().map(|value| value.unwrap_or(Type::UNRESOLVED)).collect();
        Some(self.create_union(&values))
    }

    fn access_member(&mut self, object: Type, key: Type) -> Option<Type> {
        if !self.consume_fuel(1) {
            return Some(Type::TOO_COMPLEX);
        }
        if let TypeKind::Unresolved(_, hint) = *self.get_kind(key) {
            let hint = self.run_nested(None, |this| this.evaluate_indexed_access(object, hint?))?;
            let hint = self.store_type(hint);
            let uncertain = self.defer_type(Thunk::Uncertain(hint));
            return Some(self.force_type(uncertain));
        }
        let structure = self.get_structure(object);
        if let Some(member) = self.get_property_key(key).and_then(|name| structure.members.get(&name)) {
            return Some(self.get_member_type(member));
        }
        if self.is_unresolved(key) || !structure.unresolved.is_empty() {
            return None;
        }
        let index = self.find_index_signature(&structure, key)?;
        Some(self.force_type(index.value))
    }
}
