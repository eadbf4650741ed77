//! Matches paths against gitignore patterns.

use std::borrow::Cow;

use storybook_io::boxed;
use storybook_syntax::{Glob, GlobOptions};

use super::{Project, paths};

struct Pattern {
    /// The directory that `glob` is relative to.
    base_directory: String,
    glob: Glob,
    /// Whether `glob` applies to the relative path, not to the name at any depth.
    is_anchored: bool,
    is_negated: bool,
    is_directory_only: bool,
}

/// Git matches bytes, so `?` does not match `é`. Maps each byte of `text` to one character.
fn widen_bytes(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.bytes().map(char::from).collect() }
}

impl Pattern {
    /// Returns `None` for a blank line, a comment or an invalid glob.
    fn parse(directory: &str, line: &str, options: GlobOptions) -> Option<Self> {
        let line = trim_unescaped_spaces(line);
        let pattern = line.strip_prefix('!').unwrap_or(line);
        let path = pattern.strip_suffix('/').unwrap_or(pattern);
        if path.is_empty() || line.starts_with('#') {
            return None;
        }
        Some(Self {
            base_directory: directory.to_owned(),
            glob: Glob::parse(&widen_bytes(path.strip_prefix('/').unwrap_or(path)), options)?,
            is_anchored: path.contains('/'),
            is_negated: line.starts_with('!'),
            is_directory_only: pattern.ends_with('/'),
        })
    }

    /// `name` is the widened file name of `path`.
    fn matches(&self, path: &str, name: &str, is_directory: bool) -> bool {
        let relative_path = path.strip_prefix(&self.base_directory).and_then(|rest| rest.strip_prefix('/'));
        relative_path.filter(|_| is_directory || !self.is_directory_only).is_some_and(|relative_path| {
            if self.is_anchored { self.glob.is_match(&widen_bytes(relative_path)) } else { self.glob.is_match(name) }
        })
    }
}

fn trim_unescaped_spaces(line: &str) -> &str {
    let trimmed = line.trim_end_matches(' ');
    let backslash_count = trimmed.len() - trimmed.trim_end_matches('\\').len();
    if backslash_count % 2 == 1 { line.get(..=trimmed.len()).unwrap_or(line) } else { trimmed }
}

/// Whether the text of `.git/config` sets `core.ignoreCase`, as `git init` does on a case-insensitive file system.
fn sets_ignore_case(config: &str) -> bool {
    config.lines().any(|line| line.replace([' ', '\t'], "").eq_ignore_ascii_case("ignorecase=true"))
}

struct Repository {
    root: String,
    ignores_case: bool,
}

/// The last matching pattern applies, so a directory's patterns must be added after those of its ancestors.
#[derive(Default)]
pub struct IgnoreRules {
    patterns: Vec<Pattern>,
    /// Outer repositories first. A repository's patterns do not apply inside a nested one.
    repositories: Vec<Repository>,
}

impl Project {
    /// Returns the root of the Git repository that contains `directory`.
    #[boxed]
    pub async fn find_repository_root<'a>(&self, directory: &'a str) -> Option<&'a str> {
        for ancestor in paths::ancestors(directory) {
            if self.list_directory(ancestor).await?.is_repository_root() {
                return Some(ancestor);
            }
        }
        None
    }
}

impl IgnoreRules {
    /// Parses the `ignore` patterns of a config file in `directory`. They also accept `{a,b}` and a leading `./`.
    pub fn from_config(directory: &str, patterns: &[String]) -> Self {
        let parse_pattern = |pattern: &String| {
            let (negation, path) = pattern.split_at(usize::from(pattern.starts_with('!')));
            let options = GlobOptions { braces: true, ..GlobOptions::default() };
            Pattern::parse(directory, &format!("{negation}{}", path.trim_start_matches("./")), options)
        };
        Self { patterns: patterns.iter().filter_map(parse_pattern).collect(), ..Self::default() }
    }

    /// Loads the rules of each directory from the repository root down to `directory`, inclusive.
    #[boxed]
    pub async fn load_from_ancestors(project: &Project, directory: &str) -> Self {
        let root = project.find_repository_root(directory).await.unwrap_or_default();
        let ancestors: Vec<&str> = paths::ancestors(directory).take_while(|path| path.len() >= root.len()).collect();
        let mut rules = Self::default();
        for ancestor in ancestors.into_iter().rev() {
            rules.load_directory(project, ancestor).await;
        }
        rules
    }

    /// Adds the patterns of the .gitignore in `directory`, after those of `.git/info/exclude` in a repository's root.
    #[boxed]
    pub async fn load_directory(&mut self, project: &Project, directory: &str) {
        let Some(listing) = project.list_directory(directory).await else { return };
        let mut names = Vec::new();
        if listing.is_repository_root() {
            let config = project.read_text(&format!("{directory}/.git/config")).await;
            let ignores_case = config.is_ok_and(|config| sets_ignore_case(&config));
            self.repositories.push(Repository { root: directory.to_owned(), ignores_case });
            names.push(".git/info/exclude");
        }
        // Git does not follow a .gitignore that is a symlink.
        names.extend(Some(".gitignore").filter(|name| listing.has_file(name) && !listing.is_symlink(name)));
        for name in names {
            let Ok(text) = project.read_text(&format!("{directory}/{name}")).await else { continue };
            let ignores_case = self.find_repository(directory).is_some_and(|repository| repository.ignores_case);
            let options = GlobOptions { ignores_case, ..GlobOptions::default() };
            self.patterns.extend(
                text.split('\n')
                    .filter_map(|line| Pattern::parse(directory, line.strip_suffix('\r').unwrap_or(line), options)),
            );
        }
    }

    fn find_repository(&self, directory: &str) -> Option<&Repository> {
        self.repositories.iter().rfind(|repository| paths::is_within(directory, &repository.root))
    }

    /// Tests `path` only, not its ancestors.
    pub fn is_ignored(&self, path: &str, is_directory: bool) -> bool {
        let root_length = self.find_repository(paths::parent(path)).map_or(0, |repository| repository.root.len());
        let name = widen_bytes(paths::file_name(path));
        let applies = |pattern: &&Pattern| {
            pattern.base_directory.len() >= root_length && pattern.matches(path, &name, is_directory)
        };
        self.patterns.iter().rfind(applies).is_some_and(|pattern| !pattern.is_negated)
    }

    /// Tests the file `path` and each of its ancestors below `root`.
    pub fn is_file_or_ancestor_ignored(&self, path: &str, root: &str) -> bool {
        let mut ancestors = paths::ancestors(paths::parent(path)).take_while(|ancestor| ancestor.len() > root.len());
        self.is_ignored(path, false) || ancestors.any(|ancestor| self.is_ignored(ancestor, true))
    }
}
