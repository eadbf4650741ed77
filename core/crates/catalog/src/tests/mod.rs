//! Tests that read a design system from a `MemoryHost`.

mod component_forms;
mod component_paths;
mod contract_assertions;
mod icons;
mod import_resolution;
mod library_props;
mod library_themes;
mod prop_types;
mod stylesheets;
mod tasks;
mod token_files;
mod token_formats;
mod token_loading;
mod token_scripts;
mod type_semantics;
mod wrapped_components;

use std::sync::Arc;

use futures::executor::block_on;
use storybook_io::{Http, Io, MemoryHost};
use storybook_model::{Component, TokenSet};
use storybook_settings::{Environment, Flags, Location, Settings};
use storybook_syntax::STACK_BYTES;

use crate::Catalog;
use crate::read::open_readers;

/// The path, relative to the project's root, and the content of each file.
type Files<'a> = [(&'a str, &'a str)];

/// Opens `from`, a path relative to the project's root, and runs `query` on a thread with `STACK_BYTES` of stack.
fn query_catalog<T: Send>(files: &Files, from: &str, query: impl AsyncFnOnce(&Catalog) -> T + Send) -> T {
    let run_query = async || {
        let host = MemoryHost::new(files.iter().map(|&(path, content)| (format!("/project/{path}"), content)));
        let settings = Settings::new(&Flags::default(), &Environment::new()).unwrap();
        let http = Arc::new(Http::new(Io(Arc::new(host)), settings.network.clone()));
        let readers = open_readers(&http, &settings, &Location::Path(format!("/project/{from}")), &[]).await.unwrap();
        query(&Catalog::new(http.io.clone(), readers, None)).await
    };
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        builder.spawn_scoped(scope, || block_on(run_query())).unwrap().join().unwrap()
    })
}

/// Loads the component or compound part called `name`.
fn load_component(files: &Files, from: &str, name: &str) -> Component {
    query_catalog(files, from, async |catalog| catalog.load_component(name).await.unwrap().get_component().clone())
}

fn load_tokens(files: &Files, from: &str) -> Arc<TokenSet> {
    query_catalog(files, from, async |catalog| catalog.load_tokens().await)
}

/// The suggested values of the prop `prop_name`, with strings unquoted.
fn list_options(component: &Component, prop_name: &str) -> Vec<String> {
    let values = component.find_prop(prop_name).unwrap().get_suggested_values();
    values.into_iter().map(storybook_model::format_unquoted).collect()
}
