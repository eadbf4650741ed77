//! Reader for a hand-written `components.json` component list.

use std::future::ready;

use futures::future::BoxFuture;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value as Json;
use storybook_io::{Io, boxed};
use storybook_model::error::{ErrorCode, Result};
use storybook_model::{
    Component, Entry, LoadError, Origin, Page, Prop, PropCompleteness, SourceInfo, Story, StoryGroup,
};

use super::{Reader, prop_type};

const MAX_BYTES: u64 = 16 << 20;

#[derive(Deserialize)]
struct ComponentDefinition {
    #[serde(default)]
    props: IndexMap<String, Json>,
    #[serde(default)]
    tokens: Vec<String>,
    usage: Option<String>,
    description: Option<String>,
    import: Option<String>,
    deprecated: Option<String>,
}

pub struct ComponentListReader {
    io: Io,
    path: String,
    text: String,
    definitions: IndexMap<String, ComponentDefinition>,
    load_errors: Vec<LoadError>,
}

/// Parses a prop given as an array of values, a type string, or `{type or values, required, default, description}`.
fn parse_prop((name, json): (&String, &Json)) -> Prop {
    let text = match json.get("values").or(json.get("type")).unwrap_or(json) {
        Json::Array(values) => Some(values.iter().map(Json::to_string).collect::<Vec<_>>().join(" | ")),
        other => other.as_str().map(str::to_owned),
    };
    Prop {
        r#type: text.map(|text| prop_type::parse_type_text(&text, Origin::Source)),
        required: json["required"].as_bool(),
        default: json.get("default").map(Json::to_string),
        description: json["description"].as_str().map(str::to_owned),
        ..Prop::new(name, Origin::Source)
    }
}

impl ComponentListReader {
    /// Returns `None` if `path` is a shadcn configuration or a Storybook manifest, which use the same file name.
    #[boxed]
    pub async fn open(io: &Io, path: &str) -> Result<Option<Self>> {
        let build_error =
            |error| ErrorCode::InvalidResponse.error(format!("{path} is not a list of components: {error}"));
        let text = io.read_text(path, MAX_BYTES).await?;
        let mut json: IndexMap<String, Json> =
            storybook_syntax::parse_json(&text).map_err(|error| build_error(error.to_string()))?;
        if ["aliases", "tailwind", "v"].iter().any(|key| json.contains_key(*key)) {
            return Ok(None);
        }
        json.retain(|name, _| !name.starts_with('$'));
        let (mut definitions, mut load_errors) = (IndexMap::new(), Vec::new());
        for (name, definition) in json {
            match serde_json::from_value(definition) {
                Ok(definition) => drop(definitions.insert(name, definition)),
                Err(error) => load_errors.push(LoadError::new(format!("{name} in {path}"), error.to_string())),
            }
        }
        match load_errors.first().filter(|_| definitions.is_empty()) {
            Some(load_error) => Err(build_error(load_error.to_string())),
            None => Ok(Some(Self { io: io.clone(), path: path.to_owned(), text, definitions, load_errors })),
        }
    }
}

impl Reader for ComponentListReader {
    fn entries(&self) -> &[Entry] {
        &[]
    }

    fn list_storyless_components(&self) -> Vec<super::StorylessComponent<'_>> {
        self.definitions
            .iter()
            .map(|(title, definition)| super::StorylessComponent {
                title,
                identity: None,
                import: definition.import.clone(),
            })
            .collect()
    }

    fn load_storyless_group<'a>(&'a self, title: &'a str) -> BoxFuture<'a, StoryGroup> {
        let definition = &self.definitions[title];
        let (code, usage_notes): (Vec<_>, Vec<_>) =
            definition.usage.iter().cloned().partition(|usage| usage.trim_start().starts_with('<'));
        let component = Component {
            export_name: Some(title.to_owned()),
            description: Some(definition.description.iter().cloned().chain(usage_notes).collect::<Vec<_>>().join(" "))
                .filter(|text| !text.is_empty()),
            deprecated: definition.deprecated.clone(),
            import: definition.import.clone(),
            props: definition.props.iter().map(parse_prop).collect(),
            prop_completeness: PropCompleteness::Documented,
            ..Component::default()
        };
        let stories = code.into_iter().map(|code| Story {
            name: "Usage".into(),
            snippet: Some(code),
            has_render: true,
            ..Story::default()
        });
        Box::pin(ready(StoryGroup {
            title: title.to_owned(),
            component,
            stories: stories.collect(),
            tokens: definition.tokens.clone(),
            ..StoryGroup::default()
        }))
    }

    fn load_page<'a>(&'a self, _: &'a Entry) -> BoxFuture<'a, Result<Page>> {
        Box::pin(ready(Ok(Page::default())))
    }

    fn load_source_info(&self) -> BoxFuture<'_, SourceInfo> {
        Box::pin(ready(SourceInfo {
            location: self.path.clone(),
            builder: Some("a list of components".into()),

            ..SourceInfo::default()
        }))
    }

    fn get_load_errors(&self) -> Vec<LoadError> {
        self.load_errors.clone()
    }

    fn recheck_ms(&self) -> Option<u64> {
        Some(0)
    }

    fn is_unchanged(&self) -> BoxFuture<'_, Result<bool>> {
        Box::pin(async { Ok(self.io.read_text(&self.path, MAX_BYTES).await? == self.text) })
    }
}
