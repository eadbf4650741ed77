//! Parses JSDoc tags, which docgen leaves inside its descriptions.

use storybook_model::{Component, Prop};

#[derive(Default)]
pub struct JsDoc {
    pub text: Option<String>,
    tags: Vec<(String, String)>,
}

impl JsDoc {
    pub fn parse(comment: &str) -> Self {
        const INLINE_TAGS: [&str; 3] = [" @deprecated", " @default ", " @internal"];
        let comment = INLINE_TAGS
            .iter()
            .filter(|_| comment.contains('@'))
            .fold(comment.to_owned(), |text, tag| text.replace(tag, &format!("\n{}", &tag[1..])));
        let (mut text, mut tags, mut in_fence) = (String::new(), Vec::<(String, String)>::new(), false);
        for line in comment.lines() {
            in_fence ^= line.trim_start().starts_with("```");
            let parsed_tag =
                line.trim().strip_prefix('@').map(|rest| rest.split_once([' ', ':']).unwrap_or((rest, "")));
            match parsed_tag.filter(|(name, _)| !in_fence && name.chars().all(char::is_alphabetic)) {
                Some((name, rest)) => tags.push((name.to_owned(), rest.to_owned())),
                None => {
                    let current_section = tags.last_mut().map_or(&mut text, |(_, body)| body);
                    current_section.push('\n');
                    current_section.push_str(line);
                }
            }
        }
        let mut doc = Self { text: Some(text.trim().to_owned()).filter(|text| !text.is_empty()), tags };
        doc.text = doc.text.take().or_else(|| doc.get_tag("description").or_else(|| doc.get_tag("summary")));
        doc
    }

    /// Parses the text between `/**` and `*/`.
    pub fn from_comment(comment: &str) -> Self {
        let lines = comment.lines().map(|line| {
            line.trim().strip_prefix('*').map_or(line.trim(), |rest| rest.strip_prefix(' ').unwrap_or(rest))
        });
        Self::parse(&lines.collect::<Vec<_>>().join("\n"))
    }

    pub fn get_tag(&self, name: &str) -> Option<String> {
        self.tags.iter().find(|(tag, _)| tag == name).map(|(_, body)| body.trim().to_owned())
    }

    /// Returns the body of the `@deprecated` tag, or the rest of a description that starts with "deprecated".
    pub fn get_deprecation(&self) -> Option<String> {
        let from_text = || {
            self.text.as_ref().filter(|text| text.to_lowercase().starts_with("deprecated"))?.get("deprecated".len()..)
        };
        self.get_tag("deprecated").or_else(|| Some(from_text()?.trim_start_matches([':', '.', ',', ' ']).to_owned()))
    }

    /// Adds `tags` that a docgen tool has already parsed. Each value is a string or an array of strings.
    pub fn with_tags(mut self, tags: &serde_json::Value) -> Self {
        for (name, body) in tags.as_object().into_iter().flatten() {
            let body = body.get(0).unwrap_or(body);
            self.tags.push((name.clone(), body.get("description").unwrap_or(body).as_str().unwrap_or_default().into()));
        }
        self
    }

    pub fn apply_to_prop(self, prop: &mut Prop) {
        prop.deprecated = prop.deprecated.take().or_else(|| self.get_tag("deprecated"));
        let tagged_default =
            self.get_tag("default").or_else(|| self.get_tag("defaultValue")).filter(|text| !text.is_empty());
        prop.default = prop.default.take().or(tagged_default);
        prop.hidden |= self.get_tag("ignore").is_some();
        let is_internal = prop.origin == storybook_model::Origin::Source && self.get_tag("internal").is_some();
        prop.hidden |= is_internal;
        prop.description = self.text.filter(|_| !is_internal);
    }

    pub fn apply_to_component(self, component: &mut Component) {
        component.deprecated = self.get_tag("deprecated");
        component.import = self.get_tag("import").and_then(|text| parse_import_tag(text, component));
        component.description = self.text;
    }
}

/// Accepts a statement, or only the specifier that exports `component` by name.
fn parse_import_tag(text: String, component: &Component) -> Option<String> {
    if text.starts_with("import ") {
        return Some(text);
    }
    let specifier = Some(text.trim_matches(['"', '\'', '`']))
        .filter(|text| !text.is_empty() && !text.contains(char::is_whitespace))?;
    let name = storybook_model::get_root_identifier(component.export_name.as_deref()?);
    Some(storybook_model::format_import_statement(&format!("{{ {name} }}"), specifier))
}

#[cfg(test)]
mod tests {
    use super::{Component, JsDoc};

    #[test]
    fn an_import_tag_can_be_a_bare_specifier() {
        let expected = Some(r#"import { Tabs } from "@acme/ui/tabs";"#);
        for (tag, expected) in [("@acme/ui/tabs", expected), ("'@acme/ui/tabs'", expected), ("{ A } from 'a'", None)] {
            let mut component = Component { export_name: Some("Tabs.List".into()), ..Component::default() };
            JsDoc::parse(&format!("A list.\n@import {tag}")).apply_to_component(&mut component);
            assert_eq!(component.import.as_deref(), expected);
        }
    }

    #[test]
    fn parses_tags_outside_code_fences() {
        let doc = JsDoc::parse("Wide. @deprecated Use\n`fullWidth`.\n@example\n```\n@media x\n```");
        assert_eq!(doc.text.as_deref(), Some("Wide."));
        assert_eq!(doc.get_tag("deprecated").as_deref(), Some("Use\n`fullWidth`."));
        assert_eq!(doc.get_tag("media"), None);
    }
}
