use storybook_frameworks::Import;
use storybook_model::format_import_statement;

use super::RuleDefinition;
use crate::element_tree::ElementTree;
use crate::{Applicability, ComponentIndex, Diagnostic, Fix, Preset, Rule, Severity, edits};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Error,
    summary: "A component that is imported from a path that does not export it.",
    documentation: r#"Reports an import of a real component from the wrong entry point of the design system.

```tsx
import { Chart } from "@acme/ui"; // Use import { Chart } from "@acme/ui/chart"
```

`--fix` replaces the path if the statement imports only that name, and exactly one path exports it. If the statement has other
names, the edit that moves the name to its own statement is a suggestion."#,
};

/// For an `import` that does not provide `name`. `None` if no other module exports `name` either.
pub fn check_import(tree: &ElementTree<'_>, name: &str, import: &Import, index: &ComponentIndex) -> Option<Diagnostic> {
    let mut exporters = index.find_exporters(name);
    let (exporter, is_unique) = (exporters.next()?, exporters.next().is_none());
    let message = format!(
        "{} does not export {name}{}",
        import.specifier,
        if import.is_default { " as its default" } else { "" }
    );
    let is_named_import = !import.is_default && import.name.is_some();
    let fix = (import.is_only_binding && is_named_import && is_unique && !exporter.contains(['"', '\'', '\\', '\n']))
        .then(|| Fix::new(Applicability::Safe, import.specifier_range.clone(), exporter.to_owned()));
    let move_binding = || {
        let clause = format!(
            "{{ {}{} }}",
            if import.is_type_only { "type " } else { "" },
            tree.code.get(import.range.clone())?.trim_start_matches("type ")
        );
        let import_edit = edits::insert_import(tree.code, tree.script, &format_import_statement(&clause, exporter));
        Some(Fix { import_edit: Some(import_edit), ..edits::remove_import_binding(tree.code, import) })
    };
    let fix = fix.or_else(|| (is_named_import && !import.is_only_binding).then(move_binding)?);
    let diagnostic = Diagnostic::new(Rule::WrongImport, import.specifier_range.clone(), message);
    Some(diagnostic.with_suggestion(Some(format!("Use import {{ {name} }} from \"{exporter}\""))).with_fixes(fix))
}

#[cfg(test)]
mod tests {
    use crate::Rule::WrongImport;
    use crate::testing::TSX;

    #[test]
    fn passes() {
        TSX.assert_clean(&[
            r#"import { Button } from "@acme/ui"; import { Chart } from "@acme/ui/chart"; <><Button /><Chart /></>"#,
        ]);
    }

    #[test]
    fn fails_without_a_fix() {
        TSX.assert_reports_without_fix(WrongImport, &[(r#"import Button from "@acme/ui"; <Button />"#, "{ Button }")]);
    }

    #[test]
    fn suggests_a_separate_statement() {
        let code = r#"import { Chart, Button } from "@acme/ui"; <><Button /><Chart /><Chart /></>"#;
        let expected = format!("import {{ Chart }} from \"@acme/ui/chart\";\n{}", code.replace("Chart, ", ""));
        TSX.assert_suggests(WrongImport, &[(code, &expected)]);
    }

    #[test]
    fn fixes() {
        TSX.assert_fixes(
            WrongImport,
            &[
                (
                    r#"import { Chart } from "@acme/ui"; <Chart />"#,
                    r#"import { Chart } from "@acme/ui/chart"; <Chart />"#,
                ),
                (
                    r#"import { Button } from "@acme/ui/button"; <Button />"#,
                    r#"import { Button } from "@acme/ui"; <Button />"#,
                ),
            ],
        );
    }
}
