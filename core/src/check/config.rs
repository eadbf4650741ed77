//! `mcp-storybook.json`

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use storybook_lint::{ComponentPolicy, Level, Preset, Rule, RuleSettings};
use storybook_model::error::{ErrorCode, Result};
use storybook_project::{IgnoreRules, Project, paths};

const DEFAULT_PATH: &str = "mcp-storybook.json";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    preset: Preset,
    rules: HashMap<Rule, Level>,
    components: HashMap<String, ComponentPolicy>,
    /// Patterns as in .gitignore, relative to the config's directory.
    ignore: Vec<String>,
    from: Sources,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`from` must be a string or an array of strings")]
enum Sources {
    One(String),
    Many(Vec<String>),
}

impl Default for Sources {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

#[derive(Default)]
pub struct Config {
    pub rule_settings: Arc<RuleSettings>,
    pub directory: String,
    /// The values of `from`. A path is relative to `directory`.
    pub sources: Vec<String>,
    pub ignore_rules: IgnoreRules,
}

/// The nearest config from the working directory up to the repository's root, or else its path in the working directory.
async fn find_default_path(project: &Project) -> String {
    for directory in paths::ancestors(&project.root) {
        let Some(listing) = project.list_directory(directory).await else { break };
        if listing.has_file(DEFAULT_PATH) {
            return paths::join(directory, DEFAULT_PATH);
        }
        if listing.is_repository_root() {
            break;
        }
    }
    paths::join(&project.root, DEFAULT_PATH)
}

impl Config {
    pub async fn read(project: &Project, explicit_path: Option<&str>) -> Result<Self> {
        let path = match explicit_path {
            Some(path) => paths::join(&project.root, path),
            None => find_default_path(project).await,
        };
        match project.read_json(&path).await {
            Ok(ConfigFile { preset, rules, components, ignore, from }) => {
                let sources = match from {
                    Sources::One(source) => vec![source],
                    Sources::Many(sources) => sources,
                };
                let directory = paths::parent(&path).to_owned();
                Ok(Self {
                    rule_settings: Arc::new(RuleSettings { preset, levels: rules, components }),
                    ignore_rules: IgnoreRules::from_config(&directory, &ignore),
                    directory,
                    sources,
                })
            }
            Err(error) if error.code == ErrorCode::NotFound && explicit_path.is_none() => Ok(Self::default()),
            Err(error) => Err(ErrorCode::ConfigurationError.error(error.message)),
        }
    }

    /// Takes the rule levels from the text of a config, for code that has no path.
    pub fn parse_levels(text: &str) -> Result<Self> {
        let file: ConfigFile = storybook_syntax::parse_json(text)
            .map_err(|error| ErrorCode::ConfigurationError.error(format!("{DEFAULT_PATH} is not valid: {error}")))?;
        let rule_settings =
            Arc::new(RuleSettings { preset: file.preset, levels: file.rules, components: file.components });
        Ok(Self { rule_settings, ..Self::default() })
    }

    pub fn is_ignored(&self, path: &str) -> bool {
        self.ignore_rules.is_file_or_ancestor_ignored(path, &self.directory)
    }
}
