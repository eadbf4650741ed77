//! The project in the working directory, whose code is checked.

use std::sync::Arc;

use storybook_io::Http;
use storybook_model::error::Result;
use storybook_project::{Project, paths};

use super::Config;

/// How much of the working directory a check may read.
#[derive(Clone, Copy, PartialEq)]
pub enum ProjectAccess {
    Full,
    /// For remote callers, whose code is not in this directory. The config is read once.
    ConfigOnly,
}

#[derive(Clone, Default)]
pub struct Application {
    /// The absolute path of the working directory. Empty if the host has no file system.
    root: String,
    /// `None` if the application's files cannot be read.
    pub project: Option<Arc<Project>>,
    pub config: Arc<Config>,
}

impl Application {
    /// `config_path` defaults to the nearest `mcp-storybook.json`, which may be absent.
    pub async fn open(project: Arc<Project>, config_path: Option<&str>) -> Result<Self> {
        let config = Arc::new(Config::read(&project, config_path).await?);
        Ok(Self { root: project.root.clone(), project: Some(project), config })
    }

    pub fn from_config(config: Config) -> Self {
        Self { config: Arc::new(config), ..Self::default() }
    }

    pub fn to_absolute_path(&self, path: &str) -> String {
        paths::join(&self.root, path)
    }
}

/// Reuses the application's files between calls for as long as they are unchanged.
#[derive(Default)]
pub struct ApplicationCache(async_lock::Mutex<Option<Application>>);

impl ApplicationCache {
    pub async fn load(&self, http: &Arc<Http>, access: ProjectAccess) -> Result<Application> {
        let mut cached = self.0.lock().await;
        let project = match &*cached {
            Some(Application { project: Some(project), .. }) if !project.find_changed_paths().await?.is_empty() => {
                project.create_next_generation().await?
            }
            Some(application) => return Ok(application.clone()),
            None => match http.io.list_directory(".").await {
                Ok(listing) => Project::new(http.clone(), listing.real_path, None),
                Err(_) => return Ok(cached.insert(Application::default()).clone()),
            },
        };
        let mut application = Application::open(Arc::new(project), None).await?;
        application.project.take_if(|_| access == ProjectAccess::ConfigOnly);
        Ok(cached.insert(application).clone())
    }
}
