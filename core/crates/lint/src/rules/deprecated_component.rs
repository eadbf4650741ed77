use storybook_model::Component;

use super::RuleDefinition;
use super::deprecation::{find_replacement, format_deprecation};
use crate::element_tree::Node;
use crate::{ComponentIndex, Diagnostic, Preset, Rule, Severity};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Warning,
    summary: "A use of a deprecated component.",
    documentation: r#"Reports a component with a `@deprecated` note, and suggests the component that the note names. There is an edit
if that component accepts the element's props.

```tsx
<Title /> // Title is deprecated: Use Heading.
```"#,
};

/// Reports `node` only if all of its `candidates` are deprecated.
pub fn check_element(node: Node<'_>, candidates: &[&Component], index: &ComponentIndex) -> Option<Diagnostic> {
    let element = node.element;
    let note = candidates.iter().map(|component| component.deprecated.as_deref()).reduce(Option::and)??;
    let replacement = find_replacement(note, |word| word != element.name && index.has_tag(word));
    let diagnostic =
        Diagnostic::new(Rule::DeprecatedComponent, element.range.clone(), format_deprecation(&element.tag, note));
    Some(diagnostic.with_replacement(node.index, replacement))
}

#[cfg(test)]
mod tests {
    use crate::Rule::DeprecatedComponent;
    use crate::testing::{ELEMENTS, PARTS};

    #[test]
    fn passes() {
        ELEMENTS.assert_clean(&["<Heading level={1} />"]);
    }

    #[test]
    fn fails() {
        ELEMENTS.assert_reports(DeprecatedComponent, &[("<Title />", "Use Heading")]);
    }

    #[test]
    fn suggests_a_replacement_that_accepts_the_props() {
        ELEMENTS.assert_reports_without_fix(DeprecatedComponent, &[("<Title />", "Use Heading")]);
        PARTS.assert_suggests(DeprecatedComponent, &[("<OldButton>Save</OldButton>", "<Button>Save</Button>")]);
    }
}
