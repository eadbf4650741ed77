//! The values of Sass and Less expressions.

use std::rc::Rc;

/// Limits values that double in size at each step. The unit is roughly a byte of CSS.
const MAX_WEIGHT: usize = 1 << 20;
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Number {
    pub value: f64,
    /// Each unit and its exponent, sorted by name.
    pub units: Vec<(String, i32)>,
}

impl Number {
    pub fn new(value: f64, unit: &str) -> Self {
        Self { value, units: (!unit.is_empty()).then(|| (unit.to_owned(), 1)).into_iter().collect() }
    }

    /// `None` for a compound unit, which CSS cannot express.
    pub fn get_unit(&self) -> Option<&str> {
        match self.units.as_slice() {
            [] => Some(""),
            [(unit, 1)] => Some(unit),
            _ => None,
        }
    }

    pub fn with_value(&self, value: f64) -> Self {
        Self { value, units: self.units.clone() }
    }

    /// Multiplies by `other` raised to `exponent`, which is 1 or -1.
    pub fn multiply(&self, other: &Self, exponent: i32) -> Self {
        let mut product =
            self.with_value(if exponent > 0 { self.value * other.value } else { self.value / other.value });
        for (unit, other_exponent) in &other.units {
            let change = other_exponent.saturating_mul(exponent);
            match product.units.binary_search_by(|(name, _)| name.cmp(unit)) {
                Ok(index) => product.units[index].1 = product.units[index].1.saturating_add(change),
                Err(index) => product.units.insert(index, (unit.clone(), change)),
            }
        }
        product.units.retain(|(_, exponent)| *exponent != 0);
        product
    }

    /// The operand whose unit a sum has. `None` if both have units, and they differ.
    pub fn find_common_unit<'a>(&'a self, other: &'a Self) -> Option<&'a Self> {
        if self.units.is_empty() {
            Some(other)
        } else {
            (other.units.is_empty() || self.units == other.units).then_some(self)
        }
    }
}

/// Formats `value` with at most `decimal_count` decimals.
pub fn format_decimal(value: f64, decimal_count: i32) -> String {
    let scale = 10_f64.powi(decimal_count);
    // Adding zero turns -0 into 0.
    ((value * scale).round() / scale + 0.0).to_string()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListKind {
    Space,
    Comma,
    Slash,
    /// Sass 1's `16/9`, which is printed as written unless it is stored or used as a number.
    Division,
    /// Each item is a list of a key and a value.
    Map,
}

#[derive(Debug)]
pub struct List {
    pub items: Vec<Value>,
    pub kind: ListKind,
    weight: usize,
    depth: usize,
}

#[derive(Clone, Debug, Default)]
pub enum Value {
    /// The value cannot be computed.
    #[default]
    Unknown,
    Null,
    Bool(bool),
    Number(Number),
    /// A color is an unquoted string.
    String {
        text: Rc<str>,
        is_quoted: bool,
        /// The channels of a computed color, which `text` rounds.
        exact_color: Option<[f32; 4]>,
    },
    List(Rc<List>),
}

impl Value {
    pub fn from_string(text: &str, is_quoted: bool) -> Self {
        if text.len() > MAX_WEIGHT {
            Self::Unknown
        } else {
            Self::String { text: text.into(), is_quoted, exact_color: None }
        }
    }

    pub fn from_unquoted(text: &str) -> Self {
        Self::from_string(text, false)
    }

    pub fn from_count(count: usize) -> Self {
        Self::Number(Number::new(count as f64, ""))
    }

    pub fn from_items(items: Vec<Self>, kind: ListKind) -> Self {
        let weight = items.iter().map(Self::get_weight).fold(1, usize::saturating_add);
        let child_depths = items.iter().map(|item| if let Self::List(list) = item { list.depth } else { 0 });
        let depth = child_depths.max().unwrap_or(0) + 1;
        if weight > MAX_WEIGHT || depth > MAX_DEPTH {
            Self::Unknown
        } else {
            Self::List(Rc::new(List { items, kind, weight, depth }))
        }
    }

    pub fn from_entries(entries: Vec<(Self, Self)>) -> Self {
        let pairs = entries.into_iter().map(|(key, value)| Self::from_items(vec![key, value], ListKind::Space));
        Self::from_items(pairs.collect(), ListKind::Map)
    }

    pub fn get_weight(&self) -> usize {
        match self {
            Self::String { text, .. } => text.len() + 1,
            Self::List(list) => list.weight,
            _ => 1,
        }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::String { text, .. } = self { Some(text) } else { None }
    }

    pub fn get_list_kind(&self) -> Option<ListKind> {
        if let Self::List(list) = self { Some(list.kind) } else { None }
    }

    /// Any other value counts as a list of one item.
    pub fn get_items(&self) -> Option<&[Self]> {
        match self {
            Self::Unknown => None,
            Self::List(list) => Some(&list.items),
            single => Some(std::slice::from_ref(single)),
        }
    }

    /// The entries of a map. An empty list is also an empty map.
    pub fn get_entries(&self) -> Option<Vec<(Self, Self)>> {
        let pairs = self.get_items().filter(|items| items.is_empty() || self.get_list_kind() == Some(ListKind::Map))?;
        let to_entry = |pair: &Self| match pair.get_items()? {
            [key, value] => Some((key.clone(), value.clone())),
            _ => None,
        };
        pairs.iter().map(to_entry).collect()
    }

    pub fn is_truthy(&self) -> Option<bool> {
        match self {
            Self::Unknown => None,
            other => Some(!matches!(other, Self::Null | Self::Bool(false))),
        }
    }

    pub fn is_equal(&self, other: &Self) -> Option<bool> {
        Some(match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => return None,
            (Self::Null, Self::Null) => true,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => {
                left.units == right.units && (left.value - right.value).abs() < 1e-11
            }
            (Self::String { text: left, is_quoted: false, .. }, Self::String { text: right, is_quoted: false, .. })
                if left != right
                    && let Some(left) = crate::Color::parse(left) =>
            {
                crate::Color::parse(right).is_some_and(|right| left.is_identical(&right))
            }
            (Self::String { text: left, .. }, Self::String { text: right, .. }) => left == right,
            (Self::List(left), Self::List(right)) if left.items.len() == right.items.len() => {
                let mut pairs = left.items.iter().zip(&right.items);
                pairs.try_fold(true, |is_equal, (left, right)| Some(is_equal && left.is_equal(right)?))?
            }
            _ => false,
        })
    }

    /// Computes a `ListKind::Division`.
    pub fn resolve_division(self) -> Self {
        match self.get_items().filter(|_| self.get_list_kind() == Some(ListKind::Division)) {
            Some([dividend, Self::Number(divisor)]) => match dividend.clone().resolve_division() {
                Self::Number(dividend) => Self::Number(dividend.multiply(divisor, -1)),
                _ => Self::Unknown,
            },
            _ => self,
        }
    }

    /// Returns `None` if the value is unknown or is not valid CSS. Interpolation omits the quotes of strings.
    pub fn to_css(&self, keeps_quotes: bool) -> Option<String> {
        Some(match self {
            Self::Unknown => return None,
            Self::Null => String::new(),
            Self::Bool(boolean) => boolean.to_string(),
            Self::Number(number) if !number.value.is_finite() => return None,
            Self::Number(number) => format_decimal(number.value, 10) + number.get_unit()?,
            Self::String { text, is_quoted: true, .. } if keeps_quotes => {
                let quote = if text.contains('"') && !text.contains("\\\"") { '\'' } else { '"' };
                format!("{quote}{text}{quote}")
            }
            Self::String { text, .. } => text.to_string(),
            Self::List(list) => {
                let separator = match list.kind {
                    ListKind::Space => " ",
                    ListKind::Comma => ", ",
                    ListKind::Slash => " / ",
                    ListKind::Division => "/",
                    ListKind::Map => return None,
                };
                let mut texts: Vec<String> =
                    list.items.iter().map(|item| item.to_css(keeps_quotes)).collect::<Option<_>>()?;
                texts.retain(|text| !text.is_empty());
                texts.join(separator)
            }
        })
    }
}

/// The evaluated arguments of a call.
#[derive(Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    pub named: Vec<(String, Value)>,
}
