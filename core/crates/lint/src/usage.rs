//! What one file uses of the design system, for the adoption report.

use serde_json::Value as Json;
use storybook_frameworks::{Attribute, Binding};
use storybook_model::{Component, format_unquoted, get_last_segment, get_root_identifier, is_listed};

use super::binding::{Target, find_target};
use super::element_tree::{ElementTree, Node, is_icon_import};
use super::{Diagnostic, FileContext, Linter, Rule};

pub struct PropUse {
    pub name: String,
    /// The options, numbers and booleans that the attribute can have. Free text is left out.
    pub values: Vec<String>,
}

pub struct ComponentUse {
    pub tag: String,
    /// The file that declares the component, where it is known.
    pub declaration_path: String,
    /// The module that the file imports the component from.
    pub specifier: String,
    pub props: Vec<PropUse>,
}

#[derive(Default)]
pub struct FileUsage {
    /// One item for each element that is a design system component.
    pub components: Vec<ComponentUse>,
    pub html_element_count: usize,
    /// The elements that are components of the application or of another library.
    pub other_element_count: usize,
    /// The design system's names that the file imports, whether or not it renders them.
    pub imported_names: Vec<String>,
    /// The rule and the name of each use of a deprecated component, prop or token.
    pub deprecated_uses: Vec<(Rule, String)>,
}

fn build_prop_use(attribute: &Attribute, component: &Component) -> PropUse {
    let options = component.find_prop(&attribute.name).map(|prop| prop.get_suggested_values()).unwrap_or_default();
    let is_option = |value: &&Json| !value.is_string() || !options.is_empty();
    let literals = attribute.values.literals.iter().filter(is_option).map(format_unquoted);
    let members = attribute.values.members.iter().filter(|member| member.starts_with(char::is_uppercase)).cloned();
    PropUse { name: attribute.name.clone(), values: literals.chain(members).collect() }
}

impl Linter {
    /// The exported name behind `tag`, whose root may be any local name for the default export of `specifier`.
    fn resolve_default_tag(&self, tag: &str, specifier: &str) -> String {
        let default_tag = self.index.modules.get(specifier).and_then(|module| module.default_tag.as_deref());
        let file_name = Some(get_last_segment(specifier)).filter(|name| self.index.has_tag(name));
        let root = get_root_identifier(tag);
        format!("{}{}", default_tag.or(file_name).unwrap_or(root), &tag[root.len()..])
    }

    fn build_component_use(&self, node: Node<'_>) -> Option<ComponentUse> {
        let resolved = node.component?;
        let tag = match node.element.binding {
            Binding::Imported(index) if node.tree.script.imports[index].is_default => {
                self.resolve_default_tag(&resolved.tag, node.get_specifier())
            }
            _ => resolved.tag.clone(),
        };
        let attributes = node.element.attributes.iter().filter(|attribute| !is_listed("key ref", &attribute.name));
        let identity = resolved.component.identity.as_deref().unwrap_or_default();
        Some(ComponentUse {
            tag,
            declaration_path: identity.rsplit_once('#').unwrap_or_default().0.to_owned(),
            specifier: node.get_specifier().to_owned(),
            props: attributes.map(|attribute| build_prop_use(attribute, resolved.component)).collect(),
        })
    }

    pub(crate) fn collect_usage(&self, tree: &ElementTree<'_>, context: &FileContext) -> FileUsage {
        let mut usage = FileUsage::default();
        for node in tree.list_nodes() {
            match (self.build_component_use(node), find_target(self, tree.script, node.element, context)) {
                (Some(component), _) => usage.components.push(component),
                (None, Target::Html) => usage.html_element_count += 1,
                (None, _) => usage.other_element_count += 1,
            }
        }
        for import in &tree.script.imports {
            let Some(name) = &import.name else { continue };
            let name = match context.reexports.get(&(import.specifier.clone(), name.clone())) {
                Some(original) => original.tag.clone(),
                None if !self.is_design_system_import(&import.specifier) => continue,
                None if import.is_default => self.resolve_default_tag(name, &import.specifier),
                None => name.clone(),
            };
            usage.imported_names.push(name);
        }
        usage
    }

    /// The design system's top-level components, without icons.
    pub fn list_component_names(&self) -> impl Iterator<Item = &str> {
        let is_icon = |name: &str| is_icon_import(name, self.index.find_exporters(name).next().unwrap_or_default());
        self.index.list_tags().filter(move |tag| !tag.contains('.') && !is_icon(tag))
    }
}

impl FileUsage {
    pub(crate) fn add_deprecated_uses(&mut self, code: &str, diagnostics: &[Diagnostic]) {
        self.deprecated_uses.extend(diagnostics.iter().filter_map(|diagnostic| {
            let name = match diagnostic.rule {
                Rule::DeprecatedComponent => diagnostic.tag.clone(),
                Rule::DeprecatedProp => format!("{} {}", diagnostic.tag, diagnostic.prop),
                Rule::DeprecatedToken => code.get(diagnostic.range.clone())?.to_owned(),
                _ => return None,
            };
            Some((diagnostic.rule, name))
        }));
    }
}
