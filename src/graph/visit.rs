//! petgraph's visit traits for the state graph.

use std::collections::HashSet;

use petgraph::visit::{Data, EdgeRef, GraphBase, IntoEdgeReferences, IntoEdges, IntoNeighbors, Visitable};

use super::{StateGraph, StateId};

/// A move from one state to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub(super) source: StateId,
    pub(super) target: StateId,
    pub(super) weight: u64,
}

impl EdgeRef for Edge {
    type NodeId = StateId;
    type EdgeId = Self;
    type Weight = u64;

    fn source(&self) -> StateId {
        self.source
    }

    fn target(&self) -> StateId {
        self.target
    }

    fn weight(&self) -> &u64 {
        &self.weight
    }

    fn id(&self) -> Self {
        *self
    }
}

impl GraphBase for StateGraph<'_> {
    type NodeId = StateId;
    type EdgeId = Edge;
}

impl Data for StateGraph<'_> {
    type NodeWeight = ();
    type EdgeWeight = u64;
}

impl Visitable for StateGraph<'_> {
    type Map = HashSet<StateId>;

    fn visit_map(&self) -> Self::Map {
        HashSet::new()
    }

    fn reset_map(&self, map: &mut Self::Map) {
        map.clear();
    }
}

impl IntoNeighbors for &StateGraph<'_> {
    type Neighbors = std::iter::Map<std::vec::IntoIter<Edge>, fn(Edge) -> StateId>;

    fn neighbors(self, of: StateId) -> Self::Neighbors {
        self.edges(of).map(|edge| edge.target)
    }
}

impl IntoEdges for &StateGraph<'_> {
    type Edges = std::vec::IntoIter<Edge>;

    fn edges(self, of: StateId) -> Self::Edges {
        self.edges_of(of).into_iter()
    }
}

/// Every edge that can be reached from the states seen so far.
impl<'a> IntoEdgeReferences for &'a StateGraph<'_> {
    type EdgeRef = Edge;
    type EdgeReferences = Box<dyn Iterator<Item = Edge> + 'a>;

    fn edge_references(self) -> Self::EdgeReferences {
        Box::new(
            (0..)
                .take_while(|&next| next < self.known().states.len())
                .flat_map(|next| self.edges_of(StateId(next))),
        )
    }
}
