//! Formats the expression that references a token in code.

use storybook_model::{Category, Token, TokenFormat};

use super::{Color, has_any_word, split_name, tailwind};

#[derive(Clone, Copy, PartialEq)]
pub enum ColorRole {
    Text,
    Background,
    Border,
}

/// The words of a token name that indicate each role.
const ROLE_WORDS: [(ColorRole, &str); 3] = [
    (ColorRole::Text, "text fg foreground content ink icon on dimmed anchor link"),
    (ColorRole::Background, "bg background surface fill canvas"),
    (ColorRole::Border, "border stroke outline divider ring"),
];

pub fn infer_color_role(name: &str) -> Option<ColorRole> {
    let words = split_name(name);
    ROLE_WORDS.iter().find(|(_, role_words)| has_any_word(&words, role_words)).map(|(role, _)| *role)
}

/// Returns the CSS value that references `token`, or `None` if CSS cannot reference it.
pub fn format_css_reference(token: &Token) -> Option<String> {
    let reference = match token.notes.format {
        _ if token.notes.tailwind.as_ref().is_some_and(|notes| notes.is_reference) => return None,
        TokenFormat::CssVariables => {
            let mut name = String::new();
            let _ = cssparser::serialize_identifier(&token.name, &mut name);
            format!("var({name})")
        }
        TokenFormat::TailwindConfig if token.value.contains("var(--") => return Some(token.value.clone()),
        _ => return None,
    };
    let wrapper = Color::infer_color_function(&token.resolved).filter(|_| token.category == Category::Colors);
    Some(wrapper.map_or(reference.clone(), |wrapper| format!("{wrapper}({reference})")))
}

/// Returns the reference in the syntax of the token's format, or `None` if the format defines no syntax.
pub fn format_reference(token: &Token) -> Option<String> {
    tailwind::format_example_class(token).or_else(|| match token.notes.format {
        _ if token.notes.expression.is_some() => token.notes.expression.clone(),
        TokenFormat::Panda => Some(token.name.split_once('.')?.1.to_owned()),
        TokenFormat::Sass | TokenFormat::Less | TokenFormat::Javascript => Some(token.name.clone()),
        _ => format_css_reference(token),
    })
}
