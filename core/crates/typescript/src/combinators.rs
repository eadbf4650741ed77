//! Creates and normalizes union and intersection types.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Ternary, Type, TypeEvaluator, TypeKind};

/// The same limit as the TypeScript compiler's.
const MAX_UNION_MEMBERS: usize = 100_000;
/// A larger union gets a hash set for membership tests.
const MAX_SCANNED_MEMBERS: usize = 16;

type TypeSet = IndexSet<Type, FxBuildHasher>;

impl<'a> TypeEvaluator<'a> {
    /// Flattens nested unions and removes duplicates. Members keep their order, and a literal stays beside its
    /// primitive type, because both are useful in documentation.
    pub fn create_union(&mut self, operands: &[Type]) -> Type {
        if let [only] = operands {
            return *only;
        }
        let mut members = TypeSet::default();
        for &operand in operands.iter().filter(|operand| **operand != Type::NEVER) {
            match self.get_kind(operand) {
                TypeKind::Union(nested) => members.extend(nested.iter()),
                _ => members.extend([operand]),
            }
        }
        if let Some(top) = [Type::ANY, Type::UNKNOWN].into_iter().find(|top| members.contains(top)) {
            return top;
        }
        if !self.consume_fuel(members.len() / 16) || members.len() > MAX_UNION_MEMBERS {
            return Type::TOO_COMPLEX;
        }
        match members.len() {
            0 => Type::NEVER,
            1 => members[0],
            _ => self.intern_type(TypeKind::Union(members.into_iter().collect())),
        }
    }

    pub fn map_union(&mut self, r#type: Type, map: &mut dyn FnMut(&mut Self, Type) -> Type) -> Type {
        let mapped: Vec<_> = self.list_union_members(r#type).iter().map(|member| map(self, *member)).collect();
        self.create_union(&mapped)
    }

    pub fn filter_union(&mut self, r#type: Type, keep: &mut dyn FnMut(&mut Self, Type) -> bool) -> Type {
        self.map_union(r#type, &mut |this, member| if keep(this, member) { member } else { Type::NEVER })
    }

    pub fn remove_nullish(&mut self, r#type: Type) -> Type {
        self.filter_union(r#type, &mut |_, member| !member.is_nullish())
    }

    /// Whether `member` is `r#type` itself, or one of its union members.
    pub fn has_union_member(&mut self, r#type: Type, member: Type) -> bool {
        let TypeKind::Union(members) = &self.types[r#type.0 as usize] else { return r#type == member };
        if members.len() <= MAX_SCANNED_MEMBERS {
            return members.contains(&member);
        }
        self.union_sets.entry(r#type).or_insert_with(|| members.iter().copied().collect()).contains(&member)
    }

    /// Removes the members that the compiler does not keep: a literal beside its primitive type, and an intersection
    /// that has no value.
    pub fn reduce_union(&mut self, r#type: Type) -> Type {
        if !matches!(self.get_kind(r#type), TypeKind::Union(_)) {
            return r#type;
        }
        self.filter_union(r#type, &mut |this, member| match this.get_kind(member) {
            TypeKind::Literal(value, _) => {
                let primitive = value.get_primitive_type();
                primitive == Type::BOOLEAN || !this.has_union_member(r#type, primitive)
            }
            TypeKind::Template(..) => !this.has_union_member(r#type, Type::STRING),
            TypeKind::Intersection(_) => !this.has_conflicting_discriminant(member),
            _ => true,
        })
    }

    /// Whether a required property of `intersection` has disjoint literal types in two parts.
    pub(super) fn has_conflicting_discriminant(&mut self, intersection: Type) -> bool {
        if self.is_primitive(intersection) {
            return false;
        }
        let structure = self.get_structure(intersection);
        structure.members.values().filter(|member| !member.is_optional).any(|member| {
            let &super::Thunk::Intersection(operands) = self.get_thunk(member.value) else { return false };
            let operands = operands.map(|operand| self.force_type(operand));
            let is_unit = |member: &Type| self.get_literal_value(*member).is_some() || member.is_nullish();
            !operands.contains(&Type::NEVER)
                && operands.iter().any(|operand| self.list_union_members(*operand).iter().all(is_unit))
                && self.force_type(member.value) == Type::NEVER
        })
    }

    /// Distributes over unions: `(A | B) & C` is `(A & C) | (B & C)`.
    pub fn create_intersection(&mut self, operands: &[Type]) -> Type {
        operands.iter().fold(Type::UNKNOWN, |left, &right| self.intersect_pair(left, right))
    }

    fn intersect_pair(&mut self, left: Type, right: Type) -> Type {
        match (left, right) {
            (Type::NEVER, _) | (_, Type::NEVER) => return Type::NEVER,
            (Type::ANY, _) | (_, Type::ANY) => return Type::ANY,
            (Type::UNKNOWN, other) | (other, Type::UNKNOWN) => return other,
            _ if left == right => return left,
            _ => {}
        }
        let (left, right) = (self.substitute_parameter(left), self.substitute_parameter(right));
        if [left, right].iter().any(|operand| matches!(*operand, Type::ANY | Type::UNKNOWN)) {
            return self.intersect_pair(left, right);
        }
        let (left_members, right_members) = (self.list_union_members(left), self.list_union_members(right));
        let is_plain_literal = |member: &Type| matches!(self.get_kind(*member), TypeKind::Literal(_, None));
        // Two different literals are disjoint, so only the other members of `right` can intersect with a literal.
        let other_right_members: Vec<_> =
            right_members.iter().filter(|member| !is_plain_literal(member)).copied().collect();
        let mut products = Vec::new();
        for &left_member in left_members.iter() {
            let is_literal = matches!(self.get_kind(left_member), TypeKind::Literal(_, None));
            if self.has_union_member(right, left_member) {
                products.push(left_member);
                continue;
            }
            let candidates = if is_literal { &other_right_members[..] } else { &right_members[..] };
            if !self.consume_fuel(candidates.len()) {
                return Type::TOO_COMPLEX;
            }
            products.extend(candidates.iter().map(|candidate| self.intersect_members(left_member, *candidate)));
        }
        self.create_union(&products)
    }

    /// Intersects two types that are not unions.
    fn intersect_members(&mut self, left: Type, right: Type) -> Type {
        let mut parts = TypeSet::default();
        for operand in [left, right] {
            match self.get_kind(operand) {
                TypeKind::Intersection(nested) => parts.extend(nested.iter()),
                _ => parts.extend([operand]),
            }
        }
        let (primitives, mut objects): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| self.is_primitive(*part));
        let primitive = primitives.into_iter().reduce(|left, right| self.intersect_primitives(left, right));
        match primitive {
            Some(Type::NEVER) => return Type::NEVER,
            Some(_) if objects.contains(&Type::NON_PRIMITIVE) => return Type::NEVER,
            Some(nullish) if nullish.is_nullish() => {
                return if objects.iter().all(|object| self.is_unresolved(*object)) { nullish } else { Type::NEVER };
            }
            // An unresolved part can only remove values, so a literal remains an upper bound.
            Some(literal) if self.get_literal_value(literal).is_some() => objects.retain(|object| {
                *object != Type::EMPTY_OBJECT && !matches!(self.get_kind(*object), TypeKind::Unresolved(..))
            }),
            // `string & {}` stays, because it keeps the literals of an enclosing union.
            Some(_) => {}
            None if objects.len() > 1 => objects.retain(|object| *object != Type::EMPTY_OBJECT),
            None => {}
        }
        let parts: Vec<_> = primitive.into_iter().chain(objects).collect();
        if let [only] = parts[..] { only } else { self.intern_type(TypeKind::Intersection(parts.into())) }
    }

    fn intersect_primitives(&mut self, left: Type, right: Type) -> Type {
        if self.is_assignable(left, right) == Ternary::True {
            return left;
        }
        if self.is_assignable(right, left) == Ternary::True {
            return right;
        }
        let are_templates = [left, right].iter().all(|part| matches!(self.get_kind(*part), TypeKind::Template(..)));
        if are_templates { left } else { Type::NEVER }
    }
}
