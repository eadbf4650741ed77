//! The built-in functions of Sass and Less for numbers, lists, maps and strings, and CSS's own functions.

use super::expression::Environment;
use super::value::{Arguments, ListKind, Number, Value};
use super::{Dialect, colors};

/// The functions that are passed to the browser. Any other name may be a function that could not be loaded.
const CSS_FUNCTIONS: &str = "attr blur brightness calc clamp color color-mix contrast cubic-bezier drop-shadow env fit-content \
    format grayscale hsl hsla hue-rotate hwb image-set invert lab lch light-dark linear max min minmax oklab oklch opacity \
    repeat rgb rgba rotate saturate scale sepia steps theme translate translate3d translatex translatey url var";

/// Units that Sass converts to no other unit.
const RELATIVE_UNITS: &str = "% ch em ex lh rem vh vmax vmin vw";

/// The global name of the function `name` in Sass's built-in module `module`.
pub fn get_global_name(module: &str, name: &str) -> String {
    match (module, name) {
        ("map", _) | ("list", "separator") => format!("{module}-{name}"),
        ("string", "length" | "index" | "slice") => format!("str-{name}"),
        ("color", "adjust" | "scale" | "change") => format!("{name}-color"),
        ("math", "is-unitless") => "unitless".into(),
        ("math", "compatible") => "comparable".into(),
        _ => name.into(),
    }
}

/// Returns `None` if the function does not exist or its result cannot be computed.
pub fn call_built_in(environment: &mut dyn Environment, name: &str, arguments: &Arguments) -> Option<Value> {
    let dialect = environment.get_dialect();
    let values: Vec<Value> = arguments.positional.iter().cloned().map(Value::resolve_division).collect();
    let get_cost = |value: &Value| value.as_text().map(str::len).or(value.get_items().map(<[_]>::len)).unwrap_or(0);
    environment.get_budget().consume_fuel(values.iter().map(get_cost).sum()).then_some(())?;
    if let Some(color) = colors::call_color_function(name, &values, &arguments.named, dialect) {
        return Some(color);
    }
    arguments.named.is_empty().then_some(())?;
    let result = call_number_function(name, &values, dialect)
        .or_else(|| call_list_function(name, &values))
        .or_else(|| call_map_function(name.strip_prefix("map-")?, &values))
        .or_else(|| call_string_function(name, &values))
        .or_else(|| format_css_call(name, &arguments.positional))?;
    environment.get_budget().consume_fuel(get_cost(&result)).then_some(result)
}

fn format_css_call(name: &str, values: &[Value]) -> Option<Value> {
    let is_css = name.ends_with("-gradient") || CSS_FUNCTIONS.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    // With a color, these names are the preprocessor's functions and not CSS filters.
    let is_color_function = matches!(name, "contrast" | "grayscale" | "invert" | "opacity" | "saturate" | "color")
        && values.first().and_then(Value::as_text).and_then(crate::Color::parse).is_some();
    let texts: Vec<String> = values.iter().map(|value| value.to_css(true)).collect::<Option<_>>()?;
    (is_css && !is_color_function).then(|| Value::from_unquoted(&format!("{name}({})", texts.join(", "))))
}

fn call_number_function(name: &str, values: &[Value], dialect: Dialect) -> Option<Value> {
    let (first, rest) = values.split_first()?;
    let (number, second) = (first.as_number()?, rest.first().and_then(Value::as_number));
    let value = number.value;
    Some(Value::Number(match (name, rest) {
        ("calc", []) => number.clone(),
        ("div", [_]) => number.multiply(second?, -1),
        ("percentage", []) => Number::new(value * 100.0, "%"),
        ("round", []) => number.with_value(value.round()),
        ("round", [_]) if dialect == Dialect::Less => {
            let scale = 10_f64.powf(second?.value);
            number.with_value((value * scale).round() / scale)
        }
        ("ceil", []) => number.with_value(value.ceil()),
        ("floor", []) => number.with_value(value.floor()),
        ("abs", []) => number.with_value(value.abs()),
        ("sqrt", []) => number.with_value(value.sqrt()),
        ("pow", [_]) => number.with_value(value.powf(second?.value)),
        ("min" | "max", _) => {
            let select = |best: &Number, other: &Value| {
                let other = other.as_number().filter(|other| best.find_common_unit(other).is_some())?;
                Some(if (other.value < best.value) == (name == "min") { other } else { best }.clone())
            };
            rest.iter().try_fold(number.clone(), |best, other| select(&best, other))?
        }
        ("unit", []) if dialect == Dialect::Sass => return Some(Value::from_string(number.get_unit()?, true)),
        ("unit", []) => Number::new(value, ""),
        ("unit", [unit]) => Number::new(value, unit.as_text()?),
        ("unitless", []) => return Some(Value::Bool(number.units.is_empty())),
        ("comparable", [_]) if number.find_common_unit(second?).is_some() => return Some(Value::Bool(true)),
        ("comparable", [_]) => {
            let is_relative = |unit: &&str| RELATIVE_UNITS.split(' ').any(|relative| relative == *unit);
            return [number.get_unit()?, second?.get_unit()?].iter().any(is_relative).then_some(Value::Bool(false));
        }
        _ => return None,
    }))
}

/// The outer `Option` is `None` if a comparison is unknown.
fn find_index<'a>(items: impl Iterator<Item = &'a Value>, target: &Value) -> Option<Option<usize>> {
    for (index, item) in items.enumerate() {
        if item.is_equal(target)? {
            return Some(Some(index));
        }
    }
    Some(None)
}

/// Converts a position that counts from 1, or backward from -1, to an index.
fn to_index(position: &Value, length: usize) -> Option<usize> {
    let position = position.as_number()?.value;
    if position < 0.0 { length.checked_sub(-position as usize) } else { (position as usize).checked_sub(1) }
}

fn call_list_function(name: &str, values: &[Value]) -> Option<Value> {
    let (list, rest) = values.split_first()?;
    let items = list.get_items()?;
    let concatenate = |additions: &[Value], fallback_kind: Option<ListKind>, separator: &[Value]| {
        let kind = match separator.first().map(Value::as_text) {
            Some(Some("comma")) => ListKind::Comma,
            Some(Some("space")) => ListKind::Space,
            Some(Some("slash")) => ListKind::Slash,
            _ => list.get_list_kind().filter(|_| !items.is_empty()).or(fallback_kind).unwrap_or(ListKind::Space),
        };
        Value::from_items([items, additions].concat(), if kind == ListKind::Map { ListKind::Comma } else { kind })
    };
    Some(match (name, rest) {
        ("length", []) => Value::from_count(items.len()),
        ("nth" | "extract", [position]) => items.get(to_index(position, items.len())?)?.clone(),
        ("index", [item]) => find_index(items.iter(), item)?.map_or(Value::Null, |index| Value::from_count(index + 1)),
        ("append", [item, separator @ ..]) => concatenate(std::slice::from_ref(item), None, separator),
        ("join", [other, separator @ ..]) => concatenate(other.get_items()?, other.get_list_kind(), separator),
        ("zip", _) => {
            let lists: Vec<&[Value]> = values.iter().map(Value::get_items).collect::<Option<_>>()?;
            let get_row = |index| lists.iter().map(|list| list.get(index).cloned()).collect::<Option<Vec<_>>>();
            let rows = (0..items.len()).map_while(get_row).map(|row| Value::from_items(row, ListKind::Space));
            Value::from_items(rows.collect(), ListKind::Comma)
        }
        ("slash", _) => Value::from_items(values.to_vec(), ListKind::Slash),
        ("type-of", []) => Value::from_unquoted(match list {
            Value::Null | Value::Unknown => "null",
            Value::Bool(_) => "bool",
            Value::Number(_) => "number",
            Value::String { text, is_quoted: false, .. } if crate::Color::parse(text).is_some() => "color",
            Value::String { text, is_quoted: false, .. } if text.starts_with("calc(") => "calculation",
            Value::String { .. } => "string",
            Value::List(list) if list.kind == ListKind::Map => "map",
            Value::List(_) => "list",
        }),
        _ => return None,
    })
}

/// The outer `Option` is `None` if `map` is not a map, or a comparison is unknown.
pub fn get_map_entry(map: &Value, key: &Value) -> Option<Option<Value>> {
    let entries = map.get_entries()?;
    Some(find_index(entries.iter().map(|(key, _)| key), key)?.map(|index| entries[index].1.clone()))
}

/// Merges the map `additions` into `map`, and if `is_deep` also the maps that both have under one key.
fn merge_maps(map: &Value, additions: &Value, is_deep: bool) -> Option<Value> {
    let to_keyed_entry = |entry: (Value, Value)| Some(((entry.0.as_text().is_some(), entry.0.to_css(false)?), entry));
    let mut entries: indexmap::IndexMap<_, _> =
        map.get_entries()?.into_iter().map(to_keyed_entry).collect::<Option<_>>()?;
    for entry in additions.get_entries()? {
        let (identity, (key, value)) = to_keyed_entry(entry)?;
        let (_, existing) = entries.entry(identity).or_insert((key, Value::Null));
        let is_map = |value: &Value| value.get_list_kind() == Some(ListKind::Map);
        *existing = if is_deep && is_map(&value) && (is_map(existing) || existing.is_truthy().is_none()) {
            merge_maps(existing, &value, true).unwrap_or_default()
        } else {
            value
        };
    }
    Some(Value::from_entries(entries.into_values().collect()))
}

fn call_map_function(name: &str, values: &[Value]) -> Option<Value> {
    let (map, rest) = values.split_first()?;
    let find_nested_entry = || {
        rest.iter()
            .try_fold(Some(map.clone()), |inner, key| inner.map_or(Some(None), |inner| get_map_entry(&inner, key)))
    };
    Some(match (name, rest) {
        ("get", [_, ..]) => find_nested_entry()?.unwrap_or(Value::Null),
        ("has-key", [_, ..]) => Value::Bool(find_nested_entry()?.is_some()),
        ("merge" | "deep-merge", [additions]) => merge_maps(map, additions, name == "deep-merge")?,
        ("set", [key, value]) => merge_maps(map, &Value::from_entries(vec![(key.clone(), value.clone())]), false)?,
        ("keys" | "values", []) => {
            let items = map.get_entries()?.into_iter().map(|(key, value)| if name == "keys" { key } else { value });
            Value::from_items(items.collect(), ListKind::Comma)
        }
        ("remove", keys) => {
            let mut entries = Vec::new();
            for entry in map.get_entries()? {
                entries.extend(find_index(keys.iter(), &entry.0)?.is_none().then_some(entry));
            }
            Value::from_entries(entries)
        }
        _ => return None,
    })
}

fn call_string_function(name: &str, values: &[Value]) -> Option<Value> {
    let (first, rest) = values.split_first()?;
    if name == "inspect" {
        return Some(Value::from_unquoted(&first.to_css(true).filter(|text| !text.is_empty())?));
    }
    let Value::String { text, is_quoted, .. } = first else { return None };
    Some(match (name, rest) {
        ("quote" | "unquote" | "e", []) => Value::from_string(text, name == "quote"),
        ("to-lower-case", []) => Value::from_string(&text.to_ascii_lowercase(), *is_quoted),
        ("to-upper-case", []) => Value::from_string(&text.to_ascii_uppercase(), *is_quoted),
        ("str-length", []) => Value::from_count(text.chars().count()),
        ("str-index", [substring]) => text
            .find(substring.as_text()?)
            .map_or(Value::Null, |offset| Value::from_count(text[..offset].chars().count() + 1)),
        ("str-slice", [start, end @ ..]) => {
            let length = text.chars().count();
            start.as_number().filter(|_| end.iter().all(|end| end.as_number().is_some()))?;
            let end =
                end.first().map_or(length, |end| to_index(end, length).map_or(0, |index| index.saturating_add(1)));
            let slice: String = text.chars().take(end).skip(to_index(start, length).unwrap_or(0)).collect();
            Value::from_string(&slice, *is_quoted)
        }
        _ => return None,
    })
}
