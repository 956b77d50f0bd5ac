//! How a search is run.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// Limits and resources for one search.
///
/// At first there is one thread, no limit on time or states, and most of the free memory.
#[derive(Clone, Default)]
#[must_use]
pub struct Options(pub(super) crate::solve::Options);

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops after this long.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.0.timeout = Some(timeout);
        self
    }

    /// Stops after this many states.
    pub fn max_states(mut self, states: u64) -> Self {
        self.0.max_states = Some(states);
        self
    }

    /// Stops rather than use more bytes of memory, besides those of the level itself.
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.0.max_memory = Some(bytes);
        self
    }

    /// Stops soon after another thread sets the flag.
    pub fn interrupt(mut self, flag: Arc<AtomicBool>) -> Self {
        self.0.interrupt = Some(flag);
        self
    }

    /// Uses up to this many threads. No result depends on it.
    pub fn threads(mut self, threads: usize) -> Self {
        self.0.threads = threads.max(1);
        self
    }

    /// Whether to derive lower bounds from the rules, as is the default. No answer depends on it.
    pub fn bounds(mut self, bounds: bool) -> Self {
        self.0.bounds = bounds;
        self
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Options")
            .field("timeout", &self.0.timeout)
            .field("max_states", &self.0.max_states)
            .field("max_memory", &self.0.max_memory)
            .field("threads", &self.0.threads)
            .field("bounds", &self.0.bounds)
            .finish_non_exhaustive()
    }
}
