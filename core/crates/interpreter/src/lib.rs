//! A static JavaScript interpreter that computes values across modules. No code is executed natively, and a value that
//! cannot be determined statically is `Value::Unknown`.
//!
//! `lower` converts an swc AST into the owned `ir`. A `Module` indexes its top-level steps by the names that they
//! write. An `Interpreter` runs only the steps that a requested value depends on, with its own heap and a fuel limit.

mod bindings;
mod builtins;
mod calls;
mod classes;
mod expressions;
mod heap;
mod interpreter;
pub mod ir;
mod json;
mod jsx_runtime;
mod lower;
mod module;
mod nested;
mod objects;
mod occurrences;
mod operators;
mod references;
mod script;
mod statements;
mod steps;
#[cfg(test)]
mod tests;
mod walk;
mod writes;

pub use heap::{ObjectKind, Value};
pub use interpreter::{Interpreter, Linker, ModuleId};
pub use json::{Certainty, create_marker, is_marker, number_to_json};
pub use lower::{Export, Import, Program};
pub use module::Module;
pub use script::{Script, lower_bundle, lower_source};
pub use walk::{FunctionTraversal, walk_expr, walk_statements};

/// The path of the `Value::Global` that stands for Lit's `nothing`, which removes an attribute.
pub const LIT_NOTHING: &str = "Symbol.lit-nothing";
