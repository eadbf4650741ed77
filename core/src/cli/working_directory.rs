//! The project in which a subcommand reads and writes files.

use std::sync::Arc;

use storybook_io::Http;
use storybook_model::error::{ErrorCode, Result};
use storybook_project::Project;

pub async fn open_working_directory(http: &Arc<Http>) -> Result<Project> {
    let listing = http.io.list_directory(".").await.map_err(|failure| {
        ErrorCode::ConfigurationError.error(format!("cannot list the working directory: {failure}"))
    })?;
    Ok(Project::new(http.clone(), listing.real_path, None))
}
