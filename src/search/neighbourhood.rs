//! Plan neighbourhood graph search (Nakhost and Müller, 2010): the cheapest path among the states near a known one.

use indexmap::IndexSet;
use petgraph::algo::astar;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxBuildHasher;

use super::field::Key;
use super::view::{Path, ThreadScratch, View, edges_of};
use super::{DEAD, Heuristic};
use crate::budget::{Budget, Limit};
use crate::edges::Expansion;

const BATCH: usize = 256;
/// The last step of a round can't be interrupted, so a neighbourhood stays small enough for that to be short.
const MAX_EXPANDED: usize = 1 << 18;

/// Widens the neighbourhood whenever it holds nothing cheaper, until a limit is met.
pub fn improve(graph: &dyn View, bound: Option<&dyn Heuristic>, mut path: Path, budget: &Budget) -> Path {
    let mut size = 4 * path.len();
    while size <= MAX_EXPANDED {
        let Ok(Some((found, states))) = cheapest_near(graph, bound, &path, size, budget) else { break };
        match found[found.len() - 1].1 < path[path.len() - 1].1 {
            true => path = found,
            false if states < size => break,
            false => size *= 2,
        }
    }
    path
}

/// Expands about so many states, breadth first from the path. Also gives how many there were.
fn cheapest_near(
    graph: &dyn View,
    bound: Option<&dyn Heuristic>,
    path: &Path,
    size: usize,
    budget: &Budget,
) -> Result<Option<(Path, usize)>, Limit> {
    let shape = graph.shape();
    let mut states: IndexSet<_, FxBuildHasher> =
        path[..path.len() - 1].iter().map(|step| Key::from_slice(&step.0)).collect();
    let (mut scratch, mut out, mut estimates) = (ThreadScratch::default(), Expansion::default(), Vec::new());
    let (mut edges, mut wins, mut next) = (Vec::new(), Vec::new(), 0);
    while next < states.len() {
        budget
            .check()
            .and(budget.allow_memory(((96 + 16 * shape.width) * states.len() + 80 * edges.len()) as u64))?;
        let keys = Vec::from_iter(states.iter().skip(next).take(BATCH).flatten().copied());
        edges_of(graph, &keys, &mut scratch, &mut out, budget)?;
        bound.inspect(|bound| bound.estimate(&out.onward.targets, &mut estimates));
        for (at, ((target, weight), source)) in out.onward.each(shape.width).enumerate() {
            let is_wanted = states.len() < size && estimates.get(at) != Some(&DEAD);
            let target = Key::from_slice(target);
            let known =
                if is_wanted { Some(states.insert_full(target).0) } else { states.get_index_of(&target) };
            edges.extend(known.map(|target| (next as u32 + source, target as u32, weight)));
        }
        let winning = out.winning.each(shape.width);
        wins.extend(
            winning.map(|((target, weight), source)| (next as u32 + source, target.to_vec(), weight)),
        );
        next += keys.len() / shape.width;
    }
    // The won states come last. No sum overflows, since an edge dearer than the whole path is left out.
    let (first_win, cost) = (states.len(), path[path.len() - 1].1);
    edges.extend(
        wins.iter().zip(first_win as u32..).map(|(&(source, _, weight), target)| (source, target, weight)),
    );
    let near = DiGraph::<(), u64>::from_edges(edges.into_iter().filter(|edge| edge.2 <= cost));
    let Some((_, nodes)) =
        astar(&near, NodeIndex::new(0), |node| node.index() >= first_win, |edge| *edge.weight(), |_| 0)
    else {
        return Ok(None);
    };
    let mut found = vec![path[0].clone()];
    for &[from, to] in nodes.array_windows() {
        let weight = near.edges_connecting(from, to).map(|edge| *edge.weight()).min().unwrap_or(0);
        let key = states
            .get_index(to.index())
            .map_or_else(|| wins[to.index() - first_win].1.clone(), |key| key.to_vec());
        found.push((key, found[found.len() - 1].1 + weight));
    }
    Ok((found[found.len() - 1].1 & shape.overflow == 0).then_some((found, first_win)))
}
