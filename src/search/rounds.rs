//! The search loop.

use rayon::prelude::*;

use super::path::Trail;
use super::queue::Queue;
use super::store::{Added, Store};
use super::{Batched, Goal, Request, Searched, Shape, Verdict};
use crate::budget::Limit;
use crate::ir::{Expansion, Scratch};

/// The words expanded between looks at the store: few, so that successors are still in the cache.
const BATCH: usize = 512;
/// The words that each thread takes: many, so that handing them out costs little.
const SHARE: usize = 1 << 14;
/// A smaller round isn't worth sharing.
const LEAST_SHARED: usize = 1 << 12;
/// The states in a round when the newest go first.
const DEEP_ROUND: usize = 512;
/// The words expanded between reports of progress.
const REPORT_EVERY: usize = 1 << 15;

#[derive(Default)]
struct Worker {
    scratch: Scratch,
    out: Expansion,
}

pub struct Rounds<'a, G> {
    graph: G,
    shape: Shape,
    request: &'a Request<'a>,
    workers: Vec<Worker>,
    store: Store,
    won_store: Store,
    won: Vec<u64>,
    queue: Queue,
    trail: Trail,
    /// States of the present cost that wait while newer ones are followed.
    postponed: Vec<u64>,
    /// The cost of the round under way.
    cost: u64,
    /// The cheapest win so far: its cost, its key, and the round that it was reached from.
    best: Option<(u64, Vec<u64>, usize)>,
    /// The states that the last whole round left in the store.
    states: u64,
    words_expanded: usize,
    /// The queue's size when last measured, and the words queued since.
    queue_bytes: u64,
    words_queued: usize,
}

impl<'a, G: Batched> Rounds<'a, G> {
    pub fn new(graph: G, request: &'a Request<'a>) -> Self {
        let shape = graph.shape();
        let wants_weights = shape.least_weight != shape.greatest_weight;
        let worker =
            |_| Worker { out: Expansion { wants_weights, ..Expansion::default() }, ..Worker::default() };
        Self {
            graph,
            shape,
            request,
            workers: (0..if request.deep_first { 1 } else { request.threads.max(1) }).map(worker).collect(),
            store: Store::new(shape),
            won_store: Store::new(shape),
            won: Vec::new(),
            queue: Queue::new(if wants_weights { shape } else { Shape { greatest_weight: 0, ..shape } }),
            trail: Trail::default(),
            postponed: Vec::new(),
            cost: 0,
            best: None,
            states: 0,
            words_expanded: 0,
            queue_bytes: 0,
            words_queued: 0,
        }
    }

    pub fn run(mut self) -> Searched {
        let verdict = self.find_best().and_then(|()| self.conclude()).unwrap_or_else(|limit| {
            self.states = self.store.states;
            Verdict::Stopped { limit, lower_bound: self.lower_bound() }
        });
        let mut faults: Vec<_> = self.workers.iter().flat_map(|worker| worker.out.faults.clone()).collect();
        faults.sort_unstable();
        faults.dedup();
        let order = match (self.shape.least_weight, self.shape.greatest_weight, &self.queue) {
            (least, greatest, _) if least == greatest => "breadth-first search",
            (0, 1, _) => "0-1 breadth-first search",
            (.., Queue::Ring(_)) => "Dijkstra's search with a ring of buckets",
            _ => "Dijkstra's search",
        };
        let algorithm =
            format!("{order}, in a {}", if self.store.is_bitmap() { "bitmap" } else { "hash table" });
        Searched { verdict, states: self.states, won: self.won, faults, algorithm }
    }

    fn is_uniform(&self) -> bool {
        self.shape.least_weight == self.shape.greatest_weight
    }

    /// Every cheaper state has been expanded, and no start is won.
    fn lower_bound(&self) -> u64 {
        let unseen = self.cost.saturating_add(self.shape.least_weight);
        self.best.as_ref().map_or(unseen, |&(cost, ..)| cost.min(unseen))
    }

    fn is_decided(&self) -> bool {
        self.best.as_ref().is_some_and(|&(cost, ..)| cost == self.lower_bound())
            || self.lower_bound() > self.request.most_cost
    }

    fn conclude(&mut self) -> Result<Verdict, Limit> {
        let Some((cost, key, round)) = self.best.clone() else { return Ok(Verdict::Exhausted) };
        if cost & self.shape.overflow != 0 {
            return Err(Limit::Cost);
        }
        let path = match self.request.goal {
            Goal::Path => self.trail.recover(self.graph, (key, cost), round, self.request.budget)?,
            _ => Vec::new(),
        };
        Ok(Verdict::Found { cost, path })
    }

    fn find_best(&mut self) -> Result<(), Limit> {
        let (mut round, mut next) = (self.request.starts.clone(), Vec::new());
        self.admit(&mut round)?;
        loop {
            self.states = self.store.states;
            if self.request.deep_first {
                self.postponed.append(&mut round);
                round.extend(
                    self.postponed
                        .drain(self.postponed.len().saturating_sub(DEEP_ROUND * self.shape.width)..),
                );
            }
            if round.is_empty() {
                let Some((cost, waiting)) = self.queue.pop(self.cost, round) else { return Ok(()) };
                (self.cost, round) = (cost, waiting);
                if self.is_decided() {
                    return Ok(());
                }
                self.admit(&mut round)?;
                continue;
            } else if self.is_decided() {
                return Ok(());
            } else if self.cost & self.shape.overflow != 0 {
                return Err(Limit::Cost);
            }
            let outcome = self.expand_round(&round, &mut next);
            if self.request.goal == Goal::Path {
                self.trail.push(self.cost, std::mem::take(&mut round));
            }
            if self.is_decided() && outcome.is_ok() {
                return Ok(());
            }
            outcome?.map_or(Ok(()), Err)?;
            round.clear();
            std::mem::swap(&mut round, &mut next);
            self.cost += if self.is_uniform() { self.shape.least_weight } else { 0 };
        }
    }

    fn threads_for(&self, words: usize) -> usize {
        if words >= LEAST_SHARED { self.workers.len() } else { 1 }
    }

    /// The bytes in use, apart from the round under way.
    fn bytes(&self) -> u64 {
        let lists = 8 * (self.won.capacity() + self.postponed.capacity() + 2 * self.words_queued) as u64;
        self.store.bytes() + self.won_store.bytes() + self.trail.bytes() + self.queue_bytes + lists
    }

    fn reserve(&mut self, words: usize, in_hand: usize) -> Result<(), Limit> {
        let (budget, bytes) = (self.request.budget, self.bytes() + 8 * in_hand as u64);
        budget.allow_memory(bytes)?;
        self.store.reserve(words / self.shape.width, |more| budget.allow_memory(bytes + more))
    }

    /// Puts states whose cost has come up in the store, and keeps the new ones.
    fn admit(&mut self, states: &mut Vec<u64>) -> Result<(), Limit> {
        let (threads, mut kept) = (self.threads_for(states.len()), 0);
        let share = if threads > 1 { SHARE } else { 4 * BATCH }.next_multiple_of(self.shape.width);
        for start in (0..states.len()).step_by(threads * share) {
            let end = states.len().min(start + threads * share);
            self.reserve(end - start, states.capacity())?;
            let sifted = each_at_once(states[start..end].chunks_mut(share).collect(), |part| {
                self.store.keep_new(part, threads > 1)
            });
            for (from, (words, added)) in (start..).step_by(share).zip(sifted) {
                states.copy_within(from..from + words, kept);
                kept += words;
                self.store.note(added);
            }
            self.request.budget.tick()?;
        }
        states.truncate(kept);
        self.request.budget.allow_states(self.store.states)
    }

    /// A limit on room is the inner error. It stops the storing and not the round, so that whether a
    /// win is seen doesn't depend on the order of the round.
    fn expand_round(&mut self, round: &[u64], next: &mut Vec<u64>) -> Result<Option<Limit>, Limit> {
        let (threads, width, mut full) = (self.threads_for(round.len()), self.shape.width, None);
        let share = if threads > 1 { SHARE.min(round.len().div_ceil(threads)) } else { BATCH }
            .next_multiple_of(width);
        for states in round.chunks(threads * share) {
            let (graph, budget) = (self.graph, self.request.budget);
            self.workers.iter_mut().take(threads).for_each(|worker| worker.out.clear());
            let jobs = self.workers.iter_mut().zip(states.chunks(share)).collect();
            let expanded = each_at_once(jobs, |(worker, states)| {
                graph.expand(states, &mut worker.scratch, &mut worker.out, budget)
            });
            expanded.into_iter().collect::<Result<(), _>>()?;
            (0..threads).try_for_each(|worker| self.note_wins(worker))?;
            if self.is_decided() && self.request.goal == Goal::Cost {
                break;
            } else if !self.is_decided() && full.is_none() {
                full = self.store_successors(threads, round.len(), next).err();
            }
            self.report(states.len())?;
        }
        Ok(full)
    }

    fn note_wins(&mut self, worker: usize) -> Result<(), Limit> {
        let (bytes, budget) = (self.bytes(), self.request.budget);
        let wins = &mut self.workers[worker].out.winning;
        if self.request.goal == Goal::Everything && !wins.targets.is_empty() {
            self.won_store
                .reserve(wins.targets.len() / self.shape.width, |more| budget.allow_memory(bytes + more))?;
            let (words, added) = self.won_store.keep_new(&mut wins.targets, false);
            self.won_store.note(added);
            self.won.extend(&wins.targets[..words]);
            return Ok(());
        }
        for (at, key) in wins.targets.chunks(self.shape.width).enumerate() {
            let cost = self.cost + wins.weights.get(at).unwrap_or(&self.shape.least_weight);
            if cost <= self.request.most_cost
                && self.best.as_ref().is_none_or(|best| (cost, key) < (best.0, &best.1))
            {
                self.best = Some((cost, key.to_vec(), self.trail.rounds()));
            }
        }
        Ok(())
    }

    fn store_successors(
        &mut self,
        threads: usize,
        in_round: usize,
        next: &mut Vec<u64>,
    ) -> Result<(), Limit> {
        if !self.is_uniform() {
            for edges in self.workers[..threads].iter_mut().map(|worker| &mut worker.out.onward) {
                self.words_queued += edges.targets.len();
                self.queue.push(self.cost, &mut edges.targets, &edges.weights, self.shape.width);
            }
            if self.words_queued > 64 * self.queue.buckets() {
                (self.queue_bytes, self.words_queued) = (self.queue.bytes(), 0);
            }
        }
        let words = self.workers[..threads].iter().map(|worker| worker.out.onward.targets.len()).sum();
        self.reserve(words, in_round + next.len() + words)?;
        let (store, lists) = (
            &self.store,
            self.workers[..threads].iter_mut().map(|worker| &mut worker.out.onward.targets).collect(),
        );
        let sifted: smallvec::SmallVec<[(usize, Added); 1]> =
            each_at_once(lists, |targets| store.keep_new(targets, threads > 1));
        for (worker, (words, added)) in self.workers.iter().zip(sifted) {
            self.store.note(added);
            next.try_reserve(words).map_err(|_| Limit::Memory)?;
            next.extend_from_slice(&worker.out.onward.targets[..words]);
        }
        self.request.budget.allow_states(self.store.states)
    }

    fn report(&mut self, words: usize) -> Result<(), Limit> {
        self.words_expanded += words;
        if self.words_expanded >= REPORT_EVERY {
            self.words_expanded = 0;
            (self.request.progress)(self.store.states, self.lower_bound());
        }
        if words >= BATCH { self.request.budget.check() } else { self.request.budget.tick() }
    }
}

/// Does jobs on as many threads. A single job starts none.
fn each_at_once<T: Send, R: Send>(
    mut jobs: smallvec::SmallVec<[T; 1]>,
    job: impl Fn(T) -> R + Sync + Send,
) -> smallvec::SmallVec<[R; 1]> {
    if jobs.len() <= 1 {
        return jobs.pop().map(job).into_iter().collect();
    }
    jobs.into_vec().into_par_iter().map(job).collect::<Vec<_>>().into()
}
