//! Icon sets, and the search for an icon by its meaning.

use super::{Files, query_catalog};

const WORDS: [&str; 12] =
    ["Trash", "Pencil", "Home", "Gear", "Bell", "Star", "Lock", "Eye", "Plus", "Minus", "Globe", "ArrowLeft"];
const LIBRARY_DIRECTORY: &str = "node_modules/@acme/kit";
const BUTTON: &str = "import type * as React from 'react';\nexport declare const Button: React.FC<{ id?: string }>;\n";

fn format_manifest(name: &str) -> String {
    format!(r#"{{"name":"{name}","types":"index.d.ts","peerDependencies":{{"react":"*"}}}}"#)
}

fn declare_icons(suffixes: &[&str]) -> String {
    let declare_word = |word| {
        suffixes
            .iter()
            .map(move |suffix| format!("export declare const {word}{suffix}: React.FC<{{ size?: number }}>;\n"))
    };
    format!("import type * as React from 'react';\n{}", WORDS.into_iter().flat_map(declare_word).collect::<String>())
}

/// The name of the best icon, its imports, and whether its package is undeclared.
fn find_best_icon(declarations: &str, other_files: &Files, query: &str) -> Option<(String, String, bool)> {
    let manifest = format_manifest("@acme/kit");
    let library =
        [("node_modules/@acme/kit/package.json", &*manifest), ("node_modules/@acme/kit/index.d.ts", declarations)];
    query_catalog(&[&library[..], other_files].concat(), LIBRARY_DIRECTORY, async |catalog| {
        let found = catalog.load_icons().await.search(query, 1).pop()?;
        Some((found.icon.name.clone(), found.set.format_imports(&[found.icon]).join(" "), found.set.is_undeclared))
    })
}

#[test]
fn finds_a_package_in_the_scope_of_the_library() {
    let (manifest, icons) = (format_manifest("@acme/icons"), declare_icons(&["24Filled", "Filled", "Regular"]));
    let files =
        [("node_modules/@acme/icons/package.json", &*manifest), ("node_modules/@acme/icons/index.d.ts", &icons)];
    let expected = ("TrashRegular".into(), r#"import { TrashRegular } from "@acme/icons";"#.into(), true);
    assert_eq!(find_best_icon(BUTTON, &files, "delete"), Some(expected));
    assert_eq!(find_best_icon(BUTTON, &files, "go back").unwrap().0, "ArrowLeftRegular");
    assert_eq!(find_best_icon(BUTTON, &files, "giraffe"), None);
}

#[test]
fn finds_the_members_of_an_icon_namespace() {
    let declarations = format!("{BUTTON}import * as Icons from './glyphs';\nexport {{ Icons }};");
    let icons = declare_icons(&[""]);
    let found = find_best_icon(&declarations, &[("node_modules/@acme/kit/glyphs.d.ts", &icons)], "delete");
    assert_eq!(found, Some(("Icons.Trash".into(), r#"import { Icons } from "@acme/kit";"#.into(), false)));
}

#[test]
fn finds_the_icon_directory_of_a_library_without_exports() {
    let icons = declare_icons(&[""]);
    let (_, import, _) =
        find_best_icon(BUTTON, &[("node_modules/@acme/kit/icon/index.d.ts", &icons)], "delete").unwrap();
    assert_eq!(import, r#"import { Trash } from "@acme/kit/icon";"#);
}

#[test]
fn finds_a_declared_package_that_no_file_imports() {
    let (manifest, icons) = (format_manifest("other-icons"), declare_icons(&[""]));
    let files = [
        ("package.json", r#"{"dependencies":{"other-icons":"1"}}"#),
        ("node_modules/other-icons/package.json", &manifest),
        ("node_modules/other-icons/index.d.ts", &icons),
    ];
    let expected = ("Gear".into(), r#"import { Gear } from "other-icons";"#.into(), false);
    assert_eq!(find_best_icon(BUTTON, &files, "settings"), Some(expected));
}

#[test]
fn finds_the_icons_that_the_library_exports() {
    assert_eq!(find_best_icon(&declare_icons(&["Icon"]), &[], "edit").unwrap().0, "PencilIcon");
    let parts = format!("{BUTTON}export declare const StepIcon: React.FC<{{ id?: string }}>;");
    assert_eq!(find_best_icon(&parts, &[], "step"), None);
}

#[test]
fn finds_the_values_of_a_name_union_and_of_an_enum() {
    let declare_icon =
        |name_type: &str| format!("{BUTTON}export declare const Icon: React.FC<{{ name: {name_type} }}>;\n");
    let union = WORDS.map(|word| format!("'{}'", word.to_lowercase())).join(" | ");
    assert_eq!(find_best_icon(&declare_icon(&union), &[], "remove").unwrap().0, "trash");

    let members = WORDS.map(|word| format!("{word} = 'i-{word}'")).join(", ");
    let declarations = format!("{}export declare enum Glyph {{ {members} }}", declare_icon("Glyph"));
    let (name, imports, _) = find_best_icon(&declarations, &[], "remove").unwrap();
    assert_eq!(name, "Glyph.Trash");
    assert_eq!(imports, r#"import { Icon } from "@acme/kit"; import { Glyph } from "@acme/kit";"#);
}
