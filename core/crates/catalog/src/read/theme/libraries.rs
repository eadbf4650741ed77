//! What is particular to each component library. No token value is stated here: the installed version computes them.
//!
//! An adapter is a module that the interpreter evaluates, as if it were in the library's directory. It exports:
//!
//! - `fromProvider(props)`, `fromFactory(...args)`, `fromConfig(config)`: the options, as an array. Without a theme in
//!   the application, the options are `[]`.
//! - `getScheme(options)`: unknown if the application selects light or dark at run time.
//! - `getSchemes(options, scheme?)`: `[name, tokens]` pairs, the default first. `tokens` is a tree, or a list of trees.
//! - `getStatedTokens(options)`: the tokens in the options themselves, for a version that cannot be evaluated.
//! - `getDefaults(options)`: `[component, props]` pairs.
//! - `getRootElement(options)`, in place of the last four if the stylesheets have all themes: a `RootElement`.

use storybook_model::TokenFormat;

pub struct ThemedLibrary {
    pub package: &'static str,
    /// The components that receive the theme in their `theme` prop.
    pub providers: &'static [&'static str],
    /// The functions that create a theme.
    pub factories: &'static [&'static str],
    /// The files, relative to the application's package, whose default export has the theme.
    pub config_files: &'static [&'static str],
    pub adapter: Option<&'static str>,
    pub mechanism: ThemeMechanism,
    pub format: TokenFormat,
    /// The library writes tokens under computed keys, so one unknown key must not make the others unknown.
    pub has_computed_keys: bool,
    /// The first rule that matches a token's path applies. A path that matches none is not a token.
    pub rules: &'static [TokenRule],
    /// The stylesheets with the tokens, in the library or in its dependencies.
    pub stylesheets: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq)]
pub enum ThemeMechanism {
    /// The library computes the tokens in JavaScript.
    Script,
    /// The provider selects among the themes of the stylesheets.
    Selector,
    /// Like `Selector`, but a root file often has a provider around only a part of the page, such as its header.
    ZoneSelector,
}

pub struct TokenRule {
    pub glob: &'static str,
    pub is_token: bool,
    /// The code that uses the token. `{}` is the path after the glob's literal prefix, and `{.}` is the same with a dot
    /// in place of its last hyphen.
    pub expression: Option<&'static str>,
    /// The unit of a number.
    pub unit: &'static str,
    /// The rule applies only before this major version of the library.
    pub before_major: u32,
}

const fn include_tokens(glob: &'static str) -> TokenRule {
    TokenRule { glob, is_token: true, expression: None, unit: "", before_major: u32::MAX }
}

const fn exclude_tokens(glob: &'static str) -> TokenRule {
    TokenRule { is_token: false, ..include_tokens(glob) }
}

const fn write_as(glob: &'static str, expression: &'static str) -> TokenRule {
    TokenRule { expression: Some(expression), ..include_tokens(glob) }
}

const fn with_unit(glob: &'static str, unit: &'static str) -> TokenRule {
    TokenRule { unit, ..include_tokens(glob) }
}

const NO_THEME: ThemedLibrary = ThemedLibrary {
    package: "",
    providers: &[],
    factories: &[],
    config_files: &[],
    adapter: None,
    mechanism: ThemeMechanism::Script,
    format: TokenFormat::Javascript,
    has_computed_keys: false,
    rules: &[],
    stylesheets: &[],
};

const MUI_RULES: &[TokenRule] = &[
    exclude_tokens("theme.palette.{mode,contrastThreshold,colorSpace,tonalOffset*,*Channel,[A-Z]*}"),
    include_tokens("theme.palette.*Opacity"),
    // Version 9 removed the system props.
    TokenRule { before_major: 9, ..write_as("theme.palette.text.*", r#"color="text.{}""#) },
    write_as("theme.palette.background.*", r#"sx={{ bgcolor: "background.{}" }}"#),
    write_as("theme.palette.divider", r#"sx={{ borderColor: "divider" }}"#),
    write_as("theme.palette.*", r#"sx={{ color: "{}" }}"#),
    exclude_tokens("theme.typography.{inherit.*,htmlFontSize,*@*,*.fontFamily}"),
    with_unit("theme.typography.{fontSize,*.fontSize}", "px"),
    include_tokens(
        "theme.{typography.font*,typography.*.{fontWeight,lineHeight},shadows*,zIndex.*,transitions.easing.*}",
    ),
    with_unit("theme.{shape.*,breakpoints.values.*}", "px"),
    with_unit("theme.transitions.duration.*", "ms"),
    write_as("theme.spacing(1)", "sx={{ p: 1 }}"),
];

const ANTD_RULES: &[TokenRule] = &[
    exclude_tokens("token.{blue,purple,cyan,green,magenta,pink,red,orange,yellow,volcano,geekblue,gold,lime}*"),
    include_tokens("token.{lineHeight,zIndex,fontWeight,opacity,motion}*"),
    with_unit("token.*", "px"),
];

const MANTINE_RULES: &[TokenRule] = &[
    exclude_tokens("--mantine-color-scheme"),
    write_as("--mantine-color-*-[0-9]", r#"c="{.}""#),
    write_as("--mantine-color-{dimmed,bright,white,black}", r#"c="{}""#),
    write_as("--mantine-spacing-*", r#"p="{}""#),
    include_tokens("--mantine-radius-default"),
    write_as("--mantine-radius-*", r#"radius="{}""#),
    write_as("--mantine-font-size-*", r#"fz="{}""#),
    write_as("--mantine-shadow-*", r#"shadow="{}""#),
    include_tokens("--*"),
];

pub static LIBRARIES: [ThemedLibrary; 8] = [
    ThemedLibrary {
        package: "@mui/material",
        providers: &["ThemeProvider", "CssVarsProvider"],
        factories: &["createTheme"],
        adapter: Some(include_str!("adapters/mui.js")),
        rules: MUI_RULES,
        ..NO_THEME
    },
    ThemedLibrary {
        package: "antd",
        providers: &["ConfigProvider"],
        config_files: &[".umirc.ts", ".umirc.js", "config/config.ts", "config/config.js"],
        adapter: Some(include_str!("adapters/antd.js")),
        rules: ANTD_RULES,
        ..NO_THEME
    },
    ThemedLibrary {
        package: "@mantine/core",
        providers: &["MantineProvider"],
        factories: &["createTheme"],
        adapter: Some(include_str!("adapters/mantine.js")),
        format: TokenFormat::CssVariables,
        has_computed_keys: true,
        rules: MANTINE_RULES,
        stylesheets: &["@mantine/core/styles.css"],
        ..NO_THEME
    },
    ThemedLibrary {
        package: "@chakra-ui/react",
        factories: &["createSystem"],
        adapter: Some(include_str!("adapters/chakra.js")),
        format: TokenFormat::Panda,
        ..NO_THEME
    },
    ThemedLibrary {
        package: "@fluentui/react-components",
        providers: &["FluentProvider"],
        adapter: Some(include_str!("adapters/fluent.js")),
        format: TokenFormat::CssVariables,
        rules: &[write_as("*", "tokens.{}")],
        ..NO_THEME
    },
    ThemedLibrary {
        package: "@radix-ui/themes",
        providers: &["Theme"],
        adapter: Some(include_str!("adapters/radix.js")),
        mechanism: ThemeMechanism::Selector,
        stylesheets: &["@radix-ui/themes/tokens.css"],
        ..NO_THEME
    },
    ThemedLibrary {
        package: "@carbon/react",
        providers: &["Theme"],
        adapter: Some(include_str!("adapters/carbon.js")),
        mechanism: ThemeMechanism::ZoneSelector,
        stylesheets: &["@carbon/styles/css/styles.css"],
        ..NO_THEME
    },
    ThemedLibrary {
        package: "@primer/react",
        providers: &["ThemeProvider"],
        adapter: Some(include_str!("adapters/primer.js")),
        mechanism: ThemeMechanism::Selector,
        stylesheets: &[
            "@primer/primitives/dist/css/primitives.css",
            "@primer/primitives/dist/css/functional/themes/light.css",
            "@primer/primitives/dist/css/functional/themes/dark.css",
        ],
        ..NO_THEME
    },
];

pub fn find_library(package_name: &str) -> Option<&'static ThemedLibrary> {
    LIBRARIES.iter().find(|library| library.package == package_name)
}
