//! Design tokens: parses each format, computes the values in each theme, and formats references for code.

mod cascade;
mod category;
mod color;
mod comments;
mod conditions;
mod deduplication;
mod files;
mod media;
mod named_default;
mod panda;
mod precedence;
mod preprocessor;
mod references;
mod root_element;
mod search;
mod source;
mod stylesheet;
mod table;
mod tailwind;
mod theme_classes;
mod theme_contracts;
mod theme_values;
mod values;

pub use cascade::{LoadScope, Styles};
pub use category::{has_any_word, parse_category, split_name};
pub use color::{Color, LabColor};
pub use files::{Documents, Exports, TokenFiles, has_marked_tokens, is_manifest_path, list_required_files};
pub use references::{ColorRole, format_css_reference, format_reference, infer_color_role};
pub use root_element::RootElement;
pub use search::{ColorMatch, TokenMatch, find_tokens, format_group_label};
pub use source::{DYNAMIC_PLACEHOLDER, TokenSource};
pub use stylesheet::{StylesheetFile, StylesheetGraph, StylesheetImport, list_import_specifiers};
pub use table::{build_table_marker, expand_table_markers, format_token_table};
pub use tailwind::{
    ClassCompiler, ClassParts, ClassVerdict, ConfigLayer, Directive, PluginDefinition, StylesheetDirectives,
    TailwindConfig, find_class_key, find_class_property, find_class_selectors, find_utility_property, get_class_prefix,
    is_default_shade, may_conflict_with_utility,
};
pub use theme_contracts::{ThemeAssignment, ThemeContracts, ThemeTarget};
pub use theme_values::ThemeValue;
pub use values::{is_same_computed_value, normalize_value, parse_pixels};
