//! Thompson's construction, run on all branches at once so that nothing backtracks.

use kafka_xray_codec::Result;

use super::class::is_word;
use super::{Assertion, Class, MAX_INSTRUCTIONS, MAX_STEPS, Node, over_limit, unicode};

/// An index into the instructions.
type Address = usize;
const ACCEPT: Address = 0;

#[derive(Clone, Copy, Debug)]
enum Instruction {
    Accept,
    Take { class: usize, then: Address },
    Assert { assertion: Assertion, then: Address },
    Fork(Address, Address),
}

#[derive(Debug)]
pub(super) struct Program {
    instructions: Vec<Instruction>,
    classes: Vec<Class>,
    start: Address,
    /// For each instruction, the last position at which it ran. Positions count on across texts.
    visits: Vec<u64>,
    position: u64,
}

impl Program {
    pub fn compile(tree: &Node, classes: Vec<Class>) -> Result<Self> {
        let mut compiler = Compiler(vec![Instruction::Accept]);
        let start = compiler.node(tree, ACCEPT)?;
        let visits = vec![0; compiler.0.len()];
        Ok(Self {
            instructions: compiler.0,
            classes,
            start,
            visits,
            position: 0,
        })
    }

    pub fn size(&self) -> usize {
        self.instructions.len()
    }

    pub fn matches(&mut self, text: &str, steps_left: &mut usize) -> Result<bool> {
        let mut threads = vec![self.start];
        let mut before = None;
        for c in text.chars() {
            threads = self.advance(threads, before, Some(c), steps_left)?;
            if threads.is_empty() {
                return Ok(false);
            }
            before = Some(c);
        }
        Ok(!self.advance(threads, before, None, steps_left)?.is_empty())
    }

    /// Returns the threads that take the character `after`, or at the end those that accept.
    fn advance(
        &mut self,
        mut threads: Vec<Address>,
        before: Option<char>,
        after: Option<char>,
        steps_left: &mut usize,
    ) -> Result<Vec<Address>> {
        self.position += 1;
        let variants = after.map(unicode::case_variants).unwrap_or_default();
        let mut survivors = Vec::new();
        while let Some(address) = threads.pop() {
            if std::mem::replace(&mut self.visits[address], self.position) == self.position {
                continue;
            }
            let mut cost = 1;
            match self.instructions[address] {
                Instruction::Accept => survivors.extend(after.is_none().then_some(ACCEPT)),
                Instruction::Fork(one, other) => threads.extend([one, other]),
                Instruction::Assert { assertion, then } => {
                    threads.extend(assertion.holds(before, after).then_some(then));
                }
                Instruction::Take { class, then } => {
                    let class = &self.classes[class];
                    cost += class.cost();
                    survivors.extend(
                        after
                            .filter(|c| class.contains(*c, &variants))
                            .map(|_| then),
                    );
                }
            }
            *steps_left = steps_left
                .checked_sub(cost)
                .ok_or_else(|| over_limit(MAX_STEPS, "steps"))?;
        }
        Ok(survivors)
    }
}

impl Assertion {
    fn holds(self, before: Option<char>, after: Option<char>) -> bool {
        let is_boundary = before.is_some_and(is_word) != after.is_some_and(is_word);
        match self {
            Self::TextStart => before.is_none(),
            Self::TextEnd => after.is_none(),
            Self::LineStart => matches!(before, None | Some('\n')),
            Self::LineEnd => matches!(after, None | Some('\n')),
            Self::WordBoundary => is_boundary,
            Self::NoWordBoundary => !is_boundary,
        }
    }
}

/// Works from the end of the pattern, so that each node knows where it leads.
struct Compiler(Vec<Instruction>);

impl Compiler {
    fn emit(&mut self, instruction: Instruction) -> Result<Address> {
        if self.0.len() >= MAX_INSTRUCTIONS {
            return Err(over_limit(MAX_INSTRUCTIONS, "instructions"));
        }
        self.0.push(instruction);
        Ok(self.0.len() - 1)
    }

    fn node(&mut self, node: &Node, then: Address) -> Result<Address> {
        let start = match *node {
            Node::Class(class) => self.emit(Instruction::Take { class, then })?,
            Node::Assertion(assertion) => self.emit(Instruction::Assert { assertion, then })?,
            Node::Sequence(ref nodes) => nodes
                .iter()
                .try_rfold(then, |then, node| self.node(node, then))?,
            Node::Choice(ref branches) => self.choice(branches, then)?,
            Node::Repeat { ref node, min, max } => self.repeat(node, min, max, then)?,
        };
        // An empty node takes an instruction too, or `((){1000}){1000}` would escape the limit.
        if start == then {
            self.emit(Instruction::Fork(then, then))
        } else {
            Ok(start)
        }
    }

    fn choice(&mut self, branches: &[Node], then: Address) -> Result<Address> {
        let mut start = None;
        for branch in branches {
            let branch = self.node(branch, then)?;
            start = Some(start.map_or(Ok(branch), |others| {
                self.emit(Instruction::Fork(branch, others))
            })?);
        }
        Ok(start.unwrap_or(then))
    }

    fn repeat(
        &mut self,
        node: &Node,
        min: u32,
        max: Option<u32>,
        then: Address,
    ) -> Result<Address> {
        let Some(max) = max else {
            let fork = self.emit(Instruction::Accept)?;
            let body = self.node(node, fork)?;
            self.0[fork] = Instruction::Fork(body, then);
            let start = if min == 0 { fork } else { body };
            return (1..min).try_fold(start, |next, _| self.node(node, next));
        };
        let optional = (min..max).try_fold(then, |next, _| {
            let body = self.node(node, next)?;
            self.emit(Instruction::Fork(body, then))
        })?;
        (0..min).try_fold(optional, |next, _| self.node(node, next))
    }
}
