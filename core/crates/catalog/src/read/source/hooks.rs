//! Finds the hooks that belong to a component, and formats their signatures.

use storybook_model::{Component, Hook, SortExt};
use storybook_project::{ProjectLinker, paths};
use storybook_syntax::jsdoc::JsDoc;
use storybook_typescript::{Type, TypeEvaluator};

use super::exports::{Export, PublicApi};

const MAX_HOOKS: usize = 4;
/// Hooks with these suffixes implement a component, and an application does not call them.
const INTERNAL_SUFFIXES: [&str; 4] = ["Styles", "Classes", "Props", "_unstable"];

/// `Toast` for `useToast`. `None` if `name` is not that of a public hook.
fn get_hook_subject(name: &str) -> Option<&str> {
    let subject = name.strip_prefix("use").filter(|subject| subject.starts_with(char::is_uppercase))?;
    (!INTERNAL_SUFFIXES.iter().any(|suffix| subject.ends_with(suffix))).then_some(subject)
}

/// A hook belongs to a component of its package that has its name, or a similar name and the same directory.
fn is_hook_of(hook: &Export, component: &Export) -> bool {
    let Some(subject) = get_hook_subject(&hook.name).filter(|_| hook.specifier.is_some()) else { return false };
    let stem = ["Root", "Provider", "Container"].iter().find_map(|suffix| component.name.strip_suffix(suffix));
    let stem = stem.filter(|stem| !stem.is_empty()).unwrap_or(&component.name);
    let is_in_same_directory =
        || paths::parent(hook.get_declaring_path()) == paths::parent(component.get_declaring_path());
    (subject == stem && hook.entry_path == component.entry_path)
        || ((subject.starts_with(stem) || stem.ends_with(subject) || stem.strip_suffix("er") == Some(subject))
            && is_in_same_directory())
}

/// Adds the hook to `component`, with the types that its signature names.
fn add_hook(evaluator: &mut TypeEvaluator<'_>, component: &mut Component, hook: Hook, function: Type) {
    let structure = evaluator.get_structure(function);
    // The overload with the fewest type parameters is the easiest to read.
    let overloads = structure.call_signatures.iter();
    let Some(overload) = overloads.min_by_key(|overload| evaluator.list_type_parameters(overload).len()) else {
        return;
    };
    let (signature, references) =
        evaluator.track_references(&mut |evaluator| evaluator.format_call_signature(overload));
    for declaration in evaluator.format_declarations(references) {
        if !component.types.contains(&declaration) {
            component.types.push(declaration);
        }
    }
    component.hooks.push(Hook { signature, ..hook });
}

/// Adds to `component`, which `export` exports, its static hooks such as `Form.useForm`, and its exported hooks.
pub fn add_hooks<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    linker: &'a ProjectLinker<'_>,
    api: &PublicApi,
    export: &Export,
    component: &mut Component,
) {
    evaluator.reset_fuel();
    let Some(symbol) = export.resolve_symbol(evaluator, linker) else { return };
    let value = evaluator.evaluate_value(&symbol);
    let statics = evaluator.get_structure(value);
    for (name, member) in statics.members.iter().filter(|(name, _)| get_hook_subject(name).is_some()).take(MAX_HOOKS) {
        let description = JsDoc::from_comment(evaluator.get_member_comment(member)).text;
        let function = evaluator.force_type(member.value);
        let hook = Hook { name: format!("{}.{name}", export.name), description, ..Hook::default() };
        add_hook(evaluator, component, hook, function);
    }
    let mut hooks: Vec<&Export> = api.exports.iter().filter(|hook| is_hook_of(hook, export)).collect();
    hooks.stable_sort_by_key(|hook| (hook.name.len(), &hook.name));
    hooks.dedup_by_key(|hook| &hook.name);
    for hook in hooks.into_iter().take(MAX_HOOKS) {
        evaluator.reset_fuel();
        let Some(symbol) = hook.resolve_symbol(evaluator, linker) else { continue };
        let (function, declaration) = (evaluator.evaluate_value(&symbol), evaluator.resolve_alias(symbol));
        let comment = declaration.file().zip(declaration.name()).map(|(file, name)| file.get_doc_comment(name));
        let doc = JsDoc::from_comment(comment.unwrap_or_default());
        if doc.get_tag("deprecated").is_none() && doc.get_tag("internal").is_none() {
            let (name, import) = (hook.name.clone(), hook.format_import());
            add_hook(evaluator, component, Hook { name, import, description: doc.text, ..Hook::default() }, function);
        }
    }
}
