//! Decides how an example declares each variable that its template refers to.

use storybook_model::FileScope;
use storybook_syntax::{Edit, Template, TemplateDialect, apply_unsorted_edits};

use super::binding::{Binding, BindingKind};
use super::identifiers::{Identifier, collect_references, scan_attribute, scan_code};
use crate::render::examples::attributes::Attributes;
use crate::render::examples::is_global_name;

pub enum Variable {
    /// The story's file imports or declares it.
    Scoped,
    /// Has the code of its initial value, which is empty if that is not known.
    State(String),
    /// The caller of the example passes it.
    Input,
}

pub type Variables = indexmap::IndexMap<String, Variable>;

pub struct VariableResolver<'a> {
    pub dialect: TemplateDialect,
    pub attributes: &'a Attributes,
    pub scope: &'a FileScope,
}

fn is_assigned(text: &str, reference: &Identifier<'_>) -> bool {
    let after = text[reference.range.end..].trim_start();
    let is_operator = |operator: &&str| after.starts_with(operator);
    ["=", "+=", "-=", "++", "--"].iter().any(is_operator) && !after.starts_with("==")
}

impl VariableResolver<'_> {
    fn is_scoped(&self, name: &str) -> bool {
        self.scope.imports.iter().any(|import| import.local == name && import.source.is_some())
            || self.scope.helpers.iter().any(|helper| helper.names.iter().any(|other| other == name))
    }

    /// The value of the arg `name`, unless it refers to something that the example does not have.
    fn find_arg_value(&self, name: &str) -> Option<String> {
        let code =
            if name == "args" { self.attributes.format_object() } else { self.attributes.get_expression(name)? };
        let is_available =
            |reference: &Identifier<'_>| is_global_name(reference.name) || self.is_scoped(reference.name);
        let is_standalone = !code.contains("/* … */") && scan_code(&code, 0..code.len()).iter().all(is_available);
        is_standalone.then_some(code)
    }

    /// The variables that `template` assigns to, or binds in both directions.
    fn list_written_names<'t>(&self, template: &Template<'t>) -> Vec<&'t str> {
        let mut names = Vec::new();
        for attribute in template.nodes.iter().flat_map(|node| &node.attributes) {
            let is_two_way = Binding::from_attribute(attribute, self.dialect).kind == BindingKind::TwoWay;
            let references = scan_attribute(template.text, attribute, self.dialect);
            let is_member_access =
                |reference: &Identifier<'_>| template.text[reference.range.end..].starts_with(['.', '[']);
            let is_written = |reference: &&Identifier<'_>| {
                (is_two_way && !is_member_access(reference)) || is_assigned(template.text, reference)
            };
            names.extend(references.iter().filter(is_written).map(|reference| reference.name));
        }
        names
    }

    fn resolve_variable(&self, name: &str, written_names: &[&str]) -> Variable {
        match self.find_arg_value(name) {
            // An Angular template sees the args, and not the variables of the story's file.
            Some(code) if self.dialect == TemplateDialect::Angular || !self.is_scoped(name) => Variable::State(code),
            _ if self.is_scoped(name) => Variable::Scoped,
            _ if written_names.contains(&name) => Variable::State(String::new()),
            _ => Variable::Input,
        }
    }

    /// Removes each event listener that calls code of the story.
    pub fn remove_story_listeners(&self, text: &str) -> String {
        let (template, mut edits) = (Template::parse(text, self.dialect), Vec::new());
        let (mut references, written_names) =
            (collect_references(&template, self.dialect), self.list_written_names(&template));
        references.retain(|reference| matches!(self.resolve_variable(reference.name, &written_names), Variable::Input));
        for attribute in template.nodes.iter().flat_map(|node| &node.attributes) {
            let is_listener = Binding::from_attribute(attribute, self.dialect).kind == BindingKind::Event;
            if is_listener && references.iter().any(|reference| attribute.range.contains(&reference.range.start)) {
                edits.push(Edit::remove_range(text, attribute.range.clone()));
            }
        }
        apply_unsorted_edits(text, edits)
    }

    /// `None` if `template` calls a function, or uses a class or a constant, that only the story's file has.
    pub fn resolve_variables(&self, template: &Template<'_>) -> Option<Variables> {
        let (mut variables, written_names) = (Variables::new(), self.list_written_names(template));
        for Identifier { name, range, .. } in collect_references(template, self.dialect) {
            let variable = self.resolve_variable(name, &written_names);
            let is_data =
                name != "args" && !name.starts_with(char::is_uppercase) && !template.text[range.end..].starts_with('(');
            (is_data || !matches!(variable, Variable::Input)).then_some(())?;
            variables.insert(name.to_owned(), variable);
        }
        Some(variables)
    }
}
