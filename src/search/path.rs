//! Recovering a path. The search keeps no parent links, only its rounds; going back through them once,
//! and expanding them again, finds each state's parent.

use super::Batched;
use crate::budget::{Budget, Limit};
use crate::ir::{Expansion, Scratch};

const BATCH: usize = 512;

#[derive(Default)]
pub struct Trail {
    rounds: Vec<(u64, Vec<u64>)>,
    bytes: u64,
}

impl Trail {
    pub fn push(&mut self, cost: u64, mut states: Vec<u64>) {
        states.shrink_to_fit();
        self.bytes += 8 * states.len() as u64 + 64;
        self.rounds.push((cost, states));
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
        for (cost, states) in self.rounds[..=round].iter().rev() {
            let (child, child_cost) = &path[path.len() - 1];
            let (weight, mut parent) = (child_cost - cost, None::<&[u64]>);
            for batch in states.chunks(BATCH * shape.width).filter(|_| weight >= shape.least_weight) {
                // Few batches hold a parent, so sources are asked for only on a second look.
                for wants_sources in [false, true] {
                    out.clear();
                    out.wants_sources = wants_sources;
                    graph.expand(batch, &mut scratch, &mut out, budget)?;
                    let edges = if path.len() == 1 { &out.winning } else { &out.onward };
                    if !edges.targets.contains(&child[0]) {
                        break;
                    }
                    for (at, (target, &source)) in
                        edges.targets.chunks(shape.width).zip(&edges.sources).enumerate()
                    {
                        if target == child && edges.weights.get(at).is_none_or(|&each| each == weight) {
                            let source = &batch[source as usize * shape.width..][..shape.width];
                            parent = Some(parent.map_or(source, |other| other.min(source)));
                        }
                    }
                }
                budget.tick()?;
            }
            path.extend(parent.map(|key| (key.to_vec(), *cost)));
        }
        path.reverse();
        Ok(path)
    }
}
