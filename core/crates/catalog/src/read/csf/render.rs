//! Analyzes how a story's render function uses its args.

use storybook_interpreter::ir::{Expr, Pattern};
use storybook_interpreter::{FunctionTraversal, Interpreter, Value, walk_statements};
use storybook_model::Story;

pub struct RenderAnalysis {
    /// Args that the function destructures by name.
    destructured_args: Vec<String>,
    /// Props that the function sets on any element.
    element_props: Vec<String>,
    /// Props that the function sets on the meta's component.
    pub component_props: Vec<String>,
}

impl RenderAnalysis {
    pub fn from_function(interpreter: &mut Interpreter<'_>, render: &Value, component: &Value) -> Option<Self> {
        let (function, module) = interpreter.get_function(render)?;
        let destructured_args = match function.params.first() {
            Some(Pattern::Object(fields, _)) => {
                fields.iter().filter_map(|(key, _)| Some(key.as_string()?.to_string())).collect()
            }
            _ => Vec::new(),
        };
        let mut elements = Vec::new();
        walk_statements(&function.body().statements, FunctionTraversal::All, &mut |expr| {
            if let Expr::Element(element) = expr {
                elements.push(element);
            }
        });
        // Without JSX, the function may use its args in a template that is not analyzed here.
        let destructured_args = if elements.is_empty() { Vec::new() } else { destructured_args };
        let mut render = Self { destructured_args, element_props: Vec::new(), component_props: Vec::new() };
        let locals = function.collect_local_names();
        for element in elements {
            let list_prop_names = || element.props.literal_fields().map(|(name, _)| name.to_string());
            render.element_props.extend(list_prop_names());
            let tag = interpreter.evaluate_reference(module, &locals, &element.tag);
            if interpreter.is_same_reference(&tag, component) {
                render.component_props.extend(list_prop_names());
            }
        }
        render.component_props.sort();
        render.component_props.dedup();
        Some(render)
    }
}

/// Whether every story that has the arg `name` consumes it in its render function, so that the component never receives
/// it.
pub fn is_story_only_arg(name: &str, stories: &[Story], renders: &[Option<RenderAnalysis>]) -> bool {
    let contains_arg = |names: &[String]| names.iter().any(|candidate| candidate == name);
    let consumes_arg = |render: &Option<RenderAnalysis>| {
        render
            .as_ref()
            .is_some_and(|render| contains_arg(&render.destructured_args) && !contains_arg(&render.element_props))
    };
    renders.iter().any(consumes_arg)
        && stories.iter().zip(renders).all(|(story, render)| {
            !contains_arg(&story.explicit_props) && (consumes_arg(render) || !story.args.contains_key(name))
        })
}
