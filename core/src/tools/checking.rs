//! Gives tools access to the parser and the check pipeline.

use std::sync::Arc;

use futures::future::OptionFuture;
use storybook_io::boxed;
use storybook_model::LoadError;
use storybook_model::error::Result;

use super::Context;
use crate::check::{
    Application, ApplicationCache, DesignSystem, DesignSystemCache, Parser, Pipeline, PipelineOptions, ProjectAccess,
    Scope,
};
use crate::features::memory::Pending;

/// State that checks share between calls.
#[derive(Default)]
pub struct CheckCaches {
    application: ApplicationCache,
    design_system: DesignSystemCache,
}

impl Context {
    pub fn create_parser(&self) -> Parser {
        Parser { io: self.http.io.clone(), sandbox: self.sandboxed_parser.clone() }
    }

    pub fn get_design_system(&self) -> Result<Arc<DesignSystem>> {
        self.require_components()?;
        Ok(self.check_caches.design_system.get(self.catalog.as_ref().map_err(Clone::clone)?))
    }

    pub async fn load_application(&self) -> Result<Application> {
        let access = if self.is_remote { ProjectAccess::ConfigOnly } else { ProjectAccess::Full };
        self.check_caches.application.load(&self.http, access).await
    }

    /// `packages` are the design system's import sources. The second value is the error of an unreadable memory file.
    #[boxed]
    pub async fn create_pipeline(
        &self,
        application: Application,
        scope: Scope,
        packages: Vec<String>,
    ) -> Result<(Pipeline, Option<LoadError>)> {
        let design_system = self.get_design_system()?;
        let (pending, memory_error) = self.read_pending_or_error().await;
        let pending_components = pending.iter().map(Pending::to_component).collect();
        let options = PipelineOptions { scope, settings: &self.settings, pending_components, packages };
        Ok((Pipeline::new(self.create_parser(), &design_system, application, options).await, memory_error))
    }

    /// A pipeline with the catalog's import sources.
    pub async fn create_default_pipeline(&self, application: Application, scope: Scope) -> Result<Pipeline> {
        let catalog = self.require_components()?;
        let load_tokens = OptionFuture::from(Pipeline::loads_tokens_eagerly(catalog).then(|| catalog.load_tokens()));
        // Loads both at once. The pipeline then finds the tokens cached.
        let (packages, _) = futures::join!(catalog.load_package_specifiers(), load_tokens);
        Ok(self.create_pipeline(application, scope, packages.to_vec()).await?.0)
    }
}
