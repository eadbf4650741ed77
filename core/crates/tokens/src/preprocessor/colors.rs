//! The functions of Sass and Less that derive one sRGB color from another.

use color::ColorSpaceTag as Space;

use super::Dialect;
use super::value::{Number, Value, format_decimal};
use crate::Color;

/// Red, green, blue and alpha, from 0 to 1.
type Rgba = [f32; 4];

const ALPHA: usize = 3;
/// The precision of a channel in single-precision arithmetic.
const CHANNEL_DECIMALS: i32 = 3;

/// Accepts only the notations that both preprocessors treat as sRGB colors.
fn parse_rgba(value: &Value) -> Option<Rgba> {
    let Value::String { text, is_quoted: false, exact_color } = value else { return None };
    let is_legacy = !text.contains('(') || text.starts_with("rgb") || text.starts_with("hsl");
    exact_color.or_else(|| Color::parse(text).filter(|_| is_legacy).map(Color::to_srgb))
}

fn format_rgba(rgba: Rgba, dialect: Dialect) -> Value {
    let [red, green, blue, alpha] = rgba.map(|channel| f64::from(channel.clamp(0.0, 1.0)));
    // Less rounds the channels to integers. The offset keeps a half from being rounded down by a floating-point error.
    let decimal_count = if dialect == Dialect::Less { 0 } else { 2 };
    let channels = [red, green, blue].map(|channel| format_decimal(channel * 255.0 + 1e-4, decimal_count));
    let text = match channels.each_ref().map(|channel| channel.parse::<u8>()) {
        _ if alpha < 1.0 => format!("rgba({}, {})", channels.join(", "), format_decimal(alpha, 6)),
        [Ok(red), Ok(green), Ok(blue)] => format!("#{red:02x}{green:02x}{blue:02x}"),
        _ => format!("rgb({})", channels.join(", ")),
    };
    Value::String { text: text.into(), is_quoted: false, exact_color: Some(rgba) }
}

#[derive(Clone, Copy)]
enum Operation {
    Adjust,
    Change,
    /// Moves the channel toward its maximum or minimum by a percentage of the distance.
    Scale,
}

/// The color space of the channel `name`, its index, its maximum, and how many of Sass's units equal 1.
fn find_channel(name: &str) -> Option<(Space, usize, f32, f32)> {
    Some(match name {
        "red" => (Space::Srgb, 0, 1.0, 255.0),
        "green" => (Space::Srgb, 1, 1.0, 255.0),
        "blue" => (Space::Srgb, 2, 1.0, 255.0),
        "alpha" => (Space::Srgb, ALPHA, 1.0, 1.0),
        "hue" => (Space::Hsl, 0, 360.0, 1.0),
        "saturation" => (Space::Hsl, 1, 100.0, 1.0),
        "lightness" => (Space::Hsl, 2, 100.0, 1.0),
        _ => return None,
    })
}

fn convert_channels(rgba: Rgba, space: Space) -> [f32; 4] {
    let [a, b, c] = Space::Srgb.convert(space, [rgba[0], rgba[1], rgba[2]]);
    [a, b, c, rgba[ALPHA]]
}

/// Reads the channel `name`, rounded to `decimal_count` decimals.
fn get_channel(rgba: Rgba, name: &str, decimal_count: i32) -> Option<Value> {
    let (space, index, _, scale) = find_channel(name)?;
    let value = f64::from(convert_channels(rgba, space)[index] * scale);
    let unit = if space == Space::Hsl { ["deg", "%", "%"][index] } else { "" };
    Some(Value::Number(Number::new(format_decimal(value, decimal_count).parse().ok()?, unit)))
}

/// Reads the hue or the saturation of an `hsl()` call as it is written, since white and black have none in sRGB.
fn get_written_channel(color: &Value, name: &str) -> Option<Value> {
    let (index, unit) = [("hue", "deg"), ("saturation", "%")]
        .into_iter()
        .enumerate()
        .find_map(|(index, (channel, unit))| (channel == name).then_some((index, unit)))?;
    let (_, arguments) = color.as_text()?.strip_prefix("hsl")?.split_once('(')?;
    let text = arguments.split([',', ' ']).filter(|text| !text.is_empty()).nth(index)?;
    let value: f64 = text.trim_end_matches(unit).parse().ok()?;
    (0.0..360.0).contains(&value).then(|| Value::Number(Number::new(value, unit)))
}

/// Applies `operation` to the channel `name`. `amount` is in the channel's unit, or a percentage for `Scale`.
fn modify_channel(rgba: Rgba, name: &str, operation: Operation, amount: f32) -> Option<Rgba> {
    let (space, index, maximum, unit) = find_channel(name)?;
    let mut channels = convert_channels(rgba, space);
    let current = channels[index];
    let modified = match operation {
        Operation::Adjust => current + amount / unit,
        Operation::Change => amount / unit,
        Operation::Scale => current + amount / 100.0 * if amount > 0.0 { maximum - current } else { current },
    };
    channels[index] = if name == "hue" { modified.rem_euclid(maximum) } else { modified.clamp(0.0, maximum) };
    let [red, green, blue] = space.convert(Space::Srgb, [channels[0], channels[1], channels[2]]);
    Some([red, green, blue, channels[ALPHA]])
}

/// Mixes `percentage` of `first` with `second`. The more opaque color contributes more to the channels.
fn mix_colors(first: Rgba, second: Rgba, percentage: f32) -> Rgba {
    let (weight, alpha_difference) = (percentage / 50.0 - 1.0, first[ALPHA] - second[ALPHA]);
    let product = weight * alpha_difference;
    let channel_weight = if product == -1.0 { weight } else { (weight + alpha_difference) / (1.0 + product) };
    std::array::from_fn(|index| {
        let share = f32::midpoint(if index == ALPHA { weight } else { channel_weight }, 1.0);
        first[index] * share + second[index] * (1.0 - share)
    })
}

pub fn call_color_function(name: &str, values: &[Value], named: &[(String, Value)], dialect: Dialect) -> Option<Value> {
    let (first, rest) = values.split_first()?;
    let color = parse_rgba(first)?;
    let get_amount = |value: &Value| {
        value
            .as_number()
            .filter(|number| matches!(number.get_unit(), Some("" | "%" | "deg")))
            .map(|number| number.value as f32)
    };
    let get_weight = |weights: &[Value]| weights.first().map_or(Some(50.0), get_amount);
    let adjust = |channel, amount: &Value, factor: f32| {
        modify_channel(color, channel, Operation::Adjust, get_amount(amount)? * factor)
    };
    let modify_named = |operation| {
        named.iter().try_fold(color, |color, (channel, amount)| match (channel.as_str(), amount.as_text()) {
            // The names of the channels already select these spaces.
            ("space", Some("rgb" | "hsl")) => Some(color),
            _ => modify_channel(color, channel, operation, get_amount(amount)?),
        })
    };
    let result = match (name, rest) {
        ("adjust-color", []) => modify_named(Operation::Adjust)?,
        ("change-color", []) => modify_named(Operation::Change)?,
        ("scale-color", []) => modify_named(Operation::Scale)?,
        ("channel", [channel, ..]) => {
            let mut spaces = rest[1..].iter().chain(named.iter().map(|(_, space)| space));
            let is_legacy = spaces.all(|space| matches!(space.as_text(), Some("rgb" | "hsl")));
            let channel = channel.as_text().filter(|_| is_legacy)?;
            return get_written_channel(first, channel).or_else(|| get_channel(color, channel, CHANNEL_DECIMALS));
        }
        _ if !named.is_empty() => return None,
        ("red" | "green" | "blue", []) if dialect == Dialect::Sass => return get_channel(color, name, 0),
        ("hue" | "saturation" | "lightness" | "alpha", []) if dialect == Dialect::Sass => {
            return get_written_channel(first, name).or_else(|| get_channel(color, name, CHANNEL_DECIMALS));
        }
        ("opacity", []) if dialect == Dialect::Sass => return get_channel(color, "alpha", CHANNEL_DECIMALS),
        // Sass passes a variable alpha on to the browser.
        ("rgb" | "rgba", [Value::String { text, .. }]) if text.starts_with("var(") => {
            let channels = [color[0], color[1], color[2]].map(|channel| format_decimal(f64::from(channel) * 255.0, 2));
            return Some(Value::from_unquoted(&format!("{name}({}, {text})", channels.join(", "))));
        }
        ("rgb" | "rgba" | "fade", [alpha]) => {
            let is_percentage = name == "fade" || alpha.as_number()?.get_unit() == Some("%");
            modify_channel(
                color,
                "alpha",
                Operation::Change,
                get_amount(alpha)? / if is_percentage { 100.0 } else { 1.0 },
            )?
        }
        ("lighten", [amount]) => adjust("lightness", amount, 1.0)?,
        ("darken", [amount]) => adjust("lightness", amount, -1.0)?,
        ("saturate", [amount]) => adjust("saturation", amount, 1.0)?,
        ("desaturate", [amount]) => adjust("saturation", amount, -1.0)?,
        ("adjust-hue" | "spin", [amount]) => adjust("hue", amount, 1.0)?,
        ("opacify" | "fade-in", [amount]) => adjust("alpha", amount, 1.0)?,
        ("transparentize" | "fade-out", [amount]) => adjust("alpha", amount, -1.0)?,
        ("fadein", [amount]) => adjust("alpha", amount, 0.01)?,
        ("fadeout", [amount]) => adjust("alpha", amount, -0.01)?,
        ("mix", [other, weight @ ..]) if weight.len() < 2 => mix_colors(color, parse_rgba(other)?, get_weight(weight)?),
        ("tint", weight) if dialect == Dialect::Less => mix_colors([1.0; 4], color, get_weight(weight)?),
        ("shade", weight) if dialect == Dialect::Less => mix_colors([0.0, 0.0, 0.0, 1.0], color, get_weight(weight)?),
        _ => return None,
    };
    Some(format_rgba(result, dialect))
}
