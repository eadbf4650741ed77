//! The imports and helpers that an example needs in order to compile.

use indexmap::IndexMap;
use storybook_catalog::read::{collect_free_names, extract_used_scope, find_import_statement, parse_import_specifier};
use storybook_model::{FileScope, ImportBinding, format_import_statement};

fn format_import_specifier(import: &ImportBinding) -> String {
    let kind = if import.is_type { "type " } else { "" };
    match import.name.as_deref() {
        Some(name) if name != import.local => format!("{kind}{name} as {}", import.local),
        _ => format!("{kind}{}", import.local),
    }
}

fn format_import_statements(imports: &[ImportBinding]) -> Vec<String> {
    let (mut lines, mut named, mut unexported) = (Vec::new(), IndexMap::<&str, Vec<String>>::new(), Vec::new());
    for import in imports {
        match (import.source.as_deref(), import.name.as_deref()) {
            (None, _) => unexported.push(import.local.as_str()),
            (Some(source), None) => lines.push(format_import_statement(&format!("* as {}", import.local), source)),
            (Some(source), Some("default")) => lines.push(format_import_statement(&import.local, source)),
            (Some(source), Some(_)) => named.entry(source).or_default().push(format_import_specifier(import)),
        }
    }
    lines.extend(
        named
            .into_iter()
            .map(|(source, names)| format_import_statement(&format!("{{ {} }}", names.join(", ")), source)),
    );
    lines.extend(
        (!unexported.is_empty())
            .then(|| format!("// The package does not export these, so supply your own: {}", unexported.join(", "))),
    );
    lines
}

/// Whether the component's import `statement`, as from an `@import` tag, binds the same name from another path of the
/// design system.
fn is_replaced_by(import: &ImportBinding, statement: &str) -> bool {
    let specifier = parse_import_specifier(statement).unwrap_or_default();
    let is_other_path =
        |source: &String| *source != specifier && source.split('/').next() == specifier.split('/').next();
    import.source.as_ref().is_none_or(is_other_path) && find_import_statement(statement, &import.local).is_some()
}

/// The imports and helpers that precede `code`. `component_import` is the component's tag and its import statement,
/// which is added if `code` references the tag and `scope` does not bind it.
pub fn build_preamble(code: &str, scope: &FileScope, component_import: Option<(&str, &str)>) -> String {
    let free_names = collect_free_names(code);
    let FileScope { mut imports, helpers } = extract_used_scope(scope, free_names.clone());
    let import_count = imports.len();
    imports.retain(|import| component_import.is_none_or(|(_, statement)| !is_replaced_by(import, statement)));
    let has_replaced_import = imports.len() < import_count;
    let is_bound = |name: &str| {
        imports.iter().any(|import| import.local == name)
            || helpers.iter().flat_map(|helper| &helper.names).any(|bound_name| bound_name == name)
    };
    let is_referenced = |name: &str| {
        let helper_references = helpers.iter().flat_map(|helper| collect_free_names(&helper.code));
        free_names.iter().cloned().chain(helper_references).any(|reference| reference == name)
    };
    let mut lines = format_import_statements(&imports);
    if let Some((tag, statement)) = component_import
        && (has_replaced_import || (!is_bound(tag) && is_referenced(tag)))
    {
        lines.insert(0, statement.to_owned());
    }
    let import_block = (!lines.is_empty()).then(|| lines.join("\n"));
    let helper_blocks = helpers.into_iter().map(|helper| helper.code).filter(|code| !code.is_empty());
    let blocks: Vec<String> = import_block.into_iter().chain(helper_blocks).collect();
    blocks.join("\n\n")
}
