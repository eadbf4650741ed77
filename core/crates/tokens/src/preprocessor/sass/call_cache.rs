//! Remembers the results of top-level functions, which frameworks call many times with the same color or number.

use std::collections::HashMap;
use std::rc::Rc;

use super::super::value::{Arguments, Value};
use super::modules::Callable;

const MAX_ENTRIES: usize = 10_000;
const MAX_ARGUMENT_WEIGHT: usize = 100;

/// The function's address, and a text that identifies its arguments.
pub type CallKey = (*const Callable, String);

#[derive(Default)]
pub struct CallCache {
    results: HashMap<CallKey, Value>,
    /// Counts the changes to the global members that a function can read.
    pub generation: usize,
}

/// Returns `None` if the result may depend on a local scope, or if an argument is unknown or costly to compare.
pub fn build_call_key(function: &Rc<Callable>, arguments: &Arguments) -> Option<CallKey> {
    let describe_value = |value: &Value| {
        Some(match value {
            _ if value.get_weight() > MAX_ARGUMENT_WEIGHT => return None,
            Value::Unknown | Value::List(_) => return None,
            Value::Number(number) => format!("number {} {}\0", number.value.to_bits(), number.get_unit()?),
            Value::String { text, is_quoted, exact_color } => {
                format!("string {is_quoted} {:?} {text}\0", exact_color.map(|channels| channels.map(f32::to_bits)))
            }
            Value::Null | Value::Bool(_) => format!("{}\0", value.to_css(true)?),
        })
    };
    (function.frame.scope_index.is_none() && arguments.named.is_empty()).then_some(())?;
    Some((Rc::as_ptr(function), arguments.positional.iter().map(describe_value).collect::<Option<_>>()?))
}

impl CallCache {
    pub fn get_result(&self, key: &CallKey) -> Option<Value> {
        self.results.get(key).cloned()
    }

    /// Stores `result` unless a global member has changed since `generation`.
    pub fn store_result(&mut self, key: CallKey, result: &Value, generation: usize) {
        if generation == self.generation && self.results.len() < MAX_ENTRIES {
            self.results.insert(key, result.clone());
        }
    }

    pub fn invalidate_results(&mut self) {
        self.generation += 1;
        if !self.results.is_empty() {
            self.results = HashMap::new();
        }
    }
}
