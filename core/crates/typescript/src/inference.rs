//! Infers type arguments by matching a source type against a pattern that has inference variables.

use rustc_hash::FxHashSet;
use swc_ecma_ast as ast;

use super::templates::split_by_template;
use super::variables::VariableSet;
use super::{
    Arity, ByAddress, LazyType, LiteralValue, ObjectSource, Scope, Signature, Structure, Thunk, TupleElement, Type,
    TypeEvaluator, TypeKind,
};

/// The name of a global type that stands for `...T` in a pattern, where the type argument `T` is a variable.
pub(super) const SPREAD_MARKER: &str = "...";
/// Patterns are shallow, but recursive types can expand forever.
const MAX_INFERENCE_DEPTH: usize = 14;

#[derive(Default)]
struct Candidates {
    covariant: Vec<Type>,
    contravariant: Vec<Type>,
    /// Used only if there is no other candidate.
    fallback: Vec<Type>,
}

pub struct Inference<'a> {
    parameters: Vec<&'a ast::TsTypeParam>,
    candidates: Vec<Candidates>,
    variables: VariableSet,
    /// The variables that may have a candidate in an unresolved type.
    undecided_variables: VariableSet,
    visited: FxHashSet<(Type, Type, bool)>,
    candidate_count: usize,
    depth: usize,
    is_contravariant: bool,
    is_fallback: bool,
}

impl<'a> Inference<'a> {
    pub(super) fn new(parameters: Vec<&'a ast::TsTypeParam>) -> Self {
        let (undecided_variables, visited, candidate_count, depth, is_contravariant, is_fallback) = Default::default();
        Self {
            candidates: parameters.iter().map(|_| Candidates::default()).collect(),
            variables: parameters.iter().map(|parameter| VariableSet::from_parameter(parameter)).collect(),
            parameters,
            undecided_variables,
            visited,
            candidate_count,
            depth,
            is_contravariant,
            is_fallback,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.parameters.is_empty()
    }

    fn add_candidate(&mut self, parameter: ByAddress<'a, ast::TsTypeParam>, candidate: Type) {
        let Some(index) = self.parameters.iter().position(|own| ByAddress(*own) == parameter) else { return };
        let candidates = &mut self.candidates[index];
        match (self.is_fallback, self.is_contravariant) {
            (true, _) => candidates.fallback.push(candidate),
            (false, true) => candidates.contravariant.push(candidate),
            (false, false) => candidates.covariant.push(candidate),
        }
        self.candidate_count += 1;
    }
}

impl<'a> TypeEvaluator<'a> {
    pub(super) fn bind_inference_variables(&mut self, inference: &Inference<'a>, scope: Scope<'a>) -> Scope<'a> {
        inference.parameters.iter().fold(scope, |scope, parameter| {
            let variable = self.intern_type(TypeKind::Infer(ByAddress(parameter)));
            self.bind_type(scope, parameter, variable)
        })
    }

    /// The union of the covariant candidates, or else the intersection of the contravariant ones.
    pub(super) fn get_inferred_type(&mut self, inference: &Inference<'a>, index: usize) -> Option<Type> {
        let Candidates { covariant, contravariant, fallback } = inference.candidates.get(index)?;
        let inferred = match (&covariant[..], &contravariant[..]) {
            ([], []) => (!fallback.is_empty()).then(|| self.create_union(fallback)),
            ([], _) => Some(self.create_intersection(contravariant)),
            _ => Some(self.create_union(covariant)),
        };
        if inference.undecided_variables.intersects(VariableSet::from_parameter(inference.parameters[index])) {
            return Some(self.intern_type(TypeKind::Unresolved("".into(), inferred)));
        }
        inferred
    }

    pub fn infer_from_lazy(&mut self, inference: &mut Inference<'a>, source: LazyType, pattern: LazyType) {
        if self.get_thunk_variables(pattern).intersects(inference.variables) {
            let pattern = self.force_type(pattern);
            if self.get_type_variables(pattern).intersects(inference.variables) {
                let source = self.force_type(source);
                self.infer_types(inference, source, pattern);
            }
        }
    }

    pub(super) fn infer_types(&mut self, inference: &mut Inference<'a>, source: Type, pattern: Type) {
        let variables = self.get_type_variables(pattern);
        if !variables.intersects(inference.variables) {
            return;
        }
        if let TypeKind::Infer(parameter) = *self.get_kind(pattern) {
            return inference.add_candidate(parameter, source);
        }
        if inference.depth >= MAX_INFERENCE_DEPTH
            || !inference.visited.insert((source, pattern, inference.is_contravariant))
        {
            return;
        }
        inference.depth += 1;
        let source = self.substitute_parameter(source);
        let match_pattern = |this: &mut Self| {
            this.match_pattern(inference, source, pattern);
            true
        };
        let is_decided = !self.is_unresolved(source) && self.run_nested(false, match_pattern);
        if !is_decided {
            inference.undecided_variables = inference.undecided_variables | variables;
        }
        inference.depth -= 1;
    }

    /// The type arguments of `source` and of `pattern`, if both instantiate one generic type.
    pub(super) fn pair_type_arguments(&self, source: Type, pattern: Type) -> Option<Vec<(LazyType, LazyType)>> {
        use {
            ObjectSource::Reference,
            TypeKind::{Global, Object},
        };
        let (sources, patterns) = match (self.get_kind(source), self.get_kind(pattern)) {
            (Object(Reference(left, sources)), Object(Reference(right, patterns))) if left == right => {
                (sources, patterns)
            }
            (Global(left, sources), Global(right, patterns)) if left == right => (sources, patterns),
            _ => {
                let ((left, sources), (right, patterns)) = (self.aliases.get(&source)?, self.aliases.get(&pattern)?);
                (left == right).then_some((sources, patterns))?
            }
        };
        Some(sources.iter().copied().zip(patterns.iter().copied()).collect())
    }

    fn match_pattern(&mut self, inference: &mut Inference<'a>, source: Type, pattern: Type) {
        if let Some(pairs) = self.pair_type_arguments(source, pattern) {
            return pairs.into_iter().for_each(|(source, pattern)| self.infer_from_lazy(inference, source, pattern));
        }
        match (self.get_kind(source).clone(), self.get_kind(pattern).clone()) {
            (_, TypeKind::Union(patterns)) => self.match_union(inference, source, &patterns),
            (_, TypeKind::Intersection(patterns)) => self.match_intersection(inference, source, &patterns),
            (_, TypeKind::Unresolved(_, Some(hint))) => {
                self.list_union_members(hint).iter().for_each(|branch| self.infer_types(inference, source, *branch));
            }
            (TypeKind::Union(sources), _) => {
                sources.iter().for_each(|source| self.infer_types(inference, *source, pattern))
            }
            (TypeKind::Literal(LiteralValue::String(text), _), TypeKind::Template(texts, placeholders)) => {
                for (value, placeholder) in
                    split_by_template(&text, &texts).into_iter().flatten().zip(placeholders.iter())
                {
                    let value = self.create_string_literal(value);
                    self.infer_types(inference, value, *placeholder);
                }
            }
            (TypeKind::Template(..), TypeKind::Template(..)) => self.infer_types(inference, Type::UNRESOLVED, pattern),
            (TypeKind::Tuple { elements, .. }, TypeKind::Tuple { elements: patterns, .. }) => {
                self.infer_from_elements(inference, &elements, &patterns);
            }
            (TypeKind::Tuple { elements, .. }, TypeKind::Global(name, arguments)) if name == "Iterable" => {
                let item = self.defer_item_type(&elements);
                arguments.iter().take(1).for_each(|argument| self.infer_from_lazy(inference, item, *argument));
            }
            (TypeKind::Global(..), TypeKind::Global(..)) => self.infer_types(inference, Type::UNRESOLVED, pattern),
            _ if source == Type::ANY || source.is_nullish() => {}
            (_, TypeKind::Object(ObjectSource::Mapped(mapped, scope)))
                if self.match_mapped_type(inference, source, mapped.0, scope) => {}
            (_, TypeKind::Object(_) | TypeKind::Tuple { .. }) => self.match_structure(inference, source, pattern),
            _ => {}
        }
    }

    /// A bare variable in a union receives the members of `source` that match no other member of the union.
    fn match_union(&mut self, inference: &mut Inference<'a>, source: Type, patterns: &[Type]) {
        let (variables, structured): (Vec<Type>, Vec<Type>) =
            patterns.iter().partition(|pattern| matches!(self.get_kind(**pattern), TypeKind::Infer(_)));
        let mut unmatched = Vec::new();
        for &member in self.list_union_members(source).iter() {
            let primitive = self.get_literal_value(member).map(LiteralValue::get_primitive_type);
            if structured.iter().any(|pattern| Some(*pattern) == primitive || self.is_identical(member, *pattern)) {
                continue;
            }
            let candidate_count = inference.candidate_count;
            let same_generic = structured.iter().find(|pattern| self.pair_type_arguments(member, **pattern).is_some());
            for pattern in same_generic.map_or(&structured[..], std::slice::from_ref) {
                self.infer_types(inference, member, *pattern);
            }
            unmatched.extend((inference.candidate_count == candidate_count).then_some(member));
        }
        let was_fallback = inference.is_fallback;
        inference.is_fallback |= unmatched.is_empty() || variables.len() > 1;
        let candidate = if unmatched.is_empty() { source } else { self.create_union(&unmatched) };
        variables.into_iter().for_each(|variable| self.infer_types(inference, candidate, variable));
        inference.is_fallback = was_fallback;
    }

    fn match_intersection(&mut self, inference: &mut Inference<'a>, source: Type, patterns: &[Type]) {
        let parts =
            if let TypeKind::Intersection(parts) = self.get_kind(source) { parts.to_vec() } else { vec![source] };
        let unmatched: Vec<_> = parts
            .into_iter()
            .filter(|part| !patterns.iter().any(|pattern| self.is_identical(*part, *pattern)))
            .collect();
        if !unmatched.is_empty() {
            let source = self.create_intersection(&unmatched);
            patterns.iter().for_each(|pattern| self.infer_types(inference, source, *pattern));
        }
    }

    /// Matches a mapped type whose keys are a variable, or are the keys of one. Returns false for any other.
    fn match_mapped_type(
        &mut self,
        inference: &mut Inference<'a>,
        source: Type,
        mapped: &'a ast::TsMappedType,
        scope: Scope<'a>,
    ) -> bool {
        let Some(constraint) = mapped.type_param.constraint.as_deref() else { return false };
        let is_variable = |this: &Self, r#type| matches!(this.get_kind(r#type), TypeKind::Infer(_));
        if let Some(operand) = self.find_modifiers_type(constraint, scope).filter(|operand| is_variable(self, *operand))
        {
            // The compiler inverts the mapping. `source` is exact only if the mapping changes modifiers alone.
            let candidate = self.intern_type(TypeKind::Unresolved("".into(), Some(source)));
            let was_fallback = std::mem::replace(&mut inference.is_fallback, true);
            self.infer_types(inference, candidate, operand);
            inference.is_fallback = was_fallback;
            return true;
        }
        let key_pattern = self.evaluate_annotation(constraint, scope);
        if !is_variable(self, key_pattern) {
            return false;
        }
        let keys = self.evaluate_keyof(source);
        self.infer_types(inference, keys, key_pattern);
        let values = self.evaluate_indexed_access(source, keys).unwrap_or(Type::UNRESOLVED);
        let (values, template) = (self.store_type(values), self.defer_mapped_template(mapped, scope, keys));
        self.infer_from_lazy(inference, values, template);
        true
    }

    fn match_structure(&mut self, inference: &mut Inference<'a>, source: Type, pattern: Type) {
        let (structure, patterns) = (self.get_structure(source), self.get_structure(pattern));
        for (name, pattern) in &patterns.members {
            let value = match structure.members.get(name) {
                // The `undefined` of an optional source matches that of an optional pattern.
                Some(member) if pattern.is_optional => self.defer_type(Thunk::Defined(member.value)),
                Some(member) => member.value,
                None if structure.unresolved.is_empty() => continue,
                None => self.store_type(Type::UNRESOLVED),
            };
            self.infer_from_lazy(inference, value, pattern.value);
        }
        for index in &patterns.index_signatures {
            let value = self.get_index_value(&structure, index.key);
            self.infer_from_lazy(inference, value, index.value);
        }
        self.match_signatures(inference, &structure.call_signatures, &patterns.call_signatures);
        self.match_signatures(inference, &structure.construct_signatures, &patterns.construct_signatures);
        if patterns.has_signatures() && !structure.has_signatures() && !structure.unresolved.is_empty() {
            self.infer_types(inference, Type::UNRESOLVED, pattern);
        }
    }

    /// The union of the values of `structure` that an index signature with `key` covers.
    fn get_index_value(&mut self, structure: &Structure<'a>, key: Type) -> LazyType {
        let members = structure
            .members
            .values()
            .filter(|member| key == Type::STRING || (key == Type::NUMBER && member.has_numeric_key));
        let mut values: Vec<_> = members.map(|member| member.value).collect();
        values.extend(self.find_index_signature(structure, key).map(|index| index.value));
        values.extend((!structure.unresolved.is_empty()).then(|| self.store_type(Type::UNRESOLVED)));
        self.defer_type(Thunk::Union(values.into()))
    }

    /// Overloads are paired from the last.
    fn match_signatures(
        &mut self,
        inference: &mut Inference<'a>,
        sources: &[Signature<'a>],
        patterns: &[Signature<'a>],
    ) {
        let sources = sources.iter().rev().chain(sources.first().into_iter().cycle());
        for (source, pattern) in sources.zip(patterns.iter().rev()) {
            let (source, pattern) = (self.get_base_signature(source), self.get_base_signature(pattern));
            let (parameters, patterns) = (self.list_parameters(&source), self.list_parameters(&pattern));
            inference.is_contravariant ^= true;
            self.infer_from_elements(inference, &parameters, &patterns);
            inference.is_contravariant ^= true;
            let result_pattern = self.get_return_type(&pattern);
            if self.get_type_variables(result_pattern).intersects(inference.variables) {
                let result = self.get_return_type(&source);
                self.infer_types(inference, result, result_pattern);
            }
        }
    }

    /// Matches tuples or parameter lists.
    pub(super) fn infer_from_elements(
        &mut self,
        inference: &mut Inference<'a>,
        sources: &[TupleElement],
        patterns: &[TupleElement],
    ) {
        let is_fixed = |element: &&TupleElement| element.arity != Arity::Rest;
        let rest_index = patterns.iter().take_while(is_fixed).count();
        for (index, pattern) in patterns[..rest_index].iter().enumerate() {
            if self.get_thunk_variables(pattern.value).intersects(inference.variables)
                && let Some(source) = self.get_element_type(sources, index)
            {
                let source = self.store_type(source);
                let source =
                    if pattern.arity == Arity::Optional { self.defer_type(Thunk::Defined(source)) } else { source };
                self.infer_from_lazy(inference, source, pattern.value);
            }
        }
        let Some((rest, trailing)) = patterns[rest_index..].split_first() else { return };
        let remaining = &sources[rest_index.min(sources.iter().take_while(is_fixed).count())..];
        let (middle, last) = remaining.split_at(remaining.len().saturating_sub(trailing.len()));
        for (source, pattern) in last.iter().zip(trailing) {
            self.infer_from_lazy(inference, source.value, pattern.value);
        }
        let rest_pattern = self.force_type(rest.value);
        match self.get_kind(rest_pattern) {
            TypeKind::Global(name, variables) if name == SPREAD_MARKER => {
                let variable = variables[0];
                let tuple = self.intern_type(TypeKind::Tuple { elements: middle.into(), is_readonly: false });
                let tuple = self.store_type(tuple);
                self.infer_from_lazy(inference, tuple, variable);
            }
            _ => {
                let items = self.defer_item_type(middle);
                self.infer_from_lazy(inference, items, rest.value);
            }
        }
    }
}
