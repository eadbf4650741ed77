//! The kinds of value that CSS properties take.

use storybook_model::Category;
use storybook_tokens::ColorRole;

pub fn get_first_word(property: &str) -> &str {
    &property[..property.bytes().position(|byte| byte == b'-').unwrap_or(property.len())]
}

pub fn get_length_category(property: &str) -> Option<Category> {
    let first_word = get_first_word(property);
    match property {
        "font-size" | "line-height" | "letter-spacing" => Some(Category::Typography),
        _ if property.ends_with("radius") => Some(Category::Radius),
        _ if property.ends_with("gap")
            || matches!(first_word, "padding" | "margin" | "inset" | "top" | "right" | "bottom" | "left") =>
        {
            Some(Category::Spacing)
        }
        _ => None,
    }
}

pub fn accepts_color(property: &str) -> bool {
    let first_word = get_first_word(property);
    property.ends_with("color")
        || property.ends_with("shadow")
        || property.starts_with(['$', '@'])
        || matches!(first_word, "background" | "bg" | "border" | "outline" | "fill" | "stroke" | "filter")
        || property == "text-decoration"
}

pub fn get_color_role(property: &str) -> Option<ColorRole> {
    match property {
        "color" | "caret-color" | "text-decoration-color" => Some(ColorRole::Text),
        _ if property.starts_with("background") => Some(ColorRole::Background),
        _ if property.starts_with("border") || property.starts_with("outline") => Some(ColorRole::Border),
        _ => None,
    }
}

pub fn is_style_property(property: &str) -> bool {
    accepts_color(property) || get_length_category(property).is_some() || property.starts_with("font-")
}
