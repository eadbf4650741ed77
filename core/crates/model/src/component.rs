//! A component and its props.

use std::ops::Not;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use serde_with::skip_serializing_none;

/// The origin of a value, in descending order of priority.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    Source,
    Manifest,
    Docgen,
    ArgTypes,
    #[default]
    Args,
}

impl Origin {
    /// Whether the value was derived from the component's code rather than from its stories.
    pub fn is_from_code(self) -> bool {
        self <= Self::Docgen
    }
}

/// Whether the list of props is complete. When merging, the earlier variant takes precedence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PropCompleteness {
    /// The component accepts no other props.
    Closed,
    /// A base type is unresolved, so any other prop may be valid.
    Open,
    /// The list comes from docgen, which omits inherited props.
    Documented,
    #[default]
    Unknown,
}

#[skip_serializing_none]
#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")], bool => #[serde(skip_serializing_if = "Not::not")])]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Component {
    /// The tag name used in code.
    pub export_name: Option<String>,
    /// `None` if the reader does not know it, as in a component list.
    pub framework: Option<super::Framework>,
    /// The tag of a custom element or the selector of an Angular directive, if `export_name` is the name of its class.
    pub selector: Option<String>,
    /// The name of its class, if `export_name` is a tag or a selector.
    pub class_name: Option<String>,
    /// Other tags of the same component, such as `TabsList` for `Tabs.List`.
    pub aliases: Vec<ComponentAlias>,
    pub description: Option<String>,
    pub deprecated: Option<String>,
    /// A complete import statement.
    pub import: Option<String>,
    pub props: Vec<Prop>,
    /// Props that the component accepts in addition to `props`, by the type that declares them.
    pub prop_groups: Vec<PropGroup>,
    /// The number of inherited DOM attributes, which are omitted from `props`.
    #[serde(rename = "domAttributes")]
    pub dom_attribute_count: usize,
    /// The HTML tag whose attributes the component also accepts. An empty string means any element.
    pub element: Option<String>,
    /// If the props type is a union, the props that distinguish each member.
    pub branches: Vec<UnionBranch>,
    /// Declarations of the types that `props` and `hooks` refer to.
    pub types: Vec<String>,
    pub hooks: Vec<Hook>,
    /// Whether the export only contains `parts` and cannot be rendered itself.
    pub is_namespace: bool,
    /// Names of accepted props that have no type or documentation.
    #[serde(rename = "undocumented")]
    pub undocumented_props: Vec<String>,
    /// Base types that could not be resolved. Their props are missing from `props`.
    #[serde(rename = "unresolved")]
    pub unresolved_types: Vec<String>,
    #[serde(rename = "contract")]
    pub prop_completeness: PropCompleteness,
    pub parts: Vec<Component>,
    /// Uniquely identifies the component within its source. Used as the dependency graph key.
    pub identity: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ComponentAlias {
    pub tag: String,
    /// A complete import statement.
    pub import: Option<String>,
}

/// A hook that belongs to a component, such as `useToast` or `Form.useForm`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hook {
    pub name: String,
    /// The text that follows `name` in a declaration: `(options?: Options): Toaster`.
    pub signature: String,
    pub description: Option<String>,
    /// A complete import statement. `None` for a static member of the component.
    pub import: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PropGroupKind {
    Style,
    /// Inherited DOM attributes. The groups of this kind list every attribute that the component inherits.
    Dom,
}

/// Props that one type declares, which responses summarize.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PropGroup {
    /// The name of the declaring type, such as `SystemProperties`.
    pub name: String,
    pub kind: PropGroupKind,
    pub prop_names: Vec<String>,
}

/// One member of a union props type.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct UnionBranch {
    pub props: Vec<Prop>,
    /// Props of other union members that this member types as `never`.
    pub forbidden: Vec<String>,
    pub is_open: bool,
}

/// The names that a module exports.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Exports {
    pub names: std::collections::BTreeSet<String>,
    /// The member names of each compound component: `List` for `Tabs.List`.
    pub members: std::collections::BTreeMap<String, Vec<String>>,
    /// The member names of each enum.
    #[serde(skip_serializing_if = "std::collections::BTreeMap::is_empty")]
    pub enums: std::collections::BTreeMap<String, Vec<String>>,
    /// The tag of the component that is the default export.
    pub default_tag: Option<String>,
    /// Whether the module may have exports that are not in `names`.
    pub is_open: bool,
}

impl Component {
    pub fn find_prop(&self, name: &str) -> Option<&Prop> {
        self.props.iter().find(|prop| prop.name == name)
    }

    /// The name of the class of an Angular directive or a custom element.
    pub fn get_class_name(&self) -> Option<&str> {
        self.class_name.as_deref().or(self.export_name.as_deref().filter(|name| is_component_name(name)))
    }

    /// The items of the selector, and the attribute in each: `button[acmeButton]` and `acmeButton`.
    pub fn list_selector_names(&self) -> impl Iterator<Item = &str> {
        let selector = self.selector.as_ref().or(self.export_name.as_ref().filter(|name| !is_component_name(name)));
        let items = selector.into_iter().flat_map(|selector| selector.split(',')).map(str::trim);
        items.flat_map(|item| std::iter::once(item).chain(item.split(['[', ']']).nth(1)))
    }

    /// Whether `tag` is `export_name` or an alias.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.export_name.as_deref() == Some(tag) || self.aliases.iter().any(|alias| alias.tag == tag)
    }

    /// Returns a copy without parts that has the tag and the import of `alias`.
    pub fn to_alias(&self, alias: &ComponentAlias) -> Self {
        let (export_name, import) = (Some(alias.tag.clone()), alias.import.clone());
        Self { export_name, import, aliases: Vec::new(), parts: Vec::new(), ..self.clone() }
    }

    /// Iterates over the names of the accepted props that `props` does not describe.
    pub fn list_undescribed_names(&self) -> impl Iterator<Item = &str> {
        let grouped_names = self.prop_groups.iter().flat_map(|group| &group.prop_names);
        self.undocumented_props.iter().chain(grouped_names).map(String::as_str)
    }

    pub fn has_undescribed_prop(&self, name: &str) -> bool {
        self.list_undescribed_names().any(|undescribed_name| undescribed_name == name)
    }

    /// Whether `prop_groups` lists every inherited DOM attribute.
    pub fn has_dom_group(&self) -> bool {
        self.prop_groups.iter().any(|group| group.kind == PropGroupKind::Dom)
    }

    /// Iterates over the props to include in responses. A required prop is included even if `hidden`.
    pub fn visible_props(&self) -> impl Iterator<Item = &Prop> {
        self.props.iter().filter(|prop| !prop.hidden || prop.is_required())
    }

    pub fn has_typed_props(&self) -> bool {
        self.prop_completeness == PropCompleteness::Closed
            || self
                .props
                .iter()
                .any(|prop| prop.r#type.as_ref().is_some_and(|prop_type| prop_type.origin.is_from_code()))
    }
}

/// Whether `name` can be a component's JSX tag, such as `Tabs.Trigger`.
pub fn is_component_name(name: &str) -> bool {
    let is_identifier = |part: &str| {
        part.starts_with(char::is_alphabetic) && part.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'))
    };
    name.starts_with(char::is_uppercase) && name.split('.').all(is_identifier)
}

/// The kind of a member that is not a regular prop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PropKind {
    Slot,
    Event,
    /// A story-only control, never passed to the component.
    Control,
    CssProperty,
    CssPart,
}

#[skip_serializing_none]
#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")], bool => #[serde(skip_serializing_if = "Not::not")])]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Prop {
    pub name: String,
    /// The highest-priority origin that declares the prop.
    pub origin: Origin,
    pub kind: Option<PropKind>,
    pub r#type: Option<PropType>,
    pub required: Option<bool>,
    /// Whether the prop supports two-way binding. `None` if that is not known, or if any prop does.
    #[serde(rename = "bindable")]
    pub is_bindable: Option<bool>,
    pub default: Option<String>,
    pub description: Option<String>,
    /// The deprecation message, which may be empty.
    pub deprecated: Option<String>,
    pub control: Option<String>,
    /// The control's hand-written options, which may be out of date with the type.
    pub options: Vec<Json>,
    /// Whether `options` are keys of an `argTypes` `mapping` rather than prop values.
    #[serde(rename = "mapped")]
    pub has_mapping: bool,
    pub hidden: bool,
    /// Whether Storybook has an argType for the prop at runtime, so that a URL can set it.
    #[serde(rename = "isDeclaredLive")]
    pub has_runtime_arg_type: bool,
    #[serde(rename = "overruled")]
    pub conflicts: Vec<MergeConflict>,
}

/// A value that was discarded in favor of one from a higher-priority origin.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MergeConflict {
    pub origin: Origin,
    #[serde(rename = "fact")]
    pub field: String,
    pub value: String,
}

#[skip_serializing_none]
#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")], bool => #[serde(skip_serializing_if = "Not::not")])]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PropType {
    pub text: String,
    pub origin: Origin,
    pub literals: Vec<Literal>,
    /// Whether the type allows only `literals`, `null` and `undefined`.
    pub closed: bool,
    /// Whether `literals` lists every allowed primitive value. Objects, arrays and functions may also be allowed.
    pub exhaustive: bool,
    /// The primitive types of which the type allows values other than `literals`: `[Number]` for `"sm" | number`, and
    /// `[]` for a function type. A template literal type counts as `String`. `None` if that is not known.
    pub primitives: Option<Vec<Primitive>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Primitive {
    String,
    Number,
    Boolean,
}

impl Primitive {
    /// `None` for `null`, an array or an object.
    pub fn from_value(value: &Json) -> Option<Self> {
        match value {
            Json::String(_) => Some(Self::String),
            Json::Number(_) => Some(Self::Number),
            Json::Bool(_) => Some(Self::Boolean),
            _ => None,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Number => "number",
            Self::Boolean => "boolean",
        }
    }
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Literal {
    pub value: Json,
    /// The source expression, if it differs from `value`: `Size.Small`.
    #[serde(rename = "write")]
    pub expression: Option<String>,
}

impl Literal {
    pub fn to_code(&self) -> String {
        self.expression.clone().unwrap_or_else(|| self.value.to_string())
    }
}

impl PropType {
    pub fn is_boolean(&self) -> bool {
        self.closed && self.has_only_booleans()
    }

    fn has_only_booleans(&self) -> bool {
        self.literals.iter().all(|literal| literal.value.is_boolean())
    }
}

impl Prop {
    pub fn new(name: impl Into<String>, origin: Origin) -> Self {
        Self {
            name: name.into(),
            origin,
            has_runtime_arg_type: matches!(origin, Origin::Docgen | Origin::ArgTypes),
            ..Self::default()
        }
    }

    /// A type decides alone, as it does for the compiler. Docgen also marks a prop that has a default value as required.
    pub fn is_required(&self) -> bool {
        self.required == Some(true) && (self.origin == Origin::Source || self.default.is_none())
    }

    /// Returns the type if it is derived from code and `closed`.
    pub fn get_closed_type(&self) -> Option<&PropType> {
        self.r#type.as_ref().filter(|prop_type| prop_type.closed && prop_type.origin.is_from_code())
    }

    /// Returns the values to suggest: the literals of a closed type, else the control's options, else the literals of
    /// an open type.
    pub fn get_suggested_values(&self) -> Vec<&Json> {
        let literal_values = self
            .r#type
            .iter()
            .filter(|prop_type| !prop_type.has_only_booleans())
            .flat_map(|prop_type| &prop_type.literals);
        let literal_values: Vec<_> = literal_values.map(|literal| &literal.value).collect();
        if (self.get_closed_type().is_some() && !literal_values.is_empty())
            || self.options.is_empty()
            || self.has_mapping
        {
            literal_values
        } else {
            self.options.iter().collect()
        }
    }

    /// Returns the explicit control type, or else the one that Storybook would infer.
    pub fn resolve_control(&self) -> Option<String> {
        let inferred = match self.r#type.as_ref().map(|prop_type| prop_type.text.trim_end_matches(" | undefined")) {
            _ if !self.get_suggested_values().is_empty() => Some("select"),
            Some("string") => Some("text"),
            Some(primitive @ ("boolean" | "number")) => Some(primitive),
            _ => None,
        };
        self.control.clone().or(inferred.map(str::to_owned))
    }

    /// Returns the control options that the prop's type does not allow.
    pub fn find_stale_options(&self) -> Vec<&Json> {
        let Some(prop_type) = self.get_closed_type().filter(|_| !self.has_mapping) else { return Vec::new() };
        self.options
            .iter()
            .filter(|option| prop_type.literals.iter().all(|literal| literal.value != **option))
            .collect()
    }
}
