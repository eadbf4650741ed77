//! Atomic compare-and-swap of a file. `Replacement` documents the protocol, which the Node host shares.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, ErrorKind, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::time::Duration;

use mcp_storybook_core::{Failure, Replacement};
use tempfile::NamedTempFile;

/// At 4 bytes for each code point, the temporary file's name stays under the limit of 255 bytes.
const MAX_NAME_CHARS: usize = 48;
const RANDOM_CHARS: usize = 12;
const TEMP_SUFFIX: &str = ".tmp";

pub fn replace_file(replacement: &Replacement) -> Result<(), Failure> {
    // Symlinks are resolved, so that the target is replaced and the symlink remains.
    let path = fs::canonicalize(&replacement.path).or_else(|_| std::path::absolute(&replacement.path));
    let path = path.map_err(to_failure)?;
    let (Some(directory), Some(name)) = (path.parent(), path.file_name()) else { return Err(Failure::NotRegularFile) };
    let original = get_writable_metadata(&path)?;
    match (&original, &replacement.expected) {
        (None, Some(_)) => return Err(Failure::Conflict),
        (None, None) => create_directory(directory, replacement.private).map_err(to_failure)?,
        (Some(_), _) => {}
    }

    let short_name: String = name.to_string_lossy().chars().take(MAX_NAME_CHARS).collect();
    let prefix = format!(".{short_name}.mcp-storybook-");
    let is_owner_only = replacement.private || original.is_some();
    let mut temp_file = create_temp_file(directory, &prefix, is_owner_only).map_err(to_failure)?;
    if let Some(max_age_ms) = replacement.abandoned_after_ms {
        let temp_paths = find_temp_files(directory, &prefix).map_err(to_failure)?;
        for other_path in temp_paths.iter().filter(|path| path.file_name() != temp_file.path().file_name()) {
            remove_if_abandoned(other_path, Duration::from_millis(max_age_ms))?;
        }
    }

    temp_file.write_all(&replacement.content).map_err(to_failure)?;
    if let Some(original) = &original {
        copy_owner_and_mode(original, temp_file.as_file(), replacement.private)?;
    }
    temp_file.as_file().sync_all().map_err(to_failure)?;
    if ignore_not_found(fs::read(&path))? != replacement.expected {
        return Err(Failure::Conflict);
    }
    // The temporary file is missing if another writer deleted it as abandoned.
    let persisted = ignore_not_found(temp_file.persist(&path).map_err(|error| error.error))?;
    persisted.map(drop).ok_or(Failure::Locked)
}

fn to_failure(error: io::Error) -> Failure {
    Failure::Other(error.to_string())
}

fn ignore_not_found<T>(result: io::Result<T>) -> Result<Option<T>, Failure> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some).map_err(to_failure),
    }
}

/// Returns `None` if `path` does not exist, and an error if the file must not be replaced.
fn get_writable_metadata(path: &Path) -> Result<Option<Metadata>, Failure> {
    let Some(metadata) = ignore_not_found(fs::symlink_metadata(path))? else { return Ok(None) };
    if !metadata.is_file() {
        return Err(Failure::NotRegularFile);
    }
    // A rename ignores the file's permissions. The mode is tested as well as access, because root can open any file.
    let is_denied =
        File::options().write(true).open(path).is_err_and(|error| error.kind() == ErrorKind::PermissionDenied);
    if metadata.permissions().readonly() || is_denied {
        return Err(Failure::ReadOnly);
    }
    #[cfg(unix)]
    if metadata.nlink() > 1 {
        return Err(Failure::HardLinked);
    }
    Ok(Some(metadata))
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
fn create_directory(directory: &Path, is_owner_only: bool) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(if is_owner_only { 0o700 } else { 0o777 });
    builder.recursive(true).create(directory)
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
fn create_temp_file(directory: &Path, prefix: &str, is_owner_only: bool) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(fs::Permissions::from_mode(if is_owner_only { 0o600 } else { 0o666 }));
    builder.prefix(prefix).rand_bytes(RANDOM_CHARS).suffix(TEMP_SUFFIX).tempfile_in(directory)
}

fn find_temp_files(directory: &Path, prefix: &str) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(directory)? {
        let name = entry?.file_name();
        let random = name.to_str().and_then(|name| name.strip_prefix(prefix)?.strip_suffix(TEMP_SUFFIX));
        if random
            .is_some_and(|text| text.len() == RANDOM_CHARS && text.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        {
            paths.push(directory.join(name));
        }
    }
    Ok(paths)
}

/// Fails with `Locked` if the temporary file of another writer is not older than `max_age`.
fn remove_if_abandoned(temp_path: &Path, max_age: Duration) -> Result<(), Failure> {
    let modified = fs::symlink_metadata(temp_path).and_then(|metadata| metadata.modified());
    let Some(modified) = ignore_not_found(modified)? else { return Ok(()) };
    // A modification time in the future comes from a different clock, and also expires.
    let age = modified.elapsed().unwrap_or_else(|error| error.duration());
    if age <= max_age {
        return Err(Failure::Locked);
    }
    ignore_not_found(fs::remove_file(temp_path)).map(drop)
}

#[cfg(unix)]
fn copy_owner_and_mode(original: &Metadata, file: &File, is_private: bool) -> Result<(), Failure> {
    let current = file.metadata().map_err(to_failure)?;
    if (current.uid(), current.gid()) != (original.uid(), original.gid()) {
        fchown(file, Some(original.uid()), Some(original.gid())).map_err(|_| Failure::OwnerNotPreserved)?;
    }
    // The mode is set last, because `fchown` clears the setuid and setgid bits.
    if is_private { Ok(()) } else { file.set_permissions(original.permissions()).map_err(to_failure) }
}

#[cfg(not(unix))]
fn copy_owner_and_mode(_original: &Metadata, _file: &File, _is_private: bool) -> Result<(), Failure> {
    Ok(())
}
