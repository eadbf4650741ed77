//! The `resolve.alias` entries of a Vite or webpack configuration.

use storybook_io::lock_ignoring_poison;

use super::{Project, paths};

#[derive(Clone, Debug)]
pub struct BundlerAlias {
    /// The directory of the project that the configuration belongs to.
    pub project_directory: String,
    /// A specifier or its first segments. webpack's `name$` matches only `name`.
    pub name: String,
    /// An absolute path.
    pub target: String,
}

impl BundlerAlias {
    fn apply(&self, specifier: &str) -> Option<String> {
        let rest = match self.name.strip_suffix('$') {
            Some(name) => (name == specifier).then_some("")?,
            None => specifier.strip_prefix(self.name.trim_end_matches('/'))?,
        };
        (rest.is_empty() || rest.starts_with('/')).then(|| paths::join(&self.target, rest.trim_start_matches('/')))
    }
}

impl Project {
    /// An import that is already resolved is not affected.
    pub fn add_bundler_aliases(&self, aliases: Vec<BundlerAlias>) {
        lock_ignoring_poison(&self.bundler_aliases).extend(aliases);
    }

    /// Returns the paths that `specifier` may resolve to. A configuration also bundles files outside its project, so
    /// the aliases of other projects follow those of the project that contains `directory`.
    pub(crate) fn apply_bundler_aliases(&self, directory: &str, specifier: &str) -> Vec<String> {
        let aliases = lock_ignoring_poison(&self.bundler_aliases);
        let (own, others): (Vec<_>, Vec<_>) =
            aliases.iter().partition(|alias| paths::is_within(directory, &alias.project_directory));
        own.into_iter().chain(others).filter_map(|alias| alias.apply(specifier)).collect()
    }
}
