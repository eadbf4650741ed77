//! The memory file: components that exist in code but are not deployed yet. Teams commit it as user data.

mod document;
mod raw_object;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use serde_with::skip_serializing_none;
use storybook_io::{Io, Replacement, decode_text};
use storybook_model::error::{Error, ErrorCode, Result};
use storybook_model::{
    Component, Framework, Literal, Origin, Prop, PropCompleteness, PropKind, PropType, format_unquoted,
};
use storybook_syntax::value_kind::ValueKind;

pub use self::document::Document;

const MAX_BYTES: u64 = 32 << 20;
const UPDATE_TIMEOUT_MS: u64 = 20_000;

#[skip_serializing_none]
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Pending {
    pub name: String,
    pub import: String,
    pub description: String,
    pub props: Vec<PendingProp>,
    /// Set for a framework other than React.
    pub framework: Option<Framework>,
    /// The tag of a custom element, or the selector of an Angular directive.
    pub selector: Option<String>,
    pub source_path: Option<String>,
    /// The name of the tool that stored the entry.
    pub origin: String,
    pub created_at: String,
}

#[skip_serializing_none]
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PendingProp {
    name: String,
    optional: bool,
    kind: ValueKind,
    r#type: String,
    options: Option<Vec<Json>>,
    /// Set for an event, a slot or another member that is not a prop.
    member: Option<PropKind>,
}

impl From<&Prop> for PendingProp {
    fn from(prop: &Prop) -> Self {
        let kind = ValueKind::from_prop(prop);
        Self {
            name: prop.name.clone(),
            optional: !prop.is_required(),
            kind,
            member: prop.kind,
            r#type: prop.r#type.as_ref().map(|prop_type| prop_type.text.clone()).unwrap_or_default(),
            options: (kind == ValueKind::Enum)
                .then(|| prop.get_suggested_values().into_iter().map(|value| format_unquoted(value).into()).collect()),
        }
    }
}

impl PendingProp {
    /// Options are stored as strings. `"2"` stands for the number 2, unless the prop's type has it in quotes.
    fn parse_option(&self, option: &Json) -> Json {
        let is_string_literal =
            self.r#type.contains(['"', '\'']) && self.r#type.replace('\'', "\"").contains(&option.to_string());
        match serde_json::from_str(&format_unquoted(option)) {
            Ok(value) if !is_string_literal => value,
            _ => option.clone(),
        }
    }

    fn to_prop(&self) -> Prop {
        let values: Vec<Json> = match self.kind {
            ValueKind::Boolean => vec![true.into(), false.into()],
            _ => self.options.iter().flatten().map(|option| self.parse_option(option)).collect(),
        };
        let literals: Vec<Literal> = values.into_iter().map(|value| Literal { value, expression: None }).collect();
        let prop_type = PropType {
            text: self.r#type.clone(),
            origin: Origin::Source,
            closed: !literals.is_empty(),
            literals,
            ..PropType::default()
        };
        Prop {
            r#type: Some(prop_type),
            required: Some(!self.optional),
            kind: self.member,
            ..Prop::new(&self.name, Origin::Source)
        }
    }
}

impl Pending {
    pub fn is_from_scaffold(&self) -> bool {
        self.origin == "scaffold_story"
    }

    pub fn to_component(&self) -> Component {
        Component {
            export_name: Some(self.name.clone()),
            framework: self.framework,
            selector: self.selector.clone(),
            description: Some(self.description.clone()),
            import: Some(self.import.clone()),
            props: self.props.iter().map(PendingProp::to_prop).collect(),
            // Only one file was read, so inherited props are not known.
            prop_completeness: PropCompleteness::Documented,
            ..Component::default()
        }
    }

    pub fn get_age_ms(&self, now: u64) -> Option<u64> {
        let created = u64::try_from(self.created_at.parse::<jiff::Timestamp>().ok()?.as_millisecond()).ok()?;
        Some(now.saturating_sub(created))
    }
}

pub fn format_timestamp(now: u64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(now as i64).unwrap_or_default())
}

pub struct MemoryFile<'a> {
    pub io: &'a Io,
    pub path: &'a str,
}

impl MemoryFile<'_> {
    fn build_error(&self, reason: &str) -> Error {
        ErrorCode::ConfigurationError
            .error(format!("the memory file {} {reason}. The file was not modified", self.path))
    }

    fn parse_document(&self, text: &str) -> Result<Document> {
        Document::parse(text).map_err(|reason| self.build_error(&reason))
    }

    /// Returns the stored entries. A missing file has none.
    pub async fn read_entries(&self) -> Result<Vec<Pending>> {
        let bytes = self.io.read_optional_bytes(self.path, MAX_BYTES).await?;
        Ok(self.parse_document(&decode_text(&bytes.unwrap_or_default()))?.into_entries())
    }

    /// Applies `change` to the current content, again if another process writes first, and returns its last result.
    /// The file is written only if `change` modifies the document.
    pub async fn update<T>(&self, change: impl Fn(&mut Document) -> T) -> Result<T> {
        let deadline = self.io.now() + UPDATE_TIMEOUT_MS;
        while self.io.now() < deadline {
            let expected = self.io.read_optional_bytes(self.path, MAX_BYTES).await?;
            let bytes = expected.as_deref().unwrap_or_default();
            let text = decode_text(bytes);
            let mut document = self.parse_document(&text)?;
            let original_text = document.format_json();
            let result = change(&mut document);
            let updated_text = document.format_json();
            if updated_text == original_text {
                return Ok(result);
            }
            // Bytes that could not be decoded would be lost in the rewrite.
            if text.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(bytes).is_err() {
                return Err(self.build_error("is not UTF-8. Save it as UTF-8"));
            }
            let content = if text.contains("\r\n") { updated_text.replace('\n', "\r\n") } else { updated_text };
            if self.io.replace_file(Replacement::new(self.path, expected, content.into_bytes())).await? {
                return Ok(result);
            }
        }
        Err(ErrorCode::Timeout.error(format!(
            "the memory file {} was modified by another process on every attempt for {UPDATE_TIMEOUT_MS} ms",
            self.path
        )))
    }
}
