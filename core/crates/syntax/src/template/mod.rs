//! An error-tolerant parser for HTML and the template languages that extend it. It keeps the case of names, does not
//! recurse, and takes linear time.

mod expression;
mod parser;
#[cfg(test)]
mod tests;

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TemplateDialect {
    Html,
    Vue,
    Svelte,
    Astro,
    Angular,
    Lit,
}

pub struct TemplateAttribute<'a> {
    /// As written, with any prefix and modifiers. `{value}` and `{...rest}` are names too.
    pub name: &'a str,
    /// The range of the whole attribute.
    pub range: Range<usize>,
    /// The text of the value, without its quotes and with entities left encoded, and its offset.
    pub value: Option<(&'a str, usize)>,
}

pub struct TemplateNode<'a> {
    pub name: &'a str,
    pub name_range: Range<usize>,
    pub attributes: Vec<TemplateAttribute<'a>>,
    /// An index into `Template::nodes`.
    pub parent: Option<usize>,
    /// From the end of the start tag to the start of the end tag.
    pub content_range: Range<usize>,
    /// A direct child is text that is not blank.
    pub has_text: bool,
    /// A direct child is an interpolation or a control flow block.
    pub has_expression: bool,
    /// The name ranges of the Svelte `{#snippet}` blocks among the children.
    pub snippet_ranges: Vec<Range<usize>>,
}

impl<'a> TemplateNode<'a> {
    /// The value of the attribute `name`, which is empty if the attribute has none.
    pub fn get_attribute(&self, name: &str) -> Option<&'a str> {
        let attribute = self.attributes.iter().find(|attribute| attribute.name == name)?;
        Some(attribute.value.map_or("", |(text, _)| text))
    }
}

pub struct Template<'a> {
    pub text: &'a str,
    /// The elements, in the order of their start tags.
    pub nodes: Vec<TemplateNode<'a>>,
    /// The range of each interpolation and block header outside tags, with its delimiters.
    pub expression_ranges: Vec<Range<usize>>,
    /// The range of the script between Astro's `---` lines.
    pub front_matter: Option<Range<usize>>,
    /// The offset of the first unterminated construct or excessive nesting. Elements after it may be missing.
    pub error_offset: Option<usize>,
}

impl<'a> Template<'a> {
    pub fn parse(text: &'a str, dialect: TemplateDialect) -> Self {
        parser::parse_template(text, dialect)
    }

    /// Iterates over the `<script>` elements that have no parent.
    pub fn list_root_scripts(&self) -> impl Iterator<Item = &TemplateNode<'a>> {
        self.nodes.iter().filter(|node| node.name == "script" && node.parent.is_none())
    }

    /// Returns the text with everything outside `ranges` blanked, so that it parses as one script with the same offsets.
    pub fn isolate_scripts(&self, ranges: impl IntoIterator<Item = Range<usize>>) -> String {
        let mut script = String::with_capacity(self.text.len());
        for range in ranges {
            script.extend(std::iter::repeat_n(' ', range.start.saturating_sub(script.len())));
            script.push_str(&self.text[range]);
            script.push_str("\n;");
        }
        script
    }
}
