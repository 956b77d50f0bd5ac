//! A* as a view of a graph. An edge's reduced weight is what it adds to its cost so far plus its lower
//! bound; the cheapest path is the same, and the plain search of reduced weights is A*.

use std::cell::RefCell;

use petgraph::visit::{Data, GraphBase, GraphRef, IntoEdgeReferences, IntoEdges, IntoNeighbors};

use super::{Batched, Shape};
use crate::budget::{Budget, Limit};
use crate::ir::{Edges, Expansion, Scratch};

/// The estimate of a state from which no win can be reached.
pub const DEAD: u32 = u32::MAX;

/// It must be consistent: no edge lowers it by more than its weight, and none leads from dead to alive.
pub trait LowerBound: Sync {
    /// No estimate but [`DEAD`] is above this.
    fn greatest(&self) -> u64;
    /// Replaces `out` with the estimate of each state.
    fn estimate(&self, states: &[u64], out: &mut Vec<u32>);
}

/// Only batches are reduced. petgraph's traits show the graph as it is.
#[derive(Clone, Copy)]
pub struct Reduced<'b, G> {
    graph: G,
    inner: Shape,
    bound: &'b dyn LowerBound,
    /// How far up in a weight an estimate counts.
    shift: u32,
    /// All starts have reduced cost 0. So where there are several, no estimate may exceed the least of theirs.
    cap: u32,
}

thread_local! {
    static ESTIMATES: RefCell<[Vec<u32>; 2]> = const { RefCell::new([Vec::new(), Vec::new()]) };
}

impl<'b, G: Batched> Reduced<'b, G> {
    /// Drops the dead starts. Also gives the bound on the others, as a weight; `None` if there are none.
    pub fn new(
        graph: G,
        bound: &'b dyn LowerBound,
        shift: u32,
        starts: &mut Vec<u64>,
    ) -> Option<(Self, u64)> {
        let (inner, mut estimates) = (graph.shape(), Vec::new());
        bound.estimate(starts, &mut estimates);
        let alive = starts.chunks(inner.width).zip(&estimates).filter(|&(_, &estimate)| estimate != DEAD);
        *starts = alive.flat_map(|(start, _)| start).copied().collect();
        let least = estimates.into_iter().min().filter(|&least| least != DEAD)?;
        let cap = if starts.len() > inner.width { least } else { DEAD };
        Some((Self { graph, inner, bound, shift, cap }, u64::from(least) << shift))
    }

    fn height(&self, estimate: u32) -> u64 {
        u64::from(estimate.min(self.cap)) << self.shift
    }

    /// Gives a path, from a start to a win, its real costs.
    pub fn restore(&self, path: &mut [(Vec<u64>, u64)], floor: u64) {
        let (mut estimates, last) = (Vec::new(), path.len().saturating_sub(1));
        for (at, (key, cost)) in path.iter_mut().enumerate() {
            self.bound.estimate(key, &mut estimates);
            *cost = *cost + floor - if at == last { 0 } else { self.height(estimates[0]) };
        }
    }

    /// Drops the edges to dead states, and reduces the weights of the rest. A win's estimate is 0.
    fn reduce(&self, edges: &mut Edges, of_sources: &[u32], of_targets: Option<&[u32]>) {
        let (width, mut kept) = (self.inner.width, 0);
        for at in 0..edges.sources.len() {
            let (source, estimate) = (edges.sources[at], of_targets.map_or(0, |estimates| estimates[at]));
            let (rise, fall) = (
                self.height(if estimate == DEAD { 0 } else { estimate }),
                self.height(of_sources[source as usize]),
            );
            edges.weights[kept] = (edges.weights[at] + rise).saturating_sub(fall);
            edges.sources[kept] = source;
            (0..width).for_each(|word| edges.targets[kept * width + word] = edges.targets[at * width + word]);
            kept += usize::from(estimate != DEAD);
        }
        edges.targets.truncate(kept * width);
        edges.weights.truncate(kept);
        edges.sources.truncate(kept);
    }
}

impl<G: Batched> Batched for Reduced<'_, G> {
    fn shape(self) -> Shape {
        let greatest_weight = self.inner.greatest_weight.saturating_add(self.bound.greatest() << self.shift);
        Shape { least_weight: 0, greatest_weight, ..self.inner }
    }

    fn key(self, node: G::NodeId) -> Vec<u64> {
        self.graph.key(node)
    }

    fn node(self, key: &[u64]) -> G::NodeId {
        self.graph.node(key)
    }

    fn is_won(self, node: G::NodeId) -> bool {
        self.graph.is_won(node)
    }

    /// `out` must be empty.
    fn expand(
        self,
        keys: &[u64],
        scratch: &mut Scratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        (out.wants_weights, out.wants_sources) = (true, true);
        self.graph.expand(keys, scratch, out, budget)?;
        ESTIMATES.with_borrow_mut(|[of_sources, of_targets]| {
            self.bound.estimate(keys, of_sources);
            self.bound.estimate(&out.onward.targets, of_targets);
            self.reduce(&mut out.onward, of_sources, Some(of_targets));
            self.reduce(&mut out.winning, of_sources, None);
        });
        Ok(())
    }
}

impl<G: GraphBase> GraphBase for Reduced<'_, G> {
    type NodeId = G::NodeId;
    type EdgeId = G::EdgeId;
}

impl<G: GraphRef> GraphRef for Reduced<'_, G> {}

impl<G: Data> Data for Reduced<'_, G> {
    type NodeWeight = G::NodeWeight;
    type EdgeWeight = G::EdgeWeight;
}

impl<G: Batched> IntoNeighbors for Reduced<'_, G> {
    type Neighbors = G::Neighbors;

    fn neighbors(self, of: G::NodeId) -> G::Neighbors {
        self.graph.neighbors(of)
    }
}

impl<G: Batched> IntoEdgeReferences for Reduced<'_, G> {
    type EdgeRef = G::EdgeRef;
    type EdgeReferences = G::EdgeReferences;

    fn edge_references(self) -> G::EdgeReferences {
        self.graph.edge_references()
    }
}

impl<G: Batched> IntoEdges for Reduced<'_, G> {
    type Edges = G::Edges;

    fn edges(self, of: G::NodeId) -> G::Edges {
        self.graph.edges(of)
    }
}
