//! Applies `mcp-storybook-ignore` comments, and TypeScript's.

use std::collections::{BTreeMap, HashMap, HashSet};

use storybook_frameworks::Binding;
use storybook_syntax::LineIndex;

use super::analysis::DirectiveComment;
use super::rules::{Rule, invalid_suppression};
use super::{Diagnostic, FileAnalysis, Report, UncheckedReason};

const NEXT_LINE_SUFFIX: &str = "-next-line";
const MAX_SKIPPED_LINES: usize = 100;
/// The rules whose errors are also the compiler's.
const CONTRACT_RULES: [Rule; 5] =
    [Rule::UnknownComponent, Rule::UnknownProp, Rule::InvalidValue, Rule::MissingRequiredProp, Rule::WrongImport];

struct Suppression {
    applies_to_next_line: bool,
    /// Empty for all rules.
    rules: Vec<Rule>,
}

/// The error is the first word of `arguments` that is not a rule name.
fn parse_arguments(arguments: &str) -> Result<Suppression, &str> {
    let after_suffix = arguments.strip_prefix(NEXT_LINE_SUFFIX);
    let rule_list = after_suffix.unwrap_or(arguments).split("--").next().unwrap_or_default();
    let names =
        rule_list.split(|c: char| c.is_whitespace() || matches!(c, ',' | ':' | '*')).filter(|name| !name.is_empty());
    let rules = names.map(|name| Rule::from_name(name).ok_or(name)).collect::<Result<_, _>>()?;
    Ok(Suppression { applies_to_next_line: after_suffix.is_some(), rules })
}

/// The ignore comments of one file.
#[derive(Default)]
pub struct Suppressions {
    by_line: HashMap<usize, Vec<Suppression>>,
    /// One diagnostic for each comment that names an unknown rule.
    invalid: Vec<Diagnostic>,
}

impl Suppressions {
    pub fn parse(lines: &LineIndex<'_>, comments: &[DirectiveComment]) -> Self {
        let mut suppressions = Self::default();
        for comment in comments {
            match parse_arguments(&comment.arguments) {
                Ok(suppression) => {
                    let line = lines.get_line_at(comment.offset) + usize::from(suppression.applies_to_next_line);
                    suppressions.by_line.entry(line).or_default().push(suppression);
                }
                Err(name) => suppressions.invalid.push(invalid_suppression::build_diagnostic(comment, name)),
            }
        }
        suppressions
    }

    pub fn is_suppressed(&self, rule: Rule, line: usize) -> bool {
        let mut suppressions = self.by_line.get(&line).into_iter().flatten();
        suppressions.any(|suppression| suppression.rules.is_empty() || suppression.rules.contains(&rule))
    }
}

/// Removes the suppressed diagnostics, and adds those of invalid comments.
pub fn apply_suppressions(code: &str, comments: &[DirectiveComment], diagnostics: &mut Vec<Diagnostic>) {
    if comments.is_empty() {
        return;
    }
    let lines = LineIndex::new(code);
    let suppressions = Suppressions::parse(&lines, comments);
    diagnostics
        .retain(|diagnostic| !suppressions.is_suppressed(diagnostic.rule, lines.get_line_at(diagnostic.range.start)));
    diagnostics.extend(suppressions.invalid);
}

/// The line to which the TypeScript directive at `offset` applies: the next one that is not blank or a `//` comment.
fn find_suppressed_line(code: &str, lines: &LineIndex<'_>, offset: usize) -> usize {
    let following = code.get(offset..).unwrap_or_default().lines().skip(1).take(MAX_SKIPPED_LINES).map(str::trim);
    lines.get_line_at(offset) + 1 + following.take_while(|line| line.is_empty() || line.starts_with("//")).count()
}

/// Removes the diagnostics that the compiler would report too, if a TypeScript directive suppresses them there.
pub fn apply_type_suppressions(code: &str, analysis: &FileAnalysis, report: &mut Report) {
    if analysis.type_suppressions.is_empty() {
        return;
    }
    let lines = LineIndex::new(code);
    let mut suppressed_lines: HashSet<usize> =
        analysis.type_suppressions.iter().map(|&offset| find_suppressed_line(code, &lines, offset)).collect();
    let is_suppressed = |offset: usize| suppressed_lines.contains(&lines.get_line_at(offset));
    let (mut tag_offsets, mut attribute_lines) = (HashSet::new(), Vec::new());
    for element in &analysis.script.elements {
        // The compiler reports a missing export at the import.
        if matches!(element.binding, Binding::Imported(index) if is_suppressed(analysis.script.imports[index].range.start))
        {
            tag_offsets.insert(element.range.start);
        }
        // It reports a prop at the tag if no overload matches, and a nested value at the attribute.
        for attribute in &element.attributes {
            if is_suppressed(element.range.start) || is_suppressed(attribute.range.start) {
                attribute_lines.push(lines.get_line_at(attribute.range.start)..=lines.get_line_at(attribute.range.end));
            }
        }
    }
    suppressed_lines.extend(attribute_lines.into_iter().flatten());
    let is_removed = |diagnostic: &mut Diagnostic| {
        let offset = diagnostic.range.start;
        CONTRACT_RULES.contains(&diagnostic.rule)
            && (suppressed_lines.contains(&lines.get_line_at(offset))
                || (diagnostic.rule == Rule::UnknownComponent && tag_offsets.contains(&offset)))
    };
    let removed = report.diagnostics.extract_if(.., is_removed);
    let tags_by_line: BTreeMap<_, _> =
        removed.map(|diagnostic| (lines.get_line_at(diagnostic.range.start), diagnostic.tag)).collect();
    for tag in tags_by_line.into_values() {
        report.add_unchecked(UncheckedReason::TypeSuppression, tag);
    }
}

#[cfg(test)]
mod tests {
    use crate::Rule::{DeprecatedProp, UnknownProp};
    use crate::UncheckedReason::TypeSuppression;
    use crate::testing::ELEMENTS;

    #[test]
    fn a_typescript_directive_suppresses_contract_errors() {
        for code in [
            "// @ts-expect-error A test of the type\n<Button bogus />",
            "// @ts-ignore\r\n\r\n// eslint-disable-next-line\r\n<Heading />",
            "<div>\n{/* @ts-expect-error */}\n<Button variant='loud' />\n</div>",
            "<Button\n// @ts-expect-error\nbogus\n/>",
            "// @ts-expect-error\n<Stack\nbogus\n/>",
            "// @ts-expect-error\nimport { Beta } from '@acme/ui';\n<Beta />",
        ] {
            ELEMENTS.assert_unchecked(TypeSuppression, code);
        }
    }

    #[test]
    fn a_typescript_directive_suppresses_nothing_else() {
        ELEMENTS.assert_reports(DeprecatedProp, &[("// @ts-ignore\n<Button quiet />", "deprecated")]);
        for code in [
            "// @ts-ignore\nrun();\n<Button bogus />",
            "const note = '// @ts-ignore';\n<Button bogus />",
            "// Never add @ts-ignore\n<Button bogus />",
        ] {
            ELEMENTS.assert_reports(UnknownProp, &[(code, "bogus")]);
        }
    }
}
