//! Parses a whole file or a sequence of JSX elements with no root, and resolves each identifier to its declaration.

use std::collections::HashMap;
use std::ops::Range;

use storybook_model::error::{Error, ErrorCode};
use swc_common::{GLOBALS, Globals, Mark, Span, SyntaxContext};
use swc_ecma_ast::{self as ast, Id, Module};
use swc_ecma_visit::VisitMutWith;

use crate::{Dialect, LineIndex, SyntaxError, parse_module, span_to_range};

const FRAGMENT_OPENING: &str = ";<>";
const MAX_WRAP_ATTEMPTS: usize = 8;

/// The declaration that an identifier refers to.
#[derive(Clone, Copy)]
pub enum Declaration<'a> {
    /// Neither imported nor declared: a global, or a name in an incomplete snippet.
    Unresolved,
    Local,
    /// Contains the module specifier.
    Imported(&'a str),
}

pub struct Snippet {
    pub module: Module,
    /// Offset at which a fragment was inserted to give several elements one root.
    wrap_offset: Option<usize>,
    unresolved_context: SyntaxContext,
    import_specifiers: HashMap<Id, String>,
}

impl Snippet {
    pub fn parse(code: &str, dialect: Dialect) -> Result<Self, SyntaxError> {
        let error = match parse_module(code, dialect) {
            Ok(module) => return Ok(Self::resolve_bindings(module, None)),
            Err(error) => error,
        };
        let line_starts = std::iter::once(0).chain(code.match_indices('\n').map(|(offset, _)| offset + 1));
        let starts_element = |&offset: &usize| code[offset..].trim_start_matches([' ', '\t']).starts_with('<');
        let wrapped = line_starts.filter(starts_element).take(MAX_WRAP_ATTEMPTS).find_map(|offset| {
            let (before, after) = code.split_at(offset);
            let module = parse_module(&format!("{before}{FRAGMENT_OPENING}{after}\n</>"), dialect).ok()?;
            Some(Self::resolve_bindings(module, Some(offset)))
        });
        wrapped.ok_or(error)
    }

    fn resolve_bindings(mut module: Module, wrap_offset: Option<usize>) -> Self {
        let unresolved_context = GLOBALS.set(&Globals::new(), || {
            let unresolved_mark = Mark::new();
            module.visit_mut_with(&mut swc_ecma_transforms_base::resolver(unresolved_mark, Mark::new(), true));
            SyntaxContext::empty().apply_mark(unresolved_mark)
        });
        let mut snippet = Self { module, wrap_offset, unresolved_context, import_specifiers: HashMap::new() };
        let import_specifiers = snippet.get_imports().flat_map(|import| {
            let specifier = import.src.value.to_string_lossy();
            import.specifiers.iter().map(move |binding| (binding.local().to_id(), specifier.to_string()))
        });
        snippet.import_specifiers = import_specifiers.collect();
        snippet
    }

    pub fn get_imports(&self) -> impl Iterator<Item = &ast::ImportDecl> {
        self.module.body.iter().filter_map(|item| item.as_module_decl()?.as_import())
    }

    pub fn find_declaration(&self, identifier: &ast::Ident) -> Declaration<'_> {
        match self.import_specifiers.get(&identifier.to_id()) {
            Some(specifier) => Declaration::Imported(specifier),
            None if identifier.ctxt == self.unresolved_context => Declaration::Unresolved,
            None => Declaration::Local,
        }
    }

    /// Converts `span` to a byte range in the original code.
    pub fn to_range(&self, span: Span) -> Range<usize> {
        let to_offset = |offset: usize| match self.wrap_offset {
            Some(wrap_offset) if offset >= wrap_offset + FRAGMENT_OPENING.len() => offset - FRAGMENT_OPENING.len(),
            _ => offset,
        };
        to_offset(span_to_range(span).start)..to_offset(span_to_range(span).end)
    }
}

/// The identifier at the start of a chain of member accesses and calls: `styled` of `styled.div.attrs()`.
pub fn find_root_identifier(mut expr: &ast::Expr) -> Option<&ast::Ident> {
    loop {
        expr = match crate::strip_parens_and_assertions(expr) {
            ast::Expr::Ident(identifier) => return Some(identifier),
            ast::Expr::Member(member) => &member.obj,
            ast::Expr::Call(call) => call.callee.as_expr()?,
            _ => return None,
        };
    }
}

/// The literal argument of `import("…")` or `require("…")`.
pub fn get_loaded_specifier(call: &ast::CallExpr) -> Option<&ast::Str> {
    let is_require = call.callee.as_expr().is_some_and(|callee| callee.is_ident_ref_to("require"));
    call.args.first().filter(|_| is_require || call.callee.is_import())?.expr.as_lit()?.as_str()
}

pub fn to_invalid_code_error(code: &str, error: &SyntaxError) -> Error {
    let position = LineIndex::new(code).get_position_at(error.offset);
    ErrorCode::InvalidArguments
        .error(format!("the code does not parse at line {}, column {}: {error}", position.line, position.column))
}
