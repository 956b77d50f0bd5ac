//! A level's whole state graph, for petgraph's algorithms.

use petgraph::graph::{DiGraph, NodeIndex};

use super::{Error, Level, Options, State, Status};
use crate::graph::{Exploration, Extent, StoredGraph};

/// Every state of a level that play can reach, but for those that are lost.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Graph {
    /// One edge stands for all the moves from a state to another. It weighs what the best of them
    /// adds to the measure that the rules minimize first. A limit on that measure cuts nothing off.
    pub states: DiGraph<State, u64>,
    /// The states in which a game can start.
    pub starts: Vec<NodeIndex>,
}

impl Level {
    /// Explores the level and keeps its graph. It fails if that takes more than the options allow.
    ///
    /// Movers that no rule can tell apart may have swapped glyphs in its states.
    ///
    /// ```
    /// use carom::petgraph::algo::dijkstra;
    /// use carom::{Options, Puzzle, Status};
    ///
    /// let level = Puzzle::shipped("sokoban")?.level("######\n#@ $.#\n######")?;
    /// let graph = level.graph(&Options::new())?;
    /// assert_eq!((graph.states.node_count(), graph.states.edge_count()), (3, 3));
    ///
    /// let distances = dijkstra(&graph.states, graph.starts[0], None, |edge| *edge.weight());
    /// let win = graph.states.node_indices().find(|&node| graph.states[node].status() == Status::Won);
    /// assert_eq!(win.map(|win| distances[&win]), Some(2));
    /// # Ok::<(), carom::Error>(())
    /// ```
    pub fn graph(&self, options: &Options) -> Result<Graph, Error> {
        let budget = options.0.budget();
        let how = Exploration { extent: Extent::Whole, budget: &budget, progress: &|_| {} };
        let stored = StoredGraph::explore(&self.0.world, &self.0.drawn, &how)?;
        let mut states = DiGraph::with_capacity(stored.graph.node_count(), stored.graph.edge_count());
        // The copy's edges take as much as the stored ones.
        let mut bytes = stored.bytes() + size_of_val(stored.graph.raw_edges()) as u64;
        for node in stored.graph.node_indices() {
            let position = stored.position(node);
            bytes += size_of::<State>() as u64 + position.bytes();
            budget.tick().and(budget.allow_memory(bytes))?;
            states.add_node(State::new(
                self,
                position,
                if stored.graph[node] { Status::Won } else { Status::Playing },
            ));
        }
        for edge in stored.graph.raw_edges() {
            states.add_edge(edge.source(), edge.target(), stored.cost(edge.weight));
        }
        Ok(Graph { states, starts: stored.starts.iter().map(|start| start.0).collect() })
    }
}
