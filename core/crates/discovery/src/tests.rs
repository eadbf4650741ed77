use std::sync::Arc;

use futures::executor::block_on;
use storybook_io::{Http, Io, MemoryHost};

use super::*;

const REACT_MANIFEST: &str = r#"{ "name": "shop", "dependencies": { "react": "19", "missing-kit": "1" } }"#;
const ALIASES: &str = r#"{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }"#;

fn create_project(files: &[(&str, &str)], directory: &str) -> Project {
    let host = MemoryHost::new(files.iter().map(|&(path, content)| (format!("/repo/{path}"), content)));
    Project::new(Arc::new(Http::new(Io(Arc::new(host)), Default::default())), format!("/repo{directory}"), None)
}

fn discover(files: &[(&str, &str)]) -> DiscoveredApplication {
    block_on(discover_application(&create_project(files, ""))).unwrap()
}

fn list_libraries(application: &DiscoveredApplication) -> Vec<(&str, LibraryRole)> {
    application.libraries.iter().map(|library| (library.name.as_str(), library.role)).collect()
}

fn list_modules(package: &ApplicationPackage) -> Vec<(&str, SharingReason)> {
    package.shared_modules.iter().map(|module| (module.specifier.as_str(), module.reason)).collect()
}

#[test]
fn reads_declared_libraries_until_one_is_imported() {
    let library = r#"{ "peerDependencies": { "react": "19" } }"#;
    let files = [
        ("package.json", r#"{ "dependencies": { "react": "19", "kit": "1", "other-kit": "1", "dates": "1" } }"#),
        ("node_modules/kit/package.json", library),
        ("node_modules/other-kit/package.json", library),
        ("node_modules/dates/package.json", "{}"),
        ("src/page.tsx", "import { Chip } from 'kit'; <Chip />"),
    ];
    let [kit, other_kit] = ["kit", "other-kit"].map(|name| (name, LibraryRole::Components));
    assert_eq!(list_libraries(&discover(&files[..4])), [kit, other_kit]);
    assert_eq!(list_libraries(&discover(&files)), [kit]);
}

#[test]
fn classifies_imported_packages() {
    let page =
        "import { Chip } from '@acme/kit/chip'; import { Star } from 'acme-icons'; import { Link } from 'next/link';
        import { Gone } from 'missing-kit'; import { Aliased } from 'bundler-alias'; import { format } from 'dates';
        <Link><Chip /><Chip /><Star /><Gone /><Aliased /></Link>";
    let unused_page = "import { Unused } from 'unused-kit'; <Unused />";
    let application = discover(&[
        ("package.json", REACT_MANIFEST),
        (".gitignore", "generated/"),
        ("src/page.tsx", page),
        ("src/page.test.tsx", unused_page),
        ("src/generated/page.tsx", unused_page),
        ("dist/page.js", unused_page),
        ("node_modules/@acme/kit/package.json", r#"{ "name": "@acme/kit", "dependencies": { "@acme/theme": "1" } }"#),
        ("node_modules/@acme/theme/package.json", "{}"),
        ("node_modules/acme-icons/package.json", "{}"),
        ("node_modules/dates/package.json", "{}"),
        ("node_modules/unused-kit/package.json", "{}"),
    ]);
    let expected = [
        ("@acme/kit", LibraryRole::Components),
        ("acme-icons", LibraryRole::Icons),
        ("@acme/theme", LibraryRole::Tokens),
    ];
    assert_eq!(list_libraries(&application), expected);
    let skipped: Vec<_> = application.skipped_packages.iter().map(|package| (&*package.name, package.reason)).collect();
    assert_eq!(skipped, [("next", SkipReason::Infrastructure), ("missing-kit", SkipReason::NotInstalled)]);
}

#[test]
fn selects_shared_modules_and_their_specifiers() {
    let page =
        "import { Chip } from '@/kit/chip'; import { Frame } from '@/layouts/frame'; import { Row } from './row';
        <Frame><Chip /><Row /></Frame>";
    let application = discover(&[
        ("package.json", REACT_MANIFEST),
        ("tsconfig.json", ALIASES),
        ("components.json", r#"{ "aliases": { "ui": "@/kit" } }"#),
        ("src/kit/chip.tsx", "import { Slot } from 'headless'; <Slot />"),
        ("src/components/avatar.tsx", ""),
        ("src/components/format.ts", ""),
        ("src/layouts/frame.tsx", ""),
        ("src/orders/components/table.tsx", ""),
        ("src/orders/page.tsx", page),
        ("src/orders/row.tsx", ""),
        ("src/users/page.tsx", page),
        ("node_modules/headless/package.json", "{}"),
    ]);
    let expected = [
        ("@/kit/chip", SharingReason::Shadcn),
        ("@/layouts/frame", SharingReason::Reused),
        ("@/components/avatar", SharingReason::SharedDirectory),
    ];
    assert_eq!(list_modules(&application.packages[0]), expected);
    assert_eq!(application.skipped_packages[0].reason, SkipReason::Primitive);
}

#[test]
fn derives_specifiers_from_base_url_or_else_the_root() {
    let list_specifiers = |tsconfig| {
        let application = discover(&[
            ("package.json", REACT_MANIFEST),
            ("tsconfig.json", tsconfig),
            ("src/components/avatar/index.tsx", ""),
            ("src/components/chip.tsx", ""),
            ("src/page.tsx", "import { Chip } from 'components/chip'; <Chip />"),
        ]);
        application.packages[0].shared_modules.iter().map(|module| module.specifier.clone()).collect::<Vec<_>>()
    };
    assert_eq!(
        list_specifiers(r#"{ "compilerOptions": { "baseUrl": "src" } }"#),
        ["components/chip", "components/avatar"]
    );
    assert_eq!(list_specifiers("{}"), ["./src/components/avatar", "./src/components/chip"]);
}

#[test]
fn finds_the_applications_of_a_monorepo() {
    let files = [
        ("package.json", r#"{ "name": "root", "workspaces": ["apps/*", "packages/*", "examples/*"] }"#),
        ("apps/api/package.json", r#"{ "name": "api" }"#),
        ("apps/web/package.json", REACT_MANIFEST),
        ("apps/web/page.tsx", "import { Chip } from '@acme/ui'; import { Tag } from 'kit'; <Chip><Tag /></Chip>"),
        ("apps/web/node_modules/kit/package.json", r#"{ "name": "kit" }"#),
        ("examples/demo/package.json", REACT_MANIFEST),
        (
            "packages/ui/package.json",
            r#"{ "name": "@acme/ui", "main": "index.tsx", "dependencies": { "react": "19" } }"#,
        ),
        ("packages/ui/index.tsx", ""),
    ];
    for directory in ["", "/apps/web"] {
        let application = block_on(discover_application(&create_project(&files, directory))).unwrap();
        assert_eq!(
            application.packages.iter().map(|package| &package.directory).collect::<Vec<_>>(),
            ["/repo/apps/web"]
        );
        assert_eq!(
            list_libraries(&application),
            [("@acme/ui", LibraryRole::Components), ("kit", LibraryRole::Components)]
        );
    }
    assert!(block_on(discover_application(&create_project(&files, "/packages/ui"))).is_none());
}

#[test]
fn a_main_field_does_not_make_an_application_a_library() {
    let manifest = r#"{ "name": "shop", "main": "index.js", "dependencies": { "react": "19" } }"#;
    assert_eq!(discover(&[("package.json", manifest)]).packages.len(), 1);
    assert_eq!(discover(&[("package.json", manifest), ("index.js", ""), ("index.html", "")]).packages.len(), 1);
}

#[test]
fn reports_present_and_missing_setup() {
    let files = [
        ("package.json", REACT_MANIFEST),
        (
            "src/main.tsx",
            "import { MantineProvider as Root } from '@mantine/core'; import { Chip } from 'kit'; <Root><Chip /></Root>",
        ),
        ("src/app.css", "@import 'kit/all.css';"),
        ("src/theme.d.ts", "declare module '@mantine/core' {}\ndeclare module '*.svg';"),
        ("node_modules/@mantine/core/package.json", "{}"),
        ("node_modules/kit/package.json", r#"{ "exports": { "./all.css": "./all.css" } }"#),
    ];
    let items = block_on(collect_setup(&create_project(&files, ""), &discover(&files)));
    let items: Vec<_> = items.iter().map(|item| (item.kind, &*item.subject, item.path.as_deref())).collect();
    let expected = [
        (SetupKind::Provider, "MantineProvider", Some("/repo/src/main.tsx")),
        (SetupKind::Stylesheet, "@mantine/core/styles.css", None),
        (SetupKind::Stylesheet, "kit/all.css", Some("/repo/src/app.css")),
        (SetupKind::Augmentation, "@mantine/core", Some("/repo/src/theme.d.ts")),
    ];
    assert_eq!(items, expected);
}

#[test]
fn lists_the_most_rendered_version_of_a_library() {
    let page = "import { Tag } from 'kit'; <p>New<Tag size='s' /></p>";
    let files = [
        ("package.json", r#"{ "name": "root", "workspaces": ["apps/*"] }"#),
        ("apps/a/package.json", r#"{ "name": "a", "dependencies": { "react": "19" } }"#),
        ("apps/a/page.tsx", page),
        ("apps/a/node_modules/kit/package.json", r#"{ "name": "kit", "version": "1.0.0" }"#),
        ("apps/b/package.json", r#"{ "name": "b", "dependencies": { "react": "19" } }"#),
        ("apps/b/page.tsx", page),
        ("apps/b/other.tsx", page),
        ("apps/b/node_modules/kit/package.json", r#"{ "name": "kit", "version": "2.0.0" }"#),
    ];
    let monorepo = discover(&files);
    assert_eq!(monorepo.libraries[0].package.version.as_deref(), Some("2.0.0"));
    assert_eq!(monorepo.packages[0].other_versions[0].version.as_deref(), Some("1.0.0"));
    assert!(monorepo.packages[1].other_versions.is_empty());
    let application = block_on(discover_application(&create_project(&files, "/apps/b"))).unwrap();
    assert_eq!(list_libraries(&application), [("kit", LibraryRole::Components)]);
}
