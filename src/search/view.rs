//! A graph as the algorithms see it: keys, and batches of edges. A reduction or a bound is a view of another view.

use std::sync::OnceLock;

use super::closed::ClosedSet;
use super::macro_moves::Flood;
use super::{Batched, Shape};
use crate::budget::{Budget, Limit};
use crate::edges::{Expansion, Scratch};

/// Each state's key and its cost, from a start to a win.
pub type Path = Vec<(Vec<u64>, u64)>;

/// One thread's working memory, kept from one batch to the next.
#[derive(Default)]
pub struct ThreadScratch {
    pub scratch: Scratch,
    pub flood: Flood,
    pub estimates: [Vec<u32>; 2],
    /// For a view that expands the graph under it more than once.
    pub spare: [Expansion; 2],
}

pub trait View: Sync {
    fn shape(&self) -> Shape;

    /// Fills `out`, which is empty, with the edges out of some states. It may leave out those to `known` ones.
    fn expand(
        &self,
        keys: &[u64],
        known: Option<&ClosedSet>,
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit>;

    /// The memory that it has taken for itself.
    fn bytes(&self) -> u64 {
        0
    }

    /// Makes a path of this view one of the graph itself.
    fn restore(&self, path: Path, _: &Budget) -> Result<Path, Limit> {
        Ok(path)
    }
}

/// Replaces the edges in `out` with all those out of some states, with their weights and sources.
pub fn edges_of(
    graph: &dyn View,
    keys: &[u64],
    scratch: &mut ThreadScratch,
    out: &mut Expansion,
    budget: &Budget,
) -> Result<(), Limit> {
    out.clear();
    (out.wants_weights, out.wants_sources) = (true, true);
    if keys.is_empty() {
        Ok(())
    } else {
        budget.spend(keys.len()).and(graph.expand(keys, None, scratch, out, budget))
    }
}

/// The graph as it is.
pub struct Whole<'a, G> {
    pub graph: G,
    pub shape: Shape,
    /// The sites at which a fault stops the search, and the first that has.
    pub alarms: &'a [usize],
    pub raised: OnceLock<usize>,
}

impl<G: Batched> View for Whole<'_, G> {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn expand(
        &self,
        keys: &[u64],
        _: Option<&ClosedSet>,
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        self.graph.expand(keys, &mut scratch.scratch, out, budget)?;
        let Some(&site) = out.faults.iter().find(|site| self.alarms.contains(site)) else { return Ok(()) };
        self.raised.get_or_init(|| site);
        Err(Limit::Interrupted)
    }
}
