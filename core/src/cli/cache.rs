//! `mcp-storybook cache`

use storybook_io::Io;
use storybook_model::error::Result;
use storybook_settings::Settings;

use crate::engine::open_disk_cache;
use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum CacheCommand {
    /// Delete every entry
    Clean,
}

pub async fn clean_cache(io: &Io, settings: &Settings) -> Result<Exit> {
    let Some((disk_cache, location)) = open_disk_cache(io, settings).zip(settings.disk_cache.as_ref()) else {
        return Ok(Exit::from_stdout("There is no cache directory.", 0));
    };
    let entry_count = disk_cache.remove_entries().await?;
    let noun = if entry_count == 1 { "entry" } else { "entries" };
    Ok(Exit::from_stdout(&format!("Removed {entry_count} {noun} from {}", location.directory), 0))
}
