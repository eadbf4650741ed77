//! Reads a Vue component from its type, as a declaration file has it.

use storybook_model::PropKind;
use storybook_typescript::{LazyType, Member, Structure, Symbol, Thunk, Type, TypeEvaluator, TypeKind};
use swc_atoms::{Atom, atom};

use super::options::convert_prop_options;
use super::{add_events, is_vue_symbol};
use crate::contract::ContractBuilder;
use crate::syntax_nodes::parse_type_reference;
use crate::to_pascal_case;

/// The members that stand for the type arguments of `DefineComponent`, with the index of each argument.
const DEFINITION_MEMBERS: [(&str, usize); 5] =
    [("$props", 0), ("$emit", 7), ("$props", 10), ("$defaults", 11), ("$slots", 12)];

/// Models the types of Vue's own package whose declarations are expensive, or that must work when it is not installed.
pub fn evaluate_library_type<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    symbol: &Symbol<'a>,
    arguments: &[LazyType],
) -> Option<Type> {
    let name = if let Symbol::External { path, .. } = symbol { path } else { symbol.name()? };
    let structure = match name {
        "DefineComponent" if is_vue_symbol(symbol) => {
            let members = DEFINITION_MEMBERS
                .iter()
                .filter_map(|&(name, index)| Some((Atom::from(name), Member::new(*arguments.get(index)?, false))));
            Structure { members: members.collect(), ..Structure::default() }
        }
        "ExtractPropTypes" | "ExtractPublicPropTypes" if is_vue_symbol(symbol) => {
            let options = evaluator.force_type(*arguments.first()?);
            convert_prop_options(evaluator, options)
        }
        "PublicProps" | "VNodeProps" | "AllowedComponentProps" | "ComponentCustomProps" if is_vue_symbol(symbol) => {
            return Some(Type::EMPTY_OBJECT);
        }
        _ => return None,
    };
    Some(evaluator.create_structure_type(structure))
}

/// The types that describe a component.
#[derive(Default)]
pub struct Definition {
    props: Vec<LazyType>,
    events: Vec<LazyType>,
    slots: Vec<LazyType>,
    defaults: Vec<LazyType>,
}

impl Definition {
    /// `None` unless `value` is the type of a component.
    pub fn from_type(evaluator: &mut TypeEvaluator<'_>, value: Type) -> Option<Self> {
        let (statics, mut definition) = (evaluator.get_structure(value), Self::default());
        definition.add_members(&statics, "$");
        for signature in &statics.construct_signatures {
            let signature = evaluator.instantiate_signature(signature, &[]);
            let instance = evaluator.get_return_type(&signature);
            definition.add_members(&evaluator.get_structure(instance), "$");
        }
        // vue-tsc declares a generic component as a function whose fourth parameter is a promise of its definition.
        for signature in &statics.call_signatures {
            let signature = evaluator.get_base_signature(signature);
            let Some(setup) = evaluator.list_parameters(&signature).get(3).copied() else { continue };
            let setup = evaluator.force_type(setup.value);
            let setup = evaluator.remove_nullish(setup);
            if let TypeKind::Global(_, arguments) = evaluator.get_kind(setup).clone()
                && let Some(&result) = arguments.first()
            {
                let result = evaluator.force_type(result);
                definition.add_members(&evaluator.get_structure(result), "");
            }
        }
        (!definition.props.is_empty()).then_some(definition)
    }

    fn add_members(&mut self, structure: &Structure<'_>, prefix: &str) {
        let lists = [
            ("props", &mut self.props),
            ("emit", &mut self.events),
            ("slots", &mut self.slots),
            ("defaults", &mut self.defaults),
        ];
        for (name, list) in lists {
            list.extend(structure.members.get(&Atom::from(format!("{prefix}{name}"))).map(|member| member.value));
        }
    }

    pub fn add_to_contract(&self, builder: &mut ContractBuilder<'_, '_>) {
        for &events in &self.events {
            let events = builder.evaluator.force_type(events);
            add_events(builder, events);
        }
        for &slots in &self.slots {
            let slots = unwrap_slots_type(builder.evaluator, slots);
            builder.add_outputs(slots, PropKind::Slot);
        }
        let mut outputs = std::mem::take(&mut builder.component.props);
        let handler_names: Vec<String> = outputs
            .iter()
            .filter(|output| output.kind == Some(PropKind::Event))
            .map(|event| format!("on{}", to_pascal_case(&event.name)))
            .collect();
        for &props in &self.props {
            let props = builder.evaluator.force_type(props);
            let mut props = builder.merge_branches(props);
            props.members.retain(|name, _| {
                !handler_names.contains(&format!("on{}", to_pascal_case(name.strip_prefix("on").unwrap_or(""))))
            });
            props.unresolved.retain(|reason| !reason.to_string().contains("globalThis"));
            for &defaults in &self.defaults {
                let defaults = builder.evaluator.force_type(defaults);
                let defaults = builder.evaluator.get_structure(defaults);
                for (name, member) in &mut props.members {
                    member.is_optional |= defaults.members.contains_key(name) || !defaults.unresolved.is_empty();
                }
            }
            props.members.shift_remove(&atom!("key"));
            builder.add_props(&props);
        }
        builder.component.props.append(&mut outputs);
    }
}

fn unwrap_slots_type(evaluator: &mut TypeEvaluator<'_>, mut slots: LazyType) -> Type {
    if let Thunk::Annotation(node, scope) = *evaluator.get_thunk(slots)
        && let Some(("SlotsType", [inner])) = parse_type_reference(node.0)
    {
        slots = evaluator.defer_annotation(inner, scope);
    }
    evaluator.force_type(slots)
}
