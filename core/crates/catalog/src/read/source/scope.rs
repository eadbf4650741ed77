//! Collects the imports and top-level declarations of a story file, rewritten for a consumer of the design system.

use std::ops::Range;

use storybook_model::{FileScope, HelperDeclaration, ImportBinding};
use storybook_syntax::span_to_range;
use storybook_typescript::{Declaration, DeclarationSpace, SourceFile, Symbol, TypeEvaluator};
use swc_common::{Span, Spanned};
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use super::csf_ast::CsfNode;
use super::exports::PublicApi;

const SPY_FUNCTIONS: [&str; 2] = ["fn", "action"];

/// Removes Storybook from a file's code: spies become empty functions, and Storybook type annotations are deleted.
pub struct StorybookStripper<'a> {
    file: &'a SourceFile,
    edits: Vec<(Range<usize>, &'static str)>,
    /// The offsets of the references to Storybook imports that cannot be removed.
    storybook_references: Vec<usize>,
}

impl<'a> StorybookStripper<'a> {
    pub fn new(file: &'a SourceFile) -> Self {
        let mut stripper = Self { file, edits: Vec::new(), storybook_references: Vec::new() };
        file.ast.visit_with(&mut stripper);
        stripper
    }

    fn is_storybook_import(&self, name: &swc_atoms::Atom) -> bool {
        self.file.module.get_import(name).is_some_and(|import| is_storybook_specifier(&import.specifier))
    }

    pub fn is_spy(&self, expr: &ast::Expr) -> bool {
        let callee = expr.as_call().and_then(|call| call.callee.as_expr()?.as_ident());
        callee.is_some_and(|name| SPY_FUNCTIONS.contains(&name.sym.as_str()) && self.is_storybook_import(&name.sym))
    }

    /// The edited text of `span`, or `None` if it still references a Storybook import.
    fn get_stripped_text(&self, span: Span) -> Option<String> {
        let span_range = span_to_range(span);
        let next_reference = self
            .storybook_references
            .get(self.storybook_references.partition_point(|position| *position < span_range.start));
        next_reference.is_none_or(|position| *position >= span_range.end).then_some(())?;
        let (mut code, mut offset) = (String::new(), span_range.start);
        let first_edit_index = self.edits.partition_point(|(range, _)| range.start < span_range.start);
        for (range, replacement) in
            self.edits[first_edit_index..].iter().take_while(|(range, _)| range.end <= span_range.end)
        {
            code.extend([self.file.text.get(offset..range.start)?, replacement]);
            offset = range.end;
        }
        Some((code + self.file.text.get(offset..span_range.end)?).replace('\r', ""))
    }

    pub fn get_stripped_code(&self, node: &CsfNode<'_>) -> Option<String> {
        match node {
            CsfNode::Name(name) => Some((*name).to_owned()),
            CsfNode::Expr(expr) => self.get_stripped_text(expr.span()),
            CsfNode::Function(span) => {
                let text = self.get_stripped_text(*span)?;
                Some(format!("function {}", &text[text.find(['(', '<'])?..]))
            }
        }
    }
}

fn is_storybook_specifier(specifier: &str) -> bool {
    specifier.starts_with("storybook")
        || specifier.starts_with("@storybook/")
        || specifier.contains(".storybook/preview")
}

impl Visit for StorybookStripper<'_> {
    fn visit_expr(&mut self, expr: &ast::Expr) {
        if self.is_spy(expr) {
            self.edits.push((span_to_range(expr.span()), "(() => {})"))
        } else {
            expr.visit_children_with(self)
        }
    }

    fn visit_ts_type_ann(&mut self, annotation: &ast::TsTypeAnn) {
        let reference_count = self.storybook_references.len();
        annotation.visit_children_with(self);
        if self.storybook_references.drain(reference_count..).count() > 0 {
            self.edits.push((span_to_range(annotation.span), ""));
        }
    }

    fn visit_ident(&mut self, name: &ast::Ident) {
        self.storybook_references.extend(self.is_storybook_import(&name.sym).then(|| span_to_range(name.span).start));
    }
}

fn collect_imports<'a>(evaluator: &mut TypeEvaluator<'a>, file: &'a SourceFile, api: &PublicApi) -> Vec<ImportBinding> {
    let mut imports = Vec::new();
    for import in file.ast.body.iter().filter_map(|item| item.as_module_decl()?.as_import()) {
        let specifier = import.src.value.to_string_lossy();
        for binding in import.specifiers.iter().filter(|_| !is_storybook_specifier(&specifier)) {
            let local = &binding.local().sym;
            let value = evaluator.resolve_top_level_name(file, local, DeclarationSpace::Value);
            let is_value = !matches!(&value, Symbol::External { package, .. } if package.is_empty());
            let symbol =
                if is_value { value } else { evaluator.resolve_top_level_name(file, local, DeclarationSpace::Type) };
            let is_third_party = symbol.file().is_none_or(SourceFile::is_installed)
                && !specifier.starts_with(['.', '~', '#'])
                && !specifier.starts_with("@/");
            // The fallback for an uninstalled package declares only some of its values.
            let is_own_type = !is_value && !is_third_party;
            let (name, source) = match evaluator
                .resolve_alias(symbol)
                .get_identity()
                .and_then(|identity| api.find_by_identity(&identity))
            {
                _ if is_third_party => (
                    file.module.get_import(local).and_then(|import| import.name.as_deref()).map(str::to_owned),
                    Some(specifier.to_string()),
                ),
                Some(export) => (Some(export.exported_name.clone()), export.specifier.clone()),
                None => (None, None),
            };
            imports.push(ImportBinding {
                local: local.to_string(),
                name,
                source,
                is_type: import.type_only || binding.is_type_only() || is_own_type,
            });
        }
    }
    imports
}

/// Whether `declaration` assigns a CSF 2 annotation other than `args`, as in `Story.play = …`.
fn is_story_annotation(declaration: &Declaration<'_>) -> bool {
    matches!(
        declaration,
        Declaration::Member("argTypes" | "parameters" | "play" | "storyName" | "decorators" | "tags", _)
    )
}

fn collect_helpers(stripper: &StorybookStripper<'_>) -> Vec<HelperDeclaration> {
    let mut helpers = Vec::<HelperDeclaration>::new();
    for (item, declared) in stripper.file.list_declaring_items() {
        if declared.is_empty() || declared.iter().any(|(_, declaration)| is_story_annotation(declaration)) {
            continue;
        }
        let exported = item.as_module_decl().and_then(ast::ModuleDecl::as_export_decl).map(|export| &export.decl);
        let item_declaration = item.as_stmt().and_then(ast::Stmt::as_decl).or(exported);
        // Each declarator of `const a = 1, b = 2` is a separate helper, so that an unused one can be omitted.
        if let Some(variables) =
            item_declaration.and_then(ast::Decl::as_var).filter(|variables| variables.decls.len() > 1)
        {
            for (name, declaration) in &declared {
                let Declaration::Variable(variable) = declaration else { continue };
                let Some(declarator) = stripper.get_stripped_text(variable.span) else { continue };
                let code = format!("{} {declarator};", variables.kind);
                match helpers.last_mut().filter(|last| last.code == code) {
                    Some(last) => last.names.push((*name).to_owned()),
                    None => helpers.push(HelperDeclaration { names: vec![(*name).to_owned()], code }),
                }
            }
            continue;
        }
        let span = item_declaration.map_or(item.span(), Spanned::span);
        if let Some(code) = stripper.get_stripped_text(span).filter(|code| !code.starts_with("export ")) {
            helpers
                .push(HelperDeclaration { names: declared.iter().map(|(name, _)| (*name).to_owned()).collect(), code });
        }
    }
    helpers
}

pub fn collect_file_scope<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    stripper: &StorybookStripper<'a>,
    api: &PublicApi,
) -> FileScope {
    FileScope { imports: collect_imports(evaluator, stripper.file, api), helpers: collect_helpers(stripper) }
}
