//! Limits on time, states and memory, and the one check of them.

mod limit;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

pub use limit::{Ceiling, Halt, Limit};

use crate::host::{Instant, ask_for_huge, default_memory};

/// The most ticks that one move or the setting up of one level takes, and how many more for each cell of the board.
const MAX_TICKS: u64 = 100_000_000;
const TICKS_A_CELL: u64 = 16;
/// The clock is looked at once in so many ticks.
const GLANCE: u64 = 256;

/// Measures the memory of a whole process against its limit.
pub trait Gauge: fmt::Debug + Sync + std::panic::RefUnwindSafe {
    /// How many more bytes may be taken. `None` while the limit is too far off to have been looked up.
    fn room(&self) -> Option<u64>;

    /// How many bytes are in use.
    fn used(&self) -> u64;
}

#[derive(Debug, Default)]
pub struct Budget {
    pub deadline: Option<Instant>,
    pub max_states: Option<u64>,
    /// In bytes, for what this work reckons that it takes. Without it, a safe share of what the machine allows.
    pub max_memory: Option<u64>,
    /// With it, every check also sees what the whole process really takes.
    pub gauge: Option<&'static dyn Gauge>,
    pub interrupt: Option<Arc<AtomicBool>>,
    pub most_ticks: Option<u64>,
    pub ticks: AtomicU64,
}

impl Budget {
    /// For work that is known to fit.
    pub fn unlimited() -> Self {
        Self { max_memory: Some(u64::MAX), ..Self::default() }
    }

    /// The same limits, for a caller that will change one.
    pub fn fork(&self) -> Self {
        Self { interrupt: self.interrupt.clone(), ticks: AtomicU64::new(0), ..*self }
    }

    /// Only the limit on memory, for work that must be done even once the time is up.
    pub fn memory_only(&self) -> Self {
        Self { max_memory: self.max_memory, gauge: self.gauge, ..Self::default() }
    }

    /// The same limits and one on work, for one position's moves or for setting a level up.
    pub fn for_one_move(&self, cells: usize) -> Self {
        self.metered(Self::ticks_for_one_move(cells))
    }

    pub fn ticks_for_one_move(cells: usize) -> u64 {
        MAX_TICKS + TICKS_A_CELL * cells as u64
    }

    /// The same limits, for at most so many ticks from now.
    pub fn metered(&self, ticks: u64) -> Self {
        Self { most_ticks: Some(self.most_ticks.map_or(ticks, |most| most.min(ticks))), ..self.fork() }
    }

    pub fn ticks(&self) -> u64 {
        self.ticks.load(Relaxed)
    }

    /// Counts the work of a fork as its own.
    pub fn join(&self, fork: &Self) {
        self.ticks.fetch_add(fork.ticks(), Relaxed);
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// The limit on memory for other work, while so many bytes stay in use.
    pub fn memory_left(&self, held: u64) -> Result<Option<u64>, Limit> {
        // The default leaves more than this to spare, and asking the system for it takes time.
        const TRIFLE: u64 = 1 << 20;
        let most = self.max_memory.or_else(|| (held > TRIFLE).then(default_memory));
        let left = most.map(|most| most.checked_sub(held).ok_or(Limit::Memory)).transpose()?;
        Ok(left.into_iter().chain(self.room()).min())
    }

    fn room(&self) -> Option<u64> {
        self.gauge?.room()
    }

    /// The same limits, while so many bytes stay in use.
    pub fn beside(&self, held: u64) -> Result<Self, Limit> {
        Ok(Self { max_memory: self.memory_left(held)?, ..self.fork() })
    }

    pub fn check(&self) -> Result<(), Limit> {
        if self.interrupt.as_ref().is_some_and(|flag| flag.load(Relaxed)) {
            Err(Limit::Interrupted)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Limit::Time)
        } else if self.room() == Some(0) {
            Err(Limit::Memory)
        } else {
            Ok(())
        }
    }

    /// As [`check`](Self::check), but cheap enough for an inner loop.
    pub fn tick(&self) -> Result<(), Limit> {
        self.spend(0)
    }

    /// A tick for work that went over so many cells, members or words.
    pub fn spend(&self, items: usize) -> Result<(), Limit> {
        // Threads may lose each other's ticks, which only delays a look at the clock.
        let before = self.ticks.load(Relaxed);
        let ticks = before + 1 + items as u64 / 16;
        self.ticks.store(ticks, Relaxed);
        if ticks / GLANCE == before / GLANCE {
            Ok(())
        } else if self.most_ticks.is_some_and(|most| ticks > most) {
            Err(Ceiling::Steps.into())
        } else {
            self.check()
        }
    }

    pub fn allow_states(&self, states: u64) -> Result<(), Limit> {
        if self.max_states.is_some_and(|most| states > most) { Err(Limit::States) } else { Ok(()) }
    }

    /// Whether so many bytes may be taken at one stroke, with no check on the way.
    pub fn allow_more(&self, bytes: u64) -> Result<(), Limit> {
        if self.room().is_some_and(|room| bytes > room) {
            Err(Limit::Memory)
        } else {
            self.allow_memory(bytes)
        }
    }

    /// Whether so many bytes may be in use at once.
    pub fn allow_memory(&self, bytes: u64) -> Result<(), Limit> {
        // Asking the system costs more than a small search, and any machine has this much.
        const SURELY_THERE: u64 = 32 << 20;
        let fits = match self.max_memory {
            Some(most) => bytes <= most,
            None => bytes <= SURELY_THERE || bytes <= default_memory(),
        };
        if fits { Ok(()) } else { Err(Limit::Memory) }
    }
}

/// So many copies of a value, in huge pages if they are many.
pub fn filled<T: Clone>(value: T, length: usize) -> Result<Vec<T>, Limit> {
    let mut memory = Vec::new();
    memory.try_reserve_exact(length).map_err(|_| Limit::Memory)?;
    ask_for_huge(memory.spare_capacity_mut());
    memory.resize(length, value);
    Ok(memory)
}
