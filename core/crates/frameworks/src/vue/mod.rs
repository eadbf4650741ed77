//! Vue components, from single-file components, options objects and declaration files.

mod declarations;
mod options;
mod source;

use storybook_model::PropKind;
use storybook_syntax::{Template, TemplateDialect};
use storybook_typescript::{Symbol, Type, TypeEvaluator};

use self::declarations::Definition;
pub use self::declarations::evaluate_library_type;
use crate::contract::ContractBuilder;
use crate::dispatch::is_single_file_component;
use crate::syntax_nodes::parse_call;

fn is_vue_symbol(symbol: &Symbol<'_>) -> bool {
    match symbol {
        Symbol::External { package, .. } => package == "vue" || package.starts_with("@vue/"),
        _ => symbol.file().is_some_and(|file| file.path.contains("/@vue/runtime-core/")),
    }
}

/// Adds the events of `events`: a list of names, an object with a member for each event, or an `emit` function.
fn add_events(builder: &mut ContractBuilder<'_, '_>, events: Type) {
    if let Some(names) = options::list_names(builder.evaluator, events) {
        return names.iter().for_each(|name| builder.add_output(name, PropKind::Event, None, ""));
    }
    builder.add_outputs(events, PropKind::Event);
    for signature in &builder.evaluator.get_structure(events).call_signatures {
        let signature = builder.evaluator.get_base_signature(signature);
        let parameters = builder.evaluator.list_parameters(&signature);
        let Some((name, payload)) = parameters.split_first() else { continue };
        let texts: Vec<_> =
            payload.iter().map(|parameter| builder.evaluator.format_lazy_type(parameter.value)).collect();
        let names = builder.evaluator.force_type(name.value);
        for name in builder.evaluator.list_union_members(names).iter() {
            if let Some(name) = builder.evaluator.get_property_key(*name) {
                builder.add_output_text(&name, PropKind::Event, Some(format!("[{}]", texts.join(", "))), "");
            }
        }
    }
}

fn is_define_component_call(symbol: &Symbol<'_>) -> bool {
    let call = source::find_initializer(symbol).and_then(|(initializer, _)| parse_call(initializer));
    call.is_some_and(|(path, _)| path.last() == Some(&"defineComponent"))
}

pub fn is_component<'a>(evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) -> bool {
    is_single_file_component(evaluator, symbol) || is_define_component_call(symbol) || {
        let value = evaluator.evaluate_value(symbol);
        Definition::from_type(evaluator, value).is_some()
    }
}

pub fn add_contract<'a>(builder: &mut ContractBuilder<'a, '_>, symbol: &Symbol<'a>) {
    let file = symbol.file().filter(|_| is_single_file_component(builder.evaluator, symbol));
    if file.is_some() || is_define_component_call(symbol) {
        file.into_iter().for_each(|file| source::add_macros(builder, file));
        match source::find_initializer(symbol) {
            Some((options, scope)) => source::add_options(builder, options, scope),
            None => builder.open_contract("a class component"),
        }
    } else {
        let value = builder.evaluator.evaluate_value(symbol);
        Definition::from_type(builder.evaluator, value).unwrap_or_default().add_to_contract(builder);
    }
    if let Some(file) = file {
        let template = Template::parse(&file.text, TemplateDialect::Vue);
        builder.add_template_slots(&template, TemplateDialect::Vue);
        if template.list_root_scripts().any(|script| script.get_attribute("src").is_some()) {
            builder.open_contract("an external script");
        }
    }
    let events = builder.component.props.iter().filter(|prop| prop.kind == Some(PropKind::Event));
    let model_names: Vec<String> =
        events.filter_map(|event| Some(event.name.strip_prefix("update:")?.to_owned())).collect();
    for name in model_names {
        builder.find_member(&name, None).into_iter().for_each(|prop| prop.is_bindable = Some(true));
    }
}
