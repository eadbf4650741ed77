//! The selection of an application's theme. `tests/library-themes.test.ts` compares values with the real libraries.

use super::{Files, load_component, load_tokens};

const MUI_STYLES: &str = r##"
    const defaults = { light: "#1976d2", dark: "#90caf9" };
    export const createTheme = (options = {}) => {
        const mode = options.palette?.mode ?? "light";
        const palette = { mode, primary: { main: options.palette?.primary?.main ?? defaults[mode] }, text: { secondary: "#666" } };
        return { palette, components: options.components, breakpoints: { up() {} } };
    };"##;
const IMPORTS: &str = r#"import { useMemo, useState } from "react"; import { Button } from "@mui/material";
    import { createTheme, ThemeProvider } from "@mui/material/styles";"#;

fn with_application<T>(files: &Files, query: impl FnOnce(&Files) -> T) -> T {
    let base_files = [
        ("package.json", r#"{ "dependencies": { "react": "19", "@mui/material": "7" } }"#),
        (
            "node_modules/@mui/material/package.json",
            r#"{ "name": "@mui/material", "version": "7.0.0", "types": "index.d.ts", "peerDependencies": { "react": "*" } }"#,
        ),
        (
            "node_modules/@mui/material/index.d.ts",
            r#"import type { FC } from "react";
            export declare const Button: FC<{ /** @default "medium" */ size?: "small" | "medium"; /** @default "text" */ variant?: string }>;"#,
        ),
        ("node_modules/@mui/material/styles/index.js", MUI_STYLES),
        ("src/page.tsx", r#"import { Button } from "@mui/material"; export const Page = () => <Button />;"#),
    ];
    let sources: Vec<_> = files
        .iter()
        .map(|(path, code)| if path.starts_with("src/") { format!("{IMPORTS}\n{code}") } else { (*code).to_owned() })
        .collect();
    query(
        &base_files
            .into_iter()
            .chain(files.iter().zip(&sources).map(|((path, _), code)| (*path, code.as_str())))
            .collect::<Vec<_>>(),
    )
}

/// The value of the primary color, and then that in each other theme.
fn describe_primary_color(files: &Files) -> String {
    let set = with_application(files, |files| load_tokens(files, ""));
    let token = set.tokens.iter().find(|token| token.name == "theme.palette.primary.main").unwrap();
    token.themes.iter().fold(token.resolved.clone(), |text, (theme, value)| format!("{text} {theme}={value}"))
}

#[test]
fn selects_the_theme_that_the_application_uses() {
    let prelude = r#"const withColor = (main) => ({ palette: { primary: { main } } });"#;
    for (code, expected) in [
        ("", "#1976d2"),
        (
            r##"const base = createTheme(withColor("#111")); export const theme = createTheme({ ...base, ...withColor("#222") });"##,
            "#222",
        ),
        (
            r##"const unused = createTheme(withColor("#111")); export const App = () => <ThemeProvider theme={createTheme(withColor("#222"))} />;"##,
            "#222",
        ),
        (
            r##"const day = createTheme(withColor("#111")), night = createTheme({ palette: { mode: "dark" } });
            export const App = ({ isDay }) => <ThemeProvider theme={isDay ? day : night} />;"##,
            "#111 dark=#90caf9",
        ),
        (
            r##"export function App({ isReady }) { const [color] = useState("#333"); if (!isReady) return null;
            const theme = useMemo(() => createTheme(withColor(color)), []); return <ThemeProvider theme={theme} />; }"##,
            "#333",
        ),
        (
            r#"export const App = ({ mode }) => <ThemeProvider theme={createTheme({ palette: { mode } })} />;"#,
            "#1976d2 dark=#90caf9",
        ),
        (r#"export const App = ({ color }) => <ThemeProvider theme={createTheme(withColor(color))} />;"#, "unknown"),
        (r#"export const App = ({ theme }) => <ThemeProvider theme={theme} />;"#, "unknown"),
    ] {
        assert_eq!(describe_primary_color(&[("src/App.tsx", &format!("{prelude}{code}"))]), expected, "{code}");
    }
}

#[test]
fn a_provider_of_one_page_is_not_the_theme_of_the_application() {
    let page = r##"export const Sale = () => <ThemeProvider theme={{ palette: { primary: { main: "#f00" } } }}><Button /></ThemeProvider>;"##;
    assert_eq!(describe_primary_color(&[("src/pages/sale.tsx", page)]), "#1976d2");
}

#[test]
fn props_come_from_the_only_use_of_a_wrapper() {
    let wrapper = r##"export const Wrapper = ({ main = "#111", children, ...rest }) =>
        <ThemeProvider theme={createTheme({ palette: { primary: { main } } })} {...rest}>{children}</ThemeProvider>;"##;
    for (uses, expected) in [
        ("<Wrapper />", "#111"),
        (r##"<Wrapper main="#222" />"##, "#222"),
        ("[<Wrapper />, <Wrapper main={color} />]", "unknown"),
    ] {
        let main = format!(r#"import {{ Wrapper }} from "./wrapper"; render({uses});"#);
        assert_eq!(
            describe_primary_color(&[("src/wrapper.tsx", wrapper), ("src/main.tsx", &main)]),
            expected,
            "{uses}"
        );
    }
}

#[test]
fn stated_values_remain_if_the_library_cannot_be_evaluated() {
    let theme = r##"export default createTheme({ palette: { primary: { main: "#123" } } });"##;
    assert_eq!(
        describe_primary_color(&[
            ("src/theme.ts", theme),
            ("node_modules/@mui/material/styles/index.js", "module.exports = load();")
        ]),
        "#123"
    );
}

#[test]
fn the_expression_depends_on_the_installed_version() {
    for (version, expected) in
        [("7.0.0", r#"color="text.secondary""#), ("9.0.0", r#"sx={{ color: "text.secondary" }}"#)]
    {
        let manifest =
            format!(r#"{{ "name": "@mui/material", "version": "{version}", "peerDependencies": {{ "react": "*" }} }}"#);
        let set =
            with_application(&[("node_modules/@mui/material/package.json", &manifest)], |files| load_tokens(files, ""));
        let token = set.tokens.iter().find(|token| token.name == "theme.palette.text.secondary").unwrap();
        assert_eq!(storybook_tokens::format_reference(token).as_deref(), Some(expected));
    }
}

#[test]
fn default_props_replace_those_of_the_library() {
    let theme = r#"export default createTheme({ components: { MuiButton: { defaultProps: { size: "small", variant: load() } } } });"#;
    let button = with_application(&[("src/theme.ts", theme)], |files| load_component(files, "", "Button"));
    let get_default = |name| button.find_prop(name).unwrap().default.as_deref();
    assert_eq!([get_default("size"), get_default("variant")], [Some(r#""small""#), None]);
}

fn list_values(files: &Files, name: &str) -> Option<String> {
    let files = [&[("node_modules/kit/package.json", r#"{ "name": "kit" }"#)], files].concat();
    let set = load_tokens(&files, "node_modules/kit");
    set.tokens
        .iter()
        .find(|token| token.name == name)
        .map(|token| format!("{} {:?}", token.resolved, token.themes.keys()))
}

#[test]
fn the_light_theme_is_the_default_in_any_file_order() {
    let sheet = |mode: &str, name: &str, color: &str| {
        format!("[data-color-mode={mode}][data-{mode}-theme={name}] {{ --link: {color} }}")
    };
    let (dark, contrast, light) =
        (sheet("dark", "dark", "#000"), sheet("light", "contrast", "#111"), sheet("light", "light", "#222"));
    let files = [
        ("node_modules/kit/a.css", dark.as_str()),
        ("node_modules/kit/b.css", &contrast),
        ("node_modules/kit/c.css", &light),
    ];
    assert_eq!(list_values(&files, "--link").unwrap(), r#"#222 ["light", "dark", "light contrast"]"#);
}

#[test]
fn classes_with_the_same_colors_are_themes_unless_they_are_variants() {
    let rule = |class: &str, prefix: &str, color: &str| {
        format!(".{class} {{ {} }}", ["a", "b", "c", "d"].map(|name| format!("{prefix}{name}: {color};")).concat())
    };
    let themes = [rule("kit--paper", "--kit-", "#fff"), rule("kit--ink", "--kit-", "#000")];
    let variants = [rule("btn-primary", "--kit-btn-", "#00f"), rule("btn-danger", "--kit-btn-", "#f00")];
    let css = format!(":root {{ --kit-gap: 8px }} {}{}", themes.concat(), variants.concat());
    let files = [("node_modules/kit/styles.css", css.as_str())];
    assert_eq!(list_values(&files, "--kit-a").unwrap(), r#"#fff ["paper", "ink"]"#);
    assert_eq!(list_values(&files, "--kit-btn-a"), None);
}

#[test]
fn themes_that_a_package_reexports_are_its_tokens() {
    for entry in [r#"export { lightTheme, darkTheme } from "kit-tokens";"#, r#"export * from "kit-tokens";"#] {
        let files = [
            (
                "node_modules/kit/package.json",
                r#"{ "name": "kit", "main": "index.js", "dependencies": { "kit-tokens": "1" } }"#,
            ),
            ("node_modules/kit/index.js", entry),
            (
                "node_modules/kit-tokens/package.json",
                r#"{ "name": "kit-tokens", "exports": { "require": "./a.cjs", "import": "./a.js" } }"#,
            ),
            (
                "node_modules/kit-tokens/a.js",
                r##"export const darkTheme = { link: "#fff" }, lightTheme = { link: "#14a" };"##,
            ),
        ];
        assert_eq!(list_values(&files, "theme.link").unwrap(), r#"#14a ["dark"]"#, "{entry}");
    }
}

#[test]
fn a_provider_selects_the_default_among_the_themes_of_a_stylesheet() {
    let carbon_css = ":root { --text: #111 } .cds--theme-g100 { --text: #eee }";
    let carbon = ("@carbon/react", "@carbon/styles", "css/styles.css", carbon_css);
    let primer_css = "[data-color-mode=light][data-light-theme=light] { --text: #111 }
        [data-color-mode=dark][data-dark-theme=dark] { --text: #eee }
        [data-color-mode=dark][data-dark-theme=dark_dimmed] { --text: #aaa }";
    let primer = ("@primer/react", "@primer/primitives", "dist/css/primitives.css", primer_css);
    for ((library, style_package, path, css), element, expected) in [
        (carbon, r#"<Theme theme="g100">{children}</Theme>"#, "#eee"),
        (carbon, r#"<Theme theme="g100"><header /></Theme>"#, "#111"),
        (carbon, r#"<Theme theme={readSetting()}>{children}</Theme>"#, "#111"),
        (primer, r#"<ThemeProvider colorMode="night" />"#, "#eee"),
        (primer, r#"<ThemeProvider colorMode="night" nightScheme="dark_dimmed" />"#, "#aaa"),
        (primer, r#"<ThemeProvider colorMode="auto" />"#, "#111"),
    ] {
        let files = [
            ("package.json".to_owned(), format!(r#"{{ "dependencies": {{ "react": "19", "{library}": "1" }} }}"#)),
            (format!("node_modules/{library}/package.json"), format!(r#"{{ "name": "{library}" }}"#)),
            (format!("node_modules/{style_package}/package.json"), format!(r#"{{ "name": "{style_package}" }}"#)),
            (format!("node_modules/{style_package}/{path}"), css.to_owned()),
            (
                "src/App.tsx".to_owned(),
                format!(
                    r#"import {{ Theme, ThemeProvider }} from "{library}"; export const App = ({{ children }}) => {element};"#
                ),
            ),
        ];
        let set = load_tokens(&files.each_ref().map(|(path, text)| (path.as_str(), text.as_str())), "");
        let table = storybook_tokens::format_token_table(&set.tokens.iter().collect::<Vec<_>>());
        assert!(table.contains(&format!("|--text|{expected}")), "{element}: {table}");
    }
}
