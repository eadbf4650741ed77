//! Generates a story file for a new component, following the Storybook's conventions.

mod conventions;
mod instructions;
mod template_stories;

use std::collections::HashSet;

use heck::ToUpperCamelCase;
use serde_json::Value as Json;
use storybook_catalog::read::FileComponent;
use storybook_model::{Framework, Prop, format_import_statement, format_unquoted};
use storybook_syntax::value_kind::ValueKind;

pub use self::conventions::Conventions;
pub use self::instructions::render_instructions;
use crate::render::examples::{format_key, format_literal};

const MAX_OPTION_STORIES: usize = 40;
/// Identifiers that the generated file or JavaScript defines, which stories must not shadow.
const RESERVED_NAMES: [&str; 12] = [
    "Meta", "Story", "StoryObj", "Default", "Object", "Array", "String", "Number", "Boolean", "Date", "Error", "React",
];

/// The component for which a story file is generated.
pub struct ScaffoldTarget<'a> {
    pub name: &'a str,
    pub title: &'a str,
    pub import_path: &'a str,
    pub description: Option<&'a str>,
    pub declaration: &'a FileComponent,
}

pub struct StoryFile {
    pub filename: String,
    pub content: String,
    pub warnings: Vec<String>,
}

fn quote_string(text: &str) -> String {
    Json::from(text).to_string()
}

/// Each value of an enum prop, paired with its source expression.
fn list_enum_options(prop: &Prop) -> Vec<(&Json, String)> {
    let literals = prop
        .r#type
        .iter()
        .filter(|_| ValueKind::from_prop(prop) == ValueKind::Enum)
        .flat_map(|prop_type| &prop_type.literals);
    literals.map(|member| (&member.value, member.to_code())).collect()
}

/// The index of the option that the default story uses: the prop's default, or else 0.
fn get_default_option_index(prop: &Prop) -> usize {
    let default = prop.default.as_deref().map(|code| code.replace('\'', "\""));
    list_enum_options(prop).iter().position(|(_, code)| Some(code) == default.as_ref()).unwrap_or(0)
}

pub fn infer_control(prop: &Prop) -> Option<&'static str> {
    match ValueKind::from_prop(prop) {
        ValueKind::Enum => Some("select"),
        ValueKind::Boolean => Some("boolean"),
        ValueKind::String => Some("text"),
        ValueKind::Number => Some("number"),
        ValueKind::Function | ValueKind::Node | ValueKind::List | ValueKind::Other => None,
    }
}

struct StoryFileWriter<'a> {
    target: &'a ScaffoldTarget<'a>,
    conventions: &'a Conventions,
    props: &'a [Prop],
    /// Args that are emitted in the first story instead of the meta.
    first_story_args: Vec<String>,
    warnings: Vec<String>,
}

impl ScaffoldTarget<'_> {
    pub fn format_import(&self) -> String {
        self.format_import_with(&[])
    }

    fn format_import_with(&self, additional_names: &[&str]) -> String {
        let named_imports: Vec<&str> = (!self.declaration.is_default_export)
            .then_some(self.name)
            .into_iter()
            .chain(additional_names.iter().copied())
            .collect();
        let named_imports = (!named_imports.is_empty()).then(|| format!("{{ {} }}", named_imports.join(", ")));
        let clause: Vec<String> =
            self.declaration.is_default_export.then(|| self.name.to_owned()).into_iter().chain(named_imports).collect();
        format_import_statement(&clause.join(", "), self.import_path)
    }
}

pub fn generate_story_file(target: &ScaffoldTarget<'_>, conventions: &Conventions) -> StoryFile {
    if let Some(component) = &target.declaration.template_component {
        return template_stories::generate_story_file(target, conventions, component);
    }
    let FileComponent { props, first_branch, exports, .. } = target.declaration;
    let mut props = first_branch.as_ref().or(props.as_ref()).cloned().unwrap_or_default();
    // A member of an unexported enum cannot be referenced, so its literal value is cast instead.
    for member in props.iter_mut().filter_map(|prop| prop.r#type.as_mut()).flat_map(|prop_type| &mut prop_type.literals)
    {
        if member
            .expression
            .as_ref()
            .is_some_and(|code| !exports.iter().any(|name| code.split('.').next() == Some(name)))
        {
            member.expression = Some(format!("{} as never", format_literal(&member.value)));
        }
    }
    let props = &props;
    let mut writer = StoryFileWriter { target, conventions, props, first_story_args: Vec::new(), warnings: Vec::new() };
    if target.declaration.props.is_none() {
        writer.warnings.push(format!(
            "The source has no type called {}Props or …Props, so the story has no controls.",
            target.name
        ));
    }
    let unresolved = target.declaration.unresolved.iter();
    writer.warnings.extend(unresolved.map(|base| {
        format!("{base} is not in this source, so its props are omitted. Add args for its required props.")
    }));
    let meta = writer.render_meta();
    let content = [writer.render_imports(&meta), meta, writer.render_stories()].join("\n\n") + "\n";
    let extension = if conventions.framework == Framework::React { "tsx" } else { "ts" };
    StoryFile { filename: format!("{}.stories.{extension}", target.name), content, warnings: writer.warnings }
}

fn format_object_field(name: &str, lines: &[String]) -> Option<String> {
    (!lines.is_empty())
        .then(|| format!("{name}: {{\n{}  }}", lines.iter().map(|line| format!("    {line},\n")).collect::<String>()))
}

/// Returns the first unused name of `Large`, `SizeLarge`, `OptionSizeLarge2` and so on, and adds it to `used_names`.
fn allocate_story_name(prop_name: &str, value: &Json, code: &str, used_names: &mut HashSet<String>) -> String {
    let to_identifier =
        |text: &str| text.to_upper_camel_case().chars().filter(char::is_ascii_alphanumeric).collect::<String>();
    let is_literal = code.starts_with('"') || code.parse::<f64>().is_ok();
    let short_name = match code.rsplit_once('.') {
        Some((_, enum_member)) if !is_literal => to_identifier(enum_member),
        _ => to_identifier(&format_unquoted(value)),
    };
    let qualified_name = format!("{}{short_name}", to_identifier(prop_name));
    let numbered_names = (2..).map(|number| format!("Option{qualified_name}{number}"));
    let mut candidates = [short_name, qualified_name.clone()].into_iter().chain(numbered_names);
    candidates
        .find(|name| name.starts_with(char::is_alphabetic) && used_names.insert(name.to_lowercase()))
        .unwrap_or_default()
}

impl StoryFileWriter<'_> {
    fn render_imports(&mut self, meta: &str) -> String {
        let mut lines = vec![if self.conventions.style.uses_factories {
            self.warnings.push(format!(
                "The preview is imported from {}, which assumes the same directory depth as the other story files.",
                self.conventions.preview_path
            ));
            format_import_statement("preview", &self.conventions.preview_path)
        } else {
            format_import_statement("type { Meta, StoryObj }", &self.conventions.types_package)
        }];
        lines.extend(
            (meta.contains(": fn(),") || self.first_story_args.iter().any(|arg| arg.ends_with(": fn()")))
                .then(|| "import { fn } from \"storybook/test\";".to_owned()),
        );
        let literals = self.props.iter().flat_map(|prop| prop.r#type.iter().flat_map(|prop_type| &prop_type.literals));
        let enums: indexmap::IndexSet<&str> = literals
            .filter_map(|literal_member| {
                literal_member.expression.as_deref().filter(|code| !code.ends_with(" as never"))?.split('.').next()
            })
            .collect();
        lines.push(self.target.format_import_with(&enums.into_iter().collect::<Vec<_>>()));
        lines.join("\n")
    }

    /// The `component` field of the meta: the identifier, or the quoted tag name for a web component.
    fn render_component_field(&mut self) -> String {
        if self.conventions.framework != Framework::WebComponents {
            return self.target.name.to_owned();
        }
        let tag = heck::AsKebabCase(self.target.name).to_string();
        self.warnings
            .push(format!("The tag name is assumed to be {tag}. Verify it, and import the module that defines it."));
        quote_string(&tag)
    }

    fn build_sample_children(&self) -> String {
        let name = self.target.name;
        if self.target.declaration.needs_element_child { format!("<span>{name}</span>") } else { quote_string(name) }
    }

    /// A sample expression for a required prop.
    fn build_sample_value(&mut self, prop: &Prop) -> String {
        let text = prop.r#type.as_ref().map(|prop_type| prop_type.text.as_str()).unwrap_or_default();
        let samples = &self.target.declaration.sample_values;
        // A callback without a result becomes a spy.
        let sample = samples.iter().find(|(name, value)| *name == prop.name && value != "() => {}");
        match ValueKind::from_prop(prop) {
            ValueKind::Function | ValueKind::List | ValueKind::Other if let Some((_, value)) = sample => value.clone(),
            ValueKind::Other if samples.iter().any(|(name, _)| *name == prop.name) => "() => {}".into(),
            ValueKind::Enum => list_enum_options(prop).swap_remove(get_default_option_index(prop)).1,
            ValueKind::Boolean => (prop.name == "open" || prop.name == "isOpen").to_string(),
            ValueKind::Number => "1".into(),
            ValueKind::Node if text.contains("Element") => format!("<span>{}</span>", self.target.name),
            ValueKind::Node if prop.name == "children" => self.build_sample_children(),
            ValueKind::String if prop.name == "children" => quote_string(self.target.name),
            ValueKind::String | ValueKind::Node => quote_string(&heck::AsTitleCase(&prop.name).to_string()),
            ValueKind::Function if self.conventions.version.0 >= 9 => "fn()".into(),
            ValueKind::Function if text.ends_with("void") || text.contains("EventHandler") => "() => {}".into(),
            ValueKind::List => "[]".into(),
            ValueKind::Other if text.split(" | ").any(|member| member == "string") => {
                quote_string(&heck::AsTitleCase(&prop.name).to_string())
            }
            ValueKind::Function => "(() => {}) as never".into(),
            ValueKind::Other => {
                self.warnings
                    .push(format!("{} is required, and its value in args is a placeholder. Replace it.", prop.name));
                "{} as never".into()
            }
        }
    }

    fn render_meta(&mut self) -> String {
        let (mut args, mut arg_types) = (Vec::new(), Vec::new());
        for prop in self.props {
            let (name, kind) = (format_key(&prop.name), ValueKind::from_prop(prop));
            if prop.required == Some(true) || (prop.name == "children" && kind == ValueKind::Node) {
                args.push(format!("{name}: {}", self.build_sample_value(prop)));
            }
            let expressions: Vec<String> = list_enum_options(prop).into_iter().map(|(_, code)| code).collect();
            match (infer_control(prop), kind) {
                (Some(control), ValueKind::Enum) => arg_types
                    .push(format!("{name}: {{ control: \"{control}\", options: [{}] }}", expressions.join(", "))),
                (Some(control), _) => arg_types.push(format!("{name}: {{ control: \"{control}\" }}")),
                (None, ValueKind::Function) => {
                    arg_types.push(format!("{name}: {{ action: {} }}", quote_string(&prop.name)))
                }
                (None, _) => {
                    let text = prop.r#type.as_ref().map(|prop_type| prop_type.text.as_str()).unwrap_or_default();
                    self.warnings.push(format!("No control was inferred for {}, of type {text}.", prop.name));
                }
            }
        }
        if self.target.declaration.renders_children && self.props.iter().all(|prop| prop.name != "children") {
            args.push(format!("children: {}", self.build_sample_children()));
        }
        // For union props, Storybook's types require all args in one story, and allow argTypes only for common props.
        if self.target.declaration.first_branch.is_some() {
            (self.first_story_args, arg_types) = (std::mem::take(&mut args), Vec::new());
        }
        let (conventions, ScaffoldTarget { name, title, description, .. }) = (self.conventions, self.target);
        let decorators: Vec<&str> = conventions.get_decorators().collect();
        if decorators.len() < conventions.style.decorators.len() {
            let reference_path = conventions
                .reference
                .as_ref()
                .and_then(|entry| entry.import_path.as_deref())
                .unwrap_or("another story file");
            self.warnings.push(format!(
                "{reference_path} has a decorator whose source is not in the build. Copy the decorator from that file."
            ));
        }
        let format_array_field =
            |name: &str, items: Vec<String>| (!items.is_empty()).then(|| format!("{name}: [{}]", items.join(", ")));
        let description_parameter =
            description.map(|text| format!("docs: {{ description: {{ component: {} }} }}", quote_string(text)));
        let parameters: Vec<String> = conventions
            .style
            .layout
            .iter()
            .map(|layout| format!("layout: {}", quote_string(layout)))
            .chain(description_parameter)
            .collect();
        let fields = [
            Some(format!("title: {}", quote_string(title))),
            Some(format!("component: {}", self.render_component_field())),
            format_array_field("tags", conventions.tags.iter().map(|tag| quote_string(tag)).collect()),
            format_object_field("parameters", &parameters),
            format_array_field("decorators", decorators.into_iter().map(str::to_owned).collect()),
            format_object_field("args", &args),
            format_object_field("argTypes", &arg_types),
        ];
        let fields: String = fields.into_iter().flatten().map(|field| format!("  {field},\n")).collect();
        match (conventions.style.uses_factories, conventions.framework) {
            (true, _) => format!("const meta = preview.meta({{\n{fields}}});"),
            (false, Framework::Angular | Framework::WebComponents | Framework::Html) => {
                format!(
                    "const meta: Meta<{name}> = {{\n{fields}}};\n\nexport default meta;\ntype Story = StoryObj<{name}>;"
                )
            }
            (false, _) => format!(
                "const meta = {{\n{fields}}} satisfies Meta<typeof {name}>;\n\nexport default meta;\ntype Story = StoryObj<typeof meta>;"
            ),
        }
    }

    fn render_stories(&mut self) -> String {
        let format_story = |name: &str, body: &str| match self.conventions.style.uses_factories {
            true => format!("export const {name} = meta.story({body});"),
            false => format!("export const {name}: Story = {body};"),
        };
        // Story ids ignore case and punctuation, so names must be unique after normalization.
        let enums = self
            .props
            .iter()
            .flat_map(list_enum_options)
            .filter_map(|(_, code)| Some(code.split_once('.')?.0.to_owned()));
        let mut used_names: HashSet<String> = RESERVED_NAMES
            .map(str::to_owned)
            .into_iter()
            .chain([self.target.name.to_owned()])
            .chain(enums)
            .map(|name| name.to_lowercase())
            .collect();
        let default_story_body = if self.first_story_args.is_empty() {
            "{}".into()
        } else {
            format!("{{\n  args: {{ {} }},\n}}", self.first_story_args.join(", "))
        };
        let mut stories =
            vec![format_story(if self.target.name == "Default" { "Basic" } else { "Default" }, &default_story_body)];
        if self.target.declaration.first_branch.is_some() {
            self.warnings.push("The props are a union, so there is one story, for its first branch.".into());
            return stories.remove(0);
        }
        for prop in self.props {
            let default_index = get_default_option_index(prop);
            for (_, (value, code)) in
                list_enum_options(prop).into_iter().enumerate().filter(|(index, _)| *index != default_index)
            {
                let name = allocate_story_name(&prop.name, value, &code, &mut used_names);
                stories
                    .push(format_story(&name, &format!("{{\n  args: {{ {}: {code} }},\n}}", format_key(&prop.name))));
            }
        }
        if stories.len() > MAX_OPTION_STORIES + 1 {
            stories.truncate(MAX_OPTION_STORIES + 1);
            self.warnings.push(format!("Only the first {MAX_OPTION_STORIES} options have a story."));
        }
        stories.join("\n\n")
    }
}
