//! Groups, flags, alternatives and repetition.

use std::collections::BTreeSet;

use kafka_xray_codec::Result;

use super::{Assertion, Class, Cursor, MAX_DEPTH, Node, escape, invalid, over_limit};

const MAX_COUNT: u32 = 1000;

#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    is_multiline: bool,
    dot_takes_newline: bool,
}

struct Parser<'a> {
    source: &'a str,
    rest: Cursor<'a>,
    flags: Flags,
    classes: Vec<Class>,
    group_names: BTreeSet<&'a str>,
}

pub(super) fn parse(source: &str) -> Result<(Node, Vec<Class>)> {
    let mut parser = Parser {
        source,
        rest: Cursor(source),
        flags: Flags::default(),
        classes: Vec::new(),
        group_names: BTreeSet::new(),
    };
    let tree = parser.choice(0)?;
    if parser.rest.eat(")") {
        return Err(invalid("a ) has no (", source));
    }
    Ok((tree, parser.classes))
}

impl Parser<'_> {
    fn choice(&mut self, depth: usize) -> Result<Node> {
        let mut branches = vec![self.sequence(depth)?];
        while self.rest.eat("|") {
            branches.push(self.sequence(depth)?);
        }
        Ok(Node::Choice(branches))
    }

    fn sequence(&mut self, depth: usize) -> Result<Node> {
        let mut nodes = Vec::new();
        let mut previous_repeat = None;
        while !self.rest.0.is_empty() && !self.rest.0.starts_with(['|', ')']) {
            let start = self.rest;
            let Some((min, max)) = self.repetition()? else {
                self.atom(&mut nodes, depth)?;
                // RE2/J counts even a literal brace as a repetition, so `a{*` is an error.
                previous_repeat = start.0.starts_with('{').then_some(start);
                continue;
            };
            // Greed does not change whether the whole text matches.
            self.rest.eat("?");
            if let Some(previous) = previous_repeat.replace(start) {
                return Err(invalid(
                    "a repetition is repeated",
                    self.rest.since(previous),
                ));
            }
            let nothing = || invalid("there is nothing to repeat", self.rest.since(start));
            let node = Box::new(nodes.pop().ok_or_else(nothing)?);
            check_depth(node.repeat_depth() + 1)?;
            nodes.push(Node::Repeat { node, min, max });
        }
        Ok(Node::Sequence(nodes))
    }

    /// Reads `*`, `+`, `?` or a well-formed count in braces. Any other brace is literal.
    fn repetition(&mut self) -> Result<Option<(u32, Option<u32>)>> {
        let mut after = self.rest;
        let bounds = match after.next() {
            Some('*') => Some((0, None)),
            Some('+') => Some((1, None)),
            Some('?') => Some((0, Some(1))),
            Some('{') => counts(&mut after),
            _ => None,
        };
        if let Some((min, max)) = bounds {
            if !(min..=MAX_COUNT).contains(&max.unwrap_or(min)) {
                return Err(invalid(
                    "the repeat count is not valid",
                    after.since(self.rest),
                ));
            }
            self.rest = after;
        }
        Ok(bounds)
    }

    /// Reads one item, which may add no node (flags) or several (quoted text).
    fn atom(&mut self, nodes: &mut Vec<Node>, depth: usize) -> Result<()> {
        let ignores_case = self.flags.ignores_case;
        if self.rest.eat("(") {
            nodes.extend(self.group(depth + 1)?);
        } else if self.rest.eat(r"\Q") {
            let quoted = self
                .rest
                .until(r"\E")
                .unwrap_or_else(|| std::mem::take(&mut self.rest.0));
            for literal in quoted.chars() {
                nodes.push(self.node_for(Class::literal(literal.into(), ignores_case)));
            }
        } else if let Some(assertion) = self.assertion() {
            nodes.push(Node::Assertion(assertion));
        } else {
            let class = if self.rest.eat(".") {
                Class::dot(self.flags.dot_takes_newline)
            } else if self.rest.0.starts_with('[') {
                Class::parse_bracketed(&mut self.rest, ignores_case)?
            } else if let Some(class) = Class::parse_escape(&mut self.rest, ignores_case)? {
                class
            } else {
                Class::literal(escape::character(&mut self.rest)?, ignores_case)
            };
            nodes.push(self.node_for(class));
        }
        Ok(())
    }

    fn node_for(&mut self, class: Class) -> Node {
        self.classes.push(class);
        Node::Class(self.classes.len() - 1)
    }

    fn assertion(&mut self) -> Option<Assertion> {
        use Assertion::*;
        let (start, end) = if self.flags.is_multiline {
            (LineStart, LineEnd)
        } else {
            (TextStart, TextEnd)
        };
        let spellings = [
            ("^", start),
            ("$", end),
            (r"\A", TextStart),
            (r"\z", TextEnd),
            (r"\b", WordBoundary),
            (r"\B", NoWordBoundary),
        ];
        spellings
            .into_iter()
            .find(|(text, _)| self.rest.eat(text))
            .map(|(_, assertion)| assertion)
    }

    /// Reads what follows `(`. A lone `(?flags)` lasts to the end of the enclosing group.
    fn group(&mut self, depth: usize) -> Result<Option<Node>> {
        check_depth(depth)?;
        let outer_flags = self.flags;
        if self.rest.eat("?P<") || self.rest.eat("?<") {
            self.group_name()?;
        } else if self.rest.0.starts_with('?') && self.flag_list()? == ')' {
            return Ok(None);
        }
        let node = self.choice(depth)?;
        if !self.rest.eat(")") {
            return Err(invalid("a ( is never closed", self.source));
        }
        self.flags = outer_flags;
        Ok(Some(node))
    }

    fn group_name(&mut self) -> Result<()> {
        let name = self
            .rest
            .until(">")
            .ok_or_else(|| invalid("a group's name has no >", self.source))?;
        if name.is_empty() || !name.chars().all(super::class::is_word) {
            return Err(invalid("a group's name is not valid", name));
        }
        if !self.group_names.insert(name) {
            return Err(invalid("two groups have one name", name));
        }
        Ok(())
    }

    /// Reads `?i-s` and the `:` or `)` after it, which it returns.
    fn flag_list(&mut self) -> Result<char> {
        let start = self.rest;
        self.rest.eat("?");
        let mut is_on = true;
        loop {
            let follows_minus = self.rest.since(start).ends_with('-');
            match self.rest.next() {
                Some('i') => self.flags.ignores_case = is_on,
                Some('m') => self.flags.is_multiline = is_on,
                Some('s') => self.flags.dot_takes_newline = is_on,
                Some('U') => {}
                Some('-') if is_on => is_on = false,
                Some(end @ (':' | ')')) if !follows_minus => return Ok(end),
                _ => {
                    let text = format!("({}", self.rest.since(start));
                    return Err(invalid("RE2/J has no such flag or group", &text));
                }
            }
        }
    }
}

impl Node {
    /// Flags between them let repetitions nest without any group: `a*(?i)*(?i)*`.
    fn repeat_depth(&self) -> usize {
        match self {
            Self::Repeat { node, .. } => 1 + node.repeat_depth(),
            Self::Sequence(nodes) | Self::Choice(nodes) => {
                nodes.iter().map(Self::repeat_depth).fold(0, usize::max)
            }
            Self::Class(_) | Self::Assertion(_) => 0,
        }
    }
}

fn check_depth(depth: usize) -> Result<()> {
    if depth > MAX_DEPTH {
        Err(over_limit(MAX_DEPTH, "levels of nesting"))
    } else {
        Ok(())
    }
}

/// Reads `2}`, `2,}` or `2,5}`.
fn counts(rest: &mut Cursor) -> Option<(u32, Option<u32>)> {
    let min = count(rest)?;
    let max = match rest.eat(",") {
        true if rest.0.starts_with('}') => None,
        true => Some(count(rest)?),
        false => Some(min),
    };
    rest.eat("}").then_some((min, max))
}

fn count(rest: &mut Cursor) -> Option<u32> {
    let start = *rest;
    rest.0 = rest.0.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = rest.since(start);
    let is_number = digits == "0" || digits.starts_with(|c| c != '0');
    is_number.then(|| digits.parse().unwrap_or(u32::MAX))
}
