//! Limits on time, states and memory, and the one check of them.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The most ticks that one move or the setting up of one level takes, and how many more for each cell of the board.
const MOST_TICKS: u64 = 100_000_000;
const TICKS_A_CELL: u64 = 16;
/// The clock is looked at once in so many ticks.
const GLANCE: u64 = 256;

/// Why work stopped before the answer was known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// The time allowed ran out.
    Time,
    /// The search reached more states than allowed.
    States,
    /// Going on would take more memory than allowed.
    Memory,
    /// The caller asked to stop.
    Interrupted,
    /// A set, a single move or the compiled rules grew past what carom can hold.
    Size,
    /// A total cost grew past what carom can hold.
    Cost,
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Time => "the time limit was reached",
            Self::States => "the limit on states was reached",
            Self::Memory => "the memory limit was reached",
            Self::Interrupted => "the search was interrupted",
            Self::Size => "the rules are too large to work out on this level",
            Self::Cost => "the total cost is too large to count",
        })
    }
}

#[derive(Debug, Default)]
pub struct Budget {
    pub deadline: Option<Instant>,
    pub max_states: Option<u64>,
    /// In bytes. Without it, a safe share of what the machine allows.
    pub max_memory: Option<u64>,
    pub interrupt: Option<Arc<AtomicBool>>,
    pub most_ticks: Option<u64>,
    pub ticks: AtomicU64,
}

impl Budget {
    /// The same limits, for a caller that will change one.
    pub fn fork(&self) -> Self {
        Self { interrupt: self.interrupt.clone(), ticks: AtomicU64::new(0), ..*self }
    }

    /// The same limits and one on work, for one position's moves or for setting a level up.
    pub fn for_one_move(&self, cells: usize) -> Self {
        Self { most_ticks: Some(MOST_TICKS + TICKS_A_CELL * cells as u64), ..self.fork() }
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// The limit on memory for other work, while so many bytes stay in use.
    pub fn memory_left(&self, held: u64) -> Result<Option<u64>, Limit> {
        // The default leaves more than this to spare, and asking the system for it takes time.
        const TRIFLE: u64 = 1 << 20;
        match self.max_memory.or_else(|| (held > TRIFLE).then(default_memory)) {
            Some(most) => most.checked_sub(held).map(Some).ok_or(Limit::Memory),
            None => Ok(None),
        }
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
            Err(Limit::Size)
        } else {
            self.check()
        }
    }

    pub fn allow_states(&self, states: u64) -> Result<(), Limit> {
        if self.max_states.is_some_and(|most| states > most) { Err(Limit::States) } else { Ok(()) }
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

/// Three quarters of the least that the machine, the container and the process's own limit allow.
pub fn default_memory() -> u64 {
    static BYTES: std::sync::OnceLock<u64> = std::sync::OnceLock::new();
    *BYTES.get_or_init(|| {
        let system = sysinfo::System::new().ok().map(|mut system| {
            system.refresh_memory();
            system
        });
        let machine = system.as_ref().map(sysinfo::System::available_memory).filter(|&bytes| bytes > 0);
        let container = system.and_then(|system| system.cgroup_limits()).map(|limits| limits.total_memory);
        [machine, container, address_space()].into_iter().flatten().min().unwrap_or(2 << 30) / 4 * 3
    })
}

#[cfg(target_os = "linux")]
fn address_space() -> Option<u64> {
    // Threads and the allocator reserve far more address space than they use.
    rustix::process::getrlimit(rustix::process::Resource::As).current.map(|bytes| bytes / 3 * 2)
}

#[cfg(not(target_os = "linux"))]
fn address_space() -> Option<u64> {
    None
}
