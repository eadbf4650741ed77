//! Svelte CSF: stories are calls inside a compiled component, and the exports only spread a runtime result.

use std::collections::HashMap;

use storybook_interpreter::ir::Expr;
use storybook_interpreter::{FunctionTraversal, Interpreter, ModuleId, Value, walk_statements};
use storybook_model::{Entry, normalize_name};

/// Returns the annotations of each story, keyed by story id.
pub fn extract_stories(
    interpreter: &mut Interpreter<'_>,
    module: ModuleId,
    entries: &[Entry],
) -> HashMap<String, Value> {
    let mut annotations_by_id = HashMap::new();
    if !entries.iter().any(|entry| entry.import_path.as_ref().is_some_and(|path| path.ends_with(".svelte"))) {
        return annotations_by_id;
    }
    let compiled_module = interpreter.get_module(module);
    for statement in compiled_module.steps() {
        let Some((_, Expr::Function(function))) = statement.as_binding() else { continue };
        if !function.body_text().contains("__svelteCsf") {
            continue;
        }
        let locals = function.collect_local_names();
        walk_statements(&function.body().statements, FunctionTraversal::None, &mut |expr| {
            let Expr::Call(call) = expr else { return };
            let Some(props) = call.arg(1).filter(|props| props.find_field("parameters").is_some()) else { return };
            let name = props.find_field("name").or_else(|| props.find_field("exportName")).and_then(Expr::as_string);
            if let Some(entry) =
                name.and_then(|name| entries.iter().find(|entry| normalize_name(&entry.name) == normalize_name(name)))
            {
                annotations_by_id.insert(entry.id.clone(), interpreter.evaluate(module, &locals, props));
            }
        });
    }
    annotations_by_id
}
