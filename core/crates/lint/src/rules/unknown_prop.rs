use storybook_frameworks::{Attribute, Element, ValueMismatch};
use storybook_model::{
    Component, Prop, PropCompleteness, UnionBranch, find_nearest_name, format_truncated_list, is_dom_attribute,
    is_global_attribute, is_listed_attribute, list_attribute_names, normalize_name,
};

use super::{RuleDefinition, invalid_value};
use crate::props::PropContext;
use crate::{Diagnostic, Fix, Preset, Rule, Severity, UncheckedReason, edits};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Error,
    summary: "A prop that the component does not accept.",
    documentation: r#"It is an error where all of the component's types are resolved, and a warning where only docgen is known. Where a base
type is unresolved, only a likely typo such as `herf` is reported, and other unknown props count as unchecked. It also
reports an unknown key of an object literal. Without an installed `@types/react`, any HTML attribute passes on a component
that forwards props to an element other than `div`, `span` or `p`.

```tsx
<Button varient="ghost" /> // Did you mean variant?
```

The suggested edit renames the prop if the result compiles, and otherwise removes it."#,
};

/// With one of these attributes, an element also accepts the props of another component.
const POLYMORPHIC_PROPS: [&str; 3] = ["as", "component", "render"];
const COMMON_PROPS: [&str; 7] = ["asChild", "onBlur", "onChange", "onClick", "onFocus", "onKeyDown", "onSubmit"];
/// Valid prop names that must not be reported as typos: `from` is one transposition from `form`.
const NON_TYPOS: [&str; 1] = ["from"];
const MAX_LISTED_KEYS: usize = 20;

pub enum Outcome {
    Valid,
    Unchecked(UncheckedReason),
    Invalid { diagnostic: Box<Diagnostic>, intended_name: Option<String> },
}

/// Whether the element may accept the props of another component, which `component` does not list.
pub fn is_polymorphic(context: &PropContext<'_>, component: &Component) -> bool {
    let mut attributes = POLYMORPHIC_PROPS.iter().filter_map(|name| context.element.find_attribute(name));
    let lists_tag_attributes = component.element.is_some() || has_exact_dom_attributes(context, component);
    // A contract that is instantiated for the element is open if the other component's props are not known.
    let is_instantiated = context.mismatches.is_some() && component.prop_completeness == PropCompleteness::Closed;
    !is_instantiated && attributes.any(|attribute| attribute.values.is_dynamic || !lists_tag_attributes)
}

/// Whether the groups of `component` list every DOM attribute that the element accepts. A stored contract has those of
/// the default tag only.
fn has_exact_dom_attributes(context: &PropContext<'_>, component: &Component) -> bool {
    let has_default_tag = || POLYMORPHIC_PROPS.iter().all(|name| context.element.find_attribute(name).is_none());
    component.has_dom_group()
        && component.prop_completeness == PropCompleteness::Closed
        && (context.mismatches.is_some() || has_default_tag())
}

/// Checks an `attribute` that is not in `component.props`. `candidates` holds every component that the tag may be.
pub fn check_attribute(
    context: &PropContext<'_>,
    attribute: &Attribute,
    component: &Component,
    candidates: &[&Component],
) -> Outcome {
    let name = attribute.name.as_str();
    let is_closed = component.prop_completeness == PropCompleteness::Closed;
    let is_in_stories = !is_closed && context.get_story_props().is_some_and(|props| props.contains(name));
    // The compiler does not check a name with a hyphen, and a JSX runtime such as Emotion's adds `css`.
    let is_accepted = is_in_stories || name.contains('-') || name == "css" || is_inherited(context, component, name);
    let props = || component.visible_props().filter(|prop| prop.kind.is_none());
    let find_nearest_prop = || find_nearest_name(name, props().map(|prop| prop.name.as_str()));
    let find_nearest_inherited_prop = || match name {
        "class" => component.has_undescribed_prop("className").then_some("className"),
        _ => find_nearest_name(name, component.list_undescribed_names()),
    };
    let is_unknown = !is_accepted
        && !is_polymorphic(context, component)
        && match component.prop_completeness {
            PropCompleteness::Closed | PropCompleteness::Documented => true,
            PropCompleteness::Open | PropCompleteness::Unknown => {
                find_nearest_prop().is_some_and(|prop| is_likely_typo(name, prop))
            }
        };
    let typo_target = find_typo_target(context, name, candidates);
    if !is_unknown && typo_target.is_none() {
        return if is_accepted { Outcome::Valid } else { Outcome::Unchecked(UncheckedReason::OpenContract) };
    }
    let find_flag =
        || props().find(|prop| normalize_name(&prop.name).strip_prefix("is") == Some(&normalize_name(name)));
    // `kind="danger"` was meant for the prop that has the value "danger".
    let has_value = |prop: &&Prop| {
        attribute
            .values
            .literals
            .first()
            .is_some_and(|value| value.is_string() && prop.get_suggested_values().contains(&value))
    };
    let intended_name = typo_target
        .or_else(|| Some(&find_flag()?.name))
        .or_else(find_nearest_prop)
        .or_else(|| Some(&props().find(has_value)?.name))
        .or_else(find_nearest_inherited_prop);
    let verb = if is_closed || !is_unknown { "is not a prop of" } else { "is not documented for" };
    let diagnostic = build_diagnostic(context, attribute, verb, intended_name, component)
        .downgrade_if_uncertain(is_closed && is_unknown);
    Outcome::Invalid { diagnostic: Box::new(diagnostic), intended_name: intended_name.map(str::to_owned) }
}

/// For `candidates` whose props are not known: reports only a typo, which is wrong for any component.
pub fn check_typo(context: &PropContext<'_>, attribute: &Attribute, candidates: &[&Component]) -> Option<Diagnostic> {
    let intended_name = find_typo_target(context, &attribute.name, candidates)?;
    let diagnostic = build_diagnostic(context, attribute, "is not a prop of", Some(intended_name), candidates.first()?);
    Some(diagnostic.downgrade_if_uncertain(false))
}

/// Reports the `key` of an object literal whose type has only `known_keys`.
pub fn build_nested_diagnostic(
    context: &PropContext<'_>,
    mismatch: &ValueMismatch,
    key: &str,
    known_keys: &[String],
) -> Diagnostic {
    let list_known_keys = || known_keys.iter().map(String::as_str);
    let suggestion = match find_nearest_name(key, list_known_keys()) {
        Some(nearest_key) => Some(format!("Did you mean {nearest_key}?")),
        None if known_keys.is_empty() => None,
        None => Some(format!("It has {}", format_truncated_list(list_known_keys(), MAX_LISTED_KEYS))),
    };
    let message = format!("\"{key}\" is not a key of \"{}\" on {}", mismatch.path, context.element.tag);
    Diagnostic::new(Rule::UnknownProp, mismatch.range.clone(), message)
        .with_prop(&format!("{}.{key}", mismatch.attribute_name))
        .with_suggestion(suggestion)
}

/// Reports an attribute that `branch` of a union types as `never`.
pub fn check_forbidden(element: &Element, attribute: &Attribute, branch: &UnionBranch) -> Option<Diagnostic> {
    (branch.forbidden.contains(&attribute.name) && !attribute.values.is_dynamic).then(|| {
        let message = format!("\"{}\" cannot be combined with the other props of this {}", attribute.name, element.tag);
        Diagnostic::new(Rule::UnknownProp, attribute.range.clone(), message)
    })
}

fn build_diagnostic(
    context: &PropContext<'_>,
    attribute: &Attribute,
    verb: &str,
    intended_name: Option<&str>,
    component: &Component,
) -> Diagnostic {
    let Attribute { name, range, .. } = attribute;
    let compiles_after_rename = |intended_name: &&str| {
        let accepts_value = match component.find_prop(intended_name) {
            Some(prop) => invalid_value::is_assignable(context, attribute, prop, component),
            None => {
                let is_allowed = component.prop_completeness != PropCompleteness::Closed
                    || is_inherited(context, component, intended_name);
                is_allowed && attribute.values.literals.iter().all(|value| is_valid_dom_value(intended_name, value))
            }
        };
        let duplicates_children = *intended_name == "children" && context.element.has_children;
        accepts_value && !duplicates_children && context.element.find_attribute(intended_name).is_none()
    };
    let rename = |intended_name: &str| Fix::suggest(range.start..range.start + name.len(), intended_name.to_owned());
    // Removing a misspelled required prop would leave that prop missing.
    let is_needed = |name: &str| {
        component.find_prop(name).is_some_and(Prop::is_required) && context.element.find_attribute(name).is_none()
    };
    let removal = (!intended_name.is_some_and(is_needed)).then(|| edits::remove_attribute(context.code, attribute));
    Diagnostic::new(Rule::UnknownProp, range.clone(), format!("\"{name}\" {verb} {}", context.element.tag))
        .with_prop(name)
        .with_suggestion(intended_name.map(|intended_name| format!("Did you mean {intended_name}?")))
        .with_fixes(intended_name.filter(compiles_after_rename).map(rename).or(removal))
}

/// Whether the literal `value` is known to have the type of the DOM attribute `name`.
fn is_valid_dom_value(name: &str, value: &serde_json::Value) -> bool {
    match storybook_model::get_attribute_type("", name) {
        Some("string") => value.is_string(),
        Some("number") => value.is_number(),
        Some("boolean") => value.is_boolean(),
        _ => false,
    }
}

/// Whether `name` is in a group of `component`, or may be an attribute of the DOM element that it renders.
fn is_inherited(context: &PropContext<'_>, component: &Component, name: &str) -> bool {
    if component.has_undescribed_prop(name) || matches!(name, "key" | "ref" | "children") {
        return true;
    }
    let replaces_element =
        POLYMORPHIC_PROPS.iter().chain(&["asChild"]).any(|name| context.element.find_attribute(name).is_some());
    match component.element.as_deref() {
        _ if has_exact_dom_attributes(context, component) => false,
        _ if name == "class" => true,
        Some("svg") => true,
        _ if replaces_element || component.prop_completeness != PropCompleteness::Closed => is_dom_attribute(name),
        None => false,
        Some("div" | "span" | "p") => is_global_attribute(name),
        Some(_) => is_dom_attribute(name),
    }
}

/// The known prop or DOM attribute of which `name` is a typo.
fn find_typo_target<'a>(context: &'a PropContext<'_>, name: &str, candidates: &'a [&Component]) -> Option<&'a str> {
    if is_listed_attribute(name) || COMMON_PROPS.contains(&name) {
        return None;
    }
    let list_known_names = || {
        let declared = candidates.iter().flat_map(|component| {
            component.props.iter().map(|prop| &*prop.name).chain(component.list_undescribed_names())
        });
        let from_design_system = declared.chain(context.get_story_props().into_iter().flatten().map(String::as_str));
        // No listed attribute has a hyphen.
        let attribute_names = list_attribute_names().take(if name.contains('-') { 0 } else { usize::MAX });
        from_design_system.chain(COMMON_PROPS).chain(attribute_names).chain(NON_TYPOS)
    };
    if list_known_names().any(|known_name| known_name == name) {
        return None;
    }
    list_known_names().find(|known_name| is_typo_of(name, known_name))
}

/// One transposition or one doubled letter. Short names are excluded, since pairs like `sx` and `xs` are both valid.
pub fn is_typo_of(name: &str, intended: &str) -> bool {
    let prefix_length = name.bytes().zip(intended.bytes()).take_while(|(actual, expected)| actual == expected).count();
    let (prefix, actual) = name.as_bytes().split_at(prefix_length);
    let expected = &intended.as_bytes()[prefix_length..];
    match (actual, expected) {
        ([a, b, actual_rest @ ..], [c, d, expected_rest @ ..]) if (a, b, actual_rest) == (d, c, expected_rest) => {
            name.len() > 3
        }
        ([repeated, rest @ ..], _) => prefix.last() == Some(repeated) && rest == expected && name.len() > 2,
        _ => false,
    }
}

/// For an open contract. A short name, or one with another first letter, is too likely to be a real prop.
pub fn is_likely_typo(name: &str, intended: &str) -> bool {
    name.len() > 4
        && intended.chars().next() == name.chars().next()
        && strsim::osa_distance(&intended.to_lowercase(), &name.to_lowercase()) <= 1 + name.len() / 12
}

#[cfg(test)]
mod tests {
    use crate::Rule::UnknownProp;
    use crate::testing::ELEMENTS;

    #[test]
    fn passes() {
        ELEMENTS.assert_clean(&[
            r#"<Button type="submit" disabled aria-label="a" data-id="1" onClick={go} key="k" ref={r} />"#,
            r#"<Stack as="section" gap="sm" />"#,
            r#"<Stack as={Link} to="/" from="/" styles={s} xs={1} sx={2} onClicks={go} />"#,
        ]);
    }

    #[test]
    fn fails() {
        ELEMENTS.assert_reports(
            UnknownProp,
            &[(r#"<Button varient="ghost" />"#, "variant"), (r#"<Button herf="/" />"#, "href")],
        );
        ELEMENTS.assert_warns(
            UnknownProp,
            &[(r#"<Stack as={Link} herf="/" />"#, "href"), ("<Button onClickk={go} />", "onClick")],
        );
    }

    #[test]
    fn suggests_a_rename() {
        ELEMENTS.assert_suggests(
            UnknownProp,
            &[
                (r#"<Button varient="ghost" />"#, r#"<Button variant="ghost" />"#),
                (r#"<Button kind="ghost" />"#, r#"<Button variant="ghost" />"#),
                // There is no `missing_required_prop` for the same typo.
                (r#"<Tabs.List lable="a" />"#, r#"<Tabs.List label="a" />"#),
            ],
        );
    }

    #[test]
    fn offers_no_rename_that_does_not_compile() {
        let duplicates = ELEMENTS.lint(r#"<Button varient="ghost" variantt="ghost" />"#).diagnostics;
        assert_eq!(duplicates.iter().map(|diagnostic| diagnostic.fixes.len()).collect::<Vec<_>>(), [1, 0]);
        ELEMENTS.assert_reports_without_fix(UnknownProp, &[("<Tabs.List lable />", "label")]);
    }

    #[test]
    fn suggests_a_removal_where_no_rename_compiles() {
        ELEMENTS.assert_suggests(
            UnknownProp,
            &[
                (r#"<Tabs.List label="a" lable="b" />"#, r#"<Tabs.List label="a" />"#),
                (r#"<Button varient="loud" />"#, "<Button />"),
                ("<Button onClickk={1} />", "<Button />"),
                ("<Button\n  elevation={2}\n  loading\n/>", "<Button\n  loading\n/>"),
                ("<Button // A comment\n  elevation={2} />", "<Button // A comment\n   />"),
            ],
        );
    }
}
