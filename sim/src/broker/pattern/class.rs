//! Sets of characters: literals, `.`, `[a-z]`, `\d`, `[:alpha:]` and `\p{Greek}`.

use std::ops::RangeInclusive;

use kafka_xray_codec::Result;

use super::unicode::{self, Property};
use super::{Cursor, escape, invalid};

type Predicate = fn(&char) -> bool;

const POSIX_CLASSES: [(&str, Predicate); 14] = [
    ("alnum", char::is_ascii_alphanumeric),
    ("alpha", char::is_ascii_alphabetic),
    ("ascii", char::is_ascii),
    ("blank", |c| matches!(c, '\t' | ' ')),
    ("cntrl", char::is_ascii_control),
    ("digit", char::is_ascii_digit),
    ("graph", char::is_ascii_graphic),
    ("lower", char::is_ascii_lowercase),
    ("print", |c| matches!(c, ' '..='~')),
    ("punct", char::is_ascii_punctuation),
    ("space", |c| matches!(c, '\t'..='\r' | ' ')),
    ("upper", char::is_ascii_uppercase),
    ("word", |c| is_word(*c)),
    ("xdigit", char::is_ascii_hexdigit),
];

pub(super) fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

#[derive(Debug)]
enum Set {
    Range(RangeInclusive<u32>),
    Ascii(Predicate),
    Unicode(Property),
}

#[derive(Debug)]
struct Item {
    set: Set,
    is_negated: bool,
}

#[derive(Debug)]
pub(super) struct Class {
    items: Vec<Item>,
    is_negated: bool,
    ignores_case: bool,
}

impl Class {
    pub fn literal(code: u32, ignores_case: bool) -> Self {
        Self::of(Item::range(code..=code), ignores_case)
    }

    pub fn dot(takes_newline: bool) -> Self {
        let newline = u32::from('\n');
        let excluded = (!takes_newline).then(|| Item::range(newline..=newline));
        Self {
            items: excluded.into_iter().collect(),
            is_negated: true,
            ignores_case: false,
        }
    }

    fn of(item: Item, ignores_case: bool) -> Self {
        Self {
            items: vec![item],
            is_negated: false,
            ignores_case,
        }
    }

    /// Reads `\d`, `\pL` or the like, if that is what comes next.
    pub fn parse_escape(rest: &mut Cursor, ignores_case: bool) -> Result<Option<Self>> {
        Ok(Item::parse_escape(rest)?.map(|item| Self::of(item, ignores_case)))
    }

    pub fn parse_bracketed(rest: &mut Cursor, ignores_case: bool) -> Result<Self> {
        let start = *rest;
        rest.eat("[");
        let is_negated = rest.eat("^");
        let mut items = Vec::new();
        // A ] that comes first is literal.
        while items.is_empty() || !rest.eat("]") {
            if rest.0.is_empty() {
                return Err(invalid("a [ is never closed", start.0));
            }
            items.push(Item::parse(rest)?);
        }
        Ok(Self {
            items,
            is_negated,
            ignores_case,
        })
    }

    /// How many steps one test counts as.
    pub fn cost(&self) -> usize {
        self.items.len()
    }

    /// `variants` are the character in each of its cases.
    pub fn contains(&self, c: char, variants: &[char]) -> bool {
        let takes = |item: &Item| {
            let folds = self.ignores_case && item.set.folds(variants);
            let candidates = if folds { variants } else { &[c] };
            candidates.iter().any(|c| item.set.contains(*c)) != item.is_negated
        };
        self.items.iter().any(takes) != self.is_negated
    }
}

impl Set {
    fn folds(&self, variants: &[char]) -> bool {
        match self {
            Self::Unicode(property) => property.folds(variants),
            _ => true,
        }
    }

    fn contains(&self, c: char) -> bool {
        match self {
            Self::Range(range) => range.contains(&c.into()),
            Self::Ascii(predicate) => predicate(&c),
            Self::Unicode(property) => property.contains(c),
        }
    }
}

impl Item {
    fn range(range: RangeInclusive<u32>) -> Self {
        Self {
            set: Set::Range(range),
            is_negated: false,
        }
    }

    fn parse(rest: &mut Cursor) -> Result<Self> {
        if rest.0.starts_with("[:") && rest.0.contains(":]") {
            return Self::parse_posix(rest);
        }
        if let Some(item) = Self::parse_escape(rest)? {
            return Ok(item);
        }
        let start = *rest;
        let low = escape::character(rest)?;
        let is_range = rest.0 != "-" && !rest.0.starts_with("-]") && rest.eat("-");
        let high = if is_range {
            escape::character(rest)?
        } else {
            low
        };
        if high < low {
            return Err(invalid("a range runs backwards", rest.since(start)));
        }
        Ok(Self::range(low..=high))
    }

    fn parse_posix(rest: &mut Cursor) -> Result<Self> {
        let start = *rest;
        let name = rest.until(":]").and_then(|text| text.strip_prefix("[:"));
        let (name, is_negated) = without_caret(name.unwrap_or_default());
        let class = POSIX_CLASSES.iter().find(|(known, _)| *known == name);
        let (_, predicate) =
            class.ok_or_else(|| invalid("RE2/J has no such class", rest.since(start)))?;
        Ok(Self {
            set: Set::Ascii(*predicate),
            is_negated,
        })
    }

    fn parse_escape(rest: &mut Cursor) -> Result<Option<Self>> {
        let mut after = *rest;
        let (Some('\\'), Some(letter)) = (after.next(), after.next()) else {
            return Ok(None);
        };
        let (set, has_caret) = match letter.to_ascii_lowercase() {
            'd' => (Set::Ascii(char::is_ascii_digit), false),
            's' => (Set::Ascii(char::is_ascii_whitespace), false),
            'w' => (Set::Ascii(|c| is_word(*c)), false),
            'p' => property(&mut after)
                .ok_or_else(|| invalid("RE2/J has no such class", after.since(*rest)))?,
            _ => return Ok(None),
        };
        *rest = after;
        Ok(Some(Self {
            set,
            is_negated: letter.is_ascii_uppercase() != has_caret,
        }))
    }
}

/// Reads the `L` or `{^Greek}` after `\p`.
fn property(rest: &mut Cursor) -> Option<(Set, bool)> {
    let start = *rest;
    let name = if rest.next()? == '{' {
        rest.until("}")?
    } else {
        rest.since(start)
    };
    let (name, has_caret) = without_caret(name);
    Some((Set::Unicode(unicode::property(name)?), has_caret))
}

fn without_caret(name: &str) -> (&str, bool) {
    name.strip_prefix('^')
        .map_or((name, false), |name| (name, true))
}
