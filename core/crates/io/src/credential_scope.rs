//! The set of URLs that may receive the configured credentials and headers.

use percent_encoding::percent_decode;
use url::{Origin, Url};

/// A proxy and the server behind it may each percent-decode a path.
const MAX_DECODING_ROUNDS: usize = 4;

#[derive(Clone, Default)]
pub struct CredentialScope {
    origin: Option<Origin>,
    /// Each prefix is a list of percent-decoded path segments.
    path_prefixes: Vec<Vec<Vec<u8>>>,
}

fn decode_segments(url: &Url) -> Vec<Vec<u8>> {
    url.path().split('/').skip(1).map(|segment| percent_decode(segment.as_bytes()).collect()).collect()
}

/// The segments of the directory that `url` names. A last segment that ends in `.html` or `.json` is a file name.
fn get_directory_segments(url: &Url) -> Vec<Vec<u8>> {
    let mut segments = decode_segments(url);
    segments.pop_if(|name| name.ends_with(b".html") || name.ends_with(b".json"));
    while segments.pop_if(|name| name.is_empty()).is_some() {}
    segments
}

/// Whether a server could read `segment` as a reference to a parent directory. `Url` has already resolved `..` and
/// `%2e%2e`, but not `..%2f`, `..%5c`, `..;` or `%252e%252e`.
fn may_traverse_upward(segment: &[u8]) -> bool {
    let mut decoded = segment.to_vec();
    for _ in 0..MAX_DECODING_ROUNDS {
        let next: Vec<u8> = percent_decode(&decoded).collect();
        if next == decoded {
            return decoded.split(|byte| b"/\\;?#\0".contains(byte)).any(|part| part.trim_ascii() == b"..");
        }
        decoded = next;
    }
    true
}

impl CredentialScope {
    /// The directory of `base_url` and everything below it. Empty if `base_url` is `None`.
    pub fn from_base_url(base_url: Option<&Url>) -> Self {
        Self {
            origin: base_url.map(Url::origin),
            path_prefixes: base_url.map(get_directory_segments).into_iter().collect(),
        }
    }

    /// Adds the path of `endpoint` up to its first segment with a `{placeholder}`, if it is on the scope's origin.
    pub fn add_endpoint(&mut self, endpoint: &Url) {
        if self.origin == Some(endpoint.origin()) {
            let is_fixed = |segment: &Vec<u8>| !segment.is_empty() && !segment.contains(&b'{');
            self.path_prefixes.push(decode_segments(endpoint).into_iter().take_while(is_fixed).collect());
        }
    }

    pub fn contains(&self, url: &Url) -> bool {
        let segments = decode_segments(url);
        let is_below = |prefix: &Vec<Vec<u8>>| match segments.strip_prefix(prefix.as_slice()) {
            Some(rest) => prefix.is_empty() || !rest.iter().any(|segment| may_traverse_upward(segment)),
            None => false,
        };
        self.origin == Some(url.origin()) && self.path_prefixes.iter().any(is_below)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contains_only_urls_below_the_base_path() {
        let parse = |path: &str| Url::parse(&format!("https://example.test{path}")).unwrap();
        for base in ["/docs", "/docs/", "/docs/index.html?path=/story/a", "/docs/snapshot.json", "/d%6fcs//"] {
            let scope = CredentialScope::from_base_url(Some(&parse(base)));
            for path in
                ["/docs", "/docs/", "/docs/assets/a..b.js", "/docs/a%2Fb", "/other/../docs/a", "/docs/a?b=../.."]
            {
                assert!(scope.contains(&parse(path)), "{base} should contain {path}");
            }
            let outside = "/ /docs-other/a /Docs/a /docs%2fa //docs/a /docs/../a /docs/%2e%2E/a /docs/..%2fa \
                /docs/%2e%2e%5ca /docs/..;/a /docs/%252e%252e/a /docs/a%2f..%2f..%2fb /docs/..%20/a :8443/docs/a";
            for path in outside.split(' ') {
                assert!(!scope.contains(&parse(path)), "{base} should not contain {path}");
            }
        }
    }
}
