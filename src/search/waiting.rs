//! Time-dependent shortest paths (Dreyfus, 1969), where time is passed by going to and fro.
//!
//! A reduction for a graph whose every edge takes one tick, and in which an edge that is open stays open. A state
//! that can come back to itself in two ticks dominates its later selves of the same parity. So they are left out, and
//! it has an edge to whatever opens later, at the first time that it can go. Bisection finds that time.
//!
//! A state that can't wait would so lose its later selves. On meeting one, the search stops as if at a limit on states.

use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use super::Shape;
use super::closed::ClosedSet;
use super::field::{Field, Key};
use super::merits::Merits;
use super::view::{Path, ThreadScratch, View, edges_of};
use crate::budget::{Budget, Limit};
use crate::edges::Expansion;
use crate::host::lock;

/// A batch of so many states takes hardly longer than one does, so a few edges are each tried at several times.
const PROBES: u64 = 32;

/// A field that every edge to a state in play raises by one. All starts agree in it.
#[derive(Debug)]
pub struct Timer {
    pub time: Field,
    /// Its greatest value. At any earlier time, a state has all the edges that it had before.
    pub end: u64,
    /// A field, and for each of its values a number. When an edge opens may be its target's number, and a constant.
    pub hints: Option<(Field, Vec<i64>)>,
}

pub struct Waiting<'a> {
    graph: &'a dyn View,
    timer: &'a Timer,
    /// For each parity of the time, how long before the end a state could first wait.
    since: Mutex<[Merits; 2]>,
    /// By how much the last time that was found differed from its hint.
    offset: AtomicI64,
}

/// An edge that is shut at one time, and open at a later one of the same parity.
struct Gate {
    source: usize,
    is_won: bool,
    /// As it is at the later time.
    target: Key,
    shut: u64,
    open: u64,
}

impl<'a> Waiting<'a> {
    pub fn new(graph: &'a dyn View, timer: &'a Timer, budget: &Budget) -> Self {
        let since = [(); 2].map(|()| Merits::new(timer.time, graph.shape(), budget));
        Self { graph, timer, since: since.into(), offset: 0.into() }
    }

    fn hint(&self, gate: &Gate) -> Option<i64> {
        self.timer
            .hints
            .as_ref()
            .and_then(|(field, numbers)| numbers.get(field.get(&gate.target) as usize).copied())
    }

    /// For each state, an edge out of it from whose target another leads back.
    fn ways_back(
        &self,
        keys: &[u64],
        edges: &Expansion,
        scratch: &mut ThreadScratch,
        budget: &Budget,
    ) -> Result<Vec<Option<u32>>, Limit> {
        let (width, mut next) = (self.graph.shape().width, Expansion::default());
        edges_of(self.graph, &edges.onward.targets, scratch, &mut next, budget)?;
        let mut ways = vec![None; keys.len() / width];
        for ((target, _), via) in next.onward.each(width) {
            let source = edges.onward.sources[via as usize] as usize;
            if self.timer.time.is_all_that_differs(target, &keys[source * width..][..width]) {
                ways[source].get_or_insert(via);
            }
        }
        Ok(ways)
    }

    /// Narrows each gate down to the first time at which it is open.
    fn bisect(
        &self,
        keys: &[u64],
        gates: &mut [Gate],
        scratch: &mut ThreadScratch,
        edges: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let (width, time) = (self.graph.shape().width, self.timer.time);
        let (mut probes, mut owners) = (Vec::with_capacity(64), Vec::with_capacity(64));
        for round in 0.. {
            let is_wide = |gate: &Gate| gate.open - gate.shut > 2;
            let parts = match gates.iter().filter(|gate| is_wide(gate)).count() as u64 {
                0 => break,
                wide => (PROBES / wide).max(2),
            };
            probes.clear();
            owners.clear();
            for (owner, gate) in gates.iter().enumerate().filter(|(_, gate)| is_wide(gate)) {
                let guess = self.hint(gate).filter(|_| round == 0).map(|hint| {
                    let guess = hint.saturating_add(self.offset.load(Relaxed));
                    gate.shut + (guess.clamp(gate.shut as i64, gate.open as i64) as u64 - gate.shut) / 2 * 2
                });
                let stride = 2 * ((gate.open - gate.shut) / 2).div_ceil(parts);
                // Parity leaves the constant in doubt, so the times round a guess are tried too.
                let (mut at, stride, end) = match guess {
                    Some(guess) => (guess.max(gate.shut + 4) - 2, 2, gate.open.min(guess + 3)),
                    None => (gate.shut + stride, stride, gate.open),
                };
                while at < end {
                    time.push(&mut probes, &keys[gate.source * width..][..width], at);
                    owners.push((owner, at));
                    at += stride;
                }
            }
            edges_of(self.graph, &probes, scratch, edges, budget)?;
            for (is_won, list) in [(false, &edges.onward), (true, &edges.winning)] {
                for ((target, _), probe) in list.each(width) {
                    let (owner, at) = owners[probe as usize];
                    let gate = &mut gates[owner];
                    if at < gate.open
                        && is_won == gate.is_won
                        && time.is_all_that_differs(target, &gate.target)
                    {
                        gate.open = at;
                        gate.target.copy_from_slice(target);
                    }
                }
            }
            for &(owner, at) in &owners {
                if at < gates[owner].open {
                    gates[owner].shut = at;
                }
            }
        }
        let offset = |gate: &Gate| (gate.open as i64).checked_sub(self.hint(gate)?);
        gates.last().and_then(offset).inspect(|&offset| self.offset.store(offset, Relaxed));
        Ok(())
    }
}

impl View for Waiting<'_> {
    fn shape(&self) -> Shape {
        Shape { greatest_weight: self.timer.end + 2, ..self.graph.shape() }
    }

    fn bytes(&self) -> u64 {
        lock(&self.since).iter().map(Merits::bytes).sum()
    }

    fn expand(
        &self,
        keys: &[u64],
        _: Option<&ClosedSet>,
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let (width, &Timer { time, end, .. }) = (self.graph.shape().width, self.timer);
        let since = &mut *lock(&self.since);
        // The last two times are searched as they are, so that running out of time is met as a fault.
        let is_dominated = |since: &[Merits; 2], key: &[u64], at: u64| {
            at + 1 < end && since[at as usize % 2].get(key) > end - at
        };
        let live = keys.chunks(width).enumerate().filter(|(_, key)| !is_dominated(since, key, time.get(key)));
        let origins: Vec<_> = live.map(|(origin, _)| origin).collect();
        let keys =
            &Vec::from_iter(origins.iter().flat_map(|&origin| &keys[origin * width..][..width]).copied());
        let [mut now, mut later] = std::mem::take(&mut scratch.spare);
        edges_of(self.graph, keys, scratch, &mut now, budget)?;

        let (mut waiters, mut at_last) = (Vec::new(), Vec::new());
        let ways = self.ways_back(keys, &now, scratch, budget)?;
        if keys.chunks(width).zip(&ways).any(|(key, way)| way.is_none() && time.get(key) + 2 <= end) {
            return Err(Limit::States);
        }
        for (source, key) in keys.chunks(width).enumerate() {
            let at = time.get(key);
            if ways[source].is_some() && at + 2 <= end {
                let top = end - (end - at) % 2;
                since[at as usize % 2].raise(key, end - at);
                time.set(out.push_words(false, key, top - at, origins[source]), top);
                time.push(&mut at_last, key, top - 2);
                waiters.push(source);
            }
        }
        let mut open = vec![smallvec::SmallVec::<[_; 4]>::new(); origins.len()];
        for (is_won, list) in [(false, &now.onward), (true, &now.winning)] {
            for ((target, weight), source) in list.each(width) {
                if is_won || !is_dominated(since, target, time.get(target)) {
                    out.push(is_won, target.iter().copied(), weight, origins[source as usize]);
                }
                open[source as usize].push((is_won, target));
            }
        }

        edges_of(self.graph, &at_last, scratch, &mut later, budget)?;
        let mut gates = Vec::new();
        for (is_won, list) in [(false, &later.onward), (true, &later.winning)] {
            for ((target, _), waiter) in list.each(width) {
                let source = waiters[waiter as usize];
                let shut = time.get(&keys[source * width..]);
                let is_it =
                    |&(won, other): &(bool, &[u64])| won == is_won && time.is_all_that_differs(target, other);
                if !open[source].iter().any(is_it) && (is_won || !is_dominated(since, target, shut + 1)) {
                    let open = time.get(&at_last[waiter as usize * width..]);
                    gates.push(Gate { source, is_won, target: Key::from_slice(target), shut, open });
                }
            }
        }
        drop(open);
        self.bisect(keys, &mut gates, scratch, &mut later, budget)?;
        for gate in gates {
            let waited = gate.open - time.get(&keys[gate.source * width..]);
            out.push(gate.is_won, gate.target, waited + 1, origins[gate.source]);
        }
        now.faults.drain(..).chain(later.faults.drain(..)).for_each(|site| out.note_fault(site));
        scratch.spare = [now, later];
        Ok(())
    }

    fn restore(&self, path: Path, budget: &Budget) -> Result<Path, Limit> {
        let (width, time) = (self.graph.shape().width, self.timer.time);
        let (mut whole, mut scratch) = (Vec::from_iter(path.first().cloned()), ThreadScratch::default());
        for [(from, before), (to, after)] in path.array_windows() {
            if after - before > 1 {
                budget.allow_more(after.saturating_mul(64 + 8 * width as u64))?;
                let mut edges = Expansion::default();
                edges_of(self.graph, from, &mut scratch, &mut edges, budget)?;
                let via = self.ways_back(from, &edges, &mut scratch, budget)?[0].unwrap_or(0) as usize;
                let by_turns = [&from[..], &edges.onward.targets[via * width..][..width]];
                let tick = |at: u64| {
                    (time.with(by_turns[at as usize % 2], time.get(from) + at).to_vec(), before + at)
                };
                whole.extend((1..after - before).map(tick));
            }
            whole.push((to.clone(), *after));
        }
        self.graph.restore(whole, budget)
    }
}
