//! The `doctor` command: reports the catalog's contents, missing data and load errors, with remedies.

mod application;

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use storybook_catalog::Catalog;
use storybook_catalog::read::Reader;
use storybook_io::boxed;
use storybook_model::error::Result;
use storybook_model::{Framework, LoadError, SourceInfo, StoryGroup, TokenSet};

use crate::exit::Exit;
use crate::tools::Context;

const MAX_CAUSES: usize = 20;
const MAX_NAMES: usize = 6;

fn format_names<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    storybook_model::format_truncated_list(names, MAX_NAMES)
}

fn format_source(source_info: &SourceInfo) -> String {
    let version = source_info.version.as_ref().map(|version| format!("Storybook {version}"));
    let manifest = source_info.has_manifest.then(|| "with a manifest".to_owned());
    let details: Vec<String> = [version, source_info.builder.clone(), source_info.framework_package.clone(), manifest]
        .into_iter()
        .flatten()
        .collect();
    let status = if source_info.load_errors.is_empty() { details.join(", ") } else { "could not be read".into() };
    let snapshot = source_info.snapshot.as_ref().map(|file| format!("{file}, a snapshot of ")).unwrap_or_default();
    let refs = source_info.unread_refs.iter().map(|id| {
        format!(
            "\n  The Storybook \"{id}\" in `refs` is not read from source. Pass --read-refs, or if its URL is relative or computed, add it as another --from"
        )
    });
    format!("{snapshot}{}\n  {status}{}", source_info.location, refs.collect::<String>())
}

fn get_docgen_advice(framework: Framework) -> &'static str {
    match framework {
        Framework::React => {
            "Set `component` in each meta, and `typescript.reactDocgen: \"react-docgen-typescript\"` in .storybook/main"
        }
        Framework::Vue => "Set `component` in each meta, and the framework option `docgen: \"vue-component-meta\"`",
        Framework::Svelte => "Set `component` in each meta, and leave the framework option `docgen` on",
        Framework::Angular => "Set `component` in each meta, run Compodoc, and call `setCompodocJson` in the preview",
        Framework::WebComponents => {
            "Set `component` to the tag in each meta, and call `setCustomElementsManifest` in the preview"
        }
        Framework::Html => "HTML stories have no docgen, so describe their props in `argTypes`",
    }
}

async fn describe_missing_data(catalog: &Catalog, groups: &[Arc<StoryGroup>], tokens: &TokenSet) -> Vec<String> {
    let loaded_groups = || groups.iter().filter(|group| group.fatal_error.is_none());
    let untyped: Vec<_> = loaded_groups().filter(|group| !group.component.has_typed_props()).collect();
    let (mut messages, is_application) = (Vec::new(), catalog.get_application().is_some());
    if let Some(first) = untyped.first() {
        let names = format_names(untyped.iter().map(|group| group.name()));
        messages.push(match catalog.readers().iter().all(|reader| reader.project().is_some()) {
            true if is_application => format!("No prop types for {names}.\n    Annotate their props, and install the packages that their types come from."),
            true => format!("No prop types for {names}.\n    Set `component` in each meta, and install the packages that their types come from."),
            false => format!("No prop types for {names}: the build has no docgen for them.\n    {}.", get_docgen_advice(first.framework)),
        });
    }
    let mut names_without_import = Vec::new();
    for group in loaded_groups()
        .filter(|group| group.component.export_name.is_some() && group.framework.is_tag_imported_by_name())
    {
        names_without_import
            .extend(catalog.resolve_import_statement(group, &group.component).await.is_none().then(|| group.name()));
    }
    if !names_without_import.is_empty() {
        messages.push(format!(
            "No import line for {}: no entry point, manifest or docs page specifies one.\n    Pass --package NAME.",
            format_names(names_without_import)
        ));
    }
    if is_application && groups.is_empty() {
        messages.push("No components: no file renders one of a library, and there is no directory such as src/components.\n    Name the design system with --from, or with `from` in mcp-storybook.json.".into());
    }
    if tokens.tokens.is_empty() && is_application {
        messages.push("No tokens: no stylesheet or theme of the application or its libraries defines any.\n    If they are in a package or a file that was not found, add `--from . --from LOCATION`.".into());
    } else if tokens.tokens.is_empty() && !groups.is_empty() {
        messages.push("No tokens: no CSS that was read defines custom properties on :root or a theme.\n    Import the tokens' stylesheet in the preview.".into());
    }
    let props = || loaded_groups().flat_map(|group| group.component.props.iter().map(move |prop| (group, prop)));
    let stale = props().filter(|(_, prop)| {
        !prop.find_stale_options().is_empty() || prop.conflicts.iter().any(|conflict| conflict.field == "type")
    });
    let stale: Vec<String> = stale.map(|(group, prop)| format!("{}.{}", group.name(), prop.name)).collect();
    if !stale.is_empty() {
        let names = format_names(stale.iter().map(String::as_str));
        messages.push(format!("Stories offer values that the type does not allow for {names}. The type is used.\n    Update their `argTypes`."));
    }
    messages
}

/// Groups load errors by cause, because one invalid file often affects many subjects.
fn group_by_cause<'a>(load_errors: impl Iterator<Item = &'a LoadError>) -> Vec<String> {
    let mut causes = IndexMap::<&str, BTreeSet<&str>>::new();
    load_errors.for_each(|load_error| _ = causes.entry(&load_error.cause).or_default().insert(&load_error.subject));
    let omitted_causes = causes.split_off(causes.len().min(MAX_CAUSES));
    let overflow_line =
        (!omitted_causes.is_empty()).then(|| format!("Also {}", format_names(omitted_causes.into_values().flatten())));
    causes
        .into_iter()
        .map(|(cause, subjects)| format!("{}:\n    {cause}", format_names(subjects)))
        .chain(overflow_line)
        .collect()
}

#[boxed]
pub async fn run_diagnostics(context: Context) -> Result<Exit> {
    let catalog = context.get_catalog()?;
    let (sources, groups, pages, tokens) = futures::join!(
        catalog.get_source_infos(),
        catalog.load_all_story_groups(),
        catalog.load_authored_pages(),
        catalog.load_tokens()
    );
    let count_groups = |predicate: fn(&StoryGroup) -> bool| groups.iter().filter(|group| predicate(group)).count();
    let themes: BTreeSet<&str> =
        tokens.tokens.iter().flat_map(|token| token.themes.keys()).map(String::as_str).collect();
    let themes = if themes.is_empty() { String::new() } else { format!("; themes: {}", format_names(themes)) };
    let summary_lines = vec![
        format!(
            "{} components, {} with typed props",
            groups.len(),
            count_groups(|group| group.component.has_typed_props())
        ),
        format!("{} props", groups.iter().map(|group| group.component.visible_props().count()).sum::<usize>()),
        format!("{} stories", groups.iter().map(|group| group.stories.len()).sum::<usize>()),
        format!("{} written docs pages", pages.iter().filter(|(_, page)| page.is_ok()).count()),
        format!("{} tokens{themes}", tokens.tokens.len()),
    ];
    let page_errors = pages.iter().filter_map(|(entry, page)| {
        Some(LoadError::new(format!("the page {}", entry.id), &page.as_ref().err()?.message))
    });
    let page_errors: Vec<LoadError> = page_errors.collect();
    let source_errors = catalog.get_load_errors();
    let error_lines = group_by_cause(
        source_errors
            .iter()
            .chain(groups.iter().flat_map(|group| &group.load_errors))
            .chain(&page_errors)
            .chain(&tokens.load_errors),
    );
    let status = u8::from(!error_lines.is_empty());

    let (mut discovered, mut skipped) = (Vec::new(), Vec::new());
    let mut missing_data = describe_missing_data(catalog, &groups, &tokens).await;
    let application_project = catalog.get_application_project();
    if let Some((application, project)) = catalog.get_application().zip(application_project) {
        discovered = application::describe_discovered(project, application);
        skipped = application::describe_skipped(project, application).await;
        missing_data.extend(application::describe_missing_setup(project, application).await);
    }
    // The readers of an application's libraries share its project, and are listed under "Discovered".
    let is_discovered = |reader: &Arc<dyn Reader>| {
        let projects = reader.project().zip(application_project);
        reader.get_application().is_none() && projects.is_some_and(|(left, right)| Arc::ptr_eq(left, right))
    };
    let named_sources = sources.iter().zip(catalog.readers()).filter(|(_, reader)| !is_discovered(reader));
    let mut blocks: Vec<String> = named_sources.map(|(source_info, _)| format_source(source_info)).collect();
    for (heading, lines) in [
        ("Discovered", discovered),
        ("Skipped", skipped),
        ("Found", summary_lines),
        ("Not found", missing_data),
        ("Could not read", error_lines),
    ] {
        blocks.extend((!lines.is_empty()).then(|| format!("{heading}\n  {}", lines.join("\n  "))));
    }
    Ok(Exit::from_stdout(&blocks.join("\n\n"), status))
}
