//! The tokens of one document, computed from the stylesheets and configurations that it loads.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use storybook_catalog::read::{TokenLoader, is_font_stylesheet};
use storybook_lint::{DEFAULT_REM_PIXELS, TokenMatcher};
use storybook_model::LoadErrorKind;
use storybook_syntax::{contains_substring, paths};
use storybook_tokens::{LoadScope, Styles, StylesheetImport, TokenSource, may_conflict_with_utility};

use super::entry_points::StyleSources;
use super::module_graph::ModuleGraph;
use super::overrides::Overrides;

const MAX_STYLESHEETS: usize = 2000;

/// How the document's stylesheets use Tailwind.
#[derive(Default)]
pub struct TailwindSetup {
    /// An option such as `source()` changes which theme variables are emitted, or two stylesheets differ in `prefix()`.
    pub has_import_options: bool,
    /// `tailwind.config` is in effect.
    pub reads_configuration: bool,
    /// `tailwind.config` has a scale for one group of utilities, such as `backgroundColor`, or a prefix.
    pub has_utility_scales: bool,
}

pub struct LoadedStyles {
    pub tokens: TokenMatcher,
    pub tailwind: TailwindSetup,
    pub application_overrides: Arc<Overrides>,
    /// The overrides in the loaded stylesheets, which no file imports if they are assumed.
    pub loaded_overrides: Overrides,
}

struct Loader<'a> {
    graph: &'a ModuleGraph,
    tailwind: TailwindSetup,
    /// The prefix of each root stylesheet that Tailwind compiles a theme for.
    tailwind_prefixes: HashSet<Option<String>>,
    overrides: Overrides,
}

enum Step {
    Read { path: String, is_conditional: bool },
    Add { sheet: Box<TokenSource>, is_conditional: bool },
}

fn is_tailwind_import(import: &StylesheetImport) -> bool {
    paths::is_within(&import.specifier, "tailwindcss")
}

impl Loader<'_> {
    /// Reads `root` and its imports, each after those that it imports. The flag is true for a conditional stylesheet.
    async fn read_stylesheet_tree(&mut self, root: String) -> Option<Vec<(TokenSource, bool)>> {
        let mut stack = vec![Step::Read { path: root, is_conditional: false }];
        let (mut sheets, mut was_conditional) = (Vec::new(), HashMap::new());
        while let Some(step) = stack.pop() {
            let (path, is_conditional) = match step {
                Step::Read { path, is_conditional } => (path, is_conditional),
                Step::Add { sheet, is_conditional } => {
                    sheets.push((*sheet, is_conditional));
                    continue;
                }
            };
            // A stylesheet is read again only if it was first reached through a conditional import.
            if was_conditional.get(&path).is_some_and(|was_conditional| is_conditional || !was_conditional) {
                continue;
            }
            was_conditional.insert(path.clone(), is_conditional);
            (was_conditional.len() <= MAX_STYLESHEETS).then_some(())?;
            let text = self.graph.project.read_text(&path).await.ok()?;
            self.overrides.add_file(&path, &text);
            let (sheet, mut import_steps) = (Box::new(TokenSource::parse_authored(&text)), Vec::new());
            for import in sheet.imports.iter().rev() {
                // The options of Tailwind's own import are not conditions.
                let is_conditional = is_conditional || (import.is_conditional && !is_tailwind_import(import));
                let imported = self.graph.resolve_stylesheet(&path, &import.specifier).await;
                let is_ignorable = is_tailwind_import(import)
                    || is_font_stylesheet(&import.specifier)
                    || import.specifier.starts_with("sass:");
                (imported.is_some() || is_ignorable).then_some(())?;
                import_steps.extend(imported.map(|path| Step::Read { path, is_conditional }));
            }
            stack.push(Step::Add { sheet, is_conditional });
            stack.extend(import_steps);
        }
        Some(sheets)
    }

    /// Adds `root` and its imports to `styles`. `None` if one of them cannot be read.
    async fn add_stylesheet_tree(&mut self, styles: &mut Styles, root: String, assumes_tailwind: bool) -> Option<()> {
        let sheets = self.read_stylesheet_tree(root).await?;
        let tailwind_imports =
            || sheets.iter().flat_map(|(sheet, _)| &sheet.imports).filter(|import| is_tailwind_import(import));
        // Tailwind compiles each root stylesheet separately, and a browser ignores `@theme`.
        let compiles_theme = assumes_tailwind || tailwind_imports().next().is_some();
        self.tailwind.has_import_options |= tailwind_imports().any(|import| import.is_conditional);
        let prefixes =
            sheets.iter().filter_map(|(sheet, is_conditional)| Some((sheet.get_tailwind_prefix()?, is_conditional)));
        for (prefix, is_conditional) in prefixes.clone() {
            self.tailwind_prefixes.insert(Some(prefix.to_owned()));
            self.tailwind.has_import_options |= *is_conditional;
        }
        if prefixes.count() == 0 && tailwind_imports().next().is_some() {
            self.tailwind_prefixes.insert(None);
        }
        self.tailwind.has_import_options |= self.tailwind_prefixes.len() > 1;
        for (mut sheet, is_conditional) in sheets {
            if !compiles_theme {
                sheet.remove_tailwind_theme();
            }
            self.tailwind.reads_configuration |= sheet.loads_tailwind_config && !is_conditional;
            if is_conditional { styles.add_overrides(sheet) } else { styles.add(sheet, LoadScope::Global) }
        }
        Some(())
    }
}

fn has_utility_scales(configuration: &str) -> bool {
    let keys = configuration
        .split(':')
        .filter_map(|before| before.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()));
    // `fontSize` is read as tokens, and a lower-case key is usually a color's name.
    keys.into_iter().any(|key| {
        matches!(key, "prefix" | "padding" | "margin" | "gap" | "inset" | "space" | "fill" | "stroke")
            || (key.contains(char::is_uppercase) && key != "fontSize" && may_conflict_with_utility(key))
    })
}

impl LoadedStyles {
    /// `None` if one of the `sources` cannot be read.
    pub async fn load(
        graph: &ModuleGraph,
        application_overrides: Arc<Overrides>,
        sources: StyleSources,
    ) -> Option<Arc<Self>> {
        let (stylesheets, mut configurations): (Vec<_>, Vec<_>) =
            sources.paths.into_iter().partition(|path| paths::is_stylesheet(path));
        configurations.retain(|path| paths::is_script(path));
        let is_assumed = sources.is_assumed;
        let tailwind = TailwindSetup { reads_configuration: is_assumed, ..TailwindSetup::default() };
        let mut loader = Loader { graph, tailwind, tailwind_prefixes: HashSet::new(), overrides: Overrides::default() };
        let mut token_loader = TokenLoader::new(&graph.project);
        for root in stylesheets.into_iter().collect::<indexmap::IndexSet<_>>() {
            loader.add_stylesheet_tree(&mut token_loader.styles, root, is_assumed).await?;
        }
        token_loader.load_scripts(&configurations, false).await;
        for path in configurations.iter().filter(|path| paths::file_name(path).starts_with("tailwind")) {
            loader.tailwind.has_utility_scales |= has_utility_scales(&graph.project.read_text(path).await.ok()?);
        }
        let (mut styles, stylesheets) = (token_loader.styles, application_overrides.stylesheets.clone());
        let compute_tokens = move || {
            for text in stylesheets.iter().filter(|text| contains_substring(text, "--")) {
                styles.add_overrides(TokenSource::parse_authored(text));
            }
            TokenMatcher::new(Arc::new(styles.compute_tokens()), DEFAULT_REM_PIXELS)
        };
        let tokens = graph.project.http.io.run_job(compute_tokens).await.ok()?;
        let is_complete = tokens.set.load_errors.iter().all(|error| error.kind != LoadErrorKind::Unreadable);
        let Loader { tailwind, overrides, .. } = loader;
        is_complete.then(|| Arc::new(Self { tokens, tailwind, application_overrides, loaded_overrides: overrides }))
    }
}
