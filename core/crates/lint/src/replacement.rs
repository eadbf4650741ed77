//! Offers the edit that replaces a tag, once the contract of the new component shows that the result compiles.

use storybook_frameworks::{
    Attribute, Binding, Element, ExportAnswer, ExportPath, ExportQuery, Import, ScriptElements, ValueTree,
};
use storybook_model::{Component, get_root_identifier, is_listed};

use super::props::{self, PropContext};
use super::{FileContext, Fix, Linter, QuerySubject, Report, Severity, edits};

/// A component with another element expects other children or events than these elements have.
const STRUCTURED_ELEMENTS: &str = "dialog progress select table";

/// The component that a diagnostic recommends for an element.
pub struct TagReplacement {
    /// An index into `ScriptElements::elements`.
    pub element_index: usize,
    pub tag: String,
    /// Set for a misspelled tag, whose fix keeps the element's module specifier.
    pub correction: Option<Fix>,
}

/// The statement that imports the root of a `TagReplacement`.
pub struct ReplacementImport {
    pub statement: String,
    pub specifier: String,
}

/// The file in which a tag is replaced.
pub struct ReplacementSite<'a> {
    pub linter: &'a Linter,
    pub code: &'a str,
    pub script: &'a ScriptElements,
    pub context: &'a FileContext,
}

impl ReplacementSite<'_> {
    /// The import of the file that already provides the tag of `replacement`.
    fn find_import(&self, replacement: &TagReplacement) -> Option<&Import> {
        if let (Some(_), Binding::Imported(index)) =
            (&replacement.correction, self.script.elements[replacement.element_index].binding)
        {
            return Some(&self.script.imports[index]);
        }
        let root = get_root_identifier(&replacement.tag);
        self.script.imports.iter().find(|import| {
            let is_reexport = || self.context.reexports.contains_key(&(import.specifier.clone(), root.to_owned()));
            import.local_name == root
                && import.name.as_deref() == Some(root)
                && !import.is_type_only
                && (self.linter.is_design_system_import(&import.specifier) || is_reexport())
        })
    }

    pub fn needs_import(&self, replacement: &TagReplacement) -> bool {
        self.find_import(replacement).is_none()
    }

    /// The query whose answers `build_fix` expects.
    pub fn build_query(&self, replacement: &TagReplacement, new_import: Option<&ReplacementImport>) -> ExportQuery {
        let tag = &replacement.tag;
        let path = match (self.find_import(replacement), new_import) {
            (Some(import), _) => ExportPath::from_import(import, tag),
            (None, new_import) => ExportPath {
                specifier: new_import.map(|import| import.specifier.clone()),
                is_default: new_import.is_some_and(|import| !import.statement.contains('{')),
                ..ExportPath::from_tag(tag)
            },
        };
        let original = self.script.elements[replacement.element_index].clone();
        ExportQuery { path, element: Some(Element { name: tag.clone(), tag: tag.clone(), ..original }) }
    }

    /// Whether `attribute`, whose value is not a literal, keeps its type on `component`.
    fn has_same_type(&self, element_index: usize, attribute: &Attribute, component: &Component) -> bool {
        let (element, name) = (&self.script.elements[element_index], attribute.name.as_str());
        let find_type = |component: &Component| Some(component.find_prop(name)?.r#type.as_ref()?.text.clone());
        let mut originals = self.context.export_answers.list_contracts(&QuerySubject::Element(element_index));
        let is_same_element = component.element.as_ref() == Some(&element.name);
        is_listed("className disabled id key onClick style title", name)
            || name.contains('-')
            || (is_same_element && component.has_undescribed_prop(name))
            || originals
                .any(|original| find_type(&original.component).is_some_and(|text| Some(text) == find_type(component)))
    }

    fn accepts_element(
        &self,
        replacement: &TagReplacement,
        query: &ExportQuery,
        answers: &[ExportAnswer],
    ) -> Option<()> {
        let (element, index) = (query.element.as_ref()?, &*self.linter.index);
        let (component, mismatches) = match answers {
            [ExportAnswer::Contract(contract)] => (&contract.component, Some(contract.mismatches.as_slice())),
            [] => (*index.find_components(&replacement.tag, query.path.specifier.as_deref()).first()?, None),
            _ => return None,
        };
        let (framework, code, script, mut report) = (self.linter.framework, self.code, self.script, Report::default());
        props::check_props(
            &PropContext { framework, code, script, element, index, mismatches },
            &[component],
            &mut report,
        );
        report.diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error).then_some(())?;
        // The attributes of a misspelled tag were written for the intended component.
        if replacement.correction.is_some() {
            return Some(());
        }
        let original = &self.script.elements[replacement.element_index];
        let is_compatible = |attribute: &Attribute| {
            attribute.value_tree.as_ref().is_some_and(ValueTree::is_static)
                || self.has_same_type(replacement.element_index, attribute, component)
        };
        let accepts_children = component.element.is_some() || component.find_prop("children").is_some();
        let is_choice =
            original.name == "input" && !replacement.tag.contains("Input") && !replacement.tag.contains("Text");
        let keeps_structure = component.element.as_ref() == Some(&original.name)
            || !(is_listed(STRUCTURED_ELEMENTS, &original.name) || is_choice);
        let is_accepted = element.attributes.iter().all(is_compatible) && (accepts_children || !element.has_children);
        (is_accepted && keeps_structure && !element.has_spread).then_some(())
    }

    /// `None` if the new component may reject the element's attributes, or cannot be brought into scope.
    pub fn build_fix(
        &self,
        replacement: &TagReplacement,
        new_import: Option<&ReplacementImport>,
        answers: &[ExportAnswer],
    ) -> Option<Fix> {
        self.accepts_element(replacement, &self.build_query(replacement, new_import), answers)?;
        if let Some(correction) = &replacement.correction {
            return Some(correction.clone());
        }
        let (script, root) = (self.script, get_root_identifier(&replacement.tag));
        let fix = edits::replace_tag(&script.elements[replacement.element_index], &replacement.tag);
        if script.local_names.contains(root) {
            return None;
        }
        if !self.needs_import(replacement) {
            return Some(fix);
        }
        let new_import = new_import.filter(|_| script.imports.iter().all(|import| import.local_name != root))?;
        Some(Fix { import_edit: Some(edits::insert_import(self.code, script, &new_import.statement)), ..fix })
    }
}
