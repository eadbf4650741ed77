//! Angular components and directives, from decorators and signals in source, and from `ɵcmp` and `ɵdir` in declarations.

mod scope;

use storybook_model::PropKind;
use storybook_syntax::{Template, TemplateDialect};
use storybook_typescript::{DeclarationSpace, LazyType, Scope, split_dotted_name, split_entity_name};
use swc_ecma_ast::{self as ast, Expr};

pub use self::scope::{DirectiveScope, ScopeQuery};
use crate::contract::ContractBuilder;
use crate::react::format_default_value;
use crate::syntax_nodes::{
    Class, ClassField, defer_declared_type, find_decorator, find_field, get_argument, get_literal_type_text,
    get_string, get_type_argument, has_true_field, list_items, list_type_fields, parse_call, parse_type_reference,
};

/// The indices of the type arguments of `ɵɵComponentDeclaration`.
const SELECTOR: usize = 1;
const INPUTS: usize = 3;
const OUTPUTS: usize = 4;
const CONTENT_SELECTORS: usize = 6;
const HOST_DIRECTIVES: usize = 8;
/// A host directive can have host directives. The limit also ends a cycle.
const MAX_HOST_DIRECTIVE_DEPTH: usize = 3;

/// An input or an output.
struct Port<'a> {
    field_name: &'a str,
    /// The name in a template.
    name: &'a str,
    is_output: bool,
    is_required: bool,
    has_transform: bool,
}

impl<'a> Port<'a> {
    fn new(field_name: &'a str, name: Option<&'a str>, is_output: bool) -> Self {
        Self { field_name, name: name.unwrap_or(field_name), is_output, is_required: false, has_transform: false }
    }

    /// `options` is an alias, or an object with `alias`, `required` and `transform`.
    fn from_options(field_name: &'a str, options: Option<&'a Expr>, is_output: bool) -> Self {
        let alias = options.and_then(|options| get_string(find_field(options, "alias").unwrap_or(options)));
        Self {
            is_required: options.is_some_and(|options| has_true_field(options, "required")),
            has_transform: options.is_some_and(|options| find_field(options, "transform").is_some()),
            ..Self::new(field_name, alias, is_output)
        }
    }

    /// An item of `inputs` or `outputs`: `"field: alias"`, or an object with `name`.
    fn from_item(item: &'a Expr, is_output: bool) -> Option<Self> {
        let Some(text) = get_string(item) else {
            return Some(Self::from_options(get_string(find_field(item, "name")?)?, Some(item), is_output));
        };
        let mut names = text.split(':').map(str::trim);
        Some(Self::new(names.next()?, names.next(), is_output))
    }
}

fn get_declaration_arguments<'a>(class: Class<'a>) -> Option<&'a [Box<ast::TsType>]> {
    class.scope.file().is_declaration_file().then_some(())?;
    let field = class.list_fields().find(|field| matches!(field.name, "ɵcmp" | "ɵdir"))?;
    Some(parse_type_reference(field.annotation?)?.1)
}

fn get_decorator_options<'a>(class: Class<'a>) -> Option<&'a Expr> {
    get_argument(find_decorator(&class.node.decorators, &["Component", "Directive"])?, 0)
}

pub fn find_selector(class: Class<'_>) -> Option<&str> {
    match get_declaration_arguments(class) {
        Some(arguments) => get_literal_type_text(arguments.get(SELECTOR)?),
        None => get_string(find_field(get_decorator_options(class)?, "selector")?),
    }
}

fn list_declared_ports<'a>(inputs: Option<&'a ast::TsType>, outputs: Option<&'a ast::TsType>) -> Vec<Port<'a>> {
    let inputs = inputs.into_iter().flat_map(list_type_fields).map(|(field_name, node)| {
        let find_option = |name: &str| list_type_fields(node).find(|(key, _)| *key == name).map(|(_, value)| value);
        let is_required = find_option("required")
            .and_then(|value| value.as_ts_lit_type()?.lit.as_bool())
            .is_some_and(|flag| flag.value);
        Port {
            is_required,
            ..Port::new(field_name, get_literal_type_text(find_option("alias").unwrap_or(node)), false)
        }
    });
    let outputs = outputs.into_iter().flat_map(list_type_fields);
    inputs.chain(outputs.map(|(field_name, node)| Port::new(field_name, get_literal_type_text(node), true))).collect()
}

fn list_option_ports(options: &Expr) -> Vec<Port<'_>> {
    let list_ports = |(key, is_output)| {
        find_field(options, key)
            .into_iter()
            .flat_map(list_items)
            .filter_map(move |item| Port::from_item(item, is_output))
    };
    [("inputs", false), ("outputs", true)].into_iter().flat_map(list_ports).collect()
}

fn find_field_port<'a>(field: &ClassField<'a>) -> Option<Port<'a>> {
    for (decorator, is_output) in [("Input", false), ("Output", true)] {
        if let Some(call) = find_decorator(field.decorators, &[decorator]) {
            return Some(Port::from_options(field.name, get_argument(call, 0), is_output));
        }
    }
    let (path, call) = parse_call(field.initializer?)?;
    Some(match path[..] {
        ["input" | "model"] => Port::from_options(field.name, get_argument(call, 1), false),
        ["input" | "model", "required"] => {
            Port { is_required: true, ..Port::from_options(field.name, get_argument(call, 0), false) }
        }
        ["output"] => Port::from_options(field.name, get_argument(call, 0), true),
        ["outputFromObservable"] => Port::from_options(field.name, get_argument(call, 1), true),
        _ => return None,
    })
}

fn list_ports<'a>(class: Class<'a>) -> Vec<Port<'a>> {
    if let Some(arguments) = get_declaration_arguments(class) {
        let [inputs, outputs] = [INPUTS, OUTPUTS].map(|index| arguments.get(index).map(|node| &**node));
        return list_declared_ports(inputs, outputs);
    }
    let field_ports = class.list_fields().filter_map(|field| find_field_port(&field));
    field_ports.chain(get_decorator_options(class).into_iter().flat_map(list_option_ports)).collect()
}

/// The path of each host directive, and the ports that it exposes.
fn list_host_directives<'a>(class: Class<'a>) -> Vec<(Vec<&'a str>, Vec<Port<'a>>)> {
    let declared =
        get_declaration_arguments(class).and_then(|arguments| arguments.get(HOST_DIRECTIVES)?.as_ts_tuple_type());
    let declared = declared.into_iter().flat_map(|tuple| &tuple.elem_types).filter_map(|element| {
        let find_option =
            |name: &str| list_type_fields(&element.ty).find(|(key, _)| *key == name).map(|(_, value)| value);
        let path = split_entity_name(find_option("directive")?.as_ts_type_query()?.expr_name.as_ts_entity_name()?);
        Some((path, list_declared_ports(find_option("inputs"), find_option("outputs"))))
    });
    let items = get_decorator_options(class)
        .and_then(|options| find_field(options, "hostDirectives"))
        .into_iter()
        .flat_map(list_items);
    let decorated = items.filter_map(|item| {
        Some((split_dotted_name(find_field(item, "directive").unwrap_or(item))?, list_option_ports(item)))
    });
    declared.chain(decorated).collect()
}

/// The type of the values that `field` receives or emits, and its default value.
fn read_field<'a>(
    builder: &mut ContractBuilder<'a, '_>,
    field: &ClassField<'a>,
    scope: Scope<'a>,
    is_output: bool,
) -> (Option<LazyType>, Option<&'a Expr>) {
    let (mut annotation, mut default) = (field.annotation, field.initializer);
    if let Some((name, [value, ..])) = annotation.and_then(parse_type_reference)
        && (is_output || name.contains("Signal"))
    {
        annotation = Some(value);
    }
    if let Some((path, call)) = default.and_then(parse_call).filter(|_| field.decorators.is_empty()) {
        annotation = get_type_argument(call).or(annotation);
        default = get_argument(call, 0).filter(|_| path.len() == 1 && !is_output);
    } else if let Some(emitter) = default.and_then(Expr::as_new).filter(|_| is_output) {
        annotation = annotation.or(emitter.type_args.as_ref().and_then(|list| list.params.first()).map(|node| &**node));
    }
    (defer_declared_type(builder.evaluator, annotation, default, scope), default)
}

/// Adds `port` under `name`. `classes` declare its field.
fn add_port<'a>(builder: &mut ContractBuilder<'a, '_>, classes: &[Class<'a>], port: &Port<'a>, name: &str) {
    let list_named = |name: &str| -> Vec<_> {
        let fields = classes.iter().flat_map(|class| class.list_fields().map(|field| (field, class.scope)));
        fields.filter(|(field, _)| field.name == name).collect()
    };
    let fields = list_named(port.field_name);
    let comment = fields.iter().map(|(field, _)| field.comment).find(|text| !text.is_empty()).unwrap_or_default();
    // A setter can accept more than its getter returns.
    let field = fields.iter().take(2).find(|(field, _)| field.is_setter).or(fields.first());
    let (value, default) =
        field.map_or((None, None), |(field, scope)| read_field(builder, field, *scope, port.is_output));
    if port.is_output {
        return builder.add_output(name, PropKind::Event, value, comment);
    }
    if builder.find_member(name, None).is_some() {
        return;
    }
    let has_transform = port.has_transform
        || !list_named(&format!("ngAcceptInputType_{}", port.field_name)).is_empty()
        || field
            .and_then(|(field, _)| parse_type_reference(field.annotation?))
            .is_some_and(|(name, _)| name == "InputSignalWithTransform");
    let default =
        default.zip(field).map(|(default, (_, scope))| format_default_value(builder.evaluator, default, *scope));
    let prop = builder.add_prop(name, value, comment);
    prop.required = Some(port.is_required);
    prop.default = default.filter(|code| code != "undefined").or(prop.default.take());
    // The type is that of the transform's result, and its parameter may accept anything.
    if let Some(prop_type) = prop.r#type.as_mut().filter(|_| has_transform) {
        (prop_type.closed, prop_type.exhaustive, prop_type.primitives) = (false, false, None);
        prop_type.text.push_str(" (coerced)");
    }
    let is_model =
        field.and_then(|(field, _)| parse_call(field.initializer?)).is_some_and(|(path, _)| path[0] == "model");
    if is_model {
        builder.add_output(&format!("{name}Change"), PropKind::Event, value, "");
    }
}

fn add_host_directives<'a>(builder: &mut ContractBuilder<'a, '_>, class: Class<'a>, depth: usize) {
    for (path, exposed_ports) in list_host_directives(class) {
        let symbol = builder.evaluator.resolve_path(class.scope, &path, DeclarationSpace::Value);
        let directive = symbol.as_ref().and_then(Class::from_symbol);
        // A constant can hold the directive and the inputs that it exposes.
        if directive.is_none() && symbol.is_some_and(|symbol| symbol.file().is_some()) {
            builder.open_contract("computed host directives");
        }
        let classes = directive.map(|directive| directive.list_ancestry(builder.evaluator).0).unwrap_or_default();
        let ports: Vec<Port<'a>> = classes.iter().copied().flat_map(list_ports).collect();
        for exposed in &exposed_ports {
            let port = ports.iter().find(|port| port.name == exposed.field_name && port.is_output == exposed.is_output);
            add_port(builder, &classes, port.unwrap_or(exposed), exposed.name);
        }
        for &class in classes.iter().filter(|_| depth < MAX_HOST_DIRECTIVE_DEPTH) {
            add_host_directives(builder, class, depth + 1);
        }
    }
}

/// Whether the decorator `options`, or those of a host directive, have inputs that are not written as literals.
fn has_computed_inputs(options: &Expr) -> bool {
    let has_computed_items = |key: &str, is_computed: fn(&Expr) -> bool| {
        list_shorthand_names(options).any(|name| name == key)
            || find_field(options, key)
                .is_some_and(|list| !list.is_array() || has_spread_item(list) || list_items(list).any(is_computed))
    };
    has_spread(options)
        || has_computed_items("inputs", |item| Port::from_item(item, false).is_none())
        || has_computed_items("hostDirectives", has_computed_inputs)
}

fn list_shorthand_names(options: &Expr) -> impl Iterator<Item = &str> {
    let fields = options.as_object().into_iter().flat_map(|object| &object.props);
    fields.filter_map(|field| Some(field.as_prop()?.as_shorthand()?.sym.as_str()))
}

fn has_spread_item(list: &Expr) -> bool {
    list.as_array().is_some_and(|array| array.elems.iter().flatten().any(|item| item.spread.is_some()))
}

fn has_spread(options: &Expr) -> bool {
    options.as_object().is_some_and(|object| object.props.iter().any(ast::PropOrSpread::is_spread))
}

fn add_content_slots<'a>(builder: &mut ContractBuilder<'a, '_>, class: Class<'a>) {
    let declared =
        get_declaration_arguments(class).and_then(|arguments| arguments.get(CONTENT_SELECTORS)?.as_ts_tuple_type());
    let mut selectors: Vec<&str> = declared
        .into_iter()
        .flat_map(|tuple| &tuple.elem_types)
        .filter_map(|element| get_literal_type_text(&element.ty))
        .collect();
    let text = get_decorator_options(class).and_then(|options| get_string(find_field(options, "template")?));
    let template = Template::parse(text.unwrap_or_default(), TemplateDialect::Angular);
    let outlets = template.nodes.iter().filter(|node| node.name == "ng-content");
    selectors.extend(outlets.map(|node| node.get_attribute("select").unwrap_or("*")));
    for selector in selectors {
        builder.add_output(if selector == "*" { "default" } else { selector }, PropKind::Slot, None, "");
    }
}

pub fn add_contract<'a>(builder: &mut ContractBuilder<'a, '_>, class: Class<'a>) {
    let (classes, missing_names) = class.list_ancestry(builder.evaluator);
    missing_names.iter().for_each(|name| builder.open_contract(name));
    for &class in &classes {
        list_ports(class).iter().for_each(|port| add_port(builder, &classes, port, port.name));
        add_host_directives(builder, class, 1);
        if get_decorator_options(class).is_some_and(has_computed_inputs) {
            builder.open_contract("computed inputs");
        }
    }
    add_content_slots(builder, class);
    let events = builder.component.props.iter().filter(|prop| prop.kind == Some(PropKind::Event));
    let model_names: Vec<String> =
        events.filter_map(|event| Some(event.name.strip_suffix("Change")?.to_owned())).collect();
    for name in model_names {
        builder.find_member(&name, None).into_iter().for_each(|prop| prop.is_bindable = Some(true));
    }
}
