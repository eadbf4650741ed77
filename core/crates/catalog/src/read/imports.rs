//! Extracts import statements from example code. The surrounding code may have syntax errors.

use storybook_interpreter::{Program, lower_source};
use storybook_model::{format_import_statement, get_root_identifier};
use storybook_syntax::{Dialect, parse_module};

const MAX_STATEMENT_LINES: usize = 40;

fn parse_import_statements(code: &str) -> Vec<Program> {
    let lines: Vec<&str> = code.lines().map(str::trim).collect();
    let parse_statement_at = |start: usize| {
        let length = lines[start..].iter().take(MAX_STATEMENT_LINES).position(|line| line.contains(['"', '\'']))?;
        Some(lower_source(&parse_module(&lines[start..=start + length].join("\n"), Dialect::Tsx).ok()?))
    };
    (0..lines.len()).filter(|&index| lines[index].starts_with("import ")).filter_map(parse_statement_at).collect()
}

/// Returns each local name that `code` imports from a package, with a statement that imports only that name.
pub fn extract_package_imports(code: &str) -> Vec<(String, String)> {
    let imports = parse_import_statements(code).into_iter().flat_map(|program| program.imports);
    let package_imports = imports
        .filter(|(_, import)| !import.specifier.starts_with(['.', '/']) && !import.specifier.contains("storybook/"));
    let lines = package_imports.map(|(name, import)| {
        let clause = match import.name.as_deref() {
            None => format!("* as {name}"),
            Some("default") => name.to_string(),
            Some(exported) if exported == name.as_str() => format!("{{ {name} }}"),
            Some(exported) => format!("{{ {exported} as {name} }}"),
        };
        (name.to_string(), format_import_statement(&clause, &import.specifier))
    });
    lines.collect()
}

/// Returns a statement that imports the root identifier of `tag`, if `code` imports it from a package.
pub fn find_import_statement(code: &str, tag: &str) -> Option<String> {
    let root = get_root_identifier(tag);
    extract_package_imports(code).into_iter().find_map(|(name, line)| (name == root).then_some(line))
}

pub fn parse_import_specifier(line: &str) -> Option<String> {
    Some(parse_import_statements(line).first()?.requested_specifiers.first()?.to_string())
}

#[cfg(test)]
mod tests {
    use super::find_import_statement;

    #[test]
    fn extracts_only_the_requested_package_import() {
        let code = "import { Size } from './Size';\nimport {\n  Card,\n  Tabs,\n} from '@acme/ui'\n<Tabs ... />";
        assert_eq!(find_import_statement(code, "Tabs.List").as_deref(), Some(r#"import { Tabs } from "@acme/ui";"#));
        assert_eq!(find_import_statement(code, "Size"), None);
    }
}
