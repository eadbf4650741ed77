//! Merges a Panda configuration with its presets, and converts its tokens to definitions.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value as Json, json};
use storybook_model::{LoadError, TokenFormat, TokenNotes, format_unquoted};

use super::files::find_aliases;
use super::source::{Definition, TokenSource};
use super::{Color, parse_category};

const MAX_COMBINED_THEMES: usize = 64;
const TOKEN_PROPERTIES: [&str; 5] = ["value", "description", "deprecated", "type", "extensions"];

fn list_fields(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

/// Merges objects recursively and concatenates arrays, as Panda's `extend` does.
fn merge_deep(target: &mut Json, source: &Json) {
    match (target, source) {
        (Json::Object(target), Json::Object(fields)) => {
            fields.iter().for_each(|(key, field)| merge_deep(target.entry(key).or_insert(Json::Null), field));
        }
        (Json::Array(target), Json::Array(items)) => target.extend(items.iter().cloned()),
        (target, _) => *target = source.clone(),
    }
}

/// Merges the field `key` of `configs`. A later configuration replaces each child whole, then every `extend` applies.
fn merge_section(configs: &[Json], key: &str) -> Json {
    let children = configs.iter().flat_map(|config| list_fields(&config[key])).filter(|(name, _)| *name != "extend");
    let mut merged = Json::Object(children.map(|(name, child)| (name.clone(), child.clone())).collect());
    let extensions = configs.iter().map(|config| &config[key]["extend"]).filter(|extension| extension.is_object());
    extensions.for_each(|extension| merge_deep(&mut merged, extension));
    merged
}

/// The hash that Panda uses for the names of variables.
fn hash_name(name: &str) -> String {
    let units: Vec<u16> = name.encode_utf16().collect();
    let mut code = units.iter().rev().fold(5381_u32, |hash, unit| hash.wrapping_mul(33) ^ u32::from(*unit));
    let mut letters = Vec::new();
    loop {
        let digit = (code % 52) as u8;
        letters.push(char::from(digit + if digit > 25 { 39 } else { 97 }));
        if code <= 52 {
            return letters.into_iter().rev().collect();
        }
        code /= 52;
    }
}

struct VariableOptions<'a> {
    prefix: Option<&'a str>,
    is_hashed: bool,
}

impl<'a> VariableOptions<'a> {
    fn from_configs(configs: &'a [Json]) -> Self {
        // Each option is a value, or an object with the value for variables in `cssVar`.
        let get_option = |key: &str| {
            let option = configs.iter().rev().find_map(|config| config.get(key))?;
            Some(if option.is_object() { &option["cssVar"] } else { option })
        };
        let prefix = get_option("prefix").and_then(Json::as_str).filter(|prefix| !prefix.is_empty());
        Self { prefix, is_hashed: get_option("hash").is_some_and(|hash| hash == true) }
    }

    fn format_variable(&self, path: &[&str]) -> String {
        let (prefix, name) = (self.prefix.map(|prefix| format!("{prefix}-")).unwrap_or_default(), path.join("-"));
        if self.is_hashed {
            return format!("--{prefix}{}", hash_name(&name));
        }
        let convert_letter =
            |c: char| if c.is_ascii_uppercase() { format!("-{}", c.to_ascii_lowercase()) } else { c.to_string() };
        format!("--{prefix}{name}").chars().map(convert_letter).collect()
    }
}

/// Formats a value of the token category `category`. Returns `None` if it has no CSS form.
fn format_value(value: &Json, category: &str) -> Option<String> {
    let format_field = |key: &str| format_value(&value[key], "");
    let format_length = |key: &str| Some(format_field(key)? + if value[key].is_number() { "px" } else { "" });
    let format_list =
        |items: &Vec<Json>| items.iter().map(|item| format_value(item, category)).collect::<Option<Vec<_>>>();
    Some(match (value, category) {
        (Json::String(_) | Json::Number(_), _) => format_unquoted(value),
        (Json::Array(items), "easings") => format!("cubic-bezier({})", format_list(items)?.join(", ")),
        (Json::Array(items), _) => format_list(items)?.join(", "),
        (_, "shadows") => {
            let lengths =
                ["offsetX", "offsetY", "blur", "spread"].map(format_length).into_iter().collect::<Option<Vec<_>>>()?;
            format!(
                "{}{} {}",
                if value["inset"] == true { "inset " } else { "" },
                lengths.join(" "),
                format_field("color")?
            )
        }
        (_, "borders") => {
            let width = format_field("width")?;
            let unit = if width.parse::<f64>().is_ok() { "px" } else { "" };
            format!("{width}{unit} {} {}", format_field("style")?, format_field("color")?)
        }
        (_, "gradients") if value.get("position").is_some() => {
            format!("{} {}px", format_field("color")?, format_field("position")?)
        }
        (_, "gradients") => {
            format!(
                "{}-gradient({}, {})",
                format_field("type")?,
                format_field("placement")?,
                format_value(&value["stops"], category)?
            )
        }
        (_, "assets") if value["type"] == "url" => format!("url(\"{}\")", format_field("value")?),
        _ => return None,
    })
}

/// Whether the keys of `value` are conditions, and not the parts of a composite value.
fn has_conditions(value: &Json) -> bool {
    value.is_object() && ["$", "offsetX", "width", "stops", "type"].iter().all(|key| value.get(key).is_none())
}

struct PandaToken<'a> {
    path: Vec<&'a str>,
    json: &'a Json,
    /// By the conditions that must all hold.
    values: IndexMap<Vec<String>, &'a Json>,
}

impl<'a> PandaToken<'a> {
    fn add_values(&mut self, value: &'a Json, conditions: &[String]) {
        if !has_conditions(value) {
            self.values.insert(conditions.to_vec(), value);
            return;
        }
        // `base` applies first, wherever it is written.
        let base = value.get("base").map(|base| ("base", base));
        for (key, inner) in base
            .into_iter()
            .chain(list_fields(value).map(|(key, inner)| (key.as_str(), inner)).filter(|(key, _)| *key != "base"))
        {
            let name = key.trim_start_matches("_os").trim_start_matches('_').to_lowercase();
            let condition = Some(name).filter(|name| !matches!(name.as_str(), "base" | "light" | "default"));
            self.add_values(inner, &conditions.iter().cloned().chain(condition).collect::<Vec<_>>());
        }
    }
}

#[derive(Default)]
struct PandaDictionary<'a> {
    tokens: IndexMap<String, PandaToken<'a>>,
    /// The groups that could not be evaluated.
    unknown_groups: Vec<String>,
}

impl<'a> PandaDictionary<'a> {
    /// Adds the tokens under `json`, whose values apply under `conditions`.
    fn add_tokens(&mut self, json: &'a Json, path: &[&'a str], conditions: &[String]) {
        let value = json.get("value").filter(|_| !path.is_empty());
        if let Some(value) = value {
            let create_token = || PandaToken { path: path.to_vec(), json, values: IndexMap::new() };
            self.tokens.entry(path.join(".")).or_insert_with(create_token).add_values(value, conditions);
        }
        for (key, child) in
            list_fields(json).filter(|(key, _)| value.is_none() || !TOKEN_PROPERTIES.contains(&key.as_str()))
        {
            match key.as_str() {
                "$" if child == "undefined" => {}
                "$" => self.unknown_groups.push(path.join(".")),
                "DEFAULT" => self.add_tokens(child, path, conditions),
                key => self.add_tokens(child, &[path, &[key]].concat(), conditions),
            }
        }
    }

    /// Converts `{a.b}` to `var(a.b)`, and `{colors.a/50}` to that color at 50% opacity. An alias of an undefined token
    /// stays, and is appended to `undefined_aliases`.
    fn convert_aliases(&self, text: &str, undefined_aliases: &mut IndexSet<String>) -> String {
        let (mut converted, mut offset) = (String::new(), 0);
        for range in find_aliases(text) {
            let alias = text[range.start + 1..range.end - 1].trim();
            let format_mix = |(color, opacity): (&str, &str)| {
                let opacity_token =
                    self.tokens.get(&format!("opacity.{opacity}")).and_then(|token| token.values.first());
                let percent = match opacity_token {
                    Some((_, value)) => (format_unquoted(value).parse::<f64>().ok()? * 1e6).round() / 1e4,
                    None => opacity.parse().ok()?,
                };
                let color = if self.tokens.contains_key(color) {
                    format!("var({color})")
                } else {
                    Color::parse(color).map(|_| color.to_owned())?
                };
                Some(format!("color-mix(in srgb, {color} {percent}%, transparent)"))
            };
            let reference = self.tokens.contains_key(alias).then(|| format!("var({alias})"));
            let reference = reference.or_else(|| alias.split_once('/').and_then(format_mix));
            undefined_aliases.extend(reference.is_none().then(|| text[range.clone()].to_owned()));
            converted.extend([&text[offset..range.start], reference.as_deref().unwrap_or(&text[range.clone()])]);
            offset = range.end;
        }
        converted + &text[offset..]
    }
}

impl TokenSource {
    /// `configs` are the presets in ascending priority, then the configuration. `label` identifies it in messages.
    pub fn from_panda_configs(configs: &[Json], label: &str) -> Self {
        let (theme, themes) = (merge_section(configs, "theme"), merge_section(configs, "themes"));
        let (mut breakpoints, mut sizes) = (Map::new(), Map::new());
        for (name, value) in list_fields(&theme["breakpoints"]).filter(|(name, _)| *name != "$") {
            breakpoints.insert(name.clone(), json!({ "value": value }));
            sizes.insert(format!("breakpoint-{name}"), json!({ "value": value }));
        }
        let breakpoint_tokens = json!({ "breakpoints": breakpoints, "sizes": sizes });
        let mut dictionary = PandaDictionary::default();
        for tree in [&theme["tokens"], &theme["semanticTokens"], &breakpoint_tokens] {
            dictionary.add_tokens(tree, &[], &[]);
        }
        for (name, variant) in list_fields(&themes) {
            for tree in [&variant["tokens"], &variant["semanticTokens"]] {
                dictionary.add_tokens(tree, &[], std::slice::from_ref(name));
            }
        }

        let mut source = Self::default();
        for group in dictionary.unknown_groups.iter().map(String::as_str).chain(theme.get("$").map(|_| "")) {
            let cause = format!("in {label}, its value is computed at run time");
            let subject = || LoadError::new(format!("some tokens of {label}"), "they are computed at run time");
            source.load_errors.push(match group {
                "" => subject().with_kind(storybook_model::LoadErrorKind::Uncomputed),
                name => LoadError::from_token(name, cause),
            });
        }
        let all_conditions = dictionary.tokens.values().flat_map(|token| token.values.keys());
        let combined_themes: IndexSet<&Vec<String>> =
            all_conditions.filter(|conditions| conditions.len() > 1).collect();
        let options = VariableOptions::from_configs(configs);
        for (name, token) in &dictionary.tokens {
            // In a combination of conditions, the most specific value that applies wins.
            let mut values = token.values.clone();
            for theme in combined_themes.iter().take(MAX_COMBINED_THEMES) {
                let applicable =
                    token.values.iter().filter(|(conditions, _)| conditions.iter().all(|name| theme.contains(name)));
                let most_specific = applicable
                    .max_by_key(|(conditions, _)| conditions.len())
                    .filter(|(conditions, _)| !conditions.is_empty());
                values.extend(most_specific.map(|(_, value)| ((*theme).clone(), *value)));
            }
            let deprecated = &token.json["deprecated"];
            let notes = TokenNotes {
                format: TokenFormat::Panda,
                description: token.json["description"].as_str().map(str::to_owned),
                deprecated: deprecated.as_str().map(str::to_owned).or((deprecated == true).then(String::new)),
                variable: Some(options.format_variable(&token.path)),
                ..TokenNotes::default()
            };
            let (category, mut undefined_aliases) = (token.path.first().copied().unwrap_or_default(), IndexSet::new());
            for (conditions, value) in values {
                let Some(value) = format_value(value, category) else {
                    source
                        .load_errors
                        .push(LoadError::from_token(name, format!("in {label}, its value cannot be computed")));
                    continue;
                };
                let value = dictionary.convert_aliases(&value, &mut undefined_aliases);
                let (name, notes, category) = (name.clone(), notes.clone(), parse_category(category));
                let mut definition =
                    Definition { name, value, notes, category, is_authored: true, ..Definition::default() };
                definition.position.theme = (!conditions.is_empty()).then(|| conditions.join(" "));
                source.definitions.push(definition);
            }
            let report_alias =
                |alias| LoadError::from_token(name, format!("in {label}, it refers to {alias}, which was not found"));
            source.load_errors.extend(undefined_aliases.into_iter().map(report_alias));
        }
        source
    }
}
