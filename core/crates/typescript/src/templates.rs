//! Evaluates and matches template literal types.

use swc_atoms::Atom;

use super::{LiteralValue, Ternary, Type, TypeEvaluator, TypeKind};

const MAX_TEMPLATE_EXPANSIONS: usize = 10_000;

/// One alternative of a template: its texts, and the placeholders between them.
#[derive(Clone)]
struct Expansion {
    texts: Vec<String>,
    placeholders: Vec<Type>,
}

impl Expansion {
    fn push_text(&mut self, text: &str) {
        if let Some(last) = self.texts.last_mut() {
            last.push_str(text);
        }
    }

    fn push_placeholder(&mut self, placeholder: Type) {
        self.placeholders.push(placeholder);
        self.texts.push(String::new());
    }
}

/// Splits `text` into the values of the placeholders between `texts`, as the compiler does: each placeholder ends at the
/// first occurrence of the next text, or after one character if that text is empty.
pub(super) fn split_by_template<'t>(text: &'t str, texts: &[Atom]) -> Option<Vec<&'t str>> {
    let [first, delimiters @ .., last] = texts else { return None };
    let mut rest = text.strip_prefix(first.as_str())?.strip_suffix(last.as_str())?;
    let mut values = Vec::new();
    for delimiter in delimiters {
        let (value, remaining) = match delimiter.as_str() {
            "" => rest.split_at(rest.chars().next()?.len_utf8()),
            delimiter => rest.split_once(delimiter)?,
        };
        values.push(value);
        rest = remaining;
    }
    values.push(rest);
    Some(values)
}

impl TypeEvaluator<'_> {
    /// Distributes over the unions in `placeholders`.
    pub(super) fn create_template(&mut self, texts: &[Atom], placeholders: &[Type]) -> Type {
        let first_text = texts.first().map(ToString::to_string).unwrap_or_default();
        let mut expansions = vec![Expansion { texts: vec![first_text], placeholders: Vec::new() }];
        for (placeholder, suffix) in placeholders.iter().zip(texts.iter().skip(1)) {
            let placeholder = self.substitute_parameter(*placeholder);
            let placeholder = self.reduce_union(placeholder);
            let alternatives = self.list_union_members(placeholder);
            let cost: usize =
                expansions.iter().flat_map(|expansion| &expansion.texts).map(|text| text.len() / 16 + 1).sum();
            if expansions.len() * alternatives.len() > MAX_TEMPLATE_EXPANSIONS
                || !self.consume_fuel(cost * alternatives.len())
            {
                return Type::TOO_COMPLEX;
            }
            let pairs =
                expansions.iter().flat_map(|prefix| alternatives.iter().map(move |alternative| (prefix, *alternative)));
            expansions =
                pairs.map(|(prefix, alternative)| self.extend_expansion(prefix.clone(), alternative, suffix)).collect();
        }
        let members: Vec<_> = expansions.into_iter().map(|expansion| self.finish_expansion(expansion)).collect();
        self.create_union(&members)
    }

    fn extend_expansion(&self, mut expansion: Expansion, placeholder: Type, suffix: &str) -> Expansion {
        match self.get_kind(placeholder) {
            TypeKind::Literal(value, _) => expansion.push_text(&value.to_key()),
            TypeKind::Keyword(name @ ("null" | "undefined")) => expansion.push_text(name),
            TypeKind::Template(texts, placeholders) => {
                for (index, text) in texts.iter().enumerate() {
                    expansion.push_text(text);
                    placeholders.get(index).into_iter().for_each(|nested| expansion.push_placeholder(*nested));
                }
            }
            // A branded primitive, such as `string & {}`, has the primitive first.
            TypeKind::Intersection(parts) if self.is_primitive(placeholder) => {
                return self.extend_expansion(expansion, parts[0], suffix);
            }
            _ => expansion.push_placeholder(placeholder),
        }
        expansion.push_text(suffix);
        expansion
    }

    fn finish_expansion(&mut self, Expansion { texts, placeholders }: Expansion) -> Type {
        if let Some(reason) = self.find_unresolved_reason(&placeholders) {
            return self.intern_type(TypeKind::Unresolved(reason, None));
        }
        match &texts[..] {
            [text] => self.create_string_literal(text.as_str()),
            _ if texts.iter().all(String::is_empty) && placeholders.iter().all(|part| *part == Type::STRING) => {
                Type::STRING
            }
            _ => self.intern_type(TypeKind::Template(texts.into_iter().map(Atom::from).collect(), placeholders.into())),
        }
    }

    /// Evaluates `Uppercase`, `Lowercase`, `Capitalize` or `Uncapitalize`, as `operator` names.
    pub(super) fn change_case(&mut self, operator: &str, operand: Type) -> Type {
        let operand = self.substitute_parameter(operand);
        self.map_union(operand, &mut |this, member| {
            let Some(LiteralValue::String(text)) = this.get_literal_value(member) else {
                return this
                    .intern_type(TypeKind::Unresolved(format!("{operator}<string>").as_str().into(), Some(member)));
            };
            let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
            let changed = match operator {
                "Uppercase" => text.to_uppercase(),
                "Lowercase" => text.to_lowercase(),
                "Capitalize" => first.to_uppercase() + rest,
                _ => first.to_lowercase() + rest,
            };
            this.create_string_literal(changed)
        })
    }

    /// Whether the primitive `source` is assignable to the template of `texts` and `placeholders`.
    pub(super) fn matches_template(&self, source: Type, texts: &[Atom], placeholders: &[Type]) -> Ternary {
        match self.get_kind(source) {
            TypeKind::Literal(LiteralValue::String(text), _) => {
                let Some(values) = split_by_template(text, texts) else { return Ternary::False };
                Ternary::all(values.iter().zip(placeholders).map(|(value, placeholder)| match *placeholder {
                    Type::STRING | Type::ANY => Ternary::True,
                    Type::NUMBER if value.parse::<f64>().is_ok_and(f64::is_finite) => Ternary::True,
                    // JavaScript also converts whitespace, and hexadecimal, octal and binary numbers.
                    Type::NUMBER if !value.starts_with([' ', '0']) && !value.ends_with(' ') => Ternary::False,
                    Type::NUMBER if value.starts_with('0') && !value[1..].starts_with(['x', 'o', 'b']) => {
                        Ternary::False
                    }
                    _ => Ternary::Undecided,
                }))
            }
            TypeKind::Template(source_texts, _) => {
                let (source_prefix, prefix) = (source_texts[0].as_str(), texts[0].as_str());
                let may_overlap = source_prefix.starts_with(prefix) || prefix.starts_with(source_prefix);
                let is_prefix_pattern = placeholders == [Type::STRING] && texts[1].is_empty();
                match may_overlap {
                    true if is_prefix_pattern => source_prefix.starts_with(prefix).into(),
                    true => Ternary::Undecided,
                    false => Ternary::False,
                }
            }
            _ => Ternary::False,
        }
    }
}
