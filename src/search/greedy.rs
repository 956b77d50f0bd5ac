//! Greedy best-first search (Doran and Michie, 1966).
//!
//! Looking for any path, where the cheapest is too hard to prove: the states that seem nearest a win go first.

use std::collections::BTreeMap;

use super::closed::ClosedSet;
use super::path::StoredLayers;
use super::view::{ThreadScratch, View};
use super::{DEAD, Heuristic, Request, Searched, Verdict};
use crate::budget::Limit;
use crate::edges::Expansion;

/// The states expanded at once.
const BATCH: usize = 256;

struct GreedyBestFirst<'a> {
    graph: &'a dyn View,
    bound: &'a dyn Heuristic,
    request: &'a Request<'a>,
    store: ClosedSet,
    trail: StoredLayers,
    /// By estimate, then by the cost of the way that first led there.
    waiting: BTreeMap<(u32, u64), Vec<u64>>,
    out: Expansion,
}

/// A path that it finds may not be the cheapest, and it proves no lower bound. It finds none only
/// if there is none, or if [`Request::most_cost`] cut off the ways that it happened to take.
pub fn greedy(graph: &dyn View, bound: &dyn Heuristic, request: &Request) -> Searched {
    let out = Expansion { wants_weights: true, ..Expansion::default() };
    let (store, trail, waiting) =
        (ClosedSet::new(graph.shape()), StoredLayers::new(graph.shape()), BTreeMap::new());
    let mut greedy = GreedyBestFirst { graph, bound, request, store, trail, waiting, out };
    let verdict = greedy.run().unwrap_or_else(|limit| Verdict::Stopped { limit, lower_bound: 0 });
    let algorithm = "greedy best-first search".into();
    Searched { verdict, states: greedy.store.states, won: Vec::new(), faults: greedy.out.faults, algorithm }
}

impl GreedyBestFirst<'_> {
    fn run(&mut self) -> Result<Verdict, Limit> {
        let (shape, &Request { budget, most_cost, .. }) = (self.graph.shape(), self.request);
        let mut scratch = ThreadScratch::default();
        self.admit(self.request.starts.clone(), 0)?;
        while let Some(mut bucket) = self.waiting.first_entry() {
            let ((_, cost), states) = (*bucket.key(), bucket.get_mut());
            let round = states.split_off(states.len().saturating_sub(BATCH * shape.width));
            if states.is_empty() {
                bucket.remove();
            }
            self.out.clear();
            self.graph.expand(&round, None, &mut scratch, &mut self.out, budget)?;
            self.trail.push(cost, &round);
            let wins = self.out.winning.targets.chunks(shape.width).zip(&self.out.winning.weights);
            if let Some((cost, key)) =
                wins.map(|(key, weight)| (cost + weight, key)).filter(|win| win.0 <= most_cost).min()
            {
                let path =
                    self.trail.recover(self.graph, (key.to_vec(), cost), self.trail.rounds() - 1, budget)?;
                return if cost & shape.overflow == 0 {
                    Ok(Verdict::Found { cost, path })
                } else {
                    Err(Limit::Cost)
                };
            }
            let mut by_cost = BTreeMap::<_, Vec<_>>::new();
            for (key, weight) in self.out.onward.targets.chunks(shape.width).zip(&self.out.onward.weights) {
                by_cost.entry(cost + weight).or_default().extend_from_slice(key);
            }
            by_cost
                .into_iter()
                .filter(|&(cost, _)| cost <= most_cost)
                .try_for_each(|(cost, states)| self.admit(states, cost))?;
            if self.trail.rounds().is_multiple_of(256) {
                (self.request.progress)(self.store.states, 0);
            }
        }
        Ok(Verdict::Exhausted)
    }

    fn admit(&mut self, mut states: Vec<u64>, cost: u64) -> Result<(), Limit> {
        let (shape, budget) = (self.graph.shape(), self.request.budget);
        if cost & shape.overflow != 0 {
            return Err(Limit::Cost);
        }
        // A state that waits may do so in a list with as much room again.
        let bytes = self.store.bytes() + self.trail.bytes() + 16 * self.store.states * shape.width as u64;
        budget.check().and(budget.allow_memory(bytes)).and(budget.allow_states(self.store.states))?;
        self.store.reserve(states.len() / shape.width, |more| budget.allow_memory(bytes + more))?;
        let ((words, added), mut estimates) = (self.store.keep_new(&mut states, false), Vec::new());
        self.store.note(added);
        self.bound.estimate(&states[..words], &mut estimates);
        for (key, estimate) in
            states.chunks(shape.width).zip(estimates).filter(|&(_, estimate)| estimate != DEAD)
        {
            self.waiting.entry((estimate, cost)).or_default().extend_from_slice(key);
        }
        Ok(())
    }
}
