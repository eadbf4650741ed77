//! Facts about particular packages that their manifests do not state. A pattern that ends in `*` matches a prefix.

/// A package that depends on one of these has React components.
pub const REACT_PACKAGES: &[&str] = &["react", "react-dom", "next", "preact"];

/// A package that depends on one of these has templates, or components for them.
pub const TEMPLATE_PACKAGES: &[&str] = &["vue", "nuxt", "svelte", "@sveltejs/kit", "@angular/core", "astro", "lit"];

/// A package that depends on one of these is an application, even if it has a `main` field.
pub const APPLICATION_RUNTIMES: &[&str] = &["electron", "expo", "gatsby", "next", "react-scripts", "@umijs/max"];

/// Packages with components that are not part of a design system.
pub const INFRASTRUCTURE: &[&str] = &[
    "@angular/animations",
    "@angular/common",
    "@angular/core",
    "@angular/forms",
    "@angular/platform-*",
    "@angular/router",
    "@apollo/*",
    "@ngrx/*",
    "@ngx-translate/*",
    "@sveltejs/*",
    "@vueuse/*",
    "astro",
    "lit",
    "nuxt",
    "pinia",
    "svelte",
    "vue",
    "vue-i18n",
    "vue-router",
    "vuex",
    "@dnd-kit/*",
    "@emotion/*",
    "@hello-pangea/dnd",
    "@inertiajs/*",
    "@lingui/*",
    "@next/*",
    "@react-router/*",
    "@react-spring/*",
    "@remix-run/*",
    "@sentry/*",
    "@storybook/*",
    "@tanstack/*",
    "@testing-library/*",
    "@trpc/*",
    "@umijs/*",
    "@vercel/*",
    "expo-router",
    "formik",
    "framer-motion",
    "gatsby",
    "jotai",
    "mobx-react*",
    "motion",
    "next",
    "next-*",
    "nuqs",
    "posthog-js",
    "preact",
    "react",
    "react-beautiful-dnd",
    "react-dnd",
    "react-dom",
    "react-error-boundary",
    "react-final-form",
    "react-helmet*",
    "react-hook-form",
    "react-i18next",
    "react-intl",
    "react-query",
    "react-redux",
    "react-relay",
    "react-router*",
    "react-transition-group",
    "recoil",
    "redux-*",
    "storybook",
    "styled-components",
    "swr",
    "umi",
    "urql",
    "wouter",
];

/// A package with one of these words in its name is an icon set.
pub const ICON_WORDS: &[&str] =
    &["icon", "icons", "heroicons", "octicons", "iconoir", "lucide", "feather", "remixicon", "hugeicons", "pictograms"];

/// A package with one of these words in its name may define tokens.
pub const TOKEN_WORDS: &[&str] = &["token", "tokens", "theme", "themes", "primitives", "preset"];

/// What an application must do before a library's components render correctly.
pub struct Requirements {
    pub package: &'static str,
    pub provider: Option<&'static str>,
    pub stylesheet: Option<&'static str>,
}

const fn create_requirements(
    package: &'static str,
    provider: Option<&'static str>,
    stylesheet: Option<&'static str>,
) -> Requirements {
    Requirements { package, provider, stylesheet }
}

pub const REQUIREMENTS: &[Requirements] = &[
    create_requirements("@blueprintjs/core", None, Some("@blueprintjs/core/lib/css/blueprint.css")),
    create_requirements("@chakra-ui/react", Some("ChakraProvider"), None),
    create_requirements("@fluentui/react-components", Some("FluentProvider"), None),
    create_requirements("@mantine/core", Some("MantineProvider"), Some("@mantine/core/styles.css")),
    create_requirements("@mantine/carousel", None, Some("@mantine/carousel/styles.css")),
    create_requirements("@mantine/charts", None, Some("@mantine/charts/styles.css")),
    create_requirements("@mantine/code-highlight", None, Some("@mantine/code-highlight/styles.css")),
    create_requirements("@mantine/dates", None, Some("@mantine/dates/styles.css")),
    create_requirements("@mantine/dropzone", None, Some("@mantine/dropzone/styles.css")),
    create_requirements("@mantine/notifications", None, Some("@mantine/notifications/styles.css")),
    create_requirements("@mantine/nprogress", None, Some("@mantine/nprogress/styles.css")),
    create_requirements("@mantine/spotlight", None, Some("@mantine/spotlight/styles.css")),
    create_requirements("@mantine/tiptap", None, Some("@mantine/tiptap/styles.css")),
    create_requirements("@patternfly/react-core", None, Some("@patternfly/react-core/dist/styles/base.css")),
    create_requirements("@primer/react", Some("ThemeProvider"), None),
    create_requirements("@radix-ui/themes", Some("Theme"), Some("@radix-ui/themes/styles.css")),
    create_requirements("@shopify/polaris", Some("AppProvider"), Some("@shopify/polaris/build/esm/styles.css")),
];

pub fn find_requirements(package_name: &str) -> Option<&'static Requirements> {
    REQUIREMENTS.iter().find(|requirements| requirements.package == package_name)
}

/// Whether `specifier` is named like an icon set.
pub fn is_icon_module(specifier: &str) -> bool {
    has_word(specifier, ICON_WORDS)
}

pub fn matches_any(name: &str, patterns: &[&str]) -> bool {
    patterns.iter().any(|pattern| pattern.strip_suffix('*').map_or(name == *pattern, |prefix| name.starts_with(prefix)))
}

pub fn has_word(name: &str, words: &[&str]) -> bool {
    name.split(['@', '/', '-', '_', '.']).any(|word| words.contains(&word))
}
