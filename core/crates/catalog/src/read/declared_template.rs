//! Reads a Vue, Svelte, Angular, Lit or Stencil component from one source file.

use std::sync::Arc;

use storybook_frameworks::{AnyFramework, Framework};
use storybook_typescript::{DeclarationSpace, ImportResolver, SourceFile};

use super::FileComponent;

/// Parses a Vue or Svelte single-file component. `None` if `source` is a script or has a syntax error.
pub fn parse_component_file(source: &str) -> Option<SourceFile> {
    source.trim_start_matches('\u{feff}').trim_start().starts_with('<').then_some(())?;
    let is_vue = ["<template", "defineProps", "<script setup"].iter().any(|marker| source.contains(marker));
    let path = if is_vue && !source.contains("$props()") { "component.vue" } else { "component.svelte" };
    SourceFile::parse(path.into(), Arc::new(source.to_owned())).ok()
}

/// `None` if `file` exports no such component under `name` or by default.
pub fn evaluate_template_component(
    imports: &dyn ImportResolver,
    file: &SourceFile,
    name: &str,
) -> Option<FileComponent> {
    let mut evaluator = AnyFramework.create_evaluator(imports);
    let exports: Vec<String> = evaluator.list_export_names(file).0.iter().map(ToString::to_string).collect();
    let mut find_component = |export_name: &str| {
        let symbol = evaluator.resolve_export(file, export_name, DeclarationSpace::Value)?;
        AnyFramework::detect_framework(&mut evaluator, &symbol).map(|_| symbol)
    };
    let (named, default) = (find_component(name), find_component("default"));
    let mut component_names = exports.clone();
    component_names.retain(|export_name| find_component(export_name).is_some());
    let is_default_export = named.is_none() && default.is_some();
    let Some(symbol) = named.or(default) else {
        return (!component_names.is_empty()).then(|| FileComponent { component_names, exports, ..Default::default() });
    };
    let component = AnyFramework.extract_component(&mut evaluator, &symbol, name);
    Some(FileComponent {
        props: Some(component.props.iter().filter(|prop| prop.kind.is_none()).cloned().collect()),
        unresolved: component.unresolved_types.clone(),
        template_component: Some(Box::new(component)),
        is_default_export,
        component_names,
        exports,
        ..FileComponent::default()
    })
}
