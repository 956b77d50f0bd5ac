//! A sequential portfolio with restarts (Gomes and Selman, 2001).
//!
//! Searching with ever stronger bounds. Each is built once the search has done about as much work as
//! building it takes, and the search then starts again. Counts of states decide, never the clock.

use super::{Job, Options, SearchConfig, SearchProblem, Stats, reductions};
use crate::budget::Limit;
use crate::compile::{FactoredTask, Pass, Tier};
use crate::graph::StateGraph;
use crate::heuristic::{PdbBuilder, PdbHeuristic};
use crate::search::{Floorplan, Goal, Ranking, Reduction, Strategy, Verdict};
use crate::world::{Cause, Fault};

/// Where any solution will do, no bound takes more effort than so many times the first search.
const FAST_EFFORT: u64 = 32;

/// The search for a fault that a bound may have hidden takes at most so many times the first search.
const FAULT_EFFORT: u64 = 64;

/// With `verify`, the search that checks a reduction takes at most so many times the states.
const CHECK_EFFORT: u64 = 4;

/// About how many states' work it takes to expand one with all its walks.
const STATES_IN_A_WALK: u64 = 6;

/// A state takes the scalar executor at least so many times as long.
const SCALAR_HASTE: u64 = 16;

/// A search that follows the newest states may soon win, and symmetry saves little there. So it is first given so many
/// times the first search.
const UNREDUCED_EFFORT: u64 = 16;

/// Where things are pushed many states are dead, so the first bound is sure to pay.
const PUSHER_HASTE: u64 = 8;

/// A search of one level, and what it has proven so far.
pub struct Portfolio<'a, 'j> {
    pub(super) job: &'a mut Job<'j>,
    pub(super) graph: &'a StateGraph<'j>,
    pub(super) problem: &'a SearchProblem,
    /// No win costs less.
    pub(super) proven: u64,
    pub(super) ranking: Option<Ranking>,
    /// The states that the plain search has been given.
    tried: u64,
}

/// It ends early, by `?`, once there is a verdict.
pub(super) type Step = Result<(), Verdict>;

impl<'a, 'j> Portfolio<'a, 'j> {
    pub fn run(job: &'a mut Job<'j>, graph: &'a StateGraph<'j>, problem: &'a SearchProblem) -> Verdict {
        let ranking =
            job.options.bounds.then(|| reductions::ranking(&graph.machine, &problem.starts)).flatten();
        let mut portfolio = Self { job, graph, problem, proven: 0, ranking, tried: 0 };
        let mut verdict = Verdict::Alarmed;
        while verdict == Verdict::Alarmed {
            verdict = portfolio.all_the_way().unwrap_or_else(|verdict| verdict);
        }
        if verdict == Verdict::Exhausted && portfolio.job.stats.bound.is_some() {
            verdict = portfolio.look_for_faults().unwrap_or(verdict);
        }
        if portfolio.job.options.verify
            && portfolio.job.stats.reduction.is_some()
            && portfolio.can_be_beaten(&verdict)
        {
            verdict = Verdict::Inconsistent;
        }
        // A state that is wrongly dead shows only to a search that goes on from it.
        let is_doubted = portfolio.job.options.verify
            && verdict == Verdict::Exhausted
            && portfolio.job.stats.bound.is_some();
        if verdict != Verdict::Inconsistent && !is_doubted {
            return verdict;
        }
        portfolio.proven = 0;
        portfolio.ranking.take_if(|_| verdict == Verdict::Inconsistent);
        let plain = portfolio.config(SearchConfig::default());
        if !is_doubted || matches!(plain, Verdict::Found { .. }) {
            let span = graph.machine.world.rules.any_place().clone();
            portfolio.job.note_fault(&Fault { cause: Cause::Inconsistent, span });
        }
        plain
    }

    fn all_the_way(&mut self) -> Result<Verdict, Verdict> {
        let Job { options, budget, .. } = *self.job;
        let machine = &self.graph.machine;
        let worsening = || Ok((machine.dominated_time()?, || "what spreads only takes moves away".into()));
        if options.bounds
            && let Some(time) = machine.passes.decide(Pass::Dominance, worsening)
        {
            let reduction = Some(Reduction::Dominance(time));
            self.ranking = None;
            return self.reduced(reduction);
        }
        if !options.bounds {
            return Ok(self.config(SearchConfig::default()));
        }
        if machine.toggles.is_none()
            && let Some((lines, recalls)) = reductions::lines(machine)
        {
            // Checking every state means expanding every state.
            let reduction = Some(Reduction::Symmetry { parts: &lines, recalls: recalls && !options.verify });
            return self.reduced(reduction);
        }
        if let Some(timer) = reductions::timer(machine, &self.problem.starts) {
            self.ranking = None;
            self.try_plainly(options.first_effort)?;
            let waiting =
                SearchConfig { reduction: Some(Reduction::Waiting(&timer)), ..SearchConfig::default() };
            self.hurry(waiting).and_then(|()| self.try_for(u64::MAX, waiting))?;
            return Ok(self.config(SearchConfig::default()));
        }
        if !machine.can_be_projected() && machine.toggles.is_none() {
            return self.unguided();
        }
        self.try_plainly(self.first_effort())?;
        let commuting = || {
            Ok((machine.toggles.as_ref().ok_or("a move does more than flip fixed bits")?, || {
                "every move flips fixed bits".into()
            }))
        };
        if let Some(toggles) = machine.passes.decide(Pass::PartialOrder, commuting) {
            self.ranking = None;
            return self.reduced(Some(Reduction::PartialOrder(toggles)));
        }
        let task = self.task(machine.task(budget))?;
        let builder = task.as_ref().map(|task| PdbBuilder::new(task, machine, &options.tables, budget));
        let Some(builder) = self.if_affordable(builder.transpose())?.flatten().flatten() else {
            return self.unguided();
        };
        let plan = reductions::floorplan(machine, budget);
        let (mut estimate, mut effort) = (None, options.first_effort.max(options.free_effort));
        let fast_effort = FAST_EFFORT * options.first_effort;
        for collection in builder.collections(options.levels) {
            if let Some(weaker) = &estimate {
                if options.fast && collection.effort > fast_effort {
                    break;
                } else if collection.effort > effort {
                    effort = collection.effort;
                    self.try_for(effort, self.guided(weaker, &builder, plan.as_ref()))?;
                }
            }
            builder.prepare(&collection, options.threads, budget);
            let stronger = builder.build(&collection, Some((&self.problem.starts, self.proven)), budget);
            let Some(stronger) = self.if_affordable(stronger)? else { break };
            estimate = Some(stronger);
        }
        let Some(estimate) = &estimate else { return self.unguided() };
        let mut guided = self.guided(estimate, &builder, plan.as_ref());
        // A head count is the same for a position and its images, and a table need not be.
        let only_counts = guided.reduction.is_none() && estimate.terms().next().is_none();
        let maps = only_counts.then(|| reductions::automorphisms(machine, &self.problem.starts)).flatten();
        if let Some(maps) = &maps {
            self.try_for(UNREDUCED_EFFORT * options.first_effort, guided)?;
            guided.reduction = Some(Reduction::Orbits(&**maps));
        }
        self.see_through(guided)
    }

    /// Without the hazards of which the search has warned.
    pub(super) fn task<'w>(
        &self,
        made: Result<FactoredTask<'w>, Limit>,
    ) -> Result<Option<FactoredTask<'w>>, Verdict> {
        let mut task = self.if_affordable(made)?;
        for operator in task.iter_mut().flat_map(|task| &mut task.operators) {
            operator.hazards.retain(|hazard| !self.job.faults.contains(&hazard.fault));
        }
        Ok(task)
    }

    /// The states after which it is worth looking for a bound or a reduction.
    pub(super) fn first_effort(&self) -> u64 {
        let machine = &self.graph.machine;
        let haste = match machine.tier() {
            Tier::Scalar if machine.probation.is_none() => SCALAR_HASTE,
            _ if machine.pusher().is_ok() => PUSHER_HASTE,
            _ => 1,
        };
        self.job.options.first_effort.div_ceil(haste)
    }

    pub(super) fn try_plainly(&mut self, effort: u64) -> Step {
        if effort <= self.tried {
            return Ok(());
        }
        self.tried = effort;
        self.try_for(effort, SearchConfig::default())
    }

    /// With a bound that is not to be bettered.
    pub(super) fn see_through(&mut self, guided: SearchConfig) -> Result<Verdict, Verdict> {
        let options = self.job.options;
        self.hurry(guided)?;
        if !options.prefers_ida_star {
            self.unless_out_of_memory(guided)?;
            // A* queues a state once for each way to it, so where the bound is weak the plain search takes less room.
            self.unless_out_of_memory(SearchConfig {
                bytes_held: guided.bytes_held,
                ..SearchConfig::default()
            })?;
        }
        Ok(self.config(SearchConfig { strategy: Strategy::IdaStar { from: self.proven }, ..guided }))
    }

    pub(super) fn reduced(&mut self, reduction: Option<Reduction>) -> Result<Verdict, Verdict> {
        let config = SearchConfig { reduction, ..SearchConfig::default() };
        self.hurry(config).map(|()| self.config(config))
    }

    /// Whether a search with no reduction and no bound soon finds a cheaper win.
    fn can_be_beaten(&mut self, verdict: &Verdict) -> bool {
        let most_cost = match verdict {
            Verdict::Found { cost: cost @ 1.., .. } if self.job.doubt.is_none() => cost - 1,
            Verdict::Exhausted => self.problem.most_cost,
            _ => return false,
        };
        let (stats, faults) = (self.job.stats.clone(), self.job.faults.len());
        let most_states = Some(CHECK_EFFORT * stats.states.max(Options::FIRST_EFFORT));
        let problem = SearchProblem { starts: self.problem.starts.clone(), goal: Goal::Cost, most_cost };
        let searched =
            self.job.search(self.graph, &problem, SearchConfig { most_states, ..SearchConfig::default() });
        self.job.stats = stats;
        self.job.faults.truncate(faults);
        matches!(searched.verdict, Verdict::Found { .. })
    }

    /// A bound takes each variable to be within its range, so "unsolvable" may rest on a range that is too small. The
    /// plain search shows whether it does. Where that would take too long, the range is named as a suspect.
    fn look_for_faults(&mut self) -> Option<Verdict> {
        let (sites, known) = (self.graph.machine.sites(), &self.job.faults);
        let is_suspect =
            |site: &Fault| matches!(site.cause, Cause::OutOfRange | Cause::TooMany) && !known.contains(site);
        let suspects: Vec<_> = sites.into_iter().filter(is_suspect).collect();
        let (stats, effort) = (self.job.stats.clone(), FAULT_EFFORT * self.job.options.first_effort);
        let plain = (!suspects.is_empty())
            .then(|| self.config(SearchConfig { most_states: Some(effort), ..SearchConfig::default() }))?;
        self.job.stats = Stats { states: self.job.stats.states, ..stats };
        if self.job.faults.iter().all(|fault| !suspects.contains(fault)) && plain != Verdict::Exhausted {
            suspects
                .into_iter()
                .for_each(|site| self.job.note_fault(&Fault { cause: Cause::Suspect, ..site }));
        }
        matches!(plain, Verdict::Found { .. }).then_some(Verdict::Inconsistent)
    }

    fn guided<'e>(
        &self,
        estimate: &'e PdbHeuristic<'e, 'e>,
        builder: &PdbBuilder,
        plan: Option<&'e Floorplan>,
    ) -> SearchConfig<'e> {
        let machine = &self.graph.machine;
        let walker = || Ok((machine.walker()?, || "one mover pushes, and some move is free".into()));
        let joined = || machine.passes.decide(Pass::MacroMoves, walker).map(Reduction::MacroMoves);
        let reduction = plan.map(Reduction::Regions).or_else(joined);
        SearchConfig {
            bound: Some(estimate),
            reduction,
            bytes_held: builder.bytes(),
            ..SearchConfig::default()
        }
    }

    pub(super) fn config(&mut self, config: SearchConfig) -> Verdict {
        match self
            .job
            .search(self.graph, self.problem, SearchConfig { ranking: self.ranking, ..config })
            .verdict
        {
            Verdict::Stopped { limit, lower_bound } => {
                self.proven = self.proven.max(lower_bound);
                self.stopped(limit)
            }
            verdict => verdict,
        }
    }

    pub(super) fn stopped(&self, limit: Limit) -> Verdict {
        Verdict::Stopped { limit, lower_bound: self.proven }
    }

    /// Whether a limit only rules out one way of going on.
    fn leaves_other_ways(&self, limit: &Limit) -> bool {
        *limit == Limit::Memory && !self.job.options.has_more_memory
    }

    /// A bound that can't be had is done without.
    pub(super) fn if_affordable<T>(&self, made: Result<T, Limit>) -> Result<Option<T>, Verdict> {
        match made {
            Err(limit) if !limit.is_size() && !self.leaves_other_ways(&limit) => Err(self.stopped(limit)),
            made => Ok(made.ok()),
        }
    }

    /// Goes on if so many states' work is not enough.
    pub(super) fn try_for(&mut self, effort: u64, config: SearchConfig) -> Step {
        let most_states = if config.reduction.is_some() { effort.div_ceil(STATES_IN_A_WALK) } else { effort };
        match self.config(SearchConfig { most_states: Some(most_states), ..config }) {
            Verdict::Stopped { limit: Limit::States, .. }
                if self.job.budget.allow_states(self.job.stats.states).is_ok() =>
            {
                Ok(())
            }
            Verdict::Stopped { limit, .. } if self.leaves_other_ways(&limit) => Ok(()),
            verdict => Err(verdict),
        }
    }

    fn unless_out_of_memory(&mut self, config: SearchConfig) -> Step {
        match self.config(config) {
            Verdict::Stopped { limit, .. } if self.leaves_other_ways(&limit) => Ok(()),
            verdict => Err(verdict),
        }
    }
}
