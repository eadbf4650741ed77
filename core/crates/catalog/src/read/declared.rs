//! Reads the props of a component from one source file, without following imports.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use storybook_frameworks::{Framework, React};
use storybook_model::{Component, Prop};
use storybook_syntax::{SyntaxError, parse_html_tags};
use storybook_typescript::{Declaration, DeclarationSpace, ImportResolver, SourceFile, Symbol, TypeEvaluator};

use super::declared_template::{evaluate_template_component, parse_component_file};

#[derive(Default, Serialize, Deserialize)]
pub struct FileComponent {
    /// `None` if the file declares no props type for the component.
    pub props: Option<Vec<Prop>>,
    /// If the props type is a union, the props of its first branch. A story must match one branch to type-check.
    pub first_branch: Option<Vec<Prop>>,
    pub is_default_export: bool,
    /// Base types that the file does not declare. Their props are missing from `props`.
    pub unresolved: Vec<String>,
    pub exports: Vec<String>,
    /// The exports that are components, in source order. A default export has its local name.
    pub component_names: Vec<String>,
    /// An expression for each required prop whose type has a known value.
    pub sample_values: Vec<(String, String)>,
    /// Set for a framework other than React. Also has the events, the slots and the selector.
    pub template_component: Option<Box<Component>>,
    /// Whether it renders `children`, which can be inherited and so absent from `props`.
    pub renders_children: bool,
    /// Whether it clones its child, which must then be one element whatever its type allows.
    pub needs_element_child: bool,
}

/// Resolves no import.
struct NoImports;

impl ImportResolver for NoImports {
    fn resolve_import(&self, _: &SourceFile, _: &str) -> Option<&SourceFile> {
        None
    }
}

/// The props that are common to all branches of a union, and the props of the first branch.
fn get_first_branch_props(component: &Component) -> Option<Vec<Prop>> {
    let branch_props = &component.branches.first()?.props;
    let is_branch_specific =
        |name: &str| component.branches.iter().flat_map(|branch| &branch.props).any(|prop| prop.name == name);
    let props = component.props.iter().filter_map(|prop| {
        let branch_prop = branch_props.iter().find(|branch_prop| branch_prop.name == prop.name);
        branch_prop.or((!is_branch_specific(&prop.name)).then_some(prop)).cloned()
    });
    Some(props.collect())
}

/// Concatenates the `<script>` blocks of a single-file component.
fn extract_scripts(markup: &str) -> String {
    let scripts = parse_html_tags(markup).into_iter().filter(|tag| tag.name == "script");
    scripts.map(|tag| tag.text).collect::<Vec<_>>().join("\n")
}

/// In priority order: the type `{component_name}Props`, `Props`, or the first type whose name ends with `Props`.
fn find_props_type_name<'a>(file: &'a SourceFile, component_name: &str) -> Option<&'a str> {
    file.list_declaring_items()
        .flat_map(|(_, declarations)| declarations)
        .filter(|(_, declaration)| matches!(declaration, Declaration::Interface(_) | Declaration::Alias(_)))
        .map(|(type_name, _)| type_name)
        .filter(|type_name| type_name.ends_with("Props"))
        .min_by_key(|type_name| (type_name.strip_suffix("Props") != Some(component_name), *type_name != "Props"))
}

/// The `X` of `export default X`, `export default memo(X)` or `export default memo(function X() {})`.
fn find_default_name(symbol: &Symbol<'_>) -> Option<String> {
    if let Some(name) = symbol.name() {
        return Some(name.to_owned());
    }
    let [Declaration::Expr(exported)] = symbol.find_declarations()[..] else { return None };
    let innermost = std::iter::successors(Some(exported), |&expr| Some(&*expr.as_call()?.args.first()?.expr)).last()?;
    let identifier = innermost.as_ident().or_else(|| innermost.as_fn_expr()?.ident.as_ref())?;
    Some(identifier.sym.to_string())
}

fn list_component_names<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    file: &'a SourceFile,
    exports: &[String],
) -> Vec<String> {
    let names = exports.iter().filter_map(|export| {
        let symbol = evaluator.resolve_export(file, export, DeclarationSpace::Value)?;
        let name = if export == "default" { find_default_name(&symbol)? } else { export.clone() };
        React.is_component(evaluator, &symbol, &name).then_some(name)
    });
    names.collect()
}

/// React throws if an element such as `<input>` has children, although its type allows them.
fn may_render_children(source: &str) -> bool {
    const CHILDLESS_ELEMENTS: [&str; 6] = ["input", "img", "<hr", "<br", "textarea", "<svg"];
    let lowercase_source = source.to_lowercase();
    source.contains("children") || !CHILDLESS_ELEMENTS.iter().any(|element| lowercase_source.contains(element))
}

/// Reads the component `name` from `source`, which is TypeScript or a Vue or Svelte single-file component.
pub fn read_file_component(name: &str, source: &str) -> Result<FileComponent, SyntaxError> {
    let component_file = parse_component_file(source);
    let component = component_file.and_then(|file| evaluate_template_component(&NoImports, &file, name));
    if let Some(component) = component {
        return Ok(component);
    }
    let is_markup = source.trim_start().starts_with('<');
    let text = Arc::new(if is_markup { extract_scripts(source) } else { source.to_owned() });
    let parse = |path: &str| SourceFile::parse(path.into(), text.clone());
    let file = parse(".tsx").or_else(|error| parse(".ts").map_err(|_| error))?;
    Ok(evaluate_file_component(&NoImports, &file, name, source))
}

/// `source` is the text of `file`, or the single-file component that contains it.
pub fn evaluate_file_component(
    imports: &dyn ImportResolver,
    file: &SourceFile,
    name: &str,
    source: &str,
) -> FileComponent {
    if let Some(component) = evaluate_template_component(imports, file, name) {
        return component;
    }
    let is_markup = source.trim_start().starts_with('<');
    let mut evaluator = React.create_evaluator(imports);
    let exports: Vec<String> = evaluator.list_export_names(file).0.iter().map(ToString::to_string).collect();
    let is_default_export =
        is_markup || (exports.iter().any(|export| export == "default") && !exports.iter().any(|export| export == name));
    let value =
        evaluator.resolve_export(file, if is_default_export { "default" } else { name }, DeclarationSpace::Value);
    let value = value.unwrap_or_else(|| evaluator.resolve_top_level_name(file, name, DeclarationSpace::Value));

    let typed_component = Some(React.extract_component(&mut evaluator, &value, name))
        .filter(|typed_component| typed_component.props.iter().any(|prop| prop.r#type.is_some()));
    let component = typed_component.or_else(|| {
        let props = evaluator.resolve_top_level_name(file, find_props_type_name(file, name)?, DeclarationSpace::Type);
        Some(React.extract_component_with_props(&mut evaluator, &value, &props))
    });
    let samples = React.build_sample_props(&mut evaluator, &value);
    FileComponent {
        component_names: list_component_names(&mut evaluator, file, &exports),
        sample_values: samples.values,
        template_component: None,
        renders_children: samples.accepts_children && may_render_children(source),
        needs_element_child: ["<Slot>", "<Slot ", "cloneElement(", "Children.only("]
            .iter()
            .any(|call| source.contains(call)),
        first_branch: component.as_ref().and_then(get_first_branch_props),
        unresolved: component.iter().flat_map(|component| component.unresolved_types.clone()).collect(),
        props: component.map(|component| component.props),
        is_default_export,
        exports,
    }
}
