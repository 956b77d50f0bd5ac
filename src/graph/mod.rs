//! The state graph of a level. It is lazy, and has petgraph's traits, so petgraph's algorithms run on it.

mod audit;
mod compare;
mod stored;
mod visit;

use std::sync::{Mutex, MutexGuard};

use indexmap::IndexSet;

use crate::budget::{Budget, Limit};
use crate::compile::{Machine, TIE_BITS, TIE_CAP};
use crate::edges::{Expansion, Scratch};
use crate::search::{Batched, Shape};
use audit::Audit;
pub use audit::Scrutiny;
#[cfg(test)]
pub use compare::difference;
pub use stored::{Exploration, Extent, StoredGraph};
pub use visit::Edge;

/// A state that has been asked about. Numbers are given out from 0, as states are first seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StateId(pub usize);

pub struct StateGraph<'w> {
    pub machine: Machine<'w>,
    pub audit: Audit,
    /// petgraph wants node ids that are `Copy`, and expands through a shared reference. The solver's
    /// batches go by keys and never come here.
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    /// Each state's key, and whether it is won.
    states: IndexSet<(Box<[u64]>, bool), rustc_hash::FxBuildHasher>,
    scratch: Scratch,
    limit: Option<Limit>,
}

impl<'w> StateGraph<'w> {
    pub fn new(machine: Machine<'w>, scrutiny: Scrutiny) -> Self {
        Self { audit: Audit::new(&machine, scrutiny), machine, known: Mutex::default() }
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        crate::host::lock(&self.known)
    }

    pub fn state(&self, key: &[u64], is_won: bool) -> StateId {
        StateId(self.known().states.insert_full((key.into(), is_won)).0)
    }

    /// Why some state was given fewer edges than it has. petgraph's traits have no way to say so.
    pub fn limit(&self) -> Option<Limit> {
        self.known().limit.clone()
    }

    fn edges_of(&self, source: StateId) -> Vec<Edge> {
        let known = &mut *self.known();
        let (key, is_won) = known.states[source.0].clone();
        let mut out = Expansion { wants_weights: true, ..Expansion::default() };
        if !is_won
            && let Err(limit) = self.machine.expand(&key, &mut known.scratch, &mut out, &Budget::default())
        {
            known.limit = Some(limit);
        }
        let mut edges = Vec::new();
        for (list, is_won) in [(&out.onward, false), (&out.winning, true)] {
            for (target, &weight) in list.targets.chunks(key.len()).zip(&list.weights) {
                edges.push(Edge {
                    source,
                    target: StateId(known.states.insert_full((target.into(), is_won)).0),
                    weight,
                });
            }
        }
        edges
    }
}

impl Batched for &StateGraph<'_> {
    fn shape(self) -> Shape {
        let (least_weight, greatest_weight) = self.machine.weights();
        let too_large = 3 * TIE_CAP as u64;
        let overflow = if self.machine.breaks_ties() { too_large << TIE_BITS | too_large } else { 1 << 63 };
        Shape {
            width: self.machine.width(),
            last_bits: self.machine.last_bits(),
            sparse: self.machine.sparse(),
            least_weight,
            greatest_weight,
            overflow,
        }
    }

    fn key(self, node: StateId) -> Vec<u64> {
        self.known().states[node.0].0.to_vec()
    }

    fn node(self, key: &[u64]) -> StateId {
        self.state(key, false)
    }

    fn is_won(self, node: StateId) -> bool {
        self.known().states[node.0].1
    }

    fn expand(
        self,
        keys: &[u64],
        scratch: &mut Scratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        self.audit.watch(&self.machine, keys, budget)?;
        self.machine.expand(keys, scratch, out, budget)
    }
}
