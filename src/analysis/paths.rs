//! Paths with the fewest moves.

use std::collections::VecDeque;

use petgraph::graph::NodeIndex;
use petgraph::visit::IntoNeighbors;
use rustc_hash::FxHashMap;

use crate::budget::{Budget, Limit};

/// A path with the fewest edges from one of `starts` to a node that is wanted.
/// Nodes are offered to `is_wanted` nearest first.
pub fn fewest_moves(
    graph: impl IntoNeighbors<NodeId = NodeIndex>,
    starts: impl IntoIterator<Item = NodeIndex>,
    mut is_wanted: impl FnMut(NodeIndex) -> bool,
    budget: &Budget,
) -> Result<Option<Vec<NodeIndex>>, Limit> {
    let mut queue: VecDeque<_> = starts.into_iter().collect();
    let mut parents: FxHashMap<_, _> = queue.iter().map(|&start| (start, start)).collect();
    while let Some(node) = queue.pop_front() {
        budget.tick()?;
        if is_wanted(node) {
            let parent = |child: &NodeIndex| Some(parents[child]).filter(|parent| parent != child);
            let mut path: Vec<_> = std::iter::successors(Some(node), parent).collect();
            path.reverse();
            return Ok(Some(path));
        }
        for next in graph.neighbors(node) {
            parents.entry(next).or_insert_with(|| {
                queue.push_back(next);
                node
            });
        }
    }
    Ok(None)
}
