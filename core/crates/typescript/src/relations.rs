//! Decides whether one type is assignable to another, as the compiler does under `strict`.

use rustc_hash::FxHashMap;
use storybook_model::is_listed;

use super::globals::{FUNCTION_MEMBERS, is_element_interface, is_object_member};
use super::{
    Arity, Declaration, IndexSignature, LiteralValue, Member, ObjectSource, Signature, Structure, TupleElement, Type,
    TypeEvaluator, TypeKind,
};

/// The number of nested object comparisons, beyond which a type is assumed to expand forever.
const MAX_COMPARISON_DEPTH: usize = 12;
/// After this many undecided members, two instantiations of one member are not compared. `ElementType<Props>` would
/// otherwise compare 170 event handlers for each tag, and all are undecided, because DOM interfaces are not modeled.
const MAX_UNDECIDED_MEMBERS: usize = 4;
const MAX_IDENTITY_DEPTH: usize = 4;
/// The compiler does not split a discriminant with more values.
const MAX_DISCRIMINANT_VALUES: usize = 25;
/// An object type with fewer members cannot have all those of a global type.
const MIN_GLOBAL_MEMBERS: usize = 8;

/// The result of a relation. `Undecided` depends on a type that is unresolved or not modeled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ternary {
    False,
    Undecided,
    True,
}

impl From<bool> for Ternary {
    fn from(value: bool) -> Self {
        if value { Self::True } else { Self::False }
    }
}

impl Ternary {
    pub fn is_true(self) -> bool {
        self == Self::True
    }

    pub fn is_false(self) -> bool {
        self == Self::False
    }

    pub fn and(self, other: impl FnOnce() -> Self) -> Self {
        if self.is_false() { self } else { self.min(other()) }
    }

    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        if self.is_true() { self } else { self.max(other()) }
    }

    /// Stops at the first `False`.
    pub fn all(mut results: impl Iterator<Item = Self>) -> Self {
        let keep_unless_false = |all: Self, result: Self| (!result.is_false()).then(|| all.min(result));
        results.try_fold(Self::True, keep_unless_false).unwrap_or(Self::False)
    }

    /// Stops at the first `True`.
    pub fn any(mut results: impl Iterator<Item = Self>) -> Self {
        let keep_unless_true = |any: Self, result: Self| (!result.is_true()).then(|| any.max(result));
        results.try_fold(Self::False, keep_unless_true).unwrap_or(Self::True)
    }
}

#[derive(Default)]
pub(super) struct RelationCache {
    /// A comparison that is in progress is assumed to be true, which terminates recursive types.
    results: FxHashMap<(Type, Type), Ternary>,
    /// The results that can depend on such an assumption.
    provisional: Vec<(Type, Type)>,
    depth: usize,
}

fn count_required(elements: &[TupleElement]) -> usize {
    elements.iter().filter(|element| element.arity == Arity::Required).count()
}

fn has_rest(elements: &[TupleElement]) -> bool {
    elements.iter().any(|element| element.arity == Arity::Rest)
}

impl<'a> TypeEvaluator<'a> {
    pub fn is_assignable(&mut self, source: Type, target: Type) -> Ternary {
        self.relate(source, target, true)
    }

    /// Whether the types are known to be the same. Separate references to one generic type have separate indices.
    pub(super) fn is_identical(&mut self, left: Type, right: Type) -> bool {
        self.is_identical_within(left, right, MAX_IDENTITY_DEPTH)
    }

    fn is_identical_within(&mut self, left: Type, right: Type, depth: usize) -> bool {
        if left == right {
            return !self.is_unresolved(left);
        }
        let Some(pairs) = self.pair_type_arguments(left, right).filter(|_| depth > 0) else { return false };
        pairs.into_iter().all(|(left, right)| {
            left == right || {
                let (left, right) = (self.force_type(left), self.force_type(right));
                self.is_identical_within(left, right, depth - 1)
            }
        })
    }

    /// With `checks_weak_types`, a target whose members are all optional must share one with `source`.
    fn relate(&mut self, source: Type, target: Type, checks_weak_types: bool) -> Ternary {
        if source == Type::NEVER || matches!(target, Type::ANY | Type::UNKNOWN) {
            return Ternary::True;
        }
        if target == Type::NEVER {
            if matches!(self.get_kind(source), TypeKind::Intersection(_)) && self.has_conflicting_discriminant(source) {
                return Ternary::True;
            }
            return if self.is_unresolved(source) { Ternary::Undecided } else { Ternary::False };
        }
        if source == Type::ANY || (self.has_union_member(target, source) && !self.is_unresolved(source)) {
            return Ternary::True;
        }
        self.run_nested(Ternary::Undecided, |this| this.relate_by_kind(source, target, checks_weak_types))
    }

    fn relate_by_kind(&mut self, source: Type, target: Type, checks_weak_types: bool) -> Ternary {
        use TypeKind::{Infer, Intersection, Parameter, Union, Unresolved};
        match (self.get_kind(source).clone(), self.get_kind(target).clone()) {
            (Parameter { .. }, _) | (_, Parameter { .. }) => {
                let (source, target) = (self.substitute_parameter(source), self.substitute_parameter(target));
                self.relate(source, target, checks_weak_types)
            }
            (Unresolved(..) | Infer(_), _) | (_, Unresolved(..) | Infer(_)) => Ternary::Undecided,
            (Union(_), _) => {
                let reduced = self.reduce_union(source);
                let members = self.list_union_members(reduced);
                Ternary::all(members.iter().map(|member| self.relate(*member, target, checks_weak_types)))
            }
            (_, Union(members)) => self.relate_to_union(source, &members),
            (_, Intersection(parts)) => {
                let shares_member =
                    if checks_weak_types { self.check_weak_type(source, target) } else { Ternary::True };
                // An optional member of the target is compared with all parts of the source at once.
                shares_member.and(|| Ternary::all(parts.iter().map(|part| self.relate(source, *part, false))))
            }
            (Intersection(parts), _)
                if self.is_primitive(target)
                    || matches!(self.get_kind(target), TypeKind::Global(..) | TypeKind::Tuple { .. }) =>
            {
                Ternary::any(parts.iter().map(|part| self.relate(*part, target, false)))
            }
            _ if self.is_primitive(target) => self.relate_to_primitive(source, target),
            _ if source.is_nullish() || source == Type::UNKNOWN => Ternary::False,
            _ if target == Type::NON_PRIMITIVE => (!self.is_primitive(source)).into(),
            _ if target == Type::EMPTY_OBJECT => Ternary::True,
            _ => {
                let shares_member =
                    if checks_weak_types { self.check_weak_type(source, target) } else { Ternary::True };
                shares_member.and(|| self.relate_objects_memoized(source, target))
            }
        }
    }

    fn relate_to_union(&mut self, source: Type, members: &[Type]) -> Ternary {
        let is_plain_literal = |this: &Self, r#type| matches!(this.get_kind(r#type), TypeKind::Literal(_, None));
        // The caller has already searched `members` for `source`.
        let skips_literals = is_plain_literal(self, source);
        self.consume_fuel(members.len() / 64);
        let result = Ternary::any(members.iter().map(|&member| {
            if skips_literals && is_plain_literal(self, member) {
                Ternary::False
            } else {
                self.relate(source, member, true)
            }
        }));
        if source == Type::UNKNOWN {
            return [Type::NULL, Type::UNDEFINED, Type::EMPTY_OBJECT].iter().all(|part| members.contains(part)).into();
        }
        if result.is_false() && self.may_match_by_discriminant(source, members) { Ternary::Undecided } else { result }
    }

    /// The compiler also splits `{ kind: "a" | "b" }` to match `{ kind: "a" } | { kind: "b" }`.
    fn may_match_by_discriminant(&mut self, source: Type, members: &[Type]) -> bool {
        let objects: Vec<_> = members.iter().filter(|member| !self.is_primitive(**member)).copied().collect();
        if objects.len() < 2 || self.is_primitive(source) {
            return false;
        }
        let source = self.get_structure(source);
        let mut structures: Vec<_> = objects.into_iter().map(|object| self.get_structure(object)).collect();
        structures.retain(|target| {
            target.members.iter().all(|(name, member)| member.is_optional || source.members.contains_key(name))
        });
        source.members.iter().any(|(name, member)| {
            let targets: Vec<_> = structures.iter().filter_map(|structure| structure.members.get(name)).collect();
            let differs = targets.iter().any(|target| target.value != targets[0].value);
            differs && {
                let value = self.get_member_type(member);
                let values = self.list_union_members(value);
                (2..=MAX_DISCRIMINANT_VALUES).contains(&values.len())
                    && values.iter().any(|value| self.get_literal_value(*value).is_some())
            }
        })
    }

    fn relate_to_primitive(&mut self, source: Type, target: Type) -> Ternary {
        match (self.get_kind(source), self.get_kind(target)) {
            (_, TypeKind::Template(texts, placeholders)) => self.matches_template(source, texts, placeholders),
            (TypeKind::Literal(value, source_member), TypeKind::Literal(target_value, target_member)) => {
                let is_number = matches!(value, LiteralValue::Number(_));
                (value == target_value && (target_member.is_none() || (is_number && source_member.is_none()))).into()
            }
            (TypeKind::Literal(value, _), _) => (value.get_primitive_type() == target).into(),
            (TypeKind::Template(..), _) => (target == Type::STRING).into(),
            (_, TypeKind::Literal(LiteralValue::Number(_), Some(_))) => (source == Type::NUMBER).into(),
            _ => (source == Type::UNDEFINED && target == Type::VOID).into(),
        }
    }

    fn check_weak_type(&mut self, source: Type, target: Type) -> Ternary {
        if self.is_primitive(target) || matches!(self.get_kind(target), TypeKind::Tuple { .. } | TypeKind::Global(..)) {
            return Ternary::True;
        }
        let target = self.get_structure(target);
        let is_weak = !target.members.is_empty()
            && !target.has_signatures()
            && target.index_signatures.is_empty()
            && target.members.values().all(|member| member.is_optional);
        if !is_weak {
            return Ternary::True;
        }
        let (is_boolean, source) = (matches!(source, Type::TRUE | Type::FALSE), self.get_structure(source));
        let has_members = !source.members.is_empty() || source.has_signatures() || is_boolean;
        if source.members.keys().any(|name| target.members.contains_key(name))
            || (!has_members && source.unresolved.is_empty())
        {
            Ternary::True
        } else if source.unresolved.is_empty() && target.unresolved.is_empty() {
            Ternary::False
        } else {
            Ternary::Undecided
        }
    }

    fn relate_objects_memoized(&mut self, source: Type, target: Type) -> Ternary {
        let (key, cache) = ((source, target), &mut self.caches.relations);
        if let Some(result) = cache.results.get(&key) {
            return *result;
        }
        if cache.depth >= MAX_COMPARISON_DEPTH {
            return Ternary::Undecided;
        }
        let provisional_count = cache.provisional.len();
        cache.results.insert(key, Ternary::True);
        cache.depth += 1;
        let result = self.relate_objects(source, target);
        let cache = &mut self.caches.relations;
        cache.depth -= 1;
        if !result.is_true() {
            for dependent in cache.provisional.drain(provisional_count..) {
                cache.results.remove(&dependent);
            }
        } else if cache.depth == 0 {
            cache.provisional.clear();
        } else {
            cache.provisional.push(key);
        }
        cache.results.insert(key, result);
        result
    }

    fn relate_objects(&mut self, source: Type, target: Type) -> Ternary {
        let has_compatible_arguments = self.pair_type_arguments(source, target).is_some_and(|pairs| {
            pairs.into_iter().all(|(source, target)| {
                source == target || {
                    let (source, target) = (self.force_type(source), self.force_type(target));
                    [source, target].contains(&Type::ANY) || self.is_identical(source, target)
                }
            })
        });
        match (self.get_kind(source).clone(), self.get_kind(target).clone()) {
            _ if has_compatible_arguments => Ternary::True,
            (TypeKind::Tuple { is_readonly: true, .. }, TypeKind::Tuple { is_readonly: false, .. }) => Ternary::False,
            (TypeKind::Tuple { elements, .. }, TypeKind::Tuple { elements: targets, .. }) => {
                self.relate_elements(&elements, &targets)
            }
            (_, TypeKind::Tuple { .. }) => {
                let structure = self.get_structure(source);
                let may_be_array = structure.members.contains_key(&swc_atoms::atom!("flatMap"))
                    || (!structure.unresolved.is_empty() && !matches!(self.get_kind(source), TypeKind::Global(..)));
                if may_be_array { Ternary::Undecided } else { Ternary::False }
            }
            (_, TypeKind::Global(name, arguments)) => self.relate_to_global(source, &name, &arguments),
            _ => self.relate_structures(source, target),
        }
    }

    fn relate_elements(&mut self, sources: &[TupleElement], targets: &[TupleElement]) -> Ternary {
        let is_too_long = !has_rest(targets) && (has_rest(sources) || sources.len() > targets.len());
        if is_too_long || count_required(sources) < count_required(targets) {
            return Ternary::False;
        }
        let leading_count = targets.iter().take_while(|target| target.arity != Arity::Rest).count();
        let trailing_count = targets.len().saturating_sub(leading_count + 1);
        Ternary::all(sources.iter().enumerate().map(|(index, source)| {
            let distance_to_end = sources.len() - index;
            let is_trailing = index >= leading_count && distance_to_end <= trailing_count;
            let target = targets[if is_trailing { targets.len() - distance_to_end } else { index.min(leading_count) }];
            if source.arity != Arity::Required && target.arity == Arity::Required {
                return Ternary::False;
            }
            let [source, target] =
                [*source, target].map(|element| self.get_element_type(&[element], 0).unwrap_or(Type::NEVER));
            self.is_assignable(source, target)
        }))
    }

    fn relate_to_global(&mut self, source: Type, name: &str, arguments: &[super::LazyType]) -> Ternary {
        let structure = self.get_structure(source);
        match self.get_kind(source).clone() {
            TypeKind::Global(source_name, source_arguments) if source_name == name => {
                Ternary::all(source_arguments.iter().zip(arguments).map(|(source, target)| {
                    let (source, target) = (self.force_type(*source), self.force_type(*target));
                    self.is_assignable(source, target)
                }))
            }
            TypeKind::Global(source_name, _) => {
                let is_base = match name {
                    "Element" | "Node" | "EventTarget" => is_element_interface(&source_name),
                    "HTMLElement" => source_name.starts_with("HTML"),
                    "SVGElement" => source_name.starts_with("SVG"),
                    _ => name == "Event" && source_name.ends_with("Event"),
                };
                let is_unrelated =
                    [name, &source_name].iter().any(|name| matches!(*name, "Function" | "Date" | "RegExp"));
                if is_base || is_unrelated { is_base.into() } else { Ternary::Undecided }
            }
            _ if name == "Function" && structure.has_signatures() => Ternary::True,
            _ if name == "Iterable" && structure.members.contains_key(&swc_atoms::atom!("[Symbol.iterator]")) => {
                let (Some(item), Some(target)) =
                    (self.find_index_signature(&structure, Type::NUMBER), arguments.first())
                else {
                    return Ternary::Undecided;
                };
                let (item, target) = (self.force_type(item.value), self.force_type(*target));
                self.is_assignable(item, target)
            }
            TypeKind::Tuple { .. } => Ternary::False,
            _ if self.is_primitive(source) => Ternary::False,
            _ => {
                let may_match = match name {
                    "Iterable" | "Function" => false,
                    "Promise" | "PromiseLike" => structure.members.contains_key(&swc_atoms::atom!("then")),
                    _ => structure.members.values().filter(|member| !member.is_optional).count() >= MIN_GLOBAL_MEMBERS,
                };
                if may_match || !structure.unresolved.is_empty() { Ternary::Undecided } else { Ternary::False }
            }
        }
    }

    fn relate_structures(&mut self, source_type: Type, target_type: Type) -> Ternary {
        let (source, target) = (self.get_structure(source_type), self.get_structure(target_type));
        self.consume_fuel(target.members.len() / 8);
        // Missing members are found first, because that evaluates no type.
        let has_members =
            Ternary::all(target.members.iter().filter(|(_, member)| !member.is_optional).map(|(name, _)| {
                match source.members.get(name) {
                    Some(member) if member.is_uncertain => Ternary::Undecided,
                    Some(member) => (!member.is_optional).into(),
                    None if is_object_member(name)
                        || (source.has_signatures() && is_listed(FUNCTION_MEMBERS, name)) =>
                    {
                        Ternary::Undecided
                    }
                    None if source.unresolved.is_empty() => Ternary::False,
                    None => Ternary::Undecided,
                }
            }));
        let is_complete = if target.unresolved.is_empty() { Ternary::True } else { Ternary::Undecided };
        has_members
            .min(is_complete)
            .and(|| self.relate_signature_lists(&source, &source.call_signatures, &target.call_signatures))
            .and(|| self.relate_signature_lists(&source, &source.construct_signatures, &target.construct_signatures))
            .and(|| self.relate_named_members(&source, &target))
            .and(|| {
                Ternary::all(
                    target.index_signatures.iter().map(|index| self.relate_to_index(source_type, &source, *index)),
                )
            })
    }

    fn relate_named_members(&mut self, source: &Structure<'a>, target: &Structure<'a>) -> Ternary {
        let mut undecided_count = 0;
        Ternary::all(target.members.iter().map(|(name, target)| match source.members.get(name) {
            Some(source) if source.span == target.span && undecided_count >= MAX_UNDECIDED_MEMBERS => {
                Ternary::Undecided
            }
            Some(source) => {
                let result = self.relate_members(source, target);
                undecided_count += usize::from(result == Ternary::Undecided);
                result
            }
            None if source.unresolved.is_empty() => Ternary::True,
            None => Ternary::Undecided,
        }))
    }

    fn relate_members(&mut self, source: &Member<'a>, target: &Member<'a>) -> Ternary {
        if source.value == target.value {
            return Ternary::True;
        }
        let target_type = self.get_member_type(target);
        if matches!(target_type, Type::ANY | Type::UNKNOWN) {
            return Ternary::True;
        }
        let source_type = self.force_type(source.value);
        self.is_assignable(source_type, target_type)
    }

    fn relate_to_index(&mut self, source_type: Type, source: &Structure<'a>, index: IndexSignature) -> Ternary {
        let value = self.force_type(index.value);
        if value == Type::ANY && index.key == Type::STRING && !self.is_primitive(source_type) {
            return Ternary::True;
        }
        if let Some(source_index) = self.find_index_signature(source, index.key) {
            let source_value = self.force_type(source_index.value);
            return self.is_assignable(source_value, value);
        }
        if !source.unresolved.is_empty() {
            return Ternary::Undecided;
        }
        if !self.has_implicit_index_signature(source_type) || source.has_signatures() {
            return Ternary::False;
        }
        let covering = Structure { index_signatures: vec![index], ..Structure::default() };
        Ternary::all(source.members.iter().map(|(name, member)| {
            let key = self.create_member_key(name, member);
            if self.find_index_signature(&covering, key).is_none() {
                return Ternary::True;
            }
            let member_type =
                if member.is_optional { self.defer_type(super::Thunk::Defined(member.value)) } else { member.value };
            let member_type = self.force_type(member_type);
            self.is_assignable(member_type, value)
        }))
    }

    /// A literal object type has no members but its own, whereas an interface can be extended.
    fn has_implicit_index_signature(&self, r#type: Type) -> bool {
        match self.get_kind(r#type) {
            TypeKind::Intersection(parts) => parts.iter().all(|part| self.has_implicit_index_signature(*part)),
            TypeKind::Object(ObjectSource::Value(symbol)) => {
                !symbol.find_declarations().iter().any(|declaration| matches!(declaration, Declaration::Class(_)))
            }
            TypeKind::Object(source) => !matches!(source, ObjectSource::Reference(..) | ObjectSource::Instance(..)),
            _ => false,
        }
    }

    fn relate_signature_lists(
        &mut self,
        source: &Structure<'a>,
        sources: &[Signature<'a>],
        targets: &[Signature<'a>],
    ) -> Ternary {
        if sources.is_empty() && !targets.is_empty() && !source.has_signatures() && !source.unresolved.is_empty() {
            return Ternary::Undecided;
        }
        Ternary::all(
            targets.iter().map(|target| {
                Ternary::any(sources.iter().map(|source| self.relate_generic_signatures(source, target)))
            }),
        )
    }

    fn relate_generic_signatures(&mut self, source: &Signature<'a>, target: &Signature<'a>) -> Ternary {
        if source == target {
            return Ternary::True;
        }
        if !self.list_type_parameters(target).is_empty() {
            return Ternary::Undecided;
        }
        let base = self.get_base_signature(source);
        self.relate_signatures(&base, target).or(|| {
            if base == *source {
                return Ternary::False;
            }
            let arguments: Vec<_> = self.list_parameters(target).iter().map(|parameter| parameter.value).collect();
            let instance = self.infer_signature(source, &arguments);
            // The compiler also infers from the return type.
            self.relate_signatures(&instance, target).max(Ternary::Undecided)
        })
    }

    fn relate_signatures(&mut self, source: &Signature<'a>, target: &Signature<'a>) -> Ternary {
        use super::signatures::SignatureNode::{Class, Method};
        let (sources, targets) = (self.list_parameters(source), self.list_parameters(target));
        if !has_rest(&targets) && count_required(&sources) > targets.len() {
            return Ternary::False;
        }
        // The parameters of methods and constructors are compared in both directions.
        let is_bivariant = matches!(target, Signature::Declared(Method(_) | Class(..), _));
        let parameters = Ternary::all((0..sources.len().max(targets.len())).map(|index| {
            if sources.get(index).is_some_and(|source| targets.get(index) == Some(source)) {
                return Ternary::True;
            }
            let Some(argument) = self.get_element_type(&targets, index).filter(|argument| *argument != Type::ANY)
            else {
                return Ternary::True;
            };
            let Some(parameter) = self.get_element_type(&sources, index) else { return Ternary::True };
            // An unresolved type that was inferred from the parameter is the parameter's own type.
            if argument == parameter && argument != Type::UNRESOLVED {
                return Ternary::True;
            }
            self.is_assignable(argument, parameter)
                .or(|| if is_bivariant { self.is_assignable(parameter, argument) } else { Ternary::False })
        }));
        let has_predicate = matches!(target, Signature::Declared(node, _) if node.get_return_annotation().is_some_and(swc_ecma_ast::TsType::is_ts_type_predicate));
        parameters.and(|| match self.get_return_type(target) {
            _ if has_predicate => Ternary::Undecided,
            Type::VOID | Type::ANY => Ternary::True,
            expected => {
                let actual = self.get_return_type(source);
                self.is_assignable(actual, expected)
            }
        })
    }
}
