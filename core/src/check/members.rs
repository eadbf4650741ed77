//! In a monorepo, an application that installs another version of a library is checked against its own catalog.

use std::sync::Arc;

use storybook_catalog::Catalog;
use storybook_catalog::read::open_readers;
use storybook_model::error::Result;
use storybook_settings::Location;
use storybook_syntax::paths;

use super::{DesignSystem, Pipeline, PipelineOptions};

impl Pipeline {
    /// The directory of the application that has `path`, if its library versions are not those of the catalog.
    fn find_member_directory(&self, path: &str) -> Option<&str> {
        let application = self.design_system.catalog.get_application()?;
        let owners = application.packages.iter().filter(|package| paths::is_within(path, &package.directory));
        let owner = owners.max_by_key(|package| package.directory.len())?;
        // An application at the monorepo's root would open as the whole monorepo again.
        (!owner.other_versions.is_empty() && owner.directory != application.root).then_some(&owner.directory)
    }

    async fn open_member_design_system(&self, directory: &str) -> Result<Arc<DesignSystem>> {
        let catalog = &self.design_system.catalog;
        let Some(project) = catalog.get_application_project() else { return Ok(self.design_system.clone()) };
        let mut readers = open_readers(&project.http, &self.settings, &Location::Path(directory.into()), &[]).await?;
        readers.extend(catalog.readers().iter().filter(|reader| reader.as_source().is_none()).cloned());
        let catalog = Catalog::new(project.http.io.clone(), readers, self.settings.package.clone());
        Ok(Arc::new(DesignSystem::new(Arc::new(catalog))))
    }

    /// Returns the pipeline for the absolute `path`, or `None` if it is this one.
    pub(super) async fn select_member_pipeline(&self, path: &str) -> Result<Option<Arc<Self>>> {
        let Some(directory) = self.find_member_directory(path) else { return Ok(None) };
        let create = async {
            let open = self.open_member_design_system(directory);
            let design_system = self.design_system.members.get_or_compute(directory.to_owned(), open).await?;
            let options = PipelineOptions {
                scope: self.scope,
                settings: &self.settings,
                pending_components: self.linter.pending_components.clone(),
                packages: design_system.catalog.load_package_specifiers().await.to_vec(),
            };
            Ok(Arc::new(Self::new(self.parser.clone(), &design_system, self.application.clone(), options).await))
        };
        self.members.get_or_compute(directory.to_owned(), create).await.map(Some)
    }
}
