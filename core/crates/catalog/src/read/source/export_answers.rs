//! Answers a check's queries about exports, from the disk cache where it has them.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures::future::join_all;
use indexmap::IndexMap;
use storybook_frameworks::{ExportAnswer, ExportPath, ExportQuery, QueryKey};
use storybook_model::error::Result;
use storybook_model::{LoadError, get_root_identifier};
use storybook_project::{Project, ProjectLinker};
use storybook_typescript::{DeclarationSpace, Symbol, TypeEvaluator};

use super::story_components::{ListedExport, StoryComponents};
use super::{FRAMEWORK, SourceReader};

/// In a larger check, the queries share their parsed files, and evaluating one costs no more than storing its answer.
const MAX_CACHED_QUERIES: usize = 400;

/// The answers to each query, and the errors of the files that they needed.
type Answers = (Vec<Vec<ExportAnswer>>, Vec<LoadError>);
/// A query, and the file that its specifier resolves to.
type ResolvedQuery = (ExportQuery, Option<String>);

impl SourceReader {
    /// A query has an answer for each declaration that its path can refer to.
    pub(crate) async fn answer_queries(&self, queries: Vec<ExportQuery>) -> Result<Answers> {
        let entry_paths =
            join_all(queries.iter().map(|query| self.resolve_entry_path(query.path.specifier.as_deref()))).await;
        let query_count = self.query_count.fetch_add(queries.len(), Ordering::Relaxed) + queries.len();
        let resolved_queries = queries.into_iter().zip(entry_paths).collect();
        // A server keeps its resolved imports between calls, which a view would resolve again.
        if self.is_check_only && self.project.has_disk_cache() && query_count <= MAX_CACHED_QUERIES {
            self.load_or_evaluate_queries(resolved_queries).await
        } else {
            self.evaluate_queries(&self.project, resolved_queries).await
        }
    }

    /// The key has all that `resolve_symbols` and `ExportQuery::evaluate` read besides files.
    fn format_query_key(&self, (query, entry_path): &ResolvedQuery) -> Option<String> {
        let mut key = format!("answers {:?} {entry_path:?}", QueryKey::new(query)?);
        for ListedExport { export, .. } in self.find_listed_exports(&query.path.tag) {
            key += &format!(" {:?}", [&export.identity, &export.entry_path, &export.exported_name]);
        }
        Some(key)
    }

    async fn load_or_evaluate_queries(&self, queries: Vec<ResolvedQuery>) -> Result<Answers> {
        let (mut answers, mut missing_keys, mut missing_queries) = (Vec::new(), Vec::new(), Vec::new());
        for (index, query) in queries.into_iter().enumerate() {
            let key = self.format_query_key(&query);
            let stored_answers = match &key {
                Some(key) => self.project.load_derived(key).await,
                None => None,
            };
            if stored_answers.is_none() {
                missing_keys.push((index, key));
                missing_queries.push(query);
            }
            answers.push(stored_answers.unwrap_or_default());
        }
        if missing_queries.is_empty() {
            return Ok((answers, Vec::new()));
        }
        let view = self.project.create_tracing_view();
        let (new_answers, load_errors) = self.evaluate_queries(&view, missing_queries).await?;
        let mut entries = Vec::new();
        for ((index, key), new_answers) in missing_keys.iter().zip(&new_answers) {
            let is_reusable = load_errors.is_empty() && new_answers.iter().all(ExportAnswer::is_reusable);
            entries.extend(key.as_deref().filter(|_| is_reusable).map(|key| (key, new_answers)));
            answers[*index] = new_answers.clone();
        }
        view.store_derived(&entries).await;
        Ok((answers, load_errors))
    }

    /// Evaluates `queries` with one evaluator.
    async fn evaluate_queries(&self, project: &Arc<Project>, queries: Vec<ResolvedQuery>) -> Result<Answers> {
        let story_components = self.story_components.clone();
        let answer_all = move |linker: &ProjectLinker<'_>| {
            let mut evaluator = FRAMEWORK.create_evaluator(linker);
            let answer_query = |(query, entry_path): &ResolvedQuery| {
                let symbols =
                    resolve_symbols(&mut evaluator, linker, &story_components, &query.path, entry_path.as_deref());
                symbols.iter().filter_map(|symbol| query.evaluate(FRAMEWORK, &mut evaluator, symbol)).collect()
            };
            queries.iter().map(answer_query).collect()
        };
        project.evaluate(answer_all).await
    }
}

/// The export of the file at `entry_path` that `path` names. If there is none, the components that have that name.
fn resolve_symbols<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    linker: &'a ProjectLinker<'_>,
    story_components: &StoryComponents,
    path: &ExportPath,
    entry_path: Option<&str>,
) -> Vec<Symbol<'a>> {
    let root = get_root_identifier(&path.tag);
    let exported_name = if path.is_default { "default" } else { root };
    if let Some(file) = entry_path.and_then(|entry_path| linker.open_file(entry_path))
        && let Some(symbol) = evaluator.resolve_export(file, exported_name, DeclarationSpace::Value)
    {
        return vec![symbol];
    }
    let listed_exports = story_components.listed_exports.get(root).into_iter().flatten();
    let listed_exports = listed_exports
        .filter(|listed| path.identity.as_ref().is_none_or(|identity| *identity == listed.export.identity));
    let exports: IndexMap<_, _> = listed_exports.map(|listed| (&listed.export.identity, &listed.export)).collect();
    exports.values().filter_map(|export| export.resolve_symbol(evaluator, linker)).collect()
}
