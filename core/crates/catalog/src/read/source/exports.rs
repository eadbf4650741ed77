//! Collects the exports of the design system's packages, and the import statement of each component.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::join_all;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use storybook_discovery::NUXT_COMPONENTS_SPECIFIER;
use storybook_frameworks::{AnyFramework, DeclarationDetector, DeclaredFramework, Manifest, list_enum_members};
use storybook_io::boxed;
use storybook_model::error::Result;
use storybook_model::{
    Component, ComponentAlias, Exports, Framework, LoadError, SortExt, format_import_statement, is_component_name,
    normalize_name,
};
use storybook_project::{Package, Project, ProjectLinker, paths};
use storybook_typescript::{DeclarationSpace, SourceFile, Symbol, TypeEvaluator};

use super::FRAMEWORK;
use super::export_names::read_export_names;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Export {
    /// `None` if the file can be imported only by a relative path.
    pub specifier: Option<String>,
    /// The file that `specifier` resolves to.
    pub entry_path: String,
    /// The name under which `entry_path` exports the symbol.
    pub exported_name: String,
    /// The name to use in code. It differs from `exported_name` for a default export.
    pub name: String,
    pub identity: String,
    pub is_component: bool,
    /// The framework that the declaring file imports.
    pub framework: Option<DeclaredFramework>,
    /// Set for a component of a framework other than React.
    pub component_framework: Option<Framework>,
    /// Set for a custom element that is listed under its tag. It has no symbol.
    pub listed_component: Option<Arc<Component>>,
    /// For a namespace of components, the name and the identity of each member.
    pub member_identities: Vec<(String, String)>,
    /// The doc comment may have an `@import` tag, which overrides `specifier`.
    pub has_import_tag: bool,
}

/// How much is read of each export of an entry point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ExportDetail {
    #[default]
    Declarations,
    /// No export is resolved. Each name that may be a tag counts as a component, and `identity` names the entry point.
    Names,
}

impl ExportDetail {
    /// `Names` if every one of `packages` is installed and its manifest shows that it is a React package.
    #[boxed]
    pub async fn find_minimum(project: &Project, packages: &[Arc<Package>]) -> Self {
        for package in packages {
            let manifest: Manifest =
                project.read_json(&format!("{}/package.json", package.directory)).await.unwrap_or_default();
            if !package.is_installed() || !manifest.depends_on_react() {
                return Self::Declarations;
            }
        }
        Self::Names
    }
}

/// The exports of all entry points.
#[derive(Default)]
pub struct PublicApi {
    detail: ExportDetail,
    pub exports: Vec<Export>,
    by_identity: HashMap<String, usize>,
    pub modules: IndexMap<String, Exports>,
    /// The file that each specifier in `modules` resolves to.
    pub entry_paths: HashMap<String, String>,
    /// By entry path, the title prefix that replaces `Exports`. Each such file has components of its own.
    pub title_prefixes: HashMap<String, String>,
    pub load_errors: Vec<LoadError>,
}

impl Export {
    /// For the custom element `tag` of `package`. Importing `specifier` defines it.
    pub fn from_element(
        package: &Package,
        entry_path: String,
        tag: String,
        identity: String,
        specifier: Option<String>,
        mut component: Component,
    ) -> Self {
        component.import = specifier.map(|specifier| format!("import {};", serde_json::Value::from(specifier)));
        component.aliases.extend(component.class_name.clone().map(|tag| ComponentAlias { tag, import: None }));
        (component.framework, component.identity) = (Some(Framework::WebComponents), Some(identity.clone()));
        Self {
            specifier: Some(package.name.clone().unwrap_or_default()),
            entry_path,
            exported_name: tag.clone(),
            name: tag,
            identity,
            is_component: true,
            component_framework: component.framework,
            listed_component: Some(Arc::new(component)),
            ..Self::default()
        }
    }

    pub fn format_import(&self) -> Option<String> {
        let is_default =
            self.exported_name == "default" && self.specifier.as_deref() != Some(NUXT_COMPONENTS_SPECIFIER);
        let clause = if is_default { self.name.clone() } else { format!("{{ {} }}", self.name) };
        Some(format_import_statement(&clause, self.specifier.as_deref()?))
    }

    pub fn resolve_symbol<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        linker: &'a ProjectLinker<'_>,
    ) -> Option<Symbol<'a>> {
        evaluator.resolve_export(linker.open_file(&self.entry_path)?, &self.exported_name, DeclarationSpace::Value)
    }

    pub fn get_declaring_path(&self) -> &str {
        self.identity.rsplit_once('#').map_or("", |(file, _)| file)
    }

    /// `DialogFooter` is a part of `Dialog` if both are in one file, or in a directory named after `Dialog`.
    pub fn is_part_of(&self, parent: &Export) -> bool {
        let stem = parent.name.strip_suffix("Root").unwrap_or(&parent.name);
        let is_in_parent_directory = || {
            let directory = paths::parent(parent.get_declaring_path());
            paths::is_within(self.get_declaring_path(), directory)
                && normalize_name(stem).ends_with(&normalize_name(paths::file_name(directory)))
        };
        self.name != parent.name
            && self.name.strip_prefix(stem).is_some_and(|rest| rest.starts_with(char::is_uppercase))
            && (self.get_declaring_path() == parent.get_declaring_path() || is_in_parent_directory())
    }
}

/// An entry point's file, and its specifier if it has one.
type EntryPoint = (String, Option<String>);

/// The names of `module` that may be tags. A default export is named after the last segment of the specifier.
fn list_unresolved_exports((entry_path, specifier): &EntryPoint, module: &Exports) -> Vec<Export> {
    let build_export = |exported_name: &String| {
        let name = if exported_name == "default" { paths::file_name(specifier.as_ref()?) } else { exported_name };
        (is_component_name(name) && !name.ends_with("Props")).then(|| Export {
            specifier: specifier.clone(),
            entry_path: entry_path.clone(),
            exported_name: exported_name.clone(),
            name: name.to_owned(),
            identity: format!("{entry_path}#{name}"),
            is_component: true,
            ..Export::default()
        })
    };
    module.names.iter().filter_map(build_export).collect()
}

fn list_member_identities<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    namespace: &Symbol<'a>,
    member_names: &[String],
) -> Vec<(String, String)> {
    let resolve_member = |name: &String| {
        let member = evaluator.resolve_qualified_name(namespace, name, DeclarationSpace::Value)?;
        Some((name.clone(), evaluator.resolve_alias(member).get_identity()?))
    };
    member_names.iter().filter_map(resolve_member).collect()
}

/// The name for a default export. A single-file component is named after its file, or after the directory of an index.
fn get_default_name(symbol: &Symbol<'_>) -> Option<String> {
    let Some(path) = symbol.file().map(|file| &file.path).filter(|path| paths::is_component_file(path)) else {
        return symbol.name().map(str::to_owned);
    };
    let stem = paths::file_name(path).split('.').next().filter(|stem| *stem != "index");
    Some(storybook_frameworks::to_pascal_case(stem.unwrap_or(paths::file_name(paths::parent(path)))))
}

/// Resolves each export of `file`, and adds the members of its compound components and enums to `module`.
fn resolve_exports<'a>(
    linker: &'a ProjectLinker<'_>,
    file: &'a SourceFile,
    (entry_path, specifier): &EntryPoint,
    module: &mut Exports,
) -> Vec<Export> {
    let (mut evaluator, mut detector) = (FRAMEWORK.create_evaluator(linker), DeclarationDetector::default());
    let mut exports = Vec::new();
    for exported_name in &evaluator.list_export_names(file).0 {
        let value = evaluator.resolve_export(file, exported_name, DeclarationSpace::Value);
        let is_value = value.is_some();
        let Some(symbol) = value.or_else(|| evaluator.resolve_export(file, exported_name, DeclarationSpace::Type))
        else {
            continue;
        };
        let name = if exported_name == "default" { get_default_name(&symbol) } else { Some(exported_name.to_string()) };
        let Some(name) = name else { continue };
        let framework = detector.detect_framework(&symbol);
        let component_framework = is_value.then(|| AnyFramework::detect_framework(&mut evaluator, &symbol)).flatten();
        let is_template_helper =
            component_framework.is_none() && matches!(framework, Some(DeclaredFramework::Template(_)));
        // An unresolved symbol can be a type, so only a declared value counts as a component.
        let is_component = is_value
            && symbol.file().is_some()
            && !is_template_helper
            && FRAMEWORK.is_component(&mut evaluator, &symbol, &name);
        let mut member_identities = Vec::new();
        if is_component && let Some(member_names) = FRAMEWORK.list_member_names(&mut evaluator, &symbol) {
            member_identities = list_member_identities(&mut evaluator, &symbol, &member_names);
            module.members.insert(name.clone(), member_names);
        }
        if is_component && exported_name == "default" {
            module.default_tag = Some(name.clone());
        }
        module.enums.extend(list_enum_members(&symbol).map(|members| (exported_name.to_string(), members)));
        let declaration = evaluator.resolve_alias(symbol);
        let doc_comment = declaration.file().zip(declaration.name()).map(|(file, name)| file.get_doc_comment(name));
        exports.push(Export {
            specifier: specifier.clone(),
            entry_path: entry_path.clone(),
            exported_name: exported_name.to_string(),
            name,
            identity: declaration.get_identity().unwrap_or_else(|| format!("{entry_path}#{exported_name}")),
            is_component,
            framework,
            component_framework,
            listed_component: None,
            member_identities,
            has_import_tag: doc_comment.is_some_and(|comment| comment.contains("@import")),
        });
    }
    exports
}

fn read_entry_exports(
    linker: &ProjectLinker<'_>,
    entry_point: &EntryPoint,
    detail: ExportDetail,
) -> (Vec<Export>, Exports) {
    let Some(file) = linker.open_file(&entry_point.0) else {
        return (Vec::new(), Exports { is_open: true, ..Exports::default() });
    };
    let mut module = read_export_names(linker, file);
    let exports = match detail {
        ExportDetail::Names => list_unresolved_exports(entry_point, &module),
        ExportDetail::Declarations => resolve_exports(linker, file, entry_point, &mut module),
    };
    (exports, module)
}

impl PublicApi {
    pub fn new(detail: ExportDetail) -> Self {
        Self { detail, ..Self::default() }
    }

    pub fn find_by_identity(&self, identity: &str) -> Option<&Export> {
        self.by_identity.get(identity).map(|&index| &self.exports[index])
    }

    pub fn find_component_by_name(&self, name: &str) -> Option<&Export> {
        let normalized_name = normalize_name(name);
        self.exports.iter().find(|export| {
            export.is_component
                && export.name.len() == normalized_name.len()
                && export.name.eq_ignore_ascii_case(&normalized_name)
        })
    }

    #[boxed]
    pub async fn add_packages(&mut self, project: &Arc<Project>, packages: &[Arc<Package>]) -> Result<()> {
        let mut entry_points = Vec::new();
        // An application has no entry points, so use the tsconfig aliases of its barrel files.
        for package in packages.iter().filter(|package| !package.has_entry()) {
            for alias in project.get_exact_aliases(&package.directory).await {
                entry_points.extend(
                    project
                        .resolve_import(&package.directory, &alias)
                        .await
                        .filter(|path| paths::is_script(path))
                        .map(|path| (path, Some(alias))),
                );
            }
        }
        for package in packages.iter().filter(|package| package.has_entry()) {
            let mut subpaths: Vec<String> = package
                .list_subpaths()
                .into_iter()
                .filter(|subpath| !subpath.contains('*'))
                .map(str::to_owned)
                .collect();
            subpaths.stable_sort_by_key(|subpath| *subpath != ".");
            // The expansion lists every file of the package. Without it, a subpath is resolved when it is imported.
            let is_expanded =
                self.detail == ExportDetail::Declarations || !subpaths.iter().any(|subpath| subpath == ".");
            let pattern_subpaths = if is_expanded { project.expand_subpath_patterns(package).await } else { None };
            if let Some(name) = package.name.as_ref().filter(|_| package.allows_other_paths()) {
                let unlisted_subpaths = pattern_subpaths.clone().unwrap_or_else(|| vec!["./*".into()]);
                let to_open_module = |subpath: &String| {
                    (format!("{name}{}", &subpath[1..]), Exports { is_open: true, ..Exports::default() })
                };
                self.modules.extend(unlisted_subpaths.iter().map(to_open_module));
            }
            // If there is a main entry point, subpath patterns are assumed to export the same components.
            if !subpaths.iter().any(|subpath| subpath == ".") {
                subpaths.extend(pattern_subpaths.into_iter().flatten());
            }
            for subpath in &subpaths {
                let specifier = package.name.as_ref().map(|name| format!("{name}{}", &subpath[1..]));
                match project.resolve_package_entry(package, subpath).await {
                    Some(path) if paths::is_script(&path) => entry_points.push((path, specifier)),
                    // A subpath without declarations can be imported, and may export any name.
                    None if subpath != "." => self.modules.extend(
                        specifier.map(|specifier| (specifier, Exports { is_open: true, ..Exports::default() })),
                    ),
                    _ => {}
                }
            }
        }
        self.add_entry_points(project, entry_points).await?;
        for package in packages {
            self.add_elements(project, package).await?;
        }
        Ok(())
    }

    /// Adds the custom elements in the manifest of `package`, unless its entry points export their source. Without a
    /// manifest, adds those that its other source files register.
    async fn add_elements(&mut self, project: &Arc<Project>, package: &Package) -> Result<()> {
        let is_element = |export: &Export| export.component_framework == Some(Framework::WebComponents);
        let is_own_element =
            |export: &Export| is_element(export) && paths::is_within(&export.entry_path, &package.directory);
        let mut elements = Vec::new();
        if package.is_installed() || !self.exports.iter().any(is_own_element) {
            match super::element_manifests::read_elements(project, package).await {
                Ok(listed_elements) => elements = listed_elements,
                Err(load_error) => self.load_errors.push(load_error),
            }
        }
        if !elements.is_empty() {
            self.exports
                .iter_mut()
                .filter(|export| is_own_element(export))
                .for_each(|export| export.is_component = false);
        } else if !package.is_installed() {
            let known = self.exports.iter().filter(|export| is_element(export)).map(|export| export.identity.clone());
            let load_errors;
            (elements, load_errors) = super::element_sources::read_elements(project, package, known.collect()).await?;
            self.load_errors.extend(load_errors);
        }
        self.exports.extend(elements);
        Ok(())
    }

    /// The framework of the first component, if that is not React.
    pub fn find_framework(&self) -> Option<Framework> {
        self.exports.iter().find(|export| export.is_component)?.component_framework
    }

    /// Adds the exports of `files`, for components that no entry point exports, as in an application.
    #[boxed]
    pub async fn add_files(&mut self, project: &Arc<Project>, files: Vec<String>) -> Result<()> {
        let specifiers = join_all(files.iter().map(|path| project.find_specifier(path))).await;
        self.add_entry_points(project, files.into_iter().zip(specifiers).collect()).await
    }

    /// Returns the exports of each of `entry_points`, from the disk cache if it has them.
    async fn load_entry_exports(
        &mut self,
        project: &Arc<Project>,
        entry_points: &[EntryPoint],
    ) -> Result<Vec<(Vec<Export>, Exports)>> {
        if entry_points.is_empty() {
            return Ok(Vec::new());
        }
        let (detail, error_count) = (self.detail, self.load_errors.len());
        let key = format!("exports {detail:?} {entry_points:?}");
        if let Some(modules) = project.load_derived(&key).await {
            return Ok(modules);
        }
        let (view, mut modules) = (project.create_tracing_view(), Vec::new());
        let evaluations = entry_points
            .iter()
            .cloned()
            .map(|entry_point| view.evaluate(move |linker| read_entry_exports(linker, &entry_point, detail)));
        for result in join_all(evaluations).await {
            let (module, load_errors) = result?;
            modules.push(module);
            self.load_errors.extend(load_errors);
        }
        if self.load_errors.len() == error_count {
            view.store_derived(&[(&key, &modules)]).await;
        }
        Ok(modules)
    }

    #[boxed]
    pub async fn add_entry_points(&mut self, project: &Arc<Project>, entry_points: Vec<EntryPoint>) -> Result<()> {
        let modules = self.load_entry_exports(project, &entry_points).await?;
        for ((entry_path, specifier), (exports, names)) in entry_points.iter().zip(modules) {
            self.modules.extend(specifier.clone().map(|specifier| (specifier, names)));
            self.entry_paths.extend(specifier.clone().map(|specifier| (specifier, entry_path.clone())));
            for export in exports {
                // If one entry point exports a symbol under two names, prefer the declared name.
                let is_preferred_over = |existing: &Export| {
                    existing.entry_path == export.entry_path
                        && export.identity.ends_with(&format!("#{}", export.exported_name))
                };
                if self.find_by_identity(&export.identity).is_none_or(is_preferred_over) {
                    self.by_identity.insert(export.identity.clone(), self.exports.len());
                }
                self.exports.push(export);
            }
        }
        Ok(())
    }
}
