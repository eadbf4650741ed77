//! Lit and Stencil elements, from source.

use storybook_model::{Component, Framework, PropCompleteness, PropKind};
use storybook_syntax::jsdoc::JsDoc;
use storybook_syntax::{Template, TemplateDialect};
use storybook_typescript::{DeclarationSpace, Scope, SourceFile, Symbol, TypeEvaluator};
use swc_ecma_ast::Expr;

use crate::AnyFramework;
use crate::contract::ContractBuilder;
use crate::react::format_default_value;
use crate::syntax_nodes::{
    Class, ClassField, defer_declared_type, find_decorator, find_field, get_argument, get_string, list_fields,
    parse_call, parse_type_reference,
};

const PLATFORM_CLASSES: [&str; 3] = ["HTMLElement", "LitElement", "ReactiveElement"];
/// The prefixes of the event classes whose constructor takes the name first.
const EVENT_CLASSES: [&str; 9] = ["", "Custom", "Error", "Focus", "Input", "Keyboard", "Mouse", "Pointer", "Toggle"];
const MAX_EVENT_CONSTRUCTOR_BYTES: usize = 300;
/// From the constructor of an event in a variable to the call that dispatches it.
const MAX_DISPATCH_DISTANCE_BYTES: usize = 2000;
const DOCUMENTED_MEMBERS: [(&str, Option<PropKind>); 10] = [
    ("@virtualProp", None),
    ("@attr", None),
    ("@attribute", None),
    ("@slot", Some(PropKind::Slot)),
    ("@event", Some(PropKind::Event)),
    ("@fires", Some(PropKind::Event)),
    ("@csspart", Some(PropKind::CssPart)),
    ("@part", Some(PropKind::CssPart)),
    ("@cssprop", Some(PropKind::CssProperty)),
    ("@cssproperty", Some(PropKind::CssProperty)),
];

/// A custom element that a file registers.
pub struct DefinedElement {
    pub tag: String,
    /// Identifies the class.
    pub identity: String,
    pub component: Component,
}

/// Whether the script `text` can register a custom element. It is much faster than parsing.
pub fn may_define_elements(text: &str) -> bool {
    ["customElement", "defineElement(", ".define(", "@stencil/core"].iter().any(|marker| text.contains(marker))
}

/// The tag and the class name of each top-level call such as `customElements.define("x-y", Name)` or
/// `Name.define("x-y")`.
fn list_definitions(file: &SourceFile) -> impl Iterator<Item = (&str, &str)> {
    let statements = file.ast.body.iter().filter_map(|item| item.as_stmt()?.as_expr());
    statements.filter_map(|statement| parse_call(&statement.expr)).filter_map(|(path, call)| {
        path.last().filter(|name| name.starts_with("define"))?;
        let class_name = match (get_argument(call, 1), &path[..]) {
            (Some(class), _) => class.as_ident()?.sym.as_str(),
            (None, [receiver, _]) => receiver,
            _ => return None,
        };
        Some((get_string(get_argument(call, 0)?).filter(|tag| tag.contains('-'))?, class_name))
    })
}

/// Extracts the elements that `file` registers, whose classes can be in other files. Omits each class for whose
/// identity `is_known` returns true.
pub fn extract_defined_elements<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    file: &'a SourceFile,
    is_known: &dyn Fn(&str) -> bool,
) -> Vec<DefinedElement> {
    let mut definitions = Vec::new();
    for (tag, class_name) in list_definitions(file) {
        definitions.push((tag.to_owned(), evaluator.resolve_top_level_name(file, class_name, DeclarationSpace::Value)));
    }
    for (name, _) in file.list_declaring_items().flat_map(|(_, declarations)| declarations) {
        let symbol = Symbol::Declared(Scope::from_file(file), name.into());
        let tag = Class::from_symbol(&symbol).and_then(|class| find_tag(class, &symbol));
        definitions
            .extend(tag.filter(|tag| definitions.iter().all(|(other, _)| other != tag)).map(|tag| (tag, symbol)));
    }
    let extract_element = |(tag, symbol): (String, Symbol<'a>)| {
        Class::from_symbol(&symbol)?;
        let identity = symbol.get_identity().filter(|identity| !is_known(identity))?;
        let component = AnyFramework::extract_contract(evaluator, &symbol, Framework::WebComponents, &[]);
        let class_name = symbol.name().map(str::to_owned);
        let component = Component { export_name: Some(tag.clone()), selector: None, class_name, ..component };
        Some(DefinedElement { tag, identity, component })
    };
    definitions.into_iter().filter_map(extract_element).collect()
}

/// The tag that a decorator, a doc comment, or a call such as `customElements.define("x-y", Name)` gives `class`.
pub fn find_tag(class: Class<'_>, symbol: &Symbol<'_>) -> Option<String> {
    let decorated = find_decorator(&class.node.decorators, &["customElement", "Component"]).and_then(|call| {
        let argument = get_argument(call, 0)?;
        get_string(find_field(argument, "tag").unwrap_or(argument))
    });
    let find_defined =
        || list_definitions(class.scope.file()).find(|(_, name)| symbol.name() == Some(name)).map(|(tag, _)| tag);
    let find_documented = || {
        let documentation = JsDoc::from_comment(class.comment);
        let body =
            ["element", "customElement", "tag", "tagname"].iter().find_map(|name| documentation.get_tag(name))?;
        Some(body.split_whitespace().next()?.to_owned())
    };
    decorated.or_else(find_defined).map(str::to_owned).or_else(find_documented).filter(|tag| tag.contains('-'))
}

fn has_property(builder: &ContractBuilder<'_, '_>, attribute: &str) -> bool {
    let name = storybook_model::normalize_name(attribute);
    builder
        .component
        .props
        .iter()
        .any(|prop| prop.kind.is_none() && storybook_model::normalize_name(&prop.name) == name)
}

/// The names of the events that the class body `code` dispatches on its element, directly or through a variable.
fn list_dispatched_events(code: &str) -> impl Iterator<Item = &str> {
    code.match_indices("new ").filter_map(|(offset, keyword)| {
        let before = code[..offset].trim_end();
        let rest = &code[offset + keyword.len()..];
        let is_variable_dispatched = || {
            let (target, _) =
                rest[..rest.floor_char_boundary(MAX_DISPATCH_DISTANCE_BYTES)].split_once("dispatchEvent(")?;
            Some(target.ends_with("this."))
        };
        (before.ends_with("this.dispatchEvent(") || (before.ends_with('=') && is_variable_dispatched()?))
            .then_some(())?;
        let (callee, arguments) = rest[..rest.floor_char_boundary(MAX_EVENT_CONSTRUCTOR_BYTES)].split_once('(')?;
        let class_name = callee.split('<').next()?;
        let is_platform_event = EVENT_CLASSES.iter().any(|prefix| class_name.strip_prefix(prefix) == Some("Event"));
        let (name, _) = arguments.trim_start().strip_prefix(['"', '\''])?.split_once(['"', '\''])?;
        is_platform_event.then_some(name)
    })
}

/// Reads `@slot name - Description` and its like.
fn add_documented_members(builder: &mut ContractBuilder<'_, '_>, comment: &str) {
    for line in comment.lines().map(|line| line.trim().trim_start_matches('*').trim()) {
        let (tag, rest) = line.split_once(' ').unwrap_or((line, ""));
        let Some(&(_, kind)) = DOCUMENTED_MEMBERS.iter().find(|(name, _)| *name == tag) else { continue };
        let is_attribute = kind.is_none();
        let rest = if rest.starts_with('{') { rest.rsplit_once("} ").map_or(rest, |(_, rest)| rest) } else { rest };
        let (name, description) = rest.trim().split_once(' ').unwrap_or((rest.trim(), ""));
        let name = name.trim_matches(['[', ']']).split('=').next().filter(|name| !matches!(*name, "" | "-"));
        if let Some(name) = name.or((kind == Some(PropKind::Slot)).then_some("default"))
            && !(is_attribute && has_property(builder, name))
        {
            builder.add_member(name, kind, description.trim_start_matches(['-', ' ']));
        }
    }
}

fn add_property<'a>(builder: &mut ContractBuilder<'a, '_>, class: Class<'a>, name: &str, options: Option<&'a Expr>) {
    let fields: Vec<ClassField<'a>> =
        class.list_fields().filter(|field| field.name == name && !field.is_static).collect();
    let (annotation, initializer) =
        (fields.iter().find_map(|field| field.annotation), fields.iter().find_map(|field| field.initializer));
    let value = defer_declared_type(builder.evaluator, annotation, initializer, class.scope);
    let default = initializer.map(|default| format_default_value(builder.evaluator, default, class.scope));
    let comment = fields.iter().map(|field| field.comment).find(|text| !text.is_empty()).unwrap_or_default();
    let attribute = options.and_then(|options| get_string(find_field(options, "attribute")?));
    // An attribute whose name differs only in case or hyphens is matched to its property.
    let attribute = attribute
        .filter(|attribute| storybook_model::normalize_name(attribute) != storybook_model::normalize_name(name));
    for name in std::iter::once(name).chain(attribute) {
        let prop = builder.add_prop(name, value, comment);
        prop.default = prop.default.take().or(default.clone());
    }
}

fn add_class_members<'a>(builder: &mut ContractBuilder<'a, '_>, class: Class<'a>) {
    for field in class.list_fields() {
        if let Some(call) = find_decorator(field.decorators, &["property", "Prop"]) {
            add_property(builder, class, field.name, get_argument(call, 0));
        } else if let Some(call) = find_decorator(field.decorators, &["Event"]) {
            let name = get_argument(call, 0).and_then(|options| get_string(find_field(options, "eventName")?));
            let payload = field.annotation.and_then(parse_type_reference).and_then(|(_, arguments)| arguments.first());
            let payload = payload.map(|node| builder.evaluator.defer_annotation(node, class.scope));
            builder.add_output(name.unwrap_or(field.name), PropKind::Event, payload, field.comment);
        } else if !field.is_static && JsDoc::from_comment(field.comment).get_tag("attr").is_some() {
            add_property(builder, class, field.name, None);
        } else if field.is_static && field.name == "properties" {
            match field.initializer {
                Some(properties) => list_fields(properties)
                    .filter(|(_, pair)| find_field(&pair.value, "state").is_none())
                    .for_each(|(name, pair)| add_property(builder, class, name, Some(&pair.value))),
                None => builder.open_contract("static get properties()"),
            }
        } else if field.is_static && field.name == "observedAttributes" {
            builder.open_contract("observedAttributes");
        }
    }
}

/// Adds the events, slots and parts that the code of `class` has, and no comment documents.
fn add_undocumented_members(builder: &mut ContractBuilder<'_, '_>, class: Class<'_>) {
    for name in list_dispatched_events(class.scope.file().get_source_text(class.node)) {
        builder.add_member(name, Some(PropKind::Event), "");
    }
    // The markup is in `html` templates or in JSX. Either has its slots and parts as plain attributes.
    for markup in class
        .scope
        .file()
        .get_source_text(class.node)
        .split('<')
        .skip(1)
        .filter(|markup| markup.starts_with("slot") || markup.contains("part="))
    {
        builder.add_template_slots(&Template::parse(&format!("<{markup}"), TemplateDialect::Lit), TemplateDialect::Lit);
    }
}

pub fn add_contract<'a>(builder: &mut ContractBuilder<'a, '_>, class: Class<'a>) {
    // A plain field or an attribute that only CSS reads is not listed.
    builder.component.prop_completeness = PropCompleteness::Documented;
    let (mut classes, missing_names) = class.list_ancestry(builder.evaluator);
    classes.retain(|class| !["/lit-element/", "/@lit/"].iter().any(|path| class.scope.file().path.contains(path)));
    for class in &classes {
        // A declaration file has no decorators.
        if class.scope.file().is_declaration_file() {
            builder.open_contract("an installed base class");
        }
        add_class_members(builder, *class);
    }
    classes.iter().for_each(|class| add_documented_members(builder, class.comment));
    classes.iter().for_each(|class| add_undocumented_members(builder, *class));
    missing_names.iter().filter(|name| !PLATFORM_CLASSES.contains(name)).for_each(|name| builder.open_contract(name));
}
