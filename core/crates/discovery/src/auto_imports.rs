//! Reads the components that Nuxt or unplugin-vue-components imports on behalf of a template, from the declarations that
//! they generate.

use storybook_io::boxed;
use storybook_project::{Package, Project, paths};

/// The virtual module of Nuxt that has each component as a named export.
pub const NUXT_COMPONENTS_SPECIFIER: &str = "#components";
const NUXT_DECLARATIONS: &str = ".nuxt/components.d.ts";
const OTHER_DECLARATIONS: [&str; 5] = [
    "components.d.ts",
    "src/components.d.ts",
    "types/components.d.ts",
    "src/types/components.d.ts",
    "src/typings/components.d.ts",
];

pub struct AutoImport {
    /// In Pascal case.
    pub tag: String,
    /// The file that exports the component.
    pub path: String,
    pub exported_name: String,
    /// What an explicit import of the component uses. It is relative to the project's root if it starts with a dot.
    pub specifier: String,
}

/// Splits `Tag: typeof import("specifier")["name"]` or `Tag: typeof import("specifier").name` into those three parts.
fn parse_declaration(line: &str) -> Option<(&str, &str, &str)> {
    let (key, rest) = line.split_once(": typeof import(")?;
    let tag = key.split_whitespace().last()?.trim_matches(['"', '\'']);
    let (specifier, member) = rest.get(1..)?.split_once(['"', '\''])?;
    let name = member.trim_end().trim_matches([')', '[', ']', '"', '\'', '.', ';']);
    let is_name = |text: &str| !text.is_empty() && text.chars().all(storybook_syntax::is_identifier_char);
    (is_name(tag) && is_name(name) && tag.starts_with(char::is_uppercase)).then_some((tag, specifier, name))
}

/// Empty if the declarations have not been generated.
#[boxed]
pub async fn read_auto_imports(project: &Project, package: &Package) -> Vec<AutoImport> {
    let mut auto_imports: Vec<AutoImport> = Vec::new();
    if !super::packages::depends_on_any(package, &["vue", "nuxt"]) {
        return auto_imports;
    }
    let candidates = std::iter::once(NUXT_DECLARATIONS).chain(OTHER_DECLARATIONS);
    let candidates: Vec<String> = candidates.map(|name| format!("{}/{name}", package.directory)).collect();
    let Some(declarations_path) = project.find_first_file(candidates).await else { return auto_imports };
    let (text, directory) =
        (project.read_text(&declarations_path).await.unwrap_or_default(), paths::parent(&declarations_path));
    let mut tags = rustc_hash::FxHashSet::default();
    for (tag, specifier, exported_name) in text.lines().filter_map(parse_declaration) {
        let is_lazy_alias = tag.strip_prefix("Lazy").is_some_and(|base_tag| tags.contains(base_tag));
        if is_lazy_alias || !tags.insert(tag) {
            continue;
        }
        let Some(path) = project.resolve_import(directory, specifier).await else { continue };
        let specifier = match specifier {
            _ if declarations_path.ends_with(NUXT_DECLARATIONS) => NUXT_COMPONENTS_SPECIFIER.to_owned(),
            _ if exported_name != "default" && exported_name != tag => continue,
            _ if specifier.starts_with('.') => paths::get_relative_path(&project.root, &path),
            _ => specifier.to_owned(),
        };
        auto_imports.push(AutoImport { tag: tag.to_owned(), path, exported_name: exported_name.to_owned(), specifier });
    }
    auto_imports
}
