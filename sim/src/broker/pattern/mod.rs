//! Regular expressions as RE2/J 1.8 reads them, matched against a whole transactional id.
//!
//! Rust's regex crates accept and reject different patterns, and would double the module's size.

mod class;
mod escape;
mod parse;
mod program;
mod unicode;

use kafka_xray_codec::{Error, ErrorKind, Result};

use self::{class::Class, program::Program};

/// How deep groups and repetitions may nest.
const MAX_DEPTH: usize = 200;
/// How large a pattern may be once its counted repetitions are written out.
const MAX_INSTRUCTIONS: usize = 100_000;
/// How much matching one request may do, over all ids.
const MAX_STEPS: usize = 50_000_000;

#[derive(Debug)]
enum Node {
    /// One character, from the class at this index.
    Class(usize),
    Assertion(Assertion),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat {
        node: Box<Node>,
        min: u32,
        max: Option<u32>,
    },
}

/// A condition on the characters either side of a position.
#[derive(Clone, Copy, Debug)]
enum Assertion {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    WordBoundary,
    NoWordBoundary,
}

#[derive(Debug)]
pub(super) struct Pattern {
    program: Program,
    steps_left: usize,
}

impl Pattern {
    /// Fails with `LimitExceeded` on a valid pattern that is too large to run.
    pub fn compile(source: &str) -> Result<Self> {
        let (tree, classes) = parse::parse(source)?;
        Ok(Self {
            program: Program::compile(&tree, classes)?,
            steps_left: MAX_STEPS,
        })
    }

    pub fn matches(&mut self, text: &str) -> Result<bool> {
        self.program.matches(text, &mut self.steps_left)
    }

    /// The work of compiling it, and of matching so far.
    pub fn steps_taken(&self) -> usize {
        self.program.size() + (MAX_STEPS - self.steps_left)
    }
}

fn invalid(problem: &str, text: &str) -> Error {
    Error::new(ErrorKind::InvalidValue, format!("{problem}: `{text}`"))
}

fn over_limit(limit: usize, unit: &str) -> Error {
    let message = format!("the simulator cannot run a pattern that needs more than {limit} {unit}");
    Error::new(ErrorKind::LimitExceeded, message)
}

/// The part of the pattern that has not been read.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn next(&mut self) -> Option<char> {
        let mut chars = self.0.chars();
        let next = chars.next();
        self.0 = chars.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.0
            .strip_prefix(prefix)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    /// Reads past the next `end`, and returns what came before it.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (before, after) = self.0.split_once(end)?;
        self.0 = after;
        Some(before)
    }

    /// What has been read since an earlier copy was taken.
    fn since(self, start: Self) -> &'a str {
        start.0.strip_suffix(self.0).unwrap_or_default()
    }
}
