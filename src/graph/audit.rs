//! Checking a machine against the simulator while it is searched: run-time translation validation, on a sample.
//!
//! Counts choose the sample, never the clock. Each check is charged the simulator's work, and the next waits until
//! the search has done many times as much.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::compare::difference;
use crate::budget::{Budget, Limit};
use crate::compile::{Machine, Tier};
use crate::diagnostic::Span;
use crate::sim::Played;
use crate::world::{Cause, Fault};

/// A tick of the simulator takes about as long as so many of a machine's instructions on one state.
const INSTRUCTIONS_A_TICK: u64 = 256;
/// Storing a state's successors takes at least as long as so many.
const INSTRUCTIONS_TO_STORE: u64 = 64;
/// The scalar executor takes at least as long on a state as so many.
const INSTRUCTIONS_IF_SCALAR: usize = 1 << 11;
/// The search does so many times the work of the checks.
const SEARCH_SHARE: u64 = 64;
/// The gap between checks is at least this part of the states expanded so far.
const THINNING: u64 = 16;
/// The ticks that checks may take before the search has paid for any. It is a small part of starting the program.
const HEAD_START: u64 = 1 << 9;
/// A check is dropped if it takes this much more than has been paid for.
const MAX_OVERDRAFT: u64 = 1 << 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scrutiny {
    /// The first states, then ever fewer.
    Sample,
    /// The same without the head start, for most of the levels of a large collection.
    Sparse,
    Every,
}

pub struct Audit {
    scrutiny: Scrutiny,
    /// The states that pay for 1,024 ticks.
    price: u64,
    expanded: AtomicU64,
    /// How many states must have been expanded before the next check.
    due: AtomicU64,
    ticks_spent: AtomicU64,
    checked: AtomicU64,
    finding: OnceLock<Span>,
}

impl Audit {
    pub fn new(machine: &Machine, scrutiny: Scrutiny) -> Self {
        let of_a_state =
            INSTRUCTIONS_TO_STORE + machine.instructions().unwrap_or(INSTRUCTIONS_IF_SCALAR) as u64;
        let price = (1024 * INSTRUCTIONS_A_TICK * SEARCH_SHARE).div_ceil(of_a_state);
        let due = match scrutiny {
            _ if machine.tier() == Tier::Simulator => u64::MAX,
            Scrutiny::Sparse => price,
            Scrutiny::Sample | Scrutiny::Every => 0,
        };
        let (expanded, ticks_spent, checked, finding) = Default::default();
        Self { scrutiny, price, expanded, due: due.into(), ticks_spent, checked, finding }
    }

    /// The machine has been found wrong, and nothing that came of it can be trusted.
    pub fn finding(&self) -> Option<Fault> {
        self.finding.get().map(|span| Fault { cause: Cause::Miscompiled, span: span.clone() })
    }

    /// Notes that the machine is wrong. The limit that it gives ends the search.
    pub fn condemn(&self, span: &Span) -> Limit {
        self.finding.get_or_init(|| span.clone());
        Limit::Interrupted
    }

    /// How many states have been compared.
    pub fn checked(&self) -> u64 {
        self.checked.load(Relaxed)
    }

    /// A start's key, if its totals keep to their limits. It must say all that the position does.
    pub fn pack_start(&self, machine: &Machine, start: &Played) -> Result<Option<Vec<u64>>, Limit> {
        let (world, key) = (machine.world, machine.pack(&start.position, &start.measures));
        let is_whole = |key: &Vec<u64>| world.key(&machine.unpack(key)) == world.key(&start.position);
        match machine.kept_totals(&start.measures) {
            None => Ok(None),
            Some(_) => key.filter(is_whole).map(Some).ok_or_else(|| self.condemn(world.rules.any_place())),
        }
    }

    /// Told of each batch before it is expanded.
    #[inline]
    pub fn watch(&self, machine: &Machine, states: &[u64], budget: &Budget) -> Result<(), Limit> {
        let count = (states.len() / machine.width()) as u64;
        let expanded = self.expanded.fetch_add(count, Relaxed) + count;
        if expanded > self.due.load(Relaxed) { self.check(machine, states, expanded, budget) } else { Ok(()) }
    }

    #[cold]
    fn check(&self, machine: &Machine, states: &[u64], expanded: u64, budget: &Budget) -> Result<(), Limit> {
        let states = states.chunks(machine.width());
        let (count, copies) = (states.len(), states.len().min(3));
        for state in states.cycle().skip(count / 2).take(count) {
            if self.scrutiny == Scrutiny::Every {
                self.compare(machine, state, copies, budget)?;
                continue;
            }
            // One thread takes the turn.
            let due = self.due.load(Relaxed);
            if expanded <= due || self.due.compare_exchange(due, u64::MAX, Relaxed, Relaxed).is_err() {
                break;
            }
            let meter = budget.metered(MAX_OVERDRAFT + expanded * 1024 / self.price);
            match self.compare(machine, state, copies, &meter) {
                // A state that is too much for the simulator may still be easy for the machine.
                Ok(()) | Err(Limit::Size(..) | Limit::Memory) => {}
                Err(limit) => return Err(limit),
            }
            let spent = self.ticks_spent.fetch_add(meter.ticks(), Relaxed) + meter.ticks();
            let owed =
                if self.scrutiny == Scrutiny::Sample { spent.saturating_sub(HEAD_START) } else { spent };
            self.due.store((owed * self.price / 1024).max(due + due / THINNING + 1), Relaxed);
        }
        Ok(())
    }

    fn compare(&self, machine: &Machine, state: &[u64], copies: usize, budget: &Budget) -> Result<(), Limit> {
        let found = difference(machine, state, copies, budget)?;
        self.checked.fetch_add(1, Relaxed);
        found.map_or(Ok(()), |span| Err(self.condemn(&span)))
    }
}
