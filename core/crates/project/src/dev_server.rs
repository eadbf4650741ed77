//! Reads a project's files from a Vite dev server.

use std::sync::Arc;

use storybook_io::decode_text;
use storybook_model::error::{ErrorCode, Result};
use storybook_syntax::{Dialect, parse_module};
use swc_ecma_ast as ast;
use url::Url;

use super::{Project, paths};

/// The addon's route that returns the names in the directory of its `path` parameter, as a JSON array.
const DIRECTORY_ROUTE: &str = "mcp-storybook-directory";

impl Project {
    /// `directory` is relative to the root. `None` if the server has no `DIRECTORY_ROUTE`.
    async fn fetch_entry_names(&self, server: &Url, directory: &str) -> Option<Arc<Vec<String>>> {
        let fetch = async {
            let mut url = server.join(DIRECTORY_ROUTE).ok()?;
            url.query_pairs_mut().append_pair("path", directory);
            serde_json::from_slice(&self.http.get(&url, None).await.ok()?.body).ok().map(Arc::new)
        };
        self.dev_server_listings.get_or_compute(directory.to_owned(), fetch).await
    }

    /// Saves the request for a candidate of import resolution, whose 404 a browser would log as an error.
    async fn is_known_missing(&self, server: &Url, relative_path: &str) -> bool {
        let mut directory = String::new();
        for segment in relative_path.split('/').skip(1) {
            let Some(names) = self.fetch_entry_names(server, &directory).await else { return false };
            if !names.iter().any(|name| name == segment) {
                return true;
            }
            directory = format!("{directory}/{segment}");
        }
        false
    }

    /// Fetches the untransformed text of `path`, which Vite serves as `export default "…"` for the `raw` query.
    pub(crate) async fn fetch_from_dev_server(&self, server: &Url, path: &str) -> Result<String> {
        let not_found =
            || ErrorCode::NotFound.error(format!("{} was not found on the dev server", self.display_path(path)));
        let mut url = server.clone();
        let relative_path =
            path.strip_prefix(&self.root).filter(|_| paths::is_within(path, &self.root)).ok_or_else(not_found)?;
        if self.is_known_missing(server, relative_path).await {
            return Err(not_found());
        }
        url.path_segments_mut().map_err(|()| not_found())?.pop_if_empty().extend(relative_path.split('/').skip(1));
        url.set_query(Some("import&raw"));
        let response = self.http.get(&url, None).await.inspect_err(|error| {
            // Import resolution treats any error as a missing file.
            if error.code.is_outage() {
                self.record_load_error(&self.display_path(path), &error.message);
            }
        });
        let body = decode_text(&response?.body);
        // React Refresh adds statements before and after the export.
        let module = parse_module(&body, Dialect::Tsx).map_err(|_| not_found())?;
        let export = module.body.iter().find_map(|item| item.as_module_decl()?.as_export_default_expr());
        let text = match export.map(|export| &*export.expr) {
            Some(ast::Expr::Lit(ast::Lit::Str(text))) => Some(text.value.to_string_lossy().into_owned()),
            Some(ast::Expr::Tpl(template)) => {
                template.quasis.first().and_then(|part| Some(part.cooked.as_ref()?.to_string_lossy().into_owned()))
            }
            _ => None,
        };
        Ok(decode_text(text.ok_or_else(not_found)?.as_bytes()))
    }
}
