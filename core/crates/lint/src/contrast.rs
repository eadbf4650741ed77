//! The contrast between two colors in each theme, as WCAG 2.2 defines it.

use std::collections::BTreeSet;

use storybook_model::Token;
use storybook_tokens::Color;

#[derive(Clone, Copy)]
pub enum Paint<'a> {
    Literal(Color),
    /// A token, and the factor of its opacity.
    Token(&'a Token, f32),
}

impl<'a> Paint<'a> {
    /// The themes in which the color differs from its default.
    pub fn list_themes(self) -> impl Iterator<Item = &'a str> {
        let token = if let Self::Token(token, _) = self { Some(token) } else { None };
        token.into_iter().flat_map(|token| token.themes.keys().map(String::as_str))
    }

    pub fn get_color(self, theme: Option<&str>) -> Option<Color> {
        match self {
            Self::Literal(color) => Some(color),
            Self::Token(token, _) => {
                let default_value = (!token.only_in_themes).then_some(&token.resolved);
                Color::from_token_value(theme.and_then(|theme| token.themes.get(theme)).or(default_value)?)
            }
        }
    }

    fn get_channels(self, theme: Option<&str>) -> Option<[f32; 4]> {
        let [red, green, blue, alpha] = self.get_color(theme)?.to_srgb().map(|unit| unit.clamp(0.0, 1.0));
        let [red, green, blue] = [red, green, blue].map(|unit| (unit * 255.0).round() / 255.0);
        Some([red, green, blue, if let Self::Token(_, opacity) = self { alpha * opacity } else { alpha }])
    }
}

fn compute_luminance(channels: [f32; 3]) -> f32 {
    let [red, green, blue] =
        channels.map(|unit| if unit <= 0.04045 { unit / 12.92 } else { ((unit + 0.055) / 1.055).powf(2.4) });
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

/// `None` if a color is not known, the text is transparent, or the background is not opaque.
pub fn compute_ratio(text: Paint<'_>, background: Paint<'_>, theme: Option<&str>) -> Option<f32> {
    let (text, background) = (text.get_channels(theme)?, background.get_channels(theme)?);
    let alpha = Some(text[3]).filter(|alpha| *alpha > 0.0 && background[3] == 1.0)?;
    let composited = std::array::from_fn(|index| text[index] * alpha + background[index] * (1.0 - alpha));
    let [text, background] = [composited, [background[0], background[1], background[2]]].map(compute_luminance);
    Some((text.max(background) + 0.05) / (text.min(background) + 0.05))
}

pub fn is_dark_theme(theme: Option<&str>) -> bool {
    theme.is_some_and(|name| name.contains("dark"))
}

/// The default theme, and each theme in which one of `paints` differs.
pub fn list_themes<'a>(paints: impl IntoIterator<Item = Paint<'a>>) -> BTreeSet<Option<&'a str>> {
    paints.into_iter().flat_map(Paint::list_themes).map(Some).chain([None]).collect()
}
