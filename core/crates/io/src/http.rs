//! HTTP request policy: credentials, redirects, retries and a per-origin concurrency limit.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use async_lock::Semaphore;
use base64::prelude::{BASE64_STANDARD, Engine};
use storybook_model::error::{Error, ErrorCode, ErrorKind, Result};
use storybook_settings::{Auth, Network, OAuth};
use url::{Origin, Url};

use super::credential_scope::CredentialScope;
use super::effect::{Failure, Io, Request, Response};
use super::oauth::OAuthState;
use super::{DiskCache, boxed, lock_ignoring_poison, login};

const REQUESTS_PER_HOST: usize = 16;
const MAX_REDIRECTS: usize = 10;
const FIRST_BACKOFF_MS: u64 = 200;
const RETRYABLE_STATUSES: [u16; 5] = [429, 500, 502, 503, 504];

#[derive(Clone)]
pub struct Http {
    pub io: Io,
    pub network: Network,
    /// Set for the readers of a catalog whose data may come from the disk cache.
    pub disk_cache: Option<Arc<DiskCache>>,
    pub(super) oauth_state: Arc<async_lock::Mutex<OAuthState>>,
    credential_scope: CredentialScope,
    /// If set, requests to any other origin fail.
    allowed_origins: Option<Vec<Origin>>,
    /// Limits the concurrent requests to each origin.
    semaphores: Arc<Mutex<HashMap<Origin, Arc<Semaphore>>>>,
    /// If set, the client that obtains OAuth tokens, because this one's `io` may not reach their state file.
    oauth_client: Option<Arc<Http>>,
}

/// Formats `url` for a message, without the query, which may contain a signature or a token.
pub fn redact_url(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

pub(super) fn format_basic_auth(username: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{password}")))
}

fn build_rejection(message: String) -> Error {
    Error { kind: Some(ErrorKind::Rejected), ..ErrorCode::UpstreamError.error(message) }
}

impl Http {
    pub fn new(io: Io, network: Network) -> Self {
        Self {
            credential_scope: CredentialScope::from_base_url(network.base_url.as_ref()),
            io,
            network,
            disk_cache: None,
            oauth_state: Default::default(),
            allowed_origins: None,
            semaphores: Arc::default(),
            oauth_client: None,
        }
    }

    /// A client for URLs that an HTTP caller chooses. It connects only to `origins`, and has its own concurrency limit.
    pub fn with_allowed_origins(&self, origins: Vec<Origin>) -> Self {
        Self { allowed_origins: Some(origins), semaphores: Arc::default(), ..self.clone() }
    }

    /// A client that also sends credentials to the operator's REST `endpoints`, if they are on the base URL's origin.
    pub fn with_endpoints(&self, endpoints: impl Iterator<Item = Url>) -> Self {
        let mut client = self.clone();
        endpoints.for_each(|endpoint| client.credential_scope.add_endpoint(&endpoint));
        client
    }

    /// A client that performs its effects through `io`.
    pub fn with_io(self: &Arc<Self>, io: Io) -> Self {
        Self { io, oauth_client: Some(self.clone()), ..Self::clone(self) }
    }

    pub fn with_disk_cache(&self, disk_cache: Option<Arc<DiskCache>>) -> Self {
        Self { disk_cache, ..self.clone() }
    }

    /// The settings that can affect a response, including the credentials. It must not be logged or stored.
    pub fn format_cache_key(&self) -> String {
        let Network { base_url, auth, headers, max_response_bytes, .. } = &self.network;
        let credentials = match auth {
            Auth::None => String::new(),
            Auth::Basic { username, password } => format_basic_auth(username, password),
            Auth::Bearer(token) => format!("Bearer {token}"),
            Auth::Cookie(cookie) => format!("Cookie {cookie}"),
            Auth::OAuth(OAuth { token_url, client_id, client_secret, refresh_token, scope, .. }) => {
                format!("OAuth {token_url} {client_id:?} {client_secret:?} {refresh_token:?} {scope:?}")
            }
        };
        format!("{:?} {credentials:?} {headers:?} {max_response_bytes}", base_url.as_ref().map(Url::as_str))
    }

    /// Follows redirects and returns a 2xx or 304 response. Any other status is an error.
    #[boxed]
    pub async fn get(&self, url: &Url, etag: Option<&str>) -> Result<Response> {
        let mut current_url = url.clone();
        // A server outside the credential scope chooses the next URL, so no later request in the chain gets credentials.
        let mut is_trusted = true;
        for _ in 0..MAX_REDIRECTS {
            if self.allowed_origins.as_ref().is_some_and(|origins| !origins.contains(&current_url.origin())) {
                let origin = current_url.origin().ascii_serialization();
                return Err(ErrorCode::Forbidden.error(format!(
                    "this server is not allowed to connect to {origin}. The operator can allow it with --compare-origin"
                )));
            }
            is_trusted &= self.credential_scope.contains(&current_url);
            let response = self.send_with_credentials(&current_url, etag, is_trusted).await?;
            let target = response.header("location").filter(|_| matches!(response.status, 301..=303 | 307 | 308));
            let Some(target) = target else { return self.check_response_status(url, &current_url, response) };
            let target = current_url.join(target).ok().filter(|target| matches!(target.scheme(), "http" | "https"));
            current_url = target.ok_or_else(|| {
                ErrorCode::InvalidResponse.error(format!("{} redirects to an invalid URL", redact_url(url)))
            })?;
            let _ = (current_url.set_username(""), current_url.set_password(None));
            if login::is_redirect_to_login(url, &current_url) {
                return Err(
                    self.build_login_error(url, &format!("redirects to a login page, {}", redact_url(&current_url)))
                );
            }
        }
        Err(build_rejection(format!("{} redirects more than {MAX_REDIRECTS} times", redact_url(url))))
    }

    fn check_response_status(&self, requested_url: &Url, final_url: &Url, response: Response) -> Result<Response> {
        let status = response.status;
        let redirect_note = if requested_url.origin() != final_url.origin() {
            format!(" after a redirect to {}, where no credentials are sent", final_url.origin().ascii_serialization())
        } else if self.credential_scope.contains(requested_url) && !self.credential_scope.contains(final_url) {
            format!(" after a redirect to {}, where no credentials are sent", redact_url(final_url))
        } else {
            String::new()
        };
        let description = format!("{} returned {status}{redirect_note}", redact_url(requested_url));
        Err(match status {
            200..=299 if login::is_login_page(requested_url, &response) => {
                self.build_login_error(requested_url, "returned a login page")
            }
            200..=299 | 304 => return Ok(response),
            401 => {
                ErrorCode::AuthenticationRequired.error(format!("{description}. {}", self.get_auth_hint(requested_url)))
            }
            403 => ErrorCode::Forbidden.error(format!("{description}. {}", self.get_auth_hint(requested_url))),
            404 | 410 => ErrorCode::NotFound.error(description),
            429 => ErrorCode::RateLimited.error(format!("{description}. Try again later")),
            ..500 => build_rejection(description),
            _ => ErrorCode::UpstreamError.error(description),
        })
    }

    fn build_login_error(&self, url: &Url, description: &str) -> Error {
        let had_session = self.credential_scope.contains(url) && !matches!(self.network.auth, Auth::None);
        let code = if had_session { ErrorCode::SessionExpired } else { ErrorCode::AuthenticationRequired };
        code.error(format!("{} {description}. {}", redact_url(url), self.get_auth_hint(url)))
    }

    fn get_auth_hint(&self, url: &Url) -> &'static str {
        match self.network.auth {
            _ if !self.credential_scope.contains(url) => "Credentials are sent only to URLs under STORYBOOK_BASE_URL",
            Auth::None if !self.network.headers.is_empty() => "Check STORYBOOK_HEADERS",
            Auth::None => "Set STORYBOOK_AUTH_TYPE and its credentials, or STORYBOOK_HEADERS",
            Auth::Basic { .. } => "Check STORYBOOK_BASIC_AUTH_USERNAME and STORYBOOK_BASIC_AUTH_PASSWORD",
            Auth::Bearer(_) => "The access token was rejected: replace it",
            Auth::Cookie(_) => "Sign in with a browser and copy the new cookie into STORYBOOK_SESSION_COOKIE",
            Auth::OAuth(_) => "Check that the OAuth client and its scope may read this Storybook",
        }
    }

    async fn send_with_credentials(&self, url: &Url, etag: Option<&str>, is_trusted: bool) -> Result<Response> {
        let send = |credential: Option<(&str, String)>| {
            let mut headers = if is_trusted { self.network.headers.clone() } else { Vec::new() };
            let extra_headers = credential.into_iter().chain(etag.map(|etag| ("if-none-match", etag.to_owned())));
            headers.extend(extra_headers.map(|(name, value)| (name.to_owned(), value)));
            self.send_with_retries(url, headers, None)
        };
        let build_bearer_header = |token: &str| Some(("authorization", format!("Bearer {token}")));
        match if is_trusted { &self.network.auth } else { &Auth::None } {
            Auth::None => send(None).await,
            Auth::Basic { username, password } => {
                send(Some(("authorization", format_basic_auth(username, password)))).await
            }
            Auth::Bearer(token) => send(build_bearer_header(token)).await,
            Auth::Cookie(cookie) => send(Some(("cookie", cookie.clone()))).await,
            Auth::OAuth(client) => {
                let http = self.oauth_client.as_deref().unwrap_or(self);
                let token = http.get_access_token(client, None).await?;
                match send(build_bearer_header(&token)).await? {
                    rejected if rejected.status == 401 => {
                        send(build_bearer_header(&http.get_access_token(client, Some(&token)).await?)).await
                    }
                    response => Ok(response),
                }
            }
        }
    }

    pub(super) async fn send_with_retries(
        &self,
        url: &Url,
        headers: Vec<(String, String)>,
        body: Option<String>,
    ) -> Result<Response> {
        let Network { timeout_ms, max_response_bytes: max_bytes, max_retries, .. } = self.network;
        let create_semaphore = || Arc::new(Semaphore::new(REQUESTS_PER_HOST));
        let semaphore =
            lock_ignoring_poison(&self.semaphores).entry(url.origin()).or_insert_with(create_semaphore).clone();
        // The permit is held during a backoff, which reduces the load on an overloaded server.
        let _permit = semaphore.acquire().await;
        let mut attempt = 0;
        loop {
            let request =
                Request { url: url.to_string(), headers: headers.clone(), body: body.clone(), timeout_ms, max_bytes };
            let response = match self.io.send_request(request).await {
                Ok(response) => response,
                // A server may close an idle connection just as it is reused.
                Err(Failure::Other(_)) if attempt == 0 && max_retries > 0 && body.is_none() => {
                    attempt += 1;
                    continue;
                }
                Err(failure) => return Err(self.convert_failure(url, failure)),
            };
            let delay_ms = self.parse_retry_after(&response).unwrap_or(FIRST_BACKOFF_MS << attempt.min(5));
            if attempt >= max_retries
                || !RETRYABLE_STATUSES.contains(&response.status)
                || delay_ms > timeout_ms.max(10_000)
            {
                return Ok(response);
            }
            self.io.sleep(delay_ms).await;
            attempt += 1;
        }
    }

    /// The delay in milliseconds from `Retry-After`, whose value is a number of seconds or an HTTP date.
    fn parse_retry_after(&self, response: &Response) -> Option<u64> {
        let value = response.header("retry-after")?.trim();
        value.parse::<u64>().map(|seconds| seconds.saturating_mul(1000)).ok().or_else(|| {
            let retry_at_ms = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?.as_millisecond();
            Some(u64::try_from(retry_at_ms).ok()?.saturating_sub(self.io.now()))
        })
    }

    fn convert_failure(&self, url: &Url, failure: Failure) -> Error {
        let (url, Network { timeout_ms, max_response_bytes, .. }) = (redact_url(url), &self.network);
        match failure {
            Failure::TimedOut => ErrorCode::Timeout
                .error(format!("{url} took longer than {timeout_ms} ms (STORYBOOK_REQUEST_TIMEOUT_MS)")),
            Failure::TooLarge => ErrorCode::InvalidResponse
                .error(format!("{url} is larger than {max_response_bytes} bytes (STORYBOOK_MAX_RESPONSE_BYTES)")),
            cause => ErrorCode::UpstreamError.error(format!("cannot reach {url}: {cause}")),
        }
    }
}
