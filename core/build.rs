//! Sets `BUILD_ID` to a hash of the core's source, so that no build reads what another wrote to the disk cache.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{fs, io};

const INPUT_PATHS: [&str; 3] = ["src", "crates", "../Cargo.lock"];

fn hash_path(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        hasher.write(&fs::read(path)?);
        return Ok(());
    }
    let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| hash_path(path, hasher))
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for path in INPUT_PATHS {
        println!("cargo::rerun-if-changed={path}");
        hash_path(Path::new(path), &mut hasher)?;
    }
    println!("cargo::rustc-env=BUILD_ID={}-{:x}", env!("CARGO_PKG_VERSION"), hasher.finish());
    Ok(())
}
