//! React, and the libraries that React components derive their props from.

mod aliases;
mod contract;
mod factories;
mod fallback;
mod groups;
mod implementation;
mod jsx;
mod library;
mod overloads;
mod prop_types;
mod props;
mod recipes;
mod rendering;
mod samples;
mod value_tree;

use storybook_model::Component;
use storybook_syntax::Snippet;
use storybook_typescript::{
    Call, FunctionBody, ImportResolver, LazyType, Scope, SourceFile, Symbol, Type, TypeEvaluator, TypeExtension,
};

pub use self::implementation::format_default_value;
pub use self::jsx::evaluate_values;
use super::{AttributeKind, Element, ElementContract, Framework, ScriptElements};

pub struct React;

/// What a story needs to render a component.
#[derive(Default)]
pub struct SampleProps {
    /// An expression for each required prop whose type has a known value.
    pub values: Vec<(String, String)>,
    pub accepts_children: bool,
}

impl React {
    pub fn build_sample_props<'a>(&self, evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) -> SampleProps {
        let Some(props_type) = contract::find_props_type(evaluator, symbol) else { return SampleProps::default() };
        let first_branch = evaluator.list_union_members(props_type).first().copied().unwrap_or(props_type);
        let props = evaluator.get_structure(first_branch);
        let values = props.members.iter().filter(|(_, member)| !member.is_optional).filter_map(|(name, member)| {
            evaluator.reset_fuel();
            let prop_type = evaluator.force_type(member.value);
            Some((name.to_string(), samples::SampleBuilder::new(evaluator).build_value(prop_type, name, 0)?))
        });
        SampleProps { values: values.collect(), accepts_children: props.members.keys().any(|name| name == "children") }
    }
}

impl Framework for React {
    fn create_evaluator<'a>(&self, files: &'a dyn ImportResolver) -> TypeEvaluator<'a> {
        TypeEvaluator::new(files, &React)
    }

    fn is_component<'a>(&self, evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>, name: &str) -> bool {
        contract::is_component(evaluator, symbol, name)
    }

    fn extract_component<'a>(&self, evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>, name: &str) -> Component {
        contract::extract_component(evaluator, symbol, name)
    }

    fn extract_part<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
        part_path: &[&str],
        name: &str,
    ) -> Option<Component> {
        Some(contract::extract_part(evaluator, symbol, part_path, name, None)?.component)
    }

    fn extract_element_contract<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
        part_path: &[&str],
        element: &Element,
    ) -> Option<ElementContract> {
        let mut contract = contract::extract_part(evaluator, symbol, part_path, &element.name, Some(element))?;
        contract.component.framework = Some(storybook_model::Framework::React);
        Some(contract)
    }

    fn extract_component_with_props<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
        props_type: &Symbol<'a>,
    ) -> Component {
        contract::extract_component_with_props(evaluator, symbol, props_type)
    }

    fn list_member_names<'a>(&self, evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) -> Option<Vec<String>> {
        contract::list_member_names(evaluator, symbol)
    }

    fn extract_elements(&self, snippet: &Snippet) -> ScriptElements {
        jsx::extract_elements(snippet)
    }

    /// JSX has one syntax for every kind.
    fn format_attribute(&self, _: AttributeKind, name: &str, expression: &str) -> String {
        jsx::format_attribute(name, expression)
    }
}

impl TypeExtension for React {
    fn is_built_in_package(&self, specifier: &str) -> bool {
        library::is_built_in_package(specifier)
    }

    fn get_fallback_module(&self, specifier: &str) -> Option<&'static SourceFile> {
        matches!(specifier, "react" | "react/jsx-runtime").then(fallback::get_fallback_file).flatten()
    }

    fn is_fallback_file(&self, file: &SourceFile) -> bool {
        fallback::is_fallback_file(file)
    }

    fn locate_global_namespace(&self, name: &str) -> Option<(&'static str, Option<&'static str>)> {
        match name {
            "React" => Some(("react", None)),
            "JSX" => Some(("react", Some("JSX"))),
            _ => None,
        }
    }

    fn is_framework_file(&self, file: &SourceFile) -> bool {
        library::is_react_file(file)
    }

    fn evaluate_type<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
        type_arguments: &[LazyType],
    ) -> Option<Type> {
        recipes::evaluate_variant_props(evaluator, symbol, type_arguments)
            .or_else(|| recipes::evaluate_contract_variable(symbol))
            .or_else(|| library::evaluate_library_type(evaluator, symbol, type_arguments))
            // One evaluator serves every framework.
            .or_else(|| crate::vue::evaluate_library_type(evaluator, symbol, type_arguments))
    }

    fn evaluate_call<'a>(&self, evaluator: &mut TypeEvaluator<'a>, call: &Call<'a>) -> Option<Type> {
        factories::evaluate_call(evaluator, call)
    }

    fn infer_return_type<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        body: FunctionBody<'a>,
        scope: Scope<'a>,
    ) -> Option<Type> {
        library::infer_return_type(evaluator, body, scope)
    }
}
