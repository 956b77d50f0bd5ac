//! Recovering a path. The search keeps no parent links, only its rounds; going back through them once,
//! and expanding them again, finds each state's parent.

use super::{Batched, Shape};
use crate::budget::{Budget, Limit};
use crate::ir::{Expansion, Scratch};

const BATCH: usize = 512;

pub struct Trail {
    /// Each round's cost, and its keys in halves of words.
    rounds: Vec<(u64, Box<[u32]>)>,
    /// Whether a key fits in one half, so that the other is left out.
    is_short: bool,
    bytes: u64,
}

impl Trail {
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

    /// The path to a win, given by its key and cost, that was reached from a round. Of several parents it
    /// takes the least in the latest round, which doesn't depend on the order within rounds.
    pub fn recover<G: Batched>(
        &self,
        graph: G,
        win: (Vec<u64>, u64),
        round: usize,
        budget: &Budget,
    ) -> Result<Vec<(Vec<u64>, u64)>, Limit> {
        let shape = graph.shape();
        let (mut scratch, mut path) = (Scratch::default(), vec![win]);
        let wants_weights = shape.least_weight != shape.greatest_weight;
        let mut out = Expansion { wants_weights, ..Expansion::default() };
        let (mut batch, halves_in_word) = (Vec::new(), if self.is_short { 1 } else { 2 });
        for (cost, states) in self.rounds[..=round].iter().rev() {
            let (child, child_cost) = &path[path.len() - 1];
            // A greedy search's rounds are not in order of cost.
            let Some(weight) = child_cost.checked_sub(*cost) else { continue };
            let mut parent = None::<Vec<u64>>;
            let batches = states.chunks(BATCH * shape.width * halves_in_word);
            for halves in batches.filter(|_| weight >= shape.least_weight) {
                batch.resize(halves.len() / halves_in_word, 0);
                match self.is_short {
                    true => batch.iter_mut().zip(halves).for_each(|(word, &half)| *word = half.into()),
                    false => bytemuck::cast_slice_mut(&mut batch).copy_from_slice(halves),
                }
                // Few batches hold a parent, so sources are asked for only on a second look.
                for wants_sources in [false, true] {
                    out.clear();
                    out.wants_sources = wants_sources;
                    graph.expand(&batch, &mut scratch, &mut out, budget)?;
                    let edges = if path.len() == 1 { &out.winning } else { &out.onward };
                    if !edges.targets.contains(&child[0]) {
                        break;
                    }
                    for (at, (target, &source)) in
                        edges.targets.chunks(shape.width).zip(&edges.sources).enumerate()
                    {
                        if target == child && edges.weights.get(at).is_none_or(|&each| each == weight) {
                            let source = &batch[source as usize * shape.width..][..shape.width];
                            if parent.as_deref().is_none_or(|other| source < other) {
                                parent = Some(source.to_vec());
                            }
                        }
                    }
                }
                budget.tick()?;
            }
            path.extend(parent.map(|key| (key, *cost)));
        }
        path.reverse();
        Ok(path)
    }
}
