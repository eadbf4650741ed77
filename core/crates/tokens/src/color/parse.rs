//! Parses the color notations of CSS Color 4, and `color-mix()` and relative colors of CSS Color 5.

use color::{ColorSpaceTag as Space, DynamicColor, Flags, HueDirection, Missing};
use storybook_syntax::css::{self, Term, TermKind};

const MAX_NESTING: usize = 8;
const ALPHA: usize = 3;

/// The syntax of a color function's channel.
#[derive(Clone, Copy)]
struct Channel {
    /// The keyword in a relative color.
    name: &'static str,
    /// The number that `100%` equals. `None` for a hue.
    full_scale: Option<f32>,
    /// The range to which an absolute color is clamped.
    range: (f32, f32),
}

impl Channel {
    const fn new(name: &'static str, full_scale: f32) -> Self {
        Self { name, full_scale: Some(full_scale), range: (f32::MIN, f32::MAX) }
    }

    const fn new_bounded(name: &'static str, full_scale: f32) -> Self {
        Self { range: (0.0, full_scale), ..Self::new(name, full_scale) }
    }

    const fn new_nonnegative(name: &'static str, full_scale: f32) -> Self {
        Self { range: (0.0, f32::MAX), ..Self::new(name, full_scale) }
    }
}

const HUE: Channel = Channel { full_scale: None, ..Channel::new("h", 0.0) };

fn get_function_syntax(name: &str) -> Option<(Space, [Channel; 3])> {
    let (unbounded, bounded, nonnegative) = (Channel::new, Channel::new_bounded, Channel::new_nonnegative);
    Some(match name {
        "rgb" | "rgba" => (Space::Srgb, ["r", "g", "b"].map(|name| bounded(name, 255.0))),
        "hsl" | "hsla" => (Space::Hsl, [HUE, nonnegative("s", 100.0), nonnegative("l", 100.0)]),
        "hwb" => (Space::Hwb, [HUE, nonnegative("w", 100.0), nonnegative("b", 100.0)]),
        "lab" => (Space::Lab, [bounded("l", 100.0), unbounded("a", 125.0), unbounded("b", 125.0)]),
        "lch" => (Space::Lch, [bounded("l", 100.0), nonnegative("c", 150.0), HUE]),
        "oklab" => (Space::Oklab, [bounded("l", 1.0), unbounded("a", 0.4), unbounded("b", 0.4)]),
        "oklch" => (Space::Oklch, [bounded("l", 1.0), nonnegative("c", 0.4), HUE]),
        _ => return None,
    })
}

/// Parses a color space that `color()` accepts, other than `display-p3-linear`.
fn parse_predefined_space(name: &str) -> Option<Space> {
    Some(match name {
        "srgb" => Space::Srgb,
        "srgb-linear" => Space::LinearSrgb,
        "display-p3" => Space::DisplayP3,
        "a98-rgb" => Space::A98Rgb,
        "prophoto-rgb" => Space::ProphotoRgb,
        "rec2020" => Space::Rec2020,
        "xyz" | "xyz-d65" => Space::XyzD65,
        "xyz-d50" => Space::XyzD50,
        _ => return None,
    })
}

#[derive(Clone, Copy, PartialEq)]
enum NumericType {
    Number,
    Percentage,
    Angle,
}

/// A number, a percentage in which 1 is `100%`, or an angle in degrees.
type Numeric = (f32, NumericType);

/// Evaluates numbers and math functions, with the channel keywords of a relative color.
struct Calculator<'a> {
    keywords: &'a [(&'a str, f32)],
}

impl Calculator<'_> {
    fn evaluate_term(&self, term: &Term<'_>, depth: usize) -> Option<Numeric> {
        match &term.kind {
            TermKind::Number(number) => Some((*number, NumericType::Number)),
            TermKind::Percentage(fraction) => Some((*fraction, NumericType::Percentage)),
            TermKind::Dimension(number, unit) => {
                let units = [("deg", 1.0), ("grad", 0.9), ("rad", 1_f32.to_degrees()), ("turn", 360.0)];
                Some((number * units.iter().find(|(name, _)| name == unit)?.1, NumericType::Angle))
            }
            TermKind::Identifier => {
                let (_, value) = self.keywords.iter().find(|(name, _)| name.eq_ignore_ascii_case(term.text))?;
                Some((*value, NumericType::Number))
            }
            TermKind::Function { name, contents, .. } if depth < MAX_NESTING => {
                let operands = css::split_on_commas(contents).into_iter().map(|sum| self.evaluate_sum(sum, depth + 1));
                let (values, types): (Vec<f32>, Vec<NumericType>) = operands.collect::<Option<_>>()?;
                let value = match (name.as_str(), values.as_slice()) {
                    ("calc" | "", [value]) => *value,
                    ("clamp", [minimum, value, maximum]) => value.min(*maximum).max(*minimum),
                    ("min", _) => values.into_iter().reduce(f32::min)?,
                    ("max", _) => values.into_iter().reduce(f32::max)?,
                    _ => return None,
                };
                types.iter().all(|other| *other == types[0]).then_some((value, types[0]))
            }
            _ => None,
        }
    }

    fn evaluate_sum(&self, text: &str, depth: usize) -> Option<Numeric> {
        let terms = css::parse_significant_terms(text);
        let (first, operations) = terms.split_first().filter(|_| terms.len() % 2 == 1)?;
        let mut summands = vec![self.evaluate_term(first, depth)?];
        for [operator, operand] in operations.as_chunks().0 {
            let (value, value_type) = self.evaluate_term(operand, depth)?;
            let (product, product_type) = summands.last_mut()?;
            match (operator.text, value_type) {
                ("+", _) => summands.push((value, value_type)),
                ("-", _) => summands.push((-value, value_type)),
                ("*", NumericType::Number) => *product *= value,
                ("/", NumericType::Number) => *product /= value,
                ("*", _) if *product_type == NumericType::Number => {
                    (*product, *product_type) = (*product * value, value_type)
                }
                _ => return None,
            }
        }
        let sum_type = summands[0].1;
        summands.iter().try_fold((0.0, sum_type), |(sum, _), (value, value_type)| {
            (*value_type == sum_type).then_some((sum + value, sum_type))
        })
    }

    fn evaluate_channel(&self, term: &Term<'_>, channel: Channel) -> Option<f32> {
        let value = match (self.evaluate_term(term, 0)?, channel.full_scale) {
            ((number, NumericType::Number), _) | ((number, NumericType::Angle), None) => number,
            ((fraction, NumericType::Percentage), Some(full_scale)) => fraction * full_scale,
            _ => return None,
        };
        let value = if channel.full_scale.is_none() { value.rem_euclid(360.0) } else { value };
        value.is_finite().then(|| value.clamp(channel.range.0, channel.range.1))
    }
}

/// Splits the arguments of a color function into three channels and an optional alpha.
fn split_channels<'t, 'a>(terms: &'t [Term<'a>], comma_syntax: Option<Space>) -> Option<Vec<&'t Term<'a>>> {
    let separators: Vec<&str> = terms.iter().skip(1).step_by(2).map(|term| term.text).collect();
    if separators.first() != Some(&",") {
        let is_valid = terms.len() == 3 || (terms.len() == 5 && terms[3].text == "/");
        return is_valid.then(|| terms.iter().take(3).chain(terms.get(4)).collect());
    }
    let values: Vec<&Term<'_>> = terms.iter().step_by(2).collect();
    let get_type = |term: &Term<'_>| Some(Calculator { keywords: &[] }.evaluate_term(term, 0)?.1);
    let types: Vec<NumericType> = values.iter().copied().map(get_type).collect::<Option<_>>()?;
    let has_valid_types = match (comma_syntax?, types.as_slice()) {
        (Space::Srgb, [red, green, blue, ..]) => red == green && green == blue,
        (Space::Hsl, [_, NumericType::Percentage, NumericType::Percentage, ..]) => true,
        _ => false,
    };
    (has_valid_types && matches!(terms.len(), 5 | 7) && separators.iter().all(|text| *text == ",")).then_some(values)
}

fn parse_color_function(name: &str, contents: &str, depth: usize) -> Option<DynamicColor> {
    let terms = css::parse_significant_terms(contents);
    let (origin, mut terms) = match terms.as_slice() {
        [keyword, origin, rest @ ..] if keyword.text.eq_ignore_ascii_case("from") => {
            (Some(parse_term(origin, depth + 1)?), rest)
        }
        terms => (None, terms),
    };
    let mut is_linear_p3 = false;
    let (space, mut channels) = if name == "color" {
        let space_name = terms.split_off_first()?.text.to_ascii_lowercase();
        is_linear_p3 = space_name == "display-p3-linear" && origin.is_none();
        let space = if is_linear_p3 { Space::DisplayP3 } else { parse_predefined_space(&space_name)? };
        let names = if space_name.starts_with("xyz") { ["x", "y", "z"] } else { ["r", "g", "b"] };
        (space, names.map(|name| Channel::new(name, 1.0)))
    } else {
        get_function_syntax(name)?
    };
    let channel_scale = if name.starts_with("rgb") { 255.0 } else { 1.0 };
    let mut components = origin.map_or([0.0, 0.0, 0.0, 1.0], |origin| origin.convert(space).components);
    let mut keywords = Vec::new();
    if origin.is_some() {
        keywords.extend(channels.iter().zip(components).map(|(channel, value)| (channel.name, value * channel_scale)));
        keywords.push(("alpha", components[ALPHA]));
        // These notations compute to `color(srgb)` if they are relative, which has no gamut limit.
        if matches!(space, Space::Srgb | Space::Hsl | Space::Hwb) {
            channels.iter_mut().for_each(|channel| channel.range = (f32::MIN, f32::MAX));
        }
    }
    let values = split_channels(terms, (origin.is_none() && name != "color").then_some(space))?;
    let channels = channels.into_iter().chain([Channel::new_bounded("alpha", 1.0)]);
    let mut missing = Missing::default();
    for (index, (term, channel)) in values.into_iter().zip(channels).enumerate() {
        components[index] = if term.text.eq_ignore_ascii_case("none") {
            missing.insert(index);
            0.0
        } else {
            let value = Calculator { keywords: &keywords }.evaluate_channel(term, channel)?;
            if index == ALPHA { value } else { value / channel_scale }
        };
    }
    if is_linear_p3 {
        // Display P3 has the transfer function of sRGB.
        let encoded = Space::Srgb.from_linear_srgb([components[0], components[1], components[2]]);
        components[..ALPHA].copy_from_slice(&encoded);
    }
    let color = DynamicColor { cs: space, flags: Flags::from_missing(missing), components };
    let is_srgb_notation = matches!(space, Space::Hsl | Space::Hwb) && missing.is_empty();
    Some(match is_srgb_notation {
        true if origin.is_none() => color.convert(Space::Srgb).clip(),
        true => color.convert(Space::Srgb),
        false => color,
    })
}

/// Converts `color` to `space`. The hue of an achromatic result is missing, despite rounding errors in its chroma.
fn convert_for_interpolation(color: DynamicColor, space: Space) -> DynamicColor {
    let mut converted = color.convert(space);
    let (hue_index, max_achromatic_chroma) = match space {
        Space::Hsl => (0, 0.001),
        Space::Lch => (2, 0.0015),
        Space::Oklch => (2, 0.000_004),
        _ => return converted,
    };
    let mut missing = converted.flags.missing();
    if color.cs != space && !missing.contains(1) && converted.components[1] <= max_achromatic_chroma {
        missing.insert(hue_index);
        converted.components[hue_index] = 0.0;
        converted.flags.set_missing(missing);
    }
    converted
}

fn parse_interpolation_method(text: &str) -> Option<(Space, HueDirection)> {
    let lowercase = text.to_ascii_lowercase();
    let words: Vec<&str> = lowercase.split_whitespace().collect();
    let ["in", name, hue_method @ ..] = words.as_slice() else { return None };
    let space = parse_predefined_space(name)
        .or_else(|| Some(get_function_syntax(name).filter(|_| !name.starts_with("rgb"))?.0))?;
    let direction = match hue_method {
        [] | ["shorter", "hue"] => HueDirection::Shorter,
        ["longer", "hue"] => HueDirection::Longer,
        ["increasing", "hue"] => HueDirection::Increasing,
        ["decreasing", "hue"] => HueDirection::Decreasing,
        _ => return None,
    };
    Some((space, direction))
}

/// Parses a color and its optional percentage, in either order.
fn parse_mix_operand(text: &str, depth: usize) -> Option<(DynamicColor, Option<f32>)> {
    let parse_weight = |term| match (Calculator { keywords: &[] }).evaluate_term(term, 0)? {
        (fraction, NumericType::Percentage) if (0.0..=1.0).contains(&fraction) => Some(fraction),
        _ => None,
    };
    let terms = css::parse_significant_terms(text);
    match terms.as_slice() {
        [color] => Some((parse_term(color, depth)?, None)),
        [first, second] => match parse_weight(first) {
            Some(weight) => Some((parse_term(second, depth)?, Some(weight))),
            None => Some((parse_term(first, depth)?, Some(parse_weight(second)?))),
        },
        _ => None,
    }
}

fn parse_color_mix(contents: &str, depth: usize) -> Option<DynamicColor> {
    let ((space, direction), first, second) = match css::split_on_commas(contents)[..] {
        [method, first, second] => (parse_interpolation_method(method)?, first, second),
        [first, second] => ((Space::Oklab, HueDirection::Shorter), first, second),
        _ => return None,
    };
    let (first, first_weight) = parse_mix_operand(first, depth + 1)?;
    let (second, second_weight) = parse_mix_operand(second, depth + 1)?;
    let first_weight = first_weight.unwrap_or(1.0 - second_weight.unwrap_or(0.5));
    let second_weight = second_weight.unwrap_or(1.0 - first_weight);
    let total_weight = Some(first_weight + second_weight).filter(|total| *total > 0.0)?;
    let [first, second] = [first, second].map(|color| convert_for_interpolation(color, space));
    let mix = first.interpolate(second, space, direction).eval(second_weight / total_weight);
    Some(mix.multiply_alpha(total_weight.min(1.0)))
}

fn parse_term(term: &Term<'_>, depth: usize) -> Option<DynamicColor> {
    match &term.kind {
        TermKind::Hash | TermKind::Identifier => color::parse_color(term.text).ok(),
        TermKind::Function { .. } if depth > MAX_NESTING => None,
        TermKind::Function { name, contents, .. } if name == "color-mix" => parse_color_mix(contents, depth),
        TermKind::Function { name, contents, .. } => parse_color_function(name, contents, depth),
        _ => None,
    }
}

/// Returns `None` for an invalid color, and for one that depends on the element, such as `currentColor`.
pub fn parse_color(text: &str) -> Option<DynamicColor> {
    let [term] = &css::parse_significant_terms(text)[..] else { return None };
    parse_term(term, 0).filter(|color| color.components.iter().all(|component| component.is_finite()))
}
