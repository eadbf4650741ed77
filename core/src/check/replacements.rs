//! Loads the imports and the contracts that the edits which replace a tag need.

use storybook_catalog::read::parse_import_specifier;
use storybook_lint::{Diagnostic, ReplacementImport, ReplacementSite};
use storybook_model::error::Result;
use storybook_model::{format_import_statement, get_root_identifier};
use storybook_syntax::paths;

use super::Pipeline;

impl Pipeline {
    /// The statement with which the file at `path` imports `tag`.
    async fn resolve_replacement_import(&self, path: &str, tag: &str) -> Option<ReplacementImport> {
        let statement = self.design_system.catalog.resolve_import_for_tag(tag).await?;
        let mut specifier = parse_import_specifier(&statement)?;
        if specifier.starts_with('.') {
            let project = self.application.project.as_ref()?;
            project.resolve_import(&project.root, &specifier).await?;
            specifier = paths::get_relative_path(paths::parent(path), &paths::join(&project.root, &specifier));
        }
        let root = get_root_identifier(tag);
        let clause = match statement.as_str() {
            _ if statement.contains(" as ") => return None,
            _ if statement.contains('{') => format!("{{ {root} }}"),
            _ => root.to_owned(),
        };
        Some(ReplacementImport { statement: format_import_statement(&clause, &specifier), specifier })
    }

    /// Adds a fix to each of `diagnostics` whose `replacement` compiles in the file at `path`.
    pub(super) async fn add_replacement_fixes(
        &self,
        path: &str,
        site: &ReplacementSite<'_>,
        diagnostics: &mut [Diagnostic],
    ) -> Result<()> {
        let (mut pending, mut queries) = (Vec::new(), Vec::new());
        for diagnostic in diagnostics {
            let Some(replacement) = diagnostic.replacement.take() else { continue };
            let new_import = match site.needs_import(&replacement) {
                true => self.resolve_replacement_import(path, &replacement.tag).await,
                false => None,
            };
            queries.push(site.build_query(&replacement, new_import.as_ref()));
            pending.push((diagnostic, replacement, new_import));
        }
        let answers = self.exports.answer_queries(queries).await?;
        for ((diagnostic, replacement, new_import), answers) in pending.into_iter().zip(answers) {
            diagnostic.fixes.extend(site.build_fix(&replacement, new_import.as_ref(), &answers));
        }
        Ok(())
    }
}
