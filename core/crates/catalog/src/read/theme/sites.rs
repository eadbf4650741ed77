//! Finds where an application states a library's theme, and evaluates what it passes there.

use std::sync::Arc;

use storybook_discovery::{DiscoveredApplication, ScannedFile, get_package_name};
use storybook_interpreter::ir::{Atom, Element, Expr};
use storybook_interpreter::{Export, FunctionTraversal, Interpreter, Module, Value, walk_expr, walk_statements};
use storybook_io::boxed;
use storybook_model::SortExt;
use storybook_project::{Project, paths};
use storybook_tokens::{has_any_word, split_name};

use super::libraries::{ThemeMechanism, ThemedLibrary};

/// A provider in a file with one of these words in its name encloses the application, and not one page of it.
const ROOT_FILE_WORDS: &str = "app main root layout provider providers theme themes registry";
const MAX_CANDIDATE_FILES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SiteKind {
    Provider,
    Factory,
    Config,
}

/// The file that states the theme.
pub struct ThemeFile {
    pub kind: SiteKind,
    pub module: Arc<Module>,
    /// The local names of the library's providers or factories.
    local_names: Vec<String>,
    /// Each module that renders an export of this one, with that export's name and its local name there.
    renderers: Vec<(Arc<Module>, String, String)>,
}

/// The arguments for the adapter's function of the site's kind.
pub struct SiteArguments {
    /// The variable that holds the theme.
    pub label: Option<Atom>,
    pub values: Vec<Value>,
}

fn list_local_names(file: &ScannedFile, library: &ThemedLibrary, names: &[&str]) -> Vec<String> {
    let imports = file.imports.iter().filter(|import| get_package_name(&import.specifier) == Some(library.package));
    let local_names = imports.flat_map(|import| {
        let get_name = |name| if name == "default" { paths::file_name(&import.specifier) } else { name };
        import.bindings.iter().filter(move |binding| names.contains(&get_name(binding.name.as_str())))
    });
    local_names.map(|binding| binding.local_name.clone()).collect()
}

pub fn has_root_name(path: &str, root: &str) -> bool {
    let stem = paths::file_name(path).split('.').next().unwrap_or_default();
    let directory = paths::parent(path);
    match stem {
        "index" if directory == root || paths::file_name(directory) == "src" => true,
        "index" => has_any_word(&split_name(paths::file_name(directory)), ROOT_FILE_WORDS),
        _ => has_any_word(&split_name(stem), ROOT_FILE_WORDS),
    }
}

fn is_named(expr: &Expr, local_names: &[String]) -> bool {
    matches!(expr, Expr::Identifier(name) if local_names.iter().any(|local_name| name == local_name.as_str()))
}

fn list_elements<'a>(module: &'a Module, local_names: &[String]) -> Vec<(&'a Expr, &'a Element)> {
    let mut elements = Vec::new();
    module.walk_exprs(FunctionTraversal::All, &mut |expr| {
        if let Expr::Element(element) = expr
            && is_named(&element.tag, local_names)
        {
            elements.push((expr, &**element));
        }
    });
    elements
}

/// Whether `element` renders what its component or its router passes.
fn wraps_children(element: &Element) -> bool {
    let is_content = |child: &Expr| {
        let name = if let Expr::Element(child) = child { child.tag.trailing_name() } else { child.trailing_name() };
        name.is_some_and(|name| matches!(name.as_str(), "children" | "App" | "Outlet" | "RouterProvider"))
    };
    match element.props.find_field("children") {
        Some(Expr::Array(children)) => children.iter().any(|child| is_content(&child.value)),
        child => child.is_some_and(is_content),
    }
}

/// The outermost provider that has a theme, or else the outermost one.
fn find_provider<'a>(module: &'a Module, local_names: &[String]) -> Option<(&'a Expr, &'a Element)> {
    list_elements(module, local_names)
        .into_iter()
        .min_by_key(|(_, element)| element.props.find_field("theme").is_none())
}

/// The calls that create a theme and are not the base of another call, each with the variable that holds the result.
fn list_factory_calls<'a>(module: &'a Module, local_names: &[String]) -> Vec<(&'a Expr, Option<Atom>)> {
    let (mut calls, mut used_names) = (Vec::<(&Expr, Option<Atom>)>::new(), Vec::new());
    for step in module.steps() {
        let variable = step.as_binding().map(|(name, _)| name.clone());
        walk_statements(std::slice::from_ref(step), FunctionTraversal::All, &mut |expr| {
            let Expr::Call(call) = expr else { return };
            if !is_named(&call.callee, local_names) || call.args.is_empty() {
                return;
            }
            calls.retain(|(_, earlier_variable)| variable.is_none() || *earlier_variable != variable);
            calls.push((expr, variable.clone()));
            for argument in &call.args {
                walk_expr(&argument.value, FunctionTraversal::None, &mut |operand| {
                    used_names.extend(operand.root_name().filter(|name| Some(*name) != variable.as_ref()))
                });
            }
        });
    }
    calls.retain(|(_, variable)| variable.as_ref().is_none_or(|variable| !used_names.contains(&variable)));
    calls
}

async fn parse_module(project: &Project, path: &str) -> Option<Arc<Module>> {
    Some(project.parse_source(path).await.ok()?.module.clone())
}

/// The files that import one of `names` from `library`: those with a root's name first, then the least nested.
fn list_importers<'a>(
    application: &'a DiscoveredApplication,
    library: &ThemedLibrary,
    names: &[&str],
) -> Vec<(&'a str, Vec<String>)> {
    let importers =
        application.source_files.iter().map(|file| (file.path.as_str(), list_local_names(file, library, names)));
    let mut importers: Vec<_> = importers.filter(|(_, local_names)| !local_names.is_empty()).collect();
    importers
        .stable_sort_by_cached_key(|(path, _)| (!has_root_name(path, &application.root), path.matches('/').count()));
    importers.truncate(MAX_CANDIDATE_FILES);
    importers
}

async fn find_renderers(
    project: &Project,
    application: &DiscoveredApplication,
    module: &Module,
) -> Vec<(Arc<Module>, String, String)> {
    let mut renderers = Vec::new();
    for file in &application.source_files {
        for import in &file.imports {
            // An index file in the module's directory may re-export it.
            let is_target = |path: &String| {
                module.key == path.as_str()
                    || (paths::file_name(path).starts_with("index.")
                        && paths::is_within(&module.key, paths::parent(path)))
            };
            let bindings = import.bindings.iter().filter(|_| import.local_path.as_ref().is_some_and(is_target));
            for binding in bindings.filter(|binding| {
                binding.element_count > 0 && module.exports.contains_key(&Atom::from(binding.name.as_str()))
            }) {
                let renderer = parse_module(project, &file.path).await;
                renderers.extend(renderer.map(|renderer| (renderer, binding.name.clone(), binding.local_name.clone())));
            }
        }
    }
    renderers
}

/// At most one file of each kind, in descending order of reliability.
#[boxed]
pub async fn find_theme_files(
    project: &Project,
    application: &DiscoveredApplication,
    library: &ThemedLibrary,
) -> Vec<ThemeFile> {
    let (mut files, mut provider_without_theme) = (Vec::new(), None);
    for (path, local_names) in list_importers(application, library, library.providers) {
        let Some(module) = parse_module(project, path).await else { continue };
        let provider = find_provider(&module, &local_names).map(|(_, element)| element);
        let is_root = has_root_name(path, &application.root) && library.mechanism != ThemeMechanism::ZoneSelector;
        let Some(provider) = provider.filter(|element| is_root || wraps_children(element)) else {
            continue;
        };
        let has_theme = provider.props.find_field("theme").is_some();
        let renderers = find_renderers(project, application, &module).await;
        let file = ThemeFile { kind: SiteKind::Provider, module, local_names, renderers };
        if has_theme {
            files.push(file);
            break;
        }
        provider_without_theme.get_or_insert(file);
    }
    for (path, local_names) in list_importers(application, library, library.factories) {
        if let Some(module) =
            parse_module(project, path).await.filter(|module| !list_factory_calls(module, &local_names).is_empty())
        {
            files.push(ThemeFile { kind: SiteKind::Factory, module, local_names, renderers: Vec::new() });
            break;
        }
    }
    let config_paths = application
        .packages
        .iter()
        .flat_map(|package| library.config_files.iter().map(|file| paths::join(&package.directory, file)));
    if let Some(path) = project.find_first_file(config_paths.collect::<Vec<_>>()).await
        && let Some(module) = parse_module(project, &path).await
    {
        files.push(ThemeFile { kind: SiteKind::Config, module, local_names: Vec::new(), renderers: Vec::new() });
    }
    files.extend(provider_without_theme);
    files
}

impl ThemeFile {
    /// The paths of the modules that this value holds.
    pub fn list_paths(&self) -> impl Iterator<Item = &str> {
        let modules = self.renderers.iter().map(|(module, ..)| module).chain([&self.module]);
        modules.map(|module| module.key.as_str())
    }

    /// Identifies this value, given the content of the files of `list_paths`.
    pub fn format_cache_key(&self) -> String {
        let Self { kind, module, local_names, renderers } = self;
        let renderers = renderers.iter().map(|(module, name, local_name)| [module.key.as_str(), name, local_name]);
        format!(" {kind:?} {:?} {local_names:?} {:?}", module.key.as_str(), Vec::from_iter(renderers))
    }

    /// One entry for each theme in the file.
    pub fn evaluate_arguments(&self, interpreter: &mut Interpreter<'_>) -> Vec<SiteArguments> {
        let module = interpreter.instantiate(&self.module);
        match self.kind {
            SiteKind::Provider => self.evaluate_provider(interpreter).unwrap_or_default(),
            SiteKind::Factory => {
                let evaluate_call = |(expr, label): (&Expr, Option<Atom>)| {
                    let Expr::Call(call) = expr else { return None };
                    let operands =
                        call.args.iter().map(|item| if item.is_spread { &Expr::Unknown } else { &item.value });
                    Some(SiteArguments {
                        label,
                        values: interpreter.evaluate_at(module, expr, None, &operands.collect::<Vec<_>>())?,
                    })
                };
                list_factory_calls(&self.module, &self.local_names).into_iter().filter_map(evaluate_call).collect()
            }
            SiteKind::Config => {
                let namespace = interpreter.get_namespace(module);
                vec![SiteArguments { label: None, values: vec![interpreter.get_field(&namespace, "default")] }]
            }
        }
    }

    /// The props of the component that contains `provider`, if the application renders it in exactly one place.
    fn evaluate_component_props(&self, interpreter: &mut Interpreter<'_>, provider: &Expr) -> Option<Vec<Value>> {
        let contains_provider = |export_name: &str| {
            let Some(Export::Local(local)) = self.module.exports.get(&Atom::from(export_name)) else { return false };
            let mut is_found = false;
            for value in self.module.list_assigned_values(local) {
                walk_expr(value, FunctionTraversal::All, &mut |expr| is_found |= std::ptr::eq(expr, provider));
            }
            is_found
        };
        let renderers = self.renderers.iter().filter(|(_, export_name, _)| contains_provider(export_name));
        let uses = renderers.flat_map(|(module, _, local_name)| {
            list_elements(module, std::slice::from_ref(local_name)).into_iter().map(move |element| (module, element))
        });
        let [(module, (expr, element))] = uses.collect::<Vec<_>>()[..] else { return None };
        let module = interpreter.instantiate(module);
        interpreter.evaluate_at(module, expr, None, &[&element.props])
    }

    fn evaluate_provider(&self, interpreter: &mut Interpreter<'_>) -> Option<Vec<SiteArguments>> {
        let (expr, element) = find_provider(&self.module, &self.local_names)?;
        let (module, component_props) =
            (interpreter.instantiate(&self.module), self.evaluate_component_props(interpreter, expr));
        // `theme={isDark ? dark : light}` states two themes.
        let variants = match element.props.find_field("theme") {
            Some(Expr::Conditional(parts)) => {
                [&parts[2], &parts[1]].map(|theme| (theme.trailing_name().cloned(), Some(theme))).into()
            }
            _ => vec![(None, None)],
        };
        let evaluate_variant = |(label, theme): (Option<Atom>, Option<&Expr>)| {
            let props = select_props(&element.props, theme);
            Some(SiteArguments {
                label,
                values: interpreter.evaluate_at(module, expr, component_props.as_deref(), &[&props])?,
            })
        };
        variants.into_iter().map(evaluate_variant).collect()
    }
}

/// `props` without the children, and with `theme` in place of its theme.
fn select_props(props: &Expr, theme: Option<&Expr>) -> Expr {
    use storybook_interpreter::ir::Field;
    let Expr::Object(fields) = props else { return Expr::Unknown };
    let select_field = |field: &Field| match (field, theme) {
        (Field::Value(Expr::String(key), _), _) if key == "children" => None,
        (Field::Value(name @ Expr::String(key), _), Some(theme)) if key == "theme" => {
            Some(Field::Value(name.clone(), theme.clone()))
        }
        _ => Some(field.clone()),
    };
    Expr::Object(fields.iter().filter_map(select_field).collect())
}
