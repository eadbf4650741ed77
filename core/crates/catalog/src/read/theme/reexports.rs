//! The theme objects that an installed package re-exports from its dependencies.

use std::sync::Arc;

use serde_json::Value as Json;
use storybook_interpreter::ir::{Atom, Expr};
use storybook_interpreter::{Certainty, Export, Interpreter, Module, Value};
use storybook_io::boxed;
use storybook_project::{Package, Project};
use storybook_tokens::{Exports, TokenFiles, has_any_word, split_name};

use crate::read::module_loader::{ModuleLoader, resolve_package_script};

const THEME_WORDS: &str = "theme themes tokens";

/// `lightTheme` names an object, and `ThemeProvider` and `useTheme` do not.
fn may_name_theme(name: &str) -> bool {
    let words = split_name(name);
    name.starts_with(char::is_lowercase) && words[0] != "use" && has_any_word(&words[words.len() - 1..], THEME_WORDS)
}

fn is_dependency(specifier: &str) -> bool {
    !specifier.starts_with('.')
}

fn list_theme_packages(entry: &Module) -> impl Iterator<Item = &Atom> {
    entry
        .star_exports
        .iter()
        .filter(|specifier| is_dependency(specifier) && has_any_word(&split_name(specifier), THEME_WORDS))
}

fn list_named_reexports(entry: &Module) -> impl Iterator<Item = &Atom> {
    let reexports = entry.exports.iter().filter(|(name, export)| {
        let import = match export {
            Export::From(import) => Some(import),
            Export::Local(local) => entry.get_import(local),
        };
        may_name_theme(name) && import.is_some_and(|import| is_dependency(&import.specifier))
    });
    reexports.map(|(name, _)| name)
}

fn evaluate_themes(interpreter: &mut Interpreter<'_>, entry: &Arc<Module>) -> Exports {
    let module = interpreter.instantiate(entry);
    let mut themes = Vec::new();
    let namespace = interpreter.get_namespace(module);
    themes.extend(list_named_reexports(entry).map(|name| (name.clone(), interpreter.get_field(&namespace, name))));
    for specifier in list_theme_packages(entry) {
        let namespace = interpreter.evaluate(module, &[], &Expr::Import(specifier.clone()));
        let names = interpreter.get_keys(&namespace).0.into_iter().filter(|name| may_name_theme(name));
        themes.extend(names.map(|name| (name.clone(), interpreter.get_field(&namespace, &name))));
    }
    let to_json = |(name, value): (Atom, Value)| (name.to_string(), interpreter.to_json(&value, Certainty::Certain));
    themes.into_iter().map(to_json).collect()
}

#[boxed]
pub async fn load_reexported_themes(project: &Arc<Project>, package: &Package) -> Option<TokenFiles> {
    // An entry module can be a large bundle, so it is parsed only if a dependency may have tokens.
    let manifest: Json = project.read_json(&format!("{}/package.json", package.directory)).await.ok()?;
    let dependencies = ["dependencies", "peerDependencies"].into_iter().filter_map(|key| manifest[key].as_object());
    dependencies.flat_map(|versions| versions.keys()).find(|name| has_any_word(&split_name(name), THEME_WORDS))?;
    let path = resolve_package_script(project, &package.directory, ".").await?;
    let entry = project.parse_source(&path).await.ok()?.module.clone();
    let exports =
        ModuleLoader::new(project).evaluate(move |interpreter| evaluate_themes(interpreter, &entry)).await.ok()?;
    Some(TokenFiles::from_modules(&[(project.display_path(&path), exports)], true))
}
