//! Extracts a `Component`, with its parts, from the type of a value.

use storybook_model::{Component, PropCompleteness, is_component_name};
use storybook_syntax::jsdoc::JsDoc;
use storybook_typescript::{
    DeclarationSpace, LazyType, Scope, Signature, SourceFile, Structure, Symbol, Ternary, Thunk, Type, TypeEvaluator,
    TypeKind, UnresolvedReason,
};
use swc_atoms::{Atom, atom};

use super::implementation::{Implementation, format_default_value};
use super::overloads::get_props_type;
use super::prop_types::evaluate_prop_types;
use super::props::Props;
use super::rendering::extract_rendering;
use crate::nested_values::find_mismatches;
use crate::{Attribute, Element, ElementContract};

/// A value that may be a component.
struct Candidate<'a> {
    /// The file that declares the export of which `value` is a part.
    file: &'a SourceFile,
    value: LazyType,
    /// The doc comment of the member that holds `value`.
    member_comment: &'a str,
    /// The type to use if the type of `value` does not give the props.
    conventional_props: Option<Symbol<'a>>,
}

/// Excludes capitalized names that are conventionally not components, such as `ICON_SIZE` and `ThemeContext`.
fn has_conventional_name(name: &str) -> bool {
    (name.len() < 3 || name.contains(char::is_lowercase)) && !name.ends_with("Context") && !name.ends_with("Schema")
}

fn is_context(structure: &Structure<'_>) -> bool {
    structure.members.contains_key(&atom!("Provider")) && structure.members.contains_key(&atom!("Consumer"))
}

/// Whether a value of `value_type` can be a JSX tag.
fn is_renderable(evaluator: &mut TypeEvaluator<'_>, value_type: Type) -> Ternary {
    Ternary::any(evaluator.list_union_members(value_type).iter().map(|&member| {
        if matches!(evaluator.get_kind(member), TypeKind::Global(..)) {
            return Ternary::False;
        }
        let structure = evaluator.get_structure(member);
        match structure.call_signatures.iter().chain(&structure.construct_signatures) {
            _ if is_context(&structure) => Ternary::False,
            signatures if structure.has_signatures() => {
                Ternary::any(signatures.map(|signature| renders_content(evaluator, signature)))
            }
            _ if member == Type::ANY || !structure.unresolved.is_empty() => Ternary::Undecided,
            _ => Ternary::False,
        }
    }))
}

fn renders_content<'a>(evaluator: &mut TypeEvaluator<'a>, signature: &Signature<'a>) -> Ternary {
    if let Signature::Component(_) = signature {
        return Ternary::Undecided;
    }
    let instance = evaluator.instantiate_signature(signature, &[]);
    let result = evaluator.get_return_type(&instance);
    if signature.is_constructor() {
        let instance = evaluator.get_structure(result);
        let base_name = signature.get_class().map(|(class, scope)| scope.file().get_source_text(&class.super_class));
        let may_inherit = !instance.unresolved.is_empty() && base_name.is_none_or(|name| name.ends_with("Component"));
        let has_render = instance.members.contains_key(&atom!("render"))
            && (may_inherit || instance.members.contains_key(&atom!("props")));
        return if has_render || !may_inherit { has_render.into() } else { Ternary::Undecided };
    }
    Ternary::all(evaluator.list_union_members(result).iter().map(|&member| match evaluator.get_kind(member) {
        _ if matches!(member, Type::VOID | Type::SYMBOL | Type::UNKNOWN) => Ternary::False,
        TypeKind::Global(name, _) => matches!(name.as_str(), "Iterable" | "Promise").into(),
        TypeKind::Unresolved(..) | TypeKind::Parameter { .. } => Ternary::Undecided,
        TypeKind::Object(_) | TypeKind::Intersection(_) if !evaluator.is_primitive(member) => {
            let structure = evaluator.get_structure(member);
            // Before React 18, `ReactNode` includes `{}`.
            let is_element = structure.members.contains_key(&atom!("props"))
                || structure.is_empty()
                || !structure.index_signatures.is_empty();
            if is_element || structure.unresolved.is_empty() { is_element.into() } else { Ternary::Undecided }
        }
        _ => Ternary::True,
    }))
}

/// Where the type does not decide, the name does.
fn is_named_component(evaluator: &mut TypeEvaluator<'_>, value: LazyType, name: &str) -> bool {
    is_component_name(name) && {
        let value_type = evaluator.force_type(value);
        let is_renderable = is_renderable(evaluator, value_type);
        is_renderable.is_true() || (!is_renderable.is_false() && has_conventional_name(name))
    }
}

/// The members of `value` that are components, such as `Tabs.Trigger`. A context has none.
fn list_parts<'a, 'e>(
    evaluator: &'e mut TypeEvaluator<'a>,
    value: LazyType,
) -> impl Iterator<Item = (Atom, LazyType, &'a str)> + use<'a, 'e> {
    let value_type = evaluator.force_type(value);
    let structure = evaluator.get_structure(value_type);
    (0..if is_context(&structure) { 0 } else { structure.members.len() }).filter_map(move |index| {
        let (name, member) = structure.members.get_index(index)?;
        evaluator.reset_fuel();
        is_named_component(evaluator, member.value, name)
            .then(|| (name.clone(), member.value, evaluator.get_member_comment(member)))
    })
}

pub fn is_component<'a>(evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>, name: &str) -> bool {
    evaluator.reset_fuel();
    let value = evaluator.defer_type(Thunk::Value(symbol.clone()));
    is_named_component(evaluator, value, name)
        || (is_component_name(name) && list_parts(evaluator, value).next().is_some())
}

pub fn list_member_names<'a>(evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) -> Option<Vec<String>> {
    let value_type = evaluator.evaluate_value(symbol);
    let structure = evaluator.get_structure(value_type);
    let is_closed = structure.unresolved.is_empty() && structure.index_signatures.is_empty();
    let has_parts = structure.members.keys().any(|name| is_component_name(name));
    (is_closed && has_parts).then(|| structure.members.keys().map(ToString::to_string).collect())
}

pub fn extract_component<'a>(evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>, name: &str) -> Component {
    let Some(root) = Candidate::find(evaluator, symbol, &[]) else { return Component::default() };
    let identity = evaluator.resolve_alias(symbol.clone()).get_identity();
    let component = root.extract_contract(evaluator, name, None).component;
    let parts =
        list_parts(evaluator, root.value).collect::<Vec<_>>().into_iter().map(|(key, value, member_comment)| {
            let part = Candidate { file: root.file, value, member_comment, conventional_props: None };
            part.extract_contract(evaluator, &format!("{name}.{key}"), None).component
        });
    Component { identity, parts: parts.collect(), ..component }
}

/// `None` if the part does not exist or cannot be rendered.
pub fn extract_part<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    symbol: &Symbol<'a>,
    part_path: &[&str],
    name: &str,
    element: Option<&Element>,
) -> Option<ElementContract> {
    let contract = Candidate::find(evaluator, symbol, part_path)?.extract_contract(evaluator, name, element);
    (!contract.component.is_namespace).then_some(contract)
}

pub fn find_props_type<'a>(evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) -> Option<Type> {
    let candidate = Candidate::find(evaluator, symbol, &[])?;
    let value_type = evaluator.force_type(candidate.value);
    candidate.resolve_props_type(evaluator, value_type, None, None)
}

pub fn extract_component_with_props<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    symbol: &Symbol<'a>,
    props_type: &Symbol<'a>,
) -> Component {
    let Some(file) = props_type.file() else { return Component::default() };
    let (value, props) =
        (evaluator.defer_type(Thunk::Value(symbol.clone())), evaluator.instantiate_type(props_type, &[]));
    let implementation = Implementation::find(evaluator, value);
    Props::new(evaluator, file, props, None).build_component(evaluator, &implementation, None)
}

/// The type `{Name}Props` in the file that declares the component `{Name}`.
fn find_conventional_props_type<'a>(evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) -> Option<Symbol<'a>> {
    let name = Atom::from(format!("{}Props", symbol.name()?));
    let props_type = evaluator.resolve_name(Scope::from_file(symbol.file()?), &name, DeclarationSpace::Type);
    props_type.file().is_some().then_some(props_type)
}

impl<'a> Candidate<'a> {
    fn find(evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>, part_path: &[&str]) -> Option<Self> {
        evaluator.reset_fuel();
        let (mut value, mut member_comment) = (evaluator.defer_type(Thunk::Value(symbol.clone())), "");
        for &key in part_path {
            let owner = evaluator.force_type(value);
            let member = *evaluator.get_structure(owner).members.get(&Atom::from(key))?;
            (value, member_comment) = (member.value, evaluator.get_member_comment(&member));
        }
        let conventional_props =
            part_path.is_empty().then(|| find_conventional_props_type(evaluator, symbol)).flatten();
        let file = symbol.file().or_else(|| super::fallback::get_fallback_file())?;
        Some(Self { file, value, member_comment, conventional_props })
    }

    fn extract_contract(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        name: &str,
        element: Option<&Element>,
    ) -> ElementContract {
        evaluator.reset_fuel();
        let (value_type, implementation) =
            (evaluator.force_type(self.value), Implementation::find(evaluator, self.value));
        let statics = evaluator.get_structure(value_type);
        let prop_types = statics.members.get(&atom!("propTypes")).map(|member| member.value);
        let default_props = find_default_props(evaluator, &statics);
        let mut contract = ElementContract::default();
        match self.resolve_props_type(evaluator, value_type, prop_types, element) {
            Some(props) => {
                let mut props = Props::new(evaluator, self.file, props, default_props.as_deref());
                contract.component = props.build_component(evaluator, &implementation, element);
                // `propTypes` lists a component's own props, but not the props that it forwards.
                if prop_types.is_some() && props.merged.unresolved == [UnresolvedReason::UntypedParameter] {
                    (contract.component.prop_completeness, contract.component.unresolved_types) =
                        (PropCompleteness::Documented, Vec::new());
                }
                for attribute in element.iter().flat_map(|element| &element.attributes) {
                    let member = props.merged.members.get(&Atom::from(attribute.name.as_str()));
                    contract.mismatches.extend(
                        member.into_iter().flat_map(|member| find_mismatches(evaluator, attribute, member.value)),
                    );
                }
            }
            None => contract.component.is_namespace = true,
        }
        if let Some(element) = element.filter(|_| self.file.is_installed()) {
            let options =
                element.attributes.iter().filter(|attribute| is_listed_option(attribute, &contract.component));
            contract.option_attributes = options.map(|attribute| attribute.name.clone()).collect();
        }
        if let Some(element) = element {
            contract.rendering = extract_rendering(evaluator, &implementation, element.has_style_attribute());
        }
        if let Some(default_props) = default_props {
            add_default_values(evaluator, &default_props, &mut contract.component);
        }
        contract.component.export_name = Some(name.to_owned());
        JsDoc::from_comment(implementation.comment).apply_to_component(&mut contract.component);
        if contract.component.description.is_none() && !self.member_comment.is_empty() {
            JsDoc::from_comment(self.member_comment).apply_to_component(&mut contract.component);
        }
        contract
    }

    /// `None` if `value_type` is not renderable. If the props type is unresolved, the result has the members of
    /// `conventional_props`, or else of `prop_types`, and stays open.
    fn resolve_props_type(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        value_type: Type,
        prop_types: Option<LazyType>,
        element: Option<&Element>,
    ) -> Option<Type> {
        if is_renderable(evaluator, value_type).is_false() {
            return None;
        }
        let props = get_props_type(evaluator, self.file, value_type, element)?;
        if props != Type::ANY && !matches!(evaluator.get_kind(props), TypeKind::Unresolved(_, None)) {
            return Some(props);
        }
        let declared_props = match (&self.conventional_props, prop_types) {
            (Some(symbol), _) => evaluator.instantiate_type(symbol, &[]),
            (None, Some(validators)) => evaluate_prop_types(evaluator, validators),
            (None, None) => return Some(props),
        };
        // The compiler accepts anything for `any`, so the declared props only document it.
        let mut structure = evaluator.merge_union_branches(declared_props, false);
        if props == Type::ANY {
            structure.members.values_mut().for_each(|member| *member = evaluator.make_uncertain(*member));
        }
        let declared_props =
            if props == Type::ANY { evaluator.create_structure_type(structure) } else { declared_props };
        let open_props = Structure::clone(&evaluator.get_structure(props));
        let open_props = evaluator.create_structure_type(open_props);
        Some(evaluator.create_intersection(&[declared_props, open_props]))
    }
}

fn is_listed_option(attribute: &Attribute, component: &Component) -> bool {
    let prop_type = component.find_prop(&attribute.name).and_then(|prop| prop.r#type.as_ref());
    let is_listed = |value: &serde_json::Value| {
        prop_type.iter().flat_map(|prop_type| &prop_type.literals).any(|literal| literal.value == *value)
    };
    // With a dynamic value, `literals` lacks the strings that are nested in it.
    !attribute.values.is_dynamic && attribute.values.literals.iter().all(is_listed)
}

/// The `defaultProps` of a component, or of the component that `memo` wraps. An optional member declares no default.
fn find_default_props<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    statics: &Structure<'a>,
) -> Option<std::rc::Rc<Structure<'a>>> {
    let inner = statics.members.get(&atom!("type")).filter(|_| statics.members.contains_key(&atom!("$$typeof")));
    let inner = inner.map(|member| evaluator.force_type(member.value)).map(|inner| evaluator.get_structure(inner));
    let member = *inner.as_deref().unwrap_or(statics).members.get(&atom!("defaultProps"))?;
    let is_assigned = matches!(evaluator.get_thunk(member.value), Thunk::Expr(..));
    let defaults = (is_assigned || !member.is_optional).then(|| evaluator.force_type(member.value))?;
    Some(evaluator.get_structure(defaults))
}

fn add_default_values<'a>(evaluator: &mut TypeEvaluator<'a>, default_props: &Structure<'a>, component: &mut Component) {
    for (name, default) in &default_props.members {
        if let Thunk::Expr(expr, scope, _) = *evaluator.get_thunk(default.value)
            && let Some(prop) = component.props.iter_mut().find(|prop| prop.name == **name)
        {
            prop.default = Some(format_default_value(evaluator, expr.0, scope)).filter(|code| code != "undefined");
        }
    }
}
