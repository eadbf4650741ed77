//! The one check pipeline, which the CLI, the hook, the tools and the panel share: parse, resolve re-exports, lint,
//! apply the config, and verify fixes.

mod answer_cache;
mod application;
mod config;
mod design_system;
mod directive_scopes;
mod evidence;
mod example;
mod export_evaluator;
mod members;
mod parser;
mod reexports;
mod replacements;
mod source_scan;
mod tailwind_setup;

use std::sync::{Arc, OnceLock};

use async_lock::OnceCell;
use futures::future::OptionFuture;
use storybook_catalog::Catalog;
use storybook_frameworks::ScriptElements;
use storybook_io::{Memo, boxed};
use storybook_lint::{FileAnalysis, FileContext, Language, Linter, ReplacementSite, Report, Rule, UncheckedReason};
use storybook_model::error::Result;
use storybook_model::{Component, Exports, LoadError, LoadErrorKind, TokenSet};
use storybook_settings::Settings;
use storybook_syntax::paths;

pub use self::application::{Application, ApplicationCache, ProjectAccess};
pub use self::config::Config;
pub use self::design_system::{DesignSystem, DesignSystemCache};
use self::evidence::FixVerifier;
pub use self::example::{ExampleReport, check_example};
use self::export_evaluator::ExportEvaluator;
pub use self::parser::{Parse, Parser, SandboxedParser};
use self::source_scan::SourceScans;
use self::tailwind_setup::TailwindSetups;

/// What a caller needs from the pipeline. Each option costs reads that other callers can avoid.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// The element rules, without loading tokens.
    Elements,
    /// All rules. Fixes of style values stay suggestions.
    AllRules,
    /// All rules, and fixes are verified against the application's files.
    AllRulesAndFixes,
    /// Like `AllRules`, and each report has `usage`.
    Usage,
}

pub struct PipelineOptions<'a> {
    pub scope: Scope,
    pub settings: &'a Settings,
    pub pending_components: Vec<Component>,
    /// The packages that the design system is imported from.
    pub packages: Vec<String>,
}

/// Code to check.
pub struct SourceCode {
    /// Relative to the working directory, or absolute. The file need not exist.
    pub path: String,
    pub language: Language,
    pub text: Arc<String>,
}

impl SourceCode {
    pub fn new(path: &str, text: Arc<String>) -> Self {
        Self { path: path.to_owned(), language: Language::from_filename(path), text }
    }
}

/// The part of the pipeline that needs the design system's tokens.
struct StyleChecker {
    /// Has a matcher, and so runs all rules.
    linter: Arc<Linter>,
    verifier: Option<FixVerifier>,
    tailwind: Option<TailwindSetups>,
}

pub struct Pipeline {
    pub parser: Parser,
    pub application: Application,
    design_system: Arc<DesignSystem>,
    /// The errors in the stored components.
    load_errors: Vec<LoadError>,
    /// Set once a file has needed the stories of components that are evaluated on demand.
    story_errors: OnceLock<Vec<LoadError>>,
    exports: ExportEvaluator,
    /// Has no matcher, and so runs the element rules only.
    linter: Arc<Linter>,
    scans: Option<Arc<SourceScans>>,
    scope: Scope,
    settings: Settings,
    style_checker: OnceCell<StyleChecker>,
    /// The pipelines for `DesignSystem::members`.
    members: Memo<String, Result<Arc<Pipeline>>>,
}

impl Pipeline {
    /// Tokens are loaded with the components, which saves round trips and reports a broken token file in every run. The
    /// search of an installed package would take most of a check's time, so it waits for the first file that has styles.
    pub fn loads_tokens_eagerly(catalog: &Catalog) -> bool {
        !catalog.list_exported_components().any(|(_, identity)| identity.contains("/node_modules/"))
    }

    pub async fn new(
        parser: Parser,
        design_system: &Arc<DesignSystem>,
        application: Application,
        options: PipelineOptions<'_>,
    ) -> Self {
        let PipelineOptions { scope, settings, pending_components, packages } = options;
        let loads_tokens = scope != Scope::Elements && Self::loads_tokens_eagerly(&design_system.catalog);
        let load_matcher = OptionFuture::from(loads_tokens.then(|| design_system.load_matcher()));
        let (components, _) = futures::join!(design_system.load_components(), load_matcher);
        let linter = Linter {
            framework: &storybook_frameworks::React,
            index: components.index.clone(),
            pending_components,
            packages,
            matcher: None,
        };
        let pipeline = Self {
            parser,
            scans: application.project.clone().map(|project| Arc::new(SourceScans::new(project))),
            application,
            design_system: design_system.clone(),
            load_errors: components.load_errors.clone(),
            story_errors: OnceLock::new(),
            exports: ExportEvaluator::new(design_system.catalog.clone()),
            linter: Arc::new(linter),
            scope,
            settings: settings.clone(),
            style_checker: OnceCell::new(),
            members: Memo::default(),
        };
        if loads_tokens {
            pipeline.load_style_checker().await;
        }
        pipeline
    }

    async fn load_style_checker(&self) -> &StyleChecker {
        let load = async || {
            let matcher = Some(self.design_system.load_matcher().await);
            let (linter, catalog) =
                (Arc::new(Linter { matcher, ..(*self.linter).clone() }), &self.design_system.catalog);
            let scans = self.scans.clone().filter(|_| self.scope == Scope::AllRulesAndFixes);
            let verifier = scans
                .map(|scans| FixVerifier::new(scans, self.parser.clone(), linter.clone(), catalog, &self.settings));
            StyleChecker { linter, verifier, tailwind: self.scans.clone().map(TailwindSetups::new) }
        };
        self.style_checker.get_or_init(load).await
    }

    /// `None` if the tokens have not been needed.
    fn get_loaded_tokens(&self) -> Option<&TokenSet> {
        Some(&self.style_checker.get()?.linter.matcher.as_ref()?.set)
    }

    /// What could not be read of the design system for the files so far, and so was not checked against.
    pub fn get_load_errors(&self) -> Vec<LoadError> {
        let token_errors = self.get_loaded_tokens().into_iter().flat_map(|tokens| &tokens.load_errors);
        let stored_errors =
            self.load_errors.iter().chain(token_errors).chain(self.story_errors.get().into_iter().flatten()).cloned();
        let members = self.members.get_completed().into_iter().filter_map(|(_, member)| member.ok());
        let member_errors: std::collections::BTreeSet<_> =
            members.flat_map(|member| member.get_load_errors()).collect();
        let load_errors = stored_errors.chain(self.exports.get_load_errors()).chain(member_errors);
        let unique_errors: indexmap::IndexSet<_> =
            load_errors.filter(|error| error.kind == LoadErrorKind::Unreadable).collect();
        unique_errors.into_iter().collect()
    }

    pub fn list_component_names(&self) -> impl Iterator<Item = &str> {
        self.linter.list_component_names()
    }

    /// Whether the design system has neither components nor tokens.
    pub fn is_design_system_empty(&self) -> bool {
        self.linter.index.is_empty() && self.get_loaded_tokens().is_none_or(|set| set.tokens.is_empty())
    }

    /// Checks a named file, unless the config ignores it.
    #[boxed]
    pub async fn check_file(&self, source: &SourceCode) -> Result<Report> {
        if self.application.config.is_ignored(&self.application.to_absolute_path(&source.path)) {
            let mut report = Report::default();
            report.add_unchecked(UncheckedReason::IgnoredFile, &source.path);
            return Ok(report);
        }
        self.check_analysis(source, self.parser.analyze(&source.text, source.language).await?).await
    }

    #[boxed]
    pub async fn check_analysis(&self, source: &SourceCode, analysis: FileAnalysis) -> Result<Report> {
        let member = self.select_member_pipeline(&self.application.to_absolute_path(&source.path)).await?;
        member.as_deref().unwrap_or(self).lint_analysis(source, analysis).await
    }

    #[boxed]
    async fn lint_analysis(&self, source: &SourceCode, mut analysis: FileAnalysis) -> Result<Report> {
        let path = self.application.to_absolute_path(&source.path);
        let mut context = FileContext {
            name: source.path.clone(),
            is_design_system_source: self.linter.index.source_directories.contains(paths::parent(&path)),
            reexports: match &self.application.project {
                Some(project) => {
                    reexports::resolve_reexports(project, &self.linter, &self.exports, &path, &analysis).await?
                }
                None => Default::default(),
            },
            rule_settings: self.application.config.rule_settings.clone(),
            collects_usage: self.scope == Scope::Usage,
            ..FileContext::default()
        };
        if let Some(project) = &self.application.project {
            context.directive_scopes =
                directive_scopes::load_directive_scopes(project, &path, &source.text, &analysis.script.elements)
                    .await?;
        }
        self.load_used_exports(&path, &source.text, &analysis.script, &mut context).await?;
        context.export_answers.remove_options(&mut analysis);
        let needs_tokens = self.scope != Scope::Elements && analysis.has_styles();
        let style_checker = OptionFuture::from(needs_tokens.then(|| self.load_style_checker())).await;
        if let Some(StyleChecker { linter, tailwind: Some(tailwind), .. }) = style_checker
            && !analysis.styling.class_names.is_empty()
        {
            let has_tailwind_tokens = linter.matcher.as_ref().is_some_and(|matcher| matcher.has_tailwind_tokens);
            context.class_checker = tailwind.load_checker(&path, &source.text, &analysis, has_tailwind_tokens).await;
        }
        let linter = style_checker.map_or(&self.linter, |checker| &checker.linter);
        let (mut report, analysis, context) = self.run_rules(linter, source, analysis, context).await?;
        // The panel, which has no project, also offers edits.
        if analysis.is_script && (self.scope == Scope::AllRulesAndFixes || self.application.project.is_none()) {
            let site = ReplacementSite {
                linter: &self.linter,
                code: &source.text,
                script: &analysis.script,
                context: &context,
            };
            self.add_replacement_fixes(&path, &site, &mut report.diagnostics).await?;
        }
        self.remove_project_variables(&path, &source.text, &mut report).await;
        if let Some(verifier) = style_checker.and_then(|checker| checker.verifier.as_ref()) {
            verifier.verify_fixes(&path, &source.text, &analysis, &mut report.diagnostics).await;
        }
        Ok(report)
    }

    /// Whether the file at `path` resolves `specifier` to a file of the project, and not through a package.
    async fn is_path_alias(&self, path: &str, specifier: &str) -> bool {
        let (Some(project), directory) = (&self.application.project, paths::parent(path)) else { return false };
        project.find_package(directory, specifier).await.is_none()
            && project.resolve_import(directory, specifier).await.is_some()
    }

    /// Adds to `context` the modules and the contracts that `script` uses, and the stories if those do not suffice.
    async fn load_used_exports(
        &self,
        path: &str,
        code: &str,
        script: &ScriptElements,
        context: &mut FileContext,
    ) -> Result<()> {
        for specifier in self.linter.list_unlisted_modules(script) {
            let module = match self.design_system.catalog.load_export_names(specifier).await {
                None if self.is_path_alias(path, specifier).await => {
                    Some(Arc::new(Exports { is_open: true, ..Exports::default() }))
                }
                module => module,
            };
            context.modules.extend(module.map(|module| (specifier.to_owned(), module)));
        }
        let (subjects, queries): (Vec<_>, Vec<_>) =
            self.linter.list_export_queries(code, script, context).into_iter().unzip();
        context.export_answers.0.extend(subjects.into_iter().zip(self.exports.answer_queries(queries).await?));
        if context.export_answers.needs_stories(script) {
            let components = self.design_system.load_components_with_stories().await;
            self.story_errors.get_or_init(|| components.load_errors.clone());
            context.index_with_stories = Some(components.index.clone());
        }
        Ok(())
    }

    /// If a prop is undocumented, the stories are loaded, and the rules run again with the props that they pass.
    async fn run_rules(
        &self,
        linter: &Arc<Linter>,
        source: &SourceCode,
        analysis: FileAnalysis,
        context: FileContext,
    ) -> Result<(Report, FileAnalysis, FileContext)> {
        let lint_file = |analysis: FileAnalysis, context: FileContext| {
            let (linter, text) = (linter.clone(), source.text.clone());
            self.parser.io.run_job(move || (linter.lint_file(&text, &analysis, &context), analysis, context))
        };
        let (report, analysis, mut context) = lint_file(analysis, context).await?;
        let is_undocumented = |diagnostic: &storybook_lint::Diagnostic| {
            diagnostic.rule == Rule::UnknownProp && diagnostic.severity == storybook_lint::Severity::Warning
        };
        if context.index_with_stories.is_some() || !report.diagnostics.iter().any(is_undocumented) {
            return Ok((report, analysis, context));
        }
        context.index_with_stories = Some(self.design_system.load_components_with_stories().await.index.clone());
        lint_file(analysis, context).await
    }

    /// Removes `unknown_token` for variables that the project defines. Its files are read only if there is such a diagnostic.
    async fn remove_project_variables(&self, path: &str, code: &str, report: &mut Report) {
        let has_unknown_token = report.diagnostics.iter().any(|diagnostic| diagnostic.rule == Rule::UnknownToken);
        let Some(scans) = self.scans.as_ref().filter(|_| has_unknown_token) else { return };
        let scan = scans.load_scan(path).await;
        for diagnostic in std::mem::take(&mut report.diagnostics) {
            match code.get(diagnostic.range.clone()).filter(|_| diagnostic.rule == Rule::UnknownToken) {
                Some(name) if scan.may_define(name) => {}
                Some(name) if scan.may_build_name(name) => {
                    report.add_unchecked(UncheckedReason::ComputedVariable, name)
                }
                _ => report.diagnostics.push(diagnostic),
            }
        }
    }
}
