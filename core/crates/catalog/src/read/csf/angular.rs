//! Replaces the wrapper components that an Angular story file declares with their templates.

use storybook_interpreter::{FunctionTraversal, Interpreter, ModuleId};
use storybook_model::StoryGroup;
use storybook_syntax::{Template, TemplateDialect};

const WRAPPER_WORDS: [&str; 6] = ["demo", "example", "host", "stories", "story", "wrapper"];

/// A component with an inline template, in the module of the stories.
struct LocalComponent {
    selector: String,
    template: String,
}

impl LocalComponent {
    fn has_wrapper_name(&self) -> bool {
        self.selector.split('-').any(|word| WRAPPER_WORDS.contains(&word))
    }
}

fn list_local_components(interpreter: &mut Interpreter<'_>, module: ModuleId) -> Vec<LocalComponent> {
    let (compiled_module, mut components) = (interpreter.get_module(module), Vec::new());
    compiled_module.walk_exprs(FunctionTraversal::None, &mut |expr| {
        let selector = expr.find_field("selector").and_then(|selector| selector.as_string());
        let Some((selector, template)) = selector.zip(expr.find_field("template")) else { return };
        let template = interpreter.evaluate(module, &[], template);
        let template = interpreter.get_string(&template).filter(|template| !template.contains("<ng-content"));
        components
            .extend(template.map(|text| LocalComponent { selector: selector.to_string(), template: text.to_string() }));
    });
    components
}

/// The tag of `markup`, if it is one element without content.
fn find_sole_tag(markup: &str) -> Option<&str> {
    match &Template::parse(markup, TemplateDialect::Angular).nodes[..] {
        [node] if !node.has_text && !node.has_expression => Some(node.name),
        _ => None,
    }
}

/// Sets the snippet of each story that only renders a wrapper. Returns whether the meta's component is a wrapper.
pub fn inline_wrappers(
    interpreter: &mut Interpreter<'_>,
    module: ModuleId,
    title: &str,
    group: &mut StoryGroup,
) -> bool {
    let (mut wrappers, main_selector) =
        (list_local_components(interpreter, module), group.component.export_name.as_ref());
    // A bundler can concatenate the module of the real component with that of its stories.
    let subject = heck::AsKebabCase(storybook_model::get_component_segment(title)).to_string();
    let is_documented =
        |local: &LocalComponent| local.selector.split_once('-').is_some_and(|(_, name)| name == subject);
    wrappers
        .retain(|local| !is_documented(local) && (local.has_wrapper_name() || Some(&local.selector) != main_selector));
    let find_wrapper = |tag: &str| wrappers.iter().find(|wrapper| wrapper.selector == tag);
    let main_wrapper = main_selector.and_then(|selector| find_wrapper(selector));
    for story in &mut group.stories {
        let wrapper = story.snippet.as_deref().map_or(main_wrapper, |markup| find_wrapper(find_sole_tag(markup)?));
        if let Some(wrapper) = wrapper {
            story.snippet = Some(wrapper.template.clone());
        }
    }
    main_wrapper.is_some()
}
