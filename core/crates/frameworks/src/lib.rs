//! Framework-specific logic, behind the [`Framework`] trait.

mod angular;
mod compound;
mod contract;
mod custom_elements;
mod detection;
mod dispatch;
mod elements;
mod export_queries;
mod nested_values;
mod prop_type;
mod query_key;
mod react;
mod rendering;
mod svelte;
mod syntax_nodes;
mod template;
mod vue;

use storybook_model::Component;
use storybook_syntax::Snippet;
use storybook_typescript::{ImportResolver, Symbol, TypeEvaluator};

pub use self::angular::{DirectiveScope, ScopeQuery};
pub use self::custom_elements::{DefinedElement, extract_defined_elements, may_define_elements};
pub use self::detection::{DeclarationDetector, DeclaredFramework, Manifest, TemplateFramework};
pub use self::dispatch::AnyFramework;
pub use self::elements::{
    Attribute, AttributeForm, AttributeKind, AttributeSyntax, Binding, Child, Element, ElementContract, Import,
    MemberAccess, ObjectEntry, Parent, ScriptElements, StaticValues, ValueMismatch, ValueMismatchKind, ValueTree,
};
pub use self::export_queries::{ExportAnswer, ExportPath, ExportQuery, list_enum_members};
pub use self::query_key::QueryKey;
pub use self::react::React;
pub use self::rendering::{NameSource, Rendering, STYLE_ATTRIBUTES, VARIANT_PROPS, VariantClasses};
pub use self::template::{
    Selector, add_inline_templates, add_template_elements, detect_dialect, format_template_attribute, is_built_in_tag,
    is_html_tag, to_camel_case, to_kebab_case, to_pascal_case,
};

/// The operations that differ between UI frameworks.
///
/// Each `evaluator` argument must come from [`Framework::create_evaluator`] of the same framework.
pub trait Framework: Send + Sync {
    /// Creates a type evaluator that has the framework's library types built in.
    fn create_evaluator<'a>(&self, files: &'a dyn ImportResolver) -> TypeEvaluator<'a>;

    /// Whether `symbol`, exported as `name`, is a component or a namespace of components. Does not extract props.
    fn is_component<'a>(&self, evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>, name: &str) -> bool;

    /// Extracts the contract of the component `symbol` and of its parts. `name` is its tag.
    fn extract_component<'a>(&self, evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>, name: &str) -> Component;

    /// Extracts the contract of the member of `symbol` at `part_path`, or of `symbol` itself if the path is empty,
    /// without any other part. `name` is its tag. `None` if the member does not exist or cannot be rendered.
    fn extract_part<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
        part_path: &[&str],
        name: &str,
    ) -> Option<Component>;

    /// Like `extract_part`, but instantiates the contract for the attributes of `element`, and checks their nested values.
    fn extract_element_contract<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
        part_path: &[&str],
        element: &Element,
    ) -> Option<ElementContract>;

    /// Extracts a contract from the type `props_type`, with the default values of the component `symbol`.
    fn extract_component_with_props<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
        props_type: &Symbol<'a>,
    ) -> Component;

    /// Lists the member names of a compound component. `None` if `symbol` has no parts or can have unlisted members.
    fn list_member_names<'a>(&self, evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) -> Option<Vec<String>>;

    /// Extracts the elements that `snippet` renders, each bound to its import.
    fn extract_elements(&self, snippet: &Snippet) -> ScriptElements;

    /// Formats the attribute `name` with the JavaScript `expression` as its value, in the framework's template syntax.
    fn format_attribute(&self, kind: AttributeKind, name: &str, expression: &str) -> String;
}
