use super::RuleDefinition;
use crate::{Preset, Severity};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Error,
    summary: "A finding of a tool that `check --with` runs.",
    documentation: r#"The output names the tool and its own rule, such as `tsc/TS2322` or `eslint/no-console`, and keeps the tool's severity.
Configure and suppress these findings in [the tool](check.md#the-projects-own-tools): a level for this rule has no effect."#,
};
