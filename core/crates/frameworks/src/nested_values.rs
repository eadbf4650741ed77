//! Compares object and array literals with the types of their attributes.

use std::ops::Range;
use std::rc::Rc;

use storybook_typescript::{LazyType, Structure, TupleElement, Type, TypeEvaluator, TypeKind, is_object_member};
use swc_atoms::Atom;

use crate::prop_type::list_literals;
use crate::{Attribute, ObjectEntry, ValueMismatch, ValueMismatchKind, ValueTree};

struct ValueChecker<'e, 'a> {
    evaluator: &'e mut TypeEvaluator<'a>,
    attribute_name: &'e str,
    mismatches: Vec<ValueMismatch>,
}

/// Finds the parts of the value of `attribute` that `prop_type` is known to reject.
pub fn find_mismatches(
    evaluator: &mut TypeEvaluator<'_>,
    attribute: &Attribute,
    prop_type: LazyType,
) -> Vec<ValueMismatch> {
    let Some(tree) = &attribute.value_tree else { return Vec::new() };
    let r#type = evaluator.force_type(prop_type);
    let mut checker = ValueChecker { evaluator, attribute_name: &attribute.name, mismatches: Vec::new() };
    checker.check_value(tree, r#type, &attribute.name);
    checker.mismatches
}

impl<'a> ValueChecker<'_, 'a> {
    fn add_mismatch(&mut self, path: &str, range: &Range<usize>, kind: ValueMismatchKind) {
        self.mismatches.push(ValueMismatch {
            attribute_name: self.attribute_name.into(),
            path: path.into(),
            range: range.clone(),
            kind,
        });
    }

    fn check_value(&mut self, tree: &ValueTree, r#type: Type, path: &str) {
        match tree {
            ValueTree::Dynamic => {}
            ValueTree::Alternatives(trees) => trees.iter().for_each(|tree| self.check_value(tree, r#type, path)),
            ValueTree::Literal { value, range } => self.check_literal(value, range, r#type, path),
            ValueTree::Object { entries, has_spread, range } => {
                let Some(candidates) = self.list_object_candidates(r#type) else { return };
                entries.iter().for_each(|entry| self.check_entry(entry, &candidates, path));
                if !has_spread {
                    self.check_required_keys(entries, range, &candidates, path);
                }
            }
            ValueTree::Array { items, has_spread, .. } => {
                let Some(candidates) = self.list_array_candidates(r#type) else { return };
                for (index, item) in items.iter().enumerate() {
                    let item_types: Vec<_> = candidates
                        .iter()
                        .filter_map(|elements| match has_spread {
                            true => Some(self.evaluator.defer_item_type(elements))
                                .map(|item| self.evaluator.force_type(item)),
                            false => self.evaluator.get_element_type(elements, index),
                        })
                        .collect();
                    if !item_types.is_empty() {
                        let item_type = self.evaluator.create_union(&item_types);
                        self.check_value(item, item_type, &format!("{path}[{index}]"));
                    }
                }
            }
        }
    }

    fn check_literal(&mut self, value: &serde_json::Value, range: &Range<usize>, r#type: Type, path: &str) {
        let r#type = self.evaluator.widen_parameter(r#type);
        // The rules check an attribute's own literal against its `PropType`, which does not describe templates.
        let is_template = |member: &Type| matches!(self.evaluator.get_kind(*member), TypeKind::Template(..));
        if path == self.attribute_name
            && !(value.is_string() && self.evaluator.list_union_members(r#type).iter().any(is_template))
        {
            return;
        }
        let literal = self.evaluator.create_literal(value);
        if self.evaluator.is_assignable(literal, r#type).is_false() {
            let defined_type = self.evaluator.remove_nullish(r#type);
            // Beside `number` or a template, the literals are not all that is allowed.
            let is_unlisted = |member: &Type| {
                self.evaluator.is_primitive(*member) && self.evaluator.get_literal_value(*member).is_none()
            };
            let has_unlisted_values = self.evaluator.list_union_members(defined_type).iter().any(is_unlisted);
            let allowed_literals = if has_unlisted_values { Vec::new() } else { list_literals(self.evaluator, r#type) };
            let type_text = self.evaluator.format_type(defined_type);
            self.add_mismatch(
                path,
                range,
                ValueMismatchKind::InvalidValue { value: value.clone(), allowed_literals, type_text },
            );
        }
    }

    /// The members of `r#type` that are not primitives. `None` if one of them may accept any object.
    fn list_non_primitives(&mut self, r#type: Type) -> Option<Vec<Type>> {
        let r#type = self.evaluator.reduce_union(r#type);
        let members = self.evaluator.list_union_members(r#type);
        let members: Vec<_> = members.iter().filter(|member| !self.evaluator.is_primitive(**member)).copied().collect();
        let is_described = |member: &Type| {
            use TypeKind::{Global, Intersection, Object, Tuple};
            matches!(self.evaluator.get_kind(*member), Object(_) | Intersection(_) | Tuple { .. } | Global(..))
                && !self.evaluator.get_structure(*member).is_empty()
        };
        members.iter().all(is_described).then_some(members)
    }

    /// The members of `r#type` that an object literal can match.
    fn list_object_candidates(&mut self, r#type: Type) -> Option<Vec<Rc<Structure<'a>>>> {
        let mut members = self.list_non_primitives(r#type)?;
        members.retain(|member| {
            !matches!(self.evaluator.get_kind(*member), TypeKind::Tuple { .. } | TypeKind::Global(..))
        });
        let mut candidates: Vec<_> = members.into_iter().map(|member| self.evaluator.get_structure(member)).collect();
        candidates.retain(|candidate| !candidate.has_signatures());
        (!candidates.is_empty()).then_some(candidates)
    }

    /// The members of `r#type` that an array literal can match.
    fn list_array_candidates(&mut self, r#type: Type) -> Option<Vec<Rc<[TupleElement]>>> {
        let mut candidates = Vec::new();
        for member in self.list_non_primitives(r#type)? {
            match self.evaluator.get_kind(member).clone() {
                TypeKind::Tuple { elements, .. } => candidates.push(elements),
                TypeKind::Global(name, arguments) if name == "Iterable" => {
                    candidates.push(
                        [TupleElement { value: *arguments.first()?, arity: storybook_typescript::Arity::Rest }].into(),
                    );
                }
                _ => {
                    let item = self.evaluator.store_type(Type::ANY);
                    let array = self.evaluator.create_array(item, false);
                    self.evaluator.is_assignable(array, member).is_false().then_some(())?;
                }
            }
        }
        Some(candidates)
    }

    /// As for the compiler, a key is known if any of `candidates` has it.
    fn check_entry(&mut self, entry: &ObjectEntry, candidates: &[Rc<Structure<'a>>], path: &str) {
        let (name, mut value_types) = (Atom::from(entry.key.as_str()), Vec::new());
        let key = self.evaluator.create_string_literal(name.clone());
        for candidate in candidates {
            let member = candidate.members.get(&name).map(|member| member.value);
            match member.or_else(|| Some(self.evaluator.find_index_signature(candidate, key)?.value)) {
                Some(value) => value_types.push(self.evaluator.force_type(value)),
                None if candidate.unresolved.is_empty() => {}
                None => value_types.push(Type::UNRESOLVED),
            }
        }
        if value_types.is_empty() {
            let names: indexmap::IndexSet<_> =
                candidates.iter().flat_map(|candidate| candidate.members.keys()).collect();
            let known_keys = names.into_iter().map(ToString::to_string).collect();
            return self.add_mismatch(
                path,
                &entry.key_range,
                ValueMismatchKind::UnknownKey { key: entry.key.clone(), known_keys },
            );
        }
        let value_type = self.evaluator.create_union(&value_types);
        self.check_value(&entry.value, value_type, &format!("{path}.{}", entry.key));
    }

    /// Reports the missing keys of the candidate that lacks the fewest.
    fn check_required_keys(
        &mut self,
        entries: &[ObjectEntry],
        range: &Range<usize>,
        candidates: &[Rc<Structure<'a>>],
        path: &str,
    ) {
        let list_missing_keys = |candidate: &Rc<Structure<'a>>| -> Vec<String> {
            let required = candidate
                .members
                .iter()
                .filter(|(name, member)| !member.is_optional && !is_object_member(name))
                .map(|(name, _)| name);
            required
                .filter(|name| entries.iter().all(|entry| entry.key != name.as_str()))
                .map(ToString::to_string)
                .collect()
        };
        // A misspelled key is one mistake, and is already reported.
        let has_unknown_key = self
            .mismatches
            .iter()
            .any(|mismatch| matches!(mismatch.kind, ValueMismatchKind::UnknownKey { .. }) && mismatch.path == path);
        for key in candidates
            .iter()
            .map(list_missing_keys)
            .min_by_key(Vec::len)
            .into_iter()
            .flatten()
            .filter(|_| !has_unknown_key)
        {
            self.add_mismatch(path, range, ValueMismatchKind::MissingKey { key });
        }
    }
}
