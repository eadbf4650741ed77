//! The result for one file: its diagnostics, and what could not be checked.

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Serialize;
use storybook_model::format_truncated_list;

use super::{Diagnostic, StyleCounts};

const MAX_LISTED_SUBJECTS: usize = 10;
const MAX_SUBJECT_CHARS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum UncheckedReason {
    UnreadableFile,
    UnsupportedFile,
    Symlink,
    IgnoredFile,
    ExcludedFromTool,
    SyntaxError,
    NoTokens,
    UnsupportedStyles,
    Template,
    OtherFramework,
    NoComponents,
    UnknownProps,
    UnknownTag,
    ForeignImport,
    IndirectUse,
    OpenContract,
    UndeclaredName,
    Spread,
    DynamicValue,
    NestedValue,
    StructuralDirective,
    UnknownType,
    TypeSuppression,
    UnknownName,
    UnknownParent,
    UnreadClassSource,
    ForeignClass,
    NoTailwindConfig,
    ComputedVariable,
    NoStylesheets,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum UncheckedUnit {
    File,
    Element,
    Prop,
    Spread,
    Line,
    Name,
    Part,
    Class,
}

impl UncheckedReason {
    fn describe(self) -> (UncheckedUnit, &'static str) {
        use UncheckedUnit::{Class, Element, File, Line, Name, Part, Prop, Spread};
        match self {
            Self::UnreadableFile => (File, "the file could not be read"),
            Self::UnsupportedFile => (File, "the file type is not supported"),
            Self::Symlink => (File, "symlinks in a directory are not followed"),
            Self::IgnoredFile => (File, "the config ignores the file"),
            Self::ExcludedFromTool => (File, "the configuration of a tool in --with excludes the file"),
            Self::SyntaxError => (File, "the code does not parse"),
            Self::NoTokens => (File, "the design system has no tokens to compare styles with"),
            Self::Template => {
                (Element, "a template or its script has a syntax error, or is in an unsupported language")
            }
            Self::OtherFramework => (Element, "the design system's component is for another framework"),
            Self::UndeclaredName => (Prop, "the component does not declare the name, which the language allows"),
            Self::UnsupportedStyles => (Element, "a <style> element uses Stylus or indented Sass"),
            Self::NoComponents => (Element, "no components were found in the design system"),
            Self::UnknownProps => (Element, "the component's props are not known"),
            Self::UnknownTag => (Element, "the tag has no import, and the design system has no such component"),
            Self::ForeignImport => (Element, "the import is not known to be the design system (see --package)"),
            Self::IndirectUse => (Element, "the component is used through a variable, a wrapper or a function call"),
            Self::OpenContract => (Prop, "the component's full list of props is not known"),
            Self::Spread => (Spread, "the props are computed at run time"),
            Self::UnknownType => (Prop, "the prop's type could not be resolved"),
            Self::TypeSuppression => (Line, "@ts-expect-error or @ts-ignore suppresses type errors there"),
            Self::UnknownName => (Name, "another component may label the control"),
            Self::UnknownParent => (Part, "another component may render the parent that the part needs"),
            Self::UnreadClassSource => (Class, "a stylesheet, or a Tailwind plugin or preset, could not be evaluated"),
            Self::ForeignClass => (Class, "it is not a Tailwind utility, and no stylesheet of the project defines it"),
            Self::NoTailwindConfig => (Class, "the file's package has no Tailwind configuration or root stylesheet"),
            Self::ComputedVariable => (Line, "a script may build the name of the custom property at run time"),
            Self::NoStylesheets => (Line, "the file may render without the application's stylesheets"),
            Self::NestedValue => (Prop, "the contents of an object or an array in a template are not checked"),
            Self::StructuralDirective => (Prop, "the inputs of a structural directive are not checked"),
            Self::DynamicValue => (Prop, "the value is computed at run time"),
        }
    }

    pub fn get_unit(self) -> UncheckedUnit {
        self.describe().0
    }
}

pub struct Unchecked {
    pub reason: UncheckedReason,
    /// A file name, a tag, or a tag and a prop.
    pub subject: String,
}

#[derive(Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// The number of design system elements that were checked.
    pub element_count: usize,
    /// Zero unless `FileContext::collects_usage`.
    pub style_counts: StyleCounts,
    pub unchecked: Vec<Unchecked>,
    /// Set if `FileContext::collects_usage`.
    pub usage: Option<super::FileUsage>,
    /// The module specifiers behind `UncheckedReason::ForeignImport`.
    pub foreign_specifiers: IndexSet<String>,
}

impl Report {
    pub fn add_unchecked(&mut self, reason: UncheckedReason, subject: impl Into<String>) {
        self.unchecked.push(Unchecked { reason, subject: subject.into() });
    }

    /// Whether nothing in the file was checked.
    pub fn is_file_unchecked(&self) -> bool {
        let mut reasons = self.unchecked.iter().map(|unchecked| unchecked.reason);
        reasons.any(|reason| reason.get_unit() == UncheckedUnit::File && reason != UncheckedReason::ExcludedFromTool)
    }

    pub fn unchecked_tags(&self) -> impl Iterator<Item = &str> {
        let elements = self.unchecked.iter().filter(|unchecked| unchecked.reason.get_unit() == UncheckedUnit::Element);
        elements.map(|unchecked| unchecked.subject.as_str())
    }
}

/// Everything that was not checked for one reason.
#[derive(Serialize, JsonSchema)]
pub struct UncheckedGroup {
    pub reason: UncheckedReason,
    pub unit: UncheckedUnit,
    pub count: usize,
    /// States the count, the reason and the first subjects.
    pub message: String,
}

pub fn group_unchecked<'a>(unchecked: impl IntoIterator<Item = &'a Unchecked>) -> Vec<UncheckedGroup> {
    let mut by_reason = IndexMap::<UncheckedReason, (usize, IndexSet<&str>)>::new();
    for Unchecked { reason, subject } in unchecked {
        let (count, subjects) = by_reason.entry(*reason).or_default();
        *count += 1;
        subjects.insert(&subject[..subject.floor_char_boundary(MAX_SUBJECT_CHARS)]);
    }
    by_reason.sort_keys();
    let build_group = |(reason, (count, subjects)): (UncheckedReason, (usize, IndexSet<&str>))| {
        let (unit, cause) = reason.describe();
        let noun = match unit {
            UncheckedUnit::File => "file",
            UncheckedUnit::Element => "element",
            UncheckedUnit::Prop => "prop",
            UncheckedUnit::Spread => "spread",
            UncheckedUnit::Line => "line",
            UncheckedUnit::Name => "accessible name",
            UncheckedUnit::Part => "part",
            UncheckedUnit::Class => "class name",
        };
        let verb = if count == 1 { " was" } else { "s were" };
        let subjects = format_truncated_list(subjects, MAX_LISTED_SUBJECTS);
        let message = format!("{count} {noun}{verb} not checked, because {cause}: {subjects}");
        UncheckedGroup { reason, unit, count, message }
    };
    by_reason.into_iter().map(build_group).collect()
}

#[cfg(test)]
mod tests {
    use super::UncheckedReason::{self, *};
    use super::group_unchecked;
    use crate::testing::{ELEMENTS, Fixture, SNIPPET, TSX, VUE};

    #[track_caller]
    fn assert_unchecked(fixture: &Fixture, code: &str, expected: &[(UncheckedReason, &str)]) {
        let report = fixture.lint(code);
        let actual: Vec<_> =
            report.unchecked.iter().map(|unchecked| (unchecked.reason, unchecked.subject.as_str())).collect();
        assert_eq!(actual, expected, "{code}");
        assert_eq!(fixture.list_rules(code), [], "{code}");
    }

    #[test]
    fn fully_known_elements_leave_nothing_unchecked() {
        assert_unchecked(
            &ELEMENTS,
            "<Heading level={1} shape={Shape.Round}><Button onClick={go} loading={busy} /></Heading>",
            &[],
        );
        assert_unchecked(&VUE, r#"<template><p class="a" v-if="on" data-busy><input disabled></p></template>"#, &[]);
    }

    #[test]
    fn jsx_that_cannot_be_verified_is_unchecked() {
        assert_unchecked(
            &ELEMENTS,
            "<Button variant={look} {...rest} />",
            &[(DynamicValue, "Button variant"), (Spread, "Button")],
        );
        assert_unchecked(&ELEMENTS, r#"<Panel tone="calm" />"#, &[(OpenContract, "Panel tone")]);
        assert_unchecked(&ELEMENTS, r#"<Panel size="sm" />"#, &[(UnknownType, "Panel size")]);
        assert_unchecked(&ELEMENTS, "<Carousel />", &[(UnknownTag, "Carousel")]);
        assert_unchecked(&TSX, r#"import { Button } from "kit"; <Button />"#, &[(ForeignImport, "Button")]);
        for declaration in [
            "let Row = Button",
            r#"const { Button: Row } = require("@acme/ui")"#,
            r#"const Row = lazy(() => import("@acme/ui").then(pick))"#,
            "const { List: Row = Fallback } = Tabs",
            "const Row = styled(Button)`top: 0`",
        ] {
            assert_unchecked(&ELEMENTS, &format!("{declaration}; <Row bogus />"), &[(IndirectUse, "Row")]);
        }
        assert_unchecked(&ELEMENTS, "React.createElement(Button, { bogus: 1 })", &[(IndirectUse, "Button")]);
    }

    #[test]
    fn a_template_snippet_is_not_a_syntax_error() {
        let snippets = [
            r#"<Button :variant="look" @click="go">Save</Button>"#,
            r#"<Button [variant]="look" (click)="go()"></Button>"#,
            r#"<Button v-model="value" />"#,
            "{#if on}<Button />{/if}",
            "<Button bind:value />",
            "<Button ?disabled=${busy}></Button>",
            "<script>let a = 1;</script>\n<Button />",
        ];
        for code in snippets {
            assert_unchecked(&SNIPPET, code, &[(OtherFramework, "Button")]);
        }
    }

    #[test]
    fn a_group_states_the_count_the_reason_and_the_subjects() {
        let groups =
            group_unchecked(&ELEMENTS.lint("<><Button {...a} /><Button {...b} /><Input {...c} /></>").unchecked);
        let messages: Vec<_> = groups.iter().map(|group| group.message.as_str()).collect();
        assert_eq!(messages, ["3 spreads were not checked, because the props are computed at run time: Button, Input"]);
    }
}
