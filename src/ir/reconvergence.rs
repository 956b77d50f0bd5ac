//! Where the runs of a program that forks may be regrouped, and what they must take with them.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::program::{Instruction, Register};
use super::registers::LiveRange;

pub struct ReconvergencePoints {
    /// The positions of the instructions. A loop that doesn't fork has none.
    positions: Vec<usize>,
    /// For each register, in order, the stretches of code before whose instructions it is wanted.
    wanted: Vec<Vec<RangeInclusive<usize>>>,
}

impl ReconvergencePoints {
    pub fn new(code: &[Instruction], registers: usize, live_ranges: impl Iterator<Item = LiveRange>) -> Self {
        let (mut positions, mut at) = (Vec::new(), 0);
        let chooses = |instruction: &Instruction| matches!(instruction, Instruction::Choose { .. });
        while let Some(instruction) = code.get(at) {
            match *instruction {
                Instruction::While { length, .. } if !code[at..][..length].iter().any(chooses) => {
                    at += length
                }
                Instruction::Set(..) | Instruction::Emit { .. } | Instruction::Fault { .. } => {}
                _ => positions.push(at),
            }
            at += 1;
        }
        let mut wanted = vec![Vec::new(); registers];
        live_ranges.for_each(|LiveRange { register, during }| wanted[register].push(during));
        wanted.iter_mut().for_each(|stretches| stretches.sort_unstable_by_key(|during| *during.end()));
        Self { positions, wanted }
    }

    pub fn next(&self, at: usize) -> Option<usize> {
        self.positions.get(self.positions.partition_point(|&stop| stop < at)).copied()
    }

    pub fn wanted_at(&self, at: usize) -> impl Iterator<Item = Register> {
        self.wanted.iter().positions(move |stretches| {
            let first = stretches.partition_point(|during| *during.end() < at);
            stretches.get(first).is_some_and(|during| during.contains(&at))
        })
    }
}
