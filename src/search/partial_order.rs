//! Partial-order reduction (Godefroid, 1996).
//!
//! A reduction: where every move flips fixed bits at a fixed weight, moves commute and each undoes itself.
//! So they are made in one order only, and at most once. A bit that no later move flips must then be as a
//! win needs it.
//!
//! A key gets one more word: the first move that may still be made.

use rustc_hash::FxHashMap;

use super::Shape;
use super::closed::ClosedSet;
use super::view::{Path, ThreadScratch, View};
use crate::budget::{Budget, Limit};
use crate::edges::Expansion;

/// All of a graph's moves, each of which can be made in every state.
#[derive(Clone, Debug)]
pub struct Toggles {
    /// For each move, the bits that it flips.
    pub flips: Vec<Vec<u64>>,
    /// For each word, the bits that are the same in every win, and their values.
    pub goal: Vec<(u64, u64)>,
}

pub struct PartialOrderReduction<'a> {
    graph: &'a dyn View,
    goal: &'a [(u64, u64)],
    /// Each move's place in the order, by what it flips.
    ranks: FxHashMap<&'a [u64], u64>,
    /// By rank, the bits of the goal that no later move flips.
    settled: Vec<Vec<u64>>,
}

impl<'a> PartialOrderReduction<'a> {
    /// Also gives the starts their new word.
    pub fn new(graph: &'a dyn View, toggles: &'a Toggles, starts: &mut Vec<u64>) -> Self {
        *starts = starts.chunks(toggles.goal.len()).flat_map(|key| key.iter().copied().chain([0])).collect();
        // In the order of their lowest bits, so that bits are settled early.
        let mut flips: Vec<_> = toggles.flips.iter().map(Vec::as_slice).collect();
        flips.sort_by_cached_key(|flip| Vec::from_iter(flip.iter().map(|word| !word.reverse_bits())));
        flips.dedup();
        let (mut settled, mut untouched) =
            (Vec::new(), Vec::from_iter(toggles.goal.iter().map(|&(mask, _)| mask)));
        for flip in flips.iter().rev() {
            settled.push(untouched.clone());
            untouched.iter_mut().zip(*flip).for_each(|(bits, flipped)| *bits &= !flipped);
        }
        settled.reverse();
        Self { graph, goal: &toggles.goal, ranks: flips.into_iter().zip(0..).collect(), settled }
    }

    fn may_win(&self, key: &[u64], rank: u64) -> bool {
        let mut words = key.iter().zip(self.goal).zip(&self.settled[rank as usize]);
        words.all(|((word, (_, wanted)), settled)| (word ^ wanted) & settled == 0)
    }
}

impl View for PartialOrderReduction<'_> {
    fn shape(&self) -> Shape {
        let inner = self.graph.shape();
        Shape { width: inner.width + 1, last_bits: usize::BITS - self.ranks.len().leading_zeros(), ..inner }
    }

    fn expand(
        &self,
        keys: &[u64],
        _: Option<&ClosedSet>,
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let (width, mut all) =
            (self.goal.len(), Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() });
        let states: Vec<_> = keys.chunks(width + 1).flat_map(|key| &key[..width]).copied().collect();
        self.graph.expand(&states, None, scratch, &mut all, budget)?;
        let mut flip = vec![0; width];
        for (edges, won) in [(&all.onward, false), (&all.winning, true)] {
            for ((target, weight), source) in edges.each(width) {
                let key = &keys[source as usize * (width + 1)..][..=width];
                (0..width).for_each(|word| flip[word] = key[word] ^ target[word]);
                let rank = self.ranks[&flip[..]];
                if rank >= key[width] && self.may_win(target, rank) {
                    out.push(won, target.iter().copied().chain([rank + 1]), weight, source as usize);
                }
            }
        }
        Ok(())
    }

    fn restore(&self, mut path: Path, budget: &Budget) -> Result<Path, Limit> {
        path.iter_mut().for_each(|(key, _)| key.truncate(self.goal.len()));
        self.graph.restore(path, budget)
    }
}
