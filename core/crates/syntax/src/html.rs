//! Extracts the start tags of an HTML page without building a DOM tree.

use html5gum::{DefaultEmitter, Token, Tokenizer};

pub struct HtmlTag {
    pub name: String,
    /// The name, the value and the byte offset of the name, for each attribute.
    attributes: Vec<(String, String, usize)>,
    /// The text before the next tag. For `<script>` and `<style>` this is the whole content.
    pub text: String,
    /// The byte offset of `<`.
    pub start: usize,
    /// The byte offset of the end of the start tag.
    pub end: usize,
}

impl HtmlTag {
    pub fn get_attribute(&self, name: &str) -> Option<&str> {
        self.get_attribute_with_offset(name).map(|(value, _)| value)
    }

    pub fn get_attribute_with_offset(&self, name: &str) -> Option<(&str, usize)> {
        self.attributes.iter().find(|(key, ..)| key == name).map(|(_, value, start)| (value.as_str(), *start))
    }
}

fn tokenize(page: &str) -> impl Iterator<Item = Token<usize>> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(page, emitter).flatten()
}

/// The byte range of each `<!-- … -->`.
pub fn find_html_comments(page: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    tokenize(page).filter_map(|token| {
        if let Token::Comment(comment) = token { Some(comment.span.start..comment.span.end) } else { None }
    })
}

pub fn parse_html_tags(page: &str) -> Vec<HtmlTag> {
    let decode = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let (mut tags, mut is_open) = (Vec::<HtmlTag>::new(), false);
    for token in tokenize(page) {
        match (token, tags.last_mut()) {
            (Token::StartTag(tag), _) => {
                let attributes =
                    tag.attributes.iter().map(|(key, value)| (decode(key), decode(value), value.span.start)).collect();
                tags.push(HtmlTag {
                    name: decode(&tag.name),
                    attributes,
                    text: String::new(),
                    start: tag.span.start,
                    end: tag.span.end,
                });
                is_open = true;
            }
            (Token::String(content), Some(tag)) if is_open => tag.text.push_str(&decode(&content)),
            (Token::EndTag(_), _) => is_open = false,
            _ => {}
        }
    }
    tags
}
