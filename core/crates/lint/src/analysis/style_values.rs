//! Style values: CSS declarations and Tailwind classes, each with the context in which it is written.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use storybook_syntax::css::{self, Statement};

use crate::token_purpose::Purposes;

/// Replaces each byte of a template literal's substitution, which preserves all offsets.
pub const SUBSTITUTION_FILLER: &str = "Q";
/// The shortest substitution, `${a}`, as filler.
const SUBSTITUTION_MARKER: &str = "QQQQ";
/// At-rules whose declarations apply to elements, and so can read a custom property.
const STYLE_AT_RULES: [&str; 15] = [
    "container",
    "each",
    "else",
    "for",
    "if",
    "include",
    "keyframes",
    "layer",
    "media",
    "mixin",
    "scope",
    "starting-style",
    "supports",
    "utility",
    "variant",
];

/// Where a value is written, which determines the syntax of a token reference there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StyleContext {
    Css,
    Sass,
    /// A string in a style object.
    ObjectString,
    /// A number in a style object, in pixels.
    ObjectNumber,
    /// A string in `css({…})` or in a style prop, which may name a Panda token.
    Panda,
    /// A string that may not be a style.
    Unknown,
    Class(UtilityClass),
}

/// The parts of a Tailwind class such as `hover:bg-[#fff]/50`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UtilityClass {
    /// `hover:`
    pub variants: String,
    /// Tailwind 3's prefix, such as `tw-`.
    pub prefix: String,
    /// `bg`
    pub utility: String,
    /// The range of `[#fff]`.
    pub key_range: Range<usize>,
    /// The class continues after the key, as with `/50`.
    pub has_suffix: bool,
    /// Equal for classes that can end up in one class attribute.
    pub list_id: usize,
    pub merging: ClassMerging,
}

/// What happens to competing classes in a class list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ClassMerging {
    /// They all reach the element.
    Never,
    /// The list is built by a function such as `clsx`, whose result may go to tailwind-merge.
    Possible,
    /// The list goes to `cn` or to a component, which use tailwind-merge if the project has it.
    Expected,
}

/// What consumes a value, as far as its own file shows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sink {
    /// The value becomes CSS or a class list without other code reading it.
    Browser,
    /// The `style` or `className` prop of the component whose tag starts at this offset.
    Component(usize),
    Unknown,
}

/// What the color of a block paints, which determines the contrast that it needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Content {
    #[default]
    Text,
    /// An icon, a heading, or other elements.
    Graphic,
    /// Nothing, or something that is disabled or hidden.
    Exempt,
}

/// Values that apply together: a CSS rule, a style object, the props of an element, or one string of classes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct StyleBlock {
    /// Identifies the block in its file.
    pub offset: usize,
    pub content: Content,
    /// The block applies only in a dark theme.
    pub is_dark: bool,
    /// The selector or variant is that of the dark theme itself, as `.dark` is and `.btn-dark` is not.
    pub selects_dark_theme: bool,
    /// The block is an `sx` prop or the style props of a component, where a string may name a color of the theme.
    pub is_theme_aware: bool,
    pub purposes: Purposes,
}

/// A complete class, in a string that is certain to be a class list.
#[derive(Serialize, Deserialize)]
pub struct ClassName {
    pub range: Range<usize>,
    /// Equal for classes that can end up in one class attribute. In JSX it is the offset of that attribute.
    pub list_id: usize,
    pub block: StyleBlock,
}

#[derive(Serialize, Deserialize)]
pub struct StyleValue {
    /// In kebab case. Empty for a string that belongs to no property.
    pub property: String,
    pub value: String,
    pub offset: usize,
    pub context: StyleContext,
    pub sink: Sink,
    pub block: StyleBlock,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Styling {
    pub values: Vec<StyleValue>,
    pub class_names: Vec<ClassName>,
    /// The custom properties that the file sets.
    pub defined_properties: Vec<String>,
    /// The `list_id` of each class list that also has classes from a variable or a call.
    pub open_class_lists: std::collections::HashSet<usize>,
}

/// Identifies a class list and its consumer.
#[derive(Clone, Copy)]
pub struct ClassList {
    pub id: usize,
    pub sink: Sink,
    pub merging: ClassMerging,
}

fn applies_to_elements(rule: &str) -> bool {
    match rule.strip_prefix('@') {
        Some(at_rule) => {
            let name = at_rule.split(|c: char| !c.is_alphabetic() && c != '-').next().unwrap_or_default();
            STYLE_AT_RULES.contains(&name)
        }
        // Less can read the declarations of a mixin such as `#theme()` as a map.
        None => {
            !rule.starts_with(":import")
                && !rule.starts_with(":export")
                && !(rule.ends_with(')') && !rule.contains(':'))
        }
    }
}

fn selects_dark_theme(prelude: &str) -> bool {
    let mut names = prelude.split(|c: char| !c.is_alphanumeric() && c != '-');
    names.any(|name| matches!(name, "dark" | "dark-mode" | "dark-theme" | "theme-dark")) && !prelude.contains(":not(")
}

impl StyleBlock {
    /// The block inside the selector or at-rule `prelude`, which is nested in this block.
    pub fn enter_rule(self, prelude: &str, offset: usize) -> Self {
        let words = storybook_tokens::split_name(prelude);
        let has_word = |listed| storybook_tokens::has_any_word(&words, listed);
        let content = match self.content {
            _ if has_word("disabled keyframes print forced") && !prelude.contains(":not(") => Content::Exempt,
            Content::Text if has_word("icon svg h1 h2 h3 title heading before after checkbox radio spinner") => {
                Content::Graphic
            }
            content => content,
        };
        Self {
            offset,
            content,
            is_dark: self.is_dark || has_word("dark"),
            selects_dark_theme: self.selects_dark_theme || selects_dark_theme(prelude),
            purposes: self.purposes.union(Purposes::from_words(&words)),
            ..self
        }
    }
}

impl Styling {
    /// `base` is the offset of `text` in its file.
    pub fn add_css(&mut self, text: &str, base: usize, context: &StyleContext, sink: Sink) {
        let (uncommented, mut blocks) =
            (css::blank_line_comments(text), vec![StyleBlock { offset: base, ..StyleBlock::default() }]);
        css::walk_statements(&uncommented, &mut |rules, statement| {
            blocks.truncate(rules.len() + 1);
            let block = blocks.last().copied().unwrap_or_default();
            if let Statement::BlockStart(prelude) = statement {
                let prelude_end = prelude.as_ptr().addr() - uncommented.as_ptr().addr() + prelude.len();
                blocks.push(block.enter_rule(prelude, base + prelude_end + 1));
            }
            let Statement::Declaration { property, value, value_offset } = statement else { return };
            // A font descriptor cannot read a variable, and a script reads the exports of a CSS module.
            if rules.iter().any(|rule| matches!(*rule, "@font-face" | ":export")) {
                return;
            }
            let property = property.rsplit(char::is_whitespace).next().unwrap_or(property);
            let registered = rules.last().and_then(|rule| rule.strip_prefix("@property"));
            self.defined_properties.extend(property.starts_with("--").then(|| property.replace('\\', "")));
            self.defined_properties.extend(registered.map(|name| name.trim().to_owned()));
            self.values.push(StyleValue {
                property: property.to_lowercase(),
                value: value.to_owned(),
                offset: base + value_offset,
                context: context.clone(),
                sink: if rules.iter().copied().all(applies_to_elements) { sink } else { Sink::Unknown },
                block,
            });
        });
    }

    /// Adds the classes in the attribute value `text` of a template, which starts at the offset `base`.
    pub fn add_classes(&mut self, text: &str, base: usize, list: ClassList) {
        self.add_class_values(text, base, list);
        let has_interpolation = ["{", "<%", "<?", "@("].iter().any(|opener| text.contains(opener));
        if !has_interpolation {
            self.add_class_names(text, list.id, StyleBlock { offset: base, ..StyleBlock::default() });
        }
    }

    /// Adds the static classes in `text`, which starts at `block.offset`.
    pub fn add_class_names(&mut self, text: &str, list_id: usize, block: StyleBlock) {
        let mut offset = block.offset;
        for word in text.split(|c: char| c.is_ascii_whitespace()) {
            let has_substitution =
                word.bytes().any(|byte| byte.is_ascii_uppercase()) && word.contains(SUBSTITUTION_MARKER);
            if !word.is_empty() && !word.bytes().any(|byte| matches!(byte, b'\\' | b';')) && !has_substitution {
                self.class_names.push(ClassName { range: offset..offset + word.len(), list_id, block });
            }
            offset += word.len() + 1;
        }
    }

    /// Adds the value of each Tailwind class in `text`, which starts at the offset `base`.
    pub fn add_class_values(&mut self, text: &str, base: usize, list: ClassList) {
        let mut offset = base;
        for word in text.split(|c: char| c.is_ascii_whitespace()) {
            let arbitrary_property = word.split_once('[').and_then(|_| word.split_once("[--")?.1.split_once(':'));
            self.defined_properties.extend(arbitrary_property.map(|(name, _)| format!("--{name}")));
            self.values.extend(parse_class(word, offset, list));
            offset += word.len() + 1;
        }
    }
}

fn parse_class(word: &str, offset: usize, list: ClassList) -> Option<StyleValue> {
    let arbitrary_start = word.find('[').and_then(|_| word.rfind("-[")).filter(|&start| !word[start..].contains("]:"));
    let variants_end = word[..arbitrary_start.unwrap_or(word.len())].rfind(':').map_or(0, |colon| colon + 1);
    let unsigned = word[variants_end..].trim_start_matches(['!', '-']);
    let has_prefix = storybook_tokens::find_class_property(unsigned).is_none();
    let (prefix, unsigned) = unsigned.split_at(if has_prefix { unsigned.find('-')? + 1 } else { 0 });
    let class = unsigned.trim_end_matches('!');
    let (property, utility_length) = storybook_tokens::find_class_property(class)?;
    let after_utility = &class[utility_length + 1..];
    let arbitrary = after_utility
        .strip_prefix('[')
        .and_then(|rest| rest.split_once(']'))
        .map(|(arbitrary_value, _)| arbitrary_value);
    let key = match arbitrary {
        Some(arbitrary_value) => &after_utility[..arbitrary_value.len() + 2],
        None => after_utility.split('/').next().unwrap_or(after_utility),
    };
    let value = arbitrary.unwrap_or(key).replace('_', " ");
    let is_length = value.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    let key_start = offset + word.len() - unsigned.len() + utility_length + 1;
    let class = UtilityClass {
        variants: word[..variants_end].to_owned(),
        prefix: prefix.to_owned(),
        utility: class[..utility_length].to_owned(),
        key_range: key_start..key_start + key.len(),
        has_suffix: key.len() < after_utility.len(),
        list_id: list.id,
        merging: list.merging,
    };
    Some(StyleValue {
        property: if property == "font-size" && !is_length { "color" } else { property }.into(),
        value,
        offset: key_start + usize::from(arbitrary.is_some()),
        context: StyleContext::Class(class),
        sink: list.sink,
        block: if variants_end == 0 {
            StyleBlock::default()
        } else {
            StyleBlock::default().enter_rule(&word[..variants_end], 0)
        },
    })
}

impl StyleValue {
    /// An empty CSS value, for a search of the tokens that suit `property`.
    pub fn for_property(property: &str) -> Self {
        let (context, sink, block) = (StyleContext::Css, Sink::Unknown, StyleBlock::default());
        Self { property: property.to_owned(), value: String::new(), offset: 0, context, sink, block }
    }

    pub fn as_class(&self) -> Option<&UtilityClass> {
        if let StyleContext::Class(class) = &self.context { Some(class) } else { None }
    }

    /// True for `bg-primary`, false for `bg-[#fff]`.
    pub fn is_named_class(&self) -> bool {
        self.as_class().is_some_and(|class| class.key_range.start == self.offset)
    }

    /// The value defines a custom property or a preprocessor variable, where a literal is expected.
    pub fn is_definition(&self) -> bool {
        self.property.starts_with(['-', '$', '@']) && !self.property.starts_with("-webkit")
    }
}
