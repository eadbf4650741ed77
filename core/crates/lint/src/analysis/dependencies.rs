//! The modules and stylesheets that a script loads, and whether it renders JSX outside the browser's DOM.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use storybook_syntax::{Declaration, Snippet, find_root_identifier, strip_parens_and_assertions};
use storybook_typescript::split_dotted_name;
use swc_ecma_ast::{self as ast, Id};
use swc_ecma_visit::{Visit, VisitWith};

/// Prefixes of packages that render JSX to something other than the application's document: an email, an image, a PDF,
/// a string, a native view, a terminal or an iframe.
const NON_BROWSER_RENDERERS: [&str; 22] = [
    "@emotion/native",
    "@faire/mjml",
    "@jsx-email/",
    "@react-email/",
    "@react-pdf/",
    "@vercel/og",
    "@vue-email/",
    "jsx-email",
    "juice",
    "mjml",
    "next/og",
    "nodemailer",
    "preact-render-to-string",
    "react-dom/server",
    "react-dom/static",
    "react-email",
    "react-frame-component",
    "react-native",
    "resend",
    "satori",
    "styled-components/native",
    "svelte/server",
];
/// Packages whose functions render their JSX arguments into the application's document.
const DOM_RENDERERS: [&str; 11] = [
    "@tanstack/react-router",
    "notistack",
    "preact",
    "react",
    "react-dom",
    "react-dom/client",
    "react-hot-toast",
    "react-router",
    "react-router-dom",
    "react-toastify",
    "sonner",
];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum DependencyKind {
    /// `import "specifier"`, or `@import` in a `<style>` element: loaded whenever the file is.
    SideEffect,
    /// The `href` of a `<link>` or the `src` of a `<script>`: loaded whenever the file is, and resolved as a URL.
    Link,
    /// A static import or re-export with bindings.
    Static,
    /// `import()`, `require()` or a conditional link, which may never load.
    Conditional,
}

#[derive(Serialize, Deserialize)]
pub struct Dependency {
    pub specifier: String,
    pub kind: DependencyKind,
}

pub struct ModuleUse {
    pub dependencies: Vec<Dependency>,
    pub imports_foreign_renderer: bool,
    pub has_escaping_jsx: bool,
}

pub fn collect_module_use(snippet: &Snippet) -> ModuleUse {
    let mut collector =
        Collector { snippet, dependencies: Vec::new(), element_variables: HashSet::new(), has_escaping_jsx: false };
    snippet.module.visit_with(&mut collector);
    let is_renderer =
        |dependency: &Dependency| NON_BROWSER_RENDERERS.iter().any(|prefix| dependency.specifier.starts_with(prefix));
    ModuleUse {
        has_escaping_jsx: collector.has_escaping_jsx,
        imports_foreign_renderer: collector.dependencies.iter().any(is_renderer),
        dependencies: collector.dependencies,
    }
}

struct Collector<'a> {
    snippet: &'a Snippet,
    dependencies: Vec<Dependency>,
    /// Variables that are initialized with JSX.
    element_variables: HashSet<Id>,
    has_escaping_jsx: bool,
}

impl Collector<'_> {
    fn add_dependency(&mut self, specifier: &ast::Str, kind: DependencyKind) {
        self.dependencies.push(Dependency { specifier: specifier.value.to_string_lossy().into_owned(), kind });
    }

    fn is_jsx(&self, expr: &ast::Expr) -> bool {
        match strip_parens_and_assertions(expr) {
            ast::Expr::Ident(name) => self.element_variables.contains(&name.to_id()),
            other => other.is_jsx_element() || other.is_jsx_fragment(),
        }
    }

    fn check_arguments(&mut self, callee: &ast::Expr, arguments: &[ast::ExprOrSpread]) {
        if !arguments.iter().any(|argument| self.is_jsx(&argument.expr)) {
            return;
        }
        let stays_in_document = match find_root_identifier(callee).map(|root| self.snippet.find_declaration(root)) {
            Some(Declaration::Imported(specifier)) => DOM_RENDERERS.contains(&specifier),
            Some(Declaration::Unresolved) => false,
            Some(Declaration::Local) | None => true,
        };
        self.has_escaping_jsx |= !stays_in_document;
    }
}

/// `createPortal(…, popup.document.body)`
fn is_portal_to_other_window(call: &ast::CallExpr) -> bool {
    let is_portal =
        |callee: &ast::Expr| split_dotted_name(callee).is_some_and(|names| names.last() == Some(&"createPortal"));
    let container = call.args.get(1).filter(|_| call.callee.as_expr().is_some_and(|callee| is_portal(callee)));
    let Some(names) = container.and_then(|container| split_dotted_name(&container.expr)) else { return false };
    names.contains(&"contentDocument") || (names.contains(&"document") && !matches!(names[0], "document" | "window"))
}

impl Visit for Collector<'_> {
    fn visit_import_decl(&mut self, import: &ast::ImportDecl) {
        if import.specifiers.is_empty() && import.with.is_none() && !import.type_only {
            self.add_dependency(&import.src, DependencyKind::SideEffect);
        } else if !import.type_only && !import.specifiers.iter().all(ast::ImportSpecifier::is_type_only) {
            self.add_dependency(&import.src, DependencyKind::Static);
        }
    }

    fn visit_named_export(&mut self, export: &ast::NamedExport) {
        if let Some(specifier) = export.src.as_ref().filter(|_| !export.type_only) {
            self.add_dependency(specifier, DependencyKind::Static);
        }
    }

    fn visit_export_all(&mut self, export: &ast::ExportAll) {
        if !export.type_only {
            self.add_dependency(&export.src, DependencyKind::Static);
        }
    }

    fn visit_var_declarator(&mut self, variable: &ast::VarDeclarator) {
        if let (Some(name), Some(initializer)) = (variable.name.as_ident(), &variable.init)
            && self.is_jsx(initializer)
        {
            self.element_variables.insert(name.to_id());
        }
        variable.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &ast::CallExpr) {
        let callee = call.callee.as_expr();
        if let Some(specifier) = storybook_syntax::get_loaded_specifier(call) {
            self.add_dependency(specifier, DependencyKind::Conditional);
        }
        self.has_escaping_jsx |= is_portal_to_other_window(call);
        if let Some(callee) = callee {
            self.check_arguments(callee, &call.args);
        }
        call.visit_children_with(self);
    }

    fn visit_new_expr(&mut self, construction: &ast::NewExpr) {
        self.check_arguments(&construction.callee, construction.args.as_deref().unwrap_or_default());
        construction.visit_children_with(self);
    }

    fn visit_ts_type(&mut self, _: &ast::TsType) {}
}
