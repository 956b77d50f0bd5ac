//! From a level to its answer: compiles it, searches its state graph, and replays what was found.

mod hurry;
mod labels;
mod longest;
mod portfolio;
mod preferred;
mod printout;
mod reductions;
mod report;
mod retrace;
mod unguided;
mod why;
mod witness;

use std::hash::BuildHasher;
use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

pub use printout::{between, printout, prints_moves};
pub use report::{Options, Outcome, Progress, Report, Solution, Stats};
pub use retrace::disagreement;
pub use why::{Why, why};

use crate::budget::{Budget, Ceiling, Limit};
use crate::compile::{Machine, Purpose, Settings, Tier};
use crate::diagnostic::Diagnostic;
use crate::graph::{Scrutiny, StateGraph};
use crate::heuristic::PdbHeuristic;
use crate::host::Instant;
use crate::replay::Steps;
use crate::rules::{Expr, MOVES, Reads, Rules};
use crate::search::{Goal, Ranking, Reduction, Request, Searched, Strategy, Verdict, search};
use crate::sim::{Attempt, Detail, Played, Refusal, Sim, Status};
use crate::world::{Fault, Position, Trouble, World};
use portfolio::Portfolio;

/// A loop of at most so many instructions that takes too long would take too long on any executor.
const SHORT_LOOP: usize = 256;

/// The movers of a kind that can be spawned before the search must start again with room for more.
const FIRST_SPARE_SLOTS: i64 = 8;

pub fn solve(world: &World, drawn: &Position, options: &Options) -> Report<Outcome> {
    solve_with(world, drawn, options, |sim| sim.starts(drawn))
}

/// Solves the rest of a game that began as `drawn`. The first step of a solution is `now`, whose
/// measures are the totals so far; the answer includes them.
pub fn solve_from(world: &World, drawn: &Position, now: &Played, options: &Options) -> Report<Outcome> {
    solve_with(world, drawn, options, |_| Ok(vec![Attempt::resuming(now.clone())]))
}

fn solve_with(
    world: &World,
    drawn: &Position,
    options: &Options,
    starts: impl FnOnce(&Sim) -> Result<Vec<Attempt>, Limit>,
) -> Report<Outcome> {
    let budget = options.budget();
    let mut job = Job::new(world, drawn, options, &budget).among_others();
    let sim = Sim { detail: Detail::Events, ..Sim::new(world, &budget) };
    let outcome = starts(&sim)
        .and_then(|starts| job.solve(sim, starts))
        .unwrap_or_else(|limit| Outcome::Stopped { limit, lower_bound: 0 });
    job.report(outcome, Purpose::Solve)
}

/// How many states can be reached, with `win when` and the limits on measures left out.
pub fn count(world: &World, drawn: &Position, options: &Options) -> Report<Result<u64, Limit>> {
    let budget = options.budget();
    let mut job = Job::new(world, drawn, options, &budget).among_others();
    let outcome = job.count();
    job.report(outcome, Purpose::Count)
}

struct Job<'a> {
    world: &'a World,
    drawn: &'a Position,
    options: &'a Options,
    budget: &'a Budget,
    stats: Stats,
    faults: Vec<Fault>,
    /// For a solution that may not be optimal, how far above the proven lower bound its first measure is.
    doubt: Option<u64>,
    /// The limit on size that stopped the last search, if another executor may keep within it.
    ceiling: Option<Ceiling>,
    /// Whether the search keeps to a [probation](Machine::probation), and is one of many.
    may_be_brief: bool,
}

/// What is wanted of a search.
struct SearchProblem {
    starts: Vec<u64>,
    goal: Goal,
    most_cost: u64,
}

/// How one try at a search problem is made.
#[derive(Clone, Copy, Default)]
struct SearchConfig<'a> {
    most_states: Option<u64>,
    strategy: Strategy<'a>,
    bound: Option<&'a PdbHeuristic<'a, 'a>>,
    reduction: Option<Reduction<'a>>,
    ranking: Option<Ranking>,
    /// The memory that tables take meanwhile.
    bytes_held: u64,
}

impl<'a> Job<'a> {
    fn new(world: &'a World, drawn: &'a Position, options: &'a Options, budget: &'a Budget) -> Self {
        Self {
            world,
            drawn,
            options,
            budget,
            stats: Stats::default(),
            faults: Vec::new(),
            doubt: None,
            ceiling: None,
            may_be_brief: false,
        }
    }

    fn among_others(self) -> Self {
        Self { may_be_brief: self.options.levels > 1 && !self.options.profile && !self.options.fast, ..self }
    }

    /// In a collection, each level would search again for what one warning says.
    fn report<T>(self, outcome: T, purpose: Purpose) -> Report<T> {
        let witnesses = match self.options.levels {
            ..=1 => witness::witnesses(
                self.world,
                self.drawn,
                purpose,
                &self.faults,
                self.stats.states,
                self.budget,
            ),
            _ => vec![None; self.faults.len()],
        };
        Report { outcome, stats: self.stats, faults: self.faults, witnesses }
    }

    fn note_fault(&mut self, fault: &Fault) {
        if !self.faults.contains(fault) {
            self.faults.push(fault.clone());
        }
    }

    /// The starts that are legal and not lost.
    fn playable<'s>(&mut self, starts: &'s [Attempt]) -> Vec<(&'s Attempt, &'s Played)> {
        for start in starts {
            if let Err(Refusal::Fault(fault)) = &start.result {
                self.note_fault(fault);
            }
        }
        let legal = starts.iter().filter_map(|start| Some((start, start.result.as_ref().ok()?)));
        legal.filter(|(_, played)| !matches!(played.status, Status::Lost(_))).collect()
    }

    fn compile(&mut self, purpose: Purpose, settings: Settings) -> Result<StateGraph<'a>, Limit> {
        let began = Instant::now();
        let machine = Machine::compile(self.world, self.drawn, purpose, settings, self.budget)?;
        self.stats.compile_time += began.elapsed();
        Ok(StateGraph::new(machine, self.scrutiny()))
    }

    /// One check takes as long as a small level's search, so in a collection only a few levels begin with one.
    fn scrutiny(&self) -> Scrutiny {
        const LEVELS_A_HEAD_START: usize = 16;
        let lot = || FxBuildHasher.hash_one(self.world.key(self.drawn)) as usize >> 8;
        match self.options.levels.min(4 * LEVELS_A_HEAD_START).div_ceil(LEVELS_A_HEAD_START) {
            _ if self.options.verify || self.options.distrust.load(Relaxed) => Scrutiny::Every,
            odds @ 2.. if !lot().is_multiple_of(odds * odds) => Scrutiny::Sparse,
            _ => Scrutiny::Sample,
        }
    }

    /// Does some work on the level's graph. It starts again on another executor if the first proves wrong or too small.
    fn on_graph<T>(
        &mut self,
        purpose: Purpose,
        starts: &[(&Attempt, &Played)],
        work: impl Fn(&mut Self, &StateGraph<'a>) -> Result<T, Limit>,
    ) -> Result<T, Limit> {
        let (world, options, earlier_faults) = (self.world, self.options, self.faults.len());
        let starts = &Vec::from_iter(starts.iter().map(|(_, played)| &played.position));
        // Skipping takes longer to compile, and a small board is soon searched without it.
        let skips_runs = purpose == Purpose::Solve
            && options.bounds
            && world.board.places() as u64 >= options.first_effort;
        let mut settings = Settings {
            starts,
            wants_only_wins: options.bounds,
            skips_runs,
            spare_slots: Some(FIRST_SPARE_SLOTS),
            disabled: options.disabled,
            is_brief: self.may_be_brief,
            preferred: options.executor,
        };
        let mut graph = self.compile(purpose, settings)?;
        if options.profile {
            self.stats.profile = graph.machine.profile(self.drawn, settings, self.budget)?;
        }
        loop {
            self.ceiling = None;
            let result = work(self, &graph);
            self.stats.checked += graph.audit.checked();
            if let Some(finding) = graph.audit.finding() {
                options.distrust.store(true, Relaxed);
                self.faults.truncate(earlier_faults);
                self.note_fault(&finding);
                let machine = Machine::simulated(world, purpose, "the compiled rules were found wrong");
                graph = StateGraph::new(machine, Scrutiny::Sample);
            } else if self.ceiling == Some(Ceiling::Room) {
                settings.spare_slots = settings.spare_slots.map(|spare| 3 * spare);
                graph = self.compile(purpose, settings)?;
            } else if self.ceiling.is_some() && graph.machine.probation.is_some() {
                settings.is_brief = false;
                self.faults.truncate(earlier_faults);
                graph = self.compile(purpose, settings)?;
            } else if self.ceiling.is_some()
                && graph.machine.tier() == Tier::Vector
                && settings.preferred != Some(Tier::Scalar)
            {
                settings.preferred = Some(Tier::Scalar);
                graph = self.compile(purpose, settings)?;
                graph.machine.choice = self.ceiling.map_or("", Ceiling::words);
            } else {
                self.stats.describe(&graph.machine);
                return result;
            }
            (self.stats.states, self.doubt) = (0, None);
        }
    }

    fn search(&mut self, graph: &StateGraph, problem: &SearchProblem, config: SearchConfig) -> Searched {
        let (machine, began, earlier) = (&graph.machine, Instant::now(), self.stats.states);
        let progress = |states, bound: u64| {
            let lower_bound = (bound >> machine.first_measure_shift()) as i64;
            self.options
                .progress
                .iter()
                .for_each(|report| report(Progress { states: earlier + states, lower_bound }));
        };
        let left = self.budget.max_states.map(|most| most.saturating_sub(earlier));
        // A program may allow a reduction, so the user's limit only ends a probation too.
        let probation =
            machine.probation.map(|most| most.saturating_sub(earlier).min(left.unwrap_or(u64::MAX)));
        let probation = probation.filter(|&most| config.most_states.is_none_or(|wanted| most <= wanted));
        let max_states = probation.or(left.into_iter().chain(config.most_states).min());
        let max_memory = self.budget.memory_left(config.bytes_held).unwrap_or(Some(0));
        let budget = Budget { max_states, max_memory, ..self.budget.fork() };
        // A bound is weaker for counting each fault as a win, which it need not once the fault is known.
        let is_new = |fault: &Fault| config.bound.is_some() && !self.faults.contains(fault);
        let alarms: Vec<_> = machine.sites().iter().positions(is_new).collect();
        let request = Request {
            alarms: &alarms,
            most_cost: problem.most_cost,
            // The simulator numbers states as it meets them, and ties go by number.
            threads: if machine.tier() == Tier::Simulator { 1 } else { self.options.threads },
            verify: self.options.verify,
            strategy: config.strategy,
            bound: config.bound.map(|bound| bound as _),
            reduction: config.reduction,
            ranking: config.ranking,
            progress: &progress,
            ..Request::new(problem.starts.clone(), problem.goal, &budget)
        };
        let mut searched = search(graph, &request);
        if let (Verdict::Stopped { limit: limit @ Limit::States, .. }, Some(_)) =
            (&mut searched.verdict, probation)
        {
            *limit = Ceiling::Extra.into();
        }
        let sites = machine.sites();
        searched.faults.iter().for_each(|&site| self.note_fault(&sites[site]));
        self.stats.states += searched.states;
        if let Verdict::Stopped { limit: Limit::Size(ceiling, _), .. } = searched.verdict
            && (ceiling != Ceiling::Steps || machine.instructions() > Some(SHORT_LOOP))
        {
            self.ceiling = Some(ceiling);
        }
        self.stats.search_time += began.elapsed();
        self.stats.algorithm = match machine.instructions() {
            Some(count) => format!("{}, with {count} instructions a state", searched.algorithm),
            None => searched.algorithm.clone(),
        };
        self.stats.bound = config.bound.map(|bound| bound.description.clone());
        self.stats.reduction = reductions::words(config.reduction, config.ranking);
        searched
    }

    fn count(&mut self) -> Result<u64, Limit> {
        let starts = Sim { ignore_win: true, ..Sim::new(self.world, self.budget) }.starts(self.drawn)?;
        let starts = self.playable(&starts);
        self.on_graph(Purpose::Count, &starts, |job, graph| job.count_on(graph, &starts))
    }

    fn count_on(&mut self, graph: &StateGraph, starts: &[(&Attempt, &Played)]) -> Result<u64, Limit> {
        let keys = |won: bool| {
            start_keys(graph, starts.iter().filter(|(_, played)| (played.status != Status::Playing) == won))
        };
        let problem =
            SearchProblem { starts: keys(false)?.concat(), goal: Goal::Everything, most_cost: u64::MAX };
        let searched = self.search(graph, &problem, SearchConfig::default());
        let mut won = keys(true)?;
        won.extend(searched.won.chunks(graph.machine.width()).map(<[u64]>::to_vec));
        won.sort_unstable();
        won.dedup();
        self.stats.states += won.len() as u64;
        if let Verdict::Stopped { limit, .. } = searched.verdict { Err(limit) } else { Ok(self.stats.states) }
    }

    fn solve(&mut self, sim: Sim, starts: Vec<Attempt>) -> Result<Outcome, Limit> {
        let limits = &self.world.limits;
        let mut starts = self.playable(&starts);
        starts.retain(|(_, played)| {
            played.measures.iter().zip(limits).all(|(total, limit)| limit.is_none_or(|limit| *total <= limit))
        });
        let Some(totals) = starts.first().map(|(_, played)| played.measures.clone()) else {
            return Ok(Outcome::Unsolvable);
        };
        let wants_path = self.options.moves || answer_needs_path(&self.world.rules);
        let order = self.world.rules.notes.preference.as_ref().filter(|_| wants_path && !self.options.fast);
        order.inspect(|order| starts.sort_by_cached_key(|(start, _)| order.key(&start.spelling)));
        let (won, starts): (Vec<_>, Vec<_>) =
            starts.into_iter().partition(|(_, played)| played.status != Status::Playing);
        let idle = self.best_without_moving(sim, &won)?;
        let minimize = &self.world.rules.minimize;
        let beats = |outcome: &Outcome, costs: &[i64]| match outcome {
            Outcome::Solved(solution) => minimize.iter().map(|&id| &solution.totals[id]).lt(costs),
            other => !matches!(other, Outcome::Unsolvable),
        };
        let played = match (&idle, order) {
            _ if starts.is_empty() => Outcome::Unsolvable,
            // Any move counts in `moves`.
            (Some((costs, _)), _) if minimize[0] == MOVES || costs.iter().all(|&cost| cost == 0) => {
                Outcome::Unsolvable
            }
            (_, Some(order)) => self.solve_preferred(order, sim, &starts)?,
            _ if let Some(outcome) = self.solve_longest(sim, &starts)? => outcome,
            _ => self.on_graph(Purpose::Solve, &starts, |job, graph| {
                job.solve_on(graph, sim, &starts, totals.clone())
            })?,
        };
        match idle {
            Some((costs, at)) if !beats(&played, &costs) => {
                let mut totals = totals;
                minimize.iter().zip(costs).for_each(|(&id, cost)| totals[id] += cost);
                (self.stats.states, self.doubt) = (self.stats.states.max(1), None);
                self.conclude(sim, &won[at].1.position, &totals, Steps::from(won[at].0))
            }
            _ => Ok(played),
        }
    }

    /// The least that one of some starts that are won costs, and which does.
    fn best_without_moving(
        &mut self,
        sim: Sim,
        won: &[(&Attempt, &Played)],
    ) -> Result<Option<(Vec<i64>, usize)>, Limit> {
        let mut costs = Vec::new();
        for (at, (_, played)) in won.iter().enumerate() {
            let budget = sim.budget.for_one_move(self.world.board.places());
            let (world, rules) = (self.world, &self.world.rules);
            let cost = |id: &usize| {
                let idle = rules.idle_costs.iter().find(|each| each.0 == *id);
                idle.map_or(Ok(0), |(_, cost)| world.number(&played.position, cost, &budget))
            };
            match rules.minimize.iter().map(cost).collect::<Result<Vec<_>, _>>() {
                Ok(cost) => costs.push((cost, at)),
                Err(Trouble::Fault(fault)) => self.note_fault(&fault),
                Err(Trouble::Limit(limit)) => return Err(limit),
            }
        }
        Ok(costs.into_iter().min())
    }

    fn solve_on(
        &mut self,
        graph: &StateGraph<'a>,
        sim: Sim,
        starts: &[(&Attempt, &Played)],
        mut totals: Vec<i64>,
    ) -> Result<Outcome, Limit> {
        let (rules, limits) = (&*self.world.rules, &self.world.limits);
        let (first, shift) = (rules.minimize[0], graph.machine.first_measure_shift());
        let past_limit =
            limits[first].and_then(|limit| ((limit - totals[first]) as u64 + 1).checked_mul(1 << shift));
        let goal = match answer_needs_path(rules) {
            _ if self.options.moves => Goal::Path,
            true if graph.machine.keeps_the_answer() => Goal::End,
            true => Goal::Path,
            false => Goal::Cost,
        };
        let is_other_measure =
            |part: &Expr| matches!(part.reads(), Reads::Measure(id) if !rules.minimize.contains(&id));
        let wants_steps =
            self.options.moves || self.options.verify || rules.answer.mentions(&is_other_measure);
        let keys = start_keys(graph, starts)?.concat();
        let problem =
            SearchProblem { starts: keys, goal, most_cost: past_limit.map_or(u64::MAX, |past| past - 1) };
        let verdict = Portfolio::run(self, graph, &problem);
        // A search for any solution may have used all its time to better one.
        let overtime = self.budget.memory_only();
        let sim = if self.options.fast { Sim { budget: &overtime, ..sim } } else { sim };
        match verdict {
            Verdict::Exhausted => Ok(Outcome::Unsolvable),
            Verdict::Inconsistent | Verdict::Alarmed => {
                unreachable!("the portfolio ends with a search that has no bound")
            }
            Verdict::Stopped { limit, lower_bound } => {
                let unseen = i64::try_from(lower_bound >> shift).unwrap_or(i64::MAX);
                Ok(Outcome::Stopped { limit, lower_bound: totals[first].saturating_add(unseen) })
            }
            Verdict::Found { cost, path } if goal != Goal::Path || !wants_steps => {
                for (&measure, total) in rules.minimize.iter().zip([cost >> shift, cost & ((1 << shift) - 1)])
                {
                    totals[measure] = totals[measure].saturating_add(total as i64);
                }
                let end =
                    path.last().filter(|_| goal != Goal::Cost).map(|(key, _)| graph.machine.unpack(key));
                self.conclude(sim, end.as_ref().unwrap_or(self.drawn), &totals, Steps::default())
            }
            Verdict::Found { cost, path } => {
                match retrace::retrace(sim, self.drawn, &graph.machine, starts, &path) {
                    Ok(Some(game)) => self.conclude(sim, &game.end, &game.totals, game.steps),
                    Ok(None) if graph.machine.tier() == Tier::Simulator => {
                        Ok(Outcome::Failed(disagreement()))
                    }
                    Ok(None) => Err(graph.audit.condemn(rules.any_place())),
                    Err(limit) => Ok(Outcome::Stopped {
                        limit,
                        lower_bound: totals[first].saturating_add((cost >> shift) as i64),
                    }),
                }
            }
        }
    }

    fn conclude(&self, sim: Sim, end: &Position, totals: &[i64], steps: Steps) -> Result<Outcome, Limit> {
        let steps = if self.options.moves { steps } else { Steps::default() };
        match sim.answer(end, totals) {
            Ok(answer) => {
                let cost = totals[self.world.rules.minimize[0]];
                let lower_bound = self.doubt.map(|doubt| cost - doubt as i64);
                Ok(Outcome::Solved(Solution { answer, cost, lower_bound, totals: totals.to_vec(), steps }))
            }
            Err(Trouble::Limit(limit)) => Err(limit),
            Err(Trouble::Fault(fault)) => Ok(Outcome::Failed(answer_fault(&fault))),
        }
    }
}

pub fn answer_fault(fault: &Fault) -> Diagnostic {
    let (what, help) = fault.cause.words();
    Diagnostic::error("answer-fault", "The level is solved, but its answer can't be worked out.")
        .with_label(&fault.span, what)
        .with_help(format!("To mend it, {help}."))
}

fn start_keys<'s>(
    graph: &StateGraph,
    starts: impl IntoIterator<Item = &'s (&'s Attempt, &'s Played)>,
) -> Result<Vec<Vec<u64>>, Limit> {
    starts
        .into_iter()
        .filter_map(|(_, start)| graph.audit.pack_start(&graph.machine, start).transpose())
        .collect()
}

/// Whether `answer` reads more than the minimized measures and the level's constants.
fn answer_needs_path(rules: &Rules) -> bool {
    rules.answer.mentions(&|part| match part.reads() {
        Reads::Operands | Reads::Local(_) => false,
        Reads::Measure(id) => !rules.minimize.contains(&id),
        Reads::Heading | Reads::Variable(_) | Reads::Faces | Reads::Movers | Reads::Everything => true,
    })
}

#[cfg(test)]
mod reduction_tests;
#[cfg(test)]
mod tests;
