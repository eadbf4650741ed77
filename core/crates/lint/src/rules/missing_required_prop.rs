use storybook_frameworks::ValueMismatch;
use storybook_model::Prop;

use super::RuleDefinition;
use crate::props::PropContext;
use crate::{Diagnostic, Fix, Preset, Rule, Severity};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Error,
    summary: "A required prop that is not passed.",
    documentation: r#"Skips an element with a spread. For props that are a union, it uses the branch that is nearest to the element. It is a
warning where only `argTypes` say that the prop is required. It also reports a required key that an object literal lacks.

```tsx
<Heading /> // Add level={1}
```"#,
};

pub fn check_element<'a>(context: &PropContext<'_>, props: impl Iterator<Item = &'a Prop>) -> Vec<Diagnostic> {
    let element = context.element;
    let is_passed = |name: &str| {
        element.has_spread || element.find_attribute(name).is_some() || (name == "children" && element.has_children)
    };
    let missing = props.filter(|prop| prop.is_required() && prop.kind.is_none() && !is_passed(&prop.name));
    missing.map(|prop| build_diagnostic(context, prop)).collect()
}

/// Reports that an object literal lacks `key`.
pub fn build_nested_diagnostic(context: &PropContext<'_>, mismatch: &ValueMismatch, key: &str) -> Diagnostic {
    let message = format!("\"{}\" on {} needs the key \"{key}\"", mismatch.path, context.element.tag);
    Diagnostic::new(Rule::MissingRequiredProp, mismatch.range.clone(), message)
        .with_prop(&format!("{}.{key}", mismatch.attribute_name))
        .with_suggestion(Some(format!("{key}: …")))
}

/// The first value that `prop` lists, as code.
fn format_first_value(prop: &Prop) -> Option<String> {
    let value = *prop.get_suggested_values().first()?;
    let member = prop.r#type.as_ref().and_then(|prop_type| prop_type.literals.first()?.expression.clone());
    Some(member.unwrap_or_else(|| value.to_string()))
}

fn build_diagnostic(context: &PropContext<'_>, prop: &Prop) -> Diagnostic {
    let element = context.element;
    let message = format!("{} needs the prop \"{}\"", element.tag, prop.name);
    let diagnostic = Diagnostic::new(Rule::MissingRequiredProp, element.range.clone(), message)
        .with_prop(&prop.name)
        .downgrade_if_uncertain(prop.origin.is_from_code());
    if prop.name == "children" {
        return diagnostic;
    }
    let is_string = prop.r#type.as_ref().is_some_and(|prop_type| prop_type.text == "string");
    let (displayed, inserted) = match format_first_value(prop) {
        Some(value) => (value.clone(), Some(value)),
        None if is_string => ("\"…\"".to_owned(), Some("\"\"".to_owned())),
        None => ("…".to_owned(), None),
    };
    let offset = element.attributes_offset;
    let format_attribute = |expression: &str| context.format_attribute(&prop.name, expression);
    let insert_attribute =
        |expression: &str| Fix::suggest(offset..offset, format!(" {}", format_attribute(expression)));
    diagnostic
        .with_suggestion(Some(format_attribute(&displayed)))
        .with_fixes(inserted.and_then(|expression| context.build_value_fix(&expression, insert_attribute)))
}

#[cfg(test)]
mod tests {
    use crate::Rule::MissingRequiredProp;
    use crate::testing::ELEMENTS;

    #[test]
    fn passes() {
        ELEMENTS.assert_clean(&[
            "<Heading {...props} />",
            r#"<><Action kind="link" to="/" /><Action kind="press" onPress={go} /></>"#,
        ]);
    }

    #[test]
    fn fails() {
        ELEMENTS.assert_reports(
            MissingRequiredProp,
            &[("<Heading />", "level"), ("<Tabs.List />", "label"), (r#"<Action kind="link" />"#, "to=")],
        );
    }

    #[test]
    fn suggests_the_attribute() {
        ELEMENTS.assert_suggests(
            MissingRequiredProp,
            &[("<Heading />", "<Heading level={1} />"), ("<Tabs.List<Row> />", r#"<Tabs.List<Row> label="" />"#)],
        );
    }
}
