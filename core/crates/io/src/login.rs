//! Detects login pages and login redirects that a server returns in place of the requested file.

use storybook_syntax::parse_html_tags;
use url::Url;

use super::effect::Response;

const LOGIN_PHRASES: [&str; 6] = ["log in", "login", "sign in", "signin", "sign-in", "authenticat"];

const LOGIN_WORDS: [&str; 12] = [
    "login",
    "logon",
    "signin",
    "sign_in",
    "sso",
    "auth",
    "authorize",
    "oauth",
    "oauth2",
    "saml",
    "cloudflareaccess",
    "session",
];

fn get_file_name(url: &Url) -> &str {
    url.path().rsplit('/').next().unwrap_or_default()
}

pub fn is_redirect_to_login(requested_url: &Url, target: &Url) -> bool {
    // A redirect that keeps the file name is a moved file, even if the name is `Login.stories.js`.
    if get_file_name(requested_url) == get_file_name(target) && !get_file_name(requested_url).is_empty() {
        return false;
    }
    let count_login_words = |url: &Url| {
        let host_and_path =
            format!("{}{}", url.host_str().unwrap_or_default(), url.path()).to_lowercase().replace("sign-in", "signin");
        host_and_path.split(['.', '/', '-']).filter(|word| LOGIN_WORDS.contains(word)).count()
    };
    let starts_oauth =
        target.query_pairs().any(|(key, _)| matches!(&*key, "client_id" | "redirect_uri" | "SAMLRequest"));
    starts_oauth
        || count_login_words(target) > requested_url.join(".").map_or(0, |directory| count_login_words(&directory))
}

pub fn is_login_page(requested_url: &Url, response: &Response) -> bool {
    const MAX_LOGIN_JSON_BYTES: usize = 4096;
    let body = response.body.trim_ascii_start();
    if body.starts_with(b"{") {
        // Chromatic returns a JSON object with a `loginUrl` key.
        let login_json =
            (body.len() < MAX_LOGIN_JSON_BYTES).then(|| serde_json::from_slice::<serde_json::Value>(body).ok());
        return login_json.flatten().is_some_and(|login_json| login_json.get("loginUrl").is_some());
    }
    if !body.starts_with(b"<") || get_file_name(requested_url).ends_with(".html") {
        return false;
    }
    let mentions_login = |text: &str| LOGIN_PHRASES.iter().any(|phrase| text.contains(phrase));
    parse_html_tags(&super::decode_text(body).to_lowercase()).iter().any(|tag| match tag.name.as_str() {
        "input" => tag.get_attribute("type") == Some("password"),
        "form" => tag.get_attribute("action").is_some_and(mentions_login),
        "title" | "h1" => mentions_login(&tag.text),
        _ => false,
    })
}
