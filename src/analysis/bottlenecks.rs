//! The states that every solution passes through: the dominators of the win.
//!
//! They all lie on any one solution, so one sweep along it finds them, without a whole dominator tree.

use petgraph::algo::astar;
use petgraph::graph::NodeIndex;
use petgraph::visit::{EdgeFiltered, EdgeRef, IntoNeighbors, VisitMap, Visitable};
use rustc_hash::FxHashMap;

use super::{Prospects, start_nodes};
use crate::budget::{Budget, Limit};
use crate::graph::StoredGraph;

/// The places on a solution's `path`, other than its ends, that no solution can avoid.
pub fn along(
    stored: &StoredGraph,
    prospects: &Prospects,
    path: &[NodeIndex],
    budget: &Budget,
) -> Result<Vec<usize>, Limit> {
    let useful = EdgeFiltered::from_fn(&stored.graph, |edge| prospects.is_of_use(stored, edge));
    let places: FxHashMap<_, _> = path.iter().copied().zip(0..).collect();
    let (mut seen, mut stack) = (stored.graph.visit_map(), start_nodes(stored).collect::<Vec<_>>());
    // The furthest place that can be reached without touching the path at or after the place in hand.
    let mut furthest = 0;
    let mut found = Vec::new();
    for (place, &state) in path.iter().enumerate().take(path.len() - 1) {
        while let Some(node) = stack.pop().filter(|_| furthest < path.len() - 1) {
            budget.tick()?;
            match places.get(&node) {
                Some(&place) => furthest = furthest.max(place),
                None if stored.graph[node] => furthest = path.len(),
                None => stack.extend(useful.neighbors(node).filter(|&next| seen.visit(next))),
            }
        }
        let is_forced = |limit: Option<i64>| limit.is_some() && !can_avoid(stored, prospects, state);
        if place > 0 && (furthest == place || is_forced(stored.limit())) {
            found.push(place);
        }
        budget.check()?;
        stack.extend(useful.neighbors(state));
    }
    Ok(found)
}

/// Whether some way round a state stays within the limit.
fn can_avoid(stored: &StoredGraph, prospects: &Prospects, state: NodeIndex) -> bool {
    let others = EdgeFiltered::from_fn(&stored.graph, |edge| {
        edge.target() != state && prospects.is_of_use(stored, edge)
    });
    start_nodes(stored).filter(|&start| start != state).any(|start| {
        let way = astar(
            &others,
            start,
            |node| stored.graph[node],
            |edge| u128::from(stored.cost(*edge.weight())),
            |node| prospects.cost(stored, node).unwrap_or(0).into(),
        );
        way.is_some_and(|(cost, _)| u64::try_from(cost).is_ok_and(|cost| stored.is_within_limit(cost)))
    })
}
