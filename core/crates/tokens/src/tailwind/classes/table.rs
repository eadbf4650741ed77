//! The tables of utilities. `tests/support/tailwind-tables.ts` generates those of Tailwind itself.
//!
//! A line is `root=property …: value …`, `@variants: name …`, or, for version 3's default theme, `--scale: key …`.
//!
//! | Value | Accepts |
//! | --- | --- |
//! | `auto` | That key |
//! | `.` | No key |
//! | `--color` | A key of that scale |
//! | `.--radius` | No key, if the scale has a default |
//! | `#integer` | A bare value of that type |
//! | `[]`, `[color]` | An arbitrary value |
//! | `-` | The line's other values, negated |
//! | `/number`, `/any` | The line's other values, with such a modifier |

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

pub static VERSION_3: LazyLock<Table> = LazyLock::new(|| Table::parse(include_str!("version-3.txt")));
pub static VERSION_4: LazyLock<Table> = LazyLock::new(|| Table::parse(include_str!("version-4.txt")));

type Text = Cow<'static, str>;

/// The values for which one root sets one property.
pub struct Utility {
    /// Empty if it is not known.
    pub property: &'static str,
    pub values: Vec<Text>,
}

impl Utility {
    pub fn has_value(&self, value: &str) -> bool {
        self.values.iter().any(|other| other == value)
    }
}

#[derive(Default)]
pub struct Table {
    /// By root.
    pub utilities: HashMap<Text, Vec<Utility>>,
    /// The variants that take no value.
    pub variants: HashSet<Text>,
    /// The keys of each scale in version 3's default theme. `--other` stands for the keys of another scale.
    pub default_scales: HashMap<&'static str, &'static str>,
}

impl Table {
    fn parse(text: &'static str) -> Self {
        let mut table = Self::default();
        table.add_lines(text);
        table
    }

    pub fn add_lines(&mut self, text: &'static str) {
        for (roots, values) in text.lines().filter_map(|line| line.trim().split_once(": ")) {
            if roots == "@variants" {
                self.variants.extend(values.split(' ').map(Text::from));
            } else if let Some(scale) = roots.strip_prefix("--") {
                self.default_scales.insert(scale, values);
            } else {
                for root in roots.split(' ') {
                    let (root, property) = root.split_once('=').unwrap_or((root, ""));
                    let utility = Utility { property, values: values.split(' ').map(Text::from).collect() };
                    self.utilities.entry(root.into()).or_default().push(utility);
                }
            }
        }
    }

    pub fn add_utility(&mut self, root: &str, values: Vec<Text>) {
        self.utilities.entry(root.to_owned().into()).or_default().push(Utility { property: "", values });
    }

    pub fn get_utilities(&self, root: &str) -> &[Utility] {
        self.utilities.get(root).map_or(&[], Vec::as_slice)
    }
}
