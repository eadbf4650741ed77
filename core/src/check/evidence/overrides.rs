//! What the application's files declare for custom properties, whether or not a given document loads them.

use std::collections::HashSet;
use std::sync::Arc;

use storybook_syntax::{contains_substring, paths};

use crate::check::source_scan::find_property_mentions;

/// Limits the text in which the name after `@property` is searched.
const MAX_MARKER_BYTES: usize = 256;

#[derive(Default)]
pub struct Overrides {
    /// The texts of the stylesheets.
    pub stylesheets: Vec<Arc<String>>,
    /// Properties that a script, an inline style or `@property` may give any value.
    dynamic_names: HashSet<String>,
    /// Prefixes of property names that are interpolated.
    dynamic_prefixes: HashSet<String>,
    /// Some file imports tailwind-merge or a library that is built on it.
    pub merges_classes: bool,
}

/// A Node.js script sets no property in a browser. If it generates a stylesheet, that file is examined instead.
fn is_build_script(path: &str, text: &str) -> bool {
    path.contains("/scripts/")
        && ["\"node:", "'node:", "\"fs\"", "'fs'"].iter().any(|specifier| contains_substring(text, specifier))
}

impl Overrides {
    pub fn add_file(&mut self, path: &str, text: &Arc<String>) {
        if paths::is_stylesheet(path) {
            self.add_stylesheet_mentions(text);
            self.stylesheets.push(text.clone());
        } else if !is_build_script(path, text) {
            self.add_mentions(text, true);
            self.merges_classes |=
                ["tailwind-merge", "tailwind-variants", "twMerge"].iter().any(|name| contains_substring(text, name));
        }
    }

    /// Treats each property that `code` sets as dynamic.
    pub fn from_unsaved_code(code: &str) -> Self {
        let mut overrides = Self::default();
        overrides.add_mentions(code, true);
        overrides
    }

    /// Adds the properties that `stylesheet` sets other than by a plain declaration, which the CSS parser finds.
    fn add_stylesheet_mentions(&mut self, stylesheet: &str) {
        self.add_mentions(stylesheet, false);
        // `@apply [--name:value]` and `@property --name`
        for marker in ["[--", "@property"] {
            for (offset, _) in stylesheet.match_indices(marker) {
                let marker_text = &stylesheet[offset..stylesheet.floor_char_boundary(offset + MAX_MARKER_BYTES)];
                let mention = find_property_mentions(marker_text).next();
                self.dynamic_names.extend(mention.map(|mention| mention.name.to_owned()));
            }
        }
    }

    fn add_mentions(&mut self, text: &str, includes_plain_names: bool) {
        for mention in find_property_mentions(text) {
            if mention.is_prefix {
                self.dynamic_prefixes.insert(mention.name.to_owned());
            } else if includes_plain_names {
                self.dynamic_names.insert(mention.name.to_owned());
            }
        }
    }

    pub fn is_dynamic(&self, name: &str) -> bool {
        self.dynamic_names.contains(name) || self.dynamic_prefixes.iter().any(|prefix| name.starts_with(prefix))
    }
}
