//! Formats attributes in each template dialect, and converts names between the cases that templates use.

use storybook_syntax::TemplateDialect;

/// Converts `icon-size` to `IconSize`, as Vue does. Other characters keep their case.
pub fn to_pascal_case(name: &str) -> String {
    let capitalize = |word: &str| {
        let mut characters = word.chars();
        characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect::<String>()
    };
    name.split('-').map(capitalize).collect()
}

pub fn to_camel_case(name: &str) -> String {
    name.split_once('-').map_or_else(|| name.to_owned(), |(first, rest)| format!("{first}{}", to_pascal_case(rest)))
}

pub fn to_kebab_case(name: &str) -> String {
    let mut kebab_name = String::new();
    for character in name.chars() {
        kebab_name.extend((character.is_uppercase() && !kebab_name.is_empty()).then_some('-'));
        kebab_name.extend(character.to_lowercase());
    }
    kebab_name
}

/// Rewrites the JavaScript `expression`, which is JSON or a name, so that it can be between double quotes.
fn escape_expression(expression: &str) -> String {
    match expression.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(text) => format!("'{}'", escape_text(&text.replace('\'', "\\'"))),
        None => escape_text(expression),
    }
}

fn escape_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('"', "&quot;")
}

/// Formats the attribute `name` whose value is the JavaScript `expression`. `is_property` selects Lit's `.name` form.
pub fn format_template_attribute(dialect: TemplateDialect, name: &str, expression: &str, is_property: bool) -> String {
    let is_plain_string = expression.starts_with('"') && !expression.contains(['\\', '&', '{', '`']);
    match dialect {
        TemplateDialect::Lit if is_property => format!(".{name}=${{{expression}}}"),
        TemplateDialect::Vue if is_property => format!(".{name}=\"{}\"", escape_expression(expression)),
        _ if is_plain_string => format!("{name}={expression}"),
        TemplateDialect::Vue => format!(":{name}=\"{}\"", escape_expression(expression)),
        TemplateDialect::Angular => format!("[{name}]=\"{}\"", escape_expression(expression)),
        TemplateDialect::Svelte | TemplateDialect::Astro => format!("{name}={{{expression}}}"),
        TemplateDialect::Lit if matches!(expression, "true" | "false") => format!("?{name}=${{{expression}}}"),
        TemplateDialect::Lit => format!("{name}=${{{expression}}}"),
        TemplateDialect::Html => {
            let text = serde_json::from_str::<String>(expression).unwrap_or_else(|_| expression.to_owned());
            format!("{name}=\"{}\"", escape_text(&text))
        }
    }
}
