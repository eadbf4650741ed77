//! Resolution of the imports that a prop's type depends on.

use super::{Files, list_options, load_component, query_catalog};

const BASE_FILES: [(&str, &str); 4] = [
    ("package.json", r#"{ "name": "@acme/ui", "exports": { ".": "./src/index.ts" } }"#),
    (
        ".storybook/main.ts",
        "export default {
           framework: '@storybook/react-vite', stories: ['../src/**/*.mdx', '../src/**/*.stories.@(ts|tsx)'] };",
    ),
    ("src/index.ts", "export * from './Chip';"),
    (
        "src/Chip.stories.tsx",
        "import { Chip } from './Chip'; export default { component: Chip }; export const Basic = {};",
    ),
];
const TONE_MODULE: &str = "export type Tone = 'near' | 'far';";
const PATHS_CONFIG: &str = r#"{ "compilerOptions": { "paths": { "@/*": ["./missing/*", "./lib/*"] } } }"#;

/// Returns a module whose `Chip` imports the type of `tone` from `specifier`.
fn render_chip(specifier: &str) -> String {
    format!("import type {{ Tone }} from '{specifier}'; export const Chip = (props: {{ tone?: Tone }}) => <i />;")
}

/// Asserts that `specifier` resolves to `TONE_MODULE` in the base project with `files` added.
#[track_caller]
fn assert_resolves(specifier: &str, files: &Files) {
    let chip = render_chip(specifier);
    let files = [&BASE_FILES[..], &[("src/Chip.tsx", chip.as_str())], files].concat();
    assert_eq!(list_options(&load_component(&files, "", "Chip"), "tone"), ["near", "far"]);
}

#[test]
fn tsconfig_paths_with_comments() {
    let config = format!("// Aliases\n{PATHS_CONFIG}");
    assert_resolves("@/tone", &[("tsconfig.json", &config), ("lib/tone.ts", TONE_MODULE)]);
}

#[test]
fn paths_in_extended_tsconfig() {
    let config = r#"{ "extends": "./config/base" }"#;
    let files = [("tsconfig.json", config), ("config/base.json", PATHS_CONFIG), ("config/lib/tone.ts", TONE_MODULE)];
    assert_resolves("@/tone", &files);
}

#[test]
fn paths_in_referenced_tsconfig() {
    let root_config = r#"{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] }"#;
    let app_config = r#"{ "compilerOptions": { "paths": { "@/*": ["./missing/*", "./lib/*"] } }, "include": ["src"] }"#;
    let files = [("tsconfig.json", root_config), ("tsconfig.app.json", app_config), ("lib/tone.ts", TONE_MODULE)];
    assert_resolves("@/tone", &files);
}

#[test]
fn base_url() {
    let config = r#"{ "compilerOptions": { "baseUrl": "lib" } }"#;
    assert_resolves("tone", &[("tsconfig.json", config), ("lib/tone/index.ts", TONE_MODULE)]);
}

#[test]
fn js_specifier_for_ts_file() {
    assert_resolves("./tone.js", &[("src/tone.ts", TONE_MODULE)]);
}

#[test]
fn pattern_in_package_exports() {
    let manifest = r#"{ "name": "kit", "exports": { "./*": { "types": "./types/*.d.ts", "default": "./lib/*.js" } } }"#;
    let files = [("node_modules/kit/package.json", manifest), ("node_modules/kit/types/tone.d.ts", TONE_MODULE)];
    assert_resolves("kit/tone", &files);
}

#[test]
fn definitely_typed_package() {
    let files = [
        ("node_modules/@types/kit/package.json", r#"{ "name": "@types/kit" }"#),
        ("node_modules/@types/kit/index.d.ts", TONE_MODULE),
    ];
    assert_resolves("kit", &files);
}

#[test]
fn longer_exports_pattern_takes_precedence() {
    let manifest = r#"{ "name": "kit", "exports": { "./*.js": "./dist/*.js", "./*": "./assets/*" } }"#;
    let files = [("node_modules/kit/package.json", manifest), ("node_modules/kit/dist/tone.d.ts", TONE_MODULE)];
    assert_resolves("kit/tone.js", &files);
}

#[test]
fn null_target_hides_only_its_own_subpaths() {
    let files = [
        ("package.json", r#"{ "name": "@acme/ui", "exports": { "./*": "./src/*.tsx", "./internal/*": null } }"#),
        ("src/Badge.tsx", "export const Badge = () => <i />;"),
        ("src/internal/Portal.tsx", "export const Portal = () => <i />;"),
    ];
    assert_eq!(query_catalog(&files, "", async |catalog| catalog.list_short_names()), ["Badge"]);
}

#[test]
fn subpath_directory_with_package_json() {
    let files = [
        ("node_modules/kit/package.json", r#"{ "name": "kit" }"#),
        ("node_modules/kit/tone/package.json", r#"{ "types": "../dist/tone.d.ts" }"#),
        ("node_modules/kit/dist/tone.d.ts", TONE_MODULE),
    ];
    assert_resolves("kit/tone", &files);
}

#[test]
fn mjs_specifier_for_mts_file() {
    assert_resolves("./tone.mjs", &[("src/tone.mts", TONE_MODULE), ("src/tone.ts", "export type Tone = 'other';")]);
}

#[test]
fn types_versions() {
    let manifest = r#"{ "name": "kit", "typesVersions": { "<4": { "*": ["old/*"] }, "*": { "*": ["types/*"] } } }"#;
    let files = [("node_modules/kit/package.json", manifest), ("node_modules/kit/types/tone.d.ts", TONE_MODULE)];
    assert_resolves("kit/tone", &files);
}

#[test]
fn config_dir_in_base_that_package_exports() {
    let files = [
        ("tsconfig.json", r#"{ "extends": "preset/react" }"#),
        ("node_modules/preset/package.json", r#"{ "exports": { "./react": "./presets/react.json" } }"#),
        (
            "node_modules/preset/presets/react.json",
            r#"{ "compilerOptions": { "paths": { "@/*": ["${configDir}/lib/*"] } } }"#,
        ),
        ("lib/tone.ts", TONE_MODULE),
    ];
    assert_resolves("@/tone", &files);
}

#[test]
fn cyclic_extends_terminates() {
    let config = r#"{ "extends": ["./tsconfig.json", "./base.json", "./tsconfig.json"] }"#;
    assert_resolves("@/tone", &[("tsconfig.json", config), ("base.json", PATHS_CONFIG), ("lib/tone.ts", TONE_MODULE)]);
}

#[test]
fn aliased_and_linked_dependencies() {
    for version in ["workspace:@acme/types@*", "workspace:./src/shared/types", "link:./src/shared/types"] {
        let manifest = format!(r#"{{ "name": "@acme/ui", "dependencies": {{ "tones": "{version}" }} }}"#);
        let files = [
            ("package.json", manifest.as_str()),
            ("pnpm-workspace.yaml", "packages:\n  - src/shared/*\n"),
            ("src/shared/types/package.json", r#"{ "name": "@acme/types", "exports": "./index.ts" }"#),
            ("src/shared/types/index.ts", TONE_MODULE),
        ];
        assert_resolves("tones", &files);
    }
}

#[test]
fn non_member_does_not_shadow_workspace_member() {
    assert_workspace_dependency_resolves(&[
        ("package.json", "{}"),
        ("pnpm-workspace.yaml", "packages: ['packages/*', 'archive/*', '!archive/theme'] # Members\n"),
        ("archive/theme/package.json", r#"{ "name": "@acme/theme", "exports": "./index.ts" }"#),
        ("archive/theme/index.ts", "export type Tone = 'old' | 'older';"),
    ]);
}

/// Asserts that a workspace dependency resolves without being installed or built.
#[track_caller]
fn assert_workspace_dependency_resolves(root_files: &Files) {
    let chip = render_chip("@acme/theme");
    let package_files = BASE_FILES.map(|(path, content)| (format!("packages/ui/{path}"), content));
    let mut files = vec![
        ("packages/ui/src/Chip.tsx", chip.as_str()),
        ("packages/theme/package.json", r#"{ "name": "@acme/theme", "types": "dist/index.d.ts" }"#),
        ("packages/theme/src/index.ts", TONE_MODULE),
    ];
    files.extend(package_files.iter().map(|(path, content)| (path.as_str(), *content)));
    files.extend(root_files);
    for from in ["", "packages/ui"] {
        assert_eq!(list_options(&load_component(&files, from, "Chip"), "tone"), ["near", "far"], "from {from:?}");
    }
}

#[test]
fn npm_workspace_dependency() {
    assert_workspace_dependency_resolves(&[("package.json", r#"{ "workspaces": ["packages/*"] }"#)]);
}

#[test]
fn pnpm_workspace_dependency() {
    let root_files = [("package.json", "{}"), ("pnpm-workspace.yaml", "packages:\n  - 'packages/*'\n")];
    assert_workspace_dependency_resolves(&root_files);
}

#[test]
fn import_cycle() {
    let cycle_files = [
        ("src/index.ts", "export * from './a'; export * from './Chip';"),
        ("src/Chip.tsx", "export const Chip = (props: { tone?: 'calm' | 'loud' }) => <i />;"),
        (
            "src/a.tsx",
            "export * from './index'; import type { B } from './b';
             export interface A extends B { a: string } export const Ring = (props: A) => <i />;",
        ),
        ("src/b.ts", "import type { A } from './a'; export interface B extends A { b: string }"),
    ];
    let files = [BASE_FILES, cycle_files].concat();
    assert_eq!(list_options(&load_component(&files, "", "Chip"), "tone"), ["calm", "loud"]);
    let ring = load_component(&files, "", "Ring");
    assert!(ring.find_prop("a").unwrap().is_required());
    assert!(ring.find_prop("b").unwrap().is_required());
}

#[test]
fn evaluation_of_imported_union_that_doubles_60_times_terminates() {
    let aliases: Vec<_> = (0..60).map(|index| format!("type A{} = A{index} | A{index};", index + 1)).collect();
    let tone_module = format!("type A0 = string[]; {} export type Tone = A60;", aliases.concat());
    let chip = render_chip("./tone");
    let files = [&BASE_FILES[..], &[("src/Chip.tsx", chip.as_str()), ("src/tone.ts", tone_module.as_str())]].concat();
    assert!(load_component(&files, "", "Chip").find_prop("tone").is_some());
}
