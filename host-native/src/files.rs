//! Size-limited reads, directory listings, fingerprints, and the files of the disk cache.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Result, Write};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use mcp_storybook_core::{Failure, Listing, Outcome};

fn format_fingerprint(metadata: &fs::Metadata) -> String {
    let to_duration =
        |time: Result<SystemTime>| time.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    let modified = to_duration(metadata.modified());
    // A deployment can set mtime to a constant, but it cannot set ctime.
    #[cfg(unix)]
    let (changed, inode) = {
        use std::os::unix::fs::MetadataExt;
        (std::time::Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32), metadata.ino())
    };
    #[cfg(not(unix))]
    let (changed, inode) = (to_duration(metadata.created()).max(modified), 0);
    format!("{} {} {} {} {inode}", changed.as_millis(), metadata.len(), changed.subsec_nanos(), modified.as_nanos())
}

pub fn get_fingerprint(path: impl AsRef<Path>) -> Option<String> {
    fs::metadata(path).ok().as_ref().map(format_fingerprint)
}

/// Whether `path` is missing or is a regular file under 64 KiB, so that reading it cannot block as a pipe does.
pub fn is_small_or_missing(path: &str) -> bool {
    fs::metadata(path).map_or(true, |metadata| metadata.is_file() && metadata.len() < 64 << 10)
}

pub fn read_file(path: &str, max_bytes: u64) -> Result<Outcome> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    read_bounded(file, metadata.len(), max_bytes, format_fingerprint(&metadata))
}

pub fn read_bounded(source: impl Read, size_hint: u64, max_bytes: u64, fingerprint: String) -> Result<Outcome> {
    let mut body = Vec::with_capacity(size_hint.min(max_bytes) as usize + 1);
    source.take(max_bytes + 1).read_to_end(&mut body)?;
    if body.len() as u64 > max_bytes {
        Err(ErrorKind::FileTooLarge.into())
    } else {
        Ok(Outcome::File { fingerprint, body })
    }
}

pub fn list_directory(path: &str) -> Result<Listing> {
    let fingerprint = format_fingerprint(&fs::metadata(path)?);
    let (mut files, mut directories, mut symlinks) = (Vec::new(), Vec::new(), Vec::new());
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let (Ok(mut file_type), Ok(name)) = (entry.file_type(), entry.file_name().into_string()) else { continue };
        if file_type.is_symlink() {
            symlinks.push(name.clone());
            let Ok(target) = fs::metadata(entry.path()) else { continue };
            file_type = target.file_type();
        }
        if file_type.is_dir() {
            directories.push(name);
        } else if file_type.is_file() {
            files.push(name);
        }
    }
    let real_path = dunce::canonicalize(path)?.to_string_lossy().into_owned();
    Ok(Listing { real_path, fingerprint, files, directories, symlinks })
}

pub fn store_file(path: &str, text: &str) -> Result<Outcome> {
    let path = Path::new(path);
    let (directory, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::InvalidInput)?;
    let mut directory_builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut directory_builder, 0o700);
    directory_builder.recursive(true).create(directory)?;
    // The file has mode 0600.
    let mut file = tempfile::Builder::new().prefix(name).suffix(".tmp").tempfile_in(directory)?;
    file.write_all(text.as_bytes())?;
    file.persist(path)?;
    Ok(Outcome::Done)
}

pub fn remove_files(paths: &[String]) -> Result<Outcome> {
    let errors: Vec<_> = paths.iter().filter_map(|path| fs::remove_file(path).err()).collect();
    errors.into_iter().find(|error| error.kind() != ErrorKind::NotFound).map_or(Ok(Outcome::Done), Err)
}

pub fn to_failure(error: std::io::Error) -> Failure {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Failure::NotFound,
        ErrorKind::FileTooLarge => Failure::TooLarge,
        _ => Failure::Other(error.to_string()),
    }
}
