//! More ways to set a search up.

use std::sync::Arc;
use std::time::Duration;

use super::{Pass, Progress, Tier};
use crate::api::Options;
use crate::budget::Gauge;

#[doc(hidden)]
impl Options {
    /// Sets or lifts the limits on time and states.
    pub fn limits(mut self, timeout: Option<Duration>, max_states: Option<u64>) -> Self {
        (self.0.timeout, self.0.max_states) = (timeout, max_states);
        self
    }

    /// Takes some time off the limit.
    pub fn after(mut self, spent: Duration) -> Self {
        self.0.timeout = self.0.timeout.map(|timeout| timeout.saturating_sub(spent));
        self
    }

    /// Holds the work to what the whole process has left, as well as to its own limit on memory.
    pub fn gauge(mut self, gauge: &'static dyn Gauge) -> Self {
        self.0.gauge = Some(gauge);
        self
    }

    /// Whether to check every state against the simulator, and every heuristic along every edge.
    pub fn verify(mut self, verify: bool) -> Self {
        self.0.verify = verify;
        self
    }

    /// Does without some optimisations. No answer depends on them.
    pub fn disable(mut self, passes: impl IntoIterator<Item = Pass>) -> Self {
        self.0.disabled = passes.into_iter().collect();
        self
    }

    /// Prefers an executor, if it can hold the rules. No answer depends on it.
    pub fn executor(mut self, executor: Option<Tier>) -> Self {
        self.0.executor = executor;
        self
    }

    /// Whether [`Stats`](super::Stats) is to say what each line of the rules costs.
    pub fn profile(mut self, profile: bool) -> Self {
        self.0.profile = profile;
        self
    }

    /// Whether any solution will do, where the best is hard to prove. [`Search::optimal`](super::Search) tells.
    pub fn fast(mut self, fast: bool) -> Self {
        self.0.fast = fast;
        self
    }

    /// Whether a solution keeps its moves, which takes memory. Without them only its answer may be asked for.
    pub fn moves(mut self, moves: bool) -> Self {
        self.0.moves = moves;
        self
    }

    /// Is called now and then during a long search.
    pub fn progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.0.progress = Some(Arc::new(report));
        self
    }
}
