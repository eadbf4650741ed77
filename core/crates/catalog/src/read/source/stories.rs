//! Reads one story file: args from the interpreter, the component from its types, and each story's source code.

use std::collections::HashMap;
use std::sync::Arc;

use storybook_interpreter::{Interpreter, create_marker};
use storybook_model::{
    Component, Entry, FileScope, Framework, PropCompleteness, PropKind, Story, StoryGroup, is_component_name,
    is_dom_attribute,
};
use storybook_project::ProjectLinker;
use storybook_syntax::jsdoc::JsDoc;
use storybook_typescript::{DeclarationSpace, SourceFile, Symbol, TypeEvaluator};

use super::FRAMEWORK;
use super::csf_ast::{CsfAstReader, CsfNode, Fields, INHERITED_ARGS};
use super::exports::Export;
use super::scope::{self, StorybookStripper};
use super::story_components::{self, StoryComponents};
use crate::read::csf;

pub fn read_story_file<'a>(
    linker: &'a ProjectLinker<'_>,
    file: &'a SourceFile,
    entries: &[Entry],
    preview: &csf::PreviewAnnotations,
    story_components: &StoryComponents,
    framework: Framework,
) -> StoryGroup {
    let mut interpreter = Interpreter::new(linker);
    let module = interpreter.instantiate(&file.module);
    let namespace = interpreter.get_namespace(module);
    let mut group = csf::extract_story_file(&mut interpreter, module, &namespace, entries, preview, framework).group;

    let (mut evaluator, ast_reader) = (FRAMEWORK.create_evaluator(linker), CsfAstReader::new(file));
    let meta = ast_reader.read_meta_fields();
    let mut inferred_component = std::mem::take(&mut group.component);
    let mut component =
        extract_meta_component(&mut evaluator, linker, &ast_reader, &meta, story_components).unwrap_or_default();
    // An arg that a closed contract does not list is a story control, not a prop.
    let is_story_control = |name: &str| {
        component.prop_completeness == PropCompleteness::Closed
            && component.find_prop(name).is_none()
            && !(component.element.is_some() && is_dom_attribute(name))
            && !component.has_undescribed_prop(name)
    };
    inferred_component
        .props
        .iter_mut()
        .filter(|prop| is_story_control(&prop.name))
        .for_each(|prop| prop.kind = Some(PropKind::Control));
    // An arg such as `children: "Save"` does not give the type of a forwarded DOM attribute.
    let forwarded_props =
        inferred_component.props.iter_mut().filter(|prop| component.element.is_some() && is_dom_attribute(&prop.name));
    forwarded_props.filter(|prop| prop.get_suggested_values().is_empty()).for_each(|prop| prop.r#type = None);
    component.description = inferred_component.description.take().or(component.description.take());
    component.merge(Component { parts: Vec::new(), export_name: None, ..inferred_component });
    group.framework = component.framework.filter(|_| framework == Framework::React).unwrap_or(framework);
    group.component = component;

    let mut scopes_by_path = HashMap::new();
    for (story, entry) in group.stories.iter_mut().zip(entries) {
        let Some(Symbol::Declared(declaring_scope, name)) =
            entry.export_name.as_ref().and_then(|name| evaluator.resolve_export(file, name, DeclarationSpace::Value))
        else {
            continue;
        };
        let (stripper, scope) = scopes_by_path.entry(&declaring_scope.file().path).or_insert_with(|| {
            let stripper = StorybookStripper::new(declaring_scope.file());
            let scope = Arc::new(scope::collect_file_scope(&mut evaluator, &stripper, &story_components.api));
            (stripper, scope)
        });
        let empty_meta = Fields::new();
        let meta = if std::ptr::eq(declaring_scope.file(), file) { &meta } else { &empty_meta };
        set_story_source(story, &CsfAstReader::new(declaring_scope.file()), &name, meta, stripper, scope);
    }
    group
}

/// Extracts `preferred_export` if it is set, and otherwise the component that `node` refers to.
fn extract_referenced_component<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    linker: &'a ProjectLinker<'_>,
    file: &'a SourceFile,
    node: &CsfNode<'a>,
    preferred_export: Option<&Export>,
    story_components: &StoryComponents,
) -> Option<Component> {
    let resolved = story_components::resolve_component_reference(evaluator, file, node);
    let reference = resolved.as_ref().map(|(_, reference)| reference);
    if let Some(export) = preferred_export.or_else(|| story_components.api.find_by_identity(&reference?.identity)) {
        let member = reference.filter(|reference| reference.identity == export.identity);
        return story_components.extract_compound_component(
            evaluator,
            linker,
            export,
            member.and_then(|reference| reference.member.as_deref()),
        );
    }
    let (symbol, reference) = resolved?;
    let main_name = reference.member.map(|member| format!("{}.{member}", reference.local_name));
    Some(story_components::promote_part(
        FRAMEWORK.extract_component(evaluator, &symbol, &reference.local_name),
        main_name,
    ))
}

/// Extracts `meta.component`, with `meta.subcomponents` as additional parts.
fn extract_meta_component<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    linker: &'a ProjectLinker<'_>,
    ast_reader: &CsfAstReader<'a>,
    meta: &Fields<'a>,
    story_components: &StoryComponents,
) -> Option<Component> {
    let file = ast_reader.file;
    let main_node = meta.get("component").unwrap_or(&CsfNode::Name(""));
    let mut main = extract_referenced_component(
        evaluator,
        linker,
        file,
        main_node,
        story_components.exports_by_story_file.get(&file.path),
        story_components,
    )?;
    for (_, node) in
        ast_reader.read_nested_fields(meta, "subcomponents").iter().filter(|(name, _)| is_component_name(name))
    {
        let is_listed = |part: &Component| {
            std::iter::once(&main).chain(&main.parts).any(|listed| listed.export_name == part.export_name)
        };
        let part = extract_referenced_component(evaluator, linker, file, node, None, story_components)
            .filter(|part| !is_listed(part));
        main.parts.extend(part.map(|part| Component { parts: Vec::new(), ..part }));
    }
    Some(main)
}

/// Sets `story.source` to a self-contained object literal with all the story's args and its render function.
fn set_story_source<'a>(
    story: &mut Story,
    ast_reader: &CsfAstReader<'a>,
    name: &'a str,
    meta: &Fields<'a>,
    stripper: &StorybookStripper<'_>,
    scope: &Arc<FileScope>,
) {
    let story_fields = ast_reader.read_declaration_fields(name);
    let args: Fields<'_> = [(meta, "args"), (&story_fields, INHERITED_ARGS), (&story_fields, "args")]
        .into_iter()
        .flat_map(|(fields, key)| ast_reader.read_nested_fields(fields, key))
        .collect();
    let mut arg_sources = Vec::new();
    for (name, node) in args {
        match (node, story.args.get_mut(name)) {
            (CsfNode::Expr(expr), Some(value)) if stripper.is_spy(expr) => *value = create_marker("function"),
            (_, Some(_)) => arg_sources.extend(
                stripper.get_stripped_code(&node).map(|code| format!("{}: {code}", serde_json::Value::from(name))),
            ),
            (_, None) => {}
        }
    }
    let render = [&story_fields, meta].into_iter().find(|fields| fields.contains_key("render"));
    let function = render
        .and_then(|fields| stripper.get_stripped_code(ast_reader.read_nested_fields(fields, "render").get("render")?));
    story.has_render = render.is_some();
    story.source = Some(format!(
        "{{ args: {{\n{}\n}},\n{} }}",
        arg_sources.join(",\n"),
        function.map(|code| format!("render: {code}")).unwrap_or_default()
    ));
    story.description = story.description.take().or(JsDoc::from_comment(ast_reader.file.get_doc_comment(name)).text);
    story.scope = Some(scope.clone());
}
