//! The portfolio's last part, for a level whose movers give no bound.

use super::portfolio::{Portfolio, Step};
use super::{Job, Options, SearchConfig, reductions};
use crate::compile::{Pass, Tier};
use crate::heuristic::saturated;
use crate::search::{Reduction, Verdict};

/// Projections onto variables take about so many times the first search to make, on each executor.
const VARIABLES_EFFORT: u64 = 64;
const SCALAR_VARIABLES_EFFORT: u64 = 8;

impl Portfolio<'_, '_> {
    /// With no bound to go by. Walks are joined once the search has done about as much work as finding them takes.
    pub(super) fn unguided(&mut self) -> Result<Verdict, Verdict> {
        let (machine, Job { options, budget, .. }) = (&self.graph.machine, &*self.job);
        let first_effort = options.first_effort;
        if let Some(walker) = reductions::walker(machine, budget) {
            let effort = walker.effort().saturating_mul(first_effort) / Options::FIRST_EFFORT;
            self.try_plainly(effort.max(first_effort))?;
            let reduction = Some(Reduction::Shortcuts(&walker));
            let joined = SearchConfig { reduction, ..SearchConfig::default() };
            self.hurry(joined).and_then(|()| self.try_for(u64::MAX, joined))?;
        } else if let Some(maps) = reductions::automorphisms(machine, &self.problem.starts) {
            return self.reduced(Some(Reduction::Orbits(&*maps)));
        } else {
            self.by_variables()?;
            self.hurry(SearchConfig::default())?;
        }
        Ok(self.config(SearchConfig::default()))
    }

    /// Goes on unless projections onto variables give a bound that pays: with a few states, it must prove more than
    /// the plain search did with many.
    fn by_variables(&mut self) -> Step {
        let (machine, &Job { options, budget, .. }) = (&self.graph.machine, &*self.job);
        let refuse = |reason| {
            machine.passes.refuse(Pass::CostPartitioning, reason);
            Ok(())
        };
        if let Err(reason) = machine.has_projectable_variables() {
            return refuse(reason);
        } else if options.fast || !machine.passes.allows(Pass::CostPartitioning) {
            return refuse("any solution will do");
        }
        let effort = if machine.tier() == Tier::Vector { VARIABLES_EFFORT } else { SCALAR_VARIABLES_EFFORT };
        self.try_plainly(effort * options.first_effort)?;
        let task = self.task(machine.task_with_variables(budget))?;
        let estimate = task.as_ref().map(|task| saturated(task, machine, budget)).transpose();
        let Some(estimate) = self.if_affordable(estimate)?.flatten().flatten() else {
            return refuse("the rules are too long, or no few variables say anything of the win");
        };
        let (guided, before) =
            (SearchConfig { bound: Some(&estimate), ..SearchConfig::default() }, self.proven);
        let tried = self.try_for(self.first_effort(), guided);
        if tried.is_ok() && self.proven <= before {
            return refuse("its bound did not pay");
        }
        machine.passes.apply(Pass::CostPartitioning, || "its bound proved more than the plain search".into());
        tried?;
        Err(self.see_through(guided).unwrap_or_else(|verdict| verdict))
    }
}
