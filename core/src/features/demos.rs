//! Recognizes story groups that demonstrate something, and have no component that an application can import.

use storybook_model::StoryGroup;

use crate::render::parts::{has_demo_name, is_exported};

/// Whether the main component of `group` is a story's own wrapper, a sample page, or the demo of a hook.
pub fn is_demo(group: &StoryGroup) -> bool {
    let component = &group.component;
    let is_hook_title = group.name().strip_prefix("use").is_some_and(|subject| subject.starts_with(char::is_uppercase));
    !group.stories.is_empty() && !is_exported(component) && (is_hook_title || has_demo_name(group.display_name()))
}
