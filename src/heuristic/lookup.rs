//! The heuristic that the search asks: sums and maxima of look-ups in pattern databases.

use std::cell::RefCell;
use std::sync::Arc;

use super::counting::CountingHeuristic;
use super::matching::{MAX_GOALS, Matching};
use super::pdb::{PatternDatabase, UNREACHABLE};
use crate::compile::FactoredTask;
use crate::search::{DEAD, Heuristic};
use crate::simd::{Kernel, Simd};

/// The states whose codes are read at once.
const BATCH: usize = 256;

/// The parts that make up a table's index, with their strides.
pub type Index = Vec<(usize, u32)>;

/// A bound on what some movers' moves cost.
#[derive(Clone)]
pub enum Term {
    /// The total of some look-ups, each mover of which is in `divisor` of them. So the total falls by at
    /// most that many times a move's cost, and the quotient, rounded up, by at most the cost.
    Total { look_ups: Vec<(PatternDatabase, Index)>, divisor: u32 },
    /// With an index for each mover.
    Matched(Arc<Matching>, Vec<Index>),
}

pub struct PdbHeuristic<'s, 'w> {
    pub task: &'s FactoredTask<'w>,
    /// No move is charged to two shares, so they add up. A share is the greatest of its terms.
    pub shares: Vec<Vec<Term>>,
    /// Each is a bound by itself.
    pub countings: Vec<CountingHeuristic>,
    pub width: usize,
    pub shift: u32,
    pub description: String,
}

thread_local! {
    static CODES: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

impl PdbHeuristic<'_, '_> {
    /// A matching takes several times as long as the look-ups. So it is kept only if, at the starts, it
    /// shows more than they do, and more than searching has.
    pub fn drop_idle_matchings(&mut self, starts: &[u64], proven: u64) {
        let least = |estimate: &Self| {
            let mut bounds = Vec::new();
            estimate.estimate(starts, &mut bounds);
            bounds.into_iter().min().map_or(0, u64::from)
        };
        let (with, all) = (least(self), self.shares.clone());
        self.shares.iter_mut().for_each(|terms| terms.retain(|term| !matches!(term, Term::Matched(..))));
        if with > least(self).max(proven >> self.shift) {
            self.shares = all;
        }
    }
}

impl Heuristic for PdbHeuristic<'_, '_> {
    fn greatest(&self) -> u64 {
        let of_term = |term: &Term| match term {
            Term::Total { look_ups, divisor } => look_ups.len().div_ceil(*divisor as usize),
            Term::Matched(_, movers) => movers.len(),
        };
        let entries: usize = self.shares.iter().filter_map(|terms| terms.iter().map(of_term).max()).sum();
        self.countings
            .iter()
            .map(|counting| counting.greatest)
            .fold(entries as u64 * u64::from(UNREACHABLE), u64::max)
    }

    fn shift(&self) -> u32 {
        self.shift
    }

    fn estimate(&self, states: &[u64], out: &mut Vec<u32>) {
        out.clear();
        out.resize(states.len() / self.width, 0);
        if !self.shares.is_empty() {
            CODES.with_borrow_mut(|codes| {
                for (states, bounds) in states.chunks(BATCH * self.width).zip(out.chunks_mut(BATCH)) {
                    Batch { estimate: self, states, codes, bounds }.run();
                }
            });
        }
        for counting in &self.countings {
            out.iter_mut()
                .zip(states.chunks(self.width))
                .for_each(|(bound, state)| *bound = counting.estimate(state).max(*bound));
        }
    }
}

struct Batch<'a> {
    estimate: &'a PdbHeuristic<'a, 'a>,
    states: &'a [u64],
    codes: &'a mut Vec<u32>,
    bounds: &'a mut [u32],
}

impl Kernel for Batch<'_> {
    type Output = ();

    #[inline(always)]
    fn run_with(self, _: impl Simd) {
        self.estimate.task.read(self.states, self.codes);
        let count = self.bounds.len();
        for terms in &self.estimate.shares {
            let mut share = [0_u32; BATCH];
            for term in terms {
                match term {
                    Term::Total { look_ups, divisor } => {
                        total(look_ups, *divisor, self.codes, &mut share[..count])
                    }
                    Term::Matched(matching, movers) => {
                        matched(matching, movers, self.codes, &mut share[..count])
                    }
                }
            }
            self.bounds.iter_mut().zip(share).for_each(|(bound, share)| *bound = bound.saturating_add(share));
        }
    }
}

/// Raises each state's share to a [`Term::Total`].
#[inline(always)]
fn total(look_ups: &[(PatternDatabase, Index)], divisor: u32, codes: &[u32], shares: &mut [u32]) {
    let (count, mut totals, mut worst) = (shares.len(), [0_u32; BATCH], [0_u8; BATCH]);
    for (table, index) in look_ups {
        let (mut indexes, mut found, table) = ([0_u32; BATCH], [0_u8; BATCH], &table[..]);
        for &(part, stride) in index {
            indexes
                .iter_mut()
                .zip(&codes[part * count..][..count])
                .for_each(|(index, code)| *index += code * stride);
        }
        found.iter_mut().zip(&indexes[..count]).for_each(|(found, &index)| *found = table[index as usize]);
        totals.iter_mut().zip(&found[..count]).for_each(|(total, &found)| *total += u32::from(found));
        worst.iter_mut().zip(&found[..count]).for_each(|(worst, &found)| *worst = found.max(*worst));
    }
    if divisor > 1 {
        totals[..count].iter_mut().for_each(|total| *total = total.div_ceil(divisor));
    }
    for ((share, &total), &worst) in shares.iter_mut().zip(&totals).zip(&worst) {
        *share = if worst == UNREACHABLE { DEAD } else { total.max(*share) };
    }
}

/// Raises each state's share to a [`Term::Matched`].
fn matched(matching: &Matching, movers: &[Index], codes: &[u32], shares: &mut [u32]) {
    let (count, mut states) = (shares.len(), [0; MAX_GOALS]);
    for (at, share) in shares.iter_mut().enumerate().filter(|(_, share)| **share != DEAD) {
        for (state, index) in states.iter_mut().zip(movers) {
            *state = index.iter().map(|&(part, stride)| codes[part * count + at] * stride).sum();
        }
        *share = matching.least_total(&states[..movers.len()]).unwrap_or(DEAD).max(*share);
    }
}
