//! One component is found by each of its tags.

use super::{Files, load_component, query_catalog};

const KIT: &str = "node_modules/@acme/kit";
const MANIFEST: (&str, &str) =
    ("node_modules/@acme/kit/package.json", r#"{ "name": "@acme/kit", "types": "index.d.ts" }"#);
const NAMESPACE_PACKAGE: &Files = &[
    MANIFEST,
    (
        "node_modules/@acme/kit/index.d.ts",
        r#"export { FoldRoot, FoldItem } from "./fold/fold"; export * as Fold from "./fold/namespace";"#,
    ),
    ("node_modules/@acme/kit/fold/namespace.d.ts", r#"export { FoldRoot as Root, FoldItem as Item } from "./fold";"#),
    (
        "node_modules/@acme/kit/fold/fold.d.ts",
        r#"import type { FC } from "react";
        export declare const FoldRoot: FC<{ multiple?: boolean }>;
        export declare const FoldItem: FC<{ itemKey: string }>;"#,
    ),
];
const STATIC_MEMBER_PACKAGE: &Files = &[
    MANIFEST,
    (
        "node_modules/@acme/kit/index.d.ts",
        r#"import type { FC } from "react";
        export declare const TabsList: FC<{ grow?: boolean }>;
        export declare const TabsPanel: FC<{ flat?: boolean }>;
        export declare const Tabs: FC<{ value?: string }> & {
          List: typeof TabsList;
          Panel: FC<{ nested?: boolean }>;
          FAQ: FC<{ question: string }>;
        };"#,
    ),
];

/// Each case is a requested name, and the expected tag, imported name and only prop.
#[track_caller]
fn assert_components(files: &Files, from: &str, cases: &[(&str, [&str; 3])]) {
    for (name, [tag, imported_name, prop_name]) in cases {
        let component = load_component(files, from, name);
        assert_eq!(component.export_name.as_deref(), Some(*tag));
        assert!(component.import.unwrap().starts_with(&format!("import {{ {imported_name} }}")), "{name}");
        assert_eq!(Vec::from_iter(component.props.iter().map(|prop| &prop.name)), [prop_name], "{name}");
    }
}

#[test]
fn a_namespace_member_and_its_flat_export_are_one_component() {
    assert_components(
        NAMESPACE_PACKAGE,
        KIT,
        &[
            ("Fold", ["Fold.Root", "Fold", "multiple"]),
            ("Fold.Root", ["Fold.Root", "Fold", "multiple"]),
            ("FoldRoot", ["FoldRoot", "FoldRoot", "multiple"]),
            ("Fold.Item", ["Fold.Item", "Fold", "itemKey"]),
            ("FoldItem", ["FoldItem", "FoldItem", "itemKey"]),
            ("fold item", ["Fold.Item", "Fold", "itemKey"]),
        ],
    );
    let titles = query_catalog(NAMESPACE_PACKAGE, KIT, async |catalog| catalog.list_titles().join(" "));
    assert_eq!(titles, "Exports/Fold");
    let parts = load_component(NAMESPACE_PACKAGE, KIT, "Fold").parts;
    assert!(matches!(&parts[..], [part] if part.has_tag("Fold.Item") && part.has_tag("FoldItem")), "{parts:?}");
}

#[test]
fn a_static_member_and_a_flat_export_each_keep_their_own_props() {
    assert_components(
        STATIC_MEMBER_PACKAGE,
        KIT,
        &[
            ("Tabs", ["Tabs", "Tabs", "value"]),
            ("Tabs.List", ["Tabs.List", "Tabs", "grow"]),
            ("TabsList", ["TabsList", "TabsList", "grow"]),
            ("Tabs.Panel", ["Tabs.Panel", "Tabs", "nested"]),
            ("TabsPanel", ["TabsPanel", "TabsPanel", "flat"]),
            ("Tabs.FAQ", ["Tabs.FAQ", "Tabs", "question"]),
        ],
    );
}

#[test]
fn an_unknown_part_does_not_resolve_to_its_parent() {
    let result = query_catalog(STATIC_MEMBER_PACKAGE, KIT, async |catalog| catalog.load_component("Tabs.Bar").await);
    assert!(result.is_err_and(|error| error.code == storybook_model::error::ErrorCode::NotFound));
}

#[test]
fn a_parent_keeps_its_props_if_only_a_part_has_stories() {
    let files = [
        ("package.json", r#"{ "name": "@acme/ui", "exports": { ".": "./src/index.ts" } }"#),
        (
            ".storybook/main.ts",
            r#"export default { framework: "@storybook/react-vite", stories: ["../src/*.stories.tsx"] };"#,
        ),
        ("src/index.ts", r#"export * from "./Menu";"#),
        (
            "src/Menu.tsx",
            "const Item = (props: { value: string }) => <li />;
            export const Menu = (props: { expanded?: boolean }) => <ul />;
            Menu.Item = Item;",
        ),
        (
            "src/Item.stories.tsx",
            r#"import { Menu } from "./Menu";
            export default { title: "Menu/Item", component: Menu.Item };
            export const Basic = { args: { value: "a" } };"#,
        ),
    ];
    assert_components(
        &files,
        "",
        &[
            ("Menu", ["Menu", "Menu", "expanded"]),
            ("Menu.Item", ["Menu.Item", "Menu", "value"]),
            ("Menu/Item", ["Menu.Item", "Menu", "value"]),
        ],
    );
}
