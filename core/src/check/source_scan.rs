//! Reads the application's source files as text, and finds the custom properties that they may set.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use futures::future::join_all;
use storybook_io::{Memo, boxed};
use storybook_lint::is_markup;
use storybook_project::{Project, is_output_directory, paths};
use storybook_syntax::contains_substring;
use storybook_tokens::{LoadScope, Styles, TokenSource, split_name};

/// A directory without a project marker may be a home directory, so its scan stops after this many subdirectories.
const MAX_UNMARKED_DIRECTORIES: usize = 500;
const PROJECT_MARKERS: [&str; 3] = ["package.json", ".git", "mcp-storybook.json"];
/// Stylesheets and server templates that are not parsed, and can set custom properties.
const OTHER_EXTENSIONS: [&str; 16] = [
    "cshtml",
    "ejs",
    "erb",
    "haml",
    "handlebars",
    "hbs",
    "heex",
    "j2",
    "liquid",
    "njk",
    "php",
    "pug",
    "razor",
    "sass",
    "styl",
    "twig",
];
const MAX_NAME_BYTES: usize = 200;
const DEVELOPMENT_WORDS: [&str; 9] = ["test", "tests", "spec", "stories", "story", "mocks", "fixtures", "e2e", "cy"];

/// An occurrence of `--name` outside `var()`.
pub struct PropertyMention<'a> {
    pub name: &'a str,
    /// An interpolation follows, so `name` is a prefix.
    pub is_prefix: bool,
    /// A colon, a quote or a brace follows, as in a declaration or a key.
    pub may_be_definition: bool,
}

/// Whether a colon ends the interpolated name at the start of `text`, as in a declaration or a computed key.
fn is_followed_by_colon(text: &str) -> bool {
    let line = text[..text.floor_char_boundary(MAX_NAME_BYTES)].lines().next().unwrap_or_default();
    ["}:", "]:", "] ="].iter().any(|ending| line.contains(ending))
}

pub fn find_property_mentions(text: &str) -> impl Iterator<Item = PropertyMention<'_>> {
    let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"-_".contains(&byte);
    memchr::memmem::find_iter(text.as_bytes(), "--").filter_map(move |offset| {
        let (before, rest) = text.split_at(offset);
        let is_read = before.trim_end_matches(' ').ends_with('(')
            || before.get(..offset.saturating_sub(1)).is_some_and(|call| call.ends_with("getPropertyValue("));
        // `block--modifier` is a class name.
        if is_read || before.bytes().next_back().is_some_and(is_name_byte) {
            return None;
        }
        let (name, after) = rest.split_at(rest.bytes().take(MAX_NAME_BYTES).position(|byte| !is_name_byte(byte))?);
        let is_concatenated = after.strip_prefix(['"', '\'']).is_some_and(|after| after.trim_start().starts_with('+'));
        let is_prefix = is_concatenated || ["${", "#{", "@{"].iter().any(|opener| after.starts_with(opener));
        let is_interpolated_class = before.ends_with('}') && !after.starts_with(':');
        let may_be_definition = after.trim_start().starts_with([':', '"', '\'', '`', '{', '=']);
        // `--${name}` is also a command-line flag.
        let is_dynamic_property = is_prefix
            && (before.trim_end_matches(['`', '"', '\'']).ends_with("setProperty(") || is_followed_by_colon(after));
        (!is_interpolated_class && (name != "--" || is_dynamic_property)).then_some(PropertyMention {
            name,
            is_prefix,
            may_be_definition,
        })
    })
}

/// The custom properties that a file may define. `*` stands for an interpolation. A variable that its stylesheet's `--color-*: initial` removes is not one.
fn list_defined_properties(path: &str, text: &str) -> HashSet<String> {
    if paths::extension(path) == "css" && text.contains("-*") && text.contains("@theme") {
        let mut styles = Styles::default();
        styles.add(TokenSource::parse_authored(text), LoadScope::Global);
        return styles.compute_tokens().properties;
    }
    let to_pattern = |mention: PropertyMention<'_>| match mention {
        PropertyMention { is_prefix: true, name, .. } => Some(format!("{name}*")),
        PropertyMention { may_be_definition, name, .. } => may_be_definition.then(|| name.to_owned()),
    };
    find_property_mentions(text).filter_map(to_pattern).collect()
}

/// Each file name in `text` that ends in `.css`.
fn find_stylesheet_names(text: &str) -> impl Iterator<Item = &str> {
    memchr::memmem::find_iter(text.as_bytes(), ".css").filter_map(|offset| {
        let before = &text[text.ceil_char_boundary(offset.saturating_sub(MAX_NAME_BYTES))..offset];
        let stem = before.rsplit(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next()?;
        text.get(offset - stem.len()..offset + ".css".len())
    })
}

pub struct SourceScan {
    pub root: String,
    /// The scripts, stylesheets and templates, by absolute path.
    pub files: BTreeMap<String, Arc<String>>,
    /// The directories that have a package.json.
    package_directories: HashSet<String>,
    /// Every directory was listed and every file was read.
    pub is_complete: bool,
    mentioned_properties: OnceLock<HashSet<String>>,
    mentioned_stylesheets: OnceLock<HashSet<String>>,
}

impl SourceScan {
    async fn read(project: &Project, root: String) -> Self {
        let listing = project.list_directory(&root).await;
        let has_marker = listing.is_some_and(|listing| {
            PROJECT_MARKERS.iter().any(|name| listing.has_file(name) || listing.has_directory(name))
        });
        let max_directories = match has_marker {
            true => usize::MAX,
            false if root.is_empty() => 0,
            false => MAX_UNMARKED_DIRECTORIES,
        };
        let directory_count = AtomicUsize::new(0);
        let should_enter = |directory: &str, _| {
            // A route or a feature may have a name such as `build`.
            let is_in_sources = ["/app/", "/src/"].iter().any(|name| directory[root.len()..].contains(name))
                && paths::file_name(directory) != "dist";
            let is_output = is_output_directory(paths::file_name(directory)) && !is_in_sources;
            !is_output && directory_count.fetch_add(1, Ordering::Relaxed) < max_directories
        };
        let mut file_paths = project.list_files_recursively(&root, should_enter).await;
        let manifests = file_paths.iter().filter_map(|path| path.strip_suffix("/package.json"));
        let package_directories = manifests.map(str::to_owned).collect();
        file_paths.retain(|path| {
            paths::is_script(path)
                || paths::is_stylesheet(path)
                || is_markup(path)
                || OTHER_EXTENSIONS.contains(&paths::extension(path))
                || paths::file_name(path) == "manifest.json"
        });
        let texts = join_all(file_paths.iter().map(|path| project.read_text(path))).await;
        let is_complete = directory_count.into_inner() <= max_directories && texts.iter().all(Result::is_ok);
        let files: BTreeMap<_, _> =
            file_paths.into_iter().zip(texts).filter_map(|(path, text)| Some((path, text.ok()?))).collect();
        let (mentioned_properties, mentioned_stylesheets) = Default::default();
        Self { root, files, package_directories, is_complete, mentioned_properties, mentioned_stylesheets }
    }

    fn get_mentioned_properties(&self) -> &HashSet<String> {
        let list_names = || self.files.iter().flat_map(|(path, text)| list_defined_properties(path, text)).collect();
        self.mentioned_properties.get_or_init(list_names)
    }

    /// Whether a file declares the custom property `name`, or has it as a string.
    pub fn may_define(&self, name: &str) -> bool {
        self.get_mentioned_properties().contains(name)
    }

    /// Whether a file interpolates a start of the custom property `name`, and a script has the rest as a key or a string.
    pub fn may_build_name(&self, name: &str) -> bool {
        let has_key = |key: &str| {
            let spellings = [format!(" {key}:"), format!("\"{key}\""), format!("'{key}'")];
            let mut scripts = self.files.iter().filter(|(path, _)| !paths::is_stylesheet(path));
            scripts.any(|(_, text)| spellings.iter().any(|spelling| contains_substring(text, spelling)))
        };
        let mut splits = name.match_indices('-').map(|(offset, _)| name.split_at(offset + 1));
        splits.any(|(prefix, key)| self.may_define(&format!("{prefix}*")) && has_key(key))
    }

    /// Whether any file has the name of the stylesheet at `path`, in an import, a link or a manifest.
    pub fn mentions_stylesheet(&self, path: &str) -> bool {
        let list_names =
            || self.files.values().flat_map(|text| find_stylesheet_names(text)).map(str::to_owned).collect();
        self.mentioned_stylesheets.get_or_init(list_names).contains(paths::file_name(path))
    }

    /// The files that can be part of the running application: no tests, stories or type declarations.
    pub fn production_files(&self) -> impl Iterator<Item = (&String, &Arc<String>)> {
        self.files.iter().filter(|(path, _)| !self.is_development_file(path))
    }

    pub fn is_development_file(&self, path: &str) -> bool {
        is_development_path(path.strip_prefix(&self.root).unwrap_or(path))
    }

    /// The directory of the nearest package.json above the file at `path`, within the scan.
    pub fn find_package_directory<'a>(&self, path: &'a str) -> Option<&'a str> {
        paths::ancestors(paths::parent(path)).find(|ancestor| self.package_directories.contains(*ancestor))
    }
}

pub fn is_development_path(relative_path: &str) -> bool {
    let is_development_segment =
        |segment: &str| matches!(split_name(segment).as_slice(), [word] if DEVELOPMENT_WORDS.contains(&word.as_str()));
    let (directory, file_name) = (paths::parent(relative_path), paths::file_name(relative_path));
    file_name.ends_with(".d.ts") || directory.split('/').chain(file_name.split('.').skip(1)).any(is_development_segment)
}

/// Scans each directory tree at most once.
pub struct SourceScans {
    pub project: Arc<Project>,
    by_root: Memo<String, Arc<SourceScan>>,
}

impl SourceScans {
    pub fn new(project: Arc<Project>) -> Self {
        Self { project, by_root: Memo::default() }
    }

    /// The directory of the nearest package.json above the file at `path`.
    pub async fn find_package_directory<'a>(&self, path: &'a str) -> Option<&'a str> {
        for directory in paths::ancestors(paths::parent(path)) {
            if self.project.read_package(directory).await.is_some() {
                return Some(directory);
            }
        }
        None
    }

    /// The scan that covers the file at `path`: of the working directory, or of the file's package if that is not inside it.
    #[boxed]
    pub async fn load_scan(&self, path: &str) -> Arc<SourceScan> {
        let directory = self.find_package_directory(path).await.unwrap_or(paths::parent(path));
        let root = if paths::is_within(directory, &self.project.root) { &self.project.root } else { directory };
        self.by_root
            .get_or_compute(root.to_owned(), async { Arc::new(SourceScan::read(&self.project, root.to_owned()).await) })
            .await
    }
}
