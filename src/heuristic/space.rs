//! The abstract state space: the states of a projection, and the edges between them.

use super::projection::{Projection, bits};
use crate::budget::{Budget, Limit};
use crate::compile::FactoredTask;
use crate::edges::{Edges, Expansion};
use crate::ir::{Program, Registers};
use crate::world::Cell;

pub const BATCH: usize = 512;

/// A state is known by its index, in which each part is a digit.
pub struct AbstractStateSpace<'w> {
    program: Program<'w>,
    digits: Vec<Digit>,
    /// How many indexes there are.
    pub size: usize,
    /// A bit for each index. Those at which two movers share a cell are no state's.
    is_state: Vec<u64>,
}

struct Digit {
    radix: u32,
    stride: usize,
    /// For each code, the cells that it takes for itself. Empty unless the part is a place.
    cells: Vec<Vec<Cell>>,
}

/// Working memory for expanding states.
pub struct Expander<'s> {
    space: &'s AbstractStateSpace<'s>,
    words: Vec<u64>,
    scratch: Registers,
    out: Expansion,
}

impl<'w> AbstractStateSpace<'w> {
    pub fn new(task: &FactoredTask<'w>, projection: &Projection, budget: &Budget) -> Result<Self, Limit> {
        let (mut digits, mut size) = (Vec::new(), 1);
        for unit in projection.units(task) {
            for part in unit.parts.clone() {
                let cells =
                    unit.places.iter().filter(|_| part + 1 == unit.parts.end).map(|(_, cells)| cells.clone());
                digits.push(Digit { radix: task.radices[part] as u32, stride: size, cells: cells.collect() });
                size *= task.radices[part] as usize;
            }
        }
        let (program, mut is_state) = (projection.program(task, budget)?, vec![0; size.div_ceil(64)]);
        let places = digits
            .iter()
            .flat_map(|digit| digit.cells.iter().flatten())
            .max()
            .map_or(0, |&cell| cell as usize + 1);
        mark_states(&digits, 0, &mut vec![false; places], &mut is_state);
        Ok(Self { program, digits, size, is_state })
    }

    #[inline(always)]
    pub fn has(&self, index: u64) -> bool {
        self.is_state.get(index as usize / 64).is_some_and(|bits| bits >> (index % 64) & 1 == 1)
    }

    pub fn expander(&self) -> Expander<'_> {
        let out = Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() };
        Expander { space: self, words: Vec::new(), scratch: Registers::default(), out }
    }

    /// Gives `visit` the edges out of every state that passes a test, as [`Expander::edges`] does.
    pub fn each_edge(
        &self,
        test: impl Fn(usize) -> bool,
        budget: &Budget,
        mut visit: impl FnMut(&Edges, bool) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let (mut expander, mut states) = (self.expander(), Vec::new());
        for (at, mut bits) in self.is_state.iter().copied().enumerate() {
            while bits != 0 {
                let state = at * 64 + bits.trailing_zeros() as usize;
                states.extend(test(state).then_some(state as u32));
                bits &= bits - 1;
            }
            if states.len() + 64 > BATCH || at + 1 == self.is_state.len() {
                expander
                    .edges(&states, budget)?
                    .into_iter()
                    .try_for_each(|(edges, may_win)| visit(edges, may_win))?;
                states.clear();
            }
        }
        Ok(())
    }
}

impl Expander<'_> {
    /// The edges out of some states, in two lists, each with whether its edges may win. Sources and targets
    /// are indexes, and a target may be no state.
    pub fn edges(&mut self, states: &[u32], budget: &Budget) -> Result<[(&Edges, bool); 2], Limit> {
        let digits = &self.space.digits;
        self.words.clear();
        if digits.iter().all(|digit| digit.radix.is_power_of_two()) {
            self.words.extend(states.iter().map(|&state| u64::from(state)));
        } else {
            // Neighbours often differ only in the first digit, which saves the divisions.
            let (mut first, mut word) = (0, 0);
            self.words.extend(states.iter().map(|&state| {
                if state.wrapping_sub(first) >= digits[0].radix {
                    first = state - state % digits[0].radix;
                    word = word_of(first, digits);
                }
                word + u64::from(state - first)
            }));
        }
        self.out.clear();
        self.space.program.run(&self.words, 1, &mut self.scratch, &mut self.out, budget)?;
        for edges in [&mut self.out.onward, &mut self.out.winning] {
            edges.sources.iter_mut().for_each(|source| *source = states[*source as usize]);
        }
        budget.check()?;
        Ok([(&self.out.onward, false), (&self.out.winning, true)])
    }
}

/// A state's digits side by side, as the program reads them.
fn word_of(mut state: u32, digits: &[Digit]) -> u64 {
    let (mut word, mut shift) = (0, 0);
    for digit in digits {
        word |= u64::from(state % digit.radix) << shift;
        (state, shift) = (state / digit.radix, shift + bits(digit.radix.into()));
    }
    word
}

/// Goes through the codes of the digits still open, given the index of the others and the cells that they take.
fn mark_states(open: &[Digit], index: usize, taken: &mut [bool], is_state: &mut [u64]) {
    let Some((digit, lower)) = open.split_last() else { return };
    for code in 0..digit.radix as usize {
        let (cells, index) =
            (digit.cells.get(code).map_or(&[][..], Vec::as_slice), index + code * digit.stride);
        let is_free = cells.iter().fold(true, |is_free, &cell| is_free & !taken[cell as usize]);
        if lower.is_empty() {
            is_state[index / 64] |= u64::from(is_free) << (index % 64);
        } else if is_free {
            cells.iter().for_each(|&cell| taken[cell as usize] = true);
            mark_states(lower, index, taken, is_state);
            cells.iter().for_each(|&cell| taken[cell as usize] = false);
        }
    }
}
