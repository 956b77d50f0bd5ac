//! Settling for any solution, and then using what time is left to better it and the bound beside it.

use super::portfolio::{Portfolio, Step};
use super::{SearchConfig, SearchProblem};
use crate::budget::Limit;
use crate::compile::Pass;
use crate::heuristic::Features;
use crate::search::{Path, Reduction, Strategy, Verdict};

/// The exact search first takes so many times the first effort.
const FIRST_EXACT_EFFORT: u64 = 8;
/// Counting a state's goals takes about as long as the exact search does for so many states.
const STATES_IN_A_COUNT: u64 = 16;

impl Portfolio<'_, '_> {
    /// If any solution will do, looks for one. Goes on if there is none to be found so, and the `exact` search must tell.
    pub(super) fn hurry(&mut self, exact: SearchConfig) -> Step {
        let (machine, options) = (&self.graph.machine, self.job.options);
        if !options.fast {
            return Ok(());
        }
        let mut effort = FIRST_EXACT_EFFORT * options.first_effort;
        self.try_for(effort, exact)?;
        let start = &self.problem.starts[..machine.width()];
        let mut features = Features::new(machine, start, exact.bound.is_some(), self.job.budget);
        let reduction = match exact.reduction {
            Some(Reduction::Symmetry { .. }) => exact.reduction,
            _ => (machine.passes)
                .decide(Pass::MacroMoves, || Ok((machine.pusher()?.0, || "one mover pushes".into())))
                .map(Reduction::MacroMoves),
        };
        loop {
            // Goals are slow to count, so that search takes turns with the exact one.
            let is_slow = exact.bound.is_none() && features.packing.is_none();
            let (strategy, most_states) =
                (Strategy::Satisficing(&features), is_slow.then_some(effort / STATES_IN_A_COUNT));
            let config = SearchConfig { strategy, most_states, reduction, ..exact };
            match self.job.search(self.graph, self.problem, config).verdict {
                Verdict::Found { cost, path } => return Err(self.prove_or_doubt(cost, path, exact)),
                Verdict::Exhausted if features.packing.take().is_some() => {}
                Verdict::Exhausted | Verdict::Stopped { limit: Limit::Memory | Limit::Cost, .. } => {
                    return Ok(());
                }
                Verdict::Stopped { limit: Limit::States, .. }
                    if self.job.budget.allow_states(self.job.stats.states).is_ok() =>
                {
                    effort = effort.saturating_mul(4);
                    self.try_for(effort, exact)?;
                }
                Verdict::Stopped { limit, .. } => return Err(self.stopped(limit)),
                verdict @ (Verdict::Alarmed | Verdict::Inconsistent) => return Err(verdict),
            }
        }
    }

    /// Until a deadline, the exact search looks for a cheaper solution. It raises the bound if it finds none.
    fn prove_or_doubt(&mut self, cost: u64, path: Path, exact: SearchConfig) -> Verdict {
        if self.proven < cost && self.job.budget.deadline.is_some() {
            let (stats, starts) = (self.job.stats.clone(), self.problem.starts.clone());
            let cheaper = SearchProblem { starts, most_cost: cost - 1, ..*self.problem };
            match self
                .job
                .search(self.graph, &cheaper, SearchConfig { ranking: self.ranking, ..exact })
                .verdict
            {
                found @ Verdict::Found { .. } => return found,
                Verdict::Exhausted => self.proven = cost,
                Verdict::Stopped { lower_bound, .. } => self.proven = self.proven.max(lower_bound),
                Verdict::Inconsistent => self.proven = 0,
                Verdict::Alarmed => {}
            }
            self.job.stats.algorithm = stats.algorithm;
            self.job.ceiling = None;
        }
        let shift = self.graph.machine.first_measure_shift();
        self.job.doubt = (self.proven < cost).then(|| (cost >> shift) - (self.proven >> shift));
        Verdict::Found { cost, path }
    }
}
