//! Matches short text against a JavaScript regular expression. There are no backreferences, so each pair of instruction
//! and offset is visited once, and no pattern takes exponential time.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

const MAX_INSTRUCTIONS: usize = 10_000;
const MAX_GROUP_DEPTH: usize = 32;
const DIGITS: &[CharRange] = &[('0', '9')];
const WORD_CHARACTERS: &[CharRange] = &[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
const SPACES: &[CharRange] = &[('\t', '\r'), (' ', ' '), ('\u{a0}', '\u{a0}')];
const LINE_TERMINATORS: &[CharRange] = &[('\n', '\n'), ('\r', '\r')];

/// Inclusive.
type CharRange = (char, char);

#[derive(Clone, Debug)]
enum ClassItem {
    Range(CharRange),
    /// An escape such as `\d`, and whether it is negated, as `\D` is.
    Escape(&'static [CharRange], bool),
}

impl ClassItem {
    fn contains(&self, character: char) -> bool {
        let is_in_range = |&(first, last): &CharRange| (first..=last).contains(&character);
        match self {
            Self::Range(range) => is_in_range(range),
            Self::Escape(ranges, is_negated) => ranges.iter().any(is_in_range) != *is_negated,
        }
    }
}

/// Jump distances are relative, so that programs can be concatenated.
#[derive(Clone, Debug)]
enum Instruction {
    Class {
        items: Vec<ClassItem>,
        is_negated: bool,
    },
    /// Continues both at the next instruction and at this distance.
    Split(isize),
    Jump(isize),
    /// Records the offset in this slot. Group `n` has the slots `2n` and `2n + 1`.
    Save(usize),
    Start,
    End,
    WordBoundary {
        is_negated: bool,
    },
    /// The next `length` instructions are the assertion's program.
    Lookaround {
        length: usize,
        is_behind: bool,
        is_negated: bool,
    },
    Accept,
}

type Program = Vec<Instruction>;

struct Parser<'a> {
    rest: &'a str,
    group_depth: usize,
    group_count: usize,
}

impl Parser<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }

    fn next_char(&mut self) -> Option<char> {
        self.rest.chars().next().inspect(|character| self.rest = &self.rest[character.len_utf8()..])
    }

    fn parse_alternatives(&mut self) -> Option<Program> {
        let (mut program, mut jump_indices) = (Program::new(), Vec::new());
        loop {
            let sequence = self.parse_sequence()?;
            let has_next = self.eat("|");
            program.extend(has_next.then_some(Instruction::Split(sequence.len() as isize + 2)));
            program.extend(sequence);
            if !has_next || program.len() > MAX_INSTRUCTIONS {
                break;
            }
            jump_indices.push(program.len());
            program.push(Instruction::Jump(0));
        }
        for index in jump_indices {
            program[index] = Instruction::Jump((program.len() - index) as isize);
        }
        (program.len() <= MAX_INSTRUCTIONS).then_some(program)
    }

    fn parse_sequence(&mut self) -> Option<Program> {
        let mut program = Program::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            let atom = self.parse_atom()?;
            let counts = self.parse_quantifier();
            let (is_lazy, (min_count, max_count)) = (counts.is_some() && self.eat("?"), counts.unwrap_or((1, Some(1))));
            let size = max_count.unwrap_or(min_count).max(min_count).checked_mul(atom.len() + 2)?;
            if size > MAX_INSTRUCTIONS.checked_sub(program.len())? {
                return None;
            }
            let length = atom.len() as isize;
            (0..min_count).for_each(|_| program.extend_from_slice(&atom));
            for _ in min_count..max_count.unwrap_or(min_count + 1) {
                let distance = length + if max_count.is_some() { 1 } else { 2 };
                match is_lazy {
                    true => program.extend([Instruction::Split(2), Instruction::Jump(distance)]),
                    false => program.push(Instruction::Split(distance)),
                }
                program.extend_from_slice(&atom);
            }
            program.extend(max_count.is_none().then_some(Instruction::Jump(-length - 1 - isize::from(is_lazy))));
        }
        Some(program)
    }

    /// Returns the minimum and maximum number of repetitions.
    fn parse_quantifier(&mut self) -> Option<(usize, Option<usize>)> {
        let (counts, length) = match self.rest.bytes().next()? {
            b'*' => ((0, None), 1),
            b'+' => ((1, None), 1),
            b'?' => ((0, Some(1)), 1),
            b'{' => {
                let bounds = self.rest[1..].split(|c: char| !c.is_ascii_digit() && c != ',').next()?;
                self.rest[1 + bounds.len()..].strip_prefix('}')?;
                let (min_count, max_count) = bounds.split_once(',').unwrap_or((bounds, bounds));
                ((min_count.parse().ok()?, max_count.parse().ok()), bounds.len() + 2)
            }
            _ => return None,
        };
        self.rest = &self.rest[length..];
        Some(counts)
    }

    fn parse_atom(&mut self) -> Option<Program> {
        let to_class = |item| Instruction::Class { items: vec![item], is_negated: false };
        Some(vec![match self.next_char()? {
            '(' => return self.parse_group(),
            '[' => self.parse_class()?,
            '^' => Instruction::Start,
            '$' => Instruction::End,
            '.' => to_class(ClassItem::Escape(LINE_TERMINATORS, true)),
            '\\' if self.rest.starts_with(['b', 'B']) => {
                Instruction::WordBoundary { is_negated: self.next_char()? == 'B' }
            }
            '\\' => to_class(self.parse_escape()?),
            '*' | '+' | '?' => return None,
            literal => to_class(ClassItem::Range((literal, literal))),
        }])
    }

    fn parse_group(&mut self) -> Option<Program> {
        let lookaround = ["?=", "?!", "?<=", "?<!"].into_iter().find(|prefix| self.eat(prefix));
        let group = (lookaround.is_none() && !self.eat("?:")).then(|| self.group_count + 1);
        self.group_count = group.unwrap_or(self.group_count);
        if group.is_some() && self.eat("?<") {
            self.rest = self.rest.split_once('>')?.1;
        }
        self.group_depth += 1;
        let mut program = (self.group_depth <= MAX_GROUP_DEPTH).then(|| self.parse_alternatives())??;
        self.group_depth -= 1;
        if let Some(group) = group {
            program.insert(0, Instruction::Save(2 * group));
            program.push(Instruction::Save(2 * group + 1));
        }
        if let Some(prefix) = lookaround {
            program.push(Instruction::Accept);
            let (length, is_behind, is_negated) = (program.len(), prefix.contains('<'), prefix.ends_with('!'));
            program.insert(0, Instruction::Lookaround { length, is_behind, is_negated });
        }
        self.eat(")").then_some(program)
    }

    fn parse_class(&mut self) -> Option<Instruction> {
        let (is_negated, mut items) = (self.eat("^"), Vec::new());
        while !self.eat("]") {
            let first = self.parse_class_item()?;
            if self.rest.starts_with("-]") || !self.eat("-") {
                items.push(first);
                continue;
            }
            match (first, self.parse_class_item()?) {
                (ClassItem::Range((first, _)), ClassItem::Range((last, _))) => {
                    items.push(ClassItem::Range((first, last)))
                }
                (first, last) => items.extend([first, ClassItem::Range(('-', '-')), last]),
            }
        }
        Some(Instruction::Class { items, is_negated })
    }

    fn parse_class_item(&mut self) -> Option<ClassItem> {
        match self.next_char()? {
            '\\' => self.parse_escape(),
            literal => Some(ClassItem::Range((literal, literal))),
        }
    }

    fn parse_escape(&mut self) -> Option<ClassItem> {
        let literal = match self.next_char()? {
            letter @ ('d' | 'D') => return Some(ClassItem::Escape(DIGITS, letter == 'D')),
            letter @ ('w' | 'W') => return Some(ClassItem::Escape(WORD_CHARACTERS, letter == 'W')),
            letter @ ('s' | 'S') => return Some(ClassItem::Escape(SPACES, letter == 'S')),
            letter @ ('x' | 'u') => {
                let (digits, rest) = self.rest.split_at_checked(if letter == 'x' { 2 } else { 4 })?;
                self.rest = rest;
                char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
            }
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            other if other.is_ascii_alphanumeric() => return None,
            other => other,
        };
        Some(ClassItem::Range((literal, literal)))
    }
}

#[derive(Clone, Debug)]
pub struct RegExp {
    program: Program,
    ignores_case: bool,
    is_sticky: bool,
    group_count: usize,
}

impl RegExp {
    /// Returns `None` if `source` is invalid or very large, or has a backreference or a Unicode property.
    pub fn parse(source: &str, flags: &str) -> Option<Self> {
        let mut parser = Parser { rest: source, group_depth: 0, group_count: 0 };
        let mut program = parser.parse_alternatives().filter(|_| parser.rest.is_empty())?;
        program.push(Instruction::Accept);
        Some(Self {
            program,
            ignores_case: flags.contains('i'),
            is_sticky: flags.contains('y'),
            group_count: parser.group_count,
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.find_slots(text, 0, 0).is_some()
    }

    fn find_slots(&self, text: &str, start: usize, slot_count: usize) -> Option<Slots> {
        let last_start = if self.is_sticky { start } else { text.len() };
        Matcher { regexp: self, text, slot_count, lookaround_results: HashMap::new() }.run(0, start..=last_start, None)
    }

    /// The first match at or after `start`: its range, and then that of each group. A group in a lookaround has none.
    pub fn find_captures(&self, text: &str, start: usize) -> Option<Vec<Option<Range<usize>>>> {
        let slots = self.find_slots(text, start, 2 * (self.group_count + 1))?;
        Some(slots.chunks(2).map(|bounds| Some(bounds[0]?..bounds[1]?)).collect())
    }

    /// The number of pairs of instruction and offset.
    pub fn estimate_cost(&self, text: &str) -> usize {
        self.program.len() * (text.len() + 1)
    }
}

/// The offsets of the match and of its groups, indexed as in `Instruction::Save`.
type Slots = Vec<Option<usize>>;

fn record_offset(slots: &mut Slots, index: usize, offset: usize) {
    if let Some(slot) = slots.get_mut(index) {
        *slot = Some(offset);
    }
}

struct Matcher<'a> {
    regexp: &'a RegExp,
    text: &'a str,
    /// Zero if no offsets are needed, so that matching allocates no slots.
    slot_count: usize,
    /// By instruction index and text offset.
    lookaround_results: HashMap<(usize, usize), bool>,
}

impl Matcher<'_> {
    /// The first match of the program at `first_index` from one of the offsets `starts`, which ends at `end` if that is set.
    fn run(
        &mut self,
        first_index: usize,
        starts: std::ops::RangeInclusive<usize>,
        end: Option<usize>,
    ) -> Option<Slots> {
        let (regexp, text, slot_count) = (self.regexp, self.text, self.slot_count);
        let create_slots = |start| (0..slot_count).map(|slot| (slot == 0).then_some(start)).collect();
        let mut initial_states =
            starts.filter(|&start| text.is_char_boundary(start)).map(|start| (first_index, start, create_slots(start)));
        let (mut stack, mut visited_splits) = (Vec::<(usize, usize, Slots)>::new(), HashSet::new());
        while let Some((index, offset, mut slots)) = stack.pop().or_else(|| initial_states.next()) {
            let next_character = text[offset..].chars().next();
            let advance_if = |condition: bool| condition.then_some((index + 1, offset));
            let next_state = match &regexp.program[index] {
                Instruction::Class { items, is_negated } => next_character
                    .filter(|&character| self.is_in_class(items, character) != *is_negated)
                    .map(|character| (index + 1, offset + character.len_utf8())),
                Instruction::Split(distance) => advance_if(visited_splits.insert((index, offset)))
                    .inspect(|_| stack.push((index.wrapping_add_signed(*distance), offset, slots.clone()))),
                Instruction::Save(slot) => advance_if(true).inspect(|_| record_offset(&mut slots, *slot, offset)),
                Instruction::Jump(distance) => Some((index.wrapping_add_signed(*distance), offset)),
                Instruction::Start => advance_if(offset == 0),
                Instruction::End => advance_if(offset == text.len()),
                Instruction::WordBoundary { is_negated } => {
                    let is_word = |character: Option<char>| {
                        character.is_some_and(|character| ClassItem::Escape(WORD_CHARACTERS, false).contains(character))
                    };
                    advance_if((is_word(text[..offset].chars().next_back()) != is_word(next_character)) != *is_negated)
                }
                Instruction::Lookaround { length, is_behind, is_negated } => {
                    (self.test_lookaround(index, offset, *is_behind) != *is_negated)
                        .then_some((index + 1 + length, offset))
                }
                Instruction::Accept if end.is_none_or(|end| end == offset) => {
                    record_offset(&mut slots, 1, offset);
                    return Some(slots);
                }
                Instruction::Accept => None,
            };
            stack.extend(next_state.map(|(index, offset)| (index, offset, slots)));
        }
        None
    }

    fn is_in_class(&self, items: &[ClassItem], character: char) -> bool {
        let contains = |character: char| items.iter().any(|item| item.contains(character));
        contains(character)
            || (self.regexp.ignores_case
                && (contains(character.to_ascii_lowercase()) || contains(character.to_ascii_uppercase())))
    }

    fn test_lookaround(&mut self, index: usize, offset: usize, is_behind: bool) -> bool {
        if let Some(&result) = self.lookaround_results.get(&(index, offset)) {
            return result;
        }
        let first_start = if is_behind { 0 } else { offset };
        let result = self.run(index + 1, first_start..=offset, is_behind.then_some(offset)).is_some();
        self.lookaround_results.insert((index, offset), result);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::RegExp;

    #[test]
    fn matches_like_javascript() {
        let cases = [
            ("^(Basic|Danger)$", "", "Danger", "Dangerous"),
            ("data$", "i", "MockData", "DataTable"),
            (r"^[A-Z]\w{2,3}\d?$", "", "Size2", "Sizing"),
            ("^(?!mock).*(?<!Data)$", "", "Basic", "BasicData"),
            (r"\b(?:a|b)+?_[^\d_-]", "", "ab_x", "cab_x"),
            ("b{", "y", "b{", "ab{"),
        ];
        for (source, flags, matching, other) in cases {
            let regexp = RegExp::parse(source, flags).unwrap();
            assert!(regexp.is_match(matching) && !regexp.is_match(other), "/{source}/{flags}");
        }
    }

    #[test]
    fn captures_the_leftmost_match_in_priority_order() {
        let capture = |source, text| RegExp::parse(source, "").unwrap().find_captures(text, 0).unwrap();
        assert_eq!(capture("(a+?)(a*)(b)?", "xaaa aab"), [Some(1..4), Some(1..2), Some(2..4), None]);
        assert_eq!(capture(r"(?:a|ab)(\d{1,2}?)", "ab12"), [Some(0..3), Some(2..3)]);
    }

    #[test]
    fn rejects_unsupported_and_oversized_patterns() {
        for source in [r"(a)\1", r"\p{L}", "(a", "a)", "*", "(a{999}){999}", &"(".repeat(100_000)] {
            assert!(RegExp::parse(source, "").is_none());
        }
    }

    #[test]
    fn nested_repetition_terminates() {
        assert!(!RegExp::parse("^((a*)*(?=(a|a)*))*b", "").unwrap().is_match(&"a".repeat(200)));
    }
}
