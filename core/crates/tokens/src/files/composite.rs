//! Converts the values of token files to CSS. The parts of a composite value that its CSS shorthand cannot hold follow
//! it as declarations: `400 16px Inter; letter-spacing: 1px`.

use heck::{ToKebabCase, ToLowerCamelCase};
use serde_json::{Map, Value as Json};
use storybook_model::{format_unquoted, is_listed, normalize_name};

use super::arithmetic::{evaluate_arithmetic, format_number};
use super::colors;

/// The weight names of DTCG and Tokens Studio.
const FONT_WEIGHTS: [(&str, &str); 10] = [
    ("100", "thin hairline"),
    ("200", "extralight ultralight extraleicht"),
    ("300", "light leicht"),
    ("400", "normal regular book buch"),
    ("500", "medium kraeftig kräftig"),
    ("600", "semibold demibold halbfett"),
    ("700", "bold dreiviertelfett"),
    ("800", "extrabold ultrabold fett"),
    ("900", "black heavy super extrafett"),
    ("950", "extrablack ultrablack ultra"),
];

/// The rules that apply to a value.
#[derive(Clone, Copy, PartialEq)]
pub enum ValueType {
    /// A length that is in pixels if it has no unit.
    Pixels,
    /// A length that is kept without a unit, because the project's build selects one.
    Dimension,
    Number,
    /// A number that may be written as a percentage.
    Ratio,
    LetterSpacing,
    FontFamily,
    FontWeight,
    CubicBezier,
    /// An icon font's character, as an HTML entity.
    Html,
    Text,
    Other,
}

impl ValueType {
    /// Parses the type of a token, or the key of a part of a composite value.
    pub fn parse(name: &str, is_studio: bool) -> Self {
        match normalize_name(name).as_str() {
            "dimension" | "fontsize" if !is_studio => Self::Dimension,
            "dimension" | "fontsize" | "fontsizes" | "spacing" | "sizing" | "borderradius" | "borderwidth"
            | "width" | "height" | "paragraphspacing" | "paragraphindent" | "offsetx" | "offsety" | "x" | "y"
            | "blur" | "spread" | "dasharray" => Self::Pixels,
            "number" | "duration" | "delay" => Self::Number,
            "lineheight" | "lineheights" | "opacity" => Self::Ratio,
            "letterspacing" => Self::LetterSpacing,
            "fontfamily" | "fontfamilies" => Self::FontFamily,
            "fontweight" | "fontweights" => Self::FontWeight,
            "cubicbezier" | "timingfunction" => Self::CubicBezier,
            "string" | "text" | "content" | "asset" | "link" | "typography" => Self::Text,
            "html" => Self::Html,
            _ => Self::Other,
        }
    }
}

/// Splits a weight such as `Semi Bold Italic` into its number and its style.
pub fn split_font_weight(text: &str) -> (String, Option<&'static str>) {
    let name = normalize_name(text);
    let style = ["italic", "oblique"].into_iter().find(|style| name.ends_with(style));
    let name = Some(name.trim_end_matches(style.unwrap_or(" "))).filter(|name| !name.is_empty()).unwrap_or("normal");
    match FONT_WEIGHTS.iter().find(|(number, names)| *number == name || is_listed(names, name)) {
        Some((number, _)) if !text.contains('{') => ((*number).to_owned(), style),
        _ => (text.to_owned(), None),
    }
}

fn quote_font_name(name: &str) -> String {
    let needs_quotes = name.contains(' ') && !name.starts_with('\'') && !name.contains(['"', '(', '{']);
    let quote = if name.contains('\'') { '"' } else { '\'' };
    if needs_quotes { format!("{quote}{name}{quote}") } else { name.to_owned() }
}

fn format_scalar(text: &str, value_type: ValueType) -> Result<String, String> {
    use ValueType::*;
    let evaluate_with = |convert: fn(&str) -> Option<String>| {
        let values = evaluate_arithmetic(text)?;
        let is_list = !values.contains(['(', '{']);
        let convert_value = |value: &str| convert(value).filter(|_| is_list).unwrap_or_else(|| value.to_owned());
        Ok(values.split(' ').map(convert_value).collect::<Vec<_>>().join(" "))
    };
    fn add_pixels(value: &str) -> Option<String> {
        value.parse::<f64>().is_ok_and(|number| number.is_normal()).then(|| format!("{value}px"))
    }
    fn convert_percentage(value: &str) -> Option<String> {
        Some(format_number(value.strip_suffix('%')?.parse::<f64>().ok()? / 100.0))
    }
    match value_type {
        Pixels => evaluate_with(add_pixels),
        Ratio => evaluate_with(convert_percentage),
        LetterSpacing => {
            evaluate_with(|value| convert_percentage(value).map(|ratio| ratio + "em").or_else(|| add_pixels(value)))
        }
        Dimension | Number => evaluate_arithmetic(text),
        FontFamily if text.contains('(') => Ok(text.to_owned()),
        FontFamily => Ok(text.split(',').map(|name| quote_font_name(name.trim())).collect::<Vec<_>>().join(", ")),
        FontWeight => Ok(match split_font_weight(text) {
            (weight, Some(style)) => format!("{weight} {style}"),
            (weight, None) => weight,
        }),
        Html if let Some(code) = text.strip_prefix("&#x").and_then(|rest| rest.strip_suffix(';')) => {
            Ok(format!("'\\{code}'"))
        }
        Html | Text => Ok(text.to_owned()),
        CubicBezier | Other => Ok(colors::convert_rgba_calls(text, 0)),
    }
}

pub fn format_color_value(value: &Json) -> Result<String, String> {
    format_css_value(value, ValueType::Other)
}

/// The error names the part of `value` that is invalid.
pub fn format_css_value(value: &Json, value_type: ValueType) -> Result<String, String> {
    match value {
        Json::Null => Err("its value is null".to_owned()),
        Json::Number(number) => format_scalar(&number.as_f64().unwrap_or_default().to_string(), value_type),
        Json::Bool(_) | Json::String(_) => format_scalar(format_unquoted(value).trim(), value_type),
        Json::Array(items) => {
            let texts = items.iter().map(|item| format_css_value(item, value_type)).collect::<Result<Vec<_>, _>>()?;
            let is_untyped_curve = value_type == ValueType::Other && items.iter().all(Json::is_number);
            Ok(match value_type {
                _ if items.len() == 4 && (value_type == ValueType::CubicBezier || is_untyped_curve) => {
                    format!("cubic-bezier({})", texts.join(", "))
                }
                ValueType::Pixels | ValueType::Dimension => texts.join(" "),
                _ => texts.join(", "),
            })
        }
        _ if value.get("$").is_some() => Err("its value is computed at run time".to_owned()),
        _ if ["colorSpace", "components", "hex"].iter().any(|key| value.get(key).is_some()) => {
            colors::format_dtcg_color(value)
        }
        _ if let Some(color) = colors::format_channel_color(value) => Ok(color),
        _ if let Some(unit) = value["unit"].as_str() => {
            Ok(format_css_value(&value["value"], ValueType::Number)? + unit)
        }
        Json::Object(fields) => Composite::new(fields).format_parts(),
    }
}

/// The parts of a composite value that are not yet formatted.
struct Composite(Map<String, Json>);

impl Composite {
    /// A part may have its CSS name, such as `font-style`.
    fn new(fields: &Map<String, Json>) -> Self {
        let normalize_key = |key: &String| match key.starts_with("font-") || key == "line-height" {
            true => key.to_lower_camel_case(),
            false => key.clone(),
        };
        Self(fields.iter().map(|(key, value)| (normalize_key(key), value.clone())).collect())
    }

    fn has_part(&self, key: &str) -> bool {
        self.0.get(key).is_some_and(|value| !value.is_null() && value != "")
    }

    /// Removes and formats the part `key`.
    fn take_part(&mut self, key: &str) -> Result<Option<String>, String> {
        let value = self.0.shift_remove(key).filter(|value| !value.is_null() && value != "");
        value.map(|value| format_css_value(&value, ValueType::parse(key, true))).transpose()
    }

    fn take_color(&mut self) -> Result<Option<String>, String> {
        match (self.take_part("color")?, self.0.shift_remove("alpha")) {
            (Some(color), Some(alpha)) if color.contains('{') => Ok(Some(format!("rgba({color}, {alpha})"))),
            (Some(color), Some(alpha)) => colors::set_alpha(&color, &alpha).map(Some),
            (color, _) => Ok(color),
        }
    }

    fn format_parts(mut self) -> Result<String, String> {
        if let Some((weight, Some(style))) = self.0.get("fontWeight").and_then(Json::as_str).map(split_font_weight) {
            self.0.insert("fontWeight".to_owned(), weight.into());
            self.0.entry("fontStyle").or_insert(style.into());
        }
        let shorthand = if ["blur", "offsetX", "offsetY"].iter().any(|key| self.has_part(key))
            || self.has_part("y") && self.has_part("color")
        {
            self.take_shadow()?
        } else if self.has_part("fontSize") && self.has_part("fontFamily") {
            self.take_font()?
        } else if self.has_part("duration") {
            vec![self.take_part("duration")?, self.take_part("timingFunction")?, self.take_part("delay")?]
        } else if self.has_part("width") && (self.has_part("style") || self.has_part("color")) {
            let (width, color) = (self.take_part("width")?, self.take_color()?);
            // The declarations of a stroke style follow the whole shorthand.
            let stroke = self.take_part("style")?.unwrap_or_default();
            let (style, declarations) = stroke.split_at(stroke.find(';').unwrap_or(stroke.len()));
            let shorthand =
                [width, Some(style.to_owned()), color].into_iter().flatten().filter(|part| !part.is_empty());
            vec![Some(shorthand.collect::<Vec<_>>().join(" ") + declarations)]
        } else if self.has_part("dashArray") {
            vec![Some("dashed".to_owned())]
        } else if self.has_part("position") && self.has_part("color") {
            let format_position = |text: String| match text.parse::<f64>() {
                Ok(ratio) => format_number(ratio.clamp(0.0, 1.0) * 100.0) + "%",
                Err(_) => text,
            };
            vec![self.take_color()?, self.take_part("position")?.map(format_position)]
        } else {
            Vec::new()
        };
        let mut parts = vec![shorthand.into_iter().flatten().collect::<Vec<_>>().join(" ")];
        for (key, value) in self.0.into_iter().filter(|(_, value)| !value.is_null() && value != "") {
            let property = match key.as_str() {
                "dashArray" | "lineCap" => format!("stroke-{}", key.to_lowercase()),
                "textCase" => "text-transform".to_owned(),
                _ if ["-", "Webkit", "Moz"].iter().any(|vendor| key.starts_with(vendor)) => {
                    format!("-{}", key.to_kebab_case())
                }
                _ => key.to_kebab_case(),
            };
            parts.push(format!("{property}: {}", format_css_value(&value, ValueType::parse(&key, true))?));
        }
        parts.retain(|part| !part.is_empty());
        if parts.is_empty() { Err("its value is an empty object".to_owned()) } else { Ok(parts.join("; ")) }
    }

    fn take_shadow(&mut self) -> Result<Vec<Option<String>>, String> {
        let flags = [self.take_part("inset")?, self.take_part("type")?];
        let is_inset = flags.iter().flatten().any(|flag| matches!(flag.as_str(), "true" | "inset" | "innerShadow"));
        let mut parts = vec![is_inset.then(|| "inset".to_owned())];
        for (key, studio_key) in [("offsetX", "x"), ("offsetY", "y"), ("blur", "blur"), ("spread", "spread")] {
            parts.push(self.take_part(key)?.or(self.take_part(studio_key)?).or(Some("0".to_owned())));
        }
        parts.push(self.take_color()?);
        Ok(parts)
    }

    fn take_font(&mut self) -> Result<Vec<Option<String>>, String> {
        let (style, weight) = (self.take_part("fontStyle")?, self.take_part("fontWeight")?);
        // Figma's automatic line height is that of the font.
        let line_height = self.take_part("lineHeight")?.filter(|height| !height.eq_ignore_ascii_case("auto"));
        let size = self
            .take_part("fontSize")?
            .map(|size| size + &line_height.map(|height| format!("/{height}")).unwrap_or_default());
        Ok(vec![style, weight, size, self.take_part("fontFamily")?])
    }
}
