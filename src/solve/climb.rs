//! Searching with ever stronger bounds. Each is built once the search has done about as much work as
//! building it takes, and the search then starts again. Counts of states decide, never the clock.

use super::{Errand, Job, Leg, first_measure_shift};
use crate::bound::{Estimate, Ladder};
use crate::budget::Limit;
use crate::graph::StateGraph;
use crate::search::{Reduced, Verdict};

/// The states searched before any bound is derived.
const FIRST_EFFORT: u64 = if cfg!(test) { 16 } else { 1 << 14 };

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
        let (mut estimate, mut effort) = (None, 2 * FIRST_EFFORT);
        for (ladder, rung) in
            ladder.iter().flat_map(|ladder| ladder.rungs().into_iter().map(move |rung| (ladder, rung)))
        {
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
        match at_least(self.leg(graph, errand, estimate.as_ref(), None), proven) {
            // A* queues a state once for each way to it, so where the bound is weak the plain search takes less room.
            Verdict::Stopped { limit: Limit::Memory, lower_bound } if estimate.is_some() => {
                at_least(self.leg(graph, errand, None, None), lower_bound)
            }
            verdict => verdict,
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
