//! Completes the code of a React story with its imports, and checks it, so that it works outside the story's file.

use std::sync::Arc;

use storybook_catalog::read::{collect_free_names, extract_used_scope, parse_import_specifier};
use storybook_catalog::{Catalog, ComponentKey};
use storybook_discovery::scan_imports;
use storybook_model::{
    FileScope, HelperDeclaration, ImportBinding, SortExt, Story, StoryGroup, get_root_identifier, normalize_name,
};

use super::call_sites::{CodeSource, build_first_examples, extract_call_sites};
use super::example_sources::to_bindings;
use crate::render::examples::{Example, build_example, build_full_example, build_preamble, is_global_name};

const REACT_EXPORTS: &str = "useState useEffect useLayoutEffect useRef useMemo useCallback useId useReducer useContext \
    useTransition createContext createRef forwardRef memo Fragment Suspense";
const REACT_TYPES: &str = "ReactNode ReactElement FC ChangeEvent FormEvent CSSProperties ComponentProps";
/// The number of story groups that are loaded to find the component of one tag.
const MAX_CANDIDATE_GROUPS: usize = 4;

/// The code of a story, and what its free names refer to.
pub struct StoryCode {
    example: Example,
    /// Has no binding that only the story's file has. A component with an unknown import is a helper without code.
    scope: FileScope,
    /// The component's root identifier and its import statement.
    component_import: Option<(String, String)>,
    /// The names that only the story's file has.
    pub story_only_names: Vec<String>,
    /// The groups of the other components that `example` renders.
    pub groups: Vec<Arc<StoryGroup>>,
}

fn is_story_only_import(import: &ImportBinding) -> bool {
    import.source.as_deref().is_none_or(|source| source.starts_with("storybook/") || source.starts_with("@storybook/"))
}

fn find_react_import(name: &str) -> Option<ImportBinding> {
    let is_type = REACT_TYPES.split(' ').any(|export| export == name);
    let exported_name = match name {
        "React" => None,
        _ if is_type || REACT_EXPORTS.split(' ').any(|export| export == name) => Some(name.to_owned()),
        _ => return None,
    };
    Some(ImportBinding { local: name.to_owned(), name: exported_name, source: Some("react".into()), is_type })
}

/// The group with a tag whose root is `name`. Loads only groups whose title resembles `name`.
pub(super) async fn find_group_of_tag(catalog: &Catalog, name: &str) -> Option<Arc<StoryGroup>> {
    let normalized_name = normalize_name(name);
    let get_match_length = |key: &ComponentKey| {
        let segments = catalog.get_title(key).split('/').map(normalize_name);
        let matches =
            segments.filter(|segment| normalized_name.starts_with(segment) || normalized_name.ends_with(segment));
        matches.map(|segment| segment.len()).max().unwrap_or_default()
    };
    let mut keys = catalog.list_keys();
    keys.retain(|key| get_match_length(key) > 0);
    keys.stable_sort_by_cached_key(|key| std::cmp::Reverse(get_match_length(key)));
    keys.truncate(MAX_CANDIDATE_GROUPS);
    catalog.load_story_groups(&keys).await.into_iter().find(|group| find_root_component(group, name).is_some())
}

pub(super) fn find_root_component<'a>(group: &'a StoryGroup, root: &str) -> Option<&'a storybook_model::Component> {
    group.list_components().find(|component| component.export_name.as_deref().map(get_root_identifier) == Some(root))
}

/// Replaces `ModalComponent`, the usual alias in a file with a story named `Modal`, with `Modal`.
fn remove_component_alias(code: &str, tag: &str) -> String {
    [format!("<{tag}"), format!("</{tag}")]
        .iter()
        .fold(code.to_owned(), |code, prefix| code.replace(&format!("{prefix}Component"), prefix))
}

impl StoryCode {
    /// `import` is the import statement of the main component of `group`.
    pub async fn load(catalog: &Catalog, group: &Arc<StoryGroup>, story: &Story, import: Option<&str>) -> Self {
        let root = get_root_identifier(group.display_name());
        let mut example = build_example(group, story, true);
        if story.scope.is_none() && group.find_tag(&format!("{root}Component")).is_none() {
            example.code = remove_component_alias(&example.code, root);
        }
        let free_names = collect_free_names(&example.code);
        let scope = extract_used_scope(story.scope.as_deref().unwrap_or(&FileScope::default()), free_names.clone());
        let component_import = import.map(|statement| (root.to_owned(), statement.to_owned()));
        let mut code = Self { example, scope, component_import, story_only_names: Vec::new(), groups: Vec::new() };
        let helper_names = code.scope.helpers.iter().flat_map(|helper| collect_free_names(&helper.code));
        let names: indexmap::IndexSet<String> = free_names.into_iter().chain(helper_names).collect();
        code.scope.imports.retain(|import| !is_story_only_import(import));
        for name in names {
            if !code.is_bound(&name) && !is_global_name(&name) && !code.bind_name(catalog, group, story, &name).await {
                code.story_only_names.push(name);
            }
        }
        code
    }

    fn is_bound(&self, name: &str) -> bool {
        self.scope.imports.iter().any(|import| import.local == name)
            || self.scope.helpers.iter().any(|helper| helper.names.iter().any(|bound_name| bound_name == name))
    }

    /// Adds `name` to the scope if React or the design system has it. Returns whether either does.
    async fn bind_name(&mut self, catalog: &Catalog, group: &Arc<StoryGroup>, story: &Story, name: &str) -> bool {
        if let Some(import) = find_react_import(name) {
            self.scope.imports.push(import);
            return true;
        }
        let owner = match find_root_component(group, name) {
            Some(_) => Some(group.clone()),
            // The scope of a story that was read from source has every import.
            None if story.scope.is_some() || !name.starts_with(char::is_uppercase) => None,
            None => find_group_of_tag(catalog, name).await,
        };
        let Some(owner) = owner else { return story.scope.is_none() && self.bind_other_export(catalog, group, name) };
        let Some(component) = find_root_component(&owner, name) else { return false };
        match catalog.resolve_import_statement(&owner, component).await {
            Some(statement) => {
                let imports = scan_imports(&statement, false);
                self.scope.imports.extend(imports.iter().flat_map(|import| to_bindings(import, &import.specifier)));
            }
            None => self.add_unknown_import(name),
        }
        self.groups.extend((!Arc::ptr_eq(&owner, group)).then(|| owner.clone()));
        true
    }

    fn add_unknown_import(&mut self, name: &str) {
        self.scope.helpers.push(HelperDeclaration { names: vec![name.to_owned()], code: String::new() });
    }

    /// Adds `name` to the scope if the component's module exports it, or if it is the enum of a prop.
    fn bind_other_export(&mut self, catalog: &Catalog, group: &StoryGroup, name: &str) -> bool {
        let specifier = self.component_import.as_ref().and_then(|(_, statement)| parse_import_specifier(statement));
        let mut modules =
            catalog.readers().iter().filter_map(|reader| reader.get_module_exports()?.get(specifier.as_ref()?));
        let is_exported = modules.any(|module| module.names.contains(name));
        let prop_types = group.component.props.iter().filter_map(|prop| prop.r#type.as_ref());
        let is_enum =
            prop_types.map(|prop_type| &prop_type.text).any(|text| text == name || text.contains(&format!("{name}.")));
        if is_exported {
            let (local, name) = (name.to_owned(), Some(name.to_owned()));
            self.scope.imports.push(ImportBinding { local, name, source: specifier, is_type: false });
        } else if is_enum {
            self.add_unknown_import(name);
        }
        is_exported || is_enum
    }

    /// Whether `format_file` has all the code of the story, and nothing that only the story's file has.
    pub fn is_complete(&self) -> bool {
        self.example.note.is_none()
            && self.story_only_names.is_empty()
            && !self.example.code.is_empty()
            && !self.example.code.contains("undefined /* … */")
    }

    pub fn get_note(&self) -> Option<&'static str> {
        self.example.note
    }

    /// Starts `file` with a comment that names the components in it whose import is unknown.
    fn add_import_comment(&self, file: String) -> String {
        let free_names = collect_free_names(&file);
        let unimported_helpers = self.scope.helpers.iter().filter(|helper| helper.code.is_empty());
        let names = unimported_helpers.flat_map(|helper| &helper.names).filter(|name| free_names.contains(name));
        match names.map(String::as_str).collect::<Vec<_>>().join(", ") {
            names if names.is_empty() => file,
            names => format!("// Import unknown for: {names}\n{}", file.trim_start()),
        }
    }

    pub fn format_file(&self) -> String {
        let component_import = self.component_import.as_ref().map(|(root, statement)| (&**root, &**statement));
        let preamble = build_preamble(&self.example.code, &self.scope, component_import);
        let preamble = Some(preamble.as_str()).filter(|text| !text.is_empty());
        self.add_import_comment(build_full_example(preamble, &self.example))
    }

    /// A file with only the first element of the main component of `group`, without what depends on the code around
    /// it. A required prop that is missing or has such a value is read from the example's own props.
    pub fn format_trimmed_file(&self, group: &StoryGroup) -> Option<String> {
        let is_standalone = |helper: &&HelperDeclaration| {
            let used_helpers = extract_used_scope(&self.scope, helper.names.clone()).helpers;
            let mut names = used_helpers.iter().flat_map(|helper| collect_free_names(&helper.code));
            !names.any(|name| self.story_only_names.contains(&name))
        };
        let helpers = self.scope.helpers.iter().filter(is_standalone).cloned().collect();
        let source = CodeSource {
            label: String::new(),
            text: Arc::new(self.format_file().replace("undefined /* … */", "unknownValue")),
            tag: group.component.export_name.clone()?,
            scope: FileScope { imports: self.scope.imports.clone(), helpers },
        };
        let example = build_first_examples(&extract_call_sites(&source, &group.component), 1).pop()?;
        Some(self.add_import_comment(example.typed_file))
    }
}
