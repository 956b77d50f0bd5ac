//! Strongly connected components: groups of states that can all be reached from each other.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

pub struct Components {
    /// Each node's component. An edge never leads to an earlier one.
    numbers: Vec<u32>,
    pub sizes: Vec<u32>,
    /// How many edges are irreversible.
    pub irreversible: usize,
}

impl Components {
    pub fn of(graph: &DiGraph<bool, u64>) -> Self {
        let mut all = Self { numbers: vec![0; graph.node_count()], sizes: Vec::new(), irreversible: 0 };
        // petgraph's `tarjan_scc` recurses, and this one does not.
        for members in kosaraju_scc(graph).into_iter().rev() {
            members.iter().for_each(|node| all.numbers[node.index()] = all.sizes.len() as u32);
            all.sizes.push(members.len() as u32);
        }
        let edges = graph.raw_edges().iter();
        all.irreversible =
            edges.filter(|edge| all.is_irreversible(graph, edge.source(), edge.target())).count();
        all
    }

    pub fn number(&self, node: NodeIndex) -> usize {
        self.numbers[node.index()] as usize
    }

    /// Whether the game goes on after a move, and can't come back to where it was.
    pub fn is_irreversible(&self, graph: &DiGraph<bool, u64>, from: NodeIndex, to: NodeIndex) -> bool {
        self.number(from) != self.number(to) && !graph[to]
    }
}
