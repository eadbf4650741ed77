//! Failures that leave the rest of a catalog usable.

use serde::{Deserialize, Serialize};

const TOKEN_SUBJECT_PREFIX: &str = "the token ";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LoadErrorKind {
    /// A file could not be fetched or parsed.
    Unreadable,
    /// The file was read, and some of its values cannot be computed statically.
    Uncomputed,
    /// The token of this name exists, and its value cannot be computed statically.
    UncomputedToken(String),
}

/// A non-fatal failure to load one resource. It affects only the data that depends on that resource.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "StoredLoadError")]
pub struct LoadError {
    /// The data that is missing from responses, such as `the props of Button`.
    pub subject: String,
    pub cause: String,
    pub kind: LoadErrorKind,
}

/// The form in a snapshot of version 1, where `kind` is optional.
#[derive(Deserialize)]
struct StoredLoadError {
    subject: String,
    cause: String,
    kind: Option<LoadErrorKind>,
}

impl From<StoredLoadError> for LoadError {
    fn from(StoredLoadError { subject, cause, kind }: StoredLoadError) -> Self {
        // Without `kind`, the stored subject is the only record of it.
        let kind = kind.unwrap_or_else(|| match subject.strip_prefix(TOKEN_SUBJECT_PREFIX) {
            Some(name) => LoadErrorKind::UncomputedToken(name.to_owned()),
            None if ["the args of ", "some tokens of ", "some themes"]
                .iter()
                .any(|prefix| subject.starts_with(prefix)) =>
            {
                LoadErrorKind::Uncomputed
            }
            None => LoadErrorKind::Unreadable,
        });
        Self { subject, cause, kind }
    }
}

impl LoadError {
    pub fn new(subject: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { subject: subject.into(), cause: cause.into(), kind: LoadErrorKind::Unreadable }
    }

    pub fn from_token(name: &str, cause: impl Into<String>) -> Self {
        Self::new(format!("{TOKEN_SUBJECT_PREFIX}{name}"), cause)
            .with_kind(LoadErrorKind::UncomputedToken(name.to_owned()))
    }

    pub fn with_kind(self, kind: LoadErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub fn get_token_name(&self) -> Option<&str> {
        if let LoadErrorKind::UncomputedToken(name) = &self.kind { Some(name) } else { None }
    }
}

impl std::fmt::Display for LoadError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.subject, self.cause)
    }
}

impl From<LoadError> for crate::error::Error {
    fn from(load_error: LoadError) -> Self {
        crate::error::ErrorCode::InvalidResponse.error(load_error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::{LoadError, LoadErrorKind};

    #[test]
    fn a_stored_error_without_a_kind_gets_one_from_its_subject() {
        let parse_kind = |subject: &str| {
            serde_json::from_value::<LoadError>(serde_json::json!({ "subject": subject, "cause": "" })).unwrap().kind
        };
        assert_eq!(parse_kind("the token a.b"), LoadErrorKind::UncomputedToken("a.b".into()));
        assert_eq!(parse_kind("the args of a--b"), LoadErrorKind::Uncomputed);
        assert_eq!(parse_kind("the tokens in a.css"), LoadErrorKind::Unreadable);
    }
}
