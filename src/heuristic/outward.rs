//! Where every move can be undone, the distance to a win is the distance from one. Searching outwards needs
//! no stored edges, so it is tried first.
//!
//! Nothing is taken on trust: each edge is checked to lower the result by no more than its weight.

use super::pdb::{UNREACHABLE, beyond};
use super::space::{AbstractStateSpace, BATCH};
use crate::budget::filled;
use crate::budget::{Budget, Limit};

/// `None` if the distances from the wins are no bound.
pub fn distances(space: &AbstractStateSpace, budget: &Budget) -> Result<Option<Vec<u8>>, Limit> {
    budget.allow_memory(2 * space.size as u64)?;
    let (mut distances, mut farthest) = (filled(UNREACHABLE, space.size)?, 0);
    space.each_edge(
        |_| true,
        budget,
        |edges, may_win| {
            for ((_, weight), source) in
                edges.each(1).take_while(|_| may_win).filter(|((target, _), _)| space.has(target[0]))
            {
                distances[source as usize] = beyond(0, weight).min(distances[source as usize]);
                farthest = farthest.max(distances[source as usize]);
            }
            Ok(())
        },
    )?;
    let (mut expander, mut waiting, mut distance) = (space.expander(), Vec::new(), 0);
    while distance <= farthest {
        // A sweep meets the states in the order in which they lie in memory.
        let mut next = 0;
        while next < space.size || !waiting.is_empty() {
            while waiting.len() < BATCH && next < space.size {
                let found = memchr::memchr(distance, &distances[next..]).map(|found| next + found);
                waiting.extend(found.map(|state| state as u32));
                next = found.map_or(space.size, |state| state + 1);
            }
            let (rest, mut is_consistent) = (waiting.len().saturating_sub(BATCH), true);
            let lists = expander.edges(&waiting[rest..], budget)?;
            waiting.truncate(rest);
            for (edges, _) in lists {
                for (&target, &weight) in edges.targets.iter().zip(&edges.weights) {
                    let (is_state, known) =
                        (space.has(target), &mut distances[(space.size - 1).min(target as usize)]);
                    let through = if is_state { beyond(distance, weight) } else { UNREACHABLE };
                    is_consistent &= !is_state | (beyond(*known, weight) >= distance);
                    if (through < *known) & (through == distance) & (target < next as u64) {
                        waiting.push(target as u32);
                    }
                    *known = through.min(*known);
                    farthest = farthest.max(if is_state { *known } else { 0 });
                }
            }
            if !is_consistent {
                return Ok(None);
            }
        }
        distance += 1;
    }
    let mut stay_dead = true;
    space.each_edge(
        |state| distances[state] == UNREACHABLE,
        budget,
        |edges, _| {
            stay_dead &= edges
                .targets
                .iter()
                .all(|&target| !space.has(target) || distances[target as usize] == UNREACHABLE);
            Ok(())
        },
    )?;
    Ok(stay_dead.then_some(distances))
}
