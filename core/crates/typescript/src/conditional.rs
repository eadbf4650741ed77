//! Evaluates conditional types.

use swc_ecma_ast::{self as ast, TsType};

use super::lazy::get_plain_name;
use super::nodes::list_child_types;
use super::{Inference, Scope, Ternary, Type, TypeEvaluator, TypeKind};

/// Beyond this many nested undecided conditions, the branches are not evaluated, because the cost doubles with each.
const MAX_SPECULATION_DEPTH: usize = 5;

/// Collects the `infer` declarations that belong to the conditional type whose `extends` clause is `node`.
fn collect_infer_parameters<'a>(node: &'a TsType, parameters: &mut Vec<&'a ast::TsTypeParam>) {
    match node {
        TsType::TsInferType(infer) => {
            if parameters.iter().all(|existing| existing.name.sym != infer.type_param.name.sym) {
                parameters.push(&infer.type_param);
            }
        }
        TsType::TsConditionalType(_) => {}
        _ => list_child_types(node).into_iter().for_each(|child| collect_infer_parameters(child, parameters)),
    }
}

impl<'a> TypeEvaluator<'a> {
    /// A condition on a type parameter distributes over the members of a union.
    pub(super) fn evaluate_conditional_type(&mut self, node: &'a ast::TsConditionalType, scope: Scope<'a>) -> Type {
        let mut parameters = Vec::new();
        collect_infer_parameters(&node.extends_type, &mut parameters);
        let check_type = self.evaluate_annotation(&node.check_type, scope);
        let check_type = self.substitute_parameter(check_type);
        let binding = get_plain_name(&node.check_type).and_then(|name| self.lookup_type_parameter(scope, name));
        let is_union = check_type == Type::NEVER || matches!(self.get_kind(check_type), TypeKind::Union(_));
        let Some(binding) = binding.filter(|_| is_union) else {
            return self.select_branch(node, &parameters, check_type, scope);
        };
        let members = self.reduce_union(check_type);
        self.map_union(members, &mut |this, member| {
            let scope = this.bind_type(scope, binding.parameter.0, member);
            this.select_branch(node, &parameters, member, scope)
        })
    }

    fn select_branch(
        &mut self,
        node: &'a ast::TsConditionalType,
        parameters: &[&'a ast::TsTypeParam],
        check_type: Type,
        scope: Scope<'a>,
    ) -> Type {
        let true_scope = self.infer_conditional_parameters(node, parameters, check_type, scope);
        let extends_type = self.evaluate_annotation(&node.extends_type, true_scope);
        let relation =
            self.is_assignable(check_type, extends_type).and(|| self.satisfies_constraints(parameters, true_scope));
        let evaluate_both = |this: &mut Self| {
            let branches = [
                this.evaluate_annotation(&node.true_type, true_scope),
                this.evaluate_annotation(&node.false_type, scope),
            ];
            (branches[0] == branches[1], this.create_union(&branches))
        };
        match relation {
            _ if check_type == Type::ANY && !matches!(extends_type, Type::ANY | Type::UNKNOWN) => evaluate_both(self).1,
            Ternary::True => self.evaluate_annotation(&node.true_type, true_scope),
            Ternary::False => self.evaluate_annotation(&node.false_type, scope),
            Ternary::Undecided => {
                let reason = self.find_unresolved_reason(&[check_type, extends_type]);
                let reason = reason.unwrap_or_else(|| "an undecided conditional type".into());
                self.speculation_depth += 1;
                let branches = (self.speculation_depth <= MAX_SPECULATION_DEPTH).then(|| evaluate_both(self));
                self.speculation_depth -= 1;
                match branches {
                    Some((true, only_branch)) => only_branch,
                    _ => self.intern_type(TypeKind::Unresolved(reason, branches.map(|(_, union)| union))),
                }
            }
        }
    }

    /// Binds each of `parameters` to the type that is inferred for it from `check_type`.
    fn infer_conditional_parameters(
        &mut self,
        node: &'a ast::TsConditionalType,
        parameters: &[&'a ast::TsTypeParam],
        check_type: Type,
        scope: Scope<'a>,
    ) -> Scope<'a> {
        if parameters.is_empty() {
            return scope;
        }
        let mut inference = Inference::new(parameters.to_vec());
        let variable_scope = self.bind_inference_variables(&inference, scope);
        let pattern = self.evaluate_annotation(&node.extends_type, variable_scope);
        self.infer_types(&mut inference, check_type, pattern);
        parameters.iter().enumerate().fold(scope, |scope, (index, parameter)| {
            let inferred = self.get_inferred_type(&inference, index).unwrap_or_else(|| {
                parameter
                    .constraint
                    .as_deref()
                    .map_or(Type::UNKNOWN, |constraint| self.evaluate_annotation(constraint, scope))
            });
            let inferred = self.convert_inferred_text(inferred, parameter, scope);
            self.bind_type(scope, parameter, inferred)
        })
    }

    /// A template literal type infers text. With `infer N extends number`, the text is converted to the constraint.
    fn convert_inferred_text(&mut self, inferred: Type, parameter: &'a ast::TsTypeParam, scope: Scope<'a>) -> Type {
        let (Some(constraint), Some(text)) = (parameter.constraint.as_deref(), self.get_property_key(inferred)) else {
            return inferred;
        };
        let constraint = self.evaluate_annotation(constraint, scope);
        let converted = serde_json::from_str(&text).ok().map(|value| self.create_literal(&value));
        let needs_conversion = !self.is_assignable(inferred, constraint).is_true();
        converted
            .filter(|converted| needs_conversion && self.is_assignable(*converted, constraint).is_true())
            .unwrap_or(inferred)
    }

    fn satisfies_constraints(&mut self, parameters: &[&'a ast::TsTypeParam], scope: Scope<'a>) -> Ternary {
        Ternary::all(parameters.iter().filter_map(|parameter| {
            let constraint = self.evaluate_annotation(parameter.constraint.as_deref()?, scope);
            let inferred = self.force_type(self.lookup_type_parameter(scope, &parameter.name.sym)?.value);
            Some(self.is_assignable(inferred, constraint))
        }))
    }
}
