//! Finds the text and background colors that one CSS rule, style object or class list sets together.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use storybook_model::Category;
use storybook_tokens::{ClassParts, Color, find_utility_property, parse_pixels};

use crate::analysis::{ClassName, Content, StyleContext, StyleValue, Styling};
use crate::contrast::Paint;
use crate::{DEFAULT_REM_PIXELS, TokenMatcher};

/// Bold text is large from 14 pt. The weight may be inherited, so any text of that size may be large.
const LARGE_TEXT_PIXELS: f32 = 18.66;
/// The starts of classes with which the background color is not what is behind the text.
const OBSCURING_CLASSES: &str = "bg-clip-text bg-gradient- bg-linear- bg-radial bg-conic bg-opacity- text-opacity- bg-[url \
    bg-[linear bg-[radial bg-[image mix-blend- sr-only invert text-shadow-";
const OBSCURING_PROPERTIES: [&str; 6] = [
    "background-image",
    "background-clip",
    "-webkit-background-clip",
    "-webkit-text-fill-color",
    "mix-blend-mode",
    "text-shadow",
];

pub enum Syntax<'a> {
    Value(&'a StyleValue),
    /// The range of the key, such as `primary/50`.
    Class(Range<usize>),
}

pub struct WrittenColor<'a> {
    pub paint: Paint<'a>,
    pub range: Range<usize>,
    pub syntax: Syntax<'a>,
}

/// The themes in which a pair applies.
#[derive(Clone, Copy, PartialEq)]
pub enum ThemeScope {
    All,
    Dark,
    NotDark,
}

pub struct ColorPair<'a> {
    pub text: WrittenColor<'a>,
    pub background: WrittenColor<'a>,
    pub content: Content,
    pub scope: ThemeScope,
}

fn resolve_css_color<'a>(
    matcher: &'a TokenMatcher,
    text: &str,
    local_properties: &FxHashSet<&str>,
) -> Option<Paint<'a>> {
    let text = text.trim_end_matches("!important").trim();
    let unwrapped = ["hsl(", "rgb(", "oklch("].iter().find_map(|opener| text.strip_prefix(opener)?.strip_suffix(')'));
    let Some(argument) = unwrapped.filter(|inner| inner.starts_with("var(")).unwrap_or(text).strip_prefix("var(")
    else {
        return Color::parse(text).map(Paint::Literal);
    };
    let name = argument.strip_suffix(')')?.split(',').next()?.trim();
    matcher.get_token(name).filter(|_| !local_properties.contains(name)).map(|token| Paint::Token(token, 1.0))
}

fn resolve_value<'a>(
    matcher: &'a TokenMatcher,
    value: &'a StyleValue,
    local_properties: &FxHashSet<&str>,
) -> Option<WrittenColor<'a>> {
    let paint = match matcher.find_theme_color(&value.value).filter(|_| value.context == StyleContext::Panda) {
        Some(token) => Paint::Token(token, 1.0),
        // `color="red"` is usually the name of a variant.
        None if value.context == StyleContext::Panda && value.value.chars().all(char::is_alphabetic) => return None,
        None => resolve_css_color(matcher, &value.value, local_properties)?,
    };
    let length = value.value.trim_end_matches("!important").trim_end().len();
    Some(WrittenColor { paint, range: value.offset..value.offset + length, syntax: Syntax::Value(value) })
}

pub fn find_value_pairs<'a>(matcher: &'a TokenMatcher, styling: &'a Styling) -> Vec<ColorPair<'a>> {
    let is_declaration = |value: &&StyleValue| !matches!(value.context, StyleContext::Class(_) | StyleContext::Unknown);
    let mut blocks = IndexMap::<usize, Vec<&StyleValue>>::new();
    for value in styling.values.iter().filter(is_declaration) {
        blocks.entry(value.block.offset).or_default().push(value);
    }
    // A rule for the dark theme may override any other rule of the file.
    let has_dark_rules = styling.values.iter().any(|value| value.block.is_dark);
    let local_properties: FxHashSet<&str> = styling.defined_properties.iter().map(String::as_str).collect();
    let build_pair = |values: &Vec<&'a StyleValue>| {
        let find_only_value = |properties: &[&str]| {
            let mut matches = values.iter().copied().filter(|value| properties.contains(&value.property.as_str()));
            matches.next().filter(|_| matches.next().is_none())
        };
        let (text, background) = (find_only_value(&["color"])?, find_only_value(&["background", "background-color"])?);
        (!values.iter().any(|value| OBSCURING_PROPERTIES.contains(&value.property.as_str()))).then_some(())?;
        let may_be_large = |value: &&StyleValue| {
            matches!(value.property.as_str(), "font-size" | "font")
                && matcher.resolve_pixels(&value.value).is_none_or(|pixels| pixels >= LARGE_TEXT_PIXELS)
        };
        Some(ColorPair {
            content: if values.iter().any(may_be_large) {
                text.block.content.max(Content::Graphic)
            } else {
                text.block.content
            },
            scope: match (text.block.is_dark, has_dark_rules) {
                (true, _) => ThemeScope::Dark,
                (false, true) => ThemeScope::NotDark,
                (false, false) => ThemeScope::All,
            },
            text: resolve_value(matcher, text, &local_properties)?,
            background: resolve_value(matcher, background, &local_properties)?,
        })
    };
    blocks.values().filter_map(build_pair).collect()
}

/// A class that may set the text color or the background color.
struct ColorClass<'a> {
    name: &'a ClassName,
    /// The variants other than `dark`.
    state: Vec<&'a str>,
    is_dark: bool,
    utility: &'static str,
    key: &'a str,
    key_offset: usize,
}

impl<'a> ColorClass<'a> {
    fn parse(matcher: &TokenMatcher, code: &'a str, name: &'a ClassName) -> Option<Self> {
        let class = code.get(name.range.clone()).filter(|class| class.contains("bg-") || class.contains("text-"))?;
        let ClassParts { mut variants, utility: prefixed, utility_offset, .. } = ClassParts::parse(class);
        let unprefixed = prefixed.strip_prefix(matcher.get_class_prefix())?;
        let (utility, key) = ["bg", "text"]
            .into_iter()
            .find_map(|utility| Some((utility, unprefixed.strip_prefix(utility)?.strip_prefix('-')?)))?;
        let is_dark = variants.extract_if(.., |variant| *variant == "dark").count() > 0;
        let key_offset = name.range.start + utility_offset + prefixed.len() - key.len();
        Some(Self { name, state: variants, is_dark, utility, key, key_offset })
    }

    /// False for a size, an alignment and the like.
    fn is_color(&self, matcher: &TokenMatcher) -> bool {
        match matcher.find_class_token(self.utility, self.key) {
            Some(token) => token.category == Category::Colors,
            None => find_utility_property(&format!("{}-{}", self.utility, self.key))
                .is_some_and(|name| name.ends_with("color")),
        }
    }

    fn resolve_color(&self, matcher: &'a TokenMatcher) -> Option<WrittenColor<'a>> {
        let paint = match self.key.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(value) => resolve_css_color(matcher, &value.replace('_', " "), &FxHashSet::default())?,
            None => {
                let (key, percentage) = self.key.split_once('/').unwrap_or((self.key, "100"));
                match matcher.find_class_token(self.utility, key) {
                    Some(token) => Paint::Token(token, percentage.parse::<f32>().ok()?.min(100.0) / 100.0),
                    None => Paint::Literal(Color::parse(self.key).filter(|_| matches!(self.key, "white" | "black"))?),
                }
            }
        };
        Some(WrittenColor {
            paint,
            range: self.name.range.clone(),
            syntax: Syntax::Class(self.key_offset..self.key_offset + self.key.len()),
        })
    }
}

/// What the classes of one string say about the content. They may make its text large, or its box a square.
fn classify_class_content(code: &str, names: &[ClassName]) -> Content {
    let mut content = names.first().map_or(Content::Exempt, |name| name.block.content);
    let utilities = names.iter().filter_map(|name| code.get(name.range.clone())).map(ClassParts::parse);
    let mut has_small_text = false;
    for parts in utilities {
        let size = parts.utility.split_once("text-").map(|(_, key)| key.split('/').next().unwrap_or(key));
        let arbitrary_pixels = size.and_then(|size| parse_pixels(size.trim_matches(['[', ']']), DEFAULT_REM_PIXELS));
        has_small_text |= matches!(size, Some("xs" | "sm" | "base"));
        if OBSCURING_CLASSES.split(' ').any(|start| parts.utility.starts_with(start)) {
            return Content::Exempt;
        } else if size.is_some_and(|size| size.ends_with("xl"))
            || arbitrary_pixels.is_some_and(|pixels| pixels >= LARGE_TEXT_PIXELS)
        {
            return content.max(Content::Graphic);
        } else if parts.variants.is_empty() && parts.utility.starts_with("size-") && content == Content::Text {
            content = Content::Graphic;
        }
    }
    if has_small_text { names[0].block.content } else { content }
}

/// The pairs of one string, whose color classes for one state are `classes`.
fn build_class_pairs<'a>(
    matcher: &'a TokenMatcher,
    classes: &[&ColorClass<'a>],
    content: Content,
) -> Option<Vec<ColorPair<'a>>> {
    let mut by_slot = FxHashMap::default();
    for class in classes {
        // Of two classes for one property, the order of the stylesheet or tailwind-merge selects one.
        by_slot.insert((class.utility, class.is_dark), *class).is_none().then_some(())?;
    }
    let has_dark_classes = classes.iter().any(|class| class.is_dark);
    let build_pair = |scope: ThemeScope| {
        let resolve_slot = |utility| {
            let dark_class = by_slot.get(&(utility, true)).filter(|_| scope == ThemeScope::Dark);
            dark_class.or(by_slot.get(&(utility, false)))?.resolve_color(matcher)
        };
        Some(ColorPair { text: resolve_slot("text")?, background: resolve_slot("bg")?, content, scope })
    };
    let scopes: &[_] = if has_dark_classes { &[ThemeScope::NotDark, ThemeScope::Dark] } else { &[ThemeScope::All] };
    Some(scopes.iter().copied().filter_map(build_pair).collect())
}

pub fn find_class_pairs<'a>(matcher: &'a TokenMatcher, code: &'a str, styling: &'a Styling) -> Vec<ColorPair<'a>> {
    let mut pairs = Vec::new();
    // The states for which a later string of a class list overrides only a part of a pair.
    let mut overridden_states = FxHashSet::default();
    let list_strings = || styling.class_names.chunk_by(|left, right| left.block.offset == right.block.offset);
    let has_both_utilities = |names: &&[ClassName]| {
        let text = code.get(names[0].range.start..names[names.len() - 1].range.end).unwrap_or_default();
        text.contains("bg-") && text.contains("text-")
    };
    let list_ids: FxHashSet<usize> = list_strings().filter(has_both_utilities).map(|names| names[0].list_id).collect();
    for names in list_strings().rev().filter(|names| list_ids.contains(&names[0].list_id)) {
        let classes: Vec<ColorClass<'_>> =
            names.iter().filter_map(|name| ColorClass::parse(matcher, code, name)).collect();
        let mut by_state = IndexMap::<_, Vec<_>>::new();
        for class in classes.iter().filter(|class| class.is_color(matcher)) {
            by_state.entry(&class.state).or_default().push(class);
        }
        for (state, classes) in by_state {
            let list_state = (names[0].list_id, state.clone());
            let has_both = ["bg", "text"].iter().all(|utility| classes.iter().any(|class| class.utility == *utility));
            let is_overridden = overridden_states.contains(&list_state);
            overridden_states.extend((!has_both || classes.iter().all(|class| class.is_dark)).then_some(list_state));
            let is_exempt = state
                .iter()
                .any(|variant| ["disabled", "before", "after", "print", "&"].iter().any(|word| variant.contains(word)));
            if has_both && !is_exempt && !is_overridden {
                pairs.extend(
                    build_class_pairs(matcher, &classes, classify_class_content(code, names)).into_iter().flatten(),
                );
            }
        }
    }
    pairs
}
