//! A lexer wrapper that emits end-of-file before the parser, a visitor or `Drop` could overflow the stack.
//!
//! Nesting makes the parser recurse, so the guard measures stack usage. Chains such as `a+a+…` are parsed iteratively
//! but build a deep tree, so the guard also measures chain length. It limits token reads too, because backtracking can
//! be exponential. It also stops at the tag `<a:b.c>`, on which the parser panics.

use std::cell::Cell;

use swc_atoms::Atom;
use swc_common::{BytePos, Span};
use swc_ecma_ast::EsVersion;
use swc_ecma_parser::error::Error;
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::unstable::{Token, TokenAndSpan, TokenFlags, TokenValue};
use swc_ecma_parser::{Context, Lexer, SyntaxFlags};

/// The stack size that a host must give each thread that runs the core. Unused pages are never committed.
pub const STACK_BYTES: usize = 256 << 20;

/// The parser's stack limit. In WebAssembly it measures the linear-memory stack, and must be reached before the
/// engine's native stack overflows.
const PARSER_STACK_BYTES: usize = match (cfg!(target_family = "wasm"), cfg!(debug_assertions)) {
    (true, _) => 256 << 10,
    (false, true) => 16 << 20,
    (false, false) => 2 << 20,
};
const MAX_CHAIN_LENGTH: usize = 60_000;
/// The chain length added by a token that always deepens the tree. Other tokens add at most 1. This allows chains of
/// 3,000 operators, which fit the stack that JavaScript engines give to WebAssembly.
const OPERATOR_WEIGHT: usize = 20;
const MAX_READS_PER_BYTE: usize = 32;

/// Chain lengths within one pair of brackets.
#[derive(Clone, Copy, Default)]
struct BracketState {
    chain_length: usize,
    longest_chain: usize,
    /// Counted separately, because `else if` chains continue across semicolons.
    else_chain_length: usize,
    /// The current statement starts with `type Name`.
    is_type_alias: bool,
}

impl BracketState {
    fn next_statement(self) -> Self {
        Self { chain_length: 0, longest_chain: self.longest_chain.max(self.chain_length), is_type_alias: false, ..self }
    }
}

#[derive(Clone)]
pub struct GuardedLexer<'a> {
    lexer: Lexer<'a>,
    limit_exceeded: &'a Cell<bool>,
    stack_base: usize,
    remaining_reads: usize,
    previous: Token,
    /// The `previous` token was lexed in JSX mode.
    was_jsx: bool,
    /// The `previous` token follows a colon.
    follows_colon: bool,
    current: BracketState,
    outer: Vec<BracketState>,
}

fn get_stack_address() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

impl<'a> GuardedLexer<'a> {
    pub fn new(lexer: Lexer<'a>, length: usize, limit_exceeded: &'a Cell<bool>) -> Self {
        let remaining_reads = length.saturating_add(1024).saturating_mul(MAX_READS_PER_BYTE);
        Self {
            lexer,
            limit_exceeded,
            stack_base: get_stack_address(),
            remaining_reads,
            previous: Token::Semi,
            was_jsx: false,
            follows_colon: false,
            current: BracketState::default(),
            outer: Vec::new(),
        }
    }

    #[inline]
    fn check_limits(&mut self, next: TokenAndSpan, is_jsx: bool) -> TokenAndSpan {
        use Token::{LBracket, LParen, NoSubstitutionTemplateLiteral as Template, RBracket, RParen};
        let previous = std::mem::replace(&mut self.previous, next.token);
        let was_jsx = std::mem::replace(&mut self.was_jsx, is_jsx);
        if (previous, next.token) == (Token::JSXName, Token::Dot) && self.follows_colon {
            return TokenAndSpan::new(Token::Eof, next.span, true);
        }
        // A `JSXName` is the previous token, scanned again.
        if next.token != Token::JSXName {
            self.follows_colon = previous == Token::Colon;
        }
        let continues_expression = |token: Token| {
            token.is_bin_op() && token != Token::Gt
                || matches!(token, Token::Dot | Token::As | Token::Satisfies | Token::In | Token::InstanceOf)
        };
        // In code without semicolons, a word at the start of a line begins a new statement or member.
        if next.had_line_break
            && (next.token.is_word() || next.token == Token::Str)
            && !continues_expression(previous)
            && (previous != Token::Eq || !self.current.is_type_alias)
            && !continues_expression(next.token)
        {
            self.current = self.current.next_statement();
        }
        self.current.is_type_alias |= (previous, next.token, next.had_line_break) == (Token::Type, Token::Ident, false);
        let is_operator = match (previous, next.token) {
            (RParen | RBracket | Template, LParen | LBracket | Template)
            | (_, Token::Dot | Token::As | Token::Satisfies) => true,
            // JSX also uses these tokens, so they count as operators only if the following token is outside JSX.
            (Token::Lt | Token::Gt | Token::Slash, following) if following != Token::Gt => !was_jsx && !is_jsx,
            (_, Token::Lt | Token::Gt | Token::Slash) => false,
            // A union type is a flat list, and `|` after a string literal is assumed to be part of a type.
            (_, Token::Pipe) if self.current.is_type_alias || previous == Token::Str => false,
            (_, token) => token.is_bin_op(),
        };
        self.current.chain_length += if is_operator { OPERATOR_WEIGHT } else { 0 };
        match next.token {
            Token::Comma | Token::Semi => {
                self.current = self.current.next_statement();
            }
            Token::Else => self.current.else_chain_length += OPERATOR_WEIGHT,
            Token::LParen | Token::LBracket | Token::LBrace | Token::TemplateHead | Token::TemplateMiddle => {
                self.outer.push(std::mem::take(&mut self.current));
            }
            Token::RParen | Token::RBracket | Token::RBrace => {
                let inner = self.current.longest_chain.max(self.current.chain_length) + self.current.else_chain_length;
                self.current = self.outer.pop().unwrap_or_default();
                self.current.longest_chain = self.current.longest_chain.max(inner + self.current.chain_length);
                self.current.chain_length += 1;
            }
            Token::Ident | Token::Str | Token::Num | Token::JSXText | Token::JSXName | Token::Eq => {}
            Token::Lt | Token::Slash | Token::LessSlash => {}
            _ if is_jsx => {}
            _ => self.current.chain_length += 1,
        }
        self.remaining_reads = self.remaining_reads.saturating_sub(1);
        if self.remaining_reads == 0
            || self.current.chain_length.max(self.current.longest_chain) + self.current.else_chain_length
                > MAX_CHAIN_LENGTH
            || self.stack_base.abs_diff(get_stack_address()) > PARSER_STACK_BYTES
        {
            self.limit_exceeded.set(true);
        }
        if self.limit_exceeded.get() { TokenAndSpan::new(Token::Eof, next.span, true) } else { next }
    }
}

macro_rules! forward {
    ($(fn $name:ident(&self $(, $arg:ident: $type:ty)*) $(-> $result:ty)?;)*) => {
        $(#[inline] fn $name(&self $(, $arg: $type)*) $(-> $result)? { self.lexer.$name($($arg),*) })*
    };
    ($(fn $name:ident(&mut self $(, $arg:ident: $type:ty)*) $(-> $result:ty)?;)*) => {
        $(#[inline] fn $name(&mut self $(, $arg: $type)*) $(-> $result)? { self.lexer.$name($($arg),*) })*
    };
}

macro_rules! forward_with_limits {
    ($is_markup:literal $(fn $name:ident($($arg:ident: $type:ty),*);)*) => {
        $(#[inline] fn $name(&mut self $(, $arg: $type)*) -> TokenAndSpan {
            let next = self.lexer.$name($($arg),*);
            self.check_limits(next, $is_markup)
        })*
    };
}

impl<'a> Tokens for GuardedLexer<'a> {
    type Checkpoint = <Lexer<'a> as Tokens>::Checkpoint;

    forward! {
        fn ctx(&self) -> Context;
        fn syntax(&self) -> SyntaxFlags;
        fn target(&self) -> EsVersion;
        fn checkpoint_save(&self) -> Self::Checkpoint;
        fn read_string(&self, span: Span) -> &str;
        fn read_atom(&self, span: Span) -> Atom;
        fn start_pos(&self) -> BytePos;
        fn end_pos(&self) -> BytePos;
        fn has_errors(&self) -> bool;
        fn diagnostic_checkpoint_save(&self) -> (usize, usize);
        fn token_flags(&self) -> TokenFlags;
        fn clone_token_value(&self) -> Option<TokenValue>;
        fn get_token_value(&self) -> Option<&TokenValue>;
    }

    forward! {
        fn set_ctx(&mut self, ctx: Context);
        fn ctx_mut(&mut self) -> &mut Context;
        fn checkpoint_load(&mut self, checkpoint: Self::Checkpoint);
        fn set_expr_allowed(&mut self, allow: bool);
        fn set_next_regexp(&mut self, start: Option<BytePos>);
        fn add_error(&mut self, error: Error);
        fn add_module_mode_error(&mut self, error: Error);
        fn take_errors(&mut self) -> Vec<Error>;
        fn diagnostic_checkpoint_load(&mut self, checkpoint: (usize, usize));
        fn take_script_module_errors(&mut self) -> Vec<Error>;
        fn set_defer_comments(&mut self, defer: bool);
        fn swap_defer_comments(&mut self, defer: bool) -> Option<bool>;
        fn finalize_comments(&mut self);
        fn update_token_flags(&mut self, update: impl FnOnce(&mut TokenFlags));
        fn take_token_value(&mut self) -> Option<TokenValue>;
        fn set_token_value(&mut self, value: Option<TokenValue>);
    }

    forward_with_limits! { false
        fn first_token();
        fn next_token();
        fn rescan_type_gt(span: Span);
        fn rescan_template_token(start: BytePos, starts_with_backtick: bool);
    }

    forward_with_limits! { true
        fn scan_jsx_token();
        fn scan_jsx_open_el_terminal_token();
        fn rescan_jsx_open_el_terminal_token(reset: BytePos);
        fn rescan_jsx_token(reset: BytePos);
        fn scan_jsx_identifier(start: BytePos);
        fn scan_jsx_attribute_value();
    }
}
