use storybook_model::find_nearest_name;

use super::RuleDefinition;
use crate::analysis::{DirectiveComment, SUPPRESSION_DIRECTIVE};
use crate::{Diagnostic, Fix, Preset, Rule, Severity};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Warning,
    summary: "An ignore comment that names an unknown rule.",
    documentation: r#"Such a comment suppresses nothing. A reason must follow `--`.

```css
a { color: #1877f2; } /* mcp-storybook-ignore hardcoded-value */ /* Did you mean hardcoded_value? */
```"#,
};

/// `name` is the word of `comment.arguments` that is not a rule.
pub fn build_diagnostic(comment: &DirectiveComment, name: &str) -> Diagnostic {
    let start =
        comment.offset + SUPPRESSION_DIRECTIVE.len() + comment.arguments.substr_range(name).unwrap_or_default().start;
    let range = start..start + name.len();
    let nearest_rule = find_nearest_name(name, Rule::ALL.iter().map(|rule| rule.name()));
    let suggestion = nearest_rule.map_or("Put a reason after --".to_owned(), |rule| format!("Did you mean {rule}?"));
    Diagnostic::new(
        Rule::InvalidSuppression,
        range.clone(),
        format!("\"{name}\" is not a rule, so this comment suppresses nothing"),
    )
    .with_suggestion(Some(suggestion))
    .with_fixes(nearest_rule.map(|rule| Fix::suggest(range, rule.to_owned())))
}

#[cfg(test)]
mod tests {
    use crate::Rule::{HardcodedValue, InvalidSuppression, InvalidValue};
    use crate::testing::{CSS, ELEMENTS, SCSS, VUE};

    #[test]
    fn a_valid_comment_suppresses_its_line() {
        CSS.assert_clean(&[
            "a { top: 8px } /* mcp-storybook-ignore */",
            "a { top: 8px } /*mcp-storybook-ignore hardcoded_value*/",
            "/** mcp-storybook-ignore-next-line raw_element, hardcoded_value -- as_drawn **/\na { top: 8px }",
        ]);
        SCSS.assert_clean(&["// mcp-storybook-ignore-next-line -- don't\na { top: 8px }"]);
        VUE.assert_clean(&[
            "<!-- mcp-storybook-ignore-next-line hardcoded_value-->\n<p style=\"top: 8px\"></p>",
            "<style>a { top: 8px } /* mcp-storybook-ignore */</style>",
        ]);
        ELEMENTS.assert_clean(&[
            "// mcp-storybook-ignore-next-line\n<Button variant=\"x\" />",
            "<p>{/* mcp-storybook-ignore invalid_value */}<Button variant=\"x\" /></p>",
            "css`top: 8px; /* mcp-storybook-ignore */`",
        ]);
    }

    #[test]
    fn the_directive_outside_a_comment_suppresses_nothing() {
        let stylesheets = [
            "a { content: '/* mcp-storybook-ignore */'; top: 8px }",
            ".mcp-storybook-ignore { top: 8px }",
            "a { top: 8px } /* never write mcp-storybook-ignore */",
        ];
        for code in stylesheets {
            assert_eq!(CSS.list_rules(code), [HardcodedValue], "{code}");
        }
        assert_eq!(
            VUE.list_rules(r#"<p title="<!-- mcp-storybook-ignore -->" style="top: 8px"></p>"#),
            [HardcodedValue]
        );
        ELEMENTS.assert_reports(
            InvalidValue,
            &[
                (r#"<Button variant="x" title="// mcp-storybook-ignore" />"#, "variant"),
                (r#"<Button variant="x">/* mcp-storybook-ignore */</Button>"#, "variant"),
                (r#"<Button variant="x" title={`/* mcp-storybook-ignore */`} />"#, "variant"),
            ],
        );
    }

    #[test]
    fn an_unknown_rule_is_reported_and_suppresses_nothing() {
        for arguments in [" hardcoded-value", " hardcoded_value raw_elemnt", " because I said so", "-nextline"] {
            let code = format!("a {{ top: 8px }} /* mcp-storybook-ignore{arguments} */");
            assert_eq!(CSS.list_rules(&code), [HardcodedValue, InvalidSuppression], "{code}");
        }
    }

    #[test]
    fn suggests_the_nearest_rule() {
        CSS.assert_suggests(
            InvalidSuppression,
            &[("/* mcp-storybook-ignore raw-element */", "/* mcp-storybook-ignore raw_element */")],
        );
    }
}
