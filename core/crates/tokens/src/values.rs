//! Parses lengths, and compares values independently of their notation.

use storybook_syntax::css::{self, Term, TermKind};

use super::Color;
use super::files::evaluate_arithmetic;

pub fn parse_pixels(value: &str, rem_base: f32) -> Option<f32> {
    match css::parse_significant_terms(value).as_slice() {
        [Term { kind: TermKind::Function { name, contents, .. }, .. }] if name == "calc" => {
            // Parentheses replace a nested `calc`, and a product replaces `rem`.
            let to_pixels = |operand: &str| match operand.split_once("rem") {
                Some((before, after)) => {
                    let (opening, number) = before.split_at(before.rfind(['(', '*', '/']).map_or(0, |index| index + 1));
                    format!("{opening}({number}px * {rem_base}){after}")
                }
                None => operand.to_owned(),
            };
            let operands: Vec<String> = contents.replace("calc(", "(").split_whitespace().map(to_pixels).collect();
            evaluate_arithmetic(&operands.join(" ")).ok()?.strip_suffix("px")?.parse().ok()
        }
        [Term { kind: TermKind::Dimension(number, unit), .. }] if unit == "px" => Some(*number),
        [Term { kind: TermKind::Dimension(number, unit), .. }] if unit == "rem" => Some(number * rem_base),
        _ => None,
    }
}

/// Returns a canonical form of `value`, so that equivalent shadows and font stacks compare equal.
pub fn normalize_value(value: &str, rem_base: f32) -> String {
    let normalize_term = |term: &Term<'_>| match &term.kind {
        TermKind::Number(number) => number.to_string(),
        TermKind::Dimension(number, unit) if unit == "s" || unit == "ms" => {
            format!("{}ms", (number * if unit == "s" { 1000.0 } else { 1.0 }).round())
        }
        TermKind::Quoted(text) => text.to_lowercase(),
        _ => parse_pixels(term.text, rem_base)
            .map(|pixels| pixels.to_string())
            .or_else(|| Color::parse(term.text).map(|color| color.to_key()))
            .unwrap_or_else(|| term.text.to_lowercase()),
    };
    css::parse_significant_terms(value).iter().map(normalize_term).collect::<Vec<_>>().join(" ")
}

/// A color that computes to `rgb()`. Other notations keep their color space, which also affects interpolation.
fn parse_legacy_color(term: &Term<'_>) -> Option<Color> {
    let is_legacy = match &term.kind {
        TermKind::Function { name, contents, .. } => {
            let is_relative = contents.to_ascii_lowercase().contains("from");
            matches!(name.as_str(), "rgb" | "rgba" | "hsl" | "hsla" | "hwb") && !is_relative
        }
        _ => true,
    };
    Color::parse(term.text).filter(|_| is_legacy)
}

/// Whether `left` and `right` have the same computed value on every element. Unlike [`normalize_value`], it converts
/// neither units nor color spaces.
pub fn is_same_computed_value(left: &str, right: &str) -> bool {
    let is_same_term = |(left, right): (&Term<'_>, &Term<'_>)| match (&left.kind, &right.kind) {
        _ if let (Some(left), Some(right)) = (parse_legacy_color(left), parse_legacy_color(right)) => {
            left.is_identical(&right)
        }
        (TermKind::Number(_) | TermKind::Percentage(_) | TermKind::Dimension(..) | TermKind::Quoted(_), _) => {
            left.kind == right.kind
        }
        _ => left.text == right.text,
    };
    let (left, right) = (css::parse_significant_terms(left), css::parse_significant_terms(right));
    left.len() == right.len() && left.iter().zip(&right).all(is_same_term)
}

#[cfg(test)]
mod tests {
    use super::{is_same_computed_value, parse_pixels};

    #[test]
    fn computes_the_pixels_of_calc() {
        let values = ["calc(0.625rem * 0.6)", "calc(calc(.5rem + 2px) - 4px)", "calc(1em + 2px)", "calc(100% - 1rem)"];
        assert_eq!(values.map(|value| parse_pixels(value, 16.0)), [Some(6.0), Some(6.0), None, None]);
    }

    #[test]
    fn equivalent_notations_have_the_same_computed_value() {
        for (left, right) in
            [("#F00", "rgb(255 0 0)"), ("hsl(0 100% 50%)", "red"), ("0 1px #0003", "0  1.0PX rgb(0 0 0 / .2)")]
        {
            assert!(is_same_computed_value(left, right), "{left} {right}");
        }
    }

    #[test]
    fn units_color_spaces_and_rounding_differ() {
        let pairs = [
            ("1rem", "16px"),
            ("color(display-p3 1 0 0)", "#f00"),
            ("color(srgb 1 0 0)", "#f00"),
            ("rgb(from red r g b)", "#f00"),
            ("hsl(0 100% 49.95%)", "#f00"),
            ("\"serif\"", "serif"),
            ("8", "8px"),
        ];
        for (left, right) in pairs {
            assert!(!is_same_computed_value(left, right), "{left} {right}");
        }
    }
}
