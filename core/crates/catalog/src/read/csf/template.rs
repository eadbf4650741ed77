//! Evaluates the render function of a Vue, Angular, Lit or HTML story to markup.

use storybook_interpreter::{Certainty, Interpreter, LIT_NOTHING, Value};
use storybook_model::Args;

const MAX_DEPTH: usize = 12;
const MAX_BYTES: usize = 100_000;
/// Stands for a value of a Lit template that could not be evaluated.
pub const UNKNOWN_PLACEHOLDER: &str = "${…}";

pub fn render_markup(interpreter: &mut Interpreter<'_>, render: &Value, args: &Args) -> Option<String> {
    let args = interpreter.json_to_value(args.clone().into());
    let result = interpreter.call_isolated(render, vec![args, Value::Unknown]);
    let template = interpreter.get_field(&result, "template");
    let text =
        interpreter.get_string(&template).or_else(|| interpreter.get_string(&result)).map(|text| text.to_string());
    text.or_else(|| render_lit_template(interpreter, &result, 0))
        .filter(|markup| markup.contains('<') && markup.len() < MAX_BYTES)
}

/// Escapes what would end a template literal, or start a substitution in it.
fn escape_template_text(text: &str) -> String {
    text.replace('`', "&#96;").replace("${", "$&#123;")
}

fn is_nothing(interpreter: &mut Interpreter<'_>, value: &Value) -> bool {
    matches!(interpreter.force(value), Value::Global(path) if path == LIT_NOTHING)
}

fn render_lit_template(interpreter: &mut Interpreter<'_>, result: &Value, depth: usize) -> Option<String> {
    let [strings, values] = ["strings", "values"].map(|key| interpreter.get_field(result, key));
    let (strings, values) = (interpreter.get_items(&strings)?, interpreter.get_items(&values)?);
    let (mut markup, mut has_removed_quote) = (String::new(), false);
    for (index, part) in strings.iter().enumerate().take_while(|_| depth < MAX_DEPTH) {
        let text = interpreter.get_string(part)?;
        markup.push_str(&escape_template_text(if has_removed_quote { &text[1..] } else { &text }));
        // Lit treats `name="${value}"` like `name=${value}`.
        let next_text = strings.get(index + 1).and_then(|next| interpreter.get_string(next));
        has_removed_quote = markup.ends_with("=\"") && next_text.is_some_and(|text| text.starts_with('"'));
        markup.truncate(markup.len() - usize::from(has_removed_quote));
        match values.get(index) {
            Some(value) if markup.ends_with('=') => append_attribute(interpreter, value, &mut markup),
            Some(value) if markup.len() < MAX_BYTES => append_content(interpreter, value, depth, &mut markup),
            _ => {}
        }
    }
    Some(markup)
}

/// Appends `value` to the trailing `name=` of `markup`, or removes the attribute if Lit would not set it.
fn append_attribute(interpreter: &mut Interpreter<'_>, value: &Value, markup: &mut String) {
    let name_start = markup.trim_end_matches(|c: char| !c.is_whitespace()).len();
    let name = markup.split_off(name_start);
    let (name, json) = (name.trim_end_matches('='), interpreter.to_json(value, Certainty::Certain));
    let attribute_text = match (name.chars().next(), &json) {
        _ if is_nothing(interpreter, value) => None,
        _ if json["$"] == "undefined" || (json.is_null() && !name.starts_with('.')) => None,
        _ if json.to_string().contains("\"$\":") => Some(format!("{name}={UNKNOWN_PLACEHOLDER}")),
        (Some('?'), _) => (*json.as_bool().as_ref().unwrap_or(&true) && json != "").then(|| name[1..].to_owned()),
        (Some('.' | '@'), _) => Some(format!("{name}=${{{json}}}")),
        _ => {
            let text = escape_template_text(&storybook_model::format_unquoted(&json));
            Some(format!("{name}=\"{}\"", text.replace('"', "&quot;")))
        }
    };
    match attribute_text {
        Some(attribute_text) => markup.push_str(&attribute_text),
        None => markup.truncate(markup.trim_end().len()),
    }
}

fn append_content(interpreter: &mut Interpreter<'_>, value: &Value, depth: usize, markup: &mut String) {
    if let Some(items) = interpreter.get_items(value).filter(|_| depth < MAX_DEPTH) {
        return items.iter().for_each(|item| append_content(interpreter, item, depth + 1, markup));
    }
    if !interpreter.force(value).is_nullish() && !is_nothing(interpreter, value) && markup.len() < MAX_BYTES {
        let text = interpreter.stringify(value).map(|text| escape_template_text(&text).replace('<', "&lt;"));
        markup.push_str(
            &text
                .or_else(|| render_lit_template(interpreter, value, depth + 1))
                .unwrap_or_else(|| UNKNOWN_PLACEHOLDER.into()),
        );
    }
}
