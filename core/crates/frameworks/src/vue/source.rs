//! Reads a Vue component from the macros of `<script setup>`, and from an options object.

use storybook_model::PropKind;
use storybook_syntax::{collapse_whitespace, strip_parens_and_assertions};
use storybook_typescript::{
    Declaration, DeclarationSpace, Member, Scope, SourceFile, Structure, Symbol, split_dotted_name,
};
use swc_common::Spanned;
use swc_ecma_ast::{self as ast, Expr};

use super::add_events;
use super::options::{convert_prop_option, convert_prop_options};
use crate::contract::ContractBuilder;
use crate::react::format_default_value;
use crate::syntax_nodes::{
    find_field, get_argument, get_string, get_type_argument, list_fields, list_items, parse_call,
};

/// Limits the number of `mixins` and `extends` objects of one component, which can refer to each other.
const MAX_OPTIONS_OBJECTS: usize = 32;

fn set_default<'a>(builder: &mut ContractBuilder<'a, '_>, name: &str, value: &'a Expr, scope: Scope<'a>) {
    // An object or an array is the result of a factory.
    let factory = value.as_arrow().filter(|arrow| arrow.params.is_empty()).and_then(|arrow| arrow.body.as_expr());
    let default = format_default_value(
        builder.evaluator,
        factory.map_or(value, |result| strip_parens_and_assertions(result)),
        scope,
    );
    if let Some(prop) = builder.find_member(name, None) {
        (prop.default, prop.required) = (Some(default).filter(|code| code != "undefined"), Some(false));
    }
}

fn add_runtime_props<'a>(builder: &mut ContractBuilder<'a, '_>, props: &Structure<'a>) {
    builder.add_props(props);
    for (name, member) in &props.members {
        if let Some(prop) = builder.find_member(name, None) {
            let default = member.default.filter(|code| *code != "undefined");
            prop.default =
                default.map(|code| collapse_whitespace(code.trim_start_matches("() => "))).or(prop.default.take());
        }
    }
}

/// The type argument of a macro, or else the type of its runtime argument.
fn evaluate_macro_argument<'a>(
    builder: &mut ContractBuilder<'a, '_>,
    call: &'a ast::CallExpr,
    scope: Scope<'a>,
) -> Option<storybook_typescript::Type> {
    let argument = match get_type_argument(call) {
        Some(node) => builder.evaluator.defer_annotation(node, scope),
        None => builder.evaluator.defer_expr(get_argument(call, 0)?, scope, true),
    };
    Some(builder.evaluator.force_type(argument))
}

fn add_model<'a>(builder: &mut ContractBuilder<'a, '_>, call: &'a ast::CallExpr, scope: Scope<'a>, comment: &str) {
    let name = get_argument(call, 0).and_then(get_string);
    let options = get_argument(call, usize::from(name.is_some()));
    let name = name.unwrap_or("modelValue");
    let option = options.map(|options| Member::new(builder.evaluator.defer_expr(options, scope, true), true));
    let member = option.map(|option| convert_prop_option(builder.evaluator, option));
    let value = get_type_argument(call).map(|node| builder.evaluator.defer_annotation(node, scope));
    let value = value.or(member.map(|member| member.value));
    builder.add_prop(name, value, comment).required = Some(member.is_some_and(|member| !member.is_optional));
    builder.add_output(&format!("update:{name}"), PropKind::Event, value, "");
    if let Some(default) = options.and_then(|options| find_field(options, "default")) {
        set_default(builder, name, default, scope);
    }
}

fn add_macro<'a>(builder: &mut ContractBuilder<'a, '_>, expr: &'a Expr, scope: Scope<'a>, comment: &str) -> Option<()> {
    let (path, call) = parse_call(expr)?;
    match path[..] {
        ["withDefaults"] => {
            add_macro(builder, get_argument(call, 0)?, scope, comment);
            let defaults = builder.evaluator.evaluate_expr(get_argument(call, 1)?, scope, true);
            let defaults = builder.evaluator.get_structure(defaults);
            for prop in builder.component.props.iter_mut().filter(|prop| prop.kind.is_none()) {
                if !defaults.unresolved.is_empty() || defaults.members.keys().any(|name| **name == prop.name) {
                    prop.required = Some(false);
                }
            }
            list_fields(get_argument(call, 1)?).for_each(|(name, pair)| set_default(builder, name, &pair.value, scope));
        }
        ["defineProps"] => {
            let argument = evaluate_macro_argument(builder, call, scope)?;
            let is_typed = call.type_args.is_some();
            let props = if is_typed {
                builder.merge_branches(argument)
            } else {
                convert_prop_options(builder.evaluator, argument)
            };
            add_runtime_props(builder, &props);
        }
        ["defineEmits"] => {
            let events = evaluate_macro_argument(builder, call, scope)?;
            add_events(builder, events);
        }
        ["defineSlots"] => {
            let slots = evaluate_macro_argument(builder, call, scope)?;
            builder.add_outputs(slots, PropKind::Slot);
        }
        ["defineModel"] => add_model(builder, call, scope, comment),
        _ => {}
    }
    Some(())
}

pub fn add_macros<'a>(builder: &mut ContractBuilder<'a, '_>, file: &'a SourceFile) {
    let scope = Scope::from_file(file);
    for statement in file.ast.body.iter().filter_map(ast::ModuleItem::as_stmt) {
        let comment = || file.get_leading_doc_comment(statement.span());
        if let Some(statement) = statement.as_expr().filter(|statement| statement.expr.is_call()) {
            add_macro(builder, &statement.expr, scope, comment());
        }
        for variable in statement.as_decl().and_then(ast::Decl::as_var).into_iter().flat_map(|list| &list.decls) {
            let is_macro = |expr: &&Expr| {
                parse_call(expr).is_some_and(|(path, _)| path[0].starts_with("define") || path[0] == "withDefaults")
            };
            let Some(initializer) = variable.init.as_deref().filter(is_macro) else { continue };
            add_macro(builder, initializer, scope, comment());
            for (name, default) in crate::syntax_nodes::list_destructured_names(&variable.name) {
                default.into_iter().for_each(|default| set_default(builder, name, default, scope));
            }
        }
    }
}

/// The object literal that `expr` is, or passes to `defineComponent`.
fn unwrap_options(expr: &Expr) -> Option<&Expr> {
    let options = match parse_call(expr) {
        Some((path, call)) if matches!(path.last(), Some(&("defineComponent" | "extend"))) => &call.args.last()?.expr,
        _ => expr,
    };
    Some(strip_parens_and_assertions(options)).filter(|options| options.is_object())
}

/// The initializer of the variable or the default export `symbol`.
pub fn find_initializer<'a>(symbol: &Symbol<'a>) -> Option<(&'a Expr, Scope<'a>)> {
    let Symbol::Declared(scope, _) = symbol else { return None };
    symbol.find_declarations().into_iter().find_map(|declaration| match declaration {
        Declaration::Variable(variable) => Some((variable.init.as_deref()?, *scope)),
        Declaration::Expr(expr) => Some((expr, *scope)),
        _ => None,
    })
}

/// Adds the props and events of the options object `root`, and of those that it inherits from.
pub fn add_options<'a>(builder: &mut ContractBuilder<'a, '_>, root: &'a Expr, scope: Scope<'a>) {
    let mut pending = std::collections::VecDeque::from([(root, scope)]);
    for _ in 0..MAX_OPTIONS_OBJECTS {
        let Some((expr, scope)) = pending.pop_front() else { return };
        let Some(options) = unwrap_options(expr) else {
            let symbol = split_dotted_name(expr)
                .and_then(|path| builder.evaluator.resolve_path(scope, &path, DeclarationSpace::Value));
            match symbol.as_ref().and_then(find_initializer) {
                Some(initializer) => pending.push_back(initializer),
                None => builder.open_contract(scope.file().get_source_text(expr).split('(').next().unwrap_or_default()),
            }
            continue;
        };
        let options_type = builder.evaluator.evaluate_expr(options, scope, true);
        let has_spread =
            options.as_object().is_some_and(|object| object.props.iter().any(ast::PropOrSpread::is_spread));
        // `defineComponent(setup, options)` takes the types of its props from `setup`.
        if has_spread || parse_call(expr).is_some_and(|(_, call)| call.args.len() > 1) {
            builder.open_contract("");
        }
        if let Some(props) = builder.evaluator.find_member_value(options_type, "props") {
            let props = builder.evaluator.force_type(props);
            let props = convert_prop_options(builder.evaluator, props);
            add_runtime_props(builder, &props);
        }
        if let Some(events) = builder.evaluator.find_member_value(options_type, "emits") {
            let events = builder.evaluator.force_type(events);
            add_events(builder, events);
        }
        let mixins = find_field(options, "mixins").into_iter().flat_map(list_items);
        pending.extend(find_field(options, "extends").into_iter().chain(mixins).map(|base| (base, scope)));
    }
    builder.open_contract("");
}
