//! Parses JavaScript and TypeScript.

use std::cell::Cell;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::{EsVersion, Expr, Module, TsType};
use swc_ecma_parser::{EsSyntax, Lexer, PResult, Parser, StringInput, Syntax, TsSyntax};

use super::guard::GuardedLexer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Bundler output, or a function body extracted from it. The code is known to run, so early errors are ignored.
    Bundle,
    /// TypeScript where `<T>x` is a cast.
    Ts,
    /// TypeScript with JSX. Also used for JavaScript source.
    Tsx,
}

impl Dialect {
    pub fn from_path(path: &str) -> Self {
        if [".ts", ".mts", ".cts"].iter().any(|extension| path.ends_with(extension)) { Self::Ts } else { Self::Tsx }
    }
}

/// Removes the parentheses, type assertions and type arguments that wrap `expr`.
pub fn strip_parens_and_assertions(mut expr: &Expr) -> &Expr {
    loop {
        expr = match expr {
            Expr::Paren(inner) => &inner.expr,
            Expr::TsAs(inner) => &inner.expr,
            Expr::TsSatisfies(inner) => &inner.expr,
            Expr::TsConstAssertion(inner) => &inner.expr,
            Expr::TsNonNull(inner) => &inner.expr,
            Expr::TsInstantiation(inner) => &inner.expr,
            _ => return expr,
        };
    }
}

/// Parses JSON that may contain comments and trailing commas.
pub fn parse_json<T: serde::de::DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(&blank_json_comments(text))
}

/// Replaces comments and trailing commas with spaces, so that every byte offset is preserved.
pub fn blank_json_comments(text: &str) -> String {
    let mut text = text.to_owned();
    // If stripping fails, the text is invalid JSON, and `serde_json` reports the position of the error.
    let _ = json_strip_comments::strip(&mut text);
    text
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
#[derive(Serialize, Deserialize)]
pub struct SyntaxError {
    pub message: String,
    pub offset: usize,
}

/// swc reserves position 0 for dummy spans, so real spans start at 1.
const FIRST_POSITION: u32 = 1;

pub fn span_to_range(span: Span) -> Range<usize> {
    let offset = |position: BytePos| position.0.saturating_sub(FIRST_POSITION) as usize;
    offset(span.lo)..offset(span.hi)
}

pub fn parse_module(text: &str, dialect: Dialect) -> Result<Module, SyntaxError> {
    parse(text, dialect, |parser| parser.parse_module())
}

/// Parses the expression at the start of `text`.
pub fn parse_expression(text: &str) -> Result<Box<Expr>, SyntaxError> {
    parse(text, Dialect::Tsx, |parser| parser.parse_expr())
}

/// Parses all of `text` as one TypeScript type.
pub fn parse_type(text: &str) -> Option<Box<TsType>> {
    let alias = format!("type T={text}");
    let [item] = <[_; 1]>::try_from(parse_module(&alias, Dialect::Ts).ok()?.body).ok()?;
    Some(item.stmt()?.decl()?.ts_type_alias()?.type_ann)
}

fn parse<T>(
    text: &str,
    dialect: Dialect,
    production: impl FnOnce(&mut Parser<GuardedLexer<'_>>) -> PResult<T>,
) -> Result<T, SyntaxError> {
    let end = u32::try_from(text.len()).ok().and_then(|length| length.checked_add(FIRST_POSITION));
    let end =
        end.ok_or_else(|| SyntaxError { message: "the source exceeds the parser's 4 GiB limit".into(), offset: 0 })?;
    let syntax = match dialect {
        Dialect::Bundle => Syntax::Es(EsSyntax {
            allow_return_outside_function: true,
            allow_super_outside_method: true,
            import_attributes: true,
            explicit_resource_management: true,
            ..EsSyntax::default()
        }),
        Dialect::Ts | Dialect::Tsx => {
            Syntax::Typescript(TsSyntax { tsx: dialect == Dialect::Tsx, decorators: true, ..TsSyntax::default() })
        }
    };
    let limit_exceeded = Cell::new(false);
    let input = StringInput::new(text, BytePos(FIRST_POSITION), BytePos(end));
    let lexer = Lexer::new(syntax, EsVersion::latest(), input, None);
    let mut parser = Parser::new_from(GuardedLexer::new(lexer, text.len(), &limit_exceeded));
    let parsed = production(&mut parser);
    if limit_exceeded.get() {
        let offset = span_to_range(parser.input().cur_span()).start.min(text.len());
        return Err(SyntaxError { message: "the code is nested or chained too deeply to parse".into(), offset });
    }
    let recovered_error = parser.take_errors().into_iter().find(|error| dialect != Dialect::Bundle && is_fatal(error));
    recovered_error.map_or(parsed, Err).map_err(|error| SyntaxError {
        message: error.kind().msg().into_owned(),
        offset: span_to_range(error.span()).start.min(text.len()),
    })
}

/// Whether swc's recovery from `error` produces an AST that does not match the source.
fn is_fatal(error: &swc_ecma_parser::error::Error) -> bool {
    use swc_ecma_parser::error::SyntaxError::*;
    matches!(error.kind(), Expected(..) | ExpectedSemi | Unexpected { .. } | TS1005 | TS1109 | UnterminatedStrLit | Eof)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::STACK_BYTES;

    #[test]
    fn rejects_a_member_of_a_namespaced_tag() {
        for code in ["<a:b.c />", "<a:b-c .d></a:b-c.d>", "<a></a:b.c>"] {
            assert!(parse_module(code, Dialect::Tsx).is_err(), "{code}");
        }
        assert!(parse_module("x ? <a:b c:d /> : <e.f.g h={{ i: j.k }} />", Dialect::Tsx).is_ok());
    }

    #[test]
    fn rejects_deep_nesting_and_long_chains() {
        let nest = |open: &str, middle: &str, close: &str| open.repeat(200_000) + middle + &close.repeat(200_000);
        let inputs = [
            nest("(", "1", ")"),
            nest("[", "", "]"),
            nest("{", "", "}"),
            nest("<a>", "", "</a>"),
            nest("a=>", "1", ""),
            nest("!", "a", ""),
            nest("a?b:", "c", ""),
            nest("a+", "a", ""),
            "a|".repeat(4000) + "a",
            nest("'a'|", "a", ""),
            "a/".repeat(4000) + "a",
            "a>".repeat(4000) + "a",
            "1<".repeat(4000) + "a",
            "<a/>/".repeat(4000) + "a",
            nest("", "a", ".b"),
            nest("", "a", "(1,2)"),
            nest("", "a", "``"),
            nest("`${", "1", "}`"),
            nest("if(a)b;else ", "c", ""),
            format!("type T={}", nest("A<", "B", ">")),
            format!("type T={}", nest("", "B", "[]")),
        ];
        let check = move || {
            for input in inputs {
                let error = parse_module(&input, Dialect::Tsx).err().map(|error| error.message);
                assert!(error.is_some_and(|message| message.contains("too deeply")), "{}", &input[..24]);
            }
        };
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(check).unwrap().join().unwrap();
    }

    #[test]
    fn parses_long_flat_input() {
        assert!(parse_module(&format!("interface P {{ icon: {} }}", "| 'a'".repeat(20_000)), Dialect::Ts).is_ok());
        assert!(parse_module(&format!("type Icon = {};", "| 'a'".repeat(20_000)), Dialect::Ts).is_ok());
        assert!(parse_module(&format!("<>{}</>", "<a b={[1,2]}/><b>c</b>".repeat(14_000)), Dialect::Tsx).is_ok());
        assert!(parse_module(&"f(a + b.c);".repeat(100_000), Dialect::Tsx).is_ok());
        assert!(parse_module(&format!("[{}]", "a.b + 1,".repeat(100_000)), Dialect::Tsx).is_ok());
    }

    #[test]
    fn syntax_error_reports_offset() {
        assert_eq!(parse_module("let a = 1;\nlet b = ;", Dialect::Tsx).unwrap_err().offset, 19);
    }
}
