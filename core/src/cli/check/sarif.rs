//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};
use storybook_lint::{Rule, UncheckedGroup};

use super::output::{Finding, PathBase};
use crate::engine::{SERVER_NAME, VERSION};

const URI_ESCAPES: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b'@').remove(b',');

fn describe_rule((rule, name): (Rule, &str)) -> Json {
    let definition = rule.definition();
    let summary = json!({ "text": definition.summary });
    json!({
        "id": name,
        "shortDescription": summary,
        "fullDescription": summary,
        "help": { "text": definition.summary, "markdown": definition.documentation },
        "defaultConfiguration": { "level": definition.severity },
    })
}

fn describe_finding(finding: &Finding<'_>, path_base: PathBase<'_>) -> Json {
    let span = &finding.span;
    let region = json!({ "startLine": span.line, "startColumn": span.column, "endLine": span.end_line, "endColumn": span.end_column });
    let uri = utf8_percent_encode(&path_base.to_repository_path(finding.file), URI_ESCAPES).to_string();
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": { "text": finding.diagnostic.format_message() },
        "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } }],
    })
}

/// `errors` and `unchecked` become notifications of the run's invocation.
pub fn build_log(
    findings: &[Finding<'_>],
    unchecked: &[UncheckedGroup],
    errors: &[String],
    path_base: PathBase<'_>,
) -> Json {
    let rules: BTreeSet<(Rule, &str)> =
        findings.iter().map(|finding| (finding.diagnostic.rule, finding.rule)).collect();
    let error_notifications = errors.iter().map(|error| json!({ "level": "error", "message": { "text": error } }));
    let unchecked_notifications = unchecked.iter().map(|group| {
        let properties = json!({ "reason": group.reason, "unit": group.unit, "count": group.count });
        json!({ "level": "warning", "message": { "text": group.message }, "properties": properties })
    });
    let notifications: Vec<Json> = error_notifications.chain(unchecked_notifications).collect();
    let run = json!({
        "tool": { "driver": { "name": SERVER_NAME, "version": VERSION, "rules": rules.into_iter().map(describe_rule).collect::<Vec<_>>() } },
        "invocations": [{ "executionSuccessful": errors.is_empty(), "toolExecutionNotifications": notifications }],
        "columnKind": "unicodeCodePoints",
        "results": findings.iter().map(|finding| describe_finding(finding, path_base)).collect::<Vec<_>>(),
    });
    json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] })
}
