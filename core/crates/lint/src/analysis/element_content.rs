//! What a JSX element shows, as far as the rules on colors need to know.

use std::collections::HashSet;

use storybook_tokens::Color;
use swc_ecma_ast as ast;

use super::style_values::{Content, StyleValue};

const EXEMPTING_ATTRIBUTES: [&str; 5] = ["disabled", "isDisabled", "aria-disabled", "aria-hidden", "hidden"];

fn is_text_literal(expr: &ast::Expr) -> bool {
    matches!(expr, ast::Expr::Lit(ast::Lit::Str(text)) if text.value.to_string_lossy().contains(char::is_alphanumeric))
}

pub fn classify_content(element: &ast::JSXElement) -> Content {
    let has_attribute = |is_listed: &dyn Fn(&str, bool) -> bool| {
        element.opening.attrs.iter().any(|attribute| match attribute {
            ast::JSXAttrOrSpread::JSXAttr(ast::JSXAttr { name: ast::JSXAttrName::Ident(name), value, .. }) => {
                is_listed(&name.sym, matches!(value, None | Some(ast::JSXAttrValue::Str(_))))
            }
            _ => is_listed("...", false),
        })
    };
    let tag = if let ast::JSXElementName::Ident(tag) = &element.opening.name { tag.sym.as_str() } else { "" };
    let is_text = |child: &ast::JSXElementChild| match child {
        ast::JSXElementChild::JSXText(text) => text.raw.contains(char::is_alphanumeric),
        ast::JSXElementChild::JSXExprContainer(ast::JSXExprContainer { expr: ast::JSXExpr::Expr(expr), .. }) => {
            match expr.as_cond() {
                Some(conditional) => [&conditional.cons, &conditional.alt].iter().any(|branch| is_text_literal(branch)),
                None => !expr.is_bin() && !expr.is_jsx_element(),
            }
        }
        _ => false,
    };
    if has_attribute(&|name, is_constant| is_constant && EXEMPTING_ATTRIBUTES.contains(&name)) {
        Content::Exempt
    } else if matches!(tag, "h1" | "h2" | "h3") || tag.ends_with("Icon") {
        Content::Graphic
    } else if element.children.iter().any(is_text) || matches!(tag, "input" | "textarea" | "select") {
        Content::Text
    } else if !element.children.is_empty()
        || has_attribute(&|name, _| name == "...")
        || !tag.starts_with(char::is_lowercase)
    {
        Content::Graphic
    } else {
        Content::Exempt
    }
}

/// Black and white are the values of a mask, and the details of an image.
pub fn is_neutral_paint(text: &str) -> bool {
    Color::parse(text).is_some_and(|color| {
        let [red, green, blue, _] = color.to_srgb();
        red == green && green == blue && red.fract() == 0.0
    })
}

/// Removes the paints from `first_index` on if they have several colors, which makes them part of an image.
pub fn remove_illustration_colors(values: &mut Vec<StyleValue>, first_index: usize) {
    let is_paint = |value: &StyleValue| {
        matches!(value.property.as_str(), "fill" | "stroke") && Color::parse(&value.value).is_some()
    };
    let colors: HashSet<&str> =
        values.iter().skip(first_index).filter(|value| is_paint(value)).map(|value| value.value.as_str()).collect();
    if colors.len() > 1 {
        values.extract_if(first_index.., |value| is_paint(value)).for_each(drop);
    }
}
