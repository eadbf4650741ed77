//! Collects the code in which an example of a component without stories can be found.

use std::sync::Arc;

use storybook_catalog::Catalog;
use storybook_catalog::read::{collect_free_names, parse_import_specifier};
use storybook_discovery::{ComponentSource, DiscoveredApplication, ScannedImport, get_package_name, scan_imports};
use storybook_model::{Component, Entry, FileScope, ImportBinding, Page, get_root_identifier, normalize_name};

use super::call_sites::CodeSource;

const MAX_APPLICATION_FILES: usize = 24;
const MAX_CODE_BLOCKS: usize = 12;
/// Words that a page's name can have beside the name of its component.
const PAGE_NAME_WORDS: [&str; 8] = ["component", "components", "docs", "index", "props", "react", "readme", "usage"];

pub(super) fn to_bindings(import: &ScannedImport, specifier: &str) -> Vec<ImportBinding> {
    let bindings = import.bindings.iter().filter(|_| !import.is_reexport).map(|binding| ImportBinding {
        local: binding.local_name.clone(),
        name: Some(binding.name.clone()).filter(|name| name != "*"),
        source: Some(specifier.to_owned()),
        is_type: false,
    });
    bindings.collect()
}

/// The specifier by which any file can make `import`. `None` unless it is of a library or a shared module.
fn find_public_specifier<'a>(application: &'a DiscoveredApplication, import: &'a ScannedImport) -> Option<&'a str> {
    match &import.local_path {
        Some(path) => application.find_shared_specifier(path),
        None => {
            let name = get_package_name(&import.specifier)?;
            application.libraries.iter().any(|library| library.name == name).then_some(&import.specifier)
        }
    }
}

/// The files of the application that render `component`.
pub async fn load_application_sources(catalog: &Catalog, component: &Component) -> Vec<CodeSource> {
    let Some((application, project)) = catalog.get_application().zip(catalog.get_application_project()) else {
        return Vec::new();
    };
    let tag = component.export_name.as_deref().unwrap_or_default();
    let (usages, mut sources) = (catalog.find_usages(component), Vec::new());
    // The sample is spread over the sorted files, so that it is not from one feature.
    let step = usages.len().div_ceil(MAX_APPLICATION_FILES).max(1);
    for usage in (0..usages.len()).step_by(step).map(|index| &usages[index]) {
        let Ok(text) = project.read_text(&usage.file.path).await else { continue };
        let imports = usage.file.imports.iter();
        let imports =
            imports.filter_map(|import| Some(to_bindings(import, find_public_specifier(application, import)?)));
        sources.push(CodeSource {
            label: project.display_path(&usage.file.path),
            text,
            tag: format!("{}{}", usage.binding.local_name, &tag[get_root_identifier(tag).len()..]),
            scope: FileScope { imports: imports.flatten().collect(), helpers: Vec::new() },
        });
    }
    sources.retain(|source| source.scope.imports.iter().any(|import| import.local == get_root_identifier(&source.tag)));
    sources
}

/// Whether the title of `entry` ends in `name`, as `docs/react-chip` and `docs/chip/index` do for `Chip`, or is in the
/// directory `name`.
pub fn is_page_of(entry: &Entry, name: &str) -> bool {
    let get_subject = |segment: &str| {
        let words = segment.split(['-', '_', '.', ' ']).map(normalize_name);
        words.filter(|word| !PAGE_NAME_WORDS.contains(&word.as_str())).collect::<String>()
    };
    let subject = entry.title.rsplit('/').map(get_subject).find(|subject| !subject.is_empty());
    let name = get_root_identifier(name);
    let is_in_directory = || entry.title.split('/').any(|segment| segment == name);
    entry.is_authored_page() && (subject == Some(normalize_name(name)) || is_in_directory())
}

/// The code blocks of `markdown` that render `component`, and do not import its name from another module.
pub fn extract_documented_sources(
    catalog: &Catalog,
    component: &Component,
    label: &str,
    markdown: &str,
) -> Vec<CodeSource> {
    let (Some(tag), Some(statement)) = (&component.export_name, &component.import) else { return Vec::new() };
    let Some(specifier) = parse_import_specifier(statement) else { return Vec::new() };
    let modules = || catalog.readers().iter().filter_map(|reader| reader.get_module_exports());
    let is_exported =
        |name: &str| modules().any(|modules| modules.get(&specifier).is_some_and(|module| module.names.contains(name)));
    let source = ComponentSource { name: get_root_identifier(tag), specifier: &specifier, declaring_path: None };
    let build_source = |code: String| {
        let (mut imports, mut foreign_names) = (Vec::new(), Vec::new());
        for import in scan_imports(&code, false) {
            let is_own = match import.bindings.iter().any(|binding| binding.local_name == source.name) {
                true => source.matches_specifier(&import.specifier),
                false => {
                    get_package_name(&import.specifier).is_some_and(|name| get_package_name(&specifier) == Some(name))
                }
            };
            let list = if is_own { &mut imports } else { &mut foreign_names };
            list.extend(to_bindings(&import, &import.specifier));
        }
        if foreign_names.iter().any(|import| import.local == source.name) {
            return None;
        }
        // A fragment omits its imports, and can have several root elements.
        let free_names = [collect_free_names(&code), collect_free_names(&format!("<>{code}</>"))].concat();
        let component_imports = scan_imports(statement, false)
            .iter()
            .flat_map(|import| to_bindings(import, &specifier))
            .collect::<Vec<_>>();
        let exported = free_names.into_iter().filter(|name| is_exported(name)).map(|name| ImportBinding {
            name: Some(name.clone()),
            local: name,
            source: Some(specifier.clone()),
            is_type: false,
        });
        for binding in component_imports.into_iter().chain(exported) {
            if imports.iter().chain(&foreign_names).all(|import| import.local != binding.local) {
                imports.push(binding);
            }
        }
        let scope = FileScope { imports, helpers: Vec::new() };
        Some(CodeSource { label: label.to_owned(), text: Arc::new(code), tag: tag.clone(), scope })
    };
    let opening_tag = format!("<{tag}");
    let blocks = if markdown.contains(&opening_tag) { Page::extract_code_blocks(markdown) } else { Vec::new() };
    blocks
        .into_iter()
        .filter(|code| code.contains(&opening_tag))
        .filter_map(build_source)
        .take(MAX_CODE_BLOCKS)
        .collect()
}
