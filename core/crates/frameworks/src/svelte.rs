//! Svelte 4 and 5 components, from source and from declaration files.

use storybook_model::PropKind;
use storybook_syntax::jsdoc::JsDoc;
use storybook_syntax::{Template, TemplateDialect};
use storybook_typescript::{Declaration, LazyType, Scope, SourceFile, Symbol, Type, TypeEvaluator};
use swc_atoms::{Atom, atom};
use swc_common::Spanned;
use swc_ecma_ast as ast;

use crate::contract::ContractBuilder;
use crate::dispatch::is_single_file_component;
use crate::react::format_default_value;
use crate::syntax_nodes::{
    Class, defer_declared_type, get_argument, get_type_argument, list_destructured_names, parse_call,
    parse_type_reference,
};

#[derive(Default)]
struct Definition {
    props: Option<LazyType>,
    events: Option<LazyType>,
    slots: Option<LazyType>,
    bindings: Option<LazyType>,
}

impl Definition {
    /// From the `arguments` of `Component<Props, Exports, Bindings>`.
    fn from_type_arguments<'a>(
        evaluator: &mut TypeEvaluator<'a>,
        arguments: &'a [Box<ast::TsType>],
        scope: Scope<'a>,
    ) -> Self {
        let [props, bindings] = [0, 2].map(|index| Some(evaluator.defer_annotation(arguments.get(index)?, scope)));
        Self { props, bindings, ..Self::default() }
    }
}

/// Adds the contract of a component whose type is `Component` with the type `arguments`.
pub fn add_typed_contract<'a>(
    builder: &mut ContractBuilder<'a, '_>,
    arguments: &'a [Box<ast::TsType>],
    scope: Scope<'a>,
) {
    let definition = Definition::from_type_arguments(builder.evaluator, arguments, scope);
    add_definition(builder, &definition);
}

fn find_definition<'a>(evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) -> Option<Definition> {
    if let Some(Class { node, scope, .. }) = Class::from_symbol(symbol) {
        scope.file().get_source_text(&node.super_class).starts_with("SvelteComponent").then_some(())?;
        let scope = evaluator.bind_type_arguments(node.type_params.as_deref(), &[], scope);
        let arguments = evaluator.defer_type_arguments(node.super_type_params.as_deref(), scope);
        let [props, events, slots] = [0, 1, 2].map(|index| arguments.get(index).copied());
        return Some(Definition { props, events, slots, bindings: None });
    }
    // `Component<Props, Exports, Bindings>` is matched by its name, since Svelte declares it in an ambient module.
    if let Some((arguments, scope)) = find_component_arguments(symbol) {
        return Some(Definition::from_type_arguments(evaluator, arguments, scope));
    }
    // svelte-package declares a generic component as a function of `(internal, props)`.
    let value = evaluator.evaluate_value(symbol);
    let statics = evaluator.get_structure(value);
    let signature = statics.call_signatures.first().filter(|_| statics.members.contains_key(&atom!("z_$$bindings")))?;
    let signature = evaluator.get_base_signature(signature);
    Some(Definition { props: Some(evaluator.list_parameters(&signature).get(1)?.value), ..Definition::default() })
}

fn find_component_arguments<'a>(symbol: &Symbol<'a>) -> Option<(&'a [Box<ast::TsType>], Scope<'a>)> {
    let Symbol::Declared(scope, _) = symbol else { return None };
    symbol.find_declarations().into_iter().find_map(|declaration| {
        let Declaration::Variable(variable) = declaration else { return None };
        let (name, arguments) = parse_type_reference(&variable.name.as_ident()?.type_ann.as_ref()?.type_ann)?;
        (name == "Component" && !arguments.is_empty()).then_some((arguments, *scope))
    })
}

pub fn is_component<'a>(evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) -> bool {
    is_single_file_component(evaluator, symbol) || find_definition(evaluator, symbol).is_some()
}

fn add_props(builder: &mut ContractBuilder<'_, '_>, props: LazyType) {
    let props = builder.evaluator.force_type(props);
    let mut structure = builder.merge_branches(props);
    structure.members.retain(|name, _| !name.starts_with("$$"));
    builder.add_props(&structure);
    if props == Type::ANY {
        builder.open_contract("");
    }
}

fn add_definition(builder: &mut ContractBuilder<'_, '_>, definition: &Definition) {
    match definition.props {
        Some(props) => add_props(builder, props),
        None => builder.open_contract(""),
    }
    for (outputs, kind) in [(definition.events, PropKind::Event), (definition.slots, PropKind::Slot)] {
        let Some(outputs) = outputs.map(|outputs| builder.evaluator.force_type(outputs)) else { continue };
        builder.add_outputs(outputs, kind);
    }
    let Some(bindings) = definition.bindings.map(|bindings| builder.evaluator.force_type(bindings)) else { return };
    let members = builder.evaluator.list_union_members(bindings);
    let names: Option<Vec<Atom>> = members.iter().map(|member| builder.evaluator.get_property_key(*member)).collect();
    for prop in &mut builder.component.props {
        prop.is_bindable = names.as_ref().map(|names| names.iter().any(|name| **name == prop.name));
    }
}

/// Reads `let { size = "md", value = $bindable() }: Props = $props()`.
fn add_rune_props<'a>(
    builder: &mut ContractBuilder<'a, '_>,
    variable: &'a ast::VarDeclarator,
    call: &'a ast::CallExpr,
    scope: Scope<'a>,
) {
    let annotation = match &variable.name {
        ast::Pat::Object(pattern) => pattern.type_ann.as_ref(),
        other => other.as_ident().and_then(|name| name.type_ann.as_ref()),
    };
    match annotation.map(|annotation| &*annotation.type_ann).or(get_type_argument(call)) {
        Some(node) => {
            let props = builder.evaluator.defer_annotation(node, scope);
            add_props(builder, props);
        }
        None => builder.open_contract("untyped props"),
    }
    builder.component.props.iter_mut().for_each(|prop| prop.is_bindable = Some(false));
    for (name, default) in list_destructured_names(&variable.name) {
        let bindable = default.and_then(parse_call).filter(|(path, _)| *path == ["$bindable"]);
        let default = bindable.as_ref().map_or(default, |(_, call)| get_argument(call, 0));
        let default = default.map(|default| format_default_value(builder.evaluator, default, scope));
        if default.is_some() || bindable.is_some() || !builder.component.has_undescribed_prop(name) {
            let prop = builder.add_member(name, None, "");
            prop.default = default.filter(|code| code != "undefined").or(prop.default.take());
            prop.is_bindable = Some(bindable.is_some());
        }
    }
}

fn add_legacy_prop<'a>(
    builder: &mut ContractBuilder<'a, '_>,
    name: &str,
    variable: &'a ast::VarDeclarator,
    comment: &str,
    scope: Scope<'a>,
) {
    let annotation =
        variable.name.as_ident().and_then(|name| name.type_ann.as_ref()).map(|annotation| &*annotation.type_ann);
    // The evaluator does not read a JSDoc type, which overrides the type of the initializer.
    let initializer = variable.init.as_deref().filter(|_| !comment.contains("@type"));
    let value = defer_declared_type(builder.evaluator, annotation, initializer, scope);
    let default = variable.init.as_deref().map(|default| format_default_value(builder.evaluator, default, scope));
    let prop = builder.add_prop(name, value, comment);
    (prop.required, prop.default) = (Some(default.is_none()), default.filter(|code| code != "undefined"));
}

/// Reads `export let size` and `export { className as class }`.
fn add_legacy_props<'a>(builder: &mut ContractBuilder<'a, '_>, item: &'a ast::ModuleDecl, file: &'a SourceFile) {
    let scope = Scope::from_file(file);
    let list = item
        .as_export_decl()
        .and_then(|export| export.decl.as_var())
        .filter(|list| list.kind != ast::VarDeclKind::Const);
    for variable in list.into_iter().flat_map(|list| &list.decls) {
        if let Some(name) = variable.name.as_ident() {
            add_legacy_prop(builder, &name.sym, variable, file.get_leading_doc_comment(item.span()), scope);
        }
    }
    for export in
        item.as_export_named().into_iter().flat_map(|list| &list.specifiers).filter_map(|export| export.as_named())
    {
        let (local_name, name) = (export.orig.atom(), export.exported.as_ref().unwrap_or(&export.orig).atom());
        let lists = file.get_items(&local_name).filter_map(|item| item.as_stmt()?.as_decl()?.as_var());
        let mut variables = lists.filter(|list| list.kind != ast::VarDeclKind::Const).flat_map(|list| &list.decls);
        if let Some(variable) =
            variables.find(|variable| variable.name.as_ident().is_some_and(|name| name.sym == *local_name))
        {
            add_legacy_prop(builder, &name, variable, file.get_doc_comment(&local_name), scope);
        }
    }
}

fn add_source<'a>(builder: &mut ContractBuilder<'a, '_>, file: &'a SourceFile) {
    let (template, scope) = (Template::parse(&file.text, TemplateDialect::Svelte), Scope::from_file(file));
    let instance_script = template
        .list_root_scripts()
        .find(|script| ["module", "context"].iter().all(|name| script.get_attribute(name).is_none()));
    let is_in_instance = |item: &&ast::ModuleItem| {
        instance_script
            .is_some_and(|script| script.content_range.contains(&storybook_syntax::span_to_range(item.span()).start))
    };
    for item in file.ast.body.iter().filter(is_in_instance) {
        item.as_module_decl().into_iter().for_each(|item| add_legacy_props(builder, item, file));
        let variables =
            item.as_stmt().and_then(|statement| statement.as_decl()?.as_var()).into_iter().flat_map(|list| &list.decls);
        for variable in variables {
            match variable.init.as_deref().and_then(parse_call) {
                Some((path, call)) if path == ["$props"] => add_rune_props(builder, variable, call, scope),
                Some((path, call))
                    if path == ["createEventDispatcher"]
                        && let Some(node) = get_type_argument(call) =>
                {
                    let events = builder.evaluator.defer_annotation(node, scope);
                    let events = builder.evaluator.force_type(events);
                    builder.add_outputs(events, PropKind::Event);
                }
                _ => {}
            }
        }
    }
    if ["$$restProps", "$$props", "$$Props"].iter().any(|name| file.text.contains(name)) {
        builder.open_contract("$$restProps");
    }
    builder.add_template_slots(&template, TemplateDialect::Svelte);
    // An `on:name` without a value forwards the event.
    let forwarded =
        template.nodes.iter().flat_map(|node| &node.attributes).filter(|attribute| attribute.value.is_none());
    let forwarded_names = forwarded.filter_map(|attribute| attribute.name.strip_prefix("on:")?.split('|').next());
    let dispatched_names = file
        .text
        .split("dispatch(")
        .skip(1)
        .filter_map(|rest| rest.strip_prefix(['"', '\''])?.split(['"', '\'']).next());
    for name in forwarded_names.chain(dispatched_names) {
        builder.add_output(name, PropKind::Event, None, "");
    }
    if let Some((comment, _)) = file.text.split_once("@component").and_then(|(_, rest)| rest.split_once("-->")) {
        JsDoc::parse(comment.trim()).apply_to_component(&mut builder.component);
    }
}

pub fn add_contract<'a>(builder: &mut ContractBuilder<'a, '_>, symbol: &Symbol<'a>) {
    match symbol.file().filter(|_| is_single_file_component(builder.evaluator, symbol)) {
        Some(file) => add_source(builder, file),
        None => {
            let definition = find_definition(builder.evaluator, symbol).unwrap_or_default();
            add_definition(builder, &definition);
        }
    }
}
