//! A finished program: instructions on registers.

use std::sync::Arc;

use super::lanes::Block;
use super::stops::Stops;
use super::vectors::ShortTable;
use super::{Op, Range, columns, scalar, waves};
use crate::budget::{Budget, Limit};

pub(super) type Register = usize;

/// The most instructions that the loops of one state's moves may go through. It is a few seconds' worth.
pub(super) const MOST_LOOP_WORK: usize = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Register(Register),
    Constant(i64),
}

/// A computation. Its result never goes to a register that it reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Calc {
    Input(usize),
    Copy(Operand),
    Binary(Op, Operand, Operand),
    Select(Register, Operand, Operand),
    Table {
        entries: Arc<[i64]>,
        /// The same entries, if they are few.
        short: Option<Box<ShortTable>>,
        least: i64,
        index: Register,
    },
    /// A table that fits a word: `(entries >> (index << log_width) & mask) << shift`.
    Packed {
        entries: u64,
        log_width: u32,
        mask: u64,
        shift: u32,
        index: Register,
    },
    Byte(usize, Register),
    Field {
        word: Register,
        shift: u32,
        mask: i64,
    },
    Match {
        word: Register,
        mask: i64,
        pattern: i64,
    },
    Blend {
        word: Register,
        keep: i64,
        flip: i64,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Instruction {
    Set(Register, Calc),
    Emit {
        when: Operand,
        words: Vec<Operand>,
        weight: Operand,
        won: Operand,
    },
    Fault {
        when: Operand,
        site: usize,
    },
    Quit {
        when: Operand,
    },
    Choose {
        when: Operand,
        count: i64,
        choice: Register,
    },
    Open {
        scope: Register,
    },
    Visit {
        when: Operand,
        key: Vec<Operand>,
        cost: Operand,
    },
    /// Skips a loop's body, which is so many instructions, unless it is running.
    While {
        running: Register,
        length: usize,
    },
    /// Goes back so many instructions, to the `While`.
    Again {
        length: usize,
    },
}

/// A table too large to copy.
#[derive(Clone)]
pub enum Bytes<'w> {
    Borrowed(&'w [u8]),
    Shared(Arc<Vec<u8>>),
}

impl std::ops::Deref for Bytes<'_> {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        match self {
            Self::Borrowed(bytes) => bytes,
            Self::Shared(bytes) => bytes,
        }
    }
}

pub struct Program<'w> {
    pub(super) code: Vec<Instruction>,
    pub(super) registers: usize,
    pub(super) bytes: Vec<Bytes<'w>>,
    /// Only if it chooses as it runs.
    pub(super) stops: Option<Stops>,
    /// Whether 32 bits hold all its values, so that a vector instruction takes twice as many states.
    pub is_narrow: bool,
    /// Whether it looks several tables up at once.
    pub has_bundles: bool,
    /// The weights of the edges that it can give, if it gives any.
    pub weights: Option<Range>,
}

/// Edges out of a batch of states, in parallel lists.
#[derive(Clone, Debug, Default)]
pub struct Edges {
    /// The words of each target, one target after another.
    pub targets: Vec<u64>,
    /// Filled only if [`Expansion::wants_weights`].
    pub weights: Vec<u64>,
    /// Positions in the batch. Filled only if [`Expansion::wants_sources`].
    pub sources: Vec<u32>,
}

impl Edges {
    pub fn clear(&mut self) {
        self.targets.clear();
        self.weights.clear();
        self.sources.clear();
    }

    pub(super) fn lengths(&self) -> [usize; 3] {
        [self.targets.len(), self.weights.len(), self.sources.len()]
    }

    pub(super) fn truncate(&mut self, [targets, weights, sources]: [usize; 3]) {
        self.targets.truncate(targets);
        self.weights.truncate(weights);
        self.sources.truncate(sources);
    }

    /// Each edge's target and weight, and its source. All three lists must be filled.
    #[inline(always)]
    pub fn each(&self, width: usize) -> impl Iterator<Item = ((&[u64], u64), u32)> {
        self.targets.chunks_exact(width).zip(self.weights.iter().copied()).zip(self.sources.iter().copied())
    }

    #[inline(always)]
    pub fn push(&mut self, target: &[u64], weight: u64, source: u32) {
        self.targets.extend(target.iter().copied());
        self.weights.push(weight);
        self.sources.push(source);
    }

    /// Keeps the edges whose positions pass a test. All three lists must be filled.
    pub fn retain(&mut self, width: usize, mut test: impl FnMut(usize) -> bool) {
        let (mut kept, count) = (0, self.sources.len());
        // As slices, so that their places and lengths stay in registers.
        let (targets, weights, sources) =
            (&mut self.targets[..], &mut self.weights[..count], &mut self.sources[..]);
        for at in 0..count {
            (weights[kept], sources[kept]) = (weights[at], sources[at]);
            match width {
                1 => targets[kept] = targets[at],
                _ => targets.copy_within(at * width..(at + 1) * width, kept * width),
            }
            kept += usize::from(test(at));
        }
        self.truncate([kept * width, kept, kept]);
    }
}

/// What comes of expanding a batch of states.
#[derive(Clone, Debug, Default)]
pub struct Expansion {
    pub wants_weights: bool,
    pub wants_sources: bool,
    /// To states still in play.
    pub onward: Edges,
    /// To states that are won.
    pub winning: Edges,
    /// The sites at which a fault discarded a move, each once. `clear` keeps them.
    pub faults: Vec<usize>,
}

impl Expansion {
    pub fn clear(&mut self) {
        self.onward.clear();
        self.winning.clear();
    }

    /// Of all the targets.
    pub(super) fn words(&self) -> usize {
        self.onward.targets.len() + self.winning.targets.len()
    }

    pub fn push(&mut self, won: bool, target: impl IntoIterator<Item = u64>, weight: u64, source: usize) {
        let edges = if won { &mut self.winning } else { &mut self.onward };
        edges.targets.extend(target);
        edges.weights.extend(self.wants_weights.then_some(weight));
        edges.sources.extend(self.wants_sources.then_some(source as u32));
    }

    pub fn note_fault(&mut self, site: usize) {
        if !self.faults.contains(&site) {
            self.faults.push(site);
        }
    }
}

/// Working memory for running programs, kept from one batch to the next.
#[derive(Default)]
pub struct Scratch {
    narrow: Vec<Block<i32>>,
    wide: Vec<Block<i64>>,
    scalar: Vec<i64>,
    waves: waves::Waves,
}

impl Program<'_> {
    /// Adds the edges out of some states, each of which is `width` words.
    pub fn run(
        &self,
        states: &[u64],
        width: usize,
        scratch: &mut Scratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        if let Some(stops) = &self.stops {
            waves::run(self, stops, states, width, &mut scratch.waves, out, budget)
        } else if states.len() <= 2 * width {
            let mut each = states.chunks(width).enumerate();
            each.try_for_each(|state| scalar::run(self, state, &mut scratch.scalar, out, budget))
        } else if self.is_narrow {
            columns::run(self, states, width, &mut scratch.narrow, out, budget)
        } else {
            columns::run(self, states, width, &mut scratch.wide, out, budget)
        }
    }

    pub fn instructions(&self) -> usize {
        self.code.len()
    }
}

impl std::fmt::Debug for Program<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.code.iter().try_for_each(|instruction| match instruction {
            Instruction::Set(to, Calc::Table { entries, index, .. }) => {
                writeln!(out, "Set({to}, Table({index}, {:?}))", &entries[..entries.len().min(12)])
            }
            _ => writeln!(out, "{instruction:?}"),
        })
    }
}
