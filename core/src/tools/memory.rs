//! The memory tools, which record components that exist in code but are not deployed yet.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_catalog::read::{FileComponent, parse_import_specifier};
use storybook_model::LoadError;
use storybook_model::error::Result;
use storybook_syntax::paths;

use super::response::{ENTRY_BUDGET, ResponseFooter, SizeBudget};
use super::{Context, Tool};
use crate::features::memory::{MemoryFile, Pending, format_timestamp};

/// Whether a pending entry describes a deployed component, in increasing order of certainty.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    DifferentName,
    /// The same name with a different import. `list_pending_components` lists the entry.
    DifferentImport,
    /// Only the names are known to match. The entry is hidden, and stays in the file.
    Uncertain,
    /// The entry is hidden, and tools that are not read-only delete it.
    Same,
}

struct DeployedComponent {
    name: String,
    package_specifier: Option<String>,
    source_paths: Vec<String>,
}

/// A relative specifier does not identify a module, because the importing file is unknown.
fn parse_package_specifier(import_line: &str) -> Option<String> {
    parse_import_specifier(import_line).filter(|specifier| !specifier.starts_with('.'))
}

impl DeployedComponent {
    fn compare_with(&self, entry: &Pending) -> Identity {
        if self.name != entry.name {
            return Identity::DifferentName;
        }
        if let (Some(deployed), Some(pending)) = (&self.package_specifier, parse_package_specifier(&entry.import)) {
            return if *deployed == pending { Identity::Same } else { Identity::DifferentImport };
        }
        let is_same_file = entry.source_path.as_ref().is_some_and(|pending| {
            self.source_paths.iter().any(|deployed| paths::join("", deployed) == paths::join("", pending))
        });
        // A scaffold's import is relative to its story file, so it is expected to differ from the package's.
        let is_local_module = !entry.is_from_scaffold() && parse_import_specifier(&entry.import).is_some();
        if is_same_file {
            Identity::Same
        } else if is_local_module && self.package_specifier.is_some() {
            Identity::DifferentImport
        } else {
            Identity::Uncertain
        }
    }
}

fn identify_entry(entry: &Pending, deployed: &[DeployedComponent]) -> Identity {
    deployed.iter().map(|component| component.compare_with(entry)).max().unwrap_or(Identity::DifferentName)
}

impl Context {
    fn get_memory(&self) -> Option<MemoryFile<'_>> {
        Some(MemoryFile { io: &self.http.io, path: self.settings.memory_path.as_deref()? })
    }

    /// Returns the deployed components that share a name with one of `entries`, or none if the catalog failed to load.
    async fn find_deployed_components(&self, entries: &[Pending]) -> Vec<DeployedComponent> {
        let mut deployed = Vec::new();
        if entries.is_empty() {
            return deployed;
        }
        let Ok(catalog) = self.require_components() else { return deployed };
        for group in catalog.load_all_story_groups().await {
            let name = group.display_name();
            let is_loaded_locally = !catalog.is_composed(&group.title) && group.fatal_error.is_none();
            if !is_loaded_locally || !entries.iter().any(|entry| entry.name == name) {
                continue;
            }
            let import_line = catalog.resolve_import_statement(&group, &group.component).await;
            deployed.push(DeployedComponent {
                name: name.to_owned(),
                package_specifier: import_line.as_deref().and_then(parse_package_specifier),
                source_paths: catalog
                    .list_entries_for(&group.title)
                    .filter_map(|entry| entry.component_path.clone())
                    .collect(),
            });
        }
        deployed
    }

    /// Returns the entries whose identity is at most `max_identity`. Never writes the memory file.
    async fn read_pending(&self, max_identity: Identity) -> Result<Vec<Pending>> {
        let Some(memory) = self.get_memory() else { return Ok(Vec::new()) };
        let mut entries = memory.read_entries().await?;
        let deployed = self.find_deployed_components(&entries).await;
        entries.retain(|entry| identify_entry(entry, &deployed) <= max_identity);
        Ok(entries)
    }

    /// Returns the entries that share no name with a deployed component, because callers look components up by name.
    /// An invalid memory file gives no entries and a load error.
    pub async fn read_pending_or_error(&self) -> (Vec<Pending>, Option<LoadError>) {
        match self.read_pending(Identity::DifferentName).await {
            Ok(pending) => (pending, None),
            Err(error) => (Vec::new(), Some(LoadError::new("pending components", error.message))),
        }
    }

    /// Stores `entry` and prunes deployed entries. Returns the stored entry, or `None` if the memory file is disabled.
    pub(super) async fn store_pending(&self, entry: Pending, declared: &FileComponent) -> Result<Option<Pending>> {
        let Some(memory) = self.get_memory() else { return Ok(None) };
        let template_component = declared.template_component.as_deref();
        let members = template_component.map(|component| &component.props).or(declared.props.as_ref());
        let props = members.into_iter().flatten().map(Into::into).collect();
        let framework = template_component.and_then(|component| component.framework);
        let selector = template_component.and_then(|component| component.selector.clone());
        let entry = Pending { props, framework, selector, created_at: format_timestamp(self.http.io.now()), ..entry };
        let deployed = self.find_deployed_components(&memory.read_entries().await?).await;
        let stored_entry = memory.update(|document| {
            document.remove_entries(|stored| {
                stored.name != entry.name && identify_entry(stored, &deployed) == Identity::Same
            });
            document.upsert_entry(&entry)
        });
        stored_entry.await.map(Some)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RememberComponent {
    #[schemars(length(min = 1, max = 200))]
    component_name: String,
    /// The component's import statement.
    #[schemars(length(min = 1, max = 2000))]
    import: String,
    #[schemars(length(max = 10_000))]
    description: String,
    /// The component's source code, from which the props are read.
    #[schemars(length(max = crate::tools::MAX_CODE_CHARS))]
    component_source: Option<String>,
    /// Stored as a note. The file is not read.
    #[schemars(length(max = 2000))]
    source_path: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct RememberComponentOutput {
    stored: bool,
    entry: Option<Pending>,
    #[serde(flatten)]
    footer: ResponseFooter,
}

impl Tool for RememberComponent {
    const NAME: &str = "remember_component";
    const DESCRIPTION: &str = "Record a component that you made and that is not in the Storybook yet, so that it is listed and checked like the others.";
    const READ_ONLY: bool = false;
    const NEEDS_MEMORY: bool = true;

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let Self { component_name: name, import, description, component_source, source_path } = self;
        let declared = context.create_parser().parse_declaration(&name, component_source.unwrap_or_default()).await?;
        let entry = Pending { name, import, description, source_path, origin: Self::NAME.into(), ..Pending::default() };
        let deployed = context.find_deployed_components(std::slice::from_ref(&entry)).await;
        let note = match identify_entry(&entry, &deployed) {
            Identity::DifferentName => None,
            Identity::DifferentImport => {
                Some("The Storybook has a different component of this name, so this entry is not used in checks.")
            }
            Identity::Uncertain => Some("The Storybook has a component of this name, so this entry is not listed."),
            Identity::Same => Some("The Storybook already has this component, so this entry will be removed."),
        };
        let entry = context.store_pending(entry, &declared).await?;
        Ok(RememberComponentOutput {
            stored: entry.is_some(),
            entry,
            footer: ResponseFooter::default().with_note(note),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListPendingComponents {
    offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct PendingListItem {
    #[serde(flatten)]
    entry: Pending,
    stale: bool,
}

#[derive(Serialize, JsonSchema)]
struct ListPendingComponentsOutput {
    components: Vec<PendingListItem>,
    #[serde(flatten)]
    footer: ResponseFooter,
}

impl Tool for ListPendingComponents {
    const NAME: &str = "list_pending_components";
    const DESCRIPTION: &str =
        "The remembered components that are not deployed yet. An entry marked stale is old and may be abandoned.";
    const NEEDS_MEMORY: bool = true;

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let pending = context.read_pending(Identity::DifferentImport).await?;
        let offset = self.offset.unwrap_or(0);
        let is_stale = |entry: &Pending| {
            entry.get_age_ms(context.http.io.now()).is_some_and(|age| age >= context.settings.memory_stale_ms)
        };
        let components = SizeBudget::new(ENTRY_BUDGET).take_entries(
            pending.iter().skip(offset).map(|entry| PendingListItem { stale: is_stale(entry), entry: entry.clone() }),
        );
        Ok(ListPendingComponentsOutput {
            footer: ResponseFooter::for_page(offset.saturating_add(components.len()), pending.len()),
            components,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ForgetComponent {
    #[schemars(length(min = 1))]
    component_name: String,
}

#[derive(Serialize, JsonSchema)]
struct ForgetComponentOutput {
    removed: bool,
}

impl Tool for ForgetComponent {
    const NAME: &str = "forget_component";
    const DESCRIPTION: &str = "Remove a remembered component.";
    const READ_ONLY: bool = false;
    const NEEDS_MEMORY: bool = true;

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let Some(memory) = context.get_memory() else { return Ok(ForgetComponentOutput { removed: false }) };
        let deployed = context.find_deployed_components(&memory.read_entries().await?).await;
        let removed = memory.update(|document| {
            let removed = document.remove_entries(|entry| entry.name == self.component_name);
            document.remove_entries(|entry| identify_entry(entry, &deployed) == Identity::Same);
            removed
        });
        Ok(ForgetComponentOutput { removed: removed.await? })
    }
}
