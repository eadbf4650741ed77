//! Evaluates the `if` conditions of `argTypes`. Storybook does not pass an arg whose condition is false.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;
use storybook_interpreter::{Certainty, Interpreter, Value, is_marker};
use storybook_model::Args;

#[derive(Clone, Default)]
pub struct ArgConditions {
    /// By the name of the arg that the condition applies to.
    conditions: BTreeMap<String, Json>,
    /// The args with a `mapping`. A condition tests their mapped value.
    mapped_names: BTreeSet<String>,
}

fn is_known(value: &Json) -> bool {
    match value {
        Json::Array(items) => items.iter().all(is_known),
        Json::Object(fields) => !is_marker(value) && fields.values().all(is_known),
        _ => true,
    }
}

fn is_truthy(value: &Json) -> bool {
    !(value.is_null() || *value == false || *value == "" || value.as_f64() == Some(0.0))
}

impl ArgConditions {
    /// Returns `self`, overridden by the `argTypes` of a preview, a meta or a story.
    pub fn with_layer(&self, interpreter: &mut Interpreter<'_>, annotations: &Value) -> Self {
        let (mut merged, arg_types) = (self.clone(), interpreter.get_likely_path(annotations, &["argTypes"]));
        for name in interpreter.get_keys(&arg_types).0 {
            let [condition, mapping] =
                ["if", "mapping"].map(|key| interpreter.get_likely_path(&arg_types, &[&name, key]));
            if condition != Value::Undefined {
                merged.conditions.insert(name.to_string(), interpreter.to_json(&condition, Certainty::Certain));
            }
            merged.mapped_names.extend((!mapping.is_nullish()).then(|| name.to_string()));
        }
        merged
    }

    /// Returns `None` if the result depends on a global or on an unknown value.
    fn evaluate_condition(&self, condition: &Json, args: &Args) -> Option<bool> {
        let name =
            condition["arg"].as_str().filter(|name| is_known(condition) && !self.mapped_names.contains(*name))?;
        let value = args.get(name);
        // The `$` key marks `args` as incomplete.
        value.map_or(!args.contains_key("$"), is_known).then_some(())?;
        Some(match ["eq", "neq", "exists"].map(|operator| condition.get(operator)) {
            [Some(operand), ..] => value == Some(operand),
            [_, Some(operand), _] => value != Some(operand),
            [.., Some(exists)] => value.is_some() == is_truthy(exists),
            _ => value.is_some_and(is_truthy) == condition.get("truthy").is_none_or(is_truthy),
        })
    }

    pub fn list_excluded_args(&self, args: &Args) -> Vec<String> {
        let is_excluded = |(name, condition): &(&String, &Json)| {
            args.contains_key(*name) && self.evaluate_condition(condition, args) == Some(false)
        };
        self.conditions.iter().filter(is_excluded).map(|(name, _)| name.clone()).collect()
    }
}
