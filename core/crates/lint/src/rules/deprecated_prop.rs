use heck::ToSnakeCase;
use serde_json::Value as Json;
use storybook_frameworks::Attribute;
use storybook_model::{Component, Prop, is_listed};

use super::RuleDefinition;
use super::deprecation::{find_replacement, format_deprecation};
use super::invalid_value;
use crate::props::PropContext;
use crate::{Applicability, Diagnostic, Fix, Preset, Rule, Severity, edits};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Warning,
    summary: "A use of a deprecated prop.",
    documentation: r#"Reports a prop with a `@deprecated` note, and suggests the prop that the note names.

```tsx
<Button quiet /> // "quiet" is deprecated: Use `variant`.
```

`--fix` renames the prop if the note states only the new name, as "Use `open` instead" does, both props have the same type
and default, and the element has no spread. Any other replacement that compiles is a suggestion."#,
};

/// The words of a note that states a new name and nothing else.
const RENAME_WORDS: &str = "a an as be been favor favour future has in instead is it link major next of please prop \
    property release removed renamed replace replaced the this to use version was will with by deprecated since";
/// Two names that differ in one of these may have opposite meanings.
const NEGATIONS: &str = "auto clos collaps dark dis eager edit exclud hid horizontal ignor inline inval keep lazy lock \
    manual multi no off omit optional prevent read single skip static suppress un vertical without";

fn is_plain_rename(note: &str, old_name: &str, new_name: &str) -> bool {
    let is_version = |word: &str| word.trim_start_matches('v').chars().all(|c| c.is_ascii_digit());
    let mut words = note.split(|c: char| !c.is_alphanumeric());
    let has_only_rename_words = words.all(|word| {
        word == old_name || word == new_name || is_version(word) || is_listed(RENAME_WORDS, &word.to_lowercase())
    });
    let is_negated =
        |name: &str, negation: &str| name.to_snake_case().split('_').any(|word| word.starts_with(negation));
    has_only_rename_words
        && !note.contains(['=', '!'])
        && NEGATIONS.split(' ').all(|negation| is_negated(old_name, negation) == is_negated(new_name, negation))
}

/// The value in a note such as ``Use `variant="ghost"` ``.
fn find_stated_value<'a>(note: &str, new_prop: &'a Prop) -> Option<&'a Json> {
    let is_stated =
        |text: &str| ['"', '\''].iter().any(|quote| note.contains(&format!("{}={quote}{text}{quote}", new_prop.name)));
    let mut values = new_prop.get_suggested_values().into_iter().filter(|value| value.as_str().is_some_and(is_stated));
    values.next().filter(|_| values.next().is_none())
}

fn build_fix(
    context: &PropContext<'_>,
    attribute: &Attribute,
    prop: &Prop,
    new_prop: &Prop,
    component: &Component,
) -> Option<Fix> {
    let (element, note) = (context.element, prop.deprecated.as_deref()?);
    let sets_new_prop = |other: &Attribute| {
        let other_note = component.find_prop(&other.name).and_then(|other| other.deprecated.as_deref());
        other.name == new_prop.name
            || (other.name != attribute.name && other_note.is_some_and(|note| note.contains(&new_prop.name)))
    };
    if element.attributes.iter().any(sets_new_prop) || (new_prop.name == "children" && element.has_children) {
        return None;
    }
    let is_true = !attribute.values.is_dynamic && attribute.values.literals == [Json::Bool(true)];
    if let Some(value) = find_stated_value(note, new_prop).filter(|_| is_true) {
        let text = context.format_attribute(&new_prop.name, &value.to_string());
        return Some(Fix::suggest(attribute.range.clone(), text));
    }
    let (old_type, new_type) = (prop.r#type.as_ref()?, new_prop.r#type.as_ref()?);
    let has_same_type = old_type.text == new_type.text && new_type.origin.is_from_code();
    let is_valid_literal = !attribute.values.is_dynamic
        && (new_type.closed || new_type.primitives.is_some())
        && invalid_value::is_assignable(context, attribute, new_prop, component);
    let is_safe = has_same_type
        && prop.default == new_prop.default
        && new_prop.deprecated.is_none()
        && !element.has_spread
        && element.dialect.is_none()
        && component.branches.is_empty()
        && is_plain_rename(note, &prop.name, &new_prop.name);
    let text = edits::format_renamed_attribute(context.code, attribute, &new_prop.name)?;
    let applicability = if is_safe { Applicability::Safe } else { Applicability::Suggested };
    ((has_same_type || is_valid_literal) && !prop.is_required())
        .then(|| Fix::new(applicability, attribute.range.clone(), text))
}

pub fn check_attribute(
    context: &PropContext<'_>,
    attribute: &Attribute,
    prop: &Prop,
    component: &Component,
) -> Option<Diagnostic> {
    let note = prop.deprecated.as_ref()?;
    let is_recommended = |word: &str| {
        let is_after = |verb: &str| note.to_lowercase().contains(&format!("{verb} {}", word.to_lowercase()));
        note.contains(&format!("`{word}`"))
            || note.contains(&format!("{word}="))
            || ["use", "use the", "renamed to", "@link"].into_iter().any(is_after)
    };
    let replacement =
        find_replacement(note, |word| word != prop.name && component.find_prop(word).is_some() && is_recommended(word));
    let message = format_deprecation(&format!("\"{}\"", prop.name), note);
    let diagnostic = Diagnostic::new(Rule::DeprecatedProp, attribute.range.clone(), message).with_prop(&prop.name);
    let fix = replacement.and_then(|name| build_fix(context, attribute, prop, component.find_prop(name)?, component));
    Some(diagnostic.with_suggestion(replacement.map(|name| format!("Use {name}"))).with_fixes(fix))
}

#[cfg(test)]
mod tests {
    use crate::Rule::DeprecatedProp;
    use crate::testing::{ELEMENTS, PARTS};

    #[test]
    fn passes() {
        ELEMENTS.assert_clean(&[r#"<Button variant="ghost" />"#]);
    }

    #[test]
    fn fails() {
        ELEMENTS.assert_reports_without_fix(DeprecatedProp, &[("<Button quiet />", "Use variant")]);
        PARTS.assert_reports_without_fix(DeprecatedProp, &[("<Notice isOpen open />", "Use `open`")]);
    }

    #[test]
    fn opposite_names_are_not_a_rename() {
        for (old_name, new_name) in [("optional", "required"), ("editable", "readOnly"), ("horizontal", "vertical")] {
            assert!(!super::is_plain_rename(&format!("Use `{new_name}` instead"), old_name, new_name));
        }
    }

    #[test]
    fn fixes_a_renamed_prop() {
        PARTS.assert_fixes(DeprecatedProp, &[("<Notice isOpen={a > b} />", "<Notice open={a > b} />")]);
    }

    #[test]
    fn suggests_a_replacement_that_may_change_behavior() {
        PARTS.assert_suggests(
            DeprecatedProp,
            &[
                ("<Notice isOpen {...props} />", "<Notice open {...props} />"),
                ("<Notice hideIcon={isPlain} />", "<Notice showIcon={isPlain} />"),
                ("<Notice seconds={2} />", "<Notice duration={2} />"),
                ("<Notice danger />", r#"<Notice tone="danger" />"#),
            ],
        );
    }
}
