//! Credentials for a private Storybook.

use url::Url;

use super::{SettingsResult, Variables, parse_http_url};

/// Does not implement `Debug`, so that credentials cannot be logged.
#[derive(Clone, Default)]
pub enum Auth {
    #[default]
    None,
    Basic {
        username: String,
        password: String,
    },
    Bearer(String),
    Cookie(String),
    OAuth(OAuth),
}

#[derive(Clone)]
pub struct OAuth {
    pub token_url: Url,
    pub client_id: String,
    /// `None` for a public client.
    pub client_secret: Option<String>,
    pub refresh_token: Option<String>,
    pub scope: Option<String>,
    /// Where rotated refresh tokens are stored. `None` if the environment names no such directory.
    pub state_directory: Option<String>,
}

impl Variables<'_> {
    fn require_secret(&self, name: &str, auth_type: &str) -> SettingsResult<String> {
        let value = self
            .get_string(name)
            .ok_or_else(|| format!("{name} is required when STORYBOOK_AUTH_TYPE is {auth_type}"))?;
        validate_single_line(name, value)
    }

    pub(super) fn parse_auth(&self) -> SettingsResult<Auth> {
        let types = ["none", "basic", "bearer", "cookie", "oauth"].map(|word| (word, word));
        let auth_type = self.get_choice("STORYBOOK_AUTH_TYPE", &types)?;
        let get_secret = |name| self.require_secret(name, auth_type);
        Ok(match auth_type {
            "basic" => {
                let (username, name) = (get_secret("STORYBOOK_BASIC_AUTH_USERNAME")?, "STORYBOOK_BASIC_AUTH_PASSWORD");
                // The password is not trimmed, because it may start or end with a space.
                Auth::Basic { username, password: get_secret(name).map(|_| self.0[name].clone())? }
            }
            "bearer" => Auth::Bearer(get_secret("STORYBOOK_ACCESS_TOKEN")?),
            "cookie" => Auth::Cookie(get_secret("STORYBOOK_SESSION_COOKIE")?),
            "oauth" => self.parse_oauth()?,
            _ => Auth::None,
        })
    }

    fn parse_oauth(&self) -> SettingsResult<Auth> {
        let get_optional_secret =
            |name| self.get_string(name).map(|value| validate_single_line(name, value)).transpose();
        let client_id = self.require_secret("STORYBOOK_CLIENT_ID", "oauth")?;
        let client_secret = get_optional_secret("STORYBOOK_CLIENT_SECRET")?;
        let refresh_token = get_optional_secret("STORYBOOK_REFRESH_TOKEN")?;
        let token_url = self.get_string("STORYBOOK_OAUTH_TOKEN_URL");
        // A public client can use only the refresh-token grant.
        if client_secret.is_none() && (token_url.is_none() || refresh_token.is_none()) {
            return Err("STORYBOOK_CLIENT_SECRET is required when STORYBOOK_AUTH_TYPE is oauth, \
                unless STORYBOOK_OAUTH_TOKEN_URL and STORYBOOK_REFRESH_TOKEN are both set"
                .into());
        }
        let Some(token_url) = token_url else { return Ok(refresh_token.map_or(Auth::None, Auth::Bearer)) };
        Ok(Auth::OAuth(OAuth {
            token_url: parse_http_url("STORYBOOK_OAUTH_TOKEN_URL", &token_url)?,
            client_id,
            client_secret,
            refresh_token,
            scope: self.get_string("STORYBOOK_OAUTH_SCOPE"),
            state_directory: self.get_user_directory("XDG_STATE_HOME", ".local/state"),
        }))
    }

    pub(super) fn parse_headers(&self) -> SettingsResult<Vec<(String, String)>> {
        const NAME: &str = "STORYBOOK_HEADERS";
        let Some(text) = self.get_string(NAME) else { return Ok(Vec::new()) };
        let header_map: indexmap::IndexMap<String, String> = serde_json::from_str(&text)
            .map_err(|_| format!(r#"{NAME} must be a JSON object of strings, such as {{"X-Key": "value"}}"#))?;
        let validate_header = |(name, value): (String, String)| {
            let is_valid_name =
                !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
            let name =
                is_valid_name.then_some(name).ok_or_else(|| format!("{NAME} has a key that is not a header name"))?;
            Ok((name, validate_single_line(NAME, value)?))
        };
        header_map.into_iter().map(validate_header).collect()
    }
}

fn validate_single_line(name: &str, value: String) -> SettingsResult<String> {
    if value.contains(char::is_control) {
        Err(format!("{name} must not contain a line break or control character"))
    } else {
        Ok(value)
    }
}
