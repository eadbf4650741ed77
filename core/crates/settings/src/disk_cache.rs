//! The location and the size of the disk cache.

use super::variables::is_absolute_path;
use super::{SettingsResult, Variables};

#[derive(Clone)]
pub struct DiskCacheSettings {
    /// An absolute path.
    pub directory: String,
    pub max_bytes: u64,
}

impl Variables<'_> {
    /// `None` if the disk cache is off, or if the environment names no directory for it.
    pub(super) fn parse_disk_cache(&self) -> SettingsResult<Option<DiskCacheSettings>> {
        const NAME: &str = "MCP_STORYBOOK_CACHE_DIR";
        let max_bytes = self.get_integer("MCP_STORYBOOK_CACHE_MAX_MB", 256, 1..=1 << 14)? << 20;
        let directory = match self.get_string(NAME) {
            None => self.get_user_directory("XDG_CACHE_HOME", ".cache"),
            Some(word) if word.eq_ignore_ascii_case("off") => None,
            Some(path) if is_absolute_path(&path) => Some(path),
            Some(_) => return Err(format!("{NAME} must be an absolute path, or off")),
        };
        Ok(directory.map(|directory| DiskCacheSettings { directory, max_bytes }))
    }
}
