//! A* (Hart, Nilsson and Raphael, 1968) by reduced weights.
//!
//! A* as a view of a graph. An edge's reduced weight is what it adds to its cost so far plus its lower
//! bound; the cheapest path is the same, and the plain search of reduced weights is A*.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::Shape;
use super::closed::ClosedSet;
use super::view::{Path, ThreadScratch, View};
use crate::budget::{Budget, Limit};
use crate::edges::{Edges, Expansion};

/// The estimate of a state from which no win can be reached.
pub const DEAD: u32 = u32::MAX;

/// It must be consistent: no edge lowers it by more than its weight, and none leads from dead to alive.
pub trait Heuristic: Sync {
    /// No estimate but [`DEAD`] is above this.
    fn greatest(&self) -> u64;
    /// How far up in a weight an estimate counts.
    fn shift(&self) -> u32;
    /// Replaces `out` with the estimate of each state.
    fn estimate(&self, states: &[u64], out: &mut Vec<u32>);
}

pub struct Reduced<'a> {
    graph: &'a dyn View,
    bound: &'a dyn Heuristic,
    shift: u32,
    /// All starts have reduced cost 0. So where there are several, no estimate may exceed the least of theirs.
    cap: u32,
    /// What every reduced cost leaves out: the bound on the starts.
    pub floor: u64,
    /// Whether the edges that the search has no use for are checked too.
    is_thorough: bool,
    is_inconsistent: AtomicBool,
}

impl<'a> Reduced<'a> {
    /// Drops the dead starts. `None` if there are no others.
    pub fn new(
        graph: &'a dyn View,
        bound: &'a dyn Heuristic,
        starts: &mut Vec<u64>,
        is_thorough: bool,
    ) -> Option<Self> {
        let (width, shift, mut estimates) = (graph.shape().width, bound.shift(), Vec::new());
        bound.estimate(starts, &mut estimates);
        let alive = starts.chunks(width).zip(&estimates).filter(|&(_, &estimate)| estimate != DEAD);
        *starts = alive.flat_map(|(start, _)| start).copied().collect();
        let least = estimates.into_iter().min().filter(|&least| least != DEAD)?;
        let cap = if starts.len() > width { least } else { DEAD };
        Some(Self {
            graph,
            bound,
            shift,
            cap,
            floor: u64::from(least) << shift,
            is_thorough,
            is_inconsistent: false.into(),
        })
    }

    /// Whether an edge has been seen to break the bound. That stops the search, and voids what it had proven.
    pub fn is_inconsistent(&self) -> bool {
        self.is_inconsistent.load(Relaxed)
    }

    /// Whether every edge out of some states leads to a dead one.
    fn are_hopeless(&self, states: &[u64], budget: &Budget) -> Result<bool, Limit> {
        let mut out = Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() };
        let mut estimates = Vec::new();
        self.graph.expand(states, None, &mut ThreadScratch::default(), &mut out, budget)?;
        self.bound.estimate(&out.onward.targets, &mut estimates);
        Ok(out.winning.targets.is_empty() && estimates.iter().all(|&estimate| estimate == DEAD))
    }

    /// Says whether the estimates are consistent along the edges.
    fn reduce(&self, edges: &mut Edges, of_sources: &[u32], of_targets: impl Iterator<Item = u32>) -> bool {
        let mut is_consistent = true;
        for ((weight, &source), estimate) in edges.weights.iter_mut().zip(&edges.sources).zip(of_targets) {
            let (rise, fall) =
                (weight.wrapping_add(self.height(estimate)), self.height(of_sources[source as usize]));
            is_consistent &= (estimate == DEAD) | (rise >= fall);
            *weight = rise.saturating_sub(fall);
        }
        is_consistent
    }

    #[inline(always)]
    fn height(&self, estimate: u32) -> u64 {
        u64::from(estimate.min(self.cap)) << self.shift
    }
}

impl View for Reduced<'_> {
    fn shape(&self) -> Shape {
        let inner = self.graph.shape();
        let greatest_weight = inner.greatest_weight.saturating_add(self.bound.greatest() << self.shift);
        Shape { least_weight: 0, greatest_weight, ..inner }
    }

    fn bytes(&self) -> u64 {
        self.graph.bytes()
    }

    /// Drops the edges to dead states, and reduces the weights of the rest. A win's estimate is 0.
    fn expand(
        &self,
        keys: &[u64],
        known: Option<&ClosedSet>,
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        (out.wants_weights, out.wants_sources) = (true, true);
        self.graph.expand(keys, None, scratch, out, budget)?;
        let ([of_sources, of_targets], width) = (&mut scratch.estimates, self.graph.shape().width);
        // A look at the store costs less than an estimate.
        known.into_iter().filter(|_| !self.is_thorough).for_each(|store| store.drop_known(&mut out.onward));
        self.bound.estimate(keys, of_sources);
        self.bound.estimate(&out.onward.targets, of_targets);
        let mut is_consistent = self.reduce(&mut out.onward, of_sources, of_targets.iter().copied())
            & self.reduce(&mut out.winning, of_sources, std::iter::repeat(0));
        if self.is_thorough {
            let dead =
                out.onward.targets.chunks(width).zip(&*of_targets).filter(|&(_, &estimate)| estimate == DEAD);
            is_consistent &=
                self.are_hopeless(&Vec::from_iter(dead.flat_map(|(state, _)| state).copied()), budget)?;
        }
        if !is_consistent {
            self.is_inconsistent.store(true, Relaxed);
            return Err(Limit::Interrupted);
        }
        if of_targets.contains(&DEAD) {
            out.onward.retain(width, |at| of_targets[at] != DEAD);
        }
        Ok(())
    }

    fn restore(&self, mut path: Path, budget: &Budget) -> Result<Path, Limit> {
        let (mut estimates, last) = (Vec::new(), path.len().saturating_sub(1));
        for (at, (key, cost)) in path.iter_mut().enumerate() {
            self.bound.estimate(key, &mut estimates);
            *cost = *cost + self.floor - if at == last { 0 } else { self.height(estimates[0]) };
        }
        self.graph.restore(path, budget)
    }
}
