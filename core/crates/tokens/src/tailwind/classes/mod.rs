//! Decides whether Tailwind compiles a class, from a project's theme, custom utilities and plugins.

mod directives;
mod nearest;
mod plugins;
mod syntax;
mod table;
mod theme_keys;
mod variants;

pub use self::directives::{Directive, StylesheetDirectives};
pub use self::plugins::PluginDefinition;
pub use self::syntax::{ClassParts, find_class_selectors, find_utility_property};
use self::syntax::{is_arbitrary, is_bare_value, list_root_splits, split_modifier};
use self::table::{Table, Utility, VERSION_3, VERSION_4};
use self::theme_keys::ThemeKeys;
use super::TailwindConfig;

/// Ordered so that `max` is "or" and `min` is "and".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ClassVerdict {
    Invalid,
    Unknown,
    Valid,
}

impl From<bool> for ClassVerdict {
    fn from(is_valid: bool) -> Self {
        if is_valid { Self::Valid } else { Self::Invalid }
    }
}

impl ClassVerdict {
    /// The maximum of `verdicts`, which are consumed only up to the first valid one.
    pub fn select_best(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let mut best = Self::Invalid;
        for verdict in verdicts {
            best = best.max(verdict);
            if best == Self::Valid {
                break;
            }
        }
        best
    }
}

/// The classes of one root stylesheet.
#[derive(Default)]
pub struct ClassCompiler {
    theme: ThemeKeys,
    /// The utilities and variants of the project and its plugins.
    custom_table: Table,
    variant_roots: Vec<String>,
    /// `tw` in version 4, and `tw-` in version 3.
    prefix: String,
    /// A part of the setup could not be read, so no class is known to be invalid.
    pub is_open: bool,
}

impl ClassCompiler {
    /// Has no colors until `add_config` is called.
    pub fn for_version_3() -> Self {
        let mut compiler = Self::default();
        compiler.theme.is_version_3 = true;
        compiler
    }

    pub fn add_config(&mut self, config: &TailwindConfig) {
        self.theme.add_config(config);
        if !config.prefix.is_empty() {
            let length =
                if self.theme.is_version_3 { config.prefix.len() } else { config.prefix.trim_end_matches('-').len() };
            self.prefix = config.prefix[..length].to_owned();
        }
    }

    /// Ignores the directives that name another file.
    pub fn add_directive(&mut self, directive: &Directive) {
        match directive {
            Directive::DefaultTheme => self.theme.add_default_theme(),
            Directive::Prefix(prefix) => self.prefix.clone_from(prefix),
            Directive::Variable { name, is_initial } => self.theme.declare_variable(name, *is_initial),
            Directive::Utility { root, values } => {
                self.custom_table.add_utility(root, values.iter().map(|value| value.clone().into()).collect());
            }
            Directive::Variant(name) => _ = self.custom_table.variants.insert(name.clone().into()),
            Directive::Import(_) | Directive::Plugin { .. } | Directive::Config(_) => {}
        }
    }

    pub fn add_plugin(&mut self, plugin: PluginDefinition) {
        let table = &mut self.custom_table;
        plugin
            .known_packages
            .iter()
            .filter_map(|name| plugins::find_plugin_table(name))
            .for_each(|lines| table.add_lines(lines));
        plugin.classes.iter().for_each(|class| table.add_utility(class, vec![".".into()]));
        for root in &plugin.roots {
            table.add_utility(root, ["-", "/any", ".", "#any", "[]"].map(Into::into).into());
        }
        table.variants.extend(plugin.variants.into_iter().map(Into::into));
        self.variant_roots.extend(plugin.variant_roots);
    }

    pub fn is_version_3(&self) -> bool {
        self.theme.is_version_3
    }

    fn list_tables(&self) -> impl Iterator<Item = &Table> {
        [if self.theme.is_version_3 { &*VERSION_3 } else { &*VERSION_4 }, &self.custom_table].into_iter()
    }

    fn list_utilities<'a>(&'a self, root: &'a str) -> impl Iterator<Item = &'a Utility> {
        self.list_tables().flat_map(move |table| table.get_utilities(root))
    }

    fn get_variant_prefix(&self) -> Option<&str> {
        Some(self.prefix.as_str()).filter(|prefix| !prefix.is_empty() && !self.theme.is_version_3)
    }

    /// Whether `utility` is negative, and the rest of it after the sign and version 3's prefix.
    fn strip_utility_prefix<'a>(&self, utility: &'a str) -> Option<(bool, &'a str)> {
        let strip_sign = |text: &'a str| text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
        let (is_negative, unsigned) = strip_sign(utility);
        if !self.theme.is_version_3 || self.prefix.is_empty() {
            return Some((is_negative, unsigned));
        }
        let (is_inner_negative, unprefixed) = strip_sign(unsigned.strip_prefix(&self.prefix)?);
        Some((is_negative || is_inner_negative, unprefixed))
    }

    fn check_value(&self, value: &str, key: &str) -> ClassVerdict {
        if let Some(scale) = value.strip_prefix(".--") {
            return if key.is_empty() { self.theme.check_key(scale, "") } else { ClassVerdict::Invalid };
        }
        match value.strip_prefix("--") {
            _ if key.is_empty() => (value == ".").into(),
            _ if is_arbitrary(key) => {
                (value.starts_with('[') && !(self.theme.is_version_3 && key.starts_with('('))).into()
            }
            Some(scale) => self.theme.check_key(scale, key),
            None if value == "#spacing" && is_bare_value(value, key) => self.theme.check_key("spacing", ""),
            None if value.starts_with('#') => is_bare_value(value, key).into(),
            None => (value == key && key.starts_with(char::is_alphanumeric)).into(),
        }
    }

    fn check_modifier(&self, utility: &Utility, key: &str, modifier: &str) -> ClassVerdict {
        if utility.has_value("/any")
            || (is_arbitrary(key) && utility.has_value("[]") && self.is_number_modifier(modifier))
        {
            return ClassVerdict::Valid;
        }
        let scales = if self.theme.is_version_3 { ["opacity", "lineHeight"] } else { ["opacity", "leading"] };
        let is_font_size = utility.has_value("--text") || utility.has_value("--fontSize");
        let scales = scales.into_iter().take(if is_font_size { 2 } else { 1 });
        let is_literal = self.is_number_modifier(modifier) || (is_font_size && modifier == "none");
        let verdict = ClassVerdict::select_best(scales.map(|scale| self.theme.check_key(scale, modifier)));
        verdict.max(is_literal.into()).min(utility.has_value("/number").into())
    }

    fn is_number_modifier(&self, modifier: &str) -> bool {
        is_arbitrary(modifier) || (!self.theme.is_version_3 && is_bare_value("#quarter", modifier))
    }

    /// Checks `name` as a root and a key, with `modifier` after it.
    fn check_name(&self, name: &str, modifier: Option<&str>, is_negative: bool) -> ClassVerdict {
        let check_split = |(root, key): (&str, &str)| {
            // A plugin's utility ignores an arbitrary modifier.
            let modifier =
                modifier.filter(|text| !is_arbitrary(text) || self.custom_table.get_utilities(root).is_empty());
            let utilities = self.list_utilities(root).filter(|utility| !is_negative || utility.has_value("-"));
            ClassVerdict::select_best(utilities.map(|utility| {
                let verdict =
                    ClassVerdict::select_best(utility.values.iter().map(|value| self.check_value(value, key)));
                modifier.map_or(verdict, |modifier| verdict.min(self.check_modifier(utility, key, modifier)))
            }))
        };
        ClassVerdict::select_best(list_root_splits(name).map(check_split))
    }

    fn check_utility(&self, utility: &str) -> ClassVerdict {
        let (base, _) = split_modifier(utility);
        if base.starts_with('[') {
            return (is_arbitrary(base) && base.contains(':')).into();
        }
        let Some((is_negative, name)) = self.strip_utility_prefix(utility) else { return ClassVerdict::Invalid };
        let (base, modifier) = split_modifier(name);
        // These mark an element for a variant, and have no CSS.
        if matches!(base, "group" | "peer") {
            return (!is_negative).into();
        }
        // The slash may also be part of a key, as in `w-1/2`, and the sign part of a custom utility's name.
        let readings = [(base, modifier, is_negative)]
            .into_iter()
            .chain(modifier.map(|_| (name, None, is_negative)))
            .chain(is_negative.then(|| (split_modifier(utility).0, modifier, false)))
            .chain(modifier.filter(|_| is_negative).map(|_| (utility, None, false)));
        ClassVerdict::select_best(
            readings.map(|(name, modifier, is_negative)| self.check_name(name, modifier, is_negative)),
        )
    }

    /// Checks all but the utility of `parts`.
    pub fn check_variants(&self, parts: &ClassParts<'_>) -> ClassVerdict {
        let variants = match self.get_variant_prefix() {
            Some(prefix) if parts.variants.first() != Some(&prefix) => return ClassVerdict::Invalid,
            Some(_) => &parts.variants[1..],
            None => &parts.variants[..],
        };
        let has_valid_important = !(self.theme.is_version_3 && parts.has_trailing_important);
        variants.iter().map(|variant| self.check_variant(variant, 0)).fold(has_valid_important.into(), Ord::min)
    }

    pub fn check_class(&self, class: &str) -> ClassVerdict {
        let parts = ClassParts::parse(class);
        let verdict = self.check_variants(&parts).min(self.check_utility(parts.utility));
        if self.is_open { verdict.max(ClassVerdict::Unknown) } else { verdict }
    }

    /// Whether `class` has a variant, an arbitrary value, or the root of a utility, with or without the prefix.
    pub fn has_utility_syntax(&self, class: &str) -> bool {
        let parts = ClassParts::parse(class);
        let name =
            self.strip_utility_prefix(parts.utility).map_or(parts.utility.trim_start_matches('-'), |(_, name)| name);
        let has_root = list_root_splits(name).skip(1).any(|(root, _)| self.list_utilities(root).next().is_some());
        // `max-wide` starts like `max-w`.
        let starts_like_root = |word: &str| {
            let mut roots = self.list_tables().take(1).flat_map(|table| table.utilities.keys());
            roots.any(|root| root.strip_prefix(word).is_some_and(|rest| rest.starts_with('-')))
        };
        let has_prefix = name.len() < parts.utility.trim_start_matches('-').len();
        let has_root = has_root || has_prefix || name.split_once('-').is_some_and(|(word, _)| starts_like_root(word));
        // `top-bar__title` and `list--dense` follow BEM.
        let is_bem = !name.contains(['[', '(']) && (name.contains("__") || name.contains("--"));
        !parts.variants.is_empty() || name.contains("-[") || (has_root && !is_bem)
    }
}
