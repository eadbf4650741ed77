//! Parses `@import`, `@use` and `@forward`.

use storybook_syntax::css::{self, Term, TermKind};

use crate::tailwind::ThemeOptions;

/// An `@import`, `@use` or `@forward`.
#[derive(Default)]
pub struct StylesheetImport {
    pub specifier: String,
    /// The import is nested in a rule, follows one, or has a media query, a `supports()` condition, a Sass
    /// configuration, or a Tailwind option other than `prefix()`.
    pub is_conditional: bool,
    /// The at-rules that are equivalent to the import's conditions and layer, outermost first.
    pub(crate) rules: Vec<String>,
    pub(crate) theme_options: ThemeOptions,
}

fn parse_specifier(term: &Term<'_>) -> Option<String> {
    let kind = match &term.kind {
        TermKind::Function { name, contents, .. } if name == "url" => {
            css::parse_significant_terms(contents).into_iter().next()?.kind
        }
        kind => kind.clone(),
    };
    if let TermKind::Quoted(specifier) = kind { Some(specifier) } else { None }
}

impl StylesheetImport {
    pub(crate) fn parse(directive: &str) -> Option<Self> {
        let parameters = ["@import", "@use", "@forward"].iter().find_map(|keyword| directive.strip_prefix(keyword))?;
        let terms = css::parse_significant_terms(parameters);
        let (target, options) = terms.split_first()?;
        let mut import = Self { specifier: parse_specifier(target)?, ..Self::default() };
        if matches!(options, [keyword, _namespace] if keyword.text == "as") {
            return Some(import);
        }
        let (mut layer, mut query) = (None, String::new());
        for option in options {
            let (name, contents) = match &option.kind {
                TermKind::Function { name, contents, .. } => (name.as_str(), *contents),
                _ => (option.text, ""),
            };
            match name {
                "layer" => layer = Some(format!("@layer {contents}")),
                "supports" => import.rules.push(format!("@supports {}", contents.trim())),
                "theme" => import.theme_options.add_options(contents),
                "prefix" | "reference" => import.theme_options.add_options(option.text),
                "source" | "important" => {}
                "," => query.push(','),
                _ => query.extend([" ", option.text]),
            }
            import.is_conditional |= !matches!(name, "layer" | "prefix");
        }
        import.rules.extend((!query.is_empty()).then(|| format!("@media{query}")).into_iter().chain(layer));
        Some(import)
    }

    /// Whether the imported file contains Tailwind 4's default theme.
    pub(crate) fn is_tailwind_theme(&self) -> bool {
        matches!(self.specifier.trim_end_matches(".css"), "tailwindcss" | "tailwindcss/index" | "tailwindcss/theme")
    }
}
