//! Reads `figma.connect(…)` calls. The example is evaluated for each value of each Figma property, so a mapped value
//! reaches its prop through any renaming, destructuring or spread.

use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::Value as Json;
use storybook_interpreter::ir::{Atom, Call, Expr};
use storybook_interpreter::{
    Certainty, FunctionTraversal, Interpreter, Linker, Module, ModuleId, ObjectKind, Value, create_marker, walk_expr,
};
use storybook_model::{Args, CodeConnectLink, PropMapping, format_unquoted};
use storybook_project::ProjectLinker;
use storybook_typescript::SourceFile;

/// Stands in for `@figma/code-connect`. A helper that is absent here, such as `figma.string`, has an unknown result.
const HELPERS_MODULE: &str = "
    const map = (figmaProperty, values) => ({ figmaProperty, values });
    export const figma = {
        enum: map,
        boolean: (figmaProperty, values = { true: true, false: false }) => map(figmaProperty, values),
        nestedProps: (layerName, props) => props,
    };
    export default figma;";
const MAX_ELEMENTS: usize = 50;

struct HelpersLinker<'a> {
    linker: &'a ProjectLinker<'a>,
    helpers: Option<Arc<Module>>,
}

impl Linker for HelpersLinker<'_> {
    fn link(&self, from: &Module, specifier: &Atom) -> Option<Arc<Module>> {
        if specifier.starts_with("@figma/code-connect") {
            self.helpers.clone()
        } else {
            self.linker.link(from, specifier)
        }
    }
}

/// A Figma property and one of its values.
type Selection<'a> = (&'a str, &'a str);

/// Lists the selections that the mappings in `props` distinguish, at any depth.
fn collect_selections<'a>(props: &'a Json, selections: &mut IndexSet<Selection<'a>>) {
    if let (Some(property), Some(values)) = (props["figmaProperty"].as_str(), props["values"].as_object()) {
        selections.extend(values.keys().filter(|value| *value != "$").map(|value| (property, value.as_str())));
    }
    props.as_object().into_iter().flatten().for_each(|(_, nested)| collect_selections(nested, selections));
}

/// Replaces each mapping in `props` by its value under `selection`, or by an unknown value if it maps another property.
fn apply_selection(props: &Json, selection: Option<Selection<'_>>) -> Json {
    match (props["figmaProperty"].as_str(), props) {
        (Some(property), _) => selection
            .filter(|(selected_property, _)| *selected_property == property)
            .and_then(|(_, value)| Some(apply_selection(props["values"].get(value)?, selection)))
            .unwrap_or_else(|| create_marker("unknown")),
        (None, Json::Object(fields)) => {
            fields.iter().map(|(name, value)| (name.clone(), apply_selection(value, selection))).collect()
        }
        _ => props.clone(),
    }
}

fn format_dotted_name(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Member(member) => Some(format!("{}.{}", format_dotted_name(&member.object)?, member.key.as_string()?)),
        other => other.trailing_name().map(ToString::to_string),
    }
}

/// Returns the props of the first element in `tree` that is not an HTML element or a fragment.
fn find_component_props(interpreter: &mut Interpreter<'_>, tree: Value) -> Option<Value> {
    let mut pending = vec![tree];
    for _ in 0..MAX_ELEMENTS {
        let node = interpreter.force(&pending.pop()?);
        match interpreter.get_kind(&node).cloned() {
            Some(ObjectKind::Element { props, label: Some(label), .. }) if is_component_tag(&label) => {
                return Some(props);
            }
            Some(ObjectKind::Element { props, .. }) => pending.push(interpreter.get_field(&props, "children")),
            _ => pending.extend(interpreter.get_items(&node).into_iter().flatten().rev()),
        }
    }
    None
}

fn is_component_tag(tag: &str) -> bool {
    tag.starts_with(char::is_uppercase) && !tag.ends_with("Fragment")
}

/// Returns the known primitive props that the component receives. Without an `example`, it receives `props` itself.
fn render_props(interpreter: &mut Interpreter<'_>, example: &Value, props: Json) -> Args {
    let mut props = interpreter.json_to_value(props);
    if !example.is_nullish() {
        let tree = interpreter.call_isolated(example, vec![props]);
        props = find_component_props(interpreter, tree).unwrap_or(Value::Unknown);
    }
    let Json::Object(mut args) = interpreter.to_json(&props, Certainty::Likely) else { return Args::new() };
    args.retain(|name, value| name != "$" && (value.is_string() || value.is_number() || value.is_boolean()));
    args
}

/// Reads `connect(component, url, options)` or `connect(url, options)`.
fn read_connect_call(interpreter: &mut Interpreter<'_>, module: ModuleId, call: &Call) -> Option<CodeConnectLink> {
    let mut evaluate_string = |index| {
        let value = interpreter.evaluate(module, &[], call.arg(index)?);
        Some((index, interpreter.get_string(&value)?.to_string()))
    };
    let (url_index, url) = evaluate_string(1).or_else(|| evaluate_string(0))?;
    let options_expr = call.arg(url_index + 1).unwrap_or(&Expr::Undefined);
    let options = interpreter.evaluate(module, &[], options_expr);
    let [props, variant] = ["props", "variant"].map(|key| {
        let value = interpreter.get_likely_path(&options, &[key]);
        interpreter.to_json(&value, Certainty::Likely)
    });
    let example = interpreter.get_likely_path(&options, &["example"]);

    let fixed_props = render_props(interpreter, &example, apply_selection(&props, None));
    let (mut selections, mut prop_mappings) = (IndexSet::new(), Vec::new());
    collect_selections(&props, &mut selections);
    for (property, figma_value) in selections {
        let mut rendered = render_props(interpreter, &example, apply_selection(&props, Some((property, figma_value))));
        rendered.retain(|prop, _| !fixed_props.contains_key(prop));
        prop_mappings.extend(rendered.into_iter().map(|(prop, value)| PropMapping {
            figma_property: property.to_owned(),
            figma_value: figma_value.to_owned(),
            prop,
            value,
        }));
    }

    // The example can render a different component from the first argument.
    let mut example_tag = None;
    let example_function = interpreter.get_function(&example).map(|(function, _)| Expr::Function(function));
    walk_expr(&example_function.unwrap_or(Expr::Unknown), FunctionTraversal::All, &mut |expr| {
        if let Expr::Element(element) = expr {
            example_tag = example_tag.take().or(format_dotted_name(&element.tag).filter(|tag| is_component_tag(tag)));
        }
    });
    let connected_tag = call.arg(0).filter(|_| url_index == 1).and_then(format_dotted_name);
    let restrictions = variant.as_object().into_iter().flatten().filter(|(property, _)| *property != "$");
    Some(CodeConnectLink {
        components: example_tag.into_iter().chain(connected_tag).collect(),
        url,
        prop_mappings,
        fixed_props,
        variant: restrictions.map(|(property, value)| (property.clone(), format_unquoted(value))).collect(),
        load_error: None,
    })
}

pub fn read_connect_calls<'a>(linker: &'a ProjectLinker<'a>, file: &SourceFile) -> Vec<CodeConnectLink> {
    let helpers = SourceFile::parse("@figma/code-connect".into(), Arc::new(HELPERS_MODULE.into()));
    let linker = HelpersLinker { linker, helpers: helpers.ok().map(|helpers| helpers.module) };
    let (mut interpreter, mut links) = (Interpreter::new(&linker), Vec::new());
    let module = interpreter.instantiate(&file.module);
    file.module.walk_exprs(FunctionTraversal::None, &mut |expr| match expr {
        Expr::Call(call) if call.method_name() == Some("connect") => {
            links.extend(read_connect_call(&mut interpreter, module, call))
        }
        _ => {}
    });
    links
}
