//! Renders a Vue, Svelte, Angular, Lit or HTML story as markup that compiles outside the story, or else omits it.

mod binding;
mod cleanup;
mod file;
mod identifiers;
mod inlining;
mod variables;

use storybook_model::{FileScope, Framework, Story, StoryGroup};
use storybook_syntax::{Template, TemplateDialect};

pub(super) use self::identifiers::{is_keyword, measure_string_literal};
use self::variables::{Variable, VariableResolver, Variables};
use super::attributes::Attributes;
use super::story_source::StorySource;
use super::{Example, dedent};

const MAX_SOURCE_BYTES: usize = 100_000;
/// A response would truncate a longer example.
const MAX_MARKUP_BYTES: usize = 7500;
const REDUCED_NOTE: &str = "Values that the story computes at run time are omitted.";
const WRAPPER_NOTE: &str =
    "This goes through a wrapper of the story's own, whose tag and inputs are not the component's.";
const OMITTED_NOTE: &str = "The story's markup is computed at run time or is too long, so there is no example.";

pub struct TemplateExample {
    framework: Framework,
    /// Empty if the story has no valid example.
    pub markup: String,
    variables: Variables,
    pub note: Option<&'static str>,
}

fn get_dialect(framework: Framework) -> TemplateDialect {
    match framework {
        Framework::Vue => TemplateDialect::Vue,
        Framework::Svelte => TemplateDialect::Svelte,
        Framework::Angular => TemplateDialect::Angular,
        Framework::WebComponents => TemplateDialect::Lit,
        Framework::React | Framework::Html => TemplateDialect::Html,
    }
}

/// Whether `markup` contains a word of the Angular `selector`.
fn matches_selector(selector: &str, markup: &str) -> bool {
    let is_separator = |c: char| !c.is_alphanumeric() && c != '-';
    let mut words = selector.split(is_separator).filter(|word| !word.is_empty());
    words.any(|word| markup.split(is_separator).any(|markup_word| markup_word == word))
}

/// The tag or the selector with which a template renders the component of `group`.
fn get_selector(group: &StoryGroup) -> Option<&str> {
    let selector = group.component.selector.as_deref().filter(|_| !group.framework.is_tag_imported_by_name());
    let is_tag = |name: &&str| group.framework.is_tag_imported_by_name() || !name.starts_with(char::is_uppercase);
    selector.or(group.component.export_name.as_deref().filter(is_tag))
}

impl TemplateExample {
    /// `None` if `markup` would not compile.
    fn from_markup(framework: Framework, markup: &str, attributes: &Attributes, scope: &FileScope) -> Option<Self> {
        let dialect = get_dialect(framework);
        // A hand-written snippet can be a whole file, whose script would be lost.
        let is_file = framework.is_tag_imported_by_name() && markup.contains("<script");
        (markup.len() < MAX_SOURCE_BYTES && !is_file).then_some(())?;
        let content = markup.trim().strip_prefix("<template>").and_then(|rest| rest.strip_suffix("</template>"));
        let markup = content.filter(|_| framework == Framework::Vue).unwrap_or(markup);
        let (markup, is_reduced) = cleanup::remove_unknown_values(markup, dialect);
        let resolver = VariableResolver { dialect, attributes, scope };
        let markup = dedent(&resolver.remove_story_listeners(&inlining::inline_args(&markup, dialect, attributes)));
        let template = Template::parse(&markup, dialect);
        let may_omit_end_tags = matches!(dialect, TemplateDialect::Html | TemplateDialect::Lit);
        let is_valid =
            if may_omit_end_tags { template.error_offset.is_none() } else { cleanup::is_well_formed(&template) };
        let is_script = ["import ", "const ", "export ", "//"].iter().any(|prefix| markup.starts_with(prefix));
        (is_valid && markup.len() <= MAX_MARKUP_BYTES && !is_script && !template.nodes.is_empty()).then_some(())?;
        let variables = resolver.resolve_variables(&template)?;
        Some(Self { framework, markup, variables, note: is_reduced.then_some(REDUCED_NOTE) })
    }

    pub fn new(group: &StoryGroup, story: &Story) -> Self {
        let (framework, empty_scope) = (group.framework, FileScope::default());
        let source = story.source.as_deref().and_then(StorySource::parse);
        let (attributes, scope) =
            (Attributes::new(group, story, source.as_ref()), story.scope.as_deref().unwrap_or(&empty_scope));
        let from_markup = |markup: &str| Self::from_markup(framework, markup, &attributes, scope);
        let from_source = || match source.as_ref()?.extract_template()? {
            template if framework == Framework::WebComponents => from_markup(&template),
            template => from_markup(&inlining::substitute_args(&template, &attributes)?),
        };
        let from_args = || {
            // An arg's code can refer to the story's file, and its value cannot.
            let selector = get_selector(group)?;
            let example = from_markup(&attributes.format_element(selector))
                .or_else(|| from_markup(&Attributes::new(group, story, None).format_element(selector)))?;
            Some(Self { note: super::describe_omitted_code(story), ..example })
        };
        let add_wrapper_note = |example: Self| {
            let selector = get_selector(group).filter(|_| framework == Framework::Angular);
            let is_wrapped = selector.is_some_and(|selector| !matches_selector(selector, &example.markup));
            Self { note: is_wrapped.then_some(WRAPPER_NOTE).or(example.note), ..example }
        };
        // The snippet is preferred, because its interpolations are already evaluated.
        let rendered = story.snippet.as_deref().and_then(from_markup).or_else(from_source).map(add_wrapper_note);
        rendered.or_else(from_args).unwrap_or_else(|| Self {
            framework,
            markup: String::new(),
            variables: Variables::new(),
            note: Some(OMITTED_NOTE),
        })
    }

    /// The names of the elements, each once.
    pub fn list_tag_names(&self) -> indexmap::IndexSet<&str> {
        Template::parse(&self.markup, get_dialect(self.framework)).nodes.iter().map(|node| node.name).collect()
    }

    /// Code that refers to everything that the example needs from the story's file, apart from its components.
    pub fn format_scope_references(&self) -> String {
        let references = self.variables.iter().map(|(name, variable)| match variable {
            Variable::Scoped => format!("{name};"),
            Variable::State(code) => format!("[{code}];"),
            Variable::Input => String::new(),
        });
        references.collect()
    }

    /// The markup, or a file without the imports of its components if it needs a script.
    pub fn to_example(&self) -> Example {
        let code = if self.is_static() { self.markup.clone() } else { self.format_file("", &[]) };
        Example { code, is_block: !self.is_static(), note: self.note }
    }
}
