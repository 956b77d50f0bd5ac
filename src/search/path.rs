//! Recovering a path. The search keeps no parent links, only its rounds; going back through them once,
//! and expanding again the states that resemble a child, finds its parent.

use super::Shape;
use super::view::{Path, ThreadScratch, View};
use crate::budget::{Budget, Limit};
use crate::edges::Expansion;
use crate::simd::{Kernel, Simd};

const BATCH: usize = 512;
/// The states whose edges show how much a move changes a key.
const SAMPLE: usize = 1 << 10;
/// A shorter trail is expanded whole.
const LEAST_SIFTED_BYTES: u64 = 1 << 16;

pub struct StoredLayers {
    /// Each round's cost, and its keys in halves of words.
    rounds: Vec<(u64, Box<[u32]>)>,
    /// Whether a key fits in one half, so that the other is left out.
    is_short: bool,
    bytes: u64,
}

/// How far apart two keys are.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Distance {
    /// Between their last words, as numbers.
    gap: u64,
    bits: u32,
}

impl Distance {
    const ANY: Self = Self { gap: u64::MAX, bits: u32::MAX };

    #[inline(always)]
    fn between(a: &[u64], b: &[u64]) -> Self {
        let bits = a.iter().zip(b).map(|(a, b)| (a ^ b).count_ones()).sum();
        Self { gap: a[a.len() - 1].abs_diff(b[b.len() - 1]), bits }
    }

    #[inline(always)]
    fn covering(self, other: Self) -> Self {
        Self { gap: self.gap.max(other.gap), bits: self.bits.max(other.bits) }
    }
}

impl StoredLayers {
    pub fn new(shape: Shape) -> Self {
        Self { rounds: Vec::new(), is_short: shape.width == 1 && shape.last_bits <= 32, bytes: 0 }
    }

    pub fn push(&mut self, cost: u64, states: &[u64]) {
        let halves: Box<[u32]> = match self.is_short {
            true => states.iter().map(|&state| state as u32).collect(),
            false => bytemuck::cast_slice(states).into(),
        };
        self.bytes += size_of_val(&*halves) as u64 + 64;
        self.rounds.push((cost, halves));
    }

    pub fn rounds(&self) -> usize {
        self.rounds.len()
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The path to a win, given by its key and cost, that was reached from a round. Which parent it takes
    /// doesn't depend on the order within rounds.
    pub fn recover(
        &self,
        graph: &dyn View,
        win: (Vec<u64>, u64),
        round: usize,
        budget: &Budget,
    ) -> Result<Path, Limit> {
        let out = Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() };
        let mut finder =
            Finder { trail: self, graph, budget, scratch: ThreadScratch::default(), out, keys: Vec::new() };
        let mut usual = if self.bytes < LEAST_SIFTED_BYTES { Distance::ANY } else { finder.sample()? };
        let (mut path, mut rounds) = (vec![win], round + 1);
        loop {
            let (child, is_win) = (&path[path.len() - 1], path.len() == 1);
            let found = match finder.parent(child, is_win, rounds, usual)? {
                None if usual != Distance::ANY => finder.parent(child, is_win, rounds, Distance::ANY)?,
                found => found,
            };
            let Some((round, parent)) = found else { break };
            (rounds, usual) = (round, usual.covering(Distance::between(&parent, &child.0)));
            path.push((parent, self.rounds[round].0));
        }
        path.reverse();
        Ok(path)
    }
}

struct Finder<'a> {
    trail: &'a StoredLayers,
    graph: &'a dyn View,
    budget: &'a Budget,
    scratch: ThreadScratch,
    out: Expansion,
    keys: Vec<u64>,
}

impl Finder<'_> {
    fn expand(&mut self) -> Result<(), Limit> {
        self.out.clear();
        self.graph.expand(&self.keys, None, &mut self.scratch, &mut self.out, self.budget)
    }

    fn gather(&mut self, halves: &[u32], near: &[u64], within: Distance) {
        Gathering { halves, is_short: self.trail.is_short, near, within, keys: &mut self.keys }.run();
    }

    /// The farthest that an edge of the first rounds leads.
    fn sample(&mut self) -> Result<Distance, Limit> {
        let (width, mut farthest, mut left) = (self.graph.shape().width, Distance::default(), SAMPLE);
        for (_, halves) in &self.trail.rounds {
            let Some(rest) = left.checked_sub(halves.len()) else { break };
            self.keys.clear();
            self.gather(halves, &vec![0; width], Distance::ANY);
            self.expand()?;
            for ((target, _), source) in self.out.onward.each(width) {
                farthest = farthest
                    .covering(Distance::between(target, &self.keys[source as usize * width..][..width]));
            }
            left = rest;
        }
        Ok(farthest)
    }

    /// Among so many rounds, the latest that has a parent within a distance, and the least such parent.
    fn parent(
        &mut self,
        (child, child_cost): &(Vec<u64>, u64),
        is_win: bool,
        rounds: usize,
        within: Distance,
    ) -> Result<Option<(usize, Vec<u64>)>, Limit> {
        let (shape, trail) = (self.graph.shape(), self.trail);
        let (width, weights) = (shape.width, shape.least_weight..=shape.greatest_weight);
        for (round, (cost, halves)) in trail.rounds[..rounds].iter().enumerate().rev() {
            let Some(weight) = child_cost.checked_sub(*cost).filter(|weight| weights.contains(weight)) else {
                continue;
            };
            let (mut parent, mut batches) = (None::<Vec<u64>>, halves.chunks(2 * BATCH * width).peekable());
            self.keys.clear();
            while let Some(batch) = batches.next() {
                self.gather(batch, child, within);
                self.budget.tick()?;
                if self.keys.is_empty() || (self.keys.len() < BATCH * width && batches.peek().is_some()) {
                    continue;
                }
                self.expand()?;
                let edges = if is_win { &self.out.winning } else { &self.out.onward };
                if edges.targets.contains(&child[0]) {
                    let sources = edges.each(width).filter(|&(edge, _)| edge == (child, weight));
                    let keys =
                        sources.map(|(_, source)| self.keys[source as usize * width..][..width].to_vec());
                    parent = keys.chain(parent).min();
                }
                self.keys.clear();
            }
            if let Some(parent) = parent {
                return Ok(Some((round, parent)));
            }
        }
        Ok(None)
    }
}

/// Adds to `keys` those of a round's that lie near one.
struct Gathering<'a> {
    halves: &'a [u32],
    is_short: bool,
    near: &'a [u64],
    within: Distance,
    keys: &'a mut Vec<u64>,
}

impl Kernel for Gathering<'_> {
    type Output = ();

    #[inline(always)]
    fn run_with(self, _: impl Simd) {
        let Self { halves, near, within, keys, .. } = self;
        if self.is_short {
            let (near, gap) = (near[0] as u32, u32::try_from(within.gap).unwrap_or(u32::MAX));
            for run in halves.chunks(32) {
                // A pass with no branch, which finds that most runs hold nothing.
                if run.iter().fold(false, |any, key| any | (key.abs_diff(near) <= gap)) {
                    let (mut kept, mut count) = ([0; 32], 0);
                    for &key in run {
                        kept[count % 32] = u64::from(key);
                        count += usize::from(
                            (key.abs_diff(near) <= gap) & ((key ^ near).count_ones() <= within.bits),
                        );
                    }
                    keys.extend_from_slice(&kept[..count]);
                }
            }
            return;
        }
        let mut key = vec![0; near.len()];
        for halves in halves.chunks_exact(2 * near.len()) {
            key.iter_mut()
                .zip(halves.as_chunks::<2>().0)
                .for_each(|(word, &halves)| *word = bytemuck::cast(halves));
            if within.covering(Distance::between(&key, near)) == within {
                keys.extend_from_slice(&key);
            }
        }
    }
}
