//! A docs page as Markdown, split into sections.

use std::collections::HashMap;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Page {
    pub content: String,
    pub sections: Vec<Section>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Section {
    pub id: String,
    pub title: String,
    pub content: String,
    pub order: usize,
}

/// One search result.
#[derive(Clone, Debug, Default)]
pub struct SearchHit {
    pub title: String,
    pub story_id: String,
    pub story_title: String,
    pub section_id: Option<String>,
    pub section_title: Option<String>,
    pub text: String,
    /// Relevance, at most 1.
    pub score: f64,
}

impl Page {
    /// Prefix of the line that reports why a page is incomplete.
    pub const INCOMPLETE_NOTICE: &str = "Part of this page may be missing: ";

    /// Splits `content` into sections. Each starts at an h2 and ends at the next h1 or h2. A page without an h2 has a
    /// single section with the id `content`.
    pub fn from_markdown(title: &str, content: String) -> Self {
        let mut sections = Vec::new();
        let mut anchor_counts = HashMap::new();
        let mut headings = parse_headings(&content);
        headings.retain(|heading| heading.level <= HeadingLevel::H2);
        for (index, heading) in headings.iter().enumerate().filter(|(_, heading)| heading.level == HeadingLevel::H2) {
            let end = headings.get(index + 1).map_or(content.len(), |next| next.range.start);
            let anchor = slugify_heading(&heading.text);
            let duplicate_count = *anchor_counts.entry(anchor.clone()).and_modify(|count| *count += 1).or_insert(0);
            sections.push(Section {
                order: sections.len(),
                id: if duplicate_count == 0 { anchor } else { format!("{anchor}-{duplicate_count}") },
                title: heading.text.clone(),
                content: content.get(heading.range.end..end).unwrap_or_default().trim().to_owned(),
            });
        }
        if sections.is_empty() && !content.is_empty() {
            sections.push(Section { id: "content".into(), title: title.into(), content: content.clone(), order: 0 });
        }
        Self { content, sections }
    }

    /// Returns `markdown` without the sections whose heading matches one of `topics`.
    pub fn remove_sections(markdown: &str, topics: &[String]) -> String {
        let (headings, mut output, mut copy_start) = (parse_headings(markdown), String::new(), 0);
        for (index, heading) in headings.iter().enumerate() {
            if heading.range.start >= copy_start
                && topics.iter().any(|topic| super::matches_topic(&heading.text, topic))
            {
                output.push_str(&markdown[copy_start..heading.range.start]);
                copy_start = headings[index + 1..]
                    .iter()
                    .find(|next| next.level <= heading.level)
                    .map_or(markdown.len(), |next| next.range.start);
            }
        }
        (output + &markdown[copy_start..]).trim_end().to_owned()
    }

    /// Returns the text of each code block in `markdown`.
    pub fn extract_code_blocks(markdown: &str) -> Vec<String> {
        let (mut blocks, mut current) = (Vec::new(), None);
        for event in Parser::new(markdown) {
            match (event, &mut current) {
                (Event::Start(Tag::CodeBlock(_)), _) => current = Some(String::new()),
                (Event::Text(text), Some(block)) => block.push_str(&text),
                (Event::End(TagEnd::CodeBlock), _) => blocks.extend(current.take()),
                _ => {}
            }
        }
        blocks
    }
}

struct Heading {
    level: HeadingLevel,
    text: String,
    range: std::ops::Range<usize>,
}

fn parse_headings(markdown: &str) -> Vec<Heading> {
    let (mut headings, mut current) = (Vec::new(), None);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        match (event, &mut current) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                current = Some(Heading { level, text: String::new(), range });
            }
            (Event::Text(text) | Event::Code(text), Some(heading)) => heading.text.push_str(&text),
            (Event::End(TagEnd::Heading(_)), _) => headings.extend(current.take()),
            _ => {}
        }
    }
    headings
}

/// Returns the anchor that Storybook generates for `heading`, using GitHub's slug algorithm.
fn slugify_heading(heading: &str) -> String {
    let allowed_chars = heading.chars().filter(|&c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    allowed_chars.flat_map(char::to_lowercase).map(|c| if c == ' ' { '-' } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::Page;

    #[test]
    fn ends_section_at_next_heading_outside_code_block() {
        let page =
            Page::from_markdown("T", "# T\n\n## Do & don't\n\n```\n## no\n```\n\n## Do & don't\n\nb\n\n# End".into());
        let sections: Vec<_> = page.sections.iter().map(|s| (s.id.as_str(), s.content.as_str())).collect();
        assert_eq!(sections, [("do--dont", "```\n## no\n```"), ("do--dont-1", "b")]);
    }
}
