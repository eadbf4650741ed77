//! Generates the story file of a Vue, Svelte, Angular, Lit or Stencil component.

use std::collections::HashSet;

use storybook_frameworks::{to_kebab_case, to_pascal_case};
use storybook_model::{Component, Framework, Prop, PropKind, format_import_statement};
use storybook_syntax::value_kind::ValueKind;

use super::{
    Conventions, MAX_OPTION_STORIES, RESERVED_NAMES, ScaffoldTarget, StoryFile, allocate_story_name,
    format_object_field, get_default_option_index, infer_control, list_enum_options, quote_string,
};
use crate::render::examples::{format_key, format_literal};

struct TemplateStoryWriter<'a> {
    target: &'a ScaffoldTarget<'a>,
    conventions: &'a Conventions,
    component: &'a Component,
    framework: Framework,
    warnings: Vec<String>,
}

fn is_snippet(prop: &Prop) -> bool {
    prop.r#type.as_ref().is_some_and(|prop_type| prop_type.text.starts_with("Snippet"))
}

/// The code of each value of an enum prop. A member of an enum is written as its value, which needs no import.
fn list_option_codes(prop: &Prop) -> Vec<String> {
    let format_option = |(value, code): (_, String)| match format_literal(value) {
        literal if literal == code => literal,
        literal => format!("{literal} as never"),
    };
    list_enum_options(prop).into_iter().map(format_option).collect()
}

/// The stem of the file that declares the component `name`, by the style guide of `framework`.
pub fn get_file_stem(framework: Framework, name: &str) -> String {
    match (framework, name.strip_suffix("Component")) {
        (Framework::Angular, Some(base_name)) => format!("{}.component", to_kebab_case(base_name)),
        (Framework::Angular | Framework::WebComponents, _) => to_kebab_case(name),
        _ => name.to_owned(),
    }
}

impl TemplateStoryWriter<'_> {
    fn uses_svelte_csf(&self) -> bool {
        self.framework == Framework::Svelte && self.conventions.uses_svelte_csf()
    }

    fn uses_factories(&self) -> bool {
        self.conventions.style.uses_factories && !self.uses_svelte_csf()
    }

    fn list_members(&self, kind: Option<PropKind>) -> impl Iterator<Item = &Prop> {
        self.component.visible_props().filter(move |member| member.kind == kind)
    }

    fn has_default_slot(&self) -> bool {
        self.list_members(Some(PropKind::Slot)).any(|slot| slot.name == "default")
            || self.list_members(None).any(|prop| prop.name == "children" && is_snippet(prop))
    }

    fn build_sample_value(&mut self, prop: &Prop) -> String {
        let text = heck::AsTitleCase(if prop.name == "children" { self.target.name } else { &prop.name }).to_string();
        match ValueKind::from_prop(prop) {
            _ if is_snippet(prop) => {
                format!(
                    "createRawSnippet(() => ({{ render: () => {} }}))",
                    quote_string(&format!("<span>{text}</span>"))
                )
            }
            ValueKind::Enum => {
                list_option_codes(prop).into_iter().nth(get_default_option_index(prop)).unwrap_or_default()
            }
            ValueKind::Boolean => (prop.name == "open").to_string(),
            ValueKind::Number => "1".into(),
            ValueKind::String => quote_string(&text),
            ValueKind::List => "[]".into(),
            ValueKind::Function => "(() => {}) as never".into(),
            ValueKind::Node | ValueKind::Other => {
                self.warnings
                    .push(format!("{} is required, and its value in args is a placeholder. Replace it.", prop.name));
                "{} as never".into()
            }
        }
    }

    fn list_args(&mut self) -> Vec<String> {
        let (component, mut args) = (self.component, Vec::new());
        for prop in component.props.iter().filter(|prop| prop.kind.is_none()) {
            let is_content = prop.name == "children" && is_snippet(prop);
            // In Svelte CSF, the content of `<Story>` becomes the children.
            if (prop.is_required() || is_content) && !(is_content && self.uses_svelte_csf()) {
                args.push(format!("{}: {}", format_key(&prop.name), self.build_sample_value(prop)));
            }
        }
        let has_slot_arg = self.framework == Framework::Vue && self.has_default_slot();
        args.extend(has_slot_arg.then(|| format!("default: {}", quote_string(self.target.name))));
        args
    }

    fn list_arg_types(&self) -> Vec<String> {
        let controls = self.list_members(None).filter_map(|prop| {
            let options = match list_option_codes(prop).join(", ") {
                codes if codes.is_empty() => codes,
                codes => format!(", options: [{codes}]"),
            };
            Some(format!("{}: {{ control: \"{}\"{options} }}", format_key(&prop.name), infer_control(prop)?))
        });
        // Storybook passes no listener for the events of the other frameworks.
        let actions = self.list_members(Some(PropKind::Event)).filter_map(|event| {
            let key = match self.framework {
                Framework::Vue => format!("on{}", to_pascal_case(&event.name)),
                Framework::Angular if !event.name.ends_with("Change") => event.name.clone(),
                _ => return None,
            };
            Some(format!("{}: {{ action: {} }}", format_key(&key), quote_string(&event.name)))
        });
        controls.chain(actions).collect()
    }

    /// Storybook's default render function passes no content, and cannot render a directive.
    fn format_render_function(&self) -> Option<String> {
        let selector = self.component.selector.as_deref()?.split(',').next()?.trim();
        let (tag, attribute) =
            selector.split_once('[').map_or((selector, ""), |(tag, rest)| (tag, rest.trim_end_matches(']')));
        let is_plain =
            |text: &str| text.chars().all(|character| character.is_alphanumeric() || "-_".contains(character));
        (is_plain(tag) && is_plain(attribute) && (self.has_default_slot() || !attribute.is_empty())).then_some(())?;
        let (tag, name) = (if tag.is_empty() { "div" } else { tag }, self.target.name);
        Some(match self.framework {
            Framework::Angular => {
                let opening = format!("{tag} {attribute}");
                let template = format!("<{} ${{argsToTemplate(args)}}>{name}</{tag}>", opening.trim_end());
                format!("render: (args) => ({{ props: args, template: `{template}` }})")
            }
            _ => format!(
                "render: (args) => Object.assign(document.createElement(\"{tag}\"), {{ textContent: \"{name}\" }}, args)"
            ),
        })
    }

    fn format_meta_fields(&mut self) -> String {
        let (conventions, target) = (self.conventions, self.target);
        let component = match self.component.selector.as_deref() {
            Some(tag) if self.framework == Framework::WebComponents => quote_string(tag),
            _ => target.name.to_owned(),
        };
        let layout = conventions.style.layout.iter().map(|layout| format!("layout: {}", quote_string(layout)));
        let docs =
            target.description.map(|text| format!("docs: {{ description: {{ component: {} }} }}", quote_string(text)));
        let tags: Vec<String> = conventions.tags.iter().map(|tag| quote_string(tag)).collect();
        let fields = [
            Some(format!("title: {}", quote_string(target.title))),
            Some(format!("component: {component}")),
            (!tags.is_empty()).then(|| format!("tags: [{}]", tags.join(", "))),
            format_object_field("parameters", &layout.chain(docs).collect::<Vec<_>>()),
            format_object_field("args", &self.list_args()),
            format_object_field("argTypes", &self.list_arg_types()),
            self.format_render_function(),
        ];
        fields.into_iter().flatten().map(|field| format!("  {field},\n")).collect()
    }

    fn format_imports(&self, meta_fields: &str) -> String {
        let (conventions, target) = (self.conventions, self.target);
        let mut lines = vec![match self.uses_factories() {
            _ if self.uses_svelte_csf() => {
                format_import_statement("{ defineMeta }", conventions.get_svelte_csf_package())
            }
            true => format_import_statement("preview", &conventions.preview_path),
            false => format_import_statement("type { Meta, StoryObj }", &conventions.types_package),
        }];
        for (helper, package) in
            [("argsToTemplate", conventions.types_package.as_str()), ("createRawSnippet", "svelte")]
        {
            let is_used = meta_fields.contains(&format!("{helper}("));
            lines.extend(is_used.then(|| format_import_statement(&format!("{{ {helper} }}"), package)));
        }
        if self.framework == Framework::WebComponents {
            // An import that is only used as a type is erased, and then nothing would define the element.
            lines.push(format!("import {};", quote_string(target.import_path)));
            lines.push(target.format_import().replacen("import ", "import type ", 1));
        } else {
            lines.push(target.format_import());
        }
        lines.join("\n")
    }

    /// The name of each story, and its args.
    fn list_stories(&mut self) -> Vec<(String, Option<String>)> {
        let mut used_names: HashSet<String> =
            RESERVED_NAMES.iter().chain([&self.target.name]).map(|name| name.to_lowercase()).collect();
        let mut stories = vec![(if self.target.name == "Default" { "Basic" } else { "Default" }.to_owned(), None)];
        for prop in self.list_members(None) {
            let options = list_enum_options(prop).into_iter().zip(list_option_codes(prop)).enumerate();
            for (_, ((value, code), literal)) in options.filter(|(index, _)| *index != get_default_option_index(prop)) {
                let args = format!("{{ {}: {literal} }}", format_key(&prop.name));
                stories.push((allocate_story_name(&prop.name, value, &code, &mut used_names), Some(args)));
            }
        }
        if stories.len() > MAX_OPTION_STORIES + 1 {
            stories.truncate(MAX_OPTION_STORIES + 1);
            self.warnings.push(format!("Only the first {MAX_OPTION_STORIES} options have a story."));
        }
        stories
    }

    fn format_story(&self, name: &str, args: Option<String>) -> String {
        if self.uses_svelte_csf() {
            let ending = if self.has_default_slot() { format!(">{}</Story>", self.target.name) } else { " />".into() };
            return format!(
                "<Story name=\"{name}\"{}{ending}",
                args.map(|args| format!(" args={{{args}}}")).unwrap_or_default()
            );
        }
        let body = args.map_or_else(|| "{}".to_owned(), |args| format!("{{\n  args: {args},\n}}"));
        match self.uses_factories() {
            true => format!("export const {name} = meta.story({body});"),
            false => format!("export const {name}: Story = {body};"),
        }
    }

    fn format_header(&mut self) -> String {
        let (name, fields) = (self.target.name, self.format_meta_fields());
        let imports = self.format_imports(&fields);
        match self.framework {
            _ if self.uses_svelte_csf() => {
                let code = format!("{imports}\n\nconst {{ Story }} = defineMeta({{\n{fields}}});")
                    .replace("</script", "<\\/script");
                format!("<script module lang=\"ts\">\n{}\n</script>", crate::render::examples::indent(&code, 2))
            }
            _ if self.uses_factories() => format!("{imports}\n\nconst meta = preview.meta({{\n{fields}}});"),
            Framework::Vue | Framework::Svelte => format!(
                "{imports}\n\nconst meta = {{\n{fields}}} satisfies Meta<typeof {name}>;\n\nexport default meta;\ntype Story = StoryObj<typeof meta>;"
            ),
            _ => format!(
                "{imports}\n\nconst meta: Meta<{name}> = {{\n{fields}}};\n\nexport default meta;\ntype Story = StoryObj<{name}>;"
            ),
        }
    }
}

pub fn generate_story_file(target: &ScaffoldTarget<'_>, conventions: &Conventions, component: &Component) -> StoryFile {
    let framework = component.framework.unwrap_or(conventions.framework);
    let describe_base = |base: &String| {
        format!("{base} is not in this source, so its props are omitted. Add args for its required props.")
    };
    let mut warnings: Vec<String> = component.unresolved_types.iter().map(describe_base).collect();
    warnings.extend((framework != conventions.framework).then(|| {
        format!(
            "componentSource is for another framework than {}. Correct the story's imports.",
            conventions.types_package
        )
    }));
    warnings.extend(
        (!conventions.style.decorators.is_empty())
            .then(|| "The other story files have decorators. Copy those that this component needs.".to_owned()),
    );
    let mut writer = TemplateStoryWriter { target, conventions, component, framework, warnings };
    let mut blocks = vec![writer.format_header()];
    blocks.extend(writer.list_stories().into_iter().map(|(name, args)| writer.format_story(&name, args)));
    let stem = get_file_stem(framework, target.name);
    let extension = if writer.uses_svelte_csf() { "svelte" } else { "ts" };
    let filename = format!("{}.stories.{extension}", stem.trim_end_matches(".component"));
    StoryFile { filename, content: blocks.join("\n\n") + "\n", warnings: writer.warnings }
}

/// The source of a component for the sample in the instructions, and the rule that is particular to `framework`.
pub fn get_instruction_parts(framework: Framework) -> Option<(&'static str, &'static str)> {
    Some(match framework {
        Framework::React | Framework::Html => return None,
        Framework::Vue => (
            r#"<script setup lang="ts">defineProps<{ label: string; size?: "md" | "lg" }>()</script>"#,
            "An arg named like a slot fills it. For other markup, `render` returns `{ components, setup, template }`.",
        ),
        Framework::Svelte => (
            r#"<script lang="ts">let props: { label: string; size?: "md" | "lg" } = $props();</script>"#,
            "For other markup, give a `<Story>` of Svelte CSF a `{#snippet template(args)}`, or render a wrapper component.",
        ),
        Framework::Angular => (
            r#"@Component({ selector: "app-example" }) export class Example { label = input.required<string>(); size = input<"md" | "lg">() }"#,
            "For content or a directive, `render` returns `{ props: args, template }`. Import other components with `moduleMetadata`.",
        ),
        Framework::WebComponents => (
            r#"@customElement("app-example") export class Example { @property() size: "md" | "lg" = "md" }"#,
            "`component` is the tag. Import the module that defines it. For slots, `render` returns a Lit `html` template.",
        ),
    })
}
