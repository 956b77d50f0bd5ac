//! A finished program: instructions on registers.

use std::sync::Arc;

use super::reconvergence::ReconvergencePoints;
use super::{Op, Range, scalar, vectorized, waves};
use crate::budget::{Budget, Limit};
use crate::edges::Expansion;
use crate::simd::Block;
use crate::simd::ShortTable;

pub(super) type Register = usize;

/// The most instructions that the loops of one state's moves may go through. It is a few seconds' worth.
pub(super) const MAX_LOOP_WORK: usize = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Register(Register),
    Constant(i64),
}

/// A computation. Its result never goes to a register that it reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Rvalue {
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
    Set(Register, Rvalue),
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
    pub(super) stops: Option<ReconvergencePoints>,
    pub(super) uses_columns: bool,
    /// Whether 32 bits hold all its values, so that a vector instruction takes twice as many states.
    pub is_narrow: bool,
    /// Whether it looks several tables up at once.
    pub has_bundles: bool,
    /// The weights of the edges that it can give, if it gives any.
    pub weights: Option<Range>,
}

/// Working memory for running programs, kept from one batch to the next.
#[derive(Default)]
pub struct Registers {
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
        scratch: &mut Registers,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        if let Some(stops) = &self.stops {
            waves::run(self, stops, states, width, &mut scratch.waves, out, budget)
        } else if states.len() <= 2 * width || !self.uses_columns {
            let mut each = states.chunks(width).enumerate();
            each.try_for_each(|state| scalar::run(self, state, &mut scratch.scalar, out, budget))
        } else if self.is_narrow {
            vectorized::run(self, states, width, &mut scratch.narrow, out, budget)
        } else {
            vectorized::run(self, states, width, &mut scratch.wide, out, budget)
        }
    }

    pub fn has_loop(&self) -> bool {
        self.code.iter().any(|instruction| matches!(instruction, Instruction::While { .. }))
    }

    pub fn instructions(&self) -> usize {
        self.code.len()
    }
}

impl std::fmt::Debug for Program<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.code.iter().try_for_each(|instruction| match instruction {
            Instruction::Set(to, Rvalue::Table { entries, index, .. }) => {
                writeln!(out, "Set({to}, Table({index}, {:?}))", &entries[..entries.len().min(12)])
            }
            _ => writeln!(out, "{instruction:?}"),
        })
    }
}
