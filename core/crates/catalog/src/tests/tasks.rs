//! The components that a task selects.

use super::{Files, query_catalog};

const LIBRARY_MANIFEST: &str = r#"{"name":"@acme/kit","types":"index.d.ts","peerDependencies":{"react":"*"}}"#;

fn declare_components(names: &str) -> String {
    let declare = |name: &str| match name.strip_prefix('~') {
        Some(name) => format!("/** @deprecated */\nexport declare const {name}: React.FC<{{ id?: string }}>;\n"),
        None => format!("export declare const {name}: React.FC<{{ id?: string }}>;\n"),
    };
    format!("import type * as React from \"react\";\n{}", names.split(' ').map(declare).collect::<String>())
}

/// Each concept as `label: names`, with `~` before the names of a substitute.
fn list_matches(files: &Files, from: &str, task: &str) -> Vec<String> {
    query_catalog(files, from, async |catalog| {
        let concepts = catalog.select_task_components(task).await.concepts.into_iter();
        let lines = concepts.map(|concept| {
            let names: Vec<_> = concept.components.iter().map(|component| component.name.as_str()).collect();
            format!("{}: {}{}", concept.label, if concept.is_substitute { "~" } else { "" }, names.join(" "))
        });
        lines.collect()
    })
}

/// `names` are the exports of a library. `~` marks a deprecated one.
fn match_library(names: &str, task: &str) -> Vec<String> {
    let declarations = declare_components(names);
    let files = [
        ("node_modules/@acme/kit/package.json", LIBRARY_MANIFEST),
        ("node_modules/@acme/kit/index.d.ts", &declarations),
    ];
    list_matches(&files, "node_modules/@acme/kit", task)
}

#[test]
fn selects_a_component_for_each_concept() {
    let matches = match_library("Table Lozenge Carousel", "a list of invoices with a status");
    assert_eq!(matches, ["badge: Lozenge", "table: Table"]);
}

#[test]
fn names_the_closest_component_or_none() {
    let matches = match_library("Input StarRating", "a password, a rating and a chart");
    assert_eq!(matches, ["password input: ~Input", "rating: StarRating", "chart: ~"]);
}

#[test]
fn ignores_a_vendor_prefix_and_a_version() {
    assert_eq!(
        match_library("DsButtonV2 DsModal DsCard", "a popup"),
        ["dialog: DsModal", "popover: ~", "button: DsButtonV2"]
    );
}

#[test]
fn replaces_a_deprecated_component() {
    assert_eq!(match_library("~Alert Banner", "a warning"), ["alert: Banner"]);
}

#[test]
fn selects_a_component_that_the_task_names() {
    assert_eq!(match_library("KanbanBoard Show Gantt", "show the kanban boards"), ["kanban board: KanbanBoard"]);
}

#[test]
fn distinguishes_libraries_that_use_one_name_for_two_concepts() {
    assert_eq!(match_library("Switch Toggle", "a switch"), ["switch: Switch"]);
    assert_eq!(match_library("Switch Toggle ContentSwitcher", "a switch"), ["switch: Toggle"]);
}

#[test]
fn prefers_the_wrappers_of_an_application_and_what_it_renders() {
    let declarations = declare_components("Button Table DataGrid");
    let files = [
        ("package.json", r#"{"private":true,"dependencies":{"@acme/kit":"1","react":"19"}}"#),
        ("node_modules/@acme/kit/package.json", LIBRARY_MANIFEST),
        ("node_modules/@acme/kit/index.d.ts", &declarations),
        (
            "src/components/AppButton.tsx",
            "import { Button } from '@acme/kit';\nexport const AppButton = (props: { id?: string }) => <Button {...props} />;",
        ),
        (
            "src/App.tsx",
            "import { DataGrid } from '@acme/kit';\nimport { AppButton } from './components/AppButton';\n\
             export const App = () => <DataGrid><AppButton /></DataGrid>;",
        ),
    ];
    assert_eq!(list_matches(&files, "", "a table"), ["table: DataGrid Table", "button: AppButton"]);
}

#[test]
fn selects_a_component_that_is_named_after_a_phrase() {
    let matches = match_library("DateChooser AnnouncementBar TagSelector", "a date picker, a warning and a tag");
    assert_eq!(matches, ["date picker: DateChooser", "alert: AnnouncementBar", "tag: ~", "tag input: TagSelector"]);
}

#[test]
fn selects_the_parts_that_are_separate_components() {
    let declare = |name: &str| (format!("{name}/index.d.ts"), declare_components(name));
    let names = ["Drawer", "DrawerFooter", "DrawerShadow"];
    let mut files = Vec::from(names.map(declare));
    files.push(("index.d.ts".into(), names.map(|name| format!("export * from './{name}';")).concat()));
    files.push(("package.json".into(), LIBRARY_MANIFEST.into()));
    let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    let selected_names = query_catalog(&files, "", async |catalog| {
        let selections = catalog.select_task_components("a drawer").await.list_components();
        selections.iter().map(|component| component.name.clone()).collect::<Vec<_>>()
    });
    assert_eq!(selected_names, ["Drawer", "DrawerFooter"]);
}

#[test]
fn finds_each_augmentation_of_a_component_library() {
    let statements =
        ["styles", "Button"].map(|path| format!("declare module '@mui/material/{path}' {{\n}}")).join("\n");
    let files = [
        (
            "package.json",
            r#"{"name":"@acme/kit","types":"index.d.ts","peerDependencies":{"react":"*","@mui/material":"*"}}"#,
        ),
        ("index.d.ts", &declare_components("Button")),
        ("mui.d.ts", &format!("{statements}\n// declare module '@mui/material/Chip' {{\n// }}")),
    ];
    let augmentation = query_catalog(&files, "", async |catalog| catalog.load_setup().await.theme_augmentation);
    assert_eq!(augmentation, Some(("mui.d.ts".into(), statements)));
}

#[test]
fn finds_the_theme_augmentation_of_a_package() {
    let augmentation = "import type { Theme } from './theme';\ndeclare module 'styled-components' {\n  export interface DefaultTheme extends Theme {}\n}";
    let files = [
        (
            "package.json",
            r#"{"name":"@acme/kit","types":"index.d.ts","peerDependencies":{"react":"*","styled-components":"*"}}"#,
        ),
        ("index.d.ts", &declare_components("Button AcmeProvider")),
        ("types/styled.d.ts", &format!("// A comment.\r\n{}\r\nexport {{}};", augmentation.replace('\n', "\r\n"))),
    ];
    let (found, provider) = query_catalog(&files, "", async |catalog| {
        let setup = catalog.load_setup().await;
        (setup.theme_augmentation, setup.optional_provider.map(|provider| provider.name.clone()))
    });
    assert_eq!(found, Some(("types/styled.d.ts".into(), augmentation.into())));
    assert_eq!(provider.as_deref(), Some("AcmeProvider"));
}
