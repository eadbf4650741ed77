//! Maps each story file to its component, and finds the exported components that have no story.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use storybook_model::{Component, ComponentAlias, Framework, SortExt, get_component_segment, normalize_name};
use storybook_project::ProjectLinker;
use storybook_typescript::{DeclarationSpace, SourceFile, Symbol, TypeEvaluator, split_dotted_name};

use super::FRAMEWORK;
use super::csf_ast::{CsfAstReader, CsfNode};
use super::exports::{Export, PublicApi};
use super::hooks::add_hooks;

/// The declaration that a meta's `component` refers to, and optionally a member of that declaration.
#[derive(Clone)]
pub struct ComponentReference {
    pub file: String,
    pub identity: String,
    pub local_name: String,
    pub member: Option<String>,
}

/// The path, the title and the `meta.component` of a story file.
pub type StoryFile = (String, String, Option<ComponentReference>);

pub fn resolve_component_reference<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    file: &'a SourceFile,
    node: &CsfNode<'a>,
) -> Option<(Symbol<'a>, ComponentReference)> {
    let path = match node {
        CsfNode::Name(name) => vec![*name],
        CsfNode::Expr(expr) => split_dotted_name(expr)?,
        CsfNode::Function(_) => return None,
    };
    let (mut symbol, mut path) =
        (evaluator.resolve_top_level_name(file, path.first()?, DeclarationSpace::Value), path.as_slice());
    // With `import * as UI`, the component of `UI.Button` is `Button`, not a part of `UI`.
    if let (Symbol::Module(_), [local, member, ..]) = (&symbol, path)
        && file.module.get_import(&(*local).into()).is_some_and(|import| import.name.is_none())
    {
        (symbol, path) = (evaluator.resolve_qualified_name(&symbol, member, DeclarationSpace::Value)?, &path[1..]);
    }
    let original = evaluator.resolve_alias(symbol.clone());
    let (file, identity) = (original.file()?.path.clone(), original.get_identity()?);
    Some((
        symbol,
        ComponentReference {
            file,
            identity,
            local_name: path[0].to_owned(),
            member: path.get(1).map(|_| path[1..].join(".")),
        },
    ))
}

pub fn resolve_meta_component(linker: &ProjectLinker<'_>, file: &SourceFile) -> Option<ComponentReference> {
    Some(
        resolve_component_reference(
            &mut FRAMEWORK.create_evaluator(linker),
            file,
            CsfAstReader::new(file).read_meta_fields().get("component")?,
        )?
        .1,
    )
}

/// An exported component, and the title of a group that describes it as its main component or as a part.
pub struct ListedExport {
    pub export: Export,
    pub title: String,
}

#[derive(Default)]
pub struct StoryComponents {
    pub api: PublicApi,
    /// The exported component of each story file, by file path.
    pub exports_by_story_file: HashMap<String, Export>,
    /// The parts of each compound component, by the identity of the parent export.
    parts: HashMap<String, Vec<Export>>,
    /// By the identity of a namespace: each member that is also exported under a flat name, with that export.
    flat_aliases: HashMap<String, Vec<(String, Export)>>,
    /// The exported components that have no story, by generated title.
    pub storyless: IndexMap<String, Export>,
    /// By `Export::name`.
    pub listed_exports: HashMap<String, Vec<ListedExport>>,
    /// For each title, whether its component can be checked through its export, without loading the group.
    pub is_checked_on_demand: HashMap<String, bool>,
}

/// The exports that can have parts, each with its title, by name without the suffix `Root`.
#[derive(Default)]
struct ParentIndex<'a>(HashMap<&'a str, Vec<(&'a Export, String)>>);

impl<'a> ParentIndex<'a> {
    fn add_parent(&mut self, parent: &'a Export, title: String) {
        self.0.entry(parent.name.strip_suffix("Root").unwrap_or(&parent.name)).or_default().push((parent, title));
    }

    /// The parents whose stem is a prefix of `name`.
    fn list_candidates(&self, name: &str) -> impl Iterator<Item = &(&'a Export, String)> {
        let prefixes = name.char_indices().map(|(offset, _)| &name[..offset]);
        prefixes.filter_map(|prefix| self.0.get(prefix)).flatten()
    }

    fn find_parent(&self, export: &Export) -> Option<&(&'a Export, String)> {
        let parents = self.list_candidates(&export.name).filter(|(parent, _)| export.is_part_of(parent));
        parents.max_by_key(|(parent, _)| parent.name.len())
    }

    /// The namespace that has `export` as a member, as `Tabs` has `TabsList`, with its title and the member's name.
    fn find_namespace(&self, export: &Export) -> Option<(&'a Export, &str, &'a str)> {
        self.list_candidates(&export.name).find_map(|(namespace, title)| {
            let (member, _) = namespace.member_identities.iter().find(|(_, identity)| *identity == export.identity)?;
            Some((*namespace, title.as_str(), member.as_str()))
        })
    }
}

/// The export that the stories titled `title` describe. `reference` is their `meta.component`, and
/// `story_identities` has that of every story file.
fn find_story_export<'a>(
    api: &'a PublicApi,
    title: &str,
    reference: Option<&ComponentReference>,
    story_identities: &HashSet<&str>,
) -> Option<&'a Export> {
    let meta_export = reference.and_then(|reference| api.find_by_identity(&reference.identity));
    // If `meta.component` is a private wrapper, use the exported component that the title names.
    let is_wrapper = meta_export.is_none_or(|export| export.specifier.is_none());
    let title_export = api
        .find_component_by_name(get_component_segment(title))
        .or_else(|| api.find_component_by_name(&format!("{}Root", get_component_segment(title))))
        .filter(|title_export| is_wrapper && (title_export.specifier.is_some() || meta_export.is_none()));
    // A private component with the name of an export that has stories of its own is another version, not a wrapper.
    let is_other_version = |title_export: &&Export| {
        meta_export.is_some_and(|export| export.name == title_export.name)
            && story_identities.contains(&*title_export.identity)
    };
    title_export.filter(|title_export| !is_other_version(title_export)).or(meta_export)
}

impl StoryComponents {
    /// With `is_public`, exports that have no package specifier are omitted.
    pub fn new(api: PublicApi, stories: &[StoryFile], is_public: bool) -> Arc<Self> {
        let mut story_components = Self::default();
        let mut story_exports = Vec::new();
        let story_identities =
            stories.iter().filter_map(|(.., reference)| Some(&*reference.as_ref()?.identity)).collect();
        for (path, title, reference) in stories {
            let export = find_story_export(&api, title, reference.as_ref(), &story_identities);
            story_components.add_title(title, export);
            story_components.exports_by_story_file.extend(export.map(|export| (path.clone(), export.clone())));
            story_exports.extend(export.map(|export| (export, title)));
        }
        story_exports.stable_sort_by_key(|(export, _)| &export.identity);
        let (mut parents, mut exports_by_name) = (ParentIndex::default(), HashMap::<&str, Vec<&Export>>::new());
        for (export, title) in story_exports {
            parents.add_parent(export, title.clone());
            exports_by_name.entry(&export.name).or_default().push(export);
        }
        let mut storyless_exports: Vec<&Export> = Vec::new();
        for export in api.exports.iter().filter(|export| export.is_component) {
            let same_name = exports_by_name.entry(&export.name).or_default();
            let has_title_prefix = api.title_prefixes.contains_key(&export.entry_path);
            let is_distinct = |existing: &&Export| {
                are_from_different_packages(existing, export)
                    || (has_title_prefix && existing.identity != export.identity)
            };
            if same_name.iter().all(is_distinct) {
                same_name.push(export);
                storyless_exports.push(export);
            }
        }
        storyless_exports.retain(|export| !is_public || export.specifier.is_some());
        // A parent precedes its parts, and `Tabs` precedes `TabsRoot`.
        storyless_exports.stable_sort_by_key(|export| {
            (export.name.strip_suffix("Root").unwrap_or(&export.name).len(), export.name.len())
        });
        for export in storyless_exports {
            if story_components.add_to_parent(&parents, export) {
                continue;
            }
            let Some(specifier) = &export.specifier else { continue };
            let prefix = api.title_prefixes.get(&export.entry_path).map_or("Exports", String::as_str);
            let title = match exports_by_name[export.name.as_str()].len() {
                1 => format!("{prefix}/{}", export.name),
                _ => format!("{prefix}/{specifier}/{}", export.name),
            };
            story_components.add_title(&title, Some(export));
            story_components.storyless.insert(title.clone(), export.clone());
            parents.add_parent(export, title);
        }
        Arc::new(Self { api, ..story_components })
    }

    /// Records that the main component of the group `title` is `export`, or is not exported.
    fn add_title(&mut self, title: &str, export: Option<&Export>) {
        let has_known_import = export.is_some_and(|export| export.specifier.is_some() && !export.has_import_tag);
        // A template refers to these by a selector or a tag, which only the loaded group has.
        let framework = export.and_then(|export| export.component_framework);
        let has_selector = matches!(framework, Some(Framework::Angular | Framework::WebComponents));
        *self.is_checked_on_demand.entry(title.to_owned()).or_insert(true) &= has_known_import && !has_selector;
        export.into_iter().for_each(|export| self.add_listed_export(title, export));
    }

    fn add_listed_export(&mut self, title: &str, export: &Export) {
        let listed_export = ListedExport { export: export.clone(), title: title.to_owned() };
        self.listed_exports.entry(export.name.clone()).or_default().push(listed_export);
    }

    /// Adds `export` as an alias of a namespace's member, or as a part. Returns whether it is either.
    fn add_to_parent(&mut self, parents: &ParentIndex<'_>, export: &Export) -> bool {
        let parent = parents.find_parent(export);
        // The stories of `TabsRoot` keep `TabsList` as a part, even if the namespace `Tabs` is also exported.
        let namespace = parents.find_namespace(export).filter(|(namespace, ..)| {
            parent.is_none_or(|(parent, title)| {
                parent.identity == namespace.identity || self.storyless.contains_key(title)
            })
        });
        if let Some((namespace, title, member)) = namespace {
            self.flat_aliases.entry(namespace.identity.clone()).or_default().push((member.to_owned(), export.clone()));
            self.add_listed_export(title, export);
        } else if let Some((parent, title)) = parent {
            self.parts.entry(parent.identity.clone()).or_default().push(export.clone());
            self.add_listed_export(title, export);
        }
        namespace.is_some() || parent.is_some()
    }

    fn extract_export<'a>(
        evaluator: &mut TypeEvaluator<'a>,
        linker: &'a ProjectLinker<'_>,
        export: &Export,
    ) -> Option<Component> {
        if let Some(component) = &export.listed_component {
            return Some(Component::clone(component));
        }
        let symbol = export.resolve_symbol(evaluator, linker)?;
        let mut component = FRAMEWORK.extract_component(evaluator, &symbol, &export.name);
        component.import = component.import.take().or(export.format_import());
        component.parts.iter_mut().for_each(|part| part.import.clone_from(&component.import));
        Some(component)
    }

    /// Extracts `export` with all its parts. The part `member`, or else the `Root` of a namespace, becomes the main
    /// component.
    pub fn extract_compound_component<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        linker: &'a ProjectLinker<'_>,
        export: &Export,
        member: Option<&str>,
    ) -> Option<Component> {
        let mut parent = Self::extract_export(evaluator, linker, export)?;
        for (member, flat_export) in self.flat_aliases.get(&export.identity).into_iter().flatten() {
            let tag = format!("{}.{member}", export.name);
            let alias = ComponentAlias { tag: flat_export.name.clone(), import: flat_export.format_import() };
            match parent.parts.iter_mut().find(|part| part.has_tag(&tag)) {
                Some(part) => part.aliases.push(alias),
                None => parent.parts.extend(Self::extract_export(evaluator, linker, flat_export)),
            }
        }
        for part in self.parts.get(&export.identity).into_iter().flatten() {
            let Some(mut part) = Self::extract_export(evaluator, linker, part) else { continue };
            let nested_parts = std::mem::take(&mut part.parts);
            match parent.parts.iter_mut().find(|member| is_flat_alias(&part, member)) {
                Some(member) => {
                    member.aliases.extend(part.export_name.map(|tag| ComponentAlias { tag, import: part.import }))
                }
                None => parent.parts.extend((!part.is_namespace).then_some(part)),
            }
            parent.parts.extend(nested_parts);
        }
        let main_name =
            member.or(parent.is_namespace.then_some("Root")).map(|member| format!("{}.{member}", export.name));
        let mut component = promote_part(parent, main_name);
        add_hooks(evaluator, linker, &self.api, export, &mut component);
        Some(component)
    }
}

/// Whether `flat`, such as `TabsList`, has the name and the contract of `member`, such as `Tabs.List`.
fn is_flat_alias(flat: &Component, member: &Component) -> bool {
    let get_name = |component: &Component| component.export_name.as_deref().map(normalize_name);
    get_name(flat) == get_name(member)
        && (&flat.props, &flat.prop_groups, &flat.branches) == (&member.props, &member.prop_groups, &member.branches)
        && (&flat.element, flat.prop_completeness) == (&member.element, member.prop_completeness)
        && flat.deprecated == member.deprecated
}

/// Whether two exports have different declarations and are imported from different packages.
fn are_from_different_packages(left: &Export, right: &Export) -> bool {
    fn get_package_segments(specifier: &str) -> impl Iterator<Item = &str> {
        specifier.split('/').take(if specifier.starts_with('@') { 2 } else { 1 })
    }
    let specifiers = left.specifier.as_deref().zip(right.specifier.as_deref());
    left.identity != right.identity
        && specifiers.is_some_and(|(left, right)| get_package_segments(left).ne(get_package_segments(right)))
}

/// Makes the part named `main` the main component, with `parent` and the other parts as its parts.
pub fn promote_part(mut parent: Component, main: Option<String>) -> Component {
    let Some(part_index) = parent.parts.iter().position(|part| part.export_name == main) else { return parent };
    let (mut main, mut parts) = (parent.parts.remove(part_index), std::mem::take(&mut parent.parts));
    main.identity = parent.identity.clone().filter(|_| parent.is_namespace);
    parts.splice(..0, (!parent.is_namespace).then_some(parent));
    Component { parts, ..main }
}
