//! What a caller asks of a search, and what comes back.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::budget::{Budget, Gauge, Limit};
use crate::compile::{LineCost, Machine, PassSet, Tier, Verdict};
use crate::diagnostic::Diagnostic;
use crate::heuristic::SharedTables;
use crate::host::Instant;
use crate::replay::Steps;
use crate::world::Fault;

#[derive(Clone)]
pub struct Options {
    pub timeout: Option<Duration>,
    pub max_states: Option<u64>,
    /// In bytes. Without it, a safe share of what the machine allows.
    pub max_memory: Option<u64>,
    /// Measures the whole process, where the program can.
    pub gauge: Option<&'static dyn Gauge>,
    /// How many threads one search may use, out of rayon's current pool. No result depends on it.
    pub threads: usize,
    /// Whether to derive lower bounds and reductions from the rules.
    pub bounds: bool,
    /// The states searched before any bound is derived.
    pub first_effort: u64,
    /// A bound that takes at most this effort is built with no search on the weaker ones.
    pub free_effort: u64,
    /// Whether the last bound is used by iterative deepening, even if memory is not short.
    pub prefers_ida_star: bool,
    /// How many levels of these rules are being solved. Tables that they may share are built sooner.
    pub levels: usize,
    /// Whether a search that runs out of memory will be made again with more. It then tries no other way.
    pub has_more_memory: bool,
    /// Whether any solution will do, where the best is hard to prove.
    pub fast: bool,
    /// Whether the moves are wanted as well as the answer. Keeping them takes memory.
    pub moves: bool,
    /// Whether every state is checked against the simulator, and every bound along every edge.
    pub verify: bool,
    /// Whether to fill [`Stats::profile`].
    pub profile: bool,
    /// The optimisations to do without.
    pub disabled: PassSet,
    /// The executor to use, if it can hold the rules.
    pub executor: Option<Tier>,
    /// The pattern databases of the last level, which the next may share.
    pub tables: SharedTables,
    /// Set once a level's compiled rules are found wrong. Every state of the later levels is then checked.
    pub distrust: Arc<AtomicBool>,
    /// Set it to stop the search.
    pub interrupt: Option<Arc<AtomicBool>>,
    /// Called now and then during a long search.
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            timeout: None,
            max_states: None,
            max_memory: None,
            gauge: None,
            threads: 1,
            bounds: true,
            first_effort: Self::FIRST_EFFORT,
            free_effort: 0,
            prefers_ida_star: false,
            levels: 1,
            has_more_memory: false,
            fast: false,
            moves: true,
            verify: false,
            profile: false,
            disabled: PassSet::default(),
            executor: None,
            tables: SharedTables::default(),
            distrust: Arc::default(),
            interrupt: None,
            progress: None,
        }
    }
}

impl Options {
    pub(super) const FIRST_EFFORT: u64 = 1 << 14;

    /// A budget whose time starts now, and whose memory is no more than the process has left.
    pub fn budget(&self) -> Budget {
        Budget {
            deadline: self.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            max_states: self.max_states,
            max_memory: self.max_memory.into_iter().chain(self.gauge.and_then(Gauge::room)).min(),
            gauge: self.gauge,
            interrupt: self.interrupt.clone(),
            ..Budget::default()
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub states: u64,
    /// No solution has less of the first minimized measure.
    pub lower_bound: i64,
}

#[derive(Clone, Debug)]
pub struct Report<T> {
    pub outcome: T,
    pub stats: Stats,
    /// The places at which a fault discarded a move, each once.
    pub faults: Vec<Fault>,
    /// For each, a sentence with the moves that lead to it, if they were found.
    pub witnesses: Vec<Option<String>>,
}

impl<T> Report<T> {
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let warning = |(fault, moves): (&Fault, &Option<String>)| match (fault.warning(), moves) {
            (warning, Some(moves)) => {
                let help = format!("{moves} {}", warning.help().unwrap_or_default());
                warning.with_help(help)
            }
            (warning, None) => warning,
        };
        self.faults.iter().zip(&self.witnesses).map(warning).collect()
    }
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Solved(Solution),
    /// Proven, within the limits that the rules state.
    Unsolvable,
    /// `lower_bound` is on the first minimized measure.
    Stopped {
        limit: Limit,
        lower_bound: i64,
    },
    /// The rules' `answer` faulted, or the simulator refused what the search found.
    Failed(Diagnostic),
}

#[derive(Clone, Debug)]
pub struct Solution {
    pub answer: i64,
    /// The total of the first minimized measure.
    pub cost: i64,
    /// What is proven of that measure, if the solution may not be optimal. Only [`Options::fast`] allows that.
    pub lower_bound: Option<i64>,
    /// The total of each measure. Those that are not minimized are known only along with the steps.
    pub totals: Vec<i64>,
    /// Empty unless [`Options::moves`] was set.
    pub steps: Steps,
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    /// The distinct states reached.
    pub states: u64,
    /// The states whose moves were checked against the simulator.
    pub checked: u64,
    /// Each part of a packed state, and its width in bits.
    pub layout: Vec<(String, u32)>,
    /// The optimisations that applied.
    pub passes: Vec<&'static str>,
    /// Every optimisation's name, and the evidence for it or else the reason against it.
    pub verdicts: Vec<(&'static str, Verdict)>,
    /// The name of the executor that ran, and why it did.
    pub executor: (&'static str, &'static str),
    /// What each line of the rules costs, the dearest first, if that was asked for.
    pub profile: Vec<LineCost>,
    /// What was derived from the rules, in words.
    pub bound: Option<String>,
    /// How the graph was cut down, in words.
    pub reduction: Option<&'static str>,
    /// The algorithm and the store, in words.
    pub algorithm: String,
    pub compile_time: Duration,
    pub search_time: Duration,
}

impl Stats {
    pub(super) fn describe(&mut self, machine: &Machine) {
        self.layout = machine.describe_layout();
        self.verdicts =
            machine.passes.verdicts().into_iter().map(|(pass, verdict)| (pass.name(), verdict)).collect();
        self.passes =
            self.verdicts.iter().filter(|(_, verdict)| verdict.is_ok()).map(|&(name, _)| name).collect();
        self.executor = (machine.tier().name(), machine.choice);
    }
}
