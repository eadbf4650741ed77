//! Formats the color objects of token files, and applies opacity and Tokens Studio's color modifiers.

use color::{AlphaColor, ColorSpaceTag as Space, DynamicColor, Srgb};
use serde_json::Value as Json;
use storybook_model::{format_unquoted, is_listed};
use storybook_syntax::css::{self, TermKind};

use super::arithmetic::{evaluate_arithmetic, format_number};
use crate::Color;

/// The color spaces of DTCG that CSS writes with `color()`.
const PREDEFINED_SPACES: &str = "srgb srgb-linear display-p3 a98-rgb prophoto-rgb rec2020 xyz xyz-d50 xyz-d65";

/// Parses a number, a percentage or an arithmetic expression.
pub fn parse_number(json: &Json) -> Option<f64> {
    let text = evaluate_arithmetic(&format_unquoted(json)).ok()?;
    let number =
        text.strip_suffix('%').map_or(text.parse(), |percent| percent.parse().map(|number: f64| number / 100.0));
    number.ok().filter(|number| number.is_finite())
}

fn parse_color(text: &str) -> Result<DynamicColor, String> {
    let color = Color::parse(text).ok_or_else(|| format!("{text} is not a color"))?;
    Ok(DynamicColor::from_alpha_color(AlphaColor::<Srgb>::new(color.to_srgb())))
}

fn format_srgb([red, green, blue, alpha]: [f64; 4]) -> String {
    let [red, green, blue] = [red, green, blue].map(|unit| (unit * 255.0).round() as u8);
    if alpha < 1.0 {
        format!("rgba({red}, {green}, {blue}, {})", format_number(alpha))
    } else {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

/// Formats `color` in sRGB if that gamut contains it.
fn format_color(color: DynamicColor) -> String {
    let srgb = color.convert(Space::Srgb).components.map(f64::from);
    if srgb.iter().all(|unit| (-0.002..1.002).contains(unit)) {
        return format_srgb(srgb);
    }
    let (prefix, space) =
        if color.cs == Space::DisplayP3 { ("color(display-p3 ", color.cs) } else { ("lch(", Space::Lch) };
    let [first, second, third, alpha] = color.convert(space).components.map(|number| format_number(number.into()));
    format!("{prefix}{first} {second} {third}{})", if alpha == "1" { String::new() } else { format!(" / {alpha}") })
}

/// Replaces the opacity of the color `text`.
pub fn set_alpha(text: &str, alpha: &Json) -> Result<String, String> {
    let alpha = parse_number(alpha).ok_or_else(|| format!("the alpha {alpha} is not a number"))?.clamp(0.0, 1.0);
    if text.contains("var(") {
        return Ok(format!("rgb(from {text} r g b / {alpha})"));
    }
    Ok(format_color(parse_color(text)?.with_alpha(alpha as f32)))
}

/// Converts each `rgba(color, alpha)` of Tokens Studio in `text`, including those in a gradient, to CSS.
pub fn convert_rgba_calls(text: &str, depth: usize) -> String {
    if !text.contains("rgb") || depth > 4 {
        return text.to_owned();
    }
    let convert_term = |term: &css::Term<'_>| {
        let TermKind::Function { name, contents, contents_offset } = &term.kind else { return term.text.to_owned() };
        let converted_contents = convert_rgba_calls(contents, depth + 1);
        let converted = match css::split_on_commas(&converted_contents)[..] {
            [color, alpha] if name.starts_with("rgb") && !color.contains("var(") => {
                set_alpha(color, &alpha.into()).ok()
            }
            _ => None,
        };
        converted.unwrap_or_else(|| format!("{}{converted_contents})", &text[term.range.start..*contents_offset]))
    };
    css::parse_terms(text).iter().map(convert_term).collect()
}

/// Formats DTCG's `{ colorSpace, components, alpha, hex }`.
pub fn format_dtcg_color(value: &Json) -> Result<String, String> {
    let space = value["colorSpace"].as_str().unwrap_or("srgb");
    let format_component = |component: &Json| match component {
        Json::Null => Some("none".to_owned()),
        _ if component == "none" => Some("none".to_owned()),
        _ => parse_number(component).map(|number| number.to_string()),
    };
    let components = value.get("components").or(value.get("channels")).and_then(Json::as_array);
    let components = components.and_then(|list| list.iter().map(format_component).collect::<Option<Vec<_>>>());
    let alpha = value.get("alpha").map_or(Some(1.0), parse_number).ok_or("the alpha of a color must be a number")?;
    let alpha_suffix = if alpha < 1.0 { format!(" / {alpha}") } else { String::new() };
    let parse_unit = |text: &String| text.parse().ok().filter(|unit| (0.0..=1.0).contains(unit));
    Ok(match (space, components.as_deref().unwrap_or_default()) {
        ("srgb", [red, green, blue])
            if let (Some(red), Some(green), Some(blue), 1.0..) =
                (parse_unit(red), parse_unit(green), parse_unit(blue), alpha) =>
        {
            format_srgb([red, green, blue, 1.0])
        }
        ("hsl" | "hwb", [hue, second, third]) => {
            format!("{space}({hue} {second}% {third}%{alpha_suffix})").replace("none%", "none")
        }
        ("lab" | "lch" | "oklab" | "oklch", channels @ [_, _, _]) => {
            format!("{space}({}{alpha_suffix})", channels.join(" "))
        }
        (_, channels @ [_, _, _]) if is_listed(PREDEFINED_SPACES, space) => {
            format!("color({space} {}{alpha_suffix})", channels.join(" "))
        }
        // `components` is an alias of a color.
        _ if let Some(base) = value.get("components").filter(|base| base.is_string() || base.is_object()) => {
            let base = base.as_str().map_or_else(|| format_dtcg_color(base), |text| Ok(text.to_owned()))?;
            value.get("alpha").map_or(Ok(base.clone()), |alpha| set_alpha(&base, alpha))?
        }
        _ if let Some(hex) = value["hex"].as_str() => set_alpha(hex, &alpha.into())?,
        (_, [_, _, _]) => return Err(format!("{space} is not a DTCG color space")),
        _ => return Err("a color must have three numeric components".to_owned()),
    })
}

/// Formats `{ r, g, b, a }` or `{ h, s, l, a }`. Figma's channels end at 1, and Style Dictionary's at 255 or 100.
pub fn format_channel_color(value: &Json) -> Option<String> {
    let get_channels = |keys: [&str; 3]| {
        Some([parse_number(&value[keys[0]])?, parse_number(&value[keys[1]])?, parse_number(&value[keys[2]])?])
    };
    let alpha = value.get("a").map_or(Some(1.0), parse_number)?;
    if let Some(channels) = get_channels(["r", "g", "b"]) {
        let scale = if channels.iter().all(|channel| *channel <= 1.0) { 1.0 } else { 255.0 };
        let [red, green, blue] = channels.map(|channel| channel / scale);
        return Some(format_srgb([red, green, blue, alpha]));
    }
    let [hue, saturation, lightness] = get_channels(["h", "s", "l"])?;
    let to_percent = |number: f64| if number <= 1.0 { number * 100.0 } else { number };
    set_alpha(&format!("hsl({hue} {}% {}%)", to_percent(saturation), to_percent(lightness)), &alpha.into()).ok()
}

/// Applies the `modify` extension of Tokens Studio, whose aliases are resolved, to the color `text`.
pub fn apply_modifier(text: &str, modifier: &Json) -> Result<String, String> {
    let operation = modifier["type"].as_str().unwrap_or_default();
    if operation == "alpha" {
        return set_alpha(text, &modifier["value"]);
    }
    let amount = parse_number(&modifier["value"]).ok_or("the value of its color modifier is not a number")? as f32;
    let space = match modifier["space"].as_str() {
        Some("srgb") => Space::Srgb,
        Some("p3") => Space::DisplayP3,
        Some("hsl") => Space::Hsl,
        Some("lch") => Space::Lch,
        _ => return Err(format!("its color modifier has the unknown space {}", modifier["space"])),
    };
    let mut color = parse_color(text)?.convert(space);
    let mut channels = color.components;
    if operation == "mix" {
        let other = parse_color(&super::composite::format_color_value(&modifier["color"])?)?.convert(space);
        channels = mix_channels(space, channels, other.components, amount.clamp(0.0, 1.0));
    } else {
        let limit = match operation {
            "darken" => 0.0,
            "lighten" => 1.0,
            _ => return Err(format!("its color modifier has the unknown type {}", modifier["type"])),
        };
        // The channels that change, each with its maximum and the fraction of it that they approach.
        let targets: &[(usize, f32, f32)] = match space {
            Space::Hsl => &[(2, 100.0, limit)],
            Space::Lch => &[(0, 100.0, limit), (1, f32::MAX, 0.0)],
            _ => &[(0, 1.0, limit), (1, 1.0, limit), (2, 1.0, limit)],
        };
        for &(index, maximum, fraction) in targets {
            channels[index] = (channels[index] + (maximum * fraction - channels[index]) * amount).clamp(0.0, maximum);
        }
    }
    color = DynamicColor { components: channels, flags: Default::default(), ..color };
    Ok(format_color(color))
}

/// Interpolates without premultiplied alpha, unlike CSS, and along the shorter hue arc.
fn mix_channels(space: Space, mut from: [f32; 4], mut to: [f32; 4], amount: f32) -> [f32; 4] {
    if let Space::Hsl | Space::Lch = space {
        let hue = if space == Space::Hsl { 0 } else { 2 };
        // A gray has no hue, and takes that of the other color.
        if from[1] < 0.03 {
            from[hue] = to[hue];
        } else if to[1] < 0.03 {
            to[hue] = from[hue];
        }
        to[hue] = from[hue] + (to[hue] - from[hue] + 180.0).rem_euclid(360.0) - 180.0;
    }
    std::array::from_fn(|index| from[index] + (to[index] - from[index]) * amount)
}
