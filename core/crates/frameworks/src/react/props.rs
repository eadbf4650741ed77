//! Converts a props type to the model's props and union branches.

use std::rc::Rc;

use storybook_model::{
    Component, Origin, Prop, PropCompleteness, PropGroupKind, SortExt, UnionBranch, is_dom_attribute,
};
use storybook_syntax::jsdoc::JsDoc;
use storybook_syntax::paths;
use storybook_typescript::{Member, SourceFile, Structure, Type, TypeEvaluator, TypeKind};
use swc_atoms::Atom;

use super::groups::PropGroups;
use super::implementation::Implementation;
use super::library::{evaluate_jsx_type, is_react_file};
use crate::prop_type::{build_prop_type, list_referenced_types};
use crate::{Element, ValueTree};

/// The branches of a larger union are not described separately.
const MAX_BRANCHES: usize = 64;

/// The props of one component.
pub struct Props<'a> {
    /// The file that declares the component.
    file: &'a SourceFile,
    branches: Vec<Rc<Structure<'a>>>,
    /// The members of all branches.
    pub merged: Structure<'a>,
    is_open: bool,
}

/// Whether an index signature with `key` covers a name that an element can have and the checker can report.
fn covers_attribute_names(evaluator: &TypeEvaluator<'_>, key: Type) -> bool {
    match evaluator.get_kind(key) {
        TypeKind::Template(texts, _) => texts
            .iter()
            .flat_map(|text| text.chars())
            .all(|character| character.is_alphanumeric() || matches!(character, '_' | '$')),
        _ => key != Type::NUMBER && key != Type::SYMBOL,
    }
}

fn is_open(evaluator: &TypeEvaluator<'_>, structure: &Structure<'_>) -> bool {
    !structure.unresolved.is_empty()
        || structure.index_signatures.iter().any(|index| covers_attribute_names(evaluator, index.key))
}

impl<'a> Props<'a> {
    /// The members of `default_props` are optional, as `JSX.LibraryManagedAttributes` makes them.
    pub fn new(
        evaluator: &mut TypeEvaluator<'a>,
        file: &'a SourceFile,
        props: Type,
        default_props: Option<&Structure<'a>>,
    ) -> Self {
        let props = evaluator.substitute_parameter(props);
        let props = evaluator.reduce_union(props);
        let props = evaluator.map_union(props, &mut |evaluator, branch| match (branch, default_props) {
            (Type::NEVER | Type::UNKNOWN | Type::NON_PRIMITIVE, _) => Type::EMPTY_OBJECT,
            _ if evaluator.is_primitive(branch) => Type::NEVER,
            (_, Some(default_props)) => apply_default_props(evaluator, branch, default_props),
            (_, None) => branch,
        });
        let branches: Vec<_> =
            evaluator.list_union_members(props).iter().map(|branch| evaluator.get_structure(*branch)).collect();
        let has_unresolved_branch = branches.iter().any(|branch| !branch.unresolved.is_empty());
        let merged = match &branches[..] {
            [only] => Structure::clone(only),
            _ => evaluator.merge_union_branches(props, has_unresolved_branch),
        };
        let is_open = branches.is_empty()
            || is_open(evaluator, &merged)
            || branches.iter().any(|branch| is_open(evaluator, branch));
        Self { file, branches, merged, is_open }
    }

    /// Lists the destructured props that an open contract lacks, except DOM attributes with no default value.
    fn add_destructured_props(&mut self, evaluator: &mut TypeEvaluator<'a>, implementation: &Implementation<'a>) {
        for (&name, default) in implementation.destructured_props.iter().filter(|_| self.is_open) {
            if default.is_some() || !is_dom_attribute(name) {
                self.merged
                    .members
                    .entry(name.into())
                    .or_insert(Member::new(evaluator.store_type(Type::UNRESOLVED), true));
            }
        }
    }

    /// The component's own props come first, then those of its package, and then those of other packages.
    fn get_distance(&self, evaluator: &TypeEvaluator<'a>, member: &Member<'a>) -> u8 {
        let Some(file) = evaluator.get_owner(member).map(|owner| owner.scope.file()) else { return 0 };
        match file.is_installed() {
            false => 0,
            true if paths::parent(&file.path) == paths::parent(&self.file.path) => 1,
            true if is_react_file(file) => 3,
            true => 2,
        }
    }

    /// Builds a component that has only a contract. For an `element`, a prop is described only if the element needs it.
    pub fn build_component(
        &mut self,
        evaluator: &mut TypeEvaluator<'a>,
        implementation: &Implementation<'a>,
        element: Option<&Element>,
    ) -> Component {
        self.add_destructured_props(evaluator, implementation);
        let groups = PropGroups::from_props(evaluator, &self.merged);
        let is_passed = |name: &str| element.is_some_and(|element| element.find_attribute(name).is_some());
        let is_listed = |name: &Atom| match groups.get_kind(name) {
            _ if implementation.get_default(name).is_some() => true,
            Some(PropGroupKind::Dom) => is_passed(name) && !groups.has_approximate_attributes,
            Some(PropGroupKind::Style) => is_passed(name),
            None => !name.starts_with('['),
        };
        let mut listed: Vec<_> = self.merged.members.iter().filter(|(name, _)| is_listed(name)).collect();
        listed.retain(|(name, member)| {
            !matches!(name.as_str(), "ref" | "key") || is_documented_override(evaluator, member)
        });
        listed.stable_sort_by_cached_key(|(_, member)| self.get_distance(evaluator, member));

        let mut component = Component {
            element: groups.element.clone(),
            prop_completeness: if self.is_open { PropCompleteness::Open } else { PropCompleteness::Closed },
            unresolved_types: self
                .merged
                .unresolved
                .iter()
                .map(ToString::to_string)
                .filter(|name| !name.is_empty())
                .collect(),
            prop_groups: groups.to_model(&|name| implementation.get_default(name).is_some()),
            undocumented_props: self.list_implicit_props(evaluator, element),
            ..Component::default()
        };
        // The correction of an unknown attribute depends on the types of the other props.
        let has_unknown_attribute = |element: &Element| {
            element.attributes.iter().any(|attribute| {
                !attribute.name.contains('-')
                    && attribute.name != "key"
                    && !self.merged.members.contains_key(&Atom::from(attribute.name.as_str()))
            })
        };
        // So does the replacement of a deprecated one.
        let has_deprecated_attribute = listed
            .iter()
            .any(|(name, member)| is_passed(name) && evaluator.get_member_comment(member).contains("@deprecated"));
        let describes_all = element.is_none_or(has_unknown_attribute) || has_deprecated_attribute;
        let describes_variants = element.is_some_and(Element::has_style_attribute);
        let (mut referenced_types, mut described_names) = (Vec::new(), Vec::new());
        for (name, member) in listed {
            let is_required_somewhere =
                self.branches.iter().any(|branch| branch.members.get(name).is_some_and(|member| !member.is_optional));
            let is_variant = describes_variants && crate::VARIANT_PROPS.contains(&name.as_str());
            if !(describes_all || is_required_somewhere || is_variant || is_passed(name)) {
                component.props.push(Prop { required: Some(false), ..Prop::new(name.as_str(), Origin::Source) });
                continue;
            }
            evaluator.ensure_minimum_fuel();
            described_names.push(name);
            if matches!(evaluator.force_type(member.value), Type::UNDEFINED | Type::NEVER) {
                // Only a value that is not known can have such a type.
                let attribute = element.and_then(|element| element.find_attribute(name));
                component
                    .undocumented_props
                    .extend(attribute.filter(|attribute| attribute.values.is_dynamic).map(|_| name.to_string()));
                continue;
            }
            let mut prop = build_prop(evaluator, name, member, element);
            let variant_default = member.default.map(|code| code.replace('\'', "\""));
            prop.default = implementation
                .get_default(name)
                .map(str::to_owned)
                .or(variant_default)
                .filter(|code| code != "undefined");
            if groups.get_kind(name) != Some(PropGroupKind::Dom) {
                JsDoc::from_comment(evaluator.get_member_comment(member)).apply_to_prop(&mut prop);
            }
            if element.is_none() {
                referenced_types.extend(list_referenced_types(evaluator, &prop, member.value));
            }
            component.props.push(prop);
        }
        let branches = self.extract_branches(evaluator, &described_names, element);
        Component { types: evaluator.format_declarations(referenced_types), branches, ..component }
    }

    /// The attributes of `element` that every component accepts, such as one that the application adds to `Attributes`.
    fn list_implicit_props(&self, evaluator: &mut TypeEvaluator<'a>, element: Option<&Element>) -> Vec<String> {
        let Some(element) = element else { return Vec::new() };
        let intrinsic = evaluate_jsx_type(evaluator, self.file, "IntrinsicAttributes").unwrap_or(Type::EMPTY_OBJECT);
        let intrinsic = evaluator.get_structure(intrinsic);
        let names = element.attributes.iter().map(|attribute| &attribute.name);
        names
            .filter(|name| *name == "ref" || intrinsic.members.contains_key(&Atom::from(name.as_str())))
            .cloned()
            .collect()
    }

    /// If the props are a union, returns each distinct branch with those of `names` that differ between branches.
    fn extract_branches(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        names: &[&Atom],
        element: Option<&Element>,
    ) -> Vec<UnionBranch> {
        if !(2..=MAX_BRANCHES).contains(&self.branches.len()) {
            return Vec::new();
        }
        let create_branch =
            |branch: &Rc<Structure<'a>>| UnionBranch { is_open: is_open(evaluator, branch), ..UnionBranch::default() };
        let mut branches: Vec<_> = self.branches.iter().map(create_branch).collect();
        for &name in names {
            let members: Vec<_> = self.branches.iter().map(|branch| branch.members.get(name)).collect();
            let get_identity = |member: &Option<&Member<'a>>| member.map(|member| (member.value, member.is_optional));
            if members.iter().all(|member| get_identity(member) == get_identity(&members[0])) {
                continue;
            }
            // The inner `None` is a forbidden prop.
            let describe = |member: &Option<&Member<'a>>| {
                member.map(|member| {
                    let is_forbidden = matches!(evaluator.force_type(member.value), Type::UNDEFINED | Type::NEVER);
                    (!is_forbidden).then(|| build_prop(evaluator, name, member, element))
                })
            };
            let props: Vec<Option<Option<Prop>>> = members.iter().map(describe).collect();
            if props.iter().all(|prop| *prop == props[0]) {
                continue;
            }
            for (branch, prop) in branches.iter_mut().zip(props) {
                match prop {
                    Some(Some(prop)) => branch.props.push(prop),
                    Some(None) => branch.forbidden.push(name.to_string()),
                    None => {}
                }
            }
        }
        let mut distinct = Vec::new();
        branches.into_iter().for_each(|branch| distinct.extend((!distinct.contains(&branch)).then_some(branch)));
        if distinct.len() > 1 { distinct } else { Vec::new() }
    }
}

/// Whether the design system itself declares and documents `ref` or `key`.
fn is_documented_override<'a>(evaluator: &TypeEvaluator<'a>, member: &Member<'a>) -> bool {
    !evaluator.is_framework_member(member) && !evaluator.get_member_comment(member).is_empty()
}

fn apply_default_props<'a>(evaluator: &mut TypeEvaluator<'a>, branch: Type, default_props: &Structure<'a>) -> Type {
    let mut structure = Structure::clone(&evaluator.get_structure(branch));
    for (name, member) in &mut structure.members {
        member.is_optional |= default_props.members.contains_key(name) || !default_props.unresolved.is_empty();
    }
    // The compiler also accepts a key that only `defaultProps` has.
    for (name, default) in &default_props.members {
        structure.members.entry(name.clone()).or_insert(Member { is_optional: true, ..*default });
    }
    evaluator.create_structure_type(structure)
}

fn build_prop<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    name: &str,
    member: &Member<'a>,
    element: Option<&Element>,
) -> Prop {
    let value = element.and_then(|element| element.find_attribute(name)?.value_tree.as_ref());
    let may_be_primitive = matches!(value, Some(ValueTree::Literal { .. } | ValueTree::Alternatives(_)));
    Prop {
        r#type: build_prop_type(evaluator, member.value, may_be_primitive),
        required: Some(!member.is_optional),
        ..Prop::new(name, Origin::Source)
    }
}
