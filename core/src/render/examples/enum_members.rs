//! Docgen gives the values of an enum, which code cannot write. This module takes the members from the stories.

use std::sync::Arc;

use storybook_model::{Literal, Origin, PropType, StoryGroup, is_component_name};

use super::story_source::StorySource;

/// For each arg that a story writes as `Enum.Member`, its name and that member.
fn collect_members(group: &StoryGroup) -> Vec<(&str, Literal)> {
    let mut members = Vec::new();
    for story in group.list_example_stories() {
        let Some(source) = story.source.as_deref().and_then(StorySource::parse) else { continue };
        for (name, value) in story.args.iter().filter(|(_, value)| value.is_string() || value.is_number()) {
            let expression = source.get_arg_source(name).filter(|code| code.contains('.') && is_component_name(code));
            let member =
                expression.map(|code| (name.as_str(), Literal { value: value.clone(), expression: Some(code) }));
            members.extend(member.filter(|member| !members.contains(member)));
        }
    }
    members
}

/// `members` are the literals that stories write as members of the enum `enum_name`.
fn add_members(prop_type: &mut PropType, enum_name: &str, members: Vec<&Literal>) {
    for &member in &members {
        match prop_type.literals.iter_mut().find(|literal| literal.value == member.value) {
            Some(literal) => literal.expression.clone_from(&member.expression),
            None if prop_type.closed => {}
            None => prop_type.literals.push(member.clone()),
        }
    }
    let expressions: Vec<&str> =
        prop_type.literals.iter().filter_map(|literal| literal.expression.as_deref()).collect();
    prop_type.text = match prop_type.closed && expressions.len() == prop_type.literals.len() {
        true => expressions.join(" | "),
        false if prop_type.closed && !prop_type.text.contains(enum_name) => {
            format!("{enum_name}, such as {}, with the values {}", expressions.join(", "), prop_type.text)
        }
        false => format!("{enum_name}, such as {}", expressions.join(", ")),
    };
}

/// Returns `group` with the enum members that its stories pass, for each prop that has no type from source.
pub fn add_enum_members(group: Arc<StoryGroup>) -> Arc<StoryGroup> {
    let needs_members = |prop_type: &PropType| prop_type.origin != Origin::Source;
    let has_candidates = group.component.props.iter().any(|prop| prop.r#type.as_ref().is_some_and(needs_members));
    let members = if has_candidates { collect_members(&group) } else { Vec::new() };
    if members.is_empty() {
        return group;
    }
    let mut updated = StoryGroup::clone(&group);
    for prop in &mut updated.component.props {
        let own_members: Vec<_> =
            members.iter().filter(|(name, _)| *name == prop.name).map(|(_, member)| member).collect();
        let first_expression = own_members.first().and_then(|member| member.expression.as_deref());
        let Some((enum_name, _)) = first_expression.and_then(|expression| expression.rsplit_once('.')) else {
            continue;
        };
        // With any other type, the expression is a member of a constant, and a plain value is valid too.
        let is_constant = enum_name.contains('_') || !enum_name.contains(char::is_lowercase);
        let is_enum =
            |prop_type: &&mut PropType| (prop_type.closed && !is_constant) || prop_type.text.contains(enum_name);
        if let Some(prop_type) = prop.r#type.as_mut().filter(|prop_type| needs_members(prop_type)).filter(is_enum) {
            add_members(prop_type, enum_name, own_members);
        }
    }
    Arc::new(updated)
}
