//! The search loop: Dijkstra's algorithm on buckets (Dial, 1969), a layer of one cost at a time.

use std::ops::RangeInclusive;
use std::sync::Mutex;

use super::closed::ClosedSet;
use super::dominance::Frontier;
use super::path::StoredLayers;
use super::queue::{Queue, pour};
use super::view::{ThreadScratch, View};
use super::worker::{BATCH, Epoch, WorkQueue, Worker, batch_words};
use super::{Goal, Reduction, Request, Searched, Shape, Verdict, in_order, order};
use crate::budget::Limit;
use crate::host::each_at_once;

/// The most states that a thread keeps, and the most batches that it takes, between looks at the limits.
const MAX_ROOM: usize = 1 << 20;
const MAX_BATCHES: usize = 1 << 10;
/// A smaller round isn't worth sharing.
const LEAST_SHARED: usize = 1 << 13;
/// A smaller round, or one for a smaller bitmap, isn't worth putting in order.
const LEAST_ORDERED: usize = 1 << 14;
const LEAST_ORDERED_BYTES: u64 = 4 << 20;
/// A smaller search stays in the cache without chasing its free edges.
const LEAST_CHASED: u64 = 1 << 14;
/// When the newest go first, a round has a share of the states so far, within a range. So a large search can be shared.
const DEEP_SHARE: u64 = if cfg!(test) { 4 } else { 256 };
const DEEP_ROUND: RangeInclusive<u64> = 512..=1 << 14;
/// The words expanded between reports of progress.
const REPORT_EVERY: usize = 1 << 15;

pub struct LayeredSearch<'a> {
    graph: &'a dyn View,
    shape: Shape,
    request: &'a Request<'a>,
    workers: Vec<Worker>,
    /// Where the order within rounds matters, there is one worker, and these threads expand for it.
    helpers: Vec<ThreadScratch>,
    tray: Mutex<in_order::Tray>,
    store: ClosedSet,
    /// For as long as pruning by it pays.
    frontier: Option<Frontier>,
    won_store: ClosedSet,
    won: Vec<u64>,
    trail: StoredLayers,
    /// States of the present cost that wait while newer ones are followed.
    postponed: Vec<u64>,
    /// Behind those, states whose cost has come up. They are stored only in their turn, which a win may forestall.
    unstored: Vec<u64>,
    /// The cost of the round under way.
    cost: u64,
    /// The cheapest win so far: its cost, its key, and the round that it was reached from.
    best: Option<(u64, Vec<u64>, usize)>,
    /// The states that the last whole round left in the store.
    states: u64,
    words_expanded: usize,
    /// The queues' size when last measured, and the words queued since.
    queue_bytes: u64,
    words_queued: usize,
}

impl<'a> LayeredSearch<'a> {
    pub fn new(graph: &'a dyn View, request: &'a Request<'a>) -> Self {
        let (shape, threads) = (graph.shape(), request.threads.max(1));
        let (workers, helpers) = if request.bound.is_some() { (1, threads) } else { (threads, 0) };
        let store = match request.reduction {
            Some(Reduction::Dominance(time)) => ClosedSet::timeless(shape, time),
            _ => ClosedSet::new(shape),
        };
        Self {
            graph,
            shape,
            request,
            workers: (0..workers).map(|_| Worker::new(shape)).collect(),
            helpers: (0..helpers).map(|_| ThreadScratch::default()).collect(),
            tray: Mutex::default(),
            store: store.growing_on(threads),
            frontier: request.ranking.map(|ranking| Frontier::new(ranking, shape, request.budget)),
            won_store: ClosedSet::new(shape),
            won: Vec::new(),
            trail: StoredLayers::new(shape),
            postponed: Vec::new(),
            unstored: Vec::new(),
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
        let order = match (self.shape.least_weight, self.shape.greatest_weight, &self.workers[0].queue) {
            (least, greatest, _) if least == greatest => "breadth-first search",
            (0, 1, _) => "0-1 breadth-first search",
            (.., Queue::Ring(_)) => "Dijkstra's search with a ring of buckets",
            _ => "Dijkstra's search",
        };
        let algorithm = format!("{order}, in a {}", self.store.form_name());
        Searched { verdict, states: self.states, won: self.won, faults, algorithm }
    }

    /// With reduced costs, following the newest states of one cost is the quick way to a win. The order
    /// within rounds then matters.
    fn goes_deep(&self) -> bool {
        self.request.bound.is_some()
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
            Goal::End => vec![(key, cost)],
            Goal::Cost | Goal::Everything => Vec::new(),
        };
        Ok(Verdict::Found { cost, path })
    }

    fn find_best(&mut self) -> Result<(), Limit> {
        let mut round = self.request.starts.clone();
        self.admit(&mut round)?;
        loop {
            if self.goes_deep() {
                self.take_newest(&mut round)?;
            }
            self.states = self.store.states;
            if round.is_empty() && self.unstored.is_empty() {
                let cheapest =
                    self.workers.iter().filter_map(|worker| worker.queue.cheapest(self.cost)).min();
                let Some(cost) = cheapest else { return Ok(()) };
                self.cost = cost;
                if self.is_decided() {
                    return Ok(());
                }
                self.workers.iter_mut().for_each(|worker| worker.queue.take(cost, &mut round));
                if self.goes_deep() {
                    self.unstored = std::mem::take(&mut round);
                } else {
                    self.put_in_order(&mut round)?;
                    self.admit(&mut round)?;
                }
                continue;
            } else if self.is_decided() {
                return Ok(());
            } else if self.cost & self.shape.overflow != 0 {
                return Err(Limit::Cost);
            }
            self.frontier.take_if(|frontier| !frontier.pays());
            if let Some(frontier) = &mut self.frontier {
                frontier.sift(&mut round);
                if round.is_empty() {
                    continue;
                }
            }
            let full = if self.helpers.len() > 1 && round.len() >= 4 * batch_words(self.shape.width) {
                self.expand_in_order(&round, round.capacity())?
            } else {
                self.expand_round(&round, round.capacity())?
            };
            if self.request.goal == Goal::Path {
                self.trail.push(self.cost, &round);
            }
            if self.is_decided() {
                return Ok(());
            }
            full.map_or(Ok(()), Err)?;
            self.take_next(&mut round)?;
            self.cost += if self.is_uniform() { self.shape.least_weight } else { 0 };
        }
    }

    /// Replaces the states that the last round found with the newest of all that wait.
    fn take_newest(&mut self, round: &mut Vec<u64>) -> Result<(), Limit> {
        let states = (self.store.states / DEEP_SHARE).clamp(*DEEP_ROUND.start(), *DEEP_ROUND.end());
        let words = states as usize * self.shape.width;
        self.postponed.append(round);
        while self.postponed.len() < words && !self.unstored.is_empty() && !self.is_decided() {
            let mut more = self.unstored.split_off(self.unstored.len().saturating_sub(words));
            self.admit(&mut more)?;
            self.postponed.splice(..0, more);
        }
        round.extend(self.postponed.drain(self.postponed.len().saturating_sub(words)..));
        Ok(())
    }

    fn threads_for(&self, words: usize) -> usize {
        self.workers.len().min(words.div_ceil(LEAST_SHARED)).max(1)
    }

    /// The bytes in use, with a round of so many words.
    fn bytes(&self, round: usize) -> u64 {
        // When the round ends it is copied to the trail, and the later threads' lists to the first's.
        let copies = |(thread, worker): (usize, &Worker)| worker.next.len() * usize::from(thread > 0);
        let in_hand = |worker: &Worker| {
            let lists = [&worker.next, &worker.out.onward.targets, &worker.out.onward.weights, &worker.won];
            lists.map(Vec::capacity).iter().sum::<usize>()
        };
        let lists = self.workers.iter().map(in_hand).chain(self.workers.iter().enumerate().map(copies));
        let round = if self.request.goal == Goal::Path { 2 * round } else { round };
        let words = lists.sum::<usize>()
            + round
            + self.won.capacity()
            + self.postponed.capacity()
            + self.unstored.capacity()
            + self.words_queued;
        let tables = self.graph.bytes() + self.frontier.as_ref().map_or(0, Frontier::bytes);
        tables
            + self.store.bytes()
            + self.won_store.bytes()
            + self.trail.bytes()
            + self.queue_bytes
            + 8 * words as u64
    }

    /// Makes room in the store, and allows for as many states in lists.
    fn reserve(&mut self, states: usize, round: usize) -> Result<(), Limit> {
        let (budget, bytes) =
            (self.request.budget, self.bytes(round) + 8 * (states * self.shape.width) as u64);
        budget.allow_memory(bytes)?;
        self.store.reserve(states, |more| budget.allow_memory(bytes + more))
    }

    /// Puts states whose cost has come up in the store, and keeps the new ones.
    fn admit(&mut self, states: &mut Vec<u64>) -> Result<(), Limit> {
        let (threads, width, mut kept) = (self.threads_for(states.len() / 8), self.shape.width, 0);
        let share = (if threads > 1 { 8 * LEAST_SHARED } else { 8 * BATCH }).next_multiple_of(width);
        for start in (0..states.len()).step_by(threads * share) {
            let end = states.len().min(start + threads * share);
            self.reserve((end - start) / width, states.capacity())?;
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

    /// Whether so many states are worth putting in order, if the round then takes so many words.
    fn is_worth_ordering(&self, states: usize, words: usize) -> bool {
        let pays = self.store.is_bitmap() && self.store.bytes() >= LEAST_ORDERED_BYTES && !self.goes_deep();
        pays && states >= LEAST_ORDERED && self.request.budget.allow_memory(self.bytes(words)).is_ok()
    }

    fn put_in_order(&mut self, round: &mut Vec<u64>) -> Result<(), Limit> {
        if self.is_worth_ordering(round.len(), round.capacity() + round.len() / 4 * 5) {
            let shares: Vec<_> = round.chunks(round.len().div_ceil(self.threads_for(round.len()))).collect();
            let spare = &mut self.workers[0].next;
            order::deal(&shares, self.shape.last_bits, spare)?;
            std::mem::swap(round, spare);
            spare.clear();
        }
        Ok(())
    }

    /// Replaces a round with the new states that the threads found in it.
    fn take_next(&mut self, round: &mut Vec<u64>) -> Result<(), Limit> {
        let states = self.workers.iter().map(|worker| worker.next.len()).sum();
        if self.is_uniform() && self.is_worth_ordering(states, round.capacity().max(states / 4 * 5)) {
            let lists: Vec<_> = self.workers.iter().map(|worker| &worker.next[..]).collect();
            order::deal(&lists, self.shape.last_bits, round)?;
            self.workers.iter_mut().for_each(|worker| worker.next.clear());
        } else {
            round.clear();
            self.workers.iter_mut().for_each(|worker| pour(&mut worker.next, round));
        }
        Ok(())
    }

    /// How many states each thread may keep in the next shift. That is at least as many as it has in hand.
    fn make_room(&mut self, threads: usize, round: usize) -> Result<usize, Limit> {
        let (budget, width, states) = (self.request.budget, self.shape.width, self.store.states);
        budget.allow_states(states)?;
        let in_hand =
            self.workers.iter().map(|worker| worker.out.onward.targets.len() / width).max().unwrap_or(0);
        self.reserve(threads * in_hand, round)?;
        let allowed = budget.max_states.map_or(u64::MAX, |most| most - states).min(states / 4 + 4096);
        let room = (self.store.room().min(allowed as usize) / threads).min(MAX_ROOM);
        let fits = budget.allow_memory(self.bytes(round) + 8 * (threads * room * width) as u64).is_ok();
        Ok(if fits { room.max(in_hand) } else { in_hand })
    }

    /// A limit on room is the inner error. It stops the storing and not the round, so that whether a
    /// win is seen doesn't depend on the order of the round.
    fn expand_round(&mut self, round: &[u64], capacity: usize) -> Result<Option<Limit>, Limit> {
        let (threads, graph, mut full) = (self.threads_for(round.len()), self.graph, None);
        let (pile, Request { goal, most_cost, budget, .. }) =
            (WorkQueue::new(round, threads, self.shape.width), self.request);
        // A chase makes one round of a whole cost, so it is not for a trail, nor for a count that must stop exactly.
        let chases = self.shape.least_weight == 0
            && *goal == Goal::Cost
            && self.states >= LEAST_CHASED
            && budget.max_states.is_none()
            && self.request.ranking.is_none()
            && !self.goes_deep();
        while !pile.is_empty() || self.workers.iter().any(|worker| worker.has_work(chases)) {
            if self.is_decided() && *goal == Goal::Cost {
                break;
            }
            let wanted = !self.is_decided() && full.is_none();
            let room = wanted.then(|| self.make_room(threads, capacity));
            let room = room.and_then(|room| room.map_err(|limit| full = Some(limit)).ok());
            let shift = Epoch {
                pile: &pile,
                shape: self.shape,
                store: room.map(|_| &self.store),
                is_shared: threads > 1,
                chases,
                room: room.unwrap_or(0),
                batches: MAX_BATCHES,
                cost: self.cost,
                goal: *goal,
                most_cost: *most_cost,
                budget,
            };
            let jobs = self.workers.iter_mut().take(threads).enumerate().collect();
            let worked = each_at_once(jobs, |(thread, worker)| worker.work(graph, thread, &shift));
            (0..threads).try_for_each(|thread| self.collect(thread, capacity))?;
            worked.into_iter().collect::<Result<(), _>>()?;
        }
        Ok(full.or(budget.allow_states(self.store.states).err()))
    }

    /// As [`expand_round`](Self::expand_round), with the helpers.
    fn expand_in_order(&mut self, round: &[u64], capacity: usize) -> Result<Option<Limit>, Limit> {
        let Ok(room) = self.make_room(1, capacity) else { return self.expand_round(round, capacity) };
        let (pile, &Request { goal, most_cost, budget, .. }) = (&WorkQueue::new(&[], 1, 1), self.request);
        let (shape, cost, store, is_shared) = (self.shape, self.cost, None, true);
        let shift = Epoch {
            pile,
            shape,
            store,
            is_shared,
            chases: false,
            room,
            batches: 0,
            cost,
            goal,
            most_cost,
            budget,
        };
        let crew = (&mut self.workers[0], &mut self.helpers[..]);
        let left = in_order::expand(
            self.graph,
            round,
            crew,
            &self.tray,
            &Epoch { store: Some(&self.store), ..shift },
        );
        self.words_expanded += round.len();
        self.collect(0, capacity)?;
        let mut full = None;
        for mut found in left? {
            self.workers[0].adopt(&mut found, &shift);
            self.collect(0, capacity)?;
            full = self.expand_round(&[], capacity)?.or(full);
        }
        Ok(full.or(budget.allow_states(self.store.states).err()))
    }

    /// Takes note of what a thread did in its shift.
    fn collect(&mut self, thread: usize, round: usize) -> Result<(), Limit> {
        let worker = &mut self.workers[thread];
        self.store.note(std::mem::take(&mut worker.added));
        self.words_queued += std::mem::take(&mut worker.queued);
        self.words_expanded += std::mem::take(&mut worker.expanded);
        if let Some((cost, key)) = worker.best.take()
            && self.best.as_ref().is_none_or(|best| (cost, &key) < (best.0, &best.1))
        {
            self.best = Some((cost, key, self.trail.rounds()));
        }
        if self.words_queued > 64 * worker.queue.buckets() {
            self.queue_bytes = self.workers.iter().map(|worker| worker.queue.bytes()).sum();
            self.words_queued = 0;
        }
        if self.words_expanded >= REPORT_EVERY {
            self.words_expanded = 0;
            (self.request.progress)(self.store.states, self.lower_bound());
        }
        if !self.workers[thread].won.is_empty() {
            let (bytes, budget) = (self.bytes(round), self.request.budget);
            let won = &mut self.workers[thread].won;
            self.won_store.reserve(won.len() / self.shape.width, |more| budget.allow_memory(bytes + more))?;
            let (words, added) = self.won_store.keep_new(won, false);
            self.won_store.note(added);
            self.won.extend(won.drain(..).take(words));
        }
        Ok(())
    }
}
