//! Colors in any CSS notation, and the distance between two colors. `color` has CSS's color spaces and interpolation,
//! and `palette` measures distances.

mod parse;

use color::{ColorSpaceTag as Space, DynamicColor};
use palette::Lab;
use palette::color_difference::DeltaE;
use palette::white_point::D50;
use storybook_syntax::css::{self, TermKind};

#[derive(Clone, Copy, Debug)]
pub struct Color(DynamicColor);

impl Color {
    pub fn parse(text: &str) -> Option<Self> {
        parse::parse_color(text).map(Self)
    }

    /// Returns the color function that bare channels such as `0 0% 100%` require.
    pub fn infer_color_function(value: &str) -> Option<&'static str> {
        let words = css::parse_significant_terms(value);
        let kinds: Vec<_> = words.iter().filter(|word| word.text != ",").map(|word| &word.kind).collect();
        match kinds.as_slice() {
            [TermKind::Number(_) | TermKind::Dimension(..), TermKind::Percentage(_), TermKind::Percentage(_)] => {
                Some("hsl")
            }
            [TermKind::Percentage(_), TermKind::Percentage(_), TermKind::Percentage(_)] => Some("rgb"),
            [TermKind::Number(a), TermKind::Number(b), TermKind::Number(c)]
                if [a, b, c].iter().all(|n| n.fract() == 0.0) =>
            {
                Some("rgb")
            }
            _ => None,
        }
    }

    /// Parses a token's value, which may be bare channels.
    pub fn from_token_value(value: &str) -> Option<Self> {
        Self::parse(value).or_else(|| Self::parse(&format!("{}({value})", Self::infer_color_function(value)?)))
    }

    /// The red, green, blue and alpha channels, where 1 is full intensity. They are not clipped to the sRGB gamut.
    pub fn to_srgb(self) -> [f32; 4] {
        self.0.convert(Space::Srgb).components
    }

    /// Equal for colors with the same 8-bit sRGB channels. Channels are not clipped, so wide-gamut colors stay distinct.
    pub fn to_key(self) -> String {
        let [red, green, blue, alpha] = self.to_srgb().map(|unit| (unit * 255.0).round() as i32);
        format!("#{red:02x}{green:02x}{blue:02x}{alpha:02x}")
    }

    /// Whether both are the same color up to floating-point error.
    pub fn is_identical(&self, other: &Self) -> bool {
        const EPSILON: f32 = 1e-6;
        self.to_srgb().iter().zip(other.to_srgb()).all(|(left, right)| (left - right).abs() < EPSILON)
    }

    pub fn is_transparent(&self) -> bool {
        self.0.components[3] == 0.0
    }

    pub fn to_lab(self) -> LabColor {
        let [lightness, a, b, alpha] = self.0.convert(Space::Lab).components;
        LabColor { lab: Lab::new(lightness, a, b), alpha }
    }
}

/// A color in CIELAB, for distance measurement.
#[derive(Clone, Copy)]
pub struct LabColor {
    lab: Lab<D50>,
    alpha: f32,
}

impl LabColor {
    /// The difference in lightness is a lower bound on the distance.
    pub fn get_lightness(&self) -> f32 {
        self.lab.l
    }

    /// Returns the CIE76 ΔE, or `None` if the opacities differ.
    pub fn measure_distance(&self, other: &Self) -> Option<f32> {
        ((self.alpha - other.alpha).abs() < 0.005).then(|| self.measure_opaque_distance(other))
    }

    pub fn measure_opaque_distance(&self, other: &Self) -> f32 {
        self.lab.delta_e(other.lab)
    }
}

#[cfg(test)]
mod tests {
    use super::Color;

    #[test]
    fn equivalent_notations_have_the_same_key() {
        let notations = [
            "red",
            "#F00",
            "rgb(100% 0 0)",
            "hsl(360, 100%, 50%)",
            "hwb(0 0% 0%)",
            "lab(54.29 80.8 69.89)",
            "lch(54.29 106.84 40.85)",
            "oklch(0.62796 0.25768 29.234)",
            "color(display-p3 0.9175 0.2003 0.1386)",
            "0 100% 50%",
            "hsl(0 100 50)",
            "hsl(1turn 100% 50% / 100%)",
            "RGB(calc(200 + 11 * 5) none 0)",
            "color(a98-rgb 0.8586 0 0)",
            "color(prophoto-rgb 0.7022 0.2757 0.1036)",
            "color(display-p3-linear 0.8225 0.0332 0.0171)",
            "color-mix(in oklch, red 30%, #f00)",
            "color-mix(in hsl, yellow, magenta)",
            "rgb(from blue b g r)",
        ];
        for notation in notations {
            assert_eq!(Color::from_token_value(notation).unwrap().to_key(), "#ff0000ff", "{notation}");
        }
    }

    #[test]
    fn rejects_invalid_and_context_dependent_colors() {
        let notations = [
            "currentColor",
            "rgb(100%, 0, 0)",
            "rgb(255, 0, 0,)",
            "rgb(255, 0 0)",
            "hsl(0, 100, 50)",
            "hsl(none, 100%, 50%)",
            "hwb(0, 0%, 0%)",
            "rgb(calc(1 / 0) 0 0)",
            "rgb(var(--red) 0 0)",
            "color(lab 50 0 0)",
            "color-mix(in srgb, red 0%, blue 0%)",
            "color-mix(in srgb, red 120%, blue)",
            "color-mix(in srgb, currentColor, blue)",
        ];
        for notation in notations {
            assert!(Color::parse(notation).is_none(), "{notation}");
        }
    }
}
