//! Every cheapest path to a win at once, as the shortest-path graph of Dijkstra's algorithm.
//!
//! It takes no heuristic and no reduction, since each of those drops some of the paths.

use std::collections::BTreeMap;
use std::hash::Hasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;

use super::Batched;
use crate::budget::{Budget, Limit};
use crate::edges::{Expansion, Scratch};

const BATCH: usize = 512;

/// A path's cost, then its free edges. Every edge adds to it, so no cheapest path has a loop.
type Distance = (u64, u32);
const UNREACHED: Distance = (u64::MAX, u32::MAX);

pub type Node = u32;

#[derive(Clone, Copy)]
pub struct Link {
    from: Node,
    pub to: Node,
    pub weight: u64,
}

pub struct OptimalPaths {
    width: usize,
    keys: Vec<u64>,
    nodes: HashTable<Node>,
    distances: Vec<Distance>,
    /// After the search, only those on a cheapest path, in the order of their sources.
    links: Vec<Link>,
    /// No win costs less.
    pub proven: u64,
    pub faults: Vec<usize>,
}

fn after((cost, free): Distance, step: u64) -> Distance {
    (cost.saturating_add(step), free.saturating_add(u32::from(step == 0)))
}

#[inline]
fn hash(key: &[u64]) -> u64 {
    let mut hasher = FxHasher::default();
    key.iter().for_each(|&word| hasher.write_u64(word));
    hasher.finish()
}

impl OptimalPaths {
    /// Stands for every state that is won.
    pub const WIN: Node = 0;

    pub fn new(width: usize) -> Self {
        let (nodes, links, faults) = Default::default();
        Self {
            width,
            keys: vec![u64::MAX; width],
            nodes,
            distances: vec![UNREACHED],
            links,
            proven: 0,
            faults,
        }
    }

    pub fn states(&self) -> u64 {
        self.distances.len() as u64 - 1
    }

    pub fn is_won(&self) -> bool {
        self.distances[Self::WIN as usize] != UNREACHED
    }

    pub fn node(&self, key: &[u64]) -> Option<Node> {
        let is_it = |&node: &Node| self.keys[node as usize * self.width..][..self.width] == *key;
        self.nodes.find(hash(key), is_it).copied()
    }

    /// The edges from a state that go on along a cheapest path.
    pub fn links(&self, from: Node) -> impl Iterator<Item = Link> {
        let first = self.links.partition_point(|link| link.from < from);
        self.links[first..].iter().copied().take_while(move |link| link.from == from)
    }

    #[inline]
    fn intern(&mut self, key: &[u64]) -> Node {
        let key_of = |node: &Node| &self.keys[*node as usize * self.width..][..self.width];
        let is_it = |node: &Node| key_of(node).iter().zip(key).all(|(a, b)| a == b);
        match self.nodes.entry(hash(key), is_it, |node| hash(key_of(node))) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(room) => {
                let node = *room.insert(self.distances.len() as Node).get();
                self.keys.extend_from_slice(key);
                self.distances.push(UNREACHED);
                node
            }
        }
    }

    /// `cost_of` gives what an edge of some weight costs. Paths dearer than `most_cost` don't count.
    pub fn search(
        &mut self,
        graph: impl Batched,
        starts: &[u64],
        cost_of: impl Fn(u64) -> u64,
        most_cost: u64,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let (width, overflow) = (self.width, graph.shape().overflow);
        let mut first: Vec<_> = starts.chunks(width).map(|key| self.intern(key)).collect();
        first.iter().for_each(|&node| self.distances[node as usize] = (0, 0));
        first.sort_unstable();
        first.dedup();
        let (mut queue, mut keys, mut scratch) =
            (BTreeMap::from([((0, 0), first)]), Vec::new(), Scratch::default());
        let mut out = Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() };
        while let Some((distance, mut layer)) = queue.pop_first() {
            self.proven = distance.0;
            if distance.0 & overflow != 0 {
                return Err(Limit::Cost);
            } else if distance >= self.distances[Self::WIN as usize] {
                break;
            }
            layer.retain(|&node| self.distances[node as usize] == distance);
            for batch in layer.chunks(BATCH) {
                keys.clear();
                keys.extend(batch.iter().flat_map(|&node| &self.keys[node as usize * width..][..width]));
                out.clear();
                let expanded = graph.expand(&keys, &mut scratch, &mut out, budget);
                self.faults.clone_from(&out.faults);
                expanded?;
                for (edges, wins) in [(&out.winning, true), (&out.onward, false)] {
                    for ((key, weight), source) in edges.each(width) {
                        let reached = after(distance, cost_of(weight));
                        if reached.0 > most_cost || (!wins && reached >= self.distances[Self::WIN as usize]) {
                            continue;
                        }
                        let to = if wins { Self::WIN } else { self.intern(key) };
                        let known = &mut self.distances[to as usize];
                        if reached <= *known {
                            self.links.push(Link { from: batch[source as usize], to, weight });
                        }
                        if reached < *known {
                            *known = reached;
                            queue.entry(reached).or_default().push(to);
                        }
                    }
                }
                self.allow(budget)?;
            }
        }
        self.prune(cost_of);
        Ok(())
    }

    fn allow(&self, budget: &Budget) -> Result<(), Limit> {
        // Each list may be about to double.
        let bytes =
            2 * (size_of_val(&self.keys[..]) + 28 * self.distances.len() + size_of_val(&self.links[..]));
        if self.distances.len() > Node::MAX as usize / 2 {
            return Err(Limit::Memory);
        }
        budget.tick().and(budget.allow_states(self.states())).and(budget.allow_memory(bytes as u64))
    }

    /// Edges were noted in the order of their sources' distances, so one pass back finds all that lead to the win.
    fn prune(&mut self, cost_of: impl Fn(u64) -> u64) {
        let mut leads_on = vec![false; self.distances.len()];
        leads_on[Self::WIN as usize] = true;
        self.links.reverse();
        self.links.retain(|link| {
            let (from, to) = (link.from as usize, link.to as usize);
            let is_kept =
                leads_on[to] && after(self.distances[from], cost_of(link.weight)) == self.distances[to];
            leads_on[from] |= is_kept;
            is_kept
        });
        self.links.sort_unstable_by_key(|link| link.from);
    }
}
