//! Strongly connected components: groups of states that can all be reached from each other.

use std::cell::OnceCell;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::NodeFiltered;

use crate::budget::{Budget, Limit};

/// The components, each after those that it leads to.
pub fn components<N, E>(graph: &DiGraph<N, E>, budget: &Budget) -> Result<Vec<Vec<NodeIndex>>, Limit> {
    // petgraph's algorithm takes no budget, but it ends soon if the graph vanishes under it.
    let spent = OnceCell::new();
    let in_time = NodeFiltered::from_fn(graph, |_| {
        spent.get().is_none() && budget.tick().map_err(|limit| spent.set(limit)).is_ok()
    });
    // Its `tarjan_scc` recurses, and this one does not.
    let found = kosaraju_scc(&in_time);
    spent.into_inner().map_or(Ok(found), Err)
}

pub struct Components {
    /// Each node's component. An edge never leads to an earlier one.
    numbers: Vec<u32>,
    pub sizes: Vec<u32>,
    /// How many edges are irreversible.
    pub irreversible: usize,
}

impl Components {
    pub fn of(graph: &DiGraph<bool, u64>, budget: &Budget) -> Result<Self, Limit> {
        let mut all = Self { numbers: vec![0; graph.node_count()], sizes: Vec::new(), irreversible: 0 };
        for members in components(graph, budget)?.into_iter().rev() {
            members.iter().for_each(|node| all.numbers[node.index()] = all.sizes.len() as u32);
            all.sizes.push(members.len() as u32);
        }
        let edges = graph.raw_edges().iter();
        all.irreversible =
            edges.filter(|edge| all.is_irreversible(graph, edge.source(), edge.target())).count();
        Ok(all)
    }

    pub fn number(&self, node: NodeIndex) -> usize {
        self.numbers[node.index()] as usize
    }

    /// Whether the game goes on after a move, and can't come back to where it was.
    pub fn is_irreversible(&self, graph: &DiGraph<bool, u64>, from: NodeIndex, to: NodeIndex) -> bool {
        self.number(from) != self.number(to) && !graph[to]
    }
}
