//! Converts the `<Meta>` and `<Story>` tags of a `.stories.mdx` file, which Storybook 7 compiles, to a story file.

use heck::ToLowerCamelCase;
use indexmap::IndexMap;
use serde_json::Value as Json;
use storybook_syntax::{Dialect, parse_expression, parse_module, span_to_range};
use swc_common::Spanned;
use swc_ecma_ast::{self as ast, EsReserved, Expr};

use super::super::mdx::{MdxDocument, StoryTag};

/// The code of each prop's value.
type Props = IndexMap<String, String>;

/// Parses the props of a self-closing `tag`.
fn parse_props(tag: &str) -> Option<Props> {
    let element = parse_expression(tag).ok()?;
    let attributes = element.as_jsx_element()?.opening.attrs.iter().filter_map(|attribute| {
        let ast::JSXAttrOrSpread::JSXAttr(attribute) = attribute else { return None };
        let code = match attribute.value.as_ref()? {
            ast::JSXAttrValue::Str(text) => Json::from(text.value.to_string_lossy()).to_string(),
            ast::JSXAttrValue::JSXExprContainer(container) => get_code(tag, &element, &container.expr)?.to_owned(),
            _ => return None,
        };
        Some((get_code(tag, &element, &attribute.name)?.to_owned(), code))
    });
    Some(attributes.collect())
}

/// Returns the code of `node` within `root`, which was parsed from `text`.
fn get_code<'a>(text: &'a str, root: &Expr, node: &impl Spanned) -> Option<&'a str> {
    let (root_start, range) = (span_to_range(root.span()).start, span_to_range(node.span()));
    text.get(range.start.checked_sub(root_start)?..range.end.checked_sub(root_start)?)
}

/// `parse_expression` ignores the code after the first expression.
fn is_single_expression(code: &str) -> bool {
    parse_module(&format!("({code}\n)"), Dialect::Tsx).is_ok()
}

/// Converts a story's `children` to its render function. Returns `None` if it has none.
fn build_render_function(children: &str) -> Option<String> {
    let children = Some(children.trim()).filter(|children| !children.is_empty())?;
    let expression =
        children.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).filter(|code| is_single_expression(code));
    Some(match expression.and_then(|code| Some((code.trim(), parse_expression(code).ok()?))) {
        Some((code, expr)) if expr.is_ident() || expr.is_arrow() || code.contains(".bind(") => code.to_owned(),
        Some((code, _)) => format!("() => ({code})"),
        None if children.starts_with('<') && is_single_expression(children) => format!("() => ({children})"),
        None => format!("() => (<>{children}</>)"),
    })
}

fn format_object(props: &Props) -> String {
    let fields = props.iter().map(|(name, code)| format!("{}: {code},\n", Json::from(name.as_str())));
    format!("{{\n{}}}", fields.collect::<String>())
}

/// Returns the export name and the statements of a story, or `None` if `tag` only refers to a story.
fn convert_story(tag: &StoryTag) -> Option<(String, String)> {
    let mut props =
        parse_props(&tag.opening_tag).filter(|props| !props.contains_key("id") && !props.contains_key("of"))?;
    // The underscores avoid a conflict with the file's own names, and are not part of the id.
    if let Some(story) = props.get("story") {
        let export_name = format!("_{}_", story.rsplit('.').next()?);
        let rename = props.get("name").map(|name| format!("{export_name}.storyName = {name};")).unwrap_or_default();
        return Some((export_name.clone(), format!("export const {export_name} = {story};\n{rename}")));
    }
    let name: String = serde_json::from_str(props.get("name")?).ok()?;
    let key = name.replace(['\'', '’'], "").to_lower_camel_case();
    let is_reserved = key.is_reserved() || key.is_reserved_in_strict_mode(true) || key.is_reserved_in_strict_bind();
    let export_name = format!("_{key}{}_", if is_reserved { "Story" } else { "" });
    props.extend(build_render_function(&tag.children).map(|function| ("render".to_owned(), function)));
    Some((export_name.clone(), format!("export const {export_name} = {};", format_object(&props))))
}

/// Returns `None` if `page` defines no stories.
pub fn convert_to_csf(page: &MdxDocument) -> Option<String> {
    let stories: IndexMap<String, String> = page.story_tags.iter().filter_map(convert_story).collect();
    let mut meta = page.meta_tag.as_deref().and_then(parse_props).unwrap_or_default();
    meta.insert("includeStories".into(), stories.keys().map(String::as_str).collect::<Json>().to_string());
    let statements: Vec<&str> = page.esm_statements.iter().chain(stories.values()).map(String::as_str).collect();
    (!stories.is_empty()).then(|| format!("export default {};\n{}", format_object(&meta), statements.join("\n;\n")))
}
