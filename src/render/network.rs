//! The stored graph as it is shown: whole, or with each component as one vertex.

use std::collections::BTreeMap;

use petgraph::graph::NodeIndex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Findings;
use crate::graph::StoredGraph;

#[derive(Clone, Copy)]
pub struct Vertex {
    pub states: u32,
    pub is_start: bool,
    pub is_won: bool,
    /// Whether all its states are.
    pub is_dead: bool,
    /// Whether the solution passes through it.
    pub is_optimal: bool,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// How many edges it stands for.
    pub moves: u64,
    /// Whether the solution takes it.
    pub is_optimal: bool,
}

pub struct Network<'a> {
    pub stored: &'a StoredGraph<'a>,
    pub findings: &'a Findings,
    starts: FxHashSet<NodeIndex>,
    /// Each state of the solution, and how many moves lead there.
    places: FxHashMap<NodeIndex, usize>,
}

impl<'a> Network<'a> {
    pub fn new(stored: &'a StoredGraph<'a>, findings: &'a Findings) -> Self {
        let path = findings.solved().into_iter().flat_map(|solved| solved.solution.path.iter().copied());
        let starts = stored.starts.iter().map(|start| start.0).collect();
        Self { stored, findings, starts, places: path.zip(0..).collect() }
    }

    pub fn vertex(&self, node: NodeIndex) -> Vertex {
        let winning = self.findings.winning.as_ref();
        Vertex {
            states: 1,
            is_start: self.starts.contains(&node),
            is_won: self.stored.graph[node],
            is_dead: winning.is_some_and(|winning| winning.prospects.is_dead(self.stored, node)),
            is_optimal: self.places.contains_key(&node),
        }
    }

    /// One for each edge, in the graph's order.
    pub fn links(&self) -> impl Iterator<Item = Link> {
        self.stored.graph.raw_edges().iter().map(|edge| {
            let places = self.places.get(&edge.source()).zip(self.places.get(&edge.target()));
            let is_optimal = places.is_some_and(|(from, to)| from + 1 == *to);
            Link { from: edge.source().index(), to: edge.target().index(), moves: 1, is_optimal }
        })
    }

    /// The components, and the links between them in the order of their sources.
    pub fn condensed(&self) -> (Vec<Vertex>, Vec<Link>) {
        let components = &self.findings.components;
        let blank =
            |&states| Vertex { states, is_start: false, is_won: false, is_dead: true, is_optimal: false };
        let mut vertices: Vec<_> = components.sizes.iter().map(blank).collect();
        for node in self.stored.graph.node_indices() {
            let (whole, part) = (&mut vertices[components.number(node)], self.vertex(node));
            whole.is_start |= part.is_start;
            whole.is_won |= part.is_won;
            whole.is_dead &= part.is_dead;
            whole.is_optimal |= part.is_optimal;
        }
        let mut links = BTreeMap::new();
        for part in self.links() {
            let [from, to] = [part.from, part.to].map(|node| components.number(NodeIndex::new(node)));
            if from != to {
                let whole = links.entry((from, to)).or_insert(Link { from, to, moves: 0, is_optimal: false });
                whole.moves += 1;
                whole.is_optimal |= part.is_optimal;
            }
        }
        (vertices, links.into_values().collect())
    }
}
