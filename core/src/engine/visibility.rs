//! Decides which resources, prompts, completions and JSON files a caller sees, from its key and from `--without`.

use storybook_settings::{Settings, ToolSet};

use super::Caller;
use crate::tools::DocumentKind;

/// A kind of data that is available through tools and also by other means.
#[derive(Clone, Copy)]
pub enum DataKind {
    StoryList,
    Story,
    StorySection,
    TokenList,
    Token,
    ComponentList,
    ComponentNames,
    Component,
}

impl From<DocumentKind> for DataKind {
    fn from(document_kind: DocumentKind) -> Self {
        match document_kind {
            DocumentKind::Tokens => Self::TokenList,
            DocumentKind::Components => Self::ComponentList,
        }
    }
}

impl DataKind {
    /// A key that is limited to certain tools needs one of these.
    fn get_granting_tools(self) -> &'static [&'static str] {
        match self {
            Self::StoryList => &["list_stories", "get_story"],
            Self::Story => &["get_story"],
            Self::StorySection => &["get_story", "get_story_section"],
            Self::TokenList | Self::Token => &["get_design_tokens", "list_tokens", "get_token"],
            Self::ComponentList | Self::Component => &["get_component", "get_component_config"],
            Self::ComponentNames => &["get_component", "get_component_config", "list_components"],
        }
    }

    /// The tools of `set` that return this data. Removing any one of them with `--without` hides it.
    fn get_equivalent_tools(self, set: ToolSet) -> &'static [&'static str] {
        match (self, set) {
            (Self::StoryList, ToolSet::Full) => &["list_stories"],
            (Self::StoryList, ToolSet::Lean) => &["list_components", "get_guidelines"],
            (Self::Story, ToolSet::Full) => &["get_story"],
            (Self::StorySection, ToolSet::Full) => &["get_story", "get_story_section"],
            (Self::Story | Self::StorySection, ToolSet::Lean) => &["get_component", "get_guidelines"],
            (Self::TokenList, _) => &["get_design_tokens", "list_tokens", "get_token"],
            (Self::Token, _) => &["get_design_tokens", "get_token"],
            (Self::ComponentList | Self::ComponentNames, _) => {
                &["list_components", "get_component", "get_component_config"]
            }
            (Self::Component, _) => &["get_component", "get_component_config", "get_component_usage"],
        }
    }

    pub fn is_visible(self, settings: &Settings, caller: &Caller) -> bool {
        let equivalent_tools = self.get_equivalent_tools(settings.tools);
        let is_removed = settings.without.iter().any(|name| equivalent_tools.contains(&name.as_str()));
        !is_removed && caller.may_call_any(self.get_granting_tools())
    }
}
