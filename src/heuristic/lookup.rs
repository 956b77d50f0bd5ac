//! The heuristic that the search asks: sums and maxima of look-ups in pattern databases.

use std::cell::RefCell;
use std::sync::Arc;

use super::counting::CountingHeuristic;
use super::matching::{MAX_GOALS, Matching};
use super::pdb::{PatternDatabase, UNREACHABLE};
use super::product::MAX_CELLS;
use crate::compile::{FactoredTask, Machine};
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
    Total {
        look_ups: Vec<(PatternDatabase, Index)>,
        divisor: u32,
    },
    Greatest(Vec<(PatternDatabase, Index)>),
    /// With an index for each mover.
    Matched(Arc<Matching>, Vec<Index>),
}

pub struct PdbHeuristic<'s, 'w> {
    pub task: &'s FactoredTask<'w>,
    /// No move is charged to two shares, so they add up. A share is the greatest of its terms.
    pub shares: Vec<Vec<Term>>,
    /// Each of these is a bound by itself.
    pub wholes: Vec<Term>,
    pub countings: Vec<CountingHeuristic>,
    /// A permutation of the codes. With one, each part's image follows all the parts.
    pub mirror: Option<[u8; MAX_CELLS]>,
    pub width: usize,
    pub shift: u32,
    pub description: String,
}

thread_local! {
    static CODES: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

impl<'s, 'w> PdbHeuristic<'s, 'w> {
    pub fn new(task: &'s FactoredTask<'w>, machine: &Machine, shares: Vec<Vec<Term>>) -> Self {
        let (width, shift) = (machine.width(), machine.first_measure_shift());
        let (wholes, countings, mirror, description) = Default::default();
        Self { task, shares, wholes, countings, mirror, width, shift, description }
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.shares.iter().flatten().chain(&self.wholes)
    }

    pub fn least_of(&self, states: &[u64]) -> u64 {
        let mut bounds = Vec::new();
        self.estimate(states, &mut bounds);
        bounds.into_iter().min().map_or(0, u64::from)
    }

    /// A matching takes several times as long as the look-ups. So it is kept only if, at the starts, it
    /// shows more than they do, and more than searching has.
    pub fn drop_idle_matchings(&mut self, starts: &[u64], proven: u64) {
        let (with, all) = (self.least_of(starts), self.shares.clone());
        self.shares.iter_mut().for_each(|terms| terms.retain(|term| !matches!(term, Term::Matched(..))));
        if with > self.least_of(starts).max(proven >> self.shift) {
            self.shares = all;
        }
    }
}

impl Heuristic for PdbHeuristic<'_, '_> {
    fn greatest(&self) -> u64 {
        let of_term = |term: &Term| match term {
            Term::Total { look_ups, divisor } => look_ups.len().div_ceil(*divisor as usize),
            Term::Greatest(_) => 1,
            Term::Matched(_, movers) => movers.len(),
        };
        let shared: usize = self.shares.iter().filter_map(|terms| terms.iter().map(of_term).max()).sum();
        let entries = self.wholes.iter().map(of_term).fold(shared, usize::max);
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
        if self.terms().next().is_some() {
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
        if let Some(mirror) = self.estimate.mirror {
            append_images(mirror, self.codes);
        }
        let count = self.bounds.len();
        for terms in &self.estimate.shares {
            let mut share = [0_u32; BATCH];
            for term in terms {
                term.raise(self.codes, &mut share[..count]);
            }
            self.bounds.iter_mut().zip(share).for_each(|(bound, share)| *bound = bound.saturating_add(share));
        }
        for term in &self.estimate.wholes {
            term.raise(self.codes, self.bounds);
        }
    }
}

impl Term {
    /// Raises each state's bound to it.
    #[inline(always)]
    fn raise(&self, codes: &[u32], bounds: &mut [u32]) {
        match self {
            Self::Total { look_ups, divisor } => look_up(look_ups, Some(*divisor), codes, bounds),
            Self::Greatest(look_ups) => look_up(look_ups, None, codes, bounds),
            Self::Matched(matching, movers) => matched(matching, movers, codes, bounds),
        }
    }
}

#[inline(always)]
fn append_images(mirror: [u8; MAX_CELLS], codes: &mut Vec<u32>) {
    // As nibbles, since vectors can shift.
    let packed = |half: &[u8]| half.iter().rfold(0, |packed, &image| packed << 4 | u32::from(image));
    let (low, high, count) = (packed(&mirror[..8]), packed(&mirror[8..]), codes.len());
    codes.extend_from_within(..);
    for code in &mut codes[count..] {
        *code = if *code < 8 { low } else { high } >> (*code % 8 * 4) & 15;
    }
}

/// With no divisor, the greatest counts.
#[inline(always)]
fn look_up(look_ups: &[(PatternDatabase, Index)], divisor: Option<u32>, codes: &[u32], shares: &mut [u32]) {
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
    match divisor {
        None => totals.iter_mut().zip(&worst[..count]).for_each(|(total, &worst)| *total = worst.into()),
        Some(1) => {}
        // Totals are far too small to be rounded wrongly, and vectors can't divide whole numbers.
        Some(divisor) => (totals[..count].iter_mut())
            .for_each(|total| *total = ((*total + divisor - 1) as i32 as f32 / divisor as f32) as u32),
    }
    for ((share, &total), &worst) in shares.iter_mut().zip(&totals).zip(&worst) {
        *share = if worst == UNREACHABLE { DEAD } else { total.max(*share) };
    }
}

fn matched(matching: &Matching, movers: &[Index], codes: &[u32], shares: &mut [u32]) {
    let (count, mut states) = (shares.len(), [0; MAX_GOALS]);
    for (at, share) in shares.iter_mut().enumerate().filter(|(_, share)| **share != DEAD) {
        for (state, index) in states.iter_mut().zip(movers) {
            *state = index.iter().map(|&(part, stride)| codes[part * count + at] * stride).sum();
        }
        *share = matching.least_total(&states[..movers.len()]).unwrap_or(DEAD).max(*share);
    }
}
