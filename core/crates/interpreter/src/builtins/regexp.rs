//! Regular expressions over short strings. They exist only in library mode.

use std::ops::Range;
use std::sync::Arc;

use storybook_syntax::RegExp;

use super::get_arg;
use crate::heap::{ObjectKind, Slot, Value};
use crate::interpreter::Interpreter;

const MAX_TEXT_BYTES: usize = 400;
const MAX_SOURCE_BYTES: usize = 200;

/// The range of a match, and then that of each group.
type Captures = Vec<Option<Range<usize>>>;

fn get_captured_text(text: &str, range: &Option<Range<usize>>) -> Value {
    range.clone().map_or(Value::Undefined, |range| Value::from_text(&text[range]))
}

/// Expands `$1` to `$9` in `template`. Returns `None` for any other use of `$`.
fn expand_replacement(template: &str, text: &str, captures: &Captures) -> Option<String> {
    let mut pieces = template.split('$');
    let start = pieces.next()?.to_owned();
    pieces.try_fold(start, |expanded, piece| {
        let group: usize = piece.get(..1)?.parse().ok().filter(|group| *group > 0 && captures.len() <= 10)?;
        Some(expanded + captures.get(group)?.clone().map_or("", |range| &text[range]) + &piece[1..])
    })
}

impl Interpreter<'_> {
    pub(super) fn create_regexp(&mut self, source: &Value, flags: &Value) -> Option<Value> {
        let flags = if *flags == Value::Undefined { "".into() } else { self.get_string(flags)? };
        let source = self.get_string(source).filter(|source| source.len() <= MAX_SOURCE_BYTES)?;
        let is_supported = flags.chars().all(|flag| "gi".contains(flag)) && self.consume_fuel(source.len());
        let regexp = Arc::new(is_supported.then(|| RegExp::parse(&source, &flags))??);
        let object = self.new_object(ObjectKind::RegExp { regexp, is_global: flags.contains('g') });
        self.object_mut(object).fields.insert("source".into(), Slot::Value(Value::String(source)));
        Some(Value::Object(object))
    }

    fn get_regexp(&mut self, value: &Value) -> Option<(Arc<RegExp>, bool)> {
        let value = self.force(value);
        let ObjectKind::RegExp { regexp, is_global } = self.get_kind(&value)? else { return None };
        Some((regexp.clone(), *is_global))
    }

    /// The first match in `text`, or every match if `is_global`.
    fn find_matches(&mut self, regexp: &RegExp, text: &str, is_global: bool) -> Option<Vec<Captures>> {
        let (mut matches, mut offset) = (Vec::new(), 0);
        (text.len() <= MAX_TEXT_BYTES && text.is_ascii()).then_some(())?;
        while offset <= text.len() && (is_global || matches.is_empty()) {
            self.consume_fuel(regexp.estimate_cost(text) / 8).then_some(())?;
            let Some(captures) = regexp.find_captures(text, offset) else { break };
            let range = captures.first()?.clone()?;
            offset = range.end + usize::from(range.is_empty());
            matches.push(captures);
        }
        Some(matches)
    }

    /// Implements the methods of a regular expression, and the string methods that take one.
    pub(super) fn call_regexp_method(&mut self, name: &str, this: &Value, args: &[Value]) -> Option<Value> {
        let (pattern, text) = match name {
            "test" | "exec" => (this, get_arg(args, 0)),
            "match" | "replace" | "replaceAll" | "split" => (get_arg(args, 0), this),
            _ => return None,
        };
        let ((regexp, is_global), text) = (self.get_regexp(pattern)?, self.stringify(text)?);
        let matches = self.find_matches(&regexp, &text, is_global || name == "split")?;
        let items = match (name, matches.first()) {
            // These methods of a global expression depend on its earlier matches.
            ("test" | "exec", _) if is_global => return None,
            ("test", first_match) => return Some(Value::Bool(first_match.is_some())),
            ("match" | "exec", None) => return Some(Value::Null),
            ("match", _) if is_global => {
                matches.iter().map(|captures| get_captured_text(&text, &captures[0])).collect()
            }
            ("match" | "exec", Some(captures)) => {
                captures.iter().map(|range| get_captured_text(&text, range)).collect()
            }
            ("split", _) => {
                let limit = args
                    .get(1)
                    .map_or(Some(f64::MAX), |limit| self.coerce_to_number(limit).filter(|limit| *limit >= 0.0))?;
                split_text(&text, &matches)?.into_iter().take(limit as usize).collect()
            }
            _ => return self.replace_matches(&text, &matches, get_arg(args, 1)),
        };
        let array = self.allocate_array(items);
        for key in ["index", "groups"].into_iter().filter(|_| !is_global && name != "split") {
            self.write_field(&array, Some(key.into()), Value::Unknown);
        }
        Some(array)
    }

    fn replace_matches(&mut self, text: &str, matches: &[Captures], replacement: &Value) -> Option<Value> {
        let (template, mut replaced, mut copied_end) = (self.get_string(replacement), String::new(), 0);
        for captures in matches {
            let range = captures[0].clone()?;
            replaced += &text[copied_end..range.start];
            copied_end = range.end;
            if let Some(template) = &template {
                replaced +=
                    &expand_replacement(template.get(..).filter(|text| text.len() <= MAX_TEXT_BYTES)?, text, captures)?;
                continue;
            }
            let groups = captures.iter().map(|range| get_captured_text(text, range));
            let args = groups.chain([Value::Number(range.start as f64), Value::from_text(text)]).collect();
            let result = self.call(replacement, Value::Undefined, args);
            replaced += self.stringify(&result).as_deref().filter(|text| text.len() <= MAX_TEXT_BYTES)?;
        }
        Some(self.allocate_string(replaced + &text[copied_end..]))
    }
}

/// Returns `None` if a separator is empty or has a group.
fn split_text(text: &str, separators: &[Captures]) -> Option<Vec<Value>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for captures in separators {
        let range = captures[0].clone().filter(|range| !range.is_empty() && captures.len() == 1)?;
        parts.push(Value::from_text(&text[std::mem::replace(&mut start, range.end)..range.start]));
    }
    parts.push(Value::from_text(&text[start..]));
    Some(parts)
}
