use super::RuleDefinition;
use crate::{Diagnostic, FileAnalysis, FileContext, Preset, Report, Rule, Severity, UncheckedReason};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Error,
    summary: "A file that does not parse or cannot be read.",
    documentation: r#"A script with a syntax error is not checked, and counts as unchecked even if this rule is off. A stylesheet is still
checked, since browsers recover from syntax errors. The baseline never holds this rule's findings."#,
};

pub fn check_syntax(analysis: &FileAnalysis, context: &FileContext, report: &mut Report) {
    if let Some(error) = &analysis.syntax_error {
        let message = format!("The file does not parse, so it was not checked: {error}");
        report.diagnostics.push(Diagnostic::new(Rule::ParseError, error.offset..error.offset, message));
        report.add_unchecked(UncheckedReason::SyntaxError, &context.name);
    }
    if let Some(offset) = analysis.css_error_offset {
        let message = "Unterminated string or block, or unmatched closing bracket".to_owned();
        report.diagnostics.push(Diagnostic::new(Rule::ParseError, offset..offset, message));
    }
}

#[cfg(test)]
mod tests {
    use crate::Rule::ParseError;
    use crate::testing::{CSS, TSX};

    #[test]
    fn passes() {
        TSX.assert_clean(&["<p />\n<p />", ""]);
    }

    #[test]
    fn fails() {
        TSX.assert_reports(
            ParseError,
            &[("<Button size=>", "does not parse"), ("function cut() { go();", "does not parse")],
        );
        CSS.assert_reports(ParseError, &[("a { content: 'x }", "Unterminated")]);
    }
}
