use serde_json::Value as Json;
use storybook_frameworks::{Attribute, MemberAccess, ValueMismatch, ValueTree};
use storybook_model::{
    Component, Literal, Origin, Primitive, Prop, PropCompleteness, PropType, find_nearest_name, format_truncated_list,
    format_unquoted, get_root_identifier, is_component_name,
};

use super::RuleDefinition;
use crate::props::PropContext;
use crate::{Diagnostic, Fix, Preset, Rule, Severity};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Error,
    summary: "A value that the prop's type does not allow.",
    documentation: r#"Follows conditionals and constants, and checks the values in object and array literals. It also reports a member that an
imported enum does not have. It is a warning where only the options of a story's control are known. A value that is
computed at run time counts as unchecked if the prop has a list of values.

```tsx
<Button variant="primry" /> // Use "primary"
```"#,
};

const MAX_LISTED_VALUES: usize = 20;
const MAX_FIXES: usize = 6;
const MAX_TYPE_CHARS: usize = 200;
const OBJECT_PROTOTYPE_MEMBERS: [&str; 7] =
    ["constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString", "toString", "valueOf"];

struct AllowedValue<'a> {
    value: &'a Json,
    /// The value as code, such as `"sm"` or `Size.Small`.
    expression: String,
}

fn list_allowed_values(literals: &[Literal]) -> Vec<AllowedValue<'_>> {
    literals.iter().map(|literal| AllowedValue { value: &literal.value, expression: literal.to_code() }).collect()
}

/// The prop's type, if it comes from code and has literals, and every other primitive value that it allows is known.
fn get_exact_type(prop: &Prop) -> Option<&PropType> {
    prop.r#type.as_ref().filter(|prop_type| {
        let has_known_primitives = prop_type.primitives.is_some() && !prop_type.literals.is_empty();
        prop_type.origin.is_from_code() && (prop_type.closed || prop_type.exhaustive || has_known_primitives)
    })
}

/// The primitive types that `prop` allows in addition to its literals.
fn get_primitives(prop: &Prop) -> &[Primitive] {
    prop.r#type.as_ref().and_then(|prop_type| prop_type.primitives.as_deref()).unwrap_or_default()
}

fn has_primitive_type(value: &Json, primitives: &[Primitive]) -> bool {
    Primitive::from_value(value).is_some_and(|primitive| primitives.contains(&primitive))
}

fn shorten_type(type_text: &str) -> String {
    let prefix = &type_text[..type_text.floor_char_boundary(MAX_TYPE_CHARS)];
    format!("{prefix}{}", if prefix.len() < type_text.len() { "…" } else { "" })
}

/// The prop has a list of values, and `attribute` may have one that is not known.
pub fn is_unverifiable(attribute: &Attribute, prop: &Prop) -> bool {
    let is_listed_member = |member: &String| {
        get_exact_type(prop).is_some_and(|prop_type| {
            prop_type.literals.iter().any(|literal| literal.expression.as_ref() == Some(member))
        })
    };
    attribute.values.is_dynamic
        && !attribute.values.members.iter().any(is_listed_member)
        && !prop.get_suggested_values().is_empty()
}

/// `attribute` has a literal, and the type of `prop` is not resolved far enough to allow or to reject it.
pub fn is_undecided(context: &PropContext<'_>, attribute: &Attribute, prop: &Prop) -> bool {
    let is_decided = |value: &Json| {
        prop.r#type.as_ref().is_some_and(|prop_type| {
            prop_type.closed
                || prop_type.primitives.is_some()
                || prop_type.literals.iter().any(|literal| literal.value == *value)
        })
    };
    context.mismatches.is_some() && prop.origin == Origin::Source && !attribute.values.literals.iter().all(is_decided)
}

/// Whether the value of `attribute` is not known to be invalid for `prop`.
pub fn is_assignable(context: &PropContext<'_>, attribute: &Attribute, prop: &Prop, component: &Component) -> bool {
    let takes_function = prop.r#type.as_ref().is_some_and(|prop_type| prop_type.text.starts_with('('));
    (!takes_function || attribute.values.literals.is_empty())
        && check_primitive_type(&context.element.tag, attribute, prop).is_none()
        && check_attribute(context, attribute, prop, component).is_none()
}

pub fn check_attribute(
    context: &PropContext<'_>,
    attribute: &Attribute,
    prop: &Prop,
    component: &Component,
) -> Option<Diagnostic> {
    let tag = &context.element.tag;
    let has_unresolved_source = || {
        component.prop_completeness == PropCompleteness::Open
            && component.props.iter().any(|prop| prop.origin == Origin::Source)
    };
    let diagnostic = match get_exact_type(prop) {
        Some(exact) if exact.is_boolean() && attribute.values.literals.iter().any(Json::is_string) => {
            build_boolean_diagnostic(context, attribute, prop)
        }
        Some(exact) => check_allowed_values(context, attribute, prop, &list_allowed_values(&exact.literals))?,
        None if prop.origin == Origin::Source => check_primitive_type(tag, attribute, prop)?,
        // An unresolved type may allow more values than a story's control lists.
        None if prop.has_mapping || has_unbounded_type(prop) || has_unresolved_source() => return None,
        None => {
            let allowed = prop
                .get_suggested_values()
                .into_iter()
                .map(|value| AllowedValue { value, expression: value.to_string() });
            check_allowed_values(context, attribute, prop, &allowed.collect::<Vec<_>>())?.downgrade_if_uncertain(false)
        }
    };
    Some(diagnostic.with_prop(&attribute.name))
}

fn has_single_value(attribute: &Attribute) -> bool {
    attribute.values.literals.len() == 1 && !attribute.values.is_dynamic
}

fn build_boolean_diagnostic(context: &PropContext<'_>, attribute: &Attribute, prop: &Prop) -> Diagnostic {
    let tag = &context.element.tag;
    let is_false =
        attribute.values.literals.iter().find(|value| value.is_string()).is_some_and(|value| value == "false");
    let replacement = context.format_attribute(&prop.name, if is_false { "false" } else { "true" });
    Diagnostic::new(
        Rule::InvalidValue,
        attribute.range.clone(),
        format!("\"{}\" of {tag} is a boolean, not a string", prop.name),
    )
    .with_suggestion(Some(format!("Use {replacement}")))
    .with_fixes(has_single_value(attribute).then(|| Fix::suggest(attribute.range.clone(), replacement)))
}

fn find_invalid_literal<'a>(attribute: &'a Attribute, prop: &Prop, allowed: &[AllowedValue<'_>]) -> Option<&'a Json> {
    let is_valid = |actual: &Json| match get_exact_type(prop) {
        Some(_) if has_primitive_type(actual, get_primitives(prop)) => true,
        Some(exact) => allowed.iter().any(|allowed| {
            // TypeScript does not accept a string literal for a member of a string enum.
            let needs_member =
                exact.origin == Origin::Source && actual.is_string() && !allowed.expression.starts_with('"');
            allowed.value == actual && !needs_member
        }),
        None => {
            !actual.is_string()
                || allowed.iter().any(|allowed| format_unquoted(allowed.value) == format_unquoted(actual))
        }
    };
    attribute.values.literals.iter().find(|actual| !allowed.is_empty() && !is_valid(actual))
}

/// A member of an enum that `allowed` uses, which is not itself allowed.
fn find_invalid_member<'a>(attribute: &'a Attribute, allowed: &[AllowedValue<'_>]) -> Option<&'a String> {
    attribute.values.members.iter().find(|member| {
        allowed.iter().any(|allowed| get_root_identifier(&allowed.expression) == get_root_identifier(member))
            && allowed.iter().all(|allowed| allowed.expression != **member)
    })
}

/// The allowed value that is nearest to `actual`, where `to_text` formats an allowed value as `actual` is formatted.
fn find_nearest_value<'a>(
    actual: &str,
    allowed: &'a [AllowedValue<'a>],
    to_text: fn(&AllowedValue<'_>) -> String,
) -> Option<&'a AllowedValue<'a>> {
    let texts: Vec<String> = allowed.iter().map(to_text).collect();
    let nearest_text = find_nearest_name(actual, texts.iter().map(String::as_str))?;
    allowed.get(texts.iter().position(|text| text == nearest_text)?)
}

fn find_nearest_literal<'a>(actual: &Json, allowed: &'a [AllowedValue<'a>]) -> Option<&'a AllowedValue<'a>> {
    find_nearest_value(&format_unquoted(actual), allowed, |allowed| format_unquoted(allowed.value))
}

fn format_allowed_values(allowed: &[AllowedValue<'_>]) -> String {
    let mut texts: Vec<String> =
        allowed.iter().take(MAX_LISTED_VALUES).map(|allowed| allowed.expression.clone()).collect();
    texts
        .extend((allowed.len() > MAX_LISTED_VALUES).then(|| format!("and {} more", allowed.len() - MAX_LISTED_VALUES)));
    texts.join(", ")
}

/// Describes an object or array literal for a prop whose type has only literals.
fn describe_invalid_structure(attribute: &Attribute, prop: &Prop) -> Option<&'static str> {
    prop.get_closed_type().filter(|prop_type| prop_type.origin == Origin::Source)?;
    match attribute.value_tree.as_ref()? {
        ValueTree::Object { has_spread: false, .. } => Some("An object"),
        ValueTree::Array { .. } => Some("An array"),
        _ => None,
    }
}

fn check_allowed_values(
    context: &PropContext<'_>,
    attribute: &Attribute,
    prop: &Prop,
    allowed: &[AllowedValue<'_>],
) -> Option<Diagnostic> {
    let primitives = get_primitives(prop);
    let (actual, nearest) = if let Some(literal) = find_invalid_literal(attribute, prop, allowed) {
        (literal.to_string(), find_nearest_literal(literal, allowed))
    } else if let Some(member) = find_invalid_member(attribute, allowed).filter(|_| primitives.is_empty()) {
        (member.clone(), find_nearest_value(member, allowed, |allowed| allowed.expression.clone()))
    } else {
        (describe_invalid_structure(attribute, prop)?.to_owned(), None)
    };
    let verb = if get_exact_type(prop).is_some() { "It takes" } else { "Its stories offer" };
    let other_values: String = primitives.iter().map(|primitive| format!(", or a {}", primitive.as_str())).collect();
    let message = format!(
        "{actual} is not a value of \"{}\" on {}. {verb} {}{other_values}",
        prop.name,
        context.element.tag,
        format_allowed_values(allowed)
    );
    let choices = nearest.map_or(allowed, std::slice::from_ref);
    let replace_attribute =
        |expression: &str| Fix::suggest(attribute.range.clone(), context.format_attribute(&prop.name, expression));
    let suggested_choices = choices.iter().filter(|_| has_single_value(attribute) && choices.len() <= MAX_FIXES);
    let diagnostic = Diagnostic::new(Rule::InvalidValue, attribute.range.clone(), message)
        .with_suggestion(nearest.map(|nearest| format!("Use {}", nearest.expression)))
        .with_fixes(
            suggested_choices.filter_map(|choice| context.build_value_fix(&choice.expression, replace_attribute)),
        );
    Some(diagnostic)
}

/// Reports a literal of the wrong primitive type, for a prop whose type has no literals.
fn check_primitive_type(tag: &str, attribute: &Attribute, prop: &Prop) -> Option<Diagnostic> {
    let prop_type = prop.r#type.as_ref().filter(|prop_type| prop_type.literals.is_empty())?;
    let is_primitive_name = |primitive: &Primitive| primitive.as_str() == prop_type.text;
    // Docgen and a memory file have only the text of a type.
    let named_primitive = [Primitive::String, Primitive::Number].into_iter().find(is_primitive_name);
    let primitives = prop_type.primitives.as_deref().or(named_primitive.as_ref().map(std::slice::from_ref))?;
    let actual = attribute.values.literals.iter().find(|value| !has_primitive_type(value, primitives))?;
    let article = if named_primitive.is_some() { "a " } else { "" };
    let expected = shorten_type(&prop_type.text);
    let message = format!("{actual} is not a value of \"{}\" on {tag}. It takes {article}{expected}", prop.name);
    Some(Diagnostic::new(Rule::InvalidValue, attribute.range.clone(), message))
}

/// Reports `value`, which is inside an object or array literal.
pub fn build_nested_diagnostic(
    context: &PropContext<'_>,
    mismatch: &ValueMismatch,
    value: &Json,
    allowed_literals: &[Literal],
    type_text: &str,
) -> Diagnostic {
    let allowed = list_allowed_values(allowed_literals);
    let expected = if allowed.is_empty() { shorten_type(type_text) } else { format_allowed_values(&allowed) };
    let message =
        format!("{value} is not a value of \"{}\" on {}. It takes {expected}", mismatch.path, context.element.tag);
    let nearest = find_nearest_literal(value, &allowed);
    let choices = nearest.map_or(&allowed[..], std::slice::from_ref);
    let replace_value = |expression: &str| Fix::suggest(mismatch.range.clone(), expression.to_owned());
    let suggested_choices = choices.iter().filter(|_| choices.len() <= MAX_FIXES);
    Diagnostic::new(Rule::InvalidValue, mismatch.range.clone(), message)
        .with_prop(&mismatch.attribute_name)
        .with_suggestion(nearest.map(|nearest| format!("Use {}", nearest.expression)))
        .with_fixes(suggested_choices.filter_map(|choice| context.build_value_fix(&choice.expression, replace_value)))
}

/// Checks that `access` reads one of the `members` of the enum `enum_name`.
pub fn check_enum_member(access: &MemberAccess, enum_name: &str, members: &[String]) -> Option<Diagnostic> {
    let list_members = || members.iter().map(String::as_str);
    if list_members().chain(OBJECT_PROTOTYPE_MEMBERS).any(|member| member == access.member) {
        return None;
    }
    let listed_members = format_truncated_list(list_members(), MAX_LISTED_VALUES);
    let message = format!("{enum_name} has no member {}. It has {listed_members}", access.member);
    let nearest_member = find_nearest_name(&access.member, list_members());
    let diagnostic = Diagnostic::new(Rule::InvalidValue, access.range.clone(), message);
    Some(diagnostic.with_suggestion(nearest_member.map(|member| format!("Use {enum_name}.{member}"))))
}

/// True for a type such as `string`, which allows values that a control omits. False for an unresolved alias.
fn has_unbounded_type(prop: &Prop) -> bool {
    let Some(prop_type) = &prop.r#type else { return false };
    let text = prop_type.text.trim_end_matches(" | undefined");
    let is_alias = is_component_name(text) && !text.contains("Node") && text != "ElementType";
    (prop_type.origin.is_from_code() && !is_alias) || (prop.options.is_empty() && !prop_type.closed)
}

#[cfg(test)]
mod tests {
    use crate::Rule::InvalidValue;
    use crate::testing::{ELEMENTS, TSX};

    #[test]
    fn passes() {
        ELEMENTS.assert_clean(&[
            "<Button variant={look} loading={undefined} />",
            r#"<Button variant={"loud" as any} />"#,
            r#"let look = "loud"; look = "ghost"; <Button variant={look} />"#,
            r#"const look = on ? "ghost" : "none"; look !== "none" && <Button variant={look} />"#,
            r#"const look = "loud"; const Row = ({ look }) => <Button variant={look} />"#,
            "<Heading level={2} shape={Shape.Round} />",
            r#"<Heading level={2} width={24} />; <Heading level={2} width="full" id={1} />; <Heading level={2} id="a" />"#,
            "use(Shape.Round, Shape.toString(), (Shape as any).Oval)",
            r#"let Row = Button; <Row variant="loud" />"#,
            r#"const Row: any = Button; <Row variant="loud" />"#,
            r#"const { List = Fallback } = Tabs; <List label={1} />"#,
        ]);
        TSX.assert_clean(&[
            r#"import { Button } from "another-kit"; <Button variant="loud" />"#,
            r#"const Button = (props) => <b {...props} />; <Button variant="loud" />"#,
            r#"import { Button } from "@acme/ui"; function Row({ Button }) { return <Button variant="loud" />; }"#,
            r#"import { Button } from "@acme/ui"; function Row() { { var Button = other; } return <Button variant="loud" />; }"#,
        ]);
    }

    #[test]
    fn fails() {
        ELEMENTS.assert_reports(
            InvalidValue,
            &[
                (r#"<Button variant="primry" />"#, r#"Use "primary""#),
                (r#"<Button loading="true" />"#, "is a boolean"),
                (r#"<Button variant={on ? "ghost" : "loud"} />"#, "loud"),
                (r#"const look = "loud"; <Button variant={look} />"#, "loud"),
                (r#"const look = "loud"; const pick = (look) => look; <Button variant={look} />"#, "loud"),
                (r#"<Button variant={look ?? "loud"} />"#, "loud"),
                ("<Heading level={7} />", "1, 2, 3"),
                (r#"<Heading level="1" />"#, "1, 2, 3"),
                ("<Heading level={1} shape={Shape.Oval} />", "Shape.Round"),
                (r#"<Stack as="ul" gap="xl" />"#, "xl"),
                (r#"<Heading level={1} width="huge" />"#, r#"It takes "full", "half", or a number"#),
                ("<Heading level={1} id />", "It takes string | number"),
                (r#"<Button variant={{ base: "ghost" }} />"#, "An object is not a value"),
                ("const shape = Shape.Rund;", "Use Shape.Round"),
                (r#"const Row = Button; <Row variant="loud" />"#, "loud"),
                ("const { List } = Tabs; <List label={1} />", "It takes a string"),
                ("const { List: Row } = Tabs; <Row label={1} />", "It takes a string"),
                ("const Page = () => <Row label={1} />; const Parts = Tabs, Row = Parts.List;", "It takes a string"),
                (r#"const Slot = ({ Button }) => <Button variant="x" />; <Button variant="loud" />"#, "loud"),
            ],
        );
        TSX.assert_reports(
            InvalidValue,
            &[
                (r#"import { Button as B } from "@acme/ui"; <B variant="loud" />"#, "loud"),
                (r#"import * as UI from "@acme/ui"; <UI.Button variant="loud" />"#, "loud"),
                (r#"import * as UI from "@acme/ui"; const { Tabs: { List } } = UI; <List label />"#, "a string"),
                (r#"import * as UI from "@acme/ui"; use(UI.Shape.Oval)"#, "It has Round, Square"),
                (r#"import { Shape as S } from "@acme/ui"; use(S.Oval)"#, "It has Round, Square"),
                (r#"import Graph from "@acme/ui/chart"; <Graph title={1} />"#, "It takes a string"),
            ],
        );
    }

    #[test]
    fn suggests_a_value_with_the_import_that_it_needs() {
        ELEMENTS.assert_suggests(
            InvalidValue,
            &[
                (r#"<Button variant="primry" />"#, r#"<Button variant="primary" />"#),
                (r#"<Button loading="false" />"#, "<Button loading={false} />"),
                (r#"<Heading level={1} shape="round" />"#, "<Heading level={1} shape={Shape.Round} />"),
            ],
        );
        TSX.assert_suggests(InvalidValue, &[
            (
                r#"import { Heading } from "@acme/ui"; <Heading level={1} shape="round" />"#,
                "import { Shape } from \"@acme/ui\";\nimport { Heading } from \"@acme/ui\"; <Heading level={1} shape={Shape.Round} />",
            ),
            (
                r#"import { Heading, Shape as S } from "@acme/ui"; <Heading level={1} shape="round" />"#,
                r#"import { Heading, Shape as S } from "@acme/ui"; <Heading level={1} shape={S.Round} />"#,
            ),
            (
                r#"import * as UI from "@acme/ui"; <UI.Heading level={1} shape="round" />"#,
                r#"import * as UI from "@acme/ui"; <UI.Heading level={1} shape={UI.Shape.Round} />"#,
            ),
        ]);
    }

    #[test]
    fn offers_no_enum_member_whose_name_is_already_bound() {
        TSX.assert_reports_without_fix(
            InvalidValue,
            &[
                (
                    r#"import { Heading } from "@acme/ui"; class Shape {}; <Heading level={1} shape="round" />"#,
                    "Shape.Round",
                ),
                (
                    r#"import { Heading, type Shape } from "@acme/ui"; <Heading level={1} shape="round" />"#,
                    "Shape.Round",
                ),
            ],
        );
    }
}
