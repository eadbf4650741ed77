//! Answers a check's questions about one export, and evaluates nothing else.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use storybook_typescript::{Declaration, Symbol, TypeEvaluator};

use crate::{Element, ElementContract, Framework, Import};

/// An export of the design system, or a part of one, as code refers to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ExportPath {
    /// `None` to look the export up by name in every module.
    pub specifier: Option<String>,
    /// The root of `tag` is only a local name for the default export of `specifier`.
    pub is_default: bool,
    /// The exported name, followed by the path of the part: `Tabs.List`.
    pub tag: String,
    /// Selects one of the declarations that are exported under one name.
    pub identity: Option<String>,
}

impl ExportPath {
    /// `tag` starts with the name that `import` binds, or with a member of the namespace that it binds.
    pub fn from_import(import: &Import, tag: &str) -> Self {
        Self { specifier: Some(import.specifier.clone()), is_default: import.is_default, ..Self::from_tag(tag) }
    }

    pub fn from_tag(tag: impl Into<String>) -> Self {
        Self { tag: tag.into(), ..Self::default() }
    }
}

#[derive(Clone)]
pub struct ExportQuery {
    pub path: ExportPath,
    /// The element to instantiate the contract for. `None` asks for `ExportAnswer::Declaration`.
    pub element: Option<Element>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum ExportAnswer {
    Contract(Arc<ElementContract>),
    /// The export has exactly the members `member_names`, and the part is not one of them.
    MissingPart {
        member_names: Vec<String>,
    },
    Declaration {
        identity: Option<String>,
        enum_members: Option<Vec<String>>,
    },
}

impl ExportAnswer {
    /// Whether the answer holds for every query with the same `QueryKey`. A mismatch has a position in one file.
    pub fn is_reusable(&self) -> bool {
        !matches!(self, Self::Contract(contract) if !contract.mismatches.is_empty())
    }
}

impl ExportQuery {
    /// `symbol` is the export that the root of `path.tag` resolves to. `None` if the query asks for the contract of
    /// something that is not known to be a component.
    pub fn evaluate<'a>(
        &self,
        framework: &dyn Framework,
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
    ) -> Option<ExportAnswer> {
        symbol.file()?;
        let Some(element) = &self.element else {
            let identity = evaluator.resolve_alias(symbol.clone()).get_identity();
            return Some(ExportAnswer::Declaration { identity, enum_members: list_enum_members(symbol) });
        };
        let part_path: Vec<&str> = self.path.tag.split('.').skip(1).collect();
        if let Some(mut contract) = framework.extract_element_contract(evaluator, symbol, &part_path, element) {
            remove_unused_group_names(&mut contract, element);
            contract.component.identity = evaluator.resolve_alias(symbol.clone()).get_identity();
            return Some(ExportAnswer::Contract(Arc::new(contract)));
        }
        let part_name = *part_path.first()?;
        let member_names = framework.list_member_names(evaluator, symbol)?;
        member_names.iter().all(|name| name != part_name).then_some(ExportAnswer::MissingPart { member_names })
    }
}

/// A group can have a thousand names, and those that `element` does not pass serve only to correct an unknown prop.
fn remove_unused_group_names(contract: &mut ElementContract, element: &Element) {
    let component = &mut contract.component;
    let is_known = |name: &str| {
        name == "key"
            || name.contains('-')
            || component.find_prop(name).is_some()
            || component.has_undescribed_prop(name)
    };
    if element.attributes.iter().all(|attribute| is_known(&attribute.name)) {
        for group in &mut component.prop_groups {
            group.prop_names.retain(|name| element.find_attribute(name).is_some() || name == "asChild");
            group.prop_names.shrink_to_fit();
        }
    }
}

/// `None` unless every declaration of `symbol` is an enum. A merged namespace can add other members.
pub fn list_enum_members(symbol: &Symbol<'_>) -> Option<Vec<String>> {
    let mut names = Vec::new();
    for declaration in symbol.find_declarations() {
        let Declaration::Enum(enum_declaration) = declaration else { return None };
        names.extend(enum_declaration.members.iter().map(|member| match &member.id {
            swc_ecma_ast::TsEnumMemberId::Ident(name) => name.sym.to_string(),
            swc_ecma_ast::TsEnumMemberId::Str(text) => text.value.to_string_lossy().into_owned(),
        }));
    }
    (!names.is_empty()).then_some(names)
}
