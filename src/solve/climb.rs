//! Searching with ever stronger bounds. Each is built once the search has done about as much work as
//! building it takes, and the search then starts again. Counts of states decide, never the clock.

use super::{Errand, Job, Leg, Stats};
use crate::bound::{Estimate, Ladder};
use crate::budget::Limit;
use crate::compile::Pass;
use crate::graph::StateGraph;
use crate::search::{Reduction, Strategy, Verdict};
use crate::world::{Cause, Fault};

/// Where any solution will do, no bound takes more effort than so many times the first search.
const FAST_EFFORT: u64 = 32;

/// The search for a fault that a bound may have hidden takes at most so many times the first search.
const FAULT_EFFORT: u64 = 64;

/// About how many states' work it takes to expand one with all its walks.
const STATES_IN_A_WALK: u64 = 6;

/// A search of one level, and what it has proven so far.
pub struct Climb<'a, 'j> {
    job: &'a mut Job<'j>,
    graph: &'a StateGraph<'j>,
    errand: &'a Errand,
    /// No win costs less.
    proven: u64,
}

/// It ends early, by `?`, once there is a verdict.
type Step = Result<(), Verdict>;

impl<'a, 'j> Climb<'a, 'j> {
    pub fn run(job: &'a mut Job<'j>, graph: &'a StateGraph<'j>, errand: &'a Errand) -> Verdict {
        let mut climb = Self { job, graph, errand, proven: 0 };
        let mut verdict = Verdict::Alarmed;
        while verdict == Verdict::Alarmed {
            verdict = climb.all_the_way().unwrap_or_else(|verdict| verdict);
        }
        if verdict == Verdict::Exhausted && climb.job.stats.bound.is_some() {
            verdict = climb.look_for_faults().unwrap_or(verdict);
        }
        // A state that is wrongly dead shows only to a search that goes on from it.
        let is_doubted =
            climb.job.options.verify && verdict == Verdict::Exhausted && climb.job.stats.bound.is_some();
        if verdict != Verdict::Inconsistent && !is_doubted {
            return verdict;
        }
        climb.proven = 0;
        let plain = climb.leg(Leg::default());
        if !is_doubted || matches!(plain, Verdict::Found { .. }) {
            let span = graph.machine.world.rules.any_place().clone();
            climb.job.note_fault(&Fault { cause: Cause::Inconsistent, span });
        }
        plain
    }

    fn all_the_way(&mut self) -> Result<Verdict, Verdict> {
        let Job { options, budget, .. } = *self.job;
        let machine = &self.graph.machine;
        if !options.bounds || !(machine.can_be_projected() || machine.toggles.is_some()) {
            return Ok(self.leg(Leg::default()));
        }
        self.try_for(options.first_effort, Leg::default())?;
        let commuting = || {
            Ok((machine.toggles.as_ref().ok_or("a move does more than flip fixed bits")?, || {
                "every move flips fixed bits".into()
            }))
        };
        if let Some(toggles) = machine.passes.decide(Pass::PartialOrder, commuting) {
            return Ok(self.leg(Leg { reduction: Some(Reduction::Ordered(toggles)), ..Leg::default() }));
        }
        let mut sketch = self.if_affordable(machine.sketch(budget))?;
        for transition in sketch.iter_mut().flat_map(|sketch| &mut sketch.transitions) {
            transition.hazards.retain(|hazard| !self.job.faults.contains(&hazard.fault));
        }
        let ladder = sketch.as_ref().map(|sketch| Ladder::new(sketch, machine, &options.tables, budget));
        let Some(ladder) = self.if_affordable(ladder.transpose())?.flatten().flatten() else {
            return Ok(self.leg(Leg::default()));
        };
        let (mut estimate, mut effort) = (None, options.first_effort.max(options.free_effort));
        let fast_effort = FAST_EFFORT * options.first_effort;
        for rung in ladder.rungs(options.levels) {
            if let Some(weaker) = &estimate {
                if options.fast && rung.effort > fast_effort {
                    break;
                } else if rung.effort > effort {
                    effort = rung.effort;
                    self.try_for(effort, self.guided(weaker, &ladder))?;
                }
            }
            let stronger = ladder.build(&rung, Some((&self.errand.starts, self.proven)), budget);
            let Some(stronger) = self.if_affordable(stronger)? else { break };
            estimate = Some(stronger);
        }
        let Some(estimate) = &estimate else { return Ok(self.leg(Leg::default())) };
        let guided = self.guided(estimate, &ladder);
        if options.fast {
            self.try_for(fast_effort / 4, guided)?;
            self.hurry(guided)?;
        }
        if !options.prefers_deepening {
            self.unless_out_of_memory(guided)?;
            // A* queues a state once for each way to it, so where the bound is weak the plain search takes less room.
            self.unless_out_of_memory(Leg { bytes_held: guided.bytes_held, ..Leg::default() })?;
        }
        Ok(self.leg(Leg { strategy: Strategy::Deepening { from: self.proven }, ..guided }))
    }

    /// A bound takes each variable to be within its range, so "unsolvable" may rest on a range that is too small. The
    /// plain search shows whether it does. Where that would take too long, the range is named as a suspect.
    fn look_for_faults(&mut self) -> Option<Verdict> {
        let (sites, known) = (self.graph.machine.sites(), &self.job.faults);
        let is_suspect =
            |site: &Fault| matches!(site.cause, Cause::OutOfRange | Cause::TooMany) && !known.contains(site);
        let suspects: Vec<_> = sites.into_iter().filter(is_suspect).collect();
        let (stats, effort) = (self.job.stats.clone(), FAULT_EFFORT * self.job.options.first_effort);
        let plain =
            (!suspects.is_empty()).then(|| self.leg(Leg { most_states: Some(effort), ..Leg::default() }))?;
        self.job.stats = Stats { states: self.job.stats.states, ..stats };
        if self.job.faults.iter().all(|fault| !suspects.contains(fault)) && plain != Verdict::Exhausted {
            suspects
                .into_iter()
                .for_each(|site| self.job.note_fault(&Fault { cause: Cause::Suspect, ..site }));
        }
        matches!(plain, Verdict::Found { .. }).then_some(Verdict::Inconsistent)
    }

    fn guided<'e>(&self, estimate: &'e Estimate<'e, 'e>, ladder: &Ladder) -> Leg<'e> {
        let machine = &self.graph.machine;
        let walker = || Ok((machine.walker()?, || "one mover pushes, and some move is free".into()));
        let reduction = machine.passes.decide(Pass::MacroMoves, walker).map(Reduction::Walks);
        Leg { bound: Some(estimate), reduction, bytes_held: ladder.bytes(), ..Leg::default() }
    }

    fn leg(&mut self, leg: Leg) -> Verdict {
        match self.job.search(self.graph, self.errand, leg).verdict {
            Verdict::Stopped { limit, lower_bound } => {
                self.proven = self.proven.max(lower_bound);
                self.stopped(limit)
            }
            verdict => verdict,
        }
    }

    fn stopped(&self, limit: Limit) -> Verdict {
        Verdict::Stopped { limit, lower_bound: self.proven }
    }

    /// Whether a limit only rules out one way of going on.
    fn leaves_other_ways(&self, limit: &Limit) -> bool {
        *limit == Limit::Memory && !self.job.options.has_more_memory
    }

    /// A bound that can't be had is done without.
    fn if_affordable<T>(&self, made: Result<T, Limit>) -> Result<Option<T>, Verdict> {
        match made {
            Err(limit) if !limit.is_size() && !self.leaves_other_ways(&limit) => Err(self.stopped(limit)),
            made => Ok(made.ok()),
        }
    }

    /// Goes on if so many states' work is not enough.
    fn try_for(&mut self, effort: u64, leg: Leg) -> Step {
        let most_states = if leg.reduction.is_some() { effort.div_ceil(STATES_IN_A_WALK) } else { effort };
        match self.leg(Leg { most_states: Some(most_states), ..leg }) {
            Verdict::Stopped { limit: Limit::States, .. }
                if self.job.budget.allow_states(self.job.stats.states).is_ok() =>
            {
                Ok(())
            }
            Verdict::Stopped { limit, .. } if self.leaves_other_ways(&limit) => Ok(()),
            verdict => Err(verdict),
        }
    }

    fn unless_out_of_memory(&mut self, leg: Leg) -> Step {
        match self.leg(leg) {
            Verdict::Stopped { limit, .. } if self.leaves_other_ways(&limit) => Ok(()),
            verdict => Err(verdict),
        }
    }

    /// Looks for any solution. Goes on if the rules' own limit got in the way.
    fn hurry(&mut self, guided: Leg) -> Step {
        match self.leg(Leg { strategy: Strategy::Greedy, ..guided }) {
            Verdict::Exhausted if self.errand.most_cost != u64::MAX => Ok(()),
            Verdict::Found { cost, path } => {
                let shift = self.graph.machine.first_measure_shift();
                self.job.doubt = (self.proven < cost).then(|| (cost >> shift) - (self.proven >> shift));
                Err(Verdict::Found { cost, path })
            }
            verdict => Err(verdict),
        }
    }
}
