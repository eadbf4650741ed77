//! Selects the framework of each export, so that one package or one application can have components of several.

use storybook_model::{Component, Framework as FrameworkName, SortExt, is_component_name};
use storybook_syntax::jsdoc::JsDoc;
use storybook_syntax::{Snippet, paths};
use storybook_typescript::{DeclarationSpace, ImportResolver, SourceFile, Symbol, TypeEvaluator};

use crate::compound::{Compound, Part};
use crate::contract::ContractBuilder;
use crate::syntax_nodes::Class;
use crate::{
    Attribute, AttributeKind, Element, ElementContract, Framework, React, ScriptElements, angular, custom_elements,
    svelte, vue,
};

/// Reads Vue, Svelte, Angular, Lit and Stencil components, and leaves every other export to [`React`].
pub struct AnyFramework;

/// Whether `symbol` is the default export of a `.vue` or `.svelte` file.
pub fn is_single_file_component<'a>(evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) -> bool {
    let file = symbol.file().filter(|file| paths::is_component_file(&file.path));
    file.is_some_and(|file| evaluator.resolve_export(file, "default", DeclarationSpace::Value).as_ref() == Some(symbol))
}

fn uses_package(file: &SourceFile, package: &str) -> bool {
    let mut imports = file.ast.body.iter().filter_map(|item| item.as_module_decl()?.as_import());
    paths::file_name(&file.path).split('.').skip(1).any(|extension| extension == package)
        || imports.any(|import| import.src.value.as_str() == Some(package))
        || (file.is_declaration_file() && file.has_import_type(package))
}

impl AnyFramework {
    /// The framework of the component `symbol`. `None` for a React component, and for anything that is not a component.
    fn detect_component<'a>(evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) -> Option<FrameworkName> {
        let (Symbol::Declared(..), Some(file)) = (symbol, symbol.file()) else { return None };
        evaluator.reset_fuel();
        match Class::from_symbol(symbol) {
            Some(class) if angular::find_selector(class).is_some() => Some(FrameworkName::Angular),
            Some(class) if custom_elements::find_tag(class, symbol).is_some() => Some(FrameworkName::WebComponents),
            _ if uses_package(file, "vue") && vue::is_component(evaluator, symbol) => Some(FrameworkName::Vue),
            _ if uses_package(file, "svelte") && svelte::is_component(evaluator, symbol) => Some(FrameworkName::Svelte),
            _ => None,
        }
    }

    /// The members of the module `namespace` that are components of a framework other than React.
    fn list_parts<'a>(
        evaluator: &mut TypeEvaluator<'a>,
        namespace: &Symbol<'a>,
    ) -> Vec<(String, Symbol<'a>, FrameworkName)> {
        let Symbol::Module(file) = namespace else { return Vec::new() };
        let names = evaluator.list_export_names(file.0).0.into_iter().filter(|name| is_component_name(name));
        let find_part = |name: swc_atoms::Atom| {
            let part = evaluator.resolve_export(file.0, &name, DeclarationSpace::Value)?;
            let part = evaluator.resolve_alias(part);
            Self::detect_component(evaluator, &part).map(|framework| (name.to_string(), part, framework))
        };
        names.filter_map(find_part).collect()
    }

    /// The framework of a component, or of a namespace of components. `None` for React and for any other export.
    pub fn detect_framework<'a>(evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) -> Option<FrameworkName> {
        let symbol = evaluator.resolve_alias(symbol.clone());
        Self::detect_component(evaluator, &symbol)
            .or_else(|| Self::detect_compound(evaluator, &Compound::from_symbol(&symbol)?))
            .or_else(|| Some(Self::list_parts(evaluator, &symbol).first()?.2))
    }

    fn detect_compound<'a>(evaluator: &mut TypeEvaluator<'a>, compound: &Compound<'a>) -> Option<FrameworkName> {
        match compound.resolve_part(evaluator, &[])? {
            Part::Declared(root) => Self::detect_component(evaluator, &root),
            Part::SvelteType(..) => Some(FrameworkName::Svelte),
        }
    }

    /// Extracts the member of `symbol` at `part_path`, unless React is responsible for it. `attributes` are those of
    /// the element that is being checked.
    pub(crate) fn extract_own_part<'a>(
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
        part_path: &[&str],
        name: &str,
        attributes: &[Attribute],
    ) -> Option<Component> {
        let component = Self::extract_declared_part(evaluator, symbol, part_path, attributes).or_else(|| {
            let compound = Compound::from_symbol(&evaluator.resolve_alias(symbol.clone()))?;
            match compound.resolve_part(evaluator, part_path)? {
                Part::Declared(part) => Self::extract_declared_part(evaluator, &part, &[], attributes),
                Part::SvelteType(arguments, scope) => {
                    let mut builder = ContractBuilder::new(evaluator, FrameworkName::Svelte, attributes);
                    svelte::add_typed_contract(&mut builder, arguments, scope);
                    Some(builder.finish())
                }
            }
        })?;
        Some(Component { export_name: Some(name.to_owned()), ..component })
    }

    /// Like `extract_own_part`, for a component that has its own declaration.
    fn extract_declared_part<'a>(
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
        part_path: &[&str],
        attributes: &[Attribute],
    ) -> Option<Component> {
        let mut symbol = evaluator.resolve_alias(symbol.clone());
        for key in part_path {
            evaluator.reset_fuel();
            let part = evaluator.resolve_qualified_name(&symbol, key, DeclarationSpace::Value)?;
            symbol = evaluator.resolve_alias(part);
        }
        let framework = Self::detect_component(evaluator, &symbol)?;
        Some(Self::extract_contract(evaluator, &symbol, framework, attributes))
    }

    /// Extracts the contract of `symbol`, which is a component of `framework`.
    pub(crate) fn extract_contract<'a>(
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
        framework: FrameworkName,
        attributes: &[Attribute],
    ) -> Component {
        let (class, mut builder) = (Class::from_symbol(symbol), ContractBuilder::new(evaluator, framework, attributes));
        let comment = class.map(|class| class.comment).or_else(|| Some(symbol.file()?.get_doc_comment(symbol.name()?)));
        JsDoc::from_comment(comment.unwrap_or_default()).apply_to_component(&mut builder.component);
        match (framework, class) {
            (FrameworkName::Angular, Some(class)) => {
                builder.component.selector = angular::find_selector(class).map(storybook_syntax::collapse_whitespace);
                angular::add_contract(&mut builder, class);
            }
            (FrameworkName::WebComponents, Some(class)) => {
                builder.component.selector = custom_elements::find_tag(class, symbol);
                custom_elements::add_contract(&mut builder, class);
            }
            (FrameworkName::Vue, _) => vue::add_contract(&mut builder, symbol),
            _ => svelte::add_contract(&mut builder, symbol),
        }
        let mut component = builder.finish();
        // `Component::find_prop` must find a prop before an event or a slot of the same name.
        component.props.stable_sort_by_key(|prop| prop.kind.is_some());
        component
    }
}

impl Framework for AnyFramework {
    fn create_evaluator<'a>(&self, files: &'a dyn ImportResolver) -> TypeEvaluator<'a> {
        React.create_evaluator(files)
    }

    fn is_component<'a>(&self, evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>, name: &str) -> bool {
        Self::detect_framework(evaluator, symbol).is_some() || React.is_component(evaluator, symbol, name)
    }

    fn extract_component<'a>(&self, evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>, name: &str) -> Component {
        let identity = evaluator.resolve_alias(symbol.clone()).get_identity();
        if let Some(component) = Self::extract_own_part(evaluator, symbol, &[], name, &[]) {
            let compound = Compound::from_symbol(&evaluator.resolve_alias(symbol.clone()));
            let keys = compound.iter().flat_map(Compound::list_member_names);
            let extract_part = |key| Self::extract_own_part(evaluator, symbol, &[key], &format!("{name}.{key}"), &[]);
            return Component { identity, parts: keys.filter_map(extract_part).collect(), ..component };
        }
        let parts = Self::list_parts(evaluator, symbol);
        let Some(framework) = parts.first().map(|part| part.2) else {
            return React.extract_component(evaluator, symbol, name);
        };
        let parts = parts
            .iter()
            .filter_map(|(key, part, _)| Self::extract_own_part(evaluator, part, &[], &format!("{name}.{key}"), &[]));
        let export_name = Some(name.to_owned());
        Component {
            export_name,
            identity,
            framework: Some(framework),
            is_namespace: true,
            parts: parts.collect(),
            ..Component::default()
        }
    }

    fn extract_part<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
        part_path: &[&str],
        name: &str,
    ) -> Option<Component> {
        Self::extract_own_part(evaluator, symbol, part_path, name, &[])
            .or_else(|| React.extract_part(evaluator, symbol, part_path, name))
    }

    fn extract_element_contract<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
        part_path: &[&str],
        element: &Element,
    ) -> Option<ElementContract> {
        match Self::extract_own_part(evaluator, symbol, part_path, &element.name, &element.attributes) {
            Some(component) => Some(ElementContract { component, ..ElementContract::default() }),
            None => React.extract_element_contract(evaluator, symbol, part_path, element),
        }
    }

    fn extract_component_with_props<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
        props_type: &Symbol<'a>,
    ) -> Component {
        React.extract_component_with_props(evaluator, symbol, props_type)
    }

    fn list_member_names<'a>(&self, evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) -> Option<Vec<String>> {
        React.list_member_names(evaluator, symbol)
    }

    fn extract_elements(&self, snippet: &Snippet) -> ScriptElements {
        React.extract_elements(snippet)
    }

    fn format_attribute(&self, kind: AttributeKind, name: &str, expression: &str) -> String {
        React.format_attribute(kind, name, expression)
    }
}
