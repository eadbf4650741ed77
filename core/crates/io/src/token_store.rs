//! Persists a rotated OAuth refresh token, with a lease that lets one process at a time use it.

use std::pin::pin;

use futures::future::{BoxFuture, Either, select};
use serde::{Deserialize, Serialize};
use serde_json::json;
use storybook_model::error::{ErrorCode, Result};
use storybook_settings::OAuth;

use super::{Io, Replacement, hash_sha256};

const MAX_FILE_BYTES: u64 = 1 << 20;
/// A lease that has not been renewed for this long belongs to a terminated process.
const LEASE_TTL_MS: u64 = 10_000;
const LEASE_RENEWAL_INTERVAL_MS: u64 = 2000;
const LEASE_POLL_INTERVAL_MS: u64 = 25;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StoredState {
    /// `None` until the provider rotates the configured token, which is never stored.
    refresh_token: Option<String>,
    /// When the lease was acquired or last renewed, in Unix milliseconds. The value also identifies the holder.
    leased_at: Option<u64>,
}

pub struct TokenStore<'a> {
    io: &'a Io,
    path: String,
}

pub struct Lease<'a> {
    store: &'a TokenStore<'a>,
    /// `None` if the store could not be written.
    leased_at: Option<u64>,
    pub stored_token: Option<String>,
}

impl<'a> TokenStore<'a> {
    /// Returns `None` if `client` has no refresh token or no state directory.
    pub fn for_client(io: &'a Io, client: &OAuth) -> Option<Self> {
        // The scope and the secret are not in the key: changing them does not start a new token family.
        let key = json!([client.token_url.as_str(), client.client_id, client.refresh_token.as_ref()?]);
        let path = format!("{}/oauth/{}.json", client.state_directory.as_ref()?, hash_sha256(&key.to_string()));
        Some(Self { io, path })
    }

    /// Waits until no other process holds the lease. If the store is not accessible, the lease excludes no process.
    pub async fn acquire_lease(&self, request_timeout_ms: u64) -> Result<Lease<'_>> {
        let timeout_ms = request_timeout_ms + 2 * LEASE_TTL_MS;
        let deadline = self.io.now() + timeout_ms;
        while self.io.now() < deadline {
            let attempt = self.update_state(|state| {
                let now = self.io.now();
                // `abs_diff` also expires a lease from before the clock was set back.
                if state.leased_at.is_some_and(|leased_at| now.abs_diff(leased_at) < LEASE_TTL_MS) {
                    return None;
                }
                state.leased_at = Some(now);
                Some(state.clone())
            });
            let state = match attempt.await {
                Ok(Some(state)) => state,
                Ok(None) => {
                    self.io.sleep(LEASE_POLL_INTERVAL_MS).await;
                    continue;
                }
                Err(error) if error.code == ErrorCode::Timeout => return Err(error),
                Err(_) => StoredState { leased_at: None, ..self.read_state().await.unwrap_or_default().0 },
            };
            return Ok(Lease { store: self, leased_at: state.leased_at, stored_token: state.refresh_token });
        }
        Err(ErrorCode::Timeout
            .error(format!("another process was refreshing the OAuth token for more than {timeout_ms} ms")))
    }

    /// Returns the state and the file's bytes. A missing or corrupt file is the default state.
    async fn read_state(&self) -> Result<(StoredState, Option<Vec<u8>>)> {
        let bytes = self.io.read_optional_bytes(&self.path, MAX_FILE_BYTES).await?;
        let state = serde_json::from_slice(bytes.as_deref().unwrap_or_default()).unwrap_or_default();
        Ok((state, bytes))
    }

    /// Applies `change` with compare-and-swap, again if another process writes first, and returns its last result.
    async fn update_state<T>(&self, change: impl Fn(&mut StoredState) -> T) -> Result<T> {
        loop {
            let (original, expected) = self.read_state().await?;
            let mut state = original.clone();
            let result = change(&mut state);
            let content = json!(state).to_string().into_bytes();
            let replacement = Replacement { private: true, ..Replacement::new(&self.path, expected, content) };
            if state == original || self.io.replace_file(replacement).await? {
                return Ok(result);
            }
        }
    }
}

impl Lease<'_> {
    /// Awaits `request`, and renews the lease periodically until it completes.
    pub async fn renew_during<T>(&mut self, mut request: BoxFuture<'_, T>) -> T {
        let io = self.store.io;
        loop {
            match select(&mut request, pin!(io.sleep(LEASE_RENEWAL_INTERVAL_MS))).await {
                Either::Left((output, _)) => return output,
                Either::Right(_) => self.renew().await,
            }
        }
    }

    fn is_current(&self, state: &StoredState) -> bool {
        self.leased_at.is_some() && state.leased_at == self.leased_at
    }

    async fn renew(&mut self) {
        let renewal = self.store.update_state(|state| {
            let now = self.is_current(state).then(|| self.store.io.now())?;
            state.leased_at = Some(now);
            Some(now)
        });
        if let Ok(leased_at) = renewal.await {
            self.leased_at = leased_at;
        }
    }

    /// Stores `new_token`, even if the lease has expired: the provider has invalidated the previous token.
    pub async fn release(self, new_token: Option<&str>) -> Result<()> {
        let release = self.store.update_state(|state| {
            if let Some(token) = new_token {
                state.refresh_token = Some(token.to_owned());
            }
            if self.is_current(state) {
                state.leased_at = None;
            }
        });
        release.await
    }
}
