//! Completes the example of a Vue, Svelte, Angular or web component story with the imports of its components.

use storybook_catalog::Catalog;
use storybook_frameworks::{is_built_in_tag, to_pascal_case};
use storybook_model::{FileScope, Framework, Story, StoryGroup, get_root_identifier};

use super::story_examples::{find_group_of_tag, find_root_component};
use crate::render::examples::{TemplateExample, build_preamble};

/// The import statement of the Vue or Svelte component `name`.
async fn find_import(catalog: &Catalog, group: &StoryGroup, name: &str) -> Option<String> {
    if let Some(component) = find_root_component(group, name) {
        return catalog.resolve_import_statement(group, component).await;
    }
    let owner = find_group_of_tag(catalog, name).await?;
    catalog.resolve_import_statement(&owner, find_root_component(&owner, name)?).await
}

#[derive(Default)]
struct Imports {
    statements: indexmap::IndexSet<String>,
    /// The names that the story's own imports bind.
    scoped_names: Vec<String>,
    unknown_names: Vec<String>,
    class_names: Vec<String>,
}

impl Imports {
    async fn add_named_tags(&mut self, catalog: &Catalog, group: &StoryGroup, scope: &FileScope, tags: &[&str]) {
        let to_name = |tag: &&str| match group.framework {
            Framework::Vue if tag.contains('-') => Some(to_pascal_case(tag)),
            _ => Some(get_root_identifier(tag).to_owned()).filter(|name| name.starts_with(char::is_uppercase)),
        };
        for name in tags.iter().filter_map(to_name).collect::<indexmap::IndexSet<_>>() {
            if scope.imports.iter().any(|import| import.local == name && import.source.is_some()) {
                self.scoped_names.push(name);
            } else if let Some(statement) = find_import(catalog, group, &name).await {
                self.statements.insert(statement);
            } else {
                self.unknown_names.push(name);
            }
        }
    }

    /// Adds the classes of `group` whose selectors `markup` uses.
    async fn add_selector_tags(&mut self, catalog: &Catalog, group: &StoryGroup, markup: &str, tags: &[&str]) {
        let mut tags: Vec<&str> = tags.iter().copied().filter(|tag| tag.contains('-')).collect();
        for component in group.list_components() {
            let is_used = component.list_selector_names().any(|name| markup.contains(name));
            if is_used && let Some(statement) = catalog.resolve_import_statement(group, component).await {
                tags.retain(|tag| component.list_selector_names().all(|name| name != *tag));
                self.class_names.extend(component.get_class_name().map(str::to_owned));
                self.statements.insert(statement);
            }
        }
        // A custom element works wherever it was defined.
        self.unknown_names
            .extend(tags.into_iter().filter(|_| group.framework == Framework::Angular).map(str::to_owned));
    }
}

/// Formats `example`, which is that of `story`, as a file with its imports. A comment names those that are not known.
pub async fn build_template_file(
    catalog: &Catalog,
    group: &StoryGroup,
    story: &Story,
    example: &TemplateExample,
) -> String {
    let (mut imports, empty_scope) = (Imports::default(), FileScope::default());
    let scope = story.scope.as_deref().unwrap_or(&empty_scope);
    let tags: Vec<&str> = example.list_tag_names().into_iter().filter(|tag| !is_built_in_tag(tag)).collect();
    if group.framework.is_tag_imported_by_name() {
        imports.add_named_tags(catalog, group, scope, &tags).await;
    } else {
        imports.add_selector_tags(catalog, group, &example.markup, &tags).await;
    }
    let references = format!("[{}];{}", imports.scoped_names.join(", "), example.format_scope_references());
    let comment = (!imports.unknown_names.is_empty())
        .then(|| format!("// Import unknown for: {}", imports.unknown_names.join(", ")));
    let scope_preamble = build_preamble(&references, scope, None);
    let mut lines: Vec<String> = comment.into_iter().chain(imports.statements).collect();
    lines.retain(|line| !scope_preamble.contains(line));
    lines.push(scope_preamble);
    example.format_file(lines.join("\n").trim_end(), &imports.class_names)
}
