//! Finds the providers, stylesheets and type augmentations that the application has for its libraries, and those it lacks.

use storybook_io::boxed;
use storybook_project::{Project, paths};

use super::known_packages::{REQUIREMENTS, find_requirements};
use super::packages::get_package_name;
use super::{DiscoveredApplication, Library, LibraryRole};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SetupKind {
    Provider,
    Stylesheet,
    /// A library exports it, and may also load it by itself.
    UnusedStylesheet,
    Augmentation,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SetupItem {
    pub kind: SetupKind,
    pub library_name: String,
    /// The provider's export name, or the specifier of the stylesheet or the augmented module.
    pub subject: String,
    /// The first file that has the item. `None` if no file has it.
    pub path: Option<String>,
}

/// The quoted strings that follow `keyword`, as in `@import "a.css"` and `declare module "a"`.
fn list_quoted_arguments<'a>(text: &'a str, keyword: &'a str) -> impl Iterator<Item = &'a str> {
    memchr::memmem::find_iter(text.as_bytes(), keyword).filter_map(move |offset| {
        let argument = text[offset + keyword.len()..].trim_start().trim_start_matches("url(");
        argument.strip_prefix(['"', '\''])?.split(['"', '\'', '\n']).next()
    })
}

struct SetupCollector<'a> {
    libraries: &'a [Library],
    items: Vec<SetupItem>,
}

impl SetupCollector<'_> {
    /// Ignores the item unless `specifier` belongs to a library.
    fn add_item(&mut self, kind: SetupKind, specifier: &str, subject: &str, path: &str) {
        let package_name = get_package_name(specifier.trim_start_matches('~'));
        if let Some(library) = self.libraries.iter().find(|library| Some(library.name.as_str()) == package_name) {
            let (library_name, subject) = (library.name.clone(), subject.to_owned());
            self.items.push(SetupItem { kind, library_name, subject, path: Some(path.to_owned()) });
        }
    }

    fn add_missing_items(&mut self, library: &Library) {
        let requirements = find_requirements(&library.name);
        let provider = requirements.and_then(|requirements| requirements.provider).map(str::to_owned);
        let stylesheet = requirements.and_then(|requirements| requirements.stylesheet).map(str::to_owned);
        let stylesheet = match stylesheet {
            Some(_) => (SetupKind::Stylesheet, stylesheet),
            None => (SetupKind::UnusedStylesheet, find_only_stylesheet(library)),
        };
        for (kind, subject) in [(SetupKind::Provider, provider), stylesheet] {
            let Some(subject) = subject else { continue };
            // Any stylesheet of the library counts, since a library can offer one for each component.
            let is_present = self.items.iter().any(|item| {
                let is_match = match kind {
                    SetupKind::Provider => item.kind == kind && item.subject == subject,
                    _ => item.kind == SetupKind::Stylesheet,
                };
                is_match && item.library_name == library.name
            });
            if !is_present {
                self.items.push(SetupItem { kind, library_name: library.name.clone(), subject, path: None });
            }
        }
    }
}

/// The specifier of the stylesheet in the library's `exports`, if there is exactly one.
fn find_only_stylesheet(library: &Library) -> Option<String> {
    let mut subpaths = library.package.list_subpaths();
    subpaths.retain(|subpath| paths::is_stylesheet(subpath));
    let [subpath] = subpaths[..] else { return None };
    (!subpath.contains('*')).then(|| format!("{}{}", library.name, subpath.trim_start_matches('.')))
}

fn is_provider(name: &str) -> bool {
    name.ends_with("Provider") || REQUIREMENTS.iter().any(|requirements| requirements.provider == Some(name))
}

/// Sorted by kind, library and subject.
#[boxed]
pub async fn collect_setup(project: &Project, application: &DiscoveredApplication) -> Vec<SetupItem> {
    let mut collector = SetupCollector { libraries: &application.libraries, items: Vec::new() };
    for file in &application.source_files {
        for import in &file.imports {
            let specifier = import.specifier.split('?').next().unwrap_or_default();
            if paths::is_stylesheet(specifier) || (import.bindings.is_empty() && specifier.contains("style")) {
                collector.add_item(SetupKind::Stylesheet, specifier, specifier, &file.path);
            }
            for binding in import.bindings.iter().filter(|binding| binding.element_count > 0) {
                let name = if binding.name == "default" { &binding.local_name } else { &binding.name };
                if is_provider(name) {
                    collector.add_item(SetupKind::Provider, specifier, name, &file.path);
                }
            }
        }
        let text = project.read_text(&file.path).await.unwrap_or_default();
        for specifier in list_quoted_arguments(&text, "declare module") {
            collector.add_item(SetupKind::Augmentation, specifier, specifier, &file.path);
        }
    }
    for path in &application.stylesheets {
        let text = project.read_text(path).await.unwrap_or_default();
        for specifier in list_quoted_arguments(&text, "@import").chain(list_quoted_arguments(&text, "@use")) {
            collector.add_item(SetupKind::Stylesheet, specifier, specifier, path);
        }
    }
    for library in application.libraries.iter().filter(|library| library.role == LibraryRole::Components) {
        collector.add_missing_items(library);
    }
    let mut items = collector.items;
    items.sort();
    items.dedup_by(|later, first| {
        (later.kind, &later.library_name, &later.subject) == (first.kind, &first.library_name, &first.subject)
    });
    items
}
