//! Adds a member or an item to JSON with comments. An edit only inserts text.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::value::RawValue;
use serde_json::{Value as Json, json};
use storybook_syntax::{blank_json_comments, parse_json};

use super::document::{EditResult, append_paragraph, detect_newline};

const DEFAULT_INDENT: &str = "  ";

pub struct JsonDocument {
    text: String,
    /// `text` with spaces in place of comments and trailing commas.
    strict_text: String,
    pub value: Json,
}

impl JsonDocument {
    /// A text that has only whitespace and comments is an empty object.
    pub fn parse(text: &str) -> Result<Self, String> {
        let strict_text = blank_json_comments(text);
        if strict_text.trim().is_empty() {
            return Self::parse_object(&append_paragraph(text, "{}\n"));
        }
        Self::parse_object(text)
    }

    fn parse_object(text: &str) -> Result<Self, String> {
        let value: Json = parse_json(text).map_err(|error| format!("it is not valid JSON: {error}"))?;
        if !value.is_object() {
            return Err("it is not a JSON object".into());
        }
        Ok(Self { text: text.to_owned(), strict_text: blank_json_comments(text), value })
    }

    /// Adds `key` to the object at `path`, which is created if it is missing.
    pub fn insert_member(&self, path: &[&str], key: &str, value: Json) -> EditResult {
        match (self.find_range(path), path) {
            (Some(range), _) if self.text[range.clone()].starts_with('{') => {
                Ok(self.append_child(range, &format!("{}: {value:#}", json!(key))))
            }
            (None, [outer_path @ .., outer_key]) => self.insert_member(outer_path, outer_key, json!({ key: value })),
            _ => Err(format!("\"{}\" is not an object", path.join("."))),
        }
    }

    /// Appends `item` to the array at `path`, which is created if it is missing.
    pub fn append_item(&self, path: &[&str], item: Json) -> EditResult {
        match (self.find_range(path), path) {
            (Some(range), _) if self.text[range.clone()].starts_with('[') => {
                Ok(self.append_child(range, &format!("{item:#}")))
            }
            (None, [outer_path @ .., key]) => self.insert_member(outer_path, key, json!([item])),
            _ => Err(format!("\"{}\" is not an array", path.join("."))),
        }
    }

    fn find_range(&self, path: &[&str]) -> Option<Range<usize>> {
        let mut value = self.strict_text.trim();
        for key in path {
            value = serde_json::from_str::<BTreeMap<String, &RawValue>>(value).ok()?.get(*key)?.get();
        }
        self.strict_text.substr_range(value).map(Range::from)
    }

    /// The whitespace at the start of the line that contains `offset`.
    fn get_indentation(&self, offset: usize) -> &str {
        let line = self.text[..offset].rsplit(['\n', '\r']).next().unwrap_or_default();
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The indentation of the root's first member.
    fn detect_indent(&self) -> &str {
        let indentation = self.strict_text.find('"').map(|offset| self.get_indentation(offset));
        indentation.filter(|indentation| !indentation.is_empty()).unwrap_or(DEFAULT_INDENT)
    }

    /// Inserts `child`, which is indented with `DEFAULT_INDENT`, at the end of the object or array at `container`.
    fn append_child(&self, container: Range<usize>, child: &str) -> String {
        let (newline, indent) = (detect_newline(&self.text), self.detect_indent());
        let (outer_indentation, closing_offset) = (self.get_indentation(container.start), container.end - 1);
        let mut insertion = String::new();
        for line in child.lines() {
            let depth = 1 + (line.len() - line.trim_start().len()) / DEFAULT_INDENT.len();
            insertion.extend([newline, outer_indentation, &indent.repeat(depth), line.trim_start()]);
        }
        // The comments after the last child describe it, so the insertion follows them.
        let content_end = self.text[..closing_offset].trim_end().len();
        let line_break_offset = self.text[content_end..closing_offset].find(['\r', '\n']);
        if line_break_offset.is_none() {
            insertion.extend([newline, outer_indentation]);
        }
        let (before, after) = self.text.split_at(content_end + line_break_offset.unwrap_or_default());
        let without_comma = [before, &insertion, after].concat();
        // The container is empty, or has a trailing comma.
        if parse_json::<Json>(&without_comma).is_ok() {
            return without_comma;
        }
        let (children, comments) = before.split_at(self.strict_text[..closing_offset].trim_end().len());
        [children, ",", comments, &insertion, after].concat()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::JsonDocument;

    fn insert_member(text: &str) -> Result<String, String> {
        JsonDocument::parse(text)?.insert_member(&["a"], "b", json!([1]))
    }

    #[test]
    fn follows_the_indentation_and_the_line_terminator() {
        assert_eq!(insert_member("").unwrap(), "{\n  \"a\": {\n    \"b\": [\n      1\n    ]\n  }\n}\n");
        assert_eq!(
            insert_member("{\r\n\t\"a\": {}\r\n}").unwrap(),
            "{\r\n\t\"a\": {\r\n\t\t\"b\": [\r\n\t\t\t1\r\n\t\t]\r\n\t}\r\n}"
        );
    }

    #[test]
    fn keeps_comments_beside_their_member() {
        let added = "\n    \"b\": [\n      1\n    ]";
        for (before, expected_before) in [
            ("\"x\": 1.50 // é, }  ", "\"x\": 1.50, // é, }  "),
            ("\"x\": \"//\", /* , */", "\"x\": \"//\", /* , */"),
            ("// \"x\": 1,", "// \"x\": 1,"),
        ] {
            let wrap = |members: &str| format!("// {{\n{{\n  \"a\": {{\n    {members}\n  }},\n}}\n");
            assert_eq!(insert_member(&wrap(before)).unwrap(), wrap(&format!("{expected_before}{added}")));
        }
    }

    #[test]
    fn edits_the_last_of_duplicate_keys() {
        let edited = insert_member(r#"{"a":{"x":1},"\u0061":{"y":2}}"#).unwrap();
        assert_eq!(JsonDocument::parse(&edited).unwrap().value, json!({ "a": { "y": 2, "b": [1] } }));
    }

    #[test]
    fn rejects_invalid_documents() {
        assert_eq!(insert_member(r#"{"a": null}"#).unwrap_err(), "\"a\" is not an object");
        assert_eq!(insert_member("[]").unwrap_err(), "it is not a JSON object");
        for text in ["{\"a\": ", "/* open", "{} {}"] {
            assert!(insert_member(text).unwrap_err().starts_with("it is not valid JSON"), "{text}");
        }
    }
}
