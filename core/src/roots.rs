//! Takes the project from the roots of an MCP client that started the server in another directory.

use std::sync::Arc;

use futures::future::BoxFuture;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value as Json;
use storybook_io::{Effect, Failure, Host, Io, Job, Outcome};
use storybook_model::error::{ErrorCode, Result};
use storybook_project::paths;
use storybook_settings::Settings;
use url::Url;

use crate::engine::Engine;
use crate::locations::{WorkingDirectory, resolve_locations};

#[derive(Deserialize)]
struct ListRootsResult {
    roots: Vec<Root>,
}

#[derive(Deserialize)]
struct Root {
    uri: String,
}

/// A host whose relative paths start at `directory`.
struct RelocatedHost {
    io: Io,
    directory: String,
}

impl Host for RelocatedHost {
    fn now(&self) -> u64 {
        self.io.now()
    }

    fn perform(&self, mut effect: Effect) -> BoxFuture<'static, Result<Outcome, Failure>> {
        let effect_paths = match &mut effect {
            Effect::Read { path, .. } | Effect::List { path } => std::slice::from_mut(path),
            Effect::Replace(replacement) => std::slice::from_mut(&mut replacement.path),
            Effect::Fingerprint { paths } => paths,
            _ => &mut [],
        };
        for path in effect_paths.iter_mut().filter(|path| !path.starts_with(['/', '\\']) && path.get(1..2) != Some(":"))
        {
            *path = format!("{}/{path}", self.directory);
        }
        self.io.0.perform(effect)
    }

    fn spawn(&self, job: Job) {
        self.io.0.spawn(job);
    }
}

/// Returns `None` unless `uri` is a `file:` URL on this machine. `Url::to_file_path` does not exist in WebAssembly.
fn parse_directory(uri: &str) -> Option<String> {
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "file" && url.host().is_none())?;
    let path = percent_decode_str(url.path()).decode_utf8().ok()?;
    let has_drive_letter = path.get(2..3) == Some(":");
    Some(paths::join("", if has_drive_letter { &path[1..] } else { &path })).filter(|path| !path.starts_with("//"))
}

pub struct RootSelector {
    /// Its locations are not resolved yet.
    settings: Settings,
    /// The most recently selected root, and its engine.
    selected: async_lock::Mutex<Option<(String, Arc<Engine>)>>,
}

impl RootSelector {
    pub fn new(settings: Settings) -> Self {
        Self { settings, selected: Default::default() }
    }

    /// The engine of the first project in `roots`. If `roots` is not a `roots/list` result, the previous engine.
    pub async fn select_engine(&self, default_engine: &Engine, roots: &Json) -> Result<Option<Arc<Engine>>> {
        let mut selected = self.selected.lock().await;
        let Ok(ListRootsResult { roots }) = ListRootsResult::deserialize(roots) else {
            return Ok(selected.as_ref().map(|(_, engine)| engine.clone()));
        };
        for directory in roots.iter().filter_map(|root| parse_directory(&root.uri)).collect::<Vec<_>>() {
            if let Some((_, engine)) =
                selected.as_ref().filter(|(selected_directory, _)| *selected_directory == directory)
            {
                return Ok(Some(engine.clone()));
            }
            let io = Io(Arc::new(RelocatedHost { io: default_engine.http.io.clone(), directory: directory.clone() }));
            let resolved = Box::pin(resolve_locations(&io, &self.settings, None)).await;
            let (locations, working_directory) =
                resolved.map_err(|message| ErrorCode::ConfigurationError.error(message))?;
            let has_new_location = locations.len() > self.settings.locations.len();
            if working_directory == WorkingDirectory::InProject || has_new_location {
                let mut engine = Engine::new(io, Settings { locations, ..self.settings.clone() });
                engine.sandboxed_parser.clone_from(&default_engine.sandboxed_parser);
                return Ok(Some(selected.insert((directory, Arc::new(engine))).1.clone()));
            }
        }
        *selected = None;
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::parse_directory;

    #[test]
    fn parses_only_local_file_urls() {
        assert_eq!(parse_directory("file:///home/a%20b/").as_deref(), Some("/home/a b"));
        assert_eq!(parse_directory("file:///c%3A/shop").as_deref(), Some("c:/shop"));
        for uri in ["file://server/share", "https://example.test/a", "shop"] {
            assert_eq!(parse_directory(uri), None);
        }
    }
}
