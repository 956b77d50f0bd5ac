//! Searching with ever stronger bounds. Each is built once the search has done about as much work as
//! building it takes, and the search then starts again. Counts of states decide, never the clock.

use super::{Errand, Job, Leg, first_measure_shift};
use crate::bound::{Estimate, Ladder, Rung};
use crate::budget::Limit;
use crate::graph::StateGraph;
use crate::search::{Reduced, Verdict, hunt};

/// The states searched before any bound is derived.
const FIRST_EFFORT: u64 = if cfg!(test) { 16 } else { 1 << 14 };

/// Where any solution will do, the most effort that goes into one bound.
const FAST_EFFORT: u64 = FIRST_EFFORT << 5;

impl Job<'_> {
    pub fn climb(&mut self, graph: &StateGraph, errand: &Errand) -> Verdict {
        let machine = &graph.machine;
        if !self.options.bounds || !machine.can_be_projected() {
            return self.leg(graph, errand, None, None);
        }
        let mut proven = match self.try_leg(graph, errand, None, FIRST_EFFORT) {
            Ok(verdict) => return verdict,
            Err(proven) => proven,
        };
        // A bound that can't be had is done without. If time has run out, the next search says so.
        let sketch = machine.sketch(self.drawn, self.budget).ok();
        let ladder = sketch.as_ref().and_then(|sketch| Ladder::new(sketch, machine, self.budget).ok()?);
        let is_affordable = |rung: &Rung| !self.options.fast || rung.effort <= FAST_EFFORT;
        let rungs: Vec<_> = ladder
            .iter()
            .flat_map(|ladder| {
                ladder.rungs().into_iter().filter(is_affordable).map(move |rung| (ladder, rung))
            })
            .collect();
        let (mut estimate, mut effort) = (None, 2 * FIRST_EFFORT);
        for (ladder, rung) in rungs {
            if estimate.is_some() && rung.effort > effort {
                effort = rung.effort;
                match self.try_leg(graph, errand, estimate.as_ref(), effort) {
                    Ok(verdict) => return at_least(verdict, proven),
                    Err(bound) => proven = proven.max(bound),
                }
            }
            let Ok(stronger) = ladder.build(&rung, self.budget) else { break };
            estimate = Some(stronger);
        }
        if let Some(verdict) = estimate
            .as_ref()
            .filter(|_| self.options.fast)
            .and_then(|estimate| self.hurry(graph, errand, estimate, proven))
        {
            return verdict;
        }
        match at_least(self.leg(graph, errand, estimate.as_ref(), None), proven) {
            // A* queues a state once for each way to it, so where the bound is weak the plain search takes less room.
            Verdict::Stopped { limit: Limit::Memory, lower_bound } if estimate.is_some() => {
                at_least(self.leg(graph, errand, None, None), lower_bound)
            }
            verdict => verdict,
        }
    }

    /// A last short try at a proof, and then any solution. `None` if the rules' own limit got in the way.
    fn hurry(
        &mut self,
        graph: &StateGraph,
        errand: &Errand,
        estimate: &Estimate,
        proven: u64,
    ) -> Option<Verdict> {
        let proven = match self.try_leg(graph, errand, Some(estimate), FAST_EFFORT / 4) {
            Ok(verdict) => return Some(at_least(verdict, proven)),
            Err(bound) => proven.max(bound),
        };
        let searched =
            self.run(|request| hunt(graph, estimate, request), &graph.machine, errand, Leg::default());
        match searched.verdict {
            Verdict::Exhausted if errand.most_cost != u64::MAX => None,
            Verdict::Found { cost, path } => {
                let shift = first_measure_shift(&graph.machine);
                self.doubt = (proven < cost).then_some((cost >> shift) - (proven >> shift));
                Some(Verdict::Found { cost, path })
            }
            verdict => Some(at_least(verdict, proven)),
        }
    }

    /// If so many states are not enough, the error is the lower bound proven.
    fn try_leg(
        &mut self,
        graph: &StateGraph,
        errand: &Errand,
        estimate: Option<&Estimate>,
        most_states: u64,
    ) -> Result<Verdict, u64> {
        match self.leg(graph, errand, estimate, Some(most_states)) {
            Verdict::Stopped { limit: Limit::States, lower_bound }
                if self.budget.allow_states(self.stats.states).is_ok() =>
            {
                Err(lower_bound)
            }
            verdict => Ok(verdict),
        }
    }

    fn leg(
        &mut self,
        graph: &StateGraph,
        errand: &Errand,
        estimate: Option<&Estimate>,
        most_states: Option<u64>,
    ) -> Verdict {
        let machine = &graph.machine;
        self.stats.bound = estimate.map(|estimate| estimate.description.clone());
        let Some(estimate) = estimate else {
            return self.search(graph, machine, errand, Leg { most_states, ..Leg::default() }).verdict;
        };
        let mut errand = Errand { starts: errand.starts.clone(), ..*errand };
        let reduced = Reduced::new(graph, estimate, first_measure_shift(machine), &mut errand.starts);
        let Some((reduced, floor)) = reduced.filter(|&(_, floor)| floor <= errand.most_cost) else {
            return Verdict::Exhausted;
        };
        match self.search(reduced, machine, &errand, Leg { most_states, is_informed: true, floor }).verdict {
            Verdict::Found { cost, mut path } => {
                reduced.restore(&mut path, floor);
                Verdict::Found { cost: cost + floor, path }
            }
            Verdict::Stopped { limit, lower_bound } => {
                Verdict::Stopped { limit, lower_bound: lower_bound.saturating_add(floor) }
            }
            Verdict::Exhausted => Verdict::Exhausted,
        }
    }
}

fn at_least(verdict: Verdict, proven: u64) -> Verdict {
    match verdict {
        Verdict::Stopped { limit, lower_bound } => {
            Verdict::Stopped { limit, lower_bound: lower_bound.max(proven) }
        }
        verdict => verdict,
    }
}
