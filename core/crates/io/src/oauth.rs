//! OAuth 2 access tokens, by the refresh-token or the client-credentials grant.

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Deserialize;
use storybook_model::error::{Error, ErrorCode, Result};
use storybook_settings::OAuth;
use url::form_urlencoded::{Serializer, byte_serialize};

use super::effect::Response;
use super::http::{Http, format_basic_auth, redact_url};
use super::token_store::{Lease, TokenStore};

/// How long a failed token request is cached, so that queued requests share the error and do not each retry.
const FAILURE_TTL_MS: u64 = 2000;

/// The OAuth state of one process.
#[derive(Default)]
pub struct OAuthState {
    cached: Option<CachedToken>,
    session: Session,
    /// The token request in flight. If its caller is cancelled the next caller resumes it, because dropping it would
    /// lose the rotated refresh token.
    in_flight: Option<BoxFuture<'static, (Session, Result<AccessToken>)>>,
}

impl OAuthState {
    /// Ends the request in flight, and caches and returns its result.
    fn store_outcome(&mut self, (session, token): (Session, Result<AccessToken>), now: u64) -> Result<String> {
        (self.in_flight, self.session) = (None, session);
        let ttl_ms = token.as_ref().map_or(FAILURE_TTL_MS, |token| token.ttl_ms);
        let result = token.map(|token| token.value);
        self.cached = Some(CachedToken { result: result.clone(), expires_at: now.saturating_add(ttl_ms) });
        result
    }
}

struct CachedToken {
    result: Result<String>,
    expires_at: u64,
}

struct AccessToken {
    value: String,
    ttl_ms: u64,
}

/// The state that one token request passes to the next.
#[derive(Clone, Default)]
struct Session {
    /// Replaces the configured refresh token. Reusing a replaced token can revoke the whole grant.
    rotated_token: Option<String>,
    /// True if `rotated_token` is newer than the token in the `TokenStore`.
    is_unsaved: bool,
    /// True if the provider requires `client_secret_post`, not `client_secret_basic`.
    uses_secret_post: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TokenResponse {
    access_token: Option<String>,
    refresh_token: Option<String>,
    /// Seconds, as a number or, from some providers, as a string.
    expires_in: serde_json::Value,
    error: Option<String>,
}

impl TokenResponse {
    fn from_response(response: &Response) -> Self {
        serde_json::from_slice(&response.body).unwrap_or_default()
    }

    /// 90% of the lifetime, so that the token does not expire while a request is in transit.
    fn get_ttl_ms(&self) -> u64 {
        let seconds = self.expires_in.as_u64().or_else(|| self.expires_in.as_str()?.parse().ok());
        seconds.map_or(u64::MAX, |seconds| seconds.saturating_mul(900))
    }
}

impl Http {
    /// Returns an access token other than `rejected_token`. Concurrent callers share one token request.
    pub(super) async fn get_access_token(&self, client: &OAuth, rejected_token: Option<&str>) -> Result<String> {
        let mut state = self.oauth_state.lock().await;
        let OAuthState { cached, session, in_flight } = &mut *state;
        if let Some(CachedToken { result, expires_at }) = cached
            && in_flight.is_none()
            && self.io.now() < *expires_at
            && (rejected_token.is_none() || result.as_deref().ok() != rejected_token)
        {
            return result.clone();
        }
        let request = in_flight.get_or_insert_with(|| self.start_token_request(client.clone(), session.clone()));
        let outcome = request.await;
        state.store_outcome(outcome, self.io.now())
    }

    /// Completes the token request of a cancelled caller, so that the rotated refresh token is saved.
    pub async fn finish_token_request(&self) {
        let mut state = self.oauth_state.lock().await;
        if let Some(request) = &mut state.in_flight {
            let outcome = request.await;
            // The next caller gets the result from the cache.
            let _ = state.store_outcome(outcome, self.io.now());
        }
    }

    fn start_token_request(
        &self,
        client: OAuth,
        mut session: Session,
    ) -> BoxFuture<'static, (Session, Result<AccessToken>)> {
        let http = Self::new(self.io.clone(), self.network.clone());
        Box::pin(async move {
            let token = http.request_token_exclusively(&client, &mut session).await;
            (session, token)
        })
    }

    /// Holds the store's lease during the request, so that no other process sends the same refresh token.
    async fn request_token_exclusively(&self, client: &OAuth, session: &mut Session) -> Result<AccessToken> {
        let Some(store) = TokenStore::for_client(&self.io, client) else {
            return self.request_token(client, session).await;
        };
        let mut lease = store.acquire_lease(self.network.timeout_ms).await?;
        if !session.is_unsaved {
            session.rotated_token = lease.stored_token.take().or(session.rotated_token.take());
        }
        let token = lease.renew_during(self.request_token(client, session).boxed()).await;
        self.save_rotated_token(lease, session).await;
        token
    }

    /// A store that cannot be written does not fail the request: this process continues with its in-memory token.
    async fn save_rotated_token(&self, lease: Lease<'_>, session: &mut Session) {
        let unsaved_token = session.rotated_token.as_deref().filter(|_| session.is_unsaved);
        match lease.release(unsaved_token).await {
            Ok(()) => session.is_unsaved = false,
            Err(error) if session.is_unsaved => {
                let warning = format!(
                    "The rotated OAuth refresh token was not saved, so the next process will need a new \
                    STORYBOOK_REFRESH_TOKEN: {}. Set XDG_STATE_HOME to a writable directory",
                    error.message
                );
                self.io.log(warning).await;
            }
            Err(_) => {}
        }
    }

    async fn request_token(&self, client: &OAuth, session: &mut Session) -> Result<AccessToken> {
        let mut response = self.post_token_request(client, session).await?;
        let is_client_rejected = TokenResponse::from_response(&response).error.as_deref() == Some("invalid_client");
        if is_client_rejected && client.client_secret.is_some() && !session.uses_secret_post {
            session.uses_secret_post = true;
            response = self.post_token_request(client, session).await?;
            session.uses_secret_post = response.status == 200;
        }
        let body = TokenResponse::from_response(&response);
        let ttl_ms = body.get_ttl_ms();
        if response.status == 200
            && let Some(sent_token) = get_refresh_token(client, session)
            && let Some(new_token) = body.refresh_token.filter(|token| !token.is_empty() && token != sent_token)
        {
            session.rotated_token = Some(new_token);
            session.is_unsaved = true;
        }
        match body.access_token {
            Some(value) if response.status == 200 && !value.contains(char::is_control) => {
                Ok(AccessToken { value, ttl_ms })
            }
            _ => Err(build_token_error(client, response.status, body.error.as_deref())),
        }
    }

    async fn post_token_request(&self, client: &OAuth, session: &Session) -> Result<Response> {
        let mut fields = match get_refresh_token(client, session) {
            Some(token) => vec![("grant_type", "refresh_token"), ("refresh_token", token)],
            None => vec![("grant_type", "client_credentials")],
        };
        fields.extend(client.scope.as_deref().map(|scope| ("scope", scope)));
        let mut headers = vec![
            ("content-type".to_owned(), "application/x-www-form-urlencoded".to_owned()),
            ("accept".to_owned(), "application/json".to_owned()),
        ];
        match &client.client_secret {
            None => fields.push(("client_id", &client.client_id)),
            Some(secret) if session.uses_secret_post => {
                fields.extend([("client_id", client.client_id.as_str()), ("client_secret", secret)]);
            }
            Some(secret) => {
                let encode = |text: &str| byte_serialize(text.as_bytes()).collect::<String>();
                headers.push(("authorization".into(), format_basic_auth(&encode(&client.client_id), &encode(secret))));
            }
        }
        let form = Serializer::new(String::new()).extend_pairs(fields).finish();
        self.send_with_retries(&client.token_url, headers, Some(form)).await
    }
}

fn get_refresh_token<'a>(client: &'a OAuth, session: &'a Session) -> Option<&'a str> {
    session.rotated_token.as_deref().or(client.refresh_token.as_deref())
}

/// Includes only standard OAuth error codes, because a provider's error description may contain a secret.
fn build_token_error(client: &OAuth, status: u16, error: Option<&str>) -> Error {
    let (code, hint) = match (status, error) {
        (_, Some("invalid_grant")) => {
            (ErrorCode::SessionExpired, "invalid_grant. Sign in again and replace STORYBOOK_REFRESH_TOKEN")
        }
        (_, Some("invalid_scope")) => (ErrorCode::AuthenticationRequired, "invalid_scope. Check STORYBOOK_OAUTH_SCOPE"),
        (400 | 401 | 403, _) => {
            (ErrorCode::AuthenticationRequired, "no token. Check STORYBOOK_CLIENT_ID and STORYBOOK_CLIENT_SECRET")
        }
        (429 | 500.., _) => (ErrorCode::UpstreamError, "no token. Try again later"),
        _ => (ErrorCode::InvalidResponse, "no token. Check STORYBOOK_OAUTH_TOKEN_URL"),
    };
    code.error(format!("the token endpoint {} returned {status} with {hint}", redact_url(&client.token_url)))
}
