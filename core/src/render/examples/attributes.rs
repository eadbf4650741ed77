//! Formats a story's args as attributes.

use heck::ToKebabCase;
use serde_json::Value as Json;
use storybook_interpreter::is_marker;
use storybook_model::{Framework, Prop, PropKind, Story, StoryGroup};

use super::story_source::StorySource;
use super::template::{is_keyword, measure_string_literal};

const MAX_LINE_BYTES: usize = 80;
pub(super) const MAX_VALUE_BYTES: usize = 2000;

enum ArgValue {
    String(String),
    True,
    Code(String),
}

struct Attribute {
    name: String,
    value: ArgValue,
    kind: Option<PropKind>,
    /// A placeholder handler for an optional prop, which is omitted from examples.
    is_optional_stub: bool,
}

pub struct Attributes {
    framework: Framework,
    items: Vec<Attribute>,
    required_names: Vec<String>,
    has_unknown_args: bool,
}

pub fn format_key(name: &str) -> String {
    let is_identifier = name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_identifier { name.to_owned() } else { Json::from(name).to_string() }
}

/// Formats `value` as a JavaScript literal, with a placeholder for each unknown value.
pub fn format_literal(value: &Json) -> String {
    match value {
        Json::Array(items) => format!("[{}]", items.iter().map(format_literal).collect::<Vec<_>>().join(", ")),
        Json::Object(fields) if !is_marker(value) || fields.len() > 1 => {
            let field = |(name, value): (&String, &Json)| format!("{}: {}", format_key(name), format_literal(value));
            let fields: Vec<String> = fields.iter().filter(|(key, _)| *key != "$").map(field).collect();
            if fields.is_empty() { "{}".into() } else { format!("{{ {} }}", fields.join(", ")) }
        }
        Json::Object(_) => match value["$"].as_str() {
            Some("function") => "() => { /* … */ }".into(),
            Some("element") => "<>…</>".into(),
            Some("undefined") => "undefined".into(),
            _ => "undefined /* … */".into(),
        },
        _ => value.to_string(),
    }
}

fn to_variable_name(arg_name: &str) -> String {
    let name = heck::AsLowerCamelCase(arg_name).to_string();
    if is_keyword(&name) { name + "Value" } else { name }
}

fn resolve_arg_value(
    name: &str,
    value: &Json,
    prop: Option<&Prop>,
    source: Option<&StorySource>,
    has_scope: bool,
) -> ArgValue {
    let literals = prop.and_then(|prop| prop.r#type.as_ref()).into_iter().flat_map(|prop_type| &prop_type.literals);
    let literal_expression =
        literals.filter(|literal| literal.value == *value).find_map(|literal| literal.expression.clone());
    let is_json = !value.to_string().contains("\"$\":");
    let authored_code = source.and_then(|source| source.get_arg_source(name)).filter(|code| {
        (!is_json
            || (has_scope && (value.is_array() || value.is_object()))
            || (code.contains('.') && storybook_model::is_component_name(code)))
            && !code.starts_with("fn(")
            && !code.starts_with("action(")
    });
    match (literal_expression.or(authored_code), value) {
        (Some(code), _) if code.len() <= MAX_VALUE_BYTES => ArgValue::Code(code),
        // Use a variable name for a `mapping` label, which is not the real value, and for an unknown or oversized value.
        _ if prop.is_some_and(|prop| prop.has_mapping)
            || value["$"] == "unknown"
            || value.to_string().len() > MAX_VALUE_BYTES =>
        {
            ArgValue::Code(to_variable_name(name))
        }
        (_, Json::String(text)) => ArgValue::String(text.clone()),
        (_, Json::Bool(true)) => ArgValue::True,
        _ => ArgValue::Code(format_literal(value)),
    }
}

fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;")
}

/// Escapes `text` for the content of an element, where braces and `@` start template syntax.
fn escape_content(text: &str) -> String {
    let escape = |character: char| match character {
        '{' | '}' | '@' | '`' | '\\' => format!("&#{};", u32::from(character)),
        _ => character.to_string(),
    };
    escape_html(text).chars().map(escape).collect()
}

/// Rewrites the expression `code` for a double-quoted attribute.
pub fn quote_expression(code: &str) -> String {
    let (mut quoted, mut rest) = (String::new(), code);
    while let Some(start) = rest.find(['"', '\'']) {
        let (literal, after) = rest[start..].split_at(measure_string_literal(&rest[start..]));
        quoted += &rest[..start];
        quoted += &match literal.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
            Some(text) => format!("'{}'", text.replace('&', "&amp;").replace('\'', "\\'").replace("\\\"", "&quot;")),
            None => literal.replace('"', "&quot;"),
        };
        rest = after;
    }
    quoted + rest
}

impl ArgValue {
    fn to_expression(&self) -> String {
        match self {
            Self::String(text) => Json::from(text.as_str()).to_string(),
            Self::True => "true".into(),
            Self::Code(code) => code.clone(),
        }
    }
}

impl Attributes {
    pub fn new(group: &StoryGroup, story: &Story, source: Option<&StorySource>) -> Self {
        let is_name = |name: &str| {
            name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
        };
        let attribute = |(name, value): (&String, &Json)| {
            let prop = group.component.find_prop(name);
            let arg_value = match resolve_arg_value(name, value, prop, source, story.scope.is_some()) {
                // Angular's expressions have no function bodies, constructor calls or comments.
                ArgValue::Code(code)
                    if group.framework == Framework::Angular
                        && ["=>", "/*", "new ", " as "].iter().any(|syntax| code.contains(syntax)) =>
                {
                    ArgValue::Code(to_variable_name(name))
                }
                arg_value => arg_value,
            };
            let is_stub = is_marker(value) && (name.starts_with("on") || value["$"] == "function");
            let is_authored = source
                .and_then(|source| source.get_arg_source(name))
                .is_some_and(|code| code == arg_value.to_expression());
            // An arg such as `[removable]` cannot be an attribute, but a render function may read it.
            let kind = if is_name(name) { prop.and_then(|prop| prop.kind) } else { Some(PropKind::Control) };
            let is_optional_stub = is_stub && !is_authored && !prop.is_some_and(Prop::is_required);
            Attribute { name: name.clone(), value: arg_value, kind, is_optional_stub }
        };
        let passed_args = story.args.iter().filter(|(name, _)| *name != "$" && !story.excluded_args.contains(name));
        let required_props = group.component.props.iter().filter(|prop| prop.is_required());
        Self {
            framework: group.framework,
            items: passed_args.map(attribute).collect(),
            required_names: required_props.map(|prop| prop.name.clone()).collect(),
            has_unknown_args: story.args.contains_key("$"),
        }
    }

    /// Whether an example must keep its reference to `name`, which is not among the known args.
    pub fn may_need_value(&self, name: &str) -> bool {
        self.has_unknown_args || self.required_names.iter().any(|required_name| required_name == name)
    }

    /// An arg's value as the content of an element, if it is a string or a number.
    pub fn get_text(&self, name: &str) -> Option<String> {
        match &self.items.iter().find(|attribute| attribute.name == name)?.value {
            ArgValue::String(text) => Some(escape_content(text)),
            ArgValue::Code(code) => code.parse::<f64>().is_ok().then(|| code.clone()),
            ArgValue::True => None,
        }
    }

    /// Whether any attribute contains a placeholder for unknown code.
    pub fn has_placeholders(&self) -> bool {
        self.format_attributes(&[]).iter().any(|attribute| attribute.contains("/* … */"))
    }

    /// An arg's value as an expression.
    pub fn get_expression(&self, name: &str) -> Option<String> {
        self.items.iter().find(|attribute| attribute.name == name).map(|attribute| attribute.value.to_expression())
    }

    /// Formats all args as one object literal.
    pub fn format_object(&self) -> String {
        let fields = self
            .items
            .iter()
            .map(|attribute| format!("{}: {}", format_key(&attribute.name), attribute.value.to_expression()));
        format!("{{ {} }}", fields.collect::<Vec<_>>().join(", "))
    }

    fn is_content(&self, attribute: &Attribute) -> bool {
        attribute.name == "children" || (attribute.name == "default" && self.framework != Framework::React)
    }

    fn format_attribute(&self, Attribute { name, value, kind, .. }: &Attribute) -> String {
        let uses_braces = matches!(self.framework, Framework::React | Framework::Svelte);
        let quoted = || quote_expression(&value.to_expression());
        match (self.framework, value) {
            (_, ArgValue::String(text)) if uses_braces && !text.contains(['"', '\n', '&', '{', '\\']) => {
                format!("{name}=\"{text}\"")
            }
            (_, ArgValue::True) if uses_braces => name.clone(),
            _ if uses_braces => format!("{name}={{{}}}", value.to_expression()),
            (Framework::Vue, _) if *kind == Some(PropKind::Event) => format!("@{name}=\"{}\"", quoted()),
            (Framework::Vue, ArgValue::String(text)) => format!("{}=\"{}\"", name.to_kebab_case(), escape_html(text)),
            (Framework::Vue, _) => format!(":{}=\"{}\"", name.to_kebab_case(), quoted()),
            (Framework::Angular, _) if *kind == Some(PropKind::Event) => format!("({name})=\"{name}($event)\""),
            (Framework::Angular, ArgValue::True | ArgValue::Code(_)) => format!("[{name}]=\"{}\"", quoted()),
            (Framework::Angular, ArgValue::String(text)) if text.contains("{{") => format!("[{name}]=\"{}\"", quoted()),
            (Framework::Angular, ArgValue::String(text)) => format!("{name}=\"{}\"", escape_html(text)),
            // The attribute for a camelCase property may have another name, so only lowercase names become attributes.
            (_, ArgValue::String(text)) if !name.contains(char::is_uppercase) && !text.contains(['`', '$', '\\']) => {
                format!("{name}=\"{}\"", escape_html(text))
            }
            (_, ArgValue::True) if !name.contains(char::is_uppercase) => name.clone(),
            _ => format!(".{name}=${{{}}}", value.to_expression()),
        }
    }

    /// Formats an attribute for each arg that is not in `excluded`.
    pub fn format_attributes(&self, excluded: &[String]) -> Vec<String> {
        let is_emitted = |attribute: &&Attribute| {
            matches!(attribute.kind, None | Some(PropKind::Event))
                && !attribute.is_optional_stub
                && !excluded.contains(&attribute.name)
        };
        self.items.iter().filter(is_emitted).map(|attribute| self.format_attribute(attribute)).collect()
    }

    pub fn format_element(&self, selector: &str) -> String {
        // An Angular selector may be an attribute on an element: `button[acme-button]`.
        let selector = selector.split(',').next().unwrap_or(selector).trim();
        let (tag, selector_attribute) =
            selector.split_once('[').map_or((selector, None), |(tag, rest)| (tag, rest.split(']').next()));
        let tag = if tag.is_empty() { "div" } else { tag };
        let content =
            self.items.iter().find(|attribute| self.is_content(attribute) && attribute.kind != Some(PropKind::Control));
        let excluded: Vec<String> = content.map(|content| content.name.clone()).into_iter().collect();
        let attributes: Vec<String> =
            selector_attribute.map(str::to_owned).into_iter().chain(self.format_attributes(&excluded)).collect();
        let is_long =
            attributes.iter().map(|attribute| attribute.len() + 1).sum::<usize>() + tag.len() > MAX_LINE_BYTES;
        let opening = match attributes.join(if is_long { "\n" } else { " " }) {
            empty if empty.is_empty() => format!("<{tag}"),
            lines if is_long => format!("<{tag}\n{}\n", super::indent(&lines, 2)),
            line => format!("<{tag} {line}"),
        };
        match content.map(|content| self.format_content(&content.value)) {
            Some(content) if is_long || content.contains('\n') => {
                format!("{opening}>\n{}\n</{tag}>", super::indent(&content, 2))
            }
            Some(content) => format!("{opening}>{content}</{tag}>"),
            None if selector.contains(['-', '[']) || self.framework == Framework::Angular => {
                format!("{opening}></{tag}>")
            }
            None => format!("{opening}{}/>", if is_long { "" } else { " " }),
        }
    }

    /// The element's content, if there is a `children` arg.
    pub fn format_children(&self) -> Option<String> {
        self.items
            .iter()
            .find(|attribute| attribute.name == "children" && attribute.kind.is_none())
            .map(|children| self.format_content(&children.value))
    }

    fn format_content(&self, value: &ArgValue) -> String {
        match (self.framework, value) {
            (Framework::Angular, ArgValue::String(text)) => escape_content(text),
            (_, ArgValue::String(text)) if !text.contains(['<', '>', '{', '}', '&']) => text.clone(),
            (Framework::React, ArgValue::Code(code)) if code.starts_with('<') => code.clone(),
            (Framework::React | Framework::Svelte, _) => format!("{{{}}}", value.to_expression()),
            (_, ArgValue::String(text)) => escape_content(text),
            (Framework::WebComponents, _) => format!("${{{}}}", value.to_expression()),
            _ => format!("{{{{ {} }}}}", value.to_expression()),
        }
    }

    /// Replaces the arg spreads and arg references in the JSX `snippet` with their values.
    pub fn expand_snippet(&self, snippet: &str) -> String {
        let attributes: String = self.format_attributes(&[]).iter().map(|attribute| format!(" {attribute}")).collect();
        let mut code = snippet.replace(" {...args}", &attributes);
        for Attribute { name, value, .. } in &self.items {
            code = code.replace(&format!("{{args.{name}}}"), &format!("{{{}}}", value.to_expression()));
        }
        super::dedent(&code)
    }
}
