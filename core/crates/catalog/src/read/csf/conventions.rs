//! Extracts a story file's authoring conventions, for scaffolding similar files.

use storybook_interpreter::ir::Expr;
use storybook_interpreter::{Certainty, Interpreter, ModuleId, Value};
use storybook_model::StoryFileConventions;

pub fn extract_conventions(
    interpreter: &mut Interpreter<'_>,
    meta: &Value,
    uses_factories: bool,
) -> StoryFileConventions {
    let decorators = interpreter.get_likely_path(meta, &["decorators"]);
    let decorators = interpreter.get_items(&decorators).unwrap_or_default();
    StoryFileConventions {
        uses_factories,
        layout: super::get_string_at_path(interpreter, meta, &["parameters", "layout"]),
        decorators: decorators.iter().map(|decorator| reconstruct_decorator(interpreter, decorator)).collect(),
    }
}

/// Reconstructs the source of a `decorator` that only wraps the story in HTML elements. Builds do not retain decorator
/// source.
fn reconstruct_decorator(interpreter: &mut Interpreter<'_>, decorator: &Value) -> Option<String> {
    // Only inline decorators are analyzed: an imported one would require loading its chunk and emitting its import.
    interpreter.get_kind(decorator).filter(|kind| matches!(kind, storybook_interpreter::ObjectKind::Function(..)))?;
    let (function, module) = interpreter.get_function(decorator)?;
    let mut story_parameter = None;
    function.params.first()?.for_each_root_name(&mut |name| story_parameter = Some(name.clone()));
    let result = function.find_return_expr().filter(|_| function.body().statements.len() == 1)?;
    let mut printer = DecoratorPrinter {
        interpreter,
        module,
        locals: function.collect_local_names(),
        story_parameter: story_parameter?,
    };
    Some(format!("(Story) => {}", printer.print_markup(result)?))
}

struct DecoratorPrinter<'m, 'a> {
    interpreter: &'m mut Interpreter<'a>,
    module: ModuleId,
    locals: Vec<swc_atoms::Atom>,
    story_parameter: swc_atoms::Atom,
}

impl DecoratorPrinter<'_, '_> {
    fn print_markup(&mut self, expr: &Expr) -> Option<String> {
        let is_story = |expr: &Expr| matches!(expr, Expr::Identifier(name) if *name == self.story_parameter);
        let element = match expr {
            Expr::Call(call) if is_story(&call.callee) => return Some("<Story />".into()),
            Expr::Element(element) if is_story(&element.tag) => return Some("<Story />".into()),
            Expr::Element(element) => element,
            _ => return None,
        };
        let tag = element.tag.as_string().filter(|tag| tag.chars().all(|c| c.is_ascii_alphanumeric()))?;
        let (mut attributes, mut children) = (String::new(), None);
        for (name, value) in element.props.literal_fields() {
            if name == "children" {
                children = self.print_markup(value);
                continue;
            }
            let value = self.interpreter.evaluate(self.module, &self.locals, value);
            let json = self.interpreter.to_json(&value, Certainty::Certain).to_string();
            let has_marker = json.contains("\"$\":");
            let is_valid_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            if has_marker || !is_valid_name {
                return None;
            }
            attributes.push_str(&format!(" {name}={{{json}}}"));
        }
        Some(format!("<{tag}{attributes}>{}</{tag}>", children?))
    }
}
