//! Runs rule cases in memory against a small design system.

use std::collections::BTreeSet;
use std::sync::Arc;

use storybook_frameworks::{ExportAnswer, ExportQuery, Framework, React};
use storybook_model::{
    Exports, TokenFormat, TokenNotes, format_import_statement, get_root_identifier, is_component_name,
};
use storybook_tokens::{ClassCompiler, LoadScope, Styles, StylesheetDirectives, ThemeValue, TokenSource};
use storybook_typescript::{DeclarationSpace, ImportResolver, SourceFile};

use super::analysis::Language;
use super::diagnostic::apply_edits;
use super::{
    ClassChecker, ComponentIndex, Diagnostic, FileAnalysis, FileContext, Linter, Preset, ProjectClasses,
    ReplacementImport, ReplacementSite, Report, Rule, RuleSettings, Severity, TokenMatcher, UncheckedReason,
};

const COMPONENTS: &str = r#"
    import type { ComponentProps, ElementType, ReactNode } from "react";
    import type { BaseProps } from "uninstalled";
    export enum Shape { Round = "round", Square = "square" }
    interface ButtonProps extends ComponentProps<"button"> {
      variant?: "primary" | "ghost";
      loading?: boolean;
      /** @deprecated Use `variant`. */
      quiet?: boolean;
    }
    export const Button = (props: ButtonProps) => <button {...props} />;
    export const Input = (props: ComponentProps<"input">) => <input {...props} />;
    export const Heading = (props: { level: 1 | 2 | 3; shape?: Shape; width?: "full" | "half" | number; id?: string | number; children?: ReactNode }) => <h1 />;
    export const Action = (props: { kind: "link"; to: string } | { kind: "press"; onPress(): void }) => <a />;
    export const Panel = (props: BaseProps & { elevated?: boolean; size?: BaseProps["size"] }) => <div />;
    /** @deprecated Use Heading. */
    export const Title = (props: { text?: string }) => <h1 />;
    const List = (props: { label: string }) => <div />;
    export const Tabs = Object.assign((props: { value?: string }) => <div />, { List });
    interface Overridable<Props> {
      (props: Props): ReactNode;
      <As extends ElementType>(props: { as: As } & Props & Omit<ComponentProps<As>, keyof Props>): ReactNode;
    }
    type AsChild = { asChild: true; as?: never } | { asChild?: false };
    export const Stack: Overridable<AsChild & Omit<ComponentProps<"div"> & AsChild & { gap?: "sm" | "lg" }, "dir">> = (props) => <div />;"#;
const PART_COMPONENTS: &str = r#"
    import type { ComponentProps, ReactNode } from "react";
    type ButtonProps = ComponentProps<"button"> & { asChild?: boolean };
    type Container = { children?: ReactNode };
    const buttonVariants = cva("inline-flex gap-2 rounded-md", {
      variants: {
        variant: { primary: "bg-accent", danger: "bg-danger text-white" },
        size: { sm: "h-8 px-3 text-xs", lg: "h-10 px-6" },
      },
    });
    export const Button = (props: ButtonProps & { icon?: unknown; variant?: "primary" | "danger"; size?: "sm" | "lg" }) =>
      <button {...props} className={cn(buttonVariants(props), props.className)} />;
    /** @deprecated Use Button. */
    export const OldButton = (props: Container) => <button />;
    export const CloseButton = (props: ButtonProps) => <button aria-label="Close" {...props} />;
    export const Link = (props: ComponentProps<"a">) => <a {...props} />;
    export const Badge = (props: ComponentProps<"span"> & { tone?: "neutral" | "success"; sx?: object }) => <span {...props} />;
    export const Box = (props: ComponentProps<"div">) => <div {...props} />;
    export const Toolbar = ({ className }: { className?: string }) => <div className={cn("flex gap-2", className)} />;
    export const Menu = (props: Container) => <div />;
    export const MenuTrigger = (props: ButtonProps) => <button {...props} />;
    export const MenuContent = (props: ComponentProps<"div">) => <div {...props} />;
    const Item = (props: Container) => <div />;
    export const Accordion = Object.assign((props: Container) => <div />, { Item, Trigger: MenuTrigger });
    export const Notice = (props: {
      open?: boolean; showIcon?: boolean; duration?: number; tone?: "info" | "danger";
      /** @deprecated Use `open` instead. It will be removed in v3. */
      isOpen?: boolean;
      /** @deprecated Use `showIcon` instead. */
      hideIcon?: boolean;
      /** @deprecated Use `duration`, which is in milliseconds. */
      seconds?: number;
      /** @deprecated Use `tone="danger"`. */
      danger?: boolean;
    }) => <div />;"#;
const MODULES: [(&str, &str); 2] = [
    ("@acme/ui", COMPONENTS),
    ("@acme/ui/chart", "export const Chart = (props: { title?: string }) => <svg />; export default Chart;"),
];
const PART_MODULES: [(&str, &str); 2] = [("@acme/ui/parts", PART_COMPONENTS), MODULES[0]];

const CSS_TOKENS: &str = ":root {
      --blue-600: #2563eb; --gray-900: #111827; --gray-50: #f9fafb;
      --color-accent: var(--blue-600); --color-text: var(--gray-900); --color-surface: var(--gray-50);
      --color-success: #15803d; --color-chart: #15803d;
      /** @deprecated Use --color-accent. */
      --color-brand: var(--blue-600);
      /** @deprecated Use --color-text instead. */
      --color-copy: var(--color-text);
      /** @deprecated Renamed to --radius-lg. */
      --radius-old: 11px;
      /** @deprecated Renamed to --radius-lg. */
      --space-old: 11px;
      /** @deprecated Use --color-success. */
      --color-positive: #22c55e;
      --space-2: 8px; --space-4: 16px; --radius-md: 8px; --radius-lg: 12px;
      --font-size-lg: 18px; --font-weight-bold: 700; --shadow-card: 0 1px 2px #0003;
    }
    .dark { --color-text: var(--gray-50); --color-surface: var(--gray-900); }";
const TAILWIND_TOKENS: &str =
    "@theme { --color-accent: #2563eb; --color-danger: #dc2626; --radius-card: 12px; --spacing-gutter: 16px; }";

const TAILWIND_ROOT: &str = r#"@import "tailwindcss";
    @custom-variant hocus (&:hover, &:focus);
    @theme { --color-accent: #2563eb; --color-accent-foreground: #fafafa; --color-surface: var(--surface);
      --color-ink: var(--ink); --color-faint: #8a8a8a; --tab-size-github: 8; --radius-card: 10px; --spacing: 0.25rem; }
    :root { --surface: #ffffff; --ink: #111111; }
    .dark { --surface: #111111; --ink: #eeeeee; }
    @utility tab-* { tab-size: --value(--tab-size-*); }
    .content-wrapper { margin: auto; }"#;

fn build_class_checker(root: &str) -> Arc<ClassChecker> {
    let (mut compiler, mut classes) = (ClassCompiler::default(), ProjectClasses::default());
    StylesheetDirectives::parse(root).directives.iter().for_each(|directive| compiler.add_directive(directive));
    classes.add_stylesheet(root);
    Arc::new(ClassChecker::new(vec![Arc::new(compiler)], classes))
}

fn build_panda_sheet() -> TokenSource {
    let colors =
        serde_json::json!({ "blue": { "600": { "value": "#2563eb" } }, "accent": { "value": "{colors.blue.600}" } });
    let tree = serde_json::json!({ "colors": colors, "spacing": { "4": { "value": "16px" } } });
    TokenSource::from_panda_configs(&[serde_json::json!({ "theme": { "tokens": tree } })], "panda.config.ts")
}

/// The language of a case, the code before it, and the design system's tokens.
pub struct Fixture {
    language: Language,
    prefix: &'static str,
    build_tokens: fn() -> TokenSource,
    /// The names and values of a library's theme.
    theme: &'static [(&'static str, &'static str)],
    preset: Preset,
    modules: [(&'static str, &'static str); 2],
    /// The root stylesheet that Tailwind compiles.
    tailwind_root: Option<&'static str>,
}

pub const TSX: Fixture = Fixture {
    language: Language::Tsx,
    prefix: "",
    preset: Preset::Recommended,
    modules: MODULES,
    tailwind_root: None,
    theme: &[],
    build_tokens: || TokenSource::parse_authored(CSS_TOKENS),
};
/// TSX with the design system's components imported.
pub const ELEMENTS: Fixture = Fixture {
    prefix: "import { Action, Button, Heading, Input, Panel, Shape, Stack, Tabs, Title } from \"@acme/ui\";\n",
    ..TSX
};
/// TSX with an icon, and with the components that have parts, variants or deprecated props imported.
pub const PARTS: Fixture = Fixture {
    prefix: "import { Accordion, Badge, Box, Button, CloseButton, Link, Menu, MenuContent, MenuTrigger, Notice, OldButton, Toolbar } \
        from '@acme/ui/parts'; import { Input } from '@acme/ui'; import { Trash } from 'lucide-react';\n",
    modules: PART_MODULES,
    ..TSX
};
pub const CSS: Fixture = Fixture { language: Language::Css, ..TSX };
pub const SCSS: Fixture = Fixture { language: Language::Sass, ..TSX };
pub const VUE: Fixture = Fixture { language: Language::Markup, ..TSX };
/// JSX or a template, as `validate_usage` receives it.
pub const SNIPPET: Fixture = Fixture { language: Language::Elements, ..TSX };
pub const TAILWIND: Fixture = Fixture { build_tokens: || TokenSource::parse_authored(TAILWIND_TOKENS), ..TSX };
pub const CLASSES: Fixture =
    Fixture { build_tokens: || TokenSource::parse_authored(TAILWIND_ROOT), tailwind_root: Some(TAILWIND_ROOT), ..TSX };
pub const CLASSES_IN_MARKUP: Fixture = Fixture { language: Language::Markup, ..CLASSES };
pub const THEME: Fixture = Fixture {
    build_tokens: || {
        TokenSource::parse_authored(
            ":root { --gray-200: #e0e0e0; --color-disabled: #e0e0e0; --color-border: #cccccc; --heading-font-weight: 700 }",
        )
    },
    theme: &[("theme.palette.primary.main", "#1976d2"), ("theme.palette.text.secondary", "#666666")],
    ..TSX
};
pub const PANDA: Fixture = Fixture { build_tokens: build_panda_sheet, ..TSX };

struct NoFiles;

impl ImportResolver for NoFiles {
    fn resolve_import(&self, _: &SourceFile, _: &str) -> Option<&SourceFile> {
        None
    }
}

fn parse_module(code: &str) -> SourceFile {
    SourceFile::parse("index.tsx".into(), Arc::new(code.to_owned())).unwrap()
}

fn add_module(index: &mut ComponentIndex, specifier: &str, code: &str) {
    let file = parse_module(code);
    let names = React.create_evaluator(&NoFiles).list_export_names(&file).0;
    let names: BTreeSet<String> = names.iter().map(ToString::to_string).collect();
    index.exported_roots.extend(names.iter().filter(|name| is_component_name(name)).cloned());
    index.modules.insert(specifier.to_owned(), Exports { names, ..Exports::default() });
}

/// Answers `query` from the module that it names, or else from the first module that has the export.
fn answer_query(mut modules: [(&str, &str); 2], query: &ExportQuery) -> Vec<ExportAnswer> {
    modules.sort_by_key(|(specifier, _)| query.path.specifier.as_deref() != Some(specifier));
    let name = if query.path.is_default { "default" } else { get_root_identifier(&query.path.tag) };
    let answer = modules.iter().find_map(|(_, code)| {
        let file = parse_module(code);
        let mut evaluator = React.create_evaluator(&NoFiles);
        let symbol = evaluator.resolve_export(&file, name, DeclarationSpace::Value)?;
        query.evaluate(&React, &mut evaluator, &symbol)
    });
    answer.into_iter().collect()
}

impl Fixture {
    pub const fn with_preset(self, preset: Preset) -> Self {
        Self { preset, ..self }
    }

    fn create_linter(&self) -> Linter {
        let (mut index, mut styles) = (ComponentIndex::default(), Styles::default());
        for (specifier, code) in self.modules {
            add_module(&mut index, specifier, code);
        }
        styles.add((self.build_tokens)(), LoadScope::Global);
        let to_theme_value = |(name, value): &(&str, &str)| ThemeValue {
            name: (*name).to_owned(),
            theme: None,
            value: Some((*value).to_owned()),
            library_value: None,
            notes: TokenNotes { format: TokenFormat::Javascript, ..TokenNotes::default() },
        };
        styles.replace_with_theme(&Vec::from_iter(self.theme.iter().map(to_theme_value)));
        let matcher = Some(Arc::new(TokenMatcher::new(Arc::new(styles.compute_tokens()), 16.0)));
        Linter {
            framework: &React,
            index: Arc::new(index),
            pending_components: Vec::new(),
            packages: vec!["@acme/ui".into()],
            matcher,
        }
    }

    pub fn lint(&self, code: &str) -> Report {
        let code = format!("{}{code}", self.prefix);
        let (linter, analysis) = (self.create_linter(), analyze_through_json(&code, self.language));
        let rule_settings = Arc::new(RuleSettings { preset: self.preset, ..RuleSettings::default() });
        let mut context = FileContext {
            rule_settings,
            collects_usage: true,
            class_checker: self.tailwind_root.map(build_class_checker),
            ..FileContext::default()
        };
        for (subject, query) in linter.list_export_queries(&code, &analysis.script, &context) {
            context.export_answers.0.insert(subject, answer_query(self.modules, &query));
        }
        let mut report = linter.lint_file(&code, &analysis, &context);
        let site = ReplacementSite { linter: &linter, code: &code, script: &analysis.script, context: &context };
        for diagnostic in &mut report.diagnostics {
            let Some(replacement) = diagnostic.replacement.take() else { continue };
            let root = get_root_identifier(&replacement.tag);
            let new_import = linter.index.find_exporters(root).next().map(|specifier| ReplacementImport {
                statement: format_import_statement(&format!("{{ {root} }}"), specifier),
                specifier: specifier.to_owned(),
            });
            let answers = answer_query(self.modules, &site.build_query(&replacement, new_import.as_ref()));
            diagnostic.fixes.extend(site.build_fix(&replacement, new_import.as_ref(), &answers));
        }
        report
    }

    /// `code` has no diagnostic, and something in it is unchecked for `reason`.
    #[track_caller]
    pub fn assert_unchecked(&self, reason: UncheckedReason, code: &str) {
        self.assert_clean(&[code]);
        assert!(self.lint(code).unchecked.iter().any(|unchecked| unchecked.reason == reason), "{code}");
    }

    pub fn list_rules(&self, code: &str) -> Vec<Rule> {
        self.lint(code).diagnostics.iter().map(|diagnostic| diagnostic.rule).collect()
    }

    /// The one diagnostic of `code`. Each of its fixes must leave code that parses.
    #[track_caller]
    fn expect_diagnostic(&self, rule: Rule, code: &str) -> Diagnostic {
        assert_eq!(self.list_rules(code), [rule], "{code}");
        let diagnostic = self.lint(code).diagnostics.remove(0);
        for index in 0..diagnostic.fixes.len() {
            let fixed = self.apply_fix(code, &diagnostic, index);
            assert!(!self.list_rules(&fixed).contains(&Rule::ParseError), "{fixed}");
        }
        diagnostic
    }

    fn apply_fix(&self, code: &str, diagnostic: &Diagnostic, index: usize) -> String {
        let fixed = apply_edits(&format!("{}{code}", self.prefix), diagnostic.fixes[index].edits()).unwrap().code;
        fixed.strip_prefix(self.prefix).unwrap().to_owned()
    }

    #[track_caller]
    pub fn assert_clean(&self, cases: &[&str]) {
        for code in cases {
            assert_eq!(self.list_rules(code), [], "{code}");
        }
    }

    #[track_caller]
    fn expect_message(&self, rule: Rule, (code, expected): (&str, &str), severity: Severity) -> Diagnostic {
        let diagnostic = self.expect_diagnostic(rule, code);
        let text = format!("{} {}", diagnostic.format_message(), diagnostic.suggestion.as_deref().unwrap_or_default());
        assert!(text.contains(expected), "{code}: {text}");
        assert_eq!(diagnostic.severity, severity, "{code}");
        assert!(!diagnostic.has_automatic_fix(), "{code} has an automatic fix");
        diagnostic
    }

    /// Each case is code, and a part of its one message. The severity is the default, and no fix is automatic.
    #[track_caller]
    pub fn assert_reports(&self, rule: Rule, cases: &[(&str, &str)]) {
        for &case in cases {
            self.expect_message(rule, case, rule.definition().severity);
        }
    }

    /// Like `assert_reports`, for a diagnostic that is downgraded to a warning.
    #[track_caller]
    pub fn assert_warns(&self, rule: Rule, cases: &[(&str, &str)]) {
        for &case in cases {
            self.expect_message(rule, case, Severity::Warning);
        }
    }

    #[track_caller]
    pub fn assert_reports_without_fix(&self, rule: Rule, cases: &[(&str, &str)]) {
        for &case in cases {
            assert!(
                self.expect_message(rule, case, rule.definition().severity).fixes.is_empty(),
                "{} has a fix",
                case.0
            );
        }
    }

    #[track_caller]
    fn assert_first_fix(&self, rule: Rule, cases: &[(&str, &str)], is_automatic: bool) {
        for (code, expected) in cases {
            let diagnostic = self.expect_diagnostic(rule, code);
            assert!(!diagnostic.fixes.is_empty(), "{code} has no fix");
            assert_eq!(diagnostic.has_automatic_fix(), is_automatic, "{code}");
            assert_eq!(self.apply_fix(code, &diagnostic, 0), *expected);
            self.assert_clean(&[expected]);
        }
    }

    /// Each case is code, and the clean code after its first fix, which is only a suggestion.
    #[track_caller]
    pub fn assert_suggests(&self, rule: Rule, cases: &[(&str, &str)]) {
        self.assert_first_fix(rule, cases, false);
    }

    /// Each case is code, and the clean code after its automatic fix.
    #[track_caller]
    pub fn assert_fixes(&self, rule: Rule, cases: &[(&str, &str)]) {
        self.assert_first_fix(rule, cases, true);
    }
}

/// The sandbox returns an analysis as JSON, so every case also tests that it loses nothing.
pub fn analyze_through_json(code: &str, language: Language) -> FileAnalysis {
    serde_json::from_str(&serde_json::to_string(&FileAnalysis::new(code, language)).unwrap()).unwrap()
}
