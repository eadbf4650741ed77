//! The generated page that lists what an application has, and lacks, for its libraries to work.

use storybook_discovery::{DiscoveredApplication, LibraryRole, SetupItem, SetupKind, collect_setup};
use storybook_io::boxed;
use storybook_model::{Entry, EntryKind, Page};
use storybook_project::Project;
use storybook_syntax::format_code_span;

use super::{SourceReader, config};

pub const SETUP_PAGE_ID: &str = "application-setup--docs";
const TITLE: &str = "Application/Setup";

fn format_item(project: &Project, item: &SetupItem) -> String {
    let (subject, library) = (format_code_span(&item.subject), &item.library_name);
    match (item.kind, item.path.as_deref().map(|path| project.display_path(path))) {
        (SetupKind::Provider, Some(path)) => format!("- {subject} of {library} is rendered in {path}."),
        (SetupKind::Provider, None) => format!("- Not found: {subject} of {library}, which must wrap its components."),
        (SetupKind::Stylesheet, Some(path)) => format!("- {subject} is imported in {path}."),
        (SetupKind::Stylesheet, None) => {
            format!("- Not found: an import of {subject}, the stylesheet of {library}. Add it to the entry module.")
        }
        (SetupKind::UnusedStylesheet, _) => format!("- {library} exports {subject}, which no file imports."),
        (SetupKind::Augmentation, path) => format!(
            "- The types of {subject} are augmented in {}. Declare new theme keys and variants there.",
            path.unwrap_or_default()
        ),
    }
}

/// The content is empty if there is nothing to list.
#[boxed]
pub async fn render_setup_page(project: &Project, application: &DiscoveredApplication) -> Page {
    let mut lines: Vec<String> =
        collect_setup(project, application).await.iter().map(|item| format_item(project, item)).collect();
    for config in application.packages.iter().filter_map(|package| package.shadcn.as_ref()) {
        let directory = config.ui_directory.as_deref().map(|path| project.display_path(path));
        lines.extend(
            directory.map(|path| format!("- The shadcn components are in {path}. `npx shadcn add NAME` adds one.")),
        );
        let stylesheet = config.stylesheet.as_deref().map(|path| project.display_path(path));
        lines.extend(stylesheet.map(|path| format!("- Their theme is in {path}.")));
    }
    let icon_sets = application.libraries.iter().filter(|library| library.role == LibraryRole::Icons);
    lines.extend(icon_sets.map(|library| format!("- Icons come from {}.", library.name)));
    let content = if lines.is_empty() { String::new() } else { format!("# Application setup\n\n{}", lines.join("\n")) };
    Page::from_markdown(TITLE, content)
}

impl SourceReader {
    pub(super) fn index_setup_page(&mut self) {
        let has_setup = |application: &DiscoveredApplication| {
            !application.libraries.is_empty() || application.packages.iter().any(|package| package.shadcn.is_some())
        };
        if self.application.as_deref().is_some_and(has_setup) && !self.entry_files.contains_key(SETUP_PAGE_ID) {
            self.entries.push(Entry {
                id: SETUP_PAGE_ID.into(),
                title: TITLE.into(),
                name: config::DEFAULT_DOCS_NAME.into(),
                kind: EntryKind::Docs,
                // An article is a page that has no file.
                article: Some(Box::default()),
                ..Entry::default()
            });
        }
    }
}
