//! Parses and lowers source text to `ir`. A bundle is parsed without its function bodies, which are parsed on first
//! use.

use std::ops::Range;
use std::sync::Arc;

use storybook_syntax::{Dialect, Outline, SyntaxError, parse_module};

use super::ir::{Body, Function, Stmt};
use super::lower::{Lowerer, Program};

pub type Script = Arc<String>;

pub fn lower_bundle(script: &Script) -> Result<Program, SyntaxError> {
    lower_range(script, 0..script.len())
}

pub fn lower_source(module: &swc_ecma_ast::Module) -> Program {
    Lowerer::new(None).lower_program(module)
}

pub(super) fn lower_range(script: &Script, range: Range<usize>) -> Result<Program, SyntaxError> {
    let text = script.get(range.clone()).unwrap_or_default();
    if let Some(outline) = Outline::from_script(text)
        && let Ok(module) = parse_module(&outline.text, Dialect::Bundle)
    {
        let to_script_offset = |offset| range.start + outline.to_original_offset(offset);
        return Ok(Lowerer::new(Some((script, &to_script_offset))).lower_program(&module));
    }
    Ok(Lowerer::new(Some((script, &|offset| range.start + offset)))
        .lower_program(&parse_module(text, Dialect::Bundle)?))
}

impl Function {
    pub fn body(&self) -> &Body {
        self.body.get_or_init(|| self.parse_body())
    }

    /// Returns an owned copy of the body without caching it.
    pub(super) fn parse_body(&self) -> Body {
        let parse_source = || {
            let (script, range) = self.source.as_ref()?;
            Some(lower_range(script, range.clone()).ok()?.body)
        };
        self.body
            .get()
            .cloned()
            .or_else(parse_source)
            .unwrap_or_else(|| Body { vars: Vec::new(), statements: vec![Stmt::Abort] })
    }
}
