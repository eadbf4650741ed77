//! Reads `.storybook/main`.

mod aliases;
mod location;
mod path_expressions;
mod specifiers;

use std::collections::HashSet;
use std::sync::Arc;

use futures::future::join_all;
use serde_json::Value as Json;
use storybook_interpreter::ir::Expr;
use storybook_interpreter::{Certainty, FunctionTraversal, Interpreter, is_marker, walk_expr};
use storybook_io::boxed;
use storybook_model::error::Result;
use storybook_model::{Framework, LoadError};
use storybook_project::{Project, ProjectLinker, paths};
use storybook_settings::{Location, parse_http_url};
use storybook_typescript::SourceFile;

pub use self::location::{find_config_file, find_main_files};
use self::path_expressions::PathEvaluator;
pub use self::specifiers::MatchedFile;
use self::specifiers::{Specifier, evaluate_path_entries};
use crate::read::composed::StorybookRef;

pub const DEFAULT_DOCS_NAME: &str = "Docs";
const REACT_NATIVE_PACKAGES: [&str; 3] =
    ["@storybook/react-native", "@storybook/addon-ondevice", "@storybook/addon-react-native-web"];

pub struct StorybookConfig {
    /// Such as `/repo/.storybook`.
    pub directory: String,
    pub preview: Option<String>,
    pub framework_package: Option<String>,
    pub is_react_native: bool,
    pub docs: DocsOptions,
    pub refs: Vec<StorybookRef>,
    pub files: Vec<MatchedFile>,
    pub load_errors: Vec<LoadError>,
}

#[derive(Clone)]
pub struct DocsOptions {
    pub default_name: String,
    /// Up to Storybook 8, whether all or no story files get a docs page, whatever their tags.
    pub autodocs: Option<bool>,
}

/// The fields of a configuration. A value that cannot be computed is a marker.
struct MainFields {
    stories: Vec<Json>,
    docs: Json,
    refs: Vec<StorybookRef>,
    string_literals: Vec<String>,
}

/// Finds the first field called `name` in any object literal of `file`.
fn find_field_expr<'a>(file: &'a SourceFile, name: &str) -> Option<&'a Expr> {
    let mut field = None;
    file.module.walk_exprs(FunctionTraversal::All, &mut |expr| field = field.or(expr.find_field(name)));
    field
}

/// Evaluates the field `name` of the exported configuration, or else of any object literal, as in CommonJS.
fn evaluate_field(interpreter: &mut Interpreter<'_>, file: &SourceFile, name: &str) -> Json {
    let module = interpreter.instantiate(&file.module);
    let namespace = interpreter.get_namespace(module);
    let default = interpreter.get_field(&namespace, "default");
    let config = interpreter.get_sole_argument(&default).unwrap_or(default);
    let literal_field = interpreter.evaluate(module, &[], find_field_expr(file, name).unwrap_or(&Expr::Unknown));
    let values =
        [interpreter.get_likely_path(&config, &[name]), interpreter.get_field(&namespace, name), literal_field];
    let mut json_values = values.iter().map(|value| interpreter.to_json(value, Certainty::Likely));
    json_values.find(|json| !is_marker(json)).unwrap_or_default()
}

/// `refs` is an object, or a function that returns one. The URLs of a function depend on its arguments, and are unknown.
fn list_refs(interpreter: &mut Interpreter<'_>, file: &SourceFile) -> Vec<StorybookRef> {
    let mut fields = serde_json::Map::new();
    match evaluate_field(interpreter, file, "refs") {
        Json::Object(refs) => {
            fields.extend(refs.into_iter().filter(|(_, value)| !value["url"].is_null() && value["disable"] != true))
        }
        _ => walk_expr(find_field_expr(file, "refs").unwrap_or(&Expr::Unknown), FunctionTraversal::All, &mut |expr| {
            let refs = expr.literal_fields().filter(|(_, value)| value.find_field("url").is_some());
            fields.extend(refs.map(|(id, _)| (id.to_string(), Json::Null)));
        }),
    }
    let to_ref = |(id, value): (String, Json)| {
        let url = value["url"].as_str().unwrap_or_default().to_owned();
        let location = parse_http_url("a ref", &url).ok().map(Location::Url);
        StorybookRef { id, title: value["title"].as_str().map(str::to_owned), url, location }
    };
    fields.into_iter().map(to_ref).collect()
}

fn evaluate_main(linker: &ProjectLinker<'_>, file: &SourceFile) -> MainFields {
    let (mut interpreter, directory) = (Interpreter::new(linker), paths::parent(&file.path));
    let mut string_literals = Vec::new();
    file.module.walk_exprs(FunctionTraversal::All, &mut |expr| {
        string_literals.extend(expr.as_string().map(ToString::to_string));
    });
    let mut stories = evaluate_field(&mut interpreter, file, "stories").as_array().cloned().unwrap_or_default();
    if stories.is_empty() || stories.iter().any(|entry| Specifier::parse(directory, entry).is_none()) {
        let evaluator = PathEvaluator::new(file, paths::parent(directory));
        let stories_expr = find_field_expr(file, "stories").unwrap_or(&Expr::Unknown);
        stories.extend(evaluate_path_entries(&evaluator, stories_expr, directory));
        // For entries that are computed at run time, fall back to the string literals that look like globs.
        let glob_literals = string_literals.iter().filter(|text| {
            text.starts_with('.') && text.contains('*') && (text.contains("stor") || text.contains("mdx"))
        });
        stories.extend(glob_literals.map(|text| Json::from(text.as_str())));
    }
    let docs = evaluate_field(&mut interpreter, file, "docs");
    MainFields { stories, docs, refs: list_refs(&mut interpreter, file), string_literals }
}

/// Registers the aliases of `main`, and those of the Vite configuration that Storybook merges into its own.
async fn load_bundler_aliases(project: &Project, main: &SourceFile) {
    let project_directory = paths::parent(paths::parent(&main.path));
    project.add_bundler_aliases(aliases::extract_aliases(main, project_directory));
    if let Some(path) = find_config_file(project, &format!("{project_directory}/vite.config")).await
        && let Ok(vite_config) = project.parse_source(&path).await
    {
        project.add_bundler_aliases(aliases::extract_aliases(&vite_config, project_directory));
    }
}

#[boxed]
pub async fn read_config(project: &Arc<Project>, main: &str) -> Result<StorybookConfig> {
    let (directory, file) = (paths::parent(main), project.parse_source(main).await?);
    load_bundler_aliases(project, &file).await;
    let is_react_native = REACT_NATIVE_PACKAGES.iter().any(|name| file.text.contains(name));
    let (MainFields { stories, docs, refs, string_literals }, _) =
        project.evaluate(move |linker| evaluate_main(linker, &file)).await?;
    let mut specifiers: Vec<_> = stories.iter().filter_map(|entry| Specifier::parse(directory, entry)).collect();
    if specifiers.is_empty() {
        specifiers.extend(Specifier::parse(directory, &"..".into()));
    }
    let (mut files, mut seen_paths, mut load_errors) = (Vec::new(), HashSet::new(), Vec::new());
    for matches in join_all(specifiers.iter().map(|specifier| specifier.find_matching_files(project))).await {
        let matches = matches.map_err(|error| load_errors.push(error)).unwrap_or_default();
        files.extend(matches.into_iter().filter(|file| seen_paths.insert(file.path.clone())));
    }
    let is_framework = |text: &String| {
        text.starts_with("@storybook/") && !text.contains("addon") && Framework::from_package_name(text).is_some()
    };
    Ok(StorybookConfig {
        directory: directory.to_owned(),
        preview: find_config_file(project, &format!("{directory}/preview")).await,
        framework_package: string_literals.into_iter().find(is_framework),
        is_react_native,
        docs: DocsOptions {
            default_name: docs["defaultName"].as_str().unwrap_or(DEFAULT_DOCS_NAME).to_owned(),
            autodocs: docs["autodocs"].as_bool(),
        },
        refs,
        files,
        load_errors,
    })
}
