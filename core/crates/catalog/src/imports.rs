//! Resolves the import statements of components. If no source provides one, none is inferred.

use std::collections::{BTreeMap, HashMap, HashSet};

use storybook_io::boxed;
use storybook_model::{
    Component, Framework, Page, StoryGroup, format_import_statement, get_last_segment, get_root_identifier,
    normalize_name,
};

use super::Catalog;
use crate::read::{extract_package_imports, find_import_statement, parse_import_specifier};

/// The scope of the package in `specifier`, or the package name if it is unscoped.
fn get_package_scope(specifier: &str) -> &str {
    specifier.split('/').next().unwrap_or(specifier)
}

/// An import of one name in a code block of a docs page.
struct DocumentedImport {
    name: String,
    specifier: String,
    statement: String,
}

/// Omits names that `code_blocks` import with more than one distinct statement.
fn collect_unambiguous_imports(code_blocks: impl Iterator<Item = String>) -> Vec<DocumentedImport> {
    let mut statements = HashMap::<String, Option<String>>::new();
    for (name, statement) in code_blocks.flat_map(|code| extract_package_imports(&code)) {
        statements.entry(name).or_insert_with(|| Some(statement.clone())).take_if(|first| *first != statement);
    }
    let imports = statements.into_iter().filter_map(|(name, statement)| {
        let statement = statement?;
        Some(DocumentedImport { name, specifier: parse_import_specifier(&statement)?, statement })
    });
    imports.collect()
}

/// The scope that provides the most of `component_names`, and at least two. This excludes other libraries' components.
fn find_dominant_scope<'a>(imports: &'a [DocumentedImport], component_names: &HashSet<String>) -> Option<&'a str> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for import in imports.iter().filter(|import| component_names.contains(&normalize_name(&import.name))) {
        *counts.entry(get_package_scope(&import.specifier)).or_default() += 1;
    }
    let (scope, count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
    (count > 1).then_some(scope)
}

impl Catalog {
    /// The import statement of `component`, which is the main component of `group` or one of its parts.
    #[boxed]
    pub async fn resolve_import_statement(&self, group: &StoryGroup, component: &Component) -> Option<String> {
        if !group.framework.is_tag_imported_by_name() && component.framework.is_some() {
            return component.import.clone();
        }
        let name = get_root_identifier(match group.framework {
            Framework::Angular => component.class_name.as_deref()?,
            framework => component.export_name.as_deref().filter(|_| framework.is_tag_imported_by_name())?,
        });
        let from_configured_package =
            || Some(format_import_statement(&format!("{{ {name} }}"), self.package.as_deref()?));
        let from_description = || {
            Page::extract_code_blocks(component.description.as_ref()?)
                .iter()
                .find_map(|code| find_import_statement(code, name))
        };
        if let Some(statement) = self.find_application_import(component).await {
            return Some(statement);
        }
        if let Some(statement) = component.import.clone().or_else(from_configured_package).or_else(from_description) {
            return Some(statement);
        }
        for entry in self.list_entries_for(&group.title).filter(|entry| entry.is_authored_page()) {
            let blocks = self
                .load_authored_page(entry)
                .await
                .map(|page| Page::extract_code_blocks(&page.content))
                .unwrap_or_default();
            if let Some(statement) = blocks.iter().find_map(|code| find_import_statement(code, name)) {
                return Some(statement);
            }
        }
        self.load_documented_imports().await.get(name).cloned()
    }

    /// The import statement of the component or part whose export name is `tag`.
    #[boxed]
    pub async fn resolve_import_for_tag(&self, tag: &str) -> Option<String> {
        let requested = self.load_component(tag).await.ok()?;
        let component = Some(requested.get_component()).filter(|component| component.has_tag(tag))?;
        self.resolve_import_statement(&requested.group, component).await
    }

    /// The design system's import statements in all docs pages, keyed by imported name.
    pub(super) async fn load_documented_imports(&self) -> &HashMap<String, String> {
        let load = async {
            let pages = self.load_authored_pages().await.into_iter().filter_map(|(_, page)| page.ok());
            let imports = collect_unambiguous_imports(pages.flat_map(|page| Page::extract_code_blocks(&page.content)));
            let component_names =
                self.list_titles().into_iter().map(|title| normalize_name(get_last_segment(title))).collect();
            let scope = find_dominant_scope(&imports, &component_names);
            let in_scope = imports.iter().filter(|import| Some(get_package_scope(&import.specifier)) == scope);
            in_scope.map(|import| (import.name.clone(), import.statement.clone())).collect()
        };
        self.documented_imports.get_or_init(|| load).await
    }

    /// The packages that the design system's components are imported from.
    #[boxed]
    pub async fn load_package_specifiers<'a>(&'a self) -> &'a [String] {
        let collect = async {
            let exported_specifiers =
                self.readers.iter().filter_map(|reader| reader.get_module_exports()).flat_map(|modules| modules.keys());
            let mut packages: Vec<String> = self.package.iter().chain(exported_specifiers).cloned().collect();
            let mut keys = self.list_keys();
            keys.retain(|key| !self.is_checked_on_demand(key));
            for group in self.load_story_groups(&keys).await {
                let statement = match &group.component.import {
                    Some(statement) => Some(statement.clone()),
                    None => self.resolve_import_statement(&group, &group.component).await,
                };
                let specifier = statement.and_then(|statement| parse_import_specifier(&statement));
                packages.extend(specifier.filter(|specifier| !packages.contains(specifier)));
            }
            packages
        };
        self.packages.get_or_init(|| collect).await.as_slice()
    }
}
