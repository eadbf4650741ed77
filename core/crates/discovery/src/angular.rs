//! Recognizes the files of an Angular application that declare or use components.

use storybook_syntax::is_identifier_char;

use super::ScannedImport;

fn imports_decorator(imports: &[ScannedImport], names: &[&str]) -> bool {
    let core_imports = imports.iter().filter(|import| import.specifier == "@angular/core");
    core_imports.flat_map(|import| &import.bindings).any(|binding| names.contains(&binding.name.as_str()))
}

pub fn declares_directives(imports: &[ScannedImport]) -> bool {
    imports_decorator(imports, &["Component", "Directive"])
}

/// Counts one element for each of `imports` that a component in `text` lists in `imports: […]`, since its template
/// refers to it by a selector.
pub fn count_component_imports(text: &str, imports: &mut [ScannedImport]) {
    if !imports_decorator(imports, &["Component"]) {
        return;
    }
    let lists = text.split("imports: [").skip(1).filter_map(|rest| rest.split(']').next());
    let names: rustc_hash::FxHashSet<&str> =
        lists.flat_map(|list| list.split(|character| !is_identifier_char(character))).collect();
    for binding in imports.iter_mut().flat_map(|import| &mut import.bindings) {
        let name = binding.local_name.as_str();
        binding.element_count += usize::from(names.contains(name) && !name.ends_with("Pipe"));
    }
}
