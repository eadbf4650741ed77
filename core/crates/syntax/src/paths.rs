//! Absolute paths as strings with forward slashes. `std::path` would apply WebAssembly's path rules instead of the
//! host's.

/// Returns the parent directory, which is the empty string for the file system root.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Iterates over `directory` and its ancestors, innermost first.
pub fn ancestors(directory: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(directory), |directory| (!directory.is_empty()).then(|| parent(directory)))
}

pub fn join(directory: &str, path: &str) -> String {
    let path = path.replace('\\', "/");
    let is_absolute = path.starts_with('/') || path.get(1..3) == Some(":/");
    let mut joined = if is_absolute { String::new() } else { directory.to_owned() };
    for (index, segment) in path.split('/').enumerate() {
        match segment {
            "" | "." => {}
            ".." => joined.truncate(parent(&joined).len()),
            drive if is_absolute && index == 0 => joined.push_str(drive),
            name => joined.extend(["/", name]),
        }
    }
    joined
}

pub fn is_within(path: &str, directory: &str) -> bool {
    path.strip_prefix(directory).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Returns `path` relative to `directory`, such as `./src/a.ts` or `../b.ts`.
pub fn get_relative_path(directory: &str, path: &str) -> String {
    let (parent_count, common_ancestor) = ancestors(directory)
        .enumerate()
        .find(|(_, common_ancestor)| is_within(path, common_ancestor))
        .unwrap_or_default();
    format!(
        "{}{}",
        if parent_count == 0 { "./".into() } else { "../".repeat(parent_count) },
        path[common_ancestor.len()..].trim_start_matches('/')
    )
}

pub fn is_script(path: &str) -> bool {
    matches!(extension(path), "ts" | "tsx" | "js" | "jsx" | "mjs" | "cjs" | "mts" | "cts")
}

/// Whether `path` is a Vue or Svelte single-file component.
pub fn is_component_file(path: &str) -> bool {
    matches!(extension(path), "vue" | "svelte")
}

pub fn is_stylesheet(path: &str) -> bool {
    matches!(extension(path), "css" | "scss" | "pcss" | "less")
}

#[cfg(test)]
mod tests {
    use super::{get_relative_path, join};

    #[test]
    fn joins_and_relativizes_posix_and_windows_paths() {
        assert_eq!(join("/a/b", "../c/./d"), "/a/c/d");
        assert_eq!(join("C:/a", r"..\b"), "C:/b");
        assert_eq!(join("/a", r"D:\b"), "D:/b");
        assert_eq!(get_relative_path("/a/b", "/a/b/c.ts"), "./c.ts");
        assert_eq!(get_relative_path("/a/b", "/a/bc/d.ts"), "../bc/d.ts");
    }
}
