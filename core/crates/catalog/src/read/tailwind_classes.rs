//! Loads what Tailwind needs to compile a class: each root stylesheet with its imports, configurations and plugins.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures::future::join_all;
use indexmap::IndexMap;
use storybook_io::boxed;
use storybook_model::SortExt;
use storybook_project::{Project, paths};
use storybook_tokens::{ClassCompiler, Directive, PluginDefinition, StylesheetDirectives};

use super::stylesheet_files::resolve_import;
use super::tailwind_config::{EvaluatedConfig, load_config_file, load_plugin};

const MAX_STYLESHEETS: usize = 5000;

struct Stylesheet {
    text: Arc<String>,
    statements: StylesheetDirectives,
    import_paths: HashMap<String, String>,
}

/// Stylesheets, and all that they import.
#[derive(Default)]
pub struct ClassStylesheets {
    by_path: IndexMap<String, Stylesheet>,
    /// A stylesheet could not be read, and may define any class.
    pub is_incomplete: bool,
}

/// A font provider's stylesheet has only `@font-face` rules.
pub fn is_font_stylesheet(specifier: &str) -> bool {
    let host = specifier.split_once("//").and_then(|(_, rest)| rest.split('/').next());
    specifier.starts_with("@fontsource") || host.is_some_and(|host| host.contains("font") || host.contains("typekit"))
}

async fn read_stylesheet(project: &Project, path: &str) -> Option<(Stylesheet, bool)> {
    let text = project.read_text(path).await.ok()?;
    let statements = StylesheetDirectives::parse(&text);
    let (mut import_paths, mut has_missing_import) = (HashMap::new(), false);
    for directive in &statements.directives {
        let Directive::Import(specifier) = directive else { continue };
        match resolve_import(project, path, specifier).await {
            Some(import_path) => _ = import_paths.insert(specifier.clone(), import_path),
            None => has_missing_import |= !specifier.starts_with("sass:") && !is_font_stylesheet(specifier),
        }
    }
    Some((Stylesheet { text, statements, import_paths }, has_missing_import))
}

fn add_config(compiler: &mut ClassCompiler, evaluated: Option<EvaluatedConfig>) {
    let Some(evaluated) = evaluated else { return compiler.is_open = true };
    compiler.add_config(&evaluated.config);
    compiler.is_open |= evaluated.has_unknown_config || evaluated.plugins.is_none();
    compiler.add_plugin(evaluated.plugins.unwrap_or_default());
}

/// The classes of version 3 with the configuration file at `path`.
#[boxed]
pub async fn load_version_3_compiler(project: &Arc<Project>, path: &str) -> ClassCompiler {
    let mut compiler = ClassCompiler::for_version_3();
    add_config(&mut compiler, load_config_file(project, path).await.ok());
    compiler
}

impl ClassStylesheets {
    #[boxed]
    pub async fn read(project: &Project, mut pending_paths: Vec<String>) -> Self {
        let (mut stylesheets, mut requested_paths) = (Self::default(), HashSet::new());
        while !pending_paths.is_empty() && requested_paths.len() < MAX_STYLESHEETS {
            let mut level = std::mem::take(&mut pending_paths);
            level.retain(|path| requested_paths.insert(path.clone()));
            let results = join_all(level.iter().map(|path| read_stylesheet(project, path))).await;
            for (path, result) in level.into_iter().zip(results) {
                stylesheets.is_incomplete |= result.as_ref().is_none_or(|(_, has_missing_import)| *has_missing_import);
                let Some((stylesheet, _)) = result else { continue };
                pending_paths.extend(stylesheet.import_paths.values().cloned());
                stylesheets.by_path.insert(path, stylesheet);
            }
            pending_paths.sort();
        }
        stylesheets.is_incomplete |= !pending_paths.is_empty();
        stylesheets
    }

    pub fn contains(&self, path: &str) -> bool {
        self.by_path.contains_key(path)
    }

    pub fn list_texts(&self) -> impl Iterator<Item = &Arc<String>> {
        self.by_path.values().map(|stylesheet| &stylesheet.text)
    }

    /// The directives of `root` with each import expanded once, and the path of the file that has each. `None` if none
    /// of those files emits utilities.
    fn expand_imports<'a>(&'a self, root: &'a str) -> Option<Vec<(&'a str, &'a Directive)>> {
        let (mut expanded, mut visited_paths, mut has_utilities) = (Vec::new(), HashSet::from([root]), false);
        let mut stack = vec![(root, 0)];
        while let Some((path, index)) = stack.pop() {
            let Some(stylesheet) = self.by_path.get(path) else { continue };
            has_utilities |= stylesheet.statements.has_utilities;
            let Some(directive) = stylesheet.statements.directives.get(index) else { continue };
            stack.push((path, index + 1));
            expanded.push((path, directive));
            if let Directive::Import(specifier) = directive {
                let import_path = stylesheet.import_paths.get(specifier).filter(|path| visited_paths.insert(path));
                stack.extend(import_path.map(|path| (path.as_str(), 0)));
            }
        }
        has_utilities.then_some(expanded)
    }

    /// The expanded directives of each stylesheet that emits utilities and that no other such stylesheet imports.
    fn list_roots(&self) -> Vec<Vec<(&str, &Directive)>> {
        let imported_paths: HashSet<&String> =
            self.by_path.values().flat_map(|sheet| sheet.import_paths.values()).collect();
        let is_candidate = |path: &&String| !imported_paths.contains(path);
        let mut roots: Vec<_> =
            self.by_path.keys().filter(is_candidate).filter_map(|path| self.expand_imports(path)).collect();
        roots.stable_sort_by_key(|directives| std::cmp::Reverse(directives.len()));
        roots
    }

    /// Whether a stylesheet imports version 4's theme.
    pub fn imports_default_theme(&self) -> bool {
        let mut directives = self.by_path.values().flat_map(|stylesheet| &stylesheet.statements.directives);
        directives.any(|directive| matches!(directive, Directive::DefaultTheme))
    }

    /// The files that `@config` names.
    pub fn list_config_paths(&self) -> impl Iterator<Item = String> {
        self.by_path.iter().flat_map(|(path, stylesheet)| {
            stylesheet.statements.directives.iter().filter_map(move |directive| match directive {
                Directive::Config(specifier) => Some(paths::join(paths::parent(path), specifier)),
                _ => None,
            })
        })
    }

    /// The classes of version 4 for each root stylesheet, the one with the most directives first.
    #[boxed]
    pub async fn load_compilers(&self, project: &Arc<Project>) -> Vec<ClassCompiler> {
        let mut compilers = Vec::new();
        for directives in self.list_roots() {
            let mut compiler = ClassCompiler::default();
            directives.iter().for_each(|(_, directive)| compiler.add_directive(directive));
            for (path, directive) in directives {
                match directive {
                    Directive::Plugin { has_class_option: true, .. } => compiler.is_open = true,
                    Directive::Plugin { specifier, .. } if PluginDefinition::is_known_package(specifier) => {
                        compiler.add_plugin(PluginDefinition {
                            known_packages: vec![specifier.clone()],
                            ..Default::default()
                        });
                    }
                    Directive::Plugin { specifier, .. } => {
                        add_config(&mut compiler, load_plugin(project, path, specifier).await)
                    }
                    Directive::Config(specifier) => {
                        let config_path =
                            project.resolve_import(paths::parent(path), specifier).await.unwrap_or_default();
                        add_config(&mut compiler, load_config_file(project, &config_path).await.ok());
                    }
                    _ => {}
                }
            }
            compilers.push(compiler);
        }
        compilers
    }
}
