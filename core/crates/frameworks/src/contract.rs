//! Builds the props, events and slots of a component of any framework other than React.

use storybook_model::{
    Component, Framework, Origin, Prop, PropCompleteness, PropGroup, PropGroupKind, PropKind, PropType,
};
use storybook_syntax::jsdoc::JsDoc;
use storybook_syntax::{Template, TemplateDialect, collapse_whitespace};
use storybook_typescript::{LazyType, Member, Structure, Type, TypeEvaluator};

use crate::Attribute;
use crate::prop_type::{build_prop_type, list_referenced_types};

/// The files that declare the attributes of DOM elements.
const DOM_DECLARATION_PATHS: [&str; 2] = ["/svelte/elements.d.ts", "/@vue/runtime-dom/"];
/// Well-known types of the frameworks, whose declarations a response omits.
const FRAMEWORK_TYPES: [&str; 6] = ["Component", "Observable", "Ref", "Snippet", "TemplateRef", "VNode"];

pub struct ContractBuilder<'a, 'e> {
    pub evaluator: &'e mut TypeEvaluator<'a>,
    pub component: Component,
    /// The normalized names of the props to which an element passes a literal. Their types are evaluated in full.
    literal_names: Vec<String>,
    referenced_types: Vec<storybook_typescript::TypeReference<'a>>,
}

impl<'a, 'e> ContractBuilder<'a, 'e> {
    /// `attributes` are those of the elements that are being checked.
    pub fn new(evaluator: &'e mut TypeEvaluator<'a>, framework: Framework, attributes: &[Attribute]) -> Self {
        let literal_attributes = attributes.iter().filter(|attribute| !attribute.values.literals.is_empty());
        let literal_names =
            literal_attributes.map(|attribute| storybook_model::normalize_name(&attribute.name)).collect();
        let component = Component {
            framework: Some(framework),
            prop_completeness: PropCompleteness::Closed,
            ..Component::default()
        };
        Self { evaluator, component, literal_names, referenced_types: Vec::new() }
    }

    fn receives_literal(&self, name: &str) -> bool {
        !self.literal_names.is_empty() && self.literal_names.contains(&storybook_model::normalize_name(name))
    }

    pub fn finish(mut self) -> Component {
        self.referenced_types.retain(|(name, _)| !FRAMEWORK_TYPES.contains(&name.as_str()));
        Component { types: self.evaluator.format_declarations(self.referenced_types), ..self.component }
    }

    /// Records that the members of `base_name`, which may be empty, are missing.
    pub fn open_contract(&mut self, base_name: &str) {
        self.component.prop_completeness = PropCompleteness::Open;
        if !base_name.is_empty() && !self.component.unresolved_types.iter().any(|name| name == base_name) {
            self.component.unresolved_types.push(collapse_whitespace(base_name));
        }
    }

    pub fn find_member(&mut self, name: &str, kind: Option<PropKind>) -> Option<&mut Prop> {
        self.component.props.iter_mut().find(|prop| prop.name == name && prop.kind == kind)
    }

    /// Adds a member, or returns the one that was added before under the same `name` and `kind`.
    pub fn add_member(&mut self, name: &str, kind: Option<PropKind>, comment: &str) -> &mut Prop {
        let props = &mut self.component.props;
        let index = props.iter().position(|prop| prop.name == name && prop.kind == kind).unwrap_or_else(|| {
            let mut prop = Prop { kind, required: kind.is_none().then_some(false), ..Prop::new(name, Origin::Source) };
            JsDoc::from_comment(comment).apply_to_prop(&mut prop);
            props.push(prop);
            props.len() - 1
        });
        &mut props[index]
    }

    /// Adds a prop whose type is `value`. An earlier prop of the same name keeps its type.
    pub fn add_prop(&mut self, name: &str, value: Option<LazyType>, comment: &str) -> &mut Prop {
        if let Some(value) = value.filter(|_| self.find_member(name, None).is_none()) {
            self.evaluator.ensure_minimum_fuel();
            let checks_object_types = self.receives_literal(name);
            let prop_type = build_prop_type(self.evaluator, value, checks_object_types);
            let prop = Prop { r#type: prop_type.clone(), ..Prop::new(name, Origin::Source) };
            self.referenced_types.extend(list_referenced_types(self.evaluator, &prop, value));
            self.add_member(name, None, comment).r#type = prop_type;
        }
        self.add_member(name, None, comment)
    }

    /// Adds an event or a slot. `payload` is only displayed.
    pub fn add_output(&mut self, name: &str, kind: PropKind, payload: Option<LazyType>, comment: &str) {
        self.evaluator.ensure_minimum_fuel();
        let text = payload.map(|payload| self.evaluator.format_lazy_type(payload));
        self.add_output_text(name, kind, text, comment);
    }

    pub fn add_output_text(&mut self, name: &str, kind: PropKind, text: Option<String>, comment: &str) {
        let prop = self.add_member(name, Some(kind), comment);
        let prop_type = text.map(|text| PropType { text, origin: Origin::Source, ..PropType::default() });
        prop.r#type = prop.r#type.take().or(prop_type.filter(|prop_type| !prop_type.text.is_empty()));
    }

    /// The members of all branches of `r#type`. One that only some branches have is optional.
    pub fn merge_branches(&mut self, r#type: Type) -> Structure<'a> {
        let r#type = self.evaluator.substitute_parameter(r#type);
        let r#type = self.evaluator.reduce_union(r#type);
        let branches = self.evaluator.list_union_members(r#type);
        let structures: Vec<_> = branches.iter().map(|branch| self.evaluator.get_structure(*branch)).collect();
        match &structures[..] {
            [only] => Structure::clone(only),
            _ => self
                .evaluator
                .merge_union_branches(r#type, structures.iter().any(|branch| !branch.unresolved.is_empty())),
        }
    }

    pub fn is_declared_in(&self, member: &Member<'a>, path: &str) -> bool {
        self.evaluator.get_owner(member).is_some_and(|owner| owner.scope.file().path.contains(path))
    }

    /// Adds each member of `props` as a prop, and groups the attributes that it inherits from a DOM element.
    pub fn add_props(&mut self, props: &Structure<'a>) {
        let mut attribute_names = Vec::new();
        for (name, member) in props.members.iter().filter(|(name, _)| !name.starts_with('[')) {
            if DOM_DECLARATION_PATHS.iter().any(|path| self.is_declared_in(member, path)) && member.is_optional {
                attribute_names.push(name.to_string());
                if !self.receives_literal(name) {
                    continue;
                }
            }
            self.evaluator.ensure_minimum_fuel();
            if !matches!(self.evaluator.force_type(member.value), Type::NEVER | Type::UNDEFINED) {
                let comment = self.evaluator.get_member_comment(member);
                self.add_prop(name, Some(member.value), comment).required =
                    Some(!member.is_optional && !member.is_uncertain);
            }
        }
        if !attribute_names.is_empty() {
            self.component.element = Some(String::new());
            let group =
                PropGroup { name: "HTMLAttributes".into(), kind: PropGroupKind::Dom, prop_names: attribute_names };
            self.component.prop_groups.push(group);
        }
        props.unresolved.iter().for_each(|reason| self.open_contract(&reason.to_string()));
        if props
            .index_signatures
            .iter()
            .any(|index| index.key == Type::STRING && self.evaluator.force_type(index.value) != Type::NEVER)
        {
            self.open_contract("");
        }
    }

    /// Adds each member of `r#type` as an event or a slot.
    pub fn add_outputs(&mut self, r#type: Type, kind: PropKind) {
        for (name, member) in self.merge_branches(r#type).members.iter().filter(|(name, _)| !name.starts_with('[')) {
            self.add_output(name, kind, Some(member.value), self.evaluator.get_member_comment(member));
        }
    }

    /// Adds the slot of each `<slot>` element in `template`, and the CSS parts of a custom element's template.
    pub fn add_template_slots(&mut self, template: &Template<'_>, dialect: TemplateDialect) {
        let is_static = |name: &&str| !name.contains(['{', '}']);
        for node in &template.nodes {
            let has_bound_name = [":name", "v-bind:name"].iter().any(|name| node.get_attribute(name).is_some());
            let name = Some(node.get_attribute("name").unwrap_or("default")).filter(is_static);
            if let Some(name) = name.filter(|_| node.name == "slot" && !has_bound_name) {
                self.add_member(name, Some(PropKind::Slot), "");
            }
            let parts = node.get_attribute("part").filter(is_static).filter(|_| dialect == TemplateDialect::Lit);
            for part in parts.into_iter().flat_map(str::split_whitespace) {
                self.add_member(part, Some(PropKind::CssPart), "");
            }
        }
    }
}
