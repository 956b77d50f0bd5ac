//! One thread's part in a round: it takes batches, expands them, and stores what is new.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::closed::{Added, ClosedSet};
use super::queue::Queue;
use super::view::{ThreadScratch, View};
use super::{Goal, Shape};
use crate::budget::{Budget, Limit};
use crate::edges::{Edges, Expansion};

/// The states expanded between looks at the store: few, so that successors are still in the cache.
pub const BATCH: usize = 512;

/// A long state has many successors, and a whole batch of them would not fit the cache.
pub fn batch_words(width: usize) -> usize {
    BATCH.div_ceil(width.div_ceil(2)) * width
}

/// The states of a round, in a stretch for each thread. A thread that finishes its own helps with the others.
pub struct WorkQueue<'a> {
    round: &'a [u64],
    stretches: SmallVec<[Stretch; 1]>,
}

/// Aligned so that threads don't share a cache line.
#[repr(align(128))]
struct Stretch {
    next: AtomicUsize,
    end: usize,
}

impl<'a> WorkQueue<'a> {
    pub fn new(round: &'a [u64], threads: usize, width: usize) -> Self {
        let length = round.len().div_ceil(threads).max(1).next_multiple_of(width);
        let stretch = |start: usize| Stretch { next: start.into(), end: round.len().min(start + length) };
        Self { round, stretches: (0..round.len()).step_by(length).map(stretch).collect() }
    }

    fn take(&self, thread: usize, words: usize) -> Option<&'a [u64]> {
        self.stretches.iter().cycle().skip(thread).take(self.stretches.len()).find_map(|stretch| {
            self.round.get(stretch.next.fetch_add(words, Relaxed)..stretch.end)?.chunks(words).next()
        })
    }

    pub fn is_empty(&self) -> bool {
        self.stretches.iter().all(|stretch| stretch.next.load(Relaxed) >= stretch.end)
    }
}

/// What the threads share while they work on a round. Between shifts the store may grow.
pub struct Epoch<'a> {
    pub pile: &'a WorkQueue<'a>,
    pub shape: Shape,
    /// `None` once successors are no longer wanted.
    pub store: Option<&'a ClosedSet>,
    pub is_shared: bool,
    /// Whether free edges are followed at once, while their part of the store is in the cache.
    pub chases: bool,
    /// How many states each thread may keep.
    pub room: usize,
    /// How many batches each thread may take.
    pub batches: usize,
    pub cost: u64,
    pub goal: Goal,
    pub most_cost: u64,
    pub budget: &'a Budget,
}

#[repr(align(128))]
pub struct Worker {
    scratch: ThreadScratch,
    /// Successors stay here from one shift to the next if there was no room for them.
    pub out: Expansion,
    costly: Edges,
    /// New states for the next round.
    pub next: Vec<u64>,
    pub queue: Queue,
    /// The cost and key of the cheapest win of this shift.
    pub best: Option<(u64, Vec<u64>)>,
    /// For [`Goal::Everything`], the won states of this shift.
    pub won: Vec<u64>,
    pub added: Added,
    /// The words queued and expanded in this shift.
    pub queued: usize,
    pub expanded: usize,
}

impl Worker {
    pub fn new(shape: Shape) -> Self {
        let wants_weights = shape.least_weight != shape.greatest_weight;
        Self {
            scratch: ThreadScratch::default(),
            out: Expansion { wants_weights, ..Expansion::default() },
            costly: Edges::default(),
            next: Vec::new(),
            queue: Queue::new(if wants_weights { shape } else { Shape { greatest_weight: 0, ..shape } }),
            best: None,
            won: Vec::new(),
            added: Added::default(),
            queued: 0,
            expanded: 0,
        }
    }

    /// Works until the round is done, or the shift's room or batches are used up.
    pub fn work(&mut self, graph: &dyn View, thread: usize, shift: &Epoch) -> Result<(), Limit> {
        let (width, mut batches) = (shift.shape.width, 0..shift.batches);
        let words = batch_words(width);
        loop {
            if shift.store.is_some()
                && !self.out.onward.targets.is_empty()
                && !self.has_room(&self.out, shift)
            {
                return Ok(());
            }
            self.keep(shift)?;
            let ends_search = |&(cost, _): &(u64, _)| cost == shift.cost + shift.shape.least_weight;
            if shift.goal == Goal::Cost && self.best.as_ref().is_some_and(ends_search) {
                return Ok(());
            }
            if batches.next().is_none() {
                return Ok(());
            }
            let in_hand = if shift.chases { self.next.len() } else { 0 };
            let taken = if in_hand < words { shift.pile.take(thread, words) } else { None };
            let left = self.next.len() - if taken.is_some() { 0 } else { in_hand.min(words) };
            let batch = taken.unwrap_or(&self.next[left..]);
            if batch.is_empty() {
                return Ok(());
            }
            graph.expand(batch, shift.store, &mut self.scratch, &mut self.out, shift.budget)?;
            self.expanded += batch.len();
            let is_whole = batch.len() == words;
            self.next.truncate(left);
            self.note_wins(shift);
            if is_whole { shift.budget.check()? } else { shift.budget.tick()? }
        }
    }

    pub fn has_work(&self, chases: bool) -> bool {
        !self.out.onward.targets.is_empty() || (chases && !self.next.is_empty())
    }

    pub fn has_room(&self, out: &Expansion, shift: &Epoch) -> bool {
        let waiting = self.queued + self.won.len() + out.onward.targets.len();
        self.added.states + waiting / shift.shape.width <= shift.room
    }

    /// Takes in hand the edges that another thread has found.
    pub fn adopt(&mut self, found: &mut Expansion, shift: &Epoch) {
        found.faults.iter().for_each(|&site| self.out.note_fault(site));
        std::mem::swap(&mut self.out.onward, &mut found.onward);
        std::mem::swap(&mut self.out.winning, &mut found.winning);
        self.note_wins(shift);
    }

    /// Stores the successors in hand, if they are wanted.
    pub fn keep(&mut self, shift: &Epoch) -> Result<(), Limit> {
        if let Some(store) = shift.store.filter(|_| !self.out.onward.targets.is_empty()) {
            self.store_successors(store, shift)?;
        }
        self.out.clear();
        Ok(())
    }

    fn store_successors(&mut self, store: &ClosedSet, shift: &Epoch) -> Result<(), Limit> {
        let edges = &mut self.out.onward;
        let (words, added) = if self.out.wants_weights {
            self.costly.clear();
            let sifted = store.keep_new_and_free(edges, &mut self.costly, shift.is_shared);
            let Edges { targets, weights, .. } = &self.costly;
            self.queued += targets.len();
            if shift.shape.greatest_weight == 1 {
                self.queue.bucket(shift.cost + 1).extend_from_slice(targets);
            } else {
                self.queue.push(shift.cost, targets, weights, shift.shape.width);
            }
            sifted
        } else {
            store.keep_new(&mut edges.targets, shift.is_shared)
        };
        self.added += added;
        self.next.try_reserve(words).map_err(|_| Limit::Memory)?;
        self.next.extend_from_slice(&edges.targets[..words]);
        Ok(())
    }

    fn note_wins(&mut self, shift: &Epoch) {
        let wins = &self.out.winning;
        if shift.goal == Goal::Everything {
            return self.won.extend(&wins.targets);
        }
        for (at, key) in wins.targets.chunks(shift.shape.width).enumerate() {
            let cost = shift.cost + wins.weights.get(at).unwrap_or(&shift.shape.least_weight);
            if cost <= shift.most_cost
                && self.best.as_ref().is_none_or(|best| (cost, key) < (best.0, &best.1))
            {
                self.best = Some((cost, key.to_vec()));
            }
        }
    }
}
