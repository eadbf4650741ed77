//! Extracts from one file the plain data that rules need. The data is serializable, so a sandbox can produce it.

mod comments;
mod dependencies;
mod element_content;
mod markup;
mod script_styles;
mod style_values;
mod template;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_frameworks::{ScriptElements, detect_dialect};
use storybook_syntax::{Dialect, Snippet, SyntaxError, TemplateDialect, css, paths};

pub use self::comments::{DirectiveComment, SUPPRESSION_DIRECTIVE};
pub use self::dependencies::{Dependency, DependencyKind};
pub use self::script_styles::to_css_property;
pub use self::style_values::{
    ClassMerging, ClassName, Content, SUBSTITUTION_FILLER, Sink, StyleContext, StyleValue, Styling, UtilityClass,
};

const MARKUP_EXTENSIONS: [&str; 4] = ["vue", "svelte", "html", "astro"];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Language {
    Css,
    /// Less and PostCSS, which have syntax that a CSS parser rejects.
    ExtendedCss,
    Sass,
    /// HTML or an Angular template.
    Html,
    Vue,
    Svelte,
    Astro,
    /// A template in any language, detected from the code.
    Markup,
    Ts,
    Tsx,
    /// JSX or markup, detected from the code.
    Elements,
    /// Any of the above, detected from the code.
    Unknown,
}

impl Language {
    pub fn from_filename(filename: &str) -> Self {
        let filename = filename.to_lowercase();
        match paths::extension(&filename) {
            "scss" | "sass" => Self::Sass,
            "css" => Self::Css,
            _ if paths::is_stylesheet(&filename) => Self::ExtendedCss,
            "html" => Self::Html,
            "vue" => Self::Vue,
            "svelte" => Self::Svelte,
            "astro" => Self::Astro,
            _ if !paths::is_script(&filename) => Self::Unknown,
            _ if Dialect::from_path(&filename) == Dialect::Ts => Self::Ts,
            _ => Self::Tsx,
        }
    }
}

pub fn is_markup(path: &str) -> bool {
    MARKUP_EXTENSIONS.contains(&paths::extension(path))
}

pub fn is_checkable(path: &str) -> bool {
    (paths::is_script(path) || paths::is_stylesheet(path) || is_markup(path))
        && !path.ends_with(".d.ts")
        && !path.contains(".min.")
}

#[derive(Default, Serialize, Deserialize)]
pub struct FileAnalysis {
    pub script: ScriptElements,
    pub styling: Styling,
    pub dependencies: Vec<Dependency>,
    pub directive_comments: Vec<DirectiveComment>,
    /// The offsets of the `@ts-expect-error` and `@ts-ignore` comments.
    pub type_suppressions: Vec<usize>,
    /// Set if a script does not parse. All other fields are then empty.
    pub syntax_error: Option<SyntaxError>,
    /// Offset of the first CSS syntax error. Browsers recover from it, so the other fields are filled.
    pub css_error_offset: Option<usize>,
    /// A `<style>` element has an indented syntax, which is not parsed.
    pub has_unsupported_styles: bool,
    pub is_script: bool,
    pub is_stylesheet: bool,
    /// The file has styles that Sass, Less or PostCSS compile.
    pub is_preprocessed: bool,
    /// The file is, or renders, a complete HTML document.
    pub is_document: bool,
    /// The file imports a renderer other than the browser's DOM.
    pub imports_foreign_renderer: bool,
    /// The file passes JSX to a function that may be such a renderer.
    pub has_escaping_jsx: bool,
}

impl FileAnalysis {
    pub fn new(code: &str, language: Language) -> Self {
        match language {
            Language::Css => Self {
                css_error_offset: css::find_syntax_error(code),
                ..Self::from_stylesheet(code, StyleContext::Css)
            },
            Language::ExtendedCss => Self { is_preprocessed: true, ..Self::from_stylesheet(code, StyleContext::Css) },
            Language::Sass => Self { is_preprocessed: true, ..Self::from_stylesheet(code, StyleContext::Sass) },
            Language::Html => {
                let dialect = detect_dialect(code).filter(|dialect| *dialect == TemplateDialect::Angular);
                markup::analyze_markup(code, dialect.unwrap_or(TemplateDialect::Html))
            }
            Language::Vue => markup::analyze_markup(code, TemplateDialect::Vue),
            Language::Svelte => markup::analyze_markup(code, TemplateDialect::Svelte),
            Language::Astro => markup::analyze_markup(code, TemplateDialect::Astro),
            Language::Markup => Self::from_markup(code),
            Language::Ts => Self::from_script(code, Dialect::Ts),
            Language::Tsx => Self::from_script(code, Dialect::Tsx),
            Language::Elements => Self::from_elements(code),
            Language::Unknown => Self::from_unknown_language(code),
        }
    }

    /// Whether the rules on styles have anything to check or to count.
    pub fn has_styles(&self) -> bool {
        self.is_stylesheet
            || self.has_unsupported_styles
            || !self.styling.values.is_empty()
            || !self.styling.class_names.is_empty()
    }

    /// Whether the file at `path` may render where the application's stylesheets are not loaded. Next.js renders
    /// `global-error` without the root layout, which imports them.
    pub fn may_lack_stylesheets(&self, path: &str) -> bool {
        let imports_stylesheet = || self.dependencies.iter().any(|import| import.kind == DependencyKind::SideEffect);
        self.imports_foreign_renderer || (paths::file_name(path).starts_with("global-error.") && !imports_stylesheet())
    }

    fn from_stylesheet(code: &str, context: StyleContext) -> Self {
        let mut styling = Styling::default();
        styling.add_css(code, 0, &context, Sink::Browser);
        let directive_comments = comments::find_in_css(code, 0);
        Self { styling, directive_comments, is_stylesheet: true, ..Self::default() }
    }

    fn from_script(code: &str, dialect: Dialect) -> Self {
        let snippet = match Snippet::parse(code, dialect) {
            Ok(snippet) => snippet,
            Err(error) => return Self { syntax_error: Some(error), ..Self::default() },
        };
        let script = template::extract_script_elements(&snippet, code);
        let module_use = dependencies::collect_module_use(&snippet);
        let embedded = script_styles::collect_embedded_code(&snippet);
        Self {
            is_document: script.elements.iter().any(|element| element.tag == "html"),
            imports_foreign_renderer: module_use.imports_foreign_renderer,
            has_escaping_jsx: module_use.has_escaping_jsx,
            dependencies: module_use.dependencies,
            directive_comments: comments::find_in_script(code, &snippet, &embedded.stylesheets),
            type_suppressions: comments::find_type_suppressions(code, &snippet),
            styling: embedded.styling,
            script,
            is_script: true,
            ..Self::default()
        }
    }

    fn from_markup(code: &str) -> Self {
        // Of the languages without markers, only Svelte puts imported components after a script.
        let has_imports = code.trim_start().starts_with("<script>") && code.contains("import ");
        let default_dialect = if has_imports { TemplateDialect::Svelte } else { TemplateDialect::Html };
        markup::analyze_markup(code, detect_dialect(code).unwrap_or(default_dialect))
    }

    fn from_elements(code: &str) -> Self {
        if markup::is_single_file_component(code) {
            return Self::from_markup(code);
        }
        let script = Self::from_script(code, Dialect::Tsx);
        let has_directive = || script.script.elements.iter().any(storybook_frameworks::Element::has_two_way_binding);
        let is_template = match script.syntax_error {
            Some(_) => markup::has_template_syntax(code),
            None => code.trim_start().starts_with('<') && has_directive(),
        };
        if is_template { Self::from_markup(code) } else { script }
    }

    fn from_unknown_language(code: &str) -> Self {
        let (elements, stylesheet) = (Self::from_elements(code), Self::from_stylesheet(code, StyleContext::Css));
        let is_stylesheet = if elements.syntax_error.is_none() {
            // `color: red` also parses as a labeled statement.
            elements.styling.values.is_empty() && !code.contains(['<', '='])
        } else {
            let has_rules =
                !stylesheet.styling.values.is_empty() || code.trim_start().starts_with(['.', '#', '@', ':']);
            has_rules && !code.contains("/>") && !code.contains("</")
        };
        if is_stylesheet { stylesheet } else { elements }
    }
}
