//! Lists what the rules need to know about the exports that are evaluated on demand, and holds the answers.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use storybook_frameworks::{Element, ElementContract, ExportAnswer, ExportPath, ExportQuery, ScriptElements};
use storybook_model::{PropCompleteness, get_root_identifier, is_component_name, is_dom_attribute};

use super::binding::{Target, find_target};
use super::element_tree::ElementTree;
use super::rules::{invalid_composition, raw_element};
use super::{FileContext, Linter};

/// What a query is about.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum QuerySubject {
    /// Holds an index into `ScriptElements::elements`.
    Element(usize),
    /// A tag that the design system may have.
    Tag(String),
    /// An export whose members the code reads.
    Enum(ExportPath),
}

#[derive(Default)]
pub struct ExportAnswers(pub FxHashMap<QuerySubject, Vec<ExportAnswer>>);

impl ExportAnswers {
    pub(crate) fn get_answers(&self, subject: &QuerySubject) -> &[ExportAnswer] {
        self.0.get(subject).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn list_contracts(&self, subject: &QuerySubject) -> impl Iterator<Item = &ElementContract> + use<'_> {
        self.get_answers(subject).iter().filter_map(|answer| match answer {
            ExportAnswer::Contract(contract) => Some(&**contract),
            _ => None,
        })
    }

    /// Removes the style values of `analysis` that are options of a component.
    pub fn remove_options(&self, analysis: &mut crate::FileAnalysis) {
        let ranges = analysis.script.elements.iter().enumerate().flat_map(|(index, element)| {
            let names =
                self.list_contracts(&QuerySubject::Element(index)).flat_map(|contract| &contract.option_attributes);
            names.filter_map(|name| Some(&element.find_attribute(name)?.range))
        });
        let ends_by_start: std::collections::BTreeMap<_, _> = ranges.map(|range| (range.start, range.end)).collect();
        let is_option = |offset| ends_by_start.range(..=offset).next_back().is_some_and(|(_, end)| offset < *end);
        analysis.styling.values.retain(|value| !is_option(value.offset));
    }

    /// Whether the answers leave a tag or a prop of `script` unknown, which a story may document.
    pub fn needs_stories(&self, script: &ScriptElements) -> bool {
        let is_decided = |answer: &ExportAnswer, element: &Element| {
            let ExportAnswer::Contract(contract) = answer else { return true };
            let component = &contract.component;
            let is_known = |name: &str| is_dom_attribute(name) || component.find_prop(name).is_some();
            component.prop_completeness == PropCompleteness::Closed
                || (!component.props.is_empty() && element.attributes.iter().all(|attribute| is_known(&attribute.name)))
        };
        self.0.iter().any(|(subject, answers)| match *subject {
            QuerySubject::Element(index) => {
                answers.is_empty() || !answers.iter().all(|answer| is_decided(answer, &script.elements[index]))
            }
            _ => false,
        })
    }
}

impl Linter {
    /// The queries whose answers `lint_file` expects in `context.export_answers`.
    pub fn list_export_queries(
        &self,
        code: &str,
        script: &ScriptElements,
        context: &FileContext,
    ) -> IndexMap<QuerySubject, ExportQuery> {
        let (mut queries, mut tags) = (IndexMap::new(), Vec::new());
        if self.index.exported_roots.is_empty() {
            return queries;
        }
        let tree = ElementTree::new(code, script);
        for (index, element) in script.elements.iter().enumerate() {
            match find_target(self, script, element, context) {
                Target::Html => tags.extend(raw_element::list_replacement_tags(tree.get_node(index))),
                Target::Foreign(_) => tags.push(element.name.clone()),
                Target::Export { path, .. } => {
                    tags.extend(invalid_composition::list_parent_tags(&path.tag));
                    queries.insert(QuerySubject::Element(index), ExportQuery { path, element: Some(element.clone()) });
                }
                Target::Unrelated | Target::Indirect | Target::AutoImported => {}
            }
        }
        for tag in tags.into_iter().filter(|tag| self.index.exported_roots.contains(get_root_identifier(tag))) {
            let element = Some(Element { tag: tag.clone(), name: tag.clone(), ..Element::default() });
            queries.insert(QuerySubject::Tag(tag.clone()), ExportQuery { path: ExportPath::from_tag(tag), element });
        }
        for access in &script.member_accesses {
            let import = &script.imports[access.import_index];
            if let Some(owner) = access.owner.as_ref().filter(|owner| is_component_name(owner))
                && self.is_design_system_import(&import.specifier)
            {
                let path = ExportPath::from_import(import, owner);
                queries.insert(QuerySubject::Enum(path.clone()), ExportQuery { path, element: None });
            }
        }
        queries
    }
}
