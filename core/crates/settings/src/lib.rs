//! Flags and environment variables, validated at startup. Each flag has a variable, which MCP clients can set.

mod auth;
mod disk_cache;
mod flags;
mod variables;

use url::Url;

pub use self::auth::{Auth, OAuth};
pub use self::disk_cache::DiskCacheSettings;
pub use self::flags::{Flags, ToolSet};
pub use self::variables::{Environment, SettingsResult, Variables};

const DEFAULT_SKIPPED_SECTIONS: [&str; 10] = [
    "Contributing",
    "Contribution",
    "Changelog",
    "Development",
    "Local development",
    "Maintainers",
    "For maintainers",
    "Publishing",
    "Releasing",
    "Release process",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Url(Url),
    Path(String),
}

#[derive(Clone, Default)]
pub struct Network {
    pub timeout_ms: u64,
    pub max_response_bytes: u64,
    pub max_retries: u64,
    /// `auth` and `headers` are sent only to URLs under this one.
    pub base_url: Option<Url>,
    pub auth: Auth,
    pub headers: Vec<(String, String)>,
    pub allowed_origins: Vec<url::Origin>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DataSource {
    Auto,
    Static,
    Rest,
}

/// The endpoint paths of a REST API.
#[derive(Clone, Default, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Endpoints {
    pub list_stories: Option<String>,
    pub get_story: Option<String>,
    pub search: Option<String>,
}

impl Endpoints {
    pub fn has_any(&self) -> bool {
        self.list_stories.is_some() || self.get_story.is_some() || self.search.is_some()
    }

    /// Fills the unset endpoints from `text`, the content of a discovery file.
    pub fn apply_discovery_file(&mut self, text: &str) -> serde_json::Result<()> {
        #[derive(serde::Deserialize)]
        struct Discovery {
            endpoints: Option<Endpoints>,
        }
        let discovered = serde_json::from_str::<Discovery>(text)?.endpoints.unwrap_or_default();
        self.list_stories = self.list_stories.take().or(discovered.list_stories);
        self.get_story = self.get_story.take().or(discovered.get_story);
        self.search = self.search.take().or(discovered.search);
        Ok(())
    }
}

#[derive(Clone)]
pub struct Settings {
    pub locations: Vec<Location>,
    /// Whether `locations` are from `--from` or its variable, which override the config.
    pub has_explicit_locations: bool,
    /// Whether a directory that has a Storybook also provides the libraries and modules of its applications.
    pub reads_application_with_storybook: bool,
    pub package: Option<String>,
    pub tools: ToolSet,
    pub without: Vec<String>,
    pub skipped_sections: Vec<String>,
    /// Whether reading source also requests the Storybooks in the `refs` of its configuration.
    pub reads_source_refs: bool,
    pub network: Network,
    /// `None` when caching is disabled.
    pub cache_ttl_ms: Option<u64>,
    /// Unused if `cache_ttl_ms` is `None`.
    pub disk_cache: Option<DiskCacheSettings>,
    pub data_source: DataSource,
    pub endpoints: Endpoints,
    pub discovery_path: Option<String>,
    pub figma_mapping_path: Option<String>,
    /// `None` when the memory file is disabled.
    pub memory_path: Option<String>,
    pub memory_stale_ms: u64,
    pub sandbox: Option<SandboxLimits>,
    /// The story ids in the index of the build that a snapshot is published with. If set, the source reader loads only
    /// these stories and the package's exports.
    pub published_story_ids: Option<std::sync::Arc<std::collections::HashSet<String>>>,
    /// The catalog serves only a check, so an installed package's exports are resolved only where code uses them.
    pub is_check_only: bool,
}

#[derive(Clone, Copy)]
pub struct SandboxLimits {
    pub memory_bytes: usize,
    pub timeout_ms: u64,
}

pub fn parse_http_url(name: &str, text: &str) -> SettingsResult<Url> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| format!("{name} must be an http or https URL"))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(format!("{name} must not contain a user name or password; use STORYBOOK_AUTH_TYPE=basic"));
    }
    Ok(url)
}

pub fn parse_origins(name: &str, urls: &[String]) -> SettingsResult<Vec<url::Origin>> {
    urls.iter().map(|url| Ok(parse_http_url(name, url)?.origin())).collect()
}

impl Location {
    pub fn parse(name: &str, text: &str) -> SettingsResult<Self> {
        if text
            .split('/')
            .next()
            .and_then(|start| start.split_once('@'))
            .is_some_and(|(user, _)| user.contains(':') && !user.contains('\\'))
        {
            return Err(format!("{name} must not contain a user name or password; use STORYBOOK_AUTH_TYPE=basic"));
        }
        if text.contains("://") { parse_http_url(name, text).map(Self::Url) } else { Ok(Self::Path(text.into())) }
    }
}

impl Settings {
    pub fn new(flags: &Flags, environment: &Environment) -> SettingsResult<Self> {
        const DAY_SECONDS: u64 = 86_400;
        let variables = Variables(environment);
        let get_flag_or_list = |values: &[String], name| variables.get_flag_or_list(values, name);

        let base_url = variables
            .get_string("STORYBOOK_BASE_URL")
            .map(|url| parse_http_url("STORYBOOK_BASE_URL", &url))
            .transpose()?;
        let from = get_flag_or_list(&flags.from, "MCP_STORYBOOK_FROM");
        let mut locations =
            from.iter().map(|text| Location::parse("--from", text)).collect::<SettingsResult<Vec<_>>>()?;
        if locations.is_empty() {
            locations.extend(base_url.clone().map(Location::Url));
        }
        let first_url = locations.iter().find_map(|location| match location {
            Location::Url(url) => Some(url),
            Location::Path(_) => None,
        });
        let allowed_urls = get_flag_or_list(&flags.allow_origin, "MCP_STORYBOOK_ALLOW_ORIGIN");
        let network = Network {
            timeout_ms: variables.get_integer("STORYBOOK_REQUEST_TIMEOUT_MS", 30_000, 1..=DAY_SECONDS * 1000)?,
            max_response_bytes: variables.get_integer("STORYBOOK_MAX_RESPONSE_BYTES", 64 << 20, 1..=2 << 30)?,
            max_retries: variables.get_integer("STORYBOOK_MAX_RETRIES", 3, 0..=10)?,
            base_url: base_url.as_ref().or(first_url).cloned(),
            auth: variables.parse_auth()?,
            headers: variables.parse_headers()?,
            allowed_origins: parse_origins("--allow-origin", &allowed_urls)?,
        };
        let memory_path =
            variables.get_string("STORYBOOK_LOCAL_MEMORY").unwrap_or_else(|| ".storybook-mcp/memory.json".into());
        let ttl_seconds = variables.get_integer("CACHE_TTL", 300, 0..=3650 * DAY_SECONDS)?;
        let is_cache_enabled = variables.get_boolean("CACHE_ENABLED", true)?;
        let limits = SandboxLimits {
            memory_bytes: (variables.get_integer("MCP_STORYBOOK_SANDBOX_MEMORY_MB", 256, 8..=4095)? as usize) << 20,
            timeout_ms: variables.get_integer("MCP_STORYBOOK_SANDBOX_TIMEOUT_MS", 5000, 1..=DAY_SECONDS * 1000)?,
        };
        Ok(Self {
            sandbox: (flags.sandbox || variables.get_boolean("MCP_STORYBOOK_SANDBOX", false)?).then_some(limits),
            published_story_ids: None,
            reads_source_refs: flags.read_refs || variables.get_boolean("MCP_STORYBOOK_READ_REFS", false)?,
            is_check_only: false,
            locations,
            has_explicit_locations: !from.is_empty(),
            reads_application_with_storybook: true,
            package: flags.package.clone().or_else(|| variables.get_string("MCP_STORYBOOK_PACKAGE")),
            skipped_sections: Some(get_flag_or_list(&flags.skip_section, "MCP_STORYBOOK_SKIP_SECTIONS"))
                .filter(|values| !values.is_empty())
                .unwrap_or_else(|| DEFAULT_SKIPPED_SECTIONS.map(String::from).into()),
            tools: flags.tools.map_or_else(
                || variables.get_choice("MCP_STORYBOOK_TOOLS", &[("full", ToolSet::Full), ("lean", ToolSet::Lean)]),
                Ok,
            )?,
            without: get_flag_or_list(&flags.without, "MCP_STORYBOOK_WITHOUT"),
            network,
            cache_ttl_ms: is_cache_enabled.then_some(ttl_seconds * 1000),
            disk_cache: variables.parse_disk_cache()?,
            data_source: variables.get_choice(
                "STORYBOOK_DATA_SOURCE",
                &[("auto", DataSource::Auto), ("storybook-static", DataSource::Static), ("rest-api", DataSource::Rest)],
            )?,
            endpoints: Endpoints {
                list_stories: variables.get_string("STORYBOOK_API_LIST_STORIES"),
                get_story: variables.get_string("STORYBOOK_API_GET_STORY"),
                search: variables.get_string("STORYBOOK_API_SEARCH"),
            },
            discovery_path: variables.get_string("STORYBOOK_DISCOVERY_PATH"),
            figma_mapping_path: variables.get_string("STORYBOOK_FIGMA_MAPPING"),
            memory_path: Some(memory_path).filter(|path| !path.eq_ignore_ascii_case("off")),
            memory_stale_ms: variables.get_integer("STORYBOOK_LOCAL_MEMORY_STALE_DAYS", 30, 0..=36_500)?
                * DAY_SECONDS
                * 1000,
        })
    }
}
