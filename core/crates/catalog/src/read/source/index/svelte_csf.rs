//! Converts the `defineMeta` call and the `<Story>` elements of a Svelte CSF file to a CSF 3 module.

use heck::ToUpperCamelCase;
use serde_json::Value as Json;
use storybook_syntax::{Template, TemplateAttribute, TemplateDialect, TemplateNode, span_to_range};
use storybook_typescript::SourceFile;
use swc_common::Spanned;
use swc_ecma_ast::{self as ast, Expr};

/// The attributes of `<Story>` that are not annotations.
const RENDER_ATTRIBUTES: [&str; 6] = ["asChild", "children", "exportName", "parameters", "template", "templateId"];

struct Converter<'a> {
    template: Template<'a>,
    /// The argument of `defineMeta`, or the value of the export `meta`.
    meta: Option<&'a Expr>,
}

fn find_meta(file: &SourceFile) -> Option<&Expr> {
    let declarations = file.ast.body.iter().filter_map(|item| match item {
        ast::ModuleItem::Stmt(statement) => statement.as_decl()?.as_var(),
        ast::ModuleItem::ModuleDecl(item) => item.as_export_decl()?.decl.as_var(),
    });
    let variables: Vec<_> = declarations.flat_map(|list| &list.decls).collect();
    let defined = variables.iter().filter_map(|variable| variable.init.as_ref()?.as_call()).find_map(|call| {
        call.callee
            .as_expr()?
            .is_ident_ref_to("defineMeta")
            .then(|| call.args.first().map(|argument| &*argument.expr))?
    });
    let is_named_meta =
        |variable: &&&ast::VarDeclarator| variable.name.as_ident().is_some_and(|name| name.sym == "meta");
    defined.or_else(|| variables.iter().find(is_named_meta)?.init.as_deref())
}

fn unwrap_braces(value: &str) -> Option<&str> {
    Some(value.strip_prefix('{')?.strip_suffix('}')?.trim())
}

/// Formats `attribute` as a field of an object literal.
fn format_field(attribute: &TemplateAttribute<'_>) -> String {
    let code = match attribute.value {
        None if let Some(shorthand) = unwrap_braces(attribute.name) => return format!("{shorthand},\n"),
        None => "true".to_owned(),
        Some((value, _)) => unwrap_braces(value).map_or_else(|| Json::from(value).to_string(), str::to_owned),
    };
    format!("{}: {code},\n", Json::from(attribute.name))
}

fn format_fields(node: &TemplateNode<'_>) -> String {
    node.attributes.iter().filter(|attribute| is_annotation(attribute)).map(format_field).collect()
}

fn is_annotation(attribute: &TemplateAttribute<'_>) -> bool {
    let name = unwrap_braces(attribute.name).unwrap_or(attribute.name);
    !RENDER_ATTRIBUTES.contains(&name) && !name.starts_with("let:")
}

impl<'a> Converter<'a> {
    fn get_code(&self, expr: &Expr) -> &'a str {
        self.template.text.get(span_to_range(expr.span())).unwrap_or_default()
    }

    fn find_meta_field(&self, name: &str) -> Option<&'a str> {
        let fields = self.meta?.as_object()?.props.iter().filter_map(|field| field.as_prop()?.as_key_value());
        let mut pairs = fields.filter(|pair| pair.key.as_ident().is_some_and(|key| key.sym == name));
        Some(self.get_code(&pairs.next()?.value))
    }

    /// The content of the first `{#snippet name(…)}` block that starts in `range`.
    fn find_snippet(&self, name: &str, range: std::ops::Range<usize>) -> Option<String> {
        let (text, opening) = (self.template.text, format!("{{#snippet {name}("));
        let get_header = |block: &std::ops::Range<usize>| text.get(block.clone()).unwrap_or_default();
        let mut blocks = self.template.expression_ranges.iter();
        let header = blocks.find(|block| range.contains(&block.start) && get_header(block).starts_with(&opening))?;
        let mut depth = 1;
        let end = blocks.find(|block| {
            depth +=
                i32::from(get_header(block).starts_with("{#snippet")) - i32::from(get_header(block) == "{/snippet}");
            depth == 0
        })?;
        let content = text.get(header.end..end.start)?;
        // A rest element has the args that the snippet passes on.
        let rest_name = get_header(header).split_once("...").and_then(|(_, rest)| rest.split([' ', '}']).next());
        Some(
            rest_name
                .map_or_else(|| content.to_owned(), |name| content.replace(&format!("{{...{name}}}"), "{...args}")),
        )
    }

    /// The markup that `story` renders. `None` if it renders the meta's component with its args.
    fn find_markup(&self, story: &TemplateNode<'a>) -> Option<String> {
        let (text, whole_range) = (self.template.text, 0..self.template.text.len());
        let content = Some(text[story.content_range.clone()].trim_end()).filter(|content| !content.is_empty());
        let is_legacy = self.find_meta_field("component").is_none() || !text.contains("defineMeta");
        let shorthand = story.get_attribute("{template}").map(|_| "template");
        let snippet_name = ["template", "children"].iter().find_map(|name| unwrap_braces(story.get_attribute(name)?));
        let from_content = || match self.find_meta_field("component") {
            Some(tag) if !is_legacy && story.get_attribute("asChild").is_none() => {
                Some(format!("<{tag} {{...args}}>{}</{tag}>", content?.trim()))
            }
            _ => content.map(str::to_owned),
        };
        let from_template_element = || {
            let id = story.get_attribute("templateId").or(story.get_attribute("template"));
            let node =
                self.template.nodes.iter().find(|node| node.name == "Template" && node.get_attribute("id") == id)?;
            Some(text[node.content_range.clone()].to_owned())
        };
        self.find_snippet("template", story.content_range.clone())
            .or_else(|| self.find_snippet("children", story.content_range.clone()))
            .or_else(|| self.find_snippet(snippet_name.or(shorthand)?, whole_range.clone()))
            .or_else(from_content)
            .or_else(|| self.find_snippet(self.find_meta_field("render")?, whole_range))
            .or_else(from_template_element)
    }

    /// Returns the export name of `story`, and the statements that export it.
    fn convert_story(&self, story: &TemplateNode<'a>) -> Option<(String, String)> {
        let export_name = match story.get_attribute("exportName") {
            Some(name) => name.to_owned(),
            None => story.get_attribute("name")?.replace('\'', "").to_upper_camel_case(),
        };
        export_name.chars().all(|character| character.is_alphanumeric() || character == '_').then_some(())?;
        let own_parameters = story.get_attribute("parameters").and_then(unwrap_braces).unwrap_or("{}");
        let markup = Json::from(self.find_markup(story));
        // The underscores avoid a conflict with the file's own names, and are not part of the id.
        let statement = format!(
            "export const _{export_name}_ = {{\n{}parameters: {{ ...{own_parameters}, __svelteCsf: {{ rawCode: {markup} }} }} }};\n",
            format_fields(story),
        );
        Some((format!("_{export_name}_"), statement))
    }
}

/// Returns a Svelte file with one script. `None` if `file` has no meta, or is already converted.
pub fn convert_to_csf(file: &SourceFile) -> Option<String> {
    (!file.text.contains("__svelteCsf")).then_some(())?;
    let converter = Converter { template: Template::parse(&file.text, TemplateDialect::Svelte), meta: find_meta(file) };
    let nodes = &converter.template.nodes;
    let meta_code = match converter.meta {
        Some(meta) => converter.get_code(meta).to_owned(),
        None => format!("{{\n{}}}", format_fields(nodes.iter().find(|node| node.name == "Meta")?)),
    };
    let stories: indexmap::IndexMap<String, String> =
        nodes.iter().filter(|node| node.name == "Story").filter_map(|story| converter.convert_story(story)).collect();
    let scripts = converter.template.list_root_scripts().map(|script| &file.text[script.content_range.clone()]);
    let code = format!(
        "{}\n;\nexport default {meta_code};\n{}",
        scripts.collect::<Vec<_>>().join("\n;\n").replace("export const meta", "const meta"),
        stories.into_values().collect::<String>(),
    );
    Some(format!("<script lang=\"ts\">\n{}</script>", code.replace("</script", "<\\/script")))
}
