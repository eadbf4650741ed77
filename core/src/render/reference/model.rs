//! What a response can say about one component.

use std::sync::Arc;

use storybook_model::{Component, Framework, StoryGroup};
use storybook_syntax::{close_open_code_block, format_code_span};

use crate::render::examples::ObservedUsage;
use crate::render::markdown::format_code_block;

/// The level of detail of a component. Earlier variants have more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// A line for each prop, the other stories, the tokens and the guidelines.
    Full,
    /// Like `Detailed`, for a component that is too long in `Full`.
    Complete,
    /// Like `Compact`, with more props, and the names of the others.
    Detailed,
    /// The import, the important props on one line, one example, the parts, and the referenced types.
    Compact,
    /// Like `Compact`, with only the conventional props, and no descriptions.
    Short,
    /// Like `Short`, with fewer props, and only the required props of parts.
    Basic,
    /// One line with the required and the main props.
    Line,
}

impl Form {
    /// The next lower level of detail, or `Line`.
    pub fn reduce_detail(self) -> Self {
        match self {
            Self::Full => Self::Complete,
            Self::Complete => Self::Detailed,
            Self::Detailed => Self::Compact,
            Self::Compact => Self::Short,
            Self::Short => Self::Basic,
            Self::Basic | Self::Line => Self::Line,
        }
    }
}

pub struct ReferenceExample {
    /// Such as `Example: Default`.
    pub heading: String,
    pub description: Option<String>,
    /// With its imports.
    pub code: String,
    pub note: Option<String>,
}

impl ReferenceExample {
    /// The description, the code and the note, as Markdown.
    pub fn render(&self, framework: Framework) -> String {
        let description = self.description.as_deref().map(close_open_code_block);
        let code = (!self.code.is_empty()).then(|| format_code_block(framework, &self.code));
        [description, code, self.note.clone()].into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }
}

pub struct Reference {
    pub form: Form,
    pub group: Arc<StoryGroup>,
    /// Set if the reference is of a part of `group`.
    pub part: Option<Component>,
    /// Other components that are composed with this one. They are printed as its parts.
    pub companions: Vec<Component>,
    pub import: Option<String>,
    /// The component exists only in the stories.
    pub is_demo: bool,
    /// Alternatives, the best first. One is printed.
    pub examples: Vec<ReferenceExample>,
    /// How the stories and the application use the component and its parts.
    pub usage: ObservedUsage,
    /// Sentences that are printed in every form but `Form::Line`.
    pub notes: Vec<String>,
    /// Blocks that follow the example, in `Form::Full` only.
    pub variations: Vec<String>,
    /// Blocks that end the section, in `Form::Full` only.
    pub appendix: Vec<String>,
}

impl Reference {
    /// A reference without examples or notes.
    pub fn new(
        form: Form,
        group: Arc<StoryGroup>,
        part: Option<Component>,
        import: Option<String>,
        is_demo: bool,
    ) -> Self {
        let (companions, examples, usage, notes, variations, appendix) = Default::default();
        Self { form, group, part, companions, import, is_demo, examples, usage, notes, variations, appendix }
    }

    pub fn get_component(&self) -> &Component {
        self.part.as_ref().unwrap_or(&self.group.component)
    }

    pub fn is_same_component(&self, other: &Self) -> bool {
        self.group.title == other.group.title && self.get_name() == other.get_name()
    }

    pub fn get_name(&self) -> &str {
        self.get_component().export_name.as_deref().unwrap_or(self.group.display_name())
    }

    /// The import statement in a code span, or why there is none.
    pub(super) fn format_import(&self) -> String {
        match self.import.as_deref() {
            _ if self.is_demo => "This is a demo in the stories, and not a component to import.".into(),
            Some(statement) => format_code_span(statement),
            None => "Import unknown.".into(),
        }
    }
}
