//! The HTTP server. The host owns the socket and MCP framing; this module makes every access control decision.

mod access_control;
mod keys;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_settings::{Environment, SettingsResult, Variables, parse_origins};
use url::Origin;

pub use self::access_control::{Admission, BodyError, Head, Reply};
use self::keys::KeyStore;
use crate::engine::{Engine, SnapshotStore};

const MAX_BODY_BYTES: usize = 2 << 20;

#[derive(clap::Args)]
pub struct Options {
    /// [env: MCP_STORYBOOK_LISTEN] [default: 127.0.0.1:8787]
    #[arg(long, value_name = "IP:PORT")]
    listen: Option<String>,
    /// A file of `name:SHA256 [tool…]` lines, reloaded when it changes. MCP_API_KEYS takes `name:key,…`
    /// [env: MCP_API_KEYS_FILE]
    #[arg(long, value_name = "PATH")]
    keys_file: Option<String>,
    /// An accepted Host header name, or *. Repeatable [env: MCP_STORYBOOK_ALLOW_HOST]
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// An origin whose pages may call the server. Repeatable [env: MCP_STORYBOOK_ALLOW_CALLER]
    #[arg(long, value_name = "ORIGIN")]
    allow_caller: Vec<String>,
    /// An origin that compare_versions may connect to. Repeatable [env: MCP_STORYBOOK_COMPARE_ORIGIN]
    #[arg(long, value_name = "ORIGIN")]
    compare_origin: Vec<String>,
}

/// Bind address, maximum request body size and client timeout of the HTTP server.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listener {
    pub ip: IpAddr,
    pub port: u16,
    pub max_body_bytes: usize,
    /// Applies to reading a request's headers, reading its body, and draining requests at shutdown.
    pub client_timeout_ms: u64,
}

pub struct HttpServer {
    pub listener: Listener,
    keys: KeyStore,
    allowed_hosts: Vec<String>,
    allowed_origins: Vec<Origin>,
    max_requests: u64,
}

fn parse_listen_address(text: &str) -> SettingsResult<SocketAddr> {
    let loopback_address =
        text.strip_prefix("localhost:").unwrap_or(text).parse().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    loopback_address
        .or_else(|_| text.parse())
        .map_err(|_| "--listen must be an IP address and a port, such as 127.0.0.1:8787".into())
}

impl HttpServer {
    /// Also switches `engine` to serving snapshots.
    pub async fn new(engine: &mut Engine, options: &Options, environment: &Environment) -> SettingsResult<Self> {
        let (http, tools) = (engine.http.clone(), engine.settings.tools);
        let variables = Variables(environment);
        let listen = options.listen.clone().or_else(|| variables.get_string("MCP_STORYBOOK_LISTEN"));
        let address = parse_listen_address(listen.as_deref().unwrap_or("127.0.0.1:8787"))?;
        let keys_path = options.keys_file.clone().or_else(|| variables.get_string("MCP_API_KEYS_FILE"));
        let keys = KeyStore::new(&http.io, &variables.get_list("MCP_API_KEYS"), keys_path, tools).await?;
        if !address.ip().is_loopback() && keys.is_empty() {
            return Err(format!(
                "{} is not a loopback address, so it requires a key. Set MCP_API_KEYS, or pass --keys-file",
                address.ip()
            ));
        }
        let allowed_hosts = variables.get_flag_or_list(&options.allow_host, "MCP_STORYBOOK_ALLOW_HOST");
        let parse_host = |name: &String| match name.as_str() {
            "*" => Ok(name.clone()),
            _ => access_control::parse_authority(name)
                .and_then(|url| Some(url.host_str()?.to_owned()))
                .ok_or("--allow-host must be a name, such as mcp.example.com"),
        };
        let compare_origins = variables.get_flag_or_list(&options.compare_origin, "MCP_STORYBOOK_COMPARE_ORIGIN");
        let caller_http = http.with_allowed_origins(parse_origins("--compare-origin", &compare_origins)?);
        engine.snapshot_store = Some(SnapshotStore::new(Arc::new(caller_http)));
        Ok(Self {
            listener: Listener {
                ip: address.ip(),
                port: address.port(),
                max_body_bytes: MAX_BODY_BYTES,
                client_timeout_ms: variables.get_integer("MCP_STORYBOOK_CLIENT_TIMEOUT_MS", 10_000, 1..=600_000)?,
            },
            keys,
            allowed_hosts: allowed_hosts.iter().map(parse_host).collect::<Result<_, _>>()?,
            allowed_origins: parse_origins(
                "--allow-caller",
                &variables.get_flag_or_list(&options.allow_caller, "MCP_STORYBOOK_ALLOW_CALLER"),
            )?,
            max_requests: variables.get_integer("MCP_STORYBOOK_MAX_REQUESTS", 256, 1..=1_000_000)?,
        })
    }
}
