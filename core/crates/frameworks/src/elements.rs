//! Elements, attributes and imports, in a form that is independent of the template language.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use storybook_model::{Component, Literal};
use storybook_syntax::TemplateDialect;

#[derive(Default, Serialize, Deserialize)]
pub struct ScriptElements {
    pub elements: Vec<Element>,
    pub imports: Vec<Import>,
    pub member_accesses: Vec<MemberAccess>,
    /// Names that are declared in any scope, and so may shadow or conflict with an import.
    pub local_names: HashSet<String>,
    /// For a variable that is initialized from an import, the index of that import.
    pub derived_names: HashMap<String, usize>,
    /// From a tag in Pascal case to the variable that Vue's `components` option registers for it.
    pub registered_components: HashMap<String, String>,
    /// A template has a syntax error or is in another language, so `elements` may be incomplete.
    pub has_unparsed_template: bool,
}

/// The declaration that the root of a tag refers to.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Binding {
    /// An HTML tag, or a name that is neither imported nor declared.
    #[default]
    Unresolved,
    Local,
    /// Holds an index into `ScriptElements::imports`.
    Imported(usize),
    /// The import at this index is used through a computed variable, a wrapper or `createElement`.
    Indirect(usize),
}

/// One imported binding.
#[derive(Default, Serialize, Deserialize)]
pub struct Import {
    pub specifier: String,
    /// Excludes the quotes.
    pub specifier_range: Range<usize>,
    /// Offset of the import statement.
    pub statement_offset: usize,
    /// The exported name, or the local name of a default import. `None` for a namespace import.
    pub name: Option<String>,
    /// Range of the binding in the import clause.
    pub range: Range<usize>,
    pub local_name: String,
    pub is_default: bool,
    /// `local_name` cannot be used as a value.
    pub is_type_only: bool,
    /// The statement imports no other binding.
    pub is_only_binding: bool,
}

/// An expression such as `Size.Small` or `UI.SaveIcon`, which reads a member of an import.
#[derive(Serialize, Deserialize)]
pub struct MemberAccess {
    /// An index into `ScriptElements::imports`.
    pub import_index: usize,
    /// The exported name of the value that has the member. `None` if that value is the module.
    pub owner: Option<String>,
    pub member: String,
    /// Range of `member`.
    pub range: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum AttributeKind {
    Prop,
    Event,
    Slot,
    /// A two-way binding, such as `v-model` or `bind:value`.
    Binding,
}

/// How an attribute passes its value.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum AttributeForm {
    /// `size="sm"`
    Text,
    /// `disabled`
    Flag,
    /// `:size="size"`, `[size]="size"` or `size={size}`
    Expression,
    /// Lit's and Vue's `.size`, which sets a property.
    Property,
    /// Angular's `[attr.size]` or Vue's `:size.attr`, which does not set a prop.
    DomAttribute,
}

/// How an attribute of a template is written.
#[derive(Clone, Serialize, Deserialize)]
pub struct AttributeSyntax {
    pub form: AttributeForm,
    /// Without a prefix or modifiers, and in its written case.
    pub name: String,
    /// `None` if the name cannot be replaced on its own.
    pub name_offset: Option<usize>,
    /// The value is an object or array literal that is not empty.
    pub has_nested_values: bool,
}

/// The values that an expression can have, as far as they are known statically.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct StaticValues {
    pub literals: Vec<Json>,
    /// Each as `Enum.Member`.
    pub members: Vec<String>,
    /// The expression may also have a value that is not in `literals`.
    pub is_dynamic: bool,
}

/// The structure of a written value. Its depth and size are limited, and what exceeds the limits is `Dynamic`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ValueTree {
    /// A string, a number or a boolean.
    Literal { value: Json, range: Range<usize> },
    /// With `has_spread`, the object may have keys that `entries` lacks.
    Object { entries: Vec<ObjectEntry>, has_spread: bool, range: Range<usize> },
    /// With `has_spread`, one `Dynamic` item stands for any number of items.
    Array { items: Vec<ValueTree>, has_spread: bool, range: Range<usize> },
    /// The operands of `?:`, `||`, `??` or `&&` that the expression can evaluate to.
    Alternatives(Vec<ValueTree>),
    /// Any other expression, including `null` and `undefined`. It may have any type.
    Dynamic,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ObjectEntry {
    pub key: String,
    /// Includes the quotes of a quoted key.
    pub key_range: Range<usize>,
    pub value: ValueTree,
}

impl ValueTree {
    /// Iterates over the direct children of this node.
    pub fn list_children(&self) -> impl Iterator<Item = &Self> {
        let (entries, items): (&[ObjectEntry], &[Self]) = match self {
            Self::Object { entries, .. } => (entries, &[]),
            Self::Array { items, .. } | Self::Alternatives(items) => (&[], items),
            Self::Literal { .. } | Self::Dynamic => (&[], &[]),
        };
        entries.iter().map(|entry| &entry.value).chain(items)
    }

    /// Whether every part of the value is known.
    pub fn is_static(&self) -> bool {
        !matches!(self, Self::Dynamic | Self::Object { has_spread: true, .. })
            && self.list_children().all(Self::is_static)
    }
}

/// A part of an object or array literal that the type of its attribute does not allow.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ValueMismatch {
    pub attribute_name: String,
    /// Starts with `attribute_name`. It leads to the invalid value, as `columns[1].align` does, or to the object with
    /// the unknown or missing key, as `columns[1]` does.
    pub path: String,
    /// The range of the invalid value, of the unknown key, or of the object that lacks a key.
    pub range: Range<usize>,
    pub kind: ValueMismatchKind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ValueMismatchKind {
    InvalidValue { value: Json, allowed_literals: Vec<Literal>, type_text: String },
    UnknownKey { key: String, known_keys: Vec<String> },
    MissingKey { key: String },
}

/// The contract of a component, instantiated for one element.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ElementContract {
    /// Has no parts. Only the props that the element passes need have a type, and `props` includes those of them that
    /// are in a style group.
    pub component: Component,
    /// Covers nested values only. The rules compare the attributes themselves with `component`.
    pub mismatches: Vec<ValueMismatch>,
    /// The attributes whose value is an option that an installed type lists. Such a value is not CSS, even in `color="red"`.
    pub option_attributes: Vec<String>,
    pub rendering: crate::Rendering,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Attribute {
    pub name: String,
    pub kind: AttributeKind,
    pub range: Range<usize>,
    pub values: StaticValues,
    /// `None` if nothing of the value is known.
    pub value_tree: Option<ValueTree>,
    /// `None` in JSX.
    pub syntax: Option<AttributeSyntax>,
}

impl Attribute {
    pub fn get_form(&self) -> AttributeForm {
        self.syntax.as_ref().map_or(AttributeForm::Expression, |syntax| syntax.form)
    }
}

/// Where an element is rendered. Each index refers to an earlier item of `ScriptElements::elements`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Parent {
    /// The element is a value, or the root of a template, that other code can render anywhere.
    #[default]
    Unknown,
    /// The element is in the `children` of this element, directly or through a fragment, a condition or a loop.
    Element(usize),
    /// The element is in an attribute, a named slot or a render function of this element.
    Slot(usize),
    /// Nothing is rendered around the element: it is mounted in a document.
    Root,
    /// The element is the result of a component that is named `App` or `…Page`. Only a layout is rendered around it.
    Page,
    /// The element is the result of the file's default export, which is a page if the file is a route.
    DefaultExport,
}

/// A part of an element's content. Fragments, conditions and loops are flattened, so a child may be absent at run time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Child {
    /// Static text that is not blank.
    Text,
    /// Holds an index into `ScriptElements::elements`.
    Element(usize),
    /// An interpolation, a slot, or other content that is not known statically.
    Dynamic,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Element {
    /// As written.
    pub tag: String,
    /// `tag` with an import alias, a namespace or a constant alias resolved to the exported name.
    pub name: String,
    pub binding: Binding,
    /// Range of `tag` in the opening element.
    pub range: Range<usize>,
    /// Offset at which an attribute can be inserted: after the tag and its type arguments.
    pub attributes_offset: usize,
    pub attributes: Vec<Attribute>,
    pub has_spread: bool,
    /// The written names of Angular's structural directives, other than its own.
    pub structural_directives: Vec<String>,
    pub has_children: bool,
    /// A parent component merges its own props into this element, through `asChild` or `render`.
    pub is_slotted: bool,
    /// `None` in JSX.
    pub dialect: Option<TemplateDialect>,
    pub parent: Parent,
    /// If this is empty although `has_children` is set, the content is unknown.
    pub children: Vec<Child>,
    /// Range of `tag` in the closing element. `None` if there is no closing element.
    pub closing_range: Option<Range<usize>>,
}

impl Element {
    pub fn find_attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn has_style_attribute(&self) -> bool {
        crate::STYLE_ATTRIBUTES.iter().any(|name| self.find_attribute(name).is_some())
    }

    pub fn has_type_arguments(&self) -> bool {
        self.attributes_offset > self.range.end
    }

    /// The element has a directive such as `v-model` or `bind:value`, which sets props that are not named.
    pub fn has_two_way_binding(&self) -> bool {
        self.attributes.iter().any(|attribute| attribute.kind == AttributeKind::Binding)
    }

    /// Whether a template's element has an attribute such as `acmeButton`, by which Angular may select a component.
    pub fn has_selector_attribute(&self) -> bool {
        let is_selector = |attribute: &Attribute| {
            attribute.get_form() == AttributeForm::Flag
                && attribute.name.contains(char::is_uppercase)
                && !attribute.name.starts_with("ng")
        };
        self.may_be_angular() && self.attributes.iter().any(is_selector)
    }

    /// Whether the element is in an Angular template, or in an `.html` file, which can be one.
    pub fn may_be_angular(&self) -> bool {
        matches!(self.dialect, Some(TemplateDialect::Angular | TemplateDialect::Html))
    }

    pub fn is_html(&self) -> bool {
        matches!(self.binding, Binding::Unresolved)
            && !self.name.starts_with(char::is_uppercase)
            && !self.name.contains(['-', '.'])
    }
}
