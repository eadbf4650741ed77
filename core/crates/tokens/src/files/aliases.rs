//! Resolves the aliases and pointers of one theme's tokens, and computes their CSS values.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use serde_json::Value as Json;
use storybook_model::format_unquoted;

use super::arithmetic::evaluate_arithmetic;
use super::bundle::get_at_path;
use super::composite::{ValueType, format_css_value, split_font_weight};
use super::layers::Theme;
use super::tree::{Dictionary, Entry, MAX_DEPTH, is_root_key, split_reference};
use super::{colors, figma};

const MAX_ALIAS_DEPTH: usize = 256;
/// Limits exponential growth when each alias references the previous one twice.
const MAX_SUBSTITUTED_BYTES: usize = 16_384;

/// Returns the range of each `{a.b}` in `text`, with its braces. A block of CSS declarations is not an alias.
pub fn find_aliases(text: &str) -> Vec<Range<usize>> {
    let find_alias = |(start, _): (usize, &str)| {
        let length = text[start + 1..].find(['{', '}', ';', '"'])?;
        let (name, rest) = text[start + 1..].split_at(length);
        (rest.starts_with('}') && !name.trim().is_empty() && !name.contains(": ")).then_some(start..start + length + 2)
    };
    text.match_indices('{').filter_map(find_alias).collect()
}

pub struct Computed<'a> {
    pub css: String,
    /// The value with its aliases, if it has any.
    pub written: Option<String>,
    pub type_name: Option<&'a str>,
    /// The value that an alias of this token takes. A composite keeps its parts, which a pointer can address.
    json: Json,
    byte_count: usize,
}

type Outcome<'a> = Result<Rc<Computed<'a>>, String>;

/// The state of resolving one token.
#[derive(Default)]
struct Substitution<'a> {
    depth: usize,
    byte_count: usize,
    alias_count: usize,
    /// The type of the token that was last referenced whole.
    target_type: Option<&'a str>,
}

/// A value after substitution, and the same value with each reference written as `{name}`.
type Substituted = (Json, Json);

pub struct Evaluator<'d, 'a> {
    dictionary: &'d Dictionary<'a>,
    theme: &'d Theme<'d>,
    /// The tokens of other kinds of sources, which the cascade resolves.
    external_names: &'d HashSet<&'d str>,
    outcomes: Vec<Option<Outcome<'a>>>,
}

impl<'d, 'a> Evaluator<'d, 'a> {
    pub fn new(dictionary: &'d Dictionary<'a>, theme: &'d Theme<'d>, external_names: &'d HashSet<&'d str>) -> Self {
        Self { dictionary, theme, external_names, outcomes: vec![None; dictionary.len()] }
    }

    /// Computes the token at `index` of the dictionary. The error is the cause.
    pub fn compute_token(&mut self, index: usize, depth: usize) -> Outcome<'a> {
        if depth > MAX_ALIAS_DEPTH {
            return Err(format!("it has a chain of more than {MAX_ALIAS_DEPTH} aliases"));
        }
        if let Some(outcome) = &self.outcomes[index] {
            return outcome.clone();
        }
        self.outcomes[index] = Some(Err("its aliases are circular".to_owned()));
        let outcome = self.evaluate_entry(index, depth).map(Rc::new);
        self.outcomes[index] = Some(outcome.clone());
        outcome
    }

    /// Returns the value of `entry` in this theme, and the opacity that replaces its own.
    fn select_value(&self, entry: Entry<'a>) -> (&'a Json, Option<&'a Json>) {
        let mode = entry.find_mode(self.theme);
        // A mode is a value, or an object that overrides the token's `$value` or `alpha`.
        let is_override = |mode: &&Json| {
            mode.as_object()
                .is_some_and(|fields| fields.keys().all(|key| key == "alpha") || fields.contains_key("$value"))
        };
        let (value, mode_alpha) = match mode.filter(is_override) {
            Some(mode) => (mode.get("$value").unwrap_or(entry.get_value()), mode.get("alpha")),
            None => (mode.unwrap_or(entry.get_value()), None),
        };
        (value, mode_alpha.or(entry.json.get("alpha")).filter(|alpha| alpha.is_number() || alpha.is_string()))
    }

    /// Returns the alias that Figma's export replaced with `value`, so that the target's themes apply.
    fn restore_figma_alias(&self, index: usize, value: &Json) -> Option<Json> {
        let target = figma::get_alias_target(self.dictionary[index].json)?;
        let is_opaque = value["alpha"].as_f64().is_none_or(|alpha| alpha >= 1.0);
        (is_opaque && self.dictionary.get_index_of(&target)? != index).then(|| format!("{{{target}}}").into())
    }

    fn evaluate_entry(&mut self, index: usize, depth: usize) -> Result<Computed<'a>, String> {
        let entry = self.dictionary[index];
        let (value, alpha) = self.select_value(entry);
        let figma_alias = self.restore_figma_alias(index, value);
        let mut state = Substitution { depth, ..Substitution::default() };
        let (mut json, written) = self.substitute_aliases(figma_alias.as_ref().unwrap_or(value), &mut state)?;
        let (has_alias, target_type) = (state.alias_count > 0, state.target_type.filter(|_| written.is_string()));
        let type_name = entry.get_property("type").and_then(Json::as_str).or(target_type).or(entry.group.type_name);
        let value_type = ValueType::parse(type_name.unwrap_or_default(), entry.layer.is_studio);
        let is_expression = has_alias && target_type.is_none() || entry.layer.is_studio;
        if let Some(text) = json.as_str().filter(|_| value_type == ValueType::Other && is_expression) {
            json = evaluate_arithmetic(text)?.into();
        }
        let mut css = format_css_value(&json, value_type)?;
        let mut written = has_alias.then(|| format_css_value(&written, value_type).ok()).flatten();

        let unmodified_css = css.clone();
        let mut adjustments = Vec::new();
        if let Some(alpha) = alpha {
            css = colors::set_alpha(&css, &self.substitute_aliases(alpha, &mut state)?.0)?;
            adjustments.push(format!("alpha {}", format_unquoted(alpha)));
        }
        let modifier = &entry.json["$extensions"]["studio.tokens"]["modify"];
        if !modifier.is_null() && type_name.is_none_or(|name| name == "color") {
            let (modifier, _) = self.substitute_aliases(modifier, &mut state)?;
            css = colors::apply_modifier(&css, &modifier)?;
            adjustments.push(format!("{} {}", format_unquoted(&modifier["type"]), format_unquoted(&modifier["value"])));
        }
        if !adjustments.is_empty() {
            written = written.map(|text| format!("{text} with {}", adjustments.join(" and ")));
        }
        if json.is_string() || css != unmodified_css || (json.is_number() && value_type != ValueType::Number) {
            json = css.as_str().into();
        }
        let byte_count = if json.is_string() { css.len() } else { json.to_string().len() };
        Ok(Computed { css, written, type_name, json, byte_count })
    }

    fn substitute_aliases(&mut self, value: &Json, state: &mut Substitution<'a>) -> Result<Substituted, String> {
        match value {
            Json::String(text) => self.substitute_text(text, state),
            Json::Array(items) => {
                let pairs = items.iter().map(|item| self.substitute_aliases(item, state));
                let (resolved, written): (Vec<_>, Vec<_>) = pairs.collect::<Result<_, _>>()?;
                Ok((resolved.into(), written.into()))
            }
            _ if let Some(reference) = value["$ref"].as_str() => match reference.starts_with('#') {
                true => self.resolve_reference(reference, state).map(|(json, _, name)| (json, name.into())),
                false => Err(format!("the $ref {reference} is circular, is a URL or has no target")),
            },
            Json::Object(fields) => {
                let (mut resolved, mut written) = (serde_json::Map::new(), serde_json::Map::new());
                for (key, field) in fields {
                    let (resolved_field, written_field) = self.substitute_aliases(field, state)?;
                    resolved.insert(key.clone(), resolved_field);
                    written.insert(key.clone(), written_field);
                }
                Ok((resolved.into(), written.into()))
            }
            _ => Ok((value.clone(), value.clone())),
        }
    }

    fn substitute_text(&mut self, text: &str, state: &mut Substitution<'a>) -> Result<Substituted, String> {
        let (mut resolved, mut written, mut offset) = (String::new(), String::new(), 0);
        for range in find_aliases(text) {
            let (json, css, name) = self.resolve_reference(&text[range.clone()], state)?;
            if range.len() == text.trim().len() {
                return Ok((json, name.into()));
            }
            resolved.extend([&text[offset..range.start], &css]);
            written.extend([&text[offset..range.start], &name]);
            (offset, state.target_type) = (range.end, None);
        }
        Ok(((resolved + &text[offset..]).into(), (written + &text[offset..]).into()))
    }

    /// Returns the target of an alias or a pointer as JSON and as CSS, and the reference in the form `{name}`.
    fn resolve_reference(
        &mut self,
        reference: &str,
        state: &mut Substitution<'a>,
    ) -> Result<(Json, String, String), String> {
        let mut keys = split_reference(reference);
        keys.retain(|key| !is_root_key(key));
        keys.truncate(2 * MAX_DEPTH);
        state.alias_count += 1;
        // The keys after the longest token name address a part of that token.
        let find_token = |length: usize| Some((self.dictionary.get_index_of(&keys[..length].join("."))?, length));
        let Some((index, length)) = (1..=keys.len()).rev().find_map(find_token) else {
            let name = keys.join(".");
            let name = name.trim_end_matches(".value");
            if !self.external_names.contains(name) {
                return Err(format!("it refers to {reference}, which is not defined"));
            }
            return Ok((format!("var({name})").into(), format!("var({name})"), format!("{{{name}}}")));
        };
        let (name_keys, property_keys) = keys.split_at(length);
        let part_keys = match property_keys {
            [first, rest @ ..] if first == "$value" || first == "value" => rest,
            _ => property_keys,
        };
        let target = self.compute_token(index, state.depth + 1)?;
        state.byte_count += target.byte_count;
        if state.byte_count > MAX_SUBSTITUTED_BYTES {
            return Err(format!("its aliases expand to more than {MAX_SUBSTITUTED_BYTES} bytes"));
        }
        let name = format!("{{{}}}", [name_keys, part_keys].concat().join("."));
        state.target_type = target.type_name.filter(|_| part_keys.is_empty());
        if part_keys.is_empty() {
            return Ok((target.json.clone(), target.css.clone(), name));
        }
        if let ([key], (weight, Some(style))) = (part_keys, split_font_weight(&target.css))
            && let "weight" | "style" = key.as_str()
        {
            let part = if key == "weight" { weight } else { style.to_owned() };
            return Ok((part.as_str().into(), part, name));
        }
        let part =
            get_at_path(&target.json, part_keys).or_else(|| get_at_path(self.dictionary[index].json, property_keys));
        let part = part.ok_or_else(|| format!("it refers to {reference}, which is not defined"))?;
        let part_type = ValueType::parse(part_keys.last().map_or("", String::as_str), true);
        Ok((part.clone(), format_css_value(part, part_type)?, name))
    }
}
