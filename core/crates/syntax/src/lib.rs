//! The entry points of all parsers. No other module constructs a JavaScript parser, so all input passes the depth
//! guard.

pub mod css;
mod data;
mod edits;
mod glob;
mod guard;
mod html;
pub mod jsdoc;
mod markdown;
mod opening_tag;
mod outline;
pub mod paths;
mod position;
mod regexp;
mod script;
mod snippet;
mod template;
pub mod value_kind;

pub use data::{is_data_file, parse_data};
pub use edits::{Edit, FixedCode, apply_edits, apply_unsorted_edits};
pub use glob::{Glob, GlobOptions};
pub use guard::STACK_BYTES;
pub use html::{HtmlTag, find_html_comments, parse_html_tags};
pub use markdown::{
    close_open_code_block, collapse_whitespace, find_code_ranges, format_code_block, format_code_cell,
    format_code_span, format_table_cell,
};
pub use opening_tag::measure_opening_tag;
pub use outline::{Outline, split_into_segments};
pub use position::LineIndex;
pub use regexp::RegExp;
pub use script::{
    Dialect, SyntaxError, blank_json_comments, parse_expression, parse_json, parse_module, parse_type, span_to_range,
    strip_parens_and_assertions,
};
pub use snippet::{Declaration, Snippet, find_root_identifier, get_loaded_specifier, to_invalid_code_error};
pub use template::{Template, TemplateAttribute, TemplateDialect, TemplateNode};

/// Equivalent to `str::contains`, and several times faster on long text.
pub fn contains_substring(text: &str, needle: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), needle.as_bytes()).is_some()
}

/// Whether `character` can be in a JavaScript identifier.
#[inline]
pub fn is_identifier_char(character: char) -> bool {
    swc_ecma_ast::Ident::is_valid_continue(character)
}
