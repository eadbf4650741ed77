//! Detects the UI framework of a package from its manifest, and of an export from its declaration.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use storybook_typescript::{Declaration, SourceFile, Symbol};

/// Packages that only code with React-compatible components depends on.
const REACT_PACKAGES: [&str; 7] =
    ["react", "react-dom", "next", "preact", "@lit/react", "@lit-labs/react", "@stencil/react-output-target"];

/// In priority order: a Vue wrapper of Lit elements depends on both, and is a Vue package.
const TEMPLATE_PACKAGES: [(&str, TemplateFramework); 9] = [
    ("vue", TemplateFramework::Vue),
    ("nuxt", TemplateFramework::Vue),
    ("svelte", TemplateFramework::Svelte),
    ("@sveltejs/kit", TemplateFramework::Svelte),
    ("@angular/core", TemplateFramework::Angular),
    ("@stencil/core", TemplateFramework::Stencil),
    ("lit", TemplateFramework::Lit),
    ("lit-element", TemplateFramework::Lit),
    ("@lit/reactive-element", TemplateFramework::Lit),
];

/// A framework other than React, whose exports must not be taken for React components.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum TemplateFramework {
    Vue,
    Svelte,
    Angular,
    Lit,
    Stencil,
    CustomElements,
}

impl TemplateFramework {
    fn defines_custom_elements(self) -> bool {
        matches!(self, Self::Lit | Self::Stencil | Self::CustomElements)
    }

    /// The framework of a single-file component.
    fn from_file_name(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "vue" => Some(Self::Vue),
            "svelte" => Some(Self::Svelte),
            _ => None,
        }
    }

    fn from_packages(uses_package: impl Fn(&str) -> bool) -> Option<Self> {
        TEMPLATE_PACKAGES.into_iter().find_map(|(package, framework)| uses_package(package).then_some(framework))
    }
}

impl fmt::Display for TemplateFramework {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Vue => "Vue",
            Self::Svelte => "Svelte",
            Self::Angular => "Angular",
            Self::Lit => "Lit",
            Self::Stencil => "Stencil",
            Self::CustomElements => "custom element",
        })
    }
}

/// The fields of `package.json` that identify a framework. `devDependencies` is ignored, because documentation and
/// test tools put unrelated frameworks there.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Manifest {
    dependencies: Option<FxHashMap<String, IgnoredAny>>,
    peer_dependencies: Option<FxHashMap<String, IgnoredAny>>,
    svelte: Option<IgnoredAny>,
    /// The entry point that Stencil's compiler requires.
    #[serde(rename = "collection:main")]
    stencil_entry: Option<IgnoredAny>,
    custom_elements: Option<IgnoredAny>,
}

impl Manifest {
    fn depends_on(&self, package: &str) -> bool {
        self.dependencies.iter().chain(&self.peer_dependencies).any(|packages| packages.contains_key(package))
    }

    pub fn depends_on_react(&self) -> bool {
        REACT_PACKAGES.iter().any(|package| self.depends_on(package))
    }

    pub fn find_template_framework(&self) -> Option<TemplateFramework> {
        TemplateFramework::from_packages(|package| self.depends_on(package))
            .or(self.svelte.map(|_| TemplateFramework::Svelte))
            .or(self.stencil_entry.map(|_| TemplateFramework::Stencil))
            .or(self.custom_elements.map(|_| TemplateFramework::CustomElements))
    }
}

/// The framework that the file declaring a symbol imports.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum DeclaredFramework {
    React,
    Template(TemplateFramework),
}

/// Detects the framework of symbols, and scans each file once.
#[derive(Default)]
pub struct DeclarationDetector<'a> {
    frameworks_by_path: FxHashMap<&'a str, Option<DeclaredFramework>>,
}

impl<'a> DeclarationDetector<'a> {
    pub fn detect_framework(&mut self, symbol: &Symbol<'a>) -> Option<DeclaredFramework> {
        // An import of a `.vue` or `.svelte` file that is missing stays external.
        if let Symbol::External { package, .. } = symbol {
            return TemplateFramework::from_file_name(package).map(DeclaredFramework::Template);
        }
        let file = symbol.file()?;
        let framework = (*self.frameworks_by_path.entry(&file.path).or_insert_with(|| detect_file_framework(file)))?;
        let is_class =
            || symbol.find_declarations().iter().any(|declaration| matches!(declaration, Declaration::Class(_)));
        match framework {
            // A function next to a custom element can be its React wrapper, which need not import React.
            DeclaredFramework::Template(other) if other.defines_custom_elements() && !is_class() => None,
            _ => Some(framework),
        }
    }
}

fn detect_file_framework(file: &SourceFile) -> Option<DeclaredFramework> {
    let specifiers = collect_import_specifiers(file);
    let imports_package = |package: &str| {
        let mut subpaths = specifiers.iter().filter_map(|specifier| specifier.strip_prefix(package));
        subpaths.any(|subpath| subpath.is_empty() || subpath.starts_with('/'))
    };
    if REACT_PACKAGES.into_iter().any(imports_package) {
        return Some(DeclaredFramework::React);
    }
    TemplateFramework::from_packages(imports_package)
        .or_else(|| specifiers.iter().find_map(|specifier| TemplateFramework::from_file_name(specifier)))
        .map(DeclaredFramework::Template)
}

/// The specifiers of import statements and, in a declaration file, of `import("…")` types.
fn collect_import_specifiers(file: &SourceFile) -> Vec<&str> {
    const IMPORT_TYPE_PREFIX: &str = "import(";
    let statements = file.ast.body.iter().filter_map(|item| item.as_module_decl()?.as_import());
    let mut specifiers: Vec<&str> = statements.filter_map(|import| import.src.value.as_str()).collect();
    if file.is_declaration_file() {
        let offsets = memchr::memmem::find_iter(file.text.as_bytes(), IMPORT_TYPE_PREFIX);
        specifiers.extend(offsets.filter_map(|offset| {
            let argument = file.text[offset + IMPORT_TYPE_PREFIX.len()..].strip_prefix(['"', '\''])?;
            argument.split(['"', '\'']).next()
        }));
    }
    specifiers
}
