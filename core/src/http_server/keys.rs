//! API key authentication. Only the SHA-256 hashes of keys are stored.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use storybook_io::{Io, decode_text, hash_sha256, lock_ignoring_poison};
use storybook_settings::{SettingsResult, ToolSet};
use subtle::ConstantTimeEq;

use crate::engine::{Caller, LogEvent};

const MAX_FILE_BYTES: u64 = 4 << 20;
/// A keys file is briefly empty or missing while an editor saves it, so a request retries the read this many times.
const MAX_READ_RETRIES: usize = 20;
const READ_RETRY_DELAY_MS: u64 = 50;
const DUPLICATE_KEY_MESSAGE: &str = "is a duplicate. Give each consumer a unique key";

struct ApiKey {
    hash: String,
    caller: Caller,
}

#[derive(Default)]
struct KeysFile {
    fingerprint: Option<String>,
    keys: Vec<ApiKey>,
}

pub struct KeyStore {
    environment_keys: Vec<ApiKey>,
    path: Option<String>,
    keys_file: Mutex<Arc<KeysFile>>,
    tools: ToolSet,
}

/// Parses `name:secret tool…`. An error never quotes `text`, because any part of it may be a key.
fn parse_key(text: &str, tools: ToolSet, hash: fn(&str) -> Option<String>) -> Result<ApiKey, &'static str> {
    let (name, rest) = text.split_once(':').filter(|(name, _)| !name.trim().is_empty()).ok_or("has no `name:`")?;
    let mut words = rest.split_whitespace();
    let hash = hash(words.next().ok_or("has nothing after its name")?).ok_or("is not a SHA-256 in hexadecimal")?;
    // `sha256sum` ends its line with a dash.
    let allowed_tools: Vec<String> = words.filter(|word| *word != "-").map(str::to_owned).collect();
    if allowed_tools.iter().any(|name| crate::tools::find_tool(tools, name).is_none()) {
        return Err("is followed by a word that is not one of this set's tools");
    }
    Ok(ApiKey { hash, caller: Caller { name: Some(name.trim().to_owned()), tools: allowed_tools } })
}

fn parse_hash(text: &str) -> Option<String> {
    (text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| text.to_ascii_lowercase())
}

/// Returns the valid keys, the first error, and whether the file is empty or unreadable. Invalid lines are skipped,
/// so that a typo neither keeps a revoked key valid nor revokes the other keys.
async fn read_keys_file(io: &Io, path: &str, tools: ToolSet) -> (KeysFile, Option<String>, bool) {
    let (text, fingerprint) = match io.read_with_fingerprint(path, MAX_FILE_BYTES).await {
        Ok((bytes, fingerprint)) => (decode_text(&bytes), Some(fingerprint)),
        Err(error) => return (KeysFile::default(), Some(error.message), true),
    };
    let (mut keys_file, mut first_error) = (KeysFile { fingerprint, keys: Vec::new() }, None);
    let mut hashes = HashSet::new();
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim()).zip(1..);
    for (line, line_number) in lines.filter(|(line, _)| !line.is_empty()) {
        match parse_key(line, tools, parse_hash) {
            Ok(key) if hashes.insert(key.hash.clone()) => keys_file.keys.push(key),
            Ok(_) => {
                _ = first_error
                    .get_or_insert(format!("the key on line {line_number} of {path} {DUPLICATE_KEY_MESSAGE}"))
            }
            Err(cause) => _ = first_error.get_or_insert(format!("the key on line {line_number} of {path} {cause}")),
        }
    }
    (keys_file, first_error, text.is_empty())
}

impl KeyStore {
    pub async fn new(
        io: &Io,
        key_definitions: &[String],
        path: Option<String>,
        tools: ToolSet,
    ) -> SettingsResult<Self> {
        let environment_keys = key_definitions.iter().zip(1..).map(|(text, key_number)| {
            parse_key(text, tools, |key| Some(hash_sha256(key)))
                .map_err(|cause| format!("key {key_number} of MCP_API_KEYS {cause}"))
        });
        let environment_keys: Vec<ApiKey> = environment_keys.collect::<SettingsResult<_>>()?;
        let (keys_file, first_error, _) = match &path {
            Some(path) => read_keys_file(io, path, tools).await,
            None => Default::default(),
        };
        let mut hashes: HashSet<&str> = keys_file.keys.iter().map(|key| key.hash.as_str()).collect();
        if let Some(index) = environment_keys.iter().position(|key| !hashes.insert(&key.hash)) {
            return Err(format!("key {} of MCP_API_KEYS {DUPLICATE_KEY_MESSAGE}", index + 1));
        }
        first_error.map_or(Ok(Self { environment_keys, path, keys_file: Arc::new(keys_file).into(), tools }), Err)
    }

    pub fn is_empty(&self) -> bool {
        self.environment_keys.is_empty() && lock_ignoring_poison(&self.keys_file).keys.is_empty()
    }

    async fn get_keys_file(&self, io: &Io) -> Arc<KeysFile> {
        let cached = lock_ignoring_poison(&self.keys_file).clone();
        let Some(path) = &self.path else { return cached };
        if io
            .get_fingerprints(vec![path.clone()])
            .await
            .is_ok_and(|fingerprints| fingerprints.first() == Some(&cached.fingerprint))
        {
            return cached;
        }
        let (mut keys_file, mut first_error, mut is_blank) = read_keys_file(io, path, self.tools).await;
        for _ in 0..MAX_READ_RETRIES {
            if !is_blank || cached.keys.is_empty() {
                break;
            }
            io.sleep(READ_RETRY_DELAY_MS).await;
            (keys_file, first_error, is_blank) = read_keys_file(io, path, self.tools).await;
        }
        let keys_file = Arc::new(keys_file);
        let previous = std::mem::replace(&mut *lock_ignoring_poison(&self.keys_file), keys_file.clone());
        if previous.fingerprint != keys_file.fingerprint {
            LogEvent::Keys { count: keys_file.keys.len(), error: first_error.as_deref() }.log(io).await;
        }
        keys_file
    }

    /// The caller that the `presented` key identifies. If no keys are configured, every request is accepted.
    pub async fn authenticate(&self, io: &Io, presented: Option<&str>) -> Option<Caller> {
        if self.environment_keys.is_empty() && self.path.is_none() {
            return Some(Caller::default());
        }
        let (hash, keys_file) = (hash_sha256(presented.filter(|key| !key.is_empty())?), self.get_keys_file(io).await);
        let is_match = |key: &&ApiKey| key.hash.as_bytes().ct_eq(hash.as_bytes()).into();
        // Every key is compared, so that timing does not reveal which one matched.
        let matching_keys: Vec<&ApiKey> =
            self.environment_keys.iter().chain(&keys_file.keys).filter(is_match).collect();
        matching_keys.first().map(|key| key.caller.clone())
    }
}
