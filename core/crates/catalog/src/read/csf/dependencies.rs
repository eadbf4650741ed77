//! Finds the catalog components that a component's implementation depends on.

use std::collections::{BTreeMap, HashSet, VecDeque};

use storybook_interpreter::{Interpreter, Value};
use storybook_model::{DependencyKind, is_component_name};

/// Limit on the helper functions visited. A traversal that exceeds it has most likely entered library code.
const MAX_HELPERS: usize = 150;

/// `known_identities` contains the identities of the catalog's components and the tags of its custom elements.
pub fn find_dependencies(
    interpreter: &mut Interpreter<'_>,
    namespace: &Value,
    known_identities: &HashSet<String>,
) -> BTreeMap<String, DependencyKind> {
    let meta = super::get_meta_annotations(interpreter, namespace);
    let component_value = interpreter.get_likely_path(&meta, &["component"]);
    let mut visited: HashSet<String> = interpreter.get_identity(&component_value).into_iter().collect();
    let parts: Vec<_> =
        interpreter.get_own_keys(&component_value).into_iter().filter(|name| is_component_name(name)).collect();
    let parts: Vec<Value> = parts.iter().filter_map(|name| interpreter.get_own_field(&component_value, name)).collect();
    let is_uncataloged_part =
        |part: &Value| interpreter.get_identity(part).is_some_and(|identity| !known_identities.contains(&identity));
    let mut queue: VecDeque<Value> = parts.into_iter().filter(is_uncataloged_part).collect();
    queue.push_front(component_value);
    let mut dependencies = BTreeMap::new();
    while let Some(value) = queue.pop_front() {
        let (references, templates) = interpreter.collect_references(&value);
        let tags = templates
            .iter()
            .flat_map(|text| text.split('<').filter_map(|rest| rest.split([' ', '>', '\n', '/']).next()));
        dependencies.extend(
            tags.filter(|tag| known_identities.contains(*tag)).map(|tag| (tag.to_owned(), DependencyKind::Composition)),
        );
        for reference in references {
            if known_identities.contains(&reference.identity) {
                let kind = if reference.is_rendered { DependencyKind::Composition } else { DependencyKind::Import };
                dependencies
                    .entry(reference.identity)
                    .and_modify(|existing: &mut DependencyKind| *existing = kind.max(*existing))
                    .or_insert(kind);
            } else if (reference.is_same_module || reference.is_rendered)
                && !reference.identity.contains("node_modules")
                && visited.len() < MAX_HELPERS
                && visited.insert(reference.identity)
            {
                queue.push_back(reference.value);
            }
        }
    }
    dependencies
}
